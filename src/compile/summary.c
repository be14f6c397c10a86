// The bytes are a run of tagged entries. Types and instances are numbered as they appear, and later entries use the
// numbers; 0 is none.
#include "compile/summary.h"
#include "base/record.h"
#include "eval/eval.h"
#include "instance/targets.h"

typedef enum { ENTRY_END, ENTRY_TYPE, ENTRY_INSTANCE, ENTRY_FUNCTION } EntryTag;

DeclIndex decl_index_build(Arena *arena, const Program *program) {
    DeclIndex index = {0};
    for (uint32_t p = 0; p < program->packages.len; p++)
        for (uint32_t f = 0; f < program->packages.at[p]->files.len; f++) {
            const File *file = program->packages.at[p]->files.at[f];
            for (uint32_t i = 0; i < file->decls.len; i++)
                if (!map_get_u64(&index.decls, file->decls.at[i]->hash))
                    map_put_u64(arena, &index.decls, file->decls.at[i]->hash, file->decls.at[i]);
        }
    return index;
}

typedef struct {
    Text *out;
    Worker *worker;
    const DeclIndex *index;
    Map numbers; // of the types and instances written
    uint32_t count;
} Encoder;

static uint32_t number_of(const Encoder *encoder, const void *thing) {
    const uint32_t *number = thing ? map_get(&encoder->numbers, thing) : NULL;
    return number ? *number : 0;
}

static bool number_new(Encoder *encoder, const void *thing) {
    encoder->count++;
    map_put(encoder->worker->scratch, &encoder->numbers, thing,
            arena_copy(encoder->worker->scratch, &encoder->count, sizeof encoder->count));
    return true;
}

static bool can_name(const Encoder *encoder, const Decl *decl) {
    return !decl || map_get_u64(&encoder->index->decls, decl->hash) == decl;
}

static bool write_type(Encoder *encoder, const Type *type);

static bool write_types(Encoder *encoder, TypeList types) {
    for (uint32_t i = 0; i < types.len; i++)
        if (!write_type(encoder, types.at[i])) return false;
    return true;
}

static void write_numbers(const Encoder *encoder, TypeList types) {
    record_write_u64(encoder->out, types.len);
    for (uint32_t i = 0; i < types.len; i++) record_write_u64(encoder->out, number_of(encoder, types.at[i]));
}

static bool write_type(Encoder *encoder, const Type *type) {
    if (!type || number_of(encoder, type)) return true;
    bool has_decl = type->kind == TYPE_ADT || type->kind == TYPE_DYN || type->kind == TYPE_CLOSURE;
    const Decl *decl = has_decl ? type->decl : NULL;
    if (type->kind == TYPE_PARAM || !can_name(encoder, decl) || !write_types(encoder, type->args)) return false;
    record_write_u64(encoder->out, ENTRY_TYPE);
    record_write_u64(encoder->out, type->kind);
    record_write_u64(encoder->out, type->flags);
    record_write_u64(encoder->out, decl ? decl->hash : type->kind == TYPE_VALUE ? type->value : type->effects);
    write_numbers(encoder, type->args);
    for (uint32_t i = 0; type->kind == TYPE_FN && i < type_binder_count(type); i++)
        record_write_u64(encoder->out, type->binders[i]);
    return number_new(encoder, type);
}

static bool write_instance(Encoder *encoder, const Instance *instance) {
    if (number_of(encoder, instance)) return true;
    if (!can_name(encoder, instance->item.decl) || !write_types(encoder, instance->item.args) ||
        !write_type(encoder, instance->type) || !write_type(encoder, instance->erased))
        return false;
    record_write_u64(encoder->out, ENTRY_INSTANCE);
    record_write_u64(encoder->out, instance->item.decl ? instance->item.decl->hash : 0);
    if (instance->item.decl) {
        write_numbers(encoder, instance->item.args);
    } else {
        record_write_u64(encoder->out, instance->kind);
        record_write_u64(encoder->out, instance->slot);
        write_numbers(encoder, (TypeList){(const Type *[]){instance->type, instance->erased}, 2});
    }
    return number_new(encoder, instance);
}

static uint64_t site_bits(const Site *site) {
    return (uint64_t)(site->op | site->kind << 8 | site->no_alloc << 12 | site->is_deferred << 13 |
                      site->forwards << 14 | site->effects << 15);
}

static Site site_from_bits(uint64_t bits) {
    return (Site){.op = (uint8_t)bits,
                  .kind = bits >> 8 & 15,
                  .no_alloc = bits >> 12 & 1,
                  .is_deferred = bits >> 13 & 1,
                  .forwards = bits >> 14 & 1,
                  .effects = (Effects)(bits >> 15)};
}

static void write_function(Encoder *encoder, const Node *node, uint32_t position) {
    for (const Site *site = node->sites.at; site < LIST_END(node->sites); site++)
        if (site->guard || (site->callee && !write_instance(encoder, site->callee->instance))) return;
    record_write_u64(encoder->out, ENTRY_FUNCTION);
    record_write_u64(encoder->out, position);
    record_write_u64(encoder->out, node->sites.len);
    for (const Site *site = node->sites.at; site < LIST_END(node->sites); site++) {
        record_write_u64(encoder->out, site->callee ? number_of(encoder, site->callee->instance) : 0);
        record_write_u64(encoder->out, site_bits(site));
    }
}

void summaries_write(Text *out, Worker *worker, const DeclIndex *index, const InstanceGraph *graph, const File *file) {
    Encoder encoder = {.out = out, .worker = worker, .index = index};
    for (uint32_t i = 0; i < file->decls.len; i++) {
        const Decl *decl = file->decls.at[i];
        if (decl_runs_at_compile_time(decl) || decl->generics.params.len || !DECL_IS(decl, HAS_BODY)) continue;
        const Node *node = node_of(graph, instance_of(worker, (ItemRef){.decl = decl}));
        if (node) write_function(&encoder, node, i);
    }
}

typedef struct {
    Str bytes;
    Worker *worker;
    const DeclIndex *index;
    VEC(const void *) things; // by number
} Decoder;

static const void *read_numbered(Decoder *decoder) { return decoder->things.at[record_read_u64(&decoder->bytes)]; }

static TypeList read_types(Decoder *decoder) {
    uint32_t count = (uint32_t)record_read_u64(&decoder->bytes);
    const Type **types = ARENA_ARRAY(decoder->worker->scratch, const Type *, count);
    for (uint32_t i = 0; i < count; i++) types[i] = read_numbered(decoder);
    return (TypeList){types, count};
}

static const Type *read_function_type(Decoder *decoder, TypeList args, unsigned flags, Effects effects) {
    uint32_t count = type_binder_count(&(Type){.args = args});
    Binder *binders = ARENA_ARRAY(decoder->worker->scratch, Binder, count);
    for (uint32_t i = 0; i < count; i++) binders[i] = (Binder)record_read_u64(&decoder->bytes);
    return type_fn(decoder->worker->program, args, binders, flags, effects);
}

static const Type *read_type(Decoder *decoder) {
    Program *program = decoder->worker->program;
    TypeKind kind = (TypeKind)record_read_u64(&decoder->bytes);
    unsigned flags = (unsigned)record_read_u64(&decoder->bytes);
    uint64_t detail = record_read_u64(&decoder->bytes);
    TypeList args = read_types(decoder);
    const Decl *decl = map_get_u64(&decoder->index->decls, detail);
    switch (kind) {
    case TYPE_ELEMENTS: return type_elements(program, args.at[0]);
    case TYPE_REF: return type_ref(program, args.at[0], flags & TYPE_MUT);
    case TYPE_POINTER: return type_pointer(program, args.at[0], flags & TYPE_MUT);
    case TYPE_ARRAY: return type_array(program, args.at[0], args.at[1]);
    case TYPE_TUPLE: return type_tuple(program, args);
    case TYPE_FN: return read_function_type(decoder, args, flags, (Effects)detail);
    case TYPE_VALUE: return type_value(program, detail);
    case TYPE_ADT: return decl ? type_adt(program, decl, args) : NULL;
    case TYPE_DYN: return decl || !detail ? type_dyn(program, decl, args, flags) : NULL;
    case TYPE_CLOSURE: return decl ? type_closure(program, decl, args, flags) : NULL;
    default: return type_primitive(program, kind);
    }
}

static const Instance *read_instance(Decoder *decoder) {
    uint64_t hash = record_read_u64(&decoder->bytes);
    if (hash) {
        ItemRef item = {map_get_u64(&decoder->index->decls, hash), read_types(decoder)};
        return item.decl ? instance_of(decoder->worker, item) : NULL;
    }
    InstanceKind kind = (InstanceKind)record_read_u64(&decoder->bytes);
    uint32_t slot = (uint32_t)record_read_u64(&decoder->bytes);
    TypeList types = read_types(decoder);
    return kind == INSTANCE_VIRTUAL ? instance_virtual(decoder->worker, types.at[0], slot)
                                    : instance_glue(decoder->worker, kind, types.at[0], types.at[1]);
}

static Node *read_function(Decoder *decoder, const Decl *decl) {
    Worker *worker = decoder->worker;
    Node *node = node_create(worker, instance_of(worker, (ItemRef){.decl = decl}));
    node->has_sites = true;
    node->sites.len = node->sites.cap = (uint32_t)record_read_u64(&decoder->bytes);
    node->sites.at = ARENA_ARRAY(worker->keep, Site, node->sites.len);
    for (Site *site = node->sites.at; site < LIST_END(node->sites); site++) {
        const Instance *target = read_numbered(decoder);
        *site = site_from_bits(record_read_u64(&decoder->bytes));
        site->target = target;
    }
    return node;
}

bool summaries_read(Str bytes, Worker *worker, const DeclIndex *index, const File *file) {
    Node **nodes = ARENA_ARRAY(worker->scratch, Node *, file->decls.len);
    Decoder decoder = {.bytes = bytes, .worker = worker, .index = index};
    VEC_PUSH(worker->scratch, &decoder.things, NULL);
    for (EntryTag tag; (tag = (EntryTag)record_read_u64(&decoder.bytes)) != ENTRY_END;) {
        if (tag == ENTRY_FUNCTION) {
            uint64_t position = record_read_u64(&decoder.bytes);
            if (position >= file->decls.len) return false;
            nodes[position] = read_function(&decoder, file->decls.at[position]);
            continue;
        }
        const void *thing = tag == ENTRY_TYPE ? (const void *)read_type(&decoder) : read_instance(&decoder);
        if (!thing) return false;
        VEC_PUSH(worker->scratch, &decoder.things, thing);
    }
    for (uint32_t i = 0; i < file->decls.len; i++) file->decls.at[i]->node = nodes[i];
    return true;
}
