// Reaching, reading and writing the parts of a value, in functions and in initialisers alike.
//
// A place of size zero has no text. Its `pointer`, if it has one, is its address.
#include "cgen/generator.h"

static CExpr nothing_inside(Writer *w, CExpr whole, const Type *type) {
    if (!whole.text) return whole;
    return (CExpr){.pointer = at_level(w, expr_cast(w, "void *", access_address(w, whole, type)), LEVEL_POSTFIX)};
}

CExpr access_field(Writer *w, CExpr whole, const Type *type, uint32_t variant, uint32_t field) {
    const Type *part = type_field(w->worker, type, variant, field);
    if (is_nothing(w, part)) return nothing_inside(w, whole, type);
    type_use(w, type);
    const char *name = member_name(w, type, variant, field);
    if (!name) return whole;
    CExpr member = expr_member(w, whole, name);
    if (ctype_of(w, type)->form == FORM_IMPORTED) member.flags |= EXPR_FOREIGN | EXPR_READ_ONLY;
    if (part->kind == TYPE_ARRAY && type_has_c_members(type)) member.flags |= EXPR_BARE;
    return member;
}

// The C array or pointer that holds the elements.
static CExpr elements_of(Writer *w, CExpr sequence, const Type *type) {
    if (type->kind != TYPE_CHARS) type_use(w, type->args.at[0]);
    if (type->kind != TYPE_ARRAY) return postfix(expr_member(w, sequence, "ptr").text);
    if (sequence.flags & EXPR_BARE) return sequence;
    type_use(w, type);
    return expr_member(w, sequence, "at");
}

CExpr access_element(Writer *w, CExpr sequence, const Type *type, const char *index) {
    if (type->kind != TYPE_CHARS && is_nothing(w, type->args.at[0])) return (CExpr){0};
    // An empty array has no element that a check lets through.
    CExpr elements = sequence.text ? elements_of(w, sequence, type) : access_first_element(w, sequence, type);
    CExpr element = postfix(format(w, "%s[%s]", at_level(w, elements, LEVEL_POSTFIX), index));
    element.flags = elements.flags;
    if (type->kind == TYPE_CHARS || type->args.at[0]->kind != TYPE_ARRAY) element.flags &= (uint8_t)~EXPR_BARE;
    return element;
}

CExpr access_first_element(Writer *w, CExpr sequence, const Type *type) {
    if (!sequence.text) {
        const Type *element = type->args.at[0];
        if (is_nothing(w, element)) return postfix("NV_NOWHERE");
        return expr_unconst(w, pointer_to(w, element), postfix(format(w, "_Alignof(%s)", type_use(w, element))));
    }
    CExpr elements = elements_of(w, sequence, type);
    bool is_exact = !(elements.flags & (EXPR_READ_ONLY | EXPR_FOREIGN)) &&
                    !(elements.flags & EXPR_BARE && type->args.at[0]->kind == TYPE_ARRAY);
    return is_exact ? postfix(elements.text) : expr_unconst(w, pointer_to(w, type->args.at[0]), elements);
}

CExpr access_referent(Writer *w, CExpr pointer, const Type *type) {
    const Type *referent = type->args.at[0];
    if (type_is_unsized(referent)) return pointer;
    if (is_nothing(w, referent)) return (CExpr){.pointer = at_level(w, pointer, LEVEL_POSTFIX)};
    return expr_deref(w, pointer);
}

CExpr access_address(Writer *w, CExpr place, const Type *type) {
    if (type_is_unsized(type)) return place;
    if (place.pointer) return postfix(place.pointer);
    if (!place.text) return postfix("NV_NOWHERE");
    CExpr address = unary(format(w, "&%s", place.text));
    bool is_exact = !(place.flags & (EXPR_READ_ONLY | EXPR_FOREIGN | EXPR_BARE));
    return is_exact ? address : expr_unconst(w, pointer_to(w, type), address);
}

CExpr access_read(Writer *w, CExpr place, const Type *type) {
    if (!place.text) return (CExpr){0};
    const char *name = type_use(w, type);
    if (place.flags & EXPR_BARE) return expr_deref(w, access_address(w, place, type));
    if (!(place.flags & EXPR_FOREIGN)) return place;
    Form form = ctype_of(w, type)->form;
    if (form == FORM_POINTER || form == FORM_FUNCTION) return expr_unconst(w, name, place);
    return form == FORM_NUMBER || form == FORM_TAG ? expr_cast(w, name, place) : place;
}

const char *access_store(Writer *w, CExpr place, const Type *type, CExpr value) {
    Form form = ctype_of(w, type)->form;
    type_use(w, type);
    if (place.flags & EXPR_BARE) place = access_read(w, place, type);
    if (place.flags & EXPR_FOREIGN && form == FORM_POINTER) value = expr_cast(w, "void *", value);
    bool may_narrow = place.flags & EXPR_FOREIGN && (type_is_integer(type) || form == FORM_TAG);
    return format(w, may_narrow ? "NV_NARROWING(%s = %s)" : "%s = %s", place.text, value.text);
}

CExpr access_niche(Writer *w, CExpr value, const Type *type) {
    while (type->kind != TYPE_REF && type->kind != TYPE_POINTER && type->kind != TYPE_FN) {
        const Layout *layout = ctype_of(w, type)->layout;
        uint32_t variant = layout->is_niche_enum ? 1 - layout->empty_variant : 0;
        value = access_field(w, value, type, variant, layout->niche_field);
        type = type_field(w->worker, type, variant, layout->niche_field);
    }
    type_use(w, type);
    return ctype_of(w, type)->is_scalar ? value : expr_member(w, value, "ptr");
}

CExpr access_is_variant(Writer *w, CExpr value, const Type *type, uint32_t variant) {
    const Layout *layout = ctype_of(w, type)->layout;
    if (layout->size == 0) return postfix("true");
    if (!layout->is_niche_enum)
        return expr_comparison(w, access_tag(w, value, type), "==", literal_tag(w, type, variant));
    return expr_comparison(w, access_niche(w, value, type),
                           variant == layout->empty_variant ? "==" : "!=", postfix("NULL"));
}

CExpr access_tag(Writer *w, CExpr value, const Type *type) {
    const CType *c = ctype_of(w, type);
    if (c->form == FORM_NOTHING) return literal_size(w, 0);
    if (c->layout->is_niche_enum) return access_is_variant(w, value, type, 1);
    type_use(w, type);
    return c->form == FORM_TAG ? access_read(w, value, type) : expr_member(w, value, "tag");
}

CExpr convert(Writer *w, CExpr value, const Type *from, const Type *to) {
    if (from == to) return value;
    const CType *source = ctype_of(w, from), *target = ctype_of(w, to);
    if (target->form == FORM_NOTHING) return (CExpr){0};
    if (!value.text) return value_expr(w, &(Value){.kind = VALUE_ZERO, .type = to}); // from `never`
    if (strcmp(source->name, target->name) == 0) return value;
    const char *name = type_use(w, to);
    if (!source->is_scalar) type_use(w, from);
    if (target->form == FORM_VIEW && source->form == FORM_VIEW)
        return postfix(format(w, "(%s){(void *)%s, %s}", name, expr_member(w, value, "ptr").text,
                              expr_member(w, value, "length").text));
    if (source->form == FORM_VIEW || source->form == FORM_DYN) value = expr_member(w, value, "ptr");
    bool is_code = source->form == FORM_FUNCTION || target->form == FORM_FUNCTION;
    return is_code ? expr_unconst(w, name, value) : expr_cast(w, name, value);
}
