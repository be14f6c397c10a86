// The effects that a reference shows. Effects belong to instances, so a generic function is shown with the effects of
// one: its type defaults, else the plainest types that meet its bounds, and callables that have no effects.
#include "effects/effects.h"
#include "instance/graph.h"
#include "tools/doc/outline.h"
#include "types/impls.h"

static const Type *callable_for(Worker *worker, const Decl *function, const GenericParam *param, const Type **args) {
    const Generics *generics = &function->generics;
    for (const Predicate *it = generics->predicates.at; it < LIST_END(generics->predicates); it++) {
        if (it->subject.type != param->type || it->bound.type->decl) continue;
        const Type *signature =
            type_substitute(worker->program, it->bound.type->args.at[0], (TypeList){args, generics->params.len});
        return type_fn(worker->program, signature->args, signature->binders, 0, 0);
    }
    return NULL;
}

static bool try_argument(Worker *worker, const Decl *function, uint32_t index, const Type *type, const Type **args) {
    BuiltinBound unmet;
    if (!type || (type->contains & TYPE_HAS_UNKNOWN) ||
        !param_admits(worker, function->generics.params.at[index], type, &unmet))
        return false;
    size_t size = function->generics.params.len * sizeof *args;
    const Type **trial = arena_copy(worker->scratch, args, size);
    trial[index] = type;
    if (!predicates_solve(worker, NULL, function, trial)) return false;
    memcpy(args, trial, size);
    return true;
}

static bool choose_plain_argument(Worker *worker, const Decl *function, uint32_t index, const Type **args) {
    Program *program = worker->program;
    const GenericParam *param = function->generics.params.at[index];
    if (param->const_type) return try_argument(worker, function, index, type_value(program, 1), args);
    const Type *integer = type_primitive(program, TYPE_I32);
    const Decl *heap = program->lang[LANG_DEFAULT_HEAP];
    const Type *candidates[] = {param->fallback,
                                integer,
                                type_primitive(program, TYPE_F64),
                                type_text(program),
                                heap ? heap->type.type : NULL,
                                type_adt(program, program->lang[LANG_RANGE], (TypeList){&integer, 1})};
    for (size_t i = 0; i < COUNT_OF(candidates); i++)
        if (candidates[i] && !(candidates[i]->contains & TYPE_HAS_PARAM) &&
            try_argument(worker, function, index, candidates[i], args))
            return true;
    return false;
}

// Callables come last, since their signatures mention the other parameters.
static const Type **choose_arguments(Worker *worker, const Decl *function) {
    uint32_t count = function->generics.params.len;
    const Type **args = ARENA_ARRAY(worker->keep, const Type *, count);
    for (unsigned takes_callables = 0; takes_callables < 2; takes_callables++) {
        for (uint32_t i = 0; i < count; i++) {
            const Type *callable = callable_for(worker, function, function->generics.params.at[i], args);
            if ((args[i] && !(args[i]->contains & TYPE_HAS_UNKNOWN)) || (callable != NULL) != takes_callables) continue;
            if (!(callable ? try_argument(worker, function, i, callable, args)
                           : choose_plain_argument(worker, function, i, args)))
                return NULL;
        }
    }
    return args;
}

static const char *describe_sample(Arena *arena, ItemRef item) {
    Text out = {0};
    for (uint32_t i = 0; i < item.args.len; i++)
        text_printf(&out, "%s%s = %s", i ? ", " : "", item.decl->generics.params.at[i]->name->text,
                    type_name(arena, item.args.at[i]));
    return text_finish(&out, arena).at;
}

static void record(Outline *outline, const Decl *function, FunctionEffects effects) {
    Arena *arena = outline->worker->keep;
    map_put(arena, &outline->effects, function, arena_copy(arena, &effects, sizeof effects));
}

// A sample may break a rule that holds for each instance. That is no fault of the package, so it is not reported.
void outline_infer_effects(Outline *outline) {
    Diags ignored = {0};
    Worker quiet = *outline->worker;
    quiet.diags = &ignored;
    VEC(const Instance *) roots = {0};
    VEC(ItemRef) samples = {0};
    for (uint32_t i = 0; i < outline->functions.len; i++) {
        const Decl *function = outline->functions.at[i];
        bool is_declared = DECL_IS(function, HAS_EFFECTS) || DECL_IS(function, EXTERN);
        if (is_declared) record(outline, function, (FunctionEffects){function->function.effects, NULL});
        const Type **args = !is_declared && DECL_IS(function, HAS_BODY) ? choose_arguments(&quiet, function) : NULL;
        if (!args) continue;
        VEC_PUSH(quiet.keep, &samples, (ItemRef){function, {args, function->generics.params.len}});
        VEC_PUSH(quiet.keep, &roots, instance_of(&quiet, VEC_LAST(&samples)));
    }
    InstanceGraph *graph = instance_graph_of(&quiet, roots.at, roots.len);
    effects_check(&quiet, graph);
    for (uint32_t i = 0; graph->nodes.len > 0 && i < roots.len; i++) {
        const Node *node = node_of(graph, roots.at[i]);
        ItemRef sample = samples.at[i];
        if (node)
            record(outline, sample.decl,
                   (FunctionEffects){node->effects, sample.args.len ? describe_sample(quiet.keep, sample) : NULL});
    }
    diags_free(&ignored);
}
