// Generic parameters, regions and bounds.
#include "check/decl/internal.h"

#define AS_TEXT(name, text) text,
static const char *const bound_names[] = {BUILTIN_BOUNDS(AS_TEXT)};

const char *builtin_bound_name(BuiltinBound bound) { return bound_names[bound]; }

bool builtin_bound_find(const Scope *scope, const AstType *ast, BuiltinBound *bound) {
    *bound = BOUND_STATIC;
    bool is_relaxed = ast->kind == AST_TYPE_RELAXED;
    if (!is_relaxed && (ast->kind != AST_TYPE_NAMED || ast->named.qualifier.symbol || ast->named.args.len))
        return ast->kind == AST_TYPE_STATIC;
    Symbol name = ast->named.name.symbol;
    BuiltinBound last = in_library(scope->decl) ? BOUND_UNIT_ENUM : BOUND_UNGUARDED;
    for (*bound = 0; *bound <= last; ++*bound) {
        const char *text = bound_names[*bound];
        if ((text[0] == '?') == is_relaxed && text[is_relaxed] == name->text[0] && symbol_is(name, text + is_relaxed))
            return is_relaxed || in_library(scope->decl) || !name_is_declared(scope, name);
    }
    return false;
}

static uint32_t close_bounds(uint32_t bounds) {
    const uint32_t plain_data = BOUND_BIT(BOUND_COPY) | BOUND_BIT(BOUND_SEND) | BOUND_BIT(BOUND_SHARE) |
                                BOUND_BIT(BOUND_STATIC) | BOUND_BIT(BOUND_UNGUARDED);
    if (bounds & (BOUND_BIT(BOUND_INTEGER) | BOUND_BIT(BOUND_FLOAT))) bounds |= BOUND_BIT(BOUND_NUMBER);
    if (bounds & (BOUND_BIT(BOUND_NUMBER) | BOUND_BIT(BOUND_UNIT_ENUM) | BOUND_BIT(BOUND_STATELESS)))
        bounds |= plain_data;
    if (bounds & BOUND_BIT(BOUND_COPY)) bounds = (bounds | BOUND_BIT(BOUND_PLAIN)) & ~BOUND_BIT(BOUND_MAYBE_PINNED);
    if (bounds & BOUND_BIT(BOUND_PLAIN)) bounds &= ~BOUND_BIT(BOUND_MAYBE_LINEAR);
    return bounds;
}

static uint32_t builtin_bounds(const Scope *scope, AstTypes list) {
    uint32_t bounds = 0;
    BuiltinBound bound;
    for (uint32_t i = 0; i < list.len; i++)
        if (builtin_bound_find(scope, list.at[i], &bound)) bounds |= BOUND_BIT(bound);
    return bounds;
}

// The lists are shared until one grows.
void generics_inherit(Generics *generics, const Generics *parent) {
    *generics = *parent;
    generics->params.cap = generics->inherited = parent->params.len;
    generics->predicates.cap = parent->predicates.len;
    generics->regions.cap = parent->regions.len;
    generics->outlives.cap = parent->outlives.len;
}

Region generics_add_region(Worker *worker, Decl *decl, Symbol name, Span span) {
    VEC_PUSH(worker->keep, &decl->generics.regions, (RegionInfo){name, span});
    return decl->generics.regions.len - 1;
}

static GenericParam *add_param(Worker *worker, Decl *decl, AstName name) {
    GenericParam *param = ARENA_NEW(worker->keep, GenericParam);
    *param = (GenericParam){.name = name.symbol, .span = name.span, .index = decl->generics.params.len, .owner = decl};
    param->type = type_param(worker->program, param);
    VEC_PUSH(worker->keep, &decl->generics.params, param);
    return param;
}

static void require_new_name(Worker *worker, const Generics *generics, AstName name) {
    Span first = SPAN_NONE;
    for (uint32_t i = 0; i < generics->params.len; i++)
        if (generics->params.at[i]->name == name.symbol) first = generics->params.at[i]->span;
    for (uint32_t i = 0; i < generics->regions.len; i++)
        if (generics->regions.at[i].name == name.symbol) first = generics->regions.at[i].span;
    if (first.start)
        diag_label(diag_report(worker->diags, DIAG_DUPLICATE_PARAMETER, name.span,
                               "the parameter `%s` is declared twice", name.symbol->text),
                   first, "first declared here");
}

static void declare_params(Worker *worker, Decl *decl) {
    Scope scope = {.worker = worker, .decl = decl};
    bool follows_type = false;
    if (decl->kind == DECL_INTERFACE) {
        // A method that takes or gives `Self` by value narrows these again.
        add_param(worker, decl, (AstName){tables_of(worker)->self_name, decl->span})->bounds = RELAXATIONS;
    }
    for (uint32_t i = 0; i < decl->ast->generics.len; i++) {
        const AstGeneric *ast = &decl->ast->generics.at[i];
        require_new_name(worker, &decl->generics, ast->name);
        if (ast->kind != AST_GENERIC_REGION) {
            GenericParam *param = add_param(worker, decl, ast->name);
            param->bounds = close_bounds(builtin_bounds(&scope, ast->bounds));
            if (ast->kind == AST_GENERIC_CONST) param->const_type = error_type(worker);
            follows_type = true;
            continue;
        }
        generics_add_region(worker, decl, ast->name.symbol, ast->name.span);
        if (follows_type && decl->kind != DECL_FUNCTION && decl->kind != DECL_IMPL)
            diag_report(worker->diags, DIAG_BAD_REGION, ast->name.span, "regions are declared before type parameters");
    }
}

// A member that bounds an inherited parameter differently gets its own parameter, with the same index.
static void set_bounds(Worker *worker, Decl *decl, uint32_t index, uint32_t bounds) {
    Generics *generics = &decl->generics;
    GenericParam *param = (GenericParam *)generics->params.at[index];
    if (param->bounds == bounds) return;
    if (param->owner != decl) {
        generics->params.at = arena_copy(worker->keep, generics->params.at, generics->params.len * sizeof param);
        generics->params.cap = generics->params.len;
        generics->params.at[index] = param = arena_copy(worker->keep, param, sizeof *param);
        param->owner = decl;
        param->type = type_param(worker->program, param);
    }
    param->bounds = bounds;
}

static const GenericParam *where_param(const Worker *worker, const Decl *decl, const AstType *subject) {
    Symbol name = subject->kind == AST_TYPE_SELF ? tables_of(worker)->self_name : NULL;
    if (subject->kind == AST_TYPE_NAMED && !subject->named.qualifier.symbol) name = subject->named.name.symbol;
    for (uint32_t i = 0; i < decl->generics.params.len; i++)
        if (decl->generics.params.at[i]->name == name) return decl->generics.params.at[i];
    return NULL;
}

static void apply_where_bounds(Worker *worker, Decl *decl) {
    for (uint32_t i = 0; i < decl->ast->wheres.len; i++) {
        const AstWhere *where = &decl->ast->wheres.at[i];
        uint32_t bounds = builtin_bounds(&(Scope){.worker = worker, .decl = decl}, where->bounds);
        const GenericParam *param = where_param(worker, decl, where->subject);
        if (bounds && !param)
            diag_report(worker->diags, DIAG_BAD_PARAMETER, where->subject->span,
                        "a built-in bound applies only to a type parameter");
        else if ((bounds & RELAXATIONS) && param->index < decl->generics.inherited)
            diag_report(worker->diags, DIAG_BAD_PARAMETER, where->subject->span,
                        "`?Drop` and `?Move` belong where `%s` is declared", param->name->text);
        else if (bounds)
            set_bounds(worker, decl, param->index, close_bounds(param->bounds | bounds));
    }
}

// Whether `Self` appears other than directly behind a reference or pointer.
static bool holds_self(const AstType *ast) {
    AstTypes parts = {0};
    switch (ast->kind) {
    case AST_TYPE_SELF: return true;
    case AST_TYPE_OPTIONAL: return holds_self(ast->inner);
    case AST_TYPE_ARRAY: return holds_self(ast->array.element);
    case AST_TYPE_REFERENCE: return ast->reference.target->kind != AST_TYPE_SELF && holds_self(ast->reference.target);
    case AST_TYPE_NAMED: parts = ast->named.args; break;
    case AST_TYPE_TUPLE: parts = ast->elements; break;
    default: break;
    }
    for (uint32_t i = 0; i < parts.len; i++)
        if (holds_self(parts.at[i])) return true;
    return false;
}

// Any type may implement an interface, but a default method that handles `Self` by value is only for those that can
// be moved and destroyed. A method without a body leaves that to its impls.
static void narrow_self(Worker *worker, Decl *method) {
    const AstItem *ast = method->ast;
    bool by_value = ast->function.receiver == AST_RECEIVER_VALUE || ast->function.receiver == AST_RECEIVER_VAR ||
                    (ast->function.result && holds_self(ast->function.result));
    for (uint32_t i = 0; i < ast->function.params.len; i++) by_value |= holds_self(ast->function.params.at[i].type);
    if (by_value && DECL_IS(method, HAS_BODY))
        set_bounds(worker, method, 0, method->generics.params.at[0]->bounds & ~RELAXATIONS);
}

static void make_identity(Worker *worker, Decl *decl) {
    Generics *generics = &decl->generics;
    if (generics->params.len == 0 || (decl->parent && generics->params.at == decl->parent->generics.params.at &&
                                      generics->params.len == generics->inherited))
        return;
    const Type **types = ARENA_ARRAY(worker->keep, const Type *, generics->params.len);
    bool is_narrowed = false;
    for (uint32_t i = 0; i < generics->params.len; i++) {
        types[i] = generics->params.at[i]->type;
        is_narrowed |= i < generics->inherited && generics->params.at[i]->owner == decl;
    }
    generics->identity = (TypeList){types, generics->params.len};
    if (!is_narrowed) return;
    generics->predicates.at =
        arena_copy(worker->keep, generics->predicates.at, generics->predicates.len * sizeof(Predicate));
    for (Predicate *it = generics->predicates.at; it < LIST_END(generics->predicates); it++) {
        it->subject.type = type_substitute(worker->program, it->subject.type, generics->identity);
        it->bound.type = type_substitute(worker->program, it->bound.type, generics->identity);
    }
}

// Gives a struct, enum or interface its `Self`, whose slots are its own regions in order.
static void make_self(Worker *worker, Decl *decl) {
    Generics *generics = &decl->generics;
    Region *regions = ARENA_ARRAY(worker->keep, Region, decl->region_count);
    for (uint32_t i = 0; i < decl->region_count; i++) regions[i] = i + 1;
    if (decl_is_adt(decl)) {
        decl->type = (Annotated){type_adt(worker->program, decl, generics->identity), regions};
        return;
    }
    decl->type.type = generics->identity.at[0];
    const Type *bound =
        type_dyn(worker->program, decl, (TypeList){generics->identity.at + 1, generics->identity.len - 1}, 0);
    VEC_PUSH(worker->keep, &generics->predicates, (Predicate){decl->type, {bound, regions}, decl->span});
}

static void read_const_type(Worker *worker, TypeReader *reader, GenericParam *param, const AstType *ast) {
    const Type *type = read_type(reader, ast, 0);
    if (type_is_integer(type) || type->kind == TYPE_BOOL)
        param->const_type = type;
    else if (!has_error(type))
        diag_report(worker->diags, DIAG_BAD_PARAMETER, ast->span,
                    "a const parameter is an integer or a `bool`, not `%s`", shown(worker, type));
}

static void read_default(Worker *worker, TypeReader *reader, GenericParam *param, const AstType *ast) {
    const Decl *decl = param->owner;
    param->lacks_heap = in_library(decl) && !worker->program->lang[LANG_DEFAULT_HEAP] && ast->kind == AST_TYPE_NAMED &&
                        symbol_is(ast->named.name.symbol, "DefaultHeap");
    if (param->lacks_heap) return;
    const Type *type = read_type(reader, ast, ALLOW_VOID);
    for (uint32_t i = param->index; i < decl->generics.params.len; i++) {
        if (!type_mentions(type, decl->generics.params.at[i])) continue;
        diag_report(worker->diags, DIAG_BAD_PARAMETER, ast->span,
                    "a default can mention only the parameters before it");
        type = error_type(worker);
    }
    param->fallback = type;
}

// The declaration's own type and const parameters, in the order of its `ast->generics`, begin here.
static uint32_t first_written_param(const Decl *decl) {
    return decl->generics.inherited + (decl->kind == DECL_INTERFACE);
}

static void read_param_types(Worker *worker, Decl *decl) {
    TypeReader reader = reader_for(worker, decl);
    uint32_t next = first_written_param(decl);
    for (uint32_t i = 0; i < decl->ast->generics.len; i++) {
        const AstGeneric *ast = &decl->ast->generics.at[i];
        if (ast->kind == AST_GENERIC_REGION) continue;
        GenericParam *param = (GenericParam *)decl->generics.params.at[next++];
        if (ast->kind == AST_GENERIC_CONST)
            read_const_type(worker, &reader, param, ast->type);
        else if (ast->type)
            read_default(worker, &reader, param, ast->type);
    }
}

void generics_prepare(Worker *worker, const Decl *unprepared) {
    Decl *decl = (Decl *)unprepared;
    if (decl->stage >= STAGE_PARAMS) return;
    if (decl->parent) header_resolve(worker, decl->parent);
    if (decl->stage >= STAGE_PARAMS) return;
    decl->stage = STAGE_PARAMS;
    if (decl->parent)
        generics_inherit(&decl->generics, &decl->parent->generics);
    else
        generics_add_region(worker, decl, tables_of(worker)->static_name, SPAN_NONE);
    declare_params(worker, decl);
    apply_where_bounds(worker, decl);
    if (decl->parent && decl->parent->kind == DECL_INTERFACE) narrow_self(worker, decl);
    make_identity(worker, decl);
    if (decl_is_adt(decl) || decl->kind == DECL_INTERFACE) make_self(worker, decl);
    tables_of(worker)->depth++;
    read_param_types(worker, decl);
    tables_of(worker)->depth--;
}

// Predicates.

// A region omitted in a bound is a fresh one. A type has only the regions it declares, so there it is the first.
static Annotated take_for_predicate(TypeReader *reader, const Type *type, Decl *decl, Span span) {
    if (decl->kind == DECL_FUNCTION || decl->kind == DECL_IMPL) return reader_take_fresh(reader, type, decl, span);
    return reader_take(reader, type, decl->region_count ? 1 : REGION_STATIC);
}

static void read_predicates(Worker *worker, Decl *decl, Annotated subject, AstTypes bounds) {
    for (uint32_t i = 0; i < bounds.len; i++) {
        const AstType *ast = bounds.at[i];
        TypeReader reader = reader_for(worker, decl);
        BuiltinBound builtin;
        if (builtin_bound_find(&reader.scope, ast, &builtin)) continue;
        const Type *bound = error_type(worker);
        if (ast->kind == AST_TYPE_RELAXED)
            diag_report(worker->diags, DIAG_UNKNOWN_TYPE, ast->span, "only `?Drop` and `?Move` can be relaxed");
        else
            bound = read_bound(&reader, ast, subject.type);
        if (has_error(bound) || has_error(subject.type))
            decl->flags |= DECL_FLAG(BROKEN);
        else
            VEC_PUSH(worker->keep, &decl->generics.predicates,
                     (Predicate){subject, take_for_predicate(&reader, bound, decl, ast->span), ast->span});
    }
}

void header_resolve(Worker *worker, const Decl *unresolved) {
    Decl *decl = (Decl *)unresolved;
    generics_prepare(worker, decl);
    if (decl->stage >= STAGE_HEADER) return;
    decl->stage = STAGE_HEADER;
    if (decl->kind == DECL_IMPL) impl_read_header(worker, decl);
    uint32_t next = first_written_param(decl);
    for (uint32_t i = 0; i < decl->ast->generics.len; i++) {
        const AstGeneric *ast = &decl->ast->generics.at[i];
        if (ast->kind != AST_GENERIC_REGION)
            read_predicates(worker, decl, (Annotated){decl->generics.params.at[next++]->type, NULL}, ast->bounds);
    }
    for (uint32_t i = 0; i < decl->ast->wheres.len; i++) {
        const AstWhere *where = &decl->ast->wheres.at[i];
        TypeReader reader = reader_for(worker, decl);
        const Type *subject = read_type(&reader, where->subject, ALLOW_VOID | ALLOW_DYN);
        read_predicates(worker, decl, take_for_predicate(&reader, subject, decl, where->subject->span), where->bounds);
    }
}
