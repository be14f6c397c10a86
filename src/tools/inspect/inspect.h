// `novac inspect`: what the checker knows about a function's variables at one line.
#ifndef NOVAC_TOOLS_INSPECT_INSPECT_H
#define NOVAC_TOOLS_INSPECT_INSPECT_H
#include "tools/analysis/ownership.h"

// The variable of this name that is in scope at the line, or NULL.
const Binding *inspect_find_binding(const Ownership *ownership, Str name, uint32_t line);

// One variable, just before the line runs.
void inspect_binding_text(Text *out, const Ownership *ownership, const Binding *binding, uint32_t line);
// The same for that variable, or for all that are in scope if it is NULL.
void inspect_json(Text *out, const Ownership *ownership, const Binding *binding, uint32_t line);
// The function's source, with a column beside it for each variable that is owned or borrowed.
void inspect_timeline(Text *out, const Ownership *ownership, uint32_t line);

static inline uint32_t ownership_line(const Ownership *ownership, uint32_t position) {
    return source_locate(ownership->source, position).line;
}
// A drop happens where its cause ends.
static inline uint32_t event_line(const Ownership *ownership, const Event *event) {
    return ownership_line(ownership, event->kind == EVENT_DROP ? event->span.end - 1 : event->span.start);
}
static inline bool binding_is_in_scope(const Ownership *ownership, const Binding *binding, uint32_t line) {
    return ownership_line(ownership, binding->span.start) <= line &&
           line <= ownership_line(ownership, binding->scope_end);
}
static inline bool borrow_is_live(const Ownership *ownership, const Borrowing *borrow, uint32_t line) {
    return line <= ownership->last_line && bitset_has(borrow->lines, line - ownership->first_line);
}

#endif
