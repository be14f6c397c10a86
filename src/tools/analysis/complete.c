#include "tools/analysis/complete.h"
#include "check/resolve.h"
#include "syntax/lexer.h"

#include <ctype.h>

enum { CANDIDATE_LIMIT = 300, READ_THROUGH_LIMIT = 16 };

typedef struct {
    Arena *arena;
    const Analysis *analysis;
    const File *file;
    const Repair *repair;
    Str typed;
    Scope scope;
    Map offered; // by Symbol
    Candidates result;
} Completer;

bool name_holds_letters(const char *name, Str typed) {
    size_t found = 0;
    for (; *name && found < typed.len; name++)
        found += tolower((unsigned char)*name) == tolower((unsigned char)typed.at[found]);
    return found == typed.len;
}

static bool matches(Str typed, const char *name) {
    return !typed.len ||
           (tolower((unsigned char)*name) == tolower((unsigned char)*typed.at) && name_holds_letters(name, typed));
}

static bool is_wanted(const Completer *c, Symbol name) {
    return name && !c->result.is_cut && matches(c->typed, name->text) && !map_get(&c->offered, name) &&
           !symbol_is(name, REPAIR_PLACEHOLDER);
}

static void offer(Completer *c, Symbol name, Mention meaning) {
    if (!is_wanted(c, name)) return;
    map_put(c->arena, &c->offered, name, name);
    VEC_PUSH(c->arena, &c->result.list, (Candidate){name->text, meaning});
    c->result.is_cut = c->result.list.len == CANDIDATE_LIMIT;
}

static Symbol intern(const Completer *c, Str text) { return symbol_intern(c->scope.worker->program->symbols, text); }

static void offer_words(Completer *c, Str words) {
    while (words.len) offer(c, intern(c, str_split(&words, ' ')), (Mention){0});
}

static void offer_item(Completer *c, const Decl *decl) {
    offer(c, decl->name, (Mention){MENTION_ITEM, .definition = decl->span, .decl = decl});
}

// Calls `visit` with each declaration of the packages from the last to the first, so the user's own come first.
static void visit_decls(Completer *c, void (*visit)(Completer *c, const Decl *decl, const void *context),
                        const void *context) {
    const Program *program = c->scope.worker->program;
    for (uint32_t p = program->packages.len; p-- > 0;)
        for (uint32_t f = 0; f < program->packages.at[p]->files.len; f++) {
            const File *file = program->packages.at[p]->files.at[f];
            for (uint32_t i = 0; !file->unavailable && i < file->decls.len; i++)
                if (is_wanted(c, file->decls.at[i]->name)) visit(c, file->decls.at[i], context);
        }
}

// Members.

typedef struct {
    const Type *type;
    bool has_value;
    Map *tried; // by Symbol
} Receiver;

static void visit_member(Completer *c, const Decl *decl, const void *context) {
    const Receiver *receiver = context;
    if (!decl->parent || DECL_IS(decl, DROP_BLOCK) || map_get(receiver->tried, decl->name)) return;
    map_put(c->arena, receiver->tried, decl->name, decl);
    Member member = member_find(&c->scope, receiver->type, decl->name);
    if (member.kind == MEMBER_FOUND && DECL_IS(member.item.decl, HAS_RECEIVER) == receiver->has_value)
        offer_item(c, member.item.decl);
}

static void offer_fields(Completer *c, const Type *type) {
    if (type->kind != TYPE_ADT || type->decl->kind != DECL_STRUCT || !type->decl->adt.variants.len) return;
    const Variant *variant = &type->decl->adt.variants.at[0];
    for (uint32_t i = 0; i < variant->fields.len; i++) {
        const Field *field = &variant->fields.at[i];
        if (access_allows(&c->scope, type->decl, field->access))
            offer(c, field->name,
                  (Mention){MENTION_FIELD, .definition = field->span, type->decl,
                            type_field(c->scope.worker, type, 0, i)});
    }
}

// The type whose members a value of `type` has after its own, or NULL.
static const Type *read_through(Completer *c, const Type *type) {
    Program *program = c->scope.worker->program;
    if (type->kind == TYPE_ARRAY) return type_slice(program, type->args.at[0], true);
    if (type_is_view(type)) return type_is_mut(type) ? type_ref(program, type->args.at[0], false) : NULL;
    if (type->kind == TYPE_POINTER) return type_is_mut(type) ? type_pointer(program, type->args.at[0], false) : NULL;
    if (type->kind == TYPE_REF) return type->args.at[0];
    const Type *contents = type_owned(c->scope.worker, type);
    if (contents) return contents;
    ItemRef accessor = accessor_find(&c->scope, type, ACCESSOR_DEREF, false);
    if (!accessor.decl) accessor = accessor_find(&c->scope, type, ACCESSOR_VIEW, true);
    if (!accessor.decl) accessor = accessor_find(&c->scope, type, ACCESSOR_VIEW, false);
    return accessor.decl ? type_substitute(program, accessor.decl->function.result.type, accessor.args) : NULL;
}

static void offer_value_members(Completer *c, const Type *type) {
    if (type_is_sequence(type)) type = type_ref(c->scope.worker->program, type, type->kind != TYPE_CHARS);
    for (uint32_t step = 0; type && !(type->contains & TYPE_HAS_ERROR) && step < READ_THROUGH_LIMIT; step++) {
        offer_fields(c, type);
        if (type->kind != TYPE_REF || type_is_view(type))
            visit_decls(c, visit_member, &(Receiver){type, true, &(Map){0}});
        type = read_through(c, type);
    }
}

static void offer_type_members(Completer *c, const Type *type) {
    bool is_enum = type->kind == TYPE_ADT && type->decl->kind == DECL_ENUM;
    for (uint32_t i = 0; is_enum && i < type->decl->adt.variants.len; i++) {
        const Variant *variant = &type->decl->adt.variants.at[i];
        offer(c, variant->name, (Mention){MENTION_VARIANT, .definition = variant->span, .decl = type->decl});
    }
    if (!(type->contains & TYPE_HAS_ERROR)) visit_decls(c, visit_member, &(Receiver){type, false, &(Map){0}});
}

// Names.

static void visit_in_package(Completer *c, const Decl *decl, const void *package) {
    if (!decl->parent && decl->file->package == package && decl->access == ACCESS_PUBLIC) offer_item(c, decl);
}

static void visit_in_scope(Completer *c, const Decl *decl, const void *context) {
    (void)context;
    if (decl->parent) return;
    Name name = name_find(&c->scope, decl->name);
    if (name.kind == NAME_ITEM) offer_item(c, name.decl);
}

#define AS_WORD(name, spelling) spelling " "

static void offer_names_in_scope(Completer *c) {
    const Generics *generics = &c->scope.decl->generics;
    for (uint32_t i = 0; i < generics->params.len; i++)
        offer(c, generics->params.at[i]->name,
              (Mention){MENTION_GENERIC, .definition = generics->params.at[i]->span, c->scope.decl});
    for (uint32_t i = 0; i < generics->regions.len; i++)
        offer(c, generics->regions.at[i].name,
              (Mention){MENTION_GENERIC, .definition = generics->regions.at[i].span, c->scope.decl});
    const Package *package = c->file->package;
    for (uint32_t i = 0; i < package->dependencies.len; i++) offer(c, package->dependencies.at[i].name, (Mention){0});
    Str keywords = STR(KEYWORDS(AS_WORD));
    offer_words(c, str_slice(keywords, 0, str_find(keywords, STR("class"))));
    offer_words(c, STR(PRIMITIVE_TYPES(AS_WORD) "StringView Slice SliceMut Some Ok Err dyn region stack"));
    visit_decls(c, visit_in_scope, NULL);
}

static void complete_task(Worker *worker, void *context, uint32_t index) {
    (void)index;
    Completer *c = context;
    if (c->repair->declares_name) return;
    uint32_t position = c->file->source->base + c->repair->name_start;
    const Decl *decl = file_decl_at(c->file, position);
    c->scope = (Scope){.worker = worker, .decl = decl ? decl : &(Decl){.file = (File *)c->file, .state = RESOLVE_DONE}};
    Mentions mentions = analysis_mentions_at(c->analysis, position);
    bool is_label = mentions.len && mentions.at[0].kind == MENTION_FIELD_LABEL;
    for (const Mention *mention = mentions.at; mention && mention < LIST_END(mentions); mention++) {
        if (mention->kind == MENTION_VALUE_MEMBER) offer_value_members(c, mention->type);
        if (mention->kind == MENTION_TYPE_MEMBER) offer_type_members(c, mention->type);
        if (mention->kind == MENTION_FIELD_LABEL) offer_fields(c, mention->type);
        if (mention->kind == MENTION_LOCAL && !is_label)
            offer(c, intern(c, sources_text(worker->program->sources, mention->definition)), *mention);
    }
    Name qualifier =
        c->repair->qualifier.len && !mentions.len ? name_find(&c->scope, intern(c, c->repair->qualifier)) : (Name){0};
    if (qualifier.kind == NAME_PACKAGE) visit_decls(c, visit_in_package, qualifier.package);
    StringVec attributes = {0};
    if (c->repair->follows_at) attributes_list(c->arena, &attributes);
    for (uint32_t i = 0; i < attributes.len; i++) offer_words(c, str_from(attributes.at[i]));
    if (!c->repair->follows_dot && !c->repair->follows_at && !is_label) offer_names_in_scope(c);
}

Candidates complete_name(Arena *arena, const Analysis *analysis, const File *file, const Repair *repair, Str typed) {
    Completer c = {arena, analysis, file, repair, .typed = typed};
    compilation_run(analysis->compilation, 1, complete_task, &c);
    return c.result;
}
