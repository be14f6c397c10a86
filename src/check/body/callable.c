// Functions as values, and the signatures of whatever can be called.
#include "check/body/checker.h"

const Type *signature_of(Checker *c, const Type *type, unsigned *kind) {
    *kind = 0;
    if (type->kind == TYPE_FN) return type;
    if (type->kind != TYPE_PARAM) return callable_signature(type, kind);
    const Generics *generics = &c->scope.decl->generics;
    for (uint32_t i = 0; i < generics->predicates.len; i++) {
        const Predicate *predicate = &generics->predicates.at[i];
        if (predicate->subject.type == type && is_callable_dyn(predicate->bound.type))
            return callable_signature(predicate->bound.type, kind);
    }
    return NULL;
}

const Type *signature_hint(const Type *hint) {
    hint = hint_core(hint);
    if (hint && is_callable_dyn(hint)) return hint->args.at[0];
    return hint && hint->kind == TYPE_FN ? hint : NULL;
}

// A region of the result that no parameter has borrows from them, unless nothing is known to outlive it.
static Binder result_binder(const Decl *decl, Region region) {
    for (uint32_t i = 0; i < decl->generics.outlives.len; i++)
        if (decl->generics.outlives.at[i].shorter == region) return BINDER_RESULT;
    return BINDER_FREE;
}

// Each region of the parameters is chosen anew at each call.
static const Type *declared_signature(Checker *c, const Decl *decl, unsigned flags) {
    const FunctionInfo *function = &decl->function;
    uint32_t count = function->params.len;
    const Type **types = ARENA_ARRAY(c->arena, const Type *, count + 1);
    Binder *of_region = ARENA_ARRAY(c->arena, Binder, decl->generics.regions.len + 1), next = BINDER_FIRST;
    VEC(Binder) binders = {0};
    for (uint32_t i = 0; i <= count; i++) {
        Annotated part = i < count ? function->params.at[i].type : function->result;
        types[i] = part.type;
        for (uint32_t slot = 0; slot < part.type->region_count; slot++) {
            Region region = part.regions[slot];
            if (region != REGION_STATIC && !of_region[region])
                of_region[region] = i < count ? next++ : result_binder(decl, region);
            VEC_PUSH(c->arena, &binders, of_region[region]);
        }
    }
    Effects effects = DECL_IS(decl, HAS_EFFECTS) ? function->effects : EFFECTS_ALL;
    return type_fn(c->program, (TypeList){types, count + 1}, binders.at, flags, effects);
}

static const char *why_not_a_value(const Decl *decl) {
    if (decl->function.intrinsic) return "it is built into the compiler";
    if (DECL_IS(decl, DECLARED) || (DECL_IS(decl, EXTERN) && DECL_IS(decl, CONSTANT))) return "it may be a C macro";
    for (uint32_t i = 0; i < decl->function.params.len; i++)
        if (decl->function.params.at[i].in_place || decl->function.params.at[i].is_label)
            return "it has an `@inPlace` or `@label` parameter";
    bool has_c_address = DECL_IS(decl, EXTERN) || DECL_IS(decl, EXPORT) || DECL_IS(decl, CALLBACK);
    return DECL_IS(decl, UNSAFE) && !has_c_address ? "it is unsafe" : NULL;
}

Expr *function_value(Checker *c, ItemRef function, Span span, const Type *hint) {
    const Decl *decl = function.decl;
    const char *reason = why_not_a_value(decl);
    const Type *wanted = signature_hint(hint);
    bool wants_c = wanted && (wanted->flags & TYPE_C_ABI);
    bool is_c = DECL_IS(decl, EXTERN) ||
                ((DECL_IS(decl, EXPORT) || DECL_IS(decl, CALLBACK)) && (!wanted || wants_c || DECL_IS(decl, UNSAFE)));
    if (!reason && wanted && wants_c != is_c)
        reason = wants_c ? "C can only call an `@export` or `@callback` function" : "calling it is unsafe";
    if (reason) {
        Diag *diag = check_error(c, DIAG_FUNCTION_NOT_A_VALUE, span, "`%s` cannot be a value here: %s",
                                 decl_name(c->arena, decl), reason);
        if (!wants_c) diag_note(diag, "wrap the call in a closure");
        return expr_error(c, span);
    }
    const Type *declared =
        declared_signature(c, decl, !is_c ? 0 : TYPE_C_ABI | (DECL_IS(decl, VARIADIC) ? TYPE_VARIADIC : 0));
    const Type **args = types_copy(c, function.args);
    if (wanted) infer_from(c, declared, wanted, args);
    Application application = {.item = {decl, {args, function.args.len}}, .span = span};
    if (!apply(c, &application)) return expr_error(c, span);
    function = application.item;
    const Type *signature = type_substitute(c->program, declared, function.args);
    if (is_c)
        return expr_literal(c, span,
                            (Value){.kind = VALUE_FUNCTION,
                                    .type = signature,
                                    .function = arena_copy(c->arena, &function, sizeof function)});
    const Type **parts = ARENA_ARRAY(c->arena, const Type *, function.args.len + 2);
    parts[0] = signature;
    parts[1] = type_tuple(c->program, (TypeList){0});
    for (uint32_t i = 0; i < function.args.len; i++) parts[i + 2] = function.args.at[i];
    return expr_aggregate(c, span, type_closure(c->program, decl, (TypeList){parts, function.args.len + 2}, 0), 0, NULL,
                          0);
}

static Expr *as_borrowed_fn(Checker *c, Expr *expr, const Type *signature, bool is_mut) {
    const Type *erased = type_dyn(c->program, NULL, (TypeList){&signature, 1}, TYPE_BORROWS | (is_mut ? TYPE_MUT : 0));
    return coerce(c, expr, type_ref(c->program, erased, is_mut), COERCE_MARKED);
}

Expr *lend_callable(Checker *c, Expr *expr) {
    unsigned kind;
    if (signature_of(c, expr->type, &kind)) return expr;
    for (Expr *step = read_through(c, expr); step; step = read_through(c, step)) {
        const Type *signature = signature_of(c, step->type, &kind);
        if (!signature) continue;
        if (signature->flags & TYPE_C_ABI || kind == TYPE_ONCE) break;
        return step->type->kind == TYPE_FN ? step : as_borrowed_fn(c, step, signature, kind == TYPE_MUT);
    }
    return expr;
}

Expr *decay(Checker *c, Expr *expr) {
    const Type *type = expr->type;
    if (type->kind != TYPE_CLOSURE) return expr;
    if (type->args.at[1]->args.len == 0) return expr_conversion(c, CAST_FUNCTION, expr, type->args.at[0]);
    if (DECL_IS(type->decl, MOVES_CAPTURES)) return expr;
    return as_borrowed_fn(c, expr, type->args.at[0], type_is_mut(type));
}

Expr *decay_unless_hinted(Checker *c, Expr *expr, const Type *hint) {
    return signature_hint(hint) ? expr : decay(c, expr);
}
