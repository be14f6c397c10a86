// The language server's state, and its answers.
//
// Nothing of a compilation outlives the next edit. Each answer reads all declarations afresh and checks only the
// bodies that it needs, so no answer is stale and memory does not grow.
#ifndef NOVAC_LSP_SERVER_H
#define NOVAC_LSP_SERVER_H
#include "cli/session.h"
#include "lsp/document.h"
#include "tools/analysis/analysis.h"
#include "tools/analysis/repair.h"

typedef struct {
    Arena arena;
    Transport transport;
    Document *documents;
    Arguments arguments;        // the options of `novac lsp`
    json_t *published;          // by URI: the diagnostics that the editor shows, with their fixes
    const char *library_folder; // where the library's files are written for the editor to show; may be NULL
    bool is_shut_down;
} Server;

// Text that stands in for a file's.
typedef struct {
    const char *path;
    Str text;
} Draft;

// One compilation of a document's program. Set the first fields, then open it, run it and close it.
typedef struct {
    Server *server;
    Document *document;
    VEC(Draft) drafts;
    Arena arena;
    Arguments arguments;
    Text log;
    Session session;
    const File *file; // the document's
    bool is_stranded; // its program could not be read
    Analysis analysis;
} Job;

// job.c
// Reads the sources. If the document's program cannot be read or lacks it, the document is a program by itself, and
// `log` says what went wrong.
bool job_open(Job *job);
void job_run(Job *job, AnalysisRequest request);
// Opens the job on a repaired draft, and checks the declaration around an offset. False if that is not in code.
bool job_run_repaired(Job *job, uint32_t cursor, bool keeps_name, Repair *repair);
// Forgets the compilation, so that the job can be opened again. What is in its arena stays.
void job_reset(Job *job);
void job_close(Job *job);
// Where a protocol position in the document lies in the compilation.
uint32_t job_position(const Job *job, const json_t *position);
// NULL for text that the compiler generated.
const char *job_uri(Job *job, const SourceFile *source);
json_t *job_location(Job *job, Span span);

// A request gives its result; NULL is `null`. It fails by setting `*error`. It may use the job in any way.
typedef json_t *Answer(Job *job, const json_t *params, const char **error);
Answer answer_hover, answer_definition, answer_references, answer_highlights, answer_rename; // navigation.c
Answer answer_completion, answer_signature;                                                  // assistance.c
Answer answer_symbols, answer_workspace_symbols, answer_inlay_hints, answer_formatting;      // outline.c
Answer answer_code_actions;                                                                  // diagnostics.c

// diagnostics.c
// Does one check that is due, unless a message comes first. False if it did none.
bool diagnostics_work(Server *server);
void diagnostics_clear(Server *server, const char *uri);

json_t *markdown_json(const char *text);
// Adds a `TextEdit` to the `changes` of a `WorkspaceEdit`.
void changes_add(Job *job, json_t *changes, Span span, const char *text);

#endif
