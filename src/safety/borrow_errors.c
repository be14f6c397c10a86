// Explains what the searches find: where the loan was made, what conflicts with it, and why it still matters.
#include "safety/borrows.h"
#include "types/properties.h"

static const Inst *inst_at(const Borrows *b, Point point) { return timeline_inst(b->line, point); }
static bool is_closure(const Borrows *b) { return b->body->decl->kind == DECL_CLOSURE; }

// One mistake often shows through several loans, so each position is reported once.
static bool is_new(Borrows *b, uint64_t key) {
    if (map_get_u64(&b->reported, key)) return false;
    map_put_u64(b->regions.arena, &b->reported, key, b);
    b->errors++;
    return true;
}

// Escapes.

typedef enum { EXIT_RESULT, EXIT_STORE, EXIT_BOUND, EXIT_CALLABLE } ExitKind;

typedef struct {
    ExitKind kind;
    Span span;
} Exit;

static bool writes_result(const Borrows *b, const Inst *inst) {
    return inst->dest && b->body->places.at[inst->dest].root == b->body->locals.at[0].place;
}

// The instruction that is most to blame for a loan's reaching a universal region.
static Exit exit_of(const Borrows *b, const Finding *finding, Span otherwise) {
    const Edge *last = finding->trail ? finding->trail->edge : NULL;
    if (!last) return (Exit){EXIT_STORE, otherwise};
    if (last->cause != CAUSE_FLOW)
        return (Exit){last->cause == CAUSE_STATIC ? EXIT_BOUND : EXIT_CALLABLE, inst_at(b, last->point)->span};
    if (inst_at(b, last->point)->op == OP_RETURN) {
        for (const Trail *trail = finding->trail; trail; trail = trail->before)
            if (writes_result(b, inst_at(b, trail->edge->point)))
                return (Exit){EXIT_RESULT, inst_at(b, trail->edge->point)->span};
        return (Exit){EXIT_RESULT, otherwise};
    }
    Point point = finding->point;
    for (const Trail *trail = finding->trail; trail && finding->point == 0; trail = trail->before)
        if (trail->edge->point > point) point = trail->edge->point;
    const Inst *inst = inst_at(b, point);
    return (Exit){writes_result(b, inst) ? EXIT_RESULT : EXIT_STORE, point ? inst->span : otherwise};
}

static void note_static(Diag *diag) {
    diag_note(diag, "what is erased to `dyn`, sent to a thread or given for a `static` bound may outlive every frame; "
                    "give it an owned value, such as a `String` for a view");
}

// Shows where a closure on the loan's way captures it.
static void label_capture(const Borrows *b, Diag *diag, const Finding *finding) {
    const Timeline *line = b->line;
    for (const Trail *trail = finding->trail; trail; trail = trail->before) {
        Point point = trail->edge->point;
        const Inst *inst = inst_at(b, point);
        if (inst->op != OP_AGGREGATE || place_type(b->body, inst->dest)->kind != TYPE_CLOSURE) continue;
        for (uint32_t i = line->first_use[point]; i < line->first_use[point + 1]; i++) {
            const Use *use = &line->uses.at[i];
            if (use->kind == USE_WRITE || use->local != b->regions.vars.at[trail->edge->from].local) continue;
            if (b->body->locals.at[use->local].name)
                diag_label(diag, use->span, "the closure captures %s here", describe_place(line, use->place));
        }
    }
}

static void report_escape(Borrows *b, const Loan *loan, const Finding *finding) {
    Exit exit = exit_of(b, finding, loan->use->span);
    if (!is_new(b, exit.span.start)) return;
    const Local *local = &b->body->locals.at[loan->use->local];
    const char *owner = local->name ? describe_place(b->line, loan->use->place) : "a temporary";
    static const struct {
        DiagKind kind;
        const char *action, *primary;
    } wording[] = {
        [EXIT_RESULT] = {DIAG_RETURNS_LOCAL_BORROW, "return", "the result outlives what it borrows"},
        [EXIT_STORE] = {DIAG_STORES_LOAN, "keep", "this keeps the loan after the function returns"},
        [EXIT_BOUND] = {DIAG_HOLDS_LOAN, "give away", "this needs a value that holds no loan"},
        [EXIT_CALLABLE] = {DIAG_RETURNS_LOCAL_BORROW, "return",
                           "this function's result may borrow only its parameters"},
    };
    Diag *diag = diag_report(b->line->worker->diags, wording[exit.kind].kind, exit.span,
                             "cannot %s a borrow of %s, which this %s owns", wording[exit.kind].action, owner,
                             is_closure(b) ? "closure" : "function");
    diag_primary(diag, "%s", wording[exit.kind].primary);
    if (loan->use->span.start != exit.span.start || loan->use->span.end != exit.span.end)
        diag_label(diag, loan->use->span, "%s is borrowed here", owner);
    if (local->name) diag_label(diag, local->span, "`%s` lives only until the end of its block", local->name->text);
    label_capture(b, diag, finding);
    if (exit.kind == EXIT_BOUND) note_static(diag);
    if (exit.kind == EXIT_RESULT) diag_note(diag, "return an owned value, or borrow from a parameter");
}

// Whether some method of the interface could hand out what an implementing type borrows, under another region.
static bool interface_reveals(Worker *worker, const Decl *interface) {
    for (uint32_t i = 0; i < interface->members.len; i++) {
        const Decl *method = decl_resolved(worker, interface->members.at[i]);
        if (method->kind == DECL_FUNCTION && (method->function.result.type->region_count || method->region_count))
            return true;
    }
    return false;
}

static bool type_reveals(const Borrows *b, const Type *type, Map *seen) {
    Worker *worker = b->line->worker;
    const void *key = type->kind == TYPE_ADT ? (const void *)type->decl : type;
    bool is_first = !map_get(seen, key);
    map_put(b->regions.arena, seen, key, type);
    if (type->kind == TYPE_FN && type->contains & TYPE_HAS_PARAM && type->args.at[type->args.len - 1]->region_count)
        return true;
    if (type->kind == TYPE_DYN && (type->decl ? interface_reveals(worker, type->decl) : type->flags & TYPE_BORROWS))
        return true;
    for (uint32_t i = 0; (is_first || type->kind == TYPE_ADT) && i < type->args.len; i++)
        if (type_reveals(b, type->args.at[i], seen)) return true;
    for (uint32_t v = 0; is_first && type->kind == TYPE_ADT && v < type->decl->adt.variants.len; v++)
        for (uint32_t i = 0; i < type->decl->adt.variants.at[v].fields.len; i++)
            if (type_reveals(b, type->decl->adt.variants.at[v].fields.at[i].type.type, seen)) return true;
    return false;
}

// A reference that outlasts the loans inside a `T` is harmless to a function that has no way to look inside one.
static bool can_look_inside(const Borrows *b, const GenericParam *param) {
    const Generics *scope = b->regions.scope;
    Map seen = {0};
    for (uint32_t i = 0; i < scope->predicates.len; i++) {
        const Predicate *predicate = &scope->predicates.at[i];
        bool is_about = type_mentions(predicate->subject.type, param) || type_mentions(predicate->bound.type, param);
        if (is_about && type_reveals(b, predicate->bound.type, &seen)) return true;
    }
    for (LocalId local = 0; local < b->body->locals.len; local++)
        if (type_reveals(b, local_type(b->body, local), &seen)) return true;
    return false;
}

static const Param *param_with_region(const Borrows *b, Var var) {
    const Decl *decl = b->body->decl;
    for (uint32_t i = 0; decl->kind == DECL_FUNCTION && i < decl->function.params.len; i++) {
        const Param *param = &decl->function.params.at[i];
        for (uint32_t k = 0; k < param->type.type->region_count; k++)
            if (param->type.regions[k] == var) return param;
    }
    return NULL;
}

static const GenericParam *generic_of(const Borrows *b, Var var) {
    const Generics *scope = b->regions.scope;
    uint32_t index = var - ambient_of_param(scope, 0);
    return index < scope->params.len ? scope->params.at[index] : NULL;
}

static const char *describe_source(const Borrows *b, Var var, Span *span) {
    const Generics *scope = b->regions.scope;
    Arena *arena = b->regions.arena;
    const GenericParam *generic = generic_of(b, var);
    const Param *param = param_with_region(b, var);
    *span = SPAN_NONE;
    if (var == b->environment) return "what the closure owns or captures mutably";
    *span = generic ? generic->span : param ? param->span : scope->regions.at[var].span;
    if (generic) return arena_printf(arena, "what a `%s` may borrow", generic->name->text);
    if (param && param->name) {
        bool is_outer = param->type.type->kind == TYPE_REF && param->type.regions[0] == var;
        return arena_printf(arena, is_outer ? "`%s`" : "what `%s` borrows", param->name->text);
    }
    Symbol name = scope->regions.at[var].name;
    return name ? arena_printf(arena, "region `%s`", name->text) : "a region of the signature";
}

static void explain_target(const Borrows *b, Diag *diag, Var source, Var target, ExitKind kind) {
    const Generics *scope = b->regions.scope;
    const Param *from = param_with_region(b, source), *into = param_with_region(b, target);
    if (source == b->environment) {
        diag_note(diag, "the next call could change or destroy it; return a copy, or capture it only for reading");
    } else if (generic_of(b, source)) {
        diag_note(diag, "add a `static` bound to it, or take it by a reference with the region that it must outlive");
    } else if (kind == EXIT_BOUND) {
        note_static(diag);
    } else if (target == REGION_STATIC) {
        diag_note(diag,
                  "only what lives for the whole program, such as a literal or a static, has the region `static`");
    } else if (kind == EXIT_RESULT && from && from->name && !scope->regions.at[target].name) {
        diag_note(diag, "name the source in the result, as in `borrow(%s) T`, or give both one named region",
                  from->name->text);
    } else {
        if (into && into != from && into->name)
            diag_label(diag, into->span, "it must live as long as a region of `%s`", into->name->text);
        else if (scope->regions.at[target].name)
            diag_label(diag, scope->regions.at[target].span, "it must live as long as `%s`",
                       scope->regions.at[target].name->text);
        diag_note(diag,
                  "each omitted region of a parameter is a different one; declare `<region r>` and use it for both");
    }
}

void report_universal(Borrows *b, Var source, Finding finding) {
    const GenericParam *generic = generic_of(b, source);
    if (generic && !can_look_inside(b, generic)) return;
    Exit exit = exit_of(b, &finding, b->body->decl->span);
    // Two regions that had to be equal fail in both directions.
    uint64_t pair =
        source < finding.holder ? (uint64_t)source << 32 | finding.holder : (uint64_t)finding.holder << 32 | source;
    if (!is_new(b, pair | (uint64_t)1 << 63) || !is_new(b, exit.span.start)) return;
    Span origin;
    const char *name = describe_source(b, source, &origin);
    Diags *diags = b->line->worker->diags;
    Diag *diag;
    if (exit.kind == EXIT_BOUND) {
        diag = diag_report(diags, DIAG_HOLDS_LOAN, exit.span, "this value holds a loan of %s", name);
        diag_primary(diag, "this needs a value that holds no loan");
    } else if (exit.kind == EXIT_STORE) {
        diag = diag_report(diags, DIAG_STORES_LOAN, exit.span,
                           "this keeps a loan of %s for longer than the signature allows", name);
        diag_primary(diag, "the loan is stored here");
    } else {
        diag = diag_report(diags, DIAG_RESULT_BORROWS_TOO_MUCH, exit.span,
                           "the result borrows from %s, which the signature does not allow", name);
        diag_primary(diag, exit.kind == EXIT_RESULT ? "returned here"
                                                    : "this function's result may borrow only its parameters");
    }
    diag_label(diag, origin, "the loan comes from here");
    label_capture(b, diag, &finding);
    explain_target(b, diag, source, finding.holder, exit.kind);
}

// Conflicts.

enum { NEARBY_USES = 24 }; // how far to look for what a use is the first step of

static bool is_spelled_borrow(const Borrows *b, const Use *use) {
    Span span = inst_at(b, use->point)->span;
    return span.start && str_starts_with(sources_text(b->line->worker->program->sources, span), STR("borrow "));
}

// Whether the use is the first step of an assignment to its own place, as in `x += 1`.
static bool begins_assignment(const Borrows *b, const Use *use) {
    const Inst *inst = inst_at(b, use->point);
    if (use->kind == USE_WRITE || inst->flags & (INST_FOR_WRITE | INST_OVERWRITE)) return true;
    const Timeline *line = b->line;
    const Use *end = &line->uses.at[line->first_use[line->stretches[line->stretch_of[use->point]].last + 1]];
    for (const Use *later = use; later < end && later < use + NEARBY_USES; later++)
        if (later->kind == USE_WRITE && later->place == use->place && later->span.start == use->span.start) return true;
    return false;
}

// Whether the shared borrow only leads, through `@view`, `@deref` or `@index`, to a value that is copied.
static bool begins_read(const Borrows *b, const Use *use) {
    const Place *places = b->body->places.at;
    const Use *end = LIST_END(b->line->uses);
    PlaceId reference = inst_at(b, use->point)->dest;
    for (const Use *later = use + 1; later < end && later < use + NEARBY_USES; later++) {
        if (places[later->place].root != reference || later->kind >= USE_DROP || later->kind == USE_LENGTH) continue;
        if (b->body->locals.at[later->local].name) return false;
        if (later->kind == USE_COPY && later->place != reference) return true;
        const Inst *inst = inst_at(b, later->point);
        uint64_t accessors = DECL_FLAG(VIEW) | DECL_FLAG(DEREF) | DECL_FLAG(INDEX);
        if (inst->op != OP_CALL || !(b->body->items.at[inst->detail].ref.decl->flags & accessors)) return false;
        reference = inst->dest;
    }
    return false;
}

// A shared borrow that the user did not write counts as a read when it is of something Copy.
static bool is_read(const Borrows *b, const Use *use) {
    if (use->kind != USE_BORROW) return use->kind < USE_BORROW;
    if (is_spelled_borrow(b, use) || type_is_view(place_type(b->body, inst_at(b, use->point)->dest))) return false;
    return type_is_copy(b->line->worker, place_type(b->body, use->place)) || begins_read(b, use);
}

static Diag *report_use(Borrows *b, const Loan *loan, const Use *use) {
    Diags *diags = b->line->worker->diags;
    const char *name = describe_place(b->line, use->place), *how = loan->use->kind == USE_BORROW_MUT ? "mutably " : "";
    Diag *diag;
    if (begins_assignment(b, use)) {
        diag = diag_report(diags, DIAG_WRITE_WHILE_BORROWED, use->span, "cannot assign to %s while it is %sborrowed",
                           name, how);
        diag_primary(diag, "assigned here");
    } else if (use->kind == USE_MOVE) {
        diag = diag_report(diags, DIAG_WRITE_WHILE_BORROWED, use->span, "cannot move %s while it is %sborrowed", name,
                           how);
        diag_primary(diag, "moved here");
    } else if (use->kind >= USE_DROP) {
        bool is_named = b->body->locals.at[use->local].name != NULL;
        diag = diag_report(diags, DIAG_DESTROYED_WHILE_BORROWED, use->span,
                           "%s is destroyed while it is still borrowed", is_named ? name : "a temporary");
        diag_primary(diag, is_named ? "its scope ends here" : "the temporary ends with this statement");
        if (is_named) diag_label(diag, b->body->locals.at[use->local].span, "declared here");
        if (!is_named) diag_note(diag, "bind the value with `let`, so that it lasts to the end of the block");
    } else if (is_read(b, use)) {
        diag = diag_report(diags, DIAG_READ_WHILE_BORROWED, use->span, "cannot read %s while it is mutably borrowed",
                           name);
        diag_primary(diag, "read here");
    } else {
        const char *wanted = use->kind == USE_BORROW_MUT ? " mutably" : "";
        diag = diag_report(diags, DIAG_CONFLICTING_BORROW, use->span, "cannot borrow %s%s while it is %sborrowed", name,
                           wanted, how);
        diag_primary(diag, "borrowed%s here", wanted);
    }
    return diag;
}

static void explain_later_use(const Borrows *b, Diag *diag, const Loan *loan, const Finding *finding) {
    if (var_is_universal(b, finding->holder)) {
        Exit exit = exit_of(b, finding, loan->use->span);
        diag_label(diag, exit.span, "the loan is %s here, so it lasts for the rest of the function",
                   exit.kind == EXIT_RESULT ? "returned" : "stored");
        return;
    }
    const Use *later = region_next_use(b, finding->holder, finding->conflict);
    if (!later) return;
    Op op = inst_at(b, later->point)->op;
    const Local *holder = &b->body->locals.at[later->local];
    if (op == OP_RETURN) {
        diag_note(diag, "the function's result holds the loan, and is already computed");
    } else if (later->kind == USE_DROP) {
        diag_label(diag, later->span, "the loan is used here, when %s is destroyed",
                   describe_place(b->line, later->place));
        if (holder->name && finding->conflict->kind >= USE_DROP && finding->conflict->kind != USE_WRITE)
            diag_note(diag, "locals are destroyed in reverse order, so declare `%s` after what it borrows",
                      holder->name->text);
    } else if (op == OP_TOUCH && !holder->name) {
        diag_note(diag, "a value stays borrowed while it is matched, indexed or looped over");
    } else {
        // An argument is shown by its call.
        Span span = later->span.start == loan->use->span.start ? inst_at(b, later->point)->span : later->span;
        diag_label(diag, span, "the loan is used %shere",
                   later->point < finding->conflict->point ? "in the next round of the loop, " : "later, ");
    }
}

void report_loan(Borrows *b, const Loan *loan, Finding finding) {
    if (finding.escapes) {
        report_escape(b, loan, &finding);
        return;
    }
    const Use *use = finding.conflict;
    if (map_get_u64(&b->reported, (uint64_t)1 << 32 | loan->use->span.start) || !is_new(b, use->span.start)) return;
    is_new(b, (uint64_t)1 << 32 | loan->use->span.start);
    Diag *diag = report_use(b, loan, use);
    diag_label(diag, loan->use->span, "%s is %sborrowed here%s", describe_place(b->line, loan->use->place),
               loan->use->kind == USE_BORROW_MUT ? "mutably " : "",
               use->point < loan->use->point || use == loan->use ? ", in an earlier round of the loop" : "");
    explain_later_use(b, diag, loan, &finding);
}
