// Starts a vector or string in a buffer on the stack when one local owns it and only its own methods see it.
//
// The local gets the allocator `StackFirstHeap`, which tells that buffer from a block of the heap by its size.
#include "instance/targets.h"
#include "opt/state.h"
#include "types/layout.h"

enum { ELEMENT_SIZE_LIMIT = 64, ELEMENT_ALIGN_LIMIT = 8, BUFFERS_IN_A_FRAME = 4 };

// One `create`. Its local, and each reference to that, lead here.
typedef struct {
    uint32_t call;
    PlaceId owner, storage;
    const char *obstacle; // why it starts on the heap, or NULL
} Site;

typedef struct {
    Optimiser *o;
    Site **by_local;
    const Type *allocator; // StackFirstHeap
} Placer;

// None of these shows the capacity, lowers it, or lets the block out.
static bool keeps_buffer(const Decl *method) {
    static const char *const names[] = {"append", "appendChar", "appendNumber", "clear", "dedup",  "extend",
                                        "insert", "length",     "pop",          "push",  "remove", "reserve",
                                        "retain", "swapRemove", "truncate",     "view",  "viewMut"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        if (is_library_named(method, names[i])) return true;
    return false;
}

static Site *site_of(const Placer *p, PlaceId place) {
    const Place *root = place_of(p->o, place_of(p->o, place)->root);
    return place && root->kind == PLACE_LOCAL && root->index < p->o->usage_len ? p->by_local[root->index] : NULL;
}

// A collection's type arguments end with its allocator, and begin those of its methods.
static TypeList with_allocator(const Placer *p, TypeList args, const Type *collection) {
    const Type **changed = arena_copy(p->o->arena, args.at, args.len * sizeof *changed);
    changed[collection->args.len - 1] = p->allocator;
    return (TypeList){changed, args.len};
}

// What a collection's type, or that of a reference to one, becomes.
static const Type *retyped(const Placer *p, const Type *type) {
    Program *program = p->o->worker->program;
    if (type->kind == TYPE_REF) return type_ref(program, retyped(p, type->args.at[0]), type_is_mut(type));
    return type_adt(program, type->decl, with_allocator(p, type->args, type));
}

// The same method or destructor for the new type, or NULL if the call could tell the difference.
static const Instance *retargeted(const Placer *p, const Site *site, const Instance *callee) {
    Worker *worker = p->o->worker;
    const Type *type = place_of(p->o, site->owner)->type;
    if (callee == drop_target(worker, type, false)) return drop_target(worker, retyped(p, type), false);
    const Decl *decl = callee->item.decl;
    if (callee->kind != INSTANCE_FUNCTION || !is_method_of(decl, type) || !keeps_buffer(decl)) return NULL;
    const Instance *twin = instance_of(worker, (ItemRef){decl, with_allocator(p, callee->item.args, type)});
    for (uint32_t i = 1; i < callee->params.len; i++)
        if (twin->params.at[i] != callee->params.at[i]) return NULL;
    return twin->result == callee->result && twin->params.at[0] == retyped(p, callee->params.at[0]) ? twin : NULL;
}

static const char *obstacle_of_use(Placer *p, Site *site, const Inst *inst, uint32_t k) {
    Optimiser *o = p->o;
    PlaceId id = operand_of(o, inst, k).index;
    const Place *place = place_of(o, id);
    bool is_owner = place->root == site->owner;
    if (inst->op == OP_RETIRE) return NULL;
    if (inst->op == OP_BORROW) {
        const Type *made = place_of(o, inst->dest)->type;
        bool is_whole = is_owner ? id == site->owner : place->parent == place->root;
        if (!is_whole || made->kind != TYPE_REF || made->args.at[0] != place->type) return "its address is taken";
        if (!is_constant_local(o, inst->dest) || !place_of(o, inst->dest)->index) return "a reference to it is stored";
        p->by_local[place_of(o, inst->dest)->index] = site;
        return NULL;
    }
    if (is_owner) return "it is moved";
    if (inst->op == OP_CALL && k == 0 && !place->parent && retargeted(p, site, callee_of(o->body, inst))) return NULL;
    return "it is lent to code that needs it on the heap";
}

static void note_uses(Placer *p) {
    Optimiser *o = p->o;
    for (uint32_t at = 0; at < o->body->insts.len; at++) {
        const Inst *inst = inst_at(o, at);
        if (inst->op == OP_NOP) continue;
        Site *written = site_of(p, inst->dest);
        if (written && at != written->call && usage_of(o, place_of(o, inst->dest)->root)->writer != at)
            written->obstacle = "it is assigned";
        for (uint32_t k = 0; k < inst->operand_count; k++) {
            Operand operand = operand_of(o, inst, k);
            Site *site = operand.kind == OPERAND_LITERAL ? NULL : site_of(p, operand.index);
            if (site && !site->obstacle) site->obstacle = obstacle_of_use(p, site, inst, k);
        }
    }
}

static const char *obstacle_of_owner(Optimiser *o, PlaceId owner) {
    if (o->options->debug) return "this is a debug build";
    if (o->options->no_placement) return "--no-placement";
    if (!usage_of(o, owner) || !place_of(o, owner)->index) return "it is moved";
    if (usage_of(o, owner)->writes != 1) return "it is assigned";
    TypeList args = place_of(o, owner)->type->args;
    const Layout *element = args.len > 1 ? layout_of(o->worker, args.at[0]) : NULL;
    if (element && (element->left_to_c || !element->size || element->size > ELEMENT_SIZE_LIMIT ||
                    element->align > ELEMENT_ALIGN_LIMIT))
        return "its elements do not suit a small buffer";
    return NULL;
}

static const Instance *constructor_of(const Placer *p, const Site *site) {
    TypeList args = place_of(p->o, site->owner)->type->args;
    return library_instance(p->o, --args.len ? "vectorOnStack" : "stringOnStack", args);
}

static void rewrite_inst(Placer *p, const PlaceId *names, Inst inst) {
    Optimiser *o = p->o;
    Builder *b = &o->b;
    bool has_place = inst.op != OP_NOP && inst.operand_count && operand_of(o, &inst, 0).kind != OPERAND_LITERAL;
    const Site *site = has_place ? site_of(p, operand_of(o, &inst, 0).index) : NULL;
    if (site && site->storage) {
        Operand *first = &o->body->operands.at[inst.first_operand];
        Place old = *place_of(o, first->index);
        PlaceId root = names[place_of(o, old.root)->index];
        first->index = old.parent ? nir_deref(b, root) : root;
        if (inst.op == OP_BORROW) inst.dest = names[place_of(o, inst.dest)->index];
        const Instance *twin = inst.op == OP_CALL ? retargeted(p, site, callee_of(o->body, &inst)) : NULL;
        if (twin) inst.detail = nir_item(b, twin->item, twin);
    }
    nir_append(b, inst);
}

static void rewrite(Placer *p, Site *sites, uint32_t count) {
    Optimiser *o = p->o;
    Builder *b = &o->b;
    InstList old = nir_restart(b);
    for (Site *site = sites; site < sites + count; site++) {
        if (site->obstacle) continue;
        site->storage = nir_temporary(b, constructor_of(p, site)->params.at[0]->args.at[0]);
        nir_emit_on(b, OP_DECLARE, 0, site->storage);
    }
    PlaceId *names = ARENA_ARRAY(o->arena, PlaceId, o->usage_len);
    for (LocalId i = 0; i < o->usage_len; i++) {
        Local local = o->body->locals.at[i];
        if (!p->by_local[i] || !p->by_local[i]->storage) continue;
        names[i] = nir_local(b, local.kind, retyped(p, local_type(o->body, i)), local.name, local.span);
        VEC_LAST(&o->body->locals).flags = local.flags;
    }
    for (uint32_t at = 0; at < old.len; at++) {
        const Site *site = old.at[at].op == OP_CALL ? site_of(p, old.at[at].dest) : NULL;
        if (!site || !site->storage) {
            rewrite_inst(p, names, old.at[at]);
            continue;
        }
        b->span = old.at[at].span;
        const Instance *constructor = constructor_of(p, site);
        PlaceId address = nir_temporary(b, constructor->params.at[0]);
        nir_emit_on(b, OP_BORROW, address, site->storage);
        emit_call_of(o, constructor, names[place_of(o, site->owner)->index], (Operand[]){nir_copy(b, address)}, 1);
    }
    o->changed = true;
    usage_count(o);
}

void place_buffers(Optimiser *o) {
    if (!o->body->decl || decl_in_library(o->body->decl) || (o->options->debug && !o->options->remarks)) return;
    VEC(Site) sites = {0};
    for (uint32_t at = 0; at < o->body->insts.len; at++) {
        const Inst *inst = inst_at(o, at);
        if (creates_collection(o, inst))
            VEC_PUSH(o->arena, &sites, (Site){at, inst->dest, 0, obstacle_of_owner(o, inst->dest)});
    }
    if (!sites.len) return;
    Placer p = {o, ARENA_ARRAY(o->arena, Site *, o->usage_len),
                type_adt(o->worker->program, library_decl(o, "StackFirstHeap"), (TypeList){0})};
    for (Site *site = sites.at; site < LIST_END(sites); site++)
        if (!site->obstacle) p.by_local[place_of(o, site->owner)->index] = site;
    note_uses(&p);
    note_uses(&p); // cleanup code may come before the borrow that it uses
    uint32_t placed = 0;
    for (Site *site = sites.at; site < LIST_END(sites); site++)
        if (!site->obstacle && ++placed > BUFFERS_IN_A_FRAME) site->obstacle = "the frame has no room for it";
    bool recurses = placed && may_recurse(o);
    for (Site *site = sites.at; site < LIST_END(sites); site++) {
        if (recurses && !site->obstacle) site->obstacle = "the function may be recursive";
        remark(o, TOPIC_ALLOCATIONS, inst_at(o, site->call),
               site->obstacle ? "allocation kept" : "allocation starts on the stack",
               site->obstacle ? site->obstacle : "one local owns the collection, and only its methods see it");
    }
    if (placed && !recurses) rewrite(&p, sites.at, sites.len);
}

const Instance *opt_shared_twin(Worker *worker, const Instance *instance) {
    Optimiser o = {.worker = worker, .options = &worker->program->options};
    const Decl *decl = instance->item.decl;
    if (o.options->no_placement || !decl_in_library(decl) || !DECL_IS(decl, NOINLINE) || instance->item.args.len != 1 ||
        !is_library_type(instance->item.args.at[0], "SystemHeap") || !is_library_named(decl->parent, "Storage"))
        return NULL;
    const Type *allocator = type_adt(worker->program, library_decl(&o, "StackFirstHeap"), (TypeList){0});
    return instance_of(worker, (ItemRef){decl, {&allocator, 1}});
}
