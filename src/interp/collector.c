// `Gc` under the interpreter: the runtime's own collector, working on the bytes of the machine's blocks.
#include "interp/host.h"

#define NV_EMBEDDED
#define nv_at_thread_end(function) ((void)0) // `collector_end_thread` is called for every thread
#include "../../runtime/parts/gc.h"

#include "../../runtime/parts/gc.c" // NOLINT(bugprone-suspicious-include)

void collector_switch(Fiber *from, Fiber *to) {
    if (!from->collector && HEAP.exit_watched) from->collector = heap_resize(NULL, sizeof HEAP);
    if (from->collector) *(nv_gc_heap *)from->collector = HEAP;
    HEAP = to->collector ? *(nv_gc_heap *)to->collector : (nv_gc_heap){0};
    free(to->collector);
    to->collector = NULL;
}

void collector_end_thread(void) { thread_ended(); }

void collector_release(Host *host) {
    for (uint32_t i = 0; i < host->fibers.len; i++) {
        if (host->fibers.at[i] != host->current) collector_switch(host->current, host->fibers.at[i]);
        host->current = host->fibers.at[i];
        list_free(&HEAP.suspects);
        list_free(&HEAP.waiting);
        list_free(&HEAP.spare);
        HEAP = (nv_gc_heap){0};
    }
}

static void operate(void *object, uint32_t action, void *tracer) {
    Host *host;
    const Block *block = heap_block_at(object, &host);
    host_call(host, block->instance, (Word[]){block_address(block), word_of(action), word_of((uintptr_t)tracer)}, 3);
}

// The object that the first argument points at, which learns from the second how to operate on it.
static void *object_of(Host *host, const Call *call) {
    Block *block = heap_block(host, arg_pointer(host, call, 0), "use of a `Gc`");
    block->instance = code_at(&host->machine, arg_pointer(host, call, 1));
    return block->bytes.data;
}

static void run(Host *host, const Call *call) {
    if (is_called(call, "nv_gc_adopt"))
        give_integer(host, call, nv_gc_adopt());
    else if (is_called(call, "nv_gc_live_count"))
        give_integer(host, call, nv_gc_live_count());
    else if (is_called(call, "nv_gc_suspect"))
        nv_gc_suspect(object_of(host, call), operate);
    else if (is_called(call, "nv_gc_enter_release"))
        give_integer(host, call, nv_gc_enter_release(object_of(host, call), operate));
    else if (is_called(call, "nv_gc_leave_release"))
        nv_gc_leave_release();
    else if (is_called(call, "nv_gc_visit"))
        nv_gc_visit(object_of(host, call), operate,
                    (void *)(uintptr_t)arg_pointer(host, call, 2).bits); // NOLINT(performance-no-int-to-ptr)
    else if (is_called(call, "nv_gc_collect_due"))
        nv_gc_collect_due();
    else
        nv_gc_collect();
}

const NamedModel collector_models[] = {{"nv_gc_*", run}, {NULL, NULL}};
