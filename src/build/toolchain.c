#include "build/toolchain.h"
#include "build/target.h"

static void add_identity(Arena *arena, Digest *identity, const char *program) {
    const char *path = process_find(arena, program);
    if (!path) return;
    FileInfo info = file_info(path);
    digest_add_string(identity, path_resolve(arena, path));
    digest_add_u64(identity, info.size);
    digest_add_u64(identity, (uint64_t)info.modified_ns);
}

static bool is_clang(Arena *arena, StringVec words) {
    for (uint32_t i = 0; i < words.len; i++) {
        const char *path = process_find(arena, words.at[i]), *real = path ? path_resolve(arena, path) : NULL;
        if (strstr(path_name(words.at[i]), "clang") || (real && strstr(path_name(real), "clang"))) return true;
    }
    return false;
}

static const char *chosen_compiler(Arena *arena, const NativeOptions *options) {
    const char *from_environment = getenv("CC");
    if (options->cc) return options->cc;
    if (from_environment && *from_environment) return from_environment;
    if (!options->target) return "cc";
    const char *cross = arena_printf(arena, "%s-gcc", options->target);
    return process_find(arena, cross) ? cross : "clang";
}

static void add_freestanding_flags(Arena *arena, const NativeOptions *options, StringVec *words) {
    Target target = target_host();
    if (options->target) target_parse(options->target, &target);
    Str architecture = str_from(target.architecture);
    strings_add_words(arena, words, "-ffreestanding -fno-stack-protector -fno-common");
    strings_add_words(arena, words, "-fno-asynchronous-unwind-tables -fno-unwind-tables");
    if (strcmp(target.system, "none") == 0) strings_add_words(arena, words, "-fno-pic");
    if (str_is(architecture, "aarch64")) strings_add_words(arena, words, "-mno-outline-atomics");
    if (options->no_float && (str_is(architecture, "aarch64") || str_is(architecture, "x86_64")))
        strings_add_words(arena, words, "-mgeneral-regs-only");
}

// For a bare target clang would hand the link to this machine's gcc, so the linker is called directly.
static bool choose_linker(Arena *arena, const NativeOptions *options, StringVec compiler, StringVec *link, Text *log) {
    if (options->is_object && options->target && is_clang(arena, compiler)) {
        strings_add_words(arena, link, "ld.lld -r");
        return process_find(arena, "ld.lld") ||
               log_error(log, "an object for `%s` needs the linker `ld.lld`; install lld", options->target);
    }
    strings_add_all(arena, link, compiler);
    strings_add_all(arena, link, options->inputs.flags);
    if (options->is_object) strings_add_words(arena, link, "-r -nostdlib");
    if (!options->is_object && !options->is_freestanding) strings_add_words(arena, link, "-pthread");
    return true;
}

bool toolchain_find(Arena *arena, const NativeOptions *options, Toolchain *toolchain, Text *log) {
    *toolchain = (Toolchain){.name = chosen_compiler(arena, options)};
    StringVec words = {0};
    if (process_find(arena, toolchain->name))
        VEC_PUSH(arena, &words, toolchain->name);
    else
        strings_add_words(arena, &words, toolchain->name);
    if (!words.len || !process_find(arena, words.at[0]))
        return log_error(log, "cannot find the C compiler `%s`; install gcc or clang, or name one with `--cc`",
                         toolchain->name);
    for (uint32_t i = 0; i < words.len; i++) add_identity(arena, &toolchain->identity, words.at[i]);
    if (options->target && is_clang(arena, words))
        VEC_PUSH(arena, &words, arena_printf(arena, "--target=%s", target_triple(arena, options->target)));
    strings_add_words(arena, &words, options->is_release ? "-O2" : "-O0");
    if (options->has_debug_info) strings_add_words(arena, &words, "-g");
    if (!choose_linker(arena, options, words, &toolchain->link, log)) return false;

    strings_add_words(arena, &words, "-fno-strict-aliasing -ffp-contract=off");
    if (options->is_freestanding)
        add_freestanding_flags(arena, options, &words);
    else
        strings_add_words(arena, &words, "-pthread -fno-math-errno");
    for (uint32_t i = 0; i < options->inputs.include_dirs.len; i++)
        VEC_PUSH(arena, &words, arena_printf(arena, "-I%s", options->inputs.include_dirs.at[i]));
    strings_add_all(arena, &words, options->inputs.flags);
    toolchain->compile = words;
    for (uint32_t i = 0; i < words.len; i++) digest_add_string(&toolchain->identity, words.at[i]);
    digest_add_string(&toolchain->identity, getenv("CPATH"));
    digest_add_string(&toolchain->identity, getenv("C_INCLUDE_PATH"));
    if (options->has_debug_info) digest_add_string(&toolchain->identity, path_resolve(arena, "."));
    return true;
}

bool toolchain_run(Arena *arena, const NativeOptions *options, StringVec command, const char *purpose, Text *log) {
    for (uint32_t i = 0; options->is_verbose && i < command.len; i++)
        text_printf(log, "%s%c", command.at[i], i + 1 < command.len ? ' ' : '\n');
    VEC_PUSH(arena, &command, NULL);
    ProcessResult result = process_capture(command.at, log);
    if (result.error) return log_file_error(log, "run the C compiler", command.at[0], result.error);
    return result.status == 0 || log_error(log, "the C compiler `%s` failed to %s", command.at[0], purpose);
}
