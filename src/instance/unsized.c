#include "instance/unsized.h"
#include "instance/targets.h"

static void report(Worker *worker, const Node *node, Span span, const Type *erased, const char *consequence) {
    span = node_user_span(node, span);
    for (uint32_t i = 0; i < worker->diags->list.len; i++) {
        const Diag *earlier = worker->diags->list.at[i];
        if (earlier->kind == DIAG_BARE_DYN && earlier->span.start == span.start) return;
    }
    Diag *diag = diag_report(worker->diags, DIAG_BARE_DYN, span, "`%s` has no size, so %s",
                             type_name(worker->scratch, erased), consequence);
    node_label_origin(worker, diag, node);
}

void unsized_check_intrinsic(Worker *worker, const Node *node, Span span, ItemRef intrinsic) {
    TypeList args = intrinsic.args;
    if (args.len == 0 || args.at[0]->kind != TYPE_DYN) return;
    Intrinsic which = intrinsic.decl->function.intrinsic;
    if (which == INTRINSIC_SIZE_OF || which == INTRINSIC_ALIGN_OF || which == INTRINSIC_POINTER_ADD ||
        which == INTRINSIC_POINTER_SUB)
        report(worker, node, span, args.at[0], "this cannot lay it out");
}

// A `dyn` that the type, or one that it points at, holds by value; or NULL.
static const Type *find_bare(const Type *type, bool is_behind_pointer) {
    if (type->kind == TYPE_DYN) return is_behind_pointer ? NULL : type;
    for (uint32_t i = 0; type->kind != TYPE_CLOSURE && i < type->args.len; i++) {
        bool points = type->kind == TYPE_REF || type->kind == TYPE_POINTER ||
                      (type->kind == TYPE_ADT && !type->decl->generics.params.at[i]->held);
        const Type *bare = i > 0 && type->args.at[i] == type->args.at[i - 1] && type->kind == TYPE_TUPLE
                               ? NULL
                               : find_bare(type->args.at[i], points);
        if (bare) return bare;
    }
    return NULL;
}

static const Type *erased_pointee(const Type *type) {
    bool points = type->kind == TYPE_REF || type->kind == TYPE_POINTER;
    return points && type->args.at[0]->kind == TYPE_DYN ? type->args.at[0] : NULL;
}

bool has_erased_argument(ItemRef item) {
    for (uint32_t i = 0; i < item.args.len; i++)
        if (item.args.at[i]->kind == TYPE_DYN) return true;
    return false;
}

void unsized_check_body(Worker *worker, const Node *node, const Body *body) {
    const Instance *instance = node->instance;
    for (LocalId i = 0; i < body->locals.len; i++) {
        const Type *bare = find_bare(instance_type(worker, instance, local_type(body, i)), false);
        if (!bare) continue;
        Span span = body->locals.at[i].span;
        report(worker, node, span.start ? span : body->decl->span, bare, "this cannot hold it by value");
        return;
    }
    for (const Inst *inst = body->insts.at; inst < LIST_END(body->insts); inst++) {
        if (inst->op != OP_CAST || inst->kind != CAST_POINTER) continue;
        const Type *to = erased_pointee(instance_type(worker, instance, place_type(body, inst->dest)));
        const Type *from = instance_type(worker, instance, operand_type(body, inst_operands(body, inst)[0]));
        if (to && to != erased_pointee(from))
            report(worker, node, inst->span, to, "a pointer to it needs a table, which this cast cannot make");
    }
}
