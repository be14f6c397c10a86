// The variance of a struct or enum in each of its regions and parameters.
//
// Types that mention each other are solved together, by iterating to a fixed point. Threads that race compute the same
// answer, so either may publish it.
#include "types/properties.h"

typedef struct {
    const Decl *adt;
    Variance *variances;
} Unsolved;

typedef struct {
    Worker *worker;
    VEC(Unsolved) group; // each after the types that it mentions, cycles aside
    Map working;         // Decl to its variances so far
    Unsolved current;
    VEC(Variance) slots; // of the field being walked
    bool changed;
} Solver;

static uint32_t entry_count(const Decl *adt) { return adt->region_count + adt->generics.params.len; }
static const Variance *solved(const Decl *adt) {
    return atomic_load_explicit(&((Decl *)adt)->adt.variances, memory_order_acquire);
}

static Variance compose(Variance outer, Variance inner) {
    if (outer == VARIANCE_UNUSED || inner == VARIANCE_UNUSED) return VARIANCE_UNUSED;
    if (outer == VARIANCE_INVARIANT || inner == VARIANCE_INVARIANT) return VARIANCE_INVARIANT;
    return outer == inner ? VARIANCE_CO : VARIANCE_CONTRA;
}

// Invariant is covariant and contravariant together, so joining is a union of bits.
static void note_use(Solver *solver, uint32_t entry, Variance variance) {
    Variance *known = &solver->current.variances[entry];
    solver->changed |= (*known | variance) != *known;
    *known |= variance;
}

static void gather_adt(Solver *solver, const Decl *adt);

static void gather_type(Solver *solver, const Type *type) {
    if (!(type->contains & TYPE_HAS_PARAM) && type->region_count == 0) return;
    if (type->kind == TYPE_ADT) gather_adt(solver, type->decl);
    for (uint32_t i = 0; i < type->args.len; i++) gather_type(solver, type->args.at[i]);
}

static void gather_adt(Solver *solver, const Decl *adt) {
    if (solved(adt) || map_get(&solver->working, adt)) return;
    Arena *scratch = solver->worker->scratch;
    adt_complete(solver->worker, adt);
    Unsolved entry = {adt, ARENA_ARRAY(scratch, Variance, entry_count(adt) + 1)};
    map_put(scratch, &solver->working, adt, entry.variances);
    for (uint32_t v = 0; v < adt->adt.variants.len; v++)
        for (uint32_t f = 0; f < adt->adt.variants.at[v].fields.len; f++)
            gather_type(solver, adt->adt.variants.at[v].fields.at[f].type.type);
    VEC_PUSH(scratch, &solver->group, entry);
}

static Variance variance_of_entry(const Solver *solver, const Type *type, uint32_t entry) {
    if (type->kind == TYPE_DYN) return VARIANCE_INVARIANT;
    if (type->kind == TYPE_FN) return entry + 1 < type->args.len ? VARIANCE_CONTRA : VARIANCE_CO;
    if (type->kind == TYPE_REF) return entry == 1 && type_is_mut(type) ? VARIANCE_INVARIANT : VARIANCE_CO;
    if (type->kind != TYPE_ADT) return type_is_mut(type) ? VARIANCE_INVARIANT : VARIANCE_CO;
    const Variance *working = map_get(&solver->working, type->decl);
    return (working ? working : solved(type->decl))[entry];
}

// Notes the uses of parameters, and appends the variance of each slot.
static void walk(Solver *solver, const Type *type, Variance variance) {
    if (!(type->contains & TYPE_HAS_PARAM) && type->region_count == 0) return;
    if (type->kind == TYPE_PARAM) note_use(solver, solver->current.adt->region_count + type->param->index, variance);
    uint32_t first = solver->slots.len, own = type_own_slots(type);
    for (uint32_t i = 0; i < own; i++)
        VEC_PUSH(solver->worker->scratch, &solver->slots, compose(variance, variance_of_entry(solver, type, i)));
    for (uint32_t i = 0; i < type->args.len; i++)
        walk(solver, type->args.at[i], compose(variance, variance_of_entry(solver, type, own + i)));
    if (type->kind != TYPE_FN) return;
    uint32_t kept = first;
    for (uint32_t i = first; i < solver->slots.len; i++)
        if (type->binders[i - first] == BINDER_FREE) solver->slots.at[kept++] = solver->slots.at[i];
    solver->slots.len = kept;
}

static void walk_field(Solver *solver, Annotated field, bool is_owner) {
    solver->slots.len = 0;
    Variance variance = solver->current.adt->lang == LANG_UNSAFE_CELL ? VARIANCE_INVARIANT : VARIANCE_CO;
    walk(solver, is_owner ? field.type->args.at[0] : field.type, variance);
    for (uint32_t i = 0; i < solver->slots.len; i++)
        if (field.regions[i] != REGION_STATIC) note_use(solver, field.regions[i] - 1, solver->slots.at[i]);
}

static void iterate(Solver *solver) {
    do {
        solver->changed = false;
        for (uint32_t i = 0; i < solver->group.len; i++) {
            solver->current = solver->group.at[i];
            const Decl *adt = solver->current.adt;
            for (uint32_t v = 0; v < adt->adt.variants.len; v++)
                for (uint32_t f = 0; f < adt->adt.variants.at[v].fields.len; f++)
                    walk_field(solver, adt->adt.variants.at[v].fields.at[f].type,
                               adt->adt.is_complete && DECL_IS(adt, OWNER) && f == adt->adt.owner_field);
        }
    } while (solver->changed);
}

const Variance *adt_variances(Worker *worker, const Decl *adt) {
    if (solved(adt)) return solved(adt);
    ArenaMark mark = arena_mark(worker->scratch);
    Solver solver = {.worker = worker};
    gather_adt(&solver, adt);
    iterate(&solver);
    for (uint32_t i = 0; i < solver.group.len; i++) {
        Unsolved entry = solver.group.at[i];
        for (uint32_t j = 0; j < entry_count(entry.adt); j++)
            if (entry.variances[j] == VARIANCE_UNUSED) entry.variances[j] = VARIANCE_INVARIANT;
    }
    iterate(&solver);
    for (uint32_t i = 0; i < solver.group.len; i++) {
        Unsolved entry = solver.group.at[i];
        const Variance *kept =
            arena_copy(worker->keep, entry.variances, (entry_count(entry.adt) + 1) * sizeof(Variance));
        atomic_store_explicit(&((Decl *)entry.adt)->adt.variances, kept, memory_order_release);
    }
    arena_rewind(worker->scratch, mark);
    return solved(adt);
}
