// Closures: each is checked in place, then made a body of its own that reaches its captures through one parameter.
#include "check/body/checker.h"

// A place that the closure names. Those that share a variable form a tree.
typedef struct Capture Capture;
struct Capture {
    Capture *parent;
    uint32_t depth, field;
    bool is_used, is_mut;
    Expr *place; // set once it is captured
};

typedef struct {
    Checker *c;
    Map paths;
    VEC(Capture *) captures;
    unsigned flags;
} Environment;

static Capture *capture_of(Environment *environment, const Expr *place) {
    Capture *parent = place->kind == EXPR_VARIABLE ? NULL : capture_of(environment, place_base(place));
    uint64_t key = parent ? hash_mix(hash_mix(1, (uintptr_t)parent), place->kind == EXPR_FIELD ? place->field.index : 0)
                          : (uintptr_t)place->variable;
    Capture *capture = map_get_u64(&environment->paths, key);
    if (capture) return capture;
    capture = ARENA_NEW(environment->c->arena, Capture);
    *capture = (Capture){.parent = parent, .depth = parent ? parent->depth + 1 : 0};
    map_put_u64(environment->c->arena, &environment->paths, key, capture);
    return capture;
}

// Shortens the use to the outermost place that the closure names, which is the one that is captured.
static Capture *covering_capture(Environment *environment, OuterUse *use) {
    Capture *own = capture_of(environment, use->place), *top = own;
    for (Capture *above = own->parent; above; above = above->parent)
        if (above->is_used) top = above;
    for (uint32_t depth = own->depth; depth > top->depth; depth--) use->place = place_base(use->place);
    return top;
}

static Capture **collect_captures(Environment *environment, OuterUses uses, bool is_move) {
    Checker *c = environment->c;
    for (uint32_t i = 0; i < uses.len; i++) {
        while (is_move && uses.at[i].place->kind != EXPR_VARIABLE) uses.at[i].place = place_base(uses.at[i].place);
        capture_of(environment, uses.at[i].place)->is_used = true;
    }
    Capture **of_use = ARENA_ARRAY(c->arena, Capture *, uses.len);
    for (uint32_t i = 0; i < uses.len; i++) {
        OuterUse *use = &uses.at[i];
        Capture *capture = of_use[i] = covering_capture(environment, use);
        capture->is_mut |= use->is_mut;
        environment->flags |= (use->is_mut ? TYPE_MUT : 0) | (use->moves && is_move ? TYPE_ONCE : 0);
        if (capture->place) continue;
        capture->place = arena_copy(c->arena, use->place, sizeof(Expr));
        capture->field = environment->captures.len;
        VEC_PUSH(c->arena, &environment->captures, capture);
    }
    if (environment->flags & TYPE_ONCE) environment->flags = TYPE_ONCE;
    return of_use;
}

static void redirect_uses(Checker *c, OuterUses uses, Capture **of_use, Binding *self, bool is_move) {
    for (uint32_t i = 0; i < uses.len; i++) {
        Expr *place = uses.at[i].place;
        Expr *field =
            expr_field(c, strip_references(c, expr_variable(c, self, place->span)), of_use[i]->field, place->span);
        *place = is_move ? *field : *expr_wrap(c, EXPR_DEREF, field, place->type);
    }
}

// Regions are bound as the expected type binds them, or else as those of a function with these parameters are.
static const Type *closure_signature(Checker *c, const TypedBody *body, const Type *expected) {
    uint32_t count = body->params.len, taken = 0;
    const Type **types = ARENA_ARRAY(c->arena, const Type *, count + 1);
    VEC(Binder) binders = {0};
    Binder next = BINDER_FIRST;
    for (uint32_t i = 0; i <= count; i++) {
        types[i] = i < count ? body->params.at[i]->type.type : body->result;
        const Type *wanted = expected ? expected->args.at[i] : NULL;
        const Region *named = i < count ? body->params.at[i]->type.regions : NULL;
        for (uint32_t slot = 0; slot < types[i]->region_count; slot++) {
            Binder binder = BINDER_FREE;
            if (wanted == types[i])
                binder = expected->binders[taken + slot];
            else if (!expected && i < count && (!named || named[slot] == REGION_INFERRED))
                binder = next++;
            else if (!expected && i == count && next > BINDER_FIRST)
                binder = BINDER_RESULT;
            VEC_PUSH(c->arena, &binders, binder);
        }
        if (wanted) taken += wanted->region_count;
    }
    return type_fn(c->program, (TypeList){types, count + 1}, binders.at, 0, EFFECTS_ALL);
}

static Decl *closure_decl(Checker *c, const AstExpr *ast) {
    const Decl *outer = c->scope.decl;
    Decl *decl = ARENA_NEW(c->worker->keep, Decl);
    decl->kind = DECL_CLOSURE;
    decl->state = RESOLVE_DONE;
    decl->flags = DECL_FLAG(HAS_BODY) | (ast->closure.is_move ? DECL_FLAG(MOVES_CAPTURES) : 0);
    decl->ordinal = ++c->closure_count;
    decl->hash = hash_mix(outer->hash, decl->ordinal);
    decl->span = ast->span;
    decl->file = outer->file;
    decl->parent = outer;
    decl->generics = outer->generics;
    return decl;
}

static Expr *build_closure(Checker *c, const AstExpr *ast, TypedBody *body, OuterUses uses, const Type *expected) {
    bool is_move = ast->closure.is_move;
    Environment environment = {.c = c};
    Capture **of_use = collect_captures(&environment, uses, is_move);
    uint32_t count = environment.captures.len;
    Expr **items = ARENA_ARRAY(c->arena, Expr *, count);
    const Type **captured = ARENA_ARRAY(c->arena, const Type *, count);
    for (uint32_t i = 0; i < count; i++) {
        const Capture *capture = environment.captures.at[i];
        items[i] = is_move ? capture->place : expr_borrow(c, capture->place, capture->is_mut);
        captured[i] = items[i]->type;
    }
    Decl *decl = closure_decl(c, ast);
    TypeList generics = decl->generics.identity;
    const Type **parts = ARENA_ARRAY(c->arena, const Type *, generics.len + 2);
    parts[0] = closure_signature(c, body, expected);
    parts[1] = type_tuple(c->program, (TypeList){captured, count});
    for (uint32_t i = 0; i < generics.len; i++) parts[i + 2] = generics.at[i];
    const Type *type = type_closure(c->program, decl, (TypeList){parts, generics.len + 2}, environment.flags);

    if (count > 0) {
        const Type *self_type = type->flags & TYPE_ONCE ? type : type_ref(c->program, type, type_is_mut(type));
        Binding *self =
            binding_new(c, symbol_intern(c->program->symbols, STR("captures")), ast->span, self_type, BINDING_VAR);
        redirect_uses(c, uses, of_use, self, is_move);
        VEC_PUSH(c->arena, &body->params, NULL);
        memmove(body->params.at + 1, body->params.at, (body->params.len - 1) * sizeof(Variable *));
        body->params.at[0] = &self->variable;
    }
    for (uint32_t i = 0; i < body->params.len; i++) {
        const Variable *param = body->params.at[i];
        VEC_PUSH(c->worker->keep, &decl->function.params,
                 (Param){param->name, param->span, .type = {param->type.type, NULL}});
    }
    decl->function.result.type = body->result;
    decl->function.closure = type;
    body->decl = decl;
    VEC_PUSH(c->arena, &c->body->closures, body);
    return expr_aggregate(c, ast->span, type, 0, items, count);
}

static Annotated param_type(Checker *c, const AstParam *param, const Type *wanted, bool *is_valid) {
    Annotated type = param->type ? resolve_type(&c->scope, param->type) : (Annotated){wanted, NULL};
    if (*is_valid && !is_complete(type.type)) {
        Diag *diag = check_error(c, DIAG_CLOSURE_NEEDS_TYPES, param->span, "nothing here says what type `%s` has",
                                 param->name.symbol->text);
        diag_note(diag, "write it, as in `(%s: i32) => …`", param->name.symbol->text);
    } else if (*is_valid && is_complete(wanted) && type.type != wanted && !has_error(type.type) && !has_error(wanted)) {
        check_error(c, DIAG_TYPE_MISMATCH, param->span, "this closure is given `%s`, but takes `%s`",
                    show_type(c, wanted), show_type(c, type.type));
        *is_valid = false;
    }
    if (!is_complete(type.type)) type.type = primitive(c, TYPE_ERROR);
    *is_valid &= !has_error(type.type);
    return type;
}

Expr *check_closure(Checker *c, const AstExpr *ast, const Type *hint, const Type *result_hint) {
    const Type *expected = signature_hint(hint);
    AstParams params = ast->closure.params;
    bool is_valid = !(hint && has_error(hint));
    if (expected && expected->args.len != params.len + 1) {
        if (is_valid)
            check_error(c, DIAG_TYPE_MISMATCH, ast->span, "this closure takes %u parameter%s, but `%s` is expected",
                        params.len, params.len == 1 ? "" : "s", show_type(c, expected));
        expected = NULL;
        is_valid = false;
    }
    Frame *outer = c->frame, frame = {.result_hint = result_hint, .level = outer->level + 1};
    uint32_t mark = c->visible.len;
    TypedBody *body = ARENA_NEW(c->arena, TypedBody);
    c->frame = &frame;
    for (uint32_t i = 0; i < params.len; i++) {
        const AstParam *param = &params.at[i];
        Annotated type = param_type(c, param, expected ? expected->args.at[i] : NULL, &is_valid);
        Binding *binding =
            binding_new(c, param->name.symbol, param->name.span, type.type, param->is_var ? BINDING_VAR : BINDING_LET);
        binding->variable.type = type;
        binding->is_param = true;
        binding_declare(c, binding);
        VEC_PUSH(c->arena, &body->params, &binding->variable);
    }
    frame.result = ast->closure.result ? resolve_type(&c->scope, ast->closure.result).type
                   : expected          ? expected->args.at[params.len]
                                       : primitive(c, is_valid ? TYPE_UNKNOWN : TYPE_ERROR);
    bool had_failed = c->failed;
    c->failed = false;
    body->root = check_result(c, ast->closure.body);
    body->result = frame.result;
    OuterUses uses = check_usage(c, body->root, false);
    is_valid &= !c->failed && !has_error(body->result);
    c->failed |= had_failed;
    bindings_leave(c, mark);
    c->frame = outer;
    return is_valid ? build_closure(c, ast, body, uses, expected) : expr_error(c, ast->span);
}

// What is wrong with capturing this, by the light of an error about the closure; else NULL.
static const char *capture_fault(Checker *c, const Type *closure, const Expr *capture, DiagKind kind) {
    if (kind == DIAG_NOT_SEND_OR_SHARE) {
        BuiltinBound unmet = type_meets(c->worker, closure, BOUND_SEND) ? BOUND_SHARE : BOUND_SEND;
        return type_meets(c->worker, capture->type, unmet) ? NULL : "it captures this, which must stay in its thread";
    }
    if (kind != DIAG_CLOSURE_DOES_NOT_FIT) return NULL;
    return is_mut_reference(capture->type) ? "it changes this" : "it captures this";
}

void label_captures(Checker *c, const Expr *closure) {
    enum { MOST_LABELS = 4 };
    const Diags *diags = c->worker->diags;
    if (closure->kind != EXPR_AGGREGATE || closure->type->kind != TYPE_CLOSURE || diags->list.len == 0) return;
    Diag *diag = diags->list.at[diags->list.len - 1];
    if (diag->span.start < closure->span.start || diag->span.start >= closure->span.end) return;
    for (uint32_t i = 0; i < closure->aggregate.items.len && diag->labels.len < MOST_LABELS; i++) {
        const Expr *capture = closure->aggregate.items.at[i];
        const char *fault = capture_fault(c, closure->type, capture, diag->kind);
        if (fault) diag_label(diag, capture->span, "%s", fault);
    }
}
