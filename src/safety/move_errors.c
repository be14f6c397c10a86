// Explains uses of what is not initialised, and leaks, by walking back to the use that caused them.
#include "safety/moves.h"
#include "types/properties.h"

enum { TRACE_LIMIT = 200, BRANCH_LIMIT = 3 }; // each trace may cross the whole body

typedef struct {
    const Use *cause;    // NULL if the path begins at the entry
    uint32_t stretch;    // where it begins
    uint32_t *towards;   // by stretch: the next on the path
    bool crosses_loop;   // it goes round a loop
    bool has_other_path; // on some path the part is in the other state
} Trace;

typedef struct {
    const Moves *moves;
    const Timeline *line;
    uint32_t traces;
    bool *is_blamed; // by use
    bool *is_told;   // by local: its missing assignment is reported
} Reporter;

static const Use *last_change(const Reporter *r, uint32_t part, uint32_t first, uint32_t end) {
    while (end-- > first) {
        PartRange range = r->moves->effects[end].changes;
        if (part >= range.first && part < range.end) return &r->line->uses.at[end];
    }
    return NULL;
}

// A shortest path to use `index` from one that leaves `part` initialised, or not.
static Trace trace_back(Reporter *r, uint32_t index, uint32_t part, bool initialised) {
    const Timeline *line = r->line;
    Arena *arena = r->moves->arena;
    uint32_t goal = line->stretch_of[line->uses.at[index].point], count = 1;
    uint32_t *queue = ARENA_ARRAY(arena, uint32_t, line->stretch_count + 1);
    Trace trace = {.stretch = NO_INDEX, .towards = ARENA_ARRAY(arena, uint32_t, line->stretch_count)};
    r->traces++;
    queue[0] = goal;
    for (uint32_t next = 0; next < count; next++) {
        const Stretch *stretch = &line->stretches[queue[next]];
        const Use *change =
            last_change(r, part, line->first_use[stretch->first], next ? line->first_use[stretch->last + 1] : index);
        if (change || queue[next] == 0) {
            bool fits = (change && change->kind == USE_WRITE) == initialised;
            trace.has_other_path |= !fits;
            if (fits && trace.stretch == NO_INDEX) {
                trace.cause = change;
                trace.stretch = next ? queue[next] : 0;
                trace.crosses_loop = change && change >= &line->uses.at[index];
            }
            continue;
        }
        for (uint32_t i = 0; i < stretch->predecessor_count; i++) {
            uint32_t from = stretch->predecessors[i];
            if (trace.towards[from]) continue;
            trace.towards[from] = queue[next];
            queue[count++] = from;
        }
    }
    return trace;
}

static void report_unassigned(Reporter *r, const Use *use, Trace trace) {
    if (r->is_told[use->local]) return;
    r->is_told[use->local] = true;
    const Local *local = &r->line->body->locals.at[use->local];
    const char *name = describe_place(r->line, local->place);
    Diag *diag = diag_report(r->line->worker->diags, DIAG_READ_BEFORE_ASSIGNMENT, use->span,
                             "%s is used before it is assigned", name);
    diag_primary(diag, trace.has_other_path ? "on some path it has no value here" : "it has no value here");
    diag_label(diag, local->span, "declared here without a value");
    if (use->kind == USE_WRITE) diag_note(diag, "assign all of %s before a part of it", name);
}

static const char *verb_of(const Use *use) {
    return use->kind == USE_WRITE                                   ? "assigned to"
           : use->kind == USE_BORROW || use->kind == USE_BORROW_MUT ? "borrowed"
                                                                    : "used";
}

static void report_missing(Reporter *r, uint32_t index) {
    const Timeline *line = r->line;
    const Use *use = &line->uses.at[index];
    Trace trace = trace_back(r, index, r->moves->missing[index], false);
    const Use *move = trace.cause;
    if (!move || move->kind == USE_RETIRE) {
        report_unassigned(r, use, trace);
        return;
    }
    bool *blamed = &r->is_blamed[move - line->uses.at], repeats = *blamed;
    *blamed = r->is_blamed[index] = true;
    if (repeats) return;
    const char *moved = describe_place(line, move->place), *used = describe_place(line, use->place);
    bool is_partial = r->moves->missing[index] != r->moves->effects[index].needs.first;
    Diag *diag = diag_report(line->worker->diags, DIAG_USE_AFTER_MOVE, use->span, "%s is %s after %s was moved", used,
                             verb_of(use), strcmp(moved, used) ? moved : "it");
    const char *when = trace.crosses_loop     ? ", in an earlier round of the loop"
                       : trace.has_other_path ? ", on some path"
                                              : "";
    if (move->span.start == use->span.start && trace.crosses_loop) {
        diag_primary(diag, "moved here%s", when);
    } else {
        diag_primary(diag, "%s here after the %smove", verb_of(use), is_partial ? "partial " : "");
        diag_label(diag, move->span, "moved here%s", when);
    }
    const Type *type = place_type(line->body, move->place);
    if (!type_is_copy(line->worker, type))
        diag_note(diag, "`%s` is not Copy, so using it by value moves it; borrow it there, or assign %s again",
                  type_name(r->moves->arena, type), moved);
}

static bool has_linear_field(const Moves *m, uint32_t part) {
    for (uint32_t inner = part + 1; inner < m->parts.at[part].end; inner = m->parts.at[inner].end)
        if (type_is_linear(m->line->worker, part_type(m, inner))) return true;
    return false;
}

// A part that the drop may find initialised and must not destroy, or 0.
static uint32_t leaked_part(const Moves *m, uint32_t index) {
    PartRange range = m->effects[index].changes;
    for (uint32_t part = range.first; part < range.end; part++) {
        if (!(m->dropped[index][part - range.first] & MAY_BE_SET)) continue;
        if (type_is_linear(m->line->worker, part_type(m, part)) && !has_linear_field(m, part)) return part;
    }
    return 0;
}

// An exit may jump into the cleanup of an earlier one, so the one that leaks is the path's first jump from further on.
static Span exit_taken(const Reporter *r, const Use *drop, const Trace *trace) {
    const Timeline *line = r->line;
    Span exit = drop->span;
    for (uint32_t at = trace->stretch; at && at != line->stretch_of[drop->point]; at = trace->towards[at]) {
        const Inst *last = timeline_inst(line, line->stretches[at].last);
        if (trace->towards[at] <= at)
            exit = drop->span;
        else if (last->op == OP_GOTO && exit.start == drop->span.start && last->span.start > exit.start)
            exit = last->span;
    }
    return exit;
}

static void label_branches(const Reporter *r, Diag *diag, const Use *drop, const Trace *trace) {
    const Timeline *line = r->line;
    uint32_t recent[BRANCH_LIMIT], count = 0;
    for (uint32_t at = trace->stretch; at && at != line->stretch_of[drop->point]; at = trace->towards[at]) {
        const Inst *branch = timeline_inst(line, line->stretches[at].last);
        if (branch->op != OP_IF) continue;
        Span span = inst_operands(line->body, branch)->span;
        if (span.end <= diag->span.start || span.start >= diag->span.end) recent[count++ % BRANCH_LIMIT] = at;
    }
    for (uint32_t i = count > BRANCH_LIMIT ? count - BRANCH_LIMIT : 0; i < count; i++) {
        const Stretch *stretch = &line->stretches[recent[i % BRANCH_LIMIT]];
        const Inst *branch = timeline_inst(line, stretch->last);
        bool taken = trace->towards[recent[i % BRANCH_LIMIT]] == stretch->successors[0];
        diag_label(diag, inst_operands(line->body, branch)->span, "on the path where this %s",
                   taken != ((branch->flags & INST_NEGATED) != 0) ? "holds" : "does not hold");
    }
}

static void report_leak(Reporter *r, uint32_t index, uint32_t part) {
    const Timeline *line = r->line;
    const Use *drop = &line->uses.at[index];
    Trace trace = part ? trace_back(r, index, part, true) : (Trace){0};
    if (trace.stretch == NO_INDEX) trace.stretch = 0;
    if (trace.cause && r->is_blamed[trace.cause - line->uses.at]) return;
    if (trace.cause) r->is_blamed[trace.cause - line->uses.at] = true;
    PlaceId place = part ? r->moves->parts.at[part].place : drop->place;
    const Type *type = place_type(line->body, place);
    bool overwrites = timeline_inst(line, drop->point)->flags & INST_OVERWRITE;
    const Local *local = &line->body->locals.at[drop->local];
    Span span = overwrites ? drop->span : local->name || !trace.cause ? exit_taken(r, drop, &trace) : trace.cause->span;
    Diag *diag =
        diag_report(line->worker->diags, DIAG_LINEAR_LEAKED, span, "%s is leaked", describe_place(line, place));
    diag_primary(diag, overwrites    ? "this overwrites a value that was not consumed"
                       : local->name ? "this leaves its scope before it is consumed"
                                     : "nothing consumes this value on some path");
    if (trace.cause && local->name) diag_label(diag, trace.cause->span, "it gets its value here");
    label_branches(r, diag, drop, &trace);
    const Type *linear = type_blame(line->worker, type, BOUND_MAYBE_LINEAR);
    diag_note(diag, "`%s` is linear, so it is never destroyed implicitly: %s", type_name(r->moves->arena, linear),
              type_is_lang(linear, LANG_WILD) ? "free it with `dalloc`, usually under `defer`, or move it on"
                                              : "move it on, or take it apart, on every path");
}

void moves_report(const Moves *m) {
    const Timeline *line = m->line;
    Reporter r = {m, line, 0, ARENA_ARRAY(m->arena, bool, line->uses.len),
                  ARENA_ARRAY(m->arena, bool, line->body->locals.len)};
    for (uint32_t i = 0; i < line->uses.len && r.traces < TRACE_LIMIT; i++) {
        const Use *use = &line->uses.at[i];
        if (m->has_missing && m->missing[i]) report_missing(&r, i);
        if (use->kind != USE_DROP || !type_is_linear(line->worker, place_type(line->body, use->place))) continue;
        uint32_t part = m->dropped && m->dropped[i] ? leaked_part(m, i) : 0;
        if (part || !m->dropped || !m->dropped[i]) report_leak(&r, i, part);
    }
}
