// Any bytes give a tree, and so does each body that the first pass skipped.
#include "syntax/parser.h"
#include "base/thread.h"
#include "fuzz.h"

typedef struct {
    Str input;
    Arena arena;
    Symbols symbols;
    Diags diags;
    Sources sources;
} Parse;

static void parse_bodies(Parse *parse, const SourceFile *source, AstItems items) {
    for (uint32_t i = 0; i < items.len; i++) {
        const AstItem *item = items.at[i];
        bool is_function = item->kind == AST_ITEM_FUNCTION || item->kind == AST_ITEM_DROP;
        if (is_function && item->function.body.kind != AST_BODY_NONE)
            parse_body(&parse->arena, &parse->symbols, &parse->diags, source, item->function.body);
        parse_bodies(parse, source, item->members);
    }
}

static void parse_task(void *context, uint32_t worker, uint32_t item) {
    (void)worker, (void)item;
    Parse *parse = context;
    const SourceFile *source = sources_add(&parse->sources, "input.nova", str_copy(&parse->arena, parse->input));
    parse_bodies(parse, source, parse_file(&parse->arena, &parse->symbols, &parse->diags, source)->items);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    Parse parse = {.input = {(const char *)bytes, size}};
    symbols_init(&parse.symbols);
    parallel_for(1, 1, parse_task, &parse);
    render_all(&parse.sources, &parse.diags);
    symbols_free(&parse.symbols);
    sources_free(&parse.sources);
    diags_free(&parse.diags);
    arena_free(&parse.arena);
    return 0;
}
