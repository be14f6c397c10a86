// Commands that need a library beyond libc are programs of their own, named novac-COMMAND.
#include "build/library.h"
#include "build/log.h"
#include "cli/commands.h"

// Beside novac if it is there, since that one is of the same version.
static const char *find_companion(Arena *arena, const char *novac, const char *name) {
    const char *found = strchr(novac, '/') ? novac : process_find(arena, novac);
    const char *real = found ? path_resolve(arena, found) : NULL;
    const char *beside = real ? path_join(arena, path_directory(arena, real), name) : NULL;
    return beside && file_info(beside).kind == FILE_REGULAR ? beside : process_find(arena, name);
}

static int run_program(Arena *arena, const char *program, StringVec rest, Text *log) {
    StringVec words = {0};
    VEC_PUSH(arena, &words, program);
    strings_add_all(arena, &words, rest);
    VEC_PUSH(arena, &words, NULL);
    ProcessResult result = process_run(words.at);
    if (result.error) log_file_error(log, "start", program, result.error);
    return result.error ? STATUS_ERRORS : result.status;
}

static int run_companion(Arena *arena, const Arguments *arguments, StringVec words, const char *needs, Text *log) {
    const char *name = arena_printf(arena, "novac-%s", arguments->command->name);
    const char *program = find_companion(arena, arguments->invocation.at[0], name);
    if (program) return run_program(arena, program, words, log);
    log_error(log, "`%s` is not installed; install %s, then build and install novac again", name, needs);
    return STATUS_ERRORS;
}

int command_lsp(Arena *arena, const Arguments *arguments, Text *log) {
    StringVec words = {.at = arguments->invocation.at + 2, .len = arguments->invocation.len - 2};
    return run_companion(arena, arguments, words, "Jansson (on Debian, libjansson-dev)", log);
}

int command_bind(Arena *arena, const Arguments *arguments, Text *log) {
    if (!arguments->operands.len)
        return log_error(log, "`novac bind` takes headers, named as `#include` would"), STATUS_MISUSE;
    StringVec words = {0};
    STRINGS_ADD(arena, &words, arguments->output ? arguments->output : "-");
    strings_add_all(arena, &words, arguments->operands);
    STRINGS_ADD(arena, &words, "--");
    for (uint32_t i = 0; i < arguments->c.include_dirs.len; i++)
        STRINGS_ADD(arena, &words, "-I", path_operand(arena, arguments->c.include_dirs.at[i]));
    strings_add_all(arena, &words, arguments->c.flags);
    return run_companion(arena, arguments, words, "libclang (on Debian, libclang-dev)", log);
}

// gdb reads its Python scripts only from files.
int command_gdb(Arena *arena, const Arguments *arguments, Text *log) {
    if (arguments->operands.len != 1) return log_error(log, "`novac gdb` takes one program"), STATUS_MISUSE;
    const char *folder;
    int error = directory_create_temporary(arena, NULL, &folder);
    if (error) return log_file_error(log, "create", "a temporary folder", error), STATUS_ERRORS;
    const char *script = path_join(arena, folder, "nova.py");
    StringVec words = {0};
    STRINGS_ADD(arena, &words, "-q", "-ix", script, path_operand(arena, arguments->operands.at[0]));
    strings_add_all(arena, &words, arguments->program_arguments);
    error = file_create(script, library_file("runtime/gdb/nova.py"));
    if (error) log_file_error(log, "write", script, error);
    int status = error ? STATUS_ERRORS : run_program(arena, "gdb", words, log);
    directory_remove(folder);
    return status;
}
