// Declarations in words, for an editor. Text lives in `arena`.
#ifndef NOVAC_TOOLS_ANALYSIS_DESCRIBE_H
#define NOVAC_TOOLS_ANALYSIS_DESCRIBE_H
#include "tools/analysis/analysis.h"

// The item as it is written, on one line, without its attributes, body or members.
const char *item_heading(Arena *arena, const SourceFile *source, const AstItem *item);
// Its `///` lines, without the slashes.
const char *item_documentation(Arena *arena, const SourceFile *source, const AstItem *item);
// The text of a span on one line, without comments.
const char *source_excerpt(Arena *arena, const SourceFile *source, Span span);

typedef struct {
    const char *heading, *documentation;
} Description;

Description mention_describe(Arena *arena, const Program *program, const Mention *mention);
// For a name that no source declares, such as `u8` or `Ok`. The heading is NULL for any other.
Description builtin_describe(Arena *arena, Str name);
// The declaration of an item, field or variant; else NULL.
const AstItem *mention_syntax(const Mention *mention);

const char *effects_name(Effects effects);
// "sleep, alloc", "none" or the like; NULL if the compilation did not infer the function's effects.
const char *effects_describe(Arena *arena, const Compilation *compilation, const Decl *function);

#endif
