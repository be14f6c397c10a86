// Reads a file into words and groups, and decides where spaces go.
#include "tools/format/layout.h"

uint32_t count_newlines(Str text, uint32_t start, uint32_t end) {
    uint32_t count = 0;
    for (uint32_t i = start; i < end; i++)
        count += text.at[i] == '\n' || (text.at[i] == '\r' && text.at[i + 1] != '\n');
    return count;
}

uint32_t first_line_width(Str text) {
    uint32_t width = 0;
    for (size_t i = 0; i < text.len && !char_is_newline(text.at[i]); i++) width += (text.at[i] & 0xc0) != 0x80;
    return width;
}

static uint32_t width_of(Str text, Token token, bool *spans_lines) {
    if (token.kind == TOKEN_NAME || token.kind >= TOKEN_AS) return token.end - token.start;
    *spans_lines |= count_newlines(text, token.start, token.end) > 0;
    return first_line_width(str_slice(text, token.start, token.end));
}

static bool is_comment(Token token) { return token.kind == TOKEN_COMMENT || token.kind == TOKEN_DOC_COMMENT; }

static Word read_word(Str text, const uint8_t *roles, uint32_t offset) {
    Word word = {0};
    Token token;
    for (;; offset = token.end) {
        token = lexer_next_with_comments(text, offset);
        bool has_newline = count_newlines(text, offset, token.start) > 0;
        word.had_newline |= has_newline;
        if (!is_comment(token)) break;
        word.has_comments = true;
        word.must_break |= has_newline || text.at[token.start + 1] == '/';
        word.width += width_of(text, token, &word.spans_lines) + 1;
    }
    word.role = roles[token.start] & ROLE_MASK;
    word.begins = roles[token.start] & ROLE_BEGINS_MASK;
    if (word.role == ROLE_CLOSE_ANGLE) token = (Token){TOKEN_GREATER, token.start, token.start + 1};
    if (token.kind == TOKEN_QUESTION && word.role == ROLE_BINARY) token.end++;
    word.kind = (uint8_t)token.kind;
    word.start = token.start;
    word.end = token.end;
    word.width = (word.must_break ? 0 : word.width) + width_of(text, token, &word.spans_lines);
    return word;
}

static bool is_range(const Word *word) { return word->kind == TOKEN_DOT_DOT || word->kind == TOKEN_DOT_DOT_EQUAL; }

static bool binds_to_next(const Word *word) {
    switch (word->kind) {
    case TOKEN_OPEN_PAREN:
    case TOKEN_OPEN_BRACKET:
    case TOKEN_DOT:
    case TOKEN_AT:
    case TOKEN_TILDE: return true;
    case TOKEN_MINUS:
    case TOKEN_STAR: return word->role < ROLE_BINARY;
    case TOKEN_BANG:
    case TOKEN_QUESTION: return word->role == ROLE_PREFIX;
    default: return word->role == ROLE_OPEN_ANGLE;
    }
}

static bool binds_to_previous(const Word *previous, const Word *word) {
    switch (word->kind) {
    case TOKEN_CLOSE_PAREN:
    case TOKEN_CLOSE_BRACKET:
    case TOKEN_COMMA:
    case TOKEN_SEMICOLON:
    case TOKEN_COLON:
    case TOKEN_DOT: return true;
    case TOKEN_CLOSE_BRACE: return previous->kind == TOKEN_OPEN_BRACE;
    case TOKEN_BANG:
    case TOKEN_QUESTION: return word->role == ROLE_NONE;
    case TOKEN_OPEN_PAREN:
        if (previous->kind == TOKEN_FN || previous->role == ROLE_CLOSE_ANGLE) return true;
        return word->role == ROLE_APPLY || (previous->kind == TOKEN_NAME && previous->role == ROLE_NONE);
    default: return word->role == ROLE_APPLY || word->role == ROLE_OPEN_ANGLE || word->role == ROLE_CLOSE_ANGLE;
    }
}

// Without a space, `t.0 .1` would hold a float, and `x? ? - 1` the operator `??`.
static bool would_fuse(Str text, const Word *previous, const Word *word) {
    if (previous->end == word->start) return false;
    if (previous->kind == TOKEN_QUESTION) return word->kind == TOKEN_QUESTION;
    return previous->kind == TOKEN_NUMBER && word->kind == TOKEN_DOT &&
           lexer_next(text, word->end).kind == TOKEN_NUMBER;
}

static bool needs_space(Str text, const Word *previous, const Word *word) {
    if (would_fuse(text, previous, word) || (word->begins && word->begins != ROLE_FOLLOWS_ATTRIBUTE)) return true;
    if (binds_to_next(previous) || binds_to_previous(previous, word)) return false;
    if (is_range(previous)) return word->kind == TOKEN_CLOSE_BRACE;
    return !is_range(word) || previous->kind == TOKEN_COMMA || previous->kind == TOKEN_OPEN_BRACE;
}

static bool is_opener(const Word *word) {
    return word->kind == TOKEN_OPEN_PAREN || word->kind == TOKEN_OPEN_BRACKET || word->kind == TOKEN_OPEN_BRACE ||
           word->role == ROLE_OPEN_ANGLE;
}

static bool is_closer(const Word *word) {
    return word->kind == TOKEN_CLOSE_PAREN || word->kind == TOKEN_CLOSE_BRACKET || word->kind == TOKEN_CLOSE_BRACE ||
           word->role == ROLE_CLOSE_ANGLE;
}

// The block before this one in `{ … } else { … }` or `{ … } else if (…) { … }`, or 0.
static uint32_t previous_branch(const Layout *layout, uint32_t opener) {
    const Word *words = layout->words.at;
    uint32_t at = opener;
    if (at > 0 && words[at - 1].kind == TOKEN_CLOSE_PAREN) {
        at = layout->groups.at[words[at - 1].inner].opener;
        if (at == 0 || words[--at].kind != TOKEN_IF) return 0;
    }
    return at >= 2 && words[at - 1].kind == TOKEN_ELSE && words[at - 2].kind == TOKEN_CLOSE_BRACE ? words[at - 2].inner
                                                                                                  : 0;
}

static uint32_t open_group(Layout *layout, const Word *word, uint32_t index) {
    Group group = {.opener = index, .depth = layout->groups.at[word->group].depth + 1};
    if (word->kind == TOKEN_OPEN_BRACE) group.previous = previous_branch(layout, index);
    if (group.previous && !layout->groups.at[group.previous].is_block && layout->groups.at[group.previous].elements)
        group.previous = 0;
    if (group.previous) layout->groups.at[group.previous].next = layout->groups.len;
    VEC_PUSH(layout->arena, &layout->groups, group);
    return layout->groups.len - 1;
}

static void count_element(Layout *layout, const Word *word, uint32_t index) {
    Group *group = &layout->groups.at[word->group];
    bool begins = word->begins && word->begins != ROLE_FOLLOWS_ATTRIBUTE;
    if (begins && !group->is_block) group->elements = 0;
    group->is_block |= begins;
    group->elements +=
        group->is_block ? begins : index == group->opener + 1 || layout->words.at[index - 1].kind == TOKEN_COMMA;
}

Layout layout_read(Arena *arena, Str text, const uint8_t *roles) {
    Layout layout = {.arena = arena, .text = text};
    VEC_RESERVE(arena, &layout.words, text.len / 3 + 1);
    VEC_PUSH(arena, &layout.groups, (Group){.is_block = true, .is_broken = true});
    for (uint32_t index = 0, current = 0, offset = 0;; index++) {
        Word word = read_word(text, roles, offset);
        word.has_space = index > 0 && needs_space(text, &layout.words.at[index - 1], &word);
        word.group = current;
        if (is_closer(&word)) {
            layout.groups.at[current].closer = index;
            word.inner = current;
            word.group = current = layout.words.at[layout.groups.at[current].opener].group;
        } else {
            count_element(&layout, &word, index);
            if (is_opener(&word)) word.inner = current = open_group(&layout, &word, index);
        }
        VEC_PUSH(arena, &layout.words, word);
        if (word.kind == TOKEN_END) return layout;
        offset = word.end;
    }
}

static Str token_text(Str text, Token token) { return str_trim(str_slice(text, token.start, token.end)); }

static bool comments_match(const Layout *a, const Layout *b, uint32_t i) {
    Token in_a = {.end = i ? a->words.at[i - 1].end : 0}, in_b = {.end = i ? b->words.at[i - 1].end : 0};
    for (;;) {
        in_a = lexer_next_with_comments(a->text, in_a.end);
        in_b = lexer_next_with_comments(b->text, in_b.end);
        if (!is_comment(in_a) || !is_comment(in_b)) return is_comment(in_a) == is_comment(in_b);
        if (!str_equal(token_text(a->text, in_a), token_text(b->text, in_b))) return false;
    }
}

bool layouts_read_the_same(const Layout *a, const Layout *b) {
    if (a->words.len != b->words.len) return false;
    for (uint32_t i = 0; i < a->words.len; i++) {
        const Word *x = &a->words.at[i], *y = &b->words.at[i];
        if (x->role != y->role || x->begins != y->begins ||
            !str_equal(str_slice(a->text, x->start, x->end), str_slice(b->text, y->start, y->end)))
            return false;
        if ((x->has_comments || y->has_comments) && !comments_match(a, b, i)) return false;
    }
    return true;
}
