// The intrinsics that reach concrete NIR.
#include "eval/machine.h"

#include <math.h>

static uint64_t integer_arg(Machine *machine, const Call *call, uint32_t index) {
    return integer_load(machine, call->args[index], call->types[index]);
}

static void give(Machine *machine, const Call *call, uint64_t bits) {
    word_store(call->result, size_of(machine, call->callee->result), word_of(bits));
}

static uint64_t bit_operation(Machine *machine, const Call *call, Intrinsic intrinsic) {
    uint32_t width = 8 * (uint32_t)size_of(machine, call->types[0]);
    uint64_t bits = integer_arg(machine, call, 0) & UINT64_MAX >> (64 - width), result = 0;
    if (intrinsic == INTRINSIC_ROTATE_LEFT || intrinsic == INTRINSIC_ROTATE_RIGHT) {
        uint64_t amount = integer_arg(machine, call, 1);
        uint64_t left = (intrinsic == INTRINSIC_ROTATE_LEFT ? amount : 0 - amount) % width;
        return left ? bits << left | bits >> (width - left) : bits;
    }
    if (intrinsic == INTRINSIC_SWAP_BYTES)
        for (uint32_t i = 0; i < width; i += 8) result = result << 8 | (bits >> i & 0xff);
    if (intrinsic == INTRINSIC_COUNT_ONES)
        for (; bits; bits &= bits - 1) result++;
    if (intrinsic == INTRINSIC_LEADING_ZEROS)
        while (result < width && !(bits >> (width - 1 - result) & 1)) result++;
    if (intrinsic == INTRINSIC_TRAILING_ZEROS)
        while (result < width && !(bits >> result & 1)) result++;
    return result;
}

static bool overflows(Machine *machine, const Call *call, BinaryOp op) {
    return integer_overflows(machine, op, call->types[0], integer_arg(machine, call, 0), integer_arg(machine, call, 1));
}

static const Layout *pointee_layout(Machine *machine, const Call *call) {
    const Type *pointee = call->types[0]->args.at[0];
    if (pointee->kind == TYPE_DYN)
        pointee = code_at(machine, pointer_load(machine, second_word(machine, call->args[0])))->type;
    return layout_of(machine->worker, pointee);
}

// The memory that argument `index` points at, for `count` values of the first argument's pointee.
static Bytes pointee(Machine *machine, const Call *call, uint32_t index, uint64_t count, bool aligned, bool writing) {
    const Layout *layout = pointee_layout(machine, call);
    uint64_t size = multiply_high(layout->size, count) ? UINT64_MAX : layout->size * count;
    return memory_access(machine, pointer_load(machine, call->args[index]), size, aligned ? layout->align : 1, writing);
}

static void pointer_read(Machine *machine, const Call *call, bool aligned) {
    const Type *type = call->callee->result;
    bytes_copy(machine, call->result, pointee(machine, call, 0, 1, aligned, false), size_of(machine, type));
    if (machine_is_compiling(machine)) return;
    if (type->kind == TYPE_BOOL || type_is_integer(type) || type_is_float(type))
        integer_load(machine, call->result, type);
    else
        variant_load(machine, call->result, type);
}

static void pointer_write(Machine *machine, const Call *call, bool aligned) {
    bytes_copy(machine, pointee(machine, call, 0, 1, aligned, true), call->args[1], size_of(machine, call->types[1]));
}

static void pointer_step(Machine *machine, const Call *call, uint64_t count) {
    Word pointer = pointer_load(machine, call->args[0]);
    pointer.bits += count * pointee_layout(machine, call)->size;
    pointer_store(machine, call->result, pointer);
}

static void copy(Machine *machine, const Call *call) {
    uint64_t count = integer_arg(machine, call, 2);
    Bytes from = pointee(machine, call, 1, count, true, false), to = pointee(machine, call, 0, count, true, true);
    bytes_copy(machine, to, from, count * pointee_layout(machine, call)->size);
}

static int compare_bytes(Machine *machine, const Call *call) {
    uint64_t count = integer_arg(machine, call, 2);
    Bytes left = pointee(machine, call, 0, count, false, false), right = pointee(machine, call, 1, count, false, false);
    bytes_require_data(machine, left, count);
    bytes_require_data(machine, right, count);
    int order = memcmp(left.data, right.data, count);
    return (order > 0) - (order < 0);
}

static _Noreturn void raise_panic(Machine *machine, const Call *call) {
    Str message = text_load(machine, call->args[1]);
    if (message.len == 0) machine_panic(machine, (PanicKind)integer_arg(machine, call, 0));
    machine_fault(machine, FAULT_PANIC, "%.*s", STR_ARG(message));
}

// The machine models the types of a kernel port itself, so it may lay them out as it likes.
static bool holds_foreign_type(Machine *machine, const Type *type) {
    Worker *worker = machine->worker;
    if (!layout_of(worker, type)->left_to_c) return false;
    if (type->kind == TYPE_ARRAY) return holds_foreign_type(machine, type->args.at[0]);
    if (type->kind == TYPE_ADT && DECL_IS(type->decl, EXTERN)) return !type->decl->file->package->is_library;
    for (uint32_t variant = 0; variant < type_variant_count(worker, type); variant++)
        for (uint32_t i = 0; i < type_field_count(worker, type, variant); i++)
            if (holds_foreign_type(machine, type_field(worker, type, variant, i))) return true;
    return false;
}

uint64_t measure_imported(Machine *machine, ItemRef question, uint64_t field) {
    const Type *type = question.args.at[0];
    if (holds_foreign_type(machine, type))
        machine_fault(machine, FAULT_UNSUPPORTED, "only the C compiler knows the layout of `%s`",
                      type_name(&machine->arena, type));
    const Layout *layout = layout_of(machine->worker, type);
    Intrinsic intrinsic = question.decl->function.intrinsic;
    return intrinsic == INTRINSIC_OFFSET_OF ? layout->offsets[0][field]
           : intrinsic == INTRINSIC_SIZE_OF ? layout->size
                                            : layout->align;
}

// Only a layout that is left to C gets this far.
static void measure(Machine *machine, const Call *call) {
    if (machine_is_compiling(machine))
        eval_c_call(machine, call);
    else
        give(machine, call,
             measure_imported(machine, call->callee->item, call->count ? integer_arg(machine, call, 0) : 0));
}

void eval_intrinsic(Machine *machine, const Call *call) {
    Intrinsic intrinsic = call->callee->item.decl->function.intrinsic;
    const Type *result = call->callee->result;
    switch (intrinsic) {
    case INTRINSIC_SIZE_OF:
    case INTRINSIC_ALIGN_OF:
    case INTRINSIC_OFFSET_OF: measure(machine, call); return;
    case INTRINSIC_SIZE_OF_VALUE: give(machine, call, pointee_layout(machine, call)->size); return;
    case INTRINSIC_ALIGN_OF_VALUE: give(machine, call, pointee_layout(machine, call)->align); return;
    case INTRINSIC_DISCRIMINANT:
        give(machine, call,
             integer_load(machine, pointee(machine, call, 0, 1, true, false), call->types[0]->args.at[0]));
        return;
    case INTRINSIC_TRUNCATE:
    case INTRINSIC_ROUND: number_convert(machine, call->result, result, call->args[0], call->types[0]); return;
    case INTRINSIC_BIT_CAST:
    case INTRINSIC_DATA:
    case INTRINSIC_TO_BORROW:
    case INTRINSIC_UNLIKELY: bytes_copy(machine, call->result, call->args[0], size_of(machine, result)); return;
    case INTRINSIC_WRAPPING_ADD:
        give(machine, call, integer_arg(machine, call, 0) + integer_arg(machine, call, 1));
        return;
    case INTRINSIC_WRAPPING_SUB:
        give(machine, call, integer_arg(machine, call, 0) - integer_arg(machine, call, 1));
        return;
    case INTRINSIC_WRAPPING_MUL:
        give(machine, call, integer_arg(machine, call, 0) * integer_arg(machine, call, 1));
        return;
    case INTRINSIC_ADD_OVERFLOWS: give(machine, call, overflows(machine, call, BINARY_ADD)); return;
    case INTRINSIC_SUB_OVERFLOWS: give(machine, call, overflows(machine, call, BINARY_SUBTRACT)); return;
    case INTRINSIC_MUL_OVERFLOWS: give(machine, call, overflows(machine, call, BINARY_MULTIPLY)); return;
    case INTRINSIC_MUL_HIGH:
        give(machine, call, multiply_high(integer_arg(machine, call, 0), integer_arg(machine, call, 1)));
        return;
    case INTRINSIC_COUNT_ONES:
    case INTRINSIC_LEADING_ZEROS:
    case INTRINSIC_TRAILING_ZEROS:
    case INTRINSIC_ROTATE_LEFT:
    case INTRINSIC_ROTATE_RIGHT:
    case INTRINSIC_SWAP_BYTES: give(machine, call, bit_operation(machine, call, intrinsic)); return;
    case INTRINSIC_SQRT: float_store(call->result, result, sqrt(float_load(machine, call->args[0], result))); return;
    case INTRINSIC_LENGTH:
        bytes_copy(machine, call->result, second_word(machine, call->args[0]), machine->word_size);
        return;
    case INTRINSIC_VIEW_FROM_RAW:
        bytes_copy(machine, call->result, call->args[0], machine->word_size);
        bytes_copy(machine, second_word(machine, call->result), call->args[1], machine->word_size);
        return;
    case INTRINSIC_IS_NULL: give(machine, call, pointer_load(machine, call->args[0]).bits == 0); return;
    case INTRINSIC_READ:
    case INTRINSIC_READ_VOLATILE: pointer_read(machine, call, true); return;
    case INTRINSIC_READ_UNALIGNED: pointer_read(machine, call, false); return;
    case INTRINSIC_WRITE:
    case INTRINSIC_WRITE_VOLATILE: pointer_write(machine, call, true); return;
    case INTRINSIC_WRITE_UNALIGNED: pointer_write(machine, call, false); return;
    case INTRINSIC_POINTER_ADD: pointer_step(machine, call, integer_arg(machine, call, 1)); return;
    case INTRINSIC_POINTER_SUB: pointer_step(machine, call, 0 - integer_arg(machine, call, 1)); return;
    case INTRINSIC_COPY: copy(machine, call); return;
    case INTRINSIC_SET_BYTES: {
        uint64_t count = integer_arg(machine, call, 2);
        bytes_fill(machine, pointee(machine, call, 0, count, false, true), (uint8_t)integer_arg(machine, call, 1),
                   count);
        return;
    }
    case INTRINSIC_COMPARE_BYTES: give(machine, call, (uint64_t)compare_bytes(machine, call)); return;
    case INTRINSIC_RAISE: raise_panic(machine, call);
    case INTRINSIC_IS_EVALUATED: give(machine, call, 1); return;
    case INTRINSIC_CALLER_ADDRESS: give(machine, call, 0); return;
    case INTRINSIC_NONE:
    case INTRINSIC_NEEDS_DROP:
    case INTRINSIC_IS_SIGNED:
    case INTRINSIC_IS_FLOAT:
    case INTRINSIC_IS_BYTEWISE:
    case INTRINSIC_DROP_IN_PLACE:
    case INTRINSIC_PLACE:
    case INTRINSIC_FORGET:
    case INTRINSIC_DALLOC:
    case INTRINSIC_TRACE:
    case INTRINSIC_MAY_TRACE: break;
    }
    UNREACHABLE();
}
