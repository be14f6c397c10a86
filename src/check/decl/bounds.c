// Bounds at a use: inferring arguments from them, and wording the ones that are not met.
#include "check/decl/internal.h"

static bool is_unknown(const Type *type) { return !type || type->kind == TYPE_UNKNOWN; }

bool bounds_infer(const Scope *scope, const Decl *decl, const Type **args) {
    uint32_t count = decl->generics.params.len;
    if (decl->generics.predicates.len == 0) return false;
    const Type **solved = arena_copy(scope->worker->scratch, args, count * sizeof *args);
    predicates_solve(scope->worker, &scope->decl->generics, decl, solved);
    bool filled = false;
    for (uint32_t i = 0; i < count; i++) {
        if (is_unknown(solved[i]) || solved[i] == args[i]) continue;
        args[i] = solved[i];
        filled = true;
    }
    return filled;
}

// Gives each hole among the arguments of a struct or enum its default.
static const Type *with_defaults(Worker *worker, const Type *type) {
    if (type->kind != TYPE_ADT || !(type->contains & TYPE_HAS_UNKNOWN)) return type;
    const Type **args = arena_copy(worker->scratch, type->args.at, type->args.len * sizeof *args);
    generics_apply_defaults(worker, type->decl, args);
    return type_adt(worker->program, type->decl, (TypeList){args, type->args.len});
}

// In `impl<T, A> Vector<T, A>`, `A` has the default that `Vector` gives it.
static void apply_subject_defaults(Worker *worker, const Decl *impl, const Type **args) {
    const Type *pattern = impl->type.type;
    if (pattern->kind != TYPE_ADT) return;
    const Type *filled =
        with_defaults(worker, type_substitute(worker->program, pattern, (TypeList){args, impl->generics.params.len}));
    for (uint32_t i = 0; i < pattern->args.len; i++) {
        const Type *arg = pattern->args.at[i];
        if (arg->kind == TYPE_PARAM && is_unknown(args[arg->param->index]))
            args[arg->param->index] = filled->args.at[i];
    }
}

void generics_apply_defaults(Worker *worker, const Decl *decl, const Type **args) {
    const Generics *generics = &decl->generics;
    if (decl->parent && decl->parent->kind == DECL_IMPL) apply_subject_defaults(worker, decl->parent, args);
    for (uint32_t i = 0; i < generics->params.len; i++) {
        const Type *fallback = generics->params.at[i]->fallback;
        if (!is_unknown(args[i]))
            args[i] = with_defaults(worker, args[i]);
        else if (fallback)
            args[i] = type_substitute(worker->program, fallback, (TypeList){args, generics->params.len});
    }
}

// Built-in bounds.

static DiagKind code_of(BuiltinBound bound) {
    switch (bound) {
    case BOUND_SEND:
    case BOUND_SHARE: return DIAG_NOT_SEND_OR_SHARE;
    case BOUND_STATIC: return DIAG_HOLDS_LOAN;
    case BOUND_PLAIN: return DIAG_ARENA_CANNOT_HOLD;
    case BOUND_MAYBE_LINEAR:
    case BOUND_UNGUARDED: return DIAG_BAD_ALLOCATION_MODE;
    case BOUND_MAYBE_PINNED: return DIAG_PINNED_MOVED;
    default: return DIAG_BOUND_NOT_MET;
    }
}

static const char *complaint_of(BuiltinBound bound) {
    switch (bound) {
    case BOUND_COPY: return "is not `Copy`";
    case BOUND_SEND: return "is not `Send`, so it cannot move to another thread";
    case BOUND_SHARE: return "is not `Share`, so several threads cannot refer to it";
    case BOUND_STATIC: return "may hold a loan, so it is not `static`";
    case BOUND_PLAIN: return "needs to be destroyed, so it is not `Plain`";
    case BOUND_STATELESS: return "is not `Stateless`, which is a Copy struct without fields";
    case BOUND_MAYBE_LINEAR: return "is linear, but this may destroy it";
    case BOUND_MAYBE_PINNED: return "is pinned, but this may move it";
    case BOUND_UNGUARDED: return "owns a guard, so it is not `Unguarded`";
    case BOUND_INTEGER: return "is not an integer type";
    case BOUND_FLOAT: return "is not a float type";
    case BOUND_NUMBER: return "is not a number type";
    case BOUND_UNIT_ENUM: return "is not an enum without payloads";
    }
    UNREACHABLE();
}

static Diag *report_unmet_builtin(Worker *worker, const Type *type, BuiltinBound bound, Span span) {
    Diag *diag = diag_report(worker->diags, code_of(bound), span, "`%s` %s", shown(worker, type), complaint_of(bound));
    const Type *part = type_blame(worker, type, bound);
    if (part != type) diag_note(diag, "that is because of the `%s` in it", shown(worker, part));
    if (part->kind == TYPE_PARAM && bound <= BOUND_UNGUARDED && !(BOUND_BIT(bound) & RELAXATIONS))
        diag_label(diag, part->param->span, "this needs the bound `%s: %s`", part->param->name->text,
                   builtin_bound_name(bound));
    return diag;
}

static bool builtin_holds(Worker *worker, const Type *type, BuiltinBound bound) {
    if (bound == BOUND_MAYBE_LINEAR) return !type_is_linear(worker, type);
    return bound == BOUND_MAYBE_PINNED ? !type_is_pinned(worker, type) : type_meets(worker, type, bound);
}

bool bound_require_builtin(const Scope *scope, const Type *type, BuiltinBound bound, Span span) {
    if (has_error(type) || builtin_holds(scope->worker, type, bound)) return true;
    report_unmet_builtin(scope->worker, type, bound, span);
    return false;
}

// Interfaces and callables.

static Diag *report_unmet_callable(const Scope *scope, const Type *type, const Type *bound, Span span) {
    Worker *worker = scope->worker;
    const Type *any_kind = type_dyn(worker->program, NULL, bound->args, TYPE_ONCE);
    const char *wanted = bound_name(worker->scratch, bound);
    if (impl_select(worker, &scope->decl->generics, type, any_kind).kind == SELECTED_NONE)
        return diag_report(worker->diags, DIAG_BOUND_NOT_MET, span, "`%s` cannot be called as `%s`",
                           shown(worker, type), wanted);
    return diag_report(worker->diags, DIAG_CLOSURE_DOES_NOT_FIT, span, "this function %s, which `%s` does not allow",
                       type->kind != TYPE_CLOSURE ? "may change or give away its captures"
                       : type->flags & TYPE_ONCE  ? "gives away what it captures"
                                                  : "changes what it captures",
                       wanted);
}

// The innermost argument that fails a bound without arguments, which containers usually pass on.
static const Type *blame_argument(const Scope *scope, const Type *type, const Type *bound) {
    const Type *open = type->kind == TYPE_ADT
                           ? type_adt(scope->worker->program, type->decl, type_holes(scope->worker, type->args.len))
                           : type;
    if (bound->args.len > 0 || type->kind == TYPE_FN || type->kind == TYPE_CLOSURE || type->kind == TYPE_DYN ||
        (type->kind == TYPE_ADT && impl_select(scope->worker, NULL, open, bound).kind == SELECTED_NONE))
        return type;
    for (uint32_t i = 0; i < type->args.len; i++) {
        const Type *arg = type->args.at[i];
        if (arg->kind != TYPE_VALUE &&
            impl_select(scope->worker, &scope->decl->generics, arg, bound).kind == SELECTED_NONE)
            return blame_argument(scope, arg, bound);
    }
    return type;
}

static Diag *report_unmet_bound(const Scope *scope, const Type *type, const Type *bound, Span span) {
    Worker *worker = scope->worker;
    if (!bound->decl) return report_unmet_callable(scope, type, bound, span);
    LangItem lang = bound->decl->lang;
    DiagKind kind = lang == LANG_ALLOCATOR ? DIAG_NOT_AN_ALLOCATOR
                    : lang == LANG_FORMAT  ? DIAG_BAD_OPERATOR
                                           : DIAG_BOUND_NOT_MET;
    const char *name = bound_name(worker->scratch, bound);
    Diag *diag = diag_report(worker->diags, kind, span, "`%s` does not implement `%s`", shown(worker, type), name);
    const Type *part = blame_argument(scope, type, bound);
    if (part->kind == TYPE_PARAM && !in_library(part->param->owner))
        diag_label(diag, part->param->span, "this needs the bound `%s: %s`", part->param->name->text, name);
    else if (part->kind == TYPE_ADT && !in_library(part->decl) && lang >= LANG_CLONE && lang <= LANG_FORMAT)
        diag_label(diag, part->decl->span, "`@derive(%s)` here would implement it", name);
    return diag;
}

static bool bound_holds(const Scope *scope, const Type *type, const Type *bound) {
    if (DECL_IS(scope->decl, BROKEN)) return true; // its own bounds may be missing or already reported
    impls_file(scope->worker);
    return has_error(type) || has_error(bound) ||
           impl_select(scope->worker, &scope->decl->generics, type, bound).kind != SELECTED_NONE;
}

bool bound_require(const Scope *scope, const Type *type, const Type *bound, Span span) {
    if (bound_holds(scope, type, bound)) return true;
    report_unmet_bound(scope, type, bound, span);
    return false;
}

// All the bounds of an item.

static Span argument_span(const Type *subject, Span span, const Span *spans) {
    return spans && subject->kind == TYPE_PARAM && spans[subject->param->index].start ? spans[subject->param->index]
                                                                                      : span;
}

static bool require_param(const Scope *scope, ItemRef item, uint32_t index, Span span) {
    Worker *worker = scope->worker;
    const GenericParam *param = item.decl->generics.params.at[index];
    const Type *arg = item.args.at[index];
    if (is_unknown(arg) || has_error(arg) || DECL_IS(scope->decl, BROKEN)) return true;
    const Decl *holder = decl_is_adt(item.decl) ? item.decl : param->owner;
    if (arg->kind == TYPE_DYN && decl_is_adt(holder) && !adt_param_admits_dyn(worker, holder, index)) {
        report_bare_dyn(worker, arg, span);
        return false;
    }
    BuiltinBound unmet;
    if (param_admits(worker, param, arg, &unmet)) return true;
    Diag *diag = report_unmet_builtin(worker, arg, unmet, span);
    const char *name = decl_name(worker->scratch, item.decl);
    if (BOUND_BIT(unmet) & RELAXATIONS)
        diag_note(diag, "the parameter `%s` of `%s` lacks `%s`", param->name->text, name, builtin_bound_name(unmet));
    else
        diag_note(diag, "`%s` requires `%s: %s`", name, param->name->text, builtin_bound_name(unmet));
    return false;
}

static bool require_predicate(const Scope *scope, ItemRef item, const Predicate *predicate, Span span) {
    Worker *worker = scope->worker;
    const Type *subject = type_substitute(worker->program, predicate->subject.type, item.args);
    const Type *bound = type_substitute(worker->program, predicate->bound.type, item.args);
    if (bound_holds(scope, subject, bound)) return true;
    Diag *diag = report_unmet_bound(scope, subject, bound, span);
    if (!in_library(item.decl))
        diag_label(diag, predicate->span, "`%s` requires it here", decl_name(worker->scratch, item.decl));
    return false;
}

// Interfaces come first, since "not an allocator" says more than "not `Stateless`".
bool bounds_require_from(const Scope *scope, ItemRef item, uint32_t first_predicate, Span span, const Span *spans) {
    header_resolve(scope->worker, item.decl);
    const Generics *generics = &item.decl->generics;
    for (uint32_t i = first_predicate; i < generics->predicates.len; i++) {
        const Predicate *predicate = &generics->predicates.at[i];
        if (!require_predicate(scope, item, predicate, argument_span(predicate->subject.type, span, spans)))
            return false;
    }
    for (uint32_t i = 0; i < generics->params.len; i++)
        if (!require_param(scope, item, i, argument_span(generics->params.at[i]->type, span, spans))) return false;
    return true;
}

bool bounds_require(const Scope *scope, ItemRef item, Span span, const Span *spans) {
    return bounds_require_from(scope, item, 0, span, spans);
}
