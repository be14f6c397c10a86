// From the machine's memory to a Value, which outlives the machine.
#include "eval/machine.h"
#include "types/properties.h"

static Value *keep_values(Machine *machine, uint64_t count) {
    machine_spend(machine, count);
    return ARENA_ARRAY(machine->worker->keep, Value, count);
}

static _Noreturn void refuse_pointer(Machine *machine, const char *why) {
    machine_fault(machine, FAULT_UNSUPPORTED, "its value holds a pointer %s", why);
}

static bool is_all(Bytes bytes, uint64_t size, Shadow shadow) {
    for (uint64_t i = 0; i < size; i++)
        if (bytes.shadow[i] != shadow || (shadow == SHADOW_DATA && bytes.data[i])) return false;
    return true;
}

static const Value *symbol_at(Machine *machine, Bytes bytes, const Type *type, uint64_t size) {
    const Block *block = size ? block_find(machine, bytes.shadow[0]) : NULL;
    if (!block || block->kind != BLOCK_SYMBOL || !is_all(bytes, size, block->id)) return NULL;
    bool both_pointers = type->kind == TYPE_POINTER && block->value->type->kind == TYPE_POINTER;
    return block->value->type == type || both_pointers ? block->value : NULL;
}

static const Value *block_value(Machine *machine, Block *block) {
    if (block->value) {
        if (!block->value->type) refuse_pointer(machine, "to itself");
        return block->value;
    }
    Value *value = keep_values(machine, 1);
    block->value = value;
    *value = value_load(machine, block->bytes, block->type);
    return value;
}

// Steps into the part of `*type` that holds `*offset`. False if it has no parts.
static bool path_step(Machine *machine, Address *address, const Type **type, uint64_t *offset, const Bytes *contents) {
    Worker *worker = machine->worker;
    const Type *whole = *type;
    if (whole->kind == TYPE_ARRAY) {
        uint64_t stride = size_of(machine, whole->args.at[0]);
        if (stride == 0) return false;
        VEC_PUSH(worker->keep, &address->path, *offset / stride);
        *offset %= stride;
        *type = whole->args.at[0];
        return true;
    }
    if (whole->kind != TYPE_ADT && whole->kind != TYPE_TUPLE && whole->kind != TYPE_CLOSURE) return false;
    bool is_enum = whole->kind == TYPE_ADT && whole->decl->kind == DECL_ENUM;
    if (is_enum && !contents) return false;
    uint32_t variant = is_enum ? variant_load(machine, *contents, whole) : 0;
    for (uint32_t i = 0, count = type_field_count(worker, whole, variant); i < count; i++) {
        const Type *field = type_field(worker, whole, variant, i);
        uint64_t start = layout_of(worker, whole)->offsets[variant][i];
        if (*offset < start || *offset - start >= size_of(machine, field)) continue;
        if (is_enum) VEC_PUSH(worker->keep, &address->path, variant);
        VEC_PUSH(worker->keep, &address->path, i);
        *offset -= start;
        *type = field;
        return true;
    }
    return false;
}

// Ends at the part of type `wanted`. A pointer that was cast ends at the outermost part that begins there.
static void path_find(Machine *machine, Address *address, const Block *block, uint64_t target, const Type *wanted) {
    const Type *type = block->type;
    uint32_t outermost = UINT32_MAX;
    for (uint64_t offset = target; offset || type != wanted;) {
        if (offset == 0 && outermost == UINT32_MAX) outermost = address->path.len;
        Bytes contents = block->bytes.data ? bytes_at(block->bytes, target - offset) : block->bytes;
        if (path_step(machine, address, &type, &offset, contents.data ? &contents : NULL)) continue;
        if (outermost == UINT32_MAX) refuse_pointer(machine, "into the middle of a value");
        address->path.len = outermost;
        return;
    }
}

// Any address will do for nothing, so it gets an object of its own.
static const Value *empty_object(Machine *machine, const Type *type, bool is_view) {
    Program *program = machine->worker->program;
    Value *object = keep_values(machine, 1);
    *object = (Value){.kind = VALUE_ZERO, .type = is_view ? type_array(program, type, type_value(program, 0)) : type};
    return object;
}

static Value address_load(Machine *machine, Bytes bytes, const Type *type) {
    Worker *worker = machine->worker;
    Word pointer = pointer_load(machine, bytes);
    Address *address = ARENA_NEW(worker->keep, Address);
    Value value = {.kind = VALUE_ADDRESS, .type = type, .address = address};
    const Type *referent = type->args.at[0];
    bool is_view = type_is_sequence(referent);
    if (is_view) address->length = pointer_load(machine, second_word(machine, bytes)).bits;
    if (referent->kind == TYPE_CHARS)
        return (Value){.kind = VALUE_TEXT, .type = type, .text = str_copy(worker->keep, text_load(machine, bytes))};
    if (referent->kind == TYPE_DYN)
        address->erased = code_at(machine, pointer_load(machine, second_word(machine, bytes)))->type;
    const Type *wanted = is_view ? referent->args.at[0] : address->erased ? address->erased : referent;
    if (is_view ? address->length == 0 : (type->kind == TYPE_REF || address->erased) && size_of(machine, wanted) == 0) {
        address->object = empty_object(machine, wanted, is_view);
        return value;
    }
    if (pointer.origin == SHADOW_DATA && !type_is_unsized(referent))
        return (Value){.kind = VALUE_INT, .type = type, .bits = pointer.bits};

    Block *block = block_find(machine, pointer.origin);
    if (!block || block->kind == BLOCK_DEAD) refuse_pointer(machine, "to something that no longer exists");
    if (block->kind == BLOCK_CODE)
        return (Value){.kind = VALUE_FUNCTION, .type = type, .function = &block->instance->item};
    uint64_t offset = pointer.bits - block->base;
    if (offset > block->size) refuse_pointer(machine, "outside its object");
    if (block->kind == BLOCK_CONSTANT && !block->type) {
        Str text = {(const char *)block->bytes.data + offset,
                    is_view ? address->length : block->size - offset - (offset < block->size)};
        return (Value){.kind = VALUE_TEXT, .type = type, .text = str_copy(worker->keep, text)};
    }
    if (!block->type) refuse_pointer(machine, "that only C knows");
    bool can_change = type_is_mut(type) || type_has_cell(worker, wanted) || type_is_pinned(worker, wanted);
    if (!block->item && type->kind == TYPE_REF && can_change)
        refuse_pointer(machine, "through which a temporary could be changed; give that a `static` of its own");
    address->item = block->item;
    if (!block->item) address->object = block_value(machine, block);
    path_find(machine, address, block, offset, wanted);
    return value;
}

static Value function_load(Machine *machine, Bytes bytes, const Type *type) {
    Word pointer = pointer_load(machine, bytes);
    if (pointer.origin == SHADOW_DATA) return (Value){.kind = VALUE_INT, .type = type, .bits = pointer.bits};
    return (Value){.kind = VALUE_FUNCTION, .type = type, .function = &code_at(machine, pointer)->item};
}

static Value *keep_elements(Machine *machine, uint64_t count) {
    if (count > CONSTANT_MEMORY_LIMIT / sizeof(Value))
        machine_fault(machine, FAULT_LIMIT, "its value needs more than %u MiB",
                      (unsigned)(CONSTANT_MEMORY_LIMIT >> 20));
    return keep_values(machine, count);
}

static Value array_load(Machine *machine, Bytes bytes, const Type *type) {
    const Type *element = type->args.at[0];
    uint64_t stride = size_of(machine, element), count = type->args.at[1]->value,
             rest = count ? (count - 1) * stride : 0;
    bool repeats = count > 1 && memcmp(bytes.data, bytes.data + stride, rest) == 0 &&
                   memcmp(bytes.shadow, bytes.shadow + stride, rest * sizeof(Shadow)) == 0;
    if (repeats) count = 1;
    Value *items = keep_elements(machine, count);
    for (uint64_t i = 0; i < count; i++) items[i] = value_load(machine, bytes_at(bytes, i * stride), element);
    return (Value){.kind = repeats ? VALUE_REPEAT : VALUE_AGGREGATE, .type = type, .items = {items, (uint32_t)count}};
}

static Value aggregate_load(Machine *machine, Bytes bytes, const Type *type) {
    Worker *worker = machine->worker;
    const Layout *layout = layout_of(worker, type);
    if (type->kind == TYPE_ADT && DECL_IS(type->decl, EXTERN) && is_all(bytes, layout->size, SHADOW_DATA))
        return (Value){.kind = VALUE_ZERO, .type = type};
    uint32_t variant = variant_load(machine, bytes, type), count = type_field_count(worker, type, variant);
    Value *items = keep_values(machine, count);
    for (uint32_t i = 0; i < count; i++)
        items[i] =
            value_load(machine, bytes_at(bytes, layout->offsets[variant][i]), type_field(worker, type, variant, i));
    return (Value){.kind = VALUE_AGGREGATE, .variant = variant, .type = type, .items = {items, count}};
}

// The elements lie in the slots whatever the tag says, so they are kept as the variant that has them.
static Value fixed_vector_load(Machine *machine, Bytes bytes, const Type *type) {
    Worker *worker = machine->worker;
    const uint64_t *offsets = layout_of(worker, type)->offsets[0];
    const Type *slots = type_field(worker, type, 0, 1);
    uint32_t filled = type_variant_count(worker, slots) - 1;
    const Type *array = type_field(worker, slots, filled, 0), *element = array->args.at[0];
    Value *parts = keep_values(machine, 3);
    parts[0] = value_load(machine, bytes_at(bytes, offsets[0]), type_field(worker, type, 0, 0));
    parts[1] = (Value){.kind = VALUE_AGGREGATE, .type = slots};
    uint64_t stride = size_of(machine, element), count = array->args.at[1]->value;
    if (parts[0].bits != 0 && stride != 0) {
        Bytes first = bytes_at(bytes, offsets[1] + layout_of(worker, slots)->offsets[filled][0]);
        Value *items = keep_elements(machine, count);
        for (uint64_t i = 0; i < count; i++)
            items[i] = i < parts[0].bits ? value_load(machine, bytes_at(first, i * stride), element)
                                         : (Value){.kind = VALUE_ZERO, .type = element};
        parts[2] = (Value){.kind = VALUE_AGGREGATE, .type = array, .items = {items, (uint32_t)count}};
        parts[1].variant = filled;
        parts[1].items = (ValueList){&parts[2], 1};
    }
    return (Value){.kind = VALUE_AGGREGATE, .type = type, .items = {parts, 2}};
}

Value value_load(Machine *machine, Bytes bytes, const Type *type) {
    uint64_t size = size_of(machine, type);
    const Value *symbol = symbol_at(machine, bytes, type, size);
    if (symbol) return *symbol;
    if (type->kind == TYPE_ARRAY) return array_load(machine, bytes, type);
    if (type_is_lang(type, LANG_FIXED_VECTOR)) return fixed_vector_load(machine, bytes, type);
    if (type->kind == TYPE_ADT || type->kind == TYPE_TUPLE || type->kind == TYPE_CLOSURE)
        return aggregate_load(machine, bytes, type);
    if (type->kind == TYPE_REF || type->kind == TYPE_POINTER) return address_load(machine, bytes, type);
    if (type->kind == TYPE_FN) return function_load(machine, bytes, type);
    if (type_is_float(type))
        return (Value){.kind = VALUE_FLOAT, .type = type, .number = float_load(machine, bytes, type)};
    if (size == 0) return (Value){.kind = VALUE_ZERO, .type = type};
    return (Value){.kind = VALUE_INT, .type = type, .bits = integer_load(machine, bytes, type)};
}

void eval_c_call(Machine *machine, const Call *call) {
    Value *args = keep_values(machine, call->count), *value = keep_values(machine, 1);
    for (uint32_t i = 0; i < call->count; i++) args[i] = value_load(machine, call->args[i], call->types[i]);
    CCall *c_call = ARENA_NEW(machine->worker->keep, CCall);
    *c_call = (CCall){call->callee->item, {args, call->count}};
    *value = (Value){.kind = VALUE_C_CALL, .type = call->callee->result, .call = c_call};
    symbol_store(machine, call->result, value);
}
