// `check`, `build`, `run` and `test`.
#include "base/clock.h"
#include "build/depfile.h"
#include "build/output.h"
#include "build/package/dist.h"
#include "cli/session.h"
#include "interp/interp.h"

#include <stdio.h>

static const char *output_path(const Session *session) {
    if (session->arguments->output) return session->arguments->output;
    const Manifest *root = session->project.root;
    const char *suffix = session->emit == EMIT_OBJ ? ".o" : session->emit == EMIT_C ? "-c" : "";
    if (session->goal == GOAL_DIST) suffix = arena_printf(session->arena, "-%s", root->version);
    const char *folder = root->path ? path_join(session->arena, root->folder, OUTPUT_FOLDER) : ".";
    return path_join(session->arena, folder, arena_printf(session->arena, "%s%s", root->name, suffix));
}

static bool write_depfile(Session *session, const char *target) {
    Text rule = {0};
    strings_sort_unique(&session->inputs);
    depfile_render(&rule, target, session->inputs);
    return output_write_file(session->arguments->depfile, text_finish(&rule, session->arena), session->log);
}

// An object file is no use without the declarations of its exports.
static bool write_exports_header(Session *session, CFiles files, const char *object) {
    const char *name = session->project.root->exports_header;
    for (uint32_t i = 0; name && i < files.len; i++)
        if (strcmp(files.at[i].path, name) == 0)
            return output_write_c(path_directory(session->arena, object), (CFiles){&files.at[i], 1}, session->log);
    return true;
}

static int build(Session *session, CFiles files) {
    const char *output = output_path(session);
    for (uint32_t i = 0; i < session->inputs.len; i++)
        if (file_is_same(output, session->inputs.at[i]))
            return log_error(session->log, "the output `%s` would replace an input", output), STATUS_MISUSE;
    uint64_t start = clock_now_ns();
    StringVec headers = {0};
    bool is_built = session->emit == EMIT_C
                        ? output_replace_c(session->compilation, output, files, session->arguments->split, session->log)
                        : native_build(session->arena, &session->native, files, output, &headers, session->log);
    strings_sort_unique(&headers);
    for (uint32_t i = 0; i < headers.len; i++) session_add_input(session, headers.at[i]);
    session_time(session, session->emit == EMIT_C ? "write" : "cc", start);
    if (is_built && session->emit == EMIT_OBJ) is_built = write_exports_header(session, files, output);
    if (is_built && session->arguments->depfile)
        is_built = write_depfile(session, session->emit == EMIT_C ? path_join(session->arena, output, files.at[0].path)
                                                                  : output);
    return is_built ? STATUS_OK : STATUS_ERRORS;
}

static int run(Session *session, CFiles files) {
    ProcessResult result;
    bool has_run = native_run(session->arena, &session->native, files, session->project.root->name,
                              session->arguments->program_arguments, &result, session->log);
    return has_run ? result.status : STATUS_ERRORS;
}

typedef struct {
    InterpOptions options;
    int status;
} Interpretation;

static void interpret_task(Worker *worker, void *context, uint32_t index) {
    (void)index;
    Interpretation *interpretation = context;
    interpretation->status = interp_run(worker, &interpretation->options);
}

static int interpret(Session *session) {
    const Arguments *arguments = session->arguments;
    const char *seed = arguments->seed ? arguments->seed : "0";
    if (!*seed || seed[strspn(seed, "0123456789")])
        return log_error(session->log, "`--seed` takes a number, not `%s`", seed), STATUS_MISUSE;
    Interpretation interpretation = {.options = {session->project.root->name, arguments->program_arguments.at,
                                                 arguments->program_arguments.len, strtoull(seed, NULL, 10)}};
    log_flush(session->log);
    compilation_run(session->compilation, 1, interpret_task, &interpretation);
    return interpretation.status;
}

static int distribute(Session *session, CFiles files) {
    if (!session->project.root->path) return log_error(session->log, "`novac dist` needs a package"), STATUS_MISUSE;
    bool is_written = dist_write(session->arena, output_path(session), &session->project.workspace, &session->native,
                                 files, session->log);
    return is_written ? STATUS_OK : STATUS_ERRORS;
}

static int reach_goal(Session *session) {
    session->wants_only_diagnostics = session->goal == GOAL_CHECK && !session->arguments->dump_nir;
    int status = session_open(session);
    if (status != STATUS_OK) return status;
    CFiles files = {0};
    bool needs_no_c = session->goal == GOAL_CHECK || session->arguments->interprets;
    bool is_valid = session_check(session) && (needs_no_c || session_generate(session, &files));
    if (session->compilation->is_vague) {
        compilation_free(session->compilation);
        *session = (Session){session->arena, session->arguments, session->log, session->goal, .forgoes_reuse = true};
        return reach_goal(session);
    }
    session_report(session);
    if (!is_valid) return STATUS_ERRORS;
    if (session->goal == GOAL_CHECK) return STATUS_OK;
    if (needs_no_c) return interpret(session);
    if (session->goal == GOAL_DIST) return distribute(session, files);
    return session->goal == GOAL_BUILD ? build(session, files) : run(session, files);
}

// A failed build may not learn of the headers that it lacks, so it goes on watching those of the last good one.
static void wait_for_change(Session *session, int status, Arena *arena, StringVec *good_inputs) {
    if (status == STATUS_OK) {
        arena_free(arena);
        *good_inputs = (StringVec){0};
        for (uint32_t i = 0; i < session->inputs.len; i++)
            VEC_PUSH(arena, good_inputs, str_copy(arena, str_from(session->inputs.at[i])).at);
    }
    for (uint32_t i = 0; status != STATUS_OK && i < good_inputs->len; i++)
        watch_add(session->arena, &session->watch, good_inputs->at[i]);
    text_printf(session->log, "novac: %s; waiting for changes\n", status == STATUS_OK ? "done" : "failed");
    fflush(stdout);
    log_flush(session->log);
    watch_wait(&session->watch);
}

static int compile(Arena *arena, const Arguments *arguments, Goal goal, Text *log) {
    StringVec good_inputs = {0};
    Arena good_arena = {0};
    for (ArenaMark mark = arena_mark(arena);; arena_rewind(arena, mark)) {
        Session session = {.arena = arena, .arguments = arguments, .log = log, .goal = goal};
        int status = reach_goal(&session);
        session_close(&session);
        bool is_interrupted = status == STATUS_INTERRUPTED;
        if (!arguments->watch || is_interrupted ||
            (status == STATUS_MISUSE && !good_inputs.len && !session.inputs.len)) {
            arena_free(&good_arena);
            return status;
        }
        wait_for_change(&session, status, &good_arena, &good_inputs);
    }
}

int command_dist(Arena *arena, const Arguments *arguments, Text *log) {
    return compile(arena, arguments, GOAL_DIST, log);
}
int command_check(Arena *arena, const Arguments *arguments, Text *log) {
    return compile(arena, arguments, GOAL_CHECK, log);
}
int command_build(Arena *arena, const Arguments *arguments, Text *log) {
    return compile(arena, arguments, GOAL_BUILD, log);
}
int command_run(Arena *arena, const Arguments *arguments, Text *log) {
    return compile(arena, arguments, GOAL_RUN, log);
}

// The test program takes its filters as arguments. An operand is a filter unless it is, or looks like, a path.
int command_test(Arena *arena, const Arguments *arguments, Text *log) {
    Arguments sorted = *arguments;
    sorted.operands = (StringVec){0};
    for (uint32_t i = 0; i < arguments->operands.len; i++) {
        const char *word = arguments->operands.at[i];
        bool is_path =
            strchr(word, '/') || str_ends_with(str_from(word), STR(".nova")) || file_info(word).kind != FILE_MISSING;
        VEC_PUSH(arena, is_path ? &sorted.operands : &sorted.program_arguments, word);
    }
    if (arguments->filter) VEC_PUSH(arena, &sorted.program_arguments, arguments->filter);
    return compile(arena, &sorted, GOAL_TEST, log);
}
