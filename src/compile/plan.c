#include "compile/plan.h"
#include "opt/opt.h"
#include "types/layout.h"

#include <ctype.h>

enum { COPIED_INSTRUCTION_LIMIT = 40, COPIED_CONSTANT_BYTES = 4096, COPIED_TEXT_BYTES = 256 };
enum { DEBUG_COPIED_LIMIT = 8, DEBUG_INNER_LIMIT = 32, STEM_LIMIT = 100, NODES_PER_TASK = 1024 };

typedef struct {
    Worker *worker;
    Plans plans;
    Map units;       // by File
    Map taken_paths; // by hash
} Planner;

static bool is_initialiser(const Node *node) {
    const Decl *decl = node->instance->item.decl;
    return decl && (decl->kind == DECL_CONST || decl->kind == DECL_STATIC);
}

static bool is_root(const Program *program, const Node *node) {
    const Decl *decl = node->instance->item.decl;
    if (!decl || node->instance->kind != INSTANCE_FUNCTION) return false;
    if (is_initialiser(node)) return !node->origin;
    if (DECL_IS(decl, EXPORT)) return true;
    return program->options.testing ? DECL_IS(decl, TEST) && decl->file->package == program->root
                                    : decl == program->main;
}

static const File *users_file(const Decl *decl) {
    const File *file = decl->file->origin ? decl->file->origin : decl->file;
    return file->package->is_library ? NULL : file;
}

// Gives the file of the first type from a user's package, and says whether there is a closure.
static bool search_types(TypeList types, const File **first, uint32_t *budget) {
    for (uint32_t i = 0; i < types.len && *budget; i++) {
        const Type *type = types.at[i];
        --*budget;
        if (type->kind == TYPE_CLOSURE) return true;
        if (!*first && (type->kind == TYPE_ADT || type->kind == TYPE_DYN) && type->decl)
            *first = users_file(type->decl);
        if (search_types(type->args, first, budget)) return true;
    }
    return false;
}

static const char *unit_path(Planner *planner, const File *file) {
    Arena *keep = planner->worker->keep;
    const Package *package = file->package;
    const char *slash = strrchr(file->source->path, '/'), *name = slash ? slash + 1 : file->source->path;
    int length = (int)strcspn(name, ".");
    bool is_plain = package == planner->worker->program->root;
    char *stem = arena_printf(keep, "%s%s%.*s", is_plain ? "" : package->name->text, is_plain ? "" : ".",
                              length < STEM_LIMIT ? length : STEM_LIMIT, name);
    uint64_t slot = 0;
    for (char *at = stem; *at; at++) {
        if (!isalnum((unsigned char)*at) && *at != '.') *at = '_';
        slot = hash_mix(slot, (uint64_t)tolower((unsigned char)*at));
    }
    if (!*stem || map_get_u64(&planner->taken_paths, slot) || strncmp(stem, "nova_", 5) == 0)
        stem = arena_printf(keep, "u%08x-%s", (unsigned)str_hash(str_from(file->source->path)), stem);
    map_put_u64(planner->worker->scratch, &planner->taken_paths, slot, file);
    return arena_printf(keep, "%s.c", stem);
}

static PlannedUnit *add_unit(Planner *planner, const char *path) {
    PlannedUnit *unit = ARENA_NEW(planner->worker->keep, PlannedUnit);
    unit->path = path;
    VEC_PUSH(planner->worker->keep, &planner->plans.units, unit);
    return unit;
}

static PlannedUnit *unit_of_file(Planner *planner, const File *file) {
    if (!map_get(&planner->units, file))
        map_put(planner->worker->scratch, &planner->units, file, add_unit(planner, unit_path(planner, file)));
    return map_get(&planner->units, file);
}

static void add_instance(Planner *planner, PlannedUnit *unit, const Instance *instance) {
    VEC_PUSH(planner->worker->keep, &unit->plan.instances, instance);
    map_put_u64(planner->worker->keep, &planner->plans.unit_of, instance->hash, unit);
}

static bool can_be_local(const Instance *instance) {
    const Decl *decl = instance->item.decl;
    return instance->kind == INSTANCE_FUNCTION && decl->kind == DECL_FUNCTION && !DECL_IS(decl, EXPORT) &&
           !DECL_IS(decl, CALLBACK) && !DECL_IS(decl, EXTERN);
}

static bool is_plain_users(const Instance *instance) {
    return instance->kind == INSTANCE_FUNCTION && users_file(instance->item.decl) && !instance->item.args.len;
}

// Its length is that of its text, since a compilation that reuses its summary has no body. A copy of it must not
// bring along a chain of others.
static bool is_short_leaf(const Node *node) {
    const Decl *decl = node->instance->item.decl;
    if (!can_be_local(node->instance) || !decl->ast || decl->ast->span.end - decl->ast->span.start > COPIED_TEXT_BYTES)
        return false;
    for (uint32_t i = 0; i < node->sites.len; i++) {
        const Site *site = &node->sites.at[i];
        if (site->kind != SITE_MENTION && site->callee && is_plain_users(site->callee->instance)) return false;
    }
    return true;
}

// In a release build the C compiler should see a small function, to inline it. A debug build copies only what novac
// will probably inline everywhere, and so never write.
static bool is_copied(Worker *worker, const Node *node) {
    const Instance *instance = node->instance;
    const Decl *decl = instance->item.decl;
    bool is_debug = worker->program->options.debug;
    if (instance->kind != INSTANCE_FUNCTION) return !is_debug || instance->kind != INSTANCE_DROP;
    if (decl->kind == DECL_CLOSURE) return true;
    if (decl->kind == DECL_CONST)
        return instance->item.args.len || layout_of(worker, instance->result)->size <= COPIED_CONSTANT_BYTES;
    if (DECL_IS(decl, EXPORT) || DECL_IS(decl, CALLBACK) || DECL_IS(decl, NOINLINE)) return false;
    if (is_plain_users(instance)) return !is_debug && (DECL_IS(decl, INLINE) || is_short_leaf(node));
    if (!node->body) return true;
    if (!is_debug) return DECL_IS(decl, INLINE) || node->body->insts.len <= COPIED_INSTRUCTION_LIMIT;
    bool is_inner = !users_file(decl) && instance->item.args.len && decl->access != ACCESS_PUBLIC;
    return node->body->insts.len <= (is_inner ? DEBUG_INNER_LIMIT : DEBUG_COPIED_LIMIT);
}

// The file whose unit would define the instance; NULL if each unit that needs it gets a copy.
static const File *find_home(Worker *worker, const Node *node) {
    enum { SEARCHED_TYPE_LIMIT = 256 };
    const Instance *instance = node->instance;
    const Decl *decl = instance->item.decl;
    const File *home = NULL;
    TypeList types = decl ? instance->item.args : (TypeList){&instance->type, 1};
    if (is_copied(worker, node) || search_types(types, &home, &(uint32_t){SEARCHED_TYPE_LIMIT})) return NULL;
    if (!home && decl) home = decl->file->origin ? decl->file->origin : decl->file;
    if (!home && instance->type->kind == TYPE_ADT) home = instance->type->decl->file;
    return home;
}

// The units that name an instance.
typedef struct {
    const File *home;
    const File *user; // the only one, unless `has_many`
    bool has_many;
    bool can_be_local, is_initialiser;
    // An instance of a generic may go to the unit that uses it. If other functions did too, most of a program would
    // end up in one unit.
    bool stays_home;
} Audience;

typedef struct {
    const InstanceGraph *graph;
    Audience *audiences; // by node
} Survey;

static void survey_task(Worker *worker, void *context, uint32_t index) {
    const Survey *survey = context;
    for (uint32_t i = index * NODES_PER_TASK; i < survey->graph->nodes.len && i < (index + 1) * NODES_PER_TASK; i++) {
        const Node *node = survey->graph->nodes.at[i];
        Audience *audience = &survey->audiences[i];
        *audience = (Audience){.home = find_home(worker, node),
                               .has_many = is_root(worker->program, node),
                               .can_be_local = can_be_local(node->instance),
                               .is_initialiser = is_initialiser(node)};
        audience->stays_home = audience->home && (!audience->can_be_local || !node->instance->item.args.len);
    }
}

// Says whether the audience grew.
static bool audience_join(Audience *audience, Audience more) {
    if (audience->has_many || (!more.has_many && audience->user == more.user)) return false;
    audience->has_many = more.has_many || audience->user;
    audience->user = more.user;
    return true;
}

// By node. One that no root reaches has no audience. An initialiser's calls ran at compile time; only the functions
// whose addresses it takes are needed.
static Audience *find_audiences(Compilation *compilation, Worker *worker) {
    const InstanceGraph *graph = compilation->graph;
    Audience *audiences = ARENA_ARRAY(worker->scratch, Audience, graph->nodes.len);
    compilation_run(compilation, (graph->nodes.len + NODES_PER_TASK - 1) / NODES_PER_TASK, survey_task,
                    &(Survey){graph, audiences});
    VEC(const Node *) pending = {0};
    for (uint32_t i = 0; i < graph->nodes.len; i++)
        if (audiences[i].has_many) VEC_PUSH(worker->scratch, &pending, graph->nodes.at[i]);
    while (pending.len) {
        const Node *node = VEC_POP(&pending);
        Audience from = audiences[node->index];
        if (from.stays_home) from = (Audience){.user = from.home, .is_initialiser = from.is_initialiser};
        for (uint32_t i = 0; i < node->sites.len; i++) {
            const Site *site = &node->sites.at[i];
            if (!site->callee || (site->kind == SITE_CALL && from.is_initialiser)) continue;
            if (audience_join(&audiences[site->callee->index], from)) VEC_PUSH(worker->scratch, &pending, site->callee);
        }
    }
    return audiences;
}

// A function that one unit uses is `static` there in a release build, so the C compiler knows all of its callers.
static bool is_local(const Program *program, const Audience *audience) {
    if (program->options.debug || audience->has_many || !audience->can_be_local) return false;
    return !audience->stays_home || audience->user == audience->home;
}

// The order of the graph follows the calls, and so would change with an edit to another file.
static int compare_instances(const void *a, const void *b) {
    const Instance *first = *(const Instance *const *)a, *second = *(const Instance *const *)b;
    uint32_t left = first->item.decl ? first->item.decl->span.start : 0,
             right = second->item.decl ? second->item.decl->span.start : 0;
    if (left != right) return left > right ? 1 : -1;
    return (first->hash > second->hash) - (first->hash < second->hash);
}

static int compare_units(const void *a, const void *b) {
    return strcmp((*(const PlannedUnit *const *)a)->path, (*(const PlannedUnit *const *)b)->path);
}

static void sort_task(Worker *worker, void *context, uint32_t index) {
    (void)worker;
    UnitPlan *plan = &((const Plans *)context)->units.at[index + 1]->plan;
    qsort((void *)plan->instances.at, plan->instances.len, sizeof(Instance *), compare_instances);
}

Plans plans_make(Compilation *compilation, Worker *worker) {
    const InstanceGraph *graph = compilation->graph;
    Planner planner = {.worker = worker};
    Plans *plans = &planner.plans;
    add_unit(&planner, "nova_entry.c")->plan.has_entry = true;
    const Audience *audiences = find_audiences(compilation, worker);
    for (uint32_t i = 0; i < graph->nodes.len; i++) {
        bool is_reached = audiences[i].user || audiences[i].has_many;
        if (!is_reached || !audiences[i].home || is_local(worker->program, &audiences[i])) continue;
        PlannedUnit *unit = unit_of_file(&planner, audiences[i].home);
        const Instance *instance = graph->nodes.at[i]->instance;
        const Instance *twin = worker->program->options.debug ? NULL : opt_shared_twin(worker, instance);
        add_instance(&planner, unit, instance);
        if (twin) add_instance(&planner, unit, twin);
    }
    qsort((void *)(plans->units.at + 1), plans->units.len - 1, sizeof(PlannedUnit *), compare_units);
    compilation_run(compilation, plans->units.len - 1, sort_task, plans);
    return *plans;
}
