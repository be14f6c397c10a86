// The states of parts along every path.
//
// Parts are solved 64 at a time, each word only over the stretches where its locals exist, so a long function of
// short-lived locals takes linear time.
#include "base/bitset.h"
#include "safety/moves.h"

typedef enum { EVENT_NEED, EVENT_DROP, EVENT_UNSET, EVENT_SET } EventKind;

typedef struct {
    uint64_t mask;
    uint32_t use;
    EventKind kind;
} Event;

typedef VEC(Event) Events;

typedef struct {
    uint64_t set, unset; // the parts that may be so
} State;

typedef struct {
    Moves *moves;
    State *exits;  // by stretch
    uint32_t base; // the part of bit 0
    Events events;
    uint32_t first, last; // stretches
    uint64_t guards;
} Word;

static uint32_t lowest_bit(uint64_t bits) { return bitset_next((Bitset){&bits, 1}, 0); }

static void add_events(Arena *arena, Events *words, PartRange range, uint32_t use, EventKind kind) {
    while (range.first < range.end) {
        uint32_t bit = range.first % 64,
                 count = range.end - range.first < 64 - bit ? range.end - range.first : 64 - bit;
        VEC_PUSH(arena, &words[range.first / 64], (Event){UINT64_MAX >> (64 - count) << bit, use, kind});
        range.first += count;
    }
}

static void record(const Word *word, const Event *event, State state) {
    Moves *m = word->moves;
    if (event->kind == EVENT_NEED && state.unset & event->mask && !m->missing[event->use]) {
        m->missing[event->use] = word->base + lowest_bit(state.unset & event->mask);
        m->has_missing = true;
    }
    if (event->kind != EVENT_DROP) return;
    PartRange range = m->effects[event->use].changes;
    if (!m->dropped[event->use]) m->dropped[event->use] = ARENA_ARRAY(m->arena, uint8_t, range.end - range.first);
    for (uint32_t part = range.first > word->base ? range.first : word->base;
         part < range.end && part < word->base + 64; part++) {
        uint32_t bit = part - word->base;
        m->dropped[event->use][part - range.first] =
            (uint8_t)((state.set >> bit & 1) * MAY_BE_SET | (state.unset >> bit & 1) * MAY_BE_UNSET);
    }
}

// Notes the guards among `set` as held by the calls and drops from `*next` up to `end`.
static void note_held(const Word *word, uint64_t set, Point *next, Point end) {
    Moves *m = word->moves;
    const Timeline *line = m->line;
    for (Point point = *next; set & word->guards && point < end; point++) {
        Op op = timeline_inst(line, point)->op;
        if (op != OP_CALL && op != OP_CALL_VALUE && op != OP_DROP && op != OP_PLACED) continue;
        for (uint64_t left = set & word->guards; left; left &= left - 1) {
            PlaceId place = m->parts.at[word->base + lowest_bit(left)].place;
            PointRange range = line->mentions[line->body->places.at[line->body->places.at[place].root].index];
            if (point >= range.first && point <= timeline_horizon(line, range))
                VEC_PUSH(m->arena, &m->held, (Held){line->inst_of[point], place});
        }
    }
    if (end > *next) *next = end;
}

static State state_on_entry(const Word *word, uint32_t index) {
    const Stretch *stretch = &word->moves->line->stretches[index];
    State state = {0, index ? 0 : UINT64_MAX};
    for (uint32_t i = 0; i < stretch->predecessor_count; i++) {
        uint32_t from = stretch->predecessors[i];
        State exit = from < word->first ? (State){0, UINT64_MAX} : word->exits[from];
        state = (State){state.set | exit.set, state.unset | exit.unset};
    }
    return state;
}

// Says whether what flows around some loop changed.
static bool sweep(const Word *word, bool records) {
    const Timeline *line = word->moves->line;
    const Event *event = word->events.at, *end = event + word->events.len;
    bool changed = false;
    for (uint32_t index = word->first; index <= word->last; index++) {
        const Stretch *stretch = &line->stretches[index];
        State state = state_on_entry(word, index);
        Point unseen = stretch->first;
        for (; event < end && line->uses.at[event->use].point <= stretch->last; event++) {
            if (records) {
                note_held(word, state.set, &unseen, line->uses.at[event->use].point + (event->kind == EVENT_SET));
                record(word, event, state);
            }
            if (event->kind == EVENT_SET) state = (State){state.set | event->mask, state.unset & ~event->mask};
            if (event->kind == EVENT_DROP || event->kind == EVENT_UNSET)
                state = (State){state.set & ~event->mask, state.unset | event->mask};
        }
        if (records) note_held(word, state.set, &unseen, stretch->last + 1);
        for (uint32_t i = 0; i < stretch->successor_count; i++)
            changed |= stretch->successors[i] <= index &&
                       (state.set != word->exits[index].set || state.unset != word->exits[index].unset);
        word->exits[index] = state;
    }
    return changed;
}

static void solve_word(Word *word) {
    const Moves *m = word->moves;
    const Timeline *line = m->line;
    word->first = line->stretch_of[line->uses.at[word->events.at[0].use].point];
    word->last = line->stretch_of[line->uses.at[VEC_LAST(&word->events).use].point];
    bool loops = false;
    for (uint32_t index = word->first; index <= word->last; index++) {
        word->exits[index] = (State){0};
        loops |= line->stretches[index].loop_end != 0;
        if (line->stretches[index].loop_end > word->last) word->last = line->stretches[index].loop_end;
    }
    for (uint32_t part = word->base ? word->base : 1; part < m->parts.len && part < word->base + 64; part++)
        if (part_may_own_guard(m, part)) word->guards |= (uint64_t)1 << part % 64;
    while (loops) loops = sweep(word, false);
    sweep(word, true);
}

void moves_solve(Moves *m) {
    const Timeline *line = m->line;
    uint32_t word_count = (m->parts.len + 63) / 64;
    Events *words = ARENA_ARRAY(m->arena, Events, word_count);
    for (uint32_t i = 0; i < line->uses.len; i++) {
        UseKind kind = line->uses.at[i].kind;
        add_events(m->arena, words, m->effects[i].needs, i, EVENT_NEED);
        add_events(m->arena, words, m->effects[i].changes, i,
                   kind == USE_WRITE  ? EVENT_SET
                   : kind == USE_DROP ? EVENT_DROP
                                      : EVENT_UNSET);
    }
    m->dropped = ARENA_ARRAY(m->arena, uint8_t *, line->uses.len);
    m->missing = ARENA_ARRAY(m->arena, uint32_t, line->uses.len);
    State *exits = ARENA_ARRAY(m->arena, State, line->stretch_count);
    for (uint32_t i = 0; i < word_count; i++)
        if (words[i].len) solve_word(&(Word){.moves = m, .exits = exits, .base = i * 64, .events = words[i]});
}
