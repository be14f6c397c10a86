// A function's owners and borrows, drawn beside its source.
#include "tools/inspect/inspect.h"

static const char LEGEND[] =
    "o gets a value   | holds it   : holds it in part or on some paths   > moved   x destroyed\n"
    "e destroyed if the line exits   s shared borrow   m mutable borrow\n";

static bool is_drawn(const Binding *binding) {
    return binding->borrows.len || (!binding->is_copy && binding->type->kind != TYPE_REF);
}

// The last thing that happens on the line, else what holds at its start.
static char owner_mark(const Ownership *ownership, const Binding *binding, uint32_t line) {
    char mark = 0;
    for (uint32_t i = 0; i < binding->events.len; i++)
        if (event_line(ownership, &binding->events.at[i]) == line && !binding->events.at[i].is_overwrite)
            mark = binding->events.at[i].is_early ? 'e' : "o>x"[binding->events.at[i].kind];
    if (mark) return mark;
    uint8_t flags =
        binding_is_in_scope(ownership, binding, line) ? binding->states[line - ownership->first_line].flags : 0;
    return flags == MAY_BE_VALID ? '|' : flags & (MAY_BE_VALID | MAY_BE_PARTLY_MOVED) ? ':' : ' ';
}

static char borrow_mark(const Ownership *ownership, const Binding *binding, uint32_t line) {
    char mark = ' ';
    for (uint32_t i = 0; i < binding->borrows.len; i++) {
        const Borrowing *borrow = &binding->borrows.at[i];
        if (mark != 'm' &&
            (borrow_is_live(ownership, borrow, line) || ownership_line(ownership, borrow->span.start) == line))
            mark = borrow->is_mut ? 'm' : 's';
    }
    return mark;
}

static int column_width(const Binding *binding) { return strlen(binding->name) < 2 ? 2 : (int)strlen(binding->name); }

void inspect_timeline(Text *out, const Ownership *ownership, uint32_t line) {
    const Binding *bindings = ownership->bindings.at, *end = bindings + ownership->bindings.len;
    for (const Binding *binding = bindings; binding < end; binding++)
        if (is_drawn(binding)) text_printf(out, "%-*s ", column_width(binding), binding->name);
    while (out->len && out->at[out->len - 1] == ' ') out->len--;
    text_char(out, '\n');
    for (uint32_t row = ownership->first_line; row <= ownership->last_line; row++) {
        for (const Binding *binding = bindings; binding < end; binding++)
            if (is_drawn(binding))
                text_printf(out, "%c%-*c ", owner_mark(ownership, binding, row), column_width(binding) - 1,
                            borrow_mark(ownership, binding, row));
        Str source = source_text(ownership->source, source_line(ownership->source, row));
        text_printf(out, "%c%5u%s%.*s\n", row == line ? '*' : ' ', (unsigned)row, source.len ? "  " : "",
                    STR_ARG(source));
    }
    text_printf(out, "\n%s", LEGEND);
}
