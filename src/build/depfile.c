#include "build/depfile.h"

void depfile_render_path(Text *out, const char *path) {
    for (; *path; path++) {
        if (*path == '$') text_char(out, '$');
        if (strchr(" \t#:", *path)) text_char(out, '\\');
        text_char(out, *path == '\n' ? '?' : *path); // the syntax has no way to write a line break
    }
}

void depfile_render(Text *out, const char *target, StringVec inputs) {
    depfile_render_path(out, target);
    text_char(out, ':');
    for (uint32_t i = 0; i < inputs.len; i++) {
        text_puts(out, " \\\n ");
        depfile_render_path(out, inputs.at[i]);
    }
    text_char(out, '\n');
    for (uint32_t i = 0; i < inputs.len; i++) {
        depfile_render_path(out, inputs.at[i]);
        text_puts(out, ":\n");
    }
}

StringVec depfile_parse(Arena *arena, Str text) {
    StringVec inputs = {0};
    Text word = {0};
    for (size_t i = str_find(text, STR(": ")) + 1; i <= text.len; i++) {
        char c = i < text.len ? text.at[i] : '\n', next = i + 1 < text.len ? text.at[i + 1] : '\n';
        if ((c == '\\' && strchr(" \t#:", next)) || (c == '$' && next == '$')) {
            text_char(&word, text.at[++i]);
        } else if (c == ' ' || c == '\n' || (c == '\\' && next == '\n')) {
            if (word.len) VEC_PUSH(arena, &inputs, str_copy(arena, text_str(&word)).at);
            word.len = 0;
            if (c == '\n') break;
            i += c == '\\';
        } else {
            text_char(&word, c);
        }
    }
    text_free(&word);
    return inputs;
}
