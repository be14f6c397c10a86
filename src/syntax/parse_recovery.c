// Going on after a syntax error, and finding the brace that is missing.
#include "syntax/parse_state.h"

static bool starts_statement(TokenKind kind) {
    return kind == TOKEN_LET || kind == TOKEN_VAR || kind == TOKEN_USING || kind == TOKEN_IF || kind == TOKEN_WHILE ||
           kind == TOKEN_FOR || kind == TOKEN_LOOP || kind == TOKEN_MATCH || kind == TOKEN_RETURN ||
           kind == TOKEN_DEFER;
}

static bool starts_item(TokenKind kind) {
    return kind == TOKEN_FN || kind == TOKEN_STRUCT || kind == TOKEN_ENUM || kind == TOKEN_INTERFACE ||
           kind == TOKEN_IMPL || kind == TOKEN_CONST || kind == TOKEN_STATIC || kind == TOKEN_TYPE ||
           kind == TOKEN_EXTERN || kind == TOKEN_AT || kind == TOKEN_PUBLIC || kind == TOKEN_PRIVATE ||
           kind == TOKEN_INTERNAL || kind == TOKEN_IMPORT || kind == TOKEN_DROP;
}

static bool at_next_element(const Parser *p, ResumePoint point) {
    if (point == RESUME_ARM || !parser_at_line_start(p)) return false;
    return point == RESUME_STATEMENT ? starts_statement(p->token.kind) : starts_item(p->token.kind);
}

// Whether the element ends with `last`, a token outside all braces that has just been consumed.
static bool ends_element(const Parser *p, TokenKind last, ResumePoint point, int brackets) {
    if (at(p, TOKEN_ELSE)) return false;
    if (last == TOKEN_OPEN_STRING) return point != RESUME_ITEM && !at(p, TOKEN_STRING);
    if (last == TOKEN_COMMA) return point == RESUME_ARM && brackets <= 0;
    if (last == TOKEN_SEMICOLON) return brackets <= 0 || parser_at_line_start(p);
    if (last != TOKEN_CLOSE_BRACE || brackets > 0) return false;
    return !at(p, TOKEN_SEMICOLON) && !at(p, TOKEN_COMMA) && !at(p, TOKEN_FAT_ARROW) && parser_at_line_start(p);
}

bool parser_resume(Parser *p, Token first, ResumePoint point) {
    if (!p->is_stopped || p->is_abandoned || p->is_guessing) return false;
    p->is_stopped = false;
    p->pending_operand = NULL;
    p->token = first;
    int braces = 0, brackets = 0;
    while (!at(p, TOKEN_END)) {
        Token token = p->token;
        bool is_past_error = token.start >= p->stopped_at;
        if (braces == 0 && token.start != first.start) {
            if (token.kind == TOKEN_CLOSE_BRACE && point != RESUME_ITEM) break;
            if (is_past_error && at_next_element(p, point)) break;
        }
        if (token.kind == TOKEN_OPEN_BRACE) braces++;
        if (token.kind == TOKEN_CLOSE_BRACE && braces > 0) braces--;
        if (braces == 0 && (token.kind == TOKEN_OPEN_PAREN || token.kind == TOKEN_OPEN_BRACKET)) brackets++;
        if (braces == 0 && (token.kind == TOKEN_CLOSE_PAREN || token.kind == TOKEN_CLOSE_BRACKET)) brackets--;
        advance(p);
        if (braces == 0 && is_past_error && ends_element(p, token.kind, point, brackets)) break;
    }
    if (at(p, TOKEN_END) && point != RESUME_ITEM) { // what is still open around the element is no new mistake
        p->is_stopped = true;
        p->stopped_at = p->token.start;
    }
    return true;
}

// An unbalanced file is judged by its indentation: a block should hold only lines that are indented further than the
// line that began it, and its `}` should line up with that line.

typedef struct {
    Token brace;
    uint32_t indent;
} OpenBlock;

typedef struct {
    OpenBlock open[AST_NESTING_LIMIT + 2];
    uint32_t depth;
    Token too_deep, open_token;       // each is TOKEN_END until one is found
    Token unclosed, unclosed_witness; // the first block that a line steps out of, and the start of that line
    Token indented_closer;            // the first `}` that is further in than its block began
    Token unopened_closer;
    int64_t balance;
} BraceSurvey;

static void note_first(Token *slot, Token token) {
    if (slot->kind == TOKEN_END) *slot = token;
}

static void survey_line(BraceSurvey *survey, Token first, uint32_t indent) {
    if (survey->depth == 0) return;
    const OpenBlock *block = &survey->open[survey->depth - 1];
    bool is_closer = first.kind == TOKEN_CLOSE_BRACE;
    if (is_closer && indent > block->indent) note_first(&survey->indented_closer, first);
    if (indent < block->indent || (indent == block->indent && !is_closer)) {
        note_first(&survey->unclosed, block->brace);
        note_first(&survey->unclosed_witness, first);
    }
}

static uint32_t indent_of(const Parser *p) {
    uint32_t start = p->token.start;
    while (start > 0 && char_is_blank(p->text.at[start - 1])) start--;
    return p->token.start - start;
}

static void survey_braces(Parser *p, BraceSurvey *survey) {
    uint32_t line_indent = 0, head_indent = 0; // a block's head may take several lines
    bool starts_head = true;
    for (parser_seek(p, 0); !at(p, TOKEN_END); advance(p)) {
        Token token = p->token;
        if (parser_at_line_start(p)) survey_line(survey, token, line_indent = indent_of(p));
        if (starts_head || line_indent < head_indent) head_indent = line_indent;
        starts_head =
            token.kind == TOKEN_SEMICOLON || token.kind == TOKEN_OPEN_BRACE || token.kind == TOKEN_CLOSE_BRACE;
        if (token.kind == TOKEN_OPEN_STRING || token.kind == TOKEN_OPEN_COMMENT) note_first(&survey->open_token, token);
        if (token.kind == TOKEN_OPEN_BRACE) {
            survey->balance++;
            if (survey->depth == COUNT_OF(survey->open))
                note_first(&survey->too_deep, token);
            else
                survey->open[survey->depth++] = (OpenBlock){token, head_indent};
        } else if (token.kind == TOKEN_CLOSE_BRACE) {
            survey->balance--;
            if (survey->depth == 0)
                note_first(&survey->unopened_closer, token);
            else
                survey->depth--;
        }
    }
}

static Token report_cause(Parser *p, const BraceSurvey *survey) {
    if (survey->open_token.kind != TOKEN_END) {
        p->token = survey->open_token;
        parser_expected(p, DIAG_EXPECTED_TOKEN, "`}`");
        return survey->open_token;
    }
    if (survey->too_deep.kind != TOKEN_END) {
        p->token = survey->too_deep;
        p->deepest = UINT32_MAX - 1;
        parser_wrap(p);
        return survey->too_deep;
    }
    if (survey->balance < 0) {
        bool is_indented =
            survey->indented_closer.kind != TOKEN_END && survey->indented_closer.start < survey->unopened_closer.start;
        Token closer = is_indented ? survey->indented_closer : survey->unopened_closer;
        Diag *diag = parser_fail(p, DIAG_EXPECTED_ITEM, token_span(p, closer), "this `}` has no `{` to close");
        if (is_indented)
            diag_label(diag, token_span(p, survey->unopened_closer),
                       "judging by the indentation, it leaves this one over");
        return closer;
    }
    if (survey->unclosed.kind == TOKEN_END) {
        Token brace = survey->open[survey->depth - 1].brace;
        diag_primary(parser_fail(p, DIAG_EXPECTED_TOKEN, token_span(p, brace), "this `{` is never closed"),
                     "the file ends before its `}`");
        return brace;
    }
    Diag *diag = parser_fail(p, DIAG_EXPECTED_TOKEN, token_span(p, survey->unclosed), "this `{` is never closed");
    diag_label(diag, token_span(p, survey->unclosed_witness),
               "judging by the indentation, its `}` belongs before this");
    return survey->unclosed;
}

uint32_t parser_report_unbalanced_braces(Parser *p) {
    BraceSurvey survey = {0};
    survey_braces(p, &survey);
    return survey.balance == 0 ? 0 : token_span(p, report_cause(p, &survey)).start;
}
