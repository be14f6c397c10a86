// A unit's key is its plan, the setup and every interface. Its record lists the files whose bodies or positions it
// holds and which of its callees were in a plan, and stands only while those are the same. The record has the digest
// of the text and not the text, which is seldom needed again: its object is in the cache, or its file on disk.
#include "compile/units.h"
#include "base/record.h"
#include "compile/on_demand.h"
#include "compile/plan.h"
#include "compile/reuse.h"

struct Units {
    Compilation *compilation;
    const Reuse *reuse; // may be NULL
    GenerateRequest request;
    Plans plans;
    const Cgen *cgen;
    Digest setup;
    CFile *files;          // for each plan; no text until it is restored or written
    PartNames *parts;      // for each plan
    VEC(uint32_t) pending; // the plans to write
};

static Digest unit_key(const Units *units, uint32_t index) {
    const PlannedUnit *planned = units->plans.units.at[index];
    Digest key = units->setup;
    digest_add_string(&key, planned->path);
    for (uint32_t i = 0; i < planned->plan.instances.len; i++)
        digest_add_u64(&key, planned->plan.instances.at[i]->hash);
    return key;
}

static bool is_planned(const Units *units, uint64_t hash) { return map_get_u64(&units->plans.unit_of, hash) != NULL; }

static bool inputs_are_unchanged(const Units *units, Str *record) {
    for (uint64_t number; (number = record_read_u64(record));)
        if (!digest_equal(record_read_digest(record), units->reuse->files.at[number - 1].text)) return false;
    for (uint64_t count = record_read_u64(record); count; count--) {
        uint64_t hash = record_read_u64(record);
        if (record_read_u64(record) != is_planned(units, hash)) return false;
    }
    return true;
}

static void restore_task(Worker *worker, void *context, uint32_t index) {
    const Units *units = context;
    const Store *store = &units->reuse->store;
    Str record;
    if (!store->get(store->context, worker->scratch, unit_key(units, index), &record) ||
        !inputs_are_unchanged(units, &record))
        return;
    for (uint64_t count = record_read_u64(&record); count; count--)
        VEC_PUSH(worker->keep, &units->parts[index], str_copy(worker->keep, record_read_str(&record)).at);
    CFile *file = &units->files[index];
    file->needs_system_cc = record_read_u64(&record);
    file->full_digest = record_read_digest(&record);
    file->text = str_copy(worker->keep, record);
    file->is_abridged = true;
}

static void write_inputs(Text *record, const Units *units, const UnitInputs *inputs) {
    const Reuse *reuse = units->reuse;
    for (uint32_t i = bitset_next(inputs->sources, 0); i != BITSET_END; i = bitset_next(inputs->sources, i + 1)) {
        const FileState *state = map_get(&reuse->state_of, units->compilation->sources.files.at[i]);
        if (!state) continue;
        record_write_u64(record, (uint64_t)(state - reuse->files.at) + 1);
        record_write_digest(record, state->text);
    }
    record_write_u64(record, 0);
    record_write_u64(record, inputs->instances.len);
    for (uint32_t i = 0; i < inputs->instances.len; i++) {
        record_write_u64(record, inputs->instances.at[i]);
        record_write_u64(record, is_planned(units, inputs->instances.at[i]));
    }
}

static void write_include_lines(Text *record, Str text) {
    for (const char *hash; text.len && (hash = memchr(text.at, '#', text.len));) {
        text = str_slice(text, (size_t)(hash - text.at), text.len);
        Str line = str_split(&text, '\n');
        if (str_find(line, STR("include")) < line.len) text_printf(record, "%.*s\n", STR_ARG(line));
    }
}

static void store_unit(const Units *units, uint32_t index, const UnitInputs *inputs) {
    const CFile *file = &units->files[index];
    const PartNames *parts = &units->parts[index];
    Text record = {0};
    write_inputs(&record, units, inputs);
    record_write_u64(&record, parts->len);
    for (uint32_t i = 0; i < parts->len; i++) record_write_str(&record, str_from(parts->at[i]));
    record_write_u64(&record, file->needs_system_cc);
    record_write_digest(&record, digest_of(file->text));
    write_include_lines(&record, file->text);
    units->reuse->store.put(units->reuse->store.context, unit_key(units, index), text_str(&record));
    text_free(&record);
}

// The unit's unchecked bodies are made here, in parallel, and not later under the lock.
static void check_task(Worker *worker, void *context, uint32_t position) {
    const Units *units = context;
    const UnitPlan *plan = &units->plans.units.at[units->pending.at[position]]->plan;
    for (uint32_t i = 0; i < plan->instances.len; i++) {
        const Decl *decl = plan->instances.at[i]->item.decl;
        if (decl && decl->node && !decl->body) decl_compile(worker, decl);
    }
}

static void write_task(Worker *worker, void *context, uint32_t position) {
    const Units *units = context;
    uint32_t index = units->pending.at[position], diagnostics = worker->diags->list.len;
    const PlannedUnit *planned = units->plans.units.at[index];
    UnitInputs inputs = {.sources = bitset_new(worker->scratch, units->compilation->sources.files.len)};
    Worker observed = *worker;
    observed.inputs = &inputs;
    CgenUnit unit = cgen_unit(&observed, units->cgen, &planned->plan);
    units->files[index] = (CFile){.path = planned->path, .text = unit.text, .needs_system_cc = unit.needs_system_cc};
    units->parts[index] = unit.parts;
    if (units->reuse && worker->diags->list.len == diagnostics) store_unit(units, index, &inputs);
    arena_free(&inputs.arena);
}

static void write_pending(Units *units) {
    if (units->reuse) compilation_run(units->compilation, units->pending.len, check_task, units);
    compilation_run(units->compilation, units->pending.len, write_task, units);
    units->pending.len = 0;
}

static bool is_shared(void *pool, Worker *worker, const Instance *instance) {
    if (worker->inputs) VEC_PUSH(&worker->inputs->arena, &worker->inputs->instances, instance->hash);
    return is_planned(pool, instance->hash);
}

static Str runtime_file(void *pool, const char *path) {
    const GenerateRequest *request = &((const Units *)pool)->request;
    return request->runtime_file(request->context, path);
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

static CgenOutput add_support(Units *units, Worker *worker) {
    CgenOutput output = {0};
    PartNames parts = {0};
    for (uint32_t i = 0; i < units->plans.units.len; i++) {
        VEC_PUSH(worker->keep, &output.files, units->files[i]);
        for (uint32_t k = 0; k < units->parts[i].len; k++) VEC_PUSH(worker->scratch, &parts, units->parts[i].at[k]);
    }
    CgenOutput support = cgen_support(worker, units->cgen, parts);
    for (uint32_t i = 0; i < support.files.len; i++) VEC_PUSH(worker->keep, &output.files, support.files.at[i]);
    units->files = output.files.at;
    return output;
}

CgenOutput units_generate(Compilation *compilation, Worker *worker, const GenerateRequest *request) {
    Units *units = compilation->units = ARENA_NEW(worker->keep, Units);
    *units = (Units){compilation, compilation->reuse, *request, .plans = plans_make(compilation, worker)};
    CgenSetup *setup = &units->request.setup;
    setup->is_shared = is_shared;
    setup->runtime_file = runtime_file;
    setup->pool = units;
    uint32_t count = units->plans.units.len;
    units->files = ARENA_ARRAY(worker->keep, CFile, count);
    units->parts = ARENA_ARRAY(worker->keep, PartNames, count);
    if (units->reuse) {
        units->setup = setup_digest(units->reuse, setup);
        digest_add_u64(&units->setup, worker->program->hides_capacity);
        compilation_run(compilation, count, restore_task, units);
        on_demand_serve_all(compilation->on_demand);
    }
    for (uint32_t i = 0; i < count; i++) {
        units->files[i].path = units->plans.units.at[i]->path;
        if (!units->files[i].is_abridged) VEC_PUSH(worker->keep, &units->pending, i);
    }
    units->cgen = cgen_begin(worker, setup);
    write_pending(units);
    return add_support(units, worker);
}

void compilation_complete(Compilation *compilation, const CFile *const *files, uint32_t count) {
    Units *units = compilation->units;
    for (uint32_t i = 0; i < count; i++)
        VEC_PUSH(&compilation->arena, &units->pending, (uint32_t)(files[i] - units->files));
    if (count) write_pending(units);
}
