// Writes bodies and places as text.
#include "nir/print.h"

#define AS_TEXT(name, text) text,
static const char *const op_names[] = {NIR_OPS(AS_TEXT)};
static const char *const binary_names[] = {BINARY_OPS(AS_TEXT)};
static const char *const panic_reasons[] = {"", PANIC_KINDS(AS_TEXT)};
#undef AS_TEXT
static const char *const unary_names[] = {"-", "!", "~"};
static const char *const cast_names[] = {"number", "pointer", "erase", "function", "relax"};
static const char *const flag_names[] = {"unchecked", "negated",   "overwrite",   "unplaced", "destructure",
                                         "no_alloc",  "for_write", "implicit",    "distinct", "library",
                                         "fallback",  "in_place",  "spares_step", "counts"};
static const char *const local_kinds[] = {"result", "param", "var", "temp", "flag"};

typedef struct {
    Text *out;
    Arena *arena;
    const Body *body;
} Printer;

static const Variant *variant_of(const Type *type, uint32_t variant) {
    bool declared = type->kind == TYPE_ADT && variant < type->decl->adt.variants.len;
    return declared ? &type->decl->adt.variants.at[variant] : NULL;
}

static void print_variant(const Printer *p, const Type *type, uint32_t index) {
    const Variant *variant = variant_of(type, index);
    if (variant && variant->name)
        text_puts(p->out, variant->name->text);
    else
        text_uint(p->out, index);
}

static Symbol field_name(const Body *body, const Place *place) {
    const Type *owner = place_type(body, place->parent);
    const Variant *variant = variant_of(owner, place->variant);
    return variant && place->index < variant->fields.len ? variant->fields.at[place->index].name : NULL;
}

static void print_member(const Printer *p, const Place *place) {
    text_char(p->out, '.');
    if (place->kind == PLACE_PAYLOAD) {
        print_variant(p, place_type(p->body, place->parent), place->variant);
        text_char(p->out, '.');
    }
    Symbol name = field_name(p->body, place);
    if (name)
        text_puts(p->out, name->text);
    else
        text_uint(p->out, place->index);
}

static void print_item(const Printer *p, ItemRef item) {
    text_puts(p->out, item.decl ? decl_name(p->arena, item.decl) : "glue");
    for (uint32_t i = 0; i < item.args.len; i++)
        text_printf(p->out, "%s%s", i ? ", " : "<", type_name(p->arena, item.args.at[i]));
    if (item.args.len) text_char(p->out, '>');
}

static void print_local(const Printer *p, LocalId local) {
    Symbol name = p->body->locals.at[local].name;
    text_printf(p->out, "%s_%u", name ? name->text : "", local);
}

static void print_place(const Printer *p, PlaceId id) {
    const Place *place = &p->body->places.at[id];
    if (place->parent) print_place(p, place->parent);
    switch ((PlaceKind)place->kind) {
    case PLACE_LOCAL: print_local(p, place->index); break;
    case PLACE_STATIC:
    case PLACE_CONST: print_item(p, p->body->items.at[place->index].ref); break;
    case PLACE_FIELD:
    case PLACE_PAYLOAD: print_member(p, place); break;
    case PLACE_DEREF: text_puts(p->out, ".*"); break;
    case PLACE_OWNED: text_puts(p->out, ".owned"); break;
    case PLACE_INDEX:
        text_char(p->out, '[');
        print_local(p, place->index);
        text_char(p->out, ']');
        break;
    }
}

static void print_literal(const Printer *p, const Value *value) {
    switch (value->kind) {
    case VALUE_INT:
        if (value->type->kind == TYPE_BOOL)
            text_puts(p->out, value->bits ? "true" : "false");
        else if (type_is_signed(value->type))
            text_int(p->out, (int64_t)value->bits);
        else
            text_uint(p->out, value->bits);
        break;
    case VALUE_FLOAT: text_printf(p->out, "%.17g", value->number); break;
    case VALUE_ZERO: text_puts(p->out, "zero"); break;
    case VALUE_TEXT: text_json_string(p->out, value->text); break;
    case VALUE_FUNCTION: print_item(p, *value->function); break;
    case VALUE_PARAM: text_puts(p->out, value->param->name->text); break;
    case VALUE_HERE: text_puts(p->out, "here"); break;
    case VALUE_AGGREGATE:
    case VALUE_REPEAT:
    case VALUE_ADDRESS:
    case VALUE_C_CALL: text_printf(p->out, "constant %s", type_name(p->arena, value->type)); break;
    }
}

// What tells an instruction from the others of its operation.
static void print_detail(const Printer *p, const Inst *inst) {
    Op op = inst->op;
    if (op == OP_UNARY) text_printf(p->out, " %s", unary_names[inst->kind]);
    if (op == OP_BINARY) text_printf(p->out, " %s", binary_names[inst->kind]);
    if (op == OP_CAST) text_printf(p->out, " %s", cast_names[inst->kind]);
    if (op == OP_PANIC) text_printf(p->out, " \"%s\"", panic_reasons[inst->kind]);
    if (op == OP_LABEL || op == OP_GOTO) text_printf(p->out, " L%u", inst->detail);
    if (op == OP_BORROW && inst->dest && type_is_mut(place_type(p->body, inst->dest))) text_puts(p->out, " mut");
    if (op == OP_CALL) {
        text_char(p->out, ' ');
        print_item(p, p->body->items.at[inst->detail].ref);
    }
    if (op == OP_IS_VARIANT || (op == OP_AGGREGATE && inst->dest)) {
        const Type *type = place_type(p->body, op == OP_AGGREGATE ? inst->dest : inst_operands(p->body, inst)->index);
        if (type->kind != TYPE_ADT || type->decl->kind != DECL_ENUM) return;
        text_char(p->out, ' ');
        print_variant(p, type, inst->detail);
    }
}

static void print_inst(const Printer *p, const Inst *inst) {
    if (inst->dest) {
        print_place(p, inst->dest);
        text_puts(p->out, " = ");
    }
    text_puts(p->out, op_names[inst->op]);
    print_detail(p, inst);
    for (uint32_t i = 0; i < inst->operand_count; i++) {
        Operand operand = inst_operands(p->body, inst)[i];
        text_puts(p->out, i ? ", " : " ");
        if (operand.kind == OPERAND_MOVE) text_puts(p->out, "move ");
        if (operand.kind == OPERAND_LITERAL)
            print_literal(p, &p->body->literals.at[operand.index]);
        else
            print_place(p, operand.index);
    }
    for (size_t bit = 0; bit < COUNT_OF(flag_names); bit++)
        if (inst->flags >> bit & 1) text_printf(p->out, " [%s]", flag_names[bit]);
}

void nir_print(Text *out, Worker *worker, const Body *body) {
    Printer p = {out, worker->scratch, body};
    text_printf(out, "body %s\n", body->decl ? decl_name(p.arena, body->decl) : "glue");
    for (LocalId i = 0; i < body->locals.len; i++) {
        text_printf(out, "      %s ", local_kinds[body->locals.at[i].kind]);
        print_local(&p, i);
        text_printf(out, ": %s\n", type_name(p.arena, local_type(body, i)));
    }
    size_t depth = 0;
    for (uint32_t i = 0; i < body->insts.len; i++) {
        const Inst *inst = &body->insts.at[i];
        if (depth && (inst->op == OP_ELSE || inst->op == OP_END)) depth--;
        text_printf(out, "%4u  ", i);
        text_repeat(out, ' ', 2 * depth);
        print_inst(&p, inst);
        text_char(out, '\n');
        if (inst->op == OP_BLOCK || inst->op == OP_IF || inst->op == OP_ELSE || inst->op == OP_LOOP) depth++;
    }
    text_char(out, '\n');
}

// The name of the variable, static, constant or capture that `place` is, or NULL.
static Symbol own_name(const Body *body, const Place *place) {
    if (place->kind == PLACE_LOCAL) return body->locals.at[place->index].name;
    if (!place->parent) return body->items.at[place->index].ref.decl->name;
    bool captured = place->kind == PLACE_FIELD && place_type(body, place->parent)->kind == TYPE_CLOSURE;
    return captured ? field_name(body, place) : NULL;
}

// References and boxes read through themselves, so only a last step through one is written, by the caller.
static bool print_source_place(const Printer *p, PlaceId id) {
    const Place *place = &p->body->places.at[id];
    Symbol name = own_name(p->body, place);
    if (name) {
        text_puts(p->out, name->text);
        return true;
    }
    if (!place->parent || !print_source_place(p, place->parent)) return false;
    if (place->kind == PLACE_FIELD || place->kind == PLACE_PAYLOAD) print_member(p, place);
    if (place->kind == PLACE_INDEX) text_puts(p->out, "[_]");
    return true;
}

const char *place_name(Worker *worker, const Body *body, PlaceId id) {
    Text text = {0};
    const Place *place = &body->places.at[id];
    if (place->kind == PLACE_OWNED || (place->kind == PLACE_DEREF && !type_is_sequence(place->type))) {
        const Place *pointer = &body->places.at[place->parent];
        bool is_capture = place->kind == PLACE_DEREF && pointer->parent && own_name(body, pointer);
        if (!is_capture) text_char(&text, '*');
    }
    bool named = print_source_place(&(Printer){&text, worker->scratch, body}, id);
    const char *name = text_finish(&text, worker->scratch).at;
    return named ? name : NULL;
}
