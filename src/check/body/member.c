// The fields and methods of a value, found by reading through it one step at a time.
#include "check/body/checker.h"

typedef struct {
    Checker *c;
    AstName name;
    bool is_call;
    Found found;
    Member obstacle;        // the first member of this name that cannot be used
    const Type *hidden_in;  // the first struct that hides a field of this name
    Suggestion *suggestion; // only for the walk that explains a failure
} Search;

bool takes_receiver_by_value(const Decl *method) {
    return method->function.params.at[0].type.type->kind != TYPE_REF ||
           method->ast->function.receiver <= AST_RECEIVER_VAR;
}

bool require_usable(Checker *c, Member member, AstName name) {
    const Decl *decl = member.item.decl;
    if (member.kind == MEMBER_HIDDEN) {
        access_require(&c->scope, decl, decl->access, decl->kind == DECL_CONST ? "constant" : "function", name,
                       decl->span);
    } else if (member.kind == MEMBER_AMBIGUOUS) {
        const char *first = decl->parent->name->text, *second = member.rival->parent->name->text;
        Diag *diag = check_error(c, DIAG_AMBIGUOUS_METHOD, name.span, "`%s` and `%s` both have a method `%s`", first,
                                 second, name.symbol->text);
        diag_note(diag, "say which is meant, as in `%s.%s(x)`", first, name.symbol->text);
    }
    c->failed |= member.kind != MEMBER_FOUND;
    return member.kind == MEMBER_FOUND;
}

static bool try_method(Search *search, Expr *receiver) {
    const Scope *scope = &search->c->scope;
    if (search->suggestion) member_suggest(scope, receiver->type, search->suggestion);
    Member member = member_find(scope, receiver->type, search->name.symbol);
    if (member.kind == MEMBER_NONE) return false;
    if (member.kind == MEMBER_FOUND && DECL_IS(member.item.decl, HAS_RECEIVER)) {
        search->found = (Found){receiver, member.item};
        return true;
    }
    if (search->obstacle.kind == MEMBER_NONE || member.kind == MEMBER_AMBIGUOUS) search->obstacle = member;
    return member.kind == MEMBER_AMBIGUOUS;
}

static bool try_field(Search *search, Expr *base) {
    Checker *c = search->c;
    const Decl *decl = base->type->kind == TYPE_ADT ? base->type->decl : NULL;
    if (!decl || decl->kind != DECL_STRUCT) return false;
    const Variant *variant = &decl->adt.variants.at[0];
    for (uint32_t i = 0; search->suggestion && i < variant->fields.len; i++)
        if (access_allows(&c->scope, decl, variant->fields.at[i].access))
            suggestion_offer(search->suggestion, symbol_str(variant->fields.at[i].name));
    uint32_t index = adt_find_part(decl, search->name.symbol);
    if (index == INDEX_NONE) return false;
    if (!access_allows(&c->scope, decl, variant->fields.at[index].access)) {
        if (!search->hidden_in) search->hidden_in = base->type;
        return false;
    }
    observe_part(c->worker, search->name.span, base->type, index);
    search->found = (Found){.value = expr_field(c, base, index, span_join(base->span, search->name.span))};
    return true;
}

static bool try_views(Search *search, Expr *value) {
    Checker *c = search->c;
    bool is_view = type_is_view(value->type);
    bool is_shared_view = is_view && !type_is_mut(value->type);
    if (is_shared_view && try_method(search, value)) return true;
    Expr *sequence = sequence_of(c, value);
    if (!sequence) return false;
    bool prefers_mut = is_view && !is_shared_view && !place_blocker(value, true);
    return try_method(search, expr_borrow(c, sequence, prefers_mut)) ||
           (sequence->type->kind != TYPE_CHARS && try_method(search, expr_borrow(c, sequence, !prefers_mut)));
}

static bool try_step(Search *search, Expr *step) {
    Checker *c = search->c;
    const Type *type = step->type;
    if (is_reference(type)) return false;
    if (!type_is_view(type) && !type_is_sequence(type) &&
        (search->is_call ? try_method(search, step) || try_field(search, step)
                         : try_field(search, step) || try_method(search, step)))
        return true;
    if (type->kind == TYPE_POINTER && type_is_mut(type))
        return try_method(search,
                          expr_conversion(c, CAST_POINTER, step, type_pointer(c->program, type->args.at[0], false)));
    if (type->kind == TYPE_FN && (type->flags & TYPE_C_ABI) && symbol_is(search->name.symbol, "isNull"))
        return try_method(
            search, expr_conversion(c, CAST_POINTER, step, type_pointer(c->program, primitive(c, TYPE_VOID), false)));
    return try_views(search, step);
}

// A method that would move its receiver out from behind a reference gives way to one for the reference itself.
static void prefer_reference(Search *search) {
    Found found = search->found;
    if (!found.method.decl || found.value->kind != EXPR_DEREF || !takes_receiver_by_value(found.method.decl)) return;
    if (!type_is_copy(search->c->worker, found.value->type) && !try_method(search, found.value->operand))
        search->found = found;
}

static void search_members(Search *search, Expr *base) {
    Checker *c = search->c;
    for (Expr *step = base; step; step = read_through(c, step)) {
        if (!try_step(search, step)) continue;
        if (search->found.value) prefer_reference(search);
        return;
    }
    for (Expr *step = base; is_reference(step->type) && !try_method(search, step);) step = read_through(c, step);
}

static bool is_broken(Checker *c, Expr *base) {
    for (Expr *step = base; step; step = read_through(c, step))
        if (is_error(step) || (step->type->kind == TYPE_ADT && DECL_IS(step->type->decl, BROKEN))) return true;
    return false;
}

static void report_missing(Search *search, Expr *base) {
    Checker *c = search->c;
    AstName name = search->name;
    Suggestion suggestion = {.wanted = symbol_str(name.symbol)};
    search->suggestion = &suggestion;
    search_members(search, base);
    const Type *type = strip_references(c, base)->type;
    if (type_is_sequence(type)) type = type_ref(c->program, type, false);
    if (member_absence_is_reported(&c->scope, type, name)) return;
    if (type->kind == TYPE_POINTER &&
        member_find(&c->scope, type_pointer(c->program, type->args.at[0], true), name.symbol).kind == MEMBER_FOUND) {
        check_error(c, DIAG_BAD_POINTER_OPERATION, name.span, "`%s` needs a `*mut` pointer, but this is `%s`",
                    name.symbol->text, show_type(c, type));
        return;
    }
    bool is_declared = type->kind == TYPE_ADT || type->kind == TYPE_DYN;
    DiagKind kind = !is_declared ? DIAG_NO_SUCH_MEMBER : search->is_call ? DIAG_UNKNOWN_NAME : DIAG_UNKNOWN_FIELD;
    Diag *diag = check_error(c, kind, name.span, "`%s` has no %s `%s`", show_type(c, type),
                             search->is_call ? "method"
                             : is_declared   ? "field"
                                             : "member",
                             name.symbol->text);
    if (explain_habit(c, diag, name, type, base)) return;
    if (is_fallible(type))
        diag_note(diag, "to reach what it holds, use `?`, `!`, `??` or a `match` first");
    else if (type->kind == TYPE_PARAM)
        diag_note(diag, "a type parameter has only the methods of its bounds");
    diag_suggest(diag, name.span, &suggestion);
}

Found find_member(Checker *c, Expr *base, AstName name, bool is_call, bool quiet) {
    Search search = {.c = c, .name = name, .is_call = is_call};
    if (!is_error(base)) search_members(&search, base);
    if (!quiet) observe(c->worker, (Mention){MENTION_VALUE_MEMBER, name.span, .type = base->type});
    if (!quiet && search.found.method.decl) observe_item(c->worker, name.span, search.found.method.decl);
    if (search.found.value || quiet) return search.found;
    c->failed = true;
    if (is_broken(c, base)) return search.found;
    if (search.obstacle.kind == MEMBER_FOUND) {
        const Decl *decl = search.obstacle.item.decl;
        Diag *diag = check_error(c, DIAG_METHOD_STATIC_MIXUP, name.span, "`%s` belongs to the type, not to a value",
                                 name.symbol->text);
        diag_note(diag, "write `%s`", decl_name(c->arena, decl));
    } else if (search.obstacle.kind != MEMBER_NONE) {
        require_usable(c, search.obstacle, name);
    } else if (search.hidden_in) {
        require_field(c, search.hidden_in, name);
    } else {
        report_missing(&search, base);
    }
    return search.found;
}

// The length of an array is known without evaluating it, if that could do nothing.
static Expr *known_length(Checker *c, Found found, Span span) {
    const Expr *view = found.value;
    if (found.method.decl->function.intrinsic != INTRINSIC_LENGTH || view->kind != EXPR_BORROW ||
        view->operand->kind != EXPR_ELEMENTS)
        return NULL;
    const Expr *array = view->operand->operand, *root = array;
    while (root->kind == EXPR_FIELD || root->kind == EXPR_DEREF || root->kind == EXPR_OWNED) root = place_base(root);
    if (root->kind > EXPR_CONST) return NULL;
    const Type *length = array->type->args.at[1], *usize = primitive(c, TYPE_USIZE);
    if (length->kind == TYPE_VALUE) return expr_int(c, span, usize, length->value);
    return expr_literal(c, span, (Value){.kind = VALUE_PARAM, .type = usize, .param = length->param});
}

Expr *check_member(Checker *c, Expr *base, const AstExpr *ast, const Type *hint) {
    AstName name = ast->member.name;
    Found found = find_member(c, base, name, false, false);
    if (!found.value) return expr_error(c, ast->span);
    if (!found.method.decl) {
        if (ast->member.args.len) check_error(c, DIAG_UNKNOWN_TYPE, name.span, "a field takes no type arguments");
        return found.value;
    }
    if (!DECL_IS(found.method.decl, PROPERTY)) {
        Diag *diag = check_error(c, DIAG_FUNCTION_NOT_A_VALUE, name.span, "`%s` is a method, so it has to be called",
                                 name.symbol->text);
        if (found.method.decl->function.params.len == 1) diag_fix(diag, span_end(name.span), "()", "call it");
        return expr_error(c, ast->span);
    }
    Expr *length = known_length(c, found, ast->span);
    return length ? length : call_method(c, found, (AstExprs){0}, ast->span, name.span, hint);
}

Expr *check_tuple_field(Checker *c, const AstExpr *ast) {
    Expr *base = check_expr(c, ast->tuple_field.base, NULL), *tuple = base;
    while (tuple && tuple->type->kind != TYPE_TUPLE) tuple = read_through(c, tuple);
    if (tuple && ast->tuple_field.index < tuple->type->args.len)
        return expr_field(c, tuple, ast->tuple_field.index, ast->span);
    if (!is_error(base))
        check_error(c, tuple || base->type->kind == TYPE_ADT ? DIAG_UNKNOWN_FIELD : DIAG_NO_SUCH_MEMBER, ast->span,
                    "`%s` has no field `%u`", show_type(c, base->type), ast->tuple_field.index);
    return expr_error(c, ast->span);
}
