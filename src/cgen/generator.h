// What the files of the C generator share.
//
// Everything that can stand at the top level of a C file is an Entity. Entities are written in parallel, each by
// itself, and each records the others that its text names. A unit is then some definitions and what they need.
#ifndef NOVAC_CGEN_GENERATOR_H
#define NOVAC_CGEN_GENERATOR_H
#include "cgen/cgen.h"
#include "types/layout.h"

typedef enum {
    // These have only a declaration, which every unit that needs it repeats.
    ENTITY_FLOATS,  // the floating-point half of rt.h
    ENTITY_INCLUDE, // the `@header` `symbol`
    ENTITY_PART,    // the runtime part `symbol`
    ENTITY_TYPE,    // the name of `type`: a struct's tag, or a typedef
    ENTITY_LAYOUT,  // the members of `type`; for a `dyn`, those of its tables
    ENTITY_HELPERS, // the checked operators of the integer `type`
    ENTITY_EXTERN,  // the C function or variable `instance`
    ENTITY_PATH,    // the path of `source`, for panics
    ENTITY_OBJECT,  // the unnamed constant `value`
    ENTITY_CHECK,   // the function that validates a `type` that comes from C
    // These have a definition too.
    ENTITY_DATA,     // the constant or static `instance`
    ENTITY_TABLE,    // `instance`
    ENTITY_FUNCTION, // `instance`
    ENTITY_POINTEE,  // `instance` with no hidden parameters, for a function pointer
    ENTITY_SLOT,     // `instance` with an untyped receiver, for a table
    ENTITY_C_ENTRY,  // `instance` as C calls it: an export or a callback
    ENTITY_TEST,     // `instance` as the test runner calls it
    ENTITY_MAIN,
} EntityKind;

typedef enum {
    LINK_STATIC,
    LINK_SHARED, // one unit of a split program defines it
    LINK_WEAK,   // every unit that needs it does, and the linker keeps one
    LINK_EXPORT, // its name is the program's promise to the linker
} Linkage;

typedef struct Entity Entity;
typedef VEC(Entity *) Entities;

typedef struct {
    Str text;      // without a storage class
    Entities uses; // in order of first mention
} Piece;

struct Entity {
    EntityKind kind;
    uint64_t key;
    const char *name;
    union {
        const void *subject;
        Symbol symbol;
        const Type *type;
        const Instance *instance;
        const SourceFile *source;
    };
    const Value *value; // of data or an object
    Linkage linkage;
    bool is_defined_here;
    bool is_inline;
    bool is_bulky, is_called_in_loop; // only for the users' functions in a unit of a split program
    bool uses_extension;              // of GNU C, in its initialiser
    bool defeats_tinycc;
    Piece declaration, definition;
    // The rest belongs to the thread that runs the generator.
    bool is_queued, is_reached;
    uint32_t index; // in Generator.entities
};

// What holds for every unit of a program.
struct Cgen {
    Program *program;
    const CgenSetup *setup;
    VEC(Symbol) headers; // the `@header`s of the users' packages, in source order
    bool sees_macros;    // foreign headers are included, so any plain name may be a macro
    Map reserved;        // Symbols that C or the program's own C names have taken
    Map tags;            // Symbol to the `@repr` Decl that C knows by that name
    Map stems;           // by the hash of its name without folder and extension: the first of the users' SourceFiles
    Map repeated;        // the Symbols that several externs or exports have
    VEC(const Decl *) exports;      // in source order
    Str header;                     // the exports header; `at` is NULL if there is none
    Map in_header[ENTITY_MAIN + 1]; // by kind: the subjects of the entities that it declares
};

typedef enum {
    SCOPE_HEADER, // declarations only
    SCOPE_UNIT,   // one unit of a split program
    SCOPE_PROGRAM,
} Scope;

// The entities of one output file.
typedef struct {
    const Cgen *cgen;
    Scope scope;
    // A whole program is written by many threads, which share these.
    InternTable entity_table, type_table;
    // Anything less is written by one, and lives in `arena`.
    Map entity_maps[ENTITY_MAIN + 1], type_map;
    Arena arena;
    Entities entities; // all that are written, in an order that depends only on the source
    Entities roots;    // what the file is for
} Generator;

typedef struct CType CType;
enum { RECENT_TYPES = 128 };

// The state of writing one Piece. Strings live in the worker's scratch.
typedef struct {
    Generator *generator;
    const Cgen *cgen;
    Worker *worker;
    Entity *entity;
    Text text;
    Entities uses;
    Map used;
    const CType *recent_types[RECENT_TYPES]; // by hash; nearly every question is about one of these
} Writer;

// entity.c

Writer writer_for(Generator *generator, Worker *worker);
Arena *lasting_arena(Writer *w); // for what lives as long as the generator
// Finds or makes an entity, and records that the piece being written names it.
Entity *use(Writer *w, EntityKind kind, const void *subject);
Entity *entity_for(Writer *w, EntityKind kind, const void *subject);
void use_entity(Writer *w, Entity *entity);
void use_origin(Writer *w, const Decl *decl); // the headers or runtime part that declare an extern
// Ends a piece and starts the next.
Piece piece_finish(Writer *w);
// Writes `wanted` and everything that they lead to.
void entities_write(Writer *w, Entities wanted);

// expr.c

typedef enum { LEVEL_POSTFIX, LEVEL_UNARY, LEVEL_BINARY } Level;

enum {                  // CExpr.flags
    EXPR_LITERAL = 1,   // a number, whose C type may be narrower than its Nova type
    EXPR_READ_ONLY = 2, // a place that may be `const` in C
    EXPR_FOREIGN = 4,   // a place whose exact type only a C header knows
    EXPR_BARE = 8,      // an array that is not wrapped in a struct
    EXPR_COMPOUND = 16, // a compound literal
};

// A C expression. `text` is NULL for a value of size zero, and is the view or `dyn` pointer for an unsized place.
typedef struct {
    const char *text;
    const char *pointer;  // for `*p`: the `p`, ready for a postfix operator
    uint32_t operator_at; // for a comparison that has an opposite: where its operator starts
    uint8_t level;        // a Level
    uint8_t flags;
} CExpr;

// Like printf, for `%s`, `%u` and `%%` only.
const char *format(Writer *w, const char *pattern, ...) PRINTF_LIKE(2, 3);
void put(Writer *w, const char *pattern, ...) PRINTF_LIKE(2, 3);
// A growing list with `, ` between its items.
void list_add(Text *list, const char *item);
const char *list_finish(Writer *w, Text *list);

static inline CExpr postfix(const char *text) { return (CExpr){.text = text}; }
static inline CExpr unary(const char *text) { return (CExpr){.text = text, .level = LEVEL_UNARY}; }
// The text, in parentheses if it binds more loosely than `level`.
const char *at_level(Writer *w, CExpr expr, Level level);
CExpr expr_binary(Writer *w, CExpr left, const char *symbol, CExpr right);
CExpr expr_comparison(Writer *w, CExpr left, const char *symbol, CExpr right); // of anything but floats
CExpr expr_not(Writer *w, CExpr condition);
CExpr expr_cast(Writer *w, const char *type, CExpr value);
CExpr expr_unconst(Writer *w, const char *type, CExpr pointer);
CExpr expr_member(Writer *w, CExpr whole, const char *member);
CExpr expr_deref(Writer *w, CExpr pointer);
CExpr expr_compound(Writer *w, const char *type, const char *braces);
const char *as_initialiser(Writer *w, CExpr value); // where C knows the type already
const char *macro_argument(Writer *w, CExpr value);
const char *declarator(Writer *w, const char *type, const char *name);

// names.c

void names_reserve(Cgen *cgen, Worker *worker);
bool is_c_keyword(const Cgen *cgen, Symbol name);
const char *name_of_local(Writer *w, Symbol name); // also of a member
// The name of an item of the root package or of a member of one, if that says which it is; else NULL.
const char *plain_name(Writer *w, const Decl *decl);
// Whether an extern gets a name of its own in C, since another declaration of its symbol may have other types.
bool is_renamed(const Cgen *cgen, const Decl *decl);
const char *name_of_type(Writer *w, const Type *type);
const char *name_of_entity(Writer *w, const Entity *entity);
static inline const char *c_symbol(const Decl *decl) { return (decl->c.name ? decl->c.name : decl->name)->text; }

// types.c

typedef enum {
    FORM_NOTHING, // size zero: never stored or passed
    FORM_NUMBER,  // also `bool`
    FORM_TAG,     // an enum that is only its tag
    FORM_POINTER,
    FORM_FUNCTION,
    FORM_VIEW,     // { ptr, length }
    FORM_DYN,      // { ptr, table }
    FORM_ARRAY,    // { at[N] }
    FORM_STRUCT,   // also a tuple or closure
    FORM_IMPORTED, // a struct that a C header defines
    FORM_TAGGED,   // { tag, as.Variant }
    FORM_NICHE,    // an enum that is a struct of one variant's payloads
    FORM_OPTIONAL, // an optional that has its payload's C type
} Form;

struct CType {
    const Type *key;
    const Type *canonical; // equal for types that differ only in what the checker cares about
    const char *name;
    Form form;
    bool is_scalar;
    bool trips_tinycc; // a small aggregate that TinyCC passes or returns wrongly in registers
    bool is_indirect;  // see `is_large`
    const Layout *layout;
    Entity *named, *complete; // what a unit needs to name the type, and to use a value of it; either may be NULL
};

const CType *ctype_find(Writer *w, const Type *type);
static inline const CType *ctype_of(Writer *w, const Type *type) {
    const CType **recent = &w->recent_types[type->hash % RECENT_TYPES];
    return *recent && (*recent)->key == type ? *recent : (*recent = ctype_find(w, type));
}
const char *type_mention(Writer *w, const Type *type); // `void` for size zero
const char *type_use(Writer *w, const Type *type);     // the same, and the type is complete
const char *pointer_to(Writer *w, const Type *type);
const char *table_type_use(Writer *w, const Type *erased);
static inline bool is_nothing(Writer *w, const Type *type) { return ctype_of(w, type)->form == FORM_NOTHING; }
static inline bool is_null_variant(Writer *w, const Type *type, uint32_t variant) {
    return ctype_of(w, type)->layout->is_niche_enum && ctype_of(w, type)->layout->empty_variant == variant;
}
static inline uint64_t array_length(const Type *array) { return array->args.at[1]->value; }
// Whether its arrays are plain C arrays.
bool type_has_c_members(const Type *type);
// The designator of a field or payload, without its first dot; NULL if it is the whole value.
const char *member_name(Writer *w, const Type *type, uint32_t variant, uint32_t field);
const char *slot_name(Writer *w, const Type *erased, uint32_t slot);
// Declares a variable or member; with `bare`, arrays are plain C arrays.
const char *declare_as(Writer *w, const Type *type, const char *name, bool bare);

// Between Nova functions a large argument is the address of a value that the callee may change, and a large result is
// built at an address that comes before the arguments. In a debug build, what TinyCC passes in other registers than
// the system's compiler does counts as large.
enum { LARGE_SIZE = 256 };
static inline bool is_large(Writer *w, const Type *type) { return ctype_of(w, type)->is_indirect; }

typedef struct {
    TypeList params;
    const Type *result;
    const char *const *names; // of the parameters, or NULL
    const char *receiver;     // a parameter that comes first, or NULL
    const char *hidden;       // parameters that come last, or NULL
    bool for_c;
} Signature;

const char *declare_function(Writer *w, const char *name, Signature signature);

// layouts.c

void write_type(Writer *w, const Type *type);
void write_layout(Writer *w, const Type *type);

// access.c

CExpr access_field(Writer *w, CExpr whole, const Type *type, uint32_t variant, uint32_t field);
CExpr access_element(Writer *w, CExpr sequence, const Type *type, const char *index);
CExpr access_referent(Writer *w, CExpr pointer, const Type *type);
CExpr access_read(Writer *w, CExpr place, const Type *type);
CExpr access_address(Writer *w, CExpr place, const Type *type);
CExpr access_first_element(Writer *w, CExpr sequence, const Type *type); // its address
CExpr access_tag(Writer *w, CExpr value, const Type *type);
CExpr access_is_variant(Writer *w, CExpr value, const Type *type, uint32_t variant);
CExpr access_niche(Writer *w, CExpr value, const Type *type); // the pointer that is null in the empty variant
// The statement, without its semicolon, that stores `value`.
const char *access_store(Writer *w, CExpr place, const Type *type, CExpr value);
// Between types that have one representation.
CExpr convert(Writer *w, CExpr value, const Type *from, const Type *to);

// literals.c

CExpr literal_integer(Writer *w, const Type *type, uint64_t bits);
CExpr literal_size(Writer *w, uint64_t size);
CExpr literal_float(Writer *w, const Type *type, double number);
CExpr literal_tag(Writer *w, const Type *type, uint32_t variant);
const char *literal_string(Writer *w, Str text);
// The three arguments that tell a panic where it is.
const char *literal_site(Writer *w, uint32_t position);

// values.c

uint64_t value_hash(const Value *value);
CExpr value_expr(Writer *w, const Value *value);
CExpr data_place(Writer *w, ItemRef item); // of a constant or static
// The value of a constant that is best written where it is used, or NULL.
const Value *constant_literal(Writer *w, ItemRef item);
CExpr measure_type(Writer *w, Intrinsic which, const Type *type, uint64_t field);
void declare_data(Writer *w, Entity *entity);
void write_data(Writer *w, Entity *entity);
void write_object(Writer *w, Entity *entity);

// boundary.c

const char *boundary_type(Writer *w, const Type *type); // as C's side spells it
CExpr boundary_out(Writer *w, CExpr value, const Type *type);
bool boundary_is_checked(Writer *w, const Type *type);
CExpr boundary_in(Writer *w, CExpr value, const Type *type, const char *site);
void write_extern(Writer *w, const Instance *instance);
void write_check(Writer *w, const Entity *entity);
void declare_c_entry(Writer *w, Entity *entity);
void write_c_entry(Writer *w, Entity *entity);

// entries.c

bool tracks_caller(const Instance *instance);
bool takes_caller_address(Writer *w, const Instance *instance);

// What a call between Nova functions passes. The callee decides which of the last three it takes.
typedef struct {
    const CExpr *args; // one for each parameter
    const char *result, *site, *caller_address;
} Call;

CExpr copy_address(Writer *w, CExpr value, const Type *type); // for a large argument
// The arguments, for the caller to add more to and finish.
Text call_arguments(Writer *w, Call call, uint32_t count, const Type *result);
const char *call_function(Writer *w, const Instance *callee, Call call);
CExpr function_address(Writer *w, ItemRef function, const Type *type);
void write_table(Writer *w, Entity *entity);
Signature entry_signature(Writer *w, const Entity *entity); // of a function or adapter, without names
void declare_entry(Writer *w, Entity *entity);
void write_adapter(Writer *w, Entity *entity);
void write_test(Writer *w, Entity *entity);
void write_main(Writer *w, Entity *entity);

// arithmetic.c

void write_helpers(Writer *w, const Type *type);

// function.c

// `instance` decides the attributes and hidden parameters; it is NULL for an adapter.
void write_function(Writer *w, Entity *entity, const Instance *instance, const Body *body);

// debugging.c

static inline bool is_for_debugger(const Writer *w) {
    return w->cgen->setup->has_line_directives && w->generator->scope != SCOPE_HEADER;
}
void describe_type(Writer *w, const Type *type);
void describe_function(Writer *w, const Entity *entity);

// header.c, unit.c and runtime.c

typedef VEC(const Decl *) Decls;
// The declarations of the users' packages that pass the test, in source order.
Decls user_decls(Worker *worker, bool (*test)(const Decl *decl));
Entity *use_export(Writer *w, const Decl *decl);
void header_write(Writer *w, Cgen *cgen);
static inline bool is_in_header(const Cgen *cgen, const Entity *entity) {
    return map_get(&cgen->in_header[entity->kind], entity->subject) != NULL;
}
const char *header_guard(Writer *w);
void put_include(Text *text, const char *header);
// The entities and what their declarations need, each after its own needs.
Entities declarations_in_order(Writer *w, Entities entities);
CgenUnit unit_write(Writer *w);
void runtime_write(Writer *w, PartNames used, CgenOutput *output);
Str runtime_part_file(Writer *w, const char *part, const char *extension);

#endif
