// `@derive`: writes each impl as Nova text, which is then parsed and checked like any other.
//
// The text names only `Self`, its parts and the library, so nothing that a user declares can change its meaning. Its
// bodies are checked when a program reaches them; what could go wrong in them is reported here, at the field.
#include "check/decl/internal.h"
#include "syntax/parser.h"

#include <stdio.h>

// `Part_V_F` names the type of field F of variant V. Inference would read through a field that is a reference.
#define PART_PREFIX "Part_"

typedef struct Writer Writer;

typedef struct {
    const char *interface, *signature;
    LangItem lang;
    bool is_binary;                                                // takes `other`
    const char *tag, *last;                                        // statements before and after the variants
    void (*write_variant)(Writer *writer, const Variant *variant); // statements, with the fields in reach
} Derivation;

struct Writer {
    Text text;
    Arena *scratch;
    const Decl *adt;
    const Derivation *derivation;
};

// A reference to a field of `this`, or of `other`.
static const char *field_of(const Writer *writer, const Variant *variant, uint32_t index, bool of_other) {
    if (writer->adt->kind == DECL_ENUM)
        return arena_printf(writer->scratch, "%s_%u", of_other ? "right" : "left", index);
    return arena_printf(writer->scratch, "borrow %s.%s", of_other ? "other" : "this",
                        variant->fields.at[index].name->text);
}

static void write_copy(Writer *writer, const Variant *variant) {
    Text *text = &writer->text;
    bool may_fail = writer->derivation->lang == LANG_TRY_CLONE, is_enum = writer->adt->kind == DECL_ENUM;
    text_puts(text, may_fail ? "return Ok(Self" : "return (Self");
    if (is_enum) text_printf(text, ".%s", variant->name->text);
    text_puts(text, !is_enum ? " {" : variant->fields.len ? "(" : "");
    for (uint32_t i = 0; i < variant->fields.len; i++) {
        if (!is_enum) text_printf(text, " %s: ", variant->fields.at[i].name->text);
        text_printf(text, "%s<" PART_PREFIX "%u_%u>(%s)%s,", may_fail ? "tryCloneValue" : "cloneValue",
                    (unsigned)(variant - writer->adt->adt.variants.at), i, field_of(writer, variant, i, false),
                    may_fail ? "?" : "");
    }
    text_puts(text, !is_enum ? " });\n" : variant->fields.len ? "));\n" : ");\n");
}

static void write_equal(Writer *writer, const Variant *variant) {
    for (uint32_t i = 0; i < variant->fields.len; i++)
        text_printf(&writer->text, "if (!Equal.equals(%s, %s)) { return false; }\n",
                    field_of(writer, variant, i, false), field_of(writer, variant, i, true));
}

static void write_compare(Writer *writer, const Variant *variant) {
    for (uint32_t i = 0; i < variant->fields.len; i++)
        text_printf(&writer->text, "{ let order = Compare.compare(%s, %s); if (order != 0) { return order; } }\n",
                    field_of(writer, variant, i, false), field_of(writer, variant, i, true));
}

static void write_hash(Writer *writer, const Variant *variant) {
    for (uint32_t i = 0; i < variant->fields.len; i++)
        text_printf(&writer->text, "Hash.hash(%s, hasher);\n", field_of(writer, variant, i, false));
}

static void write_format(Writer *writer, const Variant *variant) {
    Text *text = &writer->text;
    bool is_enum = writer->adt->kind == DECL_ENUM;
    text_printf(text, "out.writeText(\"%s", variant->name->text);
    for (uint32_t i = 0; i < variant->fields.len; i++) {
        text_puts(text, i > 0 ? ", " : is_enum ? "(" : " { ");
        if (!is_enum) text_printf(text, "%s: ", variant->fields.at[i].name->text);
        text_printf(text, "\");\nFormat.format(%s, out);\nout.writeText(\"", field_of(writer, variant, i, false));
    }
    text_printf(text, "%s\");\n", variant->fields.len == 0 ? "" : is_enum ? ")" : " }");
}

static const Derivation derivations[] = {
    {"Clone", "clone(borrow this) -> Self", LANG_CLONE, false, "", "", write_copy},
    {"TryClone", "tryClone(borrow this) -> Result<Self, AllocError>", LANG_TRY_CLONE, false, "", "", write_copy},
    {"Equal", "equals(borrow this, other: borrow Self) -> bool", LANG_EQUAL, true,
     "if (discriminant<Self>(this) != discriminant<Self>(other)) { return false; }\n", "return true;\n", write_equal},
    {"Compare", "compare(borrow this, other: borrow Self) -> i32", LANG_COMPARE, true,
     "let mine = discriminant<Self>(this);\nlet theirs = discriminant<Self>(other);\n"
     "if (mine != theirs) { return if (mine < theirs) -1 else 1; }\n",
     "return 0;\n", write_compare},
    {"Hash", "hash(borrow this, hasher: borrow mut Hasher)", LANG_HASH, false,
     "hasher.addWord(truncate<u64>(discriminant<Self>(this)));\n", "", write_hash},
    {"Format", "format(borrow this, out: borrow mut Formatter)", LANG_FORMAT, false, "", "", write_format},
};

static void write_pattern(Writer *writer, const Variant *variant, bool of_other) {
    text_printf(&writer->text, "Self.%s", variant->name->text);
    for (uint32_t i = 0; i < variant->fields.len; i++)
        text_printf(&writer->text, "%s%s", i ? ", " : "(", field_of(writer, variant, i, of_other));
    if (variant->fields.len) text_char(&writer->text, ')');
}

// Where the tag has been dealt with, variants without payloads need no arm of their own.
static void write_match(Writer *writer) {
    const Derivation *derivation = writer->derivation;
    const AdtInfo *info = &writer->adt->adt;
    Text *text = &writer->text;
    uint32_t arms = 0;
    text_puts(text, derivation->tag);
    for (const Variant *variant = info->variants.at; variant < LIST_END(info->variants); variant++) {
        if (*derivation->tag && variant->fields.len == 0) continue;
        if (arms++ == 0) text_puts(text, "match (this) {\n");
        write_pattern(writer, variant, false);
        text_puts(text, derivation->is_binary ? " => { if (other is " : " => {\n");
        if (derivation->is_binary) {
            write_pattern(writer, variant, true);
            text_puts(text, ") {\n");
        }
        derivation->write_variant(writer, variant);
        text_puts(text, derivation->is_binary ? "} }\n" : "}\n");
    }
    if (arms > 0) text_puts(text, arms < info->variants.len ? "_ => {}\n}\n" : "}\n");
}

static Str write_impl(Worker *worker, const Decl *adt, const Derivation *derivation) {
    Writer writer = {.scratch = worker->scratch, .adt = adt, .derivation = derivation};
    text_printf(&writer.text, "impl %s for %s {\nfn %s {\n", derivation->interface, adt->name->text,
                derivation->signature);
    if (adt->kind == DECL_ENUM)
        write_match(&writer);
    else
        derivation->write_variant(&writer, adt->adt.variants.at);
    text_printf(&writer.text, "%s}\n}\n", derivation->last);
    return text_finish(&writer.text, worker->keep);
}

static const Derivation *find_derivation(Symbol name) {
    for (size_t i = 0; i < COUNT_OF(derivations); i++)
        if (symbol_is(name, derivations[i].interface)) return &derivations[i];
    return NULL;
}

static void report_underivable(Worker *worker, const AstExpr *word) {
    Symbol name = word->name.symbol;
    Diag *diag = diag_report(worker->diags, DIAG_BAD_ATTRIBUTE, word->span, "`%s` cannot be derived", name->text);
    const char *translation = name_translate(name);
    Suggestion suggestion = {.wanted = translation ? str_from(translation) : symbol_str(name)};
    for (size_t i = 0; i < COUNT_OF(derivations); i++)
        if (str_is(suggestion.wanted, derivations[i].interface))
            suggestion.best = suggestion.wanted;
        else if (!translation)
            suggestion_offer(&suggestion, str_from(derivations[i].interface));
    diag_suggest(diag, word->span, &suggestion);
    if (symbol_is(name, "Copy"))
        diag_note(diag, "a type is Copy by itself when all its parts are");
    else if (!suggestion.best.at)
        diag_note(diag, "`Clone`, `TryClone`, `Equal`, `Compare`, `Hash` and `Format` can be");
}

static void derive_one(Worker *worker, Decl *adt, const AstExpr *word) {
    Program *program = worker->program;
    const Derivation *derivation = find_derivation(word->name.symbol);
    if (!derivation) {
        report_underivable(worker, word);
        return;
    }
    const char *path = arena_printf(worker->scratch, "%s (%s derived for %s)", adt->file->source->path,
                                    derivation->interface, adt->name->text);
    const SourceFile *source = sources_add(program->sources, path, write_impl(worker, adt, derivation));
    if (!source) {
        diag_report(worker->diags, DIAG_FILE_TOO_LARGE, word->span, "the program is too large to derive this");
        return;
    }
    File *file = ARENA_NEW(worker->keep, File);
    *file = (File){.package = adt->file->package, .source = source, .origin = adt->file};
    file->ast = parse_file(worker->keep, program->symbols, worker->diags, source);
    if (file->ast->has_errors) return;
    Decl *impl = collect_item(worker, file, NULL, file->ast->items.at[0]);
    impl->impl.derived_from = adt;
    impl->impl.request = word;
    VEC_PUSH(worker->keep, &adt->file->decls, impl);
    if (program->options.check_library) VEC_PUSH(worker->keep, &adt->file->decls, impl->members.at[0]);
}

void derive_collect(Worker *worker, Decl *adt) {
    if (!DECL_IS(adt, EXTERN) && adt->adt.variants.len > 0)
        attribute_visit_words(worker, adt, adt->ast, "derive", derive_one);
}

const Type *derived_part_type(Worker *worker, const Decl *decl, Symbol name) {
    unsigned variant, field;
    if (!decl->parent || sscanf(name->text, PART_PREFIX "%u_%u", &variant, &field) != 2) return NULL;
    return type_field(worker, decl->parent->type.type, variant, field);
}

static bool is_allocator(const Generics *generics, const Type *param) {
    for (const Predicate *it = generics->predicates.at; it < LIST_END(generics->predicates); it++)
        if (it->subject.type == param && it->bound.type->decl && it->bound.type->decl->lang == LANG_ALLOCATOR)
            return true;
    return false;
}

// Each type parameter must implement the interface too, but an allocator is no part of a value and is only copied.
void derive_read_header(Worker *worker, Decl *impl) {
    const Decl *adt = impl->impl.derived_from;
    LangItem lang = find_derivation(impl->impl.request->name.symbol)->lang;
    header_resolve(worker, adt);
    generics_inherit(&impl->generics, &adt->generics);
    impl->generics.inherited = 0;
    impl->type = adt->type;
    impl->impl.has_subject = true;
    impl->interface.type = bound_of_lang(worker, lang);
    for (uint32_t i = 0; i < adt->generics.params.len; i++) {
        const GenericParam *param = adt->generics.params.at[i];
        const Type *bound = impl->interface.type;
        if (is_allocator(&adt->generics, param->type))
            bound = lang == LANG_CLONE || lang == LANG_TRY_CLONE ? bound_of_lang(worker, LANG_CLONE) : NULL;
        if (bound && !param->const_type)
            VEC_PUSH(worker->keep, &impl->generics.predicates,
                     (Predicate){{param->type, NULL}, {bound, NULL}, impl->impl.request->span});
    }
}

static bool require_field(Worker *worker, const Decl *impl, const Field *field) {
    const Type *type = field->type.type, *bound = impl->interface.type;
    if (has_error(type)) return false;
    bool leaks = bound->decl->lang == LANG_TRY_CLONE && type_is_linear(worker, type);
    if (!leaks && impl_select(worker, &impl->generics, type, bound).kind != SELECTED_NONE) return true;
    const char *name = bound->decl->name->text;
    Diag *diag = diag_report(worker->diags, DIAG_BOUND_NOT_MET, impl->impl.request->span,
                             "`%s` cannot be derived for `%s`", name, impl->impl.derived_from->name->text);
    if (leaks)
        diag_label(diag, field->span, "`%s` is linear, and would leak if a later part failed", shown(worker, type));
    else
        diag_label(diag, field->span, "`%s` does not implement `%s`", shown(worker, type), name);
    return false;
}

void derive_validate(Worker *worker, const Decl *impl) {
    const AdtInfo *info = &impl->impl.derived_from->adt;
    for (const Variant *variant = info->variants.at; variant < LIST_END(info->variants); variant++) {
        for (uint32_t i = 0; i < variant->fields.len; i++) {
            if (require_field(worker, impl, &variant->fields.at[i])) continue;
            impl->members.at[0]->flags = (impl->members.at[0]->flags | DECL_FLAG(BROKEN)) & ~DECL_FLAG(HAS_BODY);
            return;
        }
    }
}
