// Tokens. The lexer only finds where each begins and ends: it keeps no state, allocates nothing and reports nothing,
// so a caller can look ahead or go back freely. Literals are decoded, and their mistakes reported, by the parser.
//
// `text` is always a whole file, followed by a zero byte, and positions are offsets into it.
#ifndef NOVAC_SYNTAX_LEXER_H
#define NOVAC_SYNTAX_LEXER_H
#include "base/str.h"

// X(name, spelling)
// clang-format off
#define KEYWORDS(X) \
    X(AS, "as") X(BORROW, "borrow") X(BREAK, "break") X(CONST, "const") X(CONTINUE, "continue") X(DEFER, "defer") \
    X(DROP, "drop") X(ELSE, "else") X(ENUM, "enum") X(EXTERN, "extern") X(FALSE, "false") X(FN, "fn") X(FOR, "for") \
    X(IF, "if") X(IMPL, "impl") X(IMPORT, "import") X(IN, "in") X(INTERFACE, "interface") X(INTERNAL, "internal") \
    X(LET, "let") X(LOOP, "loop") X(MATCH, "match") X(MOVE, "move") X(MUT, "mut") X(NAMESPACE, "namespace") \
    X(NULL, "null") X(OWN, "own") X(PRIVATE, "private") X(PUBLIC, "public") X(RETURN, "return") X(SELF, "Self") \
    X(STATIC, "static") X(STRUCT, "struct") X(THIS, "this") X(TRUE, "true") X(TYPE, "type") X(UNSAFE, "unsafe") \
    X(USING, "using") X(VAR, "var") X(WHERE, "where") X(WHILE, "while") \
    X(CLASS, "class") X(ASYNC, "async") X(AWAIT, "await") X(YIELD, "yield") X(MACRO, "macro")

// `??` is two tokens, because only the parser can tell it from two postfix operators. `::` is not Nova.
#define PUNCTUATION(X) \
    X(OPEN_PAREN, "(") X(CLOSE_PAREN, ")") X(OPEN_BRACKET, "[") X(CLOSE_BRACKET, "]") X(OPEN_BRACE, "{") \
    X(CLOSE_BRACE, "}") X(COMMA, ",") X(SEMICOLON, ";") X(COLON, ":") X(COLON_COLON, "::") X(AT, "@") \
    X(QUESTION, "?") X(TILDE, "~") X(DOT, ".") X(DOT_DOT, "..") X(DOT_DOT_EQUAL, "..=") X(ELLIPSIS, "...") \
    X(ARROW, "->") X(FAT_ARROW, "=>") X(AND_AND, "&&") X(PIPE_PIPE, "||") \
    X(ASSIGN, "=") X(EQUAL_EQUAL, "==") X(BANG, "!") X(BANG_EQUAL, "!=") \
    X(LESS, "<") X(LESS_EQUAL, "<=") X(GREATER, ">") X(GREATER_EQUAL, ">=") \
    X(PLUS, "+") X(PLUS_ASSIGN, "+=") X(MINUS, "-") X(MINUS_ASSIGN, "-=") X(STAR, "*") X(STAR_ASSIGN, "*=") \
    X(SLASH, "/") X(SLASH_ASSIGN, "/=") X(PERCENT, "%") X(PERCENT_ASSIGN, "%=") X(AMPERSAND, "&") \
    X(AMPERSAND_ASSIGN, "&=") X(PIPE, "|") X(PIPE_ASSIGN, "|=") X(CARET, "^") X(CARET_ASSIGN, "^=") \
    X(SHIFT_LEFT, "<<") X(SHIFT_LEFT_ASSIGN, "<<=") X(SHIFT_RIGHT, ">>") X(SHIFT_RIGHT_ASSIGN, ">>=")
// clang-format on

#define TOKEN_AS_KIND(name, spelling) TOKEN_##name,

typedef enum {
    TOKEN_END,
    TOKEN_STRAY,        // a run of characters that have no place in Nova
    TOKEN_OPEN_COMMENT, // `/*` to the end of the file
    TOKEN_OPEN_STRING,  // to the end of the line; a raw one, of the file
    TOKEN_COMMENT,      // without its line ending
    TOKEN_DOC_COMMENT,
    TOKEN_NAME,
    TOKEN_NUMBER,
    TOKEN_CHARACTER,
    TOKEN_STRING,
    TOKEN_RAW_STRING,
    TOKEN_C_STRING,
    TOKEN_BYTE_STRING,
    TOKEN_INTERPOLATED, // the whole string, with its holes
    KEYWORDS(TOKEN_AS_KIND) PUNCTUATION(TOKEN_AS_KIND)
} TokenKind;

typedef struct {
    TokenKind kind;
    uint32_t start, end;
} Token;

// The first token at or after `offset`. A byte order mark at the start of the file is white space.
Token lexer_next(Str text, uint32_t offset);
// The same, but a comment is a token too.
Token lexer_next_with_comments(Str text, uint32_t offset);

// The offset after the `}` that closes the `{` at `offset`, or 0 if none does. Much faster than reading tokens.
uint32_t lexer_skip_braces(Str text, uint32_t offset);

// How a keyword or a piece of punctuation is written; NULL for other kinds.
const char *token_spelling(TokenKind kind);
static inline bool token_is_keyword(TokenKind kind) { return kind >= TOKEN_AS && kind <= TOKEN_MACRO; }

static inline bool char_is_digit(char c) { return c >= '0' && c <= '9'; }
static inline bool char_is_newline(char c) { return c == '\n' || c == '\r'; }
static inline bool char_is_blank(char c) { return c == ' ' || c == '\t'; }

#endif
