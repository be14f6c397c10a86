// `fmt` and `fix`, the commands that rewrite source files.
#include "build/output.h"
#include "cli/session.h"
#include "tools/fix.h"
#include "tools/format/format.h"

// One fix may uncover the next, as when a syntax error hides the rest of a body.
enum { FIX_ROUND_LIMIT = 32 };

typedef struct {
    FormatResult result;
    Text text;
    Diags diags;
} Formatted;

typedef struct {
    Sources sources;
    Symbols symbols;
    Arena *scratch;      // for each thread
    Formatted *outcomes; // for each source
    bool is_filter;
} Formatting;

static void format_task(void *context, uint32_t thread, uint32_t index) {
    Formatting *job = context;
    Formatted *outcome = &job->outcomes[index];
    outcome->result = format_source(&job->scratch[thread], &job->symbols, &outcome->diags, job->sources.files.at[index],
                                    &outcome->text);
}

static int read_sources(Arena *arena, const Arguments *arguments, Formatting *job, Text *log) {
    StringVec paths = arguments->operands;
    job->is_filter = paths.len == 1 && strcmp(paths.at[0], "-") == 0;
    if (!job->is_filter) {
        Project project;
        int status = project_load(arena, arguments, &project, log);
        if (status != STATUS_OK) return status;
        paths = project.root->source_files;
    }
    for (uint32_t i = 0; i < paths.len; i++) {
        Str text;
        int error = file_read(arena, job->is_filter ? "/dev/stdin" : paths.at[i], SOURCE_SIZE_LIMIT, &text);
        if (error) return log_file_error(log, "read", paths.at[i], error), STATUS_MISUSE;
        if (!sources_add(&job->sources, paths.at[i], text))
            return log_error(log, "the files are too large together"), STATUS_MISUSE;
    }
    return STATUS_OK;
}

static bool deliver(const Arguments *arguments, const Formatting *job, uint32_t index, Text *log) {
    Formatted *outcome = &job->outcomes[index];
    const char *path = job->sources.files.at[index]->path;
    if (outcome->result == FORMAT_SYNTAX_ERROR) return false;
    if (outcome->result == FORMAT_REFUSED)
        return log_error(log, "`%s` is left alone, as formatting would change how it reads", path);
    if (arguments->only_checks) {
        Text line = {0};
        if (outcome->result == FORMAT_CHANGED) text_printf(&line, "%s\n", path);
        print_text(&line);
        return outcome->result == FORMAT_UNCHANGED;
    }
    if (job->is_filter) return print_text(&outcome->text), true;
    return outcome->result == FORMAT_UNCHANGED || output_write_file(path, text_str(&outcome->text), log);
}

static bool format_all(Arena *arena, const Arguments *arguments, Formatting *job, Text *log) {
    uint32_t threads = processor_count(), count = job->sources.files.len;
    job->scratch = ARENA_ARRAY(arena, Arena, threads);
    job->outcomes = ARENA_ARRAY(arena, Formatted, count);
    parallel_for(threads, count, format_task, job);
    Diags diags = {0};
    bool is_clean = true;
    for (uint32_t i = 0; i < count; i++) {
        is_clean &= deliver(arguments, job, i, log);
        diags_merge(&diags, &job->outcomes[i].diags);
        text_free(&job->outcomes[i].text);
    }
    diags_sort(&diags);
    if (diags.list.len > 0) report_diagnostics(arguments, &job->sources, &diags, log);
    diags_free(&diags);
    for (uint32_t i = 0; i < threads; i++) arena_free(&job->scratch[i]);
    return is_clean;
}

int command_fmt(Arena *arena, const Arguments *arguments, Text *log) {
    Formatting job = {0};
    symbols_init(&job.symbols);
    int status = read_sources(arena, arguments, &job, log);
    if (status == STATUS_OK && !format_all(arena, arguments, &job, log)) status = STATUS_ERRORS;
    symbols_free(&job.symbols);
    sources_free(&job.sources);
    return status;
}

// Fixes the root package's own files, and adds to `*count`. False if one could not be written.
static bool fix_files(Session *session, uint32_t *count) {
    const Package *root = session->compilation->program.root;
    bool is_written = true;
    for (uint32_t i = 0; is_written && i < root->files.len; i++) {
        const SourceFile *source = root->files.at[i]->source;
        Text text = {0};
        uint32_t applied = fixes_apply(source, &session->compilation->diags, &text);
        if (applied > 0 && !str_equal(text_str(&text), source->text)) {
            is_written = output_write_file(source->path, text_str(&text), session->log);
            *count += is_written ? applied : 0;
        }
        text_free(&text);
    }
    return is_written;
}

int command_fix(Arena *arena, const Arguments *arguments, Text *log) {
    uint32_t total = 0;
    ArenaMark mark = arena_mark(arena);
    for (uint32_t round = 0;; round++, arena_rewind(arena, mark)) {
        Session session = {
            .arena = arena, .arguments = arguments, .log = log, .goal = GOAL_CHECK, .forgoes_reuse = true};
        uint32_t before = total;
        int status = session_open(&session);
        bool is_last = status != STATUS_OK;
        if (!is_last) {
            status = session_check(&session) ? STATUS_OK : STATUS_ERRORS;
            if (round < FIX_ROUND_LIMIT && !fix_files(&session, &total)) status = STATUS_MISUSE;
            is_last = total == before || status == STATUS_MISUSE;
            if (is_last) session_report(&session);
        }
        session_close(&session);
        if (!is_last) continue;
        text_printf(log, "novac: applied %u fix%s\n", total, total == 1 ? "" : "es");
        return status;
    }
}
