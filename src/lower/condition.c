// Conditions, as control flow: `&&`, `||`, `!` and `is`.
#include "lower/state.h"

uint32_t test_fail_label(Lowerer *l, Test *test) {
    if (test->fail == NO_LABEL) test->fail = nir_new_label(&l->b);
    return test->fail;
}

void test_require(Lowerer *l, Test *test, Operand condition, bool wanted) {
    test->checks++;
    if (test->room) {
        test->room--;
        test->open++;
        nir_if(&l->b, condition, !wanted);
    } else {
        emit_jump_if(l, condition, wanted, test_fail_label(l, test));
    }
}

void test_close(Lowerer *l, Test *test) {
    for (; test->open; test->open--) nir_emit0(&l->b, OP_END);
    if (test->fail != NO_LABEL) nir_label(&l->b, test->fail);
}

static void test_is(Lowerer *l, const Expr *expr, Test *test) {
    unsigned traits = pattern_traits(l, expr->is.pattern);
    PlaceId place = pattern_try(l, expr->is.pattern, expr->is.scrutinee, traits, test);
    if (!(traits & (PATTERN_BINDS | PATTERN_CONSUMES))) return;
    test->binds = true;
    if (traits & PATTERN_CONSUMES && !test->owns) {
        test->owns = true;
        test->owned_scope = l->cleanups.len;
        test->owned_checks = test->checks;
    }
    locate(l, expr->is.scrutinee);
    pattern_bind(l, expr->is.pattern, place, (Binding){.consumes = traits & PATTERN_CONSUMES});
}

// Every operand of the chain must be `wanted`.
static void test_chain(Lowerer *l, const Expr *expr, ExprKind kind, bool wanted, Test *test) {
    uint32_t first = l->spine.len;
    for (; expr->kind == kind; expr = expr->binary.left) VEC_PUSH(l->arena, &l->spine, expr->binary.right);
    lower_test(l, expr, wanted, test);
    while (l->spine.len > first) lower_test(l, VEC_POP(&l->spine), wanted, test);
}

// One operand that is `wanted` is enough.
static void test_either(Lowerer *l, const Expr *expr, bool wanted, Test *test) {
    Test earlier = test_jumping(NO_LABEL), last = test_jumping(test_fail_label(l, test));
    test_chain(l, expr->binary.left, expr->kind, !wanted, &earlier);
    lower_test(l, expr->binary.right, wanted, &last);
    test_close(l, &earlier);
    test->checks++;
}

static void test_is_not(Lowerer *l, const Expr *expr, Test *test) {
    Test matches = test_nested();
    test_is(l, expr, &matches);
    nir_goto(&l->b, test_fail_label(l, test));
    test_close(l, &matches);
    test->checks++;
}

static bool is_variant_test(Lowerer *l, const Expr *expr) {
    const Pattern *pattern = expr->is.pattern;
    if (pattern->kind != PATTERN_VARIANT) return false;
    for (uint32_t i = 0; i < pattern->parts.len; i++)
        if (pattern_traits(l, pattern->parts.at[i])) return false;
    return true;
}

void lower_test(Lowerer *l, const Expr *condition, bool wanted, Test *test) {
    while (condition->kind == EXPR_UNARY && condition->unary.op == UNARY_NOT) {
        condition = condition->unary.operand;
        wanted = !wanted;
    }
    if (condition->kind == (wanted ? EXPR_AND : EXPR_OR))
        test_chain(l, condition, condition->kind, wanted, test);
    else if (condition->kind == EXPR_AND || condition->kind == EXPR_OR)
        test_either(l, condition, wanted, test);
    else if (condition->kind != EXPR_IS || is_variant_test(l, condition))
        test_require(l, test, lower_operand(l, condition), wanted);
    else if (wanted)
        test_is(l, condition, test);
    else
        test_is_not(l, condition, test);
}

void lower_logic(Lowerer *l, const Expr *expr, PlaceId dest) {
    if (expr->kind == EXPR_IS && is_variant_test(l, expr)) {
        PlaceId place = lower_place(l, expr->is.scrutinee, false, GLANCE_NOTHING);
        locate(l, expr->is.scrutinee);
        nir_emit_on(&l->b, OP_IS_VARIANT, dest, place)->detail = expr->is.pattern->variant;
        return;
    }
    Test test = test_nested();
    if (expr->kind == EXPR_IS) {
        test_is(l, expr, &test);
        nir_emit1(&l->b, OP_USE, dest, nir_bool(&l->b, true));
    } else {
        test_chain(l, expr->binary.left, expr->kind, expr->kind == EXPR_AND, &test);
        lower_into(l, expr->binary.right, dest);
    }
    Choice choice = choice_begin(dest, 2);
    choice_otherwise(l, &choice, &test, true);
    locate(l, expr);
    nir_emit1(&l->b, OP_USE, dest, nir_bool(&l->b, expr->kind == EXPR_OR));
    choice_end(l, &choice);
}
