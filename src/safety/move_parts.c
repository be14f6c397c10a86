// Which moves are possible at all, and which parts of locals they make worth tracking.
#include "nir/build.h"
#include "safety/moves.h"
#include "types/properties.h"

enum { BRIEF_POINTS = 256 }; // locals that live no longer are numbered together, so that their word is solved quickly

typedef struct {
    Moves moves;
    Builder builder;
    uint32_t place_count;
    bool *is_split;   // by place: something inside it is moved by itself
    bool *is_tracked; // by local
    PlaceId *emptied; // by use: what a move or drop leaves uninitialised, or 0
    Span reported;    // of the latest impossible move
} Finder;

static Diag *report_move(Finder *f, const Use *use, DiagKind kind, const char *reason) {
    const Timeline *line = f->moves.line;
    if (use->span.start >= f->reported.start && use->span.start < f->reported.end) return NULL;
    f->reported = use->span;
    const Type *type = place_type(line->body, use->place);
    Diag *diag =
        diag_report(line->worker->diags, kind, use->span, "cannot move %s%s", describe_place(line, use->place), reason);
    if (!type_is_copy(line->worker, type))
        diag_primary(diag, "`%s` is not Copy, so this moves it", type_name(f->moves.arena, type));
    return diag;
}

static bool refuse_step(Finder *f, const Use *use, const Place *step) {
    const Type *owner = place_type(f->builder.body, step->parent);
    if (step->kind == PLACE_DEREF || step->kind == PLACE_INDEX) {
        const Type *root = place_type(f->builder.body, step->root);
        bool is_capture =
            step->parent == step->root && root->kind == TYPE_REF && root->args.at[0]->kind == TYPE_CLOSURE;
        const char *reason = step->kind == PLACE_INDEX ? " out of a sequence by index"
                             : is_capture              ? " out of a closure that may be called again"
                                                       : " out from behind a reference";
        Diag *diag = report_move(f, use, DIAG_MOVE_THROUGH_REFERENCE, reason);
        diag_note(diag, "borrow it, clone it, or leave another value in its place with `replace` or `swap`");
        if (f->builder.body->places.at[use->place].kind == PLACE_PAYLOAD)
            diag_note(diag, "to bind what an enum holds by reference, match `borrow value` in place of `value`");
        return true;
    }
    if (step->kind == PLACE_OWNED || owner->kind != TYPE_ADT || !owner->decl->adt.drop) return false;
    const char *reason =
        arena_printf(f->moves.arena, " out of `%s`, which has a `drop` block", type_name(f->moves.arena, owner));
    Diag *diag = report_move(f, use, DIAG_MOVE_OUT_OF_DROP, reason);
    diag_label(diag, owner->decl->adt.drop->span, "this needs every field");
    diag_note(diag, "borrow it, or leave another value in its place with `replace`");
    return true;
}

static bool refuse_move(Finder *f, const Use *use) {
    const Body *body = f->builder.body;
    const Place *step = &body->places.at[use->place];
    if (body->places.at[step->root].kind == PLACE_CONST) return true;
    for (; step->parent; step = &body->places.at[step->parent])
        if (refuse_step(f, use, step)) return true;
    if (step->kind == PLACE_STATIC) {
        diag_note(report_move(f, use, DIAG_MOVE_THROUGH_REFERENCE, " out of a static"), "borrow it, or clone it");
        return true;
    }
    const Local *local = &body->locals.at[use->local];
    bool is_placed = local->name && !(local->flags & LOCAL_IN_PLACE);
    for (step = &body->places.at[use->place]; step->parent; step = &body->places.at[step->parent])
        is_placed |= step->kind == PLACE_OWNED;
    if (is_placed && type_is_pinned(f->builder.worker, place_type(body, use->place))) {
        diag_note(report_move(f, use, DIAG_PINNED_MOVED, ", which is pinned"),
                  "a pinned value stays at the address where it was placed; pass a reference to it");
        return true;
    }
    if (!(local->flags & LOCAL_FIXED)) return false;
    Diag *diag = report_move(f, use, DIAG_MOVE_OF_FIXED_BINDING, " out of a `using` or `stack` binding");
    diag_label(diag, local->span, "this keeps its value until the end of the block");
    diag_note(diag, "borrow it, or declare it with `let` or `var`");
    return true;
}

// The part that goes when `id` does: an enum is never split. Gives 0 if the local does not own the place.
static PlaceId split_down_to(Finder *f, PlaceId id) {
    const Place *places = f->builder.body->places.at;
    for (PlaceId step = id; places[step].parent; step = places[step].parent) {
        if (places[step].kind == PLACE_DEREF || places[step].kind == PLACE_INDEX) return 0;
        if (places[step].kind == PLACE_PAYLOAD) id = places[step].parent;
    }
    for (PlaceId step = places[id].parent; step; step = places[step].parent) f->is_split[step] = true;
    return id;
}

static void survey(Finder *f, uint32_t index) {
    const Timeline *line = f->moves.line;
    const Use *use = &line->uses.at[index];
    if (use->kind < USE_MOVE || use->kind == USE_WRITE) return;
    const Inst *inst = timeline_inst(line, use->point);
    if (use->kind == USE_MOVE && refuse_move(f, use)) return;
    bool is_named = line->body->locals.at[use->local].name != NULL;
    if (use->kind == USE_RETIRE) {
        f->is_tracked[use->local] |= inst->op == OP_DECLARE && is_named;
        return;
    }
    if (inst->flags & INST_DESTRUCTURE && inst->op != OP_FORGET) return;
    f->is_tracked[use->local] |= use->kind == USE_DROP || is_named;
    if (use->kind == USE_MOVE || !(inst->flags & INST_OVERWRITE)) f->emptied[index] = split_down_to(f, use->place);
}

static void add_part(Finder *f, PlaceId place) {
    Moves *m = &f->moves;
    uint32_t part = m->parts.len;
    VEC_PUSH(m->arena, &m->parts, (Part){.place = place});
    if (place < f->place_count) m->part_of[place] = part;
    if (place < f->place_count && f->is_split[place]) {
        const Type *type = place_type(f->builder.body, place);
        if (type_owned(f->builder.worker, type))
            add_part(f, nir_owned(&f->builder, place));
        else
            for (uint32_t i = 0, count = type_field_count(f->builder.worker, type, 0); i < count; i++)
                add_part(f, nir_field(&f->builder, place, i));
    }
    m->parts.at[part].end = m->parts.len;
}

static void add_locals(Finder *f, bool brief) {
    const Timeline *line = f->moves.line;
    for (LocalId local = 0; local < line->body->locals.len; local++) {
        PointRange range = line->mentions[local];
        if (range.first == NO_INDEX || (range.last - range.first <= BRIEF_POINTS) != brief) continue;
        const Type *type = local_type(line->body, local);
        if (f->is_tracked[local] || (type->kind > TYPE_POINTER && type_may_own_guard(line->worker, type)))
            add_part(f, line->body->locals.at[local].place);
    }
}

static PartRange whole(const Moves *m, uint32_t part) { return (PartRange){part, m->parts.at[part].end}; }

// The one part that must be there for `id` to be reached.
static PartRange enclosing(const Moves *m, PlaceId id) {
    const Place *places = m->line->body->places.at;
    do id = places[id].parent;
    while (id && !m->part_of[id]);
    return id ? (PartRange){m->part_of[id], m->part_of[id] + 1} : (PartRange){0};
}

static PartEffect effect_of(const Finder *f, uint32_t index) {
    const Moves *m = &f->moves;
    const Use *use = &m->line->uses.at[index];
    PartEffect effect = {0};
    if (use->local == NO_INDEX || !m->part_of[m->line->body->places.at[use->place].root]) return effect;
    uint32_t part = m->part_of[use->place];
    if (f->emptied[index])
        effect.changes = whole(m, m->part_of[f->emptied[index]]);
    else if (part && use->kind >= USE_DROP)
        effect.changes = whole(m, part);
    // What the compiler does with its temporaries needs no check.
    if (use->kind == USE_DROP || use->kind == USE_RETIRE || !m->line->body->locals.at[use->local].name) return effect;
    effect.needs = part && use->kind != USE_WRITE ? whole(m, part) : enclosing(m, use->place);
    return effect;
}

Moves moves_find_parts(Timeline *line) {
    Arena *arena = line->worker->scratch;
    Finder f = {.moves = {.line = line, .arena = arena}, .builder = {.worker = line->worker, .body = line->body}};
    f.place_count = line->body->places.len;
    f.is_split = ARENA_ARRAY(arena, bool, f.place_count);
    f.is_tracked = ARENA_ARRAY(arena, bool, line->body->locals.len);
    f.emptied = ARENA_ARRAY(arena, PlaceId, line->uses.len);
    for (uint32_t i = 0; i < line->uses.len; i++) survey(&f, i);

    f.moves.part_of = ARENA_ARRAY(arena, uint32_t, f.place_count);
    VEC_PUSH(arena, &f.moves.parts, (Part){0});
    add_locals(&f, true);
    add_locals(&f, false);
    if (f.moves.parts.len == 1) return f.moves;
    f.moves.effects = arena_alloc_raw(arena, line->uses.len * sizeof(PartEffect), _Alignof(PartEffect));
    for (uint32_t i = 0; i < line->uses.len; i++) f.moves.effects[i] = effect_of(&f, i);
    return f.moves;
}

bool part_may_own_guard(const Moves *moves, uint32_t part) {
    const Type *type = part_type(moves, part);
    if (part_is_leaf(moves, part)) return type_may_own_guard(moves->line->worker, type);
    return type->kind == TYPE_ADT && DECL_IS(type->decl, CONTEXT_ATOMIC);
}
