// The hook that a freestanding Nova program calls when it panics.
#include "kernel_exports.h"
#include "nova/rt.h"

_Noreturn void nova_panic(nv_panic_kind kind, nv_loc loc) {
    kernel_panic(nova_panic_reason(kind), loc.file, loc.line, loc.column);
}
