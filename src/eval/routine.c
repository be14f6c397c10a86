// Makes an instance ready to run: lays out its frame and resolves its jumps.
#include "eval/machine.h"
#include "nir/flow.h"

static uint64_t offset_in_parent(Machine *machine, const Body *body, const Place *place) {
    const Type *parent = place_type(body, place->parent);
    if (place->kind == PLACE_FIELD || place->kind == PLACE_PAYLOAD)
        return layout_of(machine->worker, parent)->offsets[place->variant][place->index];
    if (place->kind == PLACE_OWNED)
        return layout_of(machine->worker, parent)->offsets[0][parent->decl->adt.owner_field];
    return 0;
}

static bool builds_in_place(const Body *body) {
    for (uint32_t i = 0; i < body->items.len; i++) {
        const Decl *decl = body->items.at[i].instance ? body->items.at[i].instance->item.decl : NULL;
        for (uint32_t k = 0; decl && decl->kind == DECL_FUNCTION && k < decl->function.params.len; k++)
            if (decl->function.params.at[k].in_place) return true;
    }
    return false;
}

// A parent's id is below those of its children.
static void plan_places(Machine *machine, Routine *routine) {
    const Body *body = routine->body;
    PlacePlan *plans = ARENA_ARRAY(&machine->arena, PlacePlan, body->places.len);
    // What compiled code builds in its allocation passes through temporaries here.
    bool spares_temporaries = builds_in_place(body);
    for (PlaceId id = 1; id < body->places.len; id++) {
        const Place *place = &body->places.at[id];
        PlacePlan *plan = &plans[id];
        plan->size = type_is_unsized(place->type) ? 0 : size_of(machine, place->type);
        if (place->kind == PLACE_LOCAL) {
            plan->in_frame = true;
            plan->offset = routine->frame_size;
            routine->frame_size += plan->size;
            const Local *local = &body->locals.at[place->index];
            bool is_spared = local->flags & LOCAL_IN_PLACE || (spares_temporaries && local->kind == LOCAL_TEMPORARY);
            if (!is_spared) routine->stack_size += plan->size;
        } else if (place->parent) {
            plan->offset = offset_in_parent(machine, body, place);
            plan->in_frame =
                plans[place->parent].in_frame && (place->kind == PLACE_FIELD || place->kind == PLACE_PAYLOAD);
            if (plan->in_frame) plan->offset += plans[place->parent].offset;
        }
    }
    routine->places = plans;
}

static void plan_jumps(Machine *machine, Routine *routine) {
    const Body *body = routine->body;
    Nesting nesting = nesting_compute(&machine->arena, body);
    uint32_t *jumps = ARENA_ARRAY(&machine->arena, uint32_t, body->insts.len);
    for (uint32_t i = 0; i < body->insts.len; i++) {
        uint32_t next[2], count = inst_successors(body, &nesting, i, next);
        if (count) jumps[i] = next[count - 1];
    }
    routine->jumps = jumps;
}

const Routine *routine_of(Machine *machine, const Instance *instance) {
    Routine *routine = map_get(&machine->routines, instance);
    if (routine) return routine;
    const Decl *decl = instance->kind == INSTANCE_FUNCTION ? instance->item.decl : NULL;
    if (decl && machine_is_compiling(machine) && !decl_runs_at_compile_time(decl))
        machine_fault(machine, FAULT_UNSUPPORTED, "it calls `%s`, which is not `@constant`",
                      decl_name(&machine->arena, decl));
    routine = ARENA_NEW(&machine->arena, Routine);
    routine->instance = instance;
    routine->body = instance_body(machine->worker, instance);
    if (!routine->body) machine_fault(machine, FAULT_REPORTED, "a function has errors");
    routine->literals = ARENA_ARRAY(&machine->arena, Bytes, routine->body->literals.len);
    plan_places(machine, routine);
    plan_jumps(machine, routine);
    map_put(&machine->arena, &machine->routines, instance, routine);
    return routine;
}
