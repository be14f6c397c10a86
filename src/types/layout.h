// Sizes and offsets on the target, by C's rules. Only for concrete, sized types; may run on any thread.
//
// A struct, tuple or closure is its fields in order. An enum is its tag, then a union with a struct for each
// variant. An enum of one variant of size zero and one other, whose payload holds a never-null pointer, has no tag:
// that pointer is null in the empty one. An enum that is only one variant without payloads has size zero, unless it is
// `@repr`. Parts of size zero take no space, and are aligned to one.
#ifndef NOVAC_TYPES_LAYOUT_H
#define NOVAC_TYPES_LAYOUT_H
#include "types/program.h"

#define TYPE_SIZE_LIMIT ((uint64_t)1 << 31)

struct Layout {
    uint64_t size; // saturates above TYPE_SIZE_LIMIT
    uint32_t align;
    // It is or holds an imported type, so only the C compiler knows. The figures then take each imported struct as
    // its declared members followed by one pointer, which is enough for the evaluator.
    bool left_to_c;
    bool has_niche;     // it holds a never-null pointer: itself, or inside field `niche_field`
    bool is_niche_enum; // such an enum has no niche left; `niche_field` is in the variant that is not `empty_variant`
    uint32_t niche_field, empty_variant;
    uint64_t niche_offset;
    const uint64_t *const *offsets; // [variant][field], from the start of the value
};

const Layout *layout_of(Worker *worker, const Type *type);

#endif
