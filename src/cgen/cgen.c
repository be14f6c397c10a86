// The steps of generating a program.
#include "cgen/generator.h"

// A `@constant` function may exist only at compile time.
static bool is_likely_reached(const Decl *decl) {
    return decl->kind == DECL_FUNCTION && DECL_IS(decl, HAS_BODY) && !DECL_IS(decl, CONSTANT) &&
           !DECL_IS(decl, DERIVED) && !(decl->parent && DECL_IS(decl->parent, DERIVED)) && !DECL_IS(decl, TEST) &&
           !decl->generics.params.len;
}

// Starting from all of these keeps every thread busy even when the calls form one long chain.
static Entities likely_functions(Writer *w) {
    Decls decls = user_decls(w->worker, is_likely_reached);
    for (uint32_t i = 0; i < decls.len; i++)
        if (decls.at[i]->file->package == w->worker->program->root)
            use(w, ENTITY_FUNCTION, instance_of(w->worker, (ItemRef){.decl = decls.at[i]}));
    return piece_finish(w).uses;
}

const Cgen *cgen_begin(Worker *worker, const CgenSetup *setup) {
    Cgen *cgen = ARENA_NEW(worker->keep, Cgen);
    cgen->program = worker->program;
    cgen->setup = setup;
    names_reserve(cgen, worker);
    if (!setup->names_exports_header && !cgen->exports.len) return cgen;
    Generator generator = {.cgen = cgen, .scope = SCOPE_HEADER};
    Writer w = writer_for(&generator, worker);
    header_write(&w, cgen);
    arena_free(&generator.arena);
    return cgen;
}

static void use_entry_points(Writer *w) {
    const Program *program = w->worker->program;
    const CgenSetup *setup = w->cgen->setup;
    for (uint32_t i = 0; i < w->cgen->exports.len; i++) {
        const Decl *decl = w->cgen->exports.at[i];
        if (w->generator->scope == SCOPE_PROGRAM ||
            !setup->is_shared(setup->pool, w->worker, instance_of(w->worker, (ItemRef){.decl = decl})))
            use_export(w, decl);
    }
    if (!program->options.freestanding && (program->options.testing || program->main)) use(w, ENTITY_MAIN, NULL);
}

static void use_planned(Writer *w, const Instance *instance) {
    const Decl *decl = instance->item.decl;
    if (decl && (decl->kind == DECL_STATIC || decl->kind == DECL_CONST)) {
        if (!DECL_IS(decl, EXTERN) && !is_nothing(w, instance->result)) use(w, ENTITY_DATA, instance);
        return;
    }
    use(w, ENTITY_FUNCTION, instance);
    if (decl && (DECL_IS(decl, EXPORT) || DECL_IS(decl, CALLBACK))) use(w, ENTITY_C_ENTRY, instance);
}

// The unit that defines what the writer has used so far. `likely` are written first, whether they are needed or not.
static CgenUnit finish_unit(Writer *w, Entities likely) {
    Entities roots = w->generator->roots = piece_finish(w).uses;
    for (uint32_t i = 0; i < roots.len; i++) roots.at[i]->is_defined_here = true;
    entities_write(w, likely);
    entities_write(w, roots);
    return unit_write(w);
}

CgenUnit cgen_unit(Worker *worker, const Cgen *cgen, const UnitPlan *plan) {
    Generator generator = {.cgen = cgen, .scope = SCOPE_UNIT};
    Writer w = writer_for(&generator, worker);
    for (uint32_t i = 0; i < plan->instances.len; i++) use_planned(&w, plan->instances.at[i]);
    if (plan->has_entry) use_entry_points(&w);
    CgenUnit unit = finish_unit(&w, (Entities){0});
    arena_free(&generator.arena);
    return unit;
}

static void add_support(Worker *worker, const Cgen *cgen, PartNames parts, CgenOutput *output) {
    Writer w = {.cgen = cgen, .worker = worker};
    runtime_write(&w, parts, output);
    if (cgen->header.at)
        VEC_PUSH(worker->keep, &output->files, (CFile){.path = cgen->setup->exports_header, .text = cgen->header});
    text_free(&w.text);
}

CgenOutput cgen_support(Worker *worker, const Cgen *cgen, PartNames parts) {
    CgenOutput output = {0};
    add_support(worker, cgen, parts, &output);
    return output;
}

CgenOutput cgen_program(Worker *worker, const CgenSetup *setup) {
    Generator generator = {.cgen = cgen_begin(worker, setup), .scope = SCOPE_PROGRAM};
    Writer w = writer_for(&generator, worker);
    intern_table_init(&generator.entity_table);
    intern_table_init(&generator.type_table);
    Entities likely = likely_functions(&w);
    use_entry_points(&w);
    CgenUnit unit = finish_unit(&w, likely);
    intern_table_free(&generator.type_table);
    intern_table_free(&generator.entity_table);

    CgenOutput output = {0};
    VEC_PUSH(worker->keep, &output.files,
             (CFile){.path = "main.c", .text = unit.text, .needs_system_cc = unit.needs_system_cc});
    add_support(worker, generator.cgen, unit.parts, &output);
    return output;
}
