#include "tools/analysis/ownership.h"
#include "safety/borrows.h"
#include "syntax/lexer.h"
#include "types/properties.h"

typedef struct {
    Arena *arena, *scratch;
    Borrows *borrows;
    const Timeline *line;
    const Body *body;
    Ownership *result;
    Binding **binding_of;  // by local; NULL if it has no name
    uint32_t *event_of;    // by use: the index of its event in its binding, plus one
    uint64_t *bit_of;      // by use that is a move
    const Use **next_move; // by use that writes a temporary: the move that carries the value on
    Point *line_points;    // by line: the first point of that line or of the next that has any, or 0
} Describer;

static uint32_t line_of(const Describer *d, uint32_t position) {
    bool is_inside = position >= d->result->span.start && position <= d->result->span.end;
    return is_inside ? source_locate(d->result->source, position).line : 0;
}

static const char *place_text(const Describer *d, PlaceId place) {
    return arena_printf(d->arena, "%s", describe_place(d->line, place));
}

// Events.

static void link_temporaries(Describer *d) {
    const Use **latest = ARENA_ARRAY(d->scratch, const Use *, d->body->locals.len);
    for (uint32_t i = d->line->uses.len; i-- > 0;) {
        const Use *use = &d->line->uses.at[i];
        if (use->local == NO_INDEX) continue;
        if (use->kind == USE_MOVE) latest[use->local] = use;
        if (use->kind == USE_WRITE) d->next_move[i] = latest[use->local];
    }
}

// Follows the value through temporaries, to a variable or a call.
static const char *move_target(const Describer *d, const Use *move) {
    while (move) {
        const Inst *inst = timeline_inst(d->line, move->point);
        if (inst->op == OP_CALL)
            return arena_printf(d->arena, "the call of `%s`",
                                decl_name(d->scratch, d->body->items.at[inst->detail].ref.decl));
        if (inst->op == OP_CALL_VALUE) return "a call";
        if (!inst->dest) break;
        const Place *root = &d->body->places.at[d->body->places.at[inst->dest].root];
        if (root->kind != PLACE_LOCAL || d->body->locals.at[root->index].kind != LOCAL_TEMPORARY)
            return place_text(d, inst->dest);
        move = d->next_move[d->line->first_use[move->point + 1] - 1];
    }
    return "a temporary";
}

static bool is_own_storage(const Body *body, PlaceId place) {
    for (; place; place = body->places.at[place].parent)
        if (body->places.at[place].kind == PLACE_DEREF) return false;
    return true;
}

static void add_event(Describer *d, uint32_t index, uint32_t *move_counts) {
    const Use *use = &d->line->uses.at[index];
    Binding *binding = use->local == NO_INDEX ? NULL : d->binding_of[use->local];
    if (!binding || (use->kind != USE_MOVE && use->kind != USE_DROP && use->kind != USE_WRITE)) return;
    if (!is_own_storage(d->body, use->place)) return;
    const Inst *inst = timeline_inst(d->line, use->point);
    Event event = {.kind = use->kind == USE_MOVE   ? EVENT_MOVE
                           : use->kind == USE_DROP ? EVENT_DROP
                                                   : EVENT_ASSIGN,
                   .span = use->span.end ? use->span : binding->span,
                   .place = place_text(d, use->place),
                   .is_whole = use->place == d->body->locals.at[use->local].place,
                   .is_overwrite = use->kind == USE_DROP && (inst->flags & INST_OVERWRITE)};
    if (use->kind == USE_MOVE) {
        event.target = move_target(d, use);
        d->bit_of[index] = move_bit(move_counts[use->local]++);
    }
    VEC_PUSH(d->arena, &binding->events, event);
    d->event_of[index] = binding->events.len;
}

// States.

static bool place_covers(const Body *body, PlaceId outer, PlaceId place) {
    while (place && place != outer) place = body->places.at[place].parent;
    return place != 0;
}

static BindingState state_after_write(const Describer *d, const Use *write, BindingState state) {
    if (write->place == d->body->locals.at[write->local].place) return (BindingState){0, MAY_BE_VALID};
    const Groups *uses = &d->borrows->uses_of;
    for (uint32_t i = uses->starts[write->local]; state.moves && i < uses->starts[write->local + 1]; i++)
        if (place_covers(d->body, write->place, d->line->uses.at[uses->items[i]].place))
            state.moves &= ~d->bit_of[uses->items[i]];
    // A literal is built in its variable field by field.
    if (!state.moves) state.flags = MAY_BE_VALID;
    return state;
}

static BindingState state_after(const Describer *d, uint32_t index, BindingState state) {
    const Use *use = &d->line->uses.at[index];
    if (!d->event_of[index]) return state;
    Event *event = &d->binding_of[use->local]->events.at[d->event_of[index] - 1];
    if (event->kind == EVENT_ASSIGN) return state_after_write(d, use, state);
    if (event->kind == EVENT_MOVE && event->is_whole) return (BindingState){d->bit_of[index], MAY_BE_MOVED};
    if (event->kind == EVENT_MOVE) return (BindingState){state.moves | d->bit_of[index], MAY_BE_PARTLY_MOVED};
    event->is_conditional = event->is_whole && state.flags != MAY_BE_VALID;
    return event->is_overwrite && !event->is_whole ? state : (BindingState){0, MAY_BE_DESTROYED};
}

// The state just before `until`, given the one at the start of its stretch or of the one that it follows.
static BindingState run_until(const Describer *d, LocalId local, Point from, Point until, BindingState state) {
    const Groups *uses = &d->borrows->uses_of;
    for (uint32_t i = first_use_from(d->borrows, uses, local, from); i < uses->starts[local + 1]; i++) {
        if (d->line->uses.at[uses->items[i]].point >= until) break;
        state = state_after(d, uses->items[i], state);
    }
    return state;
}

static void solve_states(const Describer *d, LocalId local) {
    ArenaMark mark = arena_mark(d->scratch);
    BindingState *entries = ARENA_ARRAY(d->scratch, BindingState, d->line->stretch_count);
    entries[0].flags = MAY_BE_UNSET_YET;
    for (bool changed = true; changed;) {
        changed = false;
        for (uint32_t i = 0; i < d->line->stretch_count; i++) {
            const Stretch *stretch = &d->line->stretches[i];
            BindingState exit = run_until(d, local, stretch->first, stretch->last + 1, entries[i]);
            for (uint32_t k = 0; k < stretch->successor_count; k++) {
                BindingState *next = &entries[stretch->successors[k]];
                changed |= stretch->successors[k] <= i && ((exit.moves & ~next->moves) || (exit.flags & ~next->flags));
                *next = (BindingState){next->moves | exit.moves, next->flags | exit.flags};
            }
        }
    }
    uint32_t count = d->result->last_line - d->result->first_line + 1;
    BindingState *states = d->binding_of[local]->states = ARENA_ARRAY(d->arena, BindingState, count);
    for (uint32_t i = 0; i < count && d->line_points[i]; i++) {
        uint32_t stretch = d->line->stretch_of[d->line_points[i]];
        states[i] = run_until(d, local, d->line->stretches[stretch].first, d->line_points[i], entries[stretch]);
    }
    arena_rewind(d->scratch, mark);
}

static void mark_early_drops(const Describer *d, Binding *binding) {
    uint32_t count = d->result->last_line - d->result->first_line + 1;
    for (uint32_t i = 0; i < binding->events.len; i++) {
        Event *drop = &binding->events.at[i];
        uint32_t next = line_of(d, drop->span.end - 1) + 1 - d->result->first_line;
        drop->is_early = drop->kind == EVENT_DROP && !drop->is_overwrite && drop->span.end < binding->scope_end &&
                         next < count && (binding->states[next].flags & (MAY_BE_VALID | MAY_BE_PARTLY_MOVED));
    }
}

// Lines.

static uint32_t line_of_point(const Describer *d, Point point) {
    const Inst *inst = timeline_inst(d->line, point);
    bool is_structure = inst->op == OP_NOP || (inst->op >= OP_BLOCK && inst->op <= OP_LABEL);
    bool is_at_end =
        inst->op == OP_RETIRE || inst->op == OP_RETURN || (inst->op == OP_DROP && !(inst->flags & INST_OVERWRITE));
    return is_structure || !inst->span.end ? 0 : line_of(d, is_at_end ? inst->span.end - 1 : inst->span.start);
}

static void find_line_points(Describer *d) {
    uint32_t count = d->result->last_line - d->result->first_line + 1;
    d->line_points = ARENA_ARRAY(d->scratch, Point, count);
    for (Point point = d->line->point_count; point-- > 1;) {
        uint32_t line = line_of_point(d, point);
        if (line) d->line_points[line - d->result->first_line] = point;
    }
    for (uint32_t i = count - 1; i-- > 0;)
        if (!d->line_points[i]) d->line_points[i] = d->line_points[i + 1];
}

static void add_borrow(const Describer *d, const Loan *loan) {
    Binding *binding = d->binding_of[loan->use->local];
    if (!binding) return;
    LoanExtent extent = loan_extent(d->borrows, loan);
    uint32_t count = d->result->last_line - d->result->first_line + 1;
    Borrowing borrow = {.span = loan->use->span,
                        .place = place_text(d, loan->use->place),
                        .is_mut = loan->use->kind == USE_BORROW_MUT,
                        .lines = bitset_new(d->arena, count)};
    for (uint32_t i = 0; i < count; i++)
        if (bitset_has(extent.points, d->line_points[i])) bitset_add(borrow.lines, i);
    if (bitset_next(borrow.lines, 0) == BITSET_END) return;
    for (Point point = 0; !extent.outlasts_body && (point = bitset_next(extent.points, point)) != BITSET_END; point++)
        if (line_of_point(d, point) > borrow.last_line) borrow.last_line = line_of_point(d, point);
    for (LocalId local = 0; (local = bitset_next(extent.holders, local)) != BITSET_END; local++)
        if (d->binding_of[local] && local != loan->use->local)
            VEC_PUSH(d->arena, &borrow.holders, d->binding_of[local]->name);
    VEC_PUSH(d->arena, &binding->borrows, borrow);
}

// The brace that ends the scope: of the block around a `let`, or of the block that follows any other pattern.
static uint32_t find_scope_end(const Ownership *ownership, const Binding *binding) {
    const SourceFile *source = ownership->source;
    bool is_declaration = false;
    int depth = 0;
    Token token = {.end = binding->span.end - source->base};
    while (!binding->is_parameter && (token = lexer_next(source->text, token.end)).kind != TOKEN_END &&
           source->base + token.end < ownership->span.end) {
        bool is_closer = token.kind == TOKEN_CLOSE_BRACE;
        if (depth == 0) is_declaration |= token.kind == TOKEN_ASSIGN || token.kind == TOKEN_SEMICOLON;
        if (is_closer && depth == (is_declaration ? 0 : 1)) return source->base + token.end;
        depth += (token.kind == TOKEN_OPEN_BRACE) - (is_closer && depth > 0);
    }
    return ownership->span.end;
}

static void describe_lines(Describer *d) {
    find_line_points(d);
    for (LocalId local = 0; local < d->body->locals.len; local++) {
        if (!d->binding_of[local]) continue;
        d->binding_of[local]->scope_end = find_scope_end(d->result, d->binding_of[local]);
        solve_states(d, local);
        mark_early_drops(d, d->binding_of[local]);
    }
    for (uint32_t i = 0; i < d->borrows->loans.len; i++) add_borrow(d, &d->borrows->loans.at[i]);
}

static void list_bindings(Describer *d) {
    Worker *worker = d->line->worker;
    VEC_RESERVE(d->arena, &d->result->bindings, d->body->locals.len);
    for (LocalId id = 0; id < d->body->locals.len; id++) {
        const Local *local = &d->body->locals.at[id];
        if (!local->name || !line_of(d, local->span.start)) continue;
        // The checker declares some variables of its own, as for `dalloc`.
        if (local->kind != LOCAL_PARAM && !str_is(source_text(d->result->source, local->span), local->name->text))
            continue;
        const Type *type = local_type(d->body, id);
        VEC_PUSH(d->arena, &d->result->bindings,
                 (Binding){local->name->text, local->span, type, local->kind == LOCAL_PARAM, type_is_copy(worker, type),
                           .needs_drop = type_needs_drop(worker, type)});
        d->binding_of[id] = &VEC_LAST(&d->result->bindings);
    }
}

static int compare_bindings(const void *left, const void *right) {
    uint32_t a = ((const Binding *)left)->span.start, b = ((const Binding *)right)->span.start;
    return (a > b) - (a < b);
}

Ownership *ownership_describe(Arena *arena, Borrows *borrows, OwnershipDetail detail) {
    const Timeline *line = borrows->line;
    const Decl *decl = line->body->decl;
    Arena *scratch = line->worker->scratch;
    Ownership *result = ARENA_NEW(arena, Ownership);
    *result = (Ownership){.decl = decl, .source = decl->file->source, .span = decl->span};
    if (decl->kind != DECL_CLOSURE && decl->ast) result->span.end = decl->ast->span.end;
    result->first_line = source_locate(result->source, result->span.start).line;
    result->last_line = source_locate(result->source, result->span.end).line;
    Describer d = {arena,
                   scratch,
                   borrows,
                   line,
                   line->body,
                   result,
                   .binding_of = ARENA_ARRAY(scratch, Binding *, line->body->locals.len),
                   .event_of = ARENA_ARRAY(scratch, uint32_t, line->uses.len),
                   .bit_of = ARENA_ARRAY(scratch, uint64_t, line->uses.len),
                   .next_move = ARENA_ARRAY(scratch, const Use *, line->uses.len)};
    list_bindings(&d);
    link_temporaries(&d);
    uint32_t *move_counts = ARENA_ARRAY(scratch, uint32_t, line->body->locals.len);
    for (uint32_t i = 0; i < line->uses.len; i++) add_event(&d, i, move_counts);
    if (detail == OWNERSHIP_LINES) describe_lines(&d);
    if (result->bindings.len) qsort(result->bindings.at, result->bindings.len, sizeof(Binding), compare_bindings);
    return result;
}
