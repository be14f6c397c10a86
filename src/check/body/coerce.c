// Coercions: the conversions that apply wherever a type is expected.
#include "check/body/checker.h"

// Whether calls through `to` are sound for a `from`, leaving regions to the borrow checker.
static bool signature_fits(const Type *from, const Type *to) {
    if (from->flags != to->flags || from->args.len != to->args.len) return false;
    for (uint32_t i = 0; i < from->args.len; i++)
        if (from->args.at[i] != to->args.at[i]) return false;
    return true;
}

static bool signature_relaxes(const Type *from, const Type *to) {
    return signature_fits(from, to) && !(from->effects & ~to->effects);
}

static bool dyn_relaxes(const Type *from, const Type *to) {
    const unsigned promises = TYPE_SEND | TYPE_SHARE;
    if (from->decl != to->decl || (to->flags & promises & ~from->flags)) return false;
    if (from->flags & ~to->flags & (TYPE_MUT | TYPE_BORROWS)) return false;
    if (!from->decl) return signature_relaxes(from->args.at[0], to->args.at[0]);
    for (uint32_t i = 0; i < from->args.len; i++)
        if (from->args.at[i] != to->args.at[i]) return false;
    return true;
}

static bool can_erase(Checker *c, const Type *type, const Type *erased) {
    if (type_is_unsized(type)) return false;
    if (erased->decl) {
        const Type *bound = type_dyn(c->program, erased->decl, erased->args, 0);
        return impl_select(c->worker, &c->scope.decl->generics, type, bound).kind != SELECTED_NONE;
    }
    unsigned kind;
    const Type *signature = signature_of(c, type, &kind);
    return signature && kind <= (erased->flags & TYPE_MUT) && signature_fits(signature, erased->args.at[0]);
}

// `pointer` points at a `pointee`, and `target` is the same kind of pointer to the `dyn` `erased`.
static Expr *to_dyn(Checker *c, Expr *pointer, const Type *pointee, const Type *target, const Type *erased) {
    if (pointee == erased) return pointer;
    if (pointee->kind == TYPE_DYN)
        return dyn_relaxes(pointee, erased) ? expr_conversion(c, CAST_RELAX, pointer, target) : NULL;
    return can_erase(c, pointee, erased) ? expr_conversion(c, CAST_ERASE, pointer, target) : NULL;
}

static Expr *borrow_if_fits(Checker *c, Expr *place, const Type *target) {
    const Type *referent = target->args.at[0];
    if (type_is_sequence(referent) && !(place = sequence_of(c, place))) return NULL;
    if (place->type == referent) return expr_wrap(c, EXPR_BORROW, place, target);
    if (referent->kind != TYPE_DYN || is_reference(place->type)) return NULL;
    return to_dyn(c, expr_borrow(c, place, type_is_mut(target)), place->type, target, referent);
}

// Function values convert to `borrow fn` and `borrow mut fn` without `borrow` or a marker.
static Expr *borrow_callable(Checker *c, Expr *expr, const Type *target) {
    const Type *erased = target->args.at[0];
    unsigned kind;
    Expr *core = strip_references(c, expr);
    const Type *signature = signature_of(c, core->type, &kind);
    if (!signature) return NULL;
    // What changes nothing need not be in a mutable place: a copy of it, or of a reference to it, is borrowed.
    if (kind == 0 && type_is_mut(target) && expr_is_place(core)) {
        const Type *shared = type_dyn(c->program, NULL, erased->args, TYPE_BORROWS);
        core = type_is_copy(c->worker, core->type)
                   ? expr_snapshot(c, core)
                   : to_dyn(c, expr_borrow(c, core, false), core->type, type_ref(c->program, shared, false), shared);
    }
    return core ? to_dyn(c, expr_borrow(c, core, type_is_mut(target)), core->type, target, erased) : NULL;
}

static Expr *to_reference(Checker *c, Expr *expr, const Type *target, CoerceMode mode) {
    const Type *referent = target->args.at[0];
    bool is_mut = type_is_mut(target);
    Expr *result = is_callable_dyn(referent) ? borrow_callable(c, expr, target) : NULL;
    if (result) return result;
    if (is_mut && mode != COERCE_MARKED && !is_mut_reference(expr->type)) return NULL;
    if (mode == COERCE_ARGUMENT && !is_mut && is_bitfield(expr)) expr = expr_snapshot(c, expr);
    bool may_borrow_itself = mode == COERCE_MARKED || (mode == COERCE_ARGUMENT && !is_mut) || type_is_view(target);
    Expr *step = may_borrow_itself ? expr : read_through(c, expr);
    // Borrowing again what was just borrowed would tie the result to a temporary.
    if (expr->kind == EXPR_BORROW && type_is_mut(expr->type) == is_mut && expr->type != referent) step = expr->operand;
    for (; step; step = read_through(c, step)) {
        if (!(result = borrow_if_fits(c, step, target))) continue;
        result->span = expr->span;
        return result;
    }
    if (mode != COERCE_ARGUMENT || is_mut || type_is_unsized(referent)) return NULL;
    result = coerce_try(c, expr, referent, mode);
    return result ? expr_wrap(c, EXPR_BORROW, result, target) : NULL;
}

static Expr *to_function(Checker *c, Expr *expr, const Type *target) {
    const Type *type = expr->type;
    if (type->kind == TYPE_CLOSURE && type->args.at[1]->args.len == 0 && signature_fits(type->args.at[0], target))
        return expr_conversion(c, CAST_FUNCTION, expr, target);
    if (type->kind != TYPE_FN) return NULL;
    // A named function is held to the target's effects by what it really does.
    if (expr->kind == EXPR_LITERAL && expr->literal->kind == VALUE_FUNCTION && signature_fits(type, target))
        return expr_literal(c, expr->span,
                            (Value){.kind = VALUE_FUNCTION, .type = target, .function = expr->literal->function});
    return signature_relaxes(type, target) ? expr_conversion(c, CAST_RELAX, expr, target) : NULL;
}

static Expr *to_erased_owner(Checker *c, Expr *expr, const Type *target) {
    const Type *type = expr->type;
    const Type *erased = type->kind == TYPE_ADT && type->decl == target->decl ? type_owned(c->worker, target) : NULL;
    if (!erased || erased->kind != TYPE_DYN) return NULL;
    const Type *declared = type->decl->adt.variants.at[0].fields.at[type->decl->adt.owner_field].type.type;
    for (uint32_t i = 0; i < type->args.len; i++)
        if (i != declared->args.at[0]->param->index && type->args.at[i] != target->args.at[i]) return NULL;
    return to_dyn(c, expr, type_owned(c->worker, type), target, erased);
}

static Expr *convert(Checker *c, Expr *expr, const Type *target) {
    const Type *type = expr->type;
    if (type == target) return expr;
    if (target->kind == TYPE_FN) return to_function(c, expr, target);
    if (target->kind == TYPE_ADT) return to_erased_owner(c, expr, target);
    bool loses_mut = target->kind == TYPE_POINTER && type->kind == TYPE_POINTER && !type_is_mut(target) &&
                     type->args.at[0] == target->args.at[0];
    return loses_mut ? expr_conversion(c, CAST_POINTER, expr, target) : NULL;
}

// The payload of an optional or a result converts where no more than a pointer changes, or a reference is read.
static Expr *convert_payload(Checker *c, Expr *expr, const Type *target) {
    const Type *type = expr->type;
    if (!is_fallible(type) || target->kind != TYPE_ADT || target->decl != type->decl) return NULL;
    const Type *payload = type->args.at[0], *wanted = target->args.at[0];
    if (is_fallible(wanted) || (!is_optional(type) && type->args.at[1] != target->args.at[1])) return NULL;
    Arm arms[2] = {0};
    for (uint32_t variant = 0; variant < 2; variant++) {
        Expr *part = NULL;
        arms[variant].pattern = pattern_of_variant(c, type, variant, expr->span, &part);
        if (variant == payload_variant(type)) {
            part = payload->kind == TYPE_REF ? coerce_harmlessly(c, part, wanted, COERCE_VALUE)
                                             : to_erased_owner(c, part, wanted);
            if (!part) return NULL;
        }
        arms[variant].body = expr_aggregate(c, expr->span, target, variant, &part, part != NULL);
    }
    return expr_choice(c, expr->span, target, expr, arms, 2);
}

Expr *coerce_try(Checker *c, Expr *expr, const Type *target, CoerceMode mode) {
    if (expr->type == target || diverges(expr)) return expr;
    if (is_error(expr) || has_error(target)) return expr_error(c, expr->span);
    if (target->kind == TYPE_REF) return to_reference(c, expr, target, mode);
    Expr *result = NULL;
    for (Expr *step = expr; step && !(result = convert(c, step, target));) step = read_through(c, step);
    if (!result) result = convert_payload(c, expr, target);
    if (result || !is_optional(target)) return result;
    result = coerce_try(c, expr, target->args.at[0], mode);
    return result ? expr_aggregate(c, expr->span, target, VARIANT_SOME, &result, 1) : NULL;
}

Expr *coerce_harmlessly(Checker *c, Expr *expr, const Type *target, CoerceMode mode) {
    Expr *result = coerce_try(c, expr, target, mode), *core = result;
    while (core && core != expr && core->kind == EXPR_AGGREGATE) core = core->aggregate.items.at[0];
    bool moves = core && core != expr && expr_is_place(core) && !type_is_copy(c->worker, core->type);
    return moves ? NULL : result;
}

static void explain_mismatch(Checker *c, Diag *diag, Expr *expr, const Type *expected) {
    const Type *type = strip_references(c, expr)->type;
    if (is_fallible(type) && type->args.at[0] == expected)
        diag_note(diag, "take the value out with `?`, `!`, `??` or a `match`");
    else if (type_is_lang(expected, LANG_RESULT) && expected->args.at[0] == type)
        diag_note(diag, "wrap the value in `Ok(…)`");
    else if (type == type_text(c->program) && expected->kind == TYPE_ADT && symbol_is(expected->decl->name, "String"))
        diag_note(diag, "`String.of(text)` makes an owned copy");
    else if (type->kind == TYPE_I32 && expected->kind == TYPE_USIZE && expr->kind == EXPR_VARIABLE)
        diag_label(diag, expr->variable->span,
                   "a number without a suffix is `i32` unless something says otherwise, as `0usize` does");
    else if (is_number_like(type) && is_number_like(expected))
        diag_note(diag, "numbers never convert by themselves: use `as`, `truncate`, `checkedCast` or `round`");
    else if (expected->kind == TYPE_BOOL && is_number_like(type))
        diag_note(diag, "compare the number, as in `x != 0`");
    else if (expected->kind == TYPE_REF && expr_is_place(expr) && expr->type == type &&
             coerce_try(c, expr, expected, COERCE_MARKED))
        diag_fix(diag, span_start(expr->span), type_is_mut(expected) ? "borrow mut " : "borrow ", "borrow it");
}

// Why a callable with the right parameters and result still does not convert.
static const char *callable_misfit(Checker *c, Expr *expr, const Type *expected) {
    const Type *wanted = expected;
    while (wanted->kind == TYPE_REF || is_optional(wanted) || type_owned(c->worker, wanted))
        wanted = type_owned(c->worker, wanted) ? type_owned(c->worker, wanted) : wanted->args.at[0];
    unsigned kind = 0, allowed = 0;
    const Type *given = NULL, *signature = signature_of(c, wanted, &allowed);
    for (Expr *step = expr; step && signature && !given; step = read_through(c, step))
        given = signature_of(c, (expr = step)->type, &kind);
    if (!given || !signature_fits(given, signature)) return NULL;
    if (wanted->kind == TYPE_FN && expr->type->kind == TYPE_CLOSURE) return "it captures variables";
    if (kind > allowed) return kind == TYPE_ONCE ? "it gives its captures away" : "it changes what it captures";
    return given->effects & ~signature->effects && expr->type->kind != TYPE_CLOSURE ? "it may have more effects" : NULL;
}

Expr *report_mismatch(Checker *c, Expr *expr, const Type *expected) {
    const char *misfit = callable_misfit(c, expr, expected);
    if (misfit) {
        check_error(c, DIAG_CLOSURE_DOES_NOT_FIT, expr->span, "this cannot be a `%s`, because %s",
                    show_type(c, expected), misfit);
        label_captures(c, expr);
    } else if (expr->type->kind == TYPE_VOID) {
        check_error(c, DIAG_VOID_VALUE, expr->span, "expected `%s`, but this gives no value", show_type(c, expected));
    } else {
        const Type *found = type_is_sequence(expr->type) ? type_ref(c->program, expr->type, false) : expr->type;
        Diag *diag = check_error(c, DIAG_TYPE_MISMATCH, expr->span, "expected `%s`, found `%s`", show_type(c, expected),
                                 show_type(c, found));
        explain_mismatch(c, diag, expr, expected);
    }
    return expr_error(c, expr->span);
}

Expr *coerce(Checker *c, Expr *expr, const Type *target, CoerceMode mode) {
    if (expr->type == target) return expr;
    Expr *result = coerce_try(c, expr, target, mode);
    return result ? result : report_mismatch(c, expr, target);
}

const Type *hint_core(const Type *hint) {
    while (hint && (is_optional(hint) || is_reference(hint))) hint = hint->args.at[0];
    return hint && hint->kind != TYPE_UNKNOWN ? hint : NULL;
}

static bool has_value(Expr **slot) { return slot && !diverges(*slot); }

// The first value that does not convert, or NULL.
static Expr *find_misfit(Checker *c, Expr **slots[], uint32_t count, const Type *type) {
    for (uint32_t i = 0; i < count; i++)
        if (has_value(slots[i]) && !coerce_harmlessly(c, *slots[i], type, COERCE_VALUE)) return *slots[i];
    return NULL;
}

static const Type *common_type(Checker *c, Expr **slots[], uint32_t count, const Type *first) {
    enum { ATTEMPTS = 4 };
    const Type *type = first;
    for (unsigned attempt = 0; attempt < ATTEMPTS; attempt++) {
        Expr *misfit = find_misfit(c, slots, count, type);
        if (!misfit) return type;
        type = decay(c, misfit)->type;
    }
    return first;
}

const Type *join_values(Checker *c, Expr **slots[], uint32_t count, const Type *hint) {
    const Type *first = NULL;
    bool are_alike = true, are_places = true;
    for (uint32_t i = 0; i < count; i++) {
        if (!has_value(slots[i])) continue;
        if (is_error(*slots[i])) return primitive(c, TYPE_ERROR);
        if (!first) first = (*slots[i])->type;
        are_alike &= (*slots[i])->type == first;
        are_places &= expr_is_place(*slots[i]);
    }
    if (!first) return primitive(c, TYPE_NEVER);
    bool has_target = is_complete(hint) && !type_is_unsized(hint);
    if (are_alike && (!has_target || hint == first || !are_places)) return first;
    const Type *type = has_target && !find_misfit(c, slots, count, hint) ? hint : common_type(c, slots, count, first);
    if (has_target && find_misfit(c, slots, count, type)) type = hint;
    for (uint32_t i = 0; i < count; i++) {
        if (!has_value(slots[i])) continue;
        *slots[i] = coerce(c, *slots[i], type, COERCE_VALUE);
        if (is_error(*slots[i])) return primitive(c, TYPE_ERROR);
    }
    return type;
}
