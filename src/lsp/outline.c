// Whole files: their symbols, their inlay hints and their layout.
#include "lsp/server.h"
#include "syntax/lexer.h"
#include "tools/analysis/complete.h"
#include "tools/analysis/describe.h"
#include "tools/format/format.h"

enum { WORKSPACE_SYMBOL_LIMIT = 500 };

// The protocol's `SymbolKind`.
static int symbol_kind(const AstItem *item) {
    static const int kinds[] = {
        [AST_ITEM_FUNCTION] = 12, [AST_ITEM_STRUCT] = 23, [AST_ITEM_ENUM] = 10,    [AST_ITEM_INTERFACE] = 11,
        [AST_ITEM_IMPL] = 3,      [AST_ITEM_CONST] = 14,  [AST_ITEM_STATIC] = 13,  [AST_ITEM_ALIAS] = 26,
        [AST_ITEM_EXTERN] = 3,    [AST_ITEM_FIELD] = 8,   [AST_ITEM_VARIANT] = 22, [AST_ITEM_DROP] = 6};
    enum { METHOD = 6 };
    return item->kind == AST_ITEM_FUNCTION && item->function.receiver != AST_RECEIVER_NONE ? METHOD : kinds[item->kind];
}

static json_t *symbols_json(Arena *arena, const SourceFile *source, AstItems items) {
    json_t *symbols = json_array();
    for (uint32_t i = 0; i < items.len; i++) {
        const AstItem *item = items.at[i];
        const char *heading = item_heading(arena, source, item),
                   *name = item->name.symbol ? item->name.symbol->text : heading;
        if (!*name) continue;
        json_array_append_new(symbols, json_pack("{s:o, s:o, s:i, s:o, s:o, s:o}", "name", json_text(str_from(name)),
                                                 "detail", json_text(str_from(name == heading ? "" : heading)), "kind",
                                                 symbol_kind(item), "range", range_json(source, item->span),
                                                 "selectionRange", range_json(source, item->name.span), "children",
                                                 symbols_json(arena, source, item->members)));
    }
    return symbols;
}

static bool read_declarations(Job *job) {
    if (!job_open(job)) return false;
    job_run(job, (AnalysisRequest){.tolerates_errors = true});
    return job->file->ast != NULL;
}

json_t *answer_symbols(Job *job, const json_t *params, const char **error) {
    (void)params, (void)error;
    return read_declarations(job) ? symbols_json(&job->arena, job->file->source, job->file->ast->items) : NULL;
}

json_t *answer_workspace_symbols(Job *job, const json_t *params, const char **error) {
    (void)error;
    if (!read_declarations(job)) return NULL;
    Str query = json_str(json_object_get(params, "query"));
    json_t *symbols = json_array();
    const Package *root = job->session.compilation->program.root;
    for (uint32_t f = 0; f < root->files.len; f++)
        for (uint32_t i = 0; i < root->files.at[f]->decls.len && json_array_size(symbols) < WORKSPACE_SYMBOL_LIMIT;
             i++) {
            const Decl *decl = root->files.at[f]->decls.at[i];
            json_t *location = decl->name && decl->ast && name_holds_letters(decl->name->text, query)
                                   ? job_location(job, decl->span)
                                   : NULL;
            if (location)
                json_array_append_new(symbols, json_pack("{s:s, s:i, s:o}", "name", decl_name(&job->arena, decl),
                                                         "kind", symbol_kind(decl->ast), "location", location));
        }
    return symbols;
}

// Inlay hints.

typedef struct {
    Job *job;
    const SourceFile *source;
    Span shown;
    json_t *list;
    Map drops; // by position: the label of the hint there
} Hints;

static json_t *add_hint(Hints *hints, uint32_t position, const char *label, const char *padding) {
    if (!spans_touch(hints->shown, (Span){position, position})) return NULL;
    json_t *hint = json_pack("{s:o, s:o}", "position", position_json(hints->source, position), "label",
                             json_text(str_from(label)));
    json_object_set_new(hint, padding ? padding : "kind", padding ? json_true() : json_integer(1));
    json_array_append_new(hints->list, hint);
    return json_object_get(hint, "label");
}

static void hint_type(Hints *hints, const Mention *variable) {
    const SourceFile *source = hints->source;
    Token name = lexer_next(source->text, variable->span.start - source->base);
    if (name.kind != TOKEN_NAME || lexer_next(source->text, name.end).kind == TOKEN_COLON) return;
    if (!variable->type || variable->type->contains & (TYPE_HAS_ERROR | TYPE_HAS_UNKNOWN)) return;
    add_hint(hints, variable->span.end,
             arena_printf(&hints->job->arena, ": %s", type_name(&hints->job->arena, variable->type)), NULL);
}

static void hint_move(Hints *hints, const Event *event) {
    Str before = source_text(hints->source, (Span){hints->source->base, event->span.start});
    TokenKind first = lexer_next(hints->source->text, (uint32_t)before.len).kind;
    if ((first == TOKEN_NAME || first == TOKEN_THIS) && !str_ends_with(before, STR("move ")))
        add_hint(hints, event->span.start, "move", "paddingRight");
}

// What a `?` would destroy is everything in scope, and saying so after each one would bury the code.
static void hint_drop(Hints *hints, const Event *event) {
    if (str_ends_with(source_text(hints->source, event->span), STR("?")) && !event->is_overwrite) return;
    Arena *arena = &hints->job->arena;
    Str place = str_from(event->place);
    if (place.at[0] == '`') place = str_slice(place, 1, place.len - 1);
    json_t *label = map_get_u64(&hints->drops, event->span.end);
    const char *text =
        arena_printf(arena, "%s %s%.*s", label ? arena_printf(arena, "%s,", json_string_value(label)) : "drop",
                     event->is_overwrite ? "old " : "", STR_ARG(place));
    if (label)
        json_string_set(label, text);
    else
        map_put_u64(arena, &hints->drops, event->span.end, add_hint(hints, event->span.end, text, "paddingLeft"));
}

// From the last variable to the first, which is the order of their destruction.
static void hint_ownership(Hints *hints, const Ownership *ownership) {
    for (uint32_t i = ownership->bindings.len; i-- > 0;) {
        const Binding *binding = &ownership->bindings.at[i];
        for (uint32_t k = 0; !binding->is_copy && binding->type->kind != TYPE_REF && k < binding->events.len; k++) {
            const Event *event = &binding->events.at[k];
            if (event->kind == EVENT_MOVE) hint_move(hints, event);
            if (event->kind == EVENT_DROP && binding->needs_drop) hint_drop(hints, event);
        }
    }
}

json_t *answer_inlay_hints(Job *job, const json_t *params, const char **error) {
    (void)error;
    if (!job_open(job)) return NULL;
    const json_t *range = json_object_get(params, "range");
    Span shown = {job_position(job, json_object_get(range, "start")), job_position(job, json_object_get(range, "end"))};
    job_run(job, (AnalysisRequest){shown, shown, .ownership = OWNERSHIP_EVENTS, .tolerates_errors = true});
    Hints hints = {job, job->file->source, shown, .list = json_array()};
    for (uint32_t i = 0; i < job->analysis.mentions.len; i++) {
        const Mention *mention = &job->analysis.mentions.at[i];
        if (mention->kind == MENTION_VARIABLE && mention->span.start == mention->definition.start)
            hint_type(&hints, mention);
    }
    for (uint32_t i = 0; i < job->analysis.ownerships.len; i++) hint_ownership(&hints, job->analysis.ownerships.at[i]);
    return hints.list;
}

// Layout.

typedef struct {
    const SourceFile *source;
    json_t *edits;
} Formatting;

static void format_task(Worker *worker, void *context, uint32_t index) {
    (void)index;
    Formatting *formatting = context;
    const SourceFile *source = formatting->source;
    Text out = {0};
    if (format_source(worker->scratch, worker->program->symbols, worker->diags, source, &out) == FORMAT_CHANGED)
        json_array_append_new(formatting->edits,
                              json_pack("{s:o, s:o}", "range", range_json(source, source_span(source)), "newText",
                                        json_text(text_str(&out))));
    text_free(&out);
}

json_t *answer_formatting(Job *job, const json_t *params, const char **error) {
    (void)params, (void)error;
    if (!job_open(job)) return NULL;
    Formatting formatting = {job->file->source, json_array()};
    compilation_run(job->session.compilation, 1, format_task, &formatting);
    return formatting.edits;
}
