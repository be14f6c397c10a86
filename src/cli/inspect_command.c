// `novac inspect [NAME] --at FILE:LINE [FILE...]`
#include "build/log.h"
#include "cli/session.h"
#include "tools/analysis/analysis.h"
#include "tools/analysis/home.h"
#include "tools/inspect/inspect.h"

typedef struct {
    const char *path, *name; // `name` is NULL for the whole function
    uint32_t line;
} Question;

// Takes `:NUMBER` off the end, and gives 0 if it is not there.
static uint32_t take_number(char *place) {
    char *colon = strrchr(place, ':'), *end = NULL;
    unsigned long number = colon ? strtoul(colon + 1, &end, 10) : 0;
    if (!number || *end || number > UINT32_MAX) return 0;
    *colon = 0;
    return (uint32_t)number;
}

// Takes the name out of the operands. A place that is copied from a diagnostic has a column too.
static bool read_question(Arena *arena, Arguments *arguments, Question *question, Text *log) {
    char *path = arena_printf(arena, "%s", arguments->at ? arguments->at : "");
    uint32_t last = take_number(path), first = take_number(path);
    if (!last) return log_error(log, "`novac inspect` needs `--at FILE:LINE`, with a line from 1");
    *question = (Question){path, NULL, first ? first : last};
    StringVec operands = arguments->operands;
    bool has_name = operands.len && !strchr(operands.at[0], '/') &&
                    !str_ends_with(str_from(operands.at[0]), STR(".nova")) &&
                    (!strchr(operands.at[0], '.') || file_info(operands.at[0]).kind == FILE_MISSING);
    if (has_name) question->name = operands.at[0];
    if (has_name && strchr(question->name, '.'))
        return log_error(log, "`%s` is not a variable; name the variable, and its parts are shown with it",
                         question->name);
    arguments->operands = (StringVec){0};
    for (uint32_t i = has_name; i < operands.len; i++) VEC_PUSH(arena, &arguments->operands, operands.at[i]);
    return true;
}

// The innermost body around the line that has the variable; without a name, the function itself.
static const Ownership *choose_body(const Analysis *analysis, const Question *question) {
    const Ownership *chosen = NULL;
    for (uint32_t i = 0; i < analysis->ownerships.len; i++) {
        const Ownership *body = analysis->ownerships.at[i];
        if (question->line < body->first_line || question->line > body->last_line) continue;
        if (!chosen || (question->name && inspect_find_binding(body, str_from(question->name), question->line)))
            chosen = body;
    }
    return chosen;
}

static bool answer(Session *session, const Ownership *body, const Question *question) {
    const Binding *binding =
        question->name ? inspect_find_binding(body, str_from(question->name), question->line) : NULL;
    if (question->name && !binding) {
        Suggestion suggestion = {.wanted = str_from(question->name)};
        for (uint32_t i = 0; i < body->bindings.len; i++)
            if (binding_is_in_scope(body, &body->bindings.at[i], question->line))
                suggestion_offer(&suggestion, str_from(body->bindings.at[i].name));
        return log_error(session->log, "no variable `%s` is in scope at %s%s", question->name, session->arguments->at,
                         suggestion_hint(session->arena, &suggestion));
    }
    Text out = {0};
    if (session->arguments->json || session->arguments->diagnostics_format == FORMAT_JSON)
        inspect_json(&out, body, binding, question->line);
    else if (binding)
        inspect_binding_text(&out, body, binding, question->line);
    else
        inspect_timeline(&out, body, question->line);
    print_text(&out);
    return true;
}

// Errors of moves and borrows leave the answer standing: they are what one inspects.
static int inspect(Session *session, const Question *question) {
    const File *file = program_find_file(&session->compilation->program, question->path);
    if (!file || question->line > source_line_count(file->source)) {
        log_error(session->log, file ? "`%s` has fewer lines than that" : "`%s` is not a file of this program",
                  question->path);
        return STATUS_MISUSE;
    }
    Analysis analysis;
    analysis_run(&analysis, session->compilation,
                 &(AnalysisRequest){.bodies = source_line(file->source, question->line), .ownership = OWNERSHIP_LINES});
    const Ownership *body = choose_body(&analysis, question);
    bool is_answered = body && answer(session, body, question);
    if (!body && session->compilation->diags.error_count)
        session_report(session);
    else if (!body)
        log_error(session->log, "%s is not in the body of a function", session->arguments->at);
    analysis_free(&analysis);
    return is_answered ? STATUS_OK : STATUS_ERRORS;
}

int command_inspect(Arena *arena, const Arguments *given, Text *log) {
    Arguments arguments = *given;
    Question question = {0};
    if (!read_question(arena, &arguments, &question, log)) return STATUS_MISUSE;
    bool names_program = arguments.operands.len;
    if (!names_program) arguments.operands = home_operands(arena, home_find(arena, question.path), question.path);
    Session unopened = {arena, &arguments, log, .goal = GOAL_EDIT, .forgoes_reuse = true}, session = unopened;
    int status = session_open(&session);
    if (status == STATUS_OK && !names_program && !program_find_file(&session.compilation->program, question.path)) {
        session_close(&session);
        session = unopened;
        arguments.operands = (StringVec){.at = &question.path, .len = 1};
        status = session_open(&session);
    }
    if (status == STATUS_OK) status = inspect(&session, &question);
    session_close(&session);
    return status;
}
