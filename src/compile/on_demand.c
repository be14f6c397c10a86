// Bodies that compile-time code may need, and every value, are made under one recursive lock by whoever asks first.
// Other bodies are asked for only after the barrier, so they need no lock.
#include "compile/on_demand.h"
#include "check/check.h"
#include "eval/eval.h"
#include "instance/sites.h"
#include "lower/lower.h"
#include "nir/build.h"
#include "nir/pack.h"
#include "nir/verify.h"
#include "safety/safety.h"

enum { REQUEST_DEPTH_LIMIT = 1000 };

typedef enum { REQUEST_RUNNING, REQUEST_IN_CYCLE, REQUEST_DONE } RequestState;

typedef struct Request Request;
struct Request {
    RequestState state;
    const Decl *decl;
    Span use;
    const void *result;
    Request *outer;
    Worker worker;
    ArenaMark mark;
};

struct OnDemand {
    Lock lock;
    Arena arena;
    Map requests;    // for a body by its Decl, for a value by its Instance
    Request *newest; // of those that are running
    uint32_t depth;
    bool serves_all;
    Arena scratch[REQUEST_DEPTH_LIMIT];
};

static const Body *body_publish(Worker *worker, const TypedBody *typed, bool is_plain) {
    Body *body = lower_body(worker, typed);
    nir_assert_valid(worker, body, STAGE_LOWERED);
    if (!safety_check_body(worker, body)) return NULL;
    nir_assert_valid(worker, body, STAGE_ELABORATED);
    Decl *decl = (Decl *)typed->decl;
    bool is_root = is_plain && decl->generics.params.len == 0;
    Node *node = is_root ? decl->node = sites_prepare_root(worker, body) : NULL;
    bool is_only_generated = node && !node_needs_body(node);
    if (is_only_generated && worker->program->options.only_checks) return NULL;
    const Body *kept =
        is_only_generated ? body_pack(worker->keep, worker->scratch, body) : body_copy(worker->keep, body);
    if (node && !is_only_generated) node->body = kept;
    atomic_store_explicit(&decl->body, kept, memory_order_release);
    return kept;
}

static const Body *body_compile(Worker *worker, const Decl *decl) {
    ArenaMark mark = arena_mark(worker->scratch);
    bool is_plain = !worker->program->observer && !decl_runs_at_compile_time(decl);
    const TypedBody *typed = check_body(worker, decl_resolved(worker, decl));
    for (uint32_t i = 0; typed && i < typed->closures.len; i++) body_publish(worker, typed->closures.at[i], false);
    const Body *body = typed ? body_publish(worker, typed, is_plain) : NULL;
    arena_rewind(worker->scratch, mark);
    return body;
}

static void report_cycle(Worker *worker, OnDemand *on_demand, Request *again, Span use) {
    if (again->state == REQUEST_IN_CYCLE) return;
    const char *name = again->decl->name ? decl_name(worker->scratch, again->decl) : "this constant";
    Diag *diag = diag_report(worker->diags, DIAG_CONSTANT_CYCLE, again->decl->span, "`%s` depends on itself", name);
    diag_label(diag, use, "it is needed again here");
    for (Request *request = on_demand->newest; request != again; request = request->outer) {
        if (request->decl->name)
            diag_label(diag, request->use, "through `%s`", decl_name(worker->scratch, request->decl));
        request->state = REQUEST_IN_CYCLE;
    }
    again->state = REQUEST_IN_CYCLE;
}

// Takes the lock and gives a request to run with its own worker, or gives NULL and the answer.
static Request *request_begin(Worker *worker, const void *key, const Decl *decl, Span use, const void **answer) {
    OnDemand *on_demand = worker->program->requests.context;
    lock_acquire(&on_demand->lock);
    Request *request = map_get(&on_demand->requests, key);
    *answer = request ? request->result : NULL;
    if (request && request->state != REQUEST_DONE) report_cycle(worker, on_demand, request, use);
    if (!request && on_demand->depth == REQUEST_DEPTH_LIMIT)
        diag_report(worker->diags, DIAG_NOT_CONSTANT, use, "constants depend on each other more than %d levels deep",
                    REQUEST_DEPTH_LIMIT);
    if (request || on_demand->depth == REQUEST_DEPTH_LIMIT) {
        lock_release(&on_demand->lock);
        return NULL;
    }
    request = ARENA_NEW(&on_demand->arena, Request);
    *request = (Request){.decl = decl, .use = use, .outer = on_demand->newest, .worker = *worker};
    request->worker.scratch = &on_demand->scratch[on_demand->depth++];
    request->mark = arena_mark(request->worker.scratch);
    map_put(&on_demand->arena, &on_demand->requests, key, request);
    return on_demand->newest = request;
}

static const void *request_end(Request *request, const void *result) {
    OnDemand *on_demand = request->worker.program->requests.context;
    arena_rewind(request->worker.scratch, request->mark);
    request->result = result;
    request->state = REQUEST_DONE;
    on_demand->newest = request->outer;
    on_demand->depth--;
    lock_release(&on_demand->lock);
    return result;
}

static const Body *request_body(Worker *worker, const Decl *decl) {
    worker_note_source(worker, decl->file->source);
    const void *body = atomic_load_explicit(&decl->body, memory_order_acquire);
    const OnDemand *on_demand = worker->program->requests.context;
    if (body || decl->kind == DECL_CLOSURE || !(on_demand->serves_all || decl_runs_at_compile_time(decl))) return body;
    Request *request = request_begin(worker, decl, decl, decl->span, &body);
    return request ? request_end(request, body_compile(&request->worker, decl)) : body;
}

static const Value *request_value(Worker *worker, ItemRef item, Span use) {
    if (decl_resolved(worker, item.decl)->state != RESOLVE_DONE || DECL_IS(item.decl, BROKEN)) return NULL;
    const void *value;
    Request *request = request_begin(worker, instance_of(worker, item), item.decl, use, &value);
    return request ? request_end(request, eval_constant(&request->worker, item)) : value;
}

void decl_compile(Worker *worker, const Decl *decl) {
    if (decl->kind == DECL_FUNCTION) {
        if (decl_resolved(worker, decl)->function.implements && !DECL_IS(decl, BROKEN))
            safety_check_impl_method(worker, decl);
        if (!DECL_IS(decl, HAS_BODY)) return;
        if (decl_runs_at_compile_time(decl))
            request_body(worker, decl);
        else
            body_compile(worker, decl);
    } else if ((decl->kind == DECL_CONST || decl->kind == DECL_STATIC) && decl->initialiser) {
        if (decl_resolved(worker, decl)->generics.params.len)
            request_body(worker, decl);
        else
            request_value(worker, (ItemRef){.decl = decl}, decl->span);
    }
}

OnDemand *on_demand_create(Program *program, Arena *arena) {
    OnDemand *on_demand = ARENA_NEW(arena, OnDemand);
    lock_init_recursive(&on_demand->lock);
    program->requests =
        (Requests){.resolve = check_resolve, .body = request_body, .value = request_value, .context = on_demand};
    return on_demand;
}

void on_demand_free(OnDemand *on_demand) {
    for (size_t i = 0; i < COUNT_OF(on_demand->scratch); i++) arena_free(&on_demand->scratch[i]);
    arena_free(&on_demand->arena);
    lock_destroy(&on_demand->lock);
}

void on_demand_serve_all(OnDemand *on_demand) { on_demand->serves_all = true; }
