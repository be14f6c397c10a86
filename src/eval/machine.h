// The evaluator's machine: concrete NIR running over bytes that know where they came from.
//
// Every byte has a shadow, which says that it is unset, plain data, or part of a pointer into a certain block.
// So an access is checked against the block that its pointer was made from, whatever the address is.
#ifndef NOVAC_EVAL_MACHINE_H
#define NOVAC_EVAL_MACHINE_H
#include "eval/eval.h"
#include "types/layout.h"

#include <setjmp.h>

typedef uint32_t Shadow; // above SHADOW_DATA, the id of a block
enum { SHADOW_UNSET, SHADOW_DATA };

typedef struct {
    uint8_t *data;
    Shadow *shadow;
} Bytes;

// An integer, the bits of a float, or a pointer.
typedef struct {
    uint64_t bits;
    Shadow origin;
} Word;

typedef enum {
    BLOCK_DEAD,
    BLOCK_LOCAL,
    BLOCK_HEAP,
    BLOCK_STATIC,   // `item`; it has no bytes until it is first accessed
    BLOCK_CONSTANT, // `value`
    BLOCK_CODE,     // `instance`: a function, or the table of a `dyn`
    BLOCK_SYMBOL,   // `value`, which only the C compiler can compute, stands for all bytes with this shadow
} BlockKind;

typedef struct {
    BlockKind kind, kind_before_death;
    Shadow id;
    uint32_t align;
    uint32_t point;     // where it was made, or freed
    uint32_t next_dead; // in the queue of slots to reuse
    uint64_t base, size;
    Bytes bytes;
    const Type *type; // of the whole block, if it has one
    const Value *value;
    const Decl *item;
    const Instance *instance;
} Block;

// What evaluation needs to know of a place.
typedef struct {
    uint64_t size;
    uint64_t offset; // in the frame if `in_frame`, else within its parent
    bool in_frame;   // a local, or a part of one at a fixed offset
} PlacePlan;

// A body made ready to run.
typedef struct {
    const Instance *instance;
    const Body *body;
    const PlacePlan *places;
    const uint32_t *jumps; // for each instruction that can jump, where to
    Bytes *literals;       // made when first read
    uint64_t frame_size;
    uint64_t stack_size; // the part of the frame that counts towards a stack overflow
} Routine;

typedef struct Frame Frame;
struct Frame {
    Frame *caller;
    const Routine *routine;
    uint32_t next;          // the instruction after the one that is running
    uint32_t tracked_point; // the caller's position, in a `@trackCaller` function
    bool is_entry;          // it was called from outside the machine, so running stops at its return
    Bytes bytes;
    Shadow *local_blocks; // for each local whose address is taken
    ArenaMark mark;
};

typedef struct {
    Frame *top;
    uint32_t depth;
    uint64_t frame_bytes;
    Arena stack;
} Strand;

typedef enum {
    FAULT_NONE,
    FAULT_PANIC,
    FAULT_UNDEFINED,   // the program has undefined behaviour
    FAULT_UNSUPPORTED, // it needs something that only C can do
    FAULT_LIMIT,
    FAULT_REPORTED, // something that it needs has errors of its own
    FAULT_EXIT,
} FaultKind;

// A call of an intrinsic or an extern function.
typedef struct {
    const Instance *callee;
    uint32_t count;
    const Bytes *args;
    const Type *const *types;
    Bytes result;
} Call;

typedef struct Machine Machine;
struct Machine {
    Worker *worker;
    Arena arena;
    uint32_t word_size;
    Strand *strand; // the thread that is running
    VEC(Block *) blocks;
    uint32_t first_dead, last_dead, dead_count;
    Map routines, globals;
    uint64_t steps_left, bytes_left;
    uint32_t depth_limit;
    // Runs an extern function. NULL at compile time, when statics are out of reach as well.
    void (*call_extern)(Machine *machine, const Call *call);
    bool pauses; // set by an extern function that has to wait: its call will run again
    jmp_buf escape;
    FaultKind fault;
    const char *fault_message;
};

// machine.c
void machine_init(Machine *machine, Worker *worker);
void machine_free(Machine *machine);
// These leave through `machine->escape`, with the frames intact.
_Noreturn void machine_fault(Machine *machine, FaultKind kind, const char *format, ...) PRINTF_LIKE(3, 4);
_Noreturn void machine_panic(Machine *machine, PanicKind kind);
void machine_spend(Machine *machine, uint64_t steps);
const char *panic_reason(PanicKind kind);
uint32_t frame_point(const Frame *frame);
static inline bool machine_is_compiling(const Machine *machine) { return !machine->call_extern; }
static inline uint64_t size_of(Machine *machine, const Type *type) {
    const Layout *layout = atomic_load_explicit(&type->layout, memory_order_acquire);
    return (layout ? layout : layout_of(machine->worker, type))->size;
}

// memory.c
static inline Bytes bytes_at(Bytes bytes, uint64_t offset) {
    return (Bytes){bytes.data + offset, bytes.shadow + offset};
}
static inline Word word_of(uint64_t bits) { return (Word){bits, SHADOW_DATA}; }
Bytes bytes_create(Machine *machine, Arena *arena, uint64_t size); // unset
void bytes_copy(Machine *machine, Bytes to, Bytes from, uint64_t size);
void bytes_fill(Machine *machine, Bytes bytes, uint8_t value, uint64_t size);
void bytes_repeat(Machine *machine, Bytes to, Bytes element, uint64_t element_size, uint64_t count);
void bytes_require_data(Machine *machine, Bytes bytes, uint64_t size);
Word word_load(Machine *machine, Bytes bytes, uint64_t size);
void word_store(Bytes bytes, uint64_t size, Word word);
static inline Word pointer_load(Machine *machine, Bytes bytes) { return word_load(machine, bytes, machine->word_size); }
static inline void pointer_store(Machine *machine, Bytes bytes, Word word) {
    word_store(bytes, machine->word_size, word);
}
// The second word of a view or of a pointer to a `dyn`.
static inline Bytes second_word(Machine *machine, Bytes bytes) { return bytes_at(bytes, machine->word_size); }
Block *block_create(Machine *machine, BlockKind kind, uint64_t size, uint32_t align);
void block_kill(Machine *machine, Block *block);
Block *block_find(Machine *machine, Shadow id); // NULL if it is long dead, or `id` is no block's
static inline Word block_address(const Block *block) { return (Word){block->base, block->id}; }
Word pointer_from_integer(Machine *machine, uint64_t address);
Bytes memory_access(Machine *machine, Word address, uint64_t size, uint32_t align, bool writing);
Word code_address(Machine *machine, const Instance *instance);
const Instance *code_at(Machine *machine, Word address);
Str text_load(Machine *machine, Bytes view);

// scalar.c
uint64_t integer_wrap(Machine *machine, const Type *type, uint64_t bits);
uint64_t integer_load(Machine *machine, Bytes bytes, const Type *type); // sign-extended if it is signed
double float_load(Machine *machine, Bytes bytes, const Type *type);
void float_store(Bytes bytes, const Type *type, double number);
uint32_t variant_load(Machine *machine, Bytes bytes, const Type *type);
void variant_store(Machine *machine, Bytes bytes, const Type *type, uint32_t variant);
void number_convert(Machine *machine, Bytes to, const Type *to_type, Bytes from, const Type *from_type);

// arithmetic.c
uint64_t multiply_high(uint64_t a, uint64_t b);
bool integer_overflows(Machine *machine, BinaryOp op, const Type *type, uint64_t a, uint64_t b);
void eval_unary(Machine *machine, UnaryOp op, Bytes result, Bytes value, const Type *type);
void eval_binary(Machine *machine, BinaryOp op, Bytes result, const Bytes operands[2], const Type *const types[2]);

// intrinsics.c
void eval_intrinsic(Machine *machine, const Call *call);

// The answer of `sizeOf`, `alignOf` or `offsetOf` at run time, for a type that is left to C.
uint64_t measure_imported(Machine *machine, ItemRef question, uint64_t field);

// value_store.c
void value_store(Machine *machine, Bytes bytes, const Value *value);
Block *static_block(Machine *machine, const Decl *item);
Block *constant_block(Machine *machine, const Value *value);
const Value *item_value(Machine *machine, ItemRef item);
void symbol_store(Machine *machine, Bytes bytes, const Value *value);

// value_load.c
Value value_load(Machine *machine, Bytes bytes, const Type *type); // its parts are in the worker's `keep`
void eval_c_call(Machine *machine, const Call *call);

// routine.c
const Routine *routine_of(Machine *machine, const Instance *instance);

// execute.c
Frame *frame_push(Machine *machine, const Instance *instance);
void frame_pop(Machine *machine);
Bytes frame_local(const Frame *frame, LocalId local);
// Runs at most `steps` instructions of the current strand. True once an entry frame has returned; that frame stays.
bool machine_run(Machine *machine, uint64_t steps);

#endif
