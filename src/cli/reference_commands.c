// `explain` and `doc`, the commands that describe the language and a package.
#include "build/output.h"
#include "cli/session.h"
#include "tools/doc/doc.h"
#include "tools/explain.h"

// Takes `N0250`, `n0250`, `0250` and `250`.
static bool find_code(Arena *arena, const char *word, DiagKind *kind) {
    const char *digits = word + (word[0] == 'N' || word[0] == 'n');
    size_t count = strlen(digits);
    return count > 0 && count <= 4 &&
           diag_kind_of_code(str_from(arena_printf(arena, "N%s%s", &"0000"[count], digits)), kind);
}

int command_explain(Arena *arena, const Arguments *arguments, Text *log) {
    Text out = {0};
    if (arguments->operands.len == 0) explanation_list(&out);
    for (uint32_t i = 0; i < arguments->operands.len; i++) {
        DiagKind kind;
        if (!find_code(arena, arguments->operands.at[i], &kind)) {
            text_free(&out);
            log_error(log, "unknown code `%s`; `novac explain` lists them", arguments->operands.at[i]);
            return STATUS_MISUSE;
        }
        if (i > 0) text_char(&out, '\n');
        explanation_render(&out, kind);
    }
    print_text(&out);
    return STATUS_OK;
}

static bool write_reference(Session *session) {
    const Arguments *arguments = session->arguments;
    const Program *program = &session->compilation->program;
    const Manifest *root = session->project.root;
    DocRequest request = {program->root, root->name, arguments->shows_private};
    if (arguments->documents_library)
        request = (DocRequest){program->library, "The Nova library", arguments->shows_private};
    const char *folder = arguments->output;
    if (!folder) folder = root->path ? path_join(session->arena, root->folder, OUTPUT_FOLDER "/doc") : "doc";
    const char *path = path_join(session->arena, folder, "index.html");
    Text page = {0};
    doc_render(session->compilation, &request, &page);
    if (!output_write_file(path, text_finish(&page, session->arena), session->log)) return false;
    text_printf(&page, "%s\n", path);
    print_text(&page);
    return true;
}

int command_doc(Arena *arena, const Arguments *arguments, Text *log) {
    Session session = {.arena = arena, .arguments = arguments, .log = log, .goal = GOAL_CHECK, .forgoes_reuse = true};
    int status = session_open(&session);
    if (status == STATUS_OK) {
        bool is_valid = session_check(&session);
        if (!is_valid) session_report(&session);
        status = is_valid && write_reference(&session) ? STATUS_OK : STATUS_ERRORS;
    }
    session_close(&session);
    return status;
}
