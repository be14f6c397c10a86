// Gets an object for each unit, in a temporary folder, and links them.
#include "base/clock.h"
#include "build/native/unit.h"
#include "build/output.h"

#include <signal.h>
#include <stdio.h>

#define SHARED_SOURCES ".novac-sources"

enum { PROGRESS_DELAY_MS = 500, BATCH_LIMIT = 16, CACHED_PROGRAM_LIMIT = 2 << 20 };

typedef struct {
    UnitContext context;
    const char *folder;
    FileLock sources_lock;
    VEC(Unit) units;
    VEC(Unit *) missing;
    VEC(uint32_t) batch_starts; // in `missing`, and then its length
    uint32_t compiled_count;    // these three are under the context's lock
    bool has_failed, has_progress_line;
    uint64_t start;
} Build;

static bool is_compiled(const char *path) {
    Str name = str_from(path);
    return str_ends_with(name, STR(".c")) || str_ends_with(name, STR(".S")) || str_ends_with(name, STR(".s"));
}

static void add_unit(Arena *arena, Build *build, const char *path, const CFile *generated) {
    const char *object = arena_printf(arena, "%s/+%u.o", build->folder, build->units.len);
    VEC_PUSH(arena, &build->units, (Unit){.path = path, .generated = generated, .object = object});
}

static bool build_begin(Arena *arena, Build *build, const NativeOptions *options, CFiles files, Text *log) {
    *build = (Build){.context.options = options, .start = clock_now_ns()};
    UnitContext *context = &build->context;
    lock_init(&context->lock);
    interrupts_hold();
    if (!toolchain_find(arena, options, &context->toolchain, log)) return false;
    const char *folder;
    int error = directory_create_temporary(arena, NULL, &folder);
    if (error) return log_file_error(log, "create", folder, error);
    context->sources = build->folder = folder;
    context->started_ns = file_info(folder).changed_ns;
    if (context->toolchain.has_own_cache) build->sources_lock = file_lock(SHARED_SOURCES ".lock", false);
    if (build->sources_lock.is_held) directory_remove(context->sources = SHARED_SOURCES);
    for (const CFile *file = files.at; file < LIST_END(files); file++) {
        if (is_compiled(file->path))
            add_unit(arena, build, file->path, file);
        else
            VEC_PUSH(arena, &context->headers, file);
    }
    for (uint32_t i = 0; i < options->inputs.files.len; i++)
        if (is_compiled(options->inputs.files.at[i])) add_unit(arena, build, options->inputs.files.at[i], NULL);
    return true;
}

static void build_end(Build *build) {
    if (build->folder) directory_remove(build->folder);
    if (build->sources_lock.is_held) {
        directory_remove(SHARED_SOURCES);
        directory_remove(SHARED_SOURCES ".lock");
    }
    file_unlock(build->sources_lock);
    for (uint32_t i = 0; i < build->units.len; i++) unit_free(&build->units.at[i]);
    arena_free(&build->context.arena);
    lock_destroy(&build->context.lock);
    interrupts_release();
}

static void restore_task(void *context, uint32_t worker, uint32_t index) {
    (void)worker;
    Build *build = context;
    unit_restore(&build->context, &build->units.at[index]);
}

// False if the build has already failed.
static bool begin_batch(Build *build, const Unit *first, uint32_t count) {
    lock_acquire(&build->context.lock);
    build->has_failed |= interrupt_is_pending();
    bool is_needed = !build->has_failed;
    build->has_progress_line |=
        build->context.options->shows_progress && clock_now_ns() - build->start > PROGRESS_DELAY_MS * 1000000ull;
    build->compiled_count += count;
    if (build->has_progress_line && is_needed)
        fprintf(stderr, "\r\033[Kcompiling %u/%u %.50s", build->compiled_count, build->missing.len, first->path);
    lock_release(&build->context.lock);
    return is_needed;
}

static void compile_task(void *context, uint32_t worker, uint32_t index) {
    (void)worker;
    Build *build = context;
    Unit **units = build->missing.at + build->batch_starts.at[index];
    uint32_t count = build->batch_starts.at[index + 1] - build->batch_starts.at[index];
    if (!begin_batch(build, units[0], count)) return;
    if (count > 1) units_compile_together(&build->context, units, count);
    bool is_built = true;
    for (uint32_t i = 0; i < count && is_built; i++) {
        if (!units[i]->is_built) unit_compile(&build->context, units[i]);
        is_built = units[i]->is_built;
    }
    lock_acquire(&build->context.lock);
    build->has_failed |= !is_built;
    lock_release(&build->context.lock);
}

// Batches shrink toward the end, so that the threads finish together.
static void plan_batches(Arena *arena, Build *build) {
    for (uint32_t start = 0; start < build->missing.len;) {
        VEC_PUSH(arena, &build->batch_starts, start);
        uint32_t size =
            build->missing.at[start]->is_tiny ? (build->missing.len - start) / (2 * build->context.options->jobs) : 1;
        start += size < 1 ? 1 : size > BATCH_LIMIT ? BATCH_LIMIT : size;
    }
    VEC_PUSH(arena, &build->batch_starts, build->missing.len);
}

static uint64_t unit_size(const Unit *unit) {
    return unit->generated ? unit->generated->text.len : file_info(unit->path).size;
}

// The slow compiler's units start first, and the large before the small, so that no thread finishes late.
static int compare_slowest_first(const void *a, const void *b) {
    const Unit *first = *(Unit *const *)a, *second = *(Unit *const *)b;
    if (first->is_tiny != second->is_tiny) return first->is_tiny - second->is_tiny;
    return (unit_size(first) < unit_size(second)) - (unit_size(first) > unit_size(second));
}

static void find_missing(Arena *arena, Build *build) {
    VEC(const CFile *) abridged = {0};
    for (uint32_t i = 0; i < build->units.len; i++) {
        Unit *unit = &build->units.at[i];
        if (unit->is_built) continue;
        VEC_PUSH(arena, &build->missing, unit);
        if (unit->generated && unit->generated->is_abridged) VEC_PUSH(arena, &abridged, unit->generated);
    }
    compilation_complete(build->context.options->compilation, abridged.at, abridged.len);
}

static bool compile_units(Arena *arena, Build *build, Text *log) {
    UnitContext *context = &build->context;
    parallel_for(context->options->jobs, build->units.len, restore_task, build);
    find_missing(arena, build);
    for (uint32_t i = 0; build->missing.len && i < context->headers.len; i++)
        if (!output_write_c(context->sources, (CFiles){context->headers.at[i], 1}, log)) return false;
    if (build->missing.len) {
        qsort((void *)build->missing.at, build->missing.len, sizeof(Unit *), compare_slowest_first);
        plan_batches(arena, build);
        parallel_for(context->options->jobs, build->batch_starts.len - 1, compile_task, build);
    }
    if (build->has_progress_line) fputs("\r\033[K", stderr);
    for (const Unit *unit = build->units.at; unit < LIST_END(build->units); unit++) {
        text_append(log, text_str(&unit->commands));
        text_append(log, text_str(&unit->messages));
        if (!unit->is_built && unit->messages.len) break;
    }
    return !build->has_failed;
}

static StringVec link_command(Arena *arena, const Build *build, const char *output) {
    const NativeOptions *options = build->context.options;
    const Toolchain *toolchain = &build->context.toolchain;
    StringVec command = {0};
    strings_add_all(arena, &command, toolchain->link);
    for (uint32_t i = 0; i < build->units.len; i++) VEC_PUSH(arena, &command, build->units.at[i].object);
    for (uint32_t i = 0; i < options->inputs.files.len; i++)
        if (!is_compiled(options->inputs.files.at[i]))
            VEC_PUSH(arena, &command, path_operand(arena, options->inputs.files.at[i]));
    for (uint32_t i = 0; !options->is_object && i < options->inputs.libraries.len; i++)
        VEC_PUSH(arena, &command, arena_printf(arena, "-l%s", options->inputs.libraries.at[i]));
    if (toolchain->tiny.command.len) STRINGS_ADD(arena, &command, toolchain->tiny_library, "-Wl,-z,noexecstack");
    if (!options->is_object && !options->is_freestanding) STRINGS_ADD(arena, &command, "-lm");
    STRINGS_ADD(arena, &command, "-o", output);
    return command;
}

// False if the link reads files that novac cannot list.
static bool link_key(const Build *build, Digest *key) {
    const NativeOptions *options = build->context.options;
    *key = build->context.toolchain.system.identity;
    digest_add_digest(key, build->context.toolchain.tiny.identity);
    StringVec link = build->context.toolchain.link;
    for (uint32_t i = 0; i < link.len; i++) digest_add_string(key, link.at[i]);
    for (uint32_t i = 0; i < build->units.len; i++) digest_add_digest(key, build->units.at[i].object_digest);
    for (uint32_t i = 0; i < options->inputs.files.len; i++)
        if (!is_compiled(options->inputs.files.at[i])) return false;
    return !options->inputs.libraries.len && !options->inputs.flags.len;
}

// Most of the time of a small program's build is its link, so those are cached too.
static bool link_units(Arena *arena, const Build *build, const char *output, Text *log) {
    const NativeOptions *options = build->context.options;
    Digest key;
    bool is_cacheable = link_key(build, &key);
    Str bytes;
    if (is_cacheable && cache_get(&options->cache, arena, key, &bytes))
        return output_write_executable(output, bytes, log);
    StringVec command = link_command(arena, build, output);
    toolchain_show(options, command, log);
    size_t quiet_length = log->len;
    if (!toolchain_run(arena, command, "link the program", log)) return false;
    if (is_cacheable && log->len == quiet_length && file_read(arena, output, CACHED_PROGRAM_LIMIT, &bytes) == 0)
        cache_put(&options->cache, key, bytes);
    return true;
}

// Gives the path of the result, inside the build's folder, or NULL.
static const char *build_program(Arena *arena, Build *build, const char *name, Text *log) {
    const char *folder = path_join(arena, build->folder, "linked"), *output = path_join(arena, folder, name);
    directory_create(folder);
    return compile_units(arena, build, log) && link_units(arena, build, output, log) ? output : NULL;
}

static bool deliver(Arena *arena, const NativeOptions *options, const char *linked, const char *output, Text *log) {
    if (file_move_if_different(linked, output)) return true;
    Str bytes;
    int error = file_read(arena, linked, SIZE_MAX, &bytes);
    if (error) return log_file_error(log, "read", linked, error);
    return options->is_object ? output_write_file(output, bytes, log) : output_write_executable(output, bytes, log);
}

typedef struct {
    Arena *arena;
    const Build *build;
    const char *linked, *output;
    Text *log;
    bool is_delivered;
} Delivery;

// Replacing a large program and removing its objects take milliseconds each.
static void delivery_task(void *context, uint32_t worker, uint32_t index) {
    (void)worker;
    Delivery *delivery = context;
    const Build *build = delivery->build;
    if (index == 0)
        delivery->is_delivered =
            deliver(delivery->arena, build->context.options, delivery->linked, delivery->output, delivery->log);
    for (uint32_t i = 0; index == 1 && i < build->units.len; i++) remove(build->units.at[i].object);
}

bool native_build(Arena *arena, const NativeOptions *options, CFiles files, const char *output, StringVec *headers,
                  Text *log) {
    Build build;
    const char *linked =
        build_begin(arena, &build, options, files, log) ? build_program(arena, &build, "program", log) : NULL;
    Delivery delivery = {arena, &build, linked, output, log, false};
    if (linked) parallel_for(options->jobs, 2, delivery_task, &delivery);
    for (const Unit *unit = build.units.at; unit != NULL && unit < LIST_END(build.units); unit++)
        for (uint32_t i = 0; i < unit->headers.len; i++)
            VEC_PUSH(arena, headers, str_copy(arena, str_from(unit->headers.at[i])).at);
    build_end(&build);
    return delivery.is_delivered;
}

bool native_run(Arena *arena, const NativeOptions *options, CFiles files, const char *name, StringVec arguments,
                ProcessResult *result, Text *log) {
    Build build;
    const char *program =
        build_begin(arena, &build, options, files, log) ? build_program(arena, &build, name, log) : NULL;
    const char *folder = build.folder;
    if (!interrupt_is_pending()) build.folder = NULL;
    build_end(&build);
    if (program) {
        StringVec command = {0};
        STRINGS_ADD(arena, &command, program);
        strings_add_all(arena, &command, arguments);
        STRINGS_ADD(arena, &command, NULL);
        log_flush(log);
        *result = process_run(command.at);
    }
    if (folder) directory_remove(folder);
    // A panic has said why it aborts, and the others are no fault of the program's.
    int signal = program ? result->signal : 0;
    if (signal && signal != SIGABRT && signal != SIGINT && signal != SIGPIPE && signal != SIGTERM)
        text_printf(log, "novac: `%s` was ended by signal %d (%s)\n", name, signal, strsignal(signal));
    return program && (!result->error || log_file_error(log, "run", program, result->error));
}
