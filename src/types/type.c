// The table of types, their constructors, and the fields of aggregates.
#include "types/program.h"

struct TypeTable {
    InternTable table;
    Type leaves[TYPE_CHARS + 1];
    const Type *text;
};

static uint32_t saturate(uint64_t count) { return count > UINT32_MAX / 2 ? UINT32_MAX / 2 : (uint32_t)count; }

static uint32_t list_slots(TypeList list) {
    uint64_t count = 0;
    for (uint32_t i = 0; i < list.len; i++) count += list.at[i]->region_count;
    return saturate(count);
}

uint32_t type_binder_count(const Type *type) { return list_slots(type->args); }

uint32_t type_own_slots(const Type *type) {
    if (type->kind == TYPE_REF) return 1;
    return (type->kind == TYPE_ADT || type->kind == TYPE_DYN) && type->decl ? type->decl->region_count : 0;
}

static bool type_equal(const void *record, const void *key) {
    const Type *a = record, *b = key;
    if (a->hash != b->hash || a->kind != b->kind || a->flags != b->flags || a->effects != b->effects ||
        a->args.len != b->args.len)
        return false;
    for (uint32_t i = 0; i < a->args.len; i++)
        if (a->args.at[i] != b->args.at[i]) return false;
    if (a->kind == TYPE_VALUE) return a->value == b->value;
    if (a->kind == TYPE_PARAM) return a->param == b->param;
    if (a->kind != TYPE_FN) return a->decl == b->decl;
    uint32_t count = type_binder_count(a);
    return count == 0 || memcmp(a->binders, b->binders, count * sizeof(Binder)) == 0;
}

static void *type_create(Arena *arena, const void *key) {
    Type *type = arena_copy(arena, key, sizeof(Type));
    type->args.at = arena_copy(arena, type->args.at, type->args.len * sizeof(const Type *));
    type->contains = type->kind == TYPE_PARAM ? TYPE_HAS_PARAM : 0;
    for (uint32_t i = 0; i < type->args.len; i++) {
        const Type *arg = type->args.at[i];
        type->contains |= arg->contains;
        type->size = saturate((uint64_t)type->size + arg->size + 1);
        if (arg->depth >= type->depth) type->depth = arg->depth + 1;
    }
    uint32_t slots = list_slots(type->args);
    if (type->kind != TYPE_FN) {
        type->region_count = saturate((uint64_t)slots + type_own_slots(type));
        return type;
    }
    type->binders = arena_copy(arena, type->binders, slots * sizeof(Binder));
    for (uint32_t i = 0; i < slots; i++) type->region_count += type->binders[i] == BINDER_FREE;
    return type;
}

// `identity` is the hash of whatever the key holds besides its kind, flags and arguments.
static const Type *intern(Program *program, Type *key, uint64_t identity) {
    uint64_t hash = hash_mix(identity, key->kind | (uint64_t)key->flags << 8 | (uint64_t)key->effects << 16);
    for (uint32_t i = 0; i < key->args.len; i++) hash = hash_mix(hash, key->args.at[i]->hash);
    key->hash = hash;
    return intern_table_intern(&program->types->table, hash, key, type_equal, type_create);
}

static const Type *construct(Program *program, TypeKind kind, unsigned flags, const Decl *decl, TypeList args) {
    Type key = {.kind = (uint8_t)kind, .flags = (uint8_t)flags, .args = args, .decl = decl};
    return intern(program, &key, decl ? decl->hash : 0);
}

TypeTable *type_table_create(Program *program, Arena *arena) {
    TypeTable *table = program->types = ARENA_NEW(arena, TypeTable);
    intern_table_init(&table->table);
    for (unsigned kind = 0; kind <= TYPE_CHARS; kind++) {
        table->leaves[kind].kind = (uint8_t)kind;
        table->leaves[kind].hash = hash_mix(1, kind + 2);
    }
    table->leaves[TYPE_F32].contains = table->leaves[TYPE_F64].contains = TYPE_HAS_FLOAT;
    table->leaves[TYPE_ERROR].contains = TYPE_HAS_ERROR;
    table->leaves[TYPE_UNKNOWN].contains = TYPE_HAS_UNKNOWN;
    table->text = type_ref(program, &table->leaves[TYPE_CHARS], false);
    return table;
}

void type_table_free(TypeTable *table) { intern_table_free(&table->table); }

const Type *type_primitive(const Program *program, TypeKind kind) {
    assert(kind <= TYPE_CHARS);
    return &program->types->leaves[kind];
}

const Type *type_ref(Program *program, const Type *referent, bool is_mut) {
    return construct(program, TYPE_REF, is_mut ? TYPE_MUT : 0, NULL, (TypeList){&referent, 1});
}

const Type *type_slice(Program *program, const Type *element, bool is_mut) {
    return type_ref(program, type_elements(program, element), is_mut);
}

const Type *type_text(Program *program) { return program->types->text; }

const Type *type_elements(Program *program, const Type *element) {
    return construct(program, TYPE_ELEMENTS, 0, NULL, (TypeList){&element, 1});
}

const Type *type_pointer(Program *program, const Type *pointee, bool is_mut) {
    return construct(program, TYPE_POINTER, is_mut ? TYPE_MUT : 0, NULL, (TypeList){&pointee, 1});
}

const Type *type_array(Program *program, const Type *element, const Type *length) {
    return construct(program, TYPE_ARRAY, 0, NULL, (TypeList){(const Type *[]){element, length}, 2});
}

const Type *type_tuple(Program *program, TypeList fields) { return construct(program, TYPE_TUPLE, 0, NULL, fields); }

const Type *type_adt(Program *program, const Decl *decl, TypeList args) {
    return construct(program, TYPE_ADT, 0, decl, args);
}

const Type *type_optional(Program *program, const Type *payload) {
    return type_adt(program, program->lang[LANG_OPTIONAL], (TypeList){&payload, 1});
}

const Type *type_result(Program *program, const Type *payload, const Type *error) {
    return type_adt(program, program->lang[LANG_RESULT], (TypeList){(const Type *[]){payload, error}, 2});
}

const Type *type_fn(Program *program, TypeList params_and_result, const Binder *binders, unsigned flags,
                    Effects effects) {
    Arena arena = {0};
    Binder few[32];
    uint32_t count = list_slots(params_and_result);
    Binder *canonical = count <= COUNT_OF(few) ? few : ARENA_ARRAY(&arena, Binder, count);
    bool one_source = binders && count - params_and_result.at[params_and_result.len - 1]->region_count == 1 &&
                      binders[0] >= BINDER_FIRST;
    uint64_t identity = 0;
    for (uint32_t i = 0; i < count; i++) {
        canonical[i] = !binders ? BINDER_FREE : one_source && binders[i] == BINDER_RESULT ? binders[0] : binders[i];
        identity = hash_mix(identity, canonical[i] + 1u);
    }
    Type key = {
        .kind = TYPE_FN, .flags = (uint8_t)flags, .effects = effects, .args = params_and_result, .binders = canonical};
    const Type *type = intern(program, &key, identity);
    arena_free(&arena);
    return type;
}

const Type *type_dyn(Program *program, const Decl *interface, TypeList args, unsigned flags) {
    return construct(program, TYPE_DYN, flags, interface, args);
}

const Type *type_closure(Program *program, const Decl *decl, TypeList args, unsigned flags) {
    return construct(program, TYPE_CLOSURE, flags, decl, args);
}

const Type *type_value(Program *program, uint64_t value) {
    Type key = {.kind = TYPE_VALUE, .value = value};
    return intern(program, &key, hash_mix(1, value));
}

const Type *type_param(Program *program, const GenericParam *param) {
    Type key = {.kind = TYPE_PARAM, .param = param};
    return intern(program, &key, hash_mix(param->owner->hash, param->index));
}

// Substitution.

typedef VEC(SlotOrigin) Origins;

// Appends the origins of the slots of `type` once substituted. `*next` counts the original's slots.
static void trace_slots(Arena *arena, const Type *type, TypeList args, uint32_t *next, Origins *out) {
    if (type->kind == TYPE_PARAM) {
        const Type *arg = type->param->index < args.len ? args.at[type->param->index] : NULL;
        for (uint32_t i = 0; arg && i < arg->region_count; i++)
            VEC_PUSH(arena, out, (SlotOrigin){type->param->index, i});
        return;
    }
    bool is_fixed = !(type->contains & TYPE_HAS_PARAM);
    for (uint32_t left = is_fixed ? type->region_count : type_own_slots(type); left > 0; left--)
        VEC_PUSH(arena, out, (SlotOrigin){ORIGIN_OWN, (*next)++});
    if (is_fixed) return;

    uint32_t kept = out->len, inner = 0;
    for (uint32_t i = 0; i < type->args.len; i++)
        trace_slots(arena, type->args.at[i], args, type->kind == TYPE_FN ? &inner : next, out);
    if (type->kind != TYPE_FN) return;
    for (uint32_t i = kept; i < out->len; i++) {
        SlotOrigin origin = out->at[i];
        if (origin.param == ORIGIN_OWN && type->binders[origin.slot] != BINDER_FREE) continue;
        if (origin.param == ORIGIN_OWN) origin.slot = (*next)++;
        out->at[kept++] = origin;
    }
    out->len = kept;
}

const SlotOrigin *type_slot_origins(Arena *arena, const Type *type, TypeList args) {
    Origins origins = {0};
    uint32_t next = 0;
    trace_slots(arena, type, args, &next, &origins);
    return origins.at;
}

static const Type *substitute_binders(Program *program, Arena *arena, const Type *type, TypeList args, TypeList parts) {
    if (list_slots(parts) == type_binder_count(type))
        return type_fn(program, parts, type->binders, type->flags, type->effects);
    Origins origins = {0};
    uint32_t next = 0;
    for (uint32_t i = 0; i < type->args.len; i++) trace_slots(arena, type->args.at[i], args, &next, &origins);
    Binder *binders = ARENA_ARRAY(arena, Binder, origins.len);
    for (uint32_t i = 0; i < origins.len; i++)
        binders[i] = origins.at[i].param == ORIGIN_OWN ? type->binders[origins.at[i].slot] : BINDER_FREE;
    return type_fn(program, parts, binders, type->flags, type->effects);
}

const Type *type_substitute(Program *program, const Type *type, TypeList args) {
    if (!(type->contains & TYPE_HAS_PARAM)) return type;
    if (type->kind == TYPE_PARAM) {
        if (type->param->index >= args.len) return type;
        const Type *arg = args.at[type->param->index];
        return arg ? arg : type_primitive(program, TYPE_UNKNOWN);
    }
    Arena arena = {0};
    const Type *few[12];
    uint32_t count = type->args.len;
    const Type **parts = count <= COUNT_OF(few) ? few : ARENA_ARRAY(&arena, const Type *, count);
    bool changed = false;
    for (uint32_t i = 0; i < count; i++) {
        // Reusing a neighbour keeps a pair of pairs of pairs from costing exponential time.
        bool repeats = i > 0 && type->args.at[i] == type->args.at[i - 1];
        parts[i] = repeats ? parts[i - 1] : type_substitute(program, type->args.at[i], args);
        changed |= parts[i] != type->args.at[i];
    }
    TypeList list = {parts, count};
    if (changed)
        type = type->kind == TYPE_FN ? substitute_binders(program, &arena, type, args, list)
                                     : construct(program, type->kind, type->flags, type->decl, list);
    if (arena.chunk) arena_free(&arena);
    return type;
}

TypeList type_list_substitute(Program *program, Arena *arena, TypeList list, TypeList args) {
    const Type **types = ARENA_ARRAY(arena, const Type *, list.len);
    for (uint32_t i = 0; i < list.len; i++) types[i] = type_substitute(program, list.at[i], args);
    return (TypeList){types, list.len};
}

bool type_mentions(const Type *type, const GenericParam *param) {
    if (!(type->contains & TYPE_HAS_PARAM)) return false;
    if (type->kind == TYPE_PARAM) return type->param == param;
    for (uint32_t i = 0; i < type->args.len; i++)
        if ((i == 0 || type->args.at[i] != type->args.at[i - 1]) && type_mentions(type->args.at[i], param)) return true;
    return false;
}

// Aggregates.

bool adt_complete(Worker *worker, const Decl *adt) {
    if (!adt->adt.is_complete) worker->program->requests.resolve(worker, (Decl *)adt);
    if (adt->adt.is_complete) return true;
    Diag *diag = diag_report(worker->diags, DIAG_CONSTANT_CYCLE, adt->span,
                             "`%s` is needed to compute a constant in its own definition", adt->name->text);
    diag_note(diag, "an array length, a const argument or a variant's value cannot depend on the type that it is in");
    return false;
}

uint32_t type_variant_count(Worker *worker, const Type *type) {
    (void)worker;
    return type->kind == TYPE_ADT ? type->decl->adt.variants.len : 1;
}

static TypeList tuple_fields(const Type *type) {
    assert(type->kind == TYPE_TUPLE || type->kind == TYPE_CLOSURE);
    return type->kind == TYPE_CLOSURE ? type->args.at[1]->args : type->args;
}

uint32_t type_field_count(Worker *worker, const Type *type, uint32_t variant) {
    (void)worker;
    return type->kind == TYPE_ADT ? type->decl->adt.variants.at[variant].fields.len : tuple_fields(type).len;
}

const Type *type_field(Worker *worker, const Type *type, uint32_t variant, uint32_t field) {
    if (type->kind != TYPE_ADT) return tuple_fields(type).at[field];
    if (!adt_complete(worker, type->decl)) return type_primitive(worker->program, TYPE_ERROR);
    return type_substitute(worker->program, type->decl->adt.variants.at[variant].fields.at[field].type.type,
                           type->args);
}

const Type *type_owned(Worker *worker, const Type *type) {
    if (type->kind != TYPE_ADT || !DECL_IS(type->decl, OWNER)) return NULL;
    if (!adt_complete(worker, type->decl) || !DECL_IS(type->decl, OWNER)) return NULL;
    return type_field(worker, type, 0, type->decl->adt.owner_field)->args.at[0];
}

uint32_t type_bit_width(const Program *program, const Type *type) {
    switch (type->kind) {
    case TYPE_BOOL:
    case TYPE_C_CHAR:
    case TYPE_I8:
    case TYPE_U8: return 8;
    case TYPE_I16:
    case TYPE_U16: return 16;
    case TYPE_I32:
    case TYPE_U32:
    case TYPE_F32: return 32;
    case TYPE_I64:
    case TYPE_U64:
    case TYPE_F64: return 64;
    default: return program->options.target.pointer_bits;
    }
}
