// Source files and positions in them.
//
// All files share one space of positions: byte `i` of a file is at `file->base + i`, and its end has a position too.
// Position 0 is in no file. Files are added by one thread; after that, any thread may ask anything.
#ifndef NOVAC_DIAG_SOURCE_H
#define NOVAC_DIAG_SOURCE_H
#include "base/str.h"
#include "base/vec.h"

#include <stdatomic.h>

#define SOURCE_SIZE_LIMIT ((size_t)256 << 20)

// From `start` up to but not including `end`. A zeroed span is "nowhere".
typedef struct {
    uint32_t start, end;
} Span;

#define SPAN_NONE ((Span){0, 0})

static inline Span span_join(Span first, Span last) { return (Span){first.start, last.end}; }
// The empty spans at either end, where a fix inserts text.
static inline Span span_start(Span span) { return (Span){span.start, span.start}; }
static inline Span span_end(Span span) { return (Span){span.end, span.end}; }

typedef struct LineTable LineTable;

typedef struct SourceFile {
    const char *path;
    Str text; // followed by a zero byte
    uint32_t base;
    uint32_t index;             // in Sources.files
    _Atomic(LineTable *) lines; // built when first needed
} SourceFile;

// A zeroed Sources is empty.
typedef struct {
    Arena arena;
    VEC(SourceFile *) files;
} Sources;

// Both count from 1. A column counts characters; a byte order mark is not one.
typedef struct {
    const SourceFile *file; // NULL for position 0
    uint32_t line, column;
} Location;

// Copies `path` but not `text`, which must outlive `sources` and be followed by a zero byte. Returns NULL when the
// files together would pass 4 GiB.
SourceFile *sources_add(Sources *sources, const char *path, Str text);
void sources_free(Sources *sources);

// NULL for position 0.
const SourceFile *sources_find(const Sources *sources, uint32_t position);
Location sources_locate(const Sources *sources, uint32_t position);
Str sources_text(const Sources *sources, Span span);

// Takes logarithmic time, however long the line is.
Location source_locate(const SourceFile *file, uint32_t position);
uint32_t source_line_count(const SourceFile *file);
// A line without its ending.
Span source_line(const SourceFile *file, uint32_t line);

static inline Str source_text(const SourceFile *file, Span span) {
    return str_slice(file->text, span.start - file->base, span.end - file->base);
}

#endif
