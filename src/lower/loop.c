// Loops, and the jumps out of them.
#include "lower/state.h"

static void loop_open(Lowerer *l, Loop *loop, const Expr *expr) {
    uint32_t scope = l->cleanups.len;
    *loop = (Loop){.expr = expr, .on_break = {nir_new_label(&l->b), scope}, .outer = l->loop};
    loop->on_continue = (Destination){nir_new_label(&l->b), scope};
    l->loop = loop;
    l->loop_depth++;
    locate(l, expr);
    nir_emit0(&l->b, OP_LOOP);
}

// Ends a round: what follows, up to `loop_close`, is the step.
static void loop_body(Lowerer *l, const Loop *loop) {
    const Expr *body = loop->expr->loop.body;
    lower_into(l, body, 0);
    scope_close(l, loop->on_continue.scope, closing_span(body->span));
    nir_label(&l->b, loop->on_continue.label);
    locate(l, loop->expr);
}

static void loop_close(Lowerer *l, const Loop *loop) {
    nir_emit0(&l->b, OP_END);
    l->loop = loop->outer;
    l->loop_depth--;
}

static void lower_while(Lowerer *l, const Expr *expr, Loop *loop) {
    const Expr *condition = expr->loop.source;
    Test test = test_jumping(NO_LABEL);
    CleanupList on_failure = {0};
    loop_open(l, loop, expr);
    if (condition) {
        lower_test(l, condition, true, &test);
        if (test.binds) {
            // The bindings are also destroyed where a later part of the condition fails.
            uint32_t scope = loop->on_break.scope, count = l->cleanups.len - scope;
            if (count) on_failure.at = arena_copy(l->arena, l->cleanups.at + scope, count * sizeof(Cleanup));
            on_failure.len = test.owns && test.checks == test.owned_checks ? test.owned_scope - scope : count;
        } else {
            on_failure = scope_detach(l, loop->on_break.scope);
            cleanups_run(l, on_failure, closing_span(condition->span));
        }
    }
    loop_body(l, loop);
    loop_close(l, loop);
    test_close(l, &test);
    if (condition) cleanups_run(l, on_failure, closing_span(condition->span));
}

static void count_by(Lowerer *l, PlaceId counter, BinaryOp op, uint64_t stride) {
    Operand amount = nir_int(&l->b, type_at(l, counter), stride);
    Inst *step = nir_emit2(&l->b, OP_BINARY, counter, nir_copy(&l->b, counter), amount);
    step->kind = op;
    step->flags = INST_UNCHECKED;
}

static void bind_element(Lowerer *l, const Expr *expr, PlaceId element, bool is_owned) {
    const Pattern *pattern = expr->loop.pattern;
    Binding binding = {.borrow_flags = expr->kind == EXPR_FOR_ELEMENTS ? INST_DISTINCT : 0};
    binding.consumes = is_owned && pattern_traits(l, pattern) & PATTERN_CONSUMES;
    if (is_owned && !binding.consumes) cleanup_add(l, element, false);
    pattern_bind(l, pattern, element, binding);
}

// The values that a `for` counts through.
typedef struct {
    const Expr *low, *high;
    uint64_t stride;
    bool inclusive, backwards;
} Count;

// Leaves the loop where the step could overflow, which is only after its last round.
static void spare_step(Lowerer *l, const Loop *loop, Operand current, Operand limit, uint64_t stride) {
    const Type *type = type_at(l, current.index);
    if (stride > 1) {
        uint64_t greatest = UINT64_MAX >> (64 - type_bit_width(l->worker->program, type) + type_is_signed(type));
        limit = nir_int(&l->b, type, greatest - stride + 1);
    }
    emit_jump_if(l, emit_compare(l, BINARY_LESS, current, limit), true, loop->on_break.label);
    l->b.body->insts.at[l->b.body->insts.len - 3].flags |= INST_SPARES_STEP;
}

static void lower_count(Lowerer *l, const Expr *expr, Count count, Loop *loop) {
    PlaceId counter;
    Operand limit;
    if (count.backwards) {
        limit = hold(l, lower_operand(l, count.low), GLANCE_ANYTHING);
        counter = lower_temporary(l, count.high);
    } else {
        counter = lower_temporary(l, count.low);
        limit = hold(l, lower_operand(l, count.high), GLANCE_ANYTHING);
    }
    Operand current = nir_copy(&l->b, counter);
    loop_open(l, loop, expr);
    BinaryOp order = count.backwards ? BINARY_GREATER : count.inclusive ? BINARY_LESS_EQUAL : BINARY_LESS;
    emit_jump_if(l, emit_compare(l, order, current, limit), true, loop->on_break.label);
    if (count.backwards) count_by(l, counter, BINARY_SUBTRACT, 1);
    bind_element(l, expr, counter, false);
    loop_body(l, loop);
    if (count.inclusive || count.stride > 1) spare_step(l, loop, current, limit, count.stride);
    if (!count.backwards) count_by(l, counter, BINARY_ADD, count.stride);
    loop_close(l, loop);
}

// `(a..b).reversed()`, and `(a..b).step(n)` for a small literal, are counted like a plain range.
static bool is_counted(const Expr *source, Count *count) {
    if (source->kind != EXPR_CALL || !source->call.args.len || !source->call.callee->decl->file->package->is_library)
        return false;
    const Expr *range = source->call.args.at[0], *stride = source->call.args.at[source->call.args.len - 1];
    if (range->kind != EXPR_AGGREGATE || !type_is_lang(range->type, LANG_RANGE) || range->aggregate.fields)
        return false;
    *count = (Count){.low = range->aggregate.items.at[0], .high = range->aggregate.items.at[1], .stride = 1};
    Symbol method = source->call.callee->decl->name;
    count->backwards = symbol_is(method, "reversed");
    if (count->backwards) return true;
    if (!symbol_is(method, "step") || stride->kind != EXPR_LITERAL || stride->literal->kind != VALUE_INT) return false;
    count->stride = stride->literal->bits;
    return type_is_integer(count->low->type) && count->stride >= 1 && count->stride <= INT8_MAX;
}

static void lower_for_elements(Lowerer *l, const Expr *expr, Loop *loop) {
    PlaceId sequence = nir_deref(&l->b, lower_temporary(l, expr->loop.source));
    PlaceId counter = nir_temporary(&l->b, l->usize);
    nir_emit1(&l->b, OP_USE, counter, nir_usize(&l->b, 0));
    loop_open(l, loop, expr);
    locate(l, expr->loop.source);
    Operand length = emit_length(l, sequence);
    emit_jump_if(l, emit_compare(l, BINARY_LESS, nir_copy(&l->b, counter), length), true, loop->on_break.label);
    bind_element(l, expr, nir_index(&l->b, sequence, counter), false);
    loop_body(l, loop);
    count_by(l, counter, BINARY_ADD, 1);
    loop_close(l, loop);
}

static void lower_for_iterator(Lowerer *l, const Expr *expr, Loop *loop) {
    ItemRef next = *expr->loop.next;
    const Type *receiver_type = item_param_type(l, next, 0);
    PlaceId iterator = lower_temporary(l, expr->loop.source);
    cleanup_add(l, iterator, false);
    if (expr->loop.source->type == receiver_type) iterator = nir_deref(&l->b, iterator);
    loop_open(l, loop, expr);
    locate(l, expr->loop.source);
    Operand receiver = borrow_as(l, receiver_type, iterator, INST_IMPLICIT);
    PlaceId item = nir_temporary(&l->b, item_result_type(l, next));
    emit_call(l, next, item, &receiver, 1);
    nir_if(&l->b, emit_is_variant(l, item, VARIANT_SOME), true);
    discard_empty(l, item);
    nir_goto(&l->b, loop->on_break.label);
    nir_emit0(&l->b, OP_END);

    const Pattern *pattern = expr->loop.pattern;
    bool is_name = pattern->kind == PATTERN_BIND && pattern->bind.mode == BIND_VALUE;
    PlaceId element =
        is_name ? variable_declare(l, pattern->bind.variable, LOCAL_VARIABLE) : nir_temporary(&l->b, pattern->type);
    take_payload(l, item, VARIANT_SOME, element);
    if (is_name)
        cleanup_add(l, element, false);
    else
        bind_element(l, expr, element, true);
    loop_body(l, loop);
    loop_close(l, loop);
}

void lower_loop(Lowerer *l, const Expr *expr) {
    Loop loop;
    Count count = {expr->loop.source, expr->loop.limit, 1, expr->loop.inclusive, false};
    if (expr->kind == EXPR_WHILE)
        lower_while(l, expr, &loop);
    else if (expr->kind == EXPR_FOR_RANGE || (expr->kind == EXPR_FOR_ITERATOR && is_counted(expr->loop.source, &count)))
        lower_count(l, expr, count, &loop);
    else if (expr->kind == EXPR_FOR_ELEMENTS)
        lower_for_elements(l, expr, &loop);
    else
        lower_for_iterator(l, expr, &loop);
    nir_label(&l->b, loop.on_break.label);
}

void lower_jump(Lowerer *l, const Expr *expr) {
    const Loop *loop = l->loop;
    while (loop->expr != expr->target) loop = loop->outer;
    emit_exit(l, expr->kind == EXPR_BREAK ? loop->on_break : loop->on_continue, expr->span);
}
