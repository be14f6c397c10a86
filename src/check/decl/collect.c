// Collection: a Decl for every item that `@when` keeps. No name is looked up yet.
#include "check/decl/internal.h"

static void condition_set(Worker *worker, const char *name, bool holds) {
    if (holds) map_put(worker->keep, &tables_of(worker)->conditions, symbol_of(worker, name), name);
}

void collect_conditions(Worker *worker) {
    const Options *options = &worker->program->options;
    condition_set(worker, options->freestanding ? "freestanding" : "hosted", true);
    condition_set(worker, options->target.architecture, options->target.architecture);
    condition_set(worker, options->target.system, options->target.system);
    condition_set(worker, "debug", options->debug);
    condition_set(worker, "float", !options->no_float);
    condition_set(worker, "pointer64", options->target.pointer_bits == 64);
    condition_set(worker, "kernel", options->kernel);
    if (options->kernel) condition_set(worker, arena_printf(worker->keep, "kernel_%s", options->kernel), true);
    for (uint32_t i = 0; i < options->defines.len; i++) condition_set(worker, options->defines.at[i], true);
}

// Outside `novac test`, a test is still checked where it can be, and never built.
static bool keeps_tests(const Options *options) {
    return options->testing || !(options->freestanding || options->needs_main);
}

// The attribute that removes the item, or NULL. A malformed one removes nothing, and is reported with the others.
static const AstAttribute *find_removal(const Worker *worker, const AstItem *item) {
    for (uint32_t i = 0; i < item->attributes.len; i++) {
        const AstAttribute *attribute = &item->attributes.at[i];
        Symbol name = attribute->name.symbol;
        if (item->kind == AST_ITEM_FUNCTION && symbol_is(name, "test") && !keeps_tests(&worker->program->options))
            return attribute;
        Symbol condition = attribute->args.len == 1 ? attribute_word(attribute->args.at[0]) : NULL;
        if (condition && symbol_is(name, map_get(&tables_of(worker)->conditions, condition) ? "unless" : "when"))
            return attribute;
    }
    return NULL;
}

const char *decl_kind_name(const Decl *decl) {
    static const char *const names[] = {
        [DECL_FUNCTION] = "a function", [DECL_CLOSURE] = "a closure",      [DECL_STRUCT] = "a struct",
        [DECL_ENUM] = "an enum",        [DECL_INTERFACE] = "an interface", [DECL_IMPL] = "an impl",
        [DECL_CONST] = "a constant",    [DECL_STATIC] = "a static",        [DECL_ALIAS] = "an alias",
    };
    return names[decl->kind];
}

static DeclKind kind_of(const AstItem *item) {
    switch (item->kind) {
    case AST_ITEM_STRUCT: return DECL_STRUCT;
    case AST_ITEM_ENUM: return DECL_ENUM;
    case AST_ITEM_INTERFACE: return DECL_INTERFACE;
    case AST_ITEM_IMPL: return DECL_IMPL;
    case AST_ITEM_CONST: return DECL_CONST;
    case AST_ITEM_STATIC: return DECL_STATIC;
    case AST_ITEM_ALIAS: return DECL_ALIAS;
    default: return DECL_FUNCTION;
    }
}

// The methods of an interface, and of its impls, are as visible as the interface.
static Access access_of(const Decl *decl) {
    if (is_in_interface_impl(decl)) return ACCESS_PUBLIC;
    if (decl->parent && decl->parent->kind == DECL_INTERFACE) return decl->parent->access;
    return ast_access(decl->ast);
}

static uint64_t flags_of(const Worker *worker, const Decl *decl) {
    const AstItem *item = decl->ast;
    uint64_t flags = (item->is_unsafe ? DECL_FLAG(UNSAFE) : 0) | (item->is_opaque ? DECL_FLAG(OPAQUE) : 0);
    if (decl->file->origin) flags |= DECL_FLAG(DERIVED);
    if (decl->kind == DECL_STATIC && item->variable.is_mut) flags |= DECL_FLAG(MUTABLE);
    if (decl->kind != DECL_FUNCTION) return flags;
    if (item->function.receiver != AST_RECEIVER_NONE) flags |= DECL_FLAG(HAS_RECEIVER);
    if (item->function.body.kind != AST_BODY_NONE) flags |= DECL_FLAG(HAS_BODY);
    if (item->function.is_variadic) flags |= DECL_FLAG(VARIADIC);
    if (item->kind == AST_ITEM_DROP) flags |= DECL_FLAG(DROP_BLOCK);
    if (!needs_validation(worker, decl) || ast_has_safety_line(decl->file->source, item))
        flags |= DECL_FLAG(HAS_SAFETY_LINE);
    return flags;
}

// Private items of different files may share a name, and so may a kernel item and a hosted one.
static uint64_t hash_of(const Decl *decl) {
    const File *file = decl->file;
    uint64_t hash = decl->parent ? decl->parent->hash : hash_mix(file->package->name->hash, file->is_kernel);
    if (!decl->parent && (!decl->name || decl->access == ACCESS_PRIVATE))
        hash = hash_mix(hash, str_hash(str_from(file->source->path)));
    return hash_mix(hash, decl->name ? decl->name->hash : decl->ordinal);
}

static Decl *decl_create(Worker *worker, File *file, const Decl *parent, const AstItem *item) {
    Declarations *tables = tables_of(worker);
    Decl *decl = ARENA_NEW(worker->keep, Decl);
    decl->kind = kind_of(item);
    decl->name = item->name.symbol;
    decl->span = item->name.span;
    decl->file = file;
    decl->parent = parent;
    decl->ast = item;
    decl->ordinal = decl->name ? 0 : file->decls.len;
    decl->access = access_of(decl);
    decl->flags = flags_of(worker, decl);
    decl->hash = hash_of(decl);
    decl->type.type = error_type(worker);
    if (decl->kind == DECL_FUNCTION) decl->function.result.type = error_type(worker);
    if (decl->kind == DECL_CONST || decl->kind == DECL_STATIC) decl->initialiser = item->variable.value;
    for (uint32_t i = 0; i < item->generics.len; i++)
        decl->region_count += item->generics.at[i].kind == AST_GENERIC_REGION;
    VEC_PUSH(worker->keep, &file->decls, decl);
    VEC_PUSH(worker->keep, &tables->all, decl);
    if (decl->kind == DECL_IMPL) VEC_PUSH(worker->keep, &tables->impls, decl);
    return decl;
}

static void set_special_member(Worker *worker, const Decl **slot, const Decl *member, const char *what) {
    if (!*slot) {
        *slot = member;
        return;
    }
    Diag *diag = diag_report(worker->diags, DIAG_DUPLICATE_MEMBER, member->span, "`%s` has more than one %s",
                             member->parent->name->text, what);
    diag_label(diag, (*slot)->span, "the first is here");
}

static void collect_member(Worker *worker, Decl *owner, const AstItem *item) {
    if (DECL_IS(owner, EXTERN)) {
        diag_note(diag_report(worker->diags, DIAG_EXPECTED_MEMBER, item->name.span,
                              "an imported struct declares only fields"),
                  "its methods go in an `impl` block");
        return;
    }
    Decl *member = collect_item(worker, owner->file, owner, item);
    VEC_PUSH(worker->keep, &owner->members, member);
    if (DECL_IS(member, DROP_BLOCK)) set_special_member(worker, &owner->adt.drop, member, "`drop` block");
    if (DECL_IS(member, PLACED)) set_special_member(worker, &owner->adt.placed, member, "`@placed` method");
}

static void collect_members(Worker *worker, Decl *decl) {
    VEC(AstItem *) parts = {0};
    for (uint32_t i = 0; i < decl->ast->members.len; i++) {
        AstItem *item = decl->ast->members.at[i];
        if (find_removal(worker, item)) continue;
        if (item->kind == AST_ITEM_FIELD || item->kind == AST_ITEM_VARIANT)
            VEC_PUSH(worker->scratch, &parts, item);
        else
            collect_member(worker, decl, item);
    }
    if (decl->kind == DECL_STRUCT || decl->kind == DECL_INTERFACE) members_file(worker, (uintptr_t)decl, decl);
    if (!decl_is_adt(decl)) return;
    adt_collect_parts(worker, decl, (AstItems){parts.at, parts.len});
    derive_collect(worker, decl);
}

static Decl *collect_in(Worker *worker, File *file, const Decl *parent, const AstItem *item, const AstItem *block) {
    Decl *decl = decl_create(worker, file, parent, item);
    if (block) decl->flags |= DECL_FLAG(EXTERN);
    if (block && item->visibility == AST_VISIBILITY_DEFAULT) {
        decl->access = ast_access(block);
        decl->hash = hash_of(decl);
    }
    attributes_apply(worker, decl, block);
    if (!parent && decl->name) names_declare(worker, decl);
    collect_members(worker, decl);
    return decl;
}

Decl *collect_item(Worker *worker, File *file, const Decl *parent, const AstItem *item) {
    return collect_in(worker, file, parent, item, NULL);
}

// Remembers a public library item that only the hosted profile has, so that naming it gets a clear error.
static void note_absent(Worker *worker, const File *file, const AstItem *item, const AstAttribute *removal) {
    bool is_hosted = file->unavailable || (removal->args.len == 1 && symbol_is(removal->name.symbol, "when") &&
                                           symbol_is(attribute_word(removal->args.at[0]), "hosted"));
    if (!file->package->is_library || !is_hosted) return;
    if (item->visibility == AST_VISIBILITY_PUBLIC && item->name.symbol)
        map_put(worker->keep, &tables_of(worker)->hosted_only, item->name.symbol, item);
    // Such impls are how the hosted library adds to the floats.
    bool adds_to_built_in = item->kind == AST_ITEM_IMPL && item->impl.type->kind == AST_TYPE_NAMED &&
                            !item->impl.interface &&
                            !map_get(&tables_of(worker)->hosted_only, item->impl.type->named.name.symbol);
    for (uint32_t i = 0; adds_to_built_in && i < item->members.len; i++)
        map_put(worker->keep, &tables_of(worker)->hosted_members, item->members.at[i]->name.symbol, item);
}

static void collect_items(Worker *worker, File *file, AstItems items, const AstItem *block) {
    for (uint32_t i = 0; i < items.len; i++) {
        const AstItem *item = items.at[i];
        const AstAttribute *removal = find_removal(worker, item);
        if (removal || file->unavailable) {
            note_absent(worker, file, item, removal);
        } else if (item->kind == AST_ITEM_EXTERN) {
            attributes_check_block(worker, file, item);
            collect_items(worker, file, item->members, item);
        } else {
            ArenaMark mark = arena_mark(worker->scratch);
            collect_in(worker, file, NULL, item, block);
            arena_rewind(worker->scratch, mark);
        }
    }
}

void collect_file(Worker *worker, File *file) { collect_items(worker, file, file->ast->items, NULL); }
