// Values known at compile time: as expressions, and as the initialisers of constants and statics.
#include "cgen/generator.h"
#include "types/properties.h"

enum { LINE_LIMIT = 100, SPELLED_REPEAT_LIMIT = 4096 };

static uint64_t hash_item(uint64_t hash, ItemRef item) {
    for (uint32_t i = 0; i < item.args.len; i++) hash = hash_mix(hash, item.args.at[i]->hash);
    return hash_mix(hash, item.decl->hash);
}

static uint64_t hash_values(uint64_t hash, ValueList values) {
    for (uint32_t i = 0; i < values.len; i++) hash = hash_mix(hash, value_hash(&values.at[i]));
    return hash;
}

static uint64_t hash_address(uint64_t hash, const Address *address) {
    hash = hash_mix(hash, address->item ? address->item->hash : value_hash(address->object));
    for (uint32_t i = 0; i < address->path.len; i++) hash = hash_mix(hash, address->path.at[i]);
    return hash_mix(hash_mix(hash, address->length), address->erased ? address->erased->hash : 0);
}

uint64_t value_hash(const Value *value) {
    uint64_t hash = hash_mix(value->type->hash, (uint64_t)value->variant << 8 | value->kind);
    switch (value->kind) {
    case VALUE_INT:
    case VALUE_FLOAT: return hash_mix(hash, value->bits);
    case VALUE_TEXT: return hash_mix(hash, str_hash(value->text));
    case VALUE_FUNCTION: return hash_item(hash, *value->function);
    case VALUE_AGGREGATE:
    case VALUE_REPEAT: return hash_values(hash, value->items);
    case VALUE_ADDRESS: return hash_address(hash, value->address);
    case VALUE_C_CALL: return hash_values(hash_item(hash, value->call->callee), value->call->args);
    default: return hash;
    }
}

static bool is_zero(Writer *w, const Value *value) {
    if (value->kind == VALUE_INT || value->kind == VALUE_FLOAT) return value->bits == 0;
    if (value->kind != VALUE_AGGREGATE && value->kind != VALUE_REPEAT) return value->kind == VALUE_ZERO;
    const Type *type = value->type;
    bool has_tag = type->kind == TYPE_ADT && type->decl->kind == DECL_ENUM && !ctype_of(w, type)->layout->is_niche_enum;
    if (has_tag && type->decl->adt.variants.at[value->variant].value != 0) return false;
    for (uint32_t i = 0; i < value->items.len; i++)
        if (!is_zero(w, &value->items.at[i])) return false;
    return true;
}

static bool is_read_only(Writer *w, const Instance *data) {
    const Decl *decl = data->item.decl;
    if (decl->kind == DECL_CONST) return true;
    return !DECL_IS(decl, MUTABLE) && !type_has_cell(w->worker, data->result) &&
           !type_is_pinned(w->worker, data->result);
}

CExpr data_place(Writer *w, ItemRef item) {
    const Instance *data = instance_of(w->worker, item);
    bool is_extern = DECL_IS(item.decl, EXTERN);
    if (is_nothing(w, data->result) && !is_extern) return (CExpr){0};
    CExpr place = postfix(use(w, is_extern ? ENTITY_EXTERN : ENTITY_DATA, data)->name);
    if (is_extern || is_read_only(w, data)) place.flags |= EXPR_READ_ONLY;
    if (is_extern) place.flags |= EXPR_FOREIGN;
    if ((is_extern || DECL_IS(item.decl, EXPORT)) && data->result->kind == TYPE_ARRAY) place.flags |= EXPR_BARE;
    return place;
}

const Value *constant_literal(Writer *w, ItemRef item) {
    const Instance *data = instance_of(w->worker, item);
    const Value *value = entity_for(w, ENTITY_DATA, data)->value;
    bool is_small = ctype_of(w, data->result)->is_scalar || value->kind == VALUE_TEXT;
    return is_small && value->kind != VALUE_C_CALL ? value : NULL;
}

CExpr measure_type(Writer *w, Intrinsic which, const Type *type, uint64_t field) {
    const Layout *layout = ctype_of(w, type)->layout;
    bool asks_size = which == INTRINSIC_SIZE_OF || which == INTRINSIC_SIZE_OF_VALUE;
    if (!layout->left_to_c)
        return literal_size(w, which == INTRINSIC_OFFSET_OF ? layout->offsets[0][field]
                               : asks_size                  ? layout->size
                                                            : layout->align);
    if (which != INTRINSIC_OFFSET_OF)
        return postfix(format(w, asks_size ? "sizeof(%s)" : "_Alignof(%s)", type_use(w, type)));
    // A field of size zero has no member, and lies where the next one does.
    uint32_t count = type_field_count(w->worker, type, 0);
    bool is_imported = ctype_of(w, type)->form == FORM_IMPORTED;
    while (!is_imported && field < count && is_nothing(w, type_field(w->worker, type, 0, (uint32_t)field))) field++;
    if (field == count) return measure_type(w, INTRINSIC_SIZE_OF, type, 0);
    return postfix(format(w, "offsetof(%s, %s)", type_use(w, type), member_name(w, type, 0, (uint32_t)field)));
}

// The address that an Address leads to, and in `*type` the type of what is there.
static CExpr follow_address(Writer *w, const Address *address, const Type **type) {
    CExpr place = {0};
    *type = address->item ? address->item->type.type : address->object->type;
    if (address->item) {
        place = data_place(w, (ItemRef){.decl = address->item});
    } else if (!is_nothing(w, *type)) {
        place = postfix(use(w, ENTITY_OBJECT, address->object)->name);
        place.flags = EXPR_READ_ONLY;
    }
    for (uint32_t i = 0; i < address->path.len; i++) {
        const Type *whole = *type;
        if (whole->kind == TYPE_ARRAY) {
            place = access_element(w, place, whole, literal_size(w, address->path.at[i]).text);
            *type = whole->args.at[0];
            continue;
        }
        bool is_enum = whole->kind == TYPE_ADT && whole->decl->kind == DECL_ENUM;
        uint32_t variant = is_enum ? (uint32_t)address->path.at[i++] : 0, field = (uint32_t)address->path.at[i];
        place = access_field(w, place, whole, variant, field);
        *type = type_field(w->worker, whole, variant, field);
    }
    return *type && (*type)->kind == TYPE_ARRAY && !place.text ? access_first_element(w, place, *type)
                                                               : access_address(w, place, *type);
}

static const char *address_initialiser(Writer *w, const Value *value) {
    const Address *address = value->address;
    const Type *found, *referent = value->type->args.at[0];
    CExpr pointer = follow_address(w, address, &found);
    if (referent->kind == TYPE_DYN) {
        const Entity *table = use(w, ENTITY_TABLE, instance_table_of(w->worker, address->erased, referent));
        return format(w, "{%s, &%s.nv_base}", pointer.text, table->name);
    }
    const Type *wanted = referent->kind == TYPE_ELEMENTS ? referent->args.at[0] : referent;
    if (found != wanted) pointer = expr_cast(w, pointer_to(w, wanted), pointer);
    return wanted == referent ? pointer.text
                              : format(w, "{%s, %s}", pointer.text, literal_size(w, address->length).text);
}

static const char *text_initialiser(Writer *w, const Value *value) {
    const char *string = literal_string(w, value->text);
    if (ctype_of(w, value->type)->form == FORM_VIEW) return format(w, "NV_TEXT(%s)", string);
    return expr_unconst(w, type_mention(w, value->type), postfix(string)).text;
}

static const char *scalar_initialiser(Writer *w, const Value *value) {
    Form form = ctype_of(w, value->type)->form;
    if (form == FORM_NUMBER) return literal_integer(w, value->type, value->bits).text;
    if (form == FORM_TAG) return literal_integer(w, value->type->decl->adt.tag, value->bits).text;
    if (value->bits == 0) return "NULL";
    return expr_unconst(w, type_mention(w, value->type), literal_size(w, value->bits)).text;
}

static const char *initialiser(Writer *w, const Value *value, CExpr place);

static const char *macro_initialiser(Writer *w, const CCall *call, CExpr place) {
    const Decl *decl = call->callee.decl;
    if (decl->function.intrinsic)
        return measure_type(w, decl->function.intrinsic, call->callee.args.at[0],
                            call->args.len ? call->args.at[0].bits : 0)
            .text;
    use_origin(w, decl);
    Text args = {0};
    for (uint32_t i = 0; i < call->args.len; i++) {
        const Value *arg = &call->args.at[i];
        const Type *pointee = arg->type->kind == TYPE_POINTER ? arg->type->args.at[0] : NULL;
        if (arg->kind == VALUE_TEXT && pointee && pointee->kind == TYPE_C_CHAR && !type_is_mut(arg->type))
            list_add(&args, literal_string(w, arg->text));
        else if (arg->kind == VALUE_HERE)
            list_add(&args, format(w, "(&%s)", place.text));
        else
            list_add(&args, macro_argument(w, postfix(initialiser(w, arg, place))));
    }
    return format(w, "%s(%s)", c_symbol(decl), list_finish(w, &args));
}

// Whether an element needs to know its own place, which it does only for `here`.
static bool may_name_place(Writer *w, const Type *type) { return ctype_of(w, type)->layout->left_to_c; }

static const char *array_initialiser(Writer *w, const Value *value, CExpr place) {
    const Type *type = value->type;
    bool repeats = value->kind == VALUE_REPEAT, is_placed = may_name_place(w, type);
    uint64_t count = array_length(type);
    while (!repeats && count > 1 && is_zero(w, &value->items.at[count - 1])) count--;
    CExpr element = access_element(w, place, type, "0");
    const char *item = NULL;
    Text items = {0};
    if (repeats && !is_placed && count > SPELLED_REPEAT_LIMIT) {
        w->entity->uses_extension = true;
        text_puts(&items, format(w, "[0 ... %u] = ", (unsigned)count - 1));
        count = 1;
    }
    for (size_t i = 0, line_start = 0; i < count; i++) {
        if (is_placed) element = access_element(w, place, type, literal_size(w, i).text);
        if (!item || !repeats || is_placed) item = initialiser(w, &value->items.at[repeats ? 0 : i], element);
        bool wraps = items.len - line_start > LINE_LIMIT;
        if (wraps) line_start = items.len;
        if (i) text_puts(&items, wraps ? ",\n    " : ", ");
        text_puts(&items, item);
    }
    return format(w, place.flags & EXPR_BARE ? "{%s}" : "{{%s}}", list_finish(w, &items));
}

static const char *aggregate_initialiser(Writer *w, const Value *value, CExpr place) {
    const Type *type = value->type;
    Form form = ctype_of(w, type)->form;
    if (form == FORM_TAG) return literal_tag(w, type, value->variant).text;
    if (form == FORM_OPTIONAL) return initialiser(w, &value->items.at[0], place);
    Text members = {0};
    if (form == FORM_TAGGED) list_add(&members, format(w, ".tag = %s", literal_tag(w, type, value->variant).text));
    for (uint32_t i = 0; i < value->items.len; i++) {
        const Value *item = &value->items.at[i];
        if (is_nothing(w, item->type) || is_zero(w, item)) continue;
        CExpr member = access_field(w, place, type, value->variant, i);
        const char *text = initialiser(w, item, member);
        if (form == FORM_IMPORTED && item->type->kind == TYPE_POINTER) text = format(w, "(void *)%s", text);
        list_add(&members, format(w, ".%s = %s", member_name(w, type, value->variant, i), text));
    }
    if (!members.len) list_add(&members, "0");
    return format(w, "{%s}", list_finish(w, &members));
}

// `place` is what the value initialises.
static const char *initialiser(Writer *w, const Value *value, CExpr place) {
    const CType *c = ctype_of(w, value->type);
    type_use(w, value->type);
    if (value->kind >= VALUE_ZERO && c->form != FORM_TAG && is_zero(w, value))
        return !c->is_scalar ? "{0}" : c->form == FORM_NUMBER ? "0" : "NULL";
    switch (value->kind) {
    case VALUE_INT: return scalar_initialiser(w, value);
    case VALUE_FLOAT: return literal_float(w, value->type, value->number).text;
    case VALUE_TEXT: return text_initialiser(w, value);
    case VALUE_FUNCTION: return function_address(w, *value->function, value->type).text;
    case VALUE_ADDRESS: return address_initialiser(w, value);
    case VALUE_C_CALL: return macro_initialiser(w, value->call, place);
    case VALUE_AGGREGATE:
    case VALUE_REPEAT: return (c->form == FORM_ARRAY ? array_initialiser : aggregate_initialiser)(w, value, place);
    default: return "0";
    }
}

CExpr value_expr(Writer *w, const Value *value) {
    const CType *c = ctype_of(w, value->type);
    if (c->form == FORM_NOTHING) return (CExpr){0};
    if (value->kind == VALUE_INT && c->form == FORM_NUMBER) return literal_integer(w, value->type, value->bits);
    if (value->kind == VALUE_FLOAT) return literal_float(w, value->type, value->number);
    if (value->kind == VALUE_TEXT && c->form == FORM_VIEW && value->type->args.at[0]->kind == TYPE_CHARS)
        return (CExpr){.text = format(w, "NV_STR(%s)", literal_string(w, value->text)), .flags = EXPR_COMPOUND};
    const char *text = initialiser(w, value, postfix("nv_unnamed"));
    if (!c->is_scalar) return expr_compound(w, c->name, text);
    if (strcmp(text, "NULL") == 0) return expr_cast(w, c->name, postfix(text));
    CExpr result = text[0] == '(' || text[0] == '&' || text[0] == '-' ? unary(text) : postfix(text);
    if (c->form == FORM_NUMBER || c->form == FORM_TAG) result.flags = EXPR_LITERAL;
    return result;
}

void write_object(Writer *w, Entity *entity) {
    const char *name = declare_as(w, entity->value->type, format(w, "const %s", entity->name), false);
    put(w, "static %s = %s;\n", name, initialiser(w, entity->value, postfix(entity->name)));
}

static const char *data_declarator(Writer *w, const Entity *entity) {
    const Instance *data = entity->instance;
    const Decl *decl = data->item.decl;
    const Type *innermost = data->result;
    while ((entity->linkage == LINK_EXPORT) && innermost->kind == TYPE_ARRAY) innermost = innermost->args.at[0];
    bool is_const = is_read_only(w, data), is_pointer = strchr(ctype_of(w, innermost)->name, '*');
    const char *name = is_const && is_pointer ? format(w, "const %s", entity->name) : entity->name;
    const char *text = declare_as(w, data->result, name, (entity->linkage == LINK_EXPORT));
    if (is_const && !is_pointer) text = format(w, "const %s", text);
    return decl->c.align > ctype_of(w, data->result)->layout->align ? format(w, "_Alignas(%u) %s", decl->c.align, text)
                                                                    : text;
}

static const char *data_section(Writer *w, const Entity *entity) {
    Symbol section = entity->instance->item.decl->c.section;
    return section ? format(w, " NV_SECTION(%s)", literal_string(w, symbol_str(section))) : "";
}

void declare_data(Writer *w, Entity *entity) {
    put(w, "%s%s;\n", data_declarator(w, entity), entity->linkage == LINK_STATIC ? data_section(w, entity) : "");
}

void write_data(Writer *w, Entity *entity) {
    CExpr place = data_place(w, entity->instance->item);
    put(w, "%s%s = %s;\n", data_declarator(w, entity), data_section(w, entity), initialiser(w, entity->value, place));
}
