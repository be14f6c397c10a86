// Other programs, through posix_spawn.
#include "base/process.h"
#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

extern char **environ;

// The program that process_run is waiting for. A signal handler has no other way to learn it.
static volatile sig_atomic_t foreground_child;

static ProcessResult wait_for(pid_t child) {
    int status;
    while (waitpid(child, &status, 0) < 0)
        if (errno != EINTR) return (ProcessResult){.error = errno};
    if (WIFSIGNALED(status)) return (ProcessResult){.status = 128 + WTERMSIG(status), .signal = WTERMSIG(status)};
    return (ProcessResult){.status = WEXITSTATUS(status)};
}

// A signal from the terminal reaches the child by itself.
static void forward_signal(int number, siginfo_t *info, void *context) {
    (void)context;
    if (foreground_child && info->si_code == SI_USER) kill(foreground_child, number);
}

ProcessResult process_run(const char *const *argv) {
    static const int signals[] = {SIGINT, SIGQUIT, SIGTERM, SIGHUP};
    fflush(NULL);
    pid_t child;
    int error = posix_spawnp(&child, argv[0], NULL, NULL, (char *const *)argv, environ);
    if (error) return (ProcessResult){.error = error};
    foreground_child = child;
    struct sigaction forward = {.sa_flags = SA_SIGINFO}, previous[COUNT_OF(signals)];
    forward.sa_sigaction = forward_signal;
    for (size_t i = 0; i < COUNT_OF(signals); i++) sigaction(signals[i], &forward, &previous[i]);
    ProcessResult result = wait_for(child);
    foreground_child = 0;
    for (size_t i = 0; i < COUNT_OF(signals); i++) sigaction(signals[i], &previous[i], NULL);
    return result;
}

static const int held_signals[] = {SIGINT, SIGTERM, SIGHUP};
static atomic_int pending_signal;

static void note_signal(int number) { pending_signal = number; }

// A signal that is being ignored, as under nohup, stays so.
static void replace_handler(void (*from)(int), void (*to)(int)) {
    for (size_t i = 0; i < COUNT_OF(held_signals); i++) {
        struct sigaction action;
        if (sigaction(held_signals[i], NULL, &action) != 0 || action.sa_handler != from) continue;
        action.sa_handler = to;
        sigaction(held_signals[i], &action, NULL);
    }
}

void interrupts_hold(void) { replace_handler(SIG_DFL, note_signal); }
bool interrupt_is_pending(void) { return pending_signal != 0; }

void interrupts_release(void) {
    replace_handler(note_signal, SIG_DFL);
    if (pending_signal) raise(pending_signal);
}

// The output goes to a file and not a pipe, whose end another thread's child could inherit and hold open.
static ProcessResult capture(const char *const *argv, char *const *environment, Text *output) {
    FILE *log = tmpfile();
    if (!log) return (ProcessResult){.error = errno};
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, fileno(log), STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, fileno(log), STDERR_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    pid_t child;
    int error = posix_spawnp(&child, argv[0], &actions, NULL, (char *const *)argv, environment);
    posix_spawn_file_actions_destroy(&actions);
    ProcessResult result = error ? (ProcessResult){.error = error} : wait_for(child);
    fseek(log, 0, SEEK_SET);
    char block[4096];
    for (size_t count; (count = fread(block, 1, sizeof block, log)) > 0;) text_append(output, (Str){block, count});
    fclose(log);
    return result;
}

ProcessResult process_capture(const char *const *argv, Text *output) { return capture(argv, environ, output); }

ProcessResult process_capture_without(const char *const *argv, const char *const *hidden, Text *output) {
    Arena arena = {0};
    VEC(char *) environment = {0};
    for (char **variable = environ; *variable; variable++) {
        const char *const *name = hidden;
        while (*name && !str_is((Str){*variable, strcspn(*variable, "=")}, *name)) name++;
        if (!*name) VEC_PUSH(&arena, &environment, *variable);
    }
    VEC_PUSH(&arena, &environment, NULL);
    ProcessResult result = capture(argv, environment.at, output);
    arena_free(&arena);
    return result;
}

static bool is_program(const char *path) { return file_info(path).kind == FILE_REGULAR && access(path, X_OK) == 0; }

const char *process_find(Arena *arena, const char *name) {
    if (strchr(name, '/')) return is_program(name) ? name : NULL;
    const char *search = getenv("PATH");
    for (Str rest = str_from(search ? search : "/usr/bin:/bin"); rest.len;) {
        Str directory = str_split(&rest, ':');
        if (directory.len == 0) directory = STR(".");
        const char *path = arena_printf(arena, "%.*s/%s", STR_ARG(directory), name);
        if (is_program(path)) return path;
    }
    return NULL;
}

bool process_has_terminal(void) {
    const char *terminal = getenv("TERM");
    return isatty(STDERR_FILENO) && !(terminal && strcmp(terminal, "dumb") == 0);
}
