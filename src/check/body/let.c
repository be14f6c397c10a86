// Bindings, with their allocation modes, and `dalloc`.
#include "check/body/checker.h"

static Expr *expr_let(Checker *c, Span span, Pattern *pattern, Expr *value) {
    Expr *expr = expr_new(c, EXPR_LET, span, primitive(c, value && diverges(value) ? TYPE_NEVER : TYPE_VOID));
    expr->let.pattern = pattern;
    expr->let.value = value;
    return expr;
}

// A library item with one argument for its first parameter, whose bounds are met. No `decl` after an error.
static ItemRef wrapper_for(Checker *c, LangItem item, const Expr *value) {
    ItemRef wrapper = {decl_resolved(c->worker, c->program->lang[item]),
                       {types_copy(c, (TypeList){&value->type, 1}), 1}};
    return bounds_require(&c->scope, wrapper, value->span, NULL) ? wrapper : (ItemRef){0};
}

Expr *wrap_wild(Checker *c, Expr *value, Span span) {
    if (is_error(value) || type_is_lang(value->type, LANG_WILD)) return value;
    ItemRef wild = wrapper_for(c, LANG_WILD, value);
    return wild.decl ? expr_aggregate(c, span, type_adt(c->program, wild.decl, wild.args), 0, &value, 1)
                     : expr_error(c, span);
}

static Expr *wrap_gc(Checker *c, Expr *value) {
    if (is_error(value) || type_is_lang(value->type, LANG_GC)) return value;
    ItemRef wrap = wrapper_for(c, LANG_GC_WRAP, value);
    return wrap.decl ? expr_call(c, value->span, wrap, &value, 1) : expr_error(c, value->span);
}

static Expr *apply_mode(Checker *c, const AstStmt *ast, Expr *value) {
    AstMode mode = ast->let.mode;
    Span word = {ast->span.start, ast->let.keyword.end};
    if (mode == AST_MODE_MANAGED || mode == AST_MODE_STACK) return value;
    refuse_if_denied(c, mode == AST_MODE_GC ? DENY_GC : DENY_WILD, word, mode == AST_MODE_GC ? "gc" : "wild");
    if (mode == AST_MODE_GC && (c->program->options.freestanding || !c->program->lang[LANG_GC_WRAP])) {
        if (!is_error(value)) check_error(c, DIAG_HOSTED_ONLY, word, "`gc` needs the hosted profile");
        return expr_error(c, value->span);
    }
    if (mode == AST_MODE_GC) return wrap_gc(c, value);
    value = wrap_wild(c, value, value->span);
    if (mode == AST_MODE_WILD || is_error(value)) return value;
    const Type *contents = value->type->args.at[0];
    if (type_is_lang(contents, LANG_CODE_BUFFER) || type_is_lang(contents, LANG_EXEC_BUFFER)) return value;
    check_error(c, DIAG_BAD_ALLOCATION_MODE, value->span,
                "`wildx` holds a `CodeBuffer` or an `ExecBuffer`, but this is `%s`", show_type(c, contents));
    return expr_error(c, value->span);
}

// A `let` keeps the very type of a function or of a closure that changes nothing, so that calls of it are direct.
static Expr *check_unannotated(Checker *c, const AstStmt *ast) {
    const AstExpr *written = ast->let.value;
    bool is_fixed = ast->let.binding == AST_BINDING_LET && ast->let.mode == AST_MODE_MANAGED;
    if (written->kind == AST_EXPR_CLOSURE) {
        Expr *closure = check_closure(c, written, NULL, NULL);
        return is_fixed && !type_is_mut(closure->type) ? closure : decay(c, closure);
    }
    Expr *value =
        ast->let.pattern->kind == AST_PATTERN_WILDCARD ? check_expr(c, written, NULL) : check_value(c, written, NULL);
    if (is_fixed && value->kind == EXPR_CAST && value->cast.kind == CAST_FUNCTION && written->kind != AST_EXPR_CAST)
        return value->cast.operand;
    return is_fixed ? value : decay(c, value);
}

static Expr *check_initialiser(Checker *c, const AstStmt *ast, const Type *type) {
    if (!type) return apply_mode(c, ast, check_unannotated(c, ast));
    Expr *value = check_expr(c, ast->let.value, type);
    LangItem wrapper = ast->let.mode == AST_MODE_GC ? LANG_GC : LANG_WILD;
    bool is_wrapped =
        ast->let.mode >= AST_MODE_WILD && type_is_lang(value->type, wrapper) && value->type->args.at[0] == type;
    return apply_mode(c, ast, is_wrapped ? value : coerce(c, value, type, COERCE_VALUE));
}

static bool lacks_value(Checker *c, const AstStmt *ast) {
    bool is_plain_var = ast->let.binding == AST_BINDING_VAR && ast->let.mode == AST_MODE_MANAGED &&
                        ast->let.pattern->kind == AST_PATTERN_NAME;
    if (!is_plain_var) {
        Diag *diag = check_error(c, DIAG_LET_WITHOUT_VALUE, ast->span, "this binding needs a value");
        diag_note(diag, "only `var name: T;` may be assigned later");
    } else if (!ast->let.type) {
        check_error(c, DIAG_VAR_WITHOUT_TYPE, ast->span, "`%s` needs a type or a value",
                    ast->let.pattern->name.symbol->text);
    }
    return !is_plain_var || !ast->let.type;
}

static BindingKind binding_kind(const AstStmt *ast) {
    bool is_var = ast->let.binding == AST_BINDING_VAR;
    if (ast->let.binding == AST_BINDING_USING) return BINDING_USING;
    if (ast->let.mode == AST_MODE_STACK) return is_var ? BINDING_STACK_VAR : BINDING_STACK_LET;
    return is_var ? BINDING_VAR : BINDING_LET;
}

static bool names_a_region(Annotated type) {
    for (uint32_t i = 0; type.regions && i < type.type->region_count; i++)
        if (type.regions[i] != REGION_INFERRED) return true;
    return false;
}

static Expr *check_otherwise(Checker *c, const AstExpr *ast) {
    Expr *block = check_block(c, ast, NULL);
    if (!diverges(block) && !is_error(block))
        diag_note(check_error(c, DIAG_TYPE_MISMATCH, ast->span, "the `else` of a `let` must not finish"),
                  "end it with `return`, `break`, `continue` or a panic");
    return block;
}

Expr *check_let(Checker *c, const AstStmt *ast) {
    Annotated annotation = ast->let.type ? resolve_type(&c->scope, ast->let.type) : (Annotated){0};
    if (annotation.type && annotation.type->kind == TYPE_VOID && ast->let.pattern->kind != AST_PATTERN_WILDCARD) {
        check_error(c, DIAG_MISPLACED_VOID, ast->let.type->span, "a variable cannot be `void`");
        annotation.type = primitive(c, TYPE_ERROR);
    }
    Expr *value = ast->let.value        ? check_initialiser(c, ast, annotation.type)
                  : lacks_value(c, ast) ? expr_error(c, ast->span)
                                        : NULL;
    if (value) value = scrutinee_for(c, value, ast->let.pattern);
    Expr *otherwise = ast->let.otherwise ? check_otherwise(c, ast->let.otherwise) : NULL;
    bool keeps_annotation =
        !value || (annotation.type && ast->let.mode < AST_MODE_WILD && (is_error(value) || diverges(value)));
    const Type *type = keeps_annotation ? annotation.type : value->type;

    PatternCheck check = {.kind = binding_kind(ast), .is_refutable = otherwise != NULL};
    check.is_shared = value && ast->let.pattern->kind != AST_PATTERN_NAME && place_blocker(value, true);
    Pattern *pattern = check_pattern(c, &check, ast->let.pattern, type);
    if (!otherwise) require_irrefutable(c, &check, pattern, "let");
    if (pattern->kind == PATTERN_BIND) {
        check.bindings.at[0]->keyword = ast->let.keyword;
        check.bindings.at[0]->is_static_text = check.kind == BINDING_LET && type->kind == TYPE_POINTER && value &&
                                               value->kind != EXPR_CONST && is_static_text(c, value);
        if (names_a_region(annotation) && type->region_count == annotation.type->region_count)
            pattern->bind.variable->type.regions = annotation.regions;
    }
    pattern_declare(c, &check);
    if (value && pattern->kind == PATTERN_ANY && expr_is_place(value) && value->kind != EXPR_CONST &&
        type->kind != TYPE_REF && !type_is_copy(c->worker, type))
        value = expr_wrap(c, EXPR_MOVE, value, type);
    Expr *expr = expr_let(c, ast->span, pattern, value);
    expr->let.otherwise = otherwise;
    return expr;
}

Expr *check_dalloc(Checker *c, const AstExpr *argument, Span span) {
    Expr *value = check_value(c, argument, NULL);
    if (is_error(value)) return value;
    const Type *type = value->type;
    bool is_wild = type_is_lang(type, LANG_WILD);
    const Type *contents = is_wild ? type->args.at[0] : type;
    if (is_reference(type) || type_is_linear(c->worker, contents)) {
        check_error(c, is_reference(type) ? DIAG_MOVE_THROUGH_REFERENCE : DIAG_BAD_ALLOCATION_MODE, value->span,
                    "`dalloc` cannot destroy `%s`, which %s", show_type(c, contents),
                    is_reference(type) ? "does not own its referent" : "is linear and has to be taken apart");
        return expr_error(c, span);
    }
    Pattern *pattern = pattern_binding(
        c, binding_new(c, symbol_intern(c->program->symbols, STR("freed")), span, contents, BINDING_LET));
    if (is_wild) pattern = pattern_around(c, PATTERN_FIELDS, 0, type, pattern);
    if (expr_is_place(value) && value->kind != EXPR_CONST) value = expr_wrap(c, EXPR_MOVE, value, type);
    return expr_block_of(c, expr_let(c, span, pattern, value));
}
