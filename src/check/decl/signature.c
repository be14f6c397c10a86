// A function's parameters and result, with the regions that they omit.
#include "check/decl/internal.h"

Region region_within(Worker *worker, Decl *function, RegionVec sources, Span span) {
    Region only = REGION_STATIC;
    bool is_one = true;
    for (uint32_t i = 0; i < sources.len; i++) {
        if (only == REGION_STATIC) only = sources.at[i];
        is_one &= sources.at[i] == only || sources.at[i] == REGION_STATIC;
    }
    if (is_one) return only;
    Region region = generics_add_region(worker, function, NULL, span);
    for (uint32_t i = 0; i < sources.len; i++)
        if (sources.at[i] != REGION_STATIC)
            VEC_PUSH(worker->keep, &function->generics.outlives, (Outlives){sources.at[i], region});
    return region;
}

static void read_receiver(Worker *worker, Decl *function) {
    const AstItem *ast = function->ast;
    AstReceiver receiver = ast->function.receiver;
    Param param = {.name = tables_of(worker)->this_name,
                   .span = ast->function.receiver_span,
                   .is_var = receiver == AST_RECEIVER_VAR};
    param.type = self_in(worker, function);
    if (!param.type.type) {
        diag_note(diag_report(worker->diags, DIAG_MISPLACED_THIS, param.span, "only a method can take `this`"),
                  "declare the function inside its struct, or in an `impl` block");
        param.type.type = error_type(worker);
    }
    bool is_borrowed = receiver == AST_RECEIVER_BORROW || receiver == AST_RECEIVER_BORROW_MUT;
    if (is_borrowed && !has_error(param.type.type)) {
        TypeReader reader = reader_for(worker, function);
        AstName name = ast->function.receiver_region;
        VEC_PUSH(worker->scratch, &reader.regions, read_region(&reader, (AstNames){&name, name.symbol != NULL}));
        for (uint32_t i = 0; i < param.type.type->region_count; i++)
            VEC_PUSH(worker->scratch, &reader.regions, param.type.regions[i]);
        const Type *type = type_ref(worker->program, param.type.type, receiver == AST_RECEIVER_BORROW_MUT);
        param.type = reader_take_fresh(&reader, type, function, param.span);
    } else if (param.type.type->kind == TYPE_DYN) {
        report_bare_dyn(worker, param.type.type, param.span);
    }
    VEC_PUSH(worker->keep, &function->function.params, param);
}

// The default's type has the function's own type defaults applied. It is generic only if other parameters remain.
static const Decl *default_argument(Worker *worker, Decl *function, const AstExpr *value, const Type *type) {
    const Generics *generics = &function->generics;
    const Type **args = arena_copy(worker->scratch, generics->identity.at, generics->identity.len * sizeof *args);
    TypeList list = {args, generics->identity.len};
    for (uint32_t i = generics->inherited; i < list.len; i++)
        if (generics->params.at[i]->fallback)
            args[i] = type_substitute(worker->program, generics->params.at[i]->fallback, list);
    Decl *constant = constant_create(worker, function, value, type_substitute(worker->program, type, list));
    bool may_be_generic = value->kind == AST_EXPR_NAME || value->kind == AST_EXPR_MEMBER ||
                          value->kind == AST_EXPR_CALL || value->kind == AST_EXPR_BINARY;
    if ((constant->type.type->contains & TYPE_HAS_PARAM) || (may_be_generic && constant->type.type == type))
        generics_inherit(&constant->generics, generics);
    if (has_error(type)) constant->flags |= DECL_FLAG(BROKEN);
    VEC_PUSH(worker->keep, &function->file->decls, constant);
    return constant;
}

static void read_params(Worker *worker, Decl *function) {
    AstParams list = function->ast->function.params;
    VEC_RESERVE(worker->keep, &function->function.params, list.len + DECL_IS(function, HAS_RECEIVER));
    if (DECL_IS(function, HAS_RECEIVER)) read_receiver(worker, function);
    TypeReader reader = reader_for(worker, function);
    for (const AstParam *ast = list.at; ast < LIST_END(list); ast++) {
        Param param = {.name = ast->name.symbol, .span = ast->name.span, .is_var = ast->is_var};
        param.type = reader_take_fresh(&reader, read_type(&reader, ast->type, 0), function, ast->type->span);
        if (ast->attributes.len) attributes_apply_to_param(worker, function, ast, &param);
        if (ast->default_value)
            param.fallback = default_argument(worker, function, ast->default_value, param.type.type);
        VEC_PUSH(worker->keep, &function->function.params, param);
    }
}

static void add_slots(Worker *worker, RegionVec *sources, Annotated type) {
    for (uint32_t i = 0; i < type.type->region_count; i++) VEC_PUSH(worker->scratch, sources, type.regions[i]);
}

static bool params_mention(const FunctionInfo *info, const Type *subject) {
    for (uint32_t i = 0; subject->kind == TYPE_PARAM && i < info->params.len; i++)
        if (type_mentions(info->params.at[i].type.type, subject->param)) return true;
    return false;
}

// The receiver if it is a reference, else every scoped parameter. A parameter of type `I: Iterator<StringView>` is
// scoped by the regions of its bound.
static Region elided_region(Worker *worker, Decl *function, Span span) {
    const FunctionInfo *info = &function->function;
    if (DECL_IS(function, HAS_RECEIVER) && info->params.at[0].type.type->kind == TYPE_REF)
        return info->params.at[0].type.regions[0];
    RegionVec sources = {0};
    for (uint32_t i = 0; i < info->params.len; i++) add_slots(worker, &sources, info->params.at[i].type);
    bool is_declared_by_interface =
        function->parent && (function->parent->kind == DECL_INTERFACE || is_in_interface_impl(function));
    for (uint32_t i = 0; !is_declared_by_interface && i < function->generics.predicates.len; i++) {
        const Predicate *predicate = &function->generics.predicates.at[i];
        if (predicate->bound.type->decl && params_mention(info, predicate->subject.type))
            add_slots(worker, &sources, predicate->bound);
    }
    return region_within(worker, function, sources, span);
}

static void read_result(Worker *worker, Decl *function) {
    const AstType *ast = function->ast->function.result;
    if (!ast) {
        function->function.result.type = type_primitive(worker->program, TYPE_VOID);
        return;
    }
    TypeReader reader = reader_for(worker, function);
    reader.result_of = function;
    const Type *type = read_type(&reader, ast, ALLOW_VOID);
    Region omitted = reader.from_params;
    bool omits = false;
    for (uint32_t i = 0; i < reader.regions.len; i++) omits |= reader.regions.at[i] == REGION_INFERRED;
    if (omits && omitted == REGION_STATIC) omitted = elided_region(worker, function, ast->span);
    function->function.result = reader_take(&reader, type, omitted);
}

static bool is_callable(const Decl *function, const Type *type) {
    unsigned kind;
    if (has_error(type) || type->kind == TYPE_FN || callable_signature(type, &kind)) return true;
    if (type->kind == TYPE_REF) return is_callable(function, type->args.at[0]);
    if (type->kind == TYPE_ADT)
        return DECL_IS(type->decl, OWNER) && type->args.len && is_callable(function, type->args.at[0]);
    for (uint32_t i = 0; i < function->generics.predicates.len; i++) {
        const Predicate *predicate = &function->generics.predicates.at[i];
        if (predicate->subject.type == type && !predicate->bound.type->decl) return true;
    }
    return false;
}

static void mark_effects_of(Worker *worker, Decl *function, const AstExpr *word) {
    for (uint32_t i = 0; i < function->function.params.len; i++) {
        Param *param = &function->function.params.at[i];
        if (param->name != word->name.symbol) continue;
        if (!is_callable(function, param->type.type))
            diag_report(worker->diags, DIAG_BAD_EFFECTS_OF, word->span,
                        "`%s` has no effects, since `%s` cannot be called", param->name->text,
                        shown(worker, param->type.type));
        else if (param->is_var && param->type.type->kind != TYPE_PARAM)
            diag_report(worker->diags, DIAG_BAD_EFFECTS_OF, word->span,
                        "`%s` is a `var`, so it could come to hold a function with other effects", param->name->text);
        else
            param->effects_at_call = true;
        return;
    }
    diag_report(worker->diags, DIAG_BAD_EFFECTS_OF, word->span, "`%s` has no parameter `%s`", function->name->text,
                word->name.symbol->text);
}

void signature_resolve(Worker *worker, Decl *function) {
    uint32_t errors = worker->diags->error_count;
    read_params(worker, function);
    read_result(worker, function);
    bool is_broken = worker->diags->error_count > errors || has_error(function->function.result.type) ||
                     (function->parent && DECL_IS(function->parent, BROKEN));
    for (uint32_t i = 0; i < function->function.params.len; i++)
        is_broken |= has_error(function->function.params.at[i].type.type);
    if (is_broken) function->flags |= DECL_FLAG(BROKEN);
    attribute_visit_words(worker, function, function->ast, "effectsOf", mark_effects_of);
    if (function->function.implements) method_inherit_attributes(worker, function);
}
