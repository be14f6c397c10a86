// The verifier: first the shape of the lists, then the types of each instruction.
#include "nir/verify.h"

#include "nir/flow.h"
#include "nir/print.h"

#include <stdio.h>

enum { ANY_COUNT = 255 };
enum { LOWERED = 1 << STAGE_LOWERED, ELABORATED = 1 << STAGE_ELABORATED, ALWAYS = 7 };
typedef enum { DEST_NONE, DEST_NEEDED, DEST_OPTIONAL } DestRule;

typedef struct {
    uint8_t operands;
    bool names_place; // its first operand is an OPERAND_PLACE
    DestRule dest;
    uint8_t stages;
} Shape;

static Shape op_shape(Op op) {
    switch (op) {
    case OP_NOP: return (Shape){ANY_COUNT, false, DEST_OPTIONAL, ALWAYS};
    case OP_USE:
    case OP_UNARY:
    case OP_CAST:
    case OP_REPEAT: return (Shape){1, false, DEST_NEEDED, ALWAYS};
    case OP_BINARY: return (Shape){2, false, DEST_NEEDED, ALWAYS};
    case OP_BORROW:
    case OP_LENGTH:
    case OP_IS_VARIANT: return (Shape){1, true, DEST_NEEDED, ALWAYS};
    case OP_SLICE: return (Shape){3, true, DEST_NEEDED, ALWAYS};
    case OP_AGGREGATE: return (Shape){ANY_COUNT, false, DEST_NEEDED, ALWAYS};
    case OP_CALL:
    case OP_CALL_VALUE: return (Shape){ANY_COUNT, false, DEST_OPTIONAL, ALWAYS};
    case OP_CHECK_INDEX: return (Shape){2, false, DEST_NONE, ALWAYS};
    case OP_DROP:
    case OP_PLACED: return (Shape){1, true, DEST_NONE, LOWERED | ELABORATED};
    case OP_FREE: return (Shape){1, true, DEST_NONE, ELABORATED};
    case OP_FORGET:
    case OP_TOUCH: return (Shape){1, true, DEST_NONE, LOWERED};
    case OP_DECLARE:
    case OP_RETIRE: return (Shape){1, true, DEST_NONE, ALWAYS};
    case OP_IF: return (Shape){1, false, DEST_NONE, ALWAYS};
    case OP_BLOCK:
    case OP_ELSE:
    case OP_LOOP:
    case OP_END:
    case OP_LABEL:
    case OP_GOTO:
    case OP_RETURN:
    case OP_PANIC:
    case OP_UNREACHABLE: return (Shape){0, false, DEST_NONE, ALWAYS};
    }
    UNREACHABLE();
}

typedef struct {
    Worker *worker;
    const Body *body;
    Stage stage;
} Verifier;

// Each check below gives what is wrong, or NULL.
#define REQUIRE(condition, fault)       \
    do {                                \
        if (!(condition)) return fault; \
    } while (0)

static const char *check_place(const Verifier *v, PlaceId id) {
    const Body *body = v->body;
    const Place *place = &body->places.at[id];
    REQUIRE(place->type, "has no type");
    REQUIRE(!(place->type->contains & (TYPE_HAS_ERROR | TYPE_HAS_UNKNOWN)), "has an unfinished type");
    REQUIRE(v->stage != STAGE_CONCRETE || !(place->type->contains & TYPE_HAS_PARAM), "has a generic type");
    REQUIRE(place->parent < body->places.len && (place->parent != 0) == (place->kind > PLACE_CONST),
            "has a bad parent");
    REQUIRE(place->root == (place->parent ? body->places.at[place->parent].root : id), "has a bad root");
    if (place->kind == PLACE_LOCAL || place->kind == PLACE_INDEX)
        REQUIRE(place->index < body->locals.len, "names no local");
    if (place->kind == PLACE_STATIC || place->kind == PLACE_CONST)
        REQUIRE(place->index < body->items.len, "names no item");
    return NULL;
}

static const char *check_shape(const Verifier *v, const Inst *inst) {
    const Body *body = v->body;
    Shape shape = op_shape(inst->op);
    if (inst->op == OP_NOP) return NULL;
    REQUIRE(shape.stages >> v->stage & 1, "does not belong to this stage");
    REQUIRE(shape.operands == ANY_COUNT || shape.operands == inst->operand_count, "has the wrong number of operands");
    REQUIRE(inst->first_operand + inst->operand_count <= body->operands.len, "has operands out of range");
    REQUIRE(inst->dest < body->places.len, "has a destination out of range");
    REQUIRE(shape.dest == DEST_OPTIONAL || (shape.dest == DEST_NEEDED) == (inst->dest != 0), "has a wrong destination");
    for (uint32_t i = 0; i < inst->operand_count; i++) {
        Operand operand = inst_operands(body, inst)[i];
        REQUIRE((operand.kind == OPERAND_PLACE) == (shape.names_place && i == 0), "has the wrong kind of operand");
        if (operand.kind == OPERAND_LITERAL)
            REQUIRE(operand.index < body->literals.len, "names no literal");
        else
            REQUIRE(operand.index && operand.index < body->places.len, "names no place");
    }
    if (inst->op == OP_LABEL || inst->op == OP_GOTO) REQUIRE(inst->detail < body->label_count, "names no label");
    if (inst->op == OP_CALL) REQUIRE(inst->detail < body->items.len, "names no item");
    if (inst->op == OP_CALL_VALUE) REQUIRE(inst->operand_count, "has no callee");
    return NULL;
}

static bool is_address(const Type *type) { return type->kind == TYPE_REF || type->kind == TYPE_POINTER; }

// Whether a value of type `from` may be stored as a `to`. Once concrete, only the representation matters.
static bool fits(const Verifier *v, const Type *from, const Type *to) {
    if (from == to || from->kind == TYPE_NEVER) return true;
    if (v->stage == STAGE_CONCRETE && is_address(from) && is_address(to)) return true;
    if (from->kind != to->kind || from->args.len != to->args.len || from->args.len == 0) return false;
    // Function types that differ only in their binders and effects are for the borrow checker to relate.
    if (from->kind != TYPE_FN && (from->flags != to->flags || from->decl != to->decl)) return false;
    for (uint32_t i = 0; i < from->args.len; i++)
        if (!fits(v, from->args.at[i], to->args.at[i])) return false;
    return true;
}

static const Type *input(const Verifier *v, const Inst *inst, uint32_t i) {
    return operand_type(v->body, inst_operands(v->body, inst)[i]);
}

static const char *check_aggregate(const Verifier *v, const Inst *inst, const Type *type) {
    bool is_array = type->kind == TYPE_ARRAY;
    uint64_t count = is_array ? type->args.at[1]->value : type_field_count(v->worker, type, inst->detail);
    REQUIRE(count == inst->operand_count, "has the wrong number of parts");
    for (uint32_t i = 0; i < inst->operand_count; i++) {
        const Type *part = is_array ? type->args.at[0] : type_field(v->worker, type, inst->detail, i);
        REQUIRE(fits(v, input(v, inst, i), part), "has a part of the wrong type");
    }
    return NULL;
}

static const char *check_call(const Verifier *v, const Inst *inst, const Type *result) {
    const Item *item = &v->body->items.at[inst->detail];
    if (v->stage == STAGE_CONCRETE) return item->instance ? NULL : "calls no instance";
    const Decl *decl = item->ref.decl;
    REQUIRE(item->ref.args.len == decl->generics.params.len, "has the wrong number of type arguments");
    uint32_t count = decl->function.params.len;
    REQUIRE(inst->operand_count == count || (DECL_IS(decl, VARIADIC) && inst->operand_count > count),
            "has the wrong number of arguments");
    Program *program = v->worker->program;
    for (uint32_t i = 0; i < count; i++) {
        const Type *param = type_substitute(program, decl->function.params.at[i].type.type, item->ref.args);
        REQUIRE(fits(v, input(v, inst, i), param), "has an argument of the wrong type");
    }
    REQUIRE(!result || fits(v, type_substitute(program, decl->function.result.type, item->ref.args), result),
            "has a result of the wrong type");
    return NULL;
}

static const char *check_borrow(const Verifier *v, const Type *place, const Type *result) {
    REQUIRE(is_address(result), "does not give a reference");
    const Type *referent = result->args.at[0];
    if (place->kind == TYPE_ARRAY && referent->kind == TYPE_ELEMENTS)
        return fits(v, place->args.at[0], referent->args.at[0]) ? NULL : "views elements of another type";
    return v->stage == STAGE_CONCRETE || fits(v, place, referent) ? NULL : "refers to another type";
}

static const char *check_types(const Verifier *v, const Inst *inst) {
    Op op = inst->op;
    if (op == OP_NOP) return NULL;
    const Type *result = inst->dest ? place_type(v->body, inst->dest) : NULL;
    if (op == OP_CALL) return check_call(v, inst, result);
    if (op == OP_AGGREGATE && result) return check_aggregate(v, inst, result);
    if (inst->operand_count == 0) return NULL;
    const Type *first = input(v, inst, 0);
    if (op == OP_IF) REQUIRE(first->kind == TYPE_BOOL || first->kind == TYPE_NEVER, "does not test a `bool`");
    if (op == OP_CHECK_INDEX || op == OP_SLICE)
        for (uint32_t i = op == OP_SLICE; i < inst->operand_count; i++)
            REQUIRE(input(v, inst, i)->kind == TYPE_USIZE, "has a position that is not a `usize`");
    if (op == OP_DECLARE || op == OP_RETIRE)
        REQUIRE(v->body->places.at[inst_operands(v->body, inst)->index].kind == PLACE_LOCAL, "does not name a local");
    if (!result) return NULL;
    if (op == OP_USE || op == OP_UNARY) REQUIRE(fits(v, first, result), "changes the type");
    if (op == OP_BORROW || op == OP_SLICE) return check_borrow(v, first, result);
    if (op == OP_LENGTH) REQUIRE(first->kind == TYPE_ARRAY || type_is_sequence(first), "measures no sequence");
    if (op == OP_IS_VARIANT) REQUIRE(inst->detail < type_variant_count(v->worker, first), "names no variant");
    if (op == OP_REPEAT)
        REQUIRE(result->kind == TYPE_ARRAY && fits(v, first, result->args.at[0]), "makes a wrong array");
    if (op == OP_BINARY) {
        bool shifts = inst->kind == BINARY_SHIFT_LEFT || inst->kind == BINARY_SHIFT_RIGHT;
        REQUIRE(shifts || fits(v, input(v, inst, 1), first), "has operands of two types");
        REQUIRE(inst->kind >= BINARY_EQUAL ? result->kind == TYPE_BOOL : fits(v, first, result),
                "has a result of the wrong type");
    }
    return NULL;
}

static const char *check_nesting(const Verifier *v, uint32_t *at) {
    const Body *body = v->body;
    Arena *arena = v->worker->scratch;
    VEC(Op) open = {0};
    bool *defined = ARENA_ARRAY(arena, bool, body->label_count);
    for (*at = 0; *at < body->insts.len; ++*at) {
        const Inst *inst = &body->insts.at[*at];
        Op op = inst->op;
        if (op == OP_ELSE) REQUIRE(open.len && VEC_POP(&open) == OP_IF, "follows no `if`");
        if (op == OP_END) REQUIRE(open.len--, "closes nothing");
        if (op == OP_BLOCK || op == OP_IF || op == OP_ELSE || op == OP_LOOP) VEC_PUSH(arena, &open, op);
        if (op != OP_LABEL) continue;
        REQUIRE(!defined[inst->detail], "repeats a label");
        defined[inst->detail] = true;
    }
    REQUIRE(open.len == 0, "is reached with a construct open");
    for (*at = 0; *at < body->insts.len; ++*at)
        if (body->insts.at[*at].op == OP_GOTO) REQUIRE(defined[body->insts.at[*at].detail], "jumps to no label");

    REQUIRE(body->insts.len, "is missing");
    Flow flow = flow_compute(arena, body);
    const BasicBlock *last = &flow.blocks[flow.block_count - 1];
    Op op = VEC_LAST(&body->insts).op;
    REQUIRE(last->rank == FLOW_NONE || last->successor_count || op == OP_RETURN || op == OP_PANIC ||
                op == OP_UNREACHABLE,
            "lies past the end, and is reached");
    return NULL;
}

static const char *find_fault(const Verifier *v) {
    const Body *body = v->body;
    Arena *arena = v->worker->scratch;
    const char *fault;
    uint32_t at;
    for (at = 1; at < body->places.len; at++)
        if ((fault = check_place(v, at))) return arena_printf(arena, "place %u %s", at, fault);
    for (at = 0; at < body->insts.len; at++) {
        fault = check_shape(v, &body->insts.at[at]);
        if (!fault) fault = check_types(v, &body->insts.at[at]);
        if (fault) return arena_printf(arena, "instruction %u %s", at, fault);
    }
    if ((fault = check_nesting(v, &at))) return arena_printf(arena, "instruction %u %s", at, fault);
    for (at = 0; at < body->held.len; at++)
        if (body->held.at[at].inst >= body->insts.len || (at && body->held.at[at].inst < body->held.at[at - 1].inst))
            return arena_printf(arena, "held place %u is out of order", at);
    return NULL;
}

const char *nir_verify(Worker *worker, const Body *body, Stage stage) {
    static const char *const stage_names[] = {"lowered", "elaborated", "concrete"};
    const char *fault = find_fault(&(Verifier){worker, body, stage});
    if (!fault) return NULL;
    Text text = {0};
    text_printf(&text, "invalid %s NIR: %s\n", stage_names[stage], fault);
    nir_print(&text, worker, body);
    return text_finish(&text, worker->scratch).at;
}

void nir_assert_valid(Worker *worker, const Body *body, Stage stage) {
#ifdef NDEBUG
    (void)worker, (void)body, (void)stage;
#else
    ArenaMark mark = arena_mark(worker->scratch);
    const char *fault = nir_verify(worker, body, stage);
    if (fault) fputs(fault, stderr);
    assert(!fault);
    arena_rewind(worker->scratch, mark);
#endif
}
