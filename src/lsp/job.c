#include "lsp/server.h"
#include "tools/analysis/home.h"

static Str unsaved_text(void *context, const char *path) {
    const Job *job = context;
    for (uint32_t i = 0; i < job->drafts.len; i++)
        if (strcmp(path_name(job->drafts.at[i].path), path_name(path)) == 0 &&
            (strcmp(job->drafts.at[i].path, path) == 0 || file_is_same(job->drafts.at[i].path, path)))
            return job->drafts.at[i].text;
    const Document *document = document_by_path(job->server->documents, path);
    return document ? text_str(&document->text) : (Str){0};
}

static bool open_program(Job *job, StringVec operands) {
    job_reset(job);
    job->arguments = job->server->arguments;
    job->arguments.operands = operands;
    job->session = (Session){&job->arena,   &job->arguments,       &job->log,
                             GOAL_EDIT,     .forgoes_reuse = true, .unsaved_text = unsaved_text,
                             .context = job};
    if (session_open(&job->session) != STATUS_OK) return false;
    job->file = program_find_file(&job->session.compilation->program, job->document->path);
    return job->file != NULL;
}

bool job_open(Job *job) {
    StringVec named = job->server->arguments.operands, alone = {.at = &job->document->path, .len = 1};
    if (named.len && open_program(job, named)) return true;
    if (open_program(job, home_operands(&job->arena, job->document->program, job->document->path))) return true;
    job->is_stranded = !job->session.compilation;
    return open_program(job, alone);
}

void job_run(Job *job, AnalysisRequest request) { analysis_run(&job->analysis, job->session.compilation, &request); }

bool job_run_repaired(Job *job, uint32_t cursor, bool keeps_name, Repair *repair) {
    *repair = repair_at(&job->arena, text_str(&job->document->text), cursor, keeps_name);
    if (!repair->is_code) return false;
    VEC_PUSH(&job->arena, &job->drafts, (Draft){job->document->path, repair->text});
    if (!job_open(job)) return false;
    uint32_t base = job->file->source->base;
    Span name = {base + repair->name_start, base + repair->name_start};
    job_run(job, (AnalysisRequest){
                     name, {repair->callee ? base + repair->callee : name.start, name.end}, .tolerates_errors = true});
    return true;
}

void job_reset(Job *job) {
    analysis_free(&job->analysis);
    session_close(&job->session);
    job->session = (Session){0};
    job->file = NULL;
}

void job_close(Job *job) {
    job_reset(job);
    text_free(&job->log);
    arena_free(&job->arena);
}

uint32_t job_position(const Job *job, const json_t *position) {
    return job->file->source->base + document_offset(job->document, position);
}

static const char *library_uri(Job *job, const SourceFile *source) {
    if (!job->server->library_folder) return NULL;
    const char *path = path_join(&job->arena, job->server->library_folder, source->path);
    if (directory_create(path_directory(&job->arena, path)) || file_write(path, source->text)) return NULL;
    return path_to_uri(&job->arena, path);
}

const char *job_uri(Job *job, const SourceFile *source) {
    const File *file = source ? program_file_at(&job->session.compilation->program, source->base) : NULL;
    if (!file || file->origin) return NULL;
    if (file->package->is_library) return library_uri(job, source);
    const Document *document = document_by_path(job->server->documents, source->path);
    if (document) return document->uri;
    return path_to_uri(&job->arena, source->path[0] == '/'
                                        ? source->path
                                        : path_join(&job->arena, path_resolve(&job->arena, "."), source->path));
}

json_t *job_location(Job *job, Span span) {
    const SourceFile *source = sources_find(&job->session.compilation->sources, span.start);
    const char *uri = job_uri(job, source);
    return uri ? json_pack("{s:s, s:o}", "uri", uri, "range", range_json(source, span)) : NULL;
}

json_t *markdown_json(const char *text) {
    return json_pack("{s:s, s:o}", "kind", "markdown", "value", json_text(str_from(text)));
}

void changes_add(Job *job, json_t *changes, Span span, const char *text) {
    const SourceFile *source = sources_find(&job->session.compilation->sources, span.start);
    const char *uri = job_uri(job, source);
    if (!uri) return;
    if (!json_object_get(changes, uri)) json_object_set_new(changes, uri, json_array());
    json_array_append_new(json_object_get(changes, uri), json_pack("{s:o, s:o}", "range", range_json(source, span),
                                                                   "newText", json_text(str_from(text))));
}
