// What a written type must satisfy beyond being well formed: bounds, sizes, and the rules for `dyn`.
#include "check/decl/internal.h"
#include "types/layout.h"

void report_bare_dyn(Worker *worker, const Type *type, Span span) {
    const char *name = shown(worker, type);
    diag_note(diag_report(worker->diags, DIAG_BARE_DYN, span,
                          "`%s` has no size, so it exists only behind a reference or an owning pointer", name),
              "write `borrow %s` or `Box<%s>`", name, name);
}

// `*seen` holds the parameters that are already under examination.
static bool reaches_only_by_pointer(Worker *worker, const GenericParam *param, Map *seen);

static bool is_kept_behind_pointer(Worker *worker, const Type *type, const GenericParam *param, Map *seen) {
    if (!type_mentions(type, param)) return true;
    if (type->kind == TYPE_PARAM) return false;
    for (uint32_t i = 0; i < type->args.len; i++) {
        const Type *arg = type->args.at[i];
        bool is_pointee = type->kind == TYPE_REF || type->kind == TYPE_POINTER;
        if (arg != param->type
                ? !is_kept_behind_pointer(worker, arg, param, seen)
                : !is_pointee && !(type->kind == TYPE_ADT &&
                                   reaches_only_by_pointer(
                                       worker, decl_resolved(worker, type->decl)->generics.params.at[i], seen)))
            return false;
    }
    return true;
}

static bool reaches_only_by_pointer(Worker *worker, const GenericParam *param, Map *seen) {
    if (map_get(seen, param)) return true;
    map_put(worker->scratch, seen, param, param);
    if (!(param->bounds & BOUND_BIT(BOUND_MAYBE_PINNED))) return false;
    const AdtInfo *info = &param->owner->adt;
    for (const Variant *variant = info->variants.at; variant < LIST_END(info->variants); variant++)
        for (uint32_t i = 0; i < variant->fields.len; i++)
            if (!is_kept_behind_pointer(worker, variant->fields.at[i].type.type, param, seen)) return false;
    return true;
}

bool adt_param_admits_dyn(Worker *worker, const Decl *adt, uint32_t index) {
    return reaches_only_by_pointer(worker, decl_resolved(worker, adt)->generics.params.at[index], &(Map){0});
}

// Why a call of the method cannot go through a table, or NULL.
static const char *dyn_obstacle(const Decl *method) {
    AstReceiver receiver = method->ast->function.receiver;
    if (receiver == AST_RECEIVER_NONE) return "has no receiver";
    if (receiver != AST_RECEIVER_BORROW && receiver != AST_RECEIVER_BORROW_MUT) return "takes `this` by value";
    if (method->generics.params.len > method->generics.inherited) return "is generic";
    if (method->ast->wheres.len > 0) return "has a `where` clause";
    const GenericParam *self = method->generics.params.at[0];
    bool mentions = type_mentions(method->function.result.type, self);
    for (uint32_t i = 1; i < method->function.params.len; i++)
        mentions |= type_mentions(method->function.params.at[i].type.type, self);
    return mentions ? "mentions `Self` besides its receiver" : NULL;
}

static void require_dyn_compatible(Worker *worker, const Decl *interface, Span span) {
    InterfaceInfo *known = &((Decl *)interface)->methods;
    if (known->can_be_dyn) return;
    for (uint32_t i = 0; i < interface->members.len; i++) {
        const Decl *method = decl_resolved(worker, interface->members.at[i]);
        const char *obstacle = dyn_obstacle(method);
        if (!obstacle) continue;
        Diag *diag =
            diag_report(worker->diags, DIAG_NOT_DYN_COMPATIBLE, span, "`%s` cannot be `dyn`: its method `%s` %s",
                        interface->name->text, method->name->text, obstacle);
        diag_label(diag, method->span, "declared here");
        known->cannot_be_dyn = true;
        return;
    }
    known->can_be_dyn = true;
}

static void validate_interface(const Scope *scope, const Type *bound, const Type *subject, Span span) {
    Worker *worker = scope->worker;
    const Type **args = ARENA_ARRAY(worker->scratch, const Type *, bound->args.len + 1);
    args[0] = subject;
    for (uint32_t i = 0; i < bound->args.len; i++) args[i + 1] = bound->args.at[i];
    bounds_require_from(scope, (ItemRef){bound->decl, {args, bound->args.len + 1}}, 1, span, NULL);
    if (!subject) require_dyn_compatible(worker, bound->decl, span);
}

static bool is_too_large(Worker *worker, const Type *type) { return layout_of(worker, type)->size > TYPE_SIZE_LIMIT; }

// A type that is too large because one of its parts is leaves the error to that part.
bool type_require_size(Worker *worker, const Type *type, Span span) {
    if ((type->contains & ~TYPE_HAS_FLOAT) || !is_too_large(worker, type)) return true;
    bool is_array = type->kind == TYPE_ARRAY;
    if (is_array && type->args.at[0]->kind == TYPE_ARRAY && is_too_large(worker, type->args.at[0])) return false;
    for (uint32_t v = 0; !is_array && v < type_variant_count(worker, type); v++)
        for (uint32_t f = 0; f < type_field_count(worker, type, v); f++)
            if (type_field(worker, type, v, f)->kind == TYPE_ARRAY &&
                is_too_large(worker, type_field(worker, type, v, f)))
                return false;
    diag_report(worker->diags, is_array ? DIAG_BAD_ARRAY_TYPE : DIAG_TYPE_TOO_LARGE, span,
                "`%s` is larger than the limit of 2 GiB", shown(worker, type));
    return false;
}

static bool validate_outermost(const Scope *scope, const Type *type, Span span) {
    Worker *worker = scope->worker;
    if (type->kind == TYPE_ARRAY) return type_require_size(worker, type, span);
    if (type->kind == TYPE_ADT) return bounds_require(scope, (ItemRef){type->decl, type->args}, span, NULL);
    bool is_valid = true;
    for (uint32_t i = 0; is_valid && type->kind == TYPE_FN && (type->flags & TYPE_C_ABI) && i < type->args.len; i++)
        is_valid =
            c_type_require(worker, type->args.at[i], i + 1 < type->args.len ? CROSS_PARAMETER : CROSS_RESULT, span);
    return is_valid;
}

// A generic alias is checked where it is used, in the parts of its expansion that the arguments change.
static bool validate_expansion(const Scope *scope, const Type *pattern, const TypeUse *use, Map *seen) {
    if (pattern->kind == TYPE_PARAM || !(pattern->contains & TYPE_HAS_PARAM) || map_get(seen, pattern)) return true;
    map_put(scope->worker->scratch, seen, pattern, pattern);
    const Type *type = type_substitute(scope->worker->program, pattern, use->args);
    for (uint32_t i = 0; i < pattern->args.len; i++) {
        if (!validate_expansion(scope, pattern->args.at[i], use, seen)) return false;
        bool holds_by_value = type->kind != TYPE_REF && type->kind != TYPE_POINTER && type->kind != TYPE_ADT;
        if (!holds_by_value || type->args.at[i]->kind != TYPE_DYN) continue;
        report_bare_dyn(scope->worker, type->args.at[i], use->span);
        return false;
    }
    return validate_outermost(scope, type, use->span);
}

void type_use_validate(Worker *worker, const TypeUse *use) {
    Scope scope = {.worker = worker, .decl = use->scope};
    const Decl *parent = use->scope->parent;
    bool bounds_are_missing =
        DECL_IS(use->scope, BROKEN) || (parent && DECL_IS(parent, BROKEN)) || use->scope->kind == DECL_ALIAS;
    if (bounds_are_missing && (use->type->contains & TYPE_HAS_PARAM)) return;
    if (use->alias) {
        if (bounds_require(&scope, (ItemRef){use->alias, use->args}, use->span, NULL))
            validate_expansion(&scope, use->alias->type.type, use, &(Map){0});
    } else if (use->type->kind == TYPE_DYN) {
        validate_interface(&scope, use->type, use->subject, use->span);
    } else {
        validate_outermost(&scope, use->type, use->span);
    }
}
