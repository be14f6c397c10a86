// Source files, and the table that turns a position into a line and a column.
#include "diag/source.h"

enum { BLOCK_SIZE = 64 };

struct LineTable {
    uint32_t line_count;
    // For each block of the text, the UTF-8 continuation bytes before it. NULL when there are none at all.
    uint32_t *continuations;
    uint32_t starts[]; // the offset of each line
};

SourceFile *sources_add(Sources *sources, const char *path, Str text) {
    const SourceFile *last = sources->files.len ? VEC_LAST(&sources->files) : NULL;
    uint64_t base = last ? last->base + last->text.len + 1 : 1;
    if (base + text.len >= UINT32_MAX) return NULL;
    SourceFile *file = ARENA_NEW(&sources->arena, SourceFile);
    file->path = str_copy(&sources->arena, str_from(path)).at;
    file->text = text;
    file->base = (uint32_t)base;
    file->index = sources->files.len;
    VEC_PUSH(&sources->arena, &sources->files, file);
    return file;
}

static void line_table_free(LineTable *table) {
    if (table) free(table->continuations);
    free(table);
}

void sources_free(Sources *sources) {
    for (uint32_t i = 0; i < sources->files.len; i++) line_table_free(sources->files.at[i]->lines);
    arena_free(&sources->arena);
    *sources = (Sources){0};
}

const SourceFile *sources_find(const Sources *sources, uint32_t position) {
    uint32_t low = 0, high = sources->files.len;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (sources->files.at[middle]->base <= position)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? sources->files.at[low - 1] : NULL;
}

Location sources_locate(const Sources *sources, uint32_t position) {
    const SourceFile *file = sources_find(sources, position);
    return file ? source_locate(file, position) : (Location){0};
}

Str sources_text(const Sources *sources, Span span) {
    const SourceFile *file = sources_find(sources, span.start);
    return file ? source_text(file, span) : STR("");
}

static bool is_continuation(char c) { return (c & 0xc0) == 0x80; }
static bool ends_line(const char *at) { return at[0] == '\n' || (at[0] == '\r' && at[1] != '\n'); }

static uint32_t *count_continuations(Str text) {
    uint32_t *counts = heap_resize(NULL, (text.len / BLOCK_SIZE + 1) * sizeof *counts), count = 0;
    for (size_t i = 0; i <= text.len; i++) {
        if (i % BLOCK_SIZE == 0) counts[i / BLOCK_SIZE] = count;
        count += is_continuation(text.at[i]);
    }
    return counts;
}

static LineTable *line_table_build(Str text) {
    size_t room = text.len / 32 + 1;
    LineTable *table = heap_resize(NULL, sizeof *table + room * sizeof *table->starts);
    uint32_t count = 1, all_bits = 0;
    table->starts[0] = str_starts_with(text, STR("\xef\xbb\xbf")) ? 3 : 0;
    for (uint32_t i = 0; i < text.len; i++) {
        unsigned char c = (unsigned char)text.at[i];
        all_bits |= c;
        if (c > '\r' || !ends_line(text.at + i)) continue;
        if (count == room) table = heap_resize(table, sizeof *table + (room *= 2) * sizeof *table->starts);
        table->starts[count++] = i + 1;
    }
    table->line_count = count;
    table->continuations = all_bits & 0x80 ? count_continuations(text) : NULL;
    return table;
}

// Two threads may both build the table; the first to publish it wins.
static const LineTable *line_table(const SourceFile *file) {
    _Atomic(LineTable *) *published = &((SourceFile *)file)->lines;
    LineTable *table = atomic_load_explicit(published, memory_order_acquire);
    if (table) return table;
    LineTable *built = line_table_build(file->text);
    if (atomic_compare_exchange_strong(published, &table, built)) return built;
    line_table_free(built);
    return table;
}

static uint32_t characters_before(const SourceFile *file, const LineTable *table, uint32_t offset) {
    if (!table->continuations) return offset;
    uint32_t count = offset - table->continuations[offset / BLOCK_SIZE];
    for (uint32_t i = offset - offset % BLOCK_SIZE; i < offset; i++) count -= is_continuation(file->text.at[i]);
    return count;
}

Location source_locate(const SourceFile *file, uint32_t position) {
    const LineTable *table = line_table(file);
    uint32_t offset = position - file->base, low = 0, high = table->line_count;
    if (offset < table->starts[0]) offset = table->starts[0];
    while (high - low > 1) {
        uint32_t middle = low + (high - low) / 2;
        if (table->starts[middle] <= offset)
            low = middle;
        else
            high = middle;
    }
    uint32_t column = characters_before(file, table, offset) - characters_before(file, table, table->starts[low]);
    return (Location){file, low + 1, column + 1};
}

uint32_t source_line_count(const SourceFile *file) { return line_table(file)->line_count; }

Span source_line(const SourceFile *file, uint32_t line) {
    const LineTable *table = line_table(file);
    uint32_t start = table->starts[line - 1];
    uint32_t end = line < table->line_count ? table->starts[line] - 1 : (uint32_t)file->text.len;
    if (end > start && file->text.at[end - 1] == '\r') end--;
    return (Span){file->base + start, file->base + end};
}
