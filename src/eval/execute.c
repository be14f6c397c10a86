// The evaluator's main loop: frames, places and instructions.
#include "eval/machine.h"

// Where a place is. One in the frame gets an address only when it is borrowed.
typedef struct {
    bool in_frame;
    Word address; // the offset in the frame, if it is there
    Word extra;   // the length of a sequence, or the table of a `dyn`
} Spot;

enum { FEW_FRAMES = 64, STACK_LIMIT = 64 << 20 };

Frame *frame_push(Machine *machine, const Instance *instance) {
    Strand *strand = machine->strand;
    if (strand->depth >= machine->depth_limit)
        machine_fault(machine, FAULT_LIMIT, "it nests more than %u calls", machine->depth_limit);
    const Routine *routine = routine_of(machine, instance);
    // A few frames may be huge, as what the optimiser builds in place passes through them here.
    if (strand->depth > FEW_FRAMES && strand->frame_bytes > STACK_LIMIT)
        machine_fault(machine, FAULT_LIMIT, "its calls need more than %u MiB of stack", STACK_LIMIT >> 20);
    strand->frame_bytes += routine->stack_size;
    ArenaMark mark = arena_mark(&strand->stack);
    Frame *frame = ARENA_NEW(&strand->stack, Frame);
    *frame = (Frame){.caller = strand->top, .routine = routine, .is_entry = !strand->top, .mark = mark};
    frame->bytes = bytes_create(machine, &strand->stack, routine->frame_size);
    frame->local_blocks = ARENA_ARRAY(&strand->stack, Shadow, routine->body->locals.len);
    if (frame->caller && routine->body->decl && DECL_IS(routine->body->decl, TRACK_CALLER))
        frame->tracked_point = frame_point(frame->caller);
    strand->depth++;
    strand->top = frame;
    return frame;
}

Bytes frame_local(const Frame *frame, LocalId local) {
    return bytes_at(frame->bytes, frame->routine->places[frame->routine->body->locals.at[local].place].offset);
}

static void local_retire(Machine *machine, Frame *frame, LocalId local) {
    if (!frame->local_blocks[local]) return;
    block_kill(machine, block_find(machine, frame->local_blocks[local]));
    frame->local_blocks[local] = SHADOW_UNSET;
}

static Bytes distant_bytes(Machine *machine, Frame *frame, PlaceId id, bool writing);

static inline Bytes place_bytes(Machine *machine, Frame *frame, PlaceId id, bool writing) {
    const PlacePlan *plan = &frame->routine->places[id];
    return plan->in_frame ? bytes_at(frame->bytes, plan->offset) : distant_bytes(machine, frame, id, writing);
}

static Spot spot_through(Machine *machine, Bytes pointer, const Type *referent) {
    Spot spot = {.address = pointer_load(machine, pointer)};
    if (type_is_unsized(referent)) spot.extra = pointer_load(machine, second_word(machine, pointer));
    return spot;
}

static Spot place_spot(Machine *machine, Frame *frame, PlaceId id) {
    const Body *body = frame->routine->body;
    const Place *place = &body->places.at[id];
    const PlacePlan *plan = &frame->routine->places[id];
    if (plan->in_frame) return (Spot){.in_frame = true, .address.bits = plan->offset};
    Spot spot;
    switch ((PlaceKind)place->kind) {
    case PLACE_STATIC:
        return (Spot){.address = block_address(static_block(machine, body->items.at[place->index].ref.decl))};
    case PLACE_CONST:
        return (Spot){
            .address = block_address(constant_block(machine, item_value(machine, body->items.at[place->index].ref)))};
    case PLACE_FIELD:
    case PLACE_PAYLOAD:
        spot = place_spot(machine, frame, place->parent);
        spot.address.bits += plan->offset;
        return spot;
    case PLACE_DEREF:
    case PLACE_OWNED:
        return spot_through(machine, bytes_at(place_bytes(machine, frame, place->parent, false), plan->offset),
                            place->type);
    case PLACE_INDEX: {
        spot = place_spot(machine, frame, place->parent);
        const Type *whole = place_type(body, place->parent);
        uint64_t index = integer_load(machine, frame_local(frame, place->index), local_type(body, place->index));
        if (index >= (whole->kind == TYPE_ARRAY ? whole->args.at[1]->value : spot.extra.bits))
            machine_fault(machine, FAULT_UNDEFINED, "out-of-bounds access to element %llu", (unsigned long long)index);
        spot.address.bits += index * plan->size;
        return spot;
    }
    case PLACE_LOCAL: break;
    }
    UNREACHABLE();
}

static Bytes distant_bytes(Machine *machine, Frame *frame, PlaceId id, bool writing) {
    const PlacePlan *plan = &frame->routine->places[id];
    Spot spot = place_spot(machine, frame, id);
    if (spot.in_frame) return bytes_at(frame->bytes, spot.address.bits);
    uint32_t align = layout_of(machine->worker, place_type(frame->routine->body, id))->align;
    return memory_access(machine, spot.address, plan->size, align, writing);
}

// A pointer to the place, with the length if it is an array.
static Spot place_address(Machine *machine, Frame *frame, PlaceId id) {
    const Body *body = frame->routine->body;
    Spot spot = place_spot(machine, frame, id);
    if (place_type(body, id)->kind == TYPE_ARRAY) spot.extra = word_of(place_type(body, id)->args.at[1]->value);
    if (!spot.in_frame) return spot;
    PlaceId root = body->places.at[id].root;
    LocalId local = body->places.at[root].index;
    Block *block = block_find(machine, frame->local_blocks[local]);
    if (!block) {
        const Layout *layout = layout_of(machine->worker, place_type(body, root));
        block = block_create(machine, BLOCK_LOCAL, layout->size, layout->align);
        block->type = place_type(body, root);
        block->bytes = frame_local(frame, local);
        frame->local_blocks[local] = block->id;
    }
    spot.address = (Word){block->base + spot.address.bits - frame->routine->places[root].offset, block->id};
    return spot;
}

static Bytes operand_bytes(Machine *machine, Frame *frame, Operand operand) {
    if (operand.kind != OPERAND_LITERAL) return place_bytes(machine, frame, operand.index, false);
    Bytes *literal = &frame->routine->literals[operand.index];
    if (!literal->data) {
        const Value *value = &frame->routine->body->literals.at[operand.index];
        *literal = bytes_create(machine, &machine->arena, size_of(machine, value->type));
        value_store(machine, *literal, value);
    }
    return *literal;
}

static uint64_t operand_integer(Machine *machine, Frame *frame, Operand operand) {
    return integer_load(machine, operand_bytes(machine, frame, operand), operand_type(frame->routine->body, operand));
}

static void reference_store(Machine *machine, Frame *frame, PlaceId dest, Spot spot) {
    Bytes bytes = place_bytes(machine, frame, dest, true);
    pointer_store(machine, bytes, spot.address);
    if (type_is_unsized(place_type(frame->routine->body, dest)->args.at[0]))
        pointer_store(machine, second_word(machine, bytes), spot.extra);
}

static void require_boundary(Machine *machine, Spot text, uint64_t index) {
    if (index == text.extra.bits) return;
    text.address.bits += index;
    if ((memory_access(machine, text.address, 1, 1, false).data[0] & 0xc0) == 0x80)
        machine_panic(machine, PANIC_STR_BOUNDARY);
}

static void execute_slice(Machine *machine, Frame *frame, const Inst *inst, const Operand *operands) {
    const Type *whole = place_type(frame->routine->body, operands[0].index);
    Spot spot = place_address(machine, frame, operands[0].index);
    uint64_t low = operand_integer(machine, frame, operands[1]), high = operand_integer(machine, frame, operands[2]);
    if (low > high || high > spot.extra.bits) machine_panic(machine, PANIC_SLICE);
    if (whole->kind == TYPE_CHARS) {
        require_boundary(machine, spot, low);
        require_boundary(machine, spot, high);
    }
    spot.address.bits += low * (whole->kind == TYPE_CHARS ? 1 : size_of(machine, whole->args.at[0]));
    spot.extra = word_of(high - low);
    reference_store(machine, frame, inst->dest, spot);
}

static void execute_cast(Machine *machine, Frame *frame, const Inst *inst, Operand operand) {
    const Body *body = frame->routine->body;
    const Type *from_type = operand_type(body, operand), *to_type = place_type(body, inst->dest);
    Bytes from = operand_bytes(machine, frame, operand), to = place_bytes(machine, frame, inst->dest, true);
    switch ((CastKind)inst->kind) {
    case CAST_NUMBER: number_convert(machine, to, to_type, from, from_type); return;
    case CAST_POINTER:
        if (type_is_integer(to_type))
            pointer_store(machine, to, word_of(integer_load(machine, from, to_type)));
        else if (type_is_integer(from_type))
            pointer_store(machine, to, pointer_from_integer(machine, integer_load(machine, from, from_type)));
        else
            bytes_copy(machine, to, from, size_of(machine, to_type));
        return;
    case CAST_ERASE:
        bytes_copy(machine, to, from, machine->word_size);
        pointer_store(machine, second_word(machine, to), code_address(machine, body->items.at[inst->detail].instance));
        return;
    case CAST_FUNCTION: {
        ItemRef function = {from_type->decl, {from_type->args.at + 2, from_type->args.len - 2}};
        pointer_store(machine, to, code_address(machine, instance_of(machine->worker, function)));
        return;
    }
    case CAST_RELAX: bytes_copy(machine, to, from, size_of(machine, to_type)); return;
    }
}

static void execute_aggregate(Machine *machine, Frame *frame, const Inst *inst, const Operand *operands) {
    const Body *body = frame->routine->body;
    const Type *type = place_type(body, inst->dest);
    const Layout *layout = layout_of(machine->worker, type);
    Bytes bytes = place_bytes(machine, frame, inst->dest, true);
    machine_spend(machine, inst->operand_count);
    for (uint32_t i = 0; i < inst->operand_count; i++) {
        uint64_t size = size_of(machine, operand_type(body, operands[i]));
        uint64_t offset = type->kind == TYPE_ARRAY ? i * size : layout->offsets[inst->detail][i];
        bytes_copy(machine, bytes_at(bytes, offset), operand_bytes(machine, frame, operands[i]), size);
    }
    variant_store(machine, bytes, type, inst->detail);
}

static void call_extern(Machine *machine, const Call *call) {
    const Decl *decl = call->callee->item.decl;
    if (!machine_is_compiling(machine))
        machine->call_extern(machine, call);
    else if (DECL_IS(decl, CONSTANT))
        eval_c_call(machine, call);
    else
        machine_fault(machine, FAULT_UNSUPPORTED, "it calls the C function `%s`", decl->name->text);
}

static void call_primitive(Machine *machine, Frame *frame, const Inst *inst, Call *call, const Operand *operands) {
    Arena *stack = &machine->strand->stack;
    ArenaMark mark = arena_mark(stack);
    Bytes *args = ARENA_ARRAY(stack, Bytes, call->count);
    const Type **types = ARENA_ARRAY(stack, const Type *, call->count);
    for (uint32_t i = 0; i < call->count; i++) {
        args[i] = operand_bytes(machine, frame, operands[i]);
        types[i] = operand_type(frame->routine->body, operands[i]);
    }
    uint64_t unwanted = inst->dest ? 0 : size_of(machine, call->callee->result);
    call->args = args;
    call->types = types;
    call->result = inst->dest ? place_bytes(machine, frame, inst->dest, true) : bytes_create(machine, stack, unwanted);
    if (call->callee->kind == INSTANCE_INTRINSIC)
        eval_intrinsic(machine, call);
    else
        call_extern(machine, call);
    machine->bytes_left += unwanted;
    arena_rewind(stack, mark);
}

// A virtual call's receiver is two words, of which the callee takes the first.
static void execute_call(Machine *machine, Frame *frame, const Inst *inst, const Instance *callee,
                         const Operand *operands, uint32_t count) {
    if (callee->kind == INSTANCE_VIRTUAL) {
        Word table = pointer_load(machine, second_word(machine, operand_bytes(machine, frame, operands[0])));
        callee = code_at(machine, table)->slots.at[callee->slot];
        if (!callee) return;
    }
    if (callee->kind == INSTANCE_INTRINSIC || callee->kind == INSTANCE_EXTERN) {
        call_primitive(machine, frame, inst, &(Call){.callee = callee, .count = count}, operands);
        return;
    }
    Frame *entered = frame_push(machine, callee);
    const Body *body = entered->routine->body;
    if (count != body->param_count) machine_fault(machine, FAULT_UNDEFINED, "call with the wrong number of arguments");
    machine->strand->top = frame; // a fault while reading the arguments is the caller's
    for (uint32_t i = 0; i < count; i++)
        bytes_copy(machine, frame_local(entered, i + 1), operand_bytes(machine, frame, operands[i]),
                   entered->routine->places[body->locals.at[i + 1].place].size);
    machine->strand->top = entered;
}

void frame_pop(Machine *machine) {
    Strand *strand = machine->strand;
    Frame *frame = strand->top;
    for (LocalId local = 0; local < frame->routine->body->locals.len; local++) local_retire(machine, frame, local);
    strand->top = frame->caller;
    strand->depth--;
    strand->frame_bytes -= frame->routine->stack_size;
    machine->bytes_left += frame->routine->frame_size;
    arena_rewind(&strand->stack, frame->mark);
}

static void execute_return(Machine *machine, Frame *frame) {
    Frame *caller = frame->caller;
    PlaceId dest = caller->routine->body->insts.at[caller->next - 1].dest;
    machine->strand->top = caller; // a fault while writing the result is the caller's
    if (dest)
        bytes_copy(machine, place_bytes(machine, caller, dest, true), frame_local(frame, 0),
                   caller->routine->places[dest].size);
    machine->strand->top = frame;
    frame_pop(machine);
}

static void execute(Machine *machine, Frame *frame, const Inst *inst) {
    const Routine *routine = frame->routine;
    const Body *body = routine->body;
    const Operand *operands = inst->operand_count ? inst_operands(body, inst) : NULL;
    switch ((Op)inst->op) {
    case OP_USE:
        bytes_copy(machine, place_bytes(machine, frame, inst->dest, true), operand_bytes(machine, frame, operands[0]),
                   routine->places[inst->dest].size);
        return;
    case OP_UNARY:
        eval_unary(machine, (UnaryOp)inst->kind, place_bytes(machine, frame, inst->dest, true),
                   operand_bytes(machine, frame, operands[0]), operand_type(body, operands[0]));
        return;
    case OP_BINARY: {
        const Bytes values[] = {operand_bytes(machine, frame, operands[0]), operand_bytes(machine, frame, operands[1])};
        const Type *const types[] = {operand_type(body, operands[0]), operand_type(body, operands[1])};
        eval_binary(machine, (BinaryOp)inst->kind, place_bytes(machine, frame, inst->dest, true), values, types);
        return;
    }
    case OP_CAST: execute_cast(machine, frame, inst, operands[0]); return;
    case OP_BORROW:
        reference_store(machine, frame, inst->dest, place_address(machine, frame, operands[0].index));
        return;
    case OP_SLICE: execute_slice(machine, frame, inst, operands); return;
    case OP_LENGTH: {
        Word length = place_address(machine, frame, operands[0].index).extra;
        pointer_store(machine, place_bytes(machine, frame, inst->dest, true), length);
        return;
    }
    case OP_IS_VARIANT: {
        uint32_t variant =
            variant_load(machine, operand_bytes(machine, frame, operands[0]), operand_type(body, operands[0]));
        word_store(place_bytes(machine, frame, inst->dest, true), 1, word_of(variant == inst->detail));
        return;
    }
    case OP_AGGREGATE: execute_aggregate(machine, frame, inst, operands); return;
    case OP_REPEAT:
        bytes_repeat(machine, place_bytes(machine, frame, inst->dest, true), operand_bytes(machine, frame, operands[0]),
                     size_of(machine, operand_type(body, operands[0])),
                     place_type(body, inst->dest)->args.at[1]->value);
        return;
    case OP_CALL:
        execute_call(machine, frame, inst, body->items.at[inst->detail].instance, operands, inst->operand_count);
        return;
    case OP_CALL_VALUE: {
        const Instance *callee = code_at(machine, pointer_load(machine, operand_bytes(machine, frame, operands[0])));
        execute_call(machine, frame, inst, callee, operands + 1, inst->operand_count - 1);
        return;
    }
    case OP_CHECK_INDEX:
        if (operand_integer(machine, frame, operands[0]) >= operand_integer(machine, frame, operands[1]))
            machine_panic(machine, PANIC_INDEX);
        return;
    case OP_RETIRE: // the temporaries of an initialiser may be part of its value
        if (frame->caller || !machine_is_compiling(machine))
            local_retire(machine, frame, body->places.at[operands[0].index].index);
        return;
    case OP_IF:
        if (operand_integer(machine, frame, operands[0]) == ((inst->flags & INST_NEGATED) != 0))
            frame->next = routine->jumps[frame->next - 1];
        return;
    case OP_ELSE:
    case OP_END:
    case OP_GOTO: frame->next = routine->jumps[frame->next - 1]; return;
    case OP_RETURN: execute_return(machine, frame); return;
    case OP_PANIC: machine_panic(machine, (PanicKind)inst->kind);
    case OP_UNREACHABLE: machine_panic(machine, PANIC_UNREACHABLE);
    case OP_NOP:
    case OP_DECLARE:
    case OP_BLOCK:
    case OP_LOOP:
    case OP_LABEL: return;
    case OP_DROP:
    case OP_FREE:
    case OP_PLACED:
    case OP_FORGET:
    case OP_TOUCH: break;
    }
    UNREACHABLE();
}

bool machine_run(Machine *machine, uint64_t steps) {
    for (; steps; steps--) {
        Frame *frame = machine->strand->top;
        const Inst *inst = &frame->routine->body->insts.at[frame->next++];
        if (inst->op == OP_RETURN && frame->is_entry) return true;
        if (machine->steps_left == 0) machine_spend(machine, 1);
        machine->steps_left--;
        execute(machine, frame, inst);
        if (!machine->pauses) continue;
        machine->pauses = false;
        frame->next--;
        break;
    }
    return false;
}
