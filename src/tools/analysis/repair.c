#include "tools/analysis/repair.h"
#include "base/vec.h"
#include "syntax/lexer.h"

// Something that the text before the cursor has opened and not closed.
typedef struct {
    TokenKind opener;
    const char *closer;
    uint32_t callee, commas;
    uint32_t type_arguments; // the name before the latest `<` inside it
    TokenKind keyword;       // for a `(`, the token before it; TOKEN_MATCH for the `{` of a match's arms
    bool is_past_pattern;    // its current arm has a `=>`
    uint32_t statement;      // for a `{`, where its current statement starts
} Opening;

typedef struct {
    uint32_t start, end;
} Stretch;

typedef struct {
    Arena *arena;
    Str text;
    VEC(Opening) open;   // the first is the file
    VEC(Stretch) broken; // statements that left a `(` open
    Token before[2];     // the latest token, and the one before
    TokenKind closed;    // the keyword of the `(` that the latest `)` closed
    bool is_in_heading;
    uint32_t body_depth;  // how many openings are outside the enclosing body; 0 outside any
    uint32_t indentation; // of the line of the enclosing function's `fn`
} Scanner;

static uint32_t line_start(Str text, uint32_t offset) {
    while (offset && !char_is_newline(text.at[offset - 1])) offset--;
    return offset;
}

static uint32_t indentation_at(Str text, uint32_t offset) {
    uint32_t start = line_start(text, offset), end = start;
    while (char_is_blank(text.at[end])) end++;
    return end - start;
}

static void push(Scanner *s, Opening opening) { VEC_PUSH(s->arena, &s->open, opening); }

static bool is_in_pattern(const Opening *opening) {
    return opening->opener == TOKEN_OPEN_BRACE && opening->keyword == TOKEN_MATCH && !opening->is_past_pattern;
}

static void open_parenthesis(Scanner *s) {
    TokenKind before = s->before[0].kind;
    bool heads_block = before == TOKEN_IF || before == TOKEN_WHILE || before == TOKEN_FOR || before == TOKEN_MATCH;
    bool is_guard = before == TOKEN_IF && is_in_pattern(&VEC_LAST(&s->open));
    uint32_t callee = before == TOKEN_NAME                                     ? s->before[0].start
                      : before == TOKEN_GREATER || before == TOKEN_SHIFT_RIGHT ? VEC_LAST(&s->open).type_arguments
                                                                               : 0;
    push(s, (Opening){TOKEN_OPEN_PAREN, heads_block && !is_guard ? ") {}" : ")", callee, .keyword = before});
}

static void open_brace(Scanner *s) {
    TokenKind before = s->before[0].kind;
    bool is_body = s->is_in_heading && !s->body_depth;
    bool is_literal = before == TOKEN_NAME || before == TOKEN_GREATER || before == TOKEN_SELF;
    bool is_arms = before == TOKEN_CLOSE_PAREN && s->closed == TOKEN_MATCH;
    if (is_body) s->body_depth = s->open.len;
    s->is_in_heading = false;
    push(s, (Opening){TOKEN_OPEN_BRACE, !is_body && (is_literal || is_arms) ? "}" : ";}",
                      .keyword = is_arms ? TOKEN_MATCH : TOKEN_END});
}

// A closer that matches nothing in its block is ignored, and a `}` closes all that was left open inside it.
static void close_opening(Scanner *s, TokenKind opener) {
    uint32_t depth = s->open.len;
    while (depth > 1 && s->open.at[depth - 1].opener != opener && s->open.at[depth - 1].opener != TOKEN_OPEN_BRACE)
        depth--;
    if (depth == 1 || s->open.at[depth - 1].opener != opener) return;
    s->closed = s->open.at[depth - 1].keyword;
    s->open.len = depth - 1;
    if (opener == TOKEN_OPEN_BRACE) VEC_LAST(&s->open).is_past_pattern = false;
    if (s->open.len <= s->body_depth) s->body_depth = 0;
}

static bool begins_item(const Scanner *s, Token token) {
    bool is_item = token.kind == TOKEN_FN || token.kind == TOKEN_STRUCT || token.kind == TOKEN_ENUM ||
                   token.kind == TOKEN_IMPL || token.kind == TOKEN_INTERFACE || token.kind == TOKEN_CONST ||
                   token.kind == TOKEN_STATIC || token.kind == TOKEN_AT || token.kind == TOKEN_PUBLIC ||
                   token.kind == TOKEN_PRIVATE;
    if (!is_item) return false;
    uint32_t column = token.start - line_start(s->text, token.start);
    return column <= s->indentation && column == indentation_at(s->text, token.start);
}

// Outside bodies: notes where one begins. One that is an expression counts as opened by its `=>`.
static void scan_item(Scanner *s, Token token) {
    if (token.kind == TOKEN_SEMICOLON && VEC_LAST(&s->open).opener != TOKEN_OPEN_BRACKET) s->is_in_heading = false;
    if (!s->is_in_heading && (token.kind == TOKEN_FN || token.kind == TOKEN_DROP)) {
        s->is_in_heading = true;
        s->indentation = indentation_at(s->text, token.start);
    }
    if (token.kind == TOKEN_FAT_ARROW && s->is_in_heading) {
        s->is_in_heading = false;
        s->body_depth = s->open.len;
        push(s, (Opening){TOKEN_FAT_ARROW, ";", .callee = 0});
    }
}

static bool starts_line(const Scanner *s, Token token) {
    uint32_t at = token.start;
    while (at && char_is_blank(s->text.at[at - 1])) at--;
    return at && char_is_newline(s->text.at[at - 1]);
}

// A token that no parentheses can hold shows that the statement which opened them was left unfinished.
static void follow_statements(Scanner *s, Token token) {
    bool ends = token.kind == TOKEN_SEMICOLON;
    bool begins = token.kind == TOKEN_LET || token.kind == TOKEN_RETURN || token.kind == TOKEN_WHILE ||
                  token.kind == TOKEN_FOR || token.kind == TOKEN_USING;
    uint32_t depth = s->open.len;
    while ((ends || begins) && s->open.at[depth - 1].opener == TOKEN_OPEN_PAREN) depth--;
    Opening *block = &s->open.at[depth - 1];
    if (block->opener != TOKEN_OPEN_BRACE) return;
    if (depth < s->open.len) {
        if (!ends && !starts_line(s, token)) return;
        VEC_PUSH(s->arena, &s->broken, (Stretch){block->statement, ends ? token.end : token.start});
        s->open.len = depth;
        block->statement = token.start;
    }
    TokenKind before = s->before[0].kind;
    if (before == TOKEN_OPEN_BRACE || before == TOKEN_SEMICOLON ||
        (before == TOKEN_CLOSE_BRACE && starts_line(s, token)))
        block->statement = token.start;
}

static void scan_token(Scanner *s, Token token) {
    if (s->body_depth && begins_item(s, token)) s->open.len = s->body_depth, s->body_depth = 0;
    (s->body_depth ? follow_statements : scan_item)(s, token);
    Opening *top = &VEC_LAST(&s->open);
    switch (token.kind) {
    case TOKEN_OPEN_PAREN: open_parenthesis(s); break;
    case TOKEN_OPEN_BRACKET: push(s, (Opening){TOKEN_OPEN_BRACKET, "]", .callee = 0}); break;
    case TOKEN_OPEN_BRACE: open_brace(s); break;
    case TOKEN_CLOSE_PAREN: close_opening(s, TOKEN_OPEN_PAREN); break;
    case TOKEN_CLOSE_BRACKET: close_opening(s, TOKEN_OPEN_BRACKET); break;
    case TOKEN_CLOSE_BRACE: close_opening(s, TOKEN_OPEN_BRACE); break;
    case TOKEN_COMMA: top->commas++, top->is_past_pattern = false; break;
    case TOKEN_FAT_ARROW: top->is_past_pattern = true; break;
    case TOKEN_LESS:
        if (s->before[0].kind == TOKEN_NAME && s->before[1].kind != TOKEN_LESS)
            top->type_arguments = s->before[0].start;
        break;
    case TOKEN_SEMICOLON:
        if (top->opener == TOKEN_FAT_ARROW) close_opening(s, TOKEN_FAT_ARROW);
        break;
    default: break;
    }
    s->before[1] = s->before[0];
    s->before[0] = token;
}

// The offset after the `{` of the hole that holds the cursor, or 0.
static uint32_t find_hole(Str text, Token string, uint32_t cursor) {
    uint32_t hole = 0, depth = 0;
    for (uint32_t i = string.start; text.at[string.start] == '$' && i < cursor; i++) {
        if (!depth && (text.at[i] == '\\' || (text.at[i] == '{' && text.at[i + 1] == '{')))
            i++;
        else if (text.at[i] == '{' && depth++ == 0)
            hole = i + 1;
        else if (text.at[i] == '}' && depth)
            depth--;
    }
    return depth ? hole : 0;
}

// Scans up to the name under the cursor. Returns the offset from which the text is unread, or 0 if it is not code.
static uint32_t scan_to_cursor(Scanner *s, uint32_t cursor, Repair *repair) {
    uint32_t unread = 0;
    repair->name_start = cursor;
    for (uint32_t offset = 0;;) {
        Token token = lexer_next_with_comments(s->text, offset);
        bool is_comment = token.kind == TOKEN_COMMENT || token.kind == TOKEN_DOC_COMMENT;
        bool is_word = token.kind == TOKEN_NAME || token_is_keyword(token.kind);
        bool takes_end = is_word || token.kind == TOKEN_NUMBER || token.kind == TOKEN_OPEN_STRING ||
                         token.kind == TOKEN_OPEN_COMMENT || (is_comment && s->text.at[token.start + 1] == '/');
        offset = token.end;
        if (token.kind == TOKEN_END || token.start >= cursor) break;
        if (token.end < cursor || (token.end == cursor && !takes_end)) {
            if (!is_comment) scan_token(s, token);
        } else if (is_word) {
            repair->name_start = token.start;
            unread = unread ? unread : token.end;
            break;
        } else {
            offset = find_hole(s->text, token, cursor);
            if (!offset && !is_comment && token.kind != TOKEN_OPEN_COMMENT) repair->literal_start = token.start;
            if (!offset) return 0;
            unread = unread ? unread : token.end;
            push(s, (Opening){TOKEN_INTERPOLATED, "}\"", .callee = 0});
            s->before[0] = token;
        }
    }
    repair->is_code = true;
    return unread ? unread : cursor;
}

// Where the text goes on after the enclosing body, which may never be closed.
static uint32_t skip_body(const Scanner *s, uint32_t offset) {
    uint32_t depth = 0;
    for (uint32_t i = s->body_depth; i < s->open.len; i++) depth += s->open.at[i].opener == TOKEN_OPEN_BRACE;
    bool is_expression = s->open.at[s->body_depth].opener == TOKEN_FAT_ARROW;
    for (Token token; (token = lexer_next(s->text, offset)).kind != TOKEN_END; offset = token.end) {
        if (begins_item(s, token) || (token.kind == TOKEN_CLOSE_BRACE && depth == 0)) break;
        depth += (token.kind == TOKEN_OPEN_BRACE) - (token.kind == TOKEN_CLOSE_BRACE);
        if (depth == 0 && token.kind == (is_expression ? TOKEN_SEMICOLON : TOKEN_CLOSE_BRACE)) return token.end;
    }
    return offset;
}

static void close_body(const Scanner *s, Text *out) {
    for (uint32_t i = s->open.len; i-- > s->body_depth;) {
        const Opening *opening = &s->open.at[i];
        if (is_in_pattern(opening)) text_puts(out, " => {}");
        text_puts(out, opening->closer);
    }
}

// Closes the struct or impl around the body too, if the rest of the file does not.
static void close_owners(const Scanner *s, uint32_t rest, Text *out) {
    int64_t depth = 0;
    for (uint32_t i = 1; i < s->body_depth; i++) depth += s->open.at[i].opener == TOKEN_OPEN_BRACE;
    for (Token token; depth > 0 && (token = lexer_next(s->text, rest)).kind != TOKEN_END; rest = token.end)
        depth += (token.kind == TOKEN_OPEN_BRACE) - (token.kind == TOKEN_CLOSE_BRACE);
    if (depth > 0) text_repeat(out, '}', (size_t)depth);
}

static bool precedes_new_name(TokenKind kind) {
    return kind == TOKEN_LET || kind == TOKEN_VAR || kind == TOKEN_USING || kind == TOKEN_FN || kind == TOKEN_STRUCT ||
           kind == TOKEN_ENUM || kind == TOKEN_INTERFACE || kind == TOKEN_CONST || kind == TOKEN_TYPE;
}

Repair repair_at(Arena *arena, Str text, uint32_t cursor, bool keeps_name) {
    Scanner s = {.arena = arena, .text = text};
    Repair repair = {.text = text};
    push(&s, (Opening){TOKEN_END, "", .callee = 0});
    uint32_t unread = scan_to_cursor(&s, cursor, &repair);
    if (!repair.is_code) return repair;
    repair.is_in_body = s.body_depth != 0;
    repair.declares_name = precedes_new_name(s.before[0].kind);
    repair.follows_at = s.before[0].kind == TOKEN_AT;
    repair.follows_dot = s.before[0].kind == TOKEN_DOT;
    if (repair.follows_dot && s.before[1].kind == TOKEN_NAME)
        repair.qualifier = str_slice(text, s.before[1].start, s.before[1].end);
    for (uint32_t i = s.open.len; repair.is_in_body && i-- > s.body_depth && !repair.callee;) {
        repair.callee = s.open.at[i].callee;
        repair.argument = s.open.at[i].commas;
    }
    Text out = {0};
    text_append(&out, str_slice(text, 0, repair.name_start));
    for (uint32_t i = 0; i < s.broken.len; i++)
        for (uint32_t at = s.broken.at[i].start; at < s.broken.at[i].end; at++)
            if (!char_is_newline(out.at[at])) out.at[at] = ' ';
    Token name = lexer_next(text, repair.name_start);
    bool has_name = name.start == repair.name_start && (name.kind == TOKEN_NAME || name.kind == TOKEN_THIS);
    text_append(&out, keeps_name && has_name ? str_slice(text, name.start, name.end) : STR(REPAIR_PLACEHOLDER));
    uint32_t rest = repair.is_in_body ? skip_body(&s, unread) : unread;
    if (repair.is_in_body) close_body(&s, &out), close_owners(&s, rest, &out);
    for (uint32_t i = unread; i < rest; i++)
        if (char_is_newline(text.at[i])) text_char(&out, text.at[i]);
    text_append(&out, str_slice(text, rest, text.len));
    repair.text = text_finish(&out, arena);
    return repair;
}
