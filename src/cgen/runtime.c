// The files of the runtime that a program needs.
#include "cgen/generator.h"

static Str runtime_file(Writer *w, const char *path) {
    return w->cgen->setup->runtime_file(w->cgen->setup->pool, path);
}

Str runtime_part_file(Writer *w, const char *part, const char *extension) {
    return runtime_file(w, format(w, "parts/%s.%s", part, extension));
}

static void add_part(Writer *w, PartNames *parts, Str name) {
    for (uint32_t i = 0; i < parts->len; i++)
        if (str_is(name, parts->at[i])) return;
    VEC_PUSH(w->worker->scratch, parts, str_copy(w->worker->scratch, name).at);
}

// A part that includes another's header needs that part.
static void add_included_parts(Writer *w, PartNames *parts, Str text) {
    Str prefix = STR("#include \"nova/");
    for (size_t at; (at = str_find(text, prefix)) < text.len;) {
        text = str_slice(text, at + prefix.len, text.len);
        add_part(w, parts, str_split(&text, '.'));
    }
}

// The others have atomics, thread-locals, aligned data or the structs of POSIX.
static bool suits_tinycc(const char *path) {
    return !strcmp(path, "nova_rt_console.c") || !strcmp(path, "nova_rt_cstring.c");
}

static void add_file(Writer *w, CgenOutput *output, const char *path, Str text) {
    Arena *keep = w->worker->keep;
    CFile file = {.path = str_copy(keep, str_from(path)).at, .text = text, .needs_system_cc = !suits_tinycc(path)};
    if (text.at) VEC_PUSH(keep, &output->files, file);
}

void runtime_write(Writer *w, PartNames used, CgenOutput *output) {
    const Options *options = &w->cgen->program->options;
    add_file(w, output, "nova/rt.h", runtime_file(w, "nova/rt.h"));
    add_file(w, output, "nova_rt_core.c", runtime_file(w, "nova_rt_core.c"));
    PartNames parts = {0};
    if (!options->freestanding) add_part(w, &parts, STR("start"));
    for (uint32_t i = 0; i < used.len; i++) add_part(w, &parts, str_from(used.at[i]));
    // A unit holds a copy of its parts' headers, so a header is a file only if another file includes it.
    PartNames included = {0};
    for (uint32_t i = 0; i < parts.len; i++) {
        Str header = runtime_part_file(w, parts.at[i], "h"), source = runtime_part_file(w, parts.at[i], "c");
        if (header.at) add_included_parts(w, &included, header);
        if (source.at) add_included_parts(w, &included, source);
        for (uint32_t k = 0; k < included.len; k++) add_part(w, &parts, str_from(included.at[k]));
        if (!source.at) continue;
        if (options->debug) put(w, "#define NV_DEBUG 1\n");
        text_append(&w->text, source);
        add_file(w, output, format(w, "nova_rt_%s.c", parts.at[i]), text_finish(&w->text, w->worker->keep));
    }
    for (uint32_t i = 0; i < included.len; i++)
        add_file(w, output, format(w, "nova/%s.h", included.at[i]), runtime_part_file(w, included.at[i], "h"));
}
