// Numbers and enum tags as the target stores them, and the conversions between numbers.
#include "eval/machine.h"

#include <math.h>

uint64_t integer_wrap(Machine *machine, const Type *type, uint64_t bits) {
    uint64_t sign = (uint64_t)1 << (8 * size_of(machine, type) - 1);
    bits &= 2 * sign - 1;
    return type_is_signed(type) ? (bits ^ sign) - sign : bits;
}

uint64_t integer_load(Machine *machine, Bytes bytes, const Type *type) {
    if (type->kind == TYPE_ADT) return (uint64_t)type->decl->adt.variants.at[variant_load(machine, bytes, type)].value;
    uint64_t size = size_of(machine, type);
    Word word = word_load(machine, bytes, size);
    if (word.origin != SHADOW_DATA) bytes_require_data(machine, bytes, size);
    if (type->kind == TYPE_BOOL && word.bits > 1)
        machine_fault(machine, FAULT_UNDEFINED, "invalid `bool` %u", (unsigned)word.bits);
    return type_is_signed(type) ? integer_wrap(machine, type, word.bits) : word.bits;
}

double float_load(Machine *machine, Bytes bytes, const Type *type) {
    uint64_t bits = integer_load(machine, bytes, type);
    uint32_t low = (uint32_t)bits;
    float narrow;
    double wide;
    memcpy(&narrow, &low, sizeof narrow);
    memcpy(&wide, &bits, sizeof wide);
    return type->kind == TYPE_F32 ? narrow : wide;
}

void float_store(Bytes bytes, const Type *type, double number) {
    float narrow = (float)number;
    uint32_t narrow_bits;
    uint64_t wide_bits;
    memcpy(&narrow_bits, &narrow, sizeof narrow);
    memcpy(&wide_bits, &number, sizeof number);
    if (type->kind == TYPE_F32)
        word_store(bytes, sizeof narrow, word_of(narrow_bits));
    else
        word_store(bytes, sizeof number, word_of(wide_bits));
}

uint32_t variant_load(Machine *machine, Bytes bytes, const Type *type) {
    if (type->kind != TYPE_ADT || type->decl->kind != DECL_ENUM) return 0;
    const Layout *layout = layout_of(machine->worker, type);
    if (layout->size == 0) return 0;
    if (layout->is_niche_enum) {
        Word pointer = pointer_load(machine, bytes_at(bytes, layout->niche_offset));
        return pointer.bits == 0 && pointer.origin == SHADOW_DATA ? layout->empty_variant : 1 - layout->empty_variant;
    }
    const AdtInfo *adt = &type->decl->adt;
    uint64_t tag = integer_load(machine, bytes, adt->tag);
    if (tag < adt->variants.len && adt->variants.at[tag].value == (int64_t)tag) return (uint32_t)tag;
    for (uint32_t i = 0; i < adt->variants.len; i++)
        if (adt->variants.at[i].value == (int64_t)tag) return i;
    machine_fault(machine, FAULT_UNDEFINED, "invalid enum value %lld for `%s`", (long long)tag,
                  type_name(&machine->arena, type));
}

void variant_store(Machine *machine, Bytes bytes, const Type *type, uint32_t variant) {
    if (type->kind != TYPE_ADT || type->decl->kind != DECL_ENUM) return;
    const Layout *layout = layout_of(machine->worker, type);
    const AdtInfo *adt = &type->decl->adt;
    if (layout->size == 0) return;
    if (!layout->is_niche_enum)
        word_store(bytes, size_of(machine, adt->tag), word_of((uint64_t)adt->variants.at[variant].value));
    else if (variant == layout->empty_variant)
        pointer_store(machine, bytes_at(bytes, layout->niche_offset), word_of(0));
}

static uint64_t float_to_integer(Machine *machine, double number, const Type *type) {
    double whole = trunc(number), limit = ldexp(1, (int)(8 * size_of(machine, type)) - type_is_signed(type));
    if (!(whole < limit && whole >= (type_is_signed(type) ? -limit : 0))) machine_panic(machine, PANIC_FLOAT_RANGE);
    return type_is_signed(type) ? (uint64_t)(int64_t)whole : (uint64_t)whole;
}

// An integer goes to `f32` directly, since a stop at `f64` would round twice.
static double integer_to_float(uint64_t bits, bool from_signed, const Type *type) {
    if (type->kind == TYPE_F32) return from_signed ? (float)(int64_t)bits : (float)bits;
    return from_signed ? (double)(int64_t)bits : (double)bits;
}

void number_convert(Machine *machine, Bytes to, const Type *to_type, Bytes from, const Type *from_type) {
    if (type_is_float(from_type)) {
        double number = float_load(machine, from, from_type);
        if (type_is_float(to_type))
            float_store(to, to_type, number);
        else
            word_store(to, size_of(machine, to_type), word_of(float_to_integer(machine, number, to_type)));
        return;
    }
    uint64_t bits = integer_load(machine, from, from_type);
    if (type_is_float(to_type))
        float_store(to, to_type, integer_to_float(bits, type_is_signed(from_type), to_type));
    else
        word_store(to, size_of(machine, to_type), word_of(bits));
}
