// Patterns. Testing one only reads; binding, which may take the value apart, comes after every test has passed.
#include "lower/state.h"

static bool has_parts(const Pattern *pattern) { return pattern->kind >= PATTERN_VARIANT; }

static bool is_visible(const Lowerer *l, const Decl *owner, const Field *field) {
    const File *here = l->b.body->decl->file;
    if (field->access == ACCESS_PRIVATE) return owner->file == here;
    return field->access == ACCESS_PUBLIC || owner->file->package == here->package;
}

static bool opens_linear(const Lowerer *l, const Pattern *pattern) {
    if (pattern->kind != PATTERN_FIELDS || pattern->type->kind != TYPE_ADT) return false;
    const Decl *decl = pattern->type->decl;
    if (!DECL_IS(decl, LINEAR)) return false;
    for (uint32_t i = 0; i < pattern->parts.len; i++)
        if (pattern->parts.at[i]->kind == PATTERN_ANY && !is_visible(l, decl, &decl->adt.variants.at[0].fields.at[i]))
            return false;
    return true;
}

unsigned pattern_traits(Lowerer *l, const Pattern *pattern) {
    if (pattern->kind == PATTERN_BIND) {
        bool by_value = pattern->bind.mode == BIND_VALUE;
        if (pattern->bind.mode == BIND_BORROW_MUT || (by_value && is_mutable_reference(pattern->type)))
            return PATTERN_BINDS | PATTERN_MUTATES;
        return PATTERN_BINDS | (by_value && !is_copy(l, pattern->type) ? PATTERN_CONSUMES : 0);
    }
    if (!has_parts(pattern)) return pattern->kind == PATTERN_ANY ? 0 : PATTERN_CHECKS;
    unsigned traits = pattern->kind == PATTERN_VARIANT ? PATTERN_CHECKS
                      : opens_linear(l, pattern)       ? PATTERN_CONSUMES
                                                       : 0;
    for (uint32_t i = 0; i < pattern->parts.len; i++) traits |= pattern_traits(l, pattern->parts.at[i]);
    return pattern->kind == PATTERN_DEREF || pattern->kind == PATTERN_OWNED ? traits & ~PATTERN_CONSUMES : traits;
}

static PlaceId part_place(Lowerer *l, const Pattern *pattern, PlaceId place, uint32_t index) {
    switch (pattern->kind) {
    case PATTERN_VARIANT: return nir_payload(&l->b, place, pattern->variant, index);
    case PATTERN_FIELDS: return nir_field(&l->b, place, index);
    case PATTERN_DEREF: return nir_deref(&l->b, place);
    default: return nir_owned(&l->b, place);
    }
}

static void test_range(Lowerer *l, const Pattern *pattern, PlaceId place, Test *test) {
    Operand value = nir_copy(&l->b, place);
    const Type *type = pattern->type;
    uint64_t low = pattern->range.low, high = pattern->range.high;
    if (low == high && type->kind == TYPE_BOOL) {
        test_require(l, test, value, low != 0);
    } else if (low == high) {
        test_require(l, test, emit_compare(l, BINARY_EQUAL, value, nir_int(&l->b, type, low)), true);
    } else {
        if (low != 0 || type_is_signed(type))
            test_require(l, test, emit_compare(l, BINARY_GREATER_EQUAL, value, nir_int(&l->b, type, low)), true);
        test_require(l, test, emit_compare(l, BINARY_LESS_EQUAL, value, nir_int(&l->b, type, high)), true);
    }
}

static void test_alternatives(Lowerer *l, const Pattern *pattern, PlaceId place, Test *test) {
    uint32_t matched = nir_new_label(&l->b);
    for (uint32_t i = 0; i + 1 < pattern->parts.len; i++) {
        Test alternative = test_nested();
        pattern_test(l, pattern->parts.at[i], place, &alternative);
        nir_goto(&l->b, matched);
        test_close(l, &alternative);
    }
    Test last = test_jumping(test_fail_label(l, test));
    pattern_test(l, pattern->parts.at[pattern->parts.len - 1], place, &last);
    nir_label(&l->b, matched);
    test->checks++;
}

void pattern_test(Lowerer *l, const Pattern *pattern, PlaceId place, Test *test) {
    if (pattern->kind == PATTERN_RANGE) {
        test_range(l, pattern, place, test);
    } else if (pattern->kind == PATTERN_TEXT) {
        Operand text = nir_literal(&l->b, (Value){.kind = VALUE_TEXT, .type = pattern->type, .text = pattern->text});
        test_require(l, test, emit_compare(l, BINARY_EQUAL, nir_copy(&l->b, place), text), true);
    } else if (pattern->kind == PATTERN_OR) {
        test_alternatives(l, pattern, place, test);
    } else if (has_parts(pattern)) {
        if (pattern->kind == PATTERN_VARIANT) test_require(l, test, emit_is_variant(l, place, pattern->variant), true);
        for (uint32_t i = 0; i < pattern->parts.len; i++)
            if (pattern->parts.at[i]->kind > PATTERN_BIND)
                pattern_test(l, pattern->parts.at[i], part_place(l, pattern, place, i), test);
    }
}

typedef struct {
    Binding how;
    bool is_declared; // an earlier alternative has made the variables
} Bind;

static void bind_parts(Lowerer *l, const Pattern *pattern, PlaceId place, Bind bind);

static void bind_for_guard(Lowerer *l, const Pattern *pattern, PlaceId place, bool is_declared) {
    const Variable *variable = pattern->bind.variable;
    bool by_value = pattern->bind.mode == BIND_VALUE, copies = by_value && is_copy(l, pattern->type);
    PlaceId *slot = &l->variables[variable->index];
    if (!is_declared) {
        const Type *referent = by_value ? pattern->type : variable->type.type->args.at[0];
        const Type *type = copies ? pattern->type : type_ref(l->worker->program, referent, false);
        PlaceId local = nir_local(&l->b, LOCAL_VARIABLE, type, variable->name, variable->span);
        cleanup_add(l, local, false);
        *slot = by_value && !copies ? nir_deref(&l->b, local) : local;
    }
    if (copies)
        nir_emit1(&l->b, OP_USE, *slot, nir_copy(&l->b, place));
    else
        emit_borrow(l, place_at(l, *slot)->root, place, INST_IMPLICIT);
}

static void bind_variable(Lowerer *l, const Pattern *pattern, PlaceId place, Bind bind) {
    const Variable *variable = pattern->bind.variable;
    l->b.span = pattern->span;
    if (bind.how.for_guard) {
        bind_for_guard(l, pattern, place, bind.is_declared);
        return;
    }
    if (!bind.is_declared) cleanup_add(l, variable_declare(l, variable, LOCAL_VARIABLE), bind.how.lasting);
    PlaceId dest = l->variables[variable->index];
    if (pattern->bind.mode != BIND_VALUE)
        emit_borrow(l, dest, place, bind.how.borrow_flags);
    else if (bind.how.consumes && !is_copy(l, pattern->type))
        nir_emit1(&l->b, OP_USE, dest, nir_move(&l->b, place))->flags = INST_DESTRUCTURE;
    else if (is_mutable_reference(pattern->type))
        emit_borrow(l, dest, nir_deref(&l->b, place), bind.how.borrow_flags | INST_IMPLICIT);
    else
        nir_emit1(&l->b, OP_USE, dest, read_place(l, place));
}

static void bind_alternatives(Lowerer *l, const Pattern *pattern, PlaceId place, Bind bind) {
    uint32_t bound = nir_new_label(&l->b);
    for (uint32_t i = 0; i < pattern->parts.len; i++, bind.is_declared = true) {
        Test alternative = test_nested();
        if (i + 1 < pattern->parts.len) pattern_test(l, pattern->parts.at[i], place, &alternative);
        bind_parts(l, pattern->parts.at[i], place, bind);
        nir_goto(&l->b, bound);
        test_close(l, &alternative);
    }
    nir_label(&l->b, bound);
}

static bool variant_needs_drop(Lowerer *l, const Type *type, uint32_t variant) {
    for (uint32_t i = type_field_count(l->worker, type, variant); i-- > 0;)
        if (needs_drop(l, type_field(l->worker, type, variant, i))) return true;
    return false;
}

// Whether a pattern on a consumed value leaves it whole, with something in it to destroy or to borrow from.
static bool keeps_whole(Lowerer *l, const Pattern *pattern) {
    switch (pattern->kind) {
    case PATTERN_BIND: return pattern->bind.mode != BIND_VALUE;
    case PATTERN_VARIANT: return !pattern->parts.len && variant_needs_drop(l, pattern->type, pattern->variant);
    case PATTERN_OR: return false;
    case PATTERN_DEREF: return is_mutable_reference(pattern->type);
    case PATTERN_FIELDS:
        return pattern->type->kind == TYPE_ADT && needs_drop(l, pattern->type) &&
               !(pattern_traits(l, pattern) & PATTERN_CONSUMES);
    default: return needs_drop(l, pattern->type);
    }
}

static void bind_parts(Lowerer *l, const Pattern *pattern, PlaceId place, Bind bind) {
    if (bind.how.consumes && keeps_whole(l, pattern)) {
        PlaceId kept = nir_temporary(&l->b, pattern->type);
        nir_emit1(&l->b, OP_USE, kept, nir_move(&l->b, place))->flags = INST_DESTRUCTURE;
        cleanup_add(l, kept, bind.how.lasting);
        place = kept;
        bind.how.consumes = false;
    }
    if (pattern->kind == PATTERN_DEREF || pattern->kind == PATTERN_OWNED) bind.how.consumes = false;
    if (pattern->kind == PATTERN_BIND) {
        bind_variable(l, pattern, place, bind);
    } else if (pattern->kind == PATTERN_OR) {
        if (pattern_traits(l, pattern) & PATTERN_BINDS || (bind.how.consumes && needs_drop(l, pattern->type)))
            bind_alternatives(l, pattern, place, bind);
    } else if (has_parts(pattern)) {
        for (uint32_t i = 0; i < pattern->parts.len; i++)
            if (pattern->parts.at[i]->kind != PATTERN_ANY || bind.how.consumes)
                bind_parts(l, pattern->parts.at[i], part_place(l, pattern, place, i), bind);
    }
}

void pattern_bind(Lowerer *l, const Pattern *pattern, PlaceId place, Binding binding) {
    Span scrutinee = l->b.span;
    bind_parts(l, pattern, place, (Bind){binding, false});
    l->b.span = scrutinee;
    if (binding.consumes) nir_emit_on(&l->b, OP_FORGET, 0, place);
}

// Whether a value that the pattern does not match has nothing to destroy.
static bool fails_only_when_empty(Lowerer *l, const Pattern *pattern) {
    if (pattern->kind != PATTERN_VARIANT || type_variant_count(l->worker, pattern->type) != 2) return false;
    for (uint32_t i = 0; i < pattern->parts.len; i++)
        if (pattern_traits(l, pattern->parts.at[i]) & PATTERN_CHECKS) return false;
    return !variant_needs_drop(l, pattern->type, 1 - pattern->variant);
}

// The checks on linear values and guards must see that a failed test leaves nothing behind.
static void test_and_forget(Lowerer *l, const Pattern *pattern, PlaceId place, Test *test) {
    nir_if(&l->b, emit_is_variant(l, place, pattern->variant), true);
    nir_emit_on(&l->b, OP_FORGET, 0, place);
    nir_goto(&l->b, test_fail_label(l, test));
    nir_emit0(&l->b, OP_END);
    test->checks++;
}

PlaceId pattern_try(Lowerer *l, const Pattern *pattern, const Expr *scrutinee, unsigned traits, Test *test) {
    bool consumes = traits & PATTERN_CONSUMES;
    PlaceId place =
        consumes ? lower_temporary(l, scrutinee) : lower_place(l, scrutinee, traits & PATTERN_MUTATES, GLANCE_NOTHING);
    locate(l, scrutinee);
    if (!(traits & PATTERN_CHECKS)) {
        if (!consumes) nir_emit_on(&l->b, OP_TOUCH, 0, place);
        return place;
    }
    bool leaves_nothing = consumes && fails_only_when_empty(l, pattern);
    if (consumes && !leaves_nothing) cleanup_add(l, place, false);
    if (leaves_nothing && (type_is_linear(l->worker, pattern->type) || type_may_own_guard(l->worker, pattern->type)))
        test_and_forget(l, pattern, place, test);
    else
        pattern_test(l, pattern, place, test);
    return place;
}
