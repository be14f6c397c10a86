// Places: reading through references, indexing, slicing, borrowing, and what may be changed.
#include "check/body/checker.h"

static Expr *through_accessor(Checker *c, Expr *base, AccessorKind kind, const AstExpr *key) {
    if (base->type->kind != TYPE_ADT) return NULL;
    Accessors accessors = {.shared = accessor_find(&c->scope, base->type, kind, false)};
    const Decl *shared = accessors.shared.decl;
    if (!shared || DECL_IS(shared, BROKEN)) return NULL;
    accessors.mutable = accessor_find(&c->scope, base->type, kind, true);
    Input input = {.ast = key};
    if (key) {
        input.declared = shared->function.params.at[1].type.type;
        Application application = {accessors.shared, shared->function.result.type, NULL, &input, 1, key->span, true};
        if (!apply(c, &application)) return expr_error(c, base->span);
        accessors.shared = application.item;
    }
    if (accessors.mutable.decl && key) {
        const Type **args = types_copy(c, accessors.mutable.args);
        infer_from(c, accessors.mutable.decl->function.params.at[1].type.type, input.value->type, args);
        accessors.mutable.args.at = args;
    }
    const Type *result = type_substitute(c->program, shared->function.result.type, accessors.shared.args);
    Expr *expr = expr_new(c, EXPR_THROUGH, base->span, result->args.at[0]);
    expr->through.base = base;
    expr->through.key = input.value;
    expr->through.accessors = arena_copy(c->arena, &accessors, sizeof accessors);
    return expr;
}

Expr *read_through(Checker *c, Expr *expr) {
    enum { CHAIN_LIMIT = 64 }; // a `@deref` may lead back to its own type
    const Type *type = expr->type;
    if (is_reference(type)) return expr_wrap(c, EXPR_DEREF, expr, type->args.at[0]);
    if (type->kind != TYPE_ADT || type->decl->kind != DECL_STRUCT) return NULL;
    uint32_t depth = 0;
    for (const Expr *step = expr; step->kind != EXPR_FIELD && (step = place_base(step));)
        if (++depth > CHAIN_LIMIT) return NULL;
    const Type *contents = type_owned(c->worker, type);
    return contents ? expr_wrap(c, EXPR_OWNED, expr, contents) : through_accessor(c, expr, ACCESSOR_DEREF, NULL);
}

Expr *strip_references(Checker *c, Expr *expr) {
    while (is_reference(expr->type)) expr = read_through(c, expr);
    return expr;
}

Expr *sequence_of(Checker *c, Expr *expr) {
    const Type *type = expr->type;
    if (type_is_sequence(type)) return expr;
    if (type_is_view(type)) return expr_wrap(c, EXPR_DEREF, expr, type->args.at[0]);
    if (type->kind == TYPE_ARRAY) return expr_wrap(c, EXPR_ELEMENTS, expr, type_elements(c->program, type->args.at[0]));
    return through_accessor(c, expr, ACCESSOR_VIEW, NULL);
}

Expr *place_base(const Expr *place) {
    switch (place->kind) {
    case EXPR_FIELD: return place->field.base;
    case EXPR_DEREF:
    case EXPR_OWNED:
    case EXPR_ELEMENTS: return place->operand;
    case EXPR_INDEX: return place->index.base;
    case EXPR_SUBRANGE: return place->subrange.base;
    case EXPR_THROUGH: return place->through.base;
    default: return NULL;
    }
}

bool is_bitfield(const Expr *place) {
    const Type *owner = place->kind == EXPR_FIELD ? place->field.base->type : NULL;
    return owner && owner->kind == TYPE_ADT && owner->decl->adt.variants.at[0].fields.at[place->field.index].bitfield;
}

bool binding_is_in_guard(const Expr *variable) {
    Span guard = binding_of(variable)->guard;
    return guard.start <= variable->span.start && variable->span.start < guard.end;
}

const Expr *place_blocker(const Expr *place, bool through) {
    for (; expr_is_place(place); place = place_base(place)) {
        if (place->kind == EXPR_VARIABLE) {
            BindingKind kind = place->variable->kind;
            bool is_fixed = kind == BINDING_LET || kind == BINDING_STACK_LET;
            return (is_fixed && !through) || binding_is_in_guard(place) ? place : NULL;
        }
        if (place->kind == EXPR_STATIC) return DECL_IS(place->item->decl, MUTABLE) ? NULL : place;
        if (place->kind == EXPR_CONST || place->type->kind == TYPE_CHARS) return place;
        if (place->kind == EXPR_DEREF && !type_is_mut(place->operand->type)) return place;
        if (place->kind == EXPR_THROUGH && !place->through.accessors->mutable.decl) return place;
        if (place->kind == EXPR_DEREF || place->kind == EXPR_THROUGH) through = place->kind == EXPR_DEREF;
    }
    return NULL;
}

static Expr *report_not_indexable(Checker *c, Expr *base, Span span, const char *verb) {
    if (is_error(base)) return expr_error(c, span);
    const Type *type = strip_references(c, base)->type;
    bool is_pointer = type->kind == TYPE_POINTER;
    Diag *diag = check_error(c, is_pointer ? DIAG_BAD_POINTER_OPERATION : DIAG_BAD_OPERATOR, span, "`%s` cannot be %s",
                             show_type(c, type), verb);
    if (is_pointer) diag_note(diag, "use `p.add(i).read()`, or make a slice with `Slice.fromRaw`");
    return expr_error(c, span);
}

static Expr *check_position(Checker *c, const AstExpr *ast) {
    return ast ? check_expr_as(c, ast, primitive(c, TYPE_USIZE)) : NULL;
}

Expr *check_index(Checker *c, const AstExpr *ast) {
    Expr *base = check_place(c, ast->index.base, NULL), *element = NULL;
    for (Expr *step = base; step; step = read_through(c, step)) {
        if ((element = through_accessor(c, step, ACCESSOR_INDEX, ast->index.index))) break;
        Expr *sequence = step->type->kind == TYPE_ARRAY ? step : sequence_of(c, step);
        if (!sequence) continue;
        const Type *type = sequence->type->kind == TYPE_CHARS ? primitive(c, TYPE_U8) : sequence->type->args.at[0];
        element = expr_new(c, EXPR_INDEX, ast->span, type);
        element->index.base = sequence;
        element->index.index = check_position(c, ast->index.index);
        break;
    }
    if (!element) {
        check_expr(c, ast->index.index, primitive(c, TYPE_ERROR));
        return report_not_indexable(c, base, ast->span, "indexed");
    }
    element->span = ast->span;
    element->point = ast->index.base->span.end;
    return element;
}

static Expr *check_slicing(Checker *c, const AstExpr *ast) {
    Expr *base = check_place(c, ast->slice.base, NULL), *sequence = NULL;
    Expr *low = check_position(c, ast->slice.low), *high = check_position(c, ast->slice.high);
    for (Expr *step = base; step && !(sequence = sequence_of(c, step));) step = read_through(c, step);
    if (!sequence) return report_not_indexable(c, base, ast->span, "sliced");
    Expr *expr = expr_new(c, EXPR_SUBRANGE, ast->span, sequence->type);
    expr->point = ast->slice.base->span.end;
    expr->subrange.base = sequence;
    expr->subrange.low = low;
    expr->subrange.high = high;
    expr->subrange.inclusive = ast->slice.is_inclusive;
    return expr;
}

Expr *check_place(Checker *c, const AstExpr *ast, const Type *hint) {
    return ast->kind == AST_EXPR_SLICE ? check_slicing(c, ast) : check_expr(c, ast, hint);
}

bool is_fixed_reference(const Expr *expr) {
    return expr->kind == EXPR_VARIABLE && is_reference(expr->type) && expr->variable->kind != BINDING_VAR &&
           expr->variable->kind != BINDING_STACK_VAR;
}

Expr *check_borrow(Checker *c, const AstExpr *ast, const Type *hint) {
    const Type *referent = hint && hint->kind == TYPE_REF ? hint->args.at[0] : NULL;
    Expr *place = check_place(c, ast->operand, referent);
    if (is_error(place)) return place;
    if (!expr_is_place(place)) {
        Diag *diag = check_error(c, DIAG_NOT_A_PLACE, ast->operand->span, "only a place can be borrowed");
        diag_primary(diag, "this is a temporary value");
        diag_note(diag, "give it a name with `let` first; an argument is borrowed without `borrow`");
        return expr_error(c, ast->span);
    }
    if (is_fixed_reference(place) && referent != place->type) place = read_through(c, place);
    Expr *expr = expr_borrow(c, place, ast->kind == AST_EXPR_BORROW_MUT);
    expr->span = ast->span;
    return expr;
}

Expr *check_deref(Checker *c, const AstExpr *ast) {
    Expr *operand = check_expr(c, ast->operand, NULL), *place = read_through(c, operand);
    if (place) {
        place->span = ast->span;
        return place;
    }
    if (operand->type->kind == TYPE_POINTER)
        diag_note(check_error(c, DIAG_BAD_POINTER_OPERATION, ast->span, "`*` does not apply to a raw pointer"),
                  "use `p.read()` and `p.write(value)` in `unsafe` code");
    else if (!is_error(operand))
        check_error(c, DIAG_BAD_OPERATOR, ast->span, "`*` needs a reference or an owning pointer, but this is `%s`",
                    show_type(c, operand->type));
    return expr_error(c, ast->span);
}
