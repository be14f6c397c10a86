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

CgenOutput cgen_program(Worker *worker, const CgenSetup *setup) {
    const Options *options = &worker->program->options;
    Generator generator = {.program = worker->program, .setup = setup};
    Writer w = {.generator = &generator, .worker = worker};
    intern_table_init(&generator.entity_table);
    intern_table_init(&generator.type_table);
    names_reserve(&generator, worker);

    Entities shown = header_entities(&w);
    bool has_header = setup->names_exports_header;
    for (uint32_t i = 0; i < shown.len; i++) {
        has_header |= shown.at[i]->is_external;
        if (shown.at[i]->is_external) VEC_PUSH(worker->keep, &generator.roots, shown.at[i]);
    }
    if (!options->freestanding && (options->testing || worker->program->main))
        VEC_PUSH(worker->keep, &generator.roots, entity_for(&w, ENTITY_MAIN, NULL));
    entities_write(&generator, worker, likely_functions(&w));
    entities_write(&generator, worker, generator.roots);
    entities_write(&generator, worker, shown);

    CgenOutput output = {0};
    Str header = has_header ? header_write(&w, shown) : (Str){0};
    units_write(&w, &output);
    runtime_write(&w, &output);
    if (has_header) VEC_PUSH(worker->keep, &output.files, (CFile){.path = setup->exports_header, .text = header});

    text_free(&w.text);
    intern_table_free(&generator.type_table);
    intern_table_free(&generator.entity_table);
    return output;
}
