// C names. They depend only on declarations, so editing a body renames nothing.
//
// A top-level name is a prefix and the Nova name. Where that alone could mean two things (type arguments, impls, other
// packages), `__` and a hash follow. A hash begins with a digit, so it is never a member's name.
#include "cgen/generator.h"

enum { READABLE_LIMIT = 56 };

static const char c_keywords[] =
    "alignas alignof asm auto bool break case char const constexpr continue default do double else enum extern false "
    "float for goto if inline int long nullptr register restrict return short signed sizeof static static_assert "
    "struct switch thread_local true typedef typeof typeof_unqual union unsigned void volatile while "
    "linux unix i386 mips sparc sun offsetof unreachable NULL";
static const char c_globals[] =
    "main memcpy memmove memset memcmp nova_panic nova_panic_reason sqrt fmod sin cos tan asin acos atan "
    "atan2 sincos tanh exp log log2 log10 cbrt pow hypot bcmp strlen";

static void reserve_words(Cgen *cgen, Worker *worker, const char *words) {
    for (Str rest = str_from(words); rest.len;)
        map_put(worker->keep, &cgen->reserved, symbol_intern(worker->program->symbols, str_split(&rest, ' ')), words);
}

bool is_c_keyword(const Cgen *cgen, Symbol name) { return map_get(&cgen->reserved, name) == c_keywords; }

static void reserve_decl(Cgen *cgen, Worker *worker, const Decl *decl) {
    bool is_users = !decl->file->package->is_library;
    if (!decl->name || !(DECL_IS(decl, EXTERN) || DECL_IS(decl, EXPORT) || DECL_IS(decl, REPR))) return;
    Symbol name = is_users && decl->c.name ? decl->c.name : decl->name;
    if (is_users && DECL_IS(decl, EXPORT)) VEC_PUSH(worker->keep, &cgen->exports, decl);
    if (is_c_keyword(cgen, name)) return;
    const void *earlier = map_get(&cgen->reserved, name);
    if (earlier && earlier != c_globals && !decl_is_adt(decl)) map_put(worker->keep, &cgen->repeated, name, decl);
    if (decl->kind != DECL_STRUCT) map_put(worker->keep, &cgen->reserved, name, decl);
    if (is_users && DECL_IS(decl, REPR) && !decl->generics.params.len && !map_get(&cgen->tags, decl->name))
        map_put(worker->keep, &cgen->tags, decl->name, decl);
    for (uint32_t i = 0; is_users && i < decl->c.headers.len; i++) {
        Symbol header = decl->c.headers.at[i];
        uint32_t known = 0;
        while (known < cgen->headers.len && cgen->headers.at[known] != header) known++;
        if (known == cgen->headers.len) VEC_PUSH(worker->keep, &cgen->headers, header);
    }
}

static bool is_lower(char c) { return c >= 'a' && c <= 'z'; }
static bool is_alphanumeric(char c) { return is_lower(c) || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9'); }

// Free of the underscores that separate the parts of a C name.
static bool is_simple(Symbol name) {
    return name->text[0] != '_' && name->text[name->len - 1] != '_' && !strstr(name->text, "__");
}

// As the standard headers' macros and types are spelled: `SIZE_MAX`, `size_t`.
static bool looks_standard(Symbol name) {
    if (str_ends_with(symbol_str(name), STR("_t"))) return true;
    return !is_lower(name->text[0]) && strchr(name->text, '_');
}

const char *name_of_local(Writer *w, Symbol name) {
    const char *text = name->text;
    if (!is_simple(name) || !strncmp(text, "nv", 2) || !strncmp(text, "NV", 2) || !strncmp(text, "NOVA", 4))
        return format(w, "nvl_%s_", text);
    bool is_taken = w->cgen->sees_macros || map_get(&w->cgen->reserved, name) || looks_standard(name);
    return is_taken ? format(w, "%s_", text) : text;
}

// Appends the letters and digits of `words`, with one underscore for each run of anything else.
static void add_words(Text *name, Str words) {
    bool is_apart = true;
    for (size_t i = 0; i < words.len && name->len <= READABLE_LIMIT; i++) {
        if (is_alphanumeric(words.at[i])) {
            if (is_apart) text_char(name, '_');
            text_char(name, words.at[i]);
        }
        is_apart = !is_alphanumeric(words.at[i]);
    }
}

static Text path_stem(const SourceFile *source) {
    const char *slash = strrchr(source->path, '/');
    Str rest = str_from(slash ? slash + 1 : source->path);
    Text name = {0};
    text_puts(&name, "nvp");
    add_words(&name, str_split(&rest, '.'));
    return name;
}

static void reserve_file(Cgen *cgen, Worker *worker, const File *file) {
    for (uint32_t i = 0; i < file->decls.len; i++) reserve_decl(cgen, worker, file->decls.at[i]);
    if (file->package->is_library || file->origin) return;
    Text stem = path_stem(file->source);
    uint64_t hash = str_hash(text_str(&stem));
    if (!map_get_u64(&cgen->stems, hash)) map_put_u64(worker->keep, &cgen->stems, hash, file->source);
    text_free(&stem);
}

void names_reserve(Cgen *cgen, Worker *worker) {
    const Program *program = worker->program;
    reserve_words(cgen, worker, c_keywords);
    reserve_words(cgen, worker, c_globals);
    for (uint32_t p = program->packages.len; p-- > 0;) {
        const Package *package = program->packages.at[p];
        for (uint32_t i = 0; i < package->files.len; i++) reserve_file(cgen, worker, package->files.at[i]);
    }
    cgen->sees_macros = cgen->headers.len || program->options.kernel;
}

static void add_type(Text *name, const Type *type);

static void add_types(Text *name, TypeList types) {
    for (uint32_t i = 0; i < types.len && name->len <= READABLE_LIMIT; i++) add_type(name, types.at[i]);
}

static void add_decl(Text *name, const Decl *decl) {
    if (decl->parent) add_decl(name, decl->parent);
    if (decl->kind == DECL_IMPL && decl->type.type->kind == TYPE_ADT)
        add_decl(name, decl->type.type->decl);
    else if (decl->kind == DECL_IMPL)
        add_type(name, decl->type.type);
    else
        add_words(name, decl->name                   ? symbol_str(decl->name)
                        : decl->kind == DECL_CLOSURE ? STR("closure")
                                                     : STR("value"));
}

static void add_type(Text *name, const Type *type) {
#define AS_WORD(kind, text) text,
    static const char *const words[TYPE_VALUE + 1] = {
        PRIMITIVE_TYPES(AS_WORD)[TYPE_CHARS] = "StringView",
        [TYPE_ELEMENTS] = "Slice",
        [TYPE_REF] = "ref",
        [TYPE_POINTER] = "ptr",
        [TYPE_ARRAY] = "Array",
        [TYPE_TUPLE] = "Tuple",
        [TYPE_FN] = "fn",
        [TYPE_DYN] = "dyn",
    };
#undef AS_WORD
    if (words[type->kind] && !type_is_view(type)) add_words(name, str_from(words[type->kind]));
    if (type->kind == TYPE_VALUE) text_printf(name, "_%llu", (unsigned long long)type->value);
    if ((type->kind == TYPE_ADT || type->kind == TYPE_DYN || type->kind == TYPE_CLOSURE) && type->decl)
        add_decl(name, type->decl);
    if (type->kind != TYPE_CLOSURE) add_types(name, type->args);
}

// Names that were cut short may be alike in great numbers, so they get more of the hash.
static const char *with_hash(Writer *w, Text *name, uint64_t hash) {
    unsigned letters = name->len > READABLE_LIMIT ? 11 : 6;
    text_puts(name, "__");
    text_char(name, (char)('0' + hash % 10));
    for (hash /= 10; letters-- > 0; hash /= 36) text_char(name, "0123456789abcdefghijklmnopqrstuvwxyz"[hash % 36]);
    return list_finish(w, name);
}

const char *plain_name(Writer *w, const Decl *decl) {
    const Package *root = w->worker->program->root;
    if (!decl->name || !is_simple(decl->name) || decl->generics.params.len || decl->file->package != root) return NULL;
    if (!decl->parent) return map_get(&root->scope, decl->name) == decl ? decl->name->text : NULL;
    const char *owner = decl->parent->kind == DECL_STRUCT ? plain_name(w, decl->parent) : NULL;
    return owner ? format(w, "%s__%s", owner, decl->name->text) : NULL;
}

const char *name_of_type(Writer *w, const Type *type) {
    const Decl *decl = type->kind == TYPE_ADT ? type->decl : NULL;
    if (decl && map_get(&w->cgen->tags, decl->name) == decl) return decl->name->text;
    const char *plain = decl ? plain_name(w, decl) : NULL;
    if (plain) return format(w, "nvt_%s", plain);
    Text name = {0};
    text_puts(&name, "nvt");
    add_type(&name, type);
    return with_hash(w, &name, type->hash);
}

static const char *name_of_instance(Writer *w, const char *prefix, const Instance *instance) {
    static const char *const glue_words[] = {
        [INSTANCE_VIRTUAL] = "virtual",       [INSTANCE_TABLE] = "table",
        [INSTANCE_DROP] = "destroy",          [INSTANCE_FREE] = "free",
        [INSTANCE_DROP_UNPLACED] = "abandon", [INSTANCE_PLACED] = "placed",
        [INSTANCE_TRACE] = "trace",           [INSTANCE_CALL] = "call",
    };
    const Decl *decl = instance->item.decl;
    const char *plain = decl ? plain_name(w, decl) : NULL;
    if (plain) return format(w, "%s_%s", prefix, plain);
    Text name = {0};
    text_puts(&name, prefix);
    if (decl) {
        add_decl(&name, decl);
        add_types(&name, instance->item.args);
    } else {
        add_words(&name, str_from(glue_words[instance->kind]));
        add_type(&name, instance->type);
    }
    return with_hash(w, &name, instance->hash);
}

static const char *name_of_path(Writer *w, const SourceFile *source) {
    Text name = path_stem(source);
    bool is_first = map_get_u64(&w->cgen->stems, str_hash(text_str(&name))) == source;
    return is_first ? list_finish(w, &name) : with_hash(w, &name, str_hash(str_from(source->path)));
}

bool is_renamed(const Cgen *cgen, const Decl *decl) {
    return !decl->c.headers.len && !decl->c.runtime && !DECL_IS(decl, DECLARED) &&
           map_get(&cgen->repeated, decl->c.name ? decl->c.name : decl->name);
}

static const char *own_name(Writer *w, const Entity *entity) {
    if (entity->kind == ENTITY_EXTERN && is_renamed(w->cgen, entity->instance->item.decl))
        return name_of_instance(w, "nvx", entity->instance);
    if (entity->kind == ENTITY_MAIN) return "main";
    if (entity->linkage == LINK_EXPORT || entity->kind == ENTITY_EXTERN) return c_symbol(entity->instance->item.decl);
    switch (entity->kind) {
    case ENTITY_PATH: return name_of_path(w, entity->source);
    case ENTITY_OBJECT: return arena_printf(w->worker->scratch, "nvo_%016llx", (unsigned long long)entity->key);
    case ENTITY_CHECK: return format(w, "nvk_%s", name_of_type(w, entity->type));
    case ENTITY_DATA:
    case ENTITY_TABLE: return name_of_instance(w, "nvd", entity->instance);
    case ENTITY_FUNCTION: return name_of_instance(w, "nvf", entity->instance);
    case ENTITY_POINTEE: return name_of_instance(w, "nva", entity->instance);
    case ENTITY_SLOT: return name_of_instance(w, "nvs", entity->instance);
    case ENTITY_C_ENTRY: return name_of_instance(w, "nvc", entity->instance);
    case ENTITY_TEST: return name_of_instance(w, "nvr", entity->instance);
    default: return NULL;
    }
}

const char *name_of_entity(Writer *w, const Entity *entity) {
    const char *name = own_name(w, entity), *program = w->cgen->setup->program_name;
    if (!program || (entity->linkage != LINK_SHARED && entity->linkage != LINK_WEAK)) return name;
    Text prefix = {0};
    add_words(&prefix, str_from(program));
    return format(w, "nv%s_%s", list_finish(w, &prefix), name);
}
