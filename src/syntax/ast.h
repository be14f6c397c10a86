// The syntax tree.
//
// Nodes live in the arena that was given to the parser and do not change afterwards. A pointer is NULL only where
// its comment says "optional". What could not be parsed is an ERROR node and has been reported: say no more about it.
// No tree is deeper than a small multiple of AST_NESTING_LIMIT; `else if` and operator chains are flat lists.
#ifndef NOVAC_SYNTAX_AST_H
#define NOVAC_SYNTAX_AST_H
#include "base/symbol.h"
#include "diag/source.h"

#define AST_NESTING_LIMIT 1000

#define AST_LIST(T)   \
    struct {          \
        T *at;        \
        uint32_t len; \
    }

typedef struct AstType AstType;
typedef struct AstExpr AstExpr;
typedef struct AstPattern AstPattern;
typedef struct AstStmt AstStmt;
typedef struct AstItem AstItem;

// `symbol` is NULL where an optional name is absent.
typedef struct {
    Symbol symbol;
    Span span;
} AstName;

typedef AST_LIST(AstName) AstNames;
typedef AST_LIST(AstType *) AstTypes;
typedef AST_LIST(AstExpr *) AstExprs;
typedef AST_LIST(AstPattern *) AstPatterns;
typedef AST_LIST(AstStmt *) AstStmts;
typedef AST_LIST(AstItem *) AstItems;

// `@name` or `@name(args)`. A word among the arguments is an AST_EXPR_NAME.
typedef struct AstAttribute {
    Span span;
    AstName name;
    bool has_parentheses;
    AstExprs args;
} AstAttribute;

typedef AST_LIST(AstAttribute) AstAttributes;

// Types. Bounds and generic arguments are AstTypes too; a bare name as an argument may turn out to be a type, a
// region or a constant.

typedef enum {
    AST_TYPE_ERROR,
    AST_TYPE_NAMED,     // named: `T`, `u8`, `void`, `Vector<T>`, `geometry.Point`
    AST_TYPE_SELF,      // `Self`
    AST_TYPE_ARRAY,     // array
    AST_TYPE_TUPLE,     // elements: two or more, one for `(T,)`, none for `()`
    AST_TYPE_OPTIONAL,  // inner. `?` applies to a whole `borrow T` or `*T`
    AST_TYPE_REFERENCE, // reference; `borrow fn(A)` is a reference to an AST_TYPE_FUNCTION
    AST_TYPE_POINTER,   // pointer
    AST_TYPE_FUNCTION,  // function
    AST_TYPE_DYN,       // elements: the interface or function type, then each `+ Marker`
    AST_TYPE_STATIC,    // `static`, as a bound or a region argument
    AST_TYPE_RELAXED,   // named: `?Drop` or `?Move`, as a bound
    AST_TYPE_CONSTANT,  // constant: a generic argument that can only be a value
} AstTypeKind;

// How a function type is written: `fn`, `mut fn`, `move fn`, `extern "C" fn`. The second and third are parsed only
// as bounds and after `dyn`.
typedef enum { AST_FN_PLAIN, AST_FN_MUT, AST_FN_MOVE, AST_FN_EXTERN } AstFnKind;

struct AstType {
    AstTypeKind kind;
    Span span;
    union {
        struct {
            AstName qualifier; // optional: a package, or the owner of a member constant used as an argument
            AstName name;
            AstTypes args;
        } named;
        struct {
            AstType *element;
            AstExpr *length;
        } array;
        struct {
            AstType *target;
            AstNames regions; // `borrow(a, b)`; `static` and `this` appear as names with that text
            bool is_mut;
        } reference;
        struct {
            AstType *target;
            bool is_mut;
        } pointer;
        struct {
            AstAttributes attributes; // `@effects(…)`
            AstTypes params;
            AstType *result; // optional
            AstFnKind kind;
            bool is_variadic;
        } function;
        AstTypes elements;
        AstType *inner;
        AstExpr *constant;
    };
};

// Patterns.

typedef enum {
    AST_PATTERN_ERROR,
    AST_PATTERN_WILDCARD,
    AST_PATTERN_NAME,   // name: a binding, or else a constant or a bare `Ok`, `Err` or `Some` if it names one
    AST_PATTERN_VALUE,  // value: an INTEGER, CHARACTER, FLOAT, BOOL, STRING, BYTE_STRING or NULL expression
    AST_PATTERN_RANGE,  // range
    AST_PATTERN_PATH,   // path: `Some(p)`, `Ok()`, `E.V(p, q)`, `E.V`, or a constant such as `u8.MAX`
    AST_PATTERN_TUPLE,  // elements; none for `()`
    AST_PATTERN_STRUCT, // structure
    AST_PATTERN_OR,     // elements: two or more
} AstPatternKind;

typedef struct {
    AstName name;
    AstPattern *pattern; // for the shorthand `S { a }`, the name pattern `a`
} AstFieldPattern;

struct AstPattern {
    AstPatternKind kind;
    Span span;
    union {
        struct {
            Symbol symbol;
            Span span;
            bool is_var;
        } name;
        AstExpr *value;
        struct {
            AstExpr *low, *high; // literals or paths
            bool is_inclusive;
        } range;
        struct {
            AstExpr *path; // a NAME, or MEMBERs of a NAME or SELF_TYPE
            AstPatterns payloads;
            bool has_parentheses;
        } path;
        struct {
            AstType *type;
            AST_LIST(AstFieldPattern) fields;
            bool has_rest; // `..`
        } structure;
        AstPatterns elements;
    };
};

// Expressions.

// X(name, spelling)
#define AST_BINARY_OPS(X)  \
    X(COALESCE, "?\?")     \
    X(OR, "||")            \
    X(AND, "&&")           \
    X(EQUAL, "==")         \
    X(NOT_EQUAL, "!=")     \
    X(LESS, "<")           \
    X(LESS_EQUAL, "<=")    \
    X(GREATER, ">")        \
    X(GREATER_EQUAL, ">=") \
    X(BIT_OR, "|")         \
    X(BIT_XOR, "^")        \
    X(BIT_AND, "&")        \
    X(SHIFT_LEFT, "<<")    \
    X(SHIFT_RIGHT, ">>")   \
    X(ADD, "+")            \
    X(SUBTRACT, "-")       \
    X(MULTIPLY, "*")       \
    X(DIVIDE, "/")         \
    X(REMAINDER, "%")

#define AST_AS_BINARY_OP(name, spelling) AST_OP_##name,
typedef enum { AST_BINARY_OPS(AST_AS_BINARY_OP) } AstBinaryOp;

const char *ast_binary_op_spelling(AstBinaryOp op);

typedef enum {
    AST_SUFFIX_NONE,
    AST_SUFFIX_I8,
    AST_SUFFIX_I16,
    AST_SUFFIX_I32,
    AST_SUFFIX_I64,
    AST_SUFFIX_ISIZE,
    AST_SUFFIX_U8,
    AST_SUFFIX_U16,
    AST_SUFFIX_U32,
    AST_SUFFIX_U64,
    AST_SUFFIX_USIZE,
    AST_SUFFIX_F32,
    AST_SUFFIX_F64,
} AstSuffix;

typedef enum {
    AST_EXPR_ERROR,
    AST_EXPR_INTEGER,   // integer
    AST_EXPR_CHARACTER, // integer
    AST_EXPR_FLOAT,     // floating; also `1f32`
    AST_EXPR_BOOL,      // boolean
    AST_EXPR_NULL,
    AST_EXPR_STRING,       // string; also a raw one
    AST_EXPR_C_STRING,     // string, without its terminator
    AST_EXPR_BYTE_STRING,  // string
    AST_EXPR_INTERPOLATED, // interpolated
    AST_EXPR_NAME,         // name; `here` is one too
    AST_EXPR_THIS,
    AST_EXPR_SELF_TYPE,   // `Self`
    AST_EXPR_MEMBER,      // member: `a.b`, `a.b<T>`
    AST_EXPR_TUPLE_FIELD, // tuple_field
    AST_EXPR_CALL,        // call; a method call has a MEMBER as its callee
    AST_EXPR_INDEX,       // index
    AST_EXPR_SLICE,       // slice
    AST_EXPR_TRY,         // operand: `e?`
    AST_EXPR_UNWRAP,      // operand: `e!`
    AST_EXPR_NEGATE,      // operand; a minus directly on a number is part of the literal instead
    AST_EXPR_NOT,         // operand
    AST_EXPR_COMPLEMENT,  // operand
    AST_EXPR_DEREF,       // operand
    AST_EXPR_BORROW,      // operand
    AST_EXPR_BORROW_MUT,  // operand
    AST_EXPR_MUT,         // operand: the marker `mut x`, parsed only as an argument or the sequence of a `for`
    AST_EXPR_MOVE,        // operand
    AST_EXPR_NODROP,      // operand
    AST_EXPR_CAST,        // cast
    AST_EXPR_BINARY,      // binary
    AST_EXPR_IS,          // is
    AST_EXPR_RANGE,       // range
    AST_EXPR_TUPLE,       // elements; none for `()`
    AST_EXPR_ARRAY,       // elements
    AST_EXPR_REPEAT,      // repeat: `[v; N]`
    AST_EXPR_STRUCT,      // structure
    AST_EXPR_CLOSURE,     // closure
    AST_EXPR_BLOCK,       // block
    AST_EXPR_IF,          // conditional
    AST_EXPR_MATCH,       // match
} AstExprKind;

// A hole of an interpolated string, with the text before it.
typedef struct {
    Str text;
    AstExpr *value;
    uint64_t spec; // 0 for a plain hole
} AstHole;

// The fields of AstHole.spec, as the library reads them. The width is the lowest 16 bits.
enum { AST_SPEC_PRECISION_SHIFT = 16, AST_SPEC_ALIGN_SHIFT = 32, AST_SPEC_ZERO_SHIFT = 34, AST_SPEC_STYLE_SHIFT = 35 };

typedef struct {
    AstBinaryOp op;
    Span op_span;
    AstExpr *operand;
} AstOperation;

typedef struct {
    AstName name;
    AstExpr *value; // for the shorthand `S { a }`, the name `a`
} AstFieldInit;

// A parameter of a function or a closure.
typedef struct AstParam {
    Span span;
    AstAttributes attributes;
    AstName name;           // may be `_`
    AstType *type;          // optional in a closure
    AstExpr *default_value; // optional
    bool is_var;
} AstParam;

typedef AST_LIST(AstParam) AstParams;

typedef struct {
    AstExpr *condition, *body;
} AstBranch;

typedef struct {
    AstPattern *pattern;
    AstExpr *guard; // optional
    AstExpr *body;
} AstArm;

struct AstExpr {
    AstExprKind kind;
    bool is_parenthesized; // parentheses make no node, and `span` includes them
    Span span;
    union {
        struct {
            uint64_t magnitude;
            AstSuffix suffix;
            bool is_negative;
        } integer;
        struct {
            double value;    // with its sign; infinite if out of range
            float value_f32; // rounded once, from the digits
            AstSuffix suffix;
        } floating;
        bool boolean;
        Str string; // decoded
        struct {
            AST_LIST(AstHole) holes;
            Str tail; // the text after the last hole
        } interpolated;
        struct {
            Symbol symbol;
            Span span;
            AstTypes args;
        } name;
        struct {
            AstExpr *base;
            AstName name;
            AstTypes args;
        } member;
        struct {
            AstExpr *base;
            uint32_t index;
        } tuple_field;
        struct {
            AstExpr *callee;
            AstExprs args;
        } call;
        struct {
            AstExpr *base, *index;
        } index;
        struct {
            AstExpr *base;
            AstExpr *low, *high; // each optional
            bool is_inclusive;
        } slice;
        AstExpr *operand;
        struct {
            AstExpr *operand;
            AstType *type;
        } cast;
        // `first op a op b …`, all of one precedence and grouped from the left, but `??` from the right. A comparison
        // has exactly one operation.
        struct {
            AstExpr *first;
            AST_LIST(AstOperation) rest;
        } binary;
        struct {
            AstExpr *operand;
            AstPattern *pattern;
        } is;
        struct {
            AstExpr *low, *high;
            bool is_inclusive;
        } range;
        AstExprs elements;
        struct {
            AstExpr *value, *count;
        } repeat;
        struct {
            AstType *type; // NAMED or SELF
            AST_LIST(AstFieldInit) fields;
        } structure;
        struct {
            AstParams params;
            AstType *result; // optional: `(x) -> T => …`
            AstExpr *body;   // a BLOCK here is like a function's, and has no tail
            bool is_move;
        } closure;
        struct {
            AstStmts stmts;
            AstExpr *tail; // optional: the block's value. Never present in a block that is a statement or a body
            bool is_unsafe;
        } block;
        struct {
            AST_LIST(AstBranch) branches; // the `if` and each `else if`
            AstExpr *otherwise;           // optional
        } conditional;
        struct {
            AstExpr *scrutinee;
            AST_LIST(AstArm) arms;
        } match;
    };
};

// Statements.

typedef enum {
    AST_STMT_ERROR,
    AST_STMT_LET,    // let
    AST_STMT_ASSIGN, // assign
    // expr. A BLOCK, IF or MATCH here has no value: each branch is a BLOCK without a tail, and so is each arm, unless
    // it is `=> e`, which means `=> { e; }`. The checker decides whether any other expression may be a statement.
    AST_STMT_EXPR,
    AST_STMT_WHILE,    // loop
    AST_STMT_LOOP,     // loop
    AST_STMT_FOR,      // loop
    AST_STMT_BREAK,    // label, optional
    AST_STMT_CONTINUE, // label, optional
    AST_STMT_RETURN,   // expr, optional
    AST_STMT_DEFER,    // deferred
} AstStmtKind;

typedef enum { AST_BINDING_LET, AST_BINDING_VAR, AST_BINDING_USING } AstBindingKind;
typedef enum { AST_MODE_MANAGED, AST_MODE_STACK, AST_MODE_WILD, AST_MODE_WILDX, AST_MODE_GC } AstMode;

struct AstStmt {
    AstStmtKind kind;
    Span span;
    union {
        struct {
            AstBindingKind binding; // with `var`, every name in the pattern is mutable
            AstMode mode;
            Span keyword; // the `let`, `var` or `using`
            AstPattern *pattern;
            AstType *type;      // optional
            AstExpr *value;     // optional; the checker reports a `let` without one
            AstExpr *otherwise; // optional: the BLOCK after `else`
        } let;
        struct {
            AstExpr *target; // NAME, THIS, MEMBER, TUPLE_FIELD, INDEX, DEREF, ERROR; if compound, CALL, TRY, UNWRAP too
            AstExpr *value;
            bool is_compound;
            AstBinaryOp op; // if compound
            Span op_span;
        } assign;
        struct {
            AstName label;       // optional
            AstPattern *pattern; // of a `for`
            AstExpr *head;       // the condition of a `while`, or the sequence of a `for`
            AstExpr *body;       // a BLOCK
        } loop;
        AstExpr *expr;
        AstName label;
        AstStmt *deferred;
    };
};

// Items. Members are items too.

typedef enum { AST_GENERIC_TYPE, AST_GENERIC_REGION, AST_GENERIC_CONST } AstGenericKind;

typedef struct AstGeneric {
    AstGenericKind kind;
    AstName name;
    AstTypes bounds;
    AstType *type; // the type of a constant, or the optional default of a type parameter
} AstGeneric;

// `where subject: A + B`
typedef struct AstWhere {
    AstType *subject;
    AstTypes bounds;
} AstWhere;

typedef enum {
    AST_VISIBILITY_DEFAULT,
    AST_VISIBILITY_PRIVATE,
    AST_VISIBILITY_INTERNAL,
    AST_VISIBILITY_PUBLIC
} AstVisibility;

// None, `this`, `var this`, `borrow this`, `borrow mut this`.
typedef enum {
    AST_RECEIVER_NONE,
    AST_RECEIVER_VALUE,
    AST_RECEIVER_VAR,
    AST_RECEIVER_BORROW,
    AST_RECEIVER_BORROW_MUT
} AstReceiver;

// `;`, `{ … }`, `=> e;`. The parser accepts each anywhere; the checker knows where a body is needed.
typedef enum { AST_BODY_NONE, AST_BODY_BLOCK, AST_BODY_EXPR } AstBodyKind;

// A body that has been skipped; parse_body reads it.
typedef struct {
    AstBodyKind kind;
    bool has_result; // whether `-> T` was written
    Span span;
} AstBody;

typedef enum {
    AST_ITEM_FUNCTION,  // function
    AST_ITEM_STRUCT,    // members: FIELD, FUNCTION, CONST, DROP
    AST_ITEM_ENUM,      // members: VARIANT
    AST_ITEM_INTERFACE, // members: FUNCTION
    AST_ITEM_IMPL,      // impl; members: FUNCTION, CONST. No name
    AST_ITEM_CONST,     // variable
    AST_ITEM_STATIC,    // variable
    AST_ITEM_ALIAS,     // type
    AST_ITEM_EXTERN,    // members: FUNCTION, STRUCT, STATIC. No name
    AST_ITEM_FIELD,     // type
    AST_ITEM_VARIANT,   // variant
    AST_ITEM_DROP,      // function, with a `borrow mut this` receiver and the name `drop`
} AstItemKind;

struct AstItem {
    AstItemKind kind;
    AstVisibility visibility;
    bool is_unsafe;  // `unsafe fn`, `unsafe impl`
    bool is_opaque;  // `struct S;`, in an extern block
    bool has_errors; // a syntax error in the declaration: parameters or members may be missing
    Span span;       // from the first attribute to the end
    Span doc;        // from the first `///` before the item to the end of the last; see ast_doc_next_line
    AstName name;    // without a symbol, the span is the keyword's
    AstAttributes attributes;
    AST_LIST(AstGeneric) generics;
    AST_LIST(AstWhere) wheres;
    AstItems members;
    union {
        struct {
            AstReceiver receiver;
            bool is_variadic;
            Span receiver_span;
            AstName receiver_region; // optional: `borrow(r) this`
            AstParams params;        // without the receiver
            AstType *result;         // optional
            AstBody body;
        } function;
        struct {
            AstType *interface; // optional
            AstType *type;
        } impl;
        struct {
            AstType *type;
            AstExpr *value; // absent only in an extern block
            bool is_mut;
        } variable;
        struct {
            AstTypes payloads;
            AstExpr *value; // optional
        } variant;
        AstType *type;
    };
};

// `import package;` or `import package.item;`
typedef struct AstImport {
    Span span;
    AstName package;
    AstName item; // optional
} AstImport;

typedef struct AstFile {
    const SourceFile *source;
    AST_LIST(AstImport) imports;
    AstItems items;
    bool has_errors; // outside the bodies; items may be missing
} AstFile;

static inline bool ast_item_has_body(const AstItem *item) {
    return (item->kind == AST_ITEM_FUNCTION || item->kind == AST_ITEM_DROP) &&
           item->function.body.kind != AST_BODY_NONE;
}

// The first attribute with this name, or NULL.
const AstAttribute *ast_find_attribute(AstAttributes attributes, const char *name);

// Takes the next `///` line from `*rest`, which starts as the source text of AstItem.doc. `*line` is what follows the
// slashes and one space.
bool ast_doc_next_line(Str *rest, Str *line);
// Whether a line of the item's documentation begins with `Safety:`.
bool ast_has_safety_line(const SourceFile *source, const AstItem *item);

#endif
