#include "tools/fix.h"

static const DiagFix *certain_fix(const Diag *diag, const SourceFile *source) {
    const DiagFix *fix = diag->fixes.at;
    if (diag->fixes.len != 1 || fix->is_guess || fix->edits.len == 0) return NULL;
    uint32_t end = source->base;
    for (const DiagEdit *edit = fix->edits.at; edit < LIST_END(fix->edits); end = edit++->span.end)
        if (edit->span.start < end || edit->span.end < edit->span.start) return NULL;
    return end <= source->base + source->text.len ? fix : NULL;
}

uint32_t fixes_apply(const SourceFile *source, const Diags *diags, Text *out) {
    uint32_t copied = source->base, count = 0;
    for (uint32_t i = 0; i < diags->list.len; i++) {
        const DiagFix *fix = certain_fix(diags->list.at[i], source);
        if (!fix || (count > 0 && fix->edits.at[0].span.start <= copied)) continue;
        for (const DiagEdit *edit = fix->edits.at; edit < LIST_END(fix->edits); edit++) {
            text_append(out, source_text(source, (Span){copied, edit->span.start}));
            text_puts(out, edit->text);
            copied = edit->span.end;
        }
        count++;
    }
    text_append(out, str_slice(source->text, copied - source->base, source->text.len));
    return count;
}
