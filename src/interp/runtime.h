// What runtime.c provides.
#ifndef NOVAC_INTERP_RUNTIME_H
#define NOVAC_INTERP_RUNTIME_H
#include "../../runtime/parts/clock.h"
#include "../../runtime/parts/decimal.h"
#include "../../runtime/parts/file.h"
#include "../../runtime/parts/process.h"
#include "../../runtime/parts/tcp.h"
#endif
