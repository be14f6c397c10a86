// Runs each test in a process of its own, so that a panic fails that test alone.
#ifndef _POSIX_C_SOURCE
#define _POSIX_C_SOURCE 200809L
#endif
#include "nova/test.h"

#include "nova/rt.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static bool is_selected(const char *name) {
    for (int i = 1; i < nv_argc; i++)
        if (strstr(name, nv_argv[i])) return true;
    return nv_argc < 2;
}

static bool passes(const struct nv_test *test) {
    fflush(stdout);
    pid_t child = fork();
    if (child == 0) {
        setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
        nv_exit(test->run());
    }
    int status = 0;
    while (child > 0 && waitpid(child, &status, 0) < 0)
        if (errno != EINTR) child = -1;
    if (child < 0) fprintf(stderr, "nova: cannot run the test %s: %s\n", test->name, strerror(errno));
    return child > 0 && WIFEXITED(status) && WEXITSTATUS(status) == 0;
}

int nv_run_tests(const struct nv_test *tests) {
    unsigned long passed = 0, failed = 0;
    for (const struct nv_test *test = tests; test->name; test++) {
        if (!is_selected(test->name)) continue;
        bool ok = passes(test);
        printf("test %s ... %s\n", test->name, ok ? "ok" : "FAILED");
        passed += ok;
        failed += !ok;
    }
    printf("%lu passed, %lu failed\n", passed, failed);
    return failed != 0;
}
