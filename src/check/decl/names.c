// The names of items: scopes, imports, lookup and access.
#include "check/decl/internal.h"
#include "types/observer.h"

#define AS_TEXT(name, text) text,
static const char *const primitive_names[] = {PRIMITIVE_TYPES(AS_TEXT)};
static const char *const view_names[] = {"StringView", "Slice", "SliceMut"};

static void add_builtin(Worker *worker, const char *text, Name name) {
    map_put(worker->keep, &tables_of(worker)->builtins, symbol_of(worker, text),
            arena_copy(worker->keep, &name, sizeof name));
}

void names_init(Worker *worker) {
    Program *program = worker->program;
    for (TypeKind kind = 0; kind < COUNT_OF(primitive_names); kind++)
        add_builtin(worker, primitive_names[kind], (Name){NAME_TYPE, .type = type_primitive(program, kind)});
    const Type *views[] = {type_text(program), type_slice(program, unknown_type(worker), false),
                           type_slice(program, unknown_type(worker), true)};
    for (size_t i = 0; i < COUNT_OF(views); i++)
        add_builtin(worker, view_names[i], (Name){NAME_TYPE, .type = views[i]});
    add_builtin(worker, "Some", (Name){NAME_VARIANT, VARIANT_SOME, .decl = program->lang[LANG_OPTIONAL]});
    add_builtin(worker, "Ok", (Name){NAME_VARIANT, VARIANT_OK, .decl = program->lang[LANG_RESULT]});
    add_builtin(worker, "Err", (Name){NAME_VARIANT, VARIANT_ERR, .decl = program->lang[LANG_RESULT]});
}

static const Package *find_dependency(const Package *package, Symbol name) {
    for (uint32_t i = 0; i < package->dependencies.len; i++)
        if (package->dependencies.at[i].name == name) return package->dependencies.at[i].package;
    return NULL;
}

static bool require_free_name(Worker *worker, const Decl *decl) {
    Symbol name = decl->name;
    if (symbol_is(name, "Result") || symbol_is(name, "Ok") || symbol_is(name, "Err") || symbol_is(name, "Some")) {
        diag_report(worker->diags, DIAG_DUPLICATE_ITEM, decl->span, "`%s` is built in and cannot be redeclared",
                    name->text);
        return false;
    }
    if (find_dependency(decl->file->package, name))
        diag_report(worker->diags, DIAG_DEPENDENCY_NAME_REUSED, decl->span, "`%s` is the name of a dependency",
                    name->text);
    return true;
}

// A file's private items are also among its `imports`, so that two files may each have their own of one name.
void names_declare(Worker *worker, Decl *decl) {
    File *file = decl->file;
    if (!in_library(decl) && !require_free_name(worker, decl)) return;
    Map *scope = file->is_kernel ? &tables_of(worker)->kernel : &file->package->scope;
    Decl *first = map_get(&file->imports, decl->name), *listed = map_get(scope, decl->name);
    if (!first && listed && (listed->access != ACCESS_PRIVATE || decl->access != ACCESS_PRIVATE)) first = listed;
    if (first) {
        Diag *diag =
            diag_report(worker->diags, DIAG_DUPLICATE_ITEM, decl->span, "`%s` is defined twice", decl->name->text);
        diag_label(diag, first->span, "first defined here");
        if (first->kind == DECL_FUNCTION && decl->kind == DECL_FUNCTION)
            diag_note(diag, "there is no overloading; give each function its own name");
        decl->hash = hash_mix(decl->hash, decl->span.start);
        // A use may mean either, so none is judged.
        first->flags |= DECL_FLAG(BROKEN);
        return;
    }
    if (decl->access == ACCESS_PRIVATE) map_put(worker->keep, &file->imports, decl->name, decl);
    if (!listed) map_put(worker->keep, scope, decl->name, decl);
}

// Access.

static bool file_may_name(const File *file, const Decl *owner, Access access) {
    if (access == ACCESS_PUBLIC) return true;
    return access == ACCESS_INTERNAL ? file->package == owner->file->package
                                     : file == owner->file || file->origin == owner->file;
}

bool access_allows(const Scope *scope, const Decl *owner, Access access) {
    return file_may_name(scope->decl->file, owner, access);
}

static void report_hidden(Worker *worker, const File *file, const Decl *owner, Access access, const char *what,
                          AstName name, Span declared) {
    const Package *package = owner->file->package;
    bool is_private = access == ACCESS_PRIVATE || package->is_library;
    Diag *diag = diag_report(worker->diags, is_private ? DIAG_PRIVATE : DIAG_NOT_PUBLIC, name.span, "the %s `%s` is %s",
                             what, name.symbol->text, is_private ? "private" : "not public");
    if (package->is_library && package != file->package)
        diag_note(diag, "only the library can use it");
    else if (is_private)
        diag_label(diag, declared, "only this file can use it");
    else
        diag_label(diag, declared, "only the package `%s` can use it unless it is `public`", package->name->text);
}

bool access_require(const Scope *scope, const Decl *owner, Access access, const char *what, AstName name,
                    Span declared) {
    if (access_allows(scope, owner, access)) return true;
    report_hidden(scope->worker, scope->decl->file, owner, access, what, name, declared);
    return false;
}

// Lookup.

static const Decl *if_visible(const File *file, const Decl *decl) {
    return decl && file_may_name(file, decl, decl->access) ? decl : NULL;
}

// The kernel's names win, except inside the rest of the library. Derived impls see what the library sees.
static const Decl *find_in_library(const Worker *worker, const File *file, Symbol name) {
    const Decl *common = map_get(&worker->program->library->scope, name);
    if (file->origin) return common;
    common = if_visible(file, common);
    if (common && file->package->is_library && !file->is_kernel) return common;
    const Decl *kernel = if_visible(file, map_get(&tables_of(worker)->kernel, name));
    return kernel ? kernel : common;
}

// `*rival` is set when a second imported package has the name.
static const Decl *find_imported(const File *file, Symbol name, const Decl **rival) {
    const Decl *found = NULL;
    for (uint32_t i = 0; i < file->imported.len; i++) {
        const Decl *decl = if_visible(file, map_get(&file->imported.at[i]->scope, name));
        if (decl && found && decl != found) *rival = decl;
        if (!found) found = decl;
    }
    return found;
}

static const GenericParam *find_param(const Decl *decl, Symbol name) {
    for (uint32_t i = decl->generics.params.len; i-- > 0;)
        if (decl->generics.params.at[i]->name == name) return decl->generics.params.at[i];
    return NULL;
}

// What the user's own code declares or imports. NAME_ERROR stands for an import that is ambiguous or has failed.
static Name find_declared(const Scope *scope, Symbol name) {
    const File *file = scope->decl->file;
    const GenericParam *param = find_param(scope->decl, name);
    if (param) return (Name){NAME_PARAM, .param = param};
    const Decl *decl = NULL, *rival = NULL;
    if (!file->package->is_library) decl = if_visible(file, map_get(&file->package->scope, name));
    if (!decl) decl = map_get(&file->imports, name);
    if (!decl) decl = find_imported(file, name, &rival);
    if (rival || (decl && !decl->name)) return (Name){.kind = NAME_ERROR};
    if (decl) return (Name){NAME_ITEM, .decl = decl};
    const Package *package = find_dependency(file->package, name);
    return (Name){package ? NAME_PACKAGE : NAME_NONE, .package = package};
}

static Name lookup(const Scope *scope, Symbol name) {
    const File *file = scope->decl->file;
    Name found = file->origin ? (Name){.kind = NAME_NONE} : find_declared(scope, name);
    if (found.kind != NAME_NONE) return found;
    const Name *builtin = map_get(&tables_of(scope->worker)->builtins, name);
    if (builtin) return *builtin;
    const Decl *decl = find_in_library(scope->worker, file, name);
    return (Name){decl ? NAME_ITEM : NAME_NONE, .decl = decl};
}

// A function or constant that is still being resolved has no type to hand out.
static Name hand_out(const Scope *scope, Name name, Span span) {
    if (name.kind != NAME_ITEM && name.kind != NAME_VARIANT) return name;
    return decl_require_signature(scope->worker, name.decl, span) ? name : (Name){.kind = NAME_ERROR};
}

bool decl_require_signature(Worker *worker, const Decl *decl, Span span) {
    if (decl_resolved(worker, decl)->state == RESOLVE_DONE || decl_is_adt(decl) || decl->kind == DECL_INTERFACE)
        return true;
    diag_report(worker->diags, DIAG_CONSTANT_CYCLE, span.start ? span : decl->span,
                "`%s` is needed to compute a constant in its own type", decl->name->text);
    return false;
}

Name name_find(const Scope *scope, Symbol name) {
    Name found = lookup(scope, name);
    if (found.kind == NAME_ITEM && decl_resolved(scope->worker, found.decl)->state != RESOLVE_DONE &&
        !decl_is_adt(found.decl))
        found.kind = NAME_NONE;
    return found.kind == NAME_ERROR ? (Name){.kind = NAME_NONE} : found;
}

bool name_is_declared(const Scope *scope, Symbol name) { return lookup(scope, name).kind != NAME_NONE; }

// Failures.

static bool names_type(const Decl *decl) {
    return decl_is_adt(decl) || decl->kind == DECL_ALIAS || decl->kind == DECL_INTERFACE;
}

static void offer_package(Suggestion *suggestion, const File *from, const Package *package, bool only_types) {
    for (uint32_t i = 0; i < package->files.len; i++) {
        const File *file = package->files.at[i];
        for (uint32_t k = 0; k < file->decls.len; k++) {
            const Decl *decl = file->decls.at[k];
            if (decl->name && !decl->parent && (!only_types || names_type(decl)) && if_visible(from, decl))
                suggestion_offer(suggestion, symbol_str(decl->name));
        }
    }
}

// Searching every name for each of thousands of mistakes would take quadratic time.
static bool affords_suggestion(const Worker *worker) { return worker->diags->error_count < 200; }

static void offer_scope(const Scope *scope, Suggestion *suggestion, bool only_types) {
    const File *file = scope->decl->file;
    for (uint32_t i = 0; i < scope->decl->generics.params.len; i++)
        suggestion_offer(suggestion, symbol_str(scope->decl->generics.params.at[i]->name));
    offer_package(suggestion, file, file->package, only_types);
    offer_package(suggestion, file, scope->worker->program->library, only_types);
    for (uint32_t i = 0; i < file->imported.len; i++) offer_package(suggestion, file, file->imported.at[i], only_types);
    for (size_t i = 0; i < COUNT_OF(view_names); i++) suggestion_offer(suggestion, str_from(view_names[i]));
    for (size_t i = 0; only_types && i < COUNT_OF(primitive_names); i++)
        suggestion_offer(suggestion, str_from(primitive_names[i]));
}

const char *name_translate(Symbol name) {
    static const char *const words[][2] = {
        {"int", "i32"},
        {"uint", "u32"},
        {"long", "i64"},
        {"ulong", "u64"},
        {"short", "i16"},
        {"ushort", "u16"},
        {"byte", "u8"},
        {"sbyte", "i8"},
        {"char", "u32"},
        {"float", "f32"},
        {"double", "f64"},
        {"size_t", "usize"},
        {"uint8_t", "u8"},
        {"uint16_t", "u16"},
        {"uint32_t", "u32"},
        {"uint64_t", "u64"},
        {"int8_t", "i8"},
        {"int16_t", "i16"},
        {"int32_t", "i32"},
        {"int64_t", "i64"},
        {"boolean", "bool"},
        {"string", "StringView"},
        {"str", "StringView"},
        {"Vec", "Vector"},
        {"List", "Vector"},
        {"Dictionary", "HashMap"},
        {"VecDeque", "Deque"},
        {"Span", "SliceMut"},
        {"Display", "Format"},
        {"Debug", "Format"},
        {"PartialEq", "Equal"},
        {"Eq", "Equal"},
        {"Ord", "Compare"},
        {"PartialOrd", "Compare"},
        {"Sync", "Share"},
        {"None", "null"},
        {"NULL", "null"},
        {"nil", "null"},
        {"nullptr", "null"},
        {"self", "this"},
        {"True", "true"},
        {"False", "false"},
        {"println", "Console.writeLine"},
        {"print", "Console.write"},
    };
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (symbol_is(name, words[i][0])) return words[i][1];
    return NULL;
}

static bool note_other_owner(const Scope *scope, Diag *diag, AstName name) {
    const File *file = scope->decl->file;
    for (uint32_t i = 0; i < file->package->dependencies.len; i++) {
        Dependency dependency = file->package->dependencies.at[i];
        if (!if_visible(file, map_get(&dependency.package->scope, name.symbol))) continue;
        diag_fix(diag, span_start(name.span), arena_printf(scope->worker->scratch, "%s.", dependency.name->text),
                 arena_printf(scope->worker->scratch, "the package `%s` has it", dependency.name->text));
        return true;
    }
    return false;
}

static void report_unknown(const Scope *scope, AstName name, Suggestion *locals, bool is_type) {
    Diag *diag = diag_report(scope->worker->diags, is_type ? DIAG_UNKNOWN_TYPE : DIAG_UNKNOWN_NAME, name.span,
                             "unknown %s `%s`", is_type ? "type" : "name", name.symbol->text);
    const char *word = name_translate(name.symbol);
    if (word) {
        diag_fix(diag, name.span, word, arena_printf(scope->worker->scratch, "Nova calls it `%s`", word));
    } else if (symbol_is(name.symbol, "Option") || symbol_is(name.symbol, "Nullable")) {
        diag_note(diag, "an optional is written `T?`, and its values are `null` and `Some(x)`");
    } else if (!note_other_owner(scope, diag, name) && affords_suggestion(scope->worker)) {
        Suggestion suggestion = locals ? *locals : (Suggestion){.wanted = symbol_str(name.symbol)};
        offer_scope(scope, &suggestion, is_type);
        diag_suggest(diag, name.span, &suggestion);
    }
}

static void report_ambiguous(Worker *worker, AstName name, const Decl *first, const Decl *second) {
    Diag *diag =
        diag_report(worker->diags, DIAG_AMBIGUOUS_IMPORT, name.span, "`%s` is imported from both `%s` and `%s`",
                    name.symbol->text, first->file->package->name->text, second->file->package->name->text);
    diag_note(diag, "name the package, as in `%s.%s`", first->file->package->name->text, name.symbol->text);
}

// Says why a name that exists somewhere cannot be used here. False if it exists nowhere.
static bool report_unusable(const Scope *scope, AstName name) {
    Worker *worker = scope->worker;
    const File *file = scope->decl->file;
    for (const Decl *outer = scope->decl->parent; outer; outer = outer->parent) {
        if (!find_param(outer, name.symbol)) continue;
        diag_note(diag_report(worker->diags, DIAG_NOT_CONSTANT, name.span,
                              "this constant cannot be computed from the parameter `%s`", name.symbol->text),
                  "a length or a const argument is a const parameter alone, or mentions no parameter");
        return true;
    }
    const Decl *hidden = map_get(&file->package->scope, name.symbol);
    for (uint32_t i = 0; !hidden && i < file->imported.len; i++)
        hidden = map_get(&file->imported.at[i]->scope, name.symbol);
    if (hidden && !file->origin) return !access_require(scope, hidden, hidden->access, "item", name, hidden->span);
    if (!map_get(&tables_of(worker)->hosted_only, name.symbol)) return false;
    diag_report(worker->diags, DIAG_HOSTED_ONLY, name.span, "`%s` is not available in a freestanding program",
                name.symbol->text);
    return true;
}

void observe_name(const Worker *worker, Span span, Name name) {
    if (name.kind == NAME_ITEM) observe_item(worker, span, name.decl);
    if (name.kind == NAME_PARAM)
        observe(worker, (Mention){MENTION_GENERIC, span, name.param->span, name.param->owner, NULL});
}

static Name require_name(const Scope *scope, AstName name, Suggestion *locals, bool is_type) {
    Name found = lookup(scope, name.symbol);
    if (found.kind == NAME_ERROR) {
        const Decl *rival = NULL, *first = find_imported(scope->decl->file, name.symbol, &rival);
        if (rival) report_ambiguous(scope->worker, name, first, rival);
    }
    observe_name(scope->worker, name.span, found);
    if (found.kind != NAME_NONE) return found;
    if (!report_unusable(scope, name)) report_unknown(scope, name, locals, is_type);
    return (Name){.kind = NAME_ERROR};
}

Name resolve_type_name(const Scope *scope, AstName name) { return require_name(scope, name, NULL, true); }

Name resolve_name(const Scope *scope, AstName name, Suggestion *locals) {
    return hand_out(scope, require_name(scope, name, locals, false), name.span);
}

// Packages.

static const Decl *require_in_package(Worker *worker, const File *file, const Package *package, AstName name) {
    const Decl *decl = map_get(&package->scope, name.symbol);
    if (decl) observe_item(worker, name.span, decl);
    if (if_visible(file, decl)) return decl;
    if (decl) {
        report_hidden(worker, file, decl, ACCESS_INTERNAL, "item", name, decl->span);
        return NULL;
    }
    Suggestion suggestion = {.wanted = symbol_str(name.symbol)};
    if (affords_suggestion(worker)) offer_package(&suggestion, file, package, false);
    diag_suggest(diag_report(worker->diags, DIAG_NOT_IN_PACKAGE, name.span, "the package `%s` has no item `%s`",
                             package->name->text, name.symbol->text),
                 name.span, &suggestion);
    return NULL;
}

Name resolve_type_name_in_package(const Scope *scope, const Package *package, AstName name) {
    const Decl *decl = require_in_package(scope->worker, scope->decl->file, package, name);
    return (Name){decl ? NAME_ITEM : NAME_ERROR, .decl = decl};
}

Name resolve_in_package(const Scope *scope, const Package *package, AstName name) {
    return hand_out(scope, resolve_type_name_in_package(scope, package, name), name.span);
}

void report_unknown_package(Worker *worker, const File *file, AstName name) {
    Diag *diag = diag_report(worker->diags, DIAG_UNKNOWN_PACKAGE, name.span, "unknown package `%s`", name.symbol->text);
    Suggestion suggestion = {.wanted = symbol_str(name.symbol)};
    for (uint32_t i = 0; i < file->package->dependencies.len; i++)
        suggestion_offer(&suggestion, symbol_str(file->package->dependencies.at[i].name));
    diag_suggest(diag, name.span, &suggestion);
    if (!suggestion.best.at)
        diag_note(diag,
                  "a package is a dependency in the manifest; the library and this package's files need no import");
}

// A name whose import fails stands for a nameless declaration, so that its uses are not reported as well.
static void import_item(Worker *worker, File *file, const Package *package, AstName name) {
    const Decl *decl = package ? require_in_package(worker, file, package, name) : NULL;
    const Decl *earlier = map_get(&file->imports, name.symbol);
    if (!earlier)
        map_put(worker->keep, &file->imports, name.symbol, decl ? decl : ARENA_NEW(worker->keep, Decl));
    else if (decl && earlier != decl && earlier->name && earlier->file != file)
        report_ambiguous(worker, name, earlier, decl);
}

void names_import(Worker *worker, File *file) {
    for (uint32_t i = 0; i < file->ast->imports.len; i++) {
        const AstImport *import = &file->ast->imports.at[i];
        const Package *package = find_dependency(file->package, import->package.symbol);
        if (!package) report_unknown_package(worker, file, import->package);
        if (import->item.symbol)
            import_item(worker, file, package, import->item);
        else if (package)
            VEC_PUSH(worker->keep, &file->imported, package);
        else
            import_item(worker, file, NULL, import->package);
    }
}
