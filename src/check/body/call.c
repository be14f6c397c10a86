// Calls of functions, methods, variants and callable values.
#include "check/body/checker.h"

static Expr *abandon_call(Checker *c, AstExprs args, Span span) {
    for (uint32_t i = 0; i < args.len; i++)
        check_place(c, args.at[i]->kind == AST_EXPR_MUT ? args.at[i]->operand : args.at[i], primitive(c, TYPE_ERROR));
    return expr_error(c, span);
}

static Diag *report_count(Checker *c, Span span, const char *callee, uint32_t least, uint32_t most, uint32_t given) {
    uint32_t wanted = given < least ? least : most;
    return check_error(c, DIAG_ARGUMENT_COUNT, span, "%s takes %s%u argument%s, but is given %u", callee,
                       least == most   ? ""
                       : given < least ? "at least "
                                       : "at most ",
                       wanted, wanted == 1 ? "" : "s", given);
}

// What `...` takes: a number or a pointer.
static Expr *variadic_argument(Checker *c, Expr *value) {
    Expr *core = value->kind == EXPR_BORROW ? value : strip_references(c, value);
    const Type *type = core->type;
    if (type_is_integer(type) || type_is_float(type) || type->kind == TYPE_BOOL || type->kind == TYPE_C_CHAR ||
        (type->kind == TYPE_POINTER && type->args.at[0]->kind != TYPE_DYN) ||
        (type->kind == TYPE_FN && (type->flags & TYPE_C_ABI)))
        return core;
    Diag *diag = check_error(c, DIAG_NOT_A_C_TYPE, value->span, "`%s` cannot be passed to `...`", show_type(c, type));
    if (type == type_text(c->program)) diag_note(diag, "C text is written `c\"text\"`, or made with `CString.of`");
    return expr_error(c, value->span);
}

static Expr **input_values(Checker *c, const Application *application, uint32_t offset) {
    Expr **values = ARENA_ARRAY(c->arena, Expr *, application->count + offset);
    for (uint32_t i = 0; i < application->count; i++) {
        const Input *input = &application->inputs[i];
        values[offset + i] = input->declared ? input->value : variadic_argument(c, input->value);
    }
    return values;
}

static Expr *check_offset_of(Checker *c, ItemRef item, AstExprs args, Span span) {
    const Type *type = item.args.at[0];
    if (type->kind != TYPE_ADT || type->decl->kind != DECL_STRUCT || args.at[0]->kind != AST_EXPR_NAME) {
        check_error(c, DIAG_BAD_OFFSET_OF, span,
                    "`offsetOf` takes a struct and the name of a field: `offsetOf<S>(field)`");
        return expr_error(c, span);
    }
    AstName name = {args.at[0]->name.symbol, args.at[0]->name.span};
    uint32_t index = adt_find_part(type->decl, name.symbol);
    if (index == INDEX_NONE || type->decl->adt.variants.at[0].fields.at[index].bitfield) {
        check_error(c, DIAG_BAD_OFFSET_OF, name.span, "`%s` has no field `%s` with an address", show_type(c, type),
                    name.symbol->text);
        return expr_error(c, span);
    }
    if (require_field(c, type, name) == INDEX_NONE) return expr_error(c, span);
    return expr_call(c, span, item, (Expr *[]){expr_int(c, name.span, primitive(c, TYPE_USIZE), index)}, 1);
}

static void check_callee_allowed(Checker *c, const Decl *callee, Span name) {
    const Decl *caller = c->scope.decl;
    bool is_macro = DECL_IS(callee, EXTERN) && DECL_IS(callee, CONSTANT);
    bool at_compile_time = caller->kind != DECL_FUNCTION || DECL_IS(caller, CONSTANT);
    bool may_run_early = DECL_IS(callee, CONSTANT) || callee->file->package->is_library ||
                         (callee->parent && callee->parent->kind == DECL_INTERFACE);
    if (is_macro && !at_compile_time) {
        check_error(c, DIAG_BAD_STATIC_INITIALISER, name, "the C macro `%s` can only initialise a static",
                    callee->name->text);
    } else if (at_compile_time && !may_run_early && !caller->file->package->is_library && c->frame->level == 0) {
        Diag *diag = check_error(c, caller->kind == DECL_STATIC ? DIAG_BAD_STATIC_INITIALISER : DIAG_NOT_CONSTANT, name,
                                 "`%s` cannot be called at compile time", callee->name->text);
        diag_label(diag, callee->span, "it is not marked `@constant`");
    } else if (!is_macro && (DECL_IS(callee, UNSAFE) || DECL_IS(callee, EXTERN)) && !c->in_unsafe) {
        require_unsafe(c, name, arena_printf(c->arena, "calling `%s`", decl_name(c->arena, callee)));
    }
    const Type *result = callee->function.result.type;
    if (type_is_lang(result, LANG_RESULT) && type_is_lang(result->args.at[0], LANG_GC) &&
        callee->file->package->is_library)
        refuse_if_denied(c, DENY_GC, name, "gc");
    if (callee->function.intrinsic == INTRINSIC_CALLER_ADDRESS && (!DECL_IS(caller, EXPORT) || c->frame->level))
        check_error(c, DIAG_MISPLACED_CALLER_ADDRESS, name,
                    "`callerAddress` has a meaning only in an `@export` function");
}

static bool require_count(Checker *c, const Decl *decl, uint32_t skipped, uint32_t given, Span name) {
    uint32_t most = decl->function.params.len - skipped, least = most;
    while (least > 0 && decl->function.params.at[skipped + least - 1].fallback) least--;
    if (DECL_IS(decl, VARIADIC)) most = UINT32_MAX;
    if (given >= least && given <= most) return true;
    Diag *diag = report_count(c, name, arena_printf(c->arena, "`%s`", decl_name(c->arena, decl)), least, most, given);
    if (!decl->file->package->is_library) diag_label(diag, decl->span, "it is declared here");
    return false;
}

static Expr *default_argument(Checker *c, const Decl *constant, TypeList args, Span span) {
    args.len = decl_resolved(c->worker, constant)->generics.params.len;
    return expr_item(c, EXPR_CONST, (ItemRef){constant, args}, span);
}

static Expr *call_function(Checker *c, ItemRef item, Expr *receiver, AstExprs args, Span span, Span name,
                           const Type *hint) {
    const Decl *decl = item.decl;
    const FunctionInfo *function = &decl->function;
    uint32_t skipped = receiver != NULL, declared = function->params.len - skipped;
    if (DECL_IS(decl, BROKEN) || !require_count(c, decl, skipped, args.len, name)) return abandon_call(c, args, span);
    if (function->intrinsic == INTRINSIC_OFFSET_OF) return check_offset_of(c, item, args, span);
    if (function->intrinsic == INTRINSIC_DALLOC) return check_dalloc(c, args.at[0], span);
    check_callee_allowed(c, decl, name);

    uint32_t count = args.len > declared ? args.len : declared;
    Application application = {item, function->result.type, hint, ARENA_ARRAY(c->arena, Input, count), 0, name, true};
    for (uint32_t i = 0; i < args.len; i++) {
        const Param *param = i < declared ? &function->params.at[skipped + i] : NULL;
        application.inputs[application.count++] =
            (Input){.declared = param ? param->type.type : NULL, .ast = args.at[i]};
    }
    bool was_in_macro = c->in_macro;
    c->in_macro = DECL_IS(decl, EXTERN) && DECL_IS(decl, CONSTANT);
    bool is_valid = apply(c, &application);
    c->in_macro = was_in_macro;
    if (!is_valid) return expr_error(c, span);
    for (; application.count < count; application.count++) {
        const Param *param = &function->params.at[skipped + application.count];
        const Type *type = type_substitute(c->program, param->type.type, application.item.args);
        Expr *value = default_argument(c, param->fallback, application.item.args, span);
        application.inputs[application.count] =
            (Input){.declared = type, .value = coerce(c, value, type, COERCE_ARGUMENT)};
    }
    Expr **values = input_values(c, &application, skipped);
    if (receiver) values[0] = receiver;
    for (uint32_t i = 0; i < function->params.len; i++)
        if (function->params.at[i].is_label) values[i] = label_argument(c, values[i]);
    Expr *call = expr_call(c, span, application.item, values, skipped + count);
    call->point = name.start;
    return call;
}

Expr *call_method(Checker *c, Found found, AstExprs args, Span span, Span name, const Type *hint) {
    const Decl *method = found.method.decl;
    if (DECL_IS(method, BROKEN)) return abandon_call(c, args, span);
    Expr *receiver = found.value;
    if (receiver->type->kind == TYPE_POINTER && receiver->type->args.at[0]->kind == TYPE_VOID &&
        method->function.intrinsic && DECL_IS(method, UNSAFE)) {
        diag_note(check_error(c, DIAG_BAD_POINTER_OPERATION, name, "`%s` needs to know what `%s` points at",
                              method->name->text, show_type(c, receiver->type)),
                  "cast it first, as in `p as *u8`");
        return abandon_call(c, args, span);
    }
    if (!takes_receiver_by_value(method))
        receiver = expr_borrow(c, receiver, type_is_mut(method->function.params.at[0].type.type));
    return call_function(c, found.method, receiver, args, span, name, hint);
}

Expr *construct_variant(Checker *c, Path path, const AstExprs *args, Span span, const Type *hint) {
    const Decl *decl = path.type->decl;
    const Variant *variant = &decl->adt.variants.at[path.variant];
    AstExprs given = args ? *args : (AstExprs){0};
    uint32_t count = variant->fields.len;
    bool is_bare_ok = decl->lang == LANG_RESULT && path.variant == VARIANT_OK && args && given.len == 0;
    if (args && count == 0) {
        check_error(c, DIAG_NOT_CALLABLE, path.name, "`%s` has no payload, so it takes no parentheses",
                    variant->name->text);
        return abandon_call(c, given, span);
    }
    if (given.len != count && !is_bare_ok) {
        report_count(c, path.name, arena_printf(c->arena, "`%s`", variant->name->text), count, count, given.len);
        return abandon_call(c, given, span);
    }
    Application application = {
        {decl, path.type->args}, decl->type.type, hint, ARENA_ARRAY(c->arena, Input, count), count, span, false};
    // A payload that does not fit the expected result is the mistake, rather than the whole.
    const Type *expected =
        hint && decl->lang == LANG_RESULT && type_is_lang(hint, LANG_RESULT) && is_complete(hint) ? hint : NULL;
    if (expected) application.item.args = expected->args;
    for (uint32_t i = 0; i < count; i++) {
        application.inputs[i] =
            (Input){.declared = variant->fields.at[i].type.type, .ast = is_bare_ok ? NULL : given.at[i]};
        if (is_bare_ok)
            application.inputs[i].value =
                expr_literal(c, span, (Value){.kind = VALUE_ZERO, .type = primitive(c, TYPE_VOID)});
    }
    if (!apply(c, &application)) return expr_error(c, span);
    return expr_aggregate(c, span, type_adt(c->program, decl, application.item.args), path.variant,
                          input_values(c, &application, 0), count);
}

static Expr *call_value(Checker *c, Expr *value, AstExprs args, Span span, Span name) {
    const Type *signature = NULL;
    unsigned kind = 0;
    Expr *callee = value;
    while (callee && (is_reference(callee->type) || !(signature = signature_of(c, callee->type, &kind))))
        callee = read_through(c, callee);
    if (!callee) {
        if (!is_error(value))
            check_error(c, DIAG_NOT_CALLABLE, value->span, "`%s` cannot be called", show_type(c, value->type));
        return abandon_call(c, args, span);
    }
    uint32_t declared = signature->args.len - 1, most = signature->flags & TYPE_VARIADIC ? UINT32_MAX : declared;
    if (args.len < declared || args.len > most) {
        report_count(c, name, "this function", declared, most, args.len);
        return abandon_call(c, args, span);
    }
    if (signature->flags & TYPE_C_ABI) require_unsafe(c, name, "calling a C function pointer");
    Application application = {
        .inputs = ARENA_ARRAY(c->arena, Input, args.len), .count = args.len, .are_arguments = true};
    for (uint32_t i = 0; i < args.len; i++)
        application.inputs[i] = (Input){.declared = i < declared ? signature->args.at[i] : NULL, .ast = args.at[i]};
    if (!apply(c, &application)) return expr_error(c, span);
    Expr *call = expr_new(c, EXPR_CALL_VALUE, span, signature->args.at[declared]);
    call->point = name.start;
    call->call.args = (ExprList){input_values(c, &application, 1), args.len + 1};
    call->call.args.at[0] =
        callee->type->kind == TYPE_FN || kind == TYPE_ONCE ? callee : expr_borrow(c, callee, kind == TYPE_MUT);
    return call;
}

static Expr *call_member(Checker *c, Expr *base, const AstExpr *ast, const Type *hint) {
    const AstExpr *callee = ast->call.callee;
    AstName name = callee->member.name;
    Found found = find_member(c, base, name, !callee->is_parenthesized, false);
    if (!found.value) return abandon_call(c, ast->call.args, ast->span);
    if (!found.method.decl) return call_value(c, found.value, ast->call.args, ast->span, name.span);
    if (DECL_IS(found.method.decl, PROPERTY)) {
        Expr *value = call_method(c, found, (AstExprs){0}, callee->span, name.span, NULL);
        if (is_error(value) || signature_hint(value->type))
            return call_value(c, value, ast->call.args, ast->span, name.span);
        Diag *diag = check_error(c, DIAG_NOT_CALLABLE, name.span, "`%s` is a property, so it takes no parentheses",
                                 name.symbol->text);
        if (ast->call.args.len == 0 && !ast->is_parenthesized)
            diag_fix(diag, (Span){name.span.end, ast->span.end}, "", "remove them");
        return abandon_call(c, ast->call.args, ast->span);
    }
    if (!apply_written_args(c, &found.method, callee->member.args, name.span))
        return abandon_call(c, ast->call.args, ast->span);
    return call_method(c, found, ast->call.args, ast->span, name.span, hint);
}

// `Box<dyn I>.create(x)` builds `x` as what it is, and then erases it.
static Expr *call_static(Checker *c, ItemRef item, AstExprs args, Span span, Span name, const Type *hint) {
    const FunctionInfo *function = &item.decl->function;
    const Param *last = function->params.len ? &function->params.at[function->params.len - 1] : NULL;
    const Type *built = last && last->in_place ? last->type.type : NULL;
    if (!built || built->kind != TYPE_PARAM || item.args.at[built->param->index]->kind != TYPE_DYN)
        return call_function(c, item, NULL, args, span, name, hint);
    const Type **open = types_copy(c, item.args);
    const Type *erased = type_substitute(c->program, function->result.type, item.args);
    open[built->param->index] = primitive(c, TYPE_UNKNOWN);
    Expr *call = call_function(c, (ItemRef){item.decl, {open, item.args.len}}, NULL, args, span, name, erased);
    return has_holes(erased) ? call : coerce(c, call, erased, COERCE_VALUE);
}

Expr *check_call(Checker *c, const AstExpr *ast, const Type *hint) {
    Path path = check_path(c, ast->call.callee, NULL);
    AstExprs args = ast->call.args;
    if (path.kind == PATH_MEMBER) return call_member(c, path.value, ast, hint);
    if (path.kind == PATH_VALUE) return call_value(c, path.value, args, ast->span, path.name);
    if (path.kind == PATH_VARIANT) return construct_variant(c, path, &args, ast->span, hint);
    Str name = path.kind == PATH_FUNCTION ? symbol_str(path.function.decl->name)
                                          : sources_text(c->program->sources, path.name);
    if (path.kind != PATH_FUNCTION) {
        Diag *diag = check_error(c, DIAG_NOT_CALLABLE, path.name, "`%.*s` is not a function", STR_ARG(name));
        if (path.kind == PATH_TYPE && path.type->kind == TYPE_ADT && path.type->decl->kind == DECL_STRUCT)
            diag_note(diag, "a struct is built as `%.*s { field: value }`", STR_ARG(name));
        return abandon_call(c, args, ast->span);
    }
    const Decl *decl = path.function.decl;
    if (DECL_IS(decl, HAS_RECEIVER) && decl->parent->kind != DECL_INTERFACE) {
        check_error(c, DIAG_METHOD_STATIC_MIXUP, path.name,
                    "`%.*s` is a method, so it is called on a value: `x.%.*s(…)`", STR_ARG(name), STR_ARG(name));
        return abandon_call(c, args, ast->span);
    }
    return call_static(c, path.function, args, ast->span, path.name, hint);
}
