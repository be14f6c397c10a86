// Impls: their headers, where they may live, and their place in the indexes.
#include "check/decl/internal.h"

static Span header_span(const Decl *impl) { return span_join(impl->span, impl->ast->impl.type->span); }

static Diag *refuse(Worker *worker, Decl *impl, Span span, const char *message) {
    impl->flags |= DECL_FLAG(BROKEN);
    return diag_report(worker->diags, DIAG_BAD_IMPL, span, "%s", message);
}

// The package that declares the outermost type; the library's for a built-in one.
static const Package *home_of(const Worker *worker, const Type *type) {
    bool is_declared = (type->kind == TYPE_ADT || type->kind == TYPE_DYN) && type->decl;
    return is_declared ? type->decl->file->package : worker->program->library;
}

static bool has_plain_arguments(const Type *type) {
    for (uint32_t i = 0; i < type->args.len; i++) {
        if (type->args.at[i]->kind != TYPE_PARAM) return false;
        for (uint32_t k = 0; k < i; k++)
            if (type->args.at[k] == type->args.at[i]) return false;
    }
    return true;
}

// `unsafe impl Send for T {}` and the same for `Share`.
static void read_marker(Worker *worker, Decl *impl, BuiltinBound bound) {
    const Type *type = impl->type.type;
    Span span = header_span(impl);
    impl->impl.is_marker = true;
    if (bound != BOUND_SEND && bound != BOUND_SHARE) {
        refuse(worker, impl, span,
               arena_printf(worker->scratch, "`%s` follows from a type's parts and cannot be implemented",
                            builtin_bound_name(bound)));
    } else if (!impl->file->package->trusted) {
        diag_note(refuse(worker, impl, span, "only a trusted package can implement `Send` or `Share`"),
                  "set `trusted = true` in the manifest, or pass `--trusted`");
    } else if (!DECL_IS(impl, UNSAFE)) {
        diag_fix(refuse(worker, impl, span, "an impl of `Send` or `Share` is a promise, so it must be `unsafe`"),
                 span_start(impl->span), "unsafe ", "add `unsafe`");
    } else if (type->kind != TYPE_ADT || home_of(worker, type) != impl->file->package || !has_plain_arguments(type)) {
        refuse(worker, impl, span,
               "`Send` and `Share` are implemented for a type of this package, with a parameter for each argument");
    } else {
        AdtInfo *adt = &((Decl *)type->decl)->adt;
        const Decl **slot = bound == BOUND_SEND ? &adt->send : &adt->share;
        if (*slot)
            diag_label(refuse(worker, impl, span, "this impl repeats another"), (*slot)->span, "the other is here");
        *slot = impl;
    }
}

static void link_methods(Worker *worker, Decl *impl) {
    for (uint32_t i = 0; i < impl->members.len; i++) {
        Decl *member = impl->members.at[i];
        if (member->kind == DECL_FUNCTION)
            member->function.implements = interface_find_method(worker, impl->interface.type->decl, member->name);
    }
}

static void read_interface_of(Worker *worker, Decl *impl) {
    const AstType *ast = impl->ast->impl.interface;
    TypeReader reader = reader_for(worker, impl);
    BuiltinBound builtin;
    if (builtin_bound_find(&reader.scope, ast, &builtin)) {
        read_marker(worker, impl, builtin);
        return;
    }
    if (ast->kind == AST_TYPE_NAMED && symbol_is(ast->named.name.symbol, "Drop") &&
        !name_is_declared(&reader.scope, ast->named.name.symbol)) {
        refuse(worker, impl, ast->span, "a destructor is a `drop { … }` block inside the struct");
        return;
    }
    Name name = ast->kind == AST_TYPE_NAMED ? read_type_name(&reader.scope, ast) : (Name){0};
    const Type *bound = error_type(worker);
    if (name.kind == NAME_ITEM && name.decl->kind == DECL_INTERFACE)
        bound = read_interface(&reader, name.decl, ast, impl->type.type);
    else if (name.kind != NAME_ERROR)
        refuse(worker, impl, ast->span, "only an interface can be implemented");
    if (has_error(bound))
        impl->flags |= DECL_FLAG(BROKEN);
    else
        impl->interface = reader_take_fresh(&reader, bound, impl, ast->span);
}

void impl_read_header(Worker *worker, Decl *impl) {
    if (DECL_IS(impl, DERIVED)) {
        derive_read_header(worker, impl);
    } else {
        const AstType *subject = impl->ast->impl.type;
        TypeReader reader = reader_for(worker, impl);
        impl->type =
            reader_take_fresh(&reader, read_type(&reader, subject, ALLOW_VOID | ALLOW_DYN), impl, subject->span);
        impl->impl.has_subject = true;
        if (has_error(impl->type.type))
            impl->flags |= DECL_FLAG(BROKEN);
        else if (impl->ast->impl.interface)
            read_interface_of(worker, impl);
    }
    if (impl->interface.type) link_methods(worker, impl);
}

// Whether a parameter follows from the header, directly or through the bound of one that does.
static bool *find_constrained(Worker *worker, const Decl *impl) {
    const Generics *generics = &impl->generics;
    bool *known = ARENA_ARRAY(worker->scratch, bool, generics->params.len);
    for (uint32_t i = 0; i < generics->params.len; i++)
        known[i] = type_mentions(impl->type.type, generics->params.at[i]) ||
                   (impl->interface.type && type_mentions(impl->interface.type, generics->params.at[i]));
    for (bool grew = true; grew;) {
        grew = false;
        for (const Predicate *it = generics->predicates.at; it < LIST_END(generics->predicates); it++) {
            bool subject_known = true;
            for (uint32_t i = 0; i < generics->params.len; i++)
                subject_known &= known[i] || !type_mentions(it->subject.type, generics->params.at[i]);
            for (uint32_t i = 0; subject_known && i < generics->params.len; i++)
                if (!known[i] && type_mentions(it->bound.type, generics->params.at[i])) grew = known[i] = true;
        }
    }
    return known;
}

static void require_constrained(Worker *worker, Decl *impl) {
    const bool *known = find_constrained(worker, impl);
    for (uint32_t i = 0; i < impl->generics.params.len; i++) {
        const GenericParam *param = impl->generics.params.at[i];
        if (!known[i])
            refuse(worker, impl, param->span,
                   arena_printf(worker->scratch,
                                "nothing decides `%s`, as neither the type nor the interface mentions it",
                                param->name->text));
    }
}

// False if the impl belongs in another package, where it would change what other code means.
static bool require_home(Worker *worker, Decl *impl) {
    const Package *package = impl->file->package;
    const Type *type = impl->type.type, *bound = impl->interface.type;
    const Type *subject = bound && type->kind == TYPE_REF ? type->args.at[0] : type;
    if (home_of(worker, subject) == package || (bound && home_of(worker, bound) == package)) return true;
    if (bound)
        diag_note(refuse(worker, impl, header_span(impl),
                         arena_printf(worker->scratch, "neither `%s` nor `%s` belongs to this package",
                                      bound->decl->name->text, shown(worker, type))),
                  "wrap the type in a struct of your own");
    else
        diag_note(refuse(worker, impl, header_span(impl),
                         arena_printf(worker->scratch,
                                      "`%s` does not belong to this package, so it cannot be given members here",
                                      shown(worker, type))),
                  "declare an interface with the methods, and implement that for the type");
    return false;
}

static void impl_file(Worker *worker, Decl *impl) {
    decl_resolved(worker, impl);
    bool is_inherent = !impl->ast->impl.interface;
    uint64_t head = has_error(impl->type.type) ? 0 : type_head(impl->type.type);
    for (uint32_t i = 0; i < impl->members.len; i++) {
        const Decl *member = impl->members.at[i];
        bool is_stray = !is_inherent && (member->kind != DECL_FUNCTION || !member->function.implements);
        if (is_stray || has_error(impl->type.type)) member_excuse(worker, head, member);
    }
    if (has_error(impl->type.type) || !(is_inherent || impl->interface.type)) return;
    if (needs_validation(worker, impl) && !DECL_IS(impl, BROKEN) && require_home(worker, impl))
        require_constrained(worker, impl);
    if (is_inherent)
        members_file(worker, head, impl);
    else if (impl_index_add(worker, impl))
        members_file_interface(worker, head, impl->interface.type->decl);
}

void impls_file(Worker *worker) {
    Declarations *tables = tables_of(worker);
    while (tables->filed_impls < tables->impls.len) {
        ArenaMark mark = arena_mark(worker->scratch);
        impl_file(worker, tables->impls.at[tables->filed_impls++]);
        arena_rewind(worker->scratch, mark);
    }
}

// Validation.

static void report_stray_member(Worker *worker, const Decl *interface, const Decl *member, const Map *given) {
    Diag *diag = diag_report(worker->diags, DIAG_BAD_IMPL, member->span, "`%s` is not a method of `%s`",
                             member->name->text, interface->name->text);
    Suggestion suggestion = {.wanted = symbol_str(member->name)};
    for (uint32_t i = 0; i < interface->members.len; i++)
        if (!map_get(given, interface->members.at[i]->name))
            suggestion_offer(&suggestion, symbol_str(interface->members.at[i]->name));
    diag_suggest(diag, member->span, &suggestion);
    if (!suggestion.best.at)
        diag_note(diag, "a type's own members go in its struct or in an `impl` without an interface");
}

static void report_missing_methods(Worker *worker, const Decl *impl, const Map *given) {
    const Decl *interface = impl->interface.type->decl;
    Diag *diag = NULL;
    for (uint32_t i = 0; i < interface->members.len; i++) {
        const Decl *method = interface->members.at[i];
        if (DECL_IS(method, HAS_BODY) || map_get(given, method->name)) continue;
        if (!diag)
            diag = diag_report(worker->diags, DIAG_BAD_IMPL, header_span(impl),
                               "this impl of `%s` lacks the method `%s`", interface->name->text, method->name->text);
        diag_label(diag, method->span, "`%s` is declared here", method->name->text);
    }
}

// A stray member is usually a misspelt one, so it is not also reported as missing.
static void validate_member_set(Worker *worker, const Decl *impl) {
    Map given = {0};
    for (uint32_t i = 0; i < impl->members.len; i++) {
        const Decl *member = impl->members.at[i], *first = map_get(&given, member->name);
        if (first) report_duplicate_member(worker, member, first->span);
        map_put(worker->scratch, &given, member->name, member);
    }
    bool has_stray = false;
    for (uint32_t i = 0; i < impl->members.len; i++) {
        const Decl *member = impl->members.at[i];
        if (member->kind == DECL_FUNCTION && member->function.implements) continue;
        report_stray_member(worker, impl->interface.type->decl, member, &given);
        has_stray = true;
    }
    if (!has_stray) report_missing_methods(worker, impl, &given);
}

static Span impl_site(const Decl *impl) {
    return DECL_IS(impl, DERIVED) ? impl->impl.request->span : header_span(impl);
}

// The error goes to the later of the two, whichever of them finds it.
static void validate_no_overlap(Worker *worker, const Decl *impl) {
    const Decl *other = impl_find_overlap(worker, impl);
    if (!other || DECL_IS(other, BROKEN)) return;
    bool is_later =
        in_library(other) != in_library(impl) ? in_library(other) : impl_site(impl).start > impl_site(other).start;
    const Decl *first = is_later ? other : impl, *second = is_later ? impl : other;
    Diag *diag =
        diag_report(worker->diags, DIAG_BAD_IMPL, impl_site(second), "this impl of `%s` for `%s` overlaps another",
                    second->interface.type->decl->name->text, shown(worker, second->type.type));
    diag_label(diag, impl_site(first), "the other is for `%s`", shown(worker, first->type.type));
}

void impl_validate(Worker *worker, const Decl *impl) {
    if (DECL_IS(impl, BROKEN)) return;
    if (impl->impl.is_marker) {
        if (impl->members.len > 0 || impl->generics.predicates.len > impl->type.type->decl->generics.predicates.len)
            diag_report(worker->diags, DIAG_BAD_IMPL, header_span(impl),
                        "an impl of `Send` or `Share` has no members, and adds only built-in bounds");
        if (impl->file->package->denied & DENY_UNSAFE)
            diag_report(worker->diags, DIAG_DENIED, header_span(impl), "`unsafe` is denied in this package");
        return;
    }
    const Decl *interface = impl->interface.type ? impl->interface.type->decl : NULL;
    if (interface && interface->lang == LANG_TRACE && !impl->file->package->trusted)
        diag_report(worker->diags, DIAG_BAD_IMPL, header_span(impl), "only a trusted package can implement `Trace`");
    else if (DECL_IS(impl, UNSAFE) && !(interface && interface->lang == LANG_TRACE))
        diag_report(worker->diags, DIAG_BAD_IMPL, header_span(impl),
                    "only an impl of `Send`, `Share` or `Trace` can be `unsafe`");
    if (!interface) return;
    if (impl->type.type->kind == TYPE_DYN && impl->type.type->decl == interface)
        diag_report(worker->diags, DIAG_BAD_IMPL, header_span(impl), "`%s` implements `%s` already",
                    shown(worker, impl->type.type), interface->name->text);
    validate_no_overlap(worker, impl);
    if (DECL_IS(impl, DERIVED))
        derive_validate(worker, impl);
    else
        validate_member_set(worker, impl);
}
