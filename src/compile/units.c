// A unit's key is its plan, the setup and every interface. Its record lists the files whose bodies or positions it
// holds and which of its callees were in a plan, and stands only while those are the same.
#include "compile/units.h"
#include "base/record.h"
#include "compile/on_demand.h"
#include "compile/plan.h"
#include "compile/reuse.h"

typedef struct {
    Compilation *compilation;
    const Reuse *reuse; // may be NULL
    Plans plans;
    const Cgen *cgen;
    const CgenSetup *outer;
    Digest setup;
    CgenUnit *units; // for each plan; no text until it is restored or written
} Units;

static Digest unit_key(const Units *all, const PlannedUnit *planned) {
    Digest key = all->setup;
    digest_add_string(&key, planned->path);
    for (uint32_t i = 0; i < planned->plan.instances.len; i++)
        digest_add_u64(&key, planned->plan.instances.at[i]->hash);
    return key;
}

static bool is_planned(const Units *all, uint64_t hash) { return map_get_u64(&all->plans.unit_of, hash) != NULL; }

static bool read_unit(const Units *all, Arena *arena, Str record, CgenUnit *unit) {
    const Reuse *reuse = all->reuse;
    for (uint64_t number; (number = record_read_u64(&record));)
        if (!digest_equal(record_read_digest(&record), reuse->files.at[number - 1].text)) return false;
    for (uint64_t count = record_read_u64(&record); count; count--) {
        uint64_t hash = record_read_u64(&record);
        if (record_read_u64(&record) != is_planned(all, hash)) return false;
    }
    for (uint64_t count = record_read_u64(&record); count; count--)
        VEC_PUSH(arena, &unit->parts, record_read_str(&record).at);
    unit->needs_system_cc = record_read_u64(&record);
    unit->text = record_read_str(&record);
    return true;
}

static void store_unit(const Units *all, const PlannedUnit *planned, const CgenUnit *unit, const UnitInputs *inputs) {
    Bitset sources = inputs->sources;
    const Reuse *reuse = all->reuse;
    Text record = {0};
    for (uint32_t i = bitset_next(sources, 0); i != BITSET_END; i = bitset_next(sources, i + 1)) {
        const FileState *state = map_get(&reuse->state_of, all->compilation->sources.files.at[i]);
        if (!state) continue;
        record_write_u64(&record, (uint64_t)(state - reuse->files.at) + 1);
        record_write_digest(&record, state->text);
    }
    record_write_u64(&record, 0);
    record_write_u64(&record, inputs->instances.len);
    for (uint32_t i = 0; i < inputs->instances.len; i++) {
        record_write_u64(&record, inputs->instances.at[i]);
        record_write_u64(&record, is_planned(all, inputs->instances.at[i]));
    }
    record_write_u64(&record, unit->parts.len);
    for (uint32_t i = 0; i < unit->parts.len; i++) record_write_str(&record, str_from(unit->parts.at[i]));
    record_write_u64(&record, unit->needs_system_cc);
    record_write_str(&record, unit->text);
    reuse->store.put(reuse->store.context, unit_key(all, planned), text_str(&record));
    text_free(&record);
}

// A unit that must be written has its unchecked bodies made here, in parallel, and not later under the lock.
static void restore_task(Worker *worker, void *context, uint32_t index) {
    const Units *all = context;
    const PlannedUnit *planned = all->plans.units.at[index];
    CgenUnit unit = {0};
    Str record;
    if (all->reuse->store.get(all->reuse->store.context, worker->keep, unit_key(all, planned), &record) &&
        read_unit(all, worker->keep, record, &unit)) {
        all->units[index] = unit;
        return;
    }
    for (uint32_t i = 0; i < planned->plan.instances.len; i++)
        if (map_get(&all->reuse->summaries, planned->plan.instances.at[i]->item.decl))
            decl_compile(worker, planned->plan.instances.at[i]->item.decl);
}

static void write_task(Worker *worker, void *context, uint32_t index) {
    const Units *all = context;
    const PlannedUnit *planned = all->plans.units.at[index];
    CgenUnit *unit = &all->units[index];
    if (unit->text.at) return;
    UnitInputs inputs = {.sources = bitset_new(worker->scratch, all->compilation->sources.files.len)};
    Worker observed = *worker;
    observed.inputs = &inputs;
    uint32_t diagnostics = worker->diags->list.len;
    *unit = cgen_unit(&observed, all->cgen, &planned->plan);
    if (all->reuse && worker->diags->list.len == diagnostics) store_unit(all, planned, unit, &inputs);
    arena_free(&inputs.arena);
}

static bool is_shared(void *pool, Worker *worker, const Instance *instance) {
    if (worker->inputs) VEC_PUSH(&worker->inputs->arena, &worker->inputs->instances, instance->hash);
    return is_planned(pool, instance->hash);
}

static Str runtime_file(void *pool, const char *path) {
    const CgenSetup *outer = ((const Units *)pool)->outer;
    return outer->runtime_file(outer->pool, path);
}

static Digest setup_digest(const Reuse *reuse, const CgenSetup *setup) {
    Digest digest = reuse->interfaces;
    Str port = setup->runtime_file(setup->pool, "parts/port.h");
    digest_add(&digest, port.at ? port : STR(""));
    digest_add_string(&digest, setup->exports_header);
    digest_add_u64(&digest, (uint64_t)setup->names_exports_header << 1 | setup->has_line_directives);
    digest_add_string(&digest, setup->program_name);
    return digest;
}

CgenOutput units_generate(Compilation *compilation, Worker *worker, const CgenSetup *outer) {
    Units all = {.compilation = compilation,
                 .reuse = compilation->reuse,
                 .plans = plans_make(worker, compilation->graph),
                 .outer = outer};
    CgenSetup setup = *outer;
    setup.is_shared = is_shared;
    setup.runtime_file = runtime_file;
    setup.pool = &all;
    uint32_t count = all.plans.units.len;
    all.units = ARENA_ARRAY(worker->keep, CgenUnit, count);
    if (all.reuse) {
        all.setup = setup_digest(all.reuse, &setup);
        compilation_run(compilation, count, restore_task, &all);
        on_demand_serve_all(compilation->on_demand);
    }
    all.cgen = cgen_begin(worker, &setup);
    compilation_run(compilation, count, write_task, &all);
    CgenOutput output = {0};
    PartNames parts = {0};
    for (uint32_t i = 0; i < count; i++) {
        const CgenUnit *unit = &all.units[i];
        VEC_PUSH(worker->keep, &output.files, (CFile){all.plans.units.at[i]->path, unit->text, unit->needs_system_cc});
        for (uint32_t k = 0; k < unit->parts.len; k++) VEC_PUSH(worker->scratch, &parts, unit->parts.at[k]);
    }
    CgenOutput support = cgen_support(worker, all.cgen, parts);
    for (uint32_t i = 0; i < support.files.len; i++) VEC_PUSH(worker->keep, &output.files, support.files.at[i]);
    return output;
}
