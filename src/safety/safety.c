// The order of the checks on one body.
#include "safety/safety.h"

#include "nir/tidy.h"
#include "safety/borrows.h"
#include "safety/moves.h"

bool safety_check_body(Worker *worker, Body *body) {
    uint32_t errors = worker->diags->error_count;
    Timeline line = timeline_build(worker, body);
    Moves moves = moves_find_parts(&line);
    if (moves.effects) moves_solve(&moves);
    moves_report(&moves);
    bool is_untidy = moves.effects && moves_elaborate(&moves);
    if (is_untidy) line = timeline_build(worker, body);
    borrows_check(&line);
    if (worker->diags->error_count != errors) return false;
    for (uint32_t i = 0; i < body->insts.len; i++) {
        Inst *inst = &body->insts.at[i];
        if (inst->op == OP_FORGET || inst->op == OP_TOUCH) inst->op = OP_NOP;
        is_untidy |= inst->op == OP_NOP;
    }
    if (is_untidy) nir_tidy(worker, body);
    return true;
}
