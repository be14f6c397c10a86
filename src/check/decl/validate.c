// The rules for a resolved declaration that no other declaration waits for.
#include "check/decl/internal.h"

// Visibility.

static const Decl *find_hidden(Worker *worker, const Type *type, Map *seen) {
    if ((type->kind == TYPE_ADT || type->kind == TYPE_DYN) && type->decl && type->decl->access != ACCESS_PUBLIC &&
        !in_library(type->decl))
        return type->decl;
    if (map_get(seen, type)) return NULL;
    if (type->depth > 2) map_put(worker->scratch, seen, type, type);
    const Decl *hidden = NULL;
    for (uint32_t i = 0; !hidden && i < type->args.len; i++) hidden = find_hidden(worker, type->args.at[i], seen);
    return hidden;
}

static bool require_public(Worker *worker, Symbol name, const Type *type, Span span) {
    const Decl *hidden = find_hidden(worker, type, &(Map){0});
    if (!hidden) return true;
    Diag *diag = diag_report(worker->diags, DIAG_HIDDEN_TYPE_IN_SIGNATURE, span,
                             "`%s` is public, but shows `%s`, which is not", name->text, hidden->name->text);
    diag_label(diag, hidden->span, "make this `public` too");
    return false;
}

static bool reaches_dependants(Worker *worker, const Decl *decl) {
    if (decl->access != ACCESS_PUBLIC || decl->kind == DECL_IMPL || is_in_interface_impl(decl) || in_library(decl))
        return false;
    return !decl->parent || !find_hidden(worker, decl->parent->type.type, &(Map){0});
}

static void validate_visibility(Worker *worker, const Decl *decl) {
    const Generics *generics = &decl->generics;
    for (uint32_t i = decl->parent ? decl->parent->generics.predicates.len : 0; i < generics->predicates.len; i++)
        if (!require_public(worker, decl->name, generics->predicates.at[i].bound.type, generics->predicates.at[i].span))
            return;
    if (decl->kind == DECL_FUNCTION) {
        for (uint32_t i = 0; i < decl->function.params.len; i++)
            if (!require_public(worker, decl->name, decl->function.params.at[i].type.type,
                                decl->function.params.at[i].span))
                return;
        if (decl->ast->function.result)
            require_public(worker, decl->name, decl->function.result.type, decl->ast->function.result->span);
    } else if (decl_is_adt(decl)) {
        for (const Variant *variant = decl->adt.variants.at; variant < LIST_END(decl->adt.variants); variant++)
            for (const Field *field = variant->fields.at; field < LIST_END(variant->fields); field++)
                if (field->access == ACCESS_PUBLIC)
                    require_public(worker, field->name ? field->name : variant->name, field->type.type, field->span);
    } else {
        require_public(worker, decl->name, decl->type.type, decl->span);
    }
}

// Functions.

static void validate_body_presence(Worker *worker, Decl *function) {
    const char *name = function->name->text;
    bool may_lack = function->function.intrinsic || (function->parent && function->parent->kind == DECL_INTERFACE);
    if (DECL_IS(function, EXTERN) && DECL_IS(function, HAS_BODY)) {
        diag_note(diag_report(worker->diags, DIAG_EXPECTED_TOKEN, function->span,
                              "the extern function `%s` cannot have a body", name),
                  "`@export` makes a Nova function callable from C");
        function->flags &= ~DECL_FLAG(HAS_BODY);
    } else if (!DECL_IS(function, EXTERN) && !DECL_IS(function, HAS_BODY) && !may_lack) {
        diag_note(diag_report(worker->diags, DIAG_EXPECTED_TOKEN, function->span, "`%s` needs a body", name),
                  "functions need no forward declaration, and C functions are declared in `extern \"C\" { … }`");
        function->flags |= DECL_FLAG(BROKEN);
    }
}

static void validate_params(Worker *worker, Decl *function) {
    const FunctionInfo *info = &function->function;
    Map names = {0};
    for (const Param *param = info->params.at; param < LIST_END(info->params); param++) {
        const Param *first = map_get(&names, param->name);
        if (first && !symbol_is(param->name, "_")) {
            diag_label(diag_report(worker->diags, DIAG_DUPLICATE_PARAMETER, param->span,
                                   "the parameter `%s` is declared twice", param->name->text),
                       first->span, "first declared here");
            function->flags |= DECL_FLAG(BROKEN);
        }
        if (info->params.len > 1) map_put(worker->scratch, &names, param->name, param);
        if (param > info->params.at && param[-1].fallback && !param->fallback)
            diag_report(worker->diags, DIAG_BAD_PARAMETER, param->span,
                        "`%s` follows a parameter with a default, so it needs one too", param->name->text);
    }
    if (DECL_IS(function, VARIADIC) && (!DECL_IS(function, EXTERN) || info->params.len == 0))
        diag_report(worker->diags, DIAG_BAD_PARAMETER, function->span,
                    "only an extern function can take `...`, after at least one parameter");
}

static bool is_void_or_fallible(const Type *result) {
    return result->kind == TYPE_VOID || (type_is_lang(result, LANG_RESULT) && result->args.at[0]->kind == TYPE_VOID);
}

static bool takes_nothing(const Decl *function) {
    return function->function.params.len == 0 && function->generics.params.len == 0 && !DECL_IS(function, UNSAFE);
}

// What the function's attributes ask of its signature and do not get, or NULL.
static const char *attribute_objection(const Decl *function) {
    const FunctionInfo *info = &function->function;
    bool only_receiver = DECL_IS(function, HAS_RECEIVER) && info->params.len == 1 &&
                         function->generics.params.len == function->generics.inherited;
    if (DECL_IS(function, PROPERTY) && !only_receiver && !info->implements)
        return "a `@property` takes only a receiver";
    if (DECL_IS(function, PLACED) &&
        !(only_receiver && function->ast->function.receiver == AST_RECEIVER_BORROW_MUT &&
          info->result.type->kind == TYPE_VOID && !DECL_IS(function, UNSAFE) && !function->ast->wheres.len))
        return "a `@placed` method is safe, takes only `borrow mut this`, and returns nothing";
    if (DECL_IS(function, TEST) && !(takes_nothing(function) && is_void_or_fallible(info->result.type)))
        return "a `@test` is safe, takes nothing, and returns `void` or `Result<void, E>`";
    if (DECL_IS(function, INLINE) && DECL_IS(function, NOINLINE))
        return "a function cannot be both `@inline` and `@noinline`";
    if (!(function->flags & (DECL_FLAG(DEREF) | DECL_FLAG(VIEW) | DECL_FLAG(INDEX))) ||
        accessor_is_well_formed(function))
        return NULL;
    if (DECL_IS(function, DEREF))
        return "a `@deref` method goes from `borrow this` to `borrow T`, or is the `mut` twin of that";
    if (DECL_IS(function, VIEW))
        return "a `@view` method goes from `borrow this` to a `Slice` or `StringView`, or from `borrow mut this` to a "
               "`SliceMut`";
    return "an `@index` method goes from `borrow this` and a key to `borrow T`, or is the `mut` twin of that";
}

static void validate_function(Worker *worker, Decl *function) {
    validate_body_presence(worker, function);
    validate_params(worker, function);
    if (function->function.implements) method_validate_conformance(worker, function);
    const char *objection = DECL_IS(function, BROKEN) ? NULL : attribute_objection(function);
    if (objection) diag_report(worker->diags, DIAG_BAD_ATTRIBUTE, function->span, "%s", objection);
}

// Constants and statics.

static void validate_constant(Worker *worker, Decl *constant) {
    const Type *type = constant->type.type;
    Span span = constant->ast->variable.type->span;
    if (type_needs_drop(worker, type))
        diag_note(diag_report(worker->diags, DIAG_NOT_CONSTANT, span,
                              "`%s` needs to be destroyed, so it cannot be a constant", shown(worker, type)),
                  "use a `static`, or a function that makes the value");
    else if (type_has_mutable_reference(worker, type))
        diag_report(worker->diags, DIAG_SCOPED_TYPE_NOT_ALLOWED, span,
                    "a constant cannot hold a mutable reference, as each use would copy it");
    else
        return;
    constant->flags |= DECL_FLAG(BROKEN);
}

static void validate_static(Worker *worker, const Decl *decl) {
    const Type *type = decl->type.type;
    if (DECL_IS(decl, MUTABLE) && DECL_IS(decl, PERCPU))
        diag_report(worker->diags, DIAG_BAD_STATIC, decl->span,
                    "a `@percpu` static changes through its guard, so it cannot be `mut`");
    if (DECL_IS(decl, MUTABLE) || DECL_IS(decl, EXTERN) || type_meets(worker, type, BOUND_SHARE)) return;
    Diag *diag = diag_report(worker->diags, DIAG_BAD_STATIC, decl->ast->variable.type->span,
                             "every thread can reach a static, but `%s` is not `Share`", shown(worker, type));
    const Type *part = type_blame(worker, type, BOUND_SHARE);
    if (part != type) diag_note(diag, "that is because of the `%s` in it", shown(worker, part));
    diag_note(diag, "put it in a lock, use an atomic, or declare a `static mut` and use that in `unsafe`");
}

void decl_validate(Worker *worker, Decl *decl) {
    if (decl->kind == DECL_IMPL) impl_validate(worker, decl);
    if (DECL_IS(decl, DERIVED)) return;
    if (decl->kind == DECL_FUNCTION) validate_function(worker, decl);
    if (decl->kind == DECL_CONST) validate_constant(worker, decl);
    if (decl->kind == DECL_STATIC) validate_static(worker, decl);
    if (decl_is_adt(decl)) adt_validate(worker, decl);
    if (decl->parent && !is_in_interface_impl(decl)) member_validate_unique(worker, decl);
    if (decl->flags & (DECL_FLAG(EXTERN) | DECL_FLAG(EXPORT) | DECL_FLAG(CALLBACK) | DECL_FLAG(REPR)))
        c_boundary_validate(worker, decl);
    if (reaches_dependants(worker, decl)) validate_visibility(worker, decl);
}

// `main`.

static bool require_main_signature(Worker *worker, const Decl *main) {
    if (main->kind != DECL_FUNCTION || DECL_IS(main, EXTERN) || !takes_nothing(main)) {
        Diag *diag =
            diag_report(worker->diags, DIAG_BAD_MAIN, main->span, "`main` must be a safe function that takes nothing");
        if (main->kind == DECL_FUNCTION && main->function.params.len)
            diag_note(diag, "`Process.argument(i)` gives the program's arguments");
        return false;
    }
    const Type *result = main->function.result.type;
    if (result->kind == TYPE_I32 || is_void_or_fallible(result)) return true;
    diag_report(worker->diags, DIAG_BAD_MAIN, main->ast->function.result->span,
                "`main` returns `void`, `i32` or `Result<void, E>`, not `%s`", shown(worker, result));
    return false;
}

void main_find(Worker *worker) {
    Program *program = worker->program;
    if (program->options.freestanding || program->root->is_library) return;
    const Decl *main = map_get(&program->root->scope, symbol_of(worker, "main"));
    if (main && !DECL_IS(main, BROKEN) && require_main_signature(worker, main)) program->main = main;
    if (main || !program->options.needs_main) return;
    uint32_t start = program->root->files.len ? program->root->files.at[0]->source->base : 0;
    diag_note(diag_report(worker->diags, DIAG_BAD_MAIN, (Span){start, start}, "the program has no `main`"),
              "add `fn main() { … }`");
}
