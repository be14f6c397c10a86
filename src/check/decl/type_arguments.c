// A name with its arguments: regions first, then types and constants, then defaults.
#include "check/decl/internal.h"

// What a name takes.
typedef struct {
    AstName name;
    uint32_t regions;
    const GenericParam *const *params; // NULL for the element of a slice
    uint32_t count;
} Formals;

static Formals formals_of(Worker *worker, const Decl *decl, AstName name) {
    generics_prepare(worker, decl);
    uint32_t skipped = decl->generics.inherited + (decl->kind == DECL_INTERFACE);
    return (Formals){name, decl->region_count, LIST_FROM(decl->generics.params, skipped),
                     decl->generics.params.len - skipped};
}

static bool is_bare_name(const AstType *ast) {
    return ast->kind == AST_TYPE_NAMED && !ast->named.qualifier.symbol && ast->named.args.len == 0;
}

// A name that is nothing else counts as a region when the arguments are too many to be types.
static uint32_t count_regions(const TypeReader *reader, Formals formals, AstTypes args) {
    uint32_t count = 0;
    for (; count < args.len; count++) {
        const AstType *arg = args.at[count];
        if (arg->kind == AST_TYPE_STATIC) continue;
        if (!is_bare_name(arg)) break;
        bool is_spare = count < formals.regions && args.len - count > formals.count;
        Symbol name = arg->named.name.symbol;
        if (!reader_knows_region(reader, name) && !(is_spare && !name_is_declared(&reader->scope, name))) break;
    }
    return count;
}

static const char *plural(uint32_t count) { return count == 1 ? "" : "s"; }

// Reads the leading regions, and removes them from `*args`.
static bool read_region_args(TypeReader *reader, Formals formals, AstTypes *args) {
    uint32_t given = count_regions(reader, formals, *args);
    if (given == 0) {
        reader_omit_regions(reader, formals.regions);
        return true;
    }
    if (given != formals.regions) {
        Diag *diag = diag_report(reader->scope.worker->diags, DIAG_BAD_REGION, args->at[0]->span,
                                 "`%s` has %u region%s, but %u %s given", formals.name.symbol->text, formals.regions,
                                 plural(formals.regions), given, given == 1 ? "is" : "are");
        if (formals.regions) diag_note(diag, "give all of its regions or none");
        return false;
    }
    for (uint32_t i = 0; i < given; i++) {
        const AstType *arg = args->at[i];
        AstName name = arg->kind == AST_TYPE_STATIC ? (AstName){0} : arg->named.name;
        VEC_PUSH(reader->scope.worker->scratch, &reader->regions,
                 name.symbol ? read_region(reader, (AstNames){&name, 1}) : REGION_STATIC);
    }
    *args = (AstTypes){args->at + given, args->len - given};
    return true;
}

// The parser takes `N` and `Config.SIZE` for types.
static const AstExpr *as_expression(Arena *arena, const AstType *ast) {
    if (ast->kind == AST_TYPE_CONSTANT) return ast->constant;
    if (ast->kind != AST_TYPE_NAMED || ast->named.args.len > 0) return NULL;
    AstName first = ast->named.qualifier.symbol ? ast->named.qualifier : ast->named.name;
    AstExpr *exprs = ARENA_ARRAY(arena, AstExpr, 2);
    exprs[0] = (AstExpr){AST_EXPR_NAME, .span = first.span, .name = {.symbol = first.symbol, .span = first.span}};
    exprs[1] = (AstExpr){AST_EXPR_MEMBER, .span = ast->span, .member = {.base = exprs, .name = ast->named.name}};
    return &exprs[ast->named.qualifier.symbol != NULL];
}

static const Type *read_argument(TypeReader *reader, const GenericParam *param, const AstType *ast) {
    Worker *worker = reader->scope.worker;
    if (!param || !param->const_type) return read_type(reader, ast, ALLOW_VOID | (param ? ALLOW_DYN : 0));
    const AstExpr *value = as_expression(worker->scratch, ast);
    if (value) return constant_argument(&reader->scope, value, param->const_type);
    diag_report(worker->diags, DIAG_UNKNOWN_TYPE, ast->span, "`%s` is a const parameter, so its argument is a value",
                param->name->text);
    return error_type(worker);
}

static void report_count(const Scope *scope, Formals formals, uint32_t given, Span span) {
    const GenericParam *missing = formals.params && given < formals.count ? formals.params[given] : NULL;
    const char *name = formals.name.symbol->text;
    if (missing && missing->lacks_heap) {
        diag_note(diag_report(scope->worker->diags, DIAG_HOSTED_ONLY, span,
                              "`%s` needs an allocator, as a freestanding program has no default one", name),
                  "give it as the last type argument");
        return;
    }
    uint32_t least = formals.count;
    while (formals.params && least > 0 &&
           (formals.params[least - 1]->fallback || formals.params[least - 1]->lacks_heap))
        least--;
    uint32_t limit = given < least ? least : formals.count;
    if (limit == 0)
        diag_report(scope->worker->diags, DIAG_UNKNOWN_TYPE, span, "`%s` takes no type arguments", name);
    else
        diag_report(scope->worker->diags, DIAG_UNKNOWN_TYPE, span, "`%s` takes %s%u type argument%s, but %u %s given",
                    name,
                    least == formals.count ? ""
                    : given < least        ? "at least "
                                           : "at most ",
                    limit, plural(limit), given, given == 1 ? "is" : "are");
}

// Fills the last `formals.count` of `all`, and pushes every region. Defaults may mention the arguments before them.
static bool read_arguments(TypeReader *reader, Formals formals, AstTypes args, Span span, const Type **all,
                           uint32_t count) {
    const Type **own = all + count - formals.count;
    if (!read_region_args(reader, formals, &args)) return false;
    bool fits = args.len <= formals.count, is_valid = true;
    for (uint32_t i = args.len; i < formals.count; i++) fits &= formals.params && formals.params[i]->fallback;
    if (!fits) {
        report_count(&reader->scope, formals, args.len, span);
        return false;
    }
    for (uint32_t i = 0; i < formals.count; i++) {
        if (i < args.len) {
            own[i] = read_argument(reader, formals.params ? formals.params[i] : NULL, args.at[i]);
        } else {
            own[i] =
                type_substitute(reader->scope.worker->program, formals.params[i]->fallback, (TypeList){all, count});
            reader_omit_regions(reader, own[i]->region_count);
        }
        is_valid &= !has_error(own[i]);
    }
    return is_valid;
}

static const Type *read_builtin(TypeReader *reader, const Type *type, AstName name, AstTypes args, Span span) {
    Worker *worker = reader->scope.worker;
    if (type_is_float(type) && worker->program->options.no_float && !in_library(reader->scope.decl)) {
        diag_report(worker->diags, DIAG_FLOAT_FORBIDDEN, span, "`%s` cannot be used under `--no-float`",
                    name.symbol->text);
        return error_type(worker);
    }
    bool is_slice = type->contains & TYPE_HAS_UNKNOWN;
    if (type->kind != TYPE_REF && args.len == 0) return type;
    const Type *element = NULL;
    if (!read_arguments(reader, (Formals){name, type->kind == TYPE_REF, NULL, is_slice}, args, span, &element,
                        is_slice))
        return error_type(worker);
    return is_slice ? type_slice(worker->program, element, type_is_mut(type)) : type;
}

static bool require_alias(Worker *worker, const Decl *alias, Span span) {
    if (DECL_IS(alias, BROKEN)) return false;

    if (decl_resolved(worker, alias)->state == RESOLVE_DONE) return true;
    Diag *diag = diag_report(worker->diags, DIAG_RECURSIVE_TYPE, alias->span, "the alias `%s` contains itself",
                             alias->name->text);
    diag_label(diag, span, "it is used here");
    diag_note(diag, "only a struct or an enum can be recursive, through a pointer such as `Box`");
    return false;
}

// Replaces the regions from `first`, which are the alias's own and then those of its arguments, by the expansion's.
static const Type *expand_alias(TypeReader *reader, const Decl *alias, TypeList args, uint32_t first) {
    Arena *scratch = reader->scope.worker->scratch;
    const Type *type = type_substitute(reader->scope.worker->program, alias->type.type, args);
    const Region *given =
        arena_copy(scratch, LIST_FROM(reader->regions, first), (reader->regions.len - first) * sizeof(Region));
    reader->regions.len = first;
    if (type->region_count == 0 || type->region_count > REGION_SLOT_LIMIT) return type;
    uint32_t *starts = ARENA_ARRAY(scratch, uint32_t, args.len);
    for (uint32_t i = 0, next = alias->region_count; i < args.len; next += args.at[i++]->region_count) starts[i] = next;
    const SlotOrigin *origins = type_slot_origins(scratch, alias->type.type, args);
    for (uint32_t i = 0; i < type->region_count; i++) {
        SlotOrigin origin = origins[i];
        Region region =
            origin.param == ORIGIN_OWN ? alias->type.regions[origin.slot] : given[starts[origin.param] + origin.slot];
        bool is_declared = origin.param == ORIGIN_OWN && region != REGION_STATIC && region != REGION_INFERRED;
        VEC_PUSH(scratch, &reader->regions, is_declared ? given[region - 1] : region);
    }
    return type;
}

static const Type *read_applied(TypeReader *reader, const Decl *decl, AstName name, AstTypes written, Span span) {
    Worker *worker = reader->scope.worker;
    if (decl->stage == STAGE_COLLECTED && tables_of(worker)->depth >= AST_NESTING_LIMIT) {
        diag_report(worker->diags, DIAG_NESTING_TOO_DEEP, span,
                    "aliases and defaults refer to each other more than %d levels deep", AST_NESTING_LIMIT);
        return error_type(worker);
    }
    if (decl->kind == DECL_ALIAS && !require_alias(worker, decl, span)) return error_type(worker);
    Formals formals = formals_of(worker, decl, name);
    uint32_t first = reader->regions.len;
    const Type **types = ARENA_ARRAY(worker->scratch, const Type *, formals.count);
    if (!read_arguments(reader, formals, written, span, types, formals.count)) return error_type(worker);
    TypeList args = {types, formals.count};
    bool is_alias = decl->kind == DECL_ALIAS;
    const Type *type = is_alias        ? expand_alias(reader, decl, args, first)
                       : args.len == 0 ? decl->type.type
                                       : type_adt(worker->program, decl, args);
    if (args.len > 0)
        reader_note_use(reader, (TypeUse){.alias = is_alias ? decl : NULL, .args = args, .type = type, .span = span});
    return type;
}

const Type *read_interface(TypeReader *reader, const Decl *interface, const AstType *ast, const Type *subject) {
    Worker *worker = reader->scope.worker;
    Formals formals = formals_of(worker, interface, ast->named.name);
    const Type **args = ARENA_ARRAY(worker->scratch, const Type *, formals.count + 1);
    args[0] = subject;
    if (!read_arguments(reader, formals, ast->named.args, ast->span, args, formals.count + 1))
        return error_type(worker);
    const Type *bound = type_dyn(worker->program, interface, (TypeList){args + 1, formals.count}, 0);
    if (!subject && (bound->contains & TYPE_HAS_UNKNOWN)) {
        diag_report(worker->diags, DIAG_UNKNOWN_TYPE, ast->span,
                    "a default of `%s` is `Self`, so write every argument here", interface->name->text);
        return error_type(worker);
    }
    if (!subject || formals.count > 0)
        reader_note_use(reader, (TypeUse){.type = bound, .subject = subject, .span = ast->span});
    return bound;
}

static const Type *report_not_type(Worker *worker, Name name, AstName written) {
    const char *text = written.symbol->text;
    if (name.kind == NAME_ITEM && name.decl->kind == DECL_INTERFACE) {
        diag_note(diag_report(worker->diags, DIAG_UNKNOWN_TYPE, written.span, "`%s` is an interface, not a type", text),
                  "write `borrow dyn %s` or `Box<dyn %s>`, or use a type parameter `T: %s`", text, text, text);
    } else if (name.kind != NAME_ERROR) {
        const char *what = name.kind == NAME_ITEM      ? decl_kind_name(name.decl)
                           : name.kind == NAME_PACKAGE ? "a package"
                           : name.kind == NAME_PARAM   ? "a const parameter"
                                                       : "a variant";
        diag_report(worker->diags, DIAG_UNKNOWN_TYPE, written.span, "`%s` is %s, not a type", text, what);
    }
    return error_type(worker);
}

const Type *read_named(TypeReader *reader, Name name, AstName written, AstTypes args, Span span) {
    if (name.kind == NAME_TYPE) return read_builtin(reader, name.type, written, args, span);
    if (name.kind == NAME_PARAM && !name.param->const_type)
        return read_builtin(reader, name.param->type, written, args, span);
    if (name.kind == NAME_ITEM && (decl_is_adt(name.decl) || name.decl->kind == DECL_ALIAS))
        return read_applied(reader, name.decl, written, args, span);
    return report_not_type(reader->scope.worker, name, written);
}

// In expressions, where inference fills what is left out.

TypeList type_holes(Worker *worker, uint32_t count) {
    const Type **args = ARENA_ARRAY(worker->scratch, const Type *, count);
    for (uint32_t i = 0; i < count; i++) args[i] = unknown_type(worker);
    return (TypeList){args, count};
}

static const Type *open_type(Worker *worker, const Decl *decl, AstName written) {
    if (decl->kind == DECL_ALIAS && !require_alias(worker, decl, written.span)) return error_type(worker);
    TypeList args = type_holes(worker, formals_of(worker, decl, written).count);
    return decl->kind == DECL_INTERFACE ? type_dyn(worker->program, decl, args, 0)
                                        : type_substitute(worker->program, decl->type.type, args);
}

const Type *resolve_name_as_type(const Scope *scope, Name name, AstName written, AstTypes args) {
    Worker *worker = scope->worker;
    TypeReader reader = {.scope = *scope};
    Span span = args.len ? (Span){written.span.start, args.at[args.len - 1]->span.end + 1} : written.span;
    const Decl *decl = name.kind == NAME_ITEM ? name.decl : NULL;
    bool is_interface = decl && decl->kind == DECL_INTERFACE;
    const Type *type;
    if (args.len == 0 && name.kind == NAME_TYPE && name.type->kind == TYPE_REF)
        type = name.type;
    else if (args.len == 0 && decl && (decl_is_adt(decl) || decl->kind == DECL_ALIAS || is_interface))
        type = open_type(worker, decl, written);
    else if (is_interface)
        type = read_interface(&reader, decl, &(AstType){AST_TYPE_NAMED, span, .named = {.name = written, .args = args}},
                              unknown_type(worker));
    else
        type = read_named(&reader, name, written, args, span);
    if (type->kind == TYPE_ADT) decl_resolved(worker, type->decl);
    return reader.has_failed ? error_type(worker) : type;
}

const Type *resolve_type_head(const Scope *scope, const AstType *ast) {
    if (ast->kind == AST_TYPE_SELF) return resolve_self_type(scope, ast->span);
    if (ast->kind != AST_TYPE_NAMED) return resolve_type(scope, ast).type;
    return resolve_name_as_type(scope, read_type_name(scope, ast), ast->named.name, ast->named.args);
}

bool resolve_generic_args(const Scope *scope, const Decl *decl, AstTypes written, Span span, const Type **args) {
    if (written.len == 0) return true;
    TypeReader reader = {.scope = *scope};
    Formals formals = formals_of(scope->worker, decl, (AstName){decl->name, span});
    if (!read_region_args(&reader, formals, &written)) return false;
    bool fits = written.len <= formals.count;
    for (uint32_t i = written.len; written.len > 0 && !in_library(decl) && i < formals.count; i++)
        fits &= formals.params[i]->fallback != NULL;
    if (!fits) report_count(scope, formals, written.len, span);
    for (uint32_t i = 0; fits && i < written.len; i++) {
        const Type *arg = args[formals.params[i]->index] = read_argument(&reader, formals.params[i], written.at[i]);
        fits = !has_error(arg);
    }
    return fits;
}
