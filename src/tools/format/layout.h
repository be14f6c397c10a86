// A file as the formatter sees it: words, the brackets that group them, and which words begin a line.
//
// The output depends only on the words and on that set of line breaks. Breaks come from the grammar, from the author
// where the style leaves a choice, and last from lines that are too long. Every break that the formatter adds is one
// that it would keep if an author had made it, which is why a second run changes nothing.
#ifndef NOVAC_TOOLS_FORMAT_LAYOUT_H
#define NOVAC_TOOLS_FORMAT_LAYOUT_H
#include "base/text.h"
#include "syntax/lexer.h"
#include "syntax/roles.h"

enum { LINE_LIMIT = 120, INDENT_STEP = 4 };

// A token other than a comment. Comments stay in the source, in the gap before a word.
typedef struct {
    uint32_t start, end;
    uint32_t group;             // the innermost one that it is in; a bracket belongs to the group around it
    uint32_t inner;             // of a bracket, the group that it opens or closes; else 0
    uint32_t indent;            // of the last line that began in its group, up to and including this word
    uint32_t width;             // with the comments that share its line before it
    uint8_t kind, role, begins; // a TokenKind, and the two halves of a Role
    bool had_newline, has_comments;
    bool must_break;  // a comment before it needs a line ending
    bool spans_lines; // a raw string or a comment does
    bool has_space, breaks;
} Word;

// A flat group has its brackets on the lines of its contents. A broken one has each element on a line of its own.
typedef struct {
    uint32_t opener, closer; // words
    uint32_t depth, elements;
    uint32_t previous, next; // the blocks of one `if … else`, which break together; 0 for none
    bool is_block;           // of statements, items or arms; otherwise commas separate its elements
    bool is_broken, holds_break;
} Group;

typedef struct {
    Arena *arena;
    Str text;
    VEC(Word) words;   // the last is TOKEN_END
    VEC(Group) groups; // the first is the file
    uint32_t earliest; // the first word that has been given a break since this was last reset
} Layout;

static inline bool word_opens(const Layout *layout, uint32_t i) {
    return layout->words.at[i].inner && layout->groups.at[layout->words.at[i].inner].opener == i;
}
static inline bool word_closes(const Layout *layout, uint32_t i) {
    return layout->words.at[i].inner && !word_opens(layout, i);
}

// words.c
Layout layout_read(Arena *arena, Str text, const uint8_t *roles);
bool layouts_read_the_same(const Layout *a, const Layout *b);
uint32_t first_line_width(Str text); // in characters
// The line endings from `start` up to `end`.
uint32_t count_newlines(Str text, uint32_t start, uint32_t end);

// breaks.c
void layout_choose_breaks(Layout *layout);
void layout_break_before(Layout *layout, uint32_t word);
void layout_break_group(Layout *layout, uint32_t group);
// Whether a statement, an item or an expression may go on to a new line before this word.
bool layout_may_continue_at(const Layout *layout, uint32_t word);
// Sets the word's `indent` from those of the words before it.
void layout_indent(Layout *layout, uint32_t word);
// Where the elements of the word's group begin.
uint32_t layout_element_indent(const Layout *layout, uint32_t group);

// wrap.c
void layout_wrap(Layout *layout);

#endif
