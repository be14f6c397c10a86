// The start and end of an interpreted program, and the loop over its tests.
#include "instance/targets.h"
#include "interp/host.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>

enum { CALL_DEPTH_LIMIT = 200000, MEMORY_LIMIT = 1 << 30 };

// Prints and destroys the error in a result. Says whether there was one.
static bool report_error(Host *host, Bytes result, const Type *type) {
    Machine *machine = &host->machine;
    Worker *worker = machine->worker;
    if (variant_load(machine, result, type) == VARIANT_OK) return false;
    const Layout *layout = layout_of(worker, type);
    Block *block = block_create(machine, BLOCK_LOCAL, layout->size, layout->align);
    block->bytes = result;
    Word whole = block_address(block), error = {whole.bits + layout->offsets[VARIANT_ERR][0], whole.origin};
    host_call(host, instance_of(worker, (ItemRef){worker->program->lang[LANG_MAIN_FAILED], {type->args.at + 1, 1}}),
              &error, 1);
    const Instance *drop = drop_target(worker, type, false);
    if (drop) host_call(host, drop, &whole, 1);
    return true;
}

static int run_entry(Host *host, const Decl *entry) {
    Machine *machine = &host->machine;
    if (setjmp(machine->escape)) return report_fault(host);
    const Instance *function = instance_of(machine->worker, (ItemRef){.decl = entry});
    Bytes result = frame_local(host_enter(host, function, NULL, 0), 0);
    int status = function->result->kind == TYPE_I32
                     ? (int)(integer_load(machine, result, function->result) & UINT8_MAX)
                     : type_is_lang(function->result, LANG_RESULT) && report_error(host, result, function->result);
    collector_end_thread();
    while (port_run_deferred(host)) continue;
    bool is_alone = true;
    for (uint32_t i = 1; i < host->fibers.len; i++) is_alone &= host->fibers.at[i]->is_done;
    fflush(stdout);
    return is_alone && heap_report_leaks(host) && status == 0 ? INTERP_UNDEFINED : status;
}

static int run_fresh(Worker *worker, const InterpOptions *options, const Decl *entry) {
    const char *fail_at = getenv("NOVA_FAIL_ALLOC_AT"), *wants_report = getenv("NOVA_ALLOC_REPORT");
    ArenaMark mark = arena_mark(worker->scratch);
    Host *host = ARENA_NEW(worker->scratch, Host);
    *host = (Host){.options = options,
                   .random = hash_mix(3, options->seed),
                   .failing_attempt = fail_at ? strtoull(fail_at, NULL, 10) : 0};
    Machine *machine = &host->machine;
    machine_init(machine, worker);
    machine->call_extern = host_call_extern;
    machine->steps_left = UINT64_MAX;
    machine->bytes_left = MEMORY_LIMIT;
    machine->depth_limit = CALL_DEPTH_LIMIT;
    host->current = fiber_create(host);
    machine->strand = &host->current->strand;
    int status = run_entry(host, entry);
    if (wants_report && strcmp(wants_report, "1") == 0)
        fprintf(stderr, "nova alloc: attempts=%llu live=%llu\n", (unsigned long long)host->attempts,
                (unsigned long long)host->live_blocks);
    collector_release(host);
    for (uint32_t i = 0; i < host->fibers.len; i++) arena_free(&host->fibers.at[i]->strand.stack);
    machine_free(machine);
    arena_rewind(worker->scratch, mark);
    return status;
}

static bool is_selected(const InterpOptions *options, const char *name) {
    for (uint32_t i = 0; i < options->argument_count; i++)
        if (strstr(name, options->arguments[i])) return true;
    return options->argument_count == 0;
}

static int run_tests(Worker *worker, const InterpOptions *options) {
    const Package *root = worker->program->root;
    unsigned passed = 0, failed = 0;
    bool has_undefined = false;
    for (uint32_t i = 0; i < root->files.len; i++) {
        for (uint32_t k = 0; k < root->files.at[i]->decls.len; k++) {
            const Decl *decl = root->files.at[i]->decls.at[k];
            const char *name =
                decl->kind == DECL_FUNCTION && DECL_IS(decl, TEST) ? decl_name(worker->scratch, decl) : NULL;
            if (!name || !is_selected(options, name)) continue;
            int status = run_fresh(worker, options, decl);
            printf("test %s ... %s\n", name, status ? "FAILED" : "ok");
            *(status ? &failed : &passed) += 1;
            has_undefined |= status == INTERP_UNDEFINED;
        }
    }
    printf("%u passed, %u failed\n", passed, failed);
    return has_undefined ? INTERP_UNDEFINED : failed != 0;
}

int interp_run(Worker *worker, const InterpOptions *options) {
    signal(SIGPIPE, SIG_IGN);
    const Program *program = worker->program;
    int status = program->options.testing ? run_tests(worker, options) : run_fresh(worker, options, program->main);
    if (fflush(stdout) == 0 && !ferror(stdout)) return status;
    if (errno != EPIPE) fputs("nova: cannot write to standard output\n", stderr);
    clearerr(stdout);
    return status ? status : 1;
}
