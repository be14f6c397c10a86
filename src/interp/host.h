// One run of a program: its threads, and the models that stand in for the runtime's C.
#ifndef NOVAC_INTERP_HOST_H
#define NOVAC_INTERP_HOST_H
#include "eval/machine.h"
#include "interp/interp.h"

typedef struct Fiber Fiber;
struct Fiber {
    Strand strand;
    uint32_t id;
    bool has_returned; // from its newest entry frame
    bool is_done, is_blocked, is_ending;
    bool waits_outside; // for time or for another process, so being blocked is no deadlock
    bool is_woken;
    uint64_t parked_on, wakes_at;
    void *collector; // its `Gc` heap
    // Of the kernel port.
    uint32_t atomic_depth;
    bool interrupts_off, awaits_grace;
    Word irq_nesting;
};

typedef struct {
    Word head, callback;
} Deferred;

typedef struct {
    Machine machine; // first, so that the two convert
    const InterpOptions *options;
    VEC(Fiber *) fibers;
    Fiber *current;
    uint64_t random;
    uint64_t attempts, failing_attempt, live_blocks;
    VEC(void *) directories;
    VEC(Deferred) deferred;
    Map models, texts;
    int status;
} Host;

typedef void Model(Host *host, const Call *call);

typedef struct {
    const char *name;
    Model *run;
} NamedModel;

// Each ends with an entry that has no name. A name that ends in `*` stands for all that begin with the rest.
extern const NamedModel heap_models[], c_library_models[], thread_models[], system_models[], collector_models[],
    port_models[];

// models.c

void host_call_extern(Machine *machine, const Call *call);
static inline const char *called_name(const Call *call) { return call->callee->item.decl->name->text; }
static inline bool is_called(const Call *call, const char *name) { return strcmp(called_name(call), name) == 0; }
uint64_t arg_integer(Host *host, const Call *call, uint32_t index);
Word arg_pointer(Host *host, const Call *call, uint32_t index);
// The memory that an argument points at: all of it set, for reading; or to be set by the caller, for writing.
const uint8_t *arg_input(Host *host, const Call *call, uint32_t index, uint64_t size);
Bytes arg_output(Host *host, const Call *call, uint32_t index, uint64_t size);
const char *arg_c_text(Host *host, const Call *call, uint32_t index);
void give_integer(Host *host, const Call *call, uint64_t bits);
void give_pointer(Host *host, const Call *call, Word pointer);
// A pointer to a copy that lasts, or null for NULL.
void give_c_text(Host *host, const Call *call, const char *text);
void model_nothing(Host *host, const Call *call);
_Noreturn void host_exit(Host *host, int status);

// heap.c

// Null if there is no room. The bytes are unset unless `is_zeroed`.
Word heap_allocate(Host *host, uint64_t size, uint64_t align, bool is_zeroed);
// `size` and `align` are what the program says they were, or 0 if it does not say.
void heap_free(Host *host, Word pointer, uint64_t size, uint64_t align);
// The live heap block that `pointer` is the start of.
Block *heap_block(Host *host, Word pointer, const char *action);
// The way back from the bytes of a heap block.
Block *heap_block_at(void *data, Host **host);
// Prints the blocks that no static reaches, and says whether there are any.
bool heap_report_leaks(Host *host);

// threads.c

Fiber *fiber_create(Host *host);
// Runs a function on the current fiber, and other fibers meanwhile. Its frame stays until `frame_pop`.
const Frame *host_enter(Host *host, const Instance *function, const Word *args, uint32_t count);
void host_call(Host *host, const Instance *function, const Word *args, uint32_t count);
// Makes the running extern call start again later.
void host_wait(Host *host, bool is_outside);

// collector.c

void collector_switch(Fiber *from, Fiber *to);
void collector_end_thread(void);
void collector_release(Host *host);

// port.c

// Runs the deferred callbacks, if no thread is in a read section. Says whether it ran any.
bool port_run_deferred(Host *host);

// report.c

// Where the innermost frame of a user's function is, else where the innermost of all is.
uint32_t user_point(const Frame *top);
void report_position(Host *host, uint32_t point);
// Prints what stopped the machine, and gives the exit status.
int report_fault(Host *host);

#endif
