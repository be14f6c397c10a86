// Diagnostics as data: where it went wrong, what caused it, and what to type.
//
// Each worker reports into its own Diags. They are merged and sorted at the end, so the output does not depend on
// scheduling. Messages begin in lower case, have no full stop, and put source text in `backquotes`.
#ifndef NOVAC_DIAG_DIAG_H
#define NOVAC_DIAG_DIAG_H
#include "diag/codes.h"
#include "diag/source.h"

typedef struct {
    Span span;
    const char *message;
} DiagLabel;

typedef struct {
    Span span;
    const char *text; // replaces the span
} DiagEdit;

typedef struct {
    const char *message;
    VEC(DiagEdit) edits;
    bool is_guess; // a person must confirm it
} DiagFix;

typedef struct Diag {
    DiagKind kind;
    Span span; // SPAN_NONE for a problem with the program as a whole
    const char *message;
    const char *primary; // shown under `span`; may be NULL
    VEC(DiagLabel) labels;
    VEC(const char *) notes;
    VEC(DiagFix) fixes;
    Arena *arena; // of the Diags that holds it
} Diag;

// A zeroed Diags is empty. It must not move while one of its diagnostics is being built.
typedef struct Diags {
    Arena arena;
    VEC(Diag *) list;
    uint32_t error_count, warning_count;
} Diags;

// Adds a diagnostic, with the severity that the table gives, and returns it for the functions below. All text is
// copied.
Diag *diag_report(Diags *diags, DiagKind kind, Span span, const char *format, ...) PRINTF_LIKE(4, 5);
Diag *diag_vreport(Diags *diags, DiagKind kind, Span span, const char *format, va_list args) PRINTF_LIKE(4, 0);

// Each of these does nothing when `diag` is NULL, which can stand for a suppressed diagnostic.

// The text under the main span.
void diag_primary(Diag *diag, const char *format, ...) PRINTF_LIKE(2, 3);
// Another place that is part of the story, in any file. Ignored if `span` is nowhere.
void diag_label(Diag *diag, Span span, const char *format, ...) PRINTF_LIKE(3, 4);
void diag_note(Diag *diag, const char *format, ...) PRINTF_LIKE(2, 3);
// Starts a fix that replaces `span`. An editor applies it unread, so offer one only when it is certain.
void diag_fix(Diag *diag, Span span, const char *replacement, const char *message);
// Adds an edit to the latest fix. Edits come in source order and do not overlap.
void diag_fix_edit(Diag *diag, Span span, const char *replacement);
// "Did you mean": a fix that replaces `span` with the suggestion's best candidate, if it has one.
void diag_suggest(Diag *diag, Span span, const Suggestion *suggestion);

// Forgets all but the first `count` diagnostics, as after an attempt that is abandoned.
void diags_truncate(Diags *diags, uint32_t count);
// Moves the diagnostics of `from` to the end of `into`, and leaves `from` empty.
void diags_merge(Diags *into, Diags *from);
// Sorts by position and removes those that repeat another's code, span and message.
void diags_sort(Diags *diags);
void diags_free(Diags *diags);

#endif
