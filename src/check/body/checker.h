// The state of one body while it is checked, and what the files of this folder ask of each other.
//
// Typing is local and bidirectional: an expression is checked with a hint, which may be NULL or hold TYPE_UNKNOWN, and
// is then coerced if a type is required. Coercions only build nodes, so one may be tried and thrown away. Whether the
// finished tree may use its places as it does is judged afterwards, by usage.c.
#ifndef NOVAC_CHECK_BODY_CHECKER_H
#define NOVAC_CHECK_BODY_CHECKER_H
#include "check/check.h"
#include "check/resolve.h"
#include "types/observer.h"
#include "types/properties.h"

typedef struct Binding Binding;
struct Binding {
    Variable variable;
    Binding *next;  // in its bucket
    uint32_t level; // how many closures enclose its declaration
    Span keyword;   // its `let` or `var`, if it is the only name that the keyword declares
    Span guard;     // of the arm that binds it
    bool is_param, is_static_text, changed;
};

typedef struct Loop Loop;
struct Loop {
    Loop *outer;
    Symbol label;
    const Expr *node;
    bool in_defer, is_left;
};

// The function or closure whose statements are being checked.
typedef struct {
    const Type *result; // has holes until a closure's first `return`
    const Type *result_hint;
    Loop *loop;
    uint32_t level;
    bool in_defer;
} Frame;

typedef VEC(Binding *) Bindings;

typedef struct {
    Worker *worker;
    Program *program;
    Arena *arena;
    Scope scope;
    Frame *frame;
    TypedBody *body;
    Binding **buckets;
    uint32_t bucket_mask;
    Bindings visible;
    Bindings declared_vars; // for the lint
    Binding *receiver;
    uint32_t variable_count, closure_count;
    Span first_unsafe;
    bool failed, in_unsafe, in_macro, said_float;
} Checker;

// tree.c

Diag *check_error(Checker *c, DiagKind kind, Span span, const char *format, ...) PRINTF_LIKE(4, 5);
// NULL in the library.
Diag *check_warning(Checker *c, DiagKind kind, Span span, const char *message);
// Reports `what` unless the code may be unsafe.
void require_unsafe(Checker *c, Span span, const char *what);
void refuse_if_denied(Checker *c, unsigned denied, Span span, const char *word);
const char *show_type(Checker *c, const Type *type);

static inline const Type *primitive(const Checker *c, TypeKind kind) { return type_primitive(c->program, kind); }
static inline bool has_error(const Type *type) { return (type->contains & TYPE_HAS_ERROR) != 0; }
static inline bool has_holes(const Type *type) { return (type->contains & TYPE_HAS_UNKNOWN) != 0; }
static inline bool is_complete(const Type *type) { return type && !has_holes(type); }
static inline bool is_optional(const Type *type) { return type_is_lang(type, LANG_OPTIONAL); }
static inline bool is_fallible(const Type *type) { return is_optional(type) || type_is_lang(type, LANG_RESULT); }
static inline uint32_t payload_variant(const Type *fallible) {
    return is_optional(fallible) ? VARIANT_SOME : VARIANT_OK;
}
// A reference that reads through itself, which a view does not.
static inline bool is_reference(const Type *type) { return type->kind == TYPE_REF && !type_is_view(type); }
static inline bool is_mut_reference(const Type *type) { return type->kind == TYPE_REF && type_is_mut(type); }
static inline bool is_callable_dyn(const Type *type) { return type->kind == TYPE_DYN && !type->decl; }
static inline bool diverges(const Expr *expr) { return expr->type->kind == TYPE_NEVER; }
static inline bool is_error(const Expr *expr) { return has_error(expr->type); }
static inline Binding *binding_of(const Expr *variable) { return (Binding *)variable->variable; }

static inline Expr *expr_new(Checker *c, ExprKind kind, Span span, const Type *type) {
    Expr *expr = ARENA_NEW(c->arena, Expr);
    expr->kind = kind;
    expr->point = span.start;
    expr->span = span;
    expr->type = type;
    return expr;
}

Expr *expr_error(Checker *c, Span span);
Expr *expr_wrap(Checker *c, ExprKind kind, Expr *operand, const Type *type);
Expr *expr_literal(Checker *c, Span span, Value value);
Expr *expr_int(Checker *c, Span span, const Type *type, uint64_t bits);
Expr *expr_variable(Checker *c, Binding *binding, Span span);
Expr *expr_item(Checker *c, ExprKind kind, ItemRef item, Span span);
Expr *expr_field(Checker *c, Expr *base, uint32_t index, Span span);
Expr *expr_borrow(Checker *c, Expr *place, bool is_mut);
Expr *expr_conversion(Checker *c, CastKind kind, Expr *operand, const Type *type);
// These copy their lists.
Expr *expr_aggregate(Checker *c, Span span, const Type *type, uint32_t variant, Expr *const *items, uint32_t count);
Expr *expr_call(Checker *c, Span span, ItemRef callee, Expr *const *args, uint32_t count);
Expr *expr_choice(Checker *c, Span span, const Type *type, Expr *scrutinee, const Arm *arms, uint32_t count);
Expr *expr_block_of(Checker *c, Expr *statement);
// A temporary that holds what a Copy place holds now.
Expr *expr_snapshot(Checker *c, Expr *place);
const Type **types_copy(Checker *c, TypeList list);
// A struct or enum with a hole for each argument.
const Type *type_with_holes(Checker *c, const Decl *adt);

// bindings.c

void bindings_init(Checker *c, uint32_t source_length);
Binding *binding_new(Checker *c, Symbol name, Span span, const Type *type, BindingKind kind);
void binding_declare(Checker *c, Binding *binding);
// Tells a tool that the name at `span` is this variable.
void binding_observe(const Checker *c, const Binding *binding, Span span);
Binding *binding_find(const Checker *c, Symbol name);
// For the unknown name at `span`.
void bindings_suggest(const Checker *c, Suggestion *suggestion, Span span);
// Ends the scope of all that was declared since `c->visible.len` was `mark`.
void bindings_leave(Checker *c, uint32_t mark);

// place.c

// What `expr` reads through to: a referent, an owner's contents or a `@deref`. NULL if it does not.
Expr *read_through(Checker *c, Expr *expr);
Expr *strip_references(Checker *c, Expr *expr);
// The unsized place of the elements or text of a view, an array or a `@view` type; else NULL.
Expr *sequence_of(Checker *c, Expr *expr);
// The place that `place` is a part of, or the value that it is reached through. NULL for a root.
Expr *place_base(const Expr *place);
// The part of the path that keeps it from being changed, or NULL. With `through`, only what a mutable reference in
// `place` refers to is changed.
const Expr *place_blocker(const Expr *place, bool through);
bool is_bitfield(const Expr *place);
bool binding_is_in_guard(const Expr *variable);
// Like `check_expr`, but a slicing stays an unsized place.
Expr *check_place(Checker *c, const AstExpr *ast, const Type *hint);
Expr *check_index(Checker *c, const AstExpr *ast);
Expr *check_borrow(Checker *c, const AstExpr *ast, const Type *hint);
Expr *check_deref(Checker *c, const AstExpr *ast);
// A `let`, parameter or pattern binding of reference type, which stands for its referent when it is assigned.
bool is_fixed_reference(const Expr *expr);

// coerce.c

typedef enum {
    COERCE_VALUE,
    COERCE_ARGUMENT, // a shared reference may borrow the expression itself
    COERCE_MARKED,   // `mut x`: so may a mutable one
} CoerceMode;

// NULL if it does not convert. Reports nothing.
Expr *coerce_try(Checker *c, Expr *expr, const Type *target, CoerceMode mode);
// The same, but NULL too where the conversion would move something out from behind `expr`.
Expr *coerce_harmlessly(Checker *c, Expr *expr, const Type *target, CoerceMode mode);
Expr *coerce(Checker *c, Expr *expr, const Type *target, CoerceMode mode);
Expr *report_mismatch(Checker *c, Expr *expr, const Type *expected);
// Gives the values one type: the hint's if that suits, else one of their own. NULL slots and those that do not finish
// are left alone. `never` if there is no value.
const Type *join_values(Checker *c, Expr **slots[], uint32_t count, const Type *hint);
// The hint without the optionals and references around it.
const Type *hint_core(const Type *hint);

// expr.c

Expr *check_expr(Checker *c, const AstExpr *ast, const Type *hint);
Expr *check_expr_as(Checker *c, const AstExpr *ast, const Type *type);
// Like `check_expr`, but refuses `void` unless the hint or the expression says so.
Expr *check_value(Checker *c, const AstExpr *ast, const Type *hint);
// A `bool` whose `is` bindings stay in scope.
Expr *check_condition(Checker *c, const AstExpr *ast);

// literal.c

// Made only of unsuffixed literals, so that its type comes from outside.
bool is_untyped(const AstExpr *ast);
// Untyped, or `null`, or a constructor of such.
bool needs_hint(const AstExpr *ast);
bool param_has_bound(const Type *type, BuiltinBound bound);
static inline bool is_integer_like(const Type *type) {
    return type_is_integer(type) || param_has_bound(type, BOUND_INTEGER);
}
static inline bool is_number_like(const Type *type) {
    return is_integer_like(type) || type_is_float(type) || param_has_bound(type, BOUND_FLOAT) ||
           param_has_bound(type, BOUND_NUMBER);
}
Expr *check_literal(Checker *c, const AstExpr *ast, const Type *hint);
Expr *check_interpolated(Checker *c, const AstExpr *ast);

// aggregate.c

Expr *check_tuple(Checker *c, const AstExpr *ast, const Type *hint);
Expr *check_array(Checker *c, const AstExpr *ast, const Type *hint);
Expr *check_repeat(Checker *c, const AstExpr *ast, const Type *hint);
Expr *check_struct(Checker *c, const AstExpr *ast, const Type *hint);
Expr *check_range(Checker *c, const AstExpr *ast, const Type *hint);
// False after an error.
bool check_range_bounds(Checker *c, const AstExpr *ast, const Type *hint, Expr *bounds[2]);
// The index of a field that a literal or pattern may name; else INDEX_NONE, after an error.
uint32_t require_field(Checker *c, const Type *type, AstName name);

// operator.c

// Checks the operand that has a type of its own first.
void check_pair(Checker *c, const AstExpr *left, const AstExpr *right, const Type *hint, Expr *out[2]);
Expr *check_unary(Checker *c, const AstExpr *ast, const Type *hint);
Expr *check_arithmetic(Checker *c, const AstExpr *ast, const Type *hint);
Expr *check_compound(Checker *c, const AstStmt *ast, Expr *target);
BinaryOp binary_op_of(AstBinaryOp op);
Expr *expr_operation(Checker *c, BinaryOp op, Expr *left, Expr *right, const Type *type, Span at);
// How `type` implements a library interface. `argument` is the interface's first, or NULL for any.
Selection select_lang(Checker *c, const Type *type, LangItem interface, const Type *argument);
bool implements_lang(Checker *c, const Type *type, LangItem interface);
// The first method of a library interface, for `Self` and the interface's arguments.
ItemRef lang_method(Checker *c, LangItem interface, const Type *self, TypeList args);

// compare.c, cast.c

Expr *check_comparison(Checker *c, const AstExpr *ast);
Expr *check_cast(Checker *c, const AstExpr *ast);

// path.c

typedef enum { PATH_VALUE, PATH_TYPE, PATH_PACKAGE, PATH_FUNCTION, PATH_VARIANT, PATH_MEMBER } PathKind;

typedef struct {
    PathKind kind;
    uint32_t variant;
    Span name; // the last one
    union {
        Expr *value; // also the base of a PATH_MEMBER, whose name is not looked up yet
        const Type *type;
        const Package *package;
        ItemRef function; // its arguments may have holes
    };
} Path;

// A NAME, SELF_TYPE or MEMBER; anything else is a value. An error is a value too.
Path check_path(Checker *c, const AstExpr *ast, const Type *hint);
Expr *check_path_value(Checker *c, const AstExpr *ast, const Type *hint);
// Adds the written type arguments. False after an error.
bool apply_written_args(Checker *c, ItemRef *item, AstTypes written, Span span);

// member.c

// What `base.name` is: a field, or a method and the value that it was found on.
typedef struct {
    Expr *value;
    ItemRef method; // `decl` is NULL for a field
} Found;

// `value` is NULL if there is none. `quiet` reports nothing then.
Found find_member(Checker *c, Expr *base, AstName name, bool is_call, bool quiet);
Expr *check_member(Checker *c, Expr *base, const AstExpr *ast, const Type *hint);
Expr *check_tuple_field(Checker *c, const AstExpr *ast);
// Reports a member that is hidden or ambiguous, and says whether it is neither.
bool require_usable(Checker *c, Member member, AstName name);
bool takes_receiver_by_value(const Decl *method);

// habits.c

// Adds Nova's spelling of a member that another language has, if the value or else the type has it. Says whether it
// did.
bool explain_habit(Checker *c, Diag *diag, AstName name, const Type *type, Expr *value);
void warn_if_meant_as_variant(Checker *c, const AstPattern *name, const Type *type);

// label.c

bool is_static_text(Checker *c, const Expr *expr);
Expr *label_argument(Checker *c, Expr *argument);

// infer.c

// One argument, payload or field. Either `ast` or `value` is given; `value` ends up coerced.
typedef struct {
    const Type *declared; // in terms of the generic parameters; NULL for an argument that `...` takes
    const AstExpr *ast;
    Expr *value;
    bool marked;
} Input;

typedef struct {
    ItemRef item;       // its arguments have holes before, and none after
    const Type *result; // declared
    const Type *hint;
    Input *inputs;
    uint32_t count;
    Span span;
    bool are_arguments;
} Application;

// Checks the inputs, infers the type arguments and checks their bounds. `item.decl` is NULL if nothing is generic.
bool apply(Checker *c, Application *application);
// A static function or constant that never names a parameter of its type needs no argument for it.
bool is_unmentioned(const Decl *decl, const GenericParam *param);
// Fills the holes of `args` by laying `declared` over `given`; where the two differ it learns nothing.
void infer_from(Checker *c, const Type *declared, const Type *given, const Type **args);

// call.c

Expr *check_call(Checker *c, const AstExpr *ast, const Type *hint);
Expr *call_method(Checker *c, Found found, AstExprs args, Span span, Span name, const Type *hint);
// `args` is NULL where there are no parentheses.
Expr *construct_variant(Checker *c, Path path, const AstExprs *args, Span span, const Type *hint);

// callable.c

// The TYPE_FN with which a value of this very type is called, else NULL. `*kind` is 0, TYPE_MUT or TYPE_ONCE.
const Type *signature_of(Checker *c, const Type *type, unsigned *kind);
const Type *signature_hint(const Type *hint);
Expr *function_value(Checker *c, ItemRef function, Span span, const Type *hint);
// A function or a borrowing closure, as the `fn` or `borrow fn` that it is to a reader. Anything else is unchanged.
Expr *decay(Checker *c, Expr *expr);
// A reference to, or an owner of, something callable, as a `borrow fn`. Anything else is unchanged.
Expr *lend_callable(Checker *c, Expr *expr);
// A function or closure keeps its own type only where the hint asks for something callable.
Expr *decay_unless_hinted(Checker *c, Expr *expr, const Type *hint);

// closure.c

Expr *check_closure(Checker *c, const AstExpr *ast, const Type *hint, const Type *result_hint);
// If the latest error is about this closure literal, points at the captures behind it.
void label_captures(Checker *c, const Expr *closure);

// pattern.c

typedef struct {
    Bindings bindings; // not yet declared
    BindingKind kind;
    BindMode mode;
    bool is_shared;    // a mutable reference in the scrutinee can only be read
    bool is_refutable; // a name may be a constant
    bool failed;
    const Bindings *first_alternative; // whose variables this alternative of a `|` shares
} PatternCheck;

Pattern *check_pattern(Checker *c, PatternCheck *check, const AstPattern *ast, const Type *type);
void pattern_declare(Checker *c, const PatternCheck *check);
// Reports a pattern that can fail, in a `what` that has no alternative.
void require_irrefutable(Checker *c, const PatternCheck *check, const Pattern *pattern, const char *what);
// Reads through `@deref` and `@view` types where the pattern needs it.
Expr *scrutinee_for(Checker *c, Expr *scrutinee, const AstPattern *ast);
Pattern *pattern_new(Checker *c, PatternKind kind, Span span, const Type *type);
Pattern *pattern_with_parts(Checker *c, PatternKind kind, Span span, const Type *type, uint32_t count);
Pattern *pattern_around(Checker *c, PatternKind kind, uint32_t variant, const Type *type, Pattern *part);
Pattern *pattern_binding(Checker *c, Binding *binding);
// A variant of an optional or a result. If it has a payload, `*payload` becomes the variable that is bound to it.
Pattern *pattern_of_variant(Checker *c, const Type *type, uint32_t variant, Span span, Expr **payload);
Expr *expr_is(Checker *c, Span span, Expr *scrutinee, Pattern *pattern);

// branch.c

Expr *check_if(Checker *c, const AstExpr *ast, const Type *hint, bool is_statement);
Expr *check_match(Checker *c, const AstExpr *ast, const Type *hint, bool is_statement);
Expr *check_is(Checker *c, const AstExpr *ast);
// Gives the bodies of the arms one type.
const Type *join_arms(Checker *c, Arm *arms, uint32_t count, const Type *hint);

// fallible.c

Expr *check_try(Checker *c, const AstExpr *ast, const Type *hint);
Expr *check_unwrap(Checker *c, const AstExpr *ast, const Type *hint);
Expr *check_coalesce(Checker *c, const AstExpr *ast, const Type *hint);

// loop.c

Expr *check_loop(Checker *c, const AstStmt *ast);
Expr *check_jump(Checker *c, const AstStmt *ast);

// let.c

Expr *check_let(Checker *c, const AstStmt *ast);
Expr *wrap_wild(Checker *c, Expr *value, Span span);
Expr *check_dalloc(Checker *c, const AstExpr *argument, Span span);

// statement.c

Expr *check_block(Checker *c, const AstExpr *ast, const Type *hint);
// An expression whose value, if it has one, is discarded.
Expr *check_discarded(Checker *c, const AstExpr *ast);
// The body of a function or closure, which gives the frame's result.
Expr *check_result(Checker *c, const AstExpr *ast);

// usage.c

typedef struct {
    Expr *place; // its path has only fields and referents
    bool is_mut, moves;
} OuterUse;

typedef VEC(OuterUse) OuterUses;

// Checks mutability, pinned values and erasures. Gives the uses of variables from outside the frame.
OuterUses check_usage(Checker *c, Expr *root, bool may_be_pinned);

#endif
