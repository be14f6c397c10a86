// Patterns.
#include "check/body/checker.h"
#include "check/exhaustive.h"

Pattern *pattern_new(Checker *c, PatternKind kind, Span span, const Type *type) {
    Pattern *pattern = ARENA_NEW(c->arena, Pattern);
    *pattern = (Pattern){.kind = kind, .span = span, .type = type};
    return pattern;
}

Pattern *pattern_with_parts(Checker *c, PatternKind kind, Span span, const Type *type, uint32_t count) {
    Pattern *pattern = pattern_new(c, kind, span, type);
    pattern->parts.at = ARENA_ARRAY(c->arena, Pattern *, count);
    pattern->parts.len = count;
    return pattern;
}

Pattern *pattern_around(Checker *c, PatternKind kind, uint32_t variant, const Type *type, Pattern *part) {
    Pattern *pattern = pattern_with_parts(c, kind, part->span, type, 1);
    pattern->variant = variant;
    pattern->parts.at[0] = part;
    return pattern;
}

Pattern *pattern_binding(Checker *c, Binding *binding) {
    Pattern *pattern = pattern_new(c, PATTERN_BIND, binding->variable.span, binding->variable.type.type);
    pattern->bind.variable = &binding->variable;
    return pattern;
}

Pattern *pattern_of_variant(Checker *c, const Type *type, uint32_t variant, Span span, Expr **payload) {
    Pattern *pattern = pattern_with_parts(c, PATTERN_VARIANT, span, type, type_field_count(c->worker, type, variant));
    pattern->variant = variant;
    if (pattern->parts.len == 0) return pattern;
    Binding *binding = binding_new(c, symbol_intern(c->program->symbols, STR("payload")), span,
                                   type_field(c->worker, type, variant, 0), BINDING_LET);
    pattern->parts.at[0] = pattern_binding(c, binding);
    *payload = expr_variable(c, binding, span);
    return pattern;
}

Expr *expr_is(Checker *c, Span span, Expr *scrutinee, Pattern *pattern) {
    Expr *expr = expr_new(c, EXPR_IS, span, primitive(c, TYPE_BOOL));
    expr->is.scrutinee = scrutinee;
    expr->is.pattern = pattern;
    return expr;
}

// Still binds the names inside, so that their uses are no further mistakes.
static Pattern *abandon(Checker *c, PatternCheck *check, const AstPattern *ast) {
    const Type *error = primitive(c, TYPE_ERROR);
    AstPatterns parts = ast->kind == AST_PATTERN_PATH    ? ast->path.payloads
                        : ast->kind == AST_PATTERN_TUPLE ? ast->elements
                                                         : (AstPatterns){0};
    for (uint32_t i = 0; i < parts.len; i++) check_pattern(c, check, parts.at[i], error);
    for (uint32_t i = 0; ast->kind == AST_PATTERN_STRUCT && i < ast->structure.fields.len; i++)
        check_pattern(c, check, ast->structure.fields.at[i].pattern, error);
    check->failed = c->failed = true;
    return pattern_new(c, PATTERN_ANY, ast->span, error);
}

static Pattern *mismatch(Checker *c, PatternCheck *check, const AstPattern *ast, const Type *type, const char *found) {
    check_error(c, DIAG_TYPE_MISMATCH, ast->span, "this pattern is for %s, but the value is `%s`", found,
                show_type(c, type));
    return abandon(c, check, ast);
}

static const char *quoted(Checker *c, const char *name) { return arena_printf(c->arena, "`%s`", name); }

static Binding *shared_binding(Checker *c, PatternCheck *check, const AstPattern *ast, const Type *type) {
    for (uint32_t i = 0; i < check->first_alternative->len; i++) {
        Binding *first = check->first_alternative->at[i];
        const Type *known = first->variable.type.type;
        if (first->variable.name != ast->name.symbol) continue;
        if (known != type && !has_error(known) && !has_error(type)) {
            Diag *diag = check_error(c, DIAG_TYPE_MISMATCH, ast->span, "`%s` is `%s` here", ast->name.symbol->text,
                                     show_type(c, type));
            diag_label(diag, first->variable.span, "but `%s` in this alternative", show_type(c, known));
            check->failed = true;
        }
        binding_observe(c, first, ast->name.span);
        return first;
    }
    return NULL;
}

static Pattern *check_binding(Checker *c, PatternCheck *check, const AstPattern *ast, const Type *type) {
    const Type *bound = check->mode == BIND_VALUE || has_error(type)
                            ? type
                            : type_ref(c->program, type, check->mode == BIND_BORROW_MUT);
    Binding *binding = check->first_alternative ? shared_binding(c, check, ast, bound) : NULL;
    BindingKind kind = ast->name.is_var && check->kind == BINDING_LET ? BINDING_VAR : check->kind;
    if (!binding) binding = binding_new(c, ast->name.symbol, ast->name.span, bound, kind);
    VEC_PUSH(c->arena, &check->bindings, binding);
    check->failed |= has_error(type);
    if (check->is_refutable) warn_if_meant_as_variant(c, ast, type);
    Pattern *pattern = pattern_new(c, PATTERN_BIND, ast->span, type);
    pattern->bind.variable = &binding->variable;
    pattern->bind.mode = check->mode;
    return pattern;
}

static const Binding *find_unshared(const Bindings *these, const Bindings *those) {
    for (uint32_t i = 0; i < these->len; i++) {
        uint32_t k = 0;
        while (k < those->len && those->at[k] != these->at[i]) k++;
        if (k == those->len) return these->at[i];
    }
    return NULL;
}

static Pattern *check_alternatives(Checker *c, PatternCheck *check, const AstPattern *ast, const Type *type) {
    Pattern *pattern = pattern_with_parts(c, PATTERN_OR, ast->span, type, ast->elements.len);
    Bindings first = {0};
    for (uint32_t i = 0; i < ast->elements.len; i++) {
        PatternCheck inner = *check;
        inner.bindings = (Bindings){0};
        if (i > 0) inner.first_alternative = &first;
        pattern->parts.at[i] = check_pattern(c, &inner, ast->elements.at[i], type);
        if (i == 0) first = inner.bindings;
        const Binding *odd = find_unshared(&first, &inner.bindings);
        if (!odd) odd = find_unshared(&inner.bindings, &first);
        if (odd && !inner.failed)
            check_error(c, DIAG_ALTERNATIVES_DIFFER, ast->elements.at[i]->span,
                        "`%s` is not bound in every alternative", odd->variable.name->text);
        else if (inner.bindings.len != first.len && !inner.failed)
            check_error(c, DIAG_LOCAL_HIDES_LOCAL, ast->elements.at[i]->span, "this pattern binds a name twice");
        check->failed |= inner.failed || inner.bindings.len != first.len || odd;
    }
    for (uint32_t i = 0; i < first.len; i++) VEC_PUSH(c->arena, &check->bindings, first.at[i]);
    return pattern;
}

// NULL for a kind of value that no pattern can test.
static Pattern *pattern_of_value(Checker *c, const Value *value, Span span) {
    const Type *type = value->type;
    if (value->kind == VALUE_INT && (type_is_integer(type) || type->kind == TYPE_BOOL)) {
        Pattern *pattern = pattern_new(c, PATTERN_RANGE, span, type);
        pattern->range.low = pattern->range.high = value->bits;
        return pattern;
    }
    if (value->kind == VALUE_TEXT && type == type_text(c->program)) {
        Pattern *pattern = pattern_new(c, PATTERN_TEXT, span, type);
        pattern->text = value->text;
        return pattern;
    }
    if (value->kind != VALUE_AGGREGATE || (type->kind != TYPE_ADT && type->kind != TYPE_TUPLE)) return NULL;
    bool is_enum = type->kind == TYPE_ADT && type->decl->kind == DECL_ENUM;
    Pattern *pattern = pattern_with_parts(c, is_enum ? PATTERN_VARIANT : PATTERN_FIELDS, span, type, value->items.len);
    pattern->variant = value->variant;
    for (uint32_t i = 0; i < value->items.len; i++)
        if (!(pattern->parts.at[i] = pattern_of_value(c, &value->items.at[i], span))) return NULL;
    return pattern;
}

// NULL after an error.
static Pattern *pattern_of_constant(Checker *c, Expr *constant, const Type *type) {
    if (is_error(constant)) return NULL;
    if (constant->type != type) {
        check_error(c, DIAG_TYPE_MISMATCH, constant->span, "this pattern is for `%s`, but the value is `%s`",
                    show_type(c, constant->type), show_type(c, type));
        return NULL;
    }
    const Value *value = constant->kind == EXPR_LITERAL ? constant->literal : NULL;
    bool is_known = constant->kind == EXPR_CONST;
    for (uint32_t i = 0; is_known && i < constant->item->args.len; i++)
        is_known = !(constant->item->args.at[i]->contains & TYPE_HAS_PARAM);
    if (is_known && !(value = c->program->requests.value(c->worker, *constant->item, constant->span))) return NULL;
    Pattern *pattern = value ? pattern_of_value(c, value, constant->span) : NULL;
    if (constant->kind == EXPR_AGGREGATE) pattern = pattern_new(c, PATTERN_VARIANT, constant->span, type); // `null`
    if (!pattern && value && value->kind != VALUE_PARAM)
        diag_note(check_error(c, DIAG_TYPE_MISMATCH, constant->span, "a pattern cannot test for this `%s`",
                              show_type(c, type)),
                  "compare it in a guard: `x if (x == …) =>`");
    else if (!pattern)
        check_error(c, DIAG_NOT_CONSTANT, constant->span, "a pattern needs a constant that is known here");
    return pattern;
}

static Pattern *check_range_pattern(Checker *c, PatternCheck *check, const AstPattern *ast, const Type *type) {
    if (!type_is_integer(type)) return mismatch(c, check, ast, type, "integers");
    Pattern *low = pattern_of_constant(c, check_expr(c, ast->range.low, type), type);
    Pattern *high = low ? pattern_of_constant(c, check_expr(c, ast->range.high, type), type) : NULL;
    if (!high) return abandon(c, check, ast);
    uint64_t sign = type_is_signed(type) ? (uint64_t)1 << 63 : 0, from = low->range.low ^ sign,
             to = high->range.low ^ sign;
    if (from > to || (from == to && !ast->range.is_inclusive)) {
        check_error(c, DIAG_UNREACHABLE_ARM, ast->span, "this range is empty, so it can never match");
        return abandon(c, check, ast);
    }
    low->span = ast->span;
    low->range.high = high->range.low - !ast->range.is_inclusive;
    return low;
}

static Pattern *check_variant(Checker *c, PatternCheck *check, const AstPattern *ast, Path path, const Type *type) {
    const Decl *decl = path.type->decl;
    if (!type_match(path.type, type, NULL, NULL, true))
        return mismatch(c, check, ast, type, decl->lang == LANG_OPTIONAL ? "an optional" : quoted(c, decl->name->text));
    AstPatterns payloads = ast->kind == AST_PATTERN_PATH ? ast->path.payloads : (AstPatterns){0};
    uint32_t count = type_field_count(c->worker, type, path.variant);
    bool is_bare_ok =
        decl->lang == LANG_RESULT && count == 1 && type_field(c->worker, type, path.variant, 0)->kind == TYPE_VOID;
    if (ast->kind == AST_PATTERN_PATH && ast->path.has_parentheses && payloads.len != count &&
        !(is_bare_ok && payloads.len == 0)) {
        check_error(c, DIAG_ARGUMENT_COUNT, ast->span, "`%s` has %u payload%s, but the pattern lists %u",
                    decl->adt.variants.at[path.variant].name->text, count, count == 1 ? "" : "s", payloads.len);
        return abandon(c, check, ast);
    }
    Pattern *pattern = pattern_with_parts(c, PATTERN_VARIANT, ast->span, type, payloads.len);
    pattern->variant = path.variant;
    for (uint32_t i = 0; i < payloads.len; i++)
        pattern->parts.at[i] = check_pattern(c, check, payloads.at[i], type_field(c->worker, type, path.variant, i));
    return pattern;
}

static Pattern *check_path_pattern(Checker *c, PatternCheck *check, const AstPattern *ast, const AstExpr *written,
                                   const Type *type) {
    Path path = check_path(c, written, type);
    if (path.kind == PATH_VARIANT) return check_variant(c, check, ast, path, type);
    bool is_call = ast->kind == AST_PATTERN_PATH && ast->path.has_parentheses;
    Pattern *pattern = NULL;
    if (path.kind == PATH_VALUE && (!is_call || is_error(path.value)))
        pattern = pattern_of_constant(c, path.value, type);
    else if (path.kind != PATH_MEMBER || !is_error(path.value))
        check_error(c, DIAG_NOT_CONSTANT, written->span,
                    "a pattern names a variant or a constant, and this is neither");
    return pattern ? pattern : abandon(c, check, ast);
}

static Pattern *check_tuple_pattern(Checker *c, PatternCheck *check, const AstPattern *ast, const Type *type) {
    uint32_t count = ast->elements.len;
    if (count == 0 && type->kind == TYPE_VOID) return pattern_new(c, PATTERN_ANY, ast->span, type);
    if (type->kind != TYPE_TUPLE || type->args.len != count)
        return mismatch(c, check, ast, type, arena_printf(c->arena, "a tuple of %u", count));
    Pattern *pattern = pattern_with_parts(c, PATTERN_FIELDS, ast->span, type, count);
    for (uint32_t i = 0; i < count; i++)
        pattern->parts.at[i] = check_pattern(c, check, ast->elements.at[i], type->args.at[i]);
    return pattern;
}

static Pattern *check_struct_pattern(Checker *c, PatternCheck *check, const AstPattern *ast, const Type *type) {
    const Type *named = resolve_type_head(&c->scope, ast->structure.type);
    if (has_error(named)) return abandon(c, check, ast);
    if (named->kind != TYPE_ADT || named->decl->kind != DECL_STRUCT || !type_match(named, type, NULL, NULL, true))
        return mismatch(c, check, ast, type,
                        quoted(c, named->kind == TYPE_ADT ? named->decl->name->text : show_type(c, named)));
    const Variant *variant = &type->decl->adt.variants.at[0];
    Pattern *pattern = pattern_with_parts(c, PATTERN_FIELDS, ast->span, type, variant->fields.len);
    for (uint32_t i = 0; i < ast->structure.fields.len; i++) {
        const AstFieldPattern *field = &ast->structure.fields.at[i];
        uint32_t index = require_field(c, type, field->name);
        if (index != INDEX_NONE && pattern->parts.at[index])
            check_error(c, DIAG_DUPLICATE_FIELD, field->name.span, "the field `%s` is matched twice",
                        field->name.symbol->text);
        else if (index != INDEX_NONE) {
            pattern->parts.at[index] = check_pattern(c, check, field->pattern, type_field(c->worker, type, 0, index));
            continue;
        }
        check->failed = true;
        if (index == INDEX_NONE) check_pattern(c, check, field->pattern, primitive(c, TYPE_ERROR));
    }
    for (uint32_t i = 0; i < variant->fields.len; i++) {
        if (pattern->parts.at[i]) continue;
        pattern->parts.at[i] = pattern_new(c, PATTERN_ANY, ast->span, type_field(c->worker, type, 0, i));
        if (ast->structure.has_rest || check->failed) continue;
        diag_note(check_error(c, DIAG_MISSING_FIELD, ast->span, "this pattern lacks the field `%s`",
                              variant->fields.at[i].name->text),
                  "end it with `..` to ignore the rest");
        check->failed = true;
    }
    return pattern;
}

static bool names_own_struct(const AstPattern *ast, const Type *type) {
    if (ast->kind != AST_PATTERN_STRUCT || type->kind != TYPE_ADT) return false;
    return ast->structure.type->kind == AST_TYPE_SELF || ast->structure.type->named.name.symbol == type->decl->name;
}

static Pattern *check_test(Checker *c, PatternCheck *check, const AstPattern *ast, const Type *type) {
    if (has_error(type) || (type->kind == TYPE_ADT && DECL_IS(type->decl, BROKEN))) return abandon(c, check, ast);
    const Type *inner = is_reference(type)            ? type->args.at[0]
                        : names_own_struct(ast, type) ? NULL
                                                      : type_owned(c->worker, type);
    if (inner) {
        BindMode outer = check->mode;
        bool is_mut = is_reference(type) ? type_is_mut(type) && outer != BIND_BORROW && !check->is_shared
                                         : outer == BIND_BORROW_MUT;
        check->mode = is_mut ? BIND_BORROW_MUT : BIND_BORROW;
        Pattern *part = check_test(c, check, ast, inner);
        check->mode = outer;
        return pattern_around(c, is_reference(type) ? PATTERN_DEREF : PATTERN_OWNED, 0, type, part);
    }
    switch (ast->kind) {
    case AST_PATTERN_NAME: {
        AstExpr name = {.kind = AST_EXPR_NAME, .span = ast->span, .name = {ast->name.symbol, ast->name.span, {0}}};
        return check_path_pattern(c, check, ast, &name, type);
    }
    case AST_PATTERN_PATH: return check_path_pattern(c, check, ast, ast->path.path, type);
    case AST_PATTERN_RANGE: return check_range_pattern(c, check, ast, type);
    case AST_PATTERN_TUPLE: return check_tuple_pattern(c, check, ast, type);
    case AST_PATTERN_STRUCT: return check_struct_pattern(c, check, ast, type);
    default: break;
    }
    Pattern *pattern =
        ast->kind == AST_PATTERN_VALUE ? pattern_of_constant(c, check_expr(c, ast->value, type), type) : NULL;
    return pattern ? pattern : abandon(c, check, ast);
}

static bool names_constant(Checker *c, const AstPattern *ast) {
    if (ast->name.is_var || binding_find(c, ast->name.symbol)) return false;
    Name found = name_find(&c->scope, ast->name.symbol);
    return found.kind == NAME_VARIANT || (found.kind == NAME_ITEM && found.decl->kind == DECL_CONST);
}

Pattern *check_pattern(Checker *c, PatternCheck *check, const AstPattern *ast, const Type *type) {
    check->failed |= has_error(type);
    if (ast->kind == AST_PATTERN_WILDCARD) return pattern_new(c, PATTERN_ANY, ast->span, type);
    if (ast->kind == AST_PATTERN_OR) return check_alternatives(c, check, ast, type);
    if (ast->kind == AST_PATTERN_NAME && !(check->is_refutable && names_constant(c, ast)))
        return check_binding(c, check, ast, type);
    return check_test(c, check, ast, type);
}

void pattern_declare(Checker *c, const PatternCheck *check) {
    for (uint32_t i = 0; i < check->bindings.len; i++) binding_declare(c, check->bindings.at[i]);
}

void require_irrefutable(Checker *c, const PatternCheck *check, const Pattern *pattern, const char *what) {
    if (check->failed || pattern->kind <= PATTERN_BIND) return;
    const char *missing = pattern_missing_value(c->worker, pattern, pattern->span);
    if (!missing) return;
    Diag *diag = check_error(c, DIAG_NOT_EXHAUSTIVE, pattern->span, "the pattern of this `%s` does not match `%s`",
                             what, missing);
    diag_note(diag, "use `let … else { … };`, `is` or `match`");
}

Expr *scrutinee_for(Checker *c, Expr *scrutinee, const AstPattern *ast) {
    while (ast->kind == AST_PATTERN_OR) ast = ast->elements.at[0];
    if (ast->kind <= AST_PATTERN_NAME) return scrutinee;
    Expr *result = scrutinee;
    for (Expr *step = scrutinee, *next; step && !names_own_struct(ast, step->type); step = next) {
        bool has_view = step->type->kind == TYPE_ADT && ast->kind == AST_PATTERN_VALUE;
        Expr *text = has_view ? sequence_of(c, step) : NULL;
        if (text) return expr_borrow(c, text, false);
        next = read_through(c, step);
        if (next && next->kind == EXPR_THROUGH) result = expr_borrow(c, next, false);
    }
    return result;
}
