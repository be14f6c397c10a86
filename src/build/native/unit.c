#include "build/native/unit.h"
#include "build/depfile.h"
#include "build/native/tiny_object.h"
#include "build/output.h"

typedef enum { INPUT_GENERATED, INPUT_SYSTEM, INPUT_USER, INPUT_CANDIDATE } InputKind;

typedef struct {
    Str name;
    bool is_quoted;
} Include;

// Removes the next `#include` from the front of `*text`. Finding too many, as in comments, does no harm.
static bool next_include(Str *text, Include *include) {
    for (const char *hash; text->len && (hash = memchr(text->at, '#', text->len));) {
        *text = str_slice(*text, (size_t)(hash + 1 - text->at), text->len);
        Str line = str_trim(str_split(text, '\n'));
        if (!str_starts_with(line, STR("include"))) continue;
        line = str_trim(str_slice(line, strlen("include"), line.len));
        if (!line.len || (line.at[0] != '"' && line.at[0] != '<')) continue;
        include->is_quoted = line.at[0] == '"';
        line = str_slice(line, 1, line.len);
        include->name = str_split(&line, include->is_quoted ? '"' : '>');
        return true;
    }
    return false;
}

static const CFile *generated_header(const UnitContext *context, Str name) {
    for (uint32_t i = 0; i < context->headers.len; i++)
        if (str_is(name, context->headers.at[i]->path)) return context->headers.at[i];
    return NULL;
}

static bool is_in_any(Arena *arena, StringVec folders, Str name) {
    for (uint32_t i = 0; i < folders.len; i++)
        if (file_info(path_join(arena, folders.at[i], str_copy(arena, name).at)).kind != FILE_MISSING) return true;
    return false;
}

static bool is_plain_header(const UnitContext *context, Unit *unit, Str name) {
    const CInputs *inputs = &context->options->inputs;
    return cgen_is_plain_header(name) && !is_in_any(&unit->arena, inputs->quote_dirs, name) &&
           !is_in_any(&unit->arena, inputs->include_dirs, name);
}

static void follow_includes(const UnitContext *context, Unit *unit, const CFile *file) {
    Str text = file->text;
    for (Include include; next_include(&text, &include);) {
        const CFile *header = generated_header(context, include.name);
        const char *folder = path_directory(&unit->arena, file->path);
        if (!header)
            header = generated_header(context,
                                      str_from(arena_printf(&unit->arena, "%s/%.*s", folder, STR_ARG(include.name))));
        unit->has_foreign_header |= !header && include.is_quoted && !is_plain_header(context, unit, include.name);
        if (!header || strings_contain(unit->generated_headers, header->path)) continue;
        VEC_PUSH(&unit->arena, &unit->generated_headers, header->path);
        follow_includes(context, unit, header);
    }
}

// Zero for a file that cannot be read.
static Digest input_digest(UnitContext *context, InputKind kind, const char *path) {
    const CFile *header = kind == INPUT_GENERATED ? generated_header(context, str_from(path)) : NULL;
    if (kind == INPUT_GENERATED && !header) return (Digest){0};
    uint64_t slot = str_hash(str_from(path)) + (kind == INPUT_GENERATED);
    lock_acquire(&context->lock);
    Digest *digest = map_get_u64(&context->digests, slot);
    if (!digest) {
        digest = ARENA_NEW(&context->arena, Digest);
        map_put_u64(&context->arena, &context->digests, slot, digest);
        ArenaMark mark = arena_mark(&context->arena);
        Str text = header ? header->text : (Str){0};
        if (header || file_read(&context->arena, path, SIZE_MAX, &text) == 0) *digest = digest_of(text);
        arena_rewind(&context->arena, mark);
    }
    lock_release(&context->lock);
    return *digest;
}

static StringVec quote_dirs(const UnitContext *context, const Unit *unit) {
    return unit->has_foreign_header ? context->options->inputs.quote_dirs : (StringVec){0};
}

// An entry is the object, which a linker can read as it lies, then the fields, then the object's size.
static bool read_entry(UnitContext *context, Unit *unit, Str entry) {
    uint64_t size;
    memcpy(&size, entry.at + entry.len - sizeof size, sizeof size);
    entry = str_slice(entry, (size_t)size, entry.len);
    StringVec headers = {0};
    for (uint64_t kind; (kind = record_read_u64(&entry));) {
        const char *path = record_read_str(&entry).at;
        if (!digest_equal(record_read_digest(&entry), input_digest(context, (InputKind)(kind - 1), path))) return false;
        if (kind - 1 == INPUT_USER) VEC_PUSH(&unit->arena, &headers, str_copy(&unit->arena, str_from(path)).at);
    }
    unit->object_digest = record_read_digest(&entry);
    text_append(&unit->messages, record_read_str(&entry));
    unit->headers = headers;
    return true;
}

void unit_restore(UnitContext *context, Unit *unit) {
    const Toolchain *toolchain = &context->toolchain;
    unit->has_foreign_header = !unit->generated;
    if (unit->generated) follow_includes(context, unit, unit->generated);
    // The system's headers hide attributes from TinyCC, so a type in the user's header could get another layout.
    unit->is_tiny = toolchain->tiny.command.len && !unit->has_foreign_header && !unit->generated->needs_system_cc;
    unit->key = toolchain->system.identity;
    if (unit->is_tiny) digest_add_digest(&unit->key, toolchain->tiny.identity);
    digest_add_string(&unit->key, unit->path);
    const CFile *file = unit->generated;
    digest_add_digest(&unit->key, !file               ? input_digest(context, INPUT_USER, unit->path)
                                  : file->is_abridged ? file->full_digest
                                                      : digest_of(file->text));
    StringVec folders = quote_dirs(context, unit);
    for (uint32_t i = 0; i < folders.len; i++) digest_add_string(&unit->key, folders.at[i]);
    Arena arena = {0};
    Str entry;
    unit->is_built = cache_get_as_file(&context->options->cache, &arena, unit->key, unit->object, &entry) &&
                     read_entry(context, unit, entry);
    if (!unit->is_built) directory_remove(unit->object);
    arena_free(&arena);
}

// An entry being written. It is not stored if an input changed while the compiler ran.
typedef struct {
    UnitContext *context;
    Unit *unit;
    Text entry;
    bool is_doubtful;
} Recorder;

static void record_input(Recorder *recorder, InputKind kind, const char *path) {
    record_write_u64(&recorder->entry, kind + 1);
    record_write_str(&recorder->entry, str_from(path));
    record_write_digest(&recorder->entry, input_digest(recorder->context, kind, path));
    if (kind == INPUT_GENERATED) return;
    FileInfo info = file_info(path);
    recorder->is_doubtful |=
        info.changed_ns > recorder->context->started_ns || (info.kind == FILE_MISSING && kind != INPUT_CANDIDATE);
}

static void record_candidates_in(Recorder *recorder, StringVec folders, const char *name) {
    for (uint32_t i = 0; i < folders.len; i++)
        record_input(recorder, INPUT_CANDIDATE, path_join(&recorder->unit->arena, folders.at[i], name));
}

static void record_candidates(Recorder *recorder, Str text, const char *own_folder) {
    for (Include include; next_include(&text, &include);) {
        const char *name = str_copy(&recorder->unit->arena, include.name).at;
        if (!own_folder && generated_header(recorder->context, include.name)) continue;
        if (own_folder) record_input(recorder, INPUT_GENERATED, name);
        if (own_folder && include.is_quoted)
            record_candidates_in(recorder, (StringVec){.at = &own_folder, .len = 1}, name);
        if (include.is_quoted) record_candidates_in(recorder, quote_dirs(recorder->context, recorder->unit), name);
        record_candidates_in(recorder, recorder->context->options->inputs.include_dirs, name);
    }
}

static void record_reported(Recorder *recorder, const char *path) {
    Unit *unit = recorder->unit;
    const char *sources = path_name(recorder->context->sources), *inside = strstr(path, sources);
    if (inside) {
        record_input(recorder, INPUT_GENERATED, path_tidy(&unit->arena, inside + strlen(sources) + 1));
    } else if (str_starts_with(str_from(path), STR("/usr/")) && strstr(path, "/include/")) {
        record_input(recorder, INPUT_SYSTEM, path);
    } else {
        record_input(recorder, INPUT_USER, path);
        VEC_PUSH(&unit->arena, &unit->headers, path);
        Str text;
        if (file_read(&unit->arena, path, SIZE_MAX, &text) == 0)
            record_candidates(recorder, text, path_directory(&unit->arena, path));
    }
}

static void record_inputs(Recorder *recorder, const char *depfile) {
    Unit *unit = recorder->unit;
    if (unit->generated) record_candidates(recorder, unit->generated->text, NULL);
    for (uint32_t i = 0; i < unit->generated_headers.len; i++) {
        record_input(recorder, INPUT_GENERATED, unit->generated_headers.at[i]);
        record_candidates(recorder, generated_header(recorder->context, str_from(unit->generated_headers.at[i]))->text,
                          NULL);
    }
    Str rule = {0};
    if (depfile) recorder->is_doubtful |= file_read(&unit->arena, depfile, SIZE_MAX, &rule) != 0;
    StringVec reported = depfile_parse(&unit->arena, rule);
    for (uint32_t i = 0; i < reported.len; i++) record_reported(recorder, reported.at[i]);
    record_write_u64(&recorder->entry, 0);
}

// Stores the object that a compiler has just written, and says whether it is whole. `depfile` is NULL for TinyCC.
static bool accept_object(UnitContext *context, Unit *unit, const char *depfile) {
    Recorder recorder = {.context = context, .unit = unit};
    Arena arena = {0};
    Str object = STR("");
    recorder.is_doubtful = file_read(&arena, unit->object, SIZE_MAX, &object) != 0;
    if (!depfile && !tiny_object_is_whole(object)) return arena_free(&arena), false;
    unit->object_digest = digest_of(object);
    text_append(&recorder.entry, object);
    if (!depfile && context->options->cache.folder) tiny_object_bind_calls(recorder.entry.at);
    record_inputs(&recorder, depfile);
    record_write_digest(&recorder.entry, unit->object_digest);
    record_write_str(&recorder.entry, text_str(&unit->messages));
    text_append(&recorder.entry, (Str){(const char *)&(uint64_t){object.len}, sizeof(uint64_t)});
    if (!recorder.is_doubtful) cache_put(&context->options->cache, unit->key, text_str(&recorder.entry));
    text_free(&recorder.entry);
    arena_free(&arena);
    return true;
}

// `depfile` is NULL for TinyCC.
static bool run_compiler(const UnitContext *context, Unit *unit, const char *source, const char *depfile) {
    Arena *arena = &unit->arena;
    StringVec command = {0}, folders = quote_dirs(context, unit);
    strings_add_all(arena, &command, depfile ? context->toolchain.system.command : context->toolchain.tiny.command);
    STRINGS_ADD(arena, &command, arena_printf(arena, "-I%s", context->sources));
    for (uint32_t i = 0; i < folders.len; i++)
        STRINGS_ADD(arena, &command, "-iquote", path_operand(arena, folders.at[i]));
    if (depfile)
        STRINGS_ADD(arena, &command, arena_printf(arena, "-fdebug-prefix-map=%s=generated", context->sources), "-MD",
                    "-MF", depfile);
    STRINGS_ADD(arena, &command, "-c", source, "-o", unit->object);
    toolchain_show(context->options, command, &unit->commands);
    return toolchain_run(arena, command, arena_printf(arena, "compile `%s`", unit->path), &unit->messages);
}

void unit_compile(UnitContext *context, Unit *unit) {
    Arena *arena = &unit->arena;
    const char *source =
        unit->generated ? path_join(arena, context->sources, unit->path) : path_operand(arena, unit->path);
    if (unit->generated && !output_write_file(source, unit->generated->text, &unit->messages)) return;
    bool suits_tiny = unit->is_tiny && run_compiler(context, unit, source, NULL);
    unit->messages.len = 0;
    if (interrupt_is_pending()) return;
    const char *depfile = arena_printf(arena, "%s.d", unit->object);
    unit->is_built = (suits_tiny && accept_object(context, unit, NULL)) ||
                     (run_compiler(context, unit, source, depfile) && accept_object(context, unit, depfile));
}

void units_compile_together(UnitContext *context, Unit *const *units, uint32_t count) {
    Arena *arena = &units[0]->arena;
    StringVec command = {0};
    STRINGS_ADD(arena, &command, "env", "-C", context->sources); // it writes each object to the working directory
    strings_add_all(arena, &command, context->toolchain.tiny.command);
    STRINGS_ADD(arena, &command, "-I.", "-c");
    Text output = {0};
    bool is_built = true;
    for (uint32_t i = 0; is_built && i < count; i++) {
        STRINGS_ADD(arena, &command, units[i]->path);
        is_built = file_create(path_join(arena, context->sources, units[i]->path), units[i]->generated->text) == 0;
    }
    toolchain_show(context->options, command, &units[0]->commands);
    is_built = is_built && toolchain_run(arena, command, "compile", &output);
    text_free(&output);
    for (uint32_t i = 0; is_built && i < count; i++) {
        const char *made =
            arena_printf(arena, "%s/%.*so", context->sources, (int)strlen(units[i]->path) - 1, units[i]->path);
        units[i]->is_built = file_rename(made, units[i]->object) == 0 && accept_object(context, units[i], NULL);
    }
}

void unit_free(Unit *unit) {
    text_free(&unit->commands);
    text_free(&unit->messages);
    arena_free(&unit->arena);
}
