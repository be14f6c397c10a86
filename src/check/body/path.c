// Names, and the members of packages and types.
#include "check/body/checker.h"

static Path path_of_value(Expr *value) { return (Path){.kind = PATH_VALUE, .name = value->span, .value = value}; }
static Path path_error(Checker *c, Span span) { return path_of_value(expr_error(c, span)); }

static Path path_of_type(Checker *c, const Type *type, Span name) {
    return has_error(type) ? path_error(c, name) : (Path){.kind = PATH_TYPE, .name = name, .type = type};
}

static bool refuse_args(Checker *c, AstName name, AstTypes args) {
    if (args.len) check_error(c, DIAG_UNKNOWN_TYPE, name.span, "`%s` takes no type arguments", name.symbol->text);
    return args.len > 0;
}

bool apply_written_args(Checker *c, ItemRef *item, AstTypes written, Span span) {
    if (written.len == 0) return true;
    const Type **args = types_copy(c, item->args);
    item->args.at = args;
    bool is_valid = resolve_generic_args(&c->scope, item->decl, written, span, args);
    for (uint32_t i = 0; is_valid && i < item->args.len; i++) is_valid = !has_error(args[i]);
    c->failed |= !is_valid;
    return is_valid;
}

static Path path_of_item(Checker *c, ItemRef item, AstName name, AstTypes args, Span span, const Type *hint) {
    const Decl *decl = item.decl;
    observe_item(c->worker, name.span, decl);
    if (DECL_IS(decl, BROKEN)) return path_error(c, span);
    if (decl->kind == DECL_FUNCTION) {
        if (!apply_written_args(c, &item, args, name.span)) return path_error(c, span);
        return (Path){.kind = PATH_FUNCTION, .name = name.span, .function = item};
    }
    if (refuse_args(c, name, args)) return path_error(c, span);
    if (decl->kind == DECL_STATIC) {
        if (DECL_IS(decl, MUTABLE) || DECL_IS(decl, EXTERN))
            require_unsafe(c, span, DECL_IS(decl, MUTABLE) ? "using a `static mut`" : "using a C variable");
        return path_of_value(expr_item(c, EXPR_STATIC, item, span));
    }
    Application application = {.item = item, .result = decl->type.type, .hint = hint, .span = span};
    return apply(c, &application) ? path_of_value(expr_item(c, EXPR_CONST, application.item, span))
                                  : path_error(c, span);
}

static Path path_of_name(Checker *c, Name found, AstName name, AstTypes args, Span span, const Type *hint) {
    if (found.kind == NAME_NONE || found.kind == NAME_ERROR) return path_error(c, span);
    observe_name(c->worker, name.span, found);
    if (found.kind == NAME_PACKAGE) return (Path){.kind = PATH_PACKAGE, .name = name.span, .package = found.package};
    if (found.kind == NAME_VARIANT) {
        if (refuse_args(c, name, args)) return path_error(c, span);
        return (Path){PATH_VARIANT, found.variant, name.span, .type = type_with_holes(c, found.decl)};
    }
    if (found.kind == NAME_PARAM && found.param->const_type) {
        Value value = {.kind = VALUE_PARAM, .type = found.param->const_type, .param = found.param};
        return path_of_value(expr_literal(c, span, value));
    }
    const Decl *decl = found.kind == NAME_ITEM ? found.decl : NULL;
    if (!decl || (decl->kind != DECL_FUNCTION && decl->kind != DECL_CONST && decl->kind != DECL_STATIC))
        return path_of_type(c, resolve_name_as_type(&c->scope, found, name, args), name.span);
    uint32_t count = decl->generics.params.len;
    const Type **holes = ARENA_ARRAY(c->arena, const Type *, count);
    for (uint32_t i = 0; i < count; i++) holes[i] = primitive(c, TYPE_UNKNOWN);
    return path_of_item(c, (ItemRef){decl, {holes, count}}, name, args, span, hint);
}

static Expr *check_here(Checker *c, Span span, const Type *hint) {
    if (c->in_macro && hint && hint->kind == TYPE_POINTER)
        return expr_literal(c, span, (Value){.kind = VALUE_HERE, .type = hint});
    check_error(c, DIAG_BAD_STATIC_INITIALISER, span, "`here` can only be a pointer argument of a C initialiser macro");
    return expr_error(c, span);
}

static Path check_name(Checker *c, const AstExpr *ast, const Type *hint) {
    AstName name = {ast->name.symbol, ast->name.span};
    Binding *binding = binding_find(c, name.symbol);
    if (binding) binding_observe(c, binding, name.span);
    if (binding)
        return refuse_args(c, name, ast->name.args) ? path_error(c, ast->span)
                                                    : path_of_value(expr_variable(c, binding, ast->span));
    Name found = name_find(&c->scope, name.symbol);
    if (found.kind == NAME_NONE) {
        if (symbol_is(name.symbol, "here")) return path_of_value(check_here(c, ast->span, hint));
        Suggestion suggestion = {.wanted = symbol_str(name.symbol)};
        bindings_suggest(c, &suggestion, name.span);
        found = resolve_name(&c->scope, name, &suggestion);
    }
    return path_of_name(c, found, name, ast->name.args, ast->span, hint);
}

static Path report_no_static_member(Checker *c, const Type *type, AstName name) {
    Suggestion suggestion = {.wanted = symbol_str(name.symbol)};
    bool is_enum = type->kind == TYPE_ADT && type->decl->kind == DECL_ENUM;
    for (uint32_t i = 0; is_enum && i < type->decl->adt.variants.len; i++)
        suggestion_offer(&suggestion, symbol_str(type->decl->adt.variants.at[i].name));
    member_suggest(&c->scope, type, &suggestion);
    bool is_declared = type->kind == TYPE_ADT || type->kind == TYPE_DYN;
    if ((is_declared && DECL_IS(type->decl, BROKEN)) || member_absence_is_reported(&c->scope, type, name))
        return path_error(c, name.span);
    Diag *diag = check_error(c, is_declared ? DIAG_UNKNOWN_NAME : DIAG_NO_SUCH_MEMBER, name.span, "`%s` has no %s `%s`",
                             is_declared ? type->decl->name->text : show_type(c, type),
                             is_enum ? "variant or member" : "member", name.symbol->text);
    if (!explain_habit(c, diag, name, type, NULL)) diag_suggest(diag, name.span, &suggestion);
    return path_error(c, name.span);
}

static Path check_static_member(Checker *c, const Type *type, const AstExpr *ast, const Type *hint) {
    AstName name = ast->member.name;
    bool is_enum = type->kind == TYPE_ADT && type->decl->kind == DECL_ENUM;
    uint32_t variant = is_enum ? adt_find_part(type->decl, name.symbol) : INDEX_NONE;
    observe(c->worker, (Mention){MENTION_TYPE_MEMBER, name.span, .type = type});
    if (variant != INDEX_NONE) {
        observe_part(c->worker, name.span, type, variant);
        if (refuse_args(c, name, ast->member.args) || DECL_IS(type->decl, BROKEN)) return path_error(c, ast->span);
        return (Path){PATH_VARIANT, variant, name.span, .type = type};
    }
    Member member = type->kind == TYPE_DYN && type->decl ? member_find_in_interface(&c->scope, type, name.symbol)
                                                         : member_find(&c->scope, type, name.symbol);
    if (member.kind == MEMBER_NONE) return report_no_static_member(c, type, name);
    if (!require_usable(c, member, name)) return path_error(c, ast->span);
    return path_of_item(c, member.item, name, ast->member.args, ast->span, hint);
}

// Where a function is expected, a variant with payloads stands for the closure that builds it.
static Expr *variant_value(Checker *c, Path path, const AstExpr *ast, const Type *hint) {
    uint32_t count = path.type->decl->adt.variants.at[path.variant].fields.len;
    if (count == 0 || !signature_hint(hint)) return construct_variant(c, path, NULL, ast->span, hint);
    AstParam *params = ARENA_ARRAY(c->arena, AstParam, count);
    AstExpr callee = *ast, **args = ARENA_ARRAY(c->arena, AstExpr *, count);
    for (uint32_t i = 0; i < count; i++) {
        Symbol name = symbol_intern(c->program->symbols, str_from(arena_printf(c->arena, "payload_%u_", i)));
        params[i] = (AstParam){.span = ast->span, .name = {name, ast->span}};
        args[i] = ARENA_NEW(c->arena, AstExpr);
        *args[i] = (AstExpr){.kind = AST_EXPR_NAME, .span = ast->span, .name = {name, ast->span, {0}}};
    }
    AstExpr body = {.kind = AST_EXPR_CALL, .span = ast->span, .call = {&callee, {args, count}}};
    AstExpr closure = {.kind = AST_EXPR_CLOSURE, .span = ast->span, .closure = {{params, count}, .body = &body}};
    return check_closure(c, &closure, hint, NULL);
}

static Expr *path_as_value(Checker *c, Path path, const AstExpr *ast, const Type *hint) {
    switch (path.kind) {
    case PATH_VALUE: return path.value;
    case PATH_MEMBER: return check_member(c, path.value, ast, hint);
    case PATH_FUNCTION: return decay_unless_hinted(c, function_value(c, path.function, ast->span, hint), hint);
    case PATH_VARIANT: return variant_value(c, path, ast, hint);
    case PATH_TYPE:
    case PATH_PACKAGE: break;
    }
    check_error(c, DIAG_UNKNOWN_NAME, ast->span, "`%.*s` is a %s, but a value is needed here",
                STR_ARG(sources_text(c->program->sources, path.name)), path.kind == PATH_TYPE ? "type" : "package");
    return expr_error(c, ast->span);
}

// A length knows no type parameters, but may use `Self.NAME` if that needs none. NULL for any other member.
static const Type *self_without_arguments(Checker *c, const AstExpr *ast) {
    if (ast->member.base->kind != AST_EXPR_SELF_TYPE || c->scope.decl->generics.params.len > 0) return NULL;
    const Type *self = self_in(c->worker, c->scope.decl).type;
    if (!self || self->kind != TYPE_ADT || !(self->contains & TYPE_HAS_PARAM)) return NULL;
    const Type *open = type_with_holes(c, self->decl);
    Member member = member_find(&c->scope, open, ast->member.name.symbol);
    if (member.kind != MEMBER_FOUND) return NULL;
    const Generics *generics = &member.item.decl->generics;
    for (uint32_t i = 0; i < generics->inherited; i++)
        if (!is_unmentioned(member.item.decl, generics->params.at[i])) return NULL;
    return open;
}

static Path check_dotted(Checker *c, const AstExpr *ast, const Type *hint) {
    const Type *self = self_without_arguments(c, ast);
    if (self) return check_static_member(c, self, ast, hint);
    Path base = check_path(c, ast->member.base, NULL);
    AstName name = ast->member.name;
    if (base.kind == PATH_TYPE) return check_static_member(c, base.type, ast, hint);
    if (base.kind == PATH_PACKAGE)
        return path_of_name(c, resolve_in_package(&c->scope, base.package, name), name, ast->member.args, ast->span,
                            hint);
    return (Path){.kind = PATH_MEMBER, .name = name.span, .value = path_as_value(c, base, ast->member.base, NULL)};
}

Path check_path(Checker *c, const AstExpr *ast, const Type *hint) {
    if (ast->kind == AST_EXPR_NAME) return check_name(c, ast, hint);
    if (ast->kind == AST_EXPR_MEMBER) return check_dotted(c, ast, hint);
    if (ast->kind == AST_EXPR_SELF_TYPE) return path_of_type(c, resolve_self_type(&c->scope, ast->span), ast->span);
    return path_of_value(check_place(c, ast, hint));
}

Expr *check_path_value(Checker *c, const AstExpr *ast, const Type *hint) {
    return path_as_value(c, check_path(c, ast, hint), ast, hint);
}
