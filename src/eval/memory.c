// Bytes with shadows, the blocks that hold them, and the checks on every access through a pointer.
#include "eval/machine.h"

// A block's id is its slot and how often that slot has been reused. Dead slots wait in a long queue first, so that
// a dangling pointer nearly always finds the record of its block's death.
enum { SLOT_BITS = 24, SLOT_MASK = (1 << SLOT_BITS) - 1, QUARANTINE = 1 << 16, BYTES_PER_STEP = 32 };

Bytes bytes_create(Machine *machine, Arena *arena, uint64_t size) {
    if (size > machine->bytes_left)
        machine_fault(machine, FAULT_LIMIT,
                      machine_is_compiling(machine) ? "it needs more than %u MiB" : "it runs out of memory",
                      (unsigned)(CONSTANT_MEMORY_LIMIT >> 20));
    machine->bytes_left -= size;
    machine_spend(machine, size / BYTES_PER_STEP);
    return (Bytes){arena_alloc(arena, size, 1), ARENA_ARRAY(arena, Shadow, size)};
}

void bytes_copy(Machine *machine, Bytes to, Bytes from, uint64_t size) {
    if (size == 0) return;
    if (size >= BYTES_PER_STEP) machine_spend(machine, size / BYTES_PER_STEP);
    memmove(to.data, from.data, size);
    memmove(to.shadow, from.shadow, size * sizeof(Shadow));
}

void bytes_fill(Machine *machine, Bytes bytes, uint8_t value, uint64_t size) {
    machine_spend(machine, size / BYTES_PER_STEP);
    for (uint64_t i = 0; i < size; i++) {
        bytes.data[i] = value;
        bytes.shadow[i] = SHADOW_DATA;
    }
}

void bytes_repeat(Machine *machine, Bytes to, Bytes element, uint64_t element_size, uint64_t count) {
    uint64_t size = element_size * count;
    if (size == 0) return;
    bytes_copy(machine, to, element, element_size);
    for (uint64_t done = element_size; done < size; done *= 2)
        bytes_copy(machine, bytes_at(to, done), to, done < size - done ? done : size - done);
}

// A byte of an address or a symbol has no value until the program is linked.
static void require_known(Machine *machine, Shadow shadow) {
    if (shadow == SHADOW_UNSET) machine_fault(machine, FAULT_UNDEFINED, "read of uninitialised memory");
    if (shadow != SHADOW_DATA && machine_is_compiling(machine))
        machine_fault(machine, FAULT_UNSUPPORTED, "it computes with an address, or with a value that only C knows");
}

void bytes_require_data(Machine *machine, Bytes bytes, uint64_t size) {
    machine_spend(machine, size / BYTES_PER_STEP);
    for (uint64_t i = 0; i < size; i++)
        if (bytes.shadow[i] != SHADOW_DATA) require_known(machine, bytes.shadow[i]);
}

Word word_load(Machine *machine, Bytes bytes, uint64_t size) {
    const uint8_t *data = bytes.data;
    // The commonest size, in a form that the C compiler makes a few instructions of.
    if (size == 8 && bytes.shadow[0] != SHADOW_UNSET && memcmp(bytes.shadow, bytes.shadow + 1, 7 * sizeof(Shadow)) == 0)
        return (Word){(uint64_t)data[0] | (uint64_t)data[1] << 8 | (uint64_t)data[2] << 16 | (uint64_t)data[3] << 24 |
                          (uint64_t)data[4] << 32 | (uint64_t)data[5] << 40 | (uint64_t)data[6] << 48 |
                          (uint64_t)data[7] << 56,
                      bytes.shadow[0]};
    Word word = {0, bytes.shadow[0]};
    bool is_whole = word.origin != SHADOW_UNSET;
    for (uint64_t i = 0; i < size; i++) {
        word.bits |= (uint64_t)bytes.data[i] << 8 * i;
        is_whole &= bytes.shadow[i] == word.origin;
    }
    if (is_whole) return word;
    bytes_require_data(machine, bytes, size);
    return word_of(word.bits);
}

void word_store(Bytes bytes, uint64_t size, Word word) {
    for (uint64_t i = 0; i < size; i++) {
        bytes.data[i] = (uint8_t)(word.bits >> 8 * i);
        bytes.shadow[i] = word.origin;
    }
}

static Block *block_take_slot(Machine *machine) {
    if (machine->dead_count > QUARANTINE) {
        Block *block = machine->blocks.at[machine->first_dead];
        machine->first_dead = block->next_dead;
        machine->dead_count--;
        *block = (Block){.id = block->id + (1u << SLOT_BITS)};
        return block;
    }
    if (machine->blocks.len > SLOT_MASK) machine_fault(machine, FAULT_LIMIT, "it has too many objects at once");
    Block *block = ARENA_NEW(&machine->arena, Block);
    block->id = machine->blocks.len;
    VEC_PUSH(&machine->arena, &machine->blocks, block);
    return block;
}

// An address is aligned as far as was asked and no further, so that a program cannot rely on more by luck.
Block *block_create(Machine *machine, BlockKind kind, uint64_t size, uint32_t align) {
    Block *block = block_take_slot(machine);
    block->kind = kind;
    block->size = size;
    block->align = align;
    block->base = machine->word_size == 8 ? (uint64_t)block->id << 32 | align : align;
    if (machine->strand && machine->strand->top) block->point = frame_point(machine->strand->top);
    return block;
}

void block_kill(Machine *machine, Block *block) {
    if (block->kind == BLOCK_HEAP) {
        free(block->bytes.shadow);
        machine->bytes_left += block->size;
    }
    block->kind_before_death = block->kind;
    block->kind = BLOCK_DEAD;
    uint32_t slot = block->id & SLOT_MASK;
    if (machine->dead_count++)
        machine->blocks.at[machine->last_dead]->next_dead = slot;
    else
        machine->first_dead = slot;
    machine->last_dead = slot;
}

Block *block_find(Machine *machine, Shadow id) {
    uint32_t slot = id & SLOT_MASK;
    Block *block = slot < machine->blocks.len ? machine->blocks.at[slot] : NULL;
    return block && block->id == id ? block : NULL;
}

Word pointer_from_integer(Machine *machine, uint64_t address) {
    const Block *block = machine_is_compiling(machine) ? NULL : block_find(machine, (Shadow)(address >> 32));
    return (Word){address, block ? block->id : SHADOW_DATA};
}

static Block *accessed_block(Machine *machine, Word address, const char *verb) {
    if (address.origin == SHADOW_DATA)
        machine_fault(machine, FAULT_UNDEFINED, "%s through a %s pointer", verb, address.bits ? "dangling" : "null");
    Block *block = block_find(machine, address.origin);
    if (!block) machine_fault(machine, FAULT_UNDEFINED, "use after free: %s of memory that is long gone", verb);
    switch (block->kind) {
    case BLOCK_DEAD:
        machine_fault(machine, FAULT_UNDEFINED, "use after free: %s of %s", verb,
                      block->kind_before_death == BLOCK_HEAP ? "a freed allocation" : "a local whose scope has ended");
    case BLOCK_CODE: machine_fault(machine, FAULT_UNDEFINED, "%s through a pointer to a function", verb);
    case BLOCK_SYMBOL: machine_fault(machine, FAULT_UNSUPPORTED, "it follows a pointer that only C knows");
    case BLOCK_STATIC:
        if (machine_is_compiling(machine) || DECL_IS(block->item, EXTERN))
            machine_fault(machine, FAULT_UNSUPPORTED, "it uses the contents of the static `%s`",
                          block->item->name->text);
        if (!block->bytes.data) {
            block->bytes = bytes_create(machine, &machine->arena, block->size);
            value_store(machine, block->bytes, item_value(machine, (ItemRef){.decl = block->item}));
        }
        break;
    case BLOCK_LOCAL:
    case BLOCK_HEAP:
    case BLOCK_CONSTANT: break;
    }
    return block;
}

Bytes memory_access(Machine *machine, Word address, uint64_t size, uint32_t align, bool writing) {
    if (size == 0) return machine->strand->top->bytes;
    const char *verb = writing ? "write" : "read";
    const Block *block = accessed_block(machine, address, verb);
    uint64_t offset = address.bits - block->base;
    if (offset > block->size || size > block->size - offset)
        machine_fault(machine, FAULT_UNDEFINED, "out-of-bounds %s of %llu bytes at offset %lld of a block of %llu",
                      verb, (unsigned long long)size, (long long)offset, (unsigned long long)block->size);
    if (address.bits & (align - 1))
        machine_fault(machine, FAULT_UNDEFINED, "misaligned %s: the type needs an alignment of %u", verb, align);
    if (writing && block->kind == BLOCK_CONSTANT) machine_fault(machine, FAULT_UNDEFINED, "write to a constant");
    return bytes_at(block->bytes, offset);
}

Word code_address(Machine *machine, const Instance *instance) {
    Block *block = map_get(&machine->globals, instance);
    if (!block) {
        block = block_create(machine, BLOCK_CODE, 0, 1);
        block->instance = instance;
        map_put(&machine->arena, &machine->globals, instance, block);
    }
    return block_address(block);
}

const Instance *code_at(Machine *machine, Word address) {
    const Block *block = block_find(machine, address.origin);
    if (!block || block->kind != BLOCK_CODE || block->base != address.bits)
        machine_fault(machine, FAULT_UNDEFINED, "call through a pointer that is not a function's");
    return block->instance;
}

Str text_load(Machine *machine, Bytes view) {
    uint64_t length = pointer_load(machine, second_word(machine, view)).bits;
    Bytes bytes = memory_access(machine, pointer_load(machine, view), length, 1, false);
    bytes_require_data(machine, bytes, length);
    return (Str){(const char *)bytes.data, length};
}
