// From a Value to the machine's memory.
#include "eval/machine.h"

const Value *item_value(Machine *machine, ItemRef item) {
    const Frame *top = machine->strand->top;
    Span use = top && top->next ? top->routine->body->insts.at[top->next - 1].span : item.decl->span;
    const Value *value = machine->worker->program->requests.value(machine->worker, item, use);
    if (!value) machine_fault(machine, FAULT_REPORTED, "`%s` has errors", decl_name(&machine->arena, item.decl));
    return value;
}

static Block *global_block(Machine *machine, const void *key, BlockKind kind, const Type *type) {
    const Layout *layout = layout_of(machine->worker, type);
    Block *block = block_create(machine, kind, layout->size, layout->align);
    block->type = type;
    map_put(&machine->arena, &machine->globals, key, block);
    return block;
}

Block *static_block(Machine *machine, const Decl *item) {
    Block *block = map_get(&machine->globals, item);
    if (block) return block;
    block = global_block(machine, item, BLOCK_STATIC, decl_resolved(machine->worker, item)->type.type);
    block->item = item;
    return block;
}

Block *constant_block(Machine *machine, const Value *value) {
    Block *block = map_get(&machine->globals, value);
    if (block) return block;
    block = global_block(machine, value, BLOCK_CONSTANT, value->type);
    block->value = value;
    block->bytes = bytes_create(machine, &machine->arena, block->size);
    value_store(machine, block->bytes, value);
    return block;
}

void symbol_store(Machine *machine, Bytes bytes, const Value *value) {
    Block *block = block_create(machine, BLOCK_SYMBOL, 0, 1);
    block->value = value;
    for (uint64_t i = 0, size = size_of(machine, value->type); i < size; i++) {
        bytes.data[i] = 1; // so that it is not taken for a null pointer
        bytes.shadow[i] = block->id;
    }
}

static void text_store(Machine *machine, Bytes bytes, const Value *value) {
    Block *block = block_create(machine, BLOCK_CONSTANT, value->text.len + 1, 1);
    block->bytes = bytes_create(machine, &machine->arena, block->size);
    bytes_fill(machine, block->bytes, 0, block->size);
    if (value->text.len) memcpy(block->bytes.data, value->text.at, value->text.len);
    pointer_store(machine, bytes, block_address(block));
    if (type_is_view(value->type)) pointer_store(machine, second_word(machine, bytes), word_of(value->text.len));
}

static uint64_t path_offset(Machine *machine, const Address *address, const Type *type) {
    uint64_t offset = 0;
    for (uint32_t i = 0; i < address->path.len; i++) {
        if (type->kind == TYPE_ARRAY) {
            type = type->args.at[0];
            offset += address->path.at[i] * size_of(machine, type);
            continue;
        }
        uint32_t variant =
            type->kind == TYPE_ADT && type->decl->kind == DECL_ENUM ? (uint32_t)address->path.at[i++] : 0;
        offset += layout_of(machine->worker, type)->offsets[variant][address->path.at[i]];
        type = type_field(machine->worker, type, variant, (uint32_t)address->path.at[i]);
    }
    return offset;
}

static void address_store(Machine *machine, Bytes bytes, const Value *value) {
    const Address *address = value->address;
    const Block *block =
        address->item ? static_block(machine, address->item) : constant_block(machine, address->object);
    pointer_store(machine, bytes, (Word){block->base + path_offset(machine, address, block->type), block->id});
    const Type *referent = value->type->args.at[0];
    if (type_is_sequence(referent)) pointer_store(machine, second_word(machine, bytes), word_of(address->length));
    if (referent->kind == TYPE_DYN)
        pointer_store(machine, second_word(machine, bytes),
                      code_address(machine, instance_table_of(machine->worker, address->erased, referent)));
}

static void aggregate_store(Machine *machine, Bytes bytes, const Value *value) {
    const Type *type = value->type;
    const Layout *layout = layout_of(machine->worker, type);
    uint64_t stride = type->kind == TYPE_ARRAY ? size_of(machine, type->args.at[0]) : 0;
    variant_store(machine, bytes, type, value->variant);
    for (uint32_t i = 0; i < value->items.len; i++)
        value_store(machine,
                    bytes_at(bytes, type->kind == TYPE_ARRAY ? i * stride : layout->offsets[value->variant][i]),
                    &value->items.at[i]);
}

// The locks of the modelled kernel port start as zero.
static void c_call_store(Machine *machine, Bytes bytes, const Value *value) {
    const CCall *call = value->kind == VALUE_C_CALL ? value->call : NULL;
    if (!call || !call->callee.decl->file->package->is_library)
        machine_fault(machine, FAULT_UNSUPPORTED, "it uses a value that only C knows");
    uint64_t size = size_of(machine, value->type);
    if (call->callee.decl->function.intrinsic)
        word_store(bytes, size,
                   word_of(measure_imported(machine, call->callee, call->args.len ? call->args.at[0].bits : 0)));
    else
        bytes_fill(machine, bytes, 0, size);
}

void value_store(Machine *machine, Bytes bytes, const Value *value) {
    uint64_t size = size_of(machine, value->type);
    if (size == 0) return;
    switch (value->kind) {
    case VALUE_INT: word_store(bytes, size, word_of(value->bits)); return;
    case VALUE_FLOAT: float_store(bytes, value->type, value->number); return;
    case VALUE_ZERO: bytes_fill(machine, bytes, 0, size); return;
    case VALUE_TEXT: text_store(machine, bytes, value); return;
    case VALUE_FUNCTION:
        pointer_store(machine, bytes, code_address(machine, instance_of(machine->worker, *value->function)));
        return;
    case VALUE_AGGREGATE: aggregate_store(machine, bytes, value); return;
    case VALUE_REPEAT:
        value_store(machine, bytes, value->items.at);
        bytes_repeat(machine, bytes, bytes, size_of(machine, value->items.at->type), value->type->args.at[1]->value);
        return;
    case VALUE_ADDRESS: address_store(machine, bytes, value); return;
    case VALUE_HERE:
    case VALUE_C_CALL: (machine_is_compiling(machine) ? symbol_store : c_call_store)(machine, bytes, value); return;
    case VALUE_PARAM: break;
    }
    UNREACHABLE();
}
