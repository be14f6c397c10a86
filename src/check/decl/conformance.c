// A method of an impl against the interface's declaration. The borrow checker compares their regions.
#include "check/decl/internal.h"

void method_inherit_attributes(Worker *worker, Decl *method) {
    const Decl *declared = decl_resolved(worker, method->function.implements);
    method->flags |= declared->flags & (DECL_FLAG(CONTEXT_ATOMIC) | DECL_FLAG(CONTEXT_IRQ) | DECL_FLAG(PROPERTY));
    if (!DECL_IS(declared, HAS_EFFECTS) || DECL_IS(method, HAS_EFFECTS)) return;
    method->flags |= DECL_FLAG(HAS_EFFECTS);
    method->function.effects = declared->function.effects;
}

typedef struct {
    Worker *worker;
    Decl *method;
    const Decl *declared;
    TypeList args; // for the parameters of `declared`, in the terms of `method`
} Comparison;

static bool mismatch(const Comparison *it, Span span, const char *format, ...) PRINTF_LIKE(3, 4);
static bool mismatch(const Comparison *it, Span span, const char *format, ...) {
    va_list args;
    va_start(args, format);
    const char *reason = arena_vprintf(it->worker->scratch, format, args);
    va_end(args);
    Diag *diag = diag_report(it->worker->diags, DIAG_BAD_IMPL, span, "`%s` does not match `%s`: %s",
                             it->method->name->text, decl_name(it->worker->scratch, it->declared), reason);
    diag_label(diag, it->declared->span, "the interface declares it here");
    diag_label(diag, it->method->parent->span, "in this impl");
    it->method->flags |= DECL_FLAG(BROKEN);
    return false;
}

static const Type *expected(const Comparison *it, const Type *type) {
    return type_substitute(it->worker->program, type, it->args);
}

static bool pair_generics(Comparison *it) {
    const Generics *given = &it->method->generics, *wanted = &it->declared->generics;
    uint32_t own = wanted->params.len - wanted->inherited;
    if (given->params.len - given->inherited != own)
        return mismatch(it, it->method->span, "it must have %u type parameter%s", own, own == 1 ? "" : "s");
    const Type **args = ARENA_ARRAY(it->worker->scratch, const Type *, wanted->params.len);
    const Type *bound = type_substitute(it->worker->program, it->method->parent->interface.type, given->identity);
    args[0] = self_in(it->worker, it->method).type;
    for (uint32_t i = 0; i < bound->args.len; i++) args[i + 1] = bound->args.at[i];
    for (uint32_t i = 0; i < own; i++) args[wanted->inherited + i] = given->identity.at[given->inherited + i];
    it->args = (TypeList){args, wanted->params.len};
    return true;
}

// The bounds that the interface's method guarantees for one of the impl's parameters.
static uint32_t promised_bounds(const Comparison *it, const GenericParam *param) {
    const Generics *given = &it->method->generics, *wanted = &it->declared->generics;
    if (param->index >= given->inherited)
        return wanted->params.at[wanted->inherited + param->index - given->inherited]->bounds;
    uint32_t bounds = it->method->parent->generics.params.at[param->index]->bounds;
    for (uint32_t i = 0; i < wanted->inherited; i++)
        if (it->args.at[i] == param->type)
            bounds = (bounds | (wanted->params.at[i]->bounds & ~RELAXATIONS)) &
                     (wanted->params.at[i]->bounds | ~RELAXATIONS);
    return bounds;
}

static bool compare_builtin_bounds(const Comparison *it) {
    const Generics *given = &it->method->generics, *wanted = &it->declared->generics;
    for (uint32_t i = 0; i < given->params.len; i++) {
        const GenericParam *param = given->params.at[i];
        if (i >= given->inherited &&
            param->const_type != wanted->params.at[wanted->inherited + i - given->inherited]->const_type)
            return mismatch(it, param->span, "`%s` is another kind of parameter there", param->name->text);
        uint32_t promised = promised_bounds(it, param);
        uint32_t wrong = (param->bounds & ~promised & ~RELAXATIONS) | (promised & ~param->bounds & RELAXATIONS);
        for (BuiltinBound bound = 0; wrong; bound++)
            if (wrong & BOUND_BIT(bound))
                return mismatch(it, it->method->span, "`%s` %s have the bound `%s`", param->name->text,
                                BOUND_BIT(bound) & RELAXATIONS ? "must" : "cannot", builtin_bound_name(bound));
    }
    return true;
}

// Each predicate that the method adds must follow from those of the impl and of the interface's method.
static bool compare_predicates(const Comparison *it) {
    const Generics *given = &it->method->generics, *wanted = &it->declared->generics;
    uint32_t inherited = it->method->parent->generics.predicates.len;
    if (given->predicates.len == inherited) return true;
    Generics assumed = *given;
    assumed.predicates.len = assumed.predicates.cap = 0;
    assumed.predicates.at = NULL;
    for (uint32_t i = 0; i < inherited; i++)
        VEC_PUSH(it->worker->scratch, &assumed.predicates, given->predicates.at[i]);
    for (const Predicate *p = wanted->predicates.at; p < LIST_END(wanted->predicates); p++)
        VEC_PUSH(it->worker->scratch, &assumed.predicates,
                 (Predicate){.subject.type = expected(it, p->subject.type), .bound.type = expected(it, p->bound.type)});
    for (const Predicate *p = given->predicates.at + inherited; p < LIST_END(given->predicates); p++) {
        Selection found = impl_select(it->worker, &assumed, p->subject.type, p->bound.type);
        bool differs = !p->bound.type->decl && found.kind == SELECTED_PREDICATE && found.bound != p->bound.type;
        if (found.kind == SELECTED_NONE || differs)
            return mismatch(it, p->span, "`%s` cannot have the bound `%s`", shown(it->worker, p->subject.type),
                            bound_name(it->worker->scratch, p->bound.type));
    }
    return true;
}

static const char *receiver_text(const Decl *method) {
    switch (method->ast->function.receiver) {
    case AST_RECEIVER_NONE: return "no receiver";
    case AST_RECEIVER_BORROW: return "`borrow this`";
    case AST_RECEIVER_BORROW_MUT: return "`borrow mut this`";
    default: return "`this`";
    }
}

static bool compare_signatures(const Comparison *it) {
    const FunctionInfo *given = &it->method->function, *wanted = &it->declared->function;
    const AstItem *ast = it->method->ast;
    if (strcmp(receiver_text(it->method), receiver_text(it->declared)) != 0)
        return mismatch(it, it->method->span, "it must take %s", receiver_text(it->declared));
    uint32_t first = DECL_IS(it->method, HAS_RECEIVER), count = wanted->params.len - first;
    if (given->params.len != wanted->params.len)
        return mismatch(it, it->method->span, "it must take %u parameter%s", count, count == 1 ? "" : "s");
    for (uint32_t i = first; i < given->params.len; i++) {
        const Param *param = &given->params.at[i], *model = &wanted->params.at[i];
        const Type *type = expected(it, model->type.type);
        if (param->type.type != type)
            return mismatch(it, ast->function.params.at[i - first].type->span, "`%s` must be `%s`", param->name->text,
                            shown(it->worker, type));
        if (param->in_place != model->in_place)
            return mismatch(it, param->span, "`%s` %s be `@inPlace`", param->name->text,
                            model->in_place ? "must" : "cannot");
        if (param->is_label && !model->is_label)
            return mismatch(it, param->span, "only the interface can make `%s` a `@label`", param->name->text);
        if (param->fallback && !model->fallback)
            return mismatch(it, param->fallback->span, "only the interface can give `%s` a default", param->name->text);
    }
    const Type *result = expected(it, wanted->result.type);
    return given->result.type == result ||
           mismatch(it, ast->function.result ? ast->function.result->span : it->method->span, "it must return `%s`",
                    shown(it->worker, result));
}

static void compare_markings(const Comparison *it) {
    const Decl *method = it->method, *declared = it->declared;
    if (DECL_IS(method, UNSAFE) != DECL_IS(declared, UNSAFE))
        mismatch(it, method->span, "it %s be `unsafe`", DECL_IS(declared, UNSAFE) ? "must" : "cannot");
    else if (DECL_IS(method, PROPERTY) && !DECL_IS(declared, PROPERTY))
        mismatch(it, method->span, "it cannot be a `@property`");
    else if (DECL_IS(declared, HAS_EFFECTS) && (method->function.effects & ~declared->function.effects))
        mismatch(it, method->span, "it declares an effect that the interface does not allow");
}

void method_validate_conformance(Worker *worker, Decl *method) {
    Comparison it = {.worker = worker, .method = method, .declared = method->function.implements};
    if (DECL_IS(it.declared, BROKEN)) method->flags |= DECL_FLAG(BROKEN);
    if (!DECL_IS(method, BROKEN) && pair_generics(&it) && compare_builtin_bounds(&it) && compare_signatures(&it) &&
        compare_predicates(&it))
        compare_markings(&it);
}
