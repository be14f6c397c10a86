// Writes the page. Anchors are made of identifiers and digits, so they need no escaping.
#include "build/library.h"
#include "tools/analysis/describe.h"
#include "tools/doc/outline.h"

typedef struct {
    Outline outline;
    Text *out;
} Page;

static const char *const kind_titles[TOPIC_KIND_COUNT] = {"Types", "Built-in types", "Interfaces", "Functions",
                                                          "Constants and statics"};

static Arena *scratch_of(const Page *page) { return page->outline.worker->scratch; }

// The attributes that change how an item is used.
static void write_attributes(Page *page, const SourceFile *source, const AstItem *item) {
    static const char *const names[] = {"property", "constant", "deref", "view",   "index",     "linear", "noncopy",
                                        "context",  "forbid",   "repr",  "export", "effectsOf", "percpu", "callback"};
    for (uint32_t i = 0; i < item->attributes.len; i++) {
        for (size_t k = 0; k < COUNT_OF(names); k++) {
            if (!symbol_is(item->attributes.at[i].name.symbol, names[k])) continue;
            text_puts(page->out, "<i>");
            html_text(page->out, str_from(source_excerpt(scratch_of(page), source, item->attributes.at[i].span)));
            text_puts(page->out, "</i> ");
        }
    }
}

static void write_heading(Page *page, const SourceFile *source, const AstItem *item) {
    Str heading = str_from(item_heading(scratch_of(page), source, item));
    if (!page->outline.request->shows_all && str_starts_with(heading, STR("public "))) str_split(&heading, ' ');
    text_puts(page->out, "<code class=heading>");
    write_attributes(page, source, item);
    html_code(page->out, &page->outline, heading);
    text_puts(page->out, "</code>");
}

static void write_effects(Page *page, const Decl *function) {
    const FunctionEffects *known = map_get(&page->outline.effects, function);
    if (!known) return;
    text_printf(page->out, "<p class=\"effects%s\">Effects: %s", known->effects ? " some" : "",
                effects_name(known->effects));
    if (known->sample) {
        text_puts(page->out, " <small>with ");
        html_text(page->out, str_from(known->sample));
        text_puts(page->out, "</small>");
    }
    text_puts(page->out, "</p>");
}

static void write_description(Page *page, const SourceFile *source, const AstItem *item, const Decl *decl) {
    ArenaMark mark = arena_mark(scratch_of(page));
    write_heading(page, source, item);
    html_documentation(page->out, &page->outline, str_from(item_documentation(scratch_of(page), source, item)));
    if (decl && decl->kind == DECL_FUNCTION) write_effects(page, decl);
    arena_rewind(scratch_of(page), mark);
}

static void write_member(Page *page, const Topic *topic, const Decl *owner, const AstItem *item, const Decl *decl) {
    text_printf(page->out, "<div class=member id=\"%s.%s\">", topic->anchor, item->name.symbol->text);
    write_description(page, owner->file->source, item, decl);
    text_puts(page->out, "</div>\n");
}

static void write_parts(Page *page, const Topic *topic) {
    const Decl *adt = topic->decl;
    for (const Variant *variant = adt->adt.variants.at; variant < LIST_END(adt->adt.variants); variant++) {
        if (adt->kind == DECL_ENUM) write_member(page, topic, adt, variant->ast, NULL);
        for (uint32_t i = 0; adt->kind == DECL_STRUCT && i < variant->fields.len; i++)
            if (outline_shows(&page->outline, variant->fields.at[i].access))
                write_member(page, topic, adt, variant->fields.at[i].ast, NULL);
    }
}

static bool shows_member(const Page *page, const Decl *member) {
    return outline_shows(&page->outline, member->access) && !DECL_IS(member, DROP_BLOCK);
}

static void write_members(Page *page, const Topic *topic, const Decl *owner) {
    bool lacks_heading = owner->kind == DECL_IMPL;
    for (uint32_t i = 0; i < owner->members.len; i++) {
        const Decl *member = owner->members.at[i];
        if (!shows_member(page, member)) continue;
        if (lacks_heading) {
            text_puts(page->out, "<div class=impl>");
            write_description(page, owner->file->source, owner->ast, NULL);
            text_puts(page->out, "</div>\n");
        }
        lacks_heading = false;
        write_member(page, topic, owner, member->ast, member);
    }
}

static void write_implementations(Page *page, const Topic *topic) {
    bool is_open = false;
    for (uint32_t i = 0; i < topic->impls.len; i++) {
        const Decl *impl = topic->impls.at[i];
        if (!impl->ast->impl.interface) continue;
        if (!is_open)
            text_printf(page->out, "<details><summary>%s</summary>",
                        topic->kind == TOPIC_INTERFACE ? "Implementations" : "Interfaces");
        is_open = true;
        write_description(page, impl->file->source, impl->ast, NULL);
    }
    if (is_open) text_puts(page->out, "</details>\n");
}

static void write_topic(Page *page, const Topic *topic) {
    const Decl *decl = topic->decl;
    text_printf(page->out, "<section id=\"%s\"><h3><a href=\"#%s\">%s</a>", topic->anchor, topic->anchor, topic->name);
    if (decl && page->outline.request->package->is_library)
        text_printf(page->out, " <small>%s</small>",
                    decl->file->is_kernel                       ? "kernel"
                    : strstr(decl->file->source->path, "/std/") ? "hosted"
                                                                : "core");
    text_puts(page->out, "</h3><div class=summary>");
    if (decl) write_description(page, decl->file->source, decl->ast, decl);
    text_puts(page->out, "</div>\n");
    if (decl && decl_is_adt(decl)) write_parts(page, topic);
    if (decl) write_members(page, topic, decl);
    for (uint32_t i = 0; i < topic->impls.len; i++)
        if (!topic->impls.at[i]->ast->impl.interface) write_members(page, topic, topic->impls.at[i]);
    write_implementations(page, topic);
    text_puts(page->out, "</section>\n");
}

static void write_link(Page *page, const Topic *topic) {
    text_printf(page->out, "<a href=\"#%s\">%s</a>\n", topic->anchor, topic->name);
}

static void write_by_kind(Page *page, void (*write)(Page *page, const Topic *topic)) {
    Topic *const *topics = page->outline.topics.at;
    for (uint32_t i = 0; i < page->outline.topics.len; i++) {
        if (i == 0 || topics[i]->kind != topics[i - 1]->kind)
            text_printf(page->out, "<h2>%s</h2>\n", kind_titles[topics[i]->kind]);
        write(page, topics[i]);
    }
}

static void write_page(Page *page) {
    Text *out = page->out;
    Str title = str_from(page->outline.request->title);
    text_puts(out, "<!doctype html>\n<html lang=en>\n<meta charset=utf-8>\n<meta name=viewport "
                   "content=\"width=device-width\">\n<title>");
    html_text(out, title);
    text_printf(out, "</title>\n<style>\n%s</style>\n<nav><h1>", library_file("assets/doc.css").at);
    html_text(out, title);
    text_puts(out, "</h1><input id=-search type=search placeholder=\"Search (press /)\" aria-label=Search>\n");
    write_by_kind(page, write_link);
    text_puts(out, "</nav>\n<main><div id=-results hidden></div><div id=-topics>\n");
    if (page->outline.topics.len == 0) text_puts(out, "<p>This package has no items.</p>\n");
    write_by_kind(page, write_topic);
    text_printf(out, "</div></main>\n<script>\n%s</script>\n</html>\n", library_file("assets/doc.js").at);
}

// A package with nothing public, such as a program, is shown whole.
static void render_task(Worker *worker, void *context, uint32_t index) {
    (void)index;
    Page *page = context;
    DocRequest request = *page->outline.request;
    page->outline = (Outline){.worker = worker, .request = &request};
    outline_build(&page->outline);
    if (page->outline.topics.len == 0) {
        request.shows_all = true;
        outline_build(&page->outline);
    }
    outline_infer_effects(&page->outline);
    write_page(page);
}

void doc_render(Compilation *compilation, const DocRequest *request, Text *out) {
    compilation_run(compilation, 1, render_task, &(Page){.outline.request = request, .out = out});
}
