#include "build/package/lock.h"
#include "build/package/git.h"

static const char *string_of(const Toml *table, const char *key) {
    const Toml *value = toml_get(table, key);
    return value ? value->string : NULL;
}

static bool read_pin(const Toml *table, Pin *pin) {
    static const char *const selectors[] = {"tag", "branch", "rev"};
    *pin = (Pin){string_of(table, "name"), {.url = string_of(table, "git")}, string_of(table, "commit")};
    for (size_t i = 0; i < COUNT_OF(selectors); i++)
        if (string_of(table, selectors[i]))
            pin->git = (GitSource){pin->git.url, selectors[i], string_of(table, selectors[i])};
    return pin->name && (!pin->git.url || (pin->commit && git_is_commit(pin->commit)));
}

Pins lock_read(ManifestContext context, const char *path) {
    Pins pins = {0};
    if (file_info(path).kind == FILE_MISSING) return pins;
    uint32_t first_diagnostic = context.diags->list.len;
    const Toml *top = manifest_read_toml(context, path, SPAN_NONE), *list = top ? toml_get(top, "package") : NULL;
    for (uint32_t i = 0; list && i < list->items.len; i++) {
        Pin pin;
        if (read_pin(list->items.at[i], &pin))
            VEC_PUSH(context.arena, &pins, pin);
        else
            diag_report(context.diags, DIAG_BAD_MANIFEST, list->items.at[i]->span,
                        "this entry needs a `name`, and with `git` a whole `commit`");
    }
    if (context.diags->list.len > first_diagnostic)
        diag_note(VEC_LAST(&context.diags->list), "`novac fetch --update` writes " LOCK_NAME " anew");
    return pins;
}

static bool same_text(const char *a, const char *b) { return a && b ? strcmp(a, b) == 0 : a == b; }

const char *lock_find(Pins pins, const char *name, GitSource git) {
    for (uint32_t i = 0; i < pins.len; i++) {
        const Pin *pin = &pins.at[i];
        if (same_text(pin->name, name) && same_text(pin->git.url, git.url) &&
            same_text(pin->git.selector, git.selector) && same_text(pin->git.ref, git.ref))
            return pin->commit;
    }
    return NULL;
}

static void write_pair(Text *out, const char *key, const char *value) {
    if (!value) return;
    text_printf(out, "%s = ", key);
    toml_write_string(out, value);
    text_char(out, '\n');
}

void lock_write(ManifestContext context, const char *path, Pins pins) {
    if (!pins.len && file_info(path).kind == FILE_MISSING) return;
    StringVec entries = {0};
    for (uint32_t i = 0; i < pins.len; i++) {
        Text entry = {0};
        write_pair(&entry, "name", pins.at[i].name);
        write_pair(&entry, "git", pins.at[i].git.url);
        write_pair(&entry, pins.at[i].git.selector, pins.at[i].git.ref);
        write_pair(&entry, "commit", pins.at[i].commit);
        VEC_PUSH(context.arena, &entries, text_finish(&entry, context.arena).at);
    }
    strings_sort_unique(&entries);
    Text out = {0};
    text_puts(&out, "# Written by novac. Commit it; `novac fetch --update` moves the pins.\n");
    for (uint32_t i = 0; i < entries.len; i++) text_printf(&out, "\n[[package]]\n%s", entries.at[i]);
    int error = file_write(path, text_finish(&out, context.arena));
    if (error) diag_report(context.diags, DIAG_BAD_MANIFEST, SPAN_NONE, "cannot write `%s`: %s", path, strerror(error));
}
