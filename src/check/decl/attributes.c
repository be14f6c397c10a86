// Attributes: where each may stand, what it takes, and what it sets. One that is refused has no effect.
#include "check/decl/internal.h"

enum { ALIGN_LIMIT = 1 << 16 };

typedef enum {
    ON_FREE_FUNCTION = 1,
    ON_STRUCT_METHOD = 2,
    ON_IMPL_METHOD = 4, // of `impl T`
    ON_IMPLEMENTATION = 8,
    ON_INTERFACE_METHOD = 16,
    ON_DROP = 32,
    ON_EXTERN_FUNCTION = 64,
    ON_STRUCT = 128,
    ON_EXTERN_STRUCT = 256,
    ON_ENUM = 512,
    ON_INTERFACE = 1024,
    ON_IMPL = 2048,
    ON_CONST = 4096,
    ON_MEMBER_CONST = 8192,
    ON_STATIC = 1 << 14,
    ON_EXTERN_STATIC = 1 << 15,
    ON_ALIAS = 1 << 16,
    ON_EXTERN_BLOCK = 1 << 17,
    ON_FIELD = 1 << 18,
    ON_EXTERN_FIELD = 1 << 19,
    ON_VARIANT = 1 << 20,
    ON_PARAMETER = 1 << 21,
    ON_FUNCTION_TYPE = 1 << 22,

    ON_ITEM = ON_PARAMETER - 1,
    ON_OWN_METHOD = ON_STRUCT_METHOD | ON_IMPL_METHOD,
    ON_METHOD = ON_OWN_METHOD | ON_IMPLEMENTATION | ON_INTERFACE_METHOD,
    ON_NOVA_FUNCTION = ON_FREE_FUNCTION | ON_METHOD,
    ON_CODE = ON_NOVA_FUNCTION | ON_DROP,
    ON_FUNCTION = ON_CODE | ON_EXTERN_FUNCTION,
    ON_IMPORT = ON_EXTERN_FUNCTION | ON_EXTERN_STRUCT | ON_EXTERN_STATIC | ON_EXTERN_BLOCK,
} Site;

typedef enum {
    TAKES_NOTHING,
    TAKES_WORD,
    TAKES_WORDS,
    TAKES_ANY_WORDS,
    TAKES_TEXT,
    TAKES_ANY_TEXT,
    TAKES_NUMBER
} Takes;
typedef enum { FOR_ALL, FOR_TRUSTED, FOR_LIBRARY } Audience;

typedef struct {
    Worker *worker;
    const File *file;
    const AstAttribute *ast;
    Decl *decl;
    Field *field;
    Effects effects;
} Application;

typedef struct {
    const char *name;
    unsigned sites;
    Takes takes;
    const char *where, *example;
    uint64_t flag;
    bool (*apply)(Application *it); // optional; false once it has reported a bad argument
    Audience audience;
    bool repeats;
} Attribute;

Symbol attribute_word(const AstExpr *argument) {
    return argument->kind == AST_EXPR_NAME && argument->name.args.len == 0 ? argument->name.symbol : NULL;
}

static Symbol first_word(const Application *it) { return attribute_word(it->ast->args.at[0]); }
static Symbol first_text(const Application *it) {
    return symbol_intern(it->worker->program->symbols, it->ast->args.at[0]->string);
}

static bool refuse_argument(const Application *it, uint32_t index, const char *wanted) {
    diag_report(it->worker->diags, DIAG_BAD_ATTRIBUTE, it->ast->args.at[index]->span, "`@%s` takes %s",
                it->ast->name.symbol->text, wanted);
    return false;
}

static bool apply_effects(Application *it) {
    it->effects = 0;
    for (uint32_t i = 0; i < it->ast->args.len; i++) {
        Symbol word = attribute_word(it->ast->args.at[i]);
        if (!symbol_is(word, "sleep") && !symbol_is(word, "alloc")) {
            it->effects = EFFECTS_ALL;
            return refuse_argument(it, i, "the effects `sleep` and `alloc`");
        }
        it->effects |= symbol_is(word, "sleep") ? EFFECT_SLEEP : EFFECT_ALLOC;
    }
    if (it->decl) it->decl->function.effects = it->effects;
    return true;
}

static bool apply_context(Application *it) {
    bool is_function = it->decl->kind == DECL_FUNCTION, is_irq = is_function && symbol_is(first_word(it), "irq");
    if (!is_irq && !symbol_is(first_word(it), "atomic"))
        return refuse_argument(it, 0, is_function ? "`atomic` or `irq`" : "only `atomic` on a struct");
    it->decl->flags |= is_irq ? DECL_FLAG(CONTEXT_IRQ) : DECL_FLAG(CONTEXT_ATOMIC);
    return true;
}

static bool apply_forbid(Application *it) {
    return symbol_is(first_word(it), "irq") || refuse_argument(it, 0, "`irq`");
}

static bool apply_repr(Application *it) {
    const Program *program = it->worker->program;
    bool is_c = symbol_is(first_word(it), "C");
    if (it->decl->kind == DECL_STRUCT) return is_c || refuse_argument(it, 0, "only `C` on a struct");
    for (TypeKind kind = TYPE_I8; kind <= TYPE_USIZE; kind++) {
        const Type *type = type_primitive(program, kind);
        if (is_c ? kind == TYPE_I32 : symbol_is(first_word(it), shown(it->worker, type))) it->decl->adt.tag = type;
    }
    return it->decl->adt.tag || refuse_argument(it, 0, "an integer type on an enum");
}

static bool apply_align(Application *it) {
    uint64_t align = it->ast->args.at[0]->integer.magnitude;
    if (align == 0 || (align & (align - 1)) || align > ALIGN_LIMIT || it->ast->args.at[0]->integer.is_negative)
        return refuse_argument(it, 0, "a power of two, at most 65536");
    *(it->field ? &it->field->align : &it->decl->c.align) = (uint32_t)align;
    return true;
}

// Text that the generated C puts between quotes.
static bool require_quotable(const Application *it) {
    Str text = it->ast->args.at[0]->string;
    bool is_plain = text.len > 0 && str_find(text, STR("?\?")) == text.len;
    for (size_t i = 0; i < text.len; i++)
        is_plain &= (unsigned char)text.at[i] >= ' ' && !strchr("\"\\\x7f", text.at[i]);
    return is_plain || refuse_argument(it, 0, "a name without quotes, backslashes or control characters");
}

static bool apply_header(Application *it) {
    if (!require_quotable(it)) return false;
    if (it->decl) VEC_PUSH(it->worker->keep, &it->decl->c.headers, first_text(it));
    return true;
}

static bool apply_section(Application *it) {
    if (!require_quotable(it)) return false;
    it->decl->c.section = first_text(it);
    return true;
}

static bool apply_runtime(Application *it) {
    if (it->decl) it->decl->c.runtime = first_text(it);
    return true;
}

static bool apply_c_name(Application *it) {
    if (it->field)
        it->field->c_name = first_text(it);
    else
        it->decl->c.name = it->ast->args.len ? first_text(it) : it->decl->name;
    return true;
}

static bool apply_non_null(Application *it) {
    it->field->non_null = true;
    return true;
}
static bool apply_bitfield(Application *it) {
    it->field->bitfield = true;
    return true;
}

// The position, from 1, of the attribute's text among `names`; 0 after an error.
static unsigned find_text(const Application *it, const char *const *names, unsigned count) {
    for (unsigned i = 0; i < count; i++)
        if (str_is(it->ast->args.at[0]->string, names[i])) return i + 1;
    return refuse_argument(it, 0, "a name that the compiler knows");
}

#define AS_TEXT(name, text) text,

static bool apply_lang(Application *it) {
    static const char *const names[] = {LANG_ITEMS(AS_TEXT)};
    it->decl->lang = (LangItem)find_text(it, names, COUNT_OF(names));
    if (it->decl->lang) it->worker->program->lang[it->decl->lang] = it->decl;
    return it->decl->lang;
}

static bool apply_intrinsic(Application *it) {
    static const char *const names[] = {INTRINSICS(AS_TEXT)};
    it->decl->function.intrinsic = (Intrinsic)find_text(it, names, COUNT_OF(names));
    return it->decl->function.intrinsic;
}

#define FLAG(name) .flag = DECL_FLAG(name)

static const Attribute attributes[] = {
    {"when", ON_ITEM, TAKES_WORD, "an item", "hosted", .repeats = true},
    {"unless", ON_ITEM, TAKES_WORD, "an item", "hosted", .repeats = true},
    {"test", ON_FREE_FUNCTION, TAKES_NOTHING, "a function outside any type", FLAG(TEST)},
    {"derive", ON_STRUCT | ON_ENUM, TAKES_WORDS, "a struct or an enum", "Equal, Hash", .repeats = true},
    {"constant", ON_NOVA_FUNCTION | ON_EXTERN_FUNCTION, TAKES_NOTHING, "a function", FLAG(CONSTANT)},
    {"inline", ON_CODE, TAKES_NOTHING, "a Nova function", FLAG(INLINE)},
    {"noinline", ON_CODE, TAKES_NOTHING, "a Nova function", FLAG(NOINLINE)},
    {"cold", ON_FUNCTION, TAKES_NOTHING, "a function", FLAG(COLD)},
    {"trackCaller", ON_NOVA_FUNCTION, TAKES_NOTHING, "a Nova function", FLAG(TRACK_CALLER)},
    {"property", ON_METHOD, TAKES_NOTHING, "a method", FLAG(PROPERTY)},
    {"deref", ON_OWN_METHOD, TAKES_NOTHING, "a type's own method", FLAG(DEREF)},
    {"view", ON_OWN_METHOD, TAKES_NOTHING, "a type's own method", FLAG(VIEW)},
    {"index", ON_OWN_METHOD, TAKES_NOTHING, "a type's own method", FLAG(INDEX)},
    {"placed", ON_STRUCT_METHOD, TAKES_NOTHING, "a method inside a struct", FLAG(PLACED)},
    {"inPlace", ON_PARAMETER, TAKES_NOTHING, .where = "a parameter"},
    {"label", ON_PARAMETER, TAKES_NOTHING, .where = "a parameter"},
    {"noncopy", ON_STRUCT | ON_ENUM, TAKES_NOTHING, "a struct or an enum", FLAG(NONCOPY)},
    {"linear", ON_STRUCT, TAKES_NOTHING, "a struct", FLAG(LINEAR)},
    {"owner", ON_STRUCT, TAKES_NOTHING, "a struct", FLAG(OWNER), .audience = FOR_TRUSTED},
    {"threadSafe", ON_STRUCT | ON_EXTERN_STRUCT, TAKES_NOTHING, "a struct", FLAG(THREAD_SAFE), .audience = FOR_TRUSTED},
    {"mayDangle", ON_STRUCT | ON_DROP, TAKES_WORDS, "a struct", "T", .audience = FOR_TRUSTED, .repeats = true},
    {"nonNull", ON_FIELD, TAKES_NOTHING, "a field", .apply = apply_non_null, .audience = FOR_TRUSTED},
    {"percpu", ON_STATIC, TAKES_NOTHING, "a static", FLAG(PERCPU)},
    {"effects", ON_FUNCTION | ON_FUNCTION_TYPE, TAKES_ANY_WORDS, "a function or a function type", "sleep",
     FLAG(HAS_EFFECTS), .apply = apply_effects},
    {"effectsOf", ON_NOVA_FUNCTION, TAKES_WORDS, "a Nova function", "parameter", .repeats = true},
    {"context", ON_CODE | ON_STRUCT, TAKES_WORD, "a Nova function or a struct", "atomic", .apply = apply_context},
    {"forbid", ON_FUNCTION, TAKES_WORD, "a function", "irq", FLAG(FORBID_IRQ), .apply = apply_forbid},
    {"repr", ON_STRUCT | ON_ENUM, TAKES_WORD, "a Nova struct or an enum", "C", FLAG(REPR), .apply = apply_repr},
    {"align", ON_STRUCT | ON_FIELD | ON_STATIC | ON_FREE_FUNCTION, TAKES_NUMBER,
     "a struct, a field, a static or a function", "64", .apply = apply_align},
    {"section", ON_NOVA_FUNCTION | ON_STATIC | ON_CONST, TAKES_TEXT, "a function, a static or a constant", "\".name\"",
     .apply = apply_section},
    {"export", ON_FREE_FUNCTION | ON_OWN_METHOD | ON_CONST | ON_STATIC, TAKES_ANY_TEXT,
     "a function, a constant or a static", "\"symbol\"", FLAG(EXPORT), .apply = apply_c_name},
    {"callback", ON_FREE_FUNCTION | ON_OWN_METHOD, TAKES_NOTHING, "a Nova function", FLAG(CALLBACK)},
    {"header", ON_IMPORT, TAKES_TEXT, "an `extern` block", "\"stdio.h\"", .apply = apply_header, .repeats = true},
    {"declared", ON_EXTERN_FUNCTION | ON_EXTERN_STATIC, TAKES_NOTHING, "an extern function or static", FLAG(DECLARED)},
    {"ctype", ON_EXTERN_STRUCT, TAKES_TEXT, "an imported struct", "\"name_t\"", .apply = apply_c_name},
    {"cname", ON_EXTERN_FIELD | ON_EXTERN_FUNCTION | ON_EXTERN_STATIC, TAKES_TEXT,
     "an imported field, function or static", "\"name\"", .apply = apply_c_name},
    {"bitfield", ON_EXTERN_FIELD, TAKES_NOTHING, "a field of an imported struct", .apply = apply_bitfield},
    {"lang", ON_ITEM & ~(ON_EXTERN_BLOCK | ON_FIELD | ON_EXTERN_FIELD | ON_VARIANT), TAKES_TEXT, "an item", "\"name\"",
     .apply = apply_lang, .audience = FOR_LIBRARY},
    {"intrinsic", ON_NOVA_FUNCTION, TAKES_TEXT, "a function", "\"name\"", .apply = apply_intrinsic,
     .audience = FOR_LIBRARY},
    {"runtime", ON_IMPORT, TAKES_TEXT, "an `extern` block", "\"part\"", .apply = apply_runtime,
     .audience = FOR_LIBRARY},
    {"fallback", ON_IMPL, TAKES_NOTHING, "an impl", FLAG(FALLBACK), .audience = FOR_LIBRARY},
};
_Static_assert(COUNT_OF(attributes) <= 64, "a bit for each attribute");

void attributes_list(Arena *arena, StringVec *names) {
    for (size_t i = 0; i < COUNT_OF(attributes); i++)
        if (attributes[i].audience != FOR_LIBRARY) VEC_PUSH(arena, names, attributes[i].name);
}

void attributes_init(Worker *worker) {
    for (size_t i = 0; i < COUNT_OF(attributes); i++)
        map_put(worker->keep, &tables_of(worker)->attributes, symbol_of(worker, attributes[i].name), &attributes[i]);
}

static bool arguments_fit(const AstAttribute *ast, Takes takes) {
    uint32_t count = ast->args.len;
    bool words = true;
    for (uint32_t i = 0; i < count; i++) words &= attribute_word(ast->args.at[i]) != NULL;
    bool is_text = count == 1 && ast->args.at[0]->kind == AST_EXPR_STRING;
    switch (takes) {
    case TAKES_NOTHING: return count == 0;
    case TAKES_WORD: return words && count == 1;
    case TAKES_WORDS: return words && count > 0;
    case TAKES_ANY_WORDS: return words && ast->has_parentheses;
    case TAKES_TEXT: return is_text;
    case TAKES_ANY_TEXT: return is_text || count == 0;
    case TAKES_NUMBER: return count == 1 && ast->args.at[0]->kind == AST_EXPR_INTEGER;
    }
    UNREACHABLE();
}

static void report_unknown(const Application *it) {
    Suggestion suggestion = {.wanted = symbol_str(it->ast->name.symbol)};
    for (size_t i = 0; i < COUNT_OF(attributes); i++)
        if (attributes[i].audience != FOR_LIBRARY) suggestion_offer(&suggestion, str_from(attributes[i].name));
    diag_suggest(diag_report(it->worker->diags, DIAG_BAD_ATTRIBUTE, it->ast->span, "unknown attribute `@%s`",
                             it->ast->name.symbol->text),
                 it->ast->name.span, &suggestion);
}

// Why the attribute cannot stand here as written, or NULL.
static const char *find_objection(const Application *it, const Attribute *attribute, Site site, bool is_repeated) {
    Arena *scratch = it->worker->scratch;
    if (attribute->audience == FOR_LIBRARY && !it->file->package->is_library) return "is only for the library";
    if (!(attribute->sites & site)) return arena_printf(scratch, "belongs on %s", attribute->where);
    if (is_repeated && !attribute->repeats) return "is given twice";
    if (!arguments_fit(it->ast, attribute->takes))
        return attribute->example
                   ? arena_printf(scratch, "is written like `@%s(%s)`", attribute->name, attribute->example)
                   : "takes no arguments";
    if (attribute->audience == FOR_TRUSTED && !it->file->package->trusted)
        return "needs a trusted package: set `trusted = true` in the manifest, or pass `--trusted`";
    return NULL;
}

static void apply_all(Application *it, AstAttributes list, Site site) {
    uint64_t seen = 0;
    for (uint32_t i = 0; i < list.len; i++) {
        it->ast = &list.at[i];
        const Attribute *attribute = map_get(&tables_of(it->worker)->attributes, it->ast->name.symbol);
        if (!attribute) {
            report_unknown(it);
            continue;
        }
        uint64_t bit = (uint64_t)1 << (attribute - attributes);
        const char *objection = find_objection(it, attribute, site, seen & bit);
        seen |= bit;
        if (objection)
            diag_report(it->worker->diags, DIAG_BAD_ATTRIBUTE, it->ast->span, "`@%s` %s", attribute->name, objection);
        else if ((!attribute->apply || attribute->apply(it)) && it->decl)
            it->decl->flags |= attribute->flag;
    }
}

static Site function_site(const Decl *decl) {
    if (DECL_IS(decl, EXTERN)) return ON_EXTERN_FUNCTION;
    if (DECL_IS(decl, DROP_BLOCK)) return ON_DROP;
    if (!decl->parent) return ON_FREE_FUNCTION;
    if (decl->parent->kind == DECL_IMPL) return is_in_interface_impl(decl) ? ON_IMPLEMENTATION : ON_IMPL_METHOD;
    return decl->parent->kind == DECL_INTERFACE ? ON_INTERFACE_METHOD : ON_STRUCT_METHOD;
}

static Site site_of(const Decl *decl) {
    switch (decl->kind) {
    case DECL_STRUCT: return DECL_IS(decl, EXTERN) ? ON_EXTERN_STRUCT : ON_STRUCT;
    case DECL_ENUM: return ON_ENUM;
    case DECL_INTERFACE: return ON_INTERFACE;
    case DECL_IMPL: return ON_IMPL;
    case DECL_CONST: return decl->parent ? ON_MEMBER_CONST : ON_CONST;
    case DECL_STATIC: return DECL_IS(decl, EXTERN) ? ON_EXTERN_STATIC : ON_STATIC;
    case DECL_ALIAS: return ON_ALIAS;
    default: return function_site(decl);
    }
}

void attributes_apply(Worker *worker, Decl *decl, const AstItem *extern_block) {
    Application it = {.worker = worker, .file = decl->file, .decl = decl};
    if (extern_block) {
        // The block's own mistakes are already reported.
        uint32_t reported = worker->diags->list.len;
        apply_all(&it, extern_block->attributes, ON_EXTERN_BLOCK);
        diags_truncate(worker->diags, reported);
        decl->c.name = decl->kind == DECL_STRUCT
                           ? symbol_of(worker, arena_printf(worker->scratch, "struct %s", decl->name->text))
                           : decl->name;
        if (decl->kind == DECL_FUNCTION) decl->function.effects = EFFECTS_ALL;
    }
    apply_all(&it, decl->ast->attributes, site_of(decl));
}

void attributes_check_block(Worker *worker, const File *file, const AstItem *extern_block) {
    apply_all(&(Application){.worker = worker, .file = file}, extern_block->attributes, ON_EXTERN_BLOCK);
}

void attributes_apply_to_field(Worker *worker, const Decl *adt, Field *field) {
    apply_all(&(Application){.worker = worker, .file = adt->file, .field = field}, field->ast->attributes,
              DECL_IS(adt, EXTERN) ? ON_EXTERN_FIELD : ON_FIELD);
}

void attributes_check_variant(Worker *worker, const Decl *adt, const AstItem *variant) {
    apply_all(&(Application){.worker = worker, .file = adt->file}, variant->attributes, ON_VARIANT);
}

void attributes_apply_to_param(Worker *worker, const Decl *function, const AstParam *ast, Param *param) {
    apply_all(&(Application){.worker = worker, .file = function->file}, ast->attributes, ON_PARAMETER);
    param->in_place = ast_find_attribute(ast->attributes, "inPlace");
    const AstAttribute *label = ast_find_attribute(ast->attributes, "label");
    const Type *type = param->type.type;
    param->is_label =
        label && type->kind == TYPE_POINTER && !type_is_mut(type) && type->args.at[0]->kind == TYPE_C_CHAR;
    if (label && !param->is_label && type->kind != TYPE_ERROR)
        diag_report(worker->diags, DIAG_BAD_ATTRIBUTE, label->span, "`@label` is for a parameter of type `*CChar`");
}

Effects attributes_of_function_type(Worker *worker, const File *file, AstAttributes list) {
    Application it = {.worker = worker, .file = file, .effects = EFFECTS_ALL};
    apply_all(&it, list, ON_FUNCTION_TYPE);
    return it.effects;
}

void attribute_visit_words(Worker *worker, Decl *decl, const AstItem *item, const char *name, WordVisitor *visit) {
    for (uint32_t i = 0; i < item->attributes.len; i++) {
        const AstAttribute *attribute = &item->attributes.at[i];
        if (!symbol_is(attribute->name.symbol, name) || !arguments_fit(attribute, TAKES_WORDS)) continue;
        for (uint32_t k = 0; k < attribute->args.len; k++) visit(worker, decl, attribute->args.at[k]);
    }
}
