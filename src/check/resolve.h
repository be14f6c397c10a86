// What a body asks of the declarations: names, written types, members and bounds.
//
// Everything here may run on any thread. Lists live in the worker's scratch. A `resolve_` or `_require` function
// reports its failure and gives NAME_ERROR, TYPE_ERROR or false; a `_find` function reports nothing. Every declaration
// that is handed out is resolved.
#ifndef NOVAC_CHECK_RESOLVE_H
#define NOVAC_CHECK_RESOLVE_H
#include "base/strings.h"
#include "types/impls.h"

// Where a name is written.
typedef struct {
    Worker *worker;
    const Decl *decl; // gives the file, `Self`, and the generic parameters and regions
    // Optional. Says whether a local has this name, so that its use in an array length is explained.
    bool (*is_local)(const void *context, Symbol name);
    const void *context;
} Scope;

// Names.

typedef enum {
    NAME_NONE,
    NAME_ERROR,   // already reported
    NAME_ITEM,    // `decl`
    NAME_PARAM,   // `param`, a type or const parameter
    NAME_TYPE,    // `type`: a primitive or `StringView`, or `Slice` or `SliceMut` of TYPE_UNKNOWN
    NAME_VARIANT, // `Ok`, `Err` or `Some`: variant `variant` of the enum `decl`
    NAME_PACKAGE, // `package`
} NameKind;

typedef struct {
    NameKind kind;
    uint32_t variant;
    union {
        const Decl *decl;
        const GenericParam *param;
        const Type *type;
        const Package *package;
    };
} Name;

// Looks in the generic parameters, the package, the file's imports, the dependencies' names and the library. Gives
// NAME_NONE for what is missing, hidden, ambiguous or unavailable.
Name name_find(const Scope *scope, Symbol name);
// `locals` is optional: a search for `name` that the caller has already offered its locals to.
Name resolve_name(const Scope *scope, AstName name, Suggestion *locals);
// Tells a tool what a name that `name_find` gave stands for; the `resolve_` functions do so themselves.
void observe_name(const Worker *worker, Span span, Name name);
// `package.name`
Name resolve_in_package(const Scope *scope, const Package *package, AstName name);

// Whether the scope may name something with this access that `owner` is or declares.
bool access_allows(const Scope *scope, const Decl *owner, Access access);
// `what` and `name` word the error, as in "field" and "count"; `declared` is where that is declared.
bool access_require(const Scope *scope, const Decl *owner, Access access, const char *what, AstName name,
                    Span declared);

// Appends the names of the attributes that a program may use.
void attributes_list(Arena *arena, StringVec *names);

// Written types. Their bounds are checked, and an omitted region is REGION_INFERRED.

// A type that a variable could have, or `void`.
Annotated resolve_type(const Scope *scope, const AstType *ast);
// The NAMED or SELF type of a struct literal or pattern. Without arguments, each parameter is TYPE_UNKNOWN: apply the
// defaults after inference with `generics_apply_defaults`.
const Type *resolve_type_head(const Scope *scope, const AstType *ast);
// The same for a name before `.`. An interface gives its TYPE_DYN. Reports a name that is not a type.
const Type *resolve_name_as_type(const Scope *scope, Name name, AstName written, AstTypes args);
const Type *resolve_self_type(const Scope *scope, Span span);
// `Self`, with a NULL type where there is none.
Annotated self_in(Worker *worker, const Decl *decl);
// Writes the explicit arguments of a function to `args[decl->generics.inherited...]`. Those left out, which the
// library's functions and parameters with defaults allow, stay as they were. Checks no bounds.
bool resolve_generic_args(const Scope *scope, const Decl *decl, AstTypes written, Span span, const Type **args);
// The length in `[v; N]`: a TYPE_VALUE, a TYPE_PARAM or TYPE_ERROR.
const Type *resolve_length(const Scope *scope, const AstExpr *length);

// Members. Nothing here reads through a reference or a `@deref`, or knows that an array or a `SliceMut` has the methods
// of `Slice`, or `*mut T` those of `*T`: the caller tries each such type in turn. Types may hold TYPE_UNKNOWN.

typedef enum {
    MEMBER_NONE,
    MEMBER_FOUND,     // `item`
    MEMBER_HIDDEN,    // `item` exists but may not be named here; see `access_require`
    MEMBER_AMBIGUOUS, // `item` and `rival` are methods of two interfaces
} MemberKind;

// `item` is a function or a constant, with an argument for every parameter: TYPE_UNKNOWN for its own, and for what the
// type leaves open, such as the argument of an interface that it implements twice. A method of an interface is the
// interface's own declaration, with `Self` first. The bounds of a non-blanket `impl T` block may be unmet, which
// `bounds_require` then reports.
typedef struct {
    MemberKind kind;
    ItemRef item;
    const Decl *rival;
} Member;

// The type's own member first, then a method of an interface of the current package, then of any other. For a TYPE_DYN,
// the methods of its interface are its own.
Member member_find(const Scope *scope, const Type *type, Symbol name);
// `Shape.area`: a member of the interface that the TYPE_DYN `bound` names. `Self` is TYPE_UNKNOWN.
Member member_find_in_interface(const Scope *scope, const Type *bound, Symbol name);
// Offers the names of the type's visible functions and constants.
void member_suggest(const Scope *scope, const Type *type, Suggestion *suggestion);

// Whether a missing member needs no error from the caller: an earlier one explains it, or this reports it as hosted.
bool member_absence_is_reported(const Scope *scope, const Type *type, AstName name);

#define INDEX_NONE UINT32_MAX
// The index of a struct's field or an enum's variant, in constant time; else INDEX_NONE.
uint32_t adt_find_part(const Decl *adt, Symbol name);

typedef enum { ACCESSOR_DEREF, ACCESSOR_VIEW, ACCESSOR_INDEX } AccessorKind;

// The visible `@deref`, `@view` or `@index` method whose receiver is `borrow this`, or `borrow mut this` if `is_mut`.
// `decl` is NULL if there is none. Arguments are as in a Member.
ItemRef accessor_find(const Scope *scope, const Type *type, AccessorKind kind, bool is_mut);

// Bounds. `args` has an entry for each of `decl->generics.params`; NULL and TYPE_UNKNOWN both mean "not known".

// Fills each argument that an interface bound decides, because just one impl or assumption fits, or that a callable
// bound takes from its subject's signature. Says whether it filled any.
bool bounds_infer(const Scope *scope, const Decl *decl, const Type **args);
// Gives each unknown argument its default, if it has one.
void generics_apply_defaults(Worker *worker, const Decl *decl, const Type **args);
// Checks every bound of the item and of its parents, the implied ones too (not linear, not pinned), and reports the
// first that is unmet with its own code. Unknown arguments pass. `spans` is optional, and says for each generic
// argument where it came from, or SPAN_NONE.
bool bounds_require(const Scope *scope, ItemRef item, Span span, const Span *spans);
// One bound, with the same codes.
bool bound_require_builtin(const Scope *scope, const Type *type, BuiltinBound bound, Span span);
bool bound_require(const Scope *scope, const Type *type, const Type *bound, Span span);
// The TYPE_DYN of a library interface, with TYPE_UNKNOWN for its arguments: for `impl_select` and `bound_require`.
const Type *bound_of_lang(Worker *worker, LangItem interface);

#endif
