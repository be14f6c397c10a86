// The parts of the runtime that only call the system, compiled into novac as they are.
#include "interp/runtime.h"

#include <stdlib.h>

// The interpreter answers for the program's arguments and its exit itself.
#define NV_EMBEDDED
#define nv_argc 0
#define nv_argv ((char *[]){NULL})
#define nv_exit exit

// NOLINTBEGIN(bugprone-suspicious-include)
#include "../../runtime/parts/clock.c"
#include "../../runtime/parts/decimal.c"
#include "../../runtime/parts/file.c"
#include "../../runtime/parts/process.c"
#include "../../runtime/parts/tcp.c"
// NOLINTEND(bugprone-suspicious-include)
