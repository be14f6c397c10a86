// Structs and enums: their parts, the values of variants, and the search for types that contain themselves.
#include "check/decl/internal.h"

enum { PARTS_WITHOUT_MAP = 8 };

uint32_t adt_find_part(const Decl *adt, Symbol name) {
    const AdtInfo *info = &adt->adt;
    const void *part = map_get(&info->parts, name);
    if (adt->kind == DECL_ENUM) {
        for (uint32_t i = 0; !info->parts.cap && i < info->variants.len; i++)
            if (info->variants.at[i].name == name) return i;
        return part ? (uint32_t)((const Variant *)part - info->variants.at) : INDEX_NONE;
    }
    const Variant *only = info->variants.at;
    for (uint32_t i = 0; !info->parts.cap && i < only->fields.len; i++)
        if (only->fields.at[i].name == name) return i;
    return part ? (uint32_t)((const Field *)part - only->fields.at) : INDEX_NONE;
}

Span adt_part_span(const Decl *adt, uint32_t index) {
    return adt->kind == DECL_ENUM ? adt->adt.variants.at[index].span : adt->adt.variants.at[0].fields.at[index].span;
}

static bool require_new_part(Worker *worker, const Decl *adt, AstName name) {
    uint32_t first = adt_find_part(adt, name.symbol);
    if (first == INDEX_NONE) return true;
    diag_label(diag_report(worker->diags, DIAG_DUPLICATE_MEMBER, name.span, "the %s `%s` is declared twice",
                           adt->kind == DECL_ENUM ? "variant" : "field", name.symbol->text),
               adt_part_span(adt, first), "first declared here");
    return false;
}

static void collect_fields(Worker *worker, Decl *adt, AstItems items) {
    VEC_PUSH(worker->keep, &adt->adt.variants, (Variant){.name = adt->name, .span = adt->span, .ast = adt->ast});
    Variant *only = adt->adt.variants.at;
    VEC_RESERVE(worker->keep, &only->fields, items.len);
    for (uint32_t i = 0; i < items.len; i++) {
        const AstItem *item = items.at[i];
        if (!require_new_part(worker, adt, item->name)) continue;
        Field field = {.name = item->name.symbol,
                       .c_name = item->name.symbol,
                       .span = item->name.span,
                       .ast = item,
                       .type.type = error_type(worker),
                       .access = ast_access(item)};
        attributes_apply_to_field(worker, adt, &field);
        VEC_PUSH(worker->keep, &only->fields, field);
        if (items.len > PARTS_WITHOUT_MAP) map_put(worker->keep, &adt->adt.parts, field.name, &VEC_LAST(&only->fields));
    }
}

static void collect_variants(Worker *worker, Decl *adt, AstItems items) {
    AdtInfo *info = &adt->adt;
    VEC_RESERVE(worker->keep, &info->variants, items.len);
    for (uint32_t i = 0; i < items.len; i++) {
        const AstItem *item = items.at[i];
        if (!require_new_part(worker, adt, item->name)) continue;
        attributes_check_variant(worker, adt, item);
        Variant variant = {
            .name = item->name.symbol, .span = item->name.span, .ast = item, .value = info->variants.len};
        for (uint32_t k = 0; k < item->variant.payloads.len; k++)
            VEC_PUSH(worker->keep, &variant.fields,
                     (Field){.span = item->variant.payloads.at[k]->span,
                             .ast = item,
                             .type.type = error_type(worker),
                             .access = ACCESS_PUBLIC});
        VEC_PUSH(worker->keep, &info->variants, variant);
        if (items.len > PARTS_WITHOUT_MAP)
            map_put(worker->keep, &info->parts, variant.name, &VEC_LAST(&info->variants));
    }
    if (items.len == 0)
        diag_note(diag_report(worker->diags, DIAG_EXPECTED_MEMBER, adt->span, "the enum `%s` needs a variant",
                              adt->name->text),
                  "`never` is the type that has no values");
    if (!info->tag)
        info->tag = type_primitive(worker->program, items.len <= 0x100     ? TYPE_U8
                                                    : items.len <= 0x10000 ? TYPE_U16
                                                                           : TYPE_U32);
}

void adt_collect_parts(Worker *worker, Decl *adt, AstItems parts) {
    (adt->kind == DECL_ENUM ? collect_variants : collect_fields)(worker, adt, parts);
}

// Types of fields.

static void report_missing_region(Worker *worker, const Decl *adt, const Type *type, Span span) {
    Diag *diag =
        diag_report(worker->diags, DIAG_FIELD_NEEDS_REGION, span,
                    "`%s` can hold a loan, so `%s` needs a region parameter", shown(worker, type), adt->name->text);
    const char *message = "declare one; a field that names no region uses the first";
    Str after =
        str_slice(adt->file->source->text, adt->span.end - adt->file->source->base, adt->file->source->text.len);
    if (adt->ast->generics.len == 0)
        diag_fix(diag, span_end(adt->span), "<region r>", message);
    else if (after.at[0] == '<')
        diag_fix(diag, (Span){adt->span.end, adt->span.end + 1}, "<region r, ", message);
}

static void read_field(Worker *worker, Decl *adt, Field *field, const AstType *ast) {
    TypeReader reader = reader_for(worker, adt);
    const Type *type = read_type(&reader, ast, 0);
    bool omits = false;
    for (uint32_t i = 0; i < reader.regions.len; i++) omits |= reader.regions.at[i] == REGION_INFERRED;
    if (omits && adt->region_count == 0 && !DECL_IS(adt, EXTERN)) {
        if (!adt->adt.lacks_region) report_missing_region(worker, adt, type, ast->span);
        adt->adt.lacks_region = true;
        return;
    }
    field->type = reader_take(&reader, type, adt->region_count ? 1 : REGION_STATIC);
    if (field->non_null && type->kind != TYPE_POINTER) {
        diag_report(worker->diags, DIAG_BAD_ATTRIBUTE, field->span, "`@nonNull` belongs on a raw pointer");
        field->non_null = false;
    }
}

static void find_owned_field(Worker *worker, Decl *adt) {
    const Variant *only = adt->adt.variants.at;
    for (uint32_t i = 0; i < only->fields.len; i++) {
        const Type *type = only->fields.at[i].type.type;
        if (type->kind != TYPE_POINTER) continue;
        if (type->args.at[0]->kind != TYPE_PARAM) break;
        adt->adt.owner_field = i;
        only->fields.at[i].non_null = true;
        return;
    }
    adt->flags &= ~DECL_FLAG(OWNER);
    diag_report(worker->diags, DIAG_BAD_ATTRIBUTE, ast_find_attribute(adt->ast->attributes, "owner")->span,
                "the first raw pointer of an `@owner` must point at one of its type parameters");
}

static void mark_may_dangle(Worker *worker, Decl *adt, const AstExpr *word) {
    for (uint32_t i = 0; i < adt->generics.params.len; i++) {
        if (adt->generics.params.at[i]->name != word->name.symbol) continue;
        ((GenericParam *)adt->generics.params.at[i])->may_dangle = true;
        return;
    }
    diag_report(worker->diags, DIAG_BAD_ATTRIBUTE, word->span, "`%s` has no type parameter `%s`", adt->name->text,
                word->name.symbol->text);
}

// Values of variants.

static bool read_value(Worker *worker, const Decl *adt, Variant *variant) {
    const AstExpr *written = variant->ast->variant.value;
    const Type *tag = adt->adt.tag;
    if (variant->fields.len > 0) {
        diag_report(worker->diags, DIAG_BAD_ATTRIBUTE, variant->span,
                    "a variant of a `@repr` enum cannot have a payload");
        return false;
    }
    if (written) {
        const Type *value = constant_argument(&(Scope){.worker = worker, .decl = adt}, written, tag);
        if (value->kind == TYPE_PARAM)
            diag_report(worker->diags, DIAG_NOT_CONSTANT, written->span, "a variant's value cannot be a parameter");
        if (value->kind == TYPE_VALUE) variant->value = (int64_t)value->value;
        return value->kind == TYPE_VALUE;
    }
    if (variant == adt->adt.variants.at) return true;
    uint64_t next = (uint64_t)variant[-1].value + 1;
    variant->value = (int64_t)next;
    if ((type_is_signed(tag) && variant[-1].value < 0) ||
        (next != 0 && integer_fits(worker->program, tag, next, false)))
        return true;
    diag_report(worker->diags, DIAG_LITERAL_OUT_OF_RANGE, variant->span, "the value of `%s` does not fit in `%s`",
                variant->name->text, shown(worker, tag));
    return false;
}

static void read_values(Worker *worker, Decl *adt) {
    Map taken = {0};
    for (Variant *variant = adt->adt.variants.at; variant < LIST_END(adt->adt.variants); variant++) {
        if (!read_value(worker, adt, variant)) return;
        const Variant *first = map_get_u64(&taken, (uint64_t)variant->value);
        if (first)
            diag_label(diag_report(worker->diags, DIAG_DUPLICATE_MEMBER, variant->span,
                                   "`%s` has the same value as `%s`", variant->name->text, first->name->text),
                       first->span, "the value is first used here");
        map_put_u64(worker->scratch, &taken, (uint64_t)variant->value, variant);
    }
}

static void refuse_values(Worker *worker, const Decl *adt) {
    for (uint32_t i = 0; i < adt->adt.variants.len && !ast_find_attribute(adt->ast->attributes, "repr"); i++) {
        const AstExpr *value = adt->adt.variants.at[i].ast->variant.value;
        if (!value) continue;
        diag_fix(diag_report(worker->diags, DIAG_BAD_ATTRIBUTE, value->span,
                             "only the variants of a `@repr` enum have values"),
                 span_start(adt->ast->span), "@repr(i32) ", "give the enum an integer type");
        return;
    }
}

void adt_resolve(Worker *worker, Decl *adt) {
    for (uint32_t v = 0; v < adt->adt.variants.len; v++) {
        const Variant *variant = &adt->adt.variants.at[v];
        for (uint32_t f = 0; f < variant->fields.len; f++) {
            Field *field = &variant->fields.at[f];
            read_field(worker, adt, field,
                       adt->kind == DECL_ENUM ? field->ast->variant.payloads.at[f] : field->ast->type);
        }
    }
    if (adt->kind == DECL_ENUM && DECL_IS(adt, REPR)) read_values(worker, adt);
    if (adt->kind == DECL_ENUM && !DECL_IS(adt, REPR)) refuse_values(worker, adt);
    if (DECL_IS(adt, OWNER)) find_owned_field(worker, adt);
    if (!adt->file->package->trusted) return;
    attribute_visit_words(worker, adt, adt->ast, "mayDangle", mark_may_dangle);
    if (adt->adt.drop) attribute_visit_words(worker, adt, adt->adt.drop->ast, "mayDangle", mark_may_dangle);
}

// Completion.

typedef enum { HELD_COMPLETE, HELD_WAITING, HELD_CYCLE, HELD_TOO_DEEP, HELD_REPORTED } Held;

typedef struct {
    Worker *worker;
    Decl *holder;
    const Decl *cycle;
    uint32_t height; // of the types on the way here, since an argument may lie at the bottom of each
    Map seen;
} HeldSearch;

static Held visit_held(HeldSearch *search, const Type *type);

static Held visit_held_adt(HeldSearch *search, const Type *type) {
    Decl *adt = (Decl *)type->decl;
    search->cycle = adt;
    if (adt->adt.is_completing) return HELD_CYCLE;
    // Resolving its fields takes one more level.
    if (!adt->adt.is_complete && tables_of(search->worker)->depth + 1 >= AST_NESTING_LIMIT) return HELD_TOO_DEEP;
    if (!adt->adt.is_complete) search->worker->program->requests.resolve(search->worker, adt);
    if (!adt->adt.is_complete) return HELD_WAITING;
    if (adt->adt.height > AST_NESTING_LIMIT) return HELD_REPORTED;
    uint32_t outer = search->height, height = search->height += adt->adt.height + 1;
    Held held = height > AST_NESTING_LIMIT ? HELD_TOO_DEEP : HELD_COMPLETE;
    if (held == HELD_COMPLETE && height > search->holder->adt.height) search->holder->adt.height = height;
    for (uint32_t i = 0; held == HELD_COMPLETE && i < type->args.len; i++)
        if (adt->generics.params.at[i]->held) held = visit_held(search, type->args.at[i]);
    search->height = outer;
    return held;
}

static Held visit_held(HeldSearch *search, const Type *type) {
    if (type->kind == TYPE_PARAM) ((GenericParam *)type->param)->held = true;
    if (type->kind != TYPE_ADT && type->kind != TYPE_TUPLE && type->kind != TYPE_ARRAY) return HELD_COMPLETE;
    if (map_get(&search->seen, type)) return HELD_COMPLETE;
    Held held = type->kind == TYPE_ADT ? visit_held_adt(search, type) : HELD_COMPLETE;
    for (uint32_t i = 0; type->kind != TYPE_ADT && held == HELD_COMPLETE && i < type->args.len; i++)
        held = visit_held(search, type->args.at[i]);
    if (held == HELD_COMPLETE && type->depth > 1) map_put(search->worker->scratch, &search->seen, type, type);
    return held;
}

static void report_cycle(const HeldSearch *search, const Field *field) {
    const char *name = search->holder->name->text;
    Diag *diag = diag_report(search->worker->diags, DIAG_RECURSIVE_TYPE, field->span,
                             "`%s` contains itself, so it has no size", name);
    if (search->cycle != search->holder)
        diag_label(diag, search->cycle->span, "`%s` holds a `%s` in turn", search->cycle->name->text, name);
    diag_note(diag, "put the value behind a pointer, as in `Box<%s>`", search->cycle->name->text);
}

// A field that closes a cycle gets the error type, so that no later phase goes round it.
static bool complete_field(HeldSearch *search, Field *field) {
    Held held = visit_held(search, field->type.type);
    if (held == HELD_COMPLETE || held == HELD_WAITING) return held == HELD_COMPLETE;
    if (held == HELD_CYCLE)
        report_cycle(search, field);
    else if (held == HELD_TOO_DEEP)
        diag_report(search->worker->diags, DIAG_NESTING_TOO_DEEP, field->span,
                    "types hold each other more than %d levels deep", AST_NESTING_LIMIT);
    if (held != HELD_CYCLE) search->holder->adt.height = AST_NESTING_LIMIT + 1;
    field->type.type = error_type(search->worker);
    return true;
}

void adt_try_complete(Worker *worker, Decl *adt) {
    if (adt->adt.is_complete || adt->adt.is_completing) return;
    ArenaMark mark = arena_mark(worker->scratch);
    HeldSearch search = {.worker = worker, .holder = adt};
    bool is_complete = adt->adt.is_completing = true;
    tables_of(worker)->depth++;
    for (uint32_t v = 0; is_complete && v < adt->adt.variants.len; v++)
        for (uint32_t f = 0; is_complete && f < adt->adt.variants.at[v].fields.len; f++)
            is_complete = complete_field(&search, &adt->adt.variants.at[v].fields.at[f]);
    tables_of(worker)->depth--;
    adt->adt.is_completing = false;
    adt->adt.is_complete = is_complete;
    arena_rewind(worker->scratch, mark);
}

void adt_discard_field_at(Worker *worker, const Decl *adt, Span span) {
    for (const Variant *variant = adt->adt.variants.at; variant < LIST_END(adt->adt.variants); variant++) {
        for (Field *field = variant->fields.at; field < LIST_END(variant->fields); field++) {
            Span whole = field->name ? field->ast->span : field->span;
            if (whole.start <= span.start && span.end <= whole.end) field->type.type = error_type(worker);
        }
    }
}

void adt_validate(Worker *worker, const Decl *adt) {
    if (adt->generics.params.len == 0) type_require_size(worker, adt->type.type, adt->span);
    if (!adt->adt.drop) return;
    if (DECL_IS(adt, LINEAR))
        diag_report(worker->diags, DIAG_BAD_ATTRIBUTE, adt->adt.drop->span,
                    "a `@linear` struct is never destroyed implicitly, so it cannot have a `drop` block");
    const Variant *only = adt->adt.variants.at;
    for (const Field *field = only->fields.at; field < LIST_END(only->fields); field++) {
        if (!type_is_linear(worker, field->type.type)) continue;
        Diag *diag = diag_report(worker->diags, DIAG_BAD_ALLOCATION_MODE, field->span,
                                 "a struct with a `drop` block cannot hold the linear type `%s`",
                                 shown(worker, field->type.type));
        diag_label(diag, adt->adt.drop->span, "the field would be destroyed after this block");
    }
}
