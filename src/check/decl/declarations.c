// The steps of checking declarations, and resolution on demand.
#include "check/check.h"
#include "check/decl/internal.h"

static void alias_resolve(Worker *worker, Decl *alias) {
    TypeReader reader = reader_for(worker, alias);
    alias->type = reader_take(&reader, read_type(&reader, alias->ast->type, ALLOW_VOID | ALLOW_DYN), REGION_INFERRED);
}

static const Type *per_cpu_of(Worker *worker, const Decl *decl, const Type *type) {
    const Decl *per_cpu = worker->program->lang[LANG_PER_CPU];
    if (!per_cpu) {
        diag_report(worker->diags, DIAG_BAD_ATTRIBUTE, ast_find_attribute(decl->ast->attributes, "percpu")->span,
                    "`@percpu` needs the kernel library, which `--kernel PORT` selects");
        return error_type(worker);
    }
    return type_adt(worker->program, per_cpu, (TypeList){&type, 1});
}

static void variable_resolve(Worker *worker, Decl *decl) {
    TypeReader reader = reader_for(worker, decl);
    const AstType *ast = decl->ast->variable.type;
    const Type *type = read_type(&reader, ast, 0);
    if (DECL_IS(decl, PERCPU)) {
        type = per_cpu_of(worker, decl, type);
        reader_note_use(&reader, (TypeUse){.type = type, .span = ast->span});
    }
    decl->type = reader_take(&reader, type, REGION_STATIC);
    if (has_error(type)) decl->flags |= DECL_FLAG(BROKEN);
}

static void resolve_contents(Worker *worker, Decl *decl) {
    header_resolve(worker, decl);
    switch (decl->kind) {
    case DECL_FUNCTION: signature_resolve(worker, decl); break;
    case DECL_STRUCT:
    case DECL_ENUM: adt_resolve(worker, decl); break;
    case DECL_CONST:
    case DECL_STATIC: variable_resolve(worker, decl); break;
    case DECL_ALIAS: alias_resolve(worker, decl); break;
    case DECL_INTERFACE:
    case DECL_IMPL:
    case DECL_CLOSURE: break;
    }
}

void check_resolve(Worker *worker, Decl *decl) {
    if (decl->state == RESOLVE_RUNNING) return;
    if (decl->state == RESOLVE_PENDING) {
        ArenaMark mark = arena_mark(worker->scratch);
        atomic_store_explicit(&decl->state, RESOLVE_RUNNING, memory_order_relaxed);
        tables_of(worker)->depth++;
        resolve_contents(worker, decl);
        tables_of(worker)->depth--;
        atomic_store_explicit(&decl->state, RESOLVE_DONE, memory_order_release);
        arena_rewind(worker->scratch, mark);
    }
    if (decl_is_adt(decl)) adt_try_complete(worker, decl);
}

static void for_each_file(Worker *worker, void (*visit)(Worker *worker, File *file)) {
    const Program *program = worker->program;
    for (uint32_t i = 0; i < program->packages.len; i++)
        for (uint32_t k = 0; k < program->packages.at[i]->files.len; k++)
            visit(worker, program->packages.at[i]->files.at[k]);
}

// Bodies would otherwise meet the same mistake at each use of the type.
static void quarantine(Worker *worker, const TypeUse *use) {
    Decl *scope = (Decl *)use->scope;
    if (decl_is_adt(scope))
        adt_discard_field_at(worker, scope, use->span);
    else if (scope->kind != DECL_IMPL && scope->kind != DECL_INTERFACE)
        scope->flags |= DECL_FLAG(BROKEN);
}

static void validate_all(Worker *worker) {
    Declarations *tables = tables_of(worker);
    ArenaMark mark = arena_mark(worker->scratch);
    for (uint32_t i = 0; i < tables->uses.len; i++) {
        TypeUse use = tables->uses.at[i];
        uint32_t errors = worker->diags->error_count;
        type_use_validate(worker, &use);
        if (worker->diags->error_count > errors) quarantine(worker, &use);
        arena_rewind(worker->scratch, mark);
    }
    for (uint32_t i = 0; i < tables->all.len; i++) {
        if (needs_validation(worker, tables->all.at[i])) decl_validate(worker, tables->all.at[i]);
        arena_rewind(worker->scratch, mark);
    }
}

void check_declarations(Worker *worker) {
    Program *program = worker->program;
    Declarations *tables = program->declarations = ARENA_NEW(worker->keep, Declarations);
    if (!program->impls) program->impls = impl_index_create(worker->keep);
    tables->this_name = symbol_of(worker, "this");
    tables->self_name = symbol_of(worker, "Self");
    tables->static_name = symbol_of(worker, "static");
    collect_conditions(worker);
    attributes_init(worker);
    for_each_file(worker, collect_file);
    names_init(worker);
    for_each_file(worker, names_import);
    impls_file(worker);
    for (uint32_t i = 0; i < tables->all.len; i++) check_resolve(worker, tables->all.at[i]);
    for (uint32_t i = 0; i < tables->all.len; i++)
        if (decl_is_adt(tables->all.at[i])) adt_try_complete(worker, tables->all.at[i]);
    impl_index_seal(program->impls);
    validate_all(worker);
    main_find(worker);
}
