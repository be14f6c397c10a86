#include "instance/sites.h"
#include "instance/limits.h"
#include "instance/provenance.h"
#include "instance/targets.h"
#include "instance/unsized.h"
#include "nir/build.h"
#include "types/properties.h"

typedef struct {
    Worker *worker;
    Node *node;
    VEC(Site) sites;
    Provenance provenance;
    bool is_early, has_given_up;
} Finder;

// Call before anything that could report an error.
static bool may_report(Finder *finder) {
    finder->has_given_up |= finder->is_early;
    return !finder->is_early;
}

static void add_site(Finder *finder, Site site, const Instance *callee) {
    site.target = callee;
    if (callee || site.effects) VEC_PUSH(finder->worker->scratch, &finder->sites, site);
}

// A call of such a pointer has the effects of the formatter's destination, even if its type has none.
static bool takes_formatter(Worker *worker, const Type *function) {
    for (uint32_t i = 0; i + 1 < function->args.len; i++)
        if (type_may_reach_formatter(worker, function->args.at[i])) return true;
    return false;
}

static void add_call_of_core(Finder *finder, Site site, const Type *core) {
    const Instance *target = callable_target(finder->worker, core);
    if (!target) site.effects = core->effects;
    site.is_deferred &= core->kind != TYPE_CLOSURE;
    if (!target && !site.effects && takes_formatter(finder->worker, core))
        VEC_PUSH(finder->worker->scratch, &finder->sites, site);
    add_site(finder, site, target);
}

static bool has_deferred_params(const Decl *decl) {
    for (uint32_t i = 0; decl && decl->kind == DECL_FUNCTION && i < decl->function.params.len; i++)
        if (decl->function.params.at[i].effects_at_call) return true;
    return false;
}

static void add_call_of_value(Finder *finder, Site site, Operand callee, const Type *given) {
    Worker *worker = finder->worker;
    const Type *core = callable_core(worker, given);
    site.is_deferred = has_deferred_params(finder->node->instance->item.decl) &&
                       provenance_of(&finder->provenance, callee).is_deferred;
    add_call_of_core(finder, site, core);
    site.is_deferred = false;
    if (!(core->flags & TYPE_ONCE)) add_site(finder, site, drop_target(worker, given, false));
}

static void add_conversion(Finder *finder, Site site, const Instance *callee, Effects allowed) {
    site.kind = SITE_CONVERSION;
    site.effects = allowed;
    if (callee) add_site(finder, site, callee);
}

static void add_cast(Finder *finder, Site site, CastKind kind, const Type *from, const Type *to) {
    Worker *worker = finder->worker;
    if (kind == CAST_FUNCTION) {
        add_conversion(finder, site, callable_target(worker, from), to->effects);
        return;
    }
    const Type *type = type_pointee(worker, from), *erased = type_pointee(worker, to);
    if ((type->kind == TYPE_DYN || type_may_own_guard(worker, type)) && may_report(finder))
        limits_check_erasure(worker, finder->node, site.span, type, erased);
    if (type->kind == TYPE_DYN) return;
    const Instance *table = instance_table_of(worker, type, erased);
    if (!erased->decl) add_conversion(finder, site, table->slots.at[SLOT_FIRST_METHOD], erased->args.at[0]->effects);
    site.kind = SITE_MENTION;
    add_site(finder, site, table);
}

// A callable that meets a bound with `@effects` is held to them.
static void add_bounded_callables(Finder *finder, Site site, const Instance *callee) {
    const Generics *generics = &callee->item.decl->generics;
    for (uint32_t i = 0; i < generics->predicates.len; i++) {
        const Predicate *predicate = &generics->predicates.at[i];
        const Type *bound = predicate->bound.type;
        if (bound->kind != TYPE_DYN || bound->decl || bound->args.at[0]->effects == EFFECTS_ALL) continue;
        const Type *subject = instance_type(finder->worker, callee, predicate->subject.type);
        const Type *erased = instance_type(finder->worker, callee, bound);
        add_conversion(finder, site, instance_glue(finder->worker, INSTANCE_CALL, subject, erased),
                       bound->args.at[0]->effects);
    }
}

static void add_deferred_calls(Finder *finder, Site site, const Decl *callee, const Operand *args) {
    Worker *worker = finder->worker;
    for (uint32_t i = 0; i < callee->function.params.len; i++) {
        if (!callee->function.params.at[i].effects_at_call) continue;
        Source source = provenance_of(&finder->provenance, args[i]);
        site.is_deferred = source.is_deferred;
        add_call_of_core(finder, site,
                         callable_core(worker, instance_type(worker, finder->node->instance, source.type)));
    }
}

static void add_call(Finder *finder, Site site, const Item *item, const Operand *args) {
    Worker *worker = finder->worker;
    const Instance *callee = item->instance;
    ItemRef ref = callee ? callee->item : instance_item(worker, finder->node->instance, item->ref);
    const Decl *decl = ref.decl ? decl_resolved(worker, ref.decl) : NULL;
    if (decl && decl->kind == DECL_FUNCTION && decl->function.intrinsic) {
        if (has_erased_argument(ref) && may_report(finder))
            unsized_check_intrinsic(worker, finder->node, site.span, ref);
        callee = intrinsic_target(worker, ref);
    } else if (!callee) {
        callee = instance_of(worker, ref);
    }
    if (callee && has_deferred_params(callee->item.decl)) {
        add_deferred_calls(finder, site, callee->item.decl, args);
        site.forwards = true;
    }
    add_site(finder, site, callee);
    if (callee && callee->item.args.len) add_bounded_callables(finder, site, callee);
}

static void add_inst(Finder *finder, const Body *body, const Inst *inst, Site site) {
    Worker *worker = finder->worker;
    if (inst->op == OP_CALL) {
        add_call(finder, site, &body->items.at[inst->detail], inst_operands(body, inst));
        return;
    }
    const Type *type = instance_type(worker, finder->node->instance, operand_type(body, inst_operands(body, inst)[0]));
    if (inst->op == OP_CALL_VALUE)
        add_call_of_value(finder, site, inst_operands(body, inst)[0], type);
    else if (inst->op == OP_CAST)
        add_cast(finder, site, (CastKind)inst->kind, type,
                 instance_type(worker, finder->node->instance, place_type(body, inst->dest)));
    else if (inst->op == OP_DROP)
        add_site(finder, site, drop_target(worker, type, inst->flags & INST_UNPLACED));
    else
        add_site(finder, site, inst->op == OP_FREE ? free_target(worker, type) : placed_target(worker, type));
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
static void add_values(Finder *finder, const Body *body) {
    Worker *worker = finder->worker;
    for (uint32_t i = 0; i < body->literals.len; i++) {
        const Value *value = &body->literals.at[i];
        if (value->kind != VALUE_FUNCTION) continue;
        const Instance *function = instance_of(worker, instance_item(worker, finder->node->instance, *value->function));
        Span span = value->type->effects == EFFECTS_ALL && !function->item.args.len
                        ? body->decl->span
                        : first_use(body, OPERAND_LITERAL, i);
        add_conversion(finder, (Site){.span = span}, function, value->type->effects);
    }
    for (uint32_t i = 0; i < body->items.len; i++) {
        ItemRef item = body->items.at[i].ref;
        if (!item.decl || item.decl->kind != DECL_CONST || !item.args.len || !may_report(finder)) continue;
        item = instance_item(worker, finder->node->instance, item);
        worker->program->requests.value(worker, item, item.decl->span);
        add_site(finder, (Site){.kind = SITE_MENTION, .span = body->decl->span}, instance_of(worker, item));
    }
}

static void add_body(Finder *finder, const Body *body) {
    Worker *worker = finder->worker;
    if (!body->decl && body->held.len) {
        Body *kept = body_copy(worker->keep, body);
        qsort(kept->held.at, kept->held.len, sizeof(Held), held_compare);
        finder->node->body = body = kept;
    }
    if (body->decl) finder->node->body = body;
    finder->provenance = (Provenance){worker->scratch, body, NULL};
    uint32_t next_held = 0;
    for (uint32_t i = 0; i < body->insts.len; i++) {
        const Inst *inst = &body->insts.at[i];
        bool converts = inst->op == OP_CAST && (inst->kind == CAST_ERASE || inst->kind == CAST_FUNCTION);
        if (!converts && inst->op != OP_CALL && inst->op != OP_CALL_VALUE && inst->op != OP_DROP &&
            inst->op != OP_FREE && inst->op != OP_PLACED)
            continue;
        Site site = {.span = inst->span, .op = inst->op, .no_alloc = (inst->flags & INST_NO_ALLOC) != 0};
        site.guard = held_guard(worker, finder->node, body, i, &next_held);
        add_inst(finder, body, inst, site);
    }
    if (!body->decl) return;
    add_values(finder, body);
    if (has_erased_argument(finder->node->instance->item) && may_report(finder))
        unsized_check_body(worker, finder->node, body);
}

static bool find(Worker *worker, Node *node, const Body *body, bool is_early) {
    Finder finder = {.worker = worker, .node = node, .is_early = is_early};
    if (body) add_body(&finder, body);
    if (finder.has_given_up) return false;
    for (uint32_t i = 0; i < node->instance->slots.len; i++)
        add_site(&finder, (Site){.kind = SITE_MENTION}, node->instance->slots.at[i]);
    node->sites.len = node->sites.cap = finder.sites.len;
    node->sites.at = arena_copy(worker->keep, finder.sites.at, finder.sites.len * sizeof(Site));
    node->has_suspect_local = limits_suspect_locals(worker, node);
    return node->has_sites = true;
}

static bool find_in_template(Worker *worker, Node *node, bool is_early) {
    ArenaMark mark = arena_mark(worker->scratch);
    const Body *body = instance_template(worker, node->instance);
    bool has_sites = find(worker, node, body && body->packed ? body_copy(worker->keep, body) : body, is_early);
    arena_rewind(worker->scratch, mark);
    return has_sites;
}

void sites_find(Worker *worker, Node *node) { find_in_template(worker, node, false); }
bool sites_find_early(Worker *worker, Node *node) { return find_in_template(worker, node, true); }

Node *sites_prepare_root(Worker *worker, const Body *body) {
    Node *node = node_create(worker, instance_of(worker, (ItemRef){.decl = body->decl}));
    find(worker, node, body, false);
    node->body = NULL;
    return node;
}

bool node_needs_body(const Node *node) {
    for (uint32_t i = 0; i < node->sites.len; i++)
        if (node->sites.at[i].guard) return true;
    return node->has_suspect_local;
}
