// Commands that need a library beyond libc are programs of their own, named novac-COMMAND.
#include "build/log.h"
#include "cli/commands.h"

// Beside novac if it is there, since that one is of the same version.
static const char *find_companion(Arena *arena, const char *novac, const char *name) {
    const char *found = strchr(novac, '/') ? novac : process_find(arena, novac);
    const char *real = found ? path_resolve(arena, found) : NULL;
    const char *beside = real ? path_join(arena, path_directory(arena, real), name) : NULL;
    return beside && file_info(beside).kind == FILE_REGULAR ? beside : process_find(arena, name);
}

static int run_companion(Arena *arena, const Arguments *arguments, const char *needs, Text *log) {
    const char *name = arena_printf(arena, "novac-%s", arguments->command->name);
    StringVec words = {0};
    VEC_PUSH(arena, &words, find_companion(arena, arguments->invocation.at[0], name));
    if (!words.at[0]) {
        log_error(log, "`%s` is not installed; install %s, then build and install novac again", name, needs);
        return STATUS_ERRORS;
    }
    for (uint32_t i = 2; i < arguments->invocation.len; i++) VEC_PUSH(arena, &words, arguments->invocation.at[i]);
    VEC_PUSH(arena, &words, NULL);
    ProcessResult result = process_run(words.at);
    if (result.error) log_file_error(log, "start", words.at[0], result.error);
    return result.error ? STATUS_ERRORS : result.status;
}

int command_lsp(Arena *arena, const Arguments *arguments, Text *log) {
    return run_companion(arena, arguments, "Jansson (on Debian, libjansson-dev)", log);
}
