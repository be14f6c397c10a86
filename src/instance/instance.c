// The table of instances.
#include "base/intern_table.h"
#include "instance/targets.h"
#include "types/impls.h"

struct InstanceTable {
    InternTable table;
};

InstanceTable *instance_table_create(Program *program, Arena *arena) {
    (void)program;
    InstanceTable *table = ARENA_NEW(arena, InstanceTable);
    intern_table_init(&table->table);
    return table;
}

void instance_table_free(InstanceTable *table) { intern_table_free(&table->table); }

static bool instance_equal(const void *record, const void *key) {
    const Instance *a = record, *b = key;
    if (a->kind != b->kind || a->slot != b->slot || a->item.decl != b->item.decl || a->type != b->type ||
        a->erased != b->erased)
        return false;
    for (uint32_t i = 0; i < a->item.args.len; i++)
        if (a->item.args.at[i] != b->item.args.at[i]) return false;
    return true;
}

static TypeList list_copy(Arena *arena, TypeList list) {
    return (TypeList){arena_copy(arena, list.at, list.len * sizeof(const Type *)), list.len};
}

static void *instance_create(Arena *arena, const void *key) {
    Instance *instance = ARENA_NEW(arena, Instance);
    memcpy(instance, key, sizeof *instance);
    instance->item.args = list_copy(arena, instance->item.args);
    instance->params = list_copy(arena, instance->params);
    instance->slots.at = arena_copy(arena, instance->slots.at, instance->slots.len * sizeof(const Instance *));
    return instance;
}

static void describe_function(Worker *worker, Instance *key, ItemRef item) {
    const Decl *decl = item.decl;
    if (decl->kind == DECL_CONST || decl->kind == DECL_STATIC) {
        key->result = decl->type.type ? type_substitute(worker->program, decl->type.type, item.args) : NULL;
        return;
    }
    const Type **params = ARENA_ARRAY(worker->scratch, const Type *, decl->function.params.len);
    for (uint32_t i = 0; i < decl->function.params.len; i++)
        params[i] = type_substitute(worker->program, decl->function.params.at[i].type.type, item.args);
    key->params = (TypeList){params, decl->function.params.len};
    key->result = type_substitute(worker->program, decl->function.result.type, item.args);
}

// A function that takes a reference to `receiver`, then `rest`.
static void describe_method(Worker *worker, Instance *key, const Type *receiver, bool is_mut, TypeList rest,
                            const Type *result) {
    const Type **params = ARENA_ARRAY(worker->scratch, const Type *, rest.len + 1);
    params[0] = type_ref(worker->program, receiver, is_mut);
    for (uint32_t i = 0; i < rest.len; i++) params[i + 1] = rest.at[i];
    key->params = (TypeList){params, rest.len + 1};
    key->result = result ? result : type_primitive(worker->program, TYPE_VOID);
}

static void describe_call(Worker *worker, Instance *key, const Type *receiver, const Type *erased) {
    TypeList signature = erased->args.at[0]->args;
    describe_method(worker, key, receiver, type_is_mut(erased), (TypeList){signature.at, signature.len - 1},
                    signature.at[signature.len - 1]);
}

static ItemRef interface_method(Worker *worker, const Type *erased, const Type *self, uint32_t slot) {
    const Type **args = ARENA_ARRAY(worker->scratch, const Type *, erased->args.len + 1);
    args[0] = self;
    for (uint32_t i = 0; i < erased->args.len; i++) args[i + 1] = erased->args.at[i];
    return (ItemRef){decl_resolved(worker, erased->decl->members.at[slot - SLOT_FIRST_METHOD]),
                     {args, erased->args.len + 1}};
}

static void describe_table(Worker *worker, Instance *key) {
    const Type *erased = key->erased;
    VEC_PUSH(worker->scratch, &key->slots, erased->flags & TYPE_BORROWS ? NULL : drop_target(worker, key->type, false));
    if (!erased->decl) VEC_PUSH(worker->scratch, &key->slots, instance_glue(worker, INSTANCE_CALL, key->type, erased));
    for (uint32_t i = 0; erased->decl && !erased->decl->methods.cannot_be_dyn && i < erased->decl->members.len; i++)
        VEC_PUSH(worker->scratch, &key->slots,
                 instance_of(worker, interface_method(worker, erased, key->type, SLOT_FIRST_METHOD + i)));
}

static void describe(Worker *worker, Instance *key) {
    Program *program = worker->program;
    switch (key->kind) {
    case INSTANCE_FUNCTION:
    case INSTANCE_EXTERN:
    case INSTANCE_INTRINSIC: describe_function(worker, key, key->item); return;
    case INSTANCE_VIRTUAL:
        if (key->slot == SLOT_DROP)
            describe_method(worker, key, key->type, true, (TypeList){0}, NULL);
        else if (key->type->decl)
            describe_function(worker, key, interface_method(worker, key->type, key->type, key->slot));
        else
            describe_call(worker, key, key->type, key->type);
        return;
    case INSTANCE_TABLE: describe_table(worker, key); return;
    case INSTANCE_DROP:
    case INSTANCE_DROP_UNPLACED:
    case INSTANCE_FREE:
    case INSTANCE_PLACED: describe_method(worker, key, key->type, true, (TypeList){0}, NULL); return;
    case INSTANCE_TRACE: {
        const Type *tracer = type_pointer(program, type_primitive(program, TYPE_VOID), true);
        describe_method(worker, key, key->type, false, (TypeList){&tracer, 1}, NULL);
        return;
    }
    case INSTANCE_CALL: describe_call(worker, key, key->type, key->erased); return;
    }
}

static const Instance *instance_intern(Worker *worker, Instance key) {
    uint64_t hash = hash_mix((uint64_t)key.slot << 8 | key.kind, key.item.decl ? key.item.decl->hash : key.type->hash);
    if (key.erased) hash = hash_mix(hash, key.erased->hash);
    for (uint32_t i = 0; i < key.item.args.len; i++) hash = hash_mix(hash, key.item.args.at[i]->hash);
    key.hash = hash;
    InternTable *table = &worker->program->instances->table;
    const Instance *found = intern_table_find(table, hash, &key, instance_equal);
    if (found) return found;
    describe(worker, &key);
    return intern_table_intern(table, hash, &key, instance_equal, instance_create);
}

const Instance *instance_glue(Worker *worker, InstanceKind kind, const Type *type, const Type *erased) {
    return instance_intern(worker, (Instance){.kind = kind, .type = type, .erased = erased});
}

const Instance *instance_virtual(Worker *worker, const Type *erased, uint32_t slot) {
    return instance_intern(worker, (Instance){.kind = INSTANCE_VIRTUAL, .type = erased, .slot = slot});
}

const Instance *instance_table_of(Worker *worker, const Type *type, const Type *erased) {
    return instance_glue(worker, INSTANCE_TABLE, type, erased);
}

static const Instance *select_instance(Worker *worker, ItemRef item) {
    const Decl *decl = decl_resolved(worker, item.decl);
    if (decl->kind == DECL_FUNCTION && decl->parent && decl->parent->kind == DECL_INTERFACE) {
        const Type *self = item.args.at[0];
        if (self->kind == TYPE_DYN && self->decl == decl->parent) {
            uint32_t index = 0;
            while (self->decl->members.at[index] != decl) index++;
            return instance_virtual(worker, self, SLOT_FIRST_METHOD + index);
        }
        ItemRef chosen = impl_resolve_method(worker, item);
        if (chosen.decl) item = chosen; // else the impl has errors, and the instance no body
        decl = decl_resolved(worker, item.decl);
    }
    InstanceKind kind = INSTANCE_FUNCTION;
    if (decl->kind == DECL_FUNCTION && decl->function.intrinsic) kind = INSTANCE_INTRINSIC;
    if (decl->kind == DECL_FUNCTION && DECL_IS(decl, EXTERN)) kind = INSTANCE_EXTERN;
    return instance_intern(worker, (Instance){.kind = kind, .item = item});
}

const Instance *instance_of(Worker *worker, ItemRef item) {
    if (item.args.len) return select_instance(worker, item);
    const Instance *instance = atomic_load_explicit(&item.decl->instance, memory_order_acquire);
    if (instance) return instance;
    instance = select_instance(worker, item);
    atomic_store_explicit(&((Decl *)item.decl)->instance, instance, memory_order_release);
    return instance;
}
