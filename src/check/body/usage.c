// How a finished tree uses its places and values: mutability, pinned values, erasure, and what a closure captures.
#include "check/body/checker.h"

typedef enum {
    USE_READ,    // looked at, or borrowed shared
    USE_MOVE,    // taken by value, and not Copy
    USE_THROUGH, // a mutable reference in it is reborrowed
    USE_CHANGE,  // borrowed mutably
    USE_ASSIGN,
    USE_CAPTURE, // borrowed mutably by a closure, whose own uses were checked
} Use;

typedef struct {
    Checker *c;
    OuterUses outer;
} Walk;

static void visit(Walk *walk, Expr *expr, bool may_be_pinned);

static void explain_variable(Diag *diag, const Expr *variable) {
    const Binding *binding = binding_of(variable);
    const char *name = binding->variable.name->text;
    if (binding_is_in_guard(variable)) {
        diag_note(diag, "a guard sees its bindings read-only");
    } else if (binding->keyword.start) {
        diag_label(diag, binding->variable.span, "`%s` is declared with `let`", name);
        diag_fix(diag, binding->keyword, "var", "declare it with `var`");
    } else {
        diag_label(diag, binding->variable.span, "write `var %s` here to change a copy of its own", name);
    }
}

static void report_immutable(Checker *c, const Expr *place, const Expr *blocker, Use use) {
    enum { SHOWN_LENGTH = 60 };
    Str text = sources_text(c->program->sources, place->span);
    const char *subject = text.len > SHOWN_LENGTH || memchr(text.at, '\n', text.len)
                              ? "this"
                              : arena_printf(c->arena, "`%.*s`", STR_ARG(text));
    bool is_itself = blocker == place && place->kind == EXPR_VARIABLE;
    const char *reason =
        is_itself                        ? "it is not mutable"
        : blocker->kind == EXPR_VARIABLE ? arena_printf(c->arena, "`%s` is not mutable", blocker->variable->name->text)
        : blocker->kind == EXPR_CONST    ? "it is a constant"
        : blocker->kind == EXPR_STATIC   ? "it is a static, which changes only through its own lock or atomic"
        : blocker->type->kind == TYPE_CHARS ? "text is read-only"
        : blocker->kind == EXPR_DEREF
            ? arena_printf(c->arena, "it is behind a shared `%s`", show_type(c, blocker->operand->type))
            : arena_printf(c->arena, "`%s` gives only shared access", show_type(c, blocker->through.base->type));
    Diag *diag = check_error(c, use == USE_ASSIGN ? DIAG_ASSIGN_TO_IMMUTABLE : DIAG_PLACE_NOT_MUTABLE, place->span,
                             "%s cannot be %s: %s", subject, use == USE_ASSIGN ? "assigned" : "changed", reason);
    if (blocker->kind == EXPR_VARIABLE) explain_variable(diag, blocker);
    if (blocker->kind == EXPR_DEREF && blocker->operand->kind == EXPR_VARIABLE)
        diag_label(diag, blocker->operand->variable->span, "it would have to be `%s`",
                   show_type(c, type_ref(c->program, blocker->type, true)));
}

static void check_allowed(Checker *c, const Expr *place, Use use) {
    if (use < USE_THROUGH || use == USE_CAPTURE || is_error(place)) return;
    const Expr *blocker = place_blocker(place, use == USE_THROUGH);
    if (blocker) {
        report_immutable(c, place, blocker, use);
    } else if (use == USE_ASSIGN && place->kind == EXPR_VARIABLE && place->variable->kind == BINDING_USING) {
        check_error(c, DIAG_ASSIGN_TO_IMMUTABLE, place->span, "`%s` is a `using` binding, so it cannot be assigned",
                    place->variable->name->text);
    }
}

static void visit_optional(Walk *walk, Expr *expr) {
    if (expr) visit(walk, expr, false);
}

static void use_place(Walk *walk, Expr *place, Use use) {
    Checker *c = walk->c;
    check_allowed(c, place, use);
    Expr *root = place, *captured = place;
    bool is_indirect = use == USE_THROUGH, moves = use == USE_MOVE;
    for (Expr *base; (base = place_base(root)); root = base) {
        if (root->kind == EXPR_INDEX) visit(walk, root->index.index, false);
        if (root->kind == EXPR_THROUGH) visit_optional(walk, root->through.key);
        if (root->kind == EXPR_SUBRANGE) {
            visit_optional(walk, root->subrange.low);
            visit_optional(walk, root->subrange.high);
        }
        if (root->kind > EXPR_OWNED || (c->frame->level && is_bitfield(root))) captured = base;
        if (root->kind == EXPR_DEREF || root->kind == EXPR_THROUGH) is_indirect = root->kind == EXPR_DEREF;
        moves &= root->kind == EXPR_FIELD || root->kind == EXPR_OWNED;
    }
    if (!expr_is_place(root)) visit(walk, root, false);
    if (root->kind != EXPR_VARIABLE) return;
    Binding *binding = binding_of(root);
    binding->changed |= use >= USE_THROUGH && !is_indirect;
    if (moves && binding_is_in_guard(root))
        check_error(c, DIAG_MOVE_THROUGH_REFERENCE, place->span,
                    "a guard cannot move `%s`: nothing moves until it passes", root->variable->name->text);
    if (binding->level < c->frame->level)
        VEC_PUSH(c->arena, &walk->outer, (OuterUse){captured, use >= USE_THROUGH, moves});
}

static void read_place(Walk *walk, Expr *place) {
    Checker *c = walk->c;
    const Type *type = place->type;
    if (type->kind == TYPE_REF && c->frame->level) {
        // A closure captures what a reference refers to, and leaves the reference alone.
        Expr *referent = expr_wrap(c, EXPR_DEREF, arena_copy(c->arena, place, sizeof *place), type->args.at[0]);
        *place = *expr_borrow(c, referent, type_is_mut(type));
        use_place(walk, referent, type_is_mut(type) ? USE_CHANGE : USE_READ);
    } else if (type->kind == TYPE_DYN) {
        check_error(c, DIAG_PINNED_MOVED, place->span, "a `%s` can only be used through its pointer",
                    show_type(c, type));
    } else {
        use_place(walk, place,
                  is_mut_reference(type)          ? USE_THROUGH
                  : type_is_copy(c->worker, type) ? USE_READ
                                                  : USE_MOVE);
    }
}

static unsigned pattern_uses(Checker *c, const Pattern *pattern) {
    if (pattern->kind == PATTERN_BIND) {
        if (pattern->bind.mode == BIND_BORROW) return 0;
        if (pattern->bind.mode == BIND_BORROW_MUT || is_mut_reference(pattern->type)) return 1u << USE_THROUGH;
        return type_is_copy(c->worker, pattern->type) ? 0 : 1u << USE_MOVE;
    }
    unsigned uses = 0;
    for (uint32_t i = 0; pattern->kind >= PATTERN_VARIANT && i < pattern->parts.len; i++)
        uses |= pattern_uses(c, pattern->parts.at[i]);
    return uses;
}

static void use_scrutinee(Walk *walk, Expr *scrutinee, unsigned uses) {
    use_place(walk, scrutinee, uses >> USE_MOVE & 1 ? USE_MOVE : uses >> USE_THROUGH & 1 ? USE_THROUGH : USE_READ);
}

static void use_fallible(Walk *walk, Expr *operand) {
    if (expr_is_place(operand) && is_optional(operand->type) && is_mut_reference(operand->type->args.at[0]))
        use_place(walk, operand, USE_THROUGH);
    else
        visit(walk, operand, false);
}

static void check_erasure(Checker *c, const Expr *cast) {
    const Type *from = cast->cast.operand->type, *to = cast->type;
    const Type *type = from->kind == TYPE_REF ? from->args.at[0] : type_owned(c->worker, from);
    const Type *erased = to->kind == TYPE_REF ? to->args.at[0] : type_owned(c->worker, to);
    const Scope *scope = &c->scope;
    c->failed |= !((erased->flags & TYPE_BORROWS || bound_require_builtin(scope, type, BOUND_STATIC, cast->span)) &&
                   (!(erased->flags & TYPE_SEND) || bound_require_builtin(scope, type, BOUND_SEND, cast->span)) &&
                   (!(erased->flags & TYPE_SHARE) || bound_require_builtin(scope, type, BOUND_SHARE, cast->span)));
    if (to->kind == TYPE_REF || type->kind == TYPE_DYN || !type_is_linear(c->worker, type)) return;
    check_error(c, DIAG_BAD_ALLOCATION_MODE, cast->span, "`%s` is linear, so it cannot become a `dyn`",
                show_type(c, type));
}

static void visit_aggregate(Walk *walk, Expr *expr, bool may_be_pinned) {
    bool is_closure = expr->type->kind == TYPE_CLOSURE;
    for (uint32_t i = 0; i < expr->aggregate.items.len; i++) {
        Expr *item = expr->aggregate.items.at[i];
        if (is_closure && item->kind == EXPR_BORROW)
            use_place(walk, item->operand, type_is_mut(item->type) ? USE_CAPTURE : USE_READ);
        else
            visit(walk, item, may_be_pinned && !is_closure);
    }
}

static void visit_choice(Walk *walk, Expr *expr, bool may_be_pinned) {
    unsigned uses = 0;
    for (uint32_t i = 0; expr->choice.scrutinee && i < expr->choice.count; i++)
        uses |= pattern_uses(walk->c, expr->choice.arms[i].pattern);
    if (expr->choice.scrutinee) use_scrutinee(walk, expr->choice.scrutinee, uses);
    for (uint32_t i = 0; i < expr->choice.count; i++) {
        visit_optional(walk, expr->choice.arms[i].condition);
        visit(walk, expr->choice.arms[i].body, may_be_pinned);
    }
}

static void visit_let(Walk *walk, Expr *expr) {
    const Pattern *pattern = expr->let.pattern;
    if (expr->let.value && pattern->kind == PATTERN_BIND)
        visit(walk, expr->let.value, pattern->bind.variable->kind >= BINDING_STACK_LET);
    else if (expr->let.value)
        use_scrutinee(walk, expr->let.value, pattern_uses(walk->c, pattern));
    visit_optional(walk, expr->let.otherwise);
}

// Whether the value is made where it may not be.
static bool refuse_pinned(Checker *c, const Expr *expr) {
    if (expr->type->kind <= TYPE_POINTER || !type_is_pinned(c->worker, expr->type)) return false;
    Diag *diag =
        check_error(c, DIAG_PINNED_MOVED, expr->span,
                    "`%s` is pinned, so it cannot be a temporary or an ordinary variable", show_type(c, expr->type));
    diag_note(
        diag,
        "build it where it will stay: in a `stack` binding, a static, or an owning pointer such as `Box.create(…)`");
    return true;
}

// Gives the one operand that is left to visit, so that long chains need no recursion.
static Expr *visit_step(Walk *walk, Expr *expr, bool may_be_pinned) {
    Checker *c = walk->c;
    switch (expr->kind) {
    case EXPR_ERROR:
    case EXPR_LITERAL:
    case EXPR_BREAK:
    case EXPR_CONTINUE: return NULL;
    case EXPR_MOVE:
        use_place(walk, expr->operand,
                  is_mut_reference(expr->type) && place_blocker(expr->operand, true) ? USE_THROUGH : USE_MOVE);
        return NULL;
    case EXPR_BORROW:
        if (is_bitfield(expr->operand))
            check_error(c, DIAG_NOT_A_PLACE, expr->span, "a bit-field has no address, so it cannot be borrowed");
        use_place(walk, expr->operand, type_is_mut(expr->type) ? USE_CHANGE : USE_READ);
        return NULL;
    case EXPR_UNARY: return expr->unary.operand;
    case EXPR_BINARY:
    case EXPR_AND:
    case EXPR_OR: visit(walk, expr->binary.right, false); return expr->binary.left;
    case EXPR_COALESCE: use_fallible(walk, expr->binary.left); return expr->binary.right;
    case EXPR_CAST:
        if (expr->cast.kind == CAST_ERASE) check_erasure(c, expr);
        return expr->cast.operand;
    case EXPR_CALL:
    case EXPR_CALL_VALUE:
        for (uint32_t i = 0; i < expr->call.args.len; i++) {
            const FunctionInfo *callee = expr->kind == EXPR_CALL ? &expr->call.callee->decl->function : NULL;
            visit(walk, expr->call.args.at[i], callee && i < callee->params.len && callee->params.at[i].in_place);
        }
        return NULL;
    case EXPR_AGGREGATE: visit_aggregate(walk, expr, may_be_pinned); return NULL;
    case EXPR_REPEAT:
    case EXPR_DEFER: return expr->operand;
    case EXPR_IS: use_scrutinee(walk, expr->is.scrutinee, pattern_uses(c, expr->is.pattern)); return NULL;
    case EXPR_TRY:
    case EXPR_UNWRAP: use_fallible(walk, expr->operand); return NULL;
    case EXPR_IF:
    case EXPR_MATCH: visit_choice(walk, expr, may_be_pinned); return NULL;
    case EXPR_BLOCK:
        for (uint32_t i = 0; i < expr->block.statements.len; i++) visit(walk, expr->block.statements.at[i], false);
        if (expr->block.value) visit(walk, expr->block.value, may_be_pinned);
        return NULL;
    case EXPR_LET: visit_let(walk, expr); return NULL;
    case EXPR_ASSIGN:
    case EXPR_COMPOUND: use_place(walk, expr->assign.target, USE_ASSIGN); return expr->assign.value;
    case EXPR_WHILE:
    case EXPR_FOR_RANGE:
    case EXPR_FOR_ELEMENTS:
    case EXPR_FOR_ITERATOR:
        visit_optional(walk, expr->loop.source);
        visit_optional(walk, expr->loop.limit);
        return expr->loop.body;
    case EXPR_RETURN:
        if (expr->operand) visit(walk, expr->operand, true);
        return NULL;
    default: read_place(walk, expr); return NULL;
    }
}

static void visit(Walk *walk, Expr *expr, bool may_be_pinned) {
    for (; expr; may_be_pinned = false) {
        bool makes_value = expr->kind == EXPR_CALL || expr->kind == EXPR_CALL_VALUE || expr->kind == EXPR_AGGREGATE;
        if (makes_value && !may_be_pinned) may_be_pinned = refuse_pinned(walk->c, expr);
        expr = visit_step(walk, expr, may_be_pinned);
    }
}

OuterUses check_usage(Checker *c, Expr *root, bool may_be_pinned) {
    Walk walk = {.c = c};
    visit(&walk, root, may_be_pinned);
    return walk.outer;
}
