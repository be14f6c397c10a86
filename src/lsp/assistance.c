// Help with what is being typed: completion and signatures.
#include "lsp/server.h"
#include "tools/analysis/complete.h"
#include "tools/analysis/describe.h"

// The protocol's `CompletionItemKind`.
static int completion_kind(const Mention *meaning) {
    static const int by_decl[] = {[DECL_FUNCTION] = 3, [DECL_STRUCT] = 22, [DECL_ENUM] = 13, [DECL_INTERFACE] = 8,
                                  [DECL_CONST] = 21,   [DECL_STATIC] = 6,  [DECL_ALIAS] = 22};
    static const int by_mention[] = {
        [MENTION_FIELD] = 5, [MENTION_VARIANT] = 20, [MENTION_GENERIC] = 25, [MENTION_LOCAL] = 6};
    enum { METHOD = 2, KEYWORD = 14 };
    if (!meaning->definition.end) return KEYWORD;
    if (meaning->kind != MENTION_ITEM) return by_mention[meaning->kind];
    return DECL_IS(meaning->decl, HAS_RECEIVER) ? METHOD : by_decl[meaning->decl->kind];
}

// The program's own names and a type's own members come first, then keywords, then the rest of the library.
static int remoteness(const Mention *meaning) {
    if (!meaning->definition.end) return 1;
    if (meaning->kind != MENTION_ITEM || !meaning->decl->file->package->is_library) return 0;
    const Decl *decl = meaning->decl;
    bool is_of_interface = decl->kind == DECL_FUNCTION && decl->parent &&
                           (decl->function.implements || decl->parent->kind == DECL_INTERFACE);
    return !decl->parent || is_of_interface ? 2 : 0;
}

static json_t *candidate_json(Job *job, const Candidate *candidate, uint32_t rank) {
    json_t *item =
        json_pack("{s:s, s:i, s:s}", "label", candidate->name, "kind", completion_kind(&candidate->meaning), "sortText",
                  arena_printf(&job->arena, "%d%04u", remoteness(&candidate->meaning), (unsigned)rank));
    if (!candidate->meaning.definition.end) return item;
    Description description = mention_describe(&job->arena, &job->session.compilation->program, &candidate->meaning);
    json_object_set_new(item, "detail", json_text(str_from(description.heading)));
    if (*description.documentation)
        json_object_set_new(item, "documentation", markdown_json(description.documentation));
    return item;
}

json_t *answer_completion(Job *job, const json_t *params, const char **error) {
    (void)error;
    uint32_t cursor = document_offset(job->document, json_object_get(params, "position"));
    Repair repair;
    if (!job_run_repaired(job, cursor, false, &repair)) return NULL;
    Str typed = str_slice(text_str(&job->document->text), repair.name_start, cursor);
    Candidates candidates = complete_name(&job->arena, &job->analysis, job->file, &repair, typed);
    json_t *items = json_array();
    for (uint32_t i = 0; i < candidates.list.len; i++)
        json_array_append_new(items, candidate_json(job, &candidates.list.at[i], i));
    return json_pack("{s:b, s:o}", "isIncomplete", candidates.is_cut, "items", items);
}

json_t *answer_signature(Job *job, const json_t *params, const char **error) {
    (void)error;
    Repair repair;
    bool is_checked =
        job_run_repaired(job, document_offset(job->document, json_object_get(params, "position")), false, &repair) ||
        (repair.literal_start && job_run_repaired(job, repair.literal_start, false, &repair));
    if (!is_checked || !repair.callee) return NULL;
    uint32_t position = job->file->source->base + repair.callee;
    const Mention *callee = analysis_meaning_at(&job->analysis, position);
    const AstItem *item = callee ? mention_syntax(callee) : NULL;
    if (!item || (item->kind != AST_ITEM_FUNCTION && item->kind != AST_ITEM_VARIANT)) return NULL;
    bool is_variant = item->kind == AST_ITEM_VARIANT;
    json_t *parameters = json_array();
    for (uint32_t i = 0; i < (is_variant ? item->variant.payloads.len : item->function.params.len); i++) {
        Span span = is_variant ? item->variant.payloads.at[i]->span : item->function.params.at[i].span;
        const char *label = source_excerpt(&job->arena, callee->decl->file->source, span);
        json_array_append_new(parameters, json_pack("{s:o}", "label", json_text(str_from(label))));
    }
    Description description = mention_describe(&job->arena, &job->session.compilation->program, callee);
    return json_pack("{s:[{s:o, s:o, s:o}], s:i, s:I}", "signatures", "label", json_text(str_from(description.heading)),
                     "documentation", markdown_json(description.documentation), "parameters", parameters,
                     "activeSignature", 0, "activeParameter", (json_int_t)repair.argument);
}
