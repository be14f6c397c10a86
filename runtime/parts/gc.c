// The cycle collector behind `Gc`: trial deletion over one thread's objects.
//
// An object whose count falls without reaching zero is a suspect. A collection subtracts the references among
// all that the suspects reach; whatever still has a count is held from outside and rescues what it reaches, and
// the rest is garbage. Every work list runs through the headers, so collecting neither allocates nor recurses.
#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

// These constants and `Object` have twins in lib/std/memory/gc.nova.
enum { SETTLED, SUSPECT, ON_TRIAL, GARBAGE };
enum { TRACE, DESTROY, FREE };

typedef struct Object {
    struct Object *next, *previous;
    void (*operate)(void *object, uint32_t action, void *tracer);
    uint32_t count;
    uint16_t guards;
    uint8_t state;
} Object;

typedef enum { SUBTRACT, RESCUE, RESTORE } Phase;

typedef struct {
    Phase phase;
    Object on_trial, rescued; // heads of circular lists
    size_t rescue_work;
} Trial;

enum { LEAST_GROWTH = 4096 }; // objects between two automatic collections

static _Thread_local struct {
    Object suspects;
    Object *dying;
    size_t live, collect_at;
    bool destroying, exit_watched;
} heap;

void nv_gc_adopt(void);
void nv_gc_suspect(void *object);
bool nv_gc_begin_release(void *object);
void nv_gc_end_release(void);
void nv_gc_visit(void *object, void *tracer);
void nv_gc_collect(void);
size_t nv_gc_live_count(void);

static void list_clear(Object *head) { head->next = head->previous = head; }

static void list_remove(Object *object) {
    object->previous->next = object->next;
    object->next->previous = object->previous;
}

// Every object but a settled one is in a list.
static void list_move(Object *object, Object *head, uint8_t state) {
    if (object->state != SETTLED) list_remove(object);
    object->state = state;
    object->next = head;
    object->previous = head->previous;
    head->previous->next = object;
    head->previous = object;
}

// An object under a guard may be in the middle of a change, so its references count as held from outside.
static void trace(Object *object, Trial *trial) {
    if (object->guards == 0) object->operate(object, TRACE, trial);
}

void nv_gc_visit(void *object, void *tracer) {
    Object *target = object;
    Trial *trial = tracer;
    switch (trial->phase) {
    case SUBTRACT:
        target->count--;
        if (target->state != ON_TRIAL) list_move(target, &trial->on_trial, ON_TRIAL);
        break;
    case RESCUE:
        target->count++;
        trial->rescue_work++;
        if (target->state == GARBAGE) list_move(target, &trial->rescued, ON_TRIAL);
        break;
    case RESTORE: target->count++; break;
    }
}

// Leaves the garbage in `on_trial`, with every count as it was.
static void trial_run(Trial *trial) {
    Object *tried = &trial->on_trial, *rescued = &trial->rescued;
    list_clear(tried);
    list_clear(rescued);
    while (heap.suspects.next != &heap.suspects) list_move(heap.suspects.next, tried, ON_TRIAL);

    trial->phase = SUBTRACT;
    for (Object *object = tried->next; object != tried; object = object->next) trace(object, trial);
    for (Object *object = tried->next, *next; object != tried; object = next) {
        next = object->next;
        if (object->count != 0 || object->guards != 0)
            list_move(object, rescued, ON_TRIAL);
        else
            object->state = GARBAGE;
    }
    trial->phase = RESCUE;
    for (Object *object = rescued->next; object != rescued; object = object->next) {
        trace(object, trial);
        object->state = SETTLED;
    }
    trial->phase = RESTORE;
    for (Object *object = tried->next; object != tried; object = object->next) trace(object, trial);
}

static void destroy_dying(void) {
    while (heap.dying) {
        Object *object = heap.dying;
        heap.dying = object->next;
        object->operate(object, DESTROY, NULL);
        object->operate(object, FREE, NULL);
    }
    heap.destroying = false;
}

// Returns whether there was garbage. The next collection waits for growth in proportion to the effort wasted.
static bool collect_once(void) {
    Trial trial = {0};
    trial_run(&trial);
    Object *garbage = &trial.on_trial;
    bool found = garbage->next != garbage;
    heap.destroying = true;
    for (Object *object = garbage->next; object != garbage; object = object->next)
        object->operate(object, DESTROY, NULL);
    for (Object *object = garbage->next, *next; object != garbage; object = next) {
        next = object->next;
        object->operate(object, FREE, NULL);
        heap.live--;
    }
    destroy_dying();
    heap.collect_at = heap.live + LEAST_GROWTH + trial.rescue_work;
    return found;
}

// Garbage may hold the last untraced reference to more of it, hence the loop.
void nv_gc_collect(void) {
    if (!heap.exit_watched || heap.destroying) return;
    while (collect_once()) {
    }
}

static pthread_key_t exit_key;
static bool has_exit_key;

static void thread_ended(void *unused) {
    (void)unused;
    nv_gc_collect();
}

static void exit_hooks_create(void) {
    has_exit_key = pthread_key_create(&exit_key, thread_ended) == 0;
    atexit(nv_gc_collect);
}

static void thread_begin(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, exit_hooks_create);
    if (has_exit_key) pthread_setspecific(exit_key, &exit_key);
    list_clear(&heap.suspects);
    heap.collect_at = LEAST_GROWTH;
    heap.exit_watched = true;
}

// Counts a new object, and collects when it is time to.
void nv_gc_adopt(void) {
    if (heap.live++ < heap.collect_at) return;
    if (!heap.exit_watched)
        thread_begin();
    else if (!heap.destroying)
        collect_once();
}

void nv_gc_suspect(void *object) { list_move(object, &heap.suspects, SUSPECT); }

// Takes an object whose count reached zero. If true, the caller destroys and frees it and calls
// `nv_gc_end_release`; otherwise it waits for the destruction under way, so that a long chain needs no stack.
bool nv_gc_begin_release(void *object) {
    Object *released = object;
    if (released->state == SUSPECT) list_remove(released);
    heap.live--;
    if (!heap.destroying) return heap.destroying = true;
    released->next = heap.dying;
    heap.dying = released;
    return false;
}

void nv_gc_end_release(void) { destroy_dying(); }

size_t nv_gc_live_count(void) { return heap.live; }
