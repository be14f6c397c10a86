// `if`, `match` and `is`.
#include "check/body/checker.h"
#include "check/exhaustive.h"

// A block's value is converted inside the block, before its locals are gone.
static Expr **value_slot(Expr **slot) {
    while ((*slot)->kind == EXPR_BLOCK && (*slot)->block.value && !diverges(*slot)) slot = &(*slot)->block.value;
    return slot;
}

const Type *join_arms(Checker *c, Arm *arms, uint32_t count, const Type *hint) {
    Expr ***slots = ARENA_ARRAY(c->arena, Expr **, count);
    for (uint32_t i = 0; i < count; i++) slots[i] = value_slot(&arms[i].body);
    const Type *type = join_values(c, slots, count, hint);
    for (uint32_t i = 0; i < count; i++)
        for (Expr **slot = &arms[i].body; slot != slots[i]; slot = &(*slot)->block.value)
            (*slot)->type = (*slots[i])->type;
    return type;
}

static const Type *statement_type(Checker *c, const Arm *arms, uint32_t count, bool is_complete_choice) {
    bool finishes = !is_complete_choice;
    for (uint32_t i = 0; i < count; i++) finishes |= !diverges(arms[i].body);
    return primitive(c, finishes ? TYPE_VOID : TYPE_NEVER);
}

// Branches that take their type from outside wait for a sibling, when the hint does not say it.
typedef struct {
    const Type *hint, *sibling;
    bool is_statement;
    const AstExpr **waiting;
} Branches;

static bool is_closed_literal(const AstExpr *ast) {
    if (ast->kind == AST_EXPR_NULL) return true;
    if (ast->kind == AST_EXPR_BINARY) {
        for (uint32_t i = 0; i < ast->binary.rest.len; i++)
            if (!is_closed_literal(ast->binary.rest.at[i].operand)) return false;
        return is_closed_literal(ast->binary.first);
    }
    return ast->kind <= AST_EXPR_FLOAT && is_untyped(ast);
}

static Expr *check_branch(Checker *c, Branches *branches, const AstExpr *ast, uint32_t index) {
    if (branches->is_statement) {
        Expr *body = check_discarded(c, ast);
        return body->kind == EXPR_BLOCK ? body : expr_block_of(c, body);
    }
    if (!is_complete(branches->sibling) && is_closed_literal(ast)) {
        branches->waiting[index] = ast;
        return NULL;
    }
    Expr *body = check_expr(c, ast, branches->sibling);
    if (!is_complete(branches->sibling) && !diverges(body)) branches->sibling = body->type;
    return body;
}

static const Type *finish_branches(Checker *c, Branches *branches, Arm *arms, uint32_t count, bool has_all_cases) {
    if (branches->is_statement) return statement_type(c, arms, count, has_all_cases);
    for (unsigned is_null = 0; is_null < 2; is_null++) {
        for (uint32_t i = 0; i < count; i++) {
            const AstExpr *ast = branches->waiting[i];
            if (!ast || (ast->kind == AST_EXPR_NULL) != is_null) continue;
            const Type *hint = branches->sibling;
            if (is_null && is_complete(hint) && !is_optional(hint)) hint = type_optional(c->program, hint);
            arms[i].body = check_expr(c, ast, hint);
            if (!is_complete(branches->sibling)) branches->sibling = arms[i].body->type;
        }
    }
    return join_arms(c, arms, count, branches->hint);
}

static Branches branches_begin(Checker *c, const Type *hint, bool is_statement, uint32_t count) {
    return (Branches){hint, hint, is_statement, is_statement ? NULL : ARENA_ARRAY(c->arena, const AstExpr *, count)};
}

static Expr *choice_of(Checker *c, Span span, const Type *type, Expr *scrutinee, Arm *arms, uint32_t count) {
    Expr *expr = expr_choice(c, span, type, scrutinee, NULL, 0);
    expr->choice.arms = arms;
    expr->choice.count = count;
    return expr;
}

Expr *check_if(Checker *c, const AstExpr *ast, const Type *hint, bool is_statement) {
    uint32_t count = ast->conditional.branches.len;
    const AstExpr *otherwise = ast->conditional.otherwise;
    Arm *arms = ARENA_ARRAY(c->arena, Arm, count + 1);
    Branches branches = branches_begin(c, hint, is_statement, count + 1);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t mark = c->visible.len;
        arms[i].condition = check_condition(c, ast->conditional.branches.at[i].condition);
        arms[i].body = check_branch(c, &branches, ast->conditional.branches.at[i].body, i);
        bindings_leave(c, mark);
    }
    if (otherwise) {
        arms[count].body = check_branch(c, &branches, otherwise, count);
        count++;
    }
    const Type *type = finish_branches(c, &branches, arms, count, otherwise != NULL);
    if (!otherwise && type->kind == TYPE_NEVER) type = primitive(c, TYPE_VOID);
    if (!otherwise && type->kind != TYPE_VOID && !has_error(type)) {
        check_error(c, DIAG_VOID_VALUE, ast->span, "an `if` that gives a value needs an `else`");
        return expr_error(c, ast->span);
    }
    return choice_of(c, ast->span, type, NULL, arms, count);
}

static PatternCheck refutable_on(const Expr *scrutinee) {
    return (PatternCheck){.is_shared = place_blocker(scrutinee, true) != NULL, .is_refutable = true};
}

Expr *check_match(Checker *c, const AstExpr *ast, const Type *hint, bool is_statement) {
    uint32_t count = ast->match.arms.len;
    Expr *scrutinee = check_value(c, ast->match.scrutinee, NULL);
    if (count > 0) scrutinee = scrutinee_for(c, scrutinee, ast->match.arms.at[0].pattern);
    Arm *arms = ARENA_ARRAY(c->arena, Arm, count);
    Branches branches = branches_begin(c, hint, is_statement, count);
    bool is_valid = !is_error(scrutinee);
    for (uint32_t i = 0; i < count; i++) {
        const AstArm *arm = &ast->match.arms.at[i];
        uint32_t mark = c->visible.len;
        PatternCheck check = refutable_on(scrutinee);
        arms[i].pattern = check_pattern(c, &check, arm->pattern, scrutinee->type);
        is_valid &= !check.failed;
        pattern_declare(c, &check);
        for (uint32_t k = 0; arm->guard && k < check.bindings.len; k++) check.bindings.at[k]->guard = arm->guard->span;
        if (arm->guard) arms[i].condition = check_expr_as(c, arm->guard, primitive(c, TYPE_BOOL));
        arms[i].body = check_branch(c, &branches, arm->body, i);
        bindings_leave(c, mark);
    }
    if (is_valid && !match_check(c->worker, scrutinee->type, arms, count,
                                 (Span){ast->span.start, ast->match.scrutinee->span.end + 1}))
        c->failed = true;
    return choice_of(c, ast->span, finish_branches(c, &branches, arms, count, true), scrutinee, arms, count);
}

Expr *check_is(Checker *c, const AstExpr *ast) {
    Expr *scrutinee = scrutinee_for(c, check_value(c, ast->is.operand, NULL), ast->is.pattern);
    PatternCheck check = refutable_on(scrutinee);
    Pattern *pattern = check_pattern(c, &check, ast->is.pattern, scrutinee->type);
    pattern_declare(c, &check);
    return expr_is(c, ast->span, scrutinee, pattern);
}
