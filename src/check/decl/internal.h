// What the parts of the declaration checker share.
//
// Declarations are collected, then impl headers are read and filed, then everything is resolved, and last the rules
// that need all of that are validated. A constant in a type is computed on the spot, so any step may be asked for
// early; each one therefore runs at most once and tolerates being re-entered.
#ifndef NOVAC_CHECK_DECL_INTERNAL_H
#define NOVAC_CHECK_DECL_INTERNAL_H
#include "check/resolve.h"
#include "types/properties.h"

typedef VEC(Decl *) DeclVec;
typedef VEC(Region) RegionVec;

// A written type whose validity depends on impls and on the fields of other types.
typedef struct {
    const Decl *scope;
    const Decl *alias; // if set, `type` is its expansion for `args`
    TypeList args;
    const Type *type;
    const Type *subject; // if set, `type` is a bound on it
    Span span;
} TypeUse;

struct Declarations {
    Map builtins;       // Symbol to Name
    Map kernel;         // Symbol to Decl: the kernel library, which may repeat a name of the hosted one
    Map hosted_only;    // Symbol to AstItem: what the profile leaves out
    Map hosted_members; // Symbol to AstItem: the same for methods of the floats
    Map excused;        // by head and name: members of impls that have errors
    Map members;        // by head and name, to DeclLink: what a type declares itself
    Map methods;        // the same for methods of the interfaces that it may implement
    Map exports;        // Symbol to Decl
    Map conditions;     // the names that `@when` finds true
    Map attributes;     // Symbol to its entry in the table of attributes
    DeclVec all, impls;
    uint32_t filed_impls, depth;
    VEC(TypeUse) uses;
    Symbol this_name, self_name, static_name;
};

#define RELAXATIONS (BOUND_BIT(BOUND_MAYBE_LINEAR) | BOUND_BIT(BOUND_MAYBE_PINNED))

// Decl.stage
enum { STAGE_COLLECTED, STAGE_PARAMS, STAGE_HEADER };

static inline Declarations *tables_of(const Worker *worker) { return worker->program->declarations; }
static inline bool in_library(const Decl *decl) { return decl->file->package->is_library; }
// The library is taken on trust unless it is the subject of the check.
static inline bool needs_validation(const Worker *worker, const Decl *decl) {
    return !in_library(decl) || worker->program->options.check_library;
}
static inline const Type *error_type(const Worker *worker) { return type_primitive(worker->program, TYPE_ERROR); }
static inline const Type *unknown_type(const Worker *worker) { return type_primitive(worker->program, TYPE_UNKNOWN); }
static inline bool has_error(const Type *type) { return type->contains & TYPE_HAS_ERROR; }
static inline const char *shown(const Worker *worker, const Type *type) { return type_name(worker->scratch, type); }
static inline Symbol symbol_of(const Worker *worker, const char *text) {
    return symbol_intern(worker->program->symbols, str_from(text));
}
static inline Access ast_access(const AstItem *item) {
    return item->visibility == AST_VISIBILITY_PUBLIC    ? ACCESS_PUBLIC
           : item->visibility == AST_VISIBILITY_PRIVATE ? ACCESS_PRIVATE
                                                        : ACCESS_INTERNAL;
}
// A member of `impl Interface for T`.
static inline bool is_in_interface_impl(const Decl *decl) {
    return decl->parent && decl->parent->kind == DECL_IMPL && decl->parent->ast->impl.interface;
}

// collect.c
void collect_conditions(Worker *worker);
void collect_file(Worker *worker, File *file);
// Makes the declaration of an item and those of its members.
Decl *collect_item(Worker *worker, File *file, const Decl *parent, const AstItem *item);
const char *decl_kind_name(const Decl *decl); // with its article

// attributes.c
void attributes_init(Worker *worker);
void attributes_apply(Worker *worker, Decl *decl, const AstItem *extern_block);
void attributes_check_block(Worker *worker, const File *file, const AstItem *extern_block);
void attributes_apply_to_field(Worker *worker, const Decl *adt, Field *field);
void attributes_check_variant(Worker *worker, const Decl *adt, const AstItem *variant);
void attributes_apply_to_param(Worker *worker, const Decl *function, const AstParam *ast, Param *param);
Effects attributes_of_function_type(Worker *worker, const File *file, AstAttributes attributes);
// The name, if an argument of an attribute is a single word; else NULL.
Symbol attribute_word(const AstExpr *argument);
typedef void WordVisitor(Worker *worker, Decl *decl, const AstExpr *word);
// Visits each word of every well-formed `@name(…)` on the item.
void attribute_visit_words(Worker *worker, Decl *decl, const AstItem *item, const char *name, WordVisitor *visit);

// names.c
void names_init(Worker *worker);
void names_declare(Worker *worker, Decl *decl);
void names_import(Worker *worker, File *file);
// These three resolve no declaration, so types may mention each other freely.
bool name_is_declared(const Scope *scope, Symbol name);
Name resolve_type_name(const Scope *scope, AstName name);
Name resolve_type_name_in_package(const Scope *scope, const Package *package, AstName name);
void report_unknown_package(Worker *worker, const File *file, AstName name);
// Nova's word for one that is usual in Rust, C# or C; else NULL.
const char *name_translate(Symbol name);
// Resolves a declaration that a body names. False, after an error, if its own type is waiting for that body.
bool decl_require_signature(Worker *worker, const Decl *decl, Span span);

// written_type.c and type_arguments.c
typedef struct {
    Scope scope;
    RegionVec regions;  // for the slots of the types read so far; an omitted one is REGION_INFERRED
    bool is_deferred;   // in a declaration, where bounds are checked once all are resolved
    Decl *result_of;    // the function whose result is being read, so that its parameters name regions
    bool has_failed;    // a use that was checked at once is invalid
    Region from_params; // the region that they named; REGION_STATIC if none did
} TypeReader;

// What a position admits besides the types of values.
enum { ALLOW_VOID = 1, ALLOW_DYN = 2 };

static inline TypeReader reader_for(Worker *worker, const Decl *decl) {
    return (TypeReader){.scope = {.worker = worker, .decl = decl}, .is_deferred = true};
}
const Type *read_type(TypeReader *reader, const AstType *ast, unsigned allowed);
// The TYPE_DYN of an interface or a callable, as a bound on `subject`, or after `dyn` if that is NULL.
const Type *read_bound(TypeReader *reader, const AstType *ast, const Type *subject);
// A type that `name` names with these arguments.
const Type *read_named(TypeReader *reader, Name name, AstName written, AstTypes args, Span span);
const Type *read_interface(TypeReader *reader, const Decl *interface, const AstType *ast, const Type *subject);
Name read_type_name(const Scope *scope, const AstType *ast);
TypeList type_holes(Worker *worker, uint32_t count); // of TYPE_UNKNOWN
Region read_region(TypeReader *reader, AstNames names);
// Whether the name is that of a region here.
bool reader_knows_region(const TypeReader *reader, Symbol name);
void reader_omit_regions(TypeReader *reader, uint32_t count);
void reader_note_use(TypeReader *reader, TypeUse use);
// Takes the regions of `type`, the last one read. Each omitted one becomes `omitted`.
Annotated reader_take(TypeReader *reader, const Type *type, Region omitted);
// The same, and each omitted one becomes a new region of `owner`.
Annotated reader_take_fresh(TypeReader *reader, const Type *type, Decl *owner, Span span);

// constants.c
// A constant without a name or generics, for an expression inside `parent`.
Decl *constant_create(Worker *worker, const Decl *parent, const AstExpr *value, const Type *type);
// An integer or `bool` of the given type: a TYPE_VALUE, a TYPE_PARAM or TYPE_ERROR.
const Type *constant_argument(const Scope *scope, const AstExpr *value, const Type *type);
bool integer_fits(const Program *program, const Type *type, uint64_t magnitude, bool is_negative);

// generics.c
// Makes the parameters and named regions, with their built-in bounds and defaults.
void generics_prepare(Worker *worker, const Decl *decl);
// Also reads the predicates and the header of an impl.
void header_resolve(Worker *worker, const Decl *decl);
void generics_inherit(Generics *generics, const Generics *parent);
Region generics_add_region(Worker *worker, Decl *decl, Symbol name, Span span);
bool builtin_bound_find(const Scope *scope, const AstType *ast, BuiltinBound *bound);
const char *builtin_bound_name(BuiltinBound bound);

// signature.c
void signature_resolve(Worker *worker, Decl *function);
// A region that all of `sources` outlive.
Region region_within(Worker *worker, Decl *function, RegionVec sources, Span span);

// adt.c
void adt_collect_parts(Worker *worker, Decl *adt, AstItems parts);
Span adt_part_span(const Decl *adt, uint32_t index);
void adt_resolve(Worker *worker, Decl *adt);
// Leaves it incomplete if it holds a type that is still being resolved.
void adt_try_complete(Worker *worker, Decl *adt);
// Gives the error type to the field in which the span lies.
void adt_discard_field_at(Worker *worker, const Decl *adt, Span span);
void adt_validate(Worker *worker, const Decl *adt);

// impl.c
void impl_read_header(Worker *worker, Decl *impl);
// Files every impl that is not yet filed.
void impls_file(Worker *worker);
void impl_validate(Worker *worker, const Decl *impl);

// conformance.c
void method_inherit_attributes(Worker *worker, Decl *method);
void method_validate_conformance(Worker *worker, Decl *method);

// derive.c
void derive_collect(Worker *worker, Decl *adt);
void derive_read_header(Worker *worker, Decl *impl);
// What a name stands for in the text of the derived method `decl`; NULL for an ordinary name.
const Type *derived_part_type(Worker *worker, const Decl *decl, Symbol name);
void derive_validate(Worker *worker, const Decl *impl);

// members.c
void members_file(Worker *worker, uint64_t head, const Decl *owner);
void members_file_interface(Worker *worker, uint64_t head, const Decl *interface);
// Notes a member that an error keeps from being found, so that calls of it are not reported as well.
void member_excuse(Worker *worker, uint64_t head, const Decl *member);
const Decl *interface_find_method(const Worker *worker, const Decl *interface, Symbol name);
bool accessor_is_well_formed(const Decl *method);
void member_validate_unique(Worker *worker, const Decl *member);
void report_duplicate_member(Worker *worker, const Decl *member, Span first);

// bounds.c and type_use.c
bool bounds_require_from(const Scope *scope, ItemRef item, uint32_t first_predicate, Span span, const Span *spans);
void type_use_validate(Worker *worker, const TypeUse *use);
bool type_require_size(Worker *worker, const Type *type, Span span);
void report_bare_dyn(Worker *worker, const Type *type, Span span);
// Whether a struct or enum reaches its parameter only through references and owning pointers.
bool adt_param_admits_dyn(Worker *worker, const Decl *adt, uint32_t index);

// c_boundary.c
typedef enum { CROSS_PARAMETER, CROSS_RESULT, CROSS_STORED } Crossing;
bool c_type_require(Worker *worker, const Type *type, Crossing crossing, Span span);
void c_boundary_validate(Worker *worker, const Decl *decl);

// validate.c
void decl_validate(Worker *worker, Decl *decl);
void main_find(Worker *worker);

#endif
