// The POSIX calls behind `Process` and `Environment`.
#ifndef _POSIX_C_SOURCE
#define _POSIX_C_SOURCE 200809L
#endif
#ifndef NV_EMBEDDED
#include "nova/process.h"

#include "nova/rt.h"
#endif

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

extern char **environ;

enum { STREAM_COUNT = 3 };

// Held from making a pipe until it is close-on-exec, so that no other child inherits it.
static pthread_mutex_t spawn_lock = PTHREAD_MUTEX_INITIALIZER;

size_t nv_process_argument_count(void) { return (size_t)nv_argc; }

const char *nv_process_argument(size_t index) { return nv_argv[index]; }

const char *nv_process_variable(const uint8_t *name, size_t length) {
    for (char **entry = environ; entry && *entry; entry++) {
        size_t name_length = strcspn(*entry, "=");
        if (length > 0 && name_length == length && (*entry)[length] == '=' && memcmp(*entry, name, length) == 0)
            return *entry + length + 1;
    }
    return NULL;
}

_Noreturn void nv_process_exit(int32_t status) { nv_exit(status); }

// The descriptors lie above the standard ones even when those are closed. Gives an errno or 0.
static int open_pipe(int *read_end, int *write_end) {
    int ends[2];
    if (pipe(ends) < 0) return errno;
    *read_end = fcntl(ends[0], F_DUPFD_CLOEXEC, STREAM_COUNT);
    *write_end = fcntl(ends[1], F_DUPFD_CLOEXEC, STREAM_COUNT);
    int error = *read_end < 0 || *write_end < 0 ? errno : 0;
    close(ends[0]);
    close(ends[1]);
    return error;
}

static int connect_streams(posix_spawn_file_actions_t *actions, int *ours, int *theirs) {
    for (int stream = 0; stream < STREAM_COUNT; stream++) {
        int error = stream == STDIN_FILENO ? open_pipe(&theirs[stream], &ours[stream])
                                           : open_pipe(&ours[stream], &theirs[stream]);
        if (!error) error = posix_spawn_file_actions_adddup2(actions, theirs[stream], stream);
        if (error) return error;
    }
    return fcntl(ours[STDIN_FILENO], F_SETFL, O_NONBLOCK) < 0 ? errno : 0;
}

// We ignore SIGPIPE, and the child must not inherit that.
static int spawn_with_default_signals(pid_t *child, char **arguments, const posix_spawn_file_actions_t *actions) {
    posix_spawnattr_t attributes;
    int error = posix_spawnattr_init(&attributes);
    if (error) return error;
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGPIPE);
    posix_spawnattr_setsigdefault(&attributes, &signals);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF);
    error = posix_spawnp(child, arguments[0], actions, &attributes, arguments, environ);
    posix_spawnattr_destroy(&attributes);
    return error;
}

static int spawn_child(pid_t *child, char **arguments, int32_t *pipes) {
    posix_spawn_file_actions_t actions;
    int error = posix_spawn_file_actions_init(&actions);
    if (error) return error;
    int ours[STREAM_COUNT] = {-1, -1, -1};
    int theirs[STREAM_COUNT] = {-1, -1, -1};
    pthread_mutex_lock(&spawn_lock);
    if (pipes) error = connect_streams(&actions, ours, theirs);
    if (!error) error = spawn_with_default_signals(child, arguments, &actions);
    pthread_mutex_unlock(&spawn_lock);
    for (int stream = 0; stream < STREAM_COUNT; stream++) {
        if (theirs[stream] >= 0) close(theirs[stream]);
        if (error && ours[stream] >= 0) close(ours[stream]);
        if (pipes) pipes[stream] = ours[stream];
    }
    posix_spawn_file_actions_destroy(&actions);
    return error;
}

int64_t nv_process_start(uint8_t *words, size_t count, int32_t *pipes) {
    if (count == 0) return -EINVAL;
    char **arguments = calloc(count + 1, sizeof *arguments);
    if (!arguments) return -ENOMEM;
    for (size_t i = 0; i < count; i++) {
        arguments[i] = (char *)words;
        words += strlen(arguments[i]) + 1;
    }
    fflush(stdout);
    pid_t child = 0;
    int error = spawn_child(&child, arguments, pipes);
    free(arguments);
    return error ? -error : child;
}

int64_t nv_process_poll(int32_t input, int32_t output, int32_t errors) {
    struct pollfd streams[STREAM_COUNT] = {
        {.fd = input, .events = POLLOUT}, {.fd = output, .events = POLLIN}, {.fd = errors, .events = POLLIN}};
    for (;;) {
        if (poll(streams, STREAM_COUNT, -1) < 0 && errno != EINTR) return -errno;
        for (int stream = 0; stream < STREAM_COUNT; stream++) {
            if (streams[stream].revents) return stream;
        }
    }
}

int64_t nv_process_wait(int64_t child) {
    int status;
    while (waitpid((pid_t)child, &status, 0) < 0) {
        if (errno != EINTR) return -errno;
    }
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}
