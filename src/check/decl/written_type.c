// Written types: their forms, and the regions in their slots. type_arguments.c reads what a name is applied to.
#include "check/decl/internal.h"
#include "types/observer.h"

// Aliases can double the size of a type at each step.
enum { WRITTEN_SIZE_LIMIT = 1 << 18 };

void reader_omit_regions(TypeReader *reader, uint32_t count) {
    while (count-- > 0) VEC_PUSH(reader->scope.worker->scratch, &reader->regions, REGION_INFERRED);
}

static void push_region(TypeReader *reader, Region region) {
    VEC_PUSH(reader->scope.worker->scratch, &reader->regions, region);
}

static Region *take_regions(TypeReader *reader, const Type *type) {
    if (type->region_count == 0) return NULL;
    reader->regions.len -= type->region_count;
    return arena_copy(reader->is_deferred ? reader->scope.worker->keep : reader->scope.worker->scratch,
                      LIST_END(reader->regions), type->region_count * sizeof(Region));
}

Annotated reader_take(TypeReader *reader, const Type *type, Region omitted) {
    Region *regions = take_regions(reader, type);
    for (uint32_t i = 0; i < type->region_count; i++)
        if (regions[i] == REGION_INFERRED) regions[i] = omitted;
    return (Annotated){type, regions};
}

Annotated reader_take_fresh(TypeReader *reader, const Type *type, Decl *owner, Span span) {
    Region *regions = take_regions(reader, type);
    for (uint32_t i = 0; i < type->region_count; i++)
        if (regions[i] == REGION_INFERRED) regions[i] = generics_add_region(reader->scope.worker, owner, NULL, span);
    return (Annotated){type, regions};
}

void reader_note_use(TypeReader *reader, TypeUse use) {
    Worker *worker = reader->scope.worker;
    use.scope = reader->scope.decl;
    if (has_error(use.type) || !needs_validation(worker, use.scope)) return;
    if (!reader->is_deferred) {
        uint32_t errors = worker->diags->error_count;
        type_use_validate(worker, &use);
        reader->has_failed |= worker->diags->error_count > errors;
        return;
    }
    use.args.at = arena_copy(worker->keep, use.args.at, use.args.len * sizeof(const Type *));
    VEC_PUSH(worker->keep, &tables_of(worker)->uses, use);
}

// Regions.

static Region find_region(const TypeReader *reader, Symbol name) {
    const Generics *generics = &reader->scope.decl->generics;
    if (name == tables_of(reader->scope.worker)->static_name) return REGION_STATIC;
    for (Region region = 1; region < generics->regions.len; region++)
        if (generics->regions.at[region].name == name) return region;
    return REGION_INFERRED;
}

static const Param *find_source(const TypeReader *reader, Symbol name) {
    for (uint32_t i = 0; reader->result_of && i < reader->result_of->function.params.len; i++)
        if (reader->result_of->function.params.at[i].name == name) return &reader->result_of->function.params.at[i];
    return NULL;
}

bool reader_knows_region(const TypeReader *reader, Symbol name) {
    return find_region(reader, name) != REGION_INFERRED ||
           (find_source(reader, name) && !name_is_declared(&reader->scope, name));
}

static void report_unknown_region(const TypeReader *reader, AstName name) {
    const Generics *generics = &reader->scope.decl->generics;
    Diag *diag =
        diag_report(reader->scope.worker->diags, DIAG_BAD_REGION, name.span, "unknown region `%s`", name.symbol->text);
    Suggestion suggestion = {.wanted = symbol_str(name.symbol)};
    for (Region region = 1; region < generics->regions.len; region++)
        if (generics->regions.at[region].name)
            suggestion_offer(&suggestion, symbol_str(generics->regions.at[region].name));
    diag_suggest(diag, name.span, &suggestion);
    if (!suggestion.best.at)
        diag_note(diag, "declare it as `<region %s>`; a function's result may also name a parameter",
                  name.symbol->text);
}

// What a reference lends lasts as long as the reference. Any other parameter lends from all of its regions.
static bool add_sources(TypeReader *reader, AstName name, RegionVec *sources) {
    Worker *worker = reader->scope.worker;
    const Param *param = find_source(reader, name.symbol);
    if (!param) {
        report_unknown_region(reader, name);
        return false;
    }
    const Type *type = param->type.type;
    if (type->region_count == 0 && !has_error(type))
        diag_label(diag_report(worker->diags, DIAG_BAD_REGION, name.span, "a result cannot borrow from `%s`",
                               name.symbol->text),
                   param->span, "its type, `%s`, has no region", shown(worker, type));
    for (uint32_t i = 0; i < (type->kind == TYPE_REF ? 1 : type->region_count); i++)
        VEC_PUSH(worker->scratch, sources, param->type.regions[i]);
    return type->region_count > 0;
}

static void observe_region(const TypeReader *reader, AstName name, Region region) {
    const Decl *decl = reader->scope.decl;
    const Param *param = region == REGION_INFERRED ? find_source(reader, name.symbol) : NULL;
    if (param)
        observe(reader->scope.worker, (Mention){MENTION_VARIABLE, name.span, param->span, NULL, param->type.type});
    else if (region != REGION_INFERRED && region != REGION_STATIC)
        observe(reader->scope.worker,
                (Mention){MENTION_GENERIC, name.span, decl->generics.regions.at[region].span, decl, NULL});
}

Region read_region(TypeReader *reader, AstNames names) {
    Worker *worker = reader->scope.worker;
    RegionVec sources = {0};
    bool names_param = false;
    if (names.len == 0) return REGION_INFERRED;
    for (uint32_t i = 0; i < names.len; i++) {
        Region region = find_region(reader, names.at[i].symbol);
        names_param |= region == REGION_INFERRED;
        if (worker->program->observer) observe_region(reader, names.at[i], region);
        if (region != REGION_INFERRED)
            VEC_PUSH(worker->scratch, &sources, region);
        else if (!add_sources(reader, names.at[i], &sources))
            return reader->is_deferred ? REGION_STATIC : REGION_INFERRED;
    }
    if (!reader->result_of) {
        if (names.len > 1)
            diag_report(worker->diags, DIAG_BAD_REGION, names.at[1].span,
                        "only a function's result may name several regions");
        return sources.at[0];
    }
    Region region = region_within(worker, reader->result_of, sources, names.at[0].span);
    if (names_param && reader->from_params == REGION_STATIC) reader->from_params = region;
    return region;
}

// `Self`.

Annotated self_in(Worker *worker, const Decl *decl) {
    const Decl *owner = decl;
    while (owner && !decl_is_adt(owner) && owner->kind != DECL_INTERFACE && owner->kind != DECL_IMPL)
        owner = owner->parent;
    if (!owner) return (Annotated){0};
    return (Annotated){type_substitute(worker->program, owner->type.type, decl->generics.identity),
                       owner->type.regions};
}

static Annotated require_self(const Scope *scope, Span span) {
    Worker *worker = scope->worker;
    Annotated self = self_in(worker, scope->decl);
    bool in_header = scope->decl->kind == DECL_IMPL && !scope->decl->impl.has_subject;
    if (!self.type || in_header)
        diag_report(worker->diags, DIAG_UNKNOWN_TYPE, span,
                    "`Self` means something only inside a type, an interface or an impl");
    else if ((self.type->contains & TYPE_HAS_PARAM) && scope->decl->generics.params.len == 0)
        diag_report(worker->diags, DIAG_NOT_CONSTANT, span,
                    "this constant cannot be computed from the generic type `%s`", shown(worker, self.type));
    else
        return self;
    return (Annotated){error_type(worker), NULL};
}

const Type *resolve_self_type(const Scope *scope, Span span) { return require_self(scope, span).type; }

static const Type *read_self(TypeReader *reader, Span span) {
    Annotated self = require_self(&reader->scope, span);
    for (uint32_t i = 0; i < self.type->region_count; i++) push_region(reader, self.regions[i]);
    return self.type;
}

// Functions and `dyn`.

// The regions that a function type omits are its own to bind, so they leave the reader's list.
static const Binder *bind_regions(TypeReader *reader, uint32_t first, uint32_t result_start) {
    Binder *binders = ARENA_ARRAY(reader->scope.worker->scratch, Binder, reader->regions.len - first);
    Binder next = BINDER_FIRST;
    uint32_t kept = first;
    for (uint32_t i = first; i < reader->regions.len; i++) {
        Region region = reader->regions.at[i];
        if (region == REGION_INFERRED && result_start > first)
            binders[i - first] = i < result_start ? next++ : BINDER_RESULT;
        else
            reader->regions.at[kept++] = region == REGION_INFERRED ? REGION_STATIC : region;
    }
    reader->regions.len = kept;
    return binders;
}

static const Type *report_too_complex(Worker *worker, Span span) {
    diag_report(worker->diags, DIAG_NESTING_TOO_DEEP, span, "this type is too complex");
    return error_type(worker);
}

static const Type *read_signature(TypeReader *reader, const AstType *ast) {
    Worker *worker = reader->scope.worker;
    uint32_t count = ast->function.params.len, first = reader->regions.len;
    const Type **types = ARENA_ARRAY(worker->scratch, const Type *, count + 1);
    for (uint32_t i = 0; i < count; i++) types[i] = read_type(reader, ast->function.params.at[i], 0);
    uint32_t result_start = reader->regions.len;
    types[count] = ast->function.result ? read_type(reader, ast->function.result, ALLOW_VOID)
                                        : type_primitive(worker->program, TYPE_VOID);
    if (reader->regions.len - first > REGION_SLOT_LIMIT) return report_too_complex(worker, ast->span);
    unsigned flags = ast->function.kind == AST_FN_EXTERN ? TYPE_C_ABI : 0;
    if (ast->function.is_variadic && !flags)
        diag_report(worker->diags, DIAG_BAD_PARAMETER, ast->span, "only a C function can take `...`");
    else if (ast->function.is_variadic)
        flags |= TYPE_VARIADIC;
    Effects effects = attributes_of_function_type(worker, reader->scope.decl->file, ast->function.attributes);
    const Type *type = type_fn(worker->program, (TypeList){types, count + 1}, bind_regions(reader, first, result_start),
                               flags, effects);
    if (flags) reader_note_use(reader, (TypeUse){.type = type, .span = ast->span});
    return type;
}

static const Type *read_callable(TypeReader *reader, const AstType *ast, unsigned flags) {
    const Type *signature = read_signature(reader, ast);
    if (signature->kind == TYPE_ERROR) return signature;
    if (ast->function.kind == AST_FN_MUT) flags |= TYPE_MUT;
    if (ast->function.kind == AST_FN_MOVE) flags |= TYPE_ONCE;
    return type_dyn(reader->scope.worker->program, NULL, (TypeList){&signature, 1}, flags);
}

Name read_type_name(const Scope *scope, const AstType *ast) {
    AstName qualifier = ast->named.qualifier;
    if (!qualifier.symbol) return resolve_type_name(scope, ast->named.name);
    Name package = name_is_declared(scope, qualifier.symbol) ? resolve_type_name(scope, qualifier) : (Name){0};
    if (package.kind == NAME_PACKAGE) return resolve_type_name_in_package(scope, package.package, ast->named.name);
    if (package.kind == NAME_NONE)
        report_unknown_package(scope->worker, scope->decl->file, qualifier);
    else if (package.kind != NAME_ERROR)
        diag_report(scope->worker->diags, DIAG_UNKNOWN_TYPE, ast->span,
                    "`%s` is not a package, so it holds no type `%s`", qualifier.symbol->text,
                    ast->named.name.symbol->text);
    return (Name){.kind = NAME_ERROR};
}

const Type *read_bound(TypeReader *reader, const AstType *ast, const Type *subject) {
    Worker *worker = reader->scope.worker;
    if (ast->kind == AST_TYPE_FUNCTION && ast->function.kind != AST_FN_EXTERN) return read_callable(reader, ast, 0);
    BuiltinBound builtin;
    bool is_named = ast->kind == AST_TYPE_NAMED && !builtin_bound_find(&reader->scope, ast, &builtin);
    Name name = is_named ? read_type_name(&reader->scope, ast) : (Name){0};
    if (name.kind == NAME_ITEM && name.decl->kind == DECL_INTERFACE)
        return read_interface(reader, name.decl, ast, subject);
    if (name.kind != NAME_ERROR)
        diag_report(worker->diags, subject ? DIAG_UNKNOWN_TYPE : DIAG_NOT_DYN_COMPATIBLE, ast->span,
                    "`%.*s` is not an interface", STR_ARG(sources_text(worker->program->sources, ast->span)));
    return error_type(worker);
}

static const Type *read_dyn(TypeReader *reader, const AstType *ast) {
    Worker *worker = reader->scope.worker;
    const Type *bound = read_bound(reader, ast->elements.at[0], NULL);
    if (bound->kind == TYPE_ERROR) return bound;
    if (bound->flags & TYPE_ONCE) {
        diag_report(worker->diags, DIAG_NOT_DYN_COMPATIBLE, ast->span,
                    "a `move fn` is called by value, so it cannot be `dyn`");
        return error_type(worker);
    }
    unsigned flags = bound->flags;
    for (uint32_t i = 1; i < ast->elements.len; i++) {
        BuiltinBound marker;
        if (builtin_bound_find(&reader->scope, ast->elements.at[i], &marker) &&
            (marker == BOUND_SEND || marker == BOUND_SHARE))
            flags |= marker == BOUND_SEND ? TYPE_SEND : TYPE_SHARE;
        else
            diag_report(worker->diags, DIAG_NOT_DYN_COMPATIBLE, ast->elements.at[i]->span,
                        "a `dyn` has one interface, and may add only `Send` and `Share`");
    }
    return type_dyn(worker->program, bound->decl, bound->args, flags);
}

// The other forms.

// `borrow fn(A)` is a borrowed closure, and `borrow (fn(A))` a reference to a function pointer.
static bool is_borrowed_closure(const TypeReader *reader, const AstType *target) {
    return target->kind == AST_TYPE_FUNCTION && target->function.kind != AST_FN_EXTERN &&
           source_text(reader->scope.decl->file->source, target->span).at[0] != '(';
}

static const Type *read_reference(TypeReader *reader, const AstType *ast) {
    const AstType *target = ast->reference.target;
    push_region(reader, read_region(reader, ast->reference.regions));
    const Type *referent = is_borrowed_closure(reader, target)
                               ? read_callable(reader, target, TYPE_BORROWS | (ast->reference.is_mut ? TYPE_MUT : 0))
                               : read_type(reader, target, ALLOW_DYN);
    return referent->kind == TYPE_ERROR ? referent
                                        : type_ref(reader->scope.worker->program, referent, ast->reference.is_mut);
}

static const Type *read_pointer(TypeReader *reader, const AstType *ast) {
    Worker *worker = reader->scope.worker;
    const Type *pointee = read_type(reader, ast->pointer.target, ALLOW_VOID | ALLOW_DYN);
    if (pointee->kind != TYPE_NEVER) return type_pointer(worker->program, pointee, ast->pointer.is_mut);
    diag_fix(diag_report(worker->diags, DIAG_BAD_POINTEE, ast->span,
                         "a pointer cannot point at `never`, which has no values"),
             ast->pointer.target->span, "void", "`*void` points at anything");
    return error_type(worker);
}

static const Type *read_array(TypeReader *reader, const AstType *ast) {
    const Type *element = read_type(reader, ast->array.element, 0);
    const Type *length = resolve_length(&reader->scope, ast->array.length);
    if (length->kind == TYPE_ERROR) return length;
    const Type *type = type_array(reader->scope.worker->program, element, length);
    reader_note_use(reader, (TypeUse){.type = type, .span = ast->span});
    return type;
}

static const Type *read_tuple(TypeReader *reader, const AstType *ast) {
    Worker *worker = reader->scope.worker;
    if (ast->elements.len == 0) return type_primitive(worker->program, TYPE_VOID);
    const Type **fields = ARENA_ARRAY(worker->scratch, const Type *, ast->elements.len);
    for (uint32_t i = 0; i < ast->elements.len; i++) fields[i] = read_type(reader, ast->elements.at[i], 0);
    return type_tuple(worker->program, (TypeList){fields, ast->elements.len});
}

static const Type *read_name(TypeReader *reader, const AstType *ast) {
    const Scope *scope = &reader->scope;
    const Type *part =
        scope->decl->file->origin ? derived_part_type(scope->worker, scope->decl, ast->named.name.symbol) : NULL;
    if (!part) return read_named(reader, read_type_name(scope, ast), ast->named.name, ast->named.args, ast->span);
    reader_omit_regions(reader, part->region_count);
    return part;
}

static const Type *read_form(TypeReader *reader, const AstType *ast) {
    Worker *worker = reader->scope.worker;
    switch (ast->kind) {
    case AST_TYPE_ERROR: break;
    case AST_TYPE_NAMED: return read_name(reader, ast);
    case AST_TYPE_SELF: return read_self(reader, ast->span);
    case AST_TYPE_ARRAY: return read_array(reader, ast);
    case AST_TYPE_TUPLE: return read_tuple(reader, ast);
    case AST_TYPE_OPTIONAL: return type_optional(worker->program, read_type(reader, ast->inner, ALLOW_VOID));
    case AST_TYPE_REFERENCE: return read_reference(reader, ast);
    case AST_TYPE_POINTER: return read_pointer(reader, ast);
    case AST_TYPE_FUNCTION: return read_signature(reader, ast);
    case AST_TYPE_DYN: return read_dyn(reader, ast);
    case AST_TYPE_STATIC:
        diag_report(worker->diags, DIAG_BAD_REGION, ast->span, "expected a type, found the region `static`");
        break;
    case AST_TYPE_RELAXED:
    case AST_TYPE_CONSTANT:
        diag_report(worker->diags, DIAG_UNKNOWN_TYPE, ast->span, "expected a type, found a value");
        break;
    }
    return error_type(worker);
}

const Type *read_type(TypeReader *reader, const AstType *ast, unsigned allowed) {
    Worker *worker = reader->scope.worker;
    uint32_t first = reader->regions.len;
    const Type *type = read_form(reader, ast);
    if (type->depth > AST_NESTING_LIMIT || type->size > WRITTEN_SIZE_LIMIT || type->region_count > REGION_SLOT_LIMIT) {
        report_too_complex(worker, ast->span);
    } else if (type->kind == TYPE_VOID && !(allowed & ALLOW_VOID) && ast->kind != AST_TYPE_SELF) {
        diag_note(diag_report(worker->diags, DIAG_MISPLACED_VOID, ast->span, "`void` cannot be used here"),
                  "`void` may be a result, a type argument or the target of a pointer");
    } else if (type->kind == TYPE_DYN && !(allowed & ALLOW_DYN)) {
        report_bare_dyn(worker, type, ast->span);
    } else if (!has_error(type) && !reader->has_failed) {
        assert(reader->regions.len == first + type->region_count);
        return type;
    }
    reader->regions.len = first;
    return error_type(worker);
}

Annotated resolve_type(const Scope *scope, const AstType *ast) {
    TypeReader reader = {.scope = *scope};
    return reader_take(&reader, read_type(&reader, ast, ALLOW_VOID), REGION_INFERRED);
}
