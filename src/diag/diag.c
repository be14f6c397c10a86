// Building, merging and sorting diagnostics.
#include "diag/diag.h"

#define AS_INFO(name, code, severity, headline) [DIAG_##name] = {code, headline, SEVERITY_##severity},
static const struct {
    const char *code, *headline;
    Severity severity;
} infos[] = {DIAGNOSTICS(AS_INFO)};

const char *diag_code(DiagKind kind) { return infos[kind].code; }
const char *diag_headline(DiagKind kind) { return infos[kind].headline; }
Severity diag_severity(DiagKind kind) { return infos[kind].severity; }

bool diag_kind_of_code(Str code, DiagKind *kind) {
    for (size_t i = 0; i < COUNT_OF(infos); i++) {
        if (!str_is(code, infos[i].code)) continue;
        *kind = (DiagKind)i;
        return true;
    }
    return false;
}

static uint32_t *counter_of(Diags *diags, const Diag *diag) {
    return diag_severity(diag->kind) == SEVERITY_ERROR ? &diags->error_count : &diags->warning_count;
}

Diag *diag_vreport(Diags *diags, DiagKind kind, Span span, const char *format, va_list args) {
    Arena *arena = &diags->arena;
    Diag *diag = ARENA_NEW(arena, Diag);
    *diag = (Diag){.kind = kind, .span = span, .message = arena_vprintf(arena, format, args), .arena = arena};
    VEC_PUSH(arena, &diags->list, diag);
    ++*counter_of(diags, diag);
    return diag;
}

Diag *diag_report(Diags *diags, DiagKind kind, Span span, const char *format, ...) {
    va_list args;
    va_start(args, format);
    Diag *diag = diag_vreport(diags, kind, span, format, args);
    va_end(args);
    return diag;
}

void diag_primary(Diag *diag, const char *format, ...) {
    if (!diag) return;
    va_list args;
    va_start(args, format);
    diag->primary = arena_vprintf(diag->arena, format, args);
    va_end(args);
}

void diag_label(Diag *diag, Span span, const char *format, ...) {
    if (!diag || span.start == 0) return;
    va_list args;
    va_start(args, format);
    VEC_PUSH(diag->arena, &diag->labels, (DiagLabel){span, arena_vprintf(diag->arena, format, args)});
    va_end(args);
}

void diag_note(Diag *diag, const char *format, ...) {
    if (!diag) return;
    va_list args;
    va_start(args, format);
    VEC_PUSH(diag->arena, &diag->notes, arena_vprintf(diag->arena, format, args));
    va_end(args);
}

static const char *copy_text(Diag *diag, const char *text) { return str_copy(diag->arena, str_from(text)).at; }

void diag_fix(Diag *diag, Span span, const char *replacement, const char *message) {
    if (!diag) return;
    VEC_PUSH(diag->arena, &diag->fixes, (DiagFix){.message = copy_text(diag, message)});
    diag_fix_edit(diag, span, replacement);
}

void diag_fix_edit(Diag *diag, Span span, const char *replacement) {
    if (!diag || span.start == 0) return;
    VEC_PUSH(diag->arena, &VEC_LAST(&diag->fixes).edits, (DiagEdit){span, copy_text(diag, replacement)});
}

void diag_suggest(Diag *diag, Span span, const Suggestion *suggestion) {
    if (!diag || !suggestion->best.at) return;
    const char *name = str_copy(diag->arena, suggestion->best).at;
    diag_fix(diag, span, name, arena_printf(diag->arena, "did you mean `%s`?", name));
    VEC_LAST(&diag->fixes).is_guess = true;
}

void diags_truncate(Diags *diags, uint32_t count) {
    while (diags->list.len > count) --*counter_of(diags, VEC_POP(&diags->list));
}

static void copy_into(Diags *diags, const Diag *old) {
    Diag *diag = diag_report(diags, old->kind, old->span, "%s", old->message);
    if (old->primary) diag_primary(diag, "%s", old->primary);
    for (uint32_t i = 0; i < old->labels.len; i++)
        diag_label(diag, old->labels.at[i].span, "%s", old->labels.at[i].message);
    for (uint32_t i = 0; i < old->notes.len; i++) diag_note(diag, "%s", old->notes.at[i]);
    for (uint32_t i = 0; i < old->fixes.len; i++) {
        const DiagFix *fix = &old->fixes.at[i];
        diag_fix(diag, SPAN_NONE, "", fix->message);
        VEC_LAST(&diag->fixes).is_guess = fix->is_guess;
        for (uint32_t j = 0; j < fix->edits.len; j++) diag_fix_edit(diag, fix->edits.at[j].span, fix->edits.at[j].text);
    }
}

void diags_merge(Diags *into, Diags *from) {
    for (uint32_t i = 0; i < from->list.len; i++) copy_into(into, from->list.at[i]);
    diags_free(from);
}

static int compare_numbers(uint32_t a, uint32_t b) { return (a > b) - (a < b); }

static int compare_spans(Span a, Span b) {
    return a.start != b.start ? compare_numbers(a.start, b.start) : compare_numbers(a.end, b.end);
}

static int compare_headlines(const Diag *a, const Diag *b) {
    int order = compare_spans(a->span, b->span);
    if (!order) order = compare_numbers(a->kind, b->kind);
    return order ? order : strcmp(a->message, b->message);
}

// The details decide among repeats, so that the one that is kept does not depend on who reported first.
static int compare_diags(const void *left, const void *right) {
    const Diag *a = *(const Diag *const *)left, *b = *(const Diag *const *)right;
    int order = compare_headlines(a, b);
    if (!order) order = strcmp(a->primary ? a->primary : "", b->primary ? b->primary : "");
    if (!order) order = compare_numbers(a->labels.len, b->labels.len);
    for (uint32_t i = 0; !order && i < a->labels.len; i++) {
        order = compare_spans(a->labels.at[i].span, b->labels.at[i].span);
        if (!order) order = strcmp(a->labels.at[i].message, b->labels.at[i].message);
    }
    if (!order) order = compare_numbers(a->notes.len, b->notes.len);
    for (uint32_t i = 0; !order && i < a->notes.len; i++) order = strcmp(a->notes.at[i], b->notes.at[i]);
    return order;
}

void diags_sort(Diags *diags) {
    if (diags->list.len == 0) return;
    Diag **list = diags->list.at;
    qsort(list, diags->list.len, sizeof(Diag *), compare_diags);
    uint32_t kept = 1;
    for (uint32_t i = 1; i < diags->list.len; i++) {
        if (compare_headlines(list[kept - 1], list[i]) != 0)
            list[kept++] = list[i];
        else
            --*counter_of(diags, list[i]);
    }
    diags->list.len = kept;
}

void diags_free(Diags *diags) {
    arena_free(&diags->arena);
    *diags = (Diags){0};
}
