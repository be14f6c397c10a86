// The runner behind `novac test`.
#ifndef NOVA_TEST_H
#define NOVA_TEST_H

struct nv_test {
    const char *name; // null after the last test
    int (*run)(void); // 0 if it passes
};

// Runs the tests whose name contains any of the program's arguments, or all if it has none. Returns the exit status.
int nv_run_tests(const struct nv_test *tests);

#endif
