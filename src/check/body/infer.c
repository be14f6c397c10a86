// Applying something generic to its inputs: a call, a variant or a struct literal.
//
// Type arguments come from the inputs first, and from the expected type where the inputs leave them open or convert
// to it. Inputs with a type of their own go first, then bare literals, then closures.
#include "check/body/checker.h"

typedef struct {
    Checker *c;
    Application *application;
    const Generics *generics;
    const Type **args;     // what is decided
    const Type **expected; // what the expected type suggests
    bool *is_tentative;    // taken from one input, which a later one may overrule
    Span *origins;
    uint32_t count;
} Inference;

static const Type *merge(Checker *c, const Type *known, const Type *more) {
    if (known->kind == TYPE_UNKNOWN) return more;
    if (!has_holes(known) || !type_match(known, more, NULL, NULL, false)) return known;
    if (!has_holes(more)) return more;
    if (more->kind == TYPE_UNKNOWN || (known->kind != TYPE_ADT && known->kind != TYPE_TUPLE)) return known;
    const Type **args = types_copy(c, known->args);
    for (uint32_t i = 0; i < known->args.len; i++) args[i] = merge(c, args[i], more->args.at[i]);
    TypeList list = {args, known->args.len};
    return known->kind == TYPE_ADT ? type_adt(c->program, known->decl, list) : type_tuple(c->program, list);
}

static bool same_head(const Type *a, const Type *b) {
    if (a->kind != b->kind || a->args.len != b->args.len) return false;
    if (a->kind == TYPE_REF) return type_is_view(a) == type_is_view(b);
    return (a->kind != TYPE_ADT && a->kind != TYPE_DYN) || a->decl == b->decl;
}

void infer_from(Checker *c, const Type *declared, const Type *given, const Type **args) {
    if (!(declared->contains & TYPE_HAS_PARAM) || given->kind == TYPE_UNKNOWN || given->kind == TYPE_NEVER) return;
    if (declared->kind == TYPE_PARAM) {
        if (!type_is_sequence(given)) args[declared->param->index] = merge(c, args[declared->param->index], given);
        return;
    }
    unsigned kind;
    if (is_callable_dyn(declared)) declared = declared->args.at[0];
    if (declared->kind == TYPE_FN && given->kind != TYPE_FN && !(given = signature_of(c, given, &kind))) return;
    for (uint32_t i = 0; same_head(declared, given) && i < declared->args.len; i++)
        infer_from(c, declared->args.at[i], given->args.at[i], args);
}

static void infer_from_hint(Checker *c, const Type *result, const Type *hint, const Type **args) {
    // `e?` and `e!` hint at a result with an unknown error, whichever of the two `e` is.
    bool is_unwrapped = type_is_lang(hint, LANG_RESULT) && hint->args.at[1]->kind == TYPE_UNKNOWN;
    if (is_unwrapped && result->kind == TYPE_PARAM) return;
    if (is_unwrapped && is_fallible(result)) {
        infer_from_hint(c, result->args.at[0], hint->args.at[0], args);
    } else if (result->kind == TYPE_PARAM || same_head(result, hint)) {
        infer_from(c, result, hint, args);
    } else if (is_optional(hint) || is_reference(hint)) {
        infer_from_hint(c, result, hint->args.at[0], args);
    } else if (is_reference(result)) {
        infer_from_hint(c, result->args.at[0], hint, args);
    } else if (type_is_view(hint) && result->kind == TYPE_ARRAY && hint->args.at[0]->args.len) {
        infer_from(c, result->args.at[0], hint->args.at[0]->args.at[0], args);
    }
}

static const Type *with_args(const Inference *inference, const Type *type, const Type **args) {
    return type_substitute(inference->c->program, type, (TypeList){args, inference->count});
}

static const Type **hinted_args(const Inference *inference) {
    const Type **args = types_copy(inference->c, (TypeList){inference->args, inference->count});
    for (uint32_t i = 0; i < inference->count; i++) args[i] = merge(inference->c, args[i], inference->expected[i]);
    return args;
}

static CoerceMode mode_of(const Application *application, const Input *input) {
    return input->marked ? COERCE_MARKED : application->are_arguments ? COERCE_ARGUMENT : COERCE_VALUE;
}

// The parameter that an input is, or is a reference to.
static const GenericParam *bare_param(const Type *declared) {
    if (is_reference(declared)) declared = declared->args.at[0];
    return declared->kind == TYPE_PARAM ? declared->param : NULL;
}

static const Type *bound_on(const Inference *inference, const GenericParam *param, bool is_callable) {
    for (uint32_t i = 0; param && i < inference->generics->predicates.len; i++) {
        const Predicate *predicate = &inference->generics->predicates.at[i];
        const Type *subject = predicate->subject.type;
        if (subject->kind == TYPE_PARAM && subject->param->index == param->index &&
            is_callable_dyn(predicate->bound.type) == is_callable)
            return predicate->bound.type;
    }
    return NULL;
}

static bool meets_bounds(const Inference *inference, const GenericParam *param, const Type *type) {
    Checker *c = inference->c;
    BuiltinBound unmet;
    if (!param_admits(c->worker, inference->generics->params.at[param->index], type, &unmet)) return false;
    const Type **args = types_copy(c, (TypeList){inference->args, inference->count});
    args[param->index] = type;
    for (uint32_t i = 0; i < inference->generics->predicates.len; i++) {
        const Predicate *predicate = &inference->generics->predicates.at[i];
        const Type *subject = with_args(inference, predicate->subject.type, args);
        const Type *bound = with_args(inference, predicate->bound.type, args);
        if (impl_select(c->worker, &c->scope.decl->generics, subject, bound).kind == SELECTED_NONE) return false;
    }
    return true;
}

// The type that a parameter takes from a value: its own, or the first that it reads through to that meets the bounds.
static const Type *natural_type(const Inference *inference, const GenericParam *param, Expr *value, bool is_borrowed) {
    Checker *c = inference->c;
    if (value->type->kind != TYPE_REF && value->type->kind != TYPE_ADT && value->type->kind != TYPE_ARRAY)
        return value->type;
    if (meets_bounds(inference, param, value->type)) return value->type;
    // A bound such as `Send` is about the value itself, and so is any bound on an owner that is given away.
    BuiltinBound unmet = BOUND_INTEGER;
    bool is_admitted = param_admits(c->worker, inference->generics->params.at[param->index], value->type, &unmet);
    if (is_admitted ? !is_borrowed && value->type->kind != TYPE_REF : unmet < BOUND_INTEGER) return value->type;
    for (Expr *step = value; step; step = read_through(c, step)) {
        bool can_take = is_borrowed || type_is_copy(c->worker, step->type);
        if (step != value && can_take && meets_bounds(inference, param, step->type)) return step->type;
        Expr *sequence = sequence_of(c, step);
        const Type *view = sequence ? type_ref(c->program, sequence->type, false) : NULL;
        if (view && meets_bounds(inference, param, view)) return view;
    }
    return value->type;
}

// Whether the parameter is an argument of a bound on another, and has a default.
static bool is_second_choice(const Inference *inference, const GenericParam *param) {
    const GenericParam *own = inference->generics->params.at[param->index];
    for (uint32_t i = 0; own->fallback && i < inference->generics->predicates.len; i++)
        if (type_mentions(inference->generics->predicates.at[i].bound.type, own)) return true;
    return false;
}

static void learn_bare(Inference *inference, const Input *input, const GenericParam *param) {
    Checker *c = inference->c;
    const Application *application = inference->application;
    Expr *value = input->value;
    const Type **slot = &inference->args[param->index];
    CoerceMode mode = mode_of(application, input);
    bool is_borrowed = is_reference(input->declared);
    if (!has_holes(*slot) && (!inference->is_tentative[param->index] ||
                              coerce_try(c, value, with_args(inference, input->declared, inference->args), mode)))
        return;
    while (is_borrowed && is_reference(value->type) && (type_is_mut(value->type) || !type_is_mut(input->declared)))
        value = read_through(c, value);
    if (type_is_sequence(value->type)) value = expr_borrow(c, value, input->marked);
    const Type *type = natural_type(inference, param, value, is_borrowed);
    if (!has_holes(*slot)) {
        Expr earlier = {.kind = EXPR_LITERAL, .type = *slot, .literal = &(Value){0}};
        if (coerce_try(c, &earlier, type, COERCE_VALUE)) *slot = type;
        return;
    }
    // A value that cannot stand for a key, as the `Q` of `Q = K`, may still convert to one.
    if (is_borrowed && is_second_choice(inference, param) && !meets_bounds(inference, param, type)) return;
    // What will be a part of the result is converted now, since the whole cannot be later.
    const Type *wanted = inference->expected[param->index];
    bool is_part = !is_borrowed && !bare_param(application->result) && is_complete(wanted) && !type_is_unsized(wanted);
    if (is_part && !has_error(wanted) && coerce_harmlessly(c, value, wanted, COERCE_VALUE) &&
        meets_bounds(inference, param, wanted))
        type = wanted;
    inference->is_tentative[param->index] = (*slot)->kind == TYPE_UNKNOWN;
    inference->origins[param->index] = input->value->span;
    *slot = merge(c, *slot, type);
}

static void learn(Inference *inference, const Input *input) {
    Checker *c = inference->c;
    const Type *declared = input->declared;
    if (!declared || !(declared->contains & TYPE_HAS_PARAM) || diverges(input->value)) return;
    if (bare_param(declared)) {
        learn_bare(inference, input, bare_param(declared));
        return;
    }
    const Type *core = declared->kind == TYPE_REF ? declared->args.at[0] : declared;
    unsigned kind;
    for (Expr *step = input->value; step; step = read_through(c, step)) {
        const Expr *found = type_is_sequence(core) ? sequence_of(c, step) : step;
        bool is_called = (is_callable_dyn(core) || core->kind == TYPE_FN) && signature_of(c, step->type, &kind);
        if (core->kind == TYPE_DYN && core->decl && step->type->kind != TYPE_DYN && !is_reference(step->type)) {
            const Type *erased = with_args(inference, core, inference->args);
            Selection impl = impl_select(c->worker, &c->scope.decl->generics, step->type,
                                         type_dyn(c->program, core->decl, erased->args, 0));
            if (impl.kind == SELECTED_NONE) continue;
            infer_from(c, core, impl.bound, inference->args);
            return;
        }
        if (!found || !(is_called || same_head(core, found->type))) continue;
        infer_from(c, core, found->type, inference->args);
        return;
    }
    if (is_optional(core)) learn(inference, &(Input){core->args.at[0], NULL, input->value, input->marked});
}

static Expr *check_input(Checker *c, Input *input, const Type *hint) {
    const AstExpr *ast = input->ast;
    input->marked = ast->kind == AST_EXPR_MUT;
    if (!input->marked) return check_value(c, ast, hint);
    return check_place(c, ast->operand, hint);
}

static Expr *check_generic_input(Inference *inference, Input *input) {
    Checker *c = inference->c;
    if (!input->declared || !(input->declared->contains & TYPE_HAS_PARAM))
        return check_input(c, input, input->declared);
    const GenericParam *param = bare_param(input->declared);
    const Type *callable = param && has_holes(inference->args[param->index]) ? bound_on(inference, param, true) : NULL;
    bool is_closure = input->ast->kind == AST_EXPR_CLOSURE, is_late = is_closure || needs_hint(input->ast);
    if (is_late || callable) bounds_infer(&c->scope, inference->application->item.decl, inference->args);
    const Type **args = hinted_args(inference);
    if (is_late && !is_closure) generics_apply_defaults(c->worker, inference->application->item.decl, args);
    const Type *declared = callable ? callable : input->declared, *hint = with_args(inference, declared, args);
    const Type *bound =
        hint->kind == TYPE_UNKNOWN && input->ast->kind == AST_EXPR_RANGE ? bound_on(inference, param, false) : NULL;
    if (bound) hint = with_args(inference, bound, args);
    const Type *signature = is_closure ? signature_hint(declared) : NULL;
    if (!signature) {
        Expr *value = check_input(c, input, hint);
        return callable && !input->marked && !is_reference(input->declared) ? lend_callable(c, value) : value;
    }

    // The expected type only hints at a closure's result.
    const Type *result = signature->args.at[signature->args.len - 1], *result_hint = with_args(inference, result, args);
    for (uint32_t i = 0; i < inference->count; i++) {
        bool is_input = false;
        for (uint32_t k = 0; k + 1 < signature->args.len; k++)
            is_input |= type_mentions(signature->args.at[k], inference->generics->params.at[i]);
        if (!is_input) args[i] = inference->args[i];
    }
    return check_closure(c, input->ast, with_args(inference, declared, args), result_hint);
}

static bool names_generic_function(Checker *c, const AstExpr *ast) {
    if (ast->kind != AST_EXPR_NAME || ast->name.args.len || binding_find(c, ast->name.symbol)) return false;
    Name found = name_find(&c->scope, ast->name.symbol);
    return found.kind == NAME_ITEM && found.decl->kind == DECL_FUNCTION && found.decl->generics.params.len > 0;
}

static unsigned lateness(Checker *c, const Input *input) {
    if (!input->ast || !input->declared || !(input->declared->contains & TYPE_HAS_PARAM)) return 0;
    return input->ast->kind == AST_EXPR_CLOSURE || names_generic_function(c, input->ast) ? 2 : needs_hint(input->ast);
}

static bool gather(Inference *inference) {
    const Application *application = inference->application;
    bool is_valid = true;
    for (unsigned round = 0, last = 0; round <= last; round++) {
        for (uint32_t i = 0; i < application->count; i++) {
            Input *input = &application->inputs[i];
            unsigned own = round && input->value ? 0 : lateness(inference->c, input);
            if (own > last) last = own;
            if (own != round) continue;
            if (!input->value)
                input->value = is_valid ? check_generic_input(inference, input)
                                        : check_input(inference->c, input, primitive(inference->c, TYPE_ERROR));
            is_valid &= !is_error(input->value);
            if (is_valid) learn(inference, input);
        }
    }
    return is_valid;
}

static bool text_has_word(Str text, Str word) {
    for (size_t at; (at = str_find(text, word)) < text.len; text = str_slice(text, at + 1, text.len)) {
        char after = text.at[at + word.len], before = at ? text.at[at - 1] : 'a';
        bool is_inside = (unsigned char)((after | 32) - 'a') < 26 || (unsigned char)((before | 32) - 'a') < 26;
        if (!is_inside) return true;
    }
    return false;
}

bool is_unmentioned(const Decl *decl, const GenericParam *param) {
    if (decl_is_adt(decl) || param->index >= decl->generics.inherited || DECL_IS(decl, HAS_RECEIVER) ||
        decl->parent->kind == DECL_INTERFACE || (decl->parent->kind == DECL_IMPL && decl->parent->interface.type))
        return false;
    Str text = source_text(decl->file->source, (Span){decl->span.start, decl->ast->span.end});
    return !text_has_word(text, symbol_str(param->name)) && !text_has_word(text, STR("Self"));
}

static bool has_unconverted_input(Inference *inference) {
    const Application *application = inference->application;
    for (uint32_t i = 0; i < application->count; i++) {
        const Input *input = &application->inputs[i];
        const Type *type = input->declared ? with_args(inference, input->declared, inference->args) : NULL;
        if (!type || !has_holes(type) || diverges(input->value)) continue;
        report_mismatch(inference->c, input->value, type);
        return true;
    }
    return false;
}

static bool has_open_args(const Inference *inference) {
    for (uint32_t i = 0; i < inference->count; i++)
        if (has_holes(inference->args[i])) return true;
    return false;
}

static bool settle(Inference *inference) {
    Checker *c = inference->c;
    const Application *application = inference->application;
    const Decl *decl = application->item.decl;
    const Type **args = inference->args;
    if (has_open_args(inference)) bounds_infer(&c->scope, decl, args);
    if (has_open_args(inference)) {
        for (uint32_t i = 0; i < inference->count; i++) args[i] = merge(c, args[i], inference->expected[i]);
        bounds_infer(&c->scope, decl, args);
        generics_apply_defaults(c->worker, decl, args);
        bounds_infer(&c->scope, decl, args);
    }
    if (!bounds_require(&c->scope, (ItemRef){decl, {args, inference->count}}, application->span, inference->origins)) {
        for (uint32_t i = 0; i < application->count; i++) label_captures(c, application->inputs[i].value);
        return false;
    }
    for (uint32_t i = 0; i < inference->count; i++) {
        const GenericParam *param = inference->generics->params.at[i];
        if (has_error(args[i])) return false;
        if (!has_holes(args[i])) continue;
        if (is_unmentioned(decl, param)) {
            args[i] = param->const_type ? type_value(c->program, 0) : primitive(c, TYPE_VOID);
            continue;
        }
        if (has_unconverted_input(inference) || (application->hint && has_error(application->hint))) return false;
        if (param->lacks_heap) {
            diag_note(check_error(c, DIAG_HOSTED_ONLY, application->span,
                                  "`%s` needs an allocator, as a freestanding program has no default one",
                                  decl_name(c->arena, decl)),
                      "give one to the `…In` form of the function, or as the last type argument");
            return false;
        }
        bool is_builtin = decl->lang == LANG_RESULT || decl->lang == LANG_OPTIONAL;
        Diag *diag =
            check_error(c, is_builtin ? DIAG_NEEDS_EXPECTED_TYPE : DIAG_CANNOT_INFER, application->span,
                        "nothing here says what `%s` of `%s` is", param->name->text, decl_name(c->arena, decl));
        diag_note(diag, "write the type arguments, or give the result an expected type");
        return false;
    }
    return true;
}

static Expr *convert_input(Checker *c, const Application *application, const Input *input, const Type *type) {
    Expr *value = input->value;
    if (is_error(value) || has_error(type)) return expr_error(c, value->span);
    if (input->marked && !is_mut_reference(hint_core(type) && is_optional(type) ? type->args.at[0] : type)) {
        Diag *diag = check_error(c, DIAG_MUT_MARKER, input->ast->span, "this parameter is `%s`, so it takes no `mut`",
                                 show_type(c, type));
        diag_fix(diag, (Span){input->ast->span.start, input->ast->operand->span.start}, "", "remove `mut`");
        return expr_error(c, value->span);
    }
    Expr *converted = coerce_try(c, value, type, mode_of(application, input));
    if (converted) return converted;
    bool is_slicing = input->ast && input->ast->kind == AST_EXPR_SLICE;
    if (!application->are_arguments || !input->ast ||
        !coerce_try(c, is_slicing ? value->operand : value, type, COERCE_MARKED))
        return report_mismatch(c, value, type);
    Diag *diag = check_error(c, DIAG_MUT_MARKER, value->span, "this argument may be changed, so it needs `mut`");
    diag_primary(diag, "the parameter is `%s`", show_type(c, type));
    diag_fix(diag, span_start(input->ast->span), "mut ", "mark it");
    return expr_error(c, value->span);
}

static bool infer_args(Checker *c, Application *application) {
    uint32_t count = application->item.args.len;
    Inference inference = {c, application, &application->item.decl->generics, .count = count};
    application->item.args.at = inference.args = types_copy(c, application->item.args);
    inference.expected = types_copy(c, application->item.args);
    inference.is_tentative = ARENA_ARRAY(c->arena, bool, count);
    inference.origins = ARENA_ARRAY(c->arena, Span, count);
    if (application->hint && application->result && has_open_args(&inference))
        infer_from_hint(c, application->result, application->hint, inference.expected);
    return gather(&inference) && settle(&inference);
}

bool apply(Checker *c, Application *application) {
    bool is_generic = application->item.args.len > 0, is_valid = true;
    if (is_generic && !infer_args(c, application)) {
        c->failed = true;
        return false;
    }
    for (uint32_t i = 0; i < application->count; i++) {
        Input *input = &application->inputs[i];
        if (!input->value) input->value = check_input(c, input, input->declared);
        const Type *type = input->declared;
        if (type && is_generic) type = type_substitute(c->program, type, application->item.args);
        if (type && (input->value->type != type || input->marked))
            input->value = convert_input(c, application, input, type);
        is_valid &= !is_error(input->value);
    }
    return is_valid;
}
