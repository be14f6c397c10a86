// Heap memory: a block for each allocation, the checks on freeing one, and the search for leaks.
#include "interp/host.h"

#include <stdio.h>

// A block's memory is its shadows, then this, then its bytes.
typedef struct {
    _Alignas(16) Host *host;
    Block *block;
} Prefix;

enum { LARGEST_ALIGNMENT = 1 << 30, MALLOC_ALIGNMENT = 16 };

static bool is_power_of_two(uint64_t number) { return number && !(number & (number - 1)); }

Word heap_allocate(Host *host, uint64_t size, uint64_t align, bool is_zeroed) {
    Machine *machine = &host->machine;
    if (!is_power_of_two(align) || size > machine->bytes_left || align > LARGEST_ALIGNMENT) return word_of(0);
    size_t shadows = (size * sizeof(Shadow) + sizeof(Prefix) - 1) / sizeof(Prefix) * sizeof(Prefix);
    char *memory = calloc(shadows + sizeof(Prefix) + size, 1);
    if (!memory) return word_of(0);
    Block *block = block_create(machine, BLOCK_HEAP, size, (uint32_t)align);
    *(Prefix *)(void *)(memory + shadows) = (Prefix){host, block};
    block->bytes = (Bytes){(uint8_t *)memory + shadows + sizeof(Prefix), (Shadow *)(void *)memory};
    block->point = user_point(machine->strand->top);
    machine->bytes_left -= size;
    if (is_zeroed) bytes_fill(machine, block->bytes, 0, size);
    return block_address(block);
}

Block *heap_block_at(void *data, Host **host) {
    const Prefix *prefix = (const Prefix *)data - 1;
    *host = prefix->host;
    return prefix->block;
}

Block *heap_block(Host *host, Word pointer, const char *action) {
    Block *block = block_find(&host->machine, pointer.origin);
    bool was_freed =
        block ? block->kind == BLOCK_DEAD && block->kind_before_death == BLOCK_HEAP : pointer.origin > SHADOW_DATA;
    const char *fault = was_freed                             ? "the block was already freed (double free)"
                        : !block || block->kind != BLOCK_HEAP ? "the pointer is not from the heap"
                        : block->base != pointer.bits         ? "the pointer is not the start of its block"
                                                              : NULL;
    if (fault) machine_fault(&host->machine, FAULT_UNDEFINED, "bad %s: %s", action, fault);
    return block;
}

static Block *block_with_layout(Host *host, Word pointer, uint64_t size, uint64_t align) {
    Block *block = heap_block(host, pointer, "free");
    if (align && (block->size != size || block->align != align))
        machine_fault(&host->machine, FAULT_UNDEFINED,
                      "bad free: the block has size %llu and alignment %u, but is freed with %llu and %llu",
                      (unsigned long long)block->size, block->align, (unsigned long long)size,
                      (unsigned long long)align);
    return block;
}

void heap_free(Host *host, Word pointer, uint64_t size, uint64_t align) {
    block_kill(&host->machine, block_with_layout(host, pointer, size, align));
}

// Always moves, so that a pointer to the old block is found out.
static Word heap_move(Host *host, Block *old, uint64_t size) {
    Word moved = heap_allocate(host, size, old->align, false);
    if (!moved.bits) return moved;
    bytes_copy(&host->machine, block_find(&host->machine, moved.origin)->bytes, old->bytes,
               size < old->size ? size : old->size);
    block_kill(&host->machine, old);
    return moved;
}

static bool attempt_fails(Host *host) { return ++host->attempts == host->failing_attempt; }

static void allocate(Host *host, const Call *call) {
    Word block = attempt_fails(host)
                     ? word_of(0)
                     : heap_allocate(host, arg_integer(host, call, 0), arg_integer(host, call, 1), false);
    host->live_blocks += block.bits != 0;
    give_pointer(host, call, block);
}

static void resize(Host *host, const Call *call) {
    Block *old =
        block_with_layout(host, arg_pointer(host, call, 0), arg_integer(host, call, 1), arg_integer(host, call, 2));
    give_pointer(host, call, attempt_fails(host) ? word_of(0) : heap_move(host, old, arg_integer(host, call, 3)));
}

static void deallocate(Host *host, const Call *call) {
    heap_free(host, arg_pointer(host, call, 0), arg_integer(host, call, 1), arg_integer(host, call, 2));
    host->live_blocks--;
}

static void map_pages(Host *host, const Call *call) {
    enum { PAGE_SIZE = 4096 };
    uint64_t align = call->count > 1 ? arg_integer(host, call, 1) : PAGE_SIZE;
    if (is_power_of_two(align) && align < PAGE_SIZE) align = PAGE_SIZE;
    give_pointer(host, call, heap_allocate(host, arg_integer(host, call, 0), align, true));
}

static void free_any(Host *host, const Call *call) {
    if (arg_pointer(host, call, 0).bits) heap_free(host, arg_pointer(host, call, 0), 0, 0);
}

static void succeed(Host *host, const Call *call) { give_integer(host, call, true); }

static void create_c_string(Host *host, const Call *call) {
    uint64_t length = arg_integer(host, call, 1);
    const uint8_t *bytes = arg_input(host, call, 0, length);
    Word text = heap_allocate(host, length + 1, 1, true);
    if (text.bits) memcpy(block_find(&host->machine, text.origin)->bytes.data, bytes, length);
    give_pointer(host, call, text);
}

const NamedModel heap_models[] = {
    {"nv_heap_allocate", allocate},  {"nv_heap_resize", resize},
    {"nv_heap_free", deallocate},    {"nv_pages_map", map_pages},
    {"nv_pages_unmap", free_any},    {"nv_code_map", map_pages},
    {"nv_code_unmap", free_any},     {"nv_code_protect", succeed},
    {"nv_scratch_*", model_nothing}, {"nv_poison", model_nothing},
    {"nv_unpoison", model_nothing},  {"nv_cstring_create", create_c_string},
    {"nv_cstring_free", free_any},   {NULL, NULL},
};

static void c_malloc(Host *host, const Call *call) {
    uint64_t size = arg_integer(host, call, 0), count = call->count > 1 ? arg_integer(host, call, 1) : 1;
    give_pointer(host, call,
                 multiply_high(size, count) ? word_of(0)
                                            : heap_allocate(host, size * count, MALLOC_ALIGNMENT, call->count > 1));
}

static void c_realloc(Host *host, const Call *call) {
    Word old = arg_pointer(host, call, 0);
    uint64_t size = arg_integer(host, call, 1);
    give_pointer(host, call,
                 old.bits ? heap_move(host, heap_block(host, old, "free"), size)
                          : heap_allocate(host, size, MALLOC_ALIGNMENT, false));
}

const NamedModel c_library_models[] = {
    {"malloc", c_malloc}, {"calloc", c_malloc}, {"realloc", c_realloc}, {"free", free_any}, {NULL, NULL}};

static Map reachable_from_statics(Machine *machine) {
    Map reached = {0};
    VEC(const Block *) pending = {0};
    for (uint32_t i = SHADOW_DATA + 1; i < machine->blocks.len; i++)
        if (machine->blocks.at[i]->kind == BLOCK_STATIC && machine->blocks.at[i]->bytes.data)
            VEC_PUSH(&machine->arena, &pending, machine->blocks.at[i]);
    while (pending.len) {
        const Block *block = VEC_POP(&pending);
        for (uint64_t i = 0; i < block->size; i++) {
            const Block *target =
                block->bytes.shadow[i] > SHADOW_DATA ? block_find(machine, block->bytes.shadow[i]) : NULL;
            if (!target || target->kind != BLOCK_HEAP || map_get(&reached, target)) continue;
            map_put(&machine->arena, &reached, target, target);
            VEC_PUSH(&machine->arena, &pending, target);
        }
    }
    return reached;
}

bool heap_report_leaks(Host *host) {
    enum { SHOWN_LEAKS = 10 };
    Machine *machine = &host->machine;
    Map reached = reachable_from_statics(machine);
    unsigned long long count = 0, bytes = 0;
    for (uint32_t i = SHADOW_DATA + 1; i < machine->blocks.len; i++) {
        const Block *block = machine->blocks.at[i];
        if (block->kind != BLOCK_HEAP || map_get(&reached, block)) continue;
        bytes += block->size;
        if (count++ >= SHOWN_LEAKS) continue;
        fprintf(stderr, "nova interp: leak of %llu bytes, allocated at ", (unsigned long long)block->size);
        report_position(host, block->point);
    }
    if (count) fprintf(stderr, "nova interp: leaked %llu bytes in %llu block%s\n", bytes, count, count == 1 ? "" : "s");
    return count > 0;
}
