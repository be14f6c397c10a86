// The line breaks that the grammar and the author decide, and the indentation that follows from any set of breaks.
#include "tools/format/layout.h"

static bool begins_element(const Layout *layout, uint32_t i) {
    const Word *word = &layout->words.at[i];
    const Group *group = &layout->groups.at[word->group];
    if (i == 0 || word->kind == TOKEN_END || word_opens(layout, i - 1)) return !word_closes(layout, i);
    if (group->is_block) return word->begins && word->begins != ROLE_FOLLOWS_ATTRIBUTE;
    return word[-1].kind == TOKEN_COMMA && !word_closes(layout, i);
}

static bool is_array(const Layout *layout, const Group *group) {
    return layout->words.at[group->opener].kind == TOKEN_OPEN_BRACKET;
}

// Braces around anything that takes several lines are broken too. Other brackets hug a block or a list inside them.
static void note_break_inside(Layout *layout, uint32_t index) {
    for (; index && !layout->groups.at[index].holds_break;
         index = layout->words.at[layout->groups.at[index].opener].group) {
        layout->groups.at[index].holds_break = true;
        if (layout->words.at[layout->groups.at[index].opener].kind == TOKEN_OPEN_BRACE)
            layout_break_group(layout, index);
    }
}

static void set_break(Layout *layout, uint32_t i) {
    if (!layout->words.at[i].breaks && i < layout->earliest) layout->earliest = i;
    layout->words.at[i].breaks = true;
}

// The rows of an array are the author's to choose, as in a table or a matrix.
static void break_one_group(Layout *layout, uint32_t index) {
    Group *group = &layout->groups.at[index];
    if (group->is_broken) return;
    group->is_broken = true;
    if (group->closer == group->opener + 1 && !layout->words.at[group->closer].must_break) return;
    set_break(layout, group->opener + 1);
    set_break(layout, group->closer);
    for (uint32_t i = group->opener + 1; i < group->closer && !is_array(layout, group); i++) {
        if (begins_element(layout, i)) set_break(layout, i);
        if (word_opens(layout, i)) i = layout->groups.at[layout->words.at[i].inner].closer;
    }
    note_break_inside(layout, index);
}

void layout_break_group(Layout *layout, uint32_t index) {
    if (layout->groups.at[index].is_broken) return;
    while (layout->groups.at[index].previous) index = layout->groups.at[index].previous;
    for (; index; index = layout->groups.at[index].next) break_one_group(layout, index);
}

void layout_break_before(Layout *layout, uint32_t i) {
    const Word *word = &layout->words.at[i];
    uint32_t group = word_closes(layout, i) ? word->inner : word->group;
    set_break(layout, i);
    if (word_closes(layout, i) || begins_element(layout, i)) layout_break_group(layout, group);
    note_break_inside(layout, group);
}

static bool is_assignment(const Word *word) {
    return word->kind == TOKEN_ASSIGN || word->kind == TOKEN_FAT_ARROW ||
           (word->kind > TOKEN_PLUS && (word->kind - TOKEN_PLUS) % 2 == 1);
}

static bool is_infix(const Word *word) {
    return word->role >= ROLE_BINARY || word->kind == TOKEN_PIPE || word->kind == TOKEN_PLUS;
}

// After a `}`, the parser takes `-`, `*` and `is` for operators only on the same line.
bool layout_may_continue_at(const Layout *layout, uint32_t i) {
    const Word *word = &layout->words.at[i];
    if (i == 0 || word_closes(layout, i) || word_opens(layout, i - 1)) return false;
    bool follows_brace = word[-1].kind == TOKEN_CLOSE_BRACE;
    if (is_infix(word))
        return !follows_brace || (word->kind != TOKEN_MINUS && word->kind != TOKEN_STAR && word->kind != TOKEN_NAME);
    if (word->kind == TOKEN_ELSE) return !follows_brace;
    if (word->kind == TOKEN_OPEN_BRACE) return false;
    return word->kind == TOKEN_DOT || word->kind == TOKEN_WHERE || word->begins == ROLE_FOLLOWS_ATTRIBUTE ||
           is_assignment(&word[-1]) || (word[-1].kind == TOKEN_COMMA && layout->groups.at[word->group].is_block);
}

// A break on the wrong side of an operator moves to the right one.
static void keep_authors_break(Layout *layout, uint32_t i) {
    const Word *word = &layout->words.at[i];
    bool is_edge = word_closes(layout, i) ? word->kind == TOKEN_CLOSE_BRACE && !word_opens(layout, i - 1)
                                          : begins_element(layout, i);
    if (is_edge || layout_may_continue_at(layout, i))
        layout_break_before(layout, i);
    else if ((is_infix(&word[-1]) || word[-1].kind == TOKEN_DOT) && layout_may_continue_at(layout, i - 1))
        layout_break_before(layout, i - 1);
    else if (is_assignment(word) && layout_may_continue_at(layout, i + 1))
        layout_break_before(layout, i + 1);
}

// A block may stay on one line if it has one statement, or only fields or arms.
static bool needs_own_line(const Layout *layout, const Word *word) {
    return word->begins == ROLE_BEGINS_ITEM || word->kind == TOKEN_END ||
           (word->begins == ROLE_BEGINS_STATEMENT && layout->groups.at[word->group].elements > 1);
}

void layout_choose_breaks(Layout *layout) {
    layout->words.at[0].breaks = true;
    for (uint32_t i = 1; i < layout->words.len; i++) {
        const Word *word = &layout->words.at[i];
        if (word->must_break || needs_own_line(layout, word))
            layout_break_before(layout, i);
        else if (word->had_newline)
            keep_authors_break(layout, i);
        if (word->spans_lines) note_break_inside(layout, word_closes(layout, i) ? word->inner : word->group);
    }
}

// Indentation.

uint32_t layout_element_indent(const Layout *layout, uint32_t index) {
    const Group *group = &layout->groups.at[index];
    return index ? layout->words.at[group->opener].indent + (group->is_broken ? INDENT_STEP : 0) : 0;
}

// The rest of a condition goes two steps in, to stand apart from the block below it.
static uint32_t continuation_indent(const Layout *layout, uint32_t i) {
    const Word *word = &layout->words.at[i];
    const Group *group = &layout->groups.at[word->group];
    uint32_t base = layout_element_indent(layout, word->group);
    if (begins_element(layout, i) || word->begins == ROLE_FOLLOWS_ATTRIBUTE || word->role == ROLE_ITEM_BODY)
        return base;
    if (word->kind == TOKEN_ELSE && word[-1].kind == TOKEN_CLOSE_BRACE) return word[-1].indent;
    bool is_condition = !group->is_broken && layout->words.at[group->closer + 1].kind == TOKEN_OPEN_BRACE;
    return base + (is_condition ? 2 * INDENT_STEP : INDENT_STEP);
}

void layout_indent(Layout *layout, uint32_t i) {
    Word *word = &layout->words.at[i];
    if (word_closes(layout, i))
        word->indent = layout->words.at[layout->groups.at[word->inner].opener].indent;
    else if (word->breaks)
        word->indent = continuation_indent(layout, i);
    else if (word->role == ROLE_ITEM_BODY && layout->groups.at[word->inner].is_broken)
        word->indent = layout_element_indent(layout, word->group);
    else
        word->indent = word[-1].indent;
}
