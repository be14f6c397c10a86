// The passes, in order.
#include "nir/tidy.h"
#include "nir/verify.h"
#include "opt/state.h"
#include "types/layout.h"

void remark(const Optimiser *o, Topic topic, const Inst *site, const char *outcome, const char *reason) {
    if (!remarks_wanted(o->options->remarks, topic) || site->flags & INST_LIBRARY) return;
    if (site->flags & INST_USERS || (o->body->decl && !decl_in_library(o->body->decl)))
        remarks_add(o->options->remarks, site->point, outcome, reason);
}

bool is_huge(Optimiser *o, const Type *type) {
    bool has_parts = type->kind == TYPE_ARRAY || type->kind == TYPE_TUPLE || type->kind == TYPE_ADT;
    return has_parts && layout_of(o->worker, type)->size >= HUGE_SIZE;
}

static void remark_on_kept_checks(const Optimiser *o) {
    const Options *options = o->options;
    for (uint32_t i = 0; i < o->body->insts.len; i++) {
        const Inst *inst = inst_at(o, i);
        if (!may_panic(o->body, inst) || inst->flags & INST_FALLBACK || inst->op == OP_PANIC) continue;
        if (inst->op == OP_CHECK_INDEX || inst->op == OP_SLICE)
            remark(o, TOPIC_BOUNDS, inst, "bounds check kept",
                   options->debug    ? "this is a debug build"
                   : options->no_bce ? "--no-bce"
                                     : "nothing shows the position to be within the length");
        else
            remark(o, TOPIC_OVERFLOW, inst, "overflow check kept",
                   options->debug    ? "this is a debug build"
                   : options->no_oce ? "--no-oce"
                                     : "the operands' ranges allow it to fail");
    }
}

static void run_pass(Optimiser *o, void (*pass)(Optimiser *o)) {
    pass(o);
    if (o->changed) nir_assert_valid(o->worker, o->body, STAGE_CONCRETE);
}

Optimiser optimiser_begin(Worker *worker, const Instance *instance, Body *body) {
    Optimiser o = {.b = {.worker = worker, .body = body}, .worker = worker, .arena = worker->scratch, .body = body};
    o.instance = instance;
    o.options = &worker->program->options;
    usage_count(&o);
    return o;
}

void opt_body(Worker *worker, const Instance *instance, Body *body) {
    const Options *options = &worker->program->options;
    Optimiser o = optimiser_begin(worker, instance, body);
    run_pass(&o, fold_branches);
    run_pass(&o, place_buffers);
    run_pass(&o, place_boxes);
    if (!options->debug) run_pass(&o, reserve_for_appends);
    run_pass(&o, inline_calls);
    run_pass(&o, build_in_place);
    if (!options->debug) {
        run_pass(&o, rejoin_updates);
        run_pass(&o, remove_checks);
        run_pass(&o, optimise_loops);
    }
    if (options->remarks) remark_on_kept_checks(&o);
    if (o.changed) {
        remove_dead_code(&o);
        nir_tidy(worker, body);
        nir_assert_valid(worker, body, STAGE_CONCRETE);
    }
}
