// Completion: what the name under the cursor could be.
#ifndef NOVAC_TOOLS_ANALYSIS_COMPLETE_H
#define NOVAC_TOOLS_ANALYSIS_COMPLETE_H
#include "tools/analysis/analysis.h"
#include "tools/analysis/repair.h"

typedef struct {
    const char *name;
    Mention meaning; // has no `definition` for a keyword, an attribute, a package or a built-in type
} Candidate;

typedef struct {
    VEC(Candidate) list; // the nearest scope first
    bool is_cut;         // there were too many, so ask again when the name is longer
} Candidates;

// `analysis` is of the repaired `file`, and has the mentions at the placeholder. Each candidate holds the letters of
// `typed` in order, beginning with the first, in either case.
Candidates complete_name(Arena *arena, const Analysis *analysis, const File *file, const Repair *repair, Str typed);

// Whether the letters of `typed` appear in `name` in order, in either case.
bool name_holds_letters(const char *name, Str typed);

#endif
