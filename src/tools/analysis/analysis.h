// A compilation that remembers what an editor or `novac inspect` asks about: names and ownership.
#ifndef NOVAC_TOOLS_ANALYSIS_ANALYSIS_H
#define NOVAC_TOOLS_ANALYSIS_ANALYSIS_H
#include "compile/compile.h"
#include "tools/analysis/ownership.h"
#include "types/observer.h"

#define SPAN_EVERYWHERE ((Span){1, UINT32_MAX})

typedef struct {
    Span bodies;   // the declarations that touch this are checked
    Span mentions; // the names that touch this are remembered
    Str spelling;  // if given, only the names that are spelled so
    OwnershipDetail ownership;
    bool wants_effects, tolerates_errors;
    // Optional. Once it has said yes, the rest of the work is skipped.
    bool (*should_stop)(void *context);
    void *context;
} AnalysisRequest;

typedef struct {
    const Mention *at;
    uint32_t len;
} Mentions;

typedef struct {
    Observer observer;
    AnalysisRequest request;
    Compilation *compilation;
    Lock lock;
    Arena arena;
    atomic_uint bodies_offered;
    atomic_bool was_stopped;
    VEC(Mention) mentions;       // by position, and then by kind
    VEC(Ownership *) ownerships; // by position; a closure has its own
} Analysis;

// Checks a compilation that has all its files. The analysis must not move, and is freed before the compilation.
void analysis_run(Analysis *analysis, Compilation *compilation, const AnalysisRequest *request);
void analysis_free(Analysis *analysis);

// Those of the name that holds or ends at `position`.
Mentions analysis_mentions_at(const Analysis *analysis, uint32_t position);
// What that name stands for, or NULL. In the shorthand `S { a }` it is the variable.
const Mention *analysis_meaning_at(const Analysis *analysis, uint32_t position);

static inline bool mention_is_meaning(const Mention *mention) { return mention->kind <= MENTION_GENERIC; }
// The same for all mentions of one thing. A method of an impl is the interface's method.
Span mention_identity(const Mention *mention);

// NULL if the program has no such file.
const File *program_find_file(const Program *program, const char *path);
const File *program_file_at(const Program *program, uint32_t position);
// The innermost declaration whose text holds `position`, or NULL.
const Decl *file_decl_at(const File *file, uint32_t position);

static inline Span source_span(const SourceFile *source) {
    return (Span){source->base, source->base + (uint32_t)source->text.len};
}
static inline bool spans_touch(Span a, Span b) { return a.start <= b.end && b.start <= a.end; }

#endif
