// Collects the instance graph, depth first, so that an endless instantiation is found before it spreads.
#include "instance/graph.h"
#include "instance/limits.h"
#include "instance/provenance.h"
#include "instance/targets.h"
#include "nir/build.h"
#include "types/properties.h"

typedef struct {
    Worker *worker;
    InstanceGraph *graph;
    const Map *summaries;
    VEC(Node *) pending;
    VEC(Site) sites;       // of the node being visited
    Provenance provenance; // of its body
    bool too_deep;
} Collector;

bool node_is_user_code(const Node *node) {
    const Decl *decl = node->instance->item.decl;
    return decl && !decl->file->package->is_library && !DECL_IS(decl, DERIVED) &&
           !(decl->parent && DECL_IS(decl->parent, DERIVED));
}

Span node_user_span(const Node *node, Span span) {
    for (; !node_is_user_code(node) && node->origin; node = node->origin) span = node->origin_span;
    return span;
}

void node_label_origin(Worker *worker, Diag *diag, const Node *node) {
    while (!node_is_user_code(node) && node->origin) node = node->origin;
    if (node->origin && node->instance->item.args.len)
        diag_label(diag, node_user_span(node->origin, node->origin_span), "`%s` gets its type arguments here",
                   decl_name(worker->scratch, node->instance->item.decl));
}

static uint32_t instance_type_depth(const Instance *instance) {
    uint32_t depth = instance->type ? instance->type->depth : 0;
    for (uint32_t i = 0; i < instance->item.args.len; i++)
        if (instance->item.args.at[i]->depth > depth) depth = instance->item.args.at[i]->depth;
    return depth;
}

static void report_too_deep(Collector *collector, const Node *node) {
    Diag *diag = diag_report(collector->worker->diags, DIAG_INSTANTIATION_TOO_DEEP,
                             node_user_span(node->origin, node->origin_span), "more than %d nested instantiations",
                             INSTANTIATION_LIMIT);
    diag_primary(diag, "each time this is reached, its type arguments are larger");
    collector->too_deep = true;
}

static Node *reach(Collector *collector, const Instance *instance, const Node *origin, Span span) {
    InstanceGraph *graph = collector->graph;
    Arena *keep = collector->worker->keep;
    Node *node = map_get(&graph->node_of, instance);
    if (node) return node;
    node = ARENA_NEW(keep, Node);
    *node = (Node){.instance = instance, .origin = origin, .origin_span = span, .index = graph->nodes.len};
    node->type_depth = instance_type_depth(instance);
    if (origin) {
        node->growth = origin->growth + (node->type_depth > origin->type_depth);
        if (node->type_depth < origin->type_depth) node->type_depth = origin->type_depth;
    }
    if (node->growth > INSTANTIATION_LIMIT && !collector->too_deep) report_too_deep(collector, node);
    map_put(keep, &graph->node_of, instance, node);
    VEC_PUSH(keep, &graph->nodes, node);
    VEC_PUSH(keep, &collector->pending, node);
    return node;
}

static void add_site(Collector *collector, const Node *node, Site site, const Instance *callee) {
    if (callee) site.callee = reach(collector, callee, node, site.span);
    if (callee || site.effects) VEC_PUSH(collector->worker->keep, &collector->sites, site);
}

static void add_call_of_core(Collector *collector, const Node *node, Site site, const Type *core) {
    const Instance *target = callable_target(collector->worker, core);
    if (!target) site.effects = core->effects;
    site.is_deferred &= core->kind != TYPE_CLOSURE;
    add_site(collector, node, site, target);
}

static bool has_deferred_params(const Decl *decl) {
    for (uint32_t i = 0; decl && decl->kind == DECL_FUNCTION && i < decl->function.params.len; i++)
        if (decl->function.params.at[i].effects_at_call) return true;
    return false;
}

static void add_call_of_value(Collector *collector, const Node *node, Site site, Operand callee, const Type *given) {
    Worker *worker = collector->worker;
    const Type *core = callable_core(worker, given);
    site.is_deferred =
        has_deferred_params(node->instance->item.decl) && provenance_of(&collector->provenance, callee).is_deferred;
    add_call_of_core(collector, node, site, core);
    site.is_deferred = false;
    if (!(core->flags & TYPE_ONCE)) add_site(collector, node, site, drop_target(worker, given, false));
}

static void add_conversion(Collector *collector, const Node *node, Site site, const Instance *callee, Effects allowed) {
    site.kind = SITE_CONVERSION;
    site.effects = allowed;
    if (callee) add_site(collector, node, site, callee);
}

static void add_cast(Collector *collector, const Node *node, Site site, CastKind kind, const Type *from,
                     const Type *to) {
    Worker *worker = collector->worker;
    if (kind == CAST_FUNCTION) {
        add_conversion(collector, node, site, callable_target(worker, from), to->effects);
        return;
    }
    const Type *type = type_pointee(worker, from), *erased = type_pointee(worker, to);
    limits_check_erasure(worker, node, site.span, from, type, erased);
    if (type->kind == TYPE_DYN) return;
    const Instance *table = instance_table_of(worker, type, erased);
    if (!erased->decl)
        add_conversion(collector, node, site, table->slots.at[SLOT_FIRST_METHOD], erased->args.at[0]->effects);
    site.kind = SITE_MENTION;
    add_site(collector, node, site, table);
}

// A callable that meets a bound with `@effects` is held to them.
static void add_bounded_callables(Collector *collector, const Node *node, Site site, const Instance *callee) {
    const Generics *generics = &callee->item.decl->generics;
    for (uint32_t i = 0; i < generics->predicates.len; i++) {
        const Predicate *predicate = &generics->predicates.at[i];
        const Type *bound = predicate->bound.type;
        if (bound->kind != TYPE_DYN || bound->decl || bound->args.at[0]->effects == EFFECTS_ALL) continue;
        const Type *subject = instance_type(collector->worker, callee, predicate->subject.type);
        const Type *erased = instance_type(collector->worker, callee, bound);
        add_conversion(collector, node, site, instance_glue(collector->worker, INSTANCE_CALL, subject, erased),
                       bound->args.at[0]->effects);
    }
}

static void add_deferred_calls(Collector *collector, const Node *node, Site site, const Decl *callee,
                               const Operand *args) {
    Worker *worker = collector->worker;
    for (uint32_t i = 0; i < callee->function.params.len; i++) {
        if (!callee->function.params.at[i].effects_at_call) continue;
        Source source = provenance_of(&collector->provenance, args[i]);
        site.is_deferred = source.is_deferred;
        add_call_of_core(collector, node, site,
                         callable_core(worker, instance_type(worker, node->instance, source.type)));
    }
}

static void add_call(Collector *collector, const Node *node, Site site, const Item *item, const Operand *args) {
    Worker *worker = collector->worker;
    const Instance *callee =
        item->instance ? item->instance : instance_of(worker, instance_item(worker, node->instance, item->ref));
    if (callee->kind == INSTANCE_INTRINSIC) callee = intrinsic_target(worker, callee);
    if (callee && has_deferred_params(callee->item.decl)) {
        add_deferred_calls(collector, node, site, callee->item.decl, args);
        site.forwards = true;
    }
    add_site(collector, node, site, callee);
    if (callee && callee->item.args.len) add_bounded_callables(collector, node, site, callee);
}

static void add_inst(Collector *collector, const Node *node, const Body *body, const Inst *inst, Site site) {
    Worker *worker = collector->worker;
    if (inst->op == OP_CALL) {
        add_call(collector, node, site, &body->items.at[inst->detail], inst_operands(body, inst));
        return;
    }
    const Type *type = instance_type(worker, node->instance, operand_type(body, inst_operands(body, inst)[0]));
    if (inst->op == OP_CALL_VALUE)
        add_call_of_value(collector, node, site, inst_operands(body, inst)[0], type);
    else if (inst->op == OP_CAST)
        add_cast(collector, node, site, (CastKind)inst->kind, type,
                 instance_type(worker, node->instance, place_type(body, inst->dest)));
    else if (inst->op == OP_DROP)
        add_site(collector, node, site, drop_target(worker, type, inst->flags & INST_UNPLACED));
    else
        add_site(collector, node, site, inst->op == OP_FREE ? free_target(worker, type) : placed_target(worker, type));
}

static bool place_is_within(const Body *body, PlaceId place, PlaceId whole) {
    while (place && place != whole) place = body->places.at[place].parent;
    return place != 0;
}

// What is being destroyed is left to its own glue.
static PlaceId held_guard(Worker *worker, const Node *node, const Body *body, uint32_t index, uint32_t *next_held) {
    const Inst *inst = &body->insts.at[index];
    PlaceId dropped = inst->op == OP_DROP || inst->op == OP_FREE ? inst_operands(body, inst)[0].index : 0, guard = 0;
    for (; *next_held < body->held.len && body->held.at[*next_held].inst <= index; ++*next_held) {
        Held held = body->held.at[*next_held];
        if (held.inst == index && !(dropped && place_is_within(body, held.place, dropped)) &&
            type_may_own_guard(worker, instance_type(worker, node->instance, place_type(body, held.place))))
            guard = held.place;
    }
    return guard;
}

static int held_compare(const void *a, const void *b) {
    const Held *left = a, *right = b;
    if (left->inst != right->inst) return left->inst < right->inst ? -1 : 1;
    return (left->place > right->place) - (left->place < right->place);
}

static Span first_use(const Body *body, OperandKind kind, uint32_t index) {
    for (uint32_t i = 0; i < body->operands.len; i++) {
        Operand operand = body->operands.at[i];
        if ((operand.kind == OPERAND_LITERAL) != (kind == OPERAND_LITERAL)) continue;
        if ((kind == OPERAND_LITERAL ? operand.index : body->places.at[operand.index].root) == index)
            return operand.span;
    }
    return body->decl->span;
}

// Only a constant with arguments is new here: the others are computed where they are declared.
static void add_values(Collector *collector, const Node *node, const Body *body) {
    Worker *worker = collector->worker;
    for (uint32_t i = 0; i < body->literals.len; i++) {
        const Value *value = &body->literals.at[i];
        if (value->kind != VALUE_FUNCTION) continue;
        const Instance *function = instance_of(worker, instance_item(worker, node->instance, *value->function));
        Span span = value->type->effects == EFFECTS_ALL && !function->item.args.len
                        ? body->decl->span
                        : first_use(body, OPERAND_LITERAL, i);
        add_conversion(collector, node, (Site){.span = span}, function, value->type->effects);
    }
    for (uint32_t i = 0; i < body->items.len; i++) {
        ItemRef item = body->items.at[i].ref;
        if (!item.decl || item.decl->kind != DECL_CONST || !item.args.len) continue;
        item = instance_item(worker, node->instance, item);
        if (!map_get(&collector->graph->node_of, instance_of(worker, item)))
            worker->program->requests.value(worker, item, item.decl->span);
        add_site(collector, node, (Site){.kind = SITE_MENTION, .span = body->decl->span}, instance_of(worker, item));
    }
}

static void add_body(Collector *collector, Node *node, const Body *body) {
    Worker *worker = collector->worker;
    if (!body->decl && body->held.len) {
        Body *kept = body_copy(worker->keep, body);
        qsort(kept->held.at, kept->held.len, sizeof(Held), held_compare);
        node->body = body = kept;
    }
    if (body->decl) node->body = body;
    collector->provenance = (Provenance){worker->scratch, body, NULL};
    uint32_t next_held = 0;
    for (uint32_t i = 0; i < body->insts.len; i++) {
        const Inst *inst = &body->insts.at[i];
        bool converts = inst->op == OP_CAST && (inst->kind == CAST_ERASE || inst->kind == CAST_FUNCTION);
        if (!converts && inst->op != OP_CALL && inst->op != OP_CALL_VALUE && inst->op != OP_DROP &&
            inst->op != OP_FREE && inst->op != OP_PLACED)
            continue;
        Site site = {.inst = i, .span = inst->span, .op = inst->op, .no_alloc = (inst->flags & INST_NO_ALLOC) != 0};
        site.guard = held_guard(worker, node, body, i, &next_held);
        add_inst(collector, node, body, inst, site);
    }
    if (body->decl) add_values(collector, node, body);
}

static void visit(Collector *collector, Node *node) {
    Worker *worker = collector->worker;
    ArenaMark mark = arena_mark(worker->scratch);
    const Summary *summary = map_get(collector->summaries, node->instance->item.decl);
    const Body *body = summary ? NULL : instance_template(worker, node->instance);
    collector->sites.len = 0;
    for (uint32_t i = 0; summary && i < summary->len; i++)
        add_site(collector, node, summary->at[i].site, summary->at[i].callee);
    if (body) add_body(collector, node, body);
    for (uint32_t i = 0; i < node->instance->slots.len; i++)
        add_site(collector, node, (Site){.kind = SITE_MENTION}, node->instance->slots.at[i]);
    node->sites.len = node->sites.cap = collector->sites.len;
    node->sites.at = arena_copy(worker->keep, collector->sites.at, collector->sites.len * sizeof(Site));
    arena_rewind(worker->scratch, mark);
}

static bool is_root(const Decl *decl) {
    bool has_body = decl->kind == DECL_FUNCTION ? DECL_IS(decl, HAS_BODY) : decl->initialiser != NULL;
    return has_body && decl->generics.params.len == 0 && !DECL_IS(decl, BROKEN);
}

static void reach_roots(Collector *collector, const Package *package) {
    for (uint32_t i = 0; i < package->files.len; i++)
        for (uint32_t k = 0; k < package->files.at[i]->decls.len; k++) {
            const Decl *decl = package->files.at[i]->decls.at[k];
            if (is_root(decl))
                reach(collector, instance_of(collector->worker, (ItemRef){.decl = decl}), NULL, decl->span);
        }
}

// The entry point prints and destroys the error that `main` returns.
static void reach_main_error(Collector *collector) {
    Worker *worker = collector->worker;
    const Decl *main = worker->program->main, *failed = worker->program->lang[LANG_MAIN_FAILED];
    if (!main || !failed || DECL_IS(main, BROKEN) || !type_is_lang(main->function.result.type, LANG_RESULT)) return;
    const Node *origin = reach(collector, instance_of(worker, (ItemRef){.decl = main}), NULL, main->span);
    reach(collector, instance_of(worker, (ItemRef){failed, {main->function.result.type->args.at + 1, 1}}), origin,
          main->span);
}

static InstanceGraph *follow_roots(Collector *collector) {
    for (uint32_t i = 0, count = collector->pending.len; i < count; i++)
        collector->pending.at[i] = collector->graph->nodes.at[count - 1 - i];
    while (collector->pending.len && !collector->too_deep) visit(collector, VEC_POP(&collector->pending));
    if (collector->too_deep)
        collector->graph->nodes.len = 0;
    else
        limits_check(collector->worker, collector->graph);
    return collector->graph;
}

InstanceGraph *instance_graph_collect(Worker *worker, const Map *summaries) {
    const Program *program = worker->program;
    Collector collector = {.worker = worker, .graph = ARENA_NEW(worker->keep, InstanceGraph), .summaries = summaries};
    for (uint32_t i = 0; i < program->packages.len; i++)
        if (!program->packages.at[i]->is_library) reach_roots(&collector, program->packages.at[i]);
    reach_main_error(&collector);
    return follow_roots(&collector);
}

InstanceGraph *instance_graph_of(Worker *worker, const Instance *const *roots, uint32_t count) {
    Collector collector = {.worker = worker, .graph = ARENA_NEW(worker->keep, InstanceGraph), .summaries = &(Map){0}};
    for (uint32_t i = 0; i < count; i++) reach(&collector, roots[i], NULL, SPAN_NONE);
    return follow_roots(&collector);
}
