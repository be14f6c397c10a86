// The entry point: a function's parameters and body, or the initialiser of a constant or static.
#include "check/body/checker.h"
#include "syntax/parser.h"

static void require_safety_line(Checker *c) {
    const Decl *decl = c->scope.decl;
    if (DECL_IS(decl, UNSAFE)) refuse_if_denied(c, DENY_UNSAFE, decl->span, "unsafe");
    if (DECL_IS(decl, HAS_SAFETY_LINE) || !(DECL_IS(decl, UNSAFE) || c->first_unsafe.start) ||
        (decl->file->package->denied & DENY_UNSAFE))
        return;
    Diag *diag = check_error(c, DIAG_NO_SAFETY_LINE, decl->span, "`%s` %s, so it needs a `/// Safety:` line",
                             decl->name->text, DECL_IS(decl, UNSAFE) ? "is unsafe" : "has unsafe code");
    diag_label(diag, c->first_unsafe, "the unsafe code begins here");
    diag_note(diag, "say in the comment above the function why it is sound, or what its caller must ensure");
}

static Expr *check_function(Checker *c, const Decl *decl) {
    ParsedBody parsed =
        parse_body(c->arena, c->program->symbols, c->worker->diags, decl->file->source, decl->ast->function.body);
    if (parsed.has_errors && !observer_tolerates_errors(c->program)) return expr_error(c, decl->span);
    c->failed |= parsed.has_errors;
    bindings_init(c, parsed.expr->span.end - parsed.expr->span.start);
    for (uint32_t i = 0; i < decl->function.params.len; i++) {
        const Param *param = &decl->function.params.at[i];
        Binding *binding =
            binding_new(c, param->name, param->span, param->type.type, param->is_var ? BINDING_VAR : BINDING_LET);
        binding->is_param = true;
        binding->is_static_text = param->is_label && !param->is_var;
        binding_declare(c, binding);
        if (i == 0 && DECL_IS(decl, HAS_RECEIVER)) c->receiver = binding;
        VEC_PUSH(c->arena, &c->body->params, &binding->variable);
    }
    c->in_unsafe = DECL_IS(decl, UNSAFE);
    c->frame->result = decl->function.result.type;
    Expr *root = check_result(c, parsed.expr);
    require_safety_line(c);
    return root;
}

static Expr *check_per_cpu(Checker *c, const Decl *decl) {
    const Type *type = decl->type.type;
    Expr *value = check_expr_as(c, decl->initialiser, type->args.at[0]);
    Member constant = member_find(&c->scope, type, symbol_intern(c->program->symbols, STR("constant")));
    return constant.kind == MEMBER_FOUND ? expr_call(c, value->span, constant.item, &value, 1)
                                         : expr_error(c, value->span);
}

static Expr *check_initialiser(Checker *c, const Decl *decl) {
    const Type *type = decl->type.type;
    bindings_init(c, decl->initialiser->span.end - decl->initialiser->span.start);
    c->frame->result = type ? type : primitive(c, TYPE_ERROR);
    if (DECL_IS(decl, PERCPU) && type && type_is_lang(type, LANG_PER_CPU)) return check_per_cpu(c, decl);
    Expr *value = check_expr(c, decl->initialiser, type);
    if (!type) c->frame->result = value->type;
    // A default argument is borrowed as any other argument is.
    return coerce(c, value, c->frame->result, decl->name ? COERCE_VALUE : COERCE_ARGUMENT);
}

static void lint_unchanged_vars(Checker *c) {
    for (uint32_t i = 0; i < c->declared_vars.len; i++) {
        const Binding *binding = c->declared_vars.at[i];
        if (binding->changed) continue;
        Diag *diag = check_warning(c, DIAG_VAR_NEVER_CHANGED, binding->variable.span,
                                   arena_printf(c->arena, "`%s` is never changed", binding->variable.name->text));
        if (binding->keyword.start && !is_reference(binding->variable.type.type))
            diag_fix(diag, binding->keyword, "let", "declare it with `let`");
    }
}

const TypedBody *check_body(Worker *worker, const Decl *decl) {
    if (DECL_IS(decl, BROKEN) && decl->kind != DECL_FUNCTION) return NULL;
    Frame frame = {0};
    TypedBody *body = ARENA_NEW(worker->scratch, TypedBody);
    Checker checker = {worker,
                       worker->program,
                       worker->scratch,
                       {.worker = worker, .decl = decl},
                       &frame,
                       body,
                       .failed = DECL_IS(decl, BROKEN)};
    body->decl = decl;
    body->root = decl->kind == DECL_FUNCTION ? check_function(&checker, decl) : check_initialiser(&checker, decl);
    body->result = frame.result;
    check_usage(&checker, body->root, decl->kind != DECL_CONST);
    if (checker.failed || has_error(body->result)) return NULL;
    lint_unchanged_vars(&checker);
    body->variable_count = checker.variable_count;
    for (uint32_t i = 0; i < body->closures.len; i++)
        ((TypedBody *)body->closures.at[i])->variable_count = checker.variable_count;
    return body;
}
