#include "build/target.h"

#if defined(__x86_64__)
#define HOST_ARCHITECTURE "x86_64"
#elif defined(__aarch64__)
#define HOST_ARCHITECTURE "aarch64"
#elif defined(__riscv)
#define HOST_ARCHITECTURE (sizeof(void *) == 8 ? "riscv64" : "riscv32")
#elif defined(__i386__)
#define HOST_ARCHITECTURE "x86"
#elif defined(__arm__)
#define HOST_ARCHITECTURE "arm"
#else
#define HOST_ARCHITECTURE "unknown"
#endif

#if defined(__linux__)
#define HOST_SYSTEM "linux"
#elif defined(__APPLE__)
#define HOST_SYSTEM "macos"
#elif defined(__FreeBSD__)
#define HOST_SYSTEM "freebsd"
#else
#define HOST_SYSTEM "unknown"
#endif

static const struct {
    const char *prefix, *name;
    uint32_t pointer_bits;
} architectures[] = {
    {"x86_64", "x86_64", 64},   {"amd64", "x86_64", 64},    {"aarch64", "aarch64", 64}, {"arm64", "aarch64", 64},
    {"riscv64", "riscv64", 64}, {"riscv32", "riscv32", 32}, {"i386", "x86", 32},        {"i686", "x86", 32},
    {"thumb", "arm", 32},       {"arm", "arm", 32},
};

static const struct {
    const char *part, *name;
} systems[] = {{"-linux", "linux"}, {"-darwin", "macos"}, {"-macos", "macos"}, {"-freebsd", "freebsd"}};

Target target_host(void) { return (Target){HOST_ARCHITECTURE, HOST_SYSTEM, sizeof(void *) * 8}; }

bool target_parse(const char *triple, Target *target) {
    Str rest = str_from(triple), architecture = str_split(&rest, '-');
    if (str_ends_with(architecture, STR("_be")) || strstr(triple, "armeb") || strstr(triple, "thumbeb")) return false;
    const char *system = "none";
    for (size_t i = 0; i < COUNT_OF(systems); i++)
        if (strstr(triple, systems[i].part)) system = systems[i].name;
    for (size_t i = 0; i < COUNT_OF(architectures); i++) {
        if (!str_starts_with(architecture, str_from(architectures[i].prefix))) continue;
        *target = (Target){architectures[i].name, system, architectures[i].pointer_bits};
        return true;
    }
    return false;
}

const char *target_triple(Arena *arena, const char *name) {
    Target target;
    if (strchr(name, '-') || !target_parse(name, &target)) return name;
    return arena_printf(arena, strcmp(target.architecture, "arm") == 0 ? "%s-none-eabi" : "%s-unknown-none-elf", name);
}
