// The rules about effects, and their wording: what made the context, and the chain of calls down to the effect.
#include "effects/effects.h"
#include "effects/formatting.h"
#include "effects/solver.h"
#include "instance/targets.h"

typedef struct {
    Worker *worker;
    const Solution *solutions;
    bool has_guards;
    Map reported; // by position, since one place in the source may be many sites
} Rules;

static unsigned first_kind(Effects effects) { return effects & EFFECT_SLEEP ? 0 : effects & EFFECT_ALLOC ? 1 : 2; }

static const char *verb_of(unsigned kind) {
    static const char *const verbs[EFFECT_KINDS] = {"may sleep", "may allocate", "may not run in an interrupt"};
    return verbs[kind];
}

static const char *callee_name(Worker *worker, const Site *site) {
    Arena *arena = worker->scratch;
    const Instance *callee = site->callee ? site->callee->instance : NULL;
    if (!callee) return "a call through a function pointer";
    const Decl *decl = callee->item.decl;
    if (decl && DECL_IS(decl, DROP_BLOCK))
        return arena_printf(arena, "destroying a `%s`", type_name(arena, callee->params.at[0]->args.at[0]));
    if (decl)
        return decl->kind == DECL_CLOSURE ? decl_name(arena, decl)
                                          : arena_printf(arena, "`%s`", decl_name(arena, decl));
    bool is_call = callee->kind == INSTANCE_CALL || (callee->kind == INSTANCE_VIRTUAL && callee->slot != SLOT_DROP);
    if (is_call && callee->kind == INSTANCE_VIRTUAL && callee->type->decl)
        return arena_printf(arena, "`%s` through `dyn`",
                            decl_name(arena, callee->type->decl->members.at[callee->slot - SLOT_FIRST_METHOD]));
    const char *action = is_call ? "calling" : callee->kind == INSTANCE_PLACED ? "placing" : "destroying";
    return arena_printf(arena, "%s a `%s`", action, type_name(arena, callee->type));
}

static void explain_chain(Rules *rules, Diag *diag, const Site *site, unsigned kind) {
    enum { SHOWN_STEPS = 12, SHOWN_LABELS = 5 };
    Worker *worker = rules->worker;
    Text chain = {0};
    uint32_t steps = 0, labels = 0;
    for (const Site *next; site; site = next) {
        const Node *callee = site->callee;
        next = callee ? rules->solutions[callee->index].causes[kind] : NULL;
        if (++steps <= SHOWN_STEPS || !next)
            text_printf(&chain, "%s%s",
                        steps == 1                ? ""
                        : steps > SHOWN_STEPS + 1 ? " → … → "
                                                  : " → ",
                        callee_name(worker, site));
        if (next && node_is_user_code(callee) && labels++ < SHOWN_LABELS)
            diag_label(diag, next->span, "%s %s", callee_name(worker, next), verb_of(kind));
        const Decl *last = !next && callee ? callee->instance->item.decl : NULL;
        if (last && !last->file->package->is_library)
            diag_label(diag, last->span,
                       kind == 2                    ? "this is marked `@forbid(irq)`"
                       : DECL_IS(last, HAS_EFFECTS) ? "this declares the effect"
                                                    : "with no `@effects`, this has them all");
        else if (!next && !last)
            text_puts(&chain, ", whose type allows it");
    }
    if (steps > 1) diag_note(diag, "the chain is %s", text_cstr(&chain));
    text_free(&chain);
}

static bool is_first_report(Rules *rules, Span span) {
    uint64_t key = (uint64_t)span.start << 32 | span.end;
    if (map_get_u64(&rules->reported, key)) return false;
    map_put_u64(rules->worker->scratch, &rules->reported, key, rules);
    return true;
}

// NULL if this place has been reported.
static Diag *report(Rules *rules, DiagKind code, const Node *node, const Site *site, Effects effects,
                    const char *rule) {
    Worker *worker = rules->worker;
    Span span = node_user_span(node, site->span);
    if (!is_first_report(rules, span)) return NULL;
    unsigned kind = first_kind(effects);
    Diag *diag = diag_report(worker->diags, code, span, "%s %s, %s", callee_name(worker, site), verb_of(kind), rule);
    explain_chain(rules, diag, site, kind);
    node_label_origin(worker, diag, node);
    return diag;
}

static void label_guard(Worker *worker, Diag *diag, const Node *node, const Site *site) {
    const Body *body = node->body;
    const char *guard =
        type_name(worker->scratch, instance_type(worker, node->instance, place_type(body, site->guard)));
    const Place *root = &body->places.at[body->places.at[site->guard].root];
    const Local *owner = node_is_user_code(node) && root->kind == PLACE_LOCAL ? &body->locals.at[root->index] : NULL;
    if (owner && owner->span.start)
        diag_label(diag, owner->span, "this `%s` makes the context atomic until it is destroyed or moved away", guard);
    else
        diag_note(diag, "a `%s` is still owned%s%s", guard, body->decl ? " inside " : "",
                  body->decl ? decl_name(worker->scratch, body->decl) : "");
}

static void report_guarded_write(Rules *rules, GuardedWrite write) {
    Worker *worker = rules->worker;
    Span span = node_user_span(write.node, write.site->span);
    if (!is_first_report(rules, span)) return;
    Diag *diag = diag_report(worker->diags, DIAG_FORBIDDEN_EFFECT, span,
                             "%s may write to a formatter whose destination may sleep, but a guard is held",
                             callee_name(worker, write.site));
    label_guard(worker, diag, write.node, write.site);
    diag_label(diag, node_user_span(write.start, write.start->origin_span), "this formats into such a destination");
    diag_note(diag, "copy the value out and end the guard before writing, or use `formatInto`, which never sleeps");
}

static bool is_denied_allocation(const Decl *decl, const Site *site) {
    const Decl *callee = site->callee ? site->callee->instance->item.decl : NULL;
    return (decl->file->package->denied & DENY_ALLOC) && callee && callee->file->package != decl->file->package;
}

static void check_function_rules(Rules *rules, const Node *node, const Site *site, Effects effects) {
    const Decl *decl = node->instance->item.decl;
    bool is_function = decl->kind == DECL_FUNCTION;
    Effects own = site->is_deferred ? 0 : effects & EFFECTS_ALL;
    if (effects & context_forbids(decl)) {
        bool is_irq = DECL_IS(decl, CONTEXT_IRQ);
        Diag *diag = report(rules, DIAG_FORBIDDEN_EFFECT, node, site, effects & context_forbids(decl),
                            is_irq ? "but this is an interrupt handler" : "but the context is atomic");
        diag_label(diag, decl->span, "this is `@context(%s)`", is_irq ? "irq" : "atomic");
    } else if (is_function && DECL_IS(decl, HAS_EFFECTS) && (own & ~decl->function.effects)) {
        Diag *diag = report(rules, DIAG_FORBIDDEN_EFFECT, node, site, own & ~decl->function.effects,
                            "which `@effects` does not allow here");
        const Decl *bounded = decl->function.implements && DECL_IS(decl->function.implements, HAS_EFFECTS)
                                  ? decl->function.implements
                                  : decl;
        diag_label(diag, bounded->span, "the bound is declared for this");
    } else if (is_function && DECL_IS(decl, CONSTANT) && own && node_is_user_code(node)) {
        report(rules, DIAG_NOT_CONSTANT, node, site, own, "so a `@constant` function cannot call it");
    } else if ((effects & EFFECT_ALLOC) && is_denied_allocation(decl, site)) {
        report(rules, DIAG_DENIED, node, site, EFFECT_ALLOC, "and `alloc` is denied in this package");
    }
}

static void check_site(Rules *rules, const Node *node, const Site *site) {
    rules->has_guards |= site->guard != 0;
    Effects effects = site->kind == SITE_MENTION ? 0 : site_effects(rules->solutions, site);
    if (!effects) return;
    if (site->kind == SITE_CONVERSION) {
        effects &= EFFECTS_ALL & ~site->effects;
        if (effects)
            report(rules, DIAG_CLOSURE_DOES_NOT_FIT, node, site, effects,
                   "which the type that it becomes does not allow");
    } else if (site->guard && (effects & EFFECT_SLEEP)) {
        Diag *diag = report(rules, DIAG_FORBIDDEN_EFFECT, node, site, EFFECT_SLEEP, "but a guard is held");
        label_guard(rules->worker, diag, node, site);
    } else if (site->no_alloc && (effects & EFFECT_ALLOC)) {
        report(rules, DIAG_FORBIDDEN_EFFECT, node, site, EFFECT_ALLOC,
               "which the initialiser of a `stack` binding may not");
    } else if (node->instance->item.decl) {
        check_function_rules(rules, node, site, effects);
    }
}

void effects_check(Worker *worker, InstanceGraph *graph) {
    Rules rules = {.worker = worker, .solutions = effects_solve(worker, graph)};
    // The user's own sites come first, as they say best what went wrong at a place.
    for (unsigned in_library = 0; in_library < 2; in_library++) {
        for (uint32_t i = 0; i < graph->nodes.len; i++) {
            const Node *node = graph->nodes.at[i];
            if (node_is_user_code(node) == in_library) continue;
            for (uint32_t k = 0; k < node->sites.len; k++) check_site(&rules, node, &node->sites.at[k]);
        }
    }
    if (!rules.has_guards) return;
    GuardedWrites writes = formatting_guarded_writes(worker, graph);
    for (uint32_t i = 0; i < writes.len; i++) report_guarded_write(&rules, writes.at[i]);
}
