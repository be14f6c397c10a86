#include "cli/session.h"
#include "base/clock.h"
#include "build/library.h"
#include "build/target.h"
#include "diag/render.h"

#include <errno.h>

static bool has_suffix(const char *path, const char *suffix) { return str_ends_with(str_from(path), str_from(suffix)); }

static bool is_for_c_compiler(const char *path) {
    return has_suffix(path, ".c") || has_suffix(path, ".o") || has_suffix(path, ".a") || has_suffix(path, ".so") ||
           has_suffix(path, ".S") || has_suffix(path, ".s");
}

static bool load_port(Session *session, const char *port, Options *options) {
    if (strchr(port, '/') || has_suffix(port, ".h")) {
        options->kernel = "custom";
        VEC_PUSH(session->arena, &session->inputs, port);
        int error = file_read(session->arena, port, SOURCE_SIZE_LIMIT, &session->port);
        return !error || log_file_error(session->log, "read the kernel port", port, error);
    }
    options->kernel = port;
    session->port = library_file(arena_printf(session->arena, "runtime/ports/%s.h", port));
    if (session->port.at) return true;
    StringVec ports = library_ports(session->arena);
    const char *names = "";
    for (uint32_t i = 0; i < ports.len; i++) names = arena_printf(session->arena, "%s%s, ", names, ports.at[i]);
    return log_error(session->log, "unknown kernel port `%s`; give %sor the path of a header", port, names);
}

static bool choose_options(Session *session, Options *options) {
    const Arguments *arguments = session->arguments;
    bool runs = session->goal == GOAL_RUN || session->goal == GOAL_TEST;
    *options = (Options){.target = target_host(),
                         .freestanding = arguments->profile == PROFILE_FREESTANDING,
                         .no_float = arguments->no_float,
                         .debug = arguments->debug || (!arguments->release && session->goal != GOAL_BUILD),
                         .testing = session->goal == GOAL_TEST,
                         .lint = arguments->lint,
                         .check_library = arguments->check_library,
                         .defines = {arguments->defines.at, arguments->defines.len, arguments->defines.cap}};
    if (arguments->target && !target_parse(arguments->target, &options->target))
        return log_error(session->log, "unknown target `%s`; novac knows " TARGET_ARCHITECTURES, arguments->target);
    if (arguments->kernel && !load_port(session, arguments->kernel, options)) return false;
    if (options->testing && options->kernel && strcmp(options->kernel, "host") != 0)
        return log_error(session->log, "kernel code is tested with `--kernel host`, not `%s`", arguments->kernel);
    if (options->testing) options->freestanding = false;
    if (runs && options->freestanding)
        return log_error(session->log,
                         "a freestanding program has no `main` to run; try `novac test` or `novac build`");
    session->emit = arguments->emit ? arguments->emit : options->freestanding ? EMIT_OBJ : EMIT_EXE;
    options->needs_main = !options->freestanding && session->emit == EMIT_EXE &&
                          (session->goal == GOAL_BUILD || session->goal == GOAL_RUN);
    return true;
}

static void choose_native(Session *session, const Options *options) {
    const Arguments *arguments = session->arguments;
    session->native = (NativeOptions){.cc = arguments->cc,
                                      .target = arguments->target,
                                      .is_release = !options->debug,
                                      .has_debug_info = arguments->debug_info,
                                      .is_freestanding = options->freestanding,
                                      .no_float = options->no_float,
                                      .is_object = session->emit == EMIT_OBJ,
                                      .shows_progress = process_has_terminal(),
                                      .is_verbose = arguments->verbose,
                                      .jobs = arguments->jobs ? arguments->jobs : processor_count(),
                                      .cache = arguments->no_cache ? (Cache){0} : cache_open(session->arena),
                                      .inputs = arguments->c};
}

static bool add_source(Session *session, Package *package, const char *path) {
    Compilation *compilation = session->compilation;
    Str text;
    int error = file_read(session->arena, path, SOURCE_SIZE_LIMIT, &text);
    if (error && error != EFBIG) return log_file_error(session->log, "read", path, error);
    if (error || !compilation_add_file(compilation, package, path, text))
        diag_report(&compilation->diags, DIAG_FILE_TOO_LARGE, SPAN_NONE,
                    "`%s` is too large: the limit is 256 MiB a file and 4 GiB in all", path);
    return true;
}

static bool add_operand(Session *session, Package *package, const char *path) {
    Arena *arena = session->arena;
    StringVec paths = {0};
    if (file_info(path).kind == FILE_DIRECTORY) {
        int error = directory_find_files(arena, path, ".nova", &paths);
        if (error) return log_file_error(session->log, "read", path, error);
        if (!paths.len) return log_error(session->log, "the folder `%s` has no .nova files", path);
    } else {
        VEC_PUSH(arena, &paths, path);
    }
    for (uint32_t i = 0; i < paths.len; i++) {
        if (strings_contain(session->inputs, paths.at[i])) continue;
        VEC_PUSH(arena, &session->inputs, paths.at[i]);
        if (!is_for_c_compiler(paths.at[i])) {
            if (!add_source(session, package, paths.at[i])) return false;
        } else if (file_info(path).kind == FILE_MISSING) {
            return log_file_error(session->log, "read", path, ENOENT);
        } else {
            VEC_PUSH(arena, &session->native.inputs.files, path);
        }
    }
    return true;
}

static const char *program_name(Arena *arena, StringVec operands) {
    for (uint32_t i = 0; i < operands.len; i++) {
        Str name = str_from(path_name(operands.at[i]));
        if (name.len > strlen(".nova") && str_ends_with(name, STR(".nova")))
            return str_copy(arena, str_slice(name, 0, name.len - strlen(".nova"))).at;
    }
    return "main";
}

int session_open(Session *session) {
    const Arguments *arguments = session->arguments;
    uint64_t start = clock_now_ns();
    Options options;
    if (!choose_options(session, &options)) return STATUS_MISUSE;
    if (!arguments->operands.len) return log_error(session->log, "name the .nova files"), STATUS_MISUSE;
    choose_native(session, &options);
    session->name = program_name(session->arena, arguments->operands);
    session->compilation = compilation_create(&options, session->native.jobs);
    library_load(session->compilation);
    if (options.kernel && !options.freestanding && strcmp(options.kernel, "host") != 0)
        diag_report(&session->compilation->diags, DIAG_BAD_MANIFEST, SPAN_NONE,
                    "the kernel port `%s` needs `--profile freestanding`", arguments->kernel);
    Package *package = compilation_add_package(session->compilation, "main");
    package->trusted = arguments->trusted;
    package->denied = arguments->denied;
    for (uint32_t i = 0; i < arguments->operands.len; i++)
        if (!add_operand(session, package, arguments->operands.at[i])) return STATUS_MISUSE;
    session_time(session, "read", start);
    return STATUS_OK;
}

bool session_check(Session *session) {
    if (session->compilation->diags.error_count || !compilation_check(session->compilation)) return false;
    if (session->arguments->dump_nir) {
        Text out = {0};
        compilation_dump_nir(session->compilation, &out);
        print_text(&out);
    }
    return true;
}

static Str runtime_file(void *context, const char *path) {
    if (strcmp(path, "parts/port.h") == 0) return ((const Session *)context)->port;
    Arena arena = {0};
    Str text = library_file(path_join(&arena, "runtime", path));
    arena_free(&arena);
    return text;
}

bool session_generate(Session *session, CFiles *files) {
    const Arguments *arguments = session->arguments;
    GenerateRequest request = {.runtime_file = runtime_file, .context = session};
    request.setup.exports_header = arguments->exports_header ? arguments->exports_header : "nova_exports.h";
    request.setup.names_exports_header = arguments->exports_header != NULL;
    CgenOutput output = compilation_generate(session->compilation, &request);
    *files = (CFiles){output.files.at, output.files.len};
    return session->compilation->diags.error_count == 0;
}

void session_report(Session *session) {
    const Compilation *compilation = session->compilation;
    if (session->arguments->diagnostics_format == FORMAT_JSON) {
        Text out = {0};
        diags_render_json(&out, &compilation->sources, &compilation->diags);
        print_text(&out);
        return;
    }
    const char *no_colour = getenv("NO_COLOR");
    RenderOptions options = {process_has_terminal() && !(no_colour && *no_colour), DIAG_DEFAULT_LIMIT};
    diags_render(session->log, &compilation->sources, &compilation->diags, options);
    log_flush(session->log);
}

void session_time(Session *session, const char *phase, uint64_t start) {
    Compilation *compilation = session->compilation;
    VEC_PUSH(&compilation->arena, &compilation->times, (PhaseTime){phase, clock_now_ns() - start});
}

void session_close(Session *session) {
    Compilation *compilation = session->compilation;
    if (!compilation) return;
    for (uint32_t i = 0; session->arguments->timings && i < compilation->times.len; i++)
        text_printf(session->log, "phase %s %.2f\n", compilation->times.at[i].name,
                    (double)compilation->times.at[i].nanoseconds / 1e6);
    compilation_free(compilation);
}
