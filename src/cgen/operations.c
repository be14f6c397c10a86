// The instructions that move, convert, borrow and build values.
#include "cgen/function.h"

static void render_cast(Function *f) {
    Writer *w = f->w;
    const Type *from = type_at(f, 0), *to = dest_type(f);
    inst_begin(f, ctype_of(w, to)->form == FORM_VIEW);
    CExpr value = operand_value(f, 0);
    if (value.text && f->inst->kind == CAST_ERASE) {
        const Entity *table = use(w, ENTITY_TABLE, f->body->items.at[f->inst->detail].instance);
        render_value(f, expr_compound(w, "struct nv_dyn", format(w, "{%s, &%s.nv_base}", value.text, table->name)), to);
    } else if (value.text && f->inst->kind == CAST_NUMBER && from->kind == TYPE_ADT) {
        render_value(f, expr_cast(w, type_use(w, to), access_tag(w, value, from)), to);
    } else if (value.text && from->kind == TYPE_USIZE && to->kind != TYPE_USIZE && f->inst->kind == CAST_POINTER) {
        render_value(f, expr_unconst(w, type_use(w, to), value), to);
    } else {
        render_value(f, convert(w, value, from, to), to);
    }
}

static CExpr length_of(Function *f, CExpr sequence, const Type *type) {
    return type->kind == TYPE_ARRAY ? literal_size(f->w, array_length(type)) : expr_member(f->w, sequence, "length");
}

static CExpr make_view(Function *f, CExpr first, CExpr length) {
    return expr_compound(f->w, type_use(f->w, dest_type(f)), format(f->w, "{%s, %s}", first.text, length.text));
}

static void render_borrow(Function *f) {
    Writer *w = f->w;
    const Type *type = type_at(f, 0), *to = dest_type(f);
    inst_begin(f, is_nothing(w, type) && !type_is_unsized(type));
    CExpr place = operand_place(f, 0);
    if (type->kind == TYPE_ARRAY && type_is_view(to)) {
        render_value(f, make_view(f, access_first_element(w, place, type), length_of(f, place, type)), to);
        return;
    }
    const Type *own = type == to->args.at[0] ? to : type_ref(w->worker->program, type, false);
    render_value(f, access_address(w, place, type), own);
}

static void render_slice(Function *f) {
    Writer *w = f->w;
    const Type *type = type_at(f, 0);
    inst_begin(f, true);
    CExpr sequence = operand_place(f, 0), low = operand_value(f, 1), high = operand_value(f, 2);
    if (!(f->inst->flags & INST_UNCHECKED)) {
        bool is_text = type->kind == TYPE_CHARS;
        render_statement(f,
                         format(w, "nv_check_%s(%s, %s, %s, %s)", is_text ? "text" : "slice", low.text, high.text,
                                (is_text ? sequence : length_of(f, sequence, type)).text, inst_site(f)),
                         false);
    }
    CExpr first = access_first_element(w, sequence, type);
    if (strcmp(low.text, "0") != 0) {
        if (type->kind == TYPE_CHARS || !is_nothing(w, type->args.at[0])) first = expr_binary(w, first, "+", low);
        high = expr_binary(w, high.flags & low.flags & EXPR_LITERAL ? expr_cast(w, "size_t", high) : high, "-", low);
    }
    render_value(f, make_view(f, first, high), dest_type(f));
}

static const Type *part_type(Function *f, const Type *type, uint32_t index) {
    return type->kind == TYPE_ARRAY ? type->args.at[0] : type_field(f->w->worker, type, f->inst->detail, index);
}

static bool is_zero_literal(const Function *f, uint32_t index) {
    const Value *value =
        operand_at(f, index).kind == OPERAND_LITERAL ? &f->body->literals.at[operand_at(f, index).index] : NULL;
    return value &&
           (value->kind == VALUE_ZERO || ((value->kind == VALUE_INT || value->kind == VALUE_FLOAT) && !value->bits));
}

static void render_clear(Function *f, CExpr place, const Type *type) {
    Writer *w = f->w;
    render_statement(
        f, format(w, "nv_memset(%s, 0, sizeof(%s))", access_address(w, place, type).text, type_use(w, type)), true);
}

// The optimiser builds large parts where they belong.
static bool is_in_place(const Function *f, uint32_t index) {
    if (operand_at(f, index).kind == OPERAND_LITERAL) return false;
    const Place *part = &f->body->places.at[operand_at(f, index).index];
    return part->parent == f->inst->dest && part->index == index &&
           (part->kind == PLACE_FIELD || (part->kind == PLACE_PAYLOAD && part->variant == f->inst->detail));
}

static void render_aggregate_stores(Function *f, const Type *type) {
    Writer *w = f->w;
    Form form = ctype_of(w, type)->form;
    uint32_t variant = f->inst->detail;
    inst_begin_stores(f);
    CExpr dest = dest_expr(f);
    if (form == FORM_IMPORTED) render_clear(f, dest, type);
    if (form == FORM_TAGGED)
        render_statement(f, format(w, "%s = %s", access_tag(w, dest, type).text, literal_tag(w, type, variant).text),
                         true);
    if (is_null_variant(w, type, variant))
        render_statement(f, format(w, "%s = NULL", access_niche(w, dest, type).text), true);
    for (uint32_t i = 0; i < f->inst->operand_count; i++) {
        const Type *part = part_type(f, type, i);
        if (is_nothing(w, part) || is_in_place(f, i)) continue;
        CExpr place = form == FORM_ARRAY ? access_element(w, dest, type, format(w, "%u", i))
                                         : access_field(w, dest, type, variant, i);
        if (is_zero_literal(f, i) && !ctype_of(w, part)->is_scalar)
            render_clear(f, place, part);
        else
            render_statement(f, access_store(w, place, part, operand_as(f, i, part)), true);
    }
}

// A compound literal is a second copy on the stack, cannot set a plain C array from a value, and hides a pointer that
// passes through a union from the static analysers that kernels run.
static bool needs_stores(Function *f, const Type *type) {
    const CType *c = ctype_of(f->w, type);
    if (is_large(f->w, type) || c->form == FORM_IMPORTED) return true;
    bool is_analysed = c->form == FORM_TAGGED && f->w->worker->program->options.freestanding;
    for (uint32_t i = 0; i < f->inst->operand_count; i++) {
        const Type *part = part_type(f, type, i);
        if (is_in_place(f, i) || (part->kind == TYPE_ARRAY && type_has_c_members(type))) return true;
        if (is_analysed && !is_nothing(f->w, part) && ctype_of(f->w, part)->form > FORM_TAG) return true;
    }
    return false;
}

static CExpr aggregate_expr(Function *f, const Type *type) {
    Writer *w = f->w;
    Form form = ctype_of(w, type)->form;
    uint32_t variant = f->inst->detail;
    if (form == FORM_TAG) return literal_tag(w, type, variant);
    if (is_null_variant(w, type, variant)) return value_expr(w, &(Value){.kind = VALUE_ZERO, .type = type});
    if (form == FORM_OPTIONAL) return operand_as(f, 0, type->args.at[0]);
    Text parts = {0};
    if (form == FORM_TAGGED) list_add(&parts, format(w, ".tag = %s", literal_tag(w, type, variant).text));
    for (uint32_t i = 0; i < f->inst->operand_count; i++) {
        if (is_zero_literal(f, i) && ctype_of(w, part_type(f, type, i))->form == FORM_IMPORTED &&
            type->kind == TYPE_ADT)
            continue;
        const char *part = as_initialiser(w, operand_as(f, i, part_type(f, type, i)));
        bool is_named = type->kind == TYPE_ADT;
        if (part) list_add(&parts, is_named ? format(w, ".%s = %s", member_name(w, type, variant, i), part) : part);
    }
    if (!parts.len) list_add(&parts, "0");
    return expr_compound(w, type_use(w, type),
                         format(w, form == FORM_ARRAY ? "{{%s}}" : "{%s}", list_finish(w, &parts)));
}

// A long array of numbers is copied from static data.
static bool render_table(Function *f, const Type *type) {
    Writer *w = f->w;
    uint32_t count = f->inst->operand_count;
    if (type->kind != TYPE_ARRAY || !is_large(w, type) || ctype_of(w, type->args.at[0])->form != FORM_NUMBER)
        return false;
    for (uint32_t i = 0; i < count; i++)
        if (operand_at(f, i).kind != OPERAND_LITERAL) return false;
    Value *values = ARENA_ARRAY(lasting_arena(w), Value, count + 1);
    for (uint32_t i = 0; i < count; i++) values[i + 1] = f->body->literals.at[operand_at(f, i).index];
    values[0] = (Value){.kind = VALUE_AGGREGATE, .type = type, .items = {values + 1, count}};
    inst_begin(f, false);
    render_value(f, postfix(use(w, ENTITY_OBJECT, values)->name), type);
    return true;
}

static void render_aggregate(Function *f) {
    const Type *type = dest_type(f);
    if (is_nothing(f->w, type) || render_table(f, type)) return;
    if (needs_stores(f, type)) {
        render_aggregate_stores(f, type);
        return;
    }
    inst_begin(f, false);
    render_value(f, aggregate_expr(f, type), type);
}

static void render_repeat(Function *f) {
    Writer *w = f->w;
    const Type *type = dest_type(f), *element = type->args.at[0];
    if (is_nothing(w, type)) return;
    inst_begin_stores(f);
    CExpr dest = dest_expr(f);
    if (is_zero_literal(f, 0)) {
        render_clear(f, dest, type);
        return;
    }
    const char *store = access_store(w, access_element(w, dest, type, "nv_i"), element, operand_as(f, 0, element));
    render_statement(f, format(w, "for (size_t nv_i = 0; nv_i < %u; nv_i++) %s", (unsigned)array_length(type), store),
                     true);
}

static void render_length(Function *f) {
    const Type *type = type_at(f, 0);
    inst_begin(f, false);
    render_value(f, length_of(f, type->kind == TYPE_ARRAY ? (CExpr){0} : operand_place(f, 0), type), dest_type(f));
}

static void render_check_index(Function *f) {
    inst_begin(f, false);
    CExpr index = operand_value(f, 0), length = operand_value(f, 1);
    render_statement(f, format(f->w, "nv_check_index(%s, %s, %s)", index.text, length.text, inst_site(f)), false);
}

void render_operation(Function *f) {
    switch ((Op)f->inst->op) {
    case OP_USE:
        inst_begin(f, false);
        render_value(f, operand_as(f, 0, dest_type(f)), dest_type(f));
        break;
    case OP_IS_VARIANT:
        inst_begin(f, false);
        render_value(f, access_is_variant(f->w, operand_place(f, 0), type_at(f, 0), f->inst->detail), dest_type(f));
        break;
    case OP_UNARY: render_unary(f); break;
    case OP_BINARY: render_binary(f); break;
    case OP_CAST: render_cast(f); break;
    case OP_BORROW: render_borrow(f); break;
    case OP_SLICE: render_slice(f); break;
    case OP_LENGTH: render_length(f); break;
    case OP_AGGREGATE: render_aggregate(f); break;
    case OP_REPEAT: render_repeat(f); break;
    case OP_CALL: render_call(f); break;
    case OP_CALL_VALUE: render_call_value(f); break;
    case OP_CHECK_INDEX: render_check_index(f); break;
    default: break;
    }
}
