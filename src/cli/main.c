// Picks the command and runs it.
#include "base/thread.h"
#include "cli/commands.h"

#include <errno.h>
#include <stdio.h>

enum { COMPILING = GROUP_PROGRAM | GROUP_NATIVE | GROUP_C_SOURCE | GROUP_PACKAGE | GROUP_WATCH };

const Command command_table[] = {
    {"check", "[FILE...]", "report errors without compiling", COMPILING, command_check},
    {"build", "[FILE...]", "make an executable, an object file or C", COMPILING | GROUP_OUTPUT | GROUP_BUILD,
     command_build},
    {"run", "[FILE...] [-- ARGUMENT...]", "build a program and run it", COMPILING | GROUP_RUN | GROUP_PASSES_ON,
     command_run},
    {"test", "[FILE...] [FILTER]", "run the `@test` functions", COMPILING | GROUP_RUN | GROUP_PASSES_ON | GROUP_TEST,
     command_test},
    {"fmt", "[FILE...]", "lay out source files in the one style; `-` is standard input", GROUP_FORMAT | GROUP_PACKAGE,
     command_fmt},
    {"fix", "[FILE...]", "apply the fixes that are certain", GROUP_PROGRAM | GROUP_PACKAGE, command_fix},
    {"doc", "[FILE...]", "write a searchable HTML reference", GROUP_PROGRAM | GROUP_PACKAGE | GROUP_OUTPUT | GROUP_DOC,
     command_doc},
    {"explain", "[CODE...]", "describe a diagnostic, with examples; or list them all", 0, command_explain},
    {"new", "FOLDER", "start a package", GROUP_NEW, command_new},
    {"fetch", "[PACKAGE]", "get the git dependencies and pin them in nova.lock", GROUP_PACKAGE | GROUP_FETCH,
     command_fetch},
    {"dist", "[PACKAGE]", "write a source release that builds without novac",
     GROUP_PROGRAM | GROUP_PACKAGE | GROUP_OUTPUT, command_dist},
    {"inspect", "[NAME] --at FILE:LINE [FILE...]", "show a variable's moves, borrows and destruction",
     GROUP_PROGRAM | GROUP_PACKAGE | GROUP_INSPECT, command_inspect},
    {"bind", "HEADER...", "write the Nova declarations for C headers", GROUP_OUTPUT | GROUP_C_SOURCE, command_bind},
    {"gdb", "PROGRAM [-- GDB_ARGUMENT...]", "debug a program that was built with -g", GROUP_PASSES_ON, command_gdb},
    {"lsp", "[FILE...]", "serve an editor over the Language Server Protocol", GROUP_PROGRAM, command_lsp},
    {"manual", "", "print the manual page, as roff", 0, command_manual},
    {"completion", "bash|zsh|fish", "print the completions for a shell", 0, command_completion},
    {0},
};

static void describe_all(Text *out) {
    text_puts(out, "novac, the compiler for Nova\n\nusage: novac COMMAND [OPTION...] [FILE...]\n\n"
                   "The files are .nova and .c. Without any, the nearest nova.toml says what to build.\n\ncommands:\n");
    for (const Command *command = command_table; command->name; command++)
        text_printf(out, "  %-12s%s\n", command->name, command->summary);
    text_puts(out, "\noptions of `build`:\n");
    arguments_describe(out, COMPILING | GROUP_OUTPUT | GROUP_BUILD);
    text_puts(out,
              "\n`novac COMMAND --help` lists the options of one command, and `novac --version` gives the version.\n");
}

static int print_help(const Command *command) {
    Text out = {0};
    if (command) {
        text_printf(&out, "novac %s: %s\n\nusage: novac %s %s%s\n%s", command->name, command->summary, command->name,
                    command->groups ? "[OPTION...] " : "", command->operands, command->groups ? "\noptions:\n" : "");
        arguments_describe(&out, command->groups);
    } else {
        describe_all(&out);
    }
    print_text(&out);
    return STATUS_OK;
}

static const Command *find_command(Arena *arena, const char *name, Text *log) {
    Suggestion suggestion = {.wanted = str_from(name)};
    for (const Command *command = command_table; command->name; command++) {
        if (strcmp(command->name, name) == 0) return command;
        suggestion_offer(&suggestion, str_from(command->name));
    }
    if (str_ends_with(suggestion.wanted, STR(".nova")))
        suggestion.best = str_from(arena_printf(arena, "novac run %s", name));
    log_error(log, "unknown command `%s`%s", name,
              suggestion.best.at ? suggestion_hint(arena, &suggestion) : "; see `novac --help`");
    return NULL;
}

static int dispatch(Arena *arena, StringVec invocation, Text *log) {
    StringVec words = {.at = invocation.at + 1, .len = invocation.len ? invocation.len - 1 : 0};
    if (!words.len) return describe_all(log), STATUS_MISUSE;
    Str first = str_from(words.at[0]);
    StringVec rest = {.at = words.at + 1, .len = words.len - 1};
    if (str_is(first, "--version") || str_is(first, "-V")) return puts("novac " NOVAC_VERSION), STATUS_OK;
    bool wants_help = str_is(first, "--help") || str_is(first, "-h") || str_is(first, "help");
    if (wants_help && !rest.len) return print_help(NULL);
    const Command *command = find_command(arena, words.at[wants_help], log);
    if (command && wants_help) return print_help(command);
    Arguments arguments;
    if (!command || !arguments_parse(arena, command, rest, &arguments, log)) return STATUS_MISUSE;
    arguments.invocation = invocation;
    return arguments.help ? print_help(command) : command->run(arena, &arguments, log);
}

typedef struct {
    Arena *arena;
    StringVec words;
    Text *log;
    int status;
} Invocation;

static void dispatch_task(void *context, uint32_t worker, uint32_t index) {
    (void)worker, (void)index;
    Invocation *invocation = context;
    invocation->status = dispatch(invocation->arena, invocation->words, invocation->log);
}

int main(int argc, char **argv) {
    Arena arena = {0};
    Text log = {0};
    StringVec words = {0};
    for (int i = 0; i < argc; i++) VEC_PUSH(&arena, &words, argv[i]);
    Invocation invocation = {&arena, words, &log, STATUS_OK};
    parallel_for(1, 1, dispatch_task, &invocation);
    int status = invocation.status;
    if (fflush(stdout) != 0 || ferror(stdout)) {
        log_error(&log, "cannot write to standard output: %s", strerror(errno));
        status = STATUS_ERRORS;
    }
    log_flush(&log);
    text_free(&log);
    arena_free(&arena);
    return status;
}
