// Calls: of Nova functions, through pointers and tables, and into C.
#include "cgen/function.h"

// The callee gets the value itself if nothing needs it afterwards, and else a copy.
static CExpr large_argument(Function *f, uint32_t index, const Type *type) {
    Operand operand = operand_at(f, index);
    const Place *place = operand.kind == OPERAND_LITERAL ? NULL : &f->body->places.at[operand.index];
    const Variable *whole = place && place->kind == PLACE_LOCAL ? &f->variables[place->index] : NULL;
    bool is_spent =
        operand.kind == OPERAND_MOVE
            ? f->body->places.at[place->root].kind == PLACE_LOCAL
            : whole && whole->is_single_use && f->nesting.parent[whole->first_access] == f->nesting.parent[f->at];
    if (is_spent) return access_address(f->w, operand_place(f, index), type);
    f->frame_size += ctype_of(f->w, type)->layout->size;
    return copy_address(f->w, operand_as(f, index, type), type);
}

static void call_begin(Function *f, TypeList params, const Type *result, bool repeats) {
    bool uses_addresses = is_large(f->w, result);
    for (uint32_t i = 0; i < params.len; i++) uses_addresses |= is_large(f->w, params.at[i]);
    if (uses_addresses)
        inst_begin_stores(f);
    else
        inst_begin(f, repeats);
}

// The arguments are the operands from `first` on.
static Call nova_call(Function *f, TypeList params, const Type *result, uint32_t first) {
    Writer *w = f->w;
    CExpr *args = ARENA_ARRAY(w->worker->scratch, CExpr, params.len);
    for (uint32_t i = 0; i < params.len; i++)
        args[i] = (is_large(w, params.at[i]) ? large_argument : operand_as)(f, first + i, params.at[i]);
    Call call = {.args = args, .caller_address = "0"};
    if (is_large(w, result) && f->inst->dest) call.result = access_address(w, dest_expr(f), result).text;
    if (is_large(w, result) && !f->inst->dest) call.result = copy_address(w, postfix("0"), result).text;
    return call;
}

static void call_end(Function *f, const char *text, const Type *result) {
    inst_acts(f, ACTION_CALL);
    if (is_large(f->w, result))
        render_statement(f, text, true);
    else
        render_value(f, postfix(text), result);
}

static void render_indirect(Function *f, const char *callee, Call call, uint32_t count, const Type *result) {
    Text list = call_arguments(f->w, call, count, result);
    call_end(f, format(f->w, "%s(%s)", callee, list_finish(f->w, &list)), result);
}

static void render_virtual(Function *f, const Instance *callee) {
    Writer *w = f->w;
    call_begin(f, callee->params, callee->result, callee->slot != SLOT_DROP);
    Call call = nova_call(f, callee->params, callee->result, 0);
    CExpr *receiver = (CExpr *)call.args;
    if (callee->slot == SLOT_DROP) {
        render_indirect(f, "nv_dyn_drop", call, 1, callee->result);
        return;
    }
    const char *method = format(w, "((const %s *)%s)->%s", table_type_use(w, callee->type),
                                expr_member(w, *receiver, "table").text, slot_name(w, callee->type, callee->slot));
    *receiver = expr_member(w, *receiver, "ptr");
    render_indirect(f, method, call, callee->params.len, callee->result);
}

// The arguments are the operands from `first` on. A macro's result may have any C type.
static void render_c_call(Function *f, const char *callee, TypeList params, const Type *result, uint32_t first,
                          bool is_macro) {
    Writer *w = f->w;
    Text list = {0};
    for (uint32_t i = first; i < f->inst->operand_count; i++) {
        const Type *type = i - first < params.len ? params.at[i - first] : type_at(f, i);
        CExpr value = operand_as(f, i, type);
        if (value.text) list_add(&list, macro_argument(w, boundary_out(w, value, type)));
    }
    CExpr call = postfix(format(w, "%s(%s)", callee, list_finish(w, &list)));
    Form form = ctype_of(w, result)->form;
    if (is_macro && (form == FORM_NUMBER || form == FORM_NOTHING)) call = expr_cast(w, type_use(w, result), call);
    if (is_macro && form == FORM_POINTER)
        call = expr_unconst(w, type_use(w, result), call);
    else
        call = boundary_in(w, call, result, boundary_is_checked(w, result) ? inst_site(f) : NULL);
    inst_acts(f, ACTION_CALL);
    render_value(f, call, result);
}

void render_call(Function *f) {
    const Instance *callee = f->body->items.at[f->inst->detail].instance;
    if (callee->kind == INSTANCE_INTRINSIC) {
        render_intrinsic(f, callee);
    } else if (callee->kind == INSTANCE_VIRTUAL) {
        render_virtual(f, callee);
    } else if (callee->kind == INSTANCE_EXTERN) {
        // A macro may evaluate its arguments more than once, and at any time.
        if (DECL_IS(callee->item.decl, DECLARED))
            inst_begin_stores(f);
        else
            inst_begin(f, true);
        render_c_call(f, use(f->w, ENTITY_EXTERN, callee)->name, callee->params, callee->result, 0,
                      DECL_IS(callee->item.decl, DECLARED));
    } else {
        call_begin(f, callee->params, callee->result, false);
        Call call = nova_call(f, callee->params, callee->result, 0);
        if (tracks_caller(callee)) call.site = inst_site(f);
        call_end(f, call_function(f->w, callee, call), callee->result);
    }
}

void render_call_value(Function *f) {
    const Type *type = type_at(f, 0), *result = type->args.at[type->args.len - 1];
    TypeList params = {type->args.at, type->args.len - 1};
    call_begin(f, params, result, false);
    const char *callee = at_level(f->w, operand_value(f, 0), LEVEL_POSTFIX);
    if (type->flags & TYPE_C_ABI)
        render_c_call(f, callee, params, result, 1, false);
    else
        render_indirect(f, callee, nova_call(f, params, result, 1), params.len, result);
}
