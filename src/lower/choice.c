// Choices: `if`, `match` and `let … else`. A few arms nest in ELSEs; many follow each other and jump to the end.
#include "lower/state.h"

enum { NESTED_ARM_LIMIT = 6 };

Choice choice_begin(PlaceId dest, uint32_t arms) {
    return (Choice){.dest = dest, .end = NO_LABEL, .nests = arms <= NESTED_ARM_LIMIT};
}

void choice_otherwise(Lowerer *l, Choice *choice, Test *test, bool finishes) {
    if (finishes && choice->nests && test->open == 1 && test->fail == NO_LABEL) {
        nir_emit0(&l->b, OP_ELSE);
        choice->elses++;
        return;
    }
    if (finishes) {
        if (choice->end == NO_LABEL) choice->end = nir_new_label(&l->b);
        nir_goto(&l->b, choice->end);
    }
    test_close(l, test);
}

void choice_end(Lowerer *l, Choice *choice) {
    for (; choice->elses; choice->elses--) nir_emit0(&l->b, OP_END);
    if (choice->end != NO_LABEL) nir_label(&l->b, choice->end);
}

static bool finishes(const Expr *body) { return body->type->kind != TYPE_NEVER; }

// The temporaries of a branch that gives a value belong to the statement around it.
static void lower_branch(Lowerer *l, const Expr *body, PlaceId dest) {
    uint32_t scope = l->cleanups.len;
    lower_into(l, body, dest);
    if (!dest || !finishes(body)) statement_close(l, scope, closing_span(body->span));
}

static void lower_if_arm(Lowerer *l, Choice *choice, const Arm *arm, bool is_last) {
    uint32_t scope = l->cleanups.len;
    Test test = test_nested();
    lower_test(l, arm->condition, true, &test);
    Span span = closing_span(arm->condition->span);
    CleanupList on_failure = {0};
    if (!test.binds) cleanups_run(l, on_failure = scope_detach(l, scope), span);
    lower_branch(l, arm->body, choice->dest);
    if (test.owns) {
        CleanupList owned = scope_detach(l, test.owned_scope);
        cleanups_run(l, owned, closing_span(arm->body->span));
        if (test.checks > test.owned_checks) on_failure = owned;
    }
    if (is_last && !on_failure.len) {
        test_close(l, &test);
        return;
    }
    choice_otherwise(l, choice, &test, finishes(arm->body));
    cleanups_run(l, on_failure, span);
}

void lower_if(Lowerer *l, const Expr *expr, PlaceId dest) {
    Choice choice = choice_begin(dest, expr->choice.count);
    for (uint32_t i = 0; i < expr->choice.count; i++) {
        const Arm *arm = &expr->choice.arms[i];
        if (arm->condition)
            lower_if_arm(l, &choice, arm, i + 1 == expr->choice.count);
        else
            lower_branch(l, arm->body, dest);
    }
    choice_end(l, &choice);
}

typedef struct {
    const Expr *expr;
    PlaceId place;
    bool consumes;
} Scrutinee;

// A loan on the scrutinee, used after the guard, keeps the guard from changing what has been tested.
static void test_guard(Lowerer *l, const Arm *arm, const Scrutinee *scrutinee, Test *test) {
    uint32_t scope = l->cleanups.len;
    pattern_bind(l, arm->pattern, scrutinee->place, (Binding){.for_guard = true});
    PlaceId loan = 0;
    if (glance_at(l, arm->condition).flags & MAY_WRITE) {
        loan = nir_temporary(&l->b, type_ref(l->worker->program, type_at(l, scrutinee->place), false));
        emit_borrow(l, loan, scrutinee->place, INST_IMPLICIT);
    }
    Operand passed = lower_operand(l, arm->condition);
    passed = hold(l, passed, GLANCE_ANYTHING);
    scope_close(l, scope, closing_span(arm->condition->span));
    locate(l, scrutinee->expr);
    if (loan) nir_emit_on(&l->b, OP_TOUCH, 0, loan);
    test_require(l, test, passed, true);
}

static void lower_match_arm(Lowerer *l, Choice *choice, const Arm *arm, const Scrutinee *scrutinee, bool is_last) {
    Test test = test_nested();
    locate(l, scrutinee->expr);
    if (!is_last || arm->condition) pattern_test(l, arm->pattern, scrutinee->place, &test);
    if (arm->condition) test_guard(l, arm, scrutinee, &test);
    uint32_t scope = l->cleanups.len;
    pattern_bind(l, arm->pattern, scrutinee->place, (Binding){.consumes = scrutinee->consumes});
    bool owns = false;
    for (uint32_t i = scope; i < l->cleanups.len; i++) owns |= l->cleanups.at[i].weight != 0;
    lower_into(l, arm->body, choice->dest);
    if (owns || !choice->dest || !finishes(arm->body)) statement_close(l, scope, closing_span(arm->body->span));
    if (is_last && !arm->condition) return;
    choice_otherwise(l, choice, &test, finishes(arm->body));
    if (is_last) emit_unreachable(l);
}

static Scrutinee lower_scrutinee(Lowerer *l, const Expr *match) {
    const Expr *expr = match->choice.scrutinee;
    unsigned traits = 0;
    bool guarded = false;
    for (uint32_t i = 0; i < match->choice.count; i++) {
        traits |= pattern_traits(l, match->choice.arms[i].pattern);
        guarded |= match->choice.arms[i].condition != NULL;
    }
    Scrutinee scrutinee = {.expr = expr, .consumes = traits & PATTERN_CONSUMES};
    if (scrutinee.consumes && (!expr_is_place(expr) || expr->kind == EXPR_CONST)) {
        scrutinee.place = lower_temporary(l, expr);
        if (guarded) cleanup_add(l, scrutinee.place, false); // else every arm takes it at once
    } else {
        scrutinee.place = lower_place(l, expr, traits & PATTERN_MUTATES, guarded ? GLANCE_ANYTHING : GLANCE_NOTHING);
        if (place_at(l, place_at(l, scrutinee.place)->root)->kind == PLACE_CONST && scrutinee.consumes)
            scrutinee.place = snapshot(l, nir_copy(&l->b, scrutinee.place)).index;
    }
    locate(l, expr);
    if (match->choice.count < 2) nir_emit_on(&l->b, OP_TOUCH, 0, scrutinee.place);
    return scrutinee;
}

void lower_match(Lowerer *l, const Expr *expr, PlaceId dest) {
    Scrutinee scrutinee = lower_scrutinee(l, expr);
    uint32_t count = expr->choice.count;
    Choice choice = choice_begin(dest, count);
    for (uint32_t i = 0; i < count; i++) lower_match_arm(l, &choice, &expr->choice.arms[i], &scrutinee, i + 1 == count);
    if (!count) emit_unreachable(l);
    choice_end(l, &choice);
}

void lower_let_pattern(Lowerer *l, const Expr *expr) {
    const Pattern *pattern = expr->let.pattern;
    unsigned traits = pattern_traits(l, pattern);
    if (!expr->let.otherwise) traits &= ~(unsigned)PATTERN_CHECKS;
    Test test = test_nested();
    PlaceId place = pattern_try(l, pattern, expr->let.value, traits, &test);
    if (expr->let.otherwise) {
        Choice choice = choice_begin(0, 2);
        choice_otherwise(l, &choice, &test, true);
        lower_branch(l, expr->let.otherwise, 0);
        choice_end(l, &choice);
    }
    locate(l, expr->let.value);
    pattern_bind(l, pattern, place, (Binding){.consumes = traits & PATTERN_CONSUMES, .lasting = true});
}
