// Tuples, arrays, struct literals and ranges.
#include "check/body/checker.h"

static Expr *check_part(Checker *c, const AstExpr *ast, const Type *hint) {
    Expr *value = check_value(c, ast, hint);
    Expr *converted = is_complete(hint) ? coerce_harmlessly(c, value, hint, COERCE_VALUE) : NULL;
    return converted ? converted : value;
}

Expr *check_tuple(Checker *c, const AstExpr *ast, const Type *hint) {
    uint32_t count = ast->elements.len;
    if (count == 0) return expr_literal(c, ast->span, (Value){.kind = VALUE_ZERO, .type = primitive(c, TYPE_VOID)});
    hint = hint_core(hint);
    bool has_hints = hint && hint->kind == TYPE_TUPLE && hint->args.len == count;
    Expr **items = ARENA_ARRAY(c->arena, Expr *, count);
    const Type **types = ARENA_ARRAY(c->arena, const Type *, count);
    for (uint32_t i = 0; i < count; i++) {
        items[i] = check_part(c, ast->elements.at[i],
                              has_hints                 ? hint->args.at[i]
                              : hint && has_error(hint) ? hint
                                                        : NULL);
        types[i] = items[i]->type;
    }
    return expr_aggregate(c, ast->span, type_tuple(c->program, (TypeList){types, count}), 0, items, count);
}

static const Type *element_hint(const Type *hint) {
    hint = hint_core(hint);
    if (hint && type_is_view(hint)) hint = hint->args.at[0];
    if (hint && (hint->kind == TYPE_ARRAY || hint->kind == TYPE_ELEMENTS)) return hint->args.at[0];
    return hint && hint->kind == TYPE_ERROR ? hint : NULL;
}

static unsigned rounds_to_wait(const AstExpr *element) {
    return element->kind == AST_EXPR_NULL ? 2 : needs_hint(element);
}

Expr *check_array(Checker *c, const AstExpr *ast, const Type *hint) {
    uint32_t count = ast->elements.len;
    const Type *element = element_hint(hint), *sibling = element;
    Expr **items = ARENA_ARRAY(c->arena, Expr *, count), ***slots = ARENA_ARRAY(c->arena, Expr **, count);
    for (unsigned round = 0; round < 3; round++) {
        for (uint32_t i = 0; i < count; i++) {
            if (items[i] || (!is_complete(sibling) && round < rounds_to_wait(ast->elements.at[i]))) continue;
            items[i] = is_complete(element) ? check_part(c, ast->elements.at[i], element)
                                            : check_value(c, ast->elements.at[i], sibling);
            slots[i] = &items[i];
            if (!is_complete(sibling) && !diverges(items[i])) sibling = items[i]->type;
        }
    }
    if (count == 0 && !is_complete(element)) {
        check_error(c, DIAG_NEEDS_EXPECTED_TYPE, ast->span, "nothing here says what the elements of `[]` are");
        return expr_error(c, ast->span);
    }
    if (count > 0) element = join_values(c, slots, count, element);
    Expr *expr = expr_new(c, EXPR_AGGREGATE, ast->span, type_array(c->program, element, type_value(c->program, count)));
    expr->aggregate.items = (ExprList){items, count};
    return expr;
}

// Whether a `const` could name this value, or else a static is being built, which is never destroyed.
static bool is_constant(Checker *c, const Expr *value) {
    if (value->kind == EXPR_CONST || value->kind == EXPR_LITERAL) return true;
    bool is_call = value->kind == EXPR_CALL && DECL_IS(value->call.callee->decl, CONSTANT);
    if (!is_call && value->kind != EXPR_AGGREGATE) return false;
    ExprList parts = is_call ? value->call.args : value->aggregate.items;
    if (!is_call && parts.len == 0 && value->type->kind == TYPE_ADT && value->type->decl->kind == DECL_ENUM)
        return true;
    for (uint32_t i = 0; i < parts.len; i++)
        if (!is_constant(c, parts.at[i])) return false;
    if (type_is_copy(c->worker, value->type)) return true;
    bool is_static = c->scope.decl->kind == DECL_STATIC && c->frame->level == 0;
    return !type_is_linear(c->worker, value->type) && !type_is_pinned(c->worker, value->type) &&
           (is_static || (is_call && !type_needs_drop(c->worker, value->type)));
}

Expr *check_repeat(Checker *c, const AstExpr *ast, const Type *hint) {
    Expr *value = check_part(c, ast->repeat.value, element_hint(hint));
    const Type *length = resolve_length(&c->scope, ast->repeat.count);
    if (!type_is_copy(c->worker, value->type) && !is_constant(c, value)) {
        Diag *diag = check_error(c, DIAG_BOUND_NOT_MET, value->span, "`%s` is not Copy, so it cannot be repeated",
                                 show_type(c, value->type));
        diag_note(diag, "`[v; N]` takes a Copy value or a constant");
        return expr_error(c, ast->span);
    }
    Expr *expr = expr_wrap(c, EXPR_REPEAT, value, type_array(c->program, value->type, length));
    expr->span = ast->span;
    return expr;
}

uint32_t require_field(Checker *c, const Type *type, AstName name) {
    const Variant *variant = &type->decl->adt.variants.at[0];
    uint32_t index = adt_find_part(type->decl, name.symbol);
    observe(c->worker, (Mention){MENTION_FIELD_LABEL, name.span, .type = type});
    if (index != INDEX_NONE) {
        observe_part(c->worker, name.span, type, index);
        const Field *field = &variant->fields.at[index];
        if (access_require(&c->scope, type->decl, field->access, "field", name, field->span)) return index;
        c->failed = true;
        return INDEX_NONE;
    }
    Suggestion suggestion = {.wanted = symbol_str(name.symbol)};
    for (uint32_t i = 0; i < variant->fields.len; i++)
        suggestion_offer(&suggestion, symbol_str(variant->fields.at[i].name));
    diag_suggest(check_error(c, DIAG_UNKNOWN_FIELD, name.span, "`%s` has no field `%s`", type->decl->name->text,
                             name.symbol->text),
                 name.span, &suggestion);
    return INDEX_NONE;
}

static bool starts_as_zero(const Decl *owner, const Type *type) {
    while (type->kind == TYPE_ARRAY) type = type->args.at[0];
    return DECL_IS(type->kind == TYPE_ADT ? type->decl : owner, EXTERN);
}

static bool require_all_fields(Checker *c, const Decl *decl, const AstFieldInit *const *given, Span span) {
    const Variant *variant = &decl->adt.variants.at[0];
    Text names = {0};
    uint32_t missing = 0;
    bool is_hidden = false;
    for (uint32_t i = 0; i < variant->fields.len; i++) {
        if (given[i]) continue;
        const Field *field = &variant->fields.at[i];
        bool is_visible = access_allows(&c->scope, decl, field->access);
        if (is_visible && starts_as_zero(decl, field->type.type)) continue;
        is_hidden |= !is_visible;
        text_printf(&names, "%s`%s`", missing++ ? ", " : "", field->name->text);
    }
    if (is_hidden)
        check_error(c, DIAG_PRIVATE, span, "`%s` has fields that are hidden here, so a literal cannot build it",
                    decl->name->text);
    else if (missing)
        check_error(c, DIAG_MISSING_FIELD, span, "this `%s` lacks the field%s %s", decl->name->text,
                    missing > 1 ? "s" : "", text_cstr(&names));
    text_free(&names);
    return missing == 0;
}

// Says which field each initialiser is for, then lists those that are left out. False after an error.
static bool name_fields(Checker *c, const AstExpr *ast, const Type *type, uint32_t *fields) {
    uint32_t total = type_field_count(c->worker, type, 0), count = ast->structure.fields.len;
    const AstFieldInit **given = ARENA_ARRAY(c->arena, const AstFieldInit *, total);
    for (uint32_t i = 0; i < count; i++) {
        const AstFieldInit *init = &ast->structure.fields.at[i];
        uint32_t index = fields[i] = require_field(c, type, init->name);
        if (index == INDEX_NONE) return false;
        if (given[index]) {
            diag_label(check_error(c, DIAG_DUPLICATE_FIELD, init->name.span, "the field `%s` is given twice",
                                   init->name.symbol->text),
                       given[index]->name.span, "it is first given here");
            return false;
        }
        given[index] = init;
    }
    if (!require_all_fields(c, type->decl, given, ast->structure.type->span)) return false;
    for (uint32_t i = 0; i < total; i++)
        if (!given[i]) fields[count++] = i;
    return true;
}

static Expr *abandon_literal(Checker *c, const AstExpr *ast) {
    for (uint32_t i = 0; i < ast->structure.fields.len; i++)
        check_expr(c, ast->structure.fields.at[i].value, primitive(c, TYPE_ERROR));
    return expr_error(c, ast->span);
}

Expr *check_struct(Checker *c, const AstExpr *ast, const Type *hint) {
    const Type *type = resolve_type_head(&c->scope, ast->structure.type);
    uint32_t count = ast->structure.fields.len;
    if (param_has_bound(type, BOUND_STATELESS) && count == 0)
        return expr_literal(c, ast->span, (Value){.kind = VALUE_ZERO, .type = type});
    if (!has_error(type) && (type->kind != TYPE_ADT || type->decl->kind != DECL_STRUCT)) {
        check_error(c, DIAG_UNKNOWN_TYPE, ast->structure.type->span, "`%s` is not a struct", show_type(c, type));
        return abandon_literal(c, ast);
    }
    if (has_error(type) || DECL_IS(type->decl, BROKEN)) return abandon_literal(c, ast);
    uint32_t total = type_field_count(c->worker, type, 0);
    uint32_t *fields = ARENA_ARRAY(c->arena, uint32_t, count + total);
    if (!name_fields(c, ast, type, fields)) return abandon_literal(c, ast);

    Input *inputs = ARENA_ARRAY(c->arena, Input, count);
    for (uint32_t i = 0; i < count; i++)
        inputs[i] = (Input){.declared = type->decl->adt.variants.at[0].fields.at[fields[i]].type.type,
                            .ast = ast->structure.fields.at[i].value};
    Application application = {{type->decl, type->args}, type->decl->type.type, hint, inputs, count, ast->span, false};
    if (!apply(c, &application)) return expr_error(c, ast->span);

    Expr *expr = expr_new(c, EXPR_AGGREGATE, ast->span, type_adt(c->program, type->decl, application.item.args));
    expr->aggregate.items = (ExprList){ARENA_ARRAY(c->arena, Expr *, total), total};
    for (uint32_t i = 0; i < total; i++) {
        Value zero = {.kind = VALUE_ZERO, .type = i < count ? NULL : type_field(c->worker, expr->type, 0, fields[i])};
        expr->aggregate.items.at[i] = i < count ? inputs[i].value : expr_literal(c, ast->span, zero);
        if (fields[i] != i) expr->aggregate.fields = fields;
    }
    return expr;
}

bool check_range_bounds(Checker *c, const AstExpr *ast, const Type *hint, Expr *bounds[2]) {
    check_pair(c, ast->range.low, ast->range.high, hint, bounds);
    if (is_error(bounds[0]) || is_error(bounds[1])) return false;
    Expr *low = bounds[0];
    while (low && !is_integer_like(low->type)) low = read_through(c, low);
    if (!low) {
        check_error(c, DIAG_TYPE_MISMATCH, bounds[0]->span, "the bounds of a range are integers, but this is `%s`",
                    show_type(c, bounds[0]->type));
        return false;
    }
    bounds[0] = low;
    bounds[1] = coerce(c, bounds[1], low->type, COERCE_VALUE);
    return !is_error(bounds[1]);
}

Expr *check_range(Checker *c, const AstExpr *ast, const Type *hint) {
    LangItem item = ast->range.is_inclusive ? LANG_RANGE_INCLUSIVE : LANG_RANGE;
    hint = hint_core(hint);
    bool has_hint = hint && (type_is_lang(hint, item) || (hint->kind == TYPE_DYN && hint->args.len == 1));
    Expr *fields[3];
    if (!check_range_bounds(c, ast, has_hint ? hint->args.at[0] : NULL, fields)) return expr_error(c, ast->span);
    fields[2] = expr_int(c, ast->span, primitive(c, TYPE_BOOL), false);
    const Decl *decl = decl_resolved(c->worker, c->program->lang[item]);
    return expr_aggregate(c, ast->span, type_adt(c->program, decl, (TypeList){&fields[0]->type, 1}), 0, fields,
                          ast->range.is_inclusive ? 3 : 2);
}
