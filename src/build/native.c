// Compiles each unit that the cache lacks, in a temporary folder, and links.
#include "base/thread.h"
#include "build/depfile.h"
#include "build/output.h"
#include "build/toolchain.h"

typedef struct {
    const char *source, *object;
    const CFile *generated; // NULL for the user's C
    StringVec headers;
    bool is_built;
    Arena arena;
    Text log;
} Unit;

typedef struct {
    const NativeOptions *options;
    Toolchain toolchain;
    CFiles files;
    const char *folder;
    VEC(Unit) units;
} Build;

static Digest file_digest(const char *path) {
    Arena arena = {0};
    Str text;
    Digest digest = file_read(&arena, path, SIZE_MAX, &text) == 0 ? digest_of(text) : (Digest){0};
    arena_free(&arena);
    return digest;
}

static Digest unit_key(const Build *build, const Unit *unit) {
    Digest key = build->toolchain.identity;
    digest_add_string(&key, unit->generated ? unit->generated->path : unit->source);
    digest_add_digest(&key, unit->generated ? digest_of(unit->generated->text) : file_digest(unit->source));
    for (const CFile *file = build->files.at; file < build->files.at + build->files.len; file++)
        if (!str_ends_with(str_from(file->path), STR(".c"))) digest_add(&key, file->text);
    return key;
}

static bool unit_restore(const Build *build, Unit *unit, Digest key) {
    Str entry;
    if (!cache_get(&build->options->cache, &unit->arena, key, &entry)) return false;
    for (uint64_t count = entry_read_u64(&entry); count; count--) {
        VEC_PUSH(&unit->arena, &unit->headers, entry_read_str(&entry).at);
        if (!digest_equal(entry_read_digest(&entry), file_digest(VEC_LAST(&unit->headers)))) return false;
    }
    if (file_write(unit->object, entry_read_str(&entry)) != 0) return false;
    text_append(&unit->log, entry_read_str(&entry));
    return true;
}

static void unit_store(const Build *build, Unit *unit, Digest key, const char *depfile) {
    Str rule, object;
    if (file_read(&unit->arena, depfile, SIZE_MAX, &rule) || file_read(&unit->arena, unit->object, SIZE_MAX, &object))
        return;
    StringVec inputs = depfile_parse(&unit->arena, rule);
    unit->headers.len = 0;
    for (uint32_t i = 0; i < inputs.len; i++)
        if (!strstr(inputs.at[i], path_name(build->folder))) VEC_PUSH(&unit->arena, &unit->headers, inputs.at[i]);
    Text entry = {0};
    entry_write_u64(&entry, unit->headers.len);
    for (uint32_t i = 0; i < unit->headers.len; i++) {
        entry_write_str(&entry, str_from(unit->headers.at[i]));
        entry_write_digest(&entry, file_digest(unit->headers.at[i]));
    }
    entry_write_str(&entry, object);
    entry_write_str(&entry, build->options->is_verbose ? STR("") : text_str(&unit->log));
    cache_put(&build->options->cache, key, text_str(&entry));
    text_free(&entry);
}

static void unit_task(void *context, uint32_t worker, uint32_t index) {
    (void)worker;
    const Build *build = context;
    Unit *unit = &build->units.at[index];
    Arena *arena = &unit->arena;
    Digest key = unit_key(build, unit);
    if ((unit->is_built = unit_restore(build, unit, key))) return;
    const char *depfile = arena_printf(arena, "%s.d", unit->object);
    StringVec command = {0};
    strings_add_all(arena, &command, build->toolchain.compile);
    const char *words[] = {"-I", build->folder, "-MMD", "-MF", depfile, "-c", unit->source, "-o", unit->object};
    strings_add_all(arena, &command, (StringVec){.at = words, .len = COUNT_OF(words)});
    const char *purpose = arena_printf(arena, "compile `%s`", unit->generated ? unit->generated->path : unit->source);
    unit->is_built = toolchain_run(arena, build->options, command, purpose, &unit->log);
    if (unit->is_built) unit_store(build, unit, key, depfile);
}

static bool is_c(const char *path) { return str_ends_with(str_from(path), STR(".c")); }

static void add_unit(Arena *arena, Build *build, const char *source, const CFile *generated) {
    const char *object = arena_printf(arena, "%s/%u.o", build->folder, build->units.len);
    VEC_PUSH(arena, &build->units, (Unit){.source = source, .object = object, .generated = generated});
}

static bool compile_units(Arena *arena, Build *build, StringVec *headers, Text *log) {
    const CInputs *inputs = &build->options->inputs;
    for (const CFile *file = build->files.at; file < build->files.at + build->files.len; file++)
        if (is_c(file->path)) add_unit(arena, build, path_join(arena, build->folder, file->path), file);
    for (uint32_t i = 0; i < inputs->files.len; i++)
        if (is_c(inputs->files.at[i])) add_unit(arena, build, inputs->files.at[i], NULL);
    parallel_for(build->options->jobs, build->units.len, unit_task, build);
    bool is_built = true;
    for (Unit *unit = build->units.at; unit < build->units.at + build->units.len; unit++) {
        if (is_built) text_append(log, text_str(&unit->log));
        is_built &= unit->is_built;
        for (uint32_t i = 0; headers && i < unit->headers.len; i++)
            VEC_PUSH(arena, headers, str_copy(arena, str_from(unit->headers.at[i])).at);
        text_free(&unit->log);
        arena_free(&unit->arena);
    }
    return is_built;
}

static bool link_units(Arena *arena, const Build *build, const char *output, Text *log) {
    const NativeOptions *options = build->options;
    StringVec command = build->toolchain.link;
    for (uint32_t i = 0; i < build->units.len; i++) VEC_PUSH(arena, &command, build->units.at[i].object);
    for (uint32_t i = 0; i < options->inputs.files.len; i++)
        if (!is_c(options->inputs.files.at[i])) VEC_PUSH(arena, &command, options->inputs.files.at[i]);
    for (uint32_t i = 0; !options->is_object && i < options->inputs.libraries.len; i++)
        VEC_PUSH(arena, &command, arena_printf(arena, "-l%s", options->inputs.libraries.at[i]));
    strings_add_words(arena, &command, options->is_object || options->is_freestanding ? "-o" : "-lm -o");
    VEC_PUSH(arena, &command, output);
    return toolchain_run(arena, options, command, "link the program", log);
}

// Gives the path of the result, inside `build->folder`, or NULL.
static const char *build_in_folder(Arena *arena, Build *build, const char *name, StringVec *headers, Text *log) {
    if (!toolchain_find(arena, build->options, &build->toolchain, log)) return NULL;
    int error = directory_create_temporary(arena, NULL, &build->folder);
    if (error) return log_file_error(log, "create", build->folder, error), NULL;
    const char *folder = path_join(arena, build->folder, "linked"), *output = path_join(arena, folder, name);
    directory_create(folder);
    bool is_built = output_write_c(build->folder, build->files, log) && compile_units(arena, build, headers, log) &&
                    link_units(arena, build, output, log);
    return is_built ? output : NULL;
}

bool native_build(Arena *arena, const NativeOptions *options, CFiles files, const char *output, StringVec *headers,
                  Text *log) {
    Build build = {.options = options, .files = files};
    const char *linked = build_in_folder(arena, &build, "program", headers, log);
    Str bytes = {0};
    int error = linked ? file_read(arena, linked, SIZE_MAX, &bytes) : 0;
    if (build.folder) directory_remove(build.folder);
    if (error) return log_file_error(log, "read", linked, error);
    return linked && (options->is_object ? output_write_file : output_write_executable)(output, bytes, log);
}

bool native_run(Arena *arena, const NativeOptions *options, CFiles files, const char *name, StringVec arguments,
                ProcessResult *result, Text *log) {
    Build build = {.options = options, .files = files};
    const char *program = build_in_folder(arena, &build, name, NULL, log);
    if (program) {
        StringVec command = {0};
        VEC_PUSH(arena, &command, program);
        strings_add_all(arena, &command, arguments);
        VEC_PUSH(arena, &command, NULL);
        log_flush(log);
        *result = process_run(command.at);
    }
    if (build.folder) directory_remove(build.folder);
    return program && (!result->error || log_file_error(log, "run", program, result->error));
}
