// The machines that novac compiles for.
#ifndef NOVAC_BUILD_TARGET_H
#define NOVAC_BUILD_TARGET_H
#include "types/program.h"

#define TARGET_ARCHITECTURES "x86_64, aarch64, riscv64, riscv32, i686, arm and thumbv7m"

Target target_host(void);
// Reads a triple such as `aarch64-unknown-none-elf`. False if its architecture is unknown.
bool target_parse(const char *triple, Target *target);
// An architecture alone stands for that processor with no operating system.
const char *target_triple(Arena *arena, const char *name);

#endif
