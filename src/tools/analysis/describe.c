#include "tools/analysis/describe.h"
#include "instance/graph.h"
#include "syntax/lexer.h"

enum { LONGEST_INITIALISER = 60 };

const char *source_excerpt(Arena *arena, const SourceFile *source, Span span) {
    Text out = {0};
    Token previous = {.end = span.start - source->base};
    for (Token token; (token = lexer_next(source->text, previous.end)).kind != TOKEN_END; previous = token) {
        if (source->base + token.start >= span.end) break;
        bool hugs = previous.kind == TOKEN_OPEN_PAREN || token.kind == TOKEN_CLOSE_PAREN;
        if (previous.kind == TOKEN_COMMA && token.kind == TOKEN_CLOSE_PAREN) out.len--;
        if (out.len && token.start != previous.end && !hugs) text_char(&out, ' ');
        text_append(&out, str_slice(source->text, token.start, token.end));
    }
    return text_finish(&out, arena).at;
}

static uint32_t heading_end(const SourceFile *source, const AstItem *item) {
    if (item->kind == AST_ITEM_FUNCTION && item->function.body.kind != AST_BODY_NONE)
        return item->function.body.span.start;
    if (item->kind == AST_ITEM_CONST || item->kind == AST_ITEM_STATIC) {
        const AstExpr *value = item->variable.value;
        bool is_shown =
            value && item->kind == AST_ITEM_CONST && value->span.end - value->span.start <= LONGEST_INITIALISER;
        return is_shown ? value->span.end : item->variable.type->span.end;
    }
    Token token = {.end = item->name.span.start - source->base};
    do token = lexer_next(source->text, token.end);
    while (token.kind != TOKEN_END && token.kind != TOKEN_OPEN_BRACE && source->base + token.start < item->span.end);
    return source->base + token.start < item->span.end ? source->base + token.start : item->span.end;
}

const char *item_heading(Arena *arena, const SourceFile *source, const AstItem *item) {
    uint32_t start = item->attributes.len ? VEC_LAST(&item->attributes).span.end : item->span.start;
    Str heading = str_from(source_excerpt(arena, source, (Span){start, heading_end(source, item)}));
    if (str_ends_with(heading, STR(" =>"))) heading.len -= 3;
    if (str_ends_with(heading, STR(";"))) heading.len--;
    return str_copy(arena, heading).at;
}

const char *item_documentation(Arena *arena, const SourceFile *source, const AstItem *item) {
    Text out = {0};
    Str rest = item->doc.end ? source_text(source, item->doc) : STR(""), line;
    while (ast_doc_next_line(&rest, &line)) {
        if (out.len) text_puts(&out, str_starts_with(line, STR("Safety:")) ? "\n\n" : "\n");
        text_append(&out, line);
    }
    return text_finish(&out, arena).at;
}

const AstItem *mention_syntax(const Mention *mention) {
    if (mention->kind == MENTION_ITEM) return mention->decl->ast;
    if (mention->kind != MENTION_FIELD && mention->kind != MENTION_VARIANT) return NULL;
    AstItems members = mention->decl->ast->members;
    for (uint32_t i = 0; i < members.len; i++)
        if (members.at[i]->name.span.start == mention->definition.start) return members.at[i];
    return NULL;
}

static const AstGeneric *generic_syntax(const Mention *mention) {
    for (const Decl *decl = mention->decl; decl; decl = decl->parent)
        for (uint32_t i = 0; decl->ast && i < decl->ast->generics.len; i++)
            if (decl->ast->generics.at[i].name.span.start == mention->definition.start)
                return &decl->ast->generics.at[i];
    return NULL;
}

static const char *generic_heading(Arena *arena, const SourceFile *source, const AstGeneric *generic) {
    static const char *const keywords[] = {
        [AST_GENERIC_TYPE] = "", [AST_GENERIC_REGION] = "region ", [AST_GENERIC_CONST] = "const "};
    Span last = generic->type         ? generic->type->span
                : generic->bounds.len ? VEC_LAST(&generic->bounds)->span
                                      : generic->name.span;
    return arena_printf(arena, "%s%s", keywords[generic->kind],
                        source_excerpt(arena, source, span_join(generic->name.span, last)));
}

// A safe function's `Safety:` line justifies its own body, which is no concern of another package.
static const char *without_safety(Arena *arena, const char *documentation) {
    Str text = str_from(documentation);
    if (str_starts_with(text, STR("Safety:"))) return "";
    return str_copy(arena, str_slice(text, 0, str_find(text, STR("\n\nSafety:")))).at;
}

Description mention_describe(Arena *arena, const Program *program, const Mention *mention) {
    const SourceFile *source = sources_find(program->sources, mention->definition.start);
    const AstItem *item = mention_syntax(mention);
    Description description = {"", item ? item_documentation(arena, source, item) : ""};
    const Decl *decl = mention->decl;
    if (mention->kind == MENTION_ITEM && decl->kind == DECL_FUNCTION && !DECL_IS(decl, UNSAFE) &&
        !DECL_IS(decl, EXTERN) && decl->file->package != program->root)
        description.documentation = without_safety(arena, description.documentation);
    Str name = source ? source_text(source, mention->definition) : STR("");
    if (mention->kind == MENTION_VARIABLE || mention->kind == MENTION_LOCAL || mention->kind == MENTION_FIELD) {
        // A receiver is declared as a whole, such as `borrow mut this`, or by `drop`.
        if (str_ends_with(name, STR(" this")) || str_is(name, "drop")) name = STR("this");
        description.heading =
            arena_printf(arena, "%.*s: %s", STR_ARG(name), mention->type ? type_name(arena, mention->type) : "?");
    } else if (item) {
        const char *heading = item_heading(arena, source, item);
        description.heading = mention->kind == MENTION_VARIANT
                                  ? arena_printf(arena, "%s.%s", mention->decl->name->text, heading)
                                  : heading;
    } else {
        const AstGeneric *generic = mention->kind == MENTION_GENERIC ? generic_syntax(mention) : NULL;
        description.heading = generic ? generic_heading(arena, source, generic) : str_copy(arena, name).at;
    }
    return description;
}

Description builtin_describe(Arena *arena, Str name) {
    static const struct {
        const char *names, *heading, *documentation;
    } builtins[] = {
        {"i8 i16 i32 i64 isize", NULL, "A signed integer. Overflow panics."},
        {"u8 u16 u32 u64 usize", NULL, "An unsigned integer. Overflow panics."},
        {"f32 f64", NULL, "An IEEE 754 floating-point number."},
        {"bool", NULL, "`true` or `false`."},
        {"void", NULL, "The type of no value."},
        {"never", NULL, "The result of a function that does not return."},
        {"StringView", NULL, "Borrowed UTF-8 text. A `String` owns its text."},
        {"Slice", "Slice<T>", "Borrowed elements, for reading."},
        {"SliceMut", "SliceMut<T>", "Borrowed elements, for reading and writing."},
        {"Some", "Some(T)", "An optional, `T?`, that holds a value. An empty one is `null`."},
        {"Ok", "Ok(T)", "A `Result<T, E>` that holds a value."},
        {"Err", "Err(E)", "A `Result<T, E>` that holds an error."},
    };
    for (size_t i = 0; i < COUNT_OF(builtins); i++)
        for (Str names = str_from(builtins[i].names); names.len;)
            if (str_equal(str_split(&names, ' '), name))
                return (Description){builtins[i].heading ? builtins[i].heading : str_copy(arena, name).at,
                                     builtins[i].documentation};
    return (Description){0};
}

const char *effects_name(Effects effects) {
    static const char *const names[] = {"none", "sleep", "alloc", "sleep, alloc"};
    return names[effects];
}

const char *effects_describe(Arena *arena, const Compilation *compilation, const Decl *function) {
    Effects some = 0, all = EFFECTS_ALL;
    bool is_reached = false;
    for (uint32_t i = 0; compilation->graph && i < compilation->graph->nodes.len; i++) {
        const Node *node = compilation->graph->nodes.at[i];
        const Decl *decl = node->instance->item.decl;
        if (!decl || (decl != function && (decl->kind != DECL_FUNCTION || decl->function.implements != function)))
            continue;
        is_reached = true;
        some |= node->effects;
        all &= node->effects;
    }
    if (!is_reached)
        return DECL_IS(function, HAS_EFFECTS) || DECL_IS(function, EXTERN) ? effects_name(function->function.effects)
                                                                           : NULL;
    if (some == all) return effects_name(all);
    return arena_printf(arena, "%s; %s for some type arguments", effects_name(all), effects_name(some));
}
