// The cycle collector behind `Gc`: trial deletion over one thread's objects.
//
// An object whose count falls without reaching zero is a suspect. A collection subtracts the references among
// all that the suspects reach; whatever still has a count is held from outside and rescues what it reaches, and
// the rest is garbage. An object that is left out of a trial, because it is under a guard or the list cannot
// grow, counts as outside, so running out of memory can only leave garbage uncollected.
#ifndef NV_EMBEDDED
#include "nova/gc.h"

#include "nova/rt.h"
#endif

#include <stdlib.h>

enum {
    LEAST_GROWTH = 512,      // objects between two automatic collections
    KEPT_ENTRIES = 16 << 10, // a longer list is freed after a collection
    MOST_ENTRIES = UINT32_MAX / NV_GC_READER,
};

typedef enum { SUBTRACT, RESCUE, RESTORE } Phase;

typedef struct {
    Phase phase;
    nv_gc_list tried; // the rescued come first
    size_t rescued, rescued_references;
    bool is_full;
} Trial;

_Thread_local nv_gc_heap nv_gc_own_heap;
#define HEAP nv_gc_own_heap

nv_gc_heap *nv_gc_thread_heap(void) { return &HEAP; }

static bool list_grow(nv_gc_list *list) {
    size_t capacity = list->capacity == 0 ? 256 : list->capacity * 2;
    nv_gc_entry *moved = capacity <= MOST_ENTRIES ? realloc(list->at, capacity * sizeof *moved) : NULL;
    if (!moved) return false;
    list->at = moved;
    list->capacity = capacity;
    return true;
}

static inline bool list_push(nv_gc_list *list, nv_gc_entry entry) {
    if (list->length == list->capacity && !list_grow(list)) return false;
    list->at[list->length++] = entry;
    return true;
}

static void list_free(nv_gc_list *list) {
    free(list->at);
    *list = (nv_gc_list){0};
}

// A suspect that dies is destroyed at once, but keeps its memory until it leaves the list here.
static void free_dead_suspects(void) {
    nv_gc_list *suspects = &HEAP.suspects;
    size_t kept = 0;
    for (size_t i = 0; i < suspects->length; i++) {
        nv_gc_entry entry = suspects->at[i];
        if (entry.object->flags & NV_GC_DEAD)
            entry.operate(entry.object, NV_GC_FREE, NULL);
        else
            suspects->at[kept++] = entry;
    }
    suspects->length = kept;
}

void nv_gc_suspect(void *object, nv_gc_operation operate) {
    nv_gc_list *suspects = &HEAP.suspects;
    if (suspects->length == suspects->capacity) {
        free_dead_suspects();
        if (suspects->length >= suspects->capacity / 2) list_grow(suspects);
        if (suspects->length == suspects->capacity) return;
    }
    suspects->at[suspects->length++] = (nv_gc_entry){object, operate};
    ((nv_gc_header *)object)->flags |= NV_GC_SUSPECT;
}

static void destroy(nv_gc_entry entry) {
    nv_gc_list *suspects = &HEAP.suspects;
    bool is_listed = entry.object->flags & NV_GC_SUSPECT;
    if (is_listed && suspects->at[suspects->length - 1].object == entry.object) {
        suspects->length--;
        is_listed = false;
    }
    entry.operate(entry.object, NV_GC_DESTROY, NULL);
    if (is_listed)
        entry.object->flags |= NV_GC_DEAD;
    else
        entry.operate(entry.object, NV_GC_FREE, NULL);
}

void nv_gc_release(void *object, nv_gc_operation operate) {
    nv_gc_entry entry = {object, operate};
    if (HEAP.depth >= NV_GC_DEEPEST && list_push(&HEAP.waiting, entry)) return;
    HEAP.depth++;
    destroy(entry);
    nv_gc_leave_release();
}

void nv_gc_release_waiting(void) {
    while (HEAP.waiting.length != 0) destroy(HEAP.waiting.at[--HEAP.waiting.length]);
}

static void trial_place(Trial *trial, size_t index, nv_gc_entry entry) {
    trial->tried.at[index] = entry;
    entry.object->flags = NV_GC_ON_TRIAL | (uint32_t)index * NV_GC_READER;
}

static inline void trial_rescue(Trial *trial, size_t index) {
    nv_gc_entry entry = trial->tried.at[index];
    trial_place(trial, index, trial->tried.at[trial->rescued]);
    trial_place(trial, trial->rescued++, entry);
}

// Once one object is refused all are, so that no object on trial has a reference that was not subtracted.
static inline bool trial_admit(Trial *trial, nv_gc_entry entry) {
    if (entry.object->flags >= NV_GC_WRITER || trial->is_full) return false;
    trial->is_full = !list_push(&trial->tried, entry);
    if (!trial->is_full) trial_place(trial, trial->tried.length - 1, entry);
    return !trial->is_full;
}

void nv_gc_visit(void *object, nv_gc_operation operate, void *tracer) {
    nv_gc_header *target = object;
    Trial *trial = tracer;
    bool is_tried = target->flags & NV_GC_ON_TRIAL;
    if (trial->phase == SUBTRACT) {
        if (is_tried || trial_admit(trial, (nv_gc_entry){target, operate})) target->count--;
    } else if (is_tried) {
        size_t index = target->flags / NV_GC_READER;
        target->count++;
        if (trial->phase == RESTORE) return;
        trial->rescued_references++;
        if (index >= trial->rescued) trial_rescue(trial, index);
    }
}

static void trial_trace(Trial *trial, size_t index) {
    nv_gc_entry entry = trial->tried.at[index];
    entry.operate(entry.object, NV_GC_TRACE, trial);
}

// Takes over the list of suspects. One under a guard is in use, and is suspected again when its count next falls.
static Trial trial_begin(void) {
    Trial trial = {.phase = SUBTRACT, .tried = HEAP.suspects};
    HEAP.suspects = HEAP.spare;
    size_t count = trial.tried.length;
    trial.tried.length = 0;
    for (size_t i = 0; i < count; i++) {
        nv_gc_entry entry = trial.tried.at[i];
        entry.object->flags &= ~(uint32_t)NV_GC_SUSPECT;
        if (entry.object->flags & NV_GC_DEAD)
            entry.operate(entry.object, NV_GC_FREE, NULL);
        else
            trial_admit(&trial, entry);
    }
    return trial;
}

// Leaves the garbage after the rescued, whose counts are as they were.
static void trial_run(Trial *trial) {
    for (size_t i = 0; i < trial->tried.length; i++) trial_trace(trial, i);
    for (size_t i = 0; i < trial->tried.length; i++)
        if (trial->tried.at[i].object->count != 0) trial_rescue(trial, i);
    trial->phase = RESCUE;
    for (size_t i = 0; i < trial->rescued; i++) trial_trace(trial, i);
    trial->phase = RESTORE;
    for (size_t i = trial->rescued; trial->rescued != 0 && i < trial->tried.length; i++) trial_trace(trial, i);
    for (size_t i = 0; i < trial->rescued; i++) trial->tried.at[i].object->flags = 0;
}

static void destroy_garbage(const nv_gc_entry *garbage, size_t count) {
    // Such a header makes dropping a pointer to the object do nothing, and any other use of one panic.
    for (size_t i = 0; i < count; i++) *garbage[i].object = (nv_gc_header){UINT32_MAX, NV_GC_SUSPECT | NV_GC_WRITER};
    HEAP.live -= count;
    HEAP.depth++;
    for (size_t i = 0; i < count; i++) garbage[i].operate(garbage[i].object, NV_GC_DESTROY, NULL);
    nv_gc_leave_release();
    for (size_t i = 0; i < count; i++) garbage[i].operate(garbage[i].object, NV_GC_FREE, NULL);
}

// Returns whether there was garbage. The next collection waits for growth in proportion to the effort wasted.
static bool collect_once(void) {
    Trial trial = trial_begin();
    trial_run(&trial);
    size_t garbage_count = trial.tried.length - trial.rescued;
    if (garbage_count != 0) destroy_garbage(trial.tried.at + trial.rescued, garbage_count);
    HEAP.collect_at = HEAP.live + LEAST_GROWTH + trial.rescued / 2 + trial.rescued_references / 32;
    HEAP.spare = trial.tried;
    HEAP.spare.length = 0;
    if (HEAP.spare.capacity > KEPT_ENTRIES) list_free(&HEAP.spare);
    return garbage_count != 0;
}

// Garbage may hold the last untraced reference to more of it, hence the loop.
void nv_gc_collect(void) {
    while (HEAP.depth == 0 && HEAP.suspects.length != 0 && collect_once()) {
    }
}

static void thread_ended(void) {
    nv_gc_collect();
    free_dead_suspects();
    if (HEAP.suspects.length == 0) list_free(&HEAP.suspects);
    list_free(&HEAP.waiting);
    list_free(&HEAP.spare);
    HEAP.exit_watched = false;
    HEAP.collect_at = 0;
}

void nv_gc_collect_due(void) {
    if (!HEAP.exit_watched) nv_at_thread_end(thread_ended);
    HEAP.exit_watched = true;
    if (HEAP.depth == 0) collect_once();
}
