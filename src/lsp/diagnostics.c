// Diagnostics and their fixes.
//
// After an edit in a large program, a quick check covers the bodies of that file. The full check, with the other
// files and the effects, waits for a pause in the typing and gives way to the next message.
#include "diag/render.h"
#include "lsp/server.h"

enum { PAUSE_MILLISECONDS = 200, SMALL_PROGRAM_BYTES = 1 << 18 };
enum { LEVEL_ERROR = 1, LEVEL_WARNING = 2 };

static void notify(const char *method, json_t *params) {
    transport_send(json_pack("{s:s, s:o}", "method", method, "params", params));
}

// Takes the reference to `list`.
static void publish(Server *server, const char *uri, json_t *list) {
    const Document *document = document_by_uri(server->documents, uri);
    json_t *params = json_pack("{s:s, s:o}", "uri", uri, "diagnostics", list);
    if (document) json_object_set_new(params, "version", json_integer(document->version));
    if (json_array_size(list))
        json_object_set(server->published, uri, list);
    else
        json_object_del(server->published, uri);
    notify("textDocument/publishDiagnostics", params);
}

void diagnostics_clear(Server *server, const char *uri) { publish(server, uri, json_array()); }

static json_t *fixes_json(Job *job, const Diag *diag) {
    json_t *actions = json_array();
    for (uint32_t i = 0; i < diag->fixes.len; i++) {
        const DiagFix *fix = &diag->fixes.at[i];
        json_t *changes = json_object();
        for (uint32_t k = 0; k < fix->edits.len; k++)
            changes_add(job, changes, fix->edits.at[k].span, fix->edits.at[k].text);
        json_array_append_new(actions,
                              json_pack("{s:o, s:s, s:b, s:{s:o}}", "title", json_text(str_from(fix->message)), "kind",
                                        "quickfix", "isPreferred", i == 0, "edit", "changes", changes));
    }
    return actions;
}

static json_t *diagnostic_json(Job *job, const Diag *diag, const SourceFile *source, Span span) {
    Text message = {0};
    text_puts(&message, diag->message);
    if (diag->primary) text_printf(&message, "\n%s", diag->primary);
    for (uint32_t i = 0; i < diag->notes.len; i++) text_printf(&message, "\nnote: %s", diag->notes.at[i]);
    json_t *related = json_array();
    for (uint32_t i = 0; i < diag->labels.len; i++) {
        json_t *location = job_location(job, diag->labels.at[i].span);
        if (location)
            json_array_append_new(related, json_pack("{s:o, s:o}", "location", location, "message",
                                                     json_text(str_from(diag->labels.at[i].message))));
    }
    json_t *result = json_pack("{s:o, s:i, s:s, s:s, s:o, s:o, s:o}", "range", range_json(source, span), "severity",
                               diag_severity(diag->kind) == SEVERITY_WARNING ? LEVEL_WARNING : LEVEL_ERROR, "code",
                               diag_code(diag->kind), "source", "novac", "message", json_text(text_str(&message)),
                               "relatedInformation", related, "data", fixes_json(job, diag));
    text_free(&message);
    return result;
}

// What has no place in a user's file is shown at the start of the document.
static json_t **group_by_source(Job *job) {
    const Compilation *compilation = job->session.compilation;
    json_t **lists = ARENA_ARRAY(&job->arena, json_t *, compilation->sources.files.len);
    for (uint32_t i = 0; i < compilation->diags.list.len; i++) {
        const Diag *diag = compilation->diags.list.at[i];
        const File *file = program_file_at(&compilation->program, diag->span.start);
        bool has_place = file && !file->origin && !file->package->is_library;
        const SourceFile *source = has_place ? file->source : job->file->source;
        json_t **list = &lists[source->index];
        if (!*list) *list = json_array();
        if (json_array_size(*list) < DIAG_DEFAULT_LIMIT)
            json_array_append_new(
                *list, diagnostic_json(job, diag, source, has_place ? diag->span : span_start(source_span(source))));
    }
    return lists;
}

static void publish_file(Job *job, const File *file, json_t *list, bool is_full) {
    Server *server = job->server;
    Document *document = document_by_path(server->documents, file->source->path);
    const char *uri = list || document || json_object_size(server->published) ? job_uri(job, file->source) : NULL;
    bool is_news = uri && !json_equal(list, json_object_get(server->published, uri)) &&
                   (list || json_object_get(server->published, uri));
    if (uri && (is_news || (document && document->needs_quick_check)))
        publish(server, uri, list ? json_incref(list) : json_array());
    if (document) document->needs_quick_check = false;
    if (document && is_full) document->needs_full_check = false;
}

static void publish_results(Job *job, bool is_full) {
    const Compilation *compilation = job->session.compilation;
    json_t **lists = group_by_source(job);
    for (uint32_t p = 0; p < compilation->program.packages.len; p++) {
        const Package *package = compilation->program.packages.at[p];
        for (uint32_t f = 0; !package->is_library && f < package->files.len; f++) {
            const File *file = package->files.at[f];
            if (is_full || file == job->file) publish_file(job, file, lists[file->source->index], is_full);
        }
    }
    for (uint32_t i = 0; i < compilation->sources.files.len; i++) json_decref(lists[i]);
}

static bool has_input(void *server) { return transport_has_input(&((const Server *)server)->transport, 0); }

static bool is_small(const Program *program) {
    size_t bytes = 0;
    for (uint32_t p = 0; p < program->packages.len; p++)
        for (uint32_t f = 0; !program->packages.at[p]->is_library && f < program->packages.at[p]->files.len; f++)
            bytes += program->packages.at[p]->files.at[f]->source->text.len;
    return bytes <= SMALL_PROGRAM_BYTES;
}

// Without its package, nearly every line of the file would be an error. Only the cause is shown.
static void publish_unreadable(Job *job) {
    const SourceFile *source = job->file->source;
    Text message = {0};
    text_printf(&message, "the program of this file cannot be read\n%s", text_cstr(&job->log));
    publish(job->server, job->document->uri,
            json_pack("[{s:o, s:i, s:s, s:o}]", "range", range_json(source, source_line(source, 1)), "severity",
                      LEVEL_ERROR, "source", "novac", "message", json_text(text_str(&message))));
    text_free(&message);
}

static void check_document(Server *server, Document *document) {
    Job job = {server, document, .file = NULL};
    bool is_library =
        server->library_folder && str_starts_with(str_from(document->path), str_from(server->library_folder));
    if (is_library || !job_open(&job)) {
        document->needs_quick_check = document->needs_full_check = false;
    } else if (job.is_stranded) {
        publish_unreadable(&job);
        document->needs_quick_check = document->needs_full_check = false;
    } else {
        bool is_quick = document->needs_quick_check, is_full = !is_quick || is_small(&job.session.compilation->program);
        job_run(&job, (AnalysisRequest){.bodies = is_full ? SPAN_EVERYWHERE : source_span(job.file->source),
                                        .wants_effects = is_full,
                                        .should_stop = is_quick ? NULL : has_input,
                                        .context = server});
        if (!job.analysis.was_stopped) publish_results(&job, is_full);
        if (!job.analysis.was_stopped && is_full) document->needs_full_check = false;
        document->needs_quick_check = false;
    }
    if (job.log.len)
        notify("window/logMessage",
               json_pack("{s:i, s:o}", "type", LEVEL_ERROR, "message", json_text(text_str(&job.log))));
    job_close(&job);
}

bool diagnostics_work(Server *server) {
    Document *due = NULL;
    for (Document *document = server->documents; document; document = document->next)
        if (document->needs_quick_check || (document->needs_full_check && !due)) due = document;
    if (!due || transport_has_input(&server->transport, due->needs_quick_check ? 0 : PAUSE_MILLISECONDS)) return false;
    check_document(server, due);
    return true;
}

static json_int_t line_of(const json_t *range, const char *end) {
    return json_integer_value(json_object_get(json_object_get(range, end), "line"));
}

json_t *answer_code_actions(Job *job, const json_t *params, const char **error) {
    (void)error;
    if (job->document->needs_quick_check) check_document(job->server, job->document);
    const json_t *wanted = json_object_get(params, "range"),
                 *list = json_object_get(job->server->published, job->document->uri);
    json_t *actions = json_array();
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *diagnostic = json_array_get(list, i), *range = json_object_get(diagnostic, "range");
        if (line_of(range, "start") <= line_of(wanted, "end") && line_of(wanted, "start") <= line_of(range, "end"))
            json_array_extend(actions, json_object_get(diagnostic, "data"));
    }
    return actions;
}
