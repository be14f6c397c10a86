#include "tools/analysis/analysis.h"
#include "base/file.h"
#include "safety/borrows.h"

enum { BODIES_BETWEEN_POLLS = 64 };

static Analysis *analysis_of(Observer *observer) { return (Analysis *)observer; }

static bool is_stopped(Analysis *analysis, bool asks) {
    const AnalysisRequest *request = &analysis->request;
    if (asks && request->should_stop && request->should_stop(request->context)) analysis->was_stopped = true;
    return analysis->was_stopped;
}

static bool is_in_focus(const Analysis *analysis, const Decl *decl) {
    while (!decl->ast && decl->parent) decl = decl->parent;
    const File *origin = decl->file->origin;
    Span text = origin ? source_span(origin->source) : decl->ast ? decl->ast->span : decl->span;
    return spans_touch(text, analysis->request.bodies);
}

static bool wants_body(Observer *observer, const Decl *decl) {
    Analysis *analysis = analysis_of(observer);
    return is_in_focus(analysis, decl) && !is_stopped(analysis, analysis->bodies_offered++ % BODIES_BETWEEN_POLLS == 0);
}

static bool wants_instances(Observer *observer) {
    return analysis_of(observer)->request.wants_effects && !is_stopped(analysis_of(observer), true);
}

static void remember_mention(Observer *observer, Mention mention) {
    Analysis *analysis = analysis_of(observer);
    const AnalysisRequest *request = &analysis->request;
    if (mention.span.start == mention.span.end || !spans_touch(mention.span, request->mentions)) return;
    if (request->spelling.at &&
        (mention.span.end - mention.span.start != request->spelling.len ||
         !str_equal(sources_text(&analysis->compilation->sources, mention.span), request->spelling)))
        return;
    lock_acquire(&analysis->lock);
    VEC_PUSH(&analysis->arena, &analysis->mentions, mention);
    lock_release(&analysis->lock);
}

static void remember_ownership(Observer *observer, Borrows *borrows) {
    Analysis *analysis = analysis_of(observer);
    const Decl *decl = borrows->body->decl;
    if (analysis->request.ownership == OWNERSHIP_NONE || decl->file->origin || !is_in_focus(analysis, decl)) return;
    lock_acquire(&analysis->lock);
    VEC_PUSH(&analysis->arena, &analysis->ownerships,
             ownership_describe(&analysis->arena, borrows, analysis->request.ownership));
    lock_release(&analysis->lock);
}

static void remember_definition(Analysis *analysis, MentionKind kind, Span span, const Decl *decl, const Type *type) {
    remember_mention(&analysis->observer, (Mention){kind, span, span, decl, type});
}

// The checker reports uses. Each declared name is also a mention of itself.
static void remember_definitions(Analysis *analysis, const Decl *decl) {
    if (decl->name && !DECL_IS(decl, DROP_BLOCK)) remember_definition(analysis, MENTION_ITEM, decl->span, decl, NULL);
    for (uint32_t i = decl->generics.inherited; i < decl->generics.params.len; i++) {
        const GenericParam *param = decl->generics.params.at[i];
        if (param->span.start != decl->span.start)
            remember_definition(analysis, MENTION_GENERIC, param->span, decl, NULL);
    }
    for (uint32_t i = 0; i < decl->generics.regions.len; i++)
        if (decl->generics.regions.at[i].name)
            remember_definition(analysis, MENTION_GENERIC, decl->generics.regions.at[i].span, decl, NULL);
    for (uint32_t i = 0; decl_is_adt(decl) && i < decl->adt.variants.len; i++) {
        const Variant *variant = &decl->adt.variants.at[i];
        if (decl->kind == DECL_ENUM) remember_definition(analysis, MENTION_VARIANT, variant->span, decl, NULL);
        for (uint32_t k = 0; decl->kind == DECL_STRUCT && k < variant->fields.len; k++)
            remember_definition(analysis, MENTION_FIELD, variant->fields.at[k].span, decl,
                                variant->fields.at[k].type.type);
    }
}

static int compare_numbers(uint32_t a, uint32_t b) { return (a > b) - (a < b); }

static int compare_mentions(const void *left, const void *right) {
    const Mention *a = left, *b = right;
    int order = compare_numbers(a->span.start, b->span.start);
    if (!order) order = compare_numbers(a->kind, b->kind);
    return order ? order : compare_numbers(a->definition.start, b->definition.start);
}

static int compare_ownerships(const void *left, const void *right) {
    return compare_numbers((*(Ownership *const *)left)->span.start, (*(Ownership *const *)right)->span.start);
}

static void sort_results(Analysis *analysis) {
    Mention *mentions = analysis->mentions.at;
    if (mentions) qsort(mentions, analysis->mentions.len, sizeof *mentions, compare_mentions);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < analysis->mentions.len; i++)
        if (!kept || compare_mentions(&mentions[kept - 1], &mentions[i])) mentions[kept++] = mentions[i];
    analysis->mentions.len = kept;
    if (analysis->ownerships.at)
        qsort(analysis->ownerships.at, analysis->ownerships.len, sizeof(Ownership *), compare_ownerships);
}

void analysis_run(Analysis *analysis, Compilation *compilation, const AnalysisRequest *request) {
    *analysis = (Analysis){
        .observer = {request->tolerates_errors, request->ownership != OWNERSHIP_NONE, wants_body, wants_instances,
                     remember_mention, remember_ownership},
        .request = *request,
        .compilation = compilation,
    };
    lock_init(&analysis->lock);
    Program *program = &compilation->program;
    program->observer = &analysis->observer;
    compilation_check(compilation);
    program->observer = NULL;
    for (uint32_t p = 0; p < program->packages.len; p++)
        for (uint32_t f = 0; f < program->packages.at[p]->files.len; f++) {
            const File *file = program->packages.at[p]->files.at[f];
            for (uint32_t i = 0; spans_touch(source_span(file->source), request->mentions) && i < file->decls.len; i++)
                if (!file->decls.at[i]->file->origin) remember_definitions(analysis, file->decls.at[i]);
        }
    sort_results(analysis);
}

void analysis_free(Analysis *analysis) {
    if (!analysis->compilation) return;
    lock_destroy(&analysis->lock);
    arena_free(&analysis->arena);
    analysis->compilation = NULL;
}

Mentions analysis_mentions_at(const Analysis *analysis, uint32_t position) {
    const Mention *all = analysis->mentions.at;
    uint32_t end = 0;
    for (uint32_t high = analysis->mentions.len; end < high;) {
        uint32_t middle = end + (high - end) / 2;
        if (all[middle].span.start <= position)
            end = middle + 1;
        else
            high = middle;
    }
    if (!end || all[end - 1].span.end < position) return (Mentions){0};
    uint32_t first = end - 1;
    while (first && all[first - 1].span.start == all[first].span.start) first--;
    return (Mentions){all + first, end - first};
}

const Mention *analysis_meaning_at(const Analysis *analysis, uint32_t position) {
    Mentions mentions = analysis_mentions_at(analysis, position);
    for (uint32_t i = mentions.len; i-- > 0;)
        if (mention_is_meaning(&mentions.at[i])) return &mentions.at[i];
    return NULL;
}

Span mention_identity(const Mention *mention) {
    const Decl *decl = mention->decl;
    bool is_method = mention->kind == MENTION_ITEM && decl->kind == DECL_FUNCTION && decl->function.implements;
    return is_method ? decl->function.implements->span : mention->definition;
}

const File *program_find_file(const Program *program, const char *path) {
    for (uint32_t p = program->packages.len; p-- > 0;) {
        const Package *package = program->packages.at[p];
        for (uint32_t f = 0; !package->is_library && f < package->files.len; f++) {
            const char *own = package->files.at[f]->source->path;
            if (strcmp(path_name(own), path_name(path)) != 0) continue;
            if (strcmp(own, path) == 0 || file_is_same(own, path)) return package->files.at[f];
        }
    }
    return NULL;
}

const File *program_file_at(const Program *program, uint32_t position) {
    const SourceFile *source = sources_find(program->sources, position);
    for (uint32_t p = 0; p < program->packages.len; p++)
        for (uint32_t f = 0; f < program->packages.at[p]->files.len; f++)
            if (program->packages.at[p]->files.at[f]->source == source) return program->packages.at[p]->files.at[f];
    return NULL;
}

const Decl *file_decl_at(const File *file, uint32_t position) {
    const Decl *found = NULL;
    for (uint32_t i = 0; i < file->decls.len; i++) {
        const Decl *decl = file->decls.at[i];
        if (!decl->ast || !spans_touch(decl->ast->span, (Span){position, position})) continue;
        if (!found || decl->ast->span.start > found->ast->span.start) found = decl;
    }
    return found;
}
