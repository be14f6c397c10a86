// The start and end of a hosted program and of its threads, panics, and the report of a stack overflow.
#ifndef _XOPEN_SOURCE
#define _XOPEN_SOURCE 700
#endif
#include "nova/rt.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

enum { SIGNAL_STACK_SIZE = 64 << 10, THREAD_END_LIMIT = 8 };

int nv_argc;
char **nv_argv;

static struct sigaction earlier_segv, earlier_bus;
static uintptr_t stack_reach; // a fault this far below the top of a stack is taken for its overflow

static _Thread_local struct {
    uintptr_t stack_top;
    void *signal_stack;
    void (*at_end[THREAD_END_LIMIT])(void);
    size_t at_end_count;
    bool is_exiting;
} this_thread;

_Noreturn void nv_raise(uint32_t kind, struct nv_str message, NV_SITE_PARAMS) {
    fflush(stdout);
    flockfile(stderr);
    fputs("nova panic: ", stderr);
    if (message.length)
        fwrite(message.ptr, 1, message.length, stderr);
    else
        fputs(nova_panic_reason((nv_panic_kind)kind), stderr);
    nv_loc loc = nv_locate(NV_SITE);
    fprintf(stderr, " at %s:%lu:%lu\n", loc.file, (unsigned long)loc.line, (unsigned long)loc.column);
    abort();
}

_Noreturn void nova_panic(nv_panic_kind kind, nv_loc loc) {
    nv_raise(kind, NV_STR(""), loc.file, NV_FAR(loc.line, loc.column));
}

// Any other fault goes back to whoever handled it before, when the instruction runs again.
static void on_fault(int number, siginfo_t *info, void *context) {
    (void)context;
    uintptr_t address = (uintptr_t)info->si_addr, top = this_thread.stack_top;
    if (info->si_code > 0 && address < top && top - address < stack_reach) {
        static const char report[] = "nova panic: stack overflow\n";
        // Not safe in every signal handler, but the process is ending and its output is worth the attempt.
        if (ftrylockfile(stdout) == 0) fflush(stdout);
        ssize_t written = write(STDERR_FILENO, report, sizeof report - 1);
        (void)written;
        abort();
    }
    sigaction(number, number == SIGSEGV ? &earlier_segv : &earlier_bus, NULL);
    if (info->si_code <= 0) raise(number);
}

void nv_thread_begin(void) {
    stack_t stack;
#if NV_GNU
    this_thread.stack_top = (uintptr_t)__builtin_frame_address(0);
#else
    this_thread.stack_top = (uintptr_t)&stack;
#endif
    if (sigaltstack(NULL, &stack) != 0 || !(stack.ss_flags & SS_DISABLE)) return;
    this_thread.signal_stack = malloc(SIGNAL_STACK_SIZE);
    stack = (stack_t){.ss_sp = this_thread.signal_stack, .ss_size = SIGNAL_STACK_SIZE};
    if (stack.ss_sp) sigaltstack(&stack, NULL);
}

void nv_thread_end(void) {
    while (this_thread.at_end_count) this_thread.at_end[--this_thread.at_end_count]();
    if (!this_thread.signal_stack) return;
    sigaltstack(&(stack_t){.ss_flags = SS_DISABLE, .ss_size = SIGNAL_STACK_SIZE}, NULL);
    free(this_thread.signal_stack);
    this_thread.signal_stack = NULL;
}

// A thread that C started never calls nv_thread_end, but it does destroy its keys.
static pthread_key_t thread_end_key;
static bool has_thread_end_key;

static void end_foreign_thread(void *unused) {
    (void)unused;
    nv_thread_end();
}

static void create_thread_end_key(void) {
    has_thread_end_key = pthread_key_create(&thread_end_key, end_foreign_thread) == 0;
}

void nv_at_thread_end(void (*function)(void)) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, create_thread_end_key);
    if (has_thread_end_key) pthread_setspecific(thread_end_key, &this_thread);
    for (size_t i = 0; i < this_thread.at_end_count; i++)
        if (this_thread.at_end[i] == function) return;
    if (this_thread.at_end_count == THREAD_END_LIMIT) abort();
    this_thread.at_end[this_thread.at_end_count++] = function;
}

// The size of the largest stack, and of a frame that starts at its end.
static uintptr_t measure_stack_reach(void) {
    uintptr_t margin = (uintptr_t)1 << (sizeof(void *) == 8 ? 31 : 24);
    struct rlimit limit;
    if (getrlimit(RLIMIT_STACK, &limit) != 0 || limit.rlim_cur > UINTPTR_MAX / 2) return margin;
    return (uintptr_t)limit.rlim_cur + margin;
}

void nv_start(int argc, char **argv) {
    nv_argc = argc;
    nv_argv = argv;
    signal(SIGPIPE, SIG_IGN);
    stack_reach = measure_stack_reach();
    nv_thread_begin();
    struct sigaction action = {.sa_flags = SA_SIGINFO | SA_ONSTACK};
    action.sa_sigaction = on_fault;
    sigemptyset(&action.sa_mask);
    sigaction(SIGSEGV, &action, &earlier_segv);
    sigaction(SIGBUS, &action, &earlier_bus);
}

// Two threads may not run `exit` at once, so the later one waits here for the end.
static void claim_exit(void) {
    static pthread_mutex_t exiting = PTHREAD_MUTEX_INITIALIZER;
    if (!this_thread.is_exiting) pthread_mutex_lock(&exiting);
    this_thread.is_exiting = true;
}

_Noreturn void nv_exit(int status) {
    claim_exit();
    bool failed_before = ferror(stdout), fails_now = fflush(stdout) != 0;
    // A reader that went away, as `head` does, needs no message.
    if ((failed_before || fails_now) && errno != EPIPE)
        fprintf(stderr, "nova: cannot write to standard output%s%s\n", fails_now ? ": " : "",
                fails_now ? strerror(errno) : "");
    exit(status == 0 && (failed_before || fails_now) ? 1 : status);
}

_Noreturn void nv_finish(int status) {
    nv_thread_end();
    nv_exit(status);
}

#if NV_GNU
// NOLINTBEGIN(bugprone-macro-parentheses)
#define BY_SIZE(STEP) \
    (size == 1 ? STEP(uint8_t) : size == 2 ? STEP(uint16_t) : size == 4 ? STEP(uint32_t) : STEP(size_t))
#define LOAD(T) __atomic_load_n((T *)at, __ATOMIC_SEQ_CST)
#define REPLACE(T) __sync_val_compare_and_swap((T *)at, (T)expected, (T)value)
// NOLINTEND(bugprone-macro-parentheses)

uint64_t nv_shared_load(void *at, size_t size) { return BY_SIZE(LOAD); }
uint64_t nv_shared_replace(void *at, size_t size, uint64_t expected, uint64_t value) { return BY_SIZE(REPLACE); }
void nv_shared_fence(void) { __sync_synchronize(); }
#endif
