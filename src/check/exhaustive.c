// Exhaustiveness and reachability, in one walk that splits the values of a type as the patterns do.
//
// A row is what is left of an arm: a pattern for each part of the value that is still to be looked at. The first
// column's values are numbered, and cut into segments that no pattern tells apart; each segment is then explored with
// the rows that admit it. When some segment is named by no pattern, it alone settles whether a value is missing and
// whether a row that admits anything here is reached, which keeps ordinary matches from taking exponential time.
#include "check/exhaustive.h"

enum { WORK_BUDGET = 20 * 1000 * 1000, DEPTH_LIMIT = 5000 };

typedef struct Cell {
    const Pattern *pattern; // NULL if it admits anything
    const struct Cell *next;
} Cell;

typedef struct {
    const Cell *cells;
    uint32_t arm;
    uint32_t tests; // how many cells have a pattern
    bool settled;   // another segment decides whether it is reached
} Row;

typedef VEC(Row) Rows;

// A missing value for each column; where the list ends, any value will do.
typedef struct Witness {
    const char *text;
    const struct Witness *next;
} Witness;

typedef struct {
    Worker *worker;
    Arena *arena;
    const Arm *arms;
    bool *reached;
    int64_t budget;
    uint32_t depth;
} Search;

typedef struct {
    uint64_t low, high;
} Interval;

typedef struct {
    Interval values;
    const Pattern *sample; // one of those that name it, or NULL
    VEC(uint32_t) rows;    // those that name it, in order
} Segment;

typedef struct {
    const Pattern *sample;
    Rows rows;
    VEC(uint32_t) open_rows; // those that admit anything
    Segment *segments;
    uint32_t segment_count;
} Column;

static bool explore(Search *s, Rows rows, bool find_missing, const Witness **witness);

static Row row_push(Search *s, Row row, const Pattern *pattern) {
    if (pattern && (pattern->kind == PATTERN_ANY || pattern->kind == PATTERN_BIND)) pattern = NULL;
    Cell *cell = ARENA_NEW(s->arena, Cell);
    *cell = (Cell){pattern, row.cells};
    row.cells = cell;
    row.tests += pattern != NULL;
    s->budget--;
    return row;
}

static Row row_pop(Row row) {
    row.tests -= row.cells->pattern != NULL;
    row.cells = row.cells->next;
    return row;
}

static void column_add(Search *s, Column *column, Row row) {
    const Pattern *head = row.cells->pattern;
    if (head && head->kind == PATTERN_OR) {
        for (uint32_t i = 0; i < head->parts.len; i++)
            column_add(s, column, row_push(s, row_pop(row), head->parts.at[i]));
        return;
    }
    if (head)
        column->sample = head;
    else
        VEC_PUSH(s->arena, &column->open_rows, column->rows.len);
    VEC_PUSH(s->arena, &column->rows, row);
}

// Flipping this bit makes signed values sort as unsigned ones.
static uint64_t sign_bias(const Type *type) { return type_is_signed(type) ? (uint64_t)1 << 63 : 0; }

static Interval all_values(const Search *s, const Pattern *sample) {
    const Type *type = sample->type;
    if (sample->kind == PATTERN_VARIANT) return (Interval){0, type_variant_count(s->worker, type) - 1};
    if (sample->kind != PATTERN_RANGE && sample->kind != PATTERN_TEXT) return (Interval){0, 0};
    if (type->kind == TYPE_BOOL) return (Interval){0, 1};
    uint64_t span = UINT64_MAX >> (type_is_integer(type) ? 64 - type_bit_width(s->worker->program, type) : 0);
    uint64_t low = type_is_signed(type) ? sign_bias(type) - span / 2 - 1 : 0;
    return (Interval){low, low + span};
}

// `texts` numbers strings in the order in which they appear.
static Interval named_values(const Search *s, const Pattern *pattern, Map *texts) {
    if (pattern->kind == PATTERN_VARIANT) return (Interval){pattern->variant, pattern->variant};
    if (pattern->kind == PATTERN_RANGE)
        return (Interval){pattern->range.low ^ sign_bias(pattern->type),
                          pattern->range.high ^ sign_bias(pattern->type)};
    if (pattern->kind != PATTERN_TEXT) return (Interval){0, 0};
    Symbol text = symbol_intern(s->worker->program->symbols, pattern->text);
    Interval *number = map_get(texts, text);
    if (!number) {
        number = ARENA_NEW(s->arena, Interval);
        *number = (Interval){texts->used, texts->used};
        map_put(s->arena, texts, text, number);
    }
    return *number;
}

static int compare_cuts(const void *a, const void *b) {
    uint64_t left = *(const uint64_t *)a, right = *(const uint64_t *)b;
    return (left > right) - (left < right);
}

static void column_split(Search *s, Column *column) {
    Interval all = all_values(s, column->sample);
    Interval *named = ARENA_ARRAY(s->arena, Interval, column->rows.len);
    uint64_t *cuts = ARENA_ARRAY(s->arena, uint64_t, 2 * (size_t)column->rows.len + 1);
    uint32_t cut_count = 0, count = 0;
    Map texts = {0};
    cuts[cut_count++] = all.low;
    for (uint32_t i = 0; i < column->rows.len; i++) {
        const Pattern *head = column->rows.at[i].cells->pattern;
        if (!head) continue;
        named[i] = named_values(s, head, &texts);
        cuts[cut_count++] = named[i].low;
        if (named[i].high < all.high) cuts[cut_count++] = named[i].high + 1;
    }
    qsort(cuts, cut_count, sizeof *cuts, compare_cuts);
    for (uint32_t i = 0; i < cut_count; i++)
        if (count == 0 || cuts[i] != cuts[count - 1]) cuts[count++] = cuts[i];

    column->segments = ARENA_ARRAY(s->arena, Segment, count);
    column->segment_count = count;
    for (uint32_t i = 0; i < count; i++)
        column->segments[i].values = (Interval){cuts[i], i + 1 < count ? cuts[i + 1] - 1 : all.high};
    for (uint32_t i = 0; i < column->rows.len && s->budget > 0; i++) {
        const Pattern *head = column->rows.at[i].cells->pattern;
        if (!head) continue;
        const uint64_t *cut = bsearch(&named[i].low, cuts, count, sizeof *cuts, compare_cuts);
        for (; cut < cuts + count && *cut <= named[i].high; cut++, s->budget--) {
            Segment *segment = &column->segments[cut - cuts];
            segment->sample = head;
            VEC_PUSH(s->arena, &segment->rows, i);
        }
    }
}

static uint32_t part_count(const Search *s, const Pattern *sample, uint32_t variant) {
    if (sample->kind == PATTERN_VARIANT) return type_field_count(s->worker, sample->type, variant);
    return sample->kind == PATTERN_RANGE || sample->kind == PATTERN_TEXT ? 0 : sample->parts.len;
}

static const char *witness_take(const Witness **witness) {
    if (!*witness) return "_";
    const char *text = (*witness)->text;
    *witness = (*witness)->next;
    return text;
}

static void witness_put(Search *s, const Witness **witness, const char *text) {
    Witness *first = ARENA_NEW(s->arena, Witness);
    *first = (Witness){text, *witness};
    *witness = first;
}

static void write_number(Text *out, const Type *type, uint64_t value) {
    if (type->kind == TYPE_BOOL)
        text_puts(out, value ? "true" : "false");
    else if (type_is_signed(type))
        text_int(out, (int64_t)(value ^ sign_bias(type)));
    else
        text_uint(out, value);
}

static void write_struct(Text *out, const Decl *decl, const Witness **parts) {
    const Variant *variant = &decl->adt.variants.at[0];
    bool omitted = false;
    text_printf(out, "%s {", decl->name->text);
    const char *separator = " ";
    for (uint32_t i = 0; i < variant->fields.len; i++) {
        const char *part = witness_take(parts);
        omitted |= strcmp(part, "_") == 0;
        if (strcmp(part, "_") == 0) continue;
        text_printf(out, "%s%s: %s", separator, variant->fields.at[i].name->text, part);
        separator = ", ";
    }
    text_printf(out, "%s%s }", omitted ? separator : "", omitted ? ".." : "");
}

static void write_variant_name(Text *out, const Type *type, uint32_t variant) {
    bool is_optional = type_is_lang(type, LANG_OPTIONAL);
    if (!is_optional && !type_is_lang(type, LANG_RESULT)) text_printf(out, "%s.", type->decl->name->text);
    text_puts(out, is_optional && variant == VARIANT_NULL ? "null" : type->decl->adt.variants.at[variant].name->text);
}

// A value of the segment, whose parts are taken from the front of `parts`.
static const char *describe(Search *s, const Pattern *sample, Interval values, const Witness **parts) {
    if (sample->kind == PATTERN_TEXT) return "_";
    if (sample->kind == PATTERN_DEREF || sample->kind == PATTERN_OWNED) return witness_take(parts);
    Text out = {0};
    const Type *type = sample->type;
    if (sample->kind == PATTERN_RANGE) {
        write_number(&out, type, values.low);
        if (values.high != values.low && type_is_integer(type)) {
            text_puts(&out, "..=");
            write_number(&out, type, values.high);
        }
    } else if (sample->kind == PATTERN_FIELDS && type->kind == TYPE_ADT) {
        write_struct(&out, type->decl, parts);
    } else {
        if (sample->kind == PATTERN_VARIANT) write_variant_name(&out, type, (uint32_t)values.low);
        uint32_t count = part_count(s, sample, (uint32_t)values.low);
        for (uint32_t i = 0; i < count; i++) text_printf(&out, "%s%s", i ? ", " : "(", witness_take(parts));
        if (count) text_char(&out, ')');
    }
    return text_finish(&out, s->arena).at;
}

// The rows that admit a segment, in order, each with the parts of its first pattern in place of that pattern.
static Rows segment_rows(Search *s, const Column *column, const Segment *segment, bool open_settled) {
    uint32_t parts = segment->sample ? part_count(s, segment->sample, (uint32_t)segment->values.low) : 0;
    Rows rows = {0};
    uint32_t named = 0, open = 0;
    while (named < segment->rows.len || (open < column->open_rows.len && !open_settled)) {
        bool is_open = named == segment->rows.len ||
                       (open < column->open_rows.len && column->open_rows.at[open] < segment->rows.at[named]);
        Row row = column->rows.at[is_open ? column->open_rows.at[open++] : segment->rows.at[named++]];
        const Pattern *head = row.cells->pattern;
        row = row_pop(row);
        row.settled |= is_open && open_settled;
        for (uint32_t i = parts; i-- > 0;) row = row_push(s, row, head && head->parts.len ? head->parts.at[i] : NULL);
        VEC_PUSH(s->arena, &rows, row);
        if (--s->budget < 0 || (row.tests == 0 && !s->arms[row.arm].condition)) break;
    }
    return rows;
}

static bool explore_column(Search *s, const Column *column, bool find_missing, const Witness **witness) {
    const Segment *unnamed = NULL;
    for (uint32_t i = column->segment_count; i-- > 0;)
        if (!column->segments[i].sample) unnamed = &column->segments[i];
    bool found = false;
    for (uint32_t i = 0; i < column->segment_count && s->budget > 0; i++) {
        const Segment *segment = &column->segments[i];
        if (!segment->sample && segment != unnamed) continue;
        bool decides = !unnamed || segment == unnamed;
        ArenaMark mark = arena_mark(s->arena);
        if (!explore(s, segment_rows(s, column, segment, !decides), find_missing && decides && !found, witness)) {
            arena_rewind(s->arena, mark);
            continue;
        }
        found = true;
        const Witness *any = NULL;
        const char *text = describe(s, column->sample, segment->values, segment == unnamed ? &any : witness);
        witness_put(s, witness, text);
    }
    return found;
}

// Marks the arms that some value reaches. If `find_missing`, says whether some value gets past all the rows.
static bool explore(Search *s, Rows rows, bool find_missing, const Witness **witness) {
    for (; rows.len && rows.at[0].tests == 0; rows.at++, rows.len--) {
        s->reached[rows.at[0].arm] = true;
        if (!s->arms[rows.at[0].arm].condition) return false;
    }
    while (!find_missing && rows.len && (VEC_LAST(&rows).settled || s->reached[VEC_LAST(&rows).arm])) rows.len--;
    if (rows.len == 0) {
        if (find_missing) *witness = NULL;
        return find_missing;
    }
    if (s->depth == DEPTH_LIMIT) s->budget = 0;

    Column column = {0};
    uint32_t skipped = 0;
    for (bool tested = false; !tested && s->budget > 0; s->budget -= rows.len) {
        for (uint32_t i = 0; i < rows.len; i++) tested |= rows.at[i].cells->pattern != NULL;
        for (uint32_t i = 0; i < rows.len && !tested; i++) rows.at[i] = row_pop(rows.at[i]);
        skipped += !tested;
    }
    if (s->budget <= 0) return false;
    for (uint32_t i = 0; i < rows.len; i++) column_add(s, &column, rows.at[i]);

    s->depth++;
    bool found;
    if (column.sample) {
        column_split(s, &column);
        found = explore_column(s, &column, find_missing, witness);
    } else {
        found = explore(s, column.rows, find_missing, witness);
    }
    s->depth--;
    while (found && skipped--) witness_put(s, witness, "_");
    return found;
}

// Gives a missing value or NULL. Sets `*reached` to NULL if the budget is spent, which it reports.
static const char *search(Worker *worker, const Arm *arms, uint32_t count, Span span, bool **reached) {
    Search s = {.worker = worker, .arena = worker->scratch, .arms = arms, .budget = WORK_BUDGET};
    *reached = s.reached = ARENA_ARRAY(s.arena, bool, count);
    Rows rows = {0};
    for (uint32_t i = 0; i < count; i++) VEC_PUSH(s.arena, &rows, row_push(&s, (Row){.arm = i}, arms[i].pattern));
    const Witness *witness = NULL;
    bool found = explore(&s, rows, true, &witness);
    if (s.budget > 0) return found ? witness_take(&witness) : NULL;
    Diag *diag = diag_report(worker->diags, DIAG_PATTERN_TOO_COMPLEX, span,
                             "these patterns are too complex to check within the work budget for exhaustiveness");
    diag_note(diag, "split them into several smaller matches");
    *reached = NULL;
    return NULL;
}

static bool has_no_values(Worker *worker, const Type *type) {
    return type->kind == TYPE_NEVER || (type->kind == TYPE_ADT && type_variant_count(worker, type) == 0);
}

static void report_unreachable(Worker *worker, const Arm *arm, const Arm *catch_all) {
    Diag *diag = diag_report(worker->diags, DIAG_UNREACHABLE_ARM, arm->pattern->span, "this arm can never match");
    diag_primary(diag, "the arms above it take every value that it would match");
    if (!catch_all) return;
    const Pattern *pattern = catch_all->pattern;
    if (pattern->kind == PATTERN_ANY)
        diag_label(diag, pattern->span, "this matches any value");
    else
        diag_label(diag, pattern->span, "this matches any value, and names it `%s`",
                   pattern->bind.variable->name->text);
}

bool match_check(Worker *worker, const Type *type, const Arm *arms, uint32_t count, Span span) {
    if (count == 0 && has_no_values(worker, type)) return true;
    bool *reached;
    const char *missing = search(worker, arms, count, span, &reached);
    if (!reached) return false;
    bool all_reached = true, guarded = false;
    const Arm *catch_all = NULL;
    for (uint32_t i = 0; i < count; i++) {
        if (!reached[i]) report_unreachable(worker, &arms[i], catch_all);
        all_reached &= reached[i];
        guarded |= arms[i].condition != NULL;
        bool admits_all = arms[i].pattern->kind == PATTERN_ANY || arms[i].pattern->kind == PATTERN_BIND;
        if (!catch_all && admits_all && !arms[i].condition) catch_all = &arms[i];
    }
    if (!missing) return all_reached;
    Diag *diag = diag_report(worker->diags, DIAG_NOT_EXHAUSTIVE, span, "this match does not cover `%s`", missing);
    diag_primary(diag, "not every `%s` is matched", type_name(worker->scratch, type));
    diag_note(diag,
              strcmp(missing, "_") == 0 ? "add a last arm `%s => …`" : "add an arm for `%s`, or a last arm `_ => …`",
              missing);
    if (guarded) diag_note(diag, "an arm with a guard does not count as covering its pattern");
    return false;
}

const char *pattern_missing_value(Worker *worker, const Pattern *pattern, Span span) {
    if (pattern->kind == PATTERN_ANY || pattern->kind == PATTERN_BIND) return NULL;
    bool *reached;
    return search(worker, &(Arm){.pattern = (Pattern *)pattern}, 1, span, &reached);
}
