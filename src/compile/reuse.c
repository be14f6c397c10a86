#include "compile/reuse.h"
#include "base/record.h"

static void add_interface(Digest *digest, const SourceFile *source, AstItems items, uint32_t *position) {
    for (uint32_t i = 0; i < items.len; i++) {
        const AstItem *item = items.at[i];
        add_interface(digest, source, item->members, position);
        if ((item->kind != AST_ITEM_FUNCTION && item->kind != AST_ITEM_DROP) ||
            item->function.body.kind == AST_BODY_NONE || ast_find_attribute(item->attributes, "constant"))
            continue;
        digest_add(digest, source_text(source, (Span){*position, item->function.body.span.start}));
        *position = item->function.body.span.end;
    }
}

static void digest_task(Worker *worker, void *context, uint32_t index) {
    (void)worker;
    FileState *state = &((Reuse *)context)->files.at[index];
    const SourceFile *source = state->file->source;
    uint32_t position = source->base;
    state->text = digest_of(source->text);
    digest_add_string(&state->interface, source->path);
    add_interface(&state->interface, source, state->file->ast->items, &position);
    digest_add(&state->interface, str_slice(source->text, position - source->base, source->text.len));
}

static Digest options_digest(const Options *options) {
    Digest digest = {0};
    digest_add_string(&digest, options->target.architecture);
    digest_add_string(&digest, options->target.system);
    digest_add_string(&digest, options->kernel);
    const uint64_t numbers[] = {options->target.pointer_bits,
                                options->freestanding,
                                options->no_float,
                                options->debug,
                                options->testing,
                                options->lint,
                                options->no_bce,
                                options->no_oce,
                                options->no_placement,
                                options->no_reserve,
                                options->no_inline,
                                options->check_library};
    for (size_t i = 0; i < COUNT_OF(numbers); i++) digest_add_u64(&digest, numbers[i]);
    for (uint32_t i = 0; i < options->defines.len; i++) digest_add_string(&digest, options->defines.at[i]);
    return digest;
}

static void compute_keys(Compilation *compilation, Reuse *reuse) {
    const Program *program = &compilation->program;
    reuse->package_keys = ARENA_ARRAY(&compilation->arena, Digest, program->packages.len);
    Map key_of = {0};
    for (uint32_t p = 0; p < program->packages.len; p++) {
        const Package *package = program->packages.at[p];
        Digest *key = &reuse->package_keys[p];
        *key = options_digest(&program->options);
        digest_add_string(key, package->name->text);
        digest_add_u64(key,
                       (uint64_t)package->denied << 2 | (uint64_t)package->trusted << 1 | (package == program->root));
        for (uint32_t i = 0; i < package->dependencies.len; i++)
            digest_add_digest(key, *(const Digest *)map_get(&key_of, package->dependencies.at[i].package));
        for (uint32_t i = 0; i < package->files.len; i++) {
            const FileState *state = map_get(&reuse->state_of, package->files.at[i]->source);
            if (state) digest_add_digest(key, state->interface);
        }
        map_put(&compilation->arena, &key_of, package, key);
        digest_add_digest(&reuse->interfaces, *key);
    }
}

static void fetch_task(Worker *worker, void *context, uint32_t index) {
    const Reuse *reuse = context;
    const Package *package = worker->program->packages.at[index];
    Str record;
    if (package->is_library ||
        !reuse->store.get(reuse->store.context, worker->keep, reuse->package_keys[index], &record))
        return;
    for (uint32_t i = 0; i < package->files.len; i++) {
        FileState *state = map_get(&reuse->state_of, package->files.at[i]->source);
        if (!state) continue;
        Digest text = record_read_digest(&record);
        Str bytes = record_read_str(&record);
        if (digest_equal(text, state->text)) state->bytes = bytes;
    }
}

static void read_task(Worker *worker, void *context, uint32_t index) {
    const Reuse *reuse = context;
    FileState *state = &reuse->files.at[index];
    state->is_reused = state->bytes.at && summaries_read(state->bytes, worker, &reuse->index, state->file);
}

static void list_files(Compilation *compilation, Reuse *reuse) {
    const Program *program = &compilation->program;
    for (uint32_t p = 0; p < program->packages.len; p++) {
        const Package *package = program->packages.at[p];
        for (uint32_t i = 0; !package->is_library && i < package->files.len; i++)
            if (!package->files.at[i]->origin)
                VEC_PUSH(&compilation->arena, &reuse->files, (FileState){.file = package->files.at[i]});
    }
    for (uint32_t i = 0; i < reuse->files.len; i++)
        map_put(&compilation->arena, &reuse->state_of, reuse->files.at[i].file->source, &reuse->files.at[i]);
}

void reuse_load(Compilation *compilation) {
    Reuse *reuse = compilation->reuse;
    list_files(compilation, reuse);
    compilation_run(compilation, reuse->files.len, digest_task, reuse);
    compute_keys(compilation, reuse);
    reuse->index = decl_index_build(&compilation->arena, &compilation->program);
    compilation_run(compilation, compilation->program.packages.len, fetch_task, reuse);
    compilation_run(compilation, reuse->files.len, read_task, reuse);
    for (const FileState *state = reuse->files.at; state < LIST_END(reuse->files); state++)
        reuse->reused_count += state->is_reused;
}

static void write_task(Worker *worker, void *context, uint32_t index) {
    const Compilation *compilation = context;
    FileState *state = &compilation->reuse->files.at[index];
    if (state->is_reused || state->has_warnings) return;
    Text bytes = {0};
    summaries_write(&bytes, worker, &compilation->reuse->index, compilation->graph, state->file);
    state->bytes = text_finish(&bytes, worker->keep);
}

static void put_task(Worker *worker, void *context, uint32_t index) {
    const Reuse *reuse = context;
    const Package *package = worker->program->packages.at[index];
    Text record = {0};
    bool is_new = false;
    for (uint32_t i = 0; i < package->files.len; i++) {
        const FileState *state = map_get(&reuse->state_of, package->files.at[i]->source);
        if (!state) continue;
        is_new |= !state->is_reused && !state->has_warnings;
        record_write_digest(&record, state->has_warnings ? (Digest){0} : state->text);
        record_write_str(&record, state->bytes);
    }
    if (is_new) reuse->store.put(reuse->store.context, reuse->package_keys[index], text_str(&record));
    text_free(&record);
}

void reuse_save(Compilation *compilation) {
    Reuse *reuse = compilation->reuse;
    Map warned = {0};
    for (uint32_t i = 0; i < compilation->diags.list.len; i++) {
        const SourceFile *source = sources_find(&compilation->sources, compilation->diags.list.at[i]->span.start);
        if (source) map_put(&compilation->arena, &warned, source, source);
    }
    for (uint32_t i = 0; i < reuse->files.len; i++)
        reuse->files.at[i].has_warnings = map_get(&warned, reuse->files.at[i].file->source) != NULL;
    compilation_run(compilation, reuse->files.len, write_task, compilation);
    compilation_run(compilation, compilation->program.packages.len, put_task, reuse);
}
