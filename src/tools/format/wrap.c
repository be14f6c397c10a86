// Lines that are too long: each is broken at the outermost place that reads well, until it fits or has no such place.
#include "tools/format/layout.h"

// How far into a line's brackets a break is looked for.
enum { DEPTHS_TRIED = 8 };

typedef struct {
    Layout *layout;
    Word *words;
    uint32_t first, end;
    VEC(uint32_t) columns; // where each word of the line ends
    uint32_t depth;        // of the words under consideration
} Line;

static uint32_t end_column(const Line *line, uint32_t i) { return line->columns.at[i - line->first]; }
static uint32_t width_between(const Line *line, uint32_t first, uint32_t last) {
    return end_column(line, last) - end_column(line, first) + line->words[first].width;
}
static const Group *group_of(const Line *line, uint32_t index) { return &line->layout->groups.at[index]; }
static bool is_considered(const Line *line, uint32_t i) {
    return group_of(line, line->words[i].group)->depth == line->depth;
}
static bool may_break(const Line *line, uint32_t i) {
    return is_considered(line, i) && layout_may_continue_at(line->layout, i);
}

// The group that this word opens, if it is flat and not empty; else NULL.
static const Group *flat_group_at(const Line *line, uint32_t i) {
    const Group *group = word_opens(line->layout, i) ? group_of(line, line->words[i].inner) : NULL;
    return group && !group->is_broken && group->elements > 0 ? group : NULL;
}

static bool break_block(Line *line) {
    for (uint32_t i = line->first; i < line->end; i++) {
        const Group *group = flat_group_at(line, i);
        if (!group || !group->is_block || !is_considered(line, i)) continue;
        layout_break_group(line->layout, line->words[i].inner);
        return true;
    }
    return false;
}

// Breaks before each word of this depth that `test` picks, if there are at least `least`.
static bool break_each(Line *line, bool (*test)(const Line *line, uint32_t i), uint32_t least) {
    uint32_t count = 0;
    for (uint32_t i = line->first + 1; i < line->end; i++) count += may_break(line, i) && test(line, i);
    for (uint32_t i = line->first + 1; count >= least && i < line->end; i++)
        if (may_break(line, i) && test(line, i)) layout_break_before(line->layout, i);
    return count >= least;
}

static bool follows_attribute(const Line *line, uint32_t i) { return line->words[i].begins == ROLE_FOLLOWS_ATTRIBUTE; }
static bool is_where(const Line *line, uint32_t i) { return line->words[i].kind == TOKEN_WHERE; }
static bool is_else(const Line *line, uint32_t i) {
    return line->words[i].kind == TOKEN_ELSE && line->words[i + 1].kind != TOKEN_OPEN_BRACE;
}

static bool links_chain(const Line *line, uint32_t i) {
    uint8_t before = line->words[i - 1].kind;
    return line->words[i].kind == TOKEN_DOT &&
           (before == TOKEN_CLOSE_PAREN || before == TOKEN_QUESTION || before == TOKEN_BANG);
}

// After `=>` or `=`, if all that follows then fits on one line, or the head of a function leaves little room.
static bool break_before_value(Line *line) {
    for (uint32_t i = line->first + 1; i < line->end; i++) {
        uint8_t before = line->words[i - 1].kind;
        if ((before != TOKEN_FAT_ARROW && before != TOKEN_ASSIGN) || !may_break(line, i)) continue;
        const Group *around = group_of(line, line->words[i].group);
        if (!around->is_broken || end_column(line, i - 1) > LINE_LIMIT) continue;
        uint32_t indent = layout_element_indent(line->layout, line->words[i].group) + INDENT_STEP;
        bool is_crowded = before == TOKEN_FAT_ARROW && end_column(line, i - 1) > LINE_LIMIT * 2 / 3;
        if (indent + width_between(line, i, line->end - 1) > LINE_LIMIT && !is_crowded) continue;
        layout_break_before(line->layout, i);
        return true;
    }
    return false;
}

static bool is_operator(const Line *line, uint32_t i, uint8_t role) {
    return may_break(line, i) && line->words[i].role == role &&
           (role != ROLE_NONE || line->words[i].kind == TOKEN_PIPE);
}

static bool is_row_start(const Line *line, uint32_t i, uint8_t role) {
    (void)role;
    return is_considered(line, i) && line->words[i - 1].kind == TOKEN_COMMA && !word_closes(line->layout, i) &&
           group_of(line, line->words[i].group)->is_broken;
}

// Breaks before as few of the words that `test` picks as keep each line within the limit.
static bool fill(Line *line, bool (*test)(const Line *line, uint32_t i, uint8_t role), uint8_t role, uint32_t step) {
    uint32_t start = line->first, indent = line->words[start].indent, candidate = 0;
    for (uint32_t i = line->first + 1; i < line->end; i++) {
        if (test(line, i, role)) candidate = i;
        if (candidate <= start || indent + width_between(line, start, i) <= LINE_LIMIT) continue;
        layout_break_before(line->layout, start = candidate);
        indent = layout_element_indent(line->layout, line->words[start].group) + step;
    }
    return start != line->first;
}

// At the loosest operator. Each alternative or condition gets a line; arithmetic and patterns fill theirs.
static bool break_operators(Line *line) {
    uint8_t loosest = UINT8_MAX;
    for (uint32_t i = line->first + 1; i < line->end; i++)
        if (line->words[i].role < loosest &&
            (line->words[i].role >= ROLE_BINARY || line->words[i].kind == TOKEN_PIPE) && may_break(line, i))
            loosest = line->words[i].role;
    if (loosest == UINT8_MAX) return false;
    if (loosest == ROLE_NONE || loosest >= ROLE_LOGICAL_LIMIT) return fill(line, is_operator, loosest, INDENT_STEP);
    for (uint32_t i = line->first + 1; i < line->end; i++)
        if (is_operator(line, i, loosest)) layout_break_before(line->layout, i);
    return true;
}

// The widest group of this depth, unless it has one element: that is better broken inside, and only as a last resort
// put on a line of its own.
static bool break_widest_list(Line *line, bool is_last_resort) {
    uint32_t widest = 0, widest_width = 0;
    for (uint32_t i = line->first; i < line->end; i++) {
        const Group *group = is_considered(line, i) ? flat_group_at(line, i) : NULL;
        uint32_t width = group ? width_between(line, i, group->closer < line->end ? group->closer : line->end - 1) : 0;
        if (line->words[i].role == ROLE_OPEN_ANGLE) width /= 3;
        if (width <= widest_width) continue;
        widest = i;
        widest_width = width;
    }
    if (widest_width == 0) return false;
    const Word *opener = &line->words[widest];
    bool is_single = group_of(line, opener->inner)->elements == 1 && opener->kind != TOKEN_OPEN_BRACE;
    if (is_single && !(is_last_resort && opener->indent + INDENT_STEP + widest_width <= LINE_LIMIT + 2 &&
                       end_column(line, widest) <= LINE_LIMIT && widest_width > 2 * INDENT_STEP))
        return false;
    layout_break_group(line->layout, opener->inner);
    return true;
}

static bool break_at_depth(Line *line) {
    return fill(line, is_row_start, ROLE_NONE, 0) || break_block(line) || break_each(line, follows_attribute, 1) ||
           break_before_value(line) || break_each(line, is_where, 1) || break_each(line, is_else, 1) ||
           break_operators(line) || break_each(line, links_chain, 2) || break_widest_list(line, false);
}

// A closure's block opens before the call around it does.
static bool break_inner_block(Line *line) {
    uint32_t outer = line->depth++;
    bool is_broken = false;
    for (uint32_t i = line->first + 1; !is_broken && i < line->end && end_column(line, i) <= LINE_LIMIT; i++) {
        const Group *group =
            line->words[i - 1].kind == TOKEN_FAT_ARROW && is_considered(line, i) ? flat_group_at(line, i) : NULL;
        is_broken = group && group->is_block && line->words[group->closer + 1].kind == TOKEN_CLOSE_PAREN;
        if (is_broken) layout_break_group(line->layout, line->words[i].inner);
    }
    line->depth = outer;
    return is_broken;
}

static bool break_line(Line *line) {
    uint32_t outermost = UINT32_MAX;
    for (uint32_t i = line->first; i < line->end; i++)
        if (group_of(line, line->words[i].group)->depth < outermost)
            outermost = group_of(line, line->words[i].group)->depth;
    line->depth = outermost;
    if (break_block(line) || break_inner_block(line)) return true;
    for (; line->depth < outermost + DEPTHS_TRIED; line->depth++)
        if (break_at_depth(line)) return true;
    for (line->depth = outermost; line->depth < outermost + DEPTHS_TRIED; line->depth++)
        if (break_widest_list(line, true)) return true;
    return false;
}

static void measure(Line *line) {
    Layout *layout = line->layout;
    uint32_t i = line->first, column = 0;
    line->columns.len = 0;
    do {
        const Word *word = &line->words[i];
        layout_indent(layout, i);
        column += (i == line->first ? word->indent : word->has_space) + word->width;
        VEC_PUSH(layout->arena, &line->columns, column);
    } while (++i < layout->words.len && !line->words[i].breaks);
    line->end = i;
}

// A line that starts far to the right gains nothing from being broken further.
void layout_wrap(Layout *layout) {
    Line line = {.layout = layout, .words = layout->words.at};
    while (line.first < layout->words.len) {
        measure(&line);
        layout->earliest = line.end;
        bool is_long = VEC_LAST(&line.columns) > LINE_LIMIT && line.words[line.first].indent < LINE_LIMIT * 2 / 3;
        if (!is_long || !break_line(&line)) {
            line.first = line.end;
            continue;
        }
        if (layout->earliest <= line.first) line.first = layout->earliest - 1;
        while (!line.words[line.first].breaks) line.first--;
    }
}
