// What the files of the parser share. Nothing outside this folder includes it.
//
// The parser is recursive descent with one current token. There are two kinds of error. After parser_complain it
// knows what was meant and goes on. After parser_fail it is *stopped*: the current token reads as TOKEN_END, so every
// loop ends and no more is reported, until a list of statements, arms or items resumes after the broken element.
#ifndef NOVAC_SYNTAX_PARSE_STATE_H
#define NOVAC_SYNTAX_PARSE_STATE_H
#include "syntax/lexer.h"
#include "syntax/parser.h"
#include "syntax/roles.h"

#include "base/map.h"

typedef struct {
    Arena *arena;
    Symbols *symbols;
    Diags *diags;
    Str text;
    uint32_t base;  // the position of the first byte of `text`
    uint32_t limit; // no token starts at or after this offset
    Token token;
    uint32_t previous_end; // of the last token that was consumed

    uint32_t error_count;
    bool is_stopped;
    bool is_abandoned; // stopped for good
    uint32_t stopped_at;

    uint32_t depth;   // the levels of nesting around the current token
    uint32_t deepest; // the greatest depth within the current operand, counting the postfix operators around it

    bool is_guessing; // trying `<` as type arguments: any error stops the parser, and none is reported
    Map bad_guesses;  // the offsets of each `<` that does not begin a list of types

    bool forbids_struct_literal; // in a condition that lacks its parentheses
    uint32_t statement_start;    // the position of the innermost statement
    AstExpr *pending_operand;    // already parsed, and the start of the next expression
    Diag *comma_complaint;       // about the commas between the fields of the current struct

    uint8_t *roles; // by offset; NULL unless `parse_roles` is asking
} Parser;

// Appends to an AST_LIST, whose capacity is its length rounded up to a power of two.
#define LIST_PUSH(p, list, ...)                                                              \
    do {                                                                                     \
        __typeof__(*(list)->at) list_item_ = (__VA_ARGS__);                                  \
        (list)->at = parser_list_with_room((p), (list)->at, (list)->len, sizeof list_item_); \
        (list)->at[(list)->len++] = list_item_;                                              \
    } while (0)

void *parser_list_with_room(Parser *p, void *items, uint32_t len, size_t item_size);

// Tokens (parse_state.c).

Parser parser_new(Arena *arena, Symbols *symbols, Diags *diags, const SourceFile *source);
Token parser_token_after(const Parser *p, Token token);
// Goes on from an offset, as if all before it had been consumed.
void parser_seek(Parser *p, uint32_t offset);

static inline Token peek(const Parser *p) { return parser_token_after(p, p->token); }
static inline bool at(const Parser *p, TokenKind kind) { return p->token.kind == kind; }
static inline Span token_span(const Parser *p, Token token) {
    return (Span){p->base + token.start, p->base + token.end};
}
static inline Span here(const Parser *p) { return token_span(p, p->token); }
static inline Str token_text(const Parser *p, Token token) { return str_slice(p->text, token.start, token.end); }
static inline Str span_text(const Parser *p, Span span) {
    return str_slice(p->text, span.start - p->base, span.end - p->base);
}
static inline Span after_previous(const Parser *p) {
    return (Span){p->base + p->previous_end, p->base + p->previous_end};
}

// From the start of `first` to the end of the last token that was consumed.
static inline Span span_from(const Parser *p, Span first) {
    uint32_t end = p->base + p->previous_end;
    return (Span){first.start, end > first.start ? end : first.start};
}

// From the start of `first` up to the current token: what to delete to remove words and the space after them.
static inline Span span_until_here(const Parser *p, Span first) { return (Span){first.start, here(p).start}; }

static inline bool token_is_word(const Parser *p, Token token, const char *word) {
    return token.kind == TOKEN_NAME && str_is(token_text(p, token), word);
}

static inline bool at_word(const Parser *p, const char *word) { return token_is_word(p, p->token, word); }
// `words` has a space on both sides of each word.
bool token_is_one_of(const Parser *p, Token token, const char *words);

static inline Span advance(Parser *p) {
    Span span = here(p);
    if (!at(p, TOKEN_END)) parser_seek(p, p->token.end);
    return span;
}

static inline bool accept(Parser *p, TokenKind kind) {
    if (!at(p, kind)) return false;
    advance(p);
    return true;
}

static inline void note_role(Parser *p, Span token, unsigned role) {
    if (p->roles) p->roles[token.start - p->base] |= (uint8_t)role;
}

bool parser_at_line_start(const Parser *p);
// Consumes the current token, whatever it is, as a name.
AstName parser_take_name(Parser *p);

// Errors (parse_state.c). Each returns NULL if nothing was reported.

Diag *parser_complain(Parser *p, DiagKind kind, Span span, const char *format, ...) PRINTF_LIKE(4, 5);
Diag *parser_fail(Parser *p, DiagKind kind, Span span, const char *format, ...) PRINTF_LIKE(4, 5);
// Fails with "expected `what`, found" the current token, or with what is wrong with that token itself.
Diag *parser_expected(Parser *p, DiagKind kind, const char *what);
// Complains that another language's words in `span` are written `spelling` in Nova, and offers that as a fix.
void parser_respell(Parser *p, DiagKind kind, Span span, const char *spelling);

bool parser_expect(Parser *p, TokenKind kind);
// The bracket that closes `opener`.
void parser_expect_closer(Parser *p, TokenKind closer, Span opener);
void parser_expect_semicolon(Parser *p);
// Never gives a NULL symbol.
AstName parser_expect_name(Parser *p, const char *what);
// A `.`, or the `::` of other languages.
bool parser_accept_dot(Parser *p);

// For `while (parser_list_continues(p, closer, opener, count))`, with `count` elements read: consumes a comma, or the
// closing bracket.
bool parser_list_continues(Parser *p, TokenKind closer, Span opener, uint32_t count);

// Enters a level of nesting, or abandons the parse if that is too many. Leave it with `p->depth--`.
void parser_nest(Parser *p);
// Counts a level that is put around the operand that has just been parsed.
void parser_wrap(Parser *p);

// Recovery (parse_recovery.c).

typedef enum { RESUME_STATEMENT, RESUME_ARM, RESUME_MEMBER, RESUME_ITEM } ResumePoint;

// If the parser is stopped, skips the rest of the element that began with `first`, and says so.
bool parser_resume(Parser *p, Token first, ResumePoint point);
// If the file's braces do not balance, reports the likeliest cause and gives its position; else gives 0.
uint32_t parser_report_unbalanced_braces(Parser *p);

// Literals (parse_literal.c).

// The current token is a number, a character or any kind of string.
AstExpr *parse_literal(Parser *p);
// Makes a minus sign part of `operand` if that is a bare number.
bool parser_negate_literal(AstExpr *operand, Span minus);

// Types (parse_type.c).

AstType *parser_new_type(Parser *p, AstTypeKind kind, Span span);
AstType *parse_type(Parser *p);
// The type after `as`, where an operator may follow.
AstType *parse_cast_type(Parser *p);
AstTypes parse_bounds(Parser *p);
// The optional `(a, b)` after `borrow`.
AstNames parse_regions(Parser *p);
// The `"C"` after `extern`.
void parse_abi(Parser *p);
// After `name` in an expression or a pattern: reads `<…>` if it is a list of type arguments.
AstTypes parse_optional_type_args(Parser *p, Symbol name);
// Consumes one `>`, which may be the start of a longer token.
bool parser_accept_closing_angle(Parser *p);
// Whether `Type name` comes next, as in C. If so, consumes the type and gives its span.
bool parser_accept_leading_type(Parser *p, Span *type);
// The Nova spelling of a type that was written in the style of C or C#.
Str parser_translate_type(const Parser *p, Span type);

// Expressions (parse_expr.c, parse_operand.c).

AstExpr *parser_new_expr(Parser *p, AstExprKind kind, Span span);
AstExpr *parse_expr(Parser *p);
// An expression that stops before `..`.
AstExpr *parse_range_bound(Parser *p);
// An expression, or `mut` and one.
AstExpr *parse_argument(Parser *p);
// An expression that stops before any comparison, shift or bit operator.
AstExpr *parse_arithmetic(Parser *p);
// A primary expression with its postfix operators.
AstExpr *parse_operand(Parser *p);
// A name or `Self`, and the members after it.
AstExpr *parse_path(Parser *p);
// The type that a path names, or NULL if it cannot name one.
AstType *parser_path_as_type(Parser *p, const AstExpr *path);
bool token_starts_operand(TokenKind kind);
bool parser_at_coalesce(const Parser *p);
bool parser_at_closure(const Parser *p);
// Whether the current token could continue an expression, but not begin a statement or a pattern.
bool parser_at_infix(const Parser *p);
// Whether the current token is `+=` or its kin, and for which operator.
bool parser_at_compound_assignment(const Parser *p, AstBinaryOp *op);

AstPattern *parse_pattern(Parser *p);

// Statements (parse_stmt.c) and the expressions that contain them (parse_control.c).

AstStmt *parser_new_stmt(Parser *p, AstStmtKind kind, Span span);
// A block that may have a value.
AstExpr *parse_block(Parser *p);
// A block that may not. `has_result` says that it is the body of a function, where `return` was probably meant.
AstExpr *parse_statement_block(Parser *p, bool has_result);
bool parser_at_control(const Parser *p);
// A block, an `unsafe` block, an `if` or a `match`.
AstExpr *parse_control(Parser *p);
// An expression at the start of a statement or an arm, which ends after a control expression unless an infix
// operator follows.
AstExpr *parse_leading_expr(Parser *p);
// `(e)` after the keyword that has just been consumed.
AstExpr *parse_condition(Parser *p, const char *keyword);
// Reports that the head of a statement, just parsed, lacks its parentheses.
void parser_report_bare_head(Parser *p, Span head, const char *keyword);
bool expr_is_control(const AstExpr *expr);
// Whether some branch of a control expression gives a value.
bool control_has_value(AstExpr *expr);
// Turns the values of a control expression into statements, and reports the first that should have been one.
void parser_discard_values(Parser *p, AstExpr *expr, bool has_result);

// Declarations (parse_signature.c).

AstAttribute parse_attribute(Parser *p);
AstAttributes parse_attributes(Parser *p);
void parse_generics(Parser *p, AstItem *item);
void parse_where_clause(Parser *p, AstItem *item);
AstParam parse_param(Parser *p, bool needs_type);
// From the name of a function to the end of its body, which is skipped.
void parse_function(Parser *p, AstItem *item);
AstBody parser_skip_body(Parser *p);
// Parses a body that `p` has skipped, with a parser of its own.
ParsedBody parser_read_body(const Parser *p, AstBody body);
// Reads `name: Type`, or `Type name` with a complaint.
AstType *parse_name_and_type(Parser *p, AstName *name, const char *what);

#endif
