// One variable at one line, as text and as JSON.
#include "tools/inspect/inspect.h"

typedef struct {
    const char *key, *words;
} Phrase;

// What is reported, in both forms.
typedef struct {
    Phrase storage, state;
    VEC(const Event *) moves, drops;
    VEC(const Borrowing *) borrows;
} Report;

const Binding *inspect_find_binding(const Ownership *ownership, Str name, uint32_t line) {
    for (uint32_t i = ownership->bindings.len; i-- > 0;) {
        const Binding *binding = &ownership->bindings.at[i];
        if (str_is(name, binding->name) && binding_is_in_scope(ownership, binding, line)) return binding;
    }
    return NULL;
}

// The argument for a parameter that is bound by `Allocator`, or NULL.
static const Type *allocator_of(const Type *type) {
    const Generics *generics = &type->decl->generics;
    for (uint32_t i = 0; i < generics->predicates.len; i++) {
        const Type *subject = generics->predicates.at[i].subject.type, *bound = generics->predicates.at[i].bound.type;
        if (bound->decl && bound->decl->lang == LANG_ALLOCATOR && subject->kind == TYPE_PARAM)
            return type->args.at[subject->param->index];
    }
    return NULL;
}

static Phrase storage_of(Arena *arena, const Type *type) {
    if (type->kind == TYPE_REF) return (Phrase){"borrowed", "on the stack; what it refers to has another owner"};
    if (type_is_lang(type, LANG_GC)) return (Phrase){"gc", "on the stack; its contents are on the collected heap"};
    if (type_is_lang(type, LANG_WILD)) return (Phrase){"wild", "on the stack; it is wild, so the program must free it"};
    const Type *allocator = type->kind == TYPE_ADT ? allocator_of(type) : NULL;
    if (!allocator) return (Phrase){"stack", "on the stack"};
    return (Phrase){
        "heap", arena_printf(arena, "on the stack; its contents are in memory from `%s`", type_name(arena, allocator))};
}

static Phrase state_of(BindingState state) {
    if (!state.flags) return (Phrase){"unreachable", "no path reaches this line"};
    if (state.flags == MAY_BE_VALID) return (Phrase){"valid", "valid"};
    if (state.flags == MAY_BE_MOVED) return (Phrase){"moved", "moved"};
    if (state.flags == MAY_BE_PARTLY_MOVED) return (Phrase){"partly moved", "partly moved"};
    if (state.flags == MAY_BE_DESTROYED) return (Phrase){"destroyed", "destroyed"};
    if (!(state.flags & (MAY_BE_VALID | MAY_BE_PARTLY_MOVED)) && (state.flags & MAY_BE_UNSET_YET))
        return (Phrase){"unassigned", "not assigned yet"};
    if (state.moves) return (Phrase){"maybe moved", "moved on some paths"};
    return (Phrase){"maybe valid", "valid on some paths only"};
}

// On the line that declares it, the variable is described as the declaration leaves it.
static BindingState state_at(const Ownership *ownership, const Binding *binding, uint32_t line) {
    if (line != ownership_line(ownership, binding->span.start)) return binding->states[line - ownership->first_line];
    const Event *first = binding->events.at;
    bool is_initialised =
        binding->is_parameter || (first && first->kind == EVENT_ASSIGN && event_line(ownership, first) == line);
    return (BindingState){0, is_initialised ? MAY_BE_VALID : MAY_BE_UNSET_YET};
}

// A `match` moves its subject once in each arm.
static bool repeats_move(const Report *report, const Event *move) {
    for (uint32_t i = 0; i < report->moves.len; i++)
        if (report->moves.at[i]->span.start == move->span.start && strcmp(report->moves.at[i]->place, move->place) == 0)
            return true;
    return false;
}

static Report make_report(Arena *arena, const Ownership *ownership, const Binding *binding, uint32_t line) {
    BindingState state = state_at(ownership, binding, line);
    Report report = {storage_of(arena, binding->type), state_of(state), .moves = {0}};
    for (uint32_t i = 0, moves = 0; i < binding->events.len; i++) {
        const Event *event = &binding->events.at[i];
        if (event->kind == EVENT_MOVE && (state.moves & move_bit(moves++)) && !repeats_move(&report, event))
            VEC_PUSH(arena, &report.moves, event);
        if (event->kind == EVENT_DROP && event_line(ownership, event) >= line) VEC_PUSH(arena, &report.drops, event);
    }
    for (uint32_t i = 0; i < binding->borrows.len; i++)
        if (borrow_is_live(ownership, &binding->borrows.at[i], line))
            VEC_PUSH(arena, &report.borrows, &binding->borrows.at[i]);
    return report;
}

// Text.

static void write_borrow(Text *out, const Ownership *ownership, const Borrowing *borrow) {
    text_printf(out, "  borrowed   %s%s", borrow->place, borrow->is_mut ? ", mutably," : "");
    for (uint32_t i = 0; i < borrow->holders.len; i++)
        text_printf(out, "%s `%s`", i ? "," : " by", borrow->holders.at[i]);
    text_printf(out, " from line %u ", (unsigned)ownership_line(ownership, borrow->span.start));
    if (borrow->last_line)
        text_printf(out, "until line %u\n", (unsigned)borrow->last_line);
    else
        text_puts(out, "until after the function returns\n");
}

static void write_drops(Text *out, const Ownership *ownership, const Binding *binding, const Report *report) {
    for (uint32_t i = 0; i < report->drops.len; i++) {
        const Event *drop = report->drops.at[i];
        text_printf(out, "  destroyed  %s%sat line %u%s%s\n", drop->is_whole ? "" : drop->place,
                    drop->is_whole ? "" : " ", (unsigned)event_line(ownership, drop),
                    drop->is_overwrite ? ", by an assignment"
                    : drop->is_early   ? ", if it leaves there"
                                       : "",
                    drop->is_conditional ? ", if it still holds a value" : "");
    }
    if (!report->drops.len)
        text_printf(out, "  destroyed  %s\n",
                    binding->needs_drop ? "not by this function from here on"
                                        : "never: the type has nothing to destroy");
}

void inspect_binding_text(Text *out, const Ownership *ownership, const Binding *binding, uint32_t line) {
    Arena arena = {0};
    Report report = make_report(&arena, ownership, binding, line);
    text_printf(out, "%s: %s\n", binding->name, type_name(&arena, binding->type));
    text_printf(out, "  declared   at line %u%s\n", (unsigned)ownership_line(ownership, binding->span.start),
                binding->is_parameter ? ", as a parameter" : "");
    text_printf(out, "  Copy       %s\n  lives      %s\n", binding->is_copy ? "yes" : "no", report.storage.words);
    text_printf(out, "  state      %s\n", report.state.words);
    for (uint32_t i = 0; i < report.moves.len; i++)
        text_printf(out, "  moved      %s into %s at line %u\n", report.moves.at[i]->place, report.moves.at[i]->target,
                    (unsigned)event_line(ownership, report.moves.at[i]));
    for (uint32_t i = 0; i < report.borrows.len; i++) write_borrow(out, ownership, report.borrows.at[i]);
    if (!report.borrows.len) text_puts(out, "  borrowed   no\n");
    write_drops(out, ownership, binding, &report);
    arena_free(&arena);
}

// JSON.

static const char *json_bool(bool value) { return value ? "true" : "false"; }

// `key` carries the punctuation before it. Backquotes around the whole of a value are left out.
static void write_string(Text *out, const char *key, const char *value) {
    Str text = str_from(value);
    text_puts(out, key);
    text_json_string(out, text.len > 1 && value[0] == '`' ? str_slice(text, 1, text.len - 1) : text);
}

static void write_borrow_json(Text *out, const Ownership *ownership, const Borrowing *borrow) {
    write_string(out, "{\"place\": ", borrow->place);
    text_printf(out, ", \"mutable\": %s, \"holders\": [", json_bool(borrow->is_mut));
    for (uint32_t i = 0; i < borrow->holders.len; i++) write_string(out, i ? ", " : "", borrow->holders.at[i]);
    text_printf(out, "], \"line\": %u, \"until\": ", (unsigned)ownership_line(ownership, borrow->span.start));
    if (borrow->last_line)
        text_printf(out, "%u}", (unsigned)borrow->last_line);
    else
        text_puts(out, "null}");
}

static void write_event_json(Text *out, const Ownership *ownership, const Event *event, bool is_first) {
    write_string(out, is_first ? "{\"place\": " : ", {\"place\": ", event->place);
    if (event->kind == EVENT_MOVE)
        write_string(out, ", \"to\": ", event->target);
    else
        text_printf(out, ", \"conditional\": %s, \"overwritten\": %s", json_bool(event->is_conditional),
                    json_bool(event->is_overwrite));
    text_printf(out, ", \"line\": %u}", (unsigned)event_line(ownership, event));
}

static void write_binding_json(Text *out, Arena *arena, const Ownership *ownership, const Binding *binding,
                               uint32_t line) {
    Report report = make_report(arena, ownership, binding, line);
    write_string(out, "{\"name\": ", binding->name);
    write_string(out, ", \"type\": ", type_name(arena, binding->type));
    text_printf(out,
                ", \"line\": %u, \"parameter\": %s, \"copy\": %s, \"storage\": \"%s\", \"state\": \"%s\", \"moves\": [",
                (unsigned)ownership_line(ownership, binding->span.start), json_bool(binding->is_parameter),
                json_bool(binding->is_copy), report.storage.key, report.state.key);
    for (uint32_t i = 0; i < report.moves.len; i++) write_event_json(out, ownership, report.moves.at[i], i == 0);
    text_puts(out, "], \"borrows\": [");
    for (uint32_t i = 0; i < report.borrows.len; i++) {
        text_puts(out, i ? ", " : "");
        write_borrow_json(out, ownership, report.borrows.at[i]);
    }
    text_puts(out, "], \"drops\": [");
    for (uint32_t i = 0; i < report.drops.len; i++) write_event_json(out, ownership, report.drops.at[i], i == 0);
    text_puts(out, "]}");
}

void inspect_json(Text *out, const Ownership *ownership, const Binding *binding, uint32_t line) {
    Arena arena = {0};
    write_string(out, "{\"file\": ", ownership->source->path);
    write_string(out, ", \"function\": ", decl_name(&arena, ownership->decl));
    text_printf(out, ", \"line\": %u, \"bindings\": [", (unsigned)line);
    for (uint32_t i = 0, count = 0; i < ownership->bindings.len; i++) {
        const Binding *each = &ownership->bindings.at[i];
        if (binding ? each != binding : !binding_is_in_scope(ownership, each, line)) continue;
        text_puts(out, count++ ? ", " : "");
        write_binding_json(out, &arena, ownership, each, line);
    }
    text_puts(out, "]}\n");
    arena_free(&arena);
}
