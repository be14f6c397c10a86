// What a name means, and where else it is used.
#include "lsp/server.h"
#include "syntax/lexer.h"
#include "tools/analysis/describe.h"

// Checks the declaration around the cursor, or every body if `wants_effects`.
static const Mention *find_meaning(Job *job, const json_t *params, bool wants_effects) {
    if (!job_open(job)) return NULL;
    uint32_t position = job_position(job, json_object_get(params, "position"));
    Span cursor = {position, position};
    job_run(job, (AnalysisRequest){wants_effects ? SPAN_EVERYWHERE : cursor, cursor, .wants_effects = wants_effects,
                                   .tolerates_errors = true});
    return analysis_meaning_at(&job->analysis, position);
}

static bool is_function(const Mention *mention) {
    return mention->kind == MENTION_ITEM && mention->decl->kind == DECL_FUNCTION;
}

// The parser drops a statement that is half written, so a name in one is looked up in a repaired draft.
static const Mention *find_meaning_while_typing(Job *job, const json_t *params) {
    const Mention *mention = find_meaning(job, params, false);
    if (mention || !job->file || !job->session.compilation->diags.error_count) return mention;
    uint32_t cursor = document_offset(job->document, json_object_get(params, "position"));
    Token name = document_name_at(job->document, cursor);
    Repair repair;
    if (name.kind == TOKEN_END || !job_run_repaired(job, name.end, true, &repair)) return NULL;
    return analysis_meaning_at(&job->analysis, job->file->source->base + name.start);
}

static json_t *hover_json(Job *job, Description description, const char *effects, Span span) {
    const char *text =
        arena_printf(&job->arena, "```nova\n%s\n```%s%s%s%s", description.heading, effects ? "\n\nEffects: " : "",
                     effects ? effects : "", *description.documentation ? "\n\n" : "", description.documentation);
    return json_pack("{s:o, s:o}", "contents", markdown_json(text), "range", range_json(job->file->source, span));
}

static json_t *hover_over_builtin(Job *job, const json_t *params) {
    Token name = document_name_at(job->document, document_offset(job->document, json_object_get(params, "position")));
    Description description =
        builtin_describe(&job->arena, str_slice(text_str(&job->document->text), name.start, name.end));
    if (!description.heading || !job->file) return NULL;
    uint32_t base = job->file->source->base;
    return hover_json(job, description, NULL, (Span){base + name.start, base + name.end});
}

json_t *answer_hover(Job *job, const json_t *params, const char **error) {
    (void)error;
    const Mention *mention = find_meaning_while_typing(job, params);
    if (mention && is_function(mention)) mention = find_meaning(job, params, true);
    if (!mention) return hover_over_builtin(job, params);
    const Compilation *compilation = job->session.compilation;
    return hover_json(job, mention_describe(&job->arena, &compilation->program, mention),
                      is_function(mention) ? effects_describe(&job->arena, compilation, mention->decl) : NULL,
                      mention->span);
}

json_t *answer_definition(Job *job, const json_t *params, const char **error) {
    (void)error;
    const Mention *mention = find_meaning_while_typing(job, params);
    if (!mention) return NULL;
    // From a method of an impl, it goes on to the interface's.
    return job_location(job, mention->span.start == mention->definition.start ? mention_identity(mention)
                                                                              : mention->definition);
}

typedef VEC(const Mention *) Uses;

// Positions are the same in every compilation of the same text, so a second one can look for what the first found.
static Uses find_uses(Job *job, const json_t *params, bool in_document) {
    Uses uses = {0};
    const Mention *mention = find_meaning(job, params, false);
    if (!mention) return uses;
    Span identity = mention_identity(mention);
    Span where = in_document || mention->kind == MENTION_VARIABLE ? source_span(job->file->source) : SPAN_EVERYWHERE;
    Str spelling = str_copy(&job->arena, source_text(job->file->source, mention->span));
    if (!job_open(job)) return uses;
    job_run(job, (AnalysisRequest){where, where, spelling, .tolerates_errors = true});
    for (uint32_t i = 0; i < job->analysis.mentions.len; i++) {
        mention = &job->analysis.mentions.at[i];
        bool repeats = uses.len && VEC_LAST(&uses)->span.start == mention->span.start;
        if (mention_is_meaning(mention) && mention_identity(mention).start == identity.start && !repeats)
            VEC_PUSH(&job->arena, &uses, mention);
    }
    return uses;
}

json_t *answer_references(Job *job, const json_t *params, const char **error) {
    (void)error;
    bool wants_declaration = json_is_true(json_object_get(json_object_get(params, "context"), "includeDeclaration"));
    Uses uses = find_uses(job, params, false);
    json_t *locations = json_array();
    for (uint32_t i = 0; i < uses.len; i++)
        if (wants_declaration || uses.at[i]->span.start != mention_identity(uses.at[i]).start)
            json_array_append_new(locations, job_location(job, uses.at[i]->span));
    return locations;
}

json_t *answer_highlights(Job *job, const json_t *params, const char **error) {
    (void)error;
    Uses uses = find_uses(job, params, true);
    json_t *highlights = json_array();
    for (uint32_t i = 0; i < uses.len; i++)
        json_array_append_new(highlights, json_pack("{s:o}", "range", range_json(job->file->source, uses.at[i]->span)));
    return highlights;
}

// Renaming.

// The shorthand `S { a }` names a field and a value at once, so it is written out.
static const char *replacement_for(Job *job, const Mention *use, const char *name) {
    Mentions here = analysis_mentions_at(&job->analysis, use->span.start);
    bool names_field = false, names_value = false;
    for (uint32_t i = 0; i < here.len; i++) {
        names_field |= here.at[i].kind == MENTION_FIELD;
        names_value |= here.at[i].kind == MENTION_VARIABLE || here.at[i].kind == MENTION_ITEM;
    }
    if (!names_field || !names_value) return name;
    const char *old = job->analysis.request.spelling.at;
    return use->kind == MENTION_FIELD ? arena_printf(&job->arena, "%s: %s", name, old)
                                      : arena_printf(&job->arena, "%s: %s", old, name);
}

// Adds the edits to `changes`, and a draft of each edited file to the job.
static void edit_uses(Job *job, Uses uses, const char *name, json_t *changes) {
    const Program *program = &job->session.compilation->program;
    for (uint32_t i = 0; i < uses.len;) {
        const File *file = program_file_at(program, uses.at[i]->span.start);
        const SourceFile *source = sources_find(program->sources, uses.at[i]->span.start);
        bool is_editable = file && !file->origin && file->package == program->root;
        Span kept = span_start(source_span(source));
        Text draft = {0};
        for (; i < uses.len && spans_touch(uses.at[i]->span, source_span(source)); i++) {
            const char *replacement = replacement_for(job, uses.at[i], name);
            if (is_editable) changes_add(job, changes, uses.at[i]->span, replacement);
            text_append(&draft, source_text(source, (Span){kept.end, uses.at[i]->span.start}));
            text_puts(&draft, replacement);
            kept = uses.at[i]->span;
        }
        text_append(&draft, source_text(source, (Span){kept.end, source_span(source).end}));
        Draft edited = {arena_printf(&job->arena, "%s", source->path), text_finish(&draft, &job->arena)};
        if (is_editable) VEC_PUSH(&job->arena, &job->drafts, edited);
    }
}

// With the drafts in place: how many errors there are, and how many different things are used by the name `name`.
typedef struct {
    uint32_t errors, meanings;
} Tally;

static Tally tally(Job *job, Str name) {
    if (!job_open(job)) return (Tally){0};
    job_run(job, (AnalysisRequest){SPAN_EVERYWHERE, SPAN_EVERYWHERE, name, .tolerates_errors = true});
    Tally result = {job->session.compilation->diags.error_count, 0};
    Map seen = {0};
    for (uint32_t i = 0; i < job->analysis.mentions.len; i++) {
        const Mention *mention = &job->analysis.mentions.at[i];
        if (!mention_is_meaning(mention) || mention->span.start == mention->definition.start) continue;
        result.meanings += !map_get_u64(&seen, mention_identity(mention).start);
        map_put_u64(&job->arena, &seen, mention_identity(mention).start, mention);
    }
    return result;
}

static const char *refuse_rename(Job *job, Uses uses, Str name) {
    Token token = lexer_next(name.at ? name : STR(""), 0);
    if (token.kind != TOKEN_NAME || token.end - token.start != name.len) return "the new name is not an identifier";
    if (!uses.len || lexer_next(job->analysis.request.spelling, 0).kind != TOKEN_NAME)
        return "there is nothing to rename here";
    const Program *program = &job->session.compilation->program;
    const File *home = program_file_at(program, mention_identity(uses.at[0]).start);
    return home && home->package == program->root ? NULL : "this name is declared outside the package";
}

json_t *answer_rename(Job *job, const json_t *params, const char **error) {
    Str name = json_str(json_object_get(params, "newName"));
    Tally before = tally(job, name.at ? name : STR(""));
    Uses uses = find_uses(job, params, false);
    if ((*error = refuse_rename(job, uses, name))) return NULL;
    bool is_used = false, is_same = str_equal(name, job->analysis.request.spelling);
    for (uint32_t i = 0; i < uses.len; i++) is_used |= uses.at[i]->span.start != uses.at[i]->definition.start;
    json_t *changes = json_object();
    edit_uses(job, uses, name.at, changes);
    // A clash shows as a new error, or as the uses of two things becoming those of one.
    Tally after = tally(job, name);
    if (is_same || (after.errors <= before.errors && after.meanings >= before.meanings + is_used))
        return json_pack("{s:o}", "changes", changes);
    json_decref(changes);
    *error = arena_printf(&job->arena, "renaming this to `%s` would break the program or change its meaning", name.at);
    return NULL;
}
