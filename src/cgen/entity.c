// The table of entities, and the waves in which they are written.
#include "cgen/generator.h"
#include "opt/opt.h"

enum { ENTITIES_PER_TASK = 32 };

static bool entity_equal(const void *record, const void *key) {
    const Entity *a = record, *b = key;
    return a->kind == b->kind && a->key == b->key;
}

static void *entity_create(Arena *arena, const void *key) {
    Entity *entity = ARENA_NEW(arena, Entity);
    *entity = *(const Entity *)key;
    if (entity->name) entity->name = str_copy(arena, str_from(entity->name)).at;
    return entity;
}

Writer writer_for(Generator *generator, Worker *worker) {
    return (Writer){.generator = generator, .cgen = generator->cgen, .worker = worker};
}

Arena *lasting_arena(Writer *w) {
    return w->generator->scope == SCOPE_PROGRAM ? w->worker->keep : &w->generator->arena;
}

static Linkage linkage_of(Writer *w, const Entity *entity) {
    if (entity->kind == ENTITY_MAIN) return LINK_EXPORT;
    bool is_data = entity->kind == ENTITY_DATA, is_entry = entity->kind == ENTITY_C_ENTRY;
    if ((is_data || is_entry) && DECL_IS(entity->instance->item.decl, EXPORT)) return LINK_EXPORT;
    if (w->generator->scope != SCOPE_UNIT || !(is_data || is_entry || entity->kind == ENTITY_FUNCTION))
        return LINK_STATIC;
    if (w->cgen->setup->is_shared(w->cgen->setup->pool, w->worker, entity->instance)) return LINK_SHARED;
    return is_entry || (is_data && entity->instance->item.decl->kind == DECL_STATIC) ? LINK_WEAK : LINK_STATIC;
}

Entity *entity_for(Writer *w, EntityKind kind, const void *subject) {
    Generator *generator = w->generator;
    Entity key = {.kind = kind, .key = kind == ENTITY_OBJECT ? value_hash(subject) : (uintptr_t)subject};
    uint64_t hash = hash_mix(kind, key.key);
    Entity *entity = generator->scope == SCOPE_PROGRAM
                         ? intern_table_find(&generator->entity_table, hash, &key, entity_equal)
                         : map_get_u64(&generator->entity_maps[kind], hash);
    if (entity) return entity;
    key.subject = subject;
    if (kind == ENTITY_OBJECT) key.value = subject;
    if (kind == ENTITY_DATA && generator->scope != SCOPE_HEADER)
        key.value = w->worker->program->requests.value(w->worker, key.instance->item, key.instance->item.decl->span);
    key.linkage = linkage_of(w, &key);
    key.is_defined_here = kind >= ENTITY_DATA && generator->scope != SCOPE_HEADER &&
                          (generator->scope == SCOPE_PROGRAM || key.linkage == LINK_STATIC || key.linkage == LINK_WEAK);
    key.name = name_of_entity(w, &key);
    if (generator->scope == SCOPE_PROGRAM)
        return intern_table_intern(&generator->entity_table, hash, &key, entity_equal, entity_create);
    entity = entity_create(&generator->arena, &key);
    map_put_u64(&generator->arena, &generator->entity_maps[kind], hash, entity);
    return entity;
}

void use_entity(Writer *w, Entity *entity) {
    if (!entity || map_get(&w->used, entity)) return;
    map_put(w->worker->scratch, &w->used, entity, entity);
    VEC_PUSH(w->worker->scratch, &w->uses, entity);
}

Entity *use(Writer *w, EntityKind kind, const void *subject) {
    Entity *entity = entity_for(w, kind, subject);
    use_entity(w, entity);
    return entity;
}

void use_origin(Writer *w, const Decl *decl) {
    for (uint32_t i = 0; i < decl->c.headers.len; i++) use(w, ENTITY_INCLUDE, decl->c.headers.at[i]);
    if (decl->c.runtime) use(w, ENTITY_PART, decl->c.runtime);
}

Piece piece_finish(Writer *w) {
    Arena *keep = lasting_arena(w);
    Piece piece = {.text = str_copy(keep, text_str(&w->text)), .uses = w->uses};
    piece.uses.at = arena_copy(keep, w->uses.at, w->uses.len * sizeof(Entity *));
    w->text.len = 0;
    w->uses = (Entities){0};
    w->used = (Map){0};
    return piece;
}

static void write_instance(Writer *w, Entity *entity) {
    Body *body = instance_body(w->worker, entity->instance);
    if (!body) return;
    opt_body(w->worker, entity->instance, body);
    write_function(w, entity, entity->instance, body);
    if (is_for_debugger(w)) describe_function(w, entity);
}

static void write_declaration(Writer *w, Entity *entity) {
    switch (entity->kind) {
    case ENTITY_FLOATS:
    case ENTITY_INCLUDE:
    case ENTITY_PART:
    case ENTITY_MAIN: break;
    case ENTITY_TYPE: write_type(w, entity->type); break;
    case ENTITY_LAYOUT: write_layout(w, entity->type); break;
    case ENTITY_HELPERS: write_helpers(w, entity->type); break;
    case ENTITY_EXTERN: write_extern(w, entity->instance); break;
    case ENTITY_PATH:
        put(w, "static const char %s[] = %s;\n", entity->name, literal_string(w, str_from(entity->source->path)));
        break;
    case ENTITY_OBJECT: write_object(w, entity); break;
    case ENTITY_CHECK: write_check(w, entity); break;
    case ENTITY_DATA: declare_data(w, entity); break;
    case ENTITY_TABLE: put(w, "const %s %s;\n", table_type_use(w, entity->instance->erased), entity->name); break;
    case ENTITY_FUNCTION:
    case ENTITY_POINTEE:
    case ENTITY_SLOT: declare_entry(w, entity); break;
    case ENTITY_C_ENTRY: declare_c_entry(w, entity); break;
    case ENTITY_TEST: put(w, "int %s(void);\n", entity->name); break;
    }
}

static void write_definition(Writer *w, Entity *entity) {
    // Code with no place of its own would go on counting the lines of the function before it.
    if (is_for_debugger(w)) put(w, "\n#line 1 \"<generated>\"\n");
    switch (entity->kind) {
    case ENTITY_DATA: write_data(w, entity); break;
    case ENTITY_TABLE: write_table(w, entity); break;
    case ENTITY_FUNCTION: write_instance(w, entity); break;
    case ENTITY_C_ENTRY: write_c_entry(w, entity); break;
    case ENTITY_TEST: write_test(w, entity); break;
    case ENTITY_MAIN: write_main(w, entity); break;
    default: write_adapter(w, entity); break;
    }
}

static void write_entity(Writer *w, Entity *entity) {
    w->entity = entity;
    write_declaration(w, entity);
    entity->declaration = piece_finish(w);
    if (!entity->is_defined_here) return;
    write_definition(w, entity);
    entity->definition = piece_finish(w);
}

typedef struct {
    Generator *generator;
    uint32_t first, end;
} Wave;

static void wave_task(Worker *worker, void *context, uint32_t index) {
    const Wave *wave = context;
    Writer w = writer_for(wave->generator, worker);
    uint32_t first = wave->first + index * ENTITIES_PER_TASK;
    for (uint32_t i = first; i < wave->end && i < first + ENTITIES_PER_TASK; i++) {
        ArenaMark mark = arena_mark(worker->scratch);
        write_entity(&w, wave->generator->entities.at[i]);
        arena_rewind(worker->scratch, mark);
    }
    text_free(&w.text);
}

static void enqueue(Writer *w, Entities entities) {
    for (uint32_t i = 0; i < entities.len; i++) {
        Entity *entity = entities.at[i];
        if (entity->is_queued) continue;
        entity->is_queued = true;
        entity->index = w->generator->entities.len;
        VEC_PUSH(lasting_arena(w), &w->generator->entities, entity);
    }
}

void entities_write(Writer *w, Entities wanted) {
    Generator *generator = w->generator;
    Wave wave = {generator, .first = generator->entities.len};
    enqueue(w, wanted);
    for (; wave.first < generator->entities.len; wave.first = wave.end) {
        wave.end = generator->entities.len;
        uint32_t tasks = (wave.end - wave.first + ENTITIES_PER_TASK - 1) / ENTITIES_PER_TASK;
        if (tasks > 1 && generator->scope == SCOPE_PROGRAM)
            w->cgen->setup->run_parallel(w->cgen->setup->pool, tasks, wave_task, &wave);
        else
            for (uint32_t i = 0; i < tasks; i++) wave_task(w->worker, &wave, i);
        for (uint32_t i = wave.first; i < wave.end; i++) {
            enqueue(w, generator->entities.at[i]->declaration.uses);
            enqueue(w, generator->entities.at[i]->definition.uses);
        }
    }
}
