// Removes the checks that cannot fail, in one walk down the body. The term of a view is its length.
#include "opt/arithmetic.h"
#include "opt/tracking.h"
#include "types/layout.h"

// What is known at a point; NULL `slots` means that nothing reaches it.
typedef struct {
    Term *slots;
    const Fact *known;
} State;

// A `bool` that is `a op b`.
typedef struct {
    BinaryOp op;
    Term a, b;
} Comparison;

typedef struct {
    Op op;
    State other; // of an IF: where its condition fails, and after its ELSE, the end of its first branch
} Construct;

typedef struct {
    Optimiser *o;
    const Program *program;
    Tracking tracking;
    Facts facts;
    Term *slots;              // as in State, with `facts.known`
    Term *constants;          // by place: of a constant, or a local that is written once
    Comparison **comparisons; // by local
    State *at_label;
    VEC(Construct) open;
    uint32_t next_loop;
} Ranger;

// No machine addresses more than 2^57 bytes.
static int64_t longest_length(const Ranger *r) {
    return r->program->options.target.pointer_bits == 64 ? (int64_t)1 << 57 : UINT32_MAX;
}

static const Type *usize_type(const Ranger *r) { return type_primitive(r->program, TYPE_USIZE); }

static Interval whole_range(const Ranger *r, const Type *type) {
    if (type->kind != TYPE_REF) return interval_of_type(r->program, type);
    const Type *sequence = type->args.at[0];
    bool fills_memory = sequence->kind == TYPE_CHARS || layout_of(r->o->worker, sequence->args.at[0])->size;
    return fills_memory ? (Interval){0, longest_length(r)} : interval_of_type(r->program, usize_type(r));
}

static Term fresh_in(Ranger *r, const Type *type, Interval range) {
    return term_fresh(&r->facts, type->kind == TYPE_REF ? usize_type(r) : type, range);
}

static Term unknown(Ranger *r, const Type *type) { return fresh_in(r, type, whole_range(r, type)); }

static Term value_term(Ranger *r, const Value *value, const Type *type) {
    if (value && value->kind == VALUE_TEXT) return term_constant(&r->facts, (int64_t)value->text.len);
    if (!value || value->kind != VALUE_INT) return unknown(r, type);
    if (!type_is_signed(type) && value->bits > INT64_MAX) return fresh_in(r, type, (Interval){BOUND_LIMIT, NO_HIGH});
    return term_constant(&r->facts, (int64_t)value->bits);
}

static Term place_term(Ranger *r, PlaceId id) {
    Optimiser *o = r->o;
    const Place *place = place_of(o, id);
    uint32_t slot = r->tracking.slot_of[id];
    bool is_fixed = place->kind == PLACE_CONST || is_constant_local(o, id);
    Term *term = slot ? &r->slots[slot - 1] : is_fixed ? &r->constants[id] : NULL;
    if (term && term->quantity) return *term;
    const Value *value = place->kind == PLACE_CONST
                             ? r->program->requests.value(o->worker, o->body->items.at[place->index].ref, SPAN_NONE)
                             : NULL;
    Term made = value_term(r, value, place->type);
    return term ? *term = made : made;
}

static Term operand_term(Ranger *r, Operand operand) {
    if (operand.kind != OPERAND_LITERAL) return place_term(r, operand.index);
    const Value *value = &r->o->body->literals.at[operand.index];
    return value_term(r, value, value->type);
}

static Number number_at(Ranger *r, const Inst *inst, uint32_t index) {
    Operand operand = operand_of(r->o, inst, index);
    Term term = operand_term(r, operand);
    if (term.quantity == QUANTITY_ZERO) return (Number){term, {term.offset, term.offset}};
    return (Number){term,
                    interval_meet(term_range(&r->facts, term), whole_range(r, operand_type(r->o->body, operand)))};
}

static Term length_of(Ranger *r, PlaceId sequence) {
    const Place *place = place_of(r->o, sequence);
    if (place->type->kind == TYPE_ARRAY) return term_constant(&r->facts, (int64_t)place->type->args.at[1]->value);
    return type_is_view(place_of(r->o, place->parent)->type) ? place_term(r, place->parent) : unknown(r, usize_type(r));
}

static State state_save(Ranger *r) {
    if (!r->slots) return (State){0};
    return (State){arena_copy(r->o->arena, r->slots, (r->tracking.count + 1) * sizeof(Term)), r->facts.known};
}

static void state_enter(Ranger *r, State state) {
    r->slots = state.slots;
    r->facts.known = state.known;
}

static State state_leave(Ranger *r) {
    State state = {r->slots, r->facts.known};
    r->slots = NULL;
    return state;
}

// Whether, at the end of a path, its term for the slot is at most `bound`.
static bool path_proves(Ranger *r, State path, uint32_t slot, Term bound) {
    r->facts.known = path.known;
    return facts_prove(&r->facts, path.slots[slot], bound, 0);
}

static Interval range_in(Ranger *r, State path, uint32_t slot) {
    r->facts.known = path.known;
    return term_range(&r->facts, path.slots[slot]);
}

// A term that is one of two. If each path chose the lesser, the result is at most both, which `*known` learns.
static Term slot_merge(Ranger *r, State a, State b, uint32_t slot, const Fact **known) {
    const Type *type = place_of(r->o, r->tracking.places[slot])->type;
    Interval range = interval_join(range_in(r, a, slot), range_in(r, b, slot));
    Term merged = fresh_in(r, type, interval_meet(range, whole_range(r, type)));
    for (int side = 0; side < 2; side++) {
        Term bound = (side ? b : a).slots[slot];
        if (bound.quantity == QUANTITY_ZERO || !path_proves(r, side ? a : b, slot, bound)) continue;
        r->facts.known = *known;
        facts_assume(&r->facts, merged, bound, 0);
        *known = r->facts.known;
    }
    return merged;
}

// Uses up both. `facts.known` is left unspecified.
static State state_merge(Ranger *r, State a, State b) {
    if (!a.slots || !b.slots) return a.slots ? a : b;
    const Fact *known = facts_in_common(a.known, b.known);
    for (uint32_t slot = 0; slot < r->tracking.count; slot++) {
        if (term_equal(a.slots[slot], b.slots[slot])) continue;
        bool are_set = a.slots[slot].quantity && b.slots[slot].quantity;
        a.slots[slot] = are_set ? slot_merge(r, a, b, slot, &known) : (Term){0};
    }
    return (State){a.slots, known};
}

static void assume(Ranger *r, const Comparison *test, bool holds) {
    Facts *facts = &r->facts;
    BinaryOp op = holds ? test->op : opposite_comparison(test->op);
    if (op == BINARY_NOT_EQUAL && facts_prove(facts, test->b, test->a, 0))
        op = BINARY_GREATER;
    else if (op == BINARY_NOT_EQUAL && facts_prove(facts, test->a, test->b, 0))
        op = BINARY_LESS;
    if (op == BINARY_EQUAL || op == BINARY_LESS || op == BINARY_LESS_EQUAL)
        facts_assume(facts, test->a, test->b, -(op == BINARY_LESS));
    if (op == BINARY_EQUAL || op == BINARY_GREATER || op == BINARY_GREATER_EQUAL)
        facts_assume(facts, test->b, test->a, -(op == BINARY_GREATER));
}

static Comparison *comparison_of(const Ranger *r, Operand operand) {
    if (operand.kind == OPERAND_LITERAL || !is_constant_local(r->o, operand.index)) return NULL;
    return r->comparisons[place_of(r->o, operand.index)->index];
}

static void enter_if(Ranger *r, const Inst *inst) {
    const Comparison *test = r->slots ? comparison_of(r, operand_of(r->o, inst, 0)) : NULL;
    const Fact *before = r->facts.known;
    bool negated = inst->flags & INST_NEGATED;
    if (test) assume(r, test, negated);
    VEC_PUSH(r->o->arena, &r->open, (Construct){OP_IF, state_save(r)});
    r->facts.known = before;
    if (test) assume(r, test, !negated);
}

// A 64-bit counter that starts small and steps by one cannot get far in any machine's lifetime.
static Term loop_variable(Ranger *r, const LoopEffect *effect, uint32_t slot) {
    const Type *type = place_of(r->o, r->tracking.places[slot])->type;
    Term start = r->slots[slot];
    if (!start.quantity) return start;
    Interval first = interval_meet(term_range(&r->facts, start), whole_range(r, type)), range = whole_range(r, type);
    bool rises = effect->may_rise >> slot & 1, falls = effect->may_fall >> slot & 1;
    if (!(effect->may_leap >> slot & 1))
        range = interval_meet(range, interval_add(first, (Interval){-BOUND_LIMIT / 2, BOUND_LIMIT / 2}));
    if (!(effect->may_escape >> slot & 1))
        range = interval_meet(range, interval_join(first, r->tracking.confines[slot]));
    if (!falls) range.low = first.low;
    if (!rises) range.high = first.high;
    Term term = fresh_in(r, type, range);
    if (!rises) r->facts.quantities.at[term.quantity].at_most = start;
    if (!falls && start.quantity != QUANTITY_ZERO) facts_assume(&r->facts, start, term, 0);
    return term;
}

static void enter_loop(Ranger *r) {
    const LoopEffect *effect = &r->tracking.loops[r->next_loop++];
    for (uint32_t slot = 0; r->slots && slot < r->tracking.count; slot++)
        if (effect->written >> slot & 1) r->slots[slot] = loop_variable(r, effect, slot);
    VEC_PUSH(r->o->arena, &r->open, (Construct){.op = OP_LOOP});
}

static void enter_label(Ranger *r, uint32_t label) {
    if (r->tracking.jumped_back[label])
        state_enter(r, (State){ARENA_ARRAY(r->o->arena, Term, r->tracking.count + 1), NULL});
    else
        state_enter(r, state_merge(r, state_leave(r), r->at_label[label]));
}

static void follow_control(Ranger *r, const Inst *inst) {
    switch (inst->op) {
    case OP_BLOCK: VEC_PUSH(r->o->arena, &r->open, (Construct){.op = OP_BLOCK}); return;
    case OP_IF: enter_if(r, inst); return;
    case OP_LOOP: enter_loop(r); return;
    case OP_LABEL: enter_label(r, inst->detail); return;
    case OP_ELSE: {
        State other = VEC_LAST(&r->open).other;
        VEC_LAST(&r->open).other = state_leave(r);
        state_enter(r, other);
        return;
    }
    case OP_END: {
        Construct construct = VEC_POP(&r->open);
        State inside = state_leave(r);
        if (construct.op != OP_LOOP) state_enter(r, state_merge(r, inside, construct.other));
        return;
    }
    case OP_GOTO: r->at_label[inst->detail] = state_merge(r, state_leave(r), r->at_label[inst->detail]); return;
    default: state_leave(r);
    }
}

static void drop_overflow_check(Ranger *r, Inst *inst) {
    if (r->o->options->no_oce || !may_panic(r->o->body, inst)) return;
    inst->flags |= INST_UNCHECKED;
    remark(r->o, TOPIC_OVERFLOW, inst, "overflow check removed", "the operands' ranges rule it out");
}

static void check_index(Ranger *r, Inst *inst) {
    Term index = operand_term(r, operand_of(r->o, inst, 0)), length = operand_term(r, operand_of(r->o, inst, 1));
    if (!facts_prove(&r->facts, index, length, -1)) {
        facts_assume(&r->facts, index, length, -1);
    } else if (!r->o->options->no_bce) {
        remark(r->o, TOPIC_BOUNDS, inst, "bounds check removed", "the index is known to be below the length");
        remove_inst(r->o, inst);
    }
}

static Term slice(Ranger *r, Inst *inst) {
    PlaceId sequence = operand_of(r->o, inst, 0).index;
    Term length = length_of(r, sequence);
    Number low = number_at(r, inst, 1), high = number_at(r, inst, 2);
    bool is_inside = facts_prove(&r->facts, low.term, high.term, 0) && facts_prove(&r->facts, high.term, length, 0);
    if (!is_inside) {
        facts_assume(&r->facts, low.term, high.term, 0);
        facts_assume(&r->facts, high.term, length, 0);
    } else if (place_of(r->o, sequence)->type->kind != TYPE_CHARS && !r->o->options->no_bce) {
        inst->flags |= INST_UNCHECKED;
        remark(r->o, TOPIC_BOUNDS, inst, "bounds check removed", "the range is known to lie within the length");
    }
    if (low.term.quantity == high.term.quantity) return term_constant(&r->facts, high.term.offset - low.term.offset);
    high = number_at(r, inst, 2);
    return arithmetic_binary(&r->facts, r->program, usize_type(r), BINARY_SUBTRACT, true, high, low).term;
}

static uint32_t bit_length(int64_t natural) {
    uint32_t length = 0;
    for (; natural >> 8; natural >>= 8) length += 8;
    for (; natural; natural >>= 1) length++;
    return length;
}

// Removes the exit at `inst` if the step that it guards cannot overflow.
static void review_step(Ranger *r, Inst *inst) {
    const Inst *bump = inst + 3;
    if (inst[2].op != OP_END || bump->op != OP_BINARY || r->o->options->no_oce) return;
    Number a = number_at(r, bump, 0), b = number_at(r, bump, 1);
    if (!arithmetic_binary(&r->facts, r->program, place_of(r->o, bump->dest)->type, bump->kind, false, a, b)
             .cannot_fail)
        return;
    for (; inst < bump; inst++) remove_inst(r->o, inst);
}

static bool fits_u32(Number number) { return number.range.low >= 0 && number.range.high <= UINT32_MAX; }

static Term binary(Ranger *r, Inst *inst, BinaryOp op, const Type *type) {
    bool is_checked = inst->op == OP_BINARY;
    Number a = number_at(r, inst, 0), b = number_at(r, inst, 1);
    Outcome outcome = arithmetic_binary(&r->facts, r->program, type, op, is_checked, a, b);
    if (is_checked && outcome.cannot_fail) drop_overflow_check(r, inst);
    if (is_checked && interval_reach(b.range) <= UINT32_MAX) inst->detail = 1 + bit_length(interval_reach(b.range));
    if ((op == BINARY_DIVIDE || op == BINARY_REMAINDER) && type_bit_width(r->program, type) == 64 && fits_u32(a) &&
        fits_u32(b))
        inst->detail = DETAIL_NARROW;
    return is_checked || outcome.cannot_fail ? outcome.term : (Term){0};
}

static Term convert(Ranger *r, const Inst *inst, const Type *to, bool is_exact) {
    const Type *from = operand_type(r->o->body, operand_of(r->o, inst, 0));
    if (from->kind == TYPE_BOOL) return fresh_in(r, to, (Interval){0, 1});
    if (!type_is_integer(from)) return (Term){0};
    Number value = number_at(r, inst, 0);
    bool widens_natural = value.range.low >= 0 && !type_is_signed(to) &&
                          type_bit_width(r->program, to) >= type_bit_width(r->program, from);
    if (!is_exact && !widens_natural && !arithmetic_fits(r->program, to, value.range)) return (Term){0};
    // The term may reach outside the narrower type, though the value cannot.
    Interval loose = term_range(&r->facts, value.term);
    return loose.low == value.range.low && loose.high == value.range.high ? value.term : fresh_in(r, to, value.range);
}

static Term bounded_length(Ranger *r, Term length, int64_t longest) {
    if (term_range(&r->facts, length).high > longest)
        facts_assume(&r->facts, length, (Term){QUANTITY_ZERO, 0}, longest);
    return length;
}

static Term intrinsic(Ranger *r, Inst *inst, const Type *type) {
    switch (intrinsic_of(r->o->body, inst)) {
    case INTRINSIC_TRUNCATE: return convert(r, inst, type, false);
    case INTRINSIC_WRAPPING_ADD: return binary(r, inst, BINARY_ADD, type);
    case INTRINSIC_WRAPPING_SUB: return binary(r, inst, BINARY_SUBTRACT, type);
    case INTRINSIC_WRAPPING_MUL: return binary(r, inst, BINARY_MULTIPLY, type);
    case INTRINSIC_COUNT_ONES:
    case INTRINSIC_LEADING_ZEROS:
    case INTRINSIC_TRAILING_ZEROS:
        return fresh_in(r, type,
                        (Interval){0, type_bit_width(r->program, operand_type(r->o->body, operand_of(r->o, inst, 0)))});
    case INTRINSIC_VIEW_FROM_RAW: {
        Term length = operand_term(r, operand_of(r->o, inst, 1));
        int64_t longest = whole_range(r, type).high;
        return longest == NO_HIGH || !(inst->flags & INST_LIBRARY) ? length : bounded_length(r, length, longest);
    }
    default: return (Term){0};
    }
}

// The term of an integer or view that the instruction makes; it may be unset.
static Term evaluate(Ranger *r, Inst *inst, const Type *type) {
    Optimiser *o = r->o;
    switch (inst->op) {
    case OP_USE: {
        if (!is_tracked_type(operand_type(o->body, operand_of(o, inst, 0)))) return (Term){0};
        Term term = operand_term(r, operand_of(o, inst, 0));
        return inst->flags & INST_COUNTS ? bounded_length(r, term, longest_length(r)) : term;
    }
    case OP_BINARY: return binary(r, inst, inst->kind, type);
    case OP_UNARY: {
        Interval range = interval_negate(number_at(r, inst, 0).range);
        if (inst->kind != UNARY_NEGATE) return (Term){0};
        if (arithmetic_fits(r->program, type, range)) drop_overflow_check(r, inst);
        return fresh_in(r, type, interval_meet(range, whole_range(r, type)));
    }
    case OP_CAST: return inst->kind == CAST_NUMBER ? convert(r, inst, type, true) : (Term){0};
    case OP_BORROW:
    case OP_LENGTH: return length_of(r, operand_of(o, inst, 0).index);
    case OP_SLICE: return slice(r, inst);
    case OP_CALL: return intrinsic(r, inst, type);
    default: return (Term){0};
    }
}

static void note_condition(Ranger *r, const Inst *inst) {
    Optimiser *o = r->o;
    Comparison **slot = &r->comparisons[place_of(o, inst->dest)->index];
    if (inst->op == OP_USE || intrinsic_of(o->body, inst) == INTRINSIC_UNLIKELY) {
        *slot = comparison_of(r, operand_of(o, inst, 0));
    } else if (inst->op == OP_BINARY && type_is_integer(operand_type(o->body, operand_of(o, inst, 0)))) {
        Term a = operand_term(r, operand_of(o, inst, 0)), b = operand_term(r, operand_of(o, inst, 1));
        *slot = ARENA_NEW(o->arena, Comparison);
        **slot = (Comparison){inst->kind, a, b};
    }
}

// A literal never overlaps its operands, so their terms still stand once it is written.
static void note_fields(Ranger *r, const Inst *literal) {
    Optimiser *o = r->o;
    for (PlaceId id = place_of(o, literal->dest)->first_child; id; id = place_of(o, id)->next_sibling) {
        const Place *field = place_of(o, id);
        if (field->kind != PLACE_FIELD || !r->tracking.slot_of[id]) continue;
        Operand value = operand_of(o, literal, field->index);
        if (operand_type(o->body, value) == field->type) r->slots[r->tracking.slot_of[id] - 1] = operand_term(r, value);
    }
}

static void step(Ranger *r, Inst *inst, Slots changes) {
    Optimiser *o = r->o;
    if (inst->op == OP_CHECK_INDEX) check_index(r, inst);
    const Type *type = inst->dest ? place_of(o, inst->dest)->type : NULL;
    Term term = type && is_tracked_type(type) ? evaluate(r, inst, type) : (Term){0};
    if (type && type->kind == TYPE_BOOL && is_constant_local(o, inst->dest)) note_condition(r, inst);
    for (uint32_t slot = 0; changes; slot++, changes >>= 1)
        if (changes & 1) r->slots[slot] = (Term){0};
    if (inst->op == OP_AGGREGATE) note_fields(r, inst);
    if (!term.quantity) return;
    if (r->tracking.slot_of[inst->dest])
        r->slots[r->tracking.slot_of[inst->dest] - 1] = term;
    else
        r->constants[inst->dest] = term;
}

static bool has_checks(const Body *body) {
    for (uint32_t i = 0; i < body->insts.len; i++)
        if (body->insts.at[i].flags & INST_SPARES_STEP || may_panic(body, &body->insts.at[i])) return true;
    return false;
}

void remove_checks(Optimiser *o) {
    Body *body = o->body;
    if ((o->options->no_bce && o->options->no_oce) || !has_checks(body)) return;
    Ranger r = {.o = o, .program = o->worker->program, .tracking = tracking_compute(o), .facts = facts_begin(o->arena)};
    r.slots = ARENA_ARRAY(o->arena, Term, r.tracking.count + 1);
    r.constants = ARENA_ARRAY(o->arena, Term, body->places.len);
    r.comparisons = ARENA_ARRAY(o->arena, Comparison *, body->locals.len);
    r.at_label = ARENA_ARRAY(o->arena, State, body->label_count);
    for (uint32_t i = 0; i < body->insts.len; i++) {
        Inst *inst = inst_at(o, i);
        if (inst->flags & INST_SPARES_STEP && r.slots) review_step(&r, inst);
        if (inst->op >= OP_BLOCK)
            follow_control(&r, inst);
        else if (r.slots)
            step(&r, inst, r.tracking.changes[i]);
    }
}
