// `explain` and `doc`, the commands that describe the language and a package.
#include "cli/session.h"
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
