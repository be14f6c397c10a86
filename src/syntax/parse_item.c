// Files, items and members.
#include "syntax/parse_state.h"

#define KIND_BIT(kind) (1u << AST_ITEM_##kind)

// Where items stand, and which kinds may stand there.
typedef struct {
    const char *expectation;
    uint32_t kinds;
    bool is_extern;
} Container;

static const Container in_file = {"an item, such as `fn` or `struct`",
                                  KIND_BIT(FUNCTION) | KIND_BIT(STRUCT) | KIND_BIT(ENUM) | KIND_BIT(INTERFACE) |
                                      KIND_BIT(IMPL) | KIND_BIT(CONST) | KIND_BIT(STATIC) | KIND_BIT(ALIAS) |
                                      KIND_BIT(EXTERN),
                                  false};
static const Container in_struct = {"a field, `fn`, `const` or `drop`",
                                    KIND_BIT(FIELD) | KIND_BIT(FUNCTION) | KIND_BIT(CONST) | KIND_BIT(DROP), false};
static const Container in_interface = {"`fn`", KIND_BIT(FUNCTION), false};
static const Container in_impl = {"`fn` or `const`", KIND_BIT(FUNCTION) | KIND_BIT(CONST), false};
static const Container in_extern = {"`fn`, `struct` or `static`",
                                    KIND_BIT(FUNCTION) | KIND_BIT(STRUCT) | KIND_BIT(STATIC), true};

static AstItem *parse_item(Parser *p, const Container *container);

// Extends `doc` over the `///` comments before the current token.
static void collect_docs(const Parser *p, Span *doc) {
    uint32_t offset = p->previous_end;
    if (offset >= p->token.start || !memchr(p->text.at + offset, '/', p->token.start - offset)) return;
    for (Token token; (token = lexer_next_with_comments(p->text, offset)).start < p->token.start; offset = token.end)
        if (token.kind == TOKEN_DOC_COMMENT)
            *doc = span_join(doc->start ? *doc : token_span(p, token), token_span(p, token));
}

// The documentation, attributes and visibility.
static AstItem *parse_item_head(Parser *p) {
    AstItem *item = ARENA_NEW(p->arena, AstItem);
    item->span = here(p);
    for (;;) {
        collect_docs(p, &item->doc);
        if (!at(p, TOKEN_AT)) break;
        LIST_PUSH(p, &item->attributes, parse_attribute(p));
        note_role(p, here(p), ROLE_FOLLOWS_ATTRIBUTE);
    }
    if (at_word(p, "pub") && peek(p).kind != TOKEN_COLON && peek(p).kind != TOKEN_COMMA) {
        Span word = advance(p);
        bool is_restricted = accept(p, TOKEN_OPEN_PAREN) && accept(p, TOKEN_NAME) && accept(p, TOKEN_CLOSE_PAREN);
        parser_respell(p, DIAG_EXPECTED_ITEM, span_from(p, word), is_restricted ? "internal" : "public");
        item->visibility = AST_VISIBILITY_PUBLIC;
    } else if (accept(p, TOKEN_PUBLIC)) {
        item->visibility = AST_VISIBILITY_PUBLIC;
    } else if (accept(p, TOKEN_PRIVATE)) {
        item->visibility = AST_VISIBILITY_PRIVATE;
    } else if (accept(p, TOKEN_INTERNAL)) {
        item->visibility = AST_VISIBILITY_INTERNAL;
    }
    return item;
}

// Parses items up to a closing brace, or in a file up to its end. A broken item is kept if it has a name.
static void parse_items(Parser *p, const Container *container, AstItems *items) {
    while (!at(p, TOKEN_END) && (container == &in_file || !at(p, TOKEN_CLOSE_BRACE))) {
        Token first = p->token;
        uint32_t errors = p->error_count;
        AstItem *item = parse_item(p, container);
        parser_resume(p, first, container == &in_file ? RESUME_ITEM : RESUME_MEMBER);
        if (!item || (item->name.symbol && item->name.symbol->len == 0)) continue;
        item->has_errors = p->error_count > errors;
        note_role(p, item->span, item->kind == AST_ITEM_FIELD ? ROLE_BEGINS_ENTRY : ROLE_BEGINS_ITEM);
        item->span = span_from(p, item->span);
        LIST_PUSH(p, items, item);
    }
}

static void parse_members(Parser *p, AstItem *item, const Container *container) {
    Span opener = here(p);
    note_role(p, opener, ROLE_ITEM_BODY);
    parser_expect(p, TOKEN_OPEN_BRACE);
    parse_items(p, container, &item->members);
    parser_expect_closer(p, TOKEN_CLOSE_BRACE, opener);
}

static void parse_type_head(Parser *p, AstItem *item) {
    item->name = parser_expect_name(p, "the name of a type");
    parse_generics(p, item);
    if (at(p, TOKEN_COLON)) {
        const char *advice =
            item->kind == AST_ITEM_ENUM
                ? "an enum's integer type is given by `@repr(u8)`"
                : "there is no inheritance; implement an interface with `impl Interface for Type { … }`";
        diag_note(parser_expected(p, DIAG_EXPECTED_TOKEN, "`{`"), "%s", advice);
    }
    parse_where_clause(p, item);
}

static void parse_struct(Parser *p, AstItem *item, const Container *container) {
    parse_type_head(p, item);
    item->is_opaque = container->is_extern && accept(p, TOKEN_SEMICOLON);
    if (item->is_opaque) return;
    if (at(p, TOKEN_SEMICOLON) || at(p, TOKEN_OPEN_PAREN))
        diag_note(parser_expected(p, DIAG_EXPECTED_TOKEN, "`{`"),
                  "a struct lists named fields in braces, which may be empty");
    parse_members(p, item, &in_struct);
}

static AstItem *parse_variant(Parser *p) {
    AstItem *item = parse_item_head(p);
    item->kind = AST_ITEM_VARIANT;
    if (at(p, TOKEN_FN))
        diag_note(parser_expected(p, DIAG_EXPECTED_MEMBER, "a variant"), "an enum's methods go in an `impl` block");
    item->name = parser_expect_name(p, "the name of a variant");
    Span opener = here(p);
    if (accept(p, TOKEN_OPEN_PAREN)) {
        while (parser_list_continues(p, TOKEN_CLOSE_PAREN, opener, item->variant.payloads.len))
            LIST_PUSH(p, &item->variant.payloads, parse_type(p));
    } else if (accept(p, TOKEN_ASSIGN)) {
        item->variant.value = parse_expr(p);
    } else if (at(p, TOKEN_OPEN_BRACE)) {
        diag_note(parser_expected(p, DIAG_EXPECTED_TOKEN, "`(`, `,` or `}`"),
                  "a variant's payloads have no names; it can hold a struct instead");
    }
    item->span = span_from(p, item->span);
    return item;
}

static void parse_enum(Parser *p, AstItem *item) {
    parse_type_head(p, item);
    Span opener = here(p);
    parser_expect(p, TOKEN_OPEN_BRACE);
    while (parser_list_continues(p, TOKEN_CLOSE_BRACE, opener, item->members.len))
        LIST_PUSH(p, &item->members, parse_variant(p));
}

static void parse_impl(Parser *p, AstItem *item) {
    parse_generics(p, item);
    item->impl.type = parse_type(p);
    if (accept(p, TOKEN_FOR)) {
        item->impl.interface = item->impl.type;
        item->impl.type = parse_type(p);
    }
    parse_where_clause(p, item);
    parse_members(p, item, &in_impl);
}

static void parse_variable(Parser *p, AstItem *item, const Container *container) {
    item->variable.is_mut = item->kind == AST_ITEM_STATIC && accept(p, TOKEN_MUT);
    item->variable.type = parse_name_and_type(p, &item->name, "a name");
    if (!container->is_extern) {
        parser_expect(p, TOKEN_ASSIGN);
        item->variable.value = parse_expr(p);
    }
    parser_expect_semicolon(p);
}

static void parse_alias(Parser *p, AstItem *item) {
    item->name = parser_expect_name(p, "the name of a type");
    parse_generics(p, item);
    parser_expect(p, TOKEN_ASSIGN);
    item->type = parse_type(p);
    parser_expect_semicolon(p);
}

// Commas between fields are one habit, so they give one error for the struct.
static void parse_field(Parser *p, AstItem *item) {
    item->type = parse_name_and_type(p, &item->name, "the name of a field");
    if (at(p, TOKEN_ASSIGN))
        diag_note(parser_expected(p, DIAG_EXPECTED_TOKEN, "`;`"),
                  "a field has no default value; a static function can supply one");
    if (!at(p, TOKEN_COMMA) && !(p->comma_complaint && at(p, TOKEN_CLOSE_BRACE))) {
        parser_expect_semicolon(p);
        return;
    }
    Span separator = at(p, TOKEN_COMMA) ? advance(p) : after_previous(p);
    if (p->comma_complaint) {
        diag_fix_edit(p->comma_complaint, separator, ";");
    } else {
        p->comma_complaint = parser_complain(p, DIAG_EXPECTED_TOKEN, separator, "expected `;`, found `,`");
        diag_fix(p->comma_complaint, separator, ";", "each field ends with a semicolon");
    }
}

static void parse_drop(Parser *p, AstItem *item) {
    item->name.symbol = symbol_intern(p->symbols, STR("drop"));
    item->function.receiver = AST_RECEIVER_BORROW_MUT;
    item->function.receiver_span = item->name.span;
    if (!at(p, TOKEN_OPEN_BRACE)) parser_expect(p, TOKEN_OPEN_BRACE);
    item->function.body = parser_skip_body(p);
}

// Complains about another language's word for an item, and leaves the parser at Nova's keyword.
static void respell_item_keyword(Parser *p, const Container *container) {
    bool is_before_fn = (at(p, TOKEN_STATIC) || at(p, TOKEN_CONST)) && peek(p).kind == TOKEN_FN;
    if (is_before_fn) {
        const char *spelling = at(p, TOKEN_CONST) ? "@constant fn" : "fn";
        Span first = advance(p);
        parser_respell(p, DIAG_EXPECTED_ITEM, span_join(first, here(p)), spelling);
        return;
    }
    if (!at(p, TOKEN_NAME) && !at(p, TOKEN_CLASS)) return;
    if (peek(p).kind != TOKEN_NAME) return;
    TokenKind kind = TOKEN_END;
    if (token_is_one_of(p, p->token, " func function fun def ")) kind = TOKEN_FN;
    if (container == &in_file && at(p, TOKEN_CLASS)) kind = TOKEN_STRUCT;
    if (container == &in_file && at_word(p, "trait")) kind = TOKEN_INTERFACE;
    if (kind == TOKEN_END) return;
    parser_respell(p, DIAG_EXPECTED_ITEM, here(p), token_spelling(kind));
    if (!p->is_stopped) p->token.kind = kind;
}

static bool item_kind_of(TokenKind token, AstItemKind *kind) {
    static const struct {
        TokenKind token;
        AstItemKind kind;
    } kinds[] = {
        {TOKEN_FN, AST_ITEM_FUNCTION},   {TOKEN_NAME, AST_ITEM_FIELD},          {TOKEN_STRUCT, AST_ITEM_STRUCT},
        {TOKEN_ENUM, AST_ITEM_ENUM},     {TOKEN_INTERFACE, AST_ITEM_INTERFACE}, {TOKEN_IMPL, AST_ITEM_IMPL},
        {TOKEN_CONST, AST_ITEM_CONST},   {TOKEN_STATIC, AST_ITEM_STATIC},       {TOKEN_TYPE, AST_ITEM_ALIAS},
        {TOKEN_EXTERN, AST_ITEM_EXTERN}, {TOKEN_DROP, AST_ITEM_DROP},
    };
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        *kind = kinds[i].kind;
        if (kinds[i].token == token) return true;
    }
    return false;
}

static const char *advice_for_non_item(const Parser *p, const Container *container) {
    Token next = peek(p);
    if (container == &in_struct && token_is_keyword(p->token.kind) && next.kind == TOKEN_COLON)
        return "a keyword cannot be used as a name";
    if (at(p, TOKEN_LET) || at(p, TOKEN_VAR))
        return container == &in_file ? "outside a function, declare a `const` or a `static`"
                                     : "a field is written `name: Type;`";
    if (at(p, TOKEN_IMPORT) || at(p, TOKEN_NAMESPACE))
        return "`namespace` and then each `import` come before all items";
    if (at(p, TOKEN_USING) || token_is_one_of(p, p->token, " use mod "))
        return "the library and the package's own files need no import; another package is named by `import package;`";
    if (at(p, TOKEN_DROP)) return "a `drop` block belongs in the struct itself";
    if (at(p, TOKEN_TYPE)) return "there are no associated types; give the interface a type parameter";
    if (at(p, TOKEN_NAME) && next.kind == TOKEN_NAME && parser_token_after(p, next).kind == TOKEN_OPEN_PAREN)
        return "a function is declared as `fn name(parameter: Type) -> Type { … }`";
    if (at(p, TOKEN_NAME) && (next.kind == TOKEN_OPEN_PAREN || next.kind == TOKEN_DOT) && container == &in_file)
        return "statements belong in a function, such as `fn main() { … }`";
    return NULL;
}

static void report_non_item(Parser *p, const Container *container) {
    static const TokenKind keywords[] = {TOKEN_FN,    TOKEN_STRUCT, TOKEN_ENUM,   TOKEN_INTERFACE, TOKEN_IMPL,
                                         TOKEN_CONST, TOKEN_STATIC, TOKEN_EXTERN, TOKEN_PUBLIC,    TOKEN_PRIVATE};
    Span span = here(p);
    DiagKind kind = container == &in_file ? DIAG_EXPECTED_ITEM : DIAG_EXPECTED_MEMBER;
    if (at(p, TOKEN_SEMICOLON)) {
        diag_fix(parser_complain(p, kind, advance(p), "expected %s, found `;`", container->expectation), span, "",
                 "remove it");
        return;
    }
    Suggestion keyword = {.wanted = token_text(p, p->token)};
    for (size_t i = 0; i < COUNT_OF(keywords) && at(p, TOKEN_NAME); i++)
        suggestion_offer(&keyword, str_from(token_spelling(keywords[i])));
    const char *advice = advice_for_non_item(p, container);
    Diag *diag = parser_expected(p, kind, container->expectation);
    diag_suggest(diag, span, &keyword);
    if (advice && !keyword.best.at) diag_note(diag, "%s", advice);
}

// NULL if no item begins here.
static AstItem *parse_item(Parser *p, const Container *container) {
    AstItem *item = parse_item_head(p);
    item->is_unsafe = accept(p, TOKEN_UNSAFE);
    respell_item_keyword(p, container);
    if (item->is_unsafe && !at(p, TOKEN_FN) && !at(p, TOKEN_IMPL))
        parser_expected(p, DIAG_EXPECTED_TOKEN, "`fn` or `impl` after `unsafe`");
    if (!item_kind_of(p->token.kind, &item->kind) || !(container->kinds & 1u << item->kind)) {
        report_non_item(p, container);
        return NULL;
    }
    if (item->kind != AST_ITEM_FIELD) item->name.span = advance(p);
    switch (item->kind) {
    case AST_ITEM_FUNCTION: parse_function(p, item); break;
    case AST_ITEM_STRUCT:
        p->comma_complaint = NULL;
        parse_struct(p, item, container);
        break;
    case AST_ITEM_ENUM: parse_enum(p, item); break;
    case AST_ITEM_INTERFACE:
        parse_type_head(p, item);
        parse_members(p, item, &in_interface);
        break;
    case AST_ITEM_IMPL: parse_impl(p, item); break;
    case AST_ITEM_CONST:
    case AST_ITEM_STATIC: parse_variable(p, item, container); break;
    case AST_ITEM_ALIAS: parse_alias(p, item); break;
    case AST_ITEM_EXTERN:
        parse_abi(p);
        if (at(p, TOKEN_FN))
            diag_note(parser_expected(p, DIAG_EXPECTED_TOKEN, "`{`"),
                      "C functions are declared in a block; `@export` makes a Nova function callable from C");
        parse_members(p, item, &in_extern);
        break;
    case AST_ITEM_FIELD: parse_field(p, item); break;
    case AST_ITEM_DROP: parse_drop(p, item); break;
    case AST_ITEM_VARIANT: UNREACHABLE();
    }
    return item;
}

static void parse_preamble(Parser *p, AstFile *file) {
    Token first = p->token;
    if (accept(p, TOKEN_NAMESPACE)) {
        do parser_expect_name(p, "the name of a namespace");
        while (parser_accept_dot(p));
        parser_expect_semicolon(p);
        parser_resume(p, first, RESUME_ITEM);
    }
    while (at(p, TOKEN_IMPORT)) {
        first = p->token;
        AstImport import = {.span = advance(p)};
        note_role(p, import.span, ROLE_BEGINS_ITEM);
        import.package = parser_expect_name(p, "the name of a package");
        if (parser_accept_dot(p)) import.item = parser_expect_name(p, "the name of an item");
        parser_expect_semicolon(p);
        import.span = span_from(p, import.span);
        if (!parser_resume(p, first, RESUME_ITEM)) LIST_PUSH(p, &file->imports, import);
    }
}

static bool check_text(Parser *p) {
    if (p->text.len > SOURCE_SIZE_LIMIT) {
        parser_fail(p, DIAG_FILE_TOO_LARGE, (Span){p->base, p->base}, "this file is larger than the limit of %zu MiB",
                    SOURCE_SIZE_LIMIT >> 20);
        return false;
    }
    uint32_t valid = (uint32_t)utf8_valid_prefix(p->text);
    if (valid == p->text.len) return true;
    Diag *diag =
        parser_fail(p, DIAG_INVALID_UTF8, (Span){p->base + valid, p->base + valid + 1}, "this file is not UTF-8");
    diag_primary(diag, "byte 0x%02X cannot stand here", (unsigned char)p->text.at[valid]);
    if (str_starts_with(p->text, STR("\xff\xfe")) || str_starts_with(p->text, STR("\xfe\xff")))
        diag_note(diag, "it looks like UTF-16; save it as UTF-8");
    return false;
}

// Past an unbalanced brace the tree is nonsense, and so are its errors: that one mistake replaces them all.
static void blame_braces(Parser *p, AstFile *file, uint32_t first_diag) {
    Diags cause = {0};
    Parser surveyor = parser_new(p->arena, p->symbols, &cause, file->source);
    uint32_t position = parser_report_unbalanced_braces(&surveyor);
    if (position == 0) return;
    diags_truncate(p->diags, first_diag);
    diags_merge(p->diags, &cause);
    while (file->items.len && VEC_LAST(&file->items)->span.end >= position) file->items.len--;
}

static AstFile *parse_declarations(Parser p, const SourceFile *source) {
    AstFile *file = ARENA_NEW(p.arena, AstFile);
    file->source = source;
    uint32_t first_diag = p.diags->list.len;
    if (check_text(&p)) {
        parser_seek(&p, 0);
        parse_preamble(&p, file);
        parse_items(&p, &in_file, &file->items);
        if (p.error_count) blame_braces(&p, file, first_diag);
    }
    file->has_errors = p.error_count > 0;
    return file;
}

AstFile *parse_file(Arena *arena, Symbols *symbols, Diags *diags, const SourceFile *source) {
    return parse_declarations(parser_new(arena, symbols, diags, source), source);
}

static void note_roles_in_bodies(const Parser *p, AstItems items) {
    for (uint32_t i = 0; i < items.len; i++) {
        const AstItem *item = items.at[i];
        note_roles_in_bodies(p, item->members);
        if (!ast_item_has_body(item)) continue;
        ArenaMark mark = arena_mark(p->arena);
        parser_read_body(p, item->function.body);
        arena_rewind(p->arena, mark);
    }
}

const uint8_t *parse_roles(Arena *arena, Symbols *symbols, Diags *diags, const SourceFile *source) {
    Parser p = parser_new(arena, symbols, diags, source);
    p.roles = ARENA_ARRAY(arena, uint8_t, source->text.len + 1);
    uint32_t errors = diags->error_count;
    ArenaMark mark = arena_mark(arena);
    note_roles_in_bodies(&p, parse_declarations(p, source)->items);
    arena_rewind(arena, mark);
    return diags->error_count == errors ? p.roles : NULL;
}
