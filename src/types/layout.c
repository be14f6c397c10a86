// Sizes, alignments, offsets and niches. Threads that race compute the same layout, so either may publish it.
#include "types/layout.h"

static uint64_t saturate(uint64_t size) { return size > TYPE_SIZE_LIMIT ? TYPE_SIZE_LIMIT + 1 : size; }
static uint64_t align_up(uint64_t size, uint32_t align) { return saturate((size + align - 1) / align * align); }
static uint32_t larger(uint32_t a, uint32_t b) { return a > b ? a : b; }
static uint32_t word_size(const Worker *worker) { return worker->program->options.target.pointer_bits / 8; }

static const Field *declared_field(const Type *type, uint32_t variant, uint32_t field) {
    return type->kind == TYPE_ADT ? &type->decl->adt.variants.at[variant].fields.at[field] : NULL;
}

// One variant's fields as a C struct at offset zero.
static Layout layout_fields(Worker *worker, const Type *type, uint32_t variant, uint64_t *offsets) {
    Layout layout = {.align = 1};
    for (uint32_t i = 0; i < type_field_count(worker, type, variant); i++) {
        const Layout *part = layout_of(worker, type_field(worker, type, variant, i));
        const Field *field = declared_field(type, variant, i);
        uint32_t align = field && part->size > 0 ? larger(part->align, field->align) : part->align;
        offsets[i] = align_up(layout.size, align);
        layout.size = saturate(offsets[i] + part->size);
        layout.align = larger(layout.align, align);
        layout.left_to_c |= part->left_to_c;
        if (layout.has_niche || !(part->has_niche || (field && field->non_null))) continue;
        layout.has_niche = true;
        layout.niche_field = i;
        layout.niche_offset = offsets[i] + part->niche_offset;
    }
    layout.size = align_up(layout.size, layout.align);
    return layout;
}

static Layout layout_struct(Worker *worker, const Type *type, uint64_t *offsets) {
    Layout layout = layout_fields(worker, type, 0, offsets);
    if (type->kind != TYPE_ADT) return layout;
    if (DECL_IS(type->decl, EXTERN)) {
        layout.left_to_c = true;
        layout.align = larger(layout.align, word_size(worker));
        layout.size = align_up(layout.size, word_size(worker)) + word_size(worker);
    }
    // Reading the tag of an optional must not race with a write to a cell inside it.
    if (DECL_IS(type->decl, EXTERN) || type->decl->lang == LANG_UNSAFE_CELL) layout.has_niche = false;
    return layout;
}

static bool layout_niche_enum(Worker *worker, const Type *type, uint64_t **offsets, Layout *layout) {
    if (type_variant_count(worker, type) != 2) return false;
    uint32_t empty = layout_fields(worker, type, 0, offsets[0]).size == 0 ? 0 : 1;
    if (layout_fields(worker, type, empty, offsets[empty]).size > 0) return false;
    *layout = layout_fields(worker, type, 1 - empty, offsets[1 - empty]);
    layout->is_niche_enum = layout->has_niche;
    layout->has_niche = false;
    layout->empty_variant = empty;
    return layout->is_niche_enum;
}

static Layout layout_enum(Worker *worker, const Type *type, uint64_t **offsets) {
    Layout layout;
    if (layout_niche_enum(worker, type, offsets, &layout)) return layout;
    layout = (Layout){.align = 1};
    uint32_t count = type_variant_count(worker, type);
    if (count == 1 && type_field_count(worker, type, 0) == 0 && !DECL_IS(type->decl, REPR)) return layout;
    for (uint32_t v = 0; v < count; v++) {
        Layout payload = layout_fields(worker, type, v, offsets[v]);
        if (payload.size > layout.size) layout.size = payload.size;
        layout.align = larger(layout.align, payload.align);
        layout.left_to_c |= payload.left_to_c;
    }
    const Layout *tag = layout_of(worker, type->decl->adt.tag);
    uint64_t start = align_up(tag->size, layout.align);
    for (uint32_t v = 0; v < count; v++)
        for (uint32_t f = 0; f < type_field_count(worker, type, v); f++) offsets[v][f] += start;
    layout.size = start + align_up(layout.size, layout.align);
    layout.align = larger(layout.align, tag->align);
    return layout;
}

static Layout layout_aggregate(Worker *worker, const Type *type) {
    const Decl *adt = type->kind == TYPE_ADT ? type->decl : NULL;
    uint32_t count = type_variant_count(worker, type);
    uint64_t **offsets = ARENA_ARRAY(worker->keep, uint64_t *, count);
    for (uint32_t v = 0; v < count; v++)
        offsets[v] = ARENA_ARRAY(worker->keep, uint64_t, type_field_count(worker, type, v));
    Layout layout = {.align = 1};
    if (!adt || adt_complete(worker, adt))
        layout = adt && adt->kind == DECL_ENUM ? layout_enum(worker, type, offsets)
                                               : layout_struct(worker, type, offsets[0]);
    if (adt && layout.size > 0) layout.align = larger(layout.align, adt->c.align);
    layout.size = align_up(layout.size, layout.align);
    layout.offsets = (const uint64_t *const *)offsets;
    return layout;
}

static Layout layout_array(Worker *worker, const Type *type) {
    const Layout *element = layout_of(worker, type->args.at[0]);
    uint64_t length = type->args.at[1]->kind == TYPE_VALUE ? type->args.at[1]->value : 0;
    uint64_t size = saturate(element->size * saturate(length));
    return (Layout){.size = size, .align = size > 0 ? element->align : 1, .left_to_c = size > 0 && element->left_to_c};
}

static Layout layout_compute(Worker *worker, const Type *type) {
    uint32_t word = word_size(worker);
    switch (type->kind) {
    case TYPE_REF:
    case TYPE_POINTER: {
        uint32_t size = type_is_unsized(type->args.at[0]) ? 2 * word : word;
        return (Layout){.size = size, .align = word, .has_niche = type->kind == TYPE_REF};
    }
    case TYPE_FN: return (Layout){.size = word, .align = word, .has_niche = !(type->flags & TYPE_C_ABI)};
    case TYPE_ARRAY: return layout_array(worker, type);
    case TYPE_TUPLE:
    case TYPE_ADT:
    case TYPE_CLOSURE: return layout_aggregate(worker, type);
    default: break;
    }
    if (type->kind < TYPE_BOOL || type->kind > TYPE_C_CHAR) return (Layout){.align = 1};
    uint32_t size = type_bit_width(worker->program, type) / 8;
    return (Layout){.size = size, .align = size};
}

const Layout *layout_of(Worker *worker, const Type *type) {
    const Layout *known = atomic_load_explicit(&((Type *)type)->layout, memory_order_acquire);
    if (known) return known;
    Layout layout = layout_compute(worker, type);
    known = arena_copy(worker->keep, &layout, sizeof layout);
    atomic_store_explicit(&((Type *)type)->layout, known, memory_order_release);
    return known;
}
