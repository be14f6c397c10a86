// The cycle collector behind `Gc`. lib/std/memory/gc.nova keeps the counts and the guards, and calls in here.
#ifndef NV_GC_H
#define NV_GC_H
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// The flags of an object. From NV_GC_READER up they count read guards, or give the place of an object on trial.
enum { NV_GC_SUSPECT = 1, NV_GC_ON_TRIAL = 2, NV_GC_DEAD = 4, NV_GC_WRITER = 8, NV_GC_READER = 16 };
enum { NV_GC_TRACE, NV_GC_DESTROY, NV_GC_FREE };
enum { NV_GC_DEEPEST = 48 }; // releases inside one another; further ones wait in a list

typedef struct {
    uint32_t count, flags;
} nv_gc_header;

// An object does not record its type. Whoever names one to the collector also says how to operate on it.
typedef void (*nv_gc_operation)(void *object, uint32_t action, void *tracer);

typedef struct {
    nv_gc_header *object;
    nv_gc_operation operate;
} nv_gc_entry;

typedef struct {
    nv_gc_entry *at;
    size_t length, capacity;
} nv_gc_list;

typedef struct {
    size_t live, collect_at, depth;
    nv_gc_list suspects, waiting, spare;
    bool exit_watched;
} nv_gc_heap;

nv_gc_heap *nv_gc_thread_heap(void);
#ifdef __TINYC__
#define NV_GC_HEAP nv_gc_thread_heap()
#else
extern _Thread_local nv_gc_heap nv_gc_own_heap;
#define NV_GC_HEAP (&nv_gc_own_heap)
#endif

void nv_gc_suspect(void *object, nv_gc_operation operate); // its count fell, but not to zero
void nv_gc_visit(void *object, nv_gc_operation operate, void *tracer);
void nv_gc_collect(void);
void nv_gc_collect_due(void);
void nv_gc_release(void *object, nv_gc_operation operate);
void nv_gc_release_waiting(void);

#define nv_gc_live_count() (NV_GC_HEAP->live)

// Counts a new object, and says whether to call `nv_gc_collect_due`.
#define nv_gc_adopt() (NV_GC_HEAP->live++ >= NV_GC_HEAP->collect_at)

// Takes an object whose count reached zero. If true, the caller destroys and frees it, then leaves.
static inline bool nv_gc_enter_release(void *object, nv_gc_operation operate) {
    nv_gc_heap *heap = NV_GC_HEAP;
    heap->live--;
    if ((((nv_gc_header *)object)->flags & NV_GC_SUSPECT) || heap->depth >= NV_GC_DEEPEST) {
        nv_gc_release(object, operate);
        return false;
    }
    heap->depth++;
    return true;
}

static inline void nv_gc_leave_release(void) {
    nv_gc_heap *heap = NV_GC_HEAP;
    if (heap->waiting.length != 0 && heap->depth == 1) nv_gc_release_waiting();
    heap->depth--;
}
#endif
