// The part of the runtime that every program links, hosted or not.
#ifndef NV_FREESTANDING
#define NV_FREESTANDING 1
#endif
#include "nova/rt.h"

nv_irq_nesting nv_irq_nestings[64] = {{0, 0}};

const char *nova_panic_reason(nv_panic_kind kind) {
    switch (kind) {
    case NV_PANIC_OVERFLOW: return "integer overflow";
    case NV_PANIC_DIVIDE_BY_ZERO: return "division by zero";
    case NV_PANIC_SHIFT: return "shift amount out of range";
    case NV_PANIC_UNREACHABLE: return "entered unreachable code";
    case NV_PANIC_INDEX: return "index out of bounds";
    case NV_PANIC_SLICE: return "slice range out of bounds";
    case NV_PANIC_UNWRAP: return "unwrapped an Err value";
    case NV_PANIC_SCRATCH: return "a scratch frame is already active; nest with frame.enter()";
    case NV_PANIC_UNWRAP_NULL: return "unwrapped null";
    case NV_PANIC_STR_BOUNDARY: return "string slice not on a character boundary";
    case NV_PANIC_FFI_ENUM: return "invalid enum value from C";
    case NV_PANIC_LENGTH: return "slice lengths differ";
    case NV_PANIC_FLOAT_RANGE: return "float out of range";
    case NV_PANIC_EXPLICIT: return "explicit panic";
    case NV_PANIC_ASSERT: return "assertion failed";
    case NV_PANIC_OUT_OF_MEMORY: return "out of memory";
    }
    return "unknown panic";
}
