#include "build/native/toolchain.h"
#include "build/target.h"

// Whether a word of the command runs a program whose name holds `part`, perhaps through a link.
static bool names_program(Arena *arena, StringVec words, const char *part) {
    for (uint32_t i = 0; i < words.len; i++) {
        const char *path = process_find(arena, words.at[i]), *real = path ? path_resolve(arena, path) : NULL;
        if (real && (strstr(path_name(path), part) || strstr(path_name(real), part))) return true;
    }
    return false;
}

static Compiler compiler_from(Arena *arena, const NativeOptions *options, StringVec programs, StringVec flags) {
    Compiler compiler = {0};
    strings_add_all(arena, &compiler.command, programs);
    strings_add_all(arena, &compiler.command, flags);
    for (uint32_t i = 0; i < options->inputs.include_dirs.len; i++)
        VEC_PUSH(arena, &compiler.command,
                 arena_printf(arena, "-I%s", path_operand(arena, options->inputs.include_dirs.at[i])));
    strings_add_all(arena, &compiler.command, options->inputs.flags);
    Digest *identity = &compiler.identity;
    for (uint32_t i = 0; i < compiler.command.len; i++) digest_add_string(identity, compiler.command.at[i]);
    for (uint32_t i = 0; i < programs.len; i++) {
        const char *path = process_find(arena, programs.at[i]);
        FileInfo info = path ? file_info(path) : (FileInfo){0};
        digest_add_u64(identity, info.size);
        digest_add_u64(identity, (uint64_t)info.changed_ns);
    }
    digest_add_string(identity, getenv("CPATH"));
    digest_add_string(identity, getenv("C_INCLUDE_PATH"));
    for (uint32_t i = 0; i < compiler.command.len; i++) // debug information names the working directory
        if (strncmp(compiler.command.at[i], "-g", 2) == 0) digest_add_string(identity, path_resolve(arena, "."));
    return compiler;
}

StringVec toolchain_required_flags(Arena *arena, const NativeOptions *options) {
    StringVec flags = {0};
    strings_add_words(arena, &flags, "-fno-strict-aliasing -ffp-contract=off");
    if (!options->is_freestanding)
        return strings_add_words(arena, &flags, "-pthread -fno-math-errno -fstack-clash-protection"), flags;
    Target target = target_host();
    if (options->target) target_parse(options->target, &target);
    Str architecture = str_from(target.architecture);
    strings_add_words(arena, &flags, "-ffreestanding -fno-stack-protector -fno-common");
    strings_add_words(arena, &flags, "-fno-asynchronous-unwind-tables -fno-unwind-tables");
    if (strcmp(target.system, "none") == 0) strings_add_words(arena, &flags, "-fno-pic");
    if (str_is(architecture, "aarch64")) strings_add_words(arena, &flags, "-mno-outline-atomics");
    if (options->no_float && (str_is(architecture, "aarch64") || str_is(architecture, "x86_64")))
        strings_add_words(arena, &flags, "-mgeneral-regs-only");
    return flags;
}

static bool tiny_can_serve(const NativeOptions *options) {
    for (uint32_t i = 0; i < options->inputs.flags.len; i++) {
        const char *flag = options->inputs.flags.at[i];
        if (strncmp(flag, "-D", 2) != 0 && strncmp(flag, "-U", 2) != 0 && strncmp(flag, "-L", 2) != 0) return false;
    }
    Target host = target_host();
    return !options->is_release && !options->has_debug_info && !options->target && !options->is_freestanding &&
           !options->is_object && strcmp(host.architecture, "x86_64") == 0 && strcmp(host.system, "linux") == 0;
}

static Str search_dirs(Arena *arena, const NativeOptions *options, const Compiler *tiny) {
    Str known;
    if (cache_get(&options->cache, arena, tiny->identity, &known)) return known;
    Text output = {0};
    ProcessResult result = process_capture((const char *[]){tiny->command.at[0], "-print-search-dirs", NULL}, &output);
    bool is_whole = !result.error && !result.status && str_find(text_str(&output), STR("libtcc1.a")) < output.len;
    if (is_whole) cache_put(&options->cache, tiny->identity, text_str(&output));
    return text_finish(&output, arena);
}

static void find_tiny(Arena *arena, const NativeOptions *options, StringVec words, Toolchain *toolchain) {
    if (!tiny_can_serve(options) || !process_find(arena, words.at[0])) return;
    const char *strict = "-Werror=implicit-function-declaration"; // so that it refuses a builtin that it lacks
    Compiler tiny = compiler_from(arena, options, words, (StringVec){.at = &strict, .len = 1});
    for (Str rest = search_dirs(arena, options, &tiny); rest.len;) {
        Str line = str_trim(str_split(&rest, '\n'));
        if (str_ends_with(line, STR("libtcc1.a"))) toolchain->tiny_library = str_copy(arena, line).at;
    }
    if (toolchain->tiny_library && file_info(toolchain->tiny_library).kind == FILE_REGULAR) toolchain->tiny = tiny;
}

// For a bare target clang would hand the link to this machine's gcc, so the linker is called directly.
static bool choose_linker(Arena *arena, const NativeOptions *options, StringVec compiler, StringVec *link, Text *log) {
    if (options->is_object && options->target && names_program(arena, compiler, "clang")) {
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

// Beside TinyCC, GNU ld would be most of a rebuild.
static void hasten_link(Arena *arena, const NativeOptions *options, StringVec *link) {
    if (process_find(arena, "ld.gold")) {
        STRINGS_ADD(arena, link, "-fuse-ld=gold", "-Wl,--build-id=none");
        if (options->jobs > 1) STRINGS_ADD(arena, link, "-Wl,--threads,--thread-count=2");
    } else if (process_find(arena, "ld.lld")) {
        STRINGS_ADD(arena, link, "-fuse-ld=lld", "-Wl,--build-id=none");
    }
}

// A path with spaces in it is one word.
static StringVec command_words(Arena *arena, const char *command) {
    StringVec words = {0};
    if (process_find(arena, command))
        VEC_PUSH(arena, &words, command);
    else
        strings_add_words(arena, &words, command);
    return words;
}

static const char *default_compiler(Arena *arena, const NativeOptions *options) {
    const char *cross = options->target ? arena_printf(arena, "%s-gcc", options->target) : NULL;
    if (cross) return process_find(arena, cross) ? cross : "clang";
    if (process_find(arena, "cc")) return "cc";
    return process_find(arena, "gcc") ? "gcc" : process_find(arena, "clang") ? "clang" : "cc";
}

bool toolchain_find(Arena *arena, const NativeOptions *options, Toolchain *toolchain, Text *log) {
    *toolchain = (Toolchain){0};
    const char *name = options->cc ? options->cc : getenv("CC");
    StringVec words = command_words(arena, name ? name : "");
    bool is_tiny = words.len && strcmp(path_name(words.at[0]), "tcc") == 0 && process_find(arena, words.at[0]);
    if (is_tiny || !words.len) find_tiny(arena, options, is_tiny ? words : command_words(arena, "tcc"), toolchain);
    if (is_tiny || !words.len) words = command_words(arena, name = default_compiler(arena, options));
    if (!process_find(arena, words.at[0]))
        return log_error(log, "cannot find the C compiler `%s`; install gcc or clang, or name one with `--cc`", name);
    toolchain->has_own_cache = names_program(arena, words, "ccache");
    StringVec flags = {0};
    if (options->target && names_program(arena, words, "clang"))
        VEC_PUSH(arena, &words, arena_printf(arena, "--target=%s", target_triple(arena, options->target)));
    strings_add_words(arena, &flags, options->is_release ? "-O2 -ftree-vectorize" : "-O0");
    // A short loop that straddles two fetch blocks can take half as long again.
    if (options->is_release && !options->is_freestanding) strings_add_words(arena, &flags, "-falign-loops=64");
    // These processors reorder instructions themselves, and gcc's pass for it is a twentieth of its time.
    if (options->is_release && !options->target && strcmp(target_host().architecture, "x86_64") == 0 &&
        names_program(arena, words, "gcc") && !names_program(arena, words, "clang"))
        strings_add_words(arena, &flags, "-fno-schedule-insns2");
    if (options->has_debug_info) strings_add_words(arena, &flags, "-g");
    strings_add_all(arena, &flags, toolchain_required_flags(arena, options));
    toolchain->system = compiler_from(arena, options, words, flags);
    if (!choose_linker(arena, options, words, &toolchain->link, log)) return false;
    if (toolchain->tiny.command.len) hasten_link(arena, options, &toolchain->link);
    return true;
}

void toolchain_show(const NativeOptions *options, StringVec command, Text *out) {
    for (uint32_t i = 0; options->is_verbose && i < command.len; i++)
        text_printf(out, "%s%c", command.at[i], i + 1 < command.len ? ' ' : '\n');
}

bool toolchain_run(Arena *arena, StringVec command, const char *purpose, Text *log) {
    VEC_PUSH(arena, &command, NULL);
    ProcessResult result = process_capture(command.at, log);
    if (result.error) return log_file_error(log, "run the C compiler", command.at[0], result.error);
    return result.status == 0 || log_error(log, "the C compiler `%s` failed to %s", command.at[0], purpose);
}
