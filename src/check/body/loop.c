// Loops, `break` and `continue`.
#include "check/body/checker.h"

static void bind_loop_pattern(Checker *c, Expr *loop, const AstPattern *ast, const Type *type, BindMode mode) {
    PatternCheck check = {.mode = mode};
    loop->loop.pattern = check_pattern(c, &check, ast, type);
    require_irrefutable(c, &check, loop->loop.pattern, "for");
    pattern_declare(c, &check);
}

static void begin_range(Checker *c, Expr *loop, const AstStmt *ast) {
    Expr *bounds[2];
    if (!check_range_bounds(c, ast->loop.head, NULL, bounds))
        bounds[0] = bounds[1] = expr_error(c, ast->loop.head->span);
    loop->kind = EXPR_FOR_RANGE;
    loop->loop.source = bounds[0];
    loop->loop.limit = bounds[1];
    loop->loop.inclusive = ast->loop.head->range.is_inclusive;
    bind_loop_pattern(c, loop, ast->loop.pattern, bounds[0]->type, BIND_VALUE);
}

static bool begin_elements(Checker *c, Expr *loop, const AstStmt *ast, Expr *source, bool is_mut) {
    Expr *sequence = sequence_of(c, source);
    if (!sequence || sequence->type->kind != TYPE_ELEMENTS) return false;
    const Type *element = sequence->type->args.at[0];
    loop->kind = EXPR_FOR_ELEMENTS;
    loop->loop.source = expr_borrow(c, sequence, is_mut);
    bind_loop_pattern(c, loop, ast->loop.pattern, element,
                      is_mut                             ? BIND_BORROW_MUT
                      : type_is_copy(c->worker, element) ? BIND_VALUE
                                                         : BIND_BORROW);
    return true;
}

static bool begin_iterator(Checker *c, Expr *loop, const AstStmt *ast, Expr *source, bool is_mut) {
    Selection found = select_lang(c, source->type, LANG_ITERATOR, NULL);
    if (found.kind == SELECTED_NONE || found.kind == SELECTED_AMBIGUOUS || is_error(source)) return false;
    // An iterator that belongs to someone else is advanced where it is.
    bool is_lent =
        source->kind == EXPR_DEREF && (type_is_mut(source->operand->type) || !type_is_copy(c->worker, source->type));
    if (is_lent || (is_mut && expr_is_place(source)) || source->type->kind == TYPE_DYN) {
        source = expr_borrow(c, source, true);
        if (!implements_lang(c, source->type, LANG_ITERATOR)) return false;
    }
    ItemRef next = lang_method(c, LANG_ITERATOR, source->type, found.bound->args);
    loop->kind = EXPR_FOR_ITERATOR;
    loop->loop.source = source;
    loop->loop.next = arena_copy(c->arena, &next, sizeof next);
    bind_loop_pattern(c, loop, ast->loop.pattern, found.bound->args.at[0], BIND_VALUE);
    return true;
}

static Expr *call_iter(Checker *c, Expr *source, bool is_mut) {
    AstName name = {symbol_intern(c->program->symbols, is_mut ? STR("iterMut") : STR("iter")), source->span};
    Found found = find_member(c, source, name, true, true);
    return found.method.decl ? call_method(c, found, (AstExprs){0}, source->span, source->span, NULL) : NULL;
}

static void begin_sequence(Checker *c, Expr *loop, const AstStmt *ast) {
    const AstExpr *head = ast->loop.head;
    bool is_mut = head->kind == AST_EXPR_MUT || head->kind == AST_EXPR_BORROW_MUT;
    Expr *source = check_place(c, is_mut ? head->operand : head, NULL);
    for (Expr *step = source; step; step = read_through(c, step))
        if (!is_reference(step->type) &&
            (begin_elements(c, loop, ast, step, is_mut) || begin_iterator(c, loop, ast, step, is_mut)))
            return;
    Expr *iterator = call_iter(c, source, is_mut);
    if (iterator && begin_iterator(c, loop, ast, iterator, false)) return;
    if (!is_error(iterator ? iterator : source)) {
        const Type *type = type_is_sequence(source->type) ? type_ref(c->program, source->type, false) : source->type;
        Diag *diag = check_error(c, DIAG_TYPE_MISMATCH, head->span, "`for` cannot run %sover `%s`",
                                 is_mut ? "mutably " : "", show_type(c, type));
        diag_note(diag, coerce_try(c, source, type_text(c->program), COERCE_VALUE)
                            ? "use `.chars()` or `.bytes()`"
                            : "it takes a range, an array, a slice, an `Iterator`, or a value with an `iter()` method");
    }
    loop->kind = EXPR_FOR_ELEMENTS;
    loop->loop.source = expr_error(c, head->span);
    bind_loop_pattern(c, loop, ast->loop.pattern, primitive(c, TYPE_ERROR), BIND_VALUE);
}

Expr *check_loop(Checker *c, const AstStmt *ast) {
    Frame *frame = c->frame;
    uint32_t mark = c->visible.len;
    Expr *expr = expr_new(c, EXPR_WHILE, ast->span, primitive(c, TYPE_VOID));
    if (ast->kind == AST_STMT_WHILE) expr->loop.source = check_condition(c, ast->loop.head);
    if (ast->kind == AST_STMT_FOR)
        (ast->loop.head->kind == AST_EXPR_RANGE ? begin_range : begin_sequence)(c, expr, ast);
    Loop loop = {frame->loop, ast->loop.label.symbol, expr, frame->in_defer, false};
    frame->loop = &loop;
    expr->loop.body = check_block(c, ast->loop.body, NULL);
    frame->loop = loop.outer;
    bindings_leave(c, mark);
    if (ast->kind == AST_STMT_LOOP && !loop.is_left) expr->type = primitive(c, TYPE_NEVER);
    return expr;
}

Expr *check_jump(Checker *c, const AstStmt *ast) {
    bool is_break = ast->kind == AST_STMT_BREAK;
    const char *word = is_break ? "break" : "continue";
    Symbol label = ast->label.symbol;
    Loop *loop = c->frame->loop;
    while (loop && label && loop->label != label) loop = loop->outer;
    if (!loop && label)
        check_error(c, DIAG_BREAK_OUTSIDE_LOOP, ast->label.span, "no loop around this `%s` is labelled `%s`", word,
                    label->text);
    else if (!loop)
        check_error(c, DIAG_BREAK_OUTSIDE_LOOP, ast->span, "`%s` is not inside a loop%s", word,
                    c->frame->level ? " of this closure" : "");
    else if (loop->in_defer != c->frame->in_defer)
        check_error(c, DIAG_BAD_DEFER, ast->span, "`%s` cannot leave a `defer`", word);
    if (!loop) return expr_error(c, ast->span);
    Expr *expr = expr_new(c, is_break ? EXPR_BREAK : EXPR_CONTINUE, ast->span, primitive(c, TYPE_NEVER));
    expr->target = loop->node;
    loop->is_left |= is_break;
    return expr;
}
