#include "cli/session.h"
#include "base/clock.h"
#include "build/library.h"
#include "build/target.h"
#include "compile/reuse.h"
#include "opt/remarks.h"

#include <errno.h>

void session_add_input(Session *session, const char *path) {
    VEC_PUSH(session->arena, &session->inputs, path);
    if (session->arguments->watch) watch_add(session->arena, &session->watch, path);
}

static bool load_port(Session *session, const char *port, Options *options) {
    if (strchr(port, '/') || str_ends_with(str_from(port), STR(".h"))) {
        options->kernel = "custom";
        session_add_input(session, port);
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

static bool choose_target(Session *session, Options *options) {
    const char *triple = session->arguments->target, *kernel = session->project.root->kernel;
    options->target = target_host();
    if (triple && !target_parse(triple, &options->target))
        return log_error(session->log, "unknown target `%s`; novac knows " TARGET_ARCHITECTURES, triple);
    // A kernel package's tests run on this machine, whatever port it is built for.
    if (kernel && options->testing && !session->arguments->kernel) kernel = "host";
    if (kernel && options->testing && strcmp(kernel, "host") != 0)
        return log_error(session->log, "kernel code is tested with `--kernel host`, not `%s`", kernel);
    return !kernel || load_port(session, kernel, options);
}

static Remarks *choose_remarks(Session *session) {
    const Arguments *arguments = session->arguments;
    unsigned topics = (arguments->explain_bounds ? TOPIC_BOUNDS : 0) |
                      (arguments->explain_overflow ? TOPIC_OVERFLOW : 0) |
                      (arguments->explain_allocations ? TOPIC_ALLOCATIONS : 0);
    return topics ? remarks_create(session->arena, topics) : NULL;
}

static bool choose_options(Session *session, Options *options) {
    const Arguments *arguments = session->arguments;
    const Manifest *root = session->project.root;
    bool builds = session->goal == GOAL_BUILD || session->goal == GOAL_DIST;
    *options = (Options){.freestanding = root->is_freestanding && session->goal != GOAL_TEST,
                         .no_float = root->no_float,
                         .debug = arguments->debug || (!arguments->release && !builds),
                         .testing = session->goal == GOAL_TEST ||
                                    (session->goal == GOAL_EDIT && !root->is_freestanding && !root->kernel),
                         .lint = arguments->lint,
                         .only_checks = session->wants_only_diagnostics,
                         .no_bce = arguments->no_bce,
                         .no_oce = arguments->no_oce,
                         .no_placement = arguments->no_placement,
                         .no_reserve = arguments->no_reserve,
                         .no_inline = arguments->no_inline,
                         .remarks = choose_remarks(session),
                         .check_library = arguments->check_library};
    for (uint32_t i = 0; i < session->project.workspace.packages.len; i++) {
        StringVec defines = session->project.workspace.packages.at[i]->defines;
        for (uint32_t k = 0; k < defines.len; k++) VEC_PUSH(session->arena, &options->defines, defines.at[k]);
    }
    if (arguments->program_name && !package_name_is_valid(arguments->program_name))
        return log_error(session->log, "`--program` takes letters, digits and `_`, not `%s`", arguments->program_name);
    bool has_main = !options->freestanding && root->kind != PACKAGE_LIBRARY && root->kind != PACKAGE_OBJECT;
    if (session->goal == GOAL_RUN && !has_main)
        return log_error(session->log, "%s has no `main` to run; try `novac test` or `novac build`",
                         options->freestanding ? "a freestanding program" : "this kind of package");
    session->emit = arguments->emit ? arguments->emit : has_main || options->testing ? EMIT_EXE : EMIT_OBJ;
    bool has_c = session->project.workspace.c.files.len > 0; // which may hold `main`
    options->needs_main =
        !options->freestanding && !has_c && session->emit == EMIT_EXE &&
        (builds || session->goal == GOAL_RUN || (session->goal == GOAL_CHECK && root->kind == PACKAGE_EXECUTABLE));
    return choose_target(session, options);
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
                                      .inputs = session->project.workspace.c};
}

static bool add_source(Session *session, Package *package, const char *path) {
    Compilation *compilation = session->compilation;
    session_add_input(session, path);
    Str text = session->unsaved_text ? session->unsaved_text(session->context, path) : (Str){0};
    int error = text.at ? 0 : file_read(session->arena, path, SOURCE_SIZE_LIMIT, &text);
    if (error && error != EFBIG) return log_file_error(session->log, "read", path, error);
    if (error || !compilation_add_file(compilation, package, path, text))
        diag_report(&compilation->diags, DIAG_FILE_TOO_LARGE, SPAN_NONE,
                    "`%s` is too large: the limit is 256 MiB a file and 4 GiB in all", path);
    return true;
}

static bool add_packages(Session *session) {
    const Workspace *workspace = &session->project.workspace;
    Compilation *compilation = session->compilation;
    Package **packages = ARENA_ARRAY(session->arena, Package *, workspace->packages.len);
    for (uint32_t i = 0; i < workspace->packages.len; i++) {
        const Manifest *manifest = workspace->packages.at[i];
        packages[i] = compilation_add_package(
            compilation, manifest->path ? package_identifier(session->arena, manifest->name) : "main");
        packages[i]->trusted = manifest->is_trusted;
        packages[i]->denied = manifest->denied;
        for (uint32_t k = 0; k < manifest->requirements.len; k++) {
            Package *dependency = packages[manifest->requirements.at[k].manifest->index];
            compilation_add_dependency(compilation, packages[i], dependency->name->text, dependency);
        }
        for (uint32_t k = 0; session->arguments->watch && k < manifest->source_roots.len; k++)
            watch_add(session->arena, &session->watch, manifest->source_roots.at[k]);
        for (uint32_t k = 0; k < manifest->c.files.len; k++) session_add_input(session, manifest->c.files.at[k]);
        for (uint32_t k = 0; k < manifest->source_files.len; k++)
            if (!add_source(session, packages[i], manifest->source_files.at[k])) return false;
    }
    return true;
}

// One unit gives the C compiler the most to work with, and an object whose only symbols are its exports. Past some
// size, compiling in parallel and recompiling little count for more.
static bool should_split(const Session *session, uint32_t file_count, uint64_t size) {
    enum { DEBUG_BYTES = 32 << 10, RELEASE_BYTES = 256 << 10 };
    if (session->arguments->split) return true;
    if (session->emit != EMIT_EXE || session->goal == GOAL_DIST || session->compilation->program.options.remarks)
        return false;
    return file_count > 1 && size > (session->native.is_release ? RELEASE_BYTES : DEBUG_BYTES);
}

static void choose_strategy(Session *session) {
    const Program *program = &session->compilation->program;
    uint32_t file_count = 0;
    uint64_t size = 0;
    for (uint32_t i = program->library->files.len; i < program->sources->files.len; i++, file_count++)
        size += program->sources->files.at[i]->text.len;
    session->is_split = should_split(session, file_count, size);
    bool needs_every_body = session->forgoes_reuse || session->arguments->interprets || session->arguments->dump_nir ||
                            program->options.remarks || (session->goal != GOAL_CHECK && !session->is_split);
    if (session->native.cache.folder && file_count > 1 && !needs_every_body)
        compilation_use_store(session->compilation, cache_store(&session->native.cache));
}

int session_open(Session *session) {
    uint64_t start = clock_now_ns();
    int status = project_load(session->arena, session->arguments, &session->project, session->log);
    StringVec manifests = session->project.workspace.manifests;
    for (uint32_t i = 0; i < manifests.len; i++) session_add_input(session, manifests.at[i]);
    if (status != STATUS_OK) return status;
    Options options;
    if (!choose_options(session, &options)) return STATUS_MISUSE;
    choose_native(session, &options);
    session->compilation = compilation_create(&options, session->native.jobs);
    session->native.compilation = session->compilation;
    library_load(session->compilation);
    if (options.kernel && !options.freestanding && strcmp(options.kernel, "host") != 0)
        diag_report(&session->compilation->diags, DIAG_BAD_MANIFEST, SPAN_NONE,
                    "the kernel port `%s` needs `--profile freestanding`", session->project.root->kernel);
    if (!add_packages(session)) return STATUS_MISUSE;
    choose_strategy(session);
    session_time(session, "read", start);
    return STATUS_OK;
}

bool session_check(Session *session) {
    if (session->compilation->diags.error_count || !compilation_check(session->compilation)) return false;
    const Reuse *reuse = session->compilation->reuse;
    if (reuse && session->arguments->verbose)
        text_printf(session->log, "checked %u of %u files\n", reuse->files.len - reuse->reused_count, reuse->files.len);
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
    const char *header = session->project.root->exports_header;
    GenerateRequest request = {.runtime_file = runtime_file, .context = session, .is_split = session->is_split};
    const char *name = session->arguments->program_name;
    if (!name && session->emit != EMIT_EXE && session->project.root->path) name = session->project.root->name;
    request.setup.program_name = name && session->is_split ? package_identifier(session->arena, name) : NULL;
    request.setup.has_line_directives = session->arguments->debug_info;
    request.setup.exports_header = header ? header : "nova_exports.h";
    request.setup.names_exports_header = header != NULL;
    CgenOutput output = compilation_generate(session->compilation, &request);
    const Program *program = &session->compilation->program;
    if (program->options.remarks) remarks_write(session->log, program->options.remarks, program->sources);
    *files = (CFiles){output.files.at, output.files.len};
    return session->compilation->diags.error_count == 0;
}

void session_report(Session *session) {
    report_diagnostics(session->arguments, &session->compilation->sources, &session->compilation->diags, session->log);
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
