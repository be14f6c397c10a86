// The ways into a Nova function: calls, pointers, tables, tests and `main`.
#include "cgen/generator.h"
#include "instance/targets.h"
#include "nir/build.h"

bool tracks_caller(const Instance *instance) {
    return instance->kind == INSTANCE_FUNCTION && DECL_IS(instance->item.decl, TRACK_CALLER);
}

bool takes_caller_address(Writer *w, const Instance *instance) {
    if (instance->kind != INSTANCE_FUNCTION || !DECL_IS(instance->item.decl, EXPORT)) return false;
    const Body *body = instance_template(w->worker, instance);
    for (uint32_t i = 0; body && i < body->items.len; i++) {
        const Decl *named = body->items.at[i].ref.decl;
        if (named && named->kind == DECL_FUNCTION && named->function.intrinsic == INTRINSIC_CALLER_ADDRESS) return true;
    }
    return false;
}

CExpr copy_address(Writer *w, CExpr value, const Type *type) {
    return postfix(format(w, "(%s[1]){%s}", type_use(w, type), value.text));
}

Text call_arguments(Writer *w, Call call, uint32_t count, const Type *result) {
    Text list = {0};
    type_use(w, result);
    if (is_large(w, result)) list_add(&list, call.result);
    for (uint32_t i = 0; i < count; i++)
        if (call.args[i].text) list_add(&list, call.args[i].text);
    return list;
}

const char *call_function(Writer *w, const Instance *callee, Call call) {
    Text list = call_arguments(w, call, callee->params.len, callee->result);
    if (tracks_caller(callee)) list_add(&list, call.site);
    if (takes_caller_address(w, callee)) list_add(&list, call.caller_address);
    return format(w, "%s(%s)", use(w, ENTITY_FUNCTION, callee)->name, list_finish(w, &list));
}

CExpr function_address(Writer *w, ItemRef function, const Type *type) {
    const Instance *instance = instance_of(w->worker, function);
    bool is_c = type->kind != TYPE_FN ? DECL_IS(instance->item.decl, EXTERN) || DECL_IS(instance->item.decl, EXPORT) ||
                                            DECL_IS(instance->item.decl, CALLBACK)
                                      : (type->flags & TYPE_C_ABI) != 0;
    bool is_direct =
        instance->kind == INSTANCE_FUNCTION && !tracks_caller(instance) && !takes_caller_address(w, instance);
    EntityKind kind = is_c        ? (instance->kind == INSTANCE_EXTERN ? ENTITY_EXTERN : ENTITY_C_ENTRY)
                      : is_direct ? ENTITY_FUNCTION
                                  : ENTITY_POINTEE;
    CExpr address = postfix(use(w, kind, instance)->name);
    bool is_exact = type->kind == TYPE_FN && !(kind == ENTITY_EXTERN && DECL_IS(instance->item.decl, DECLARED));
    return is_exact ? address : expr_unconst(w, type_mention(w, type), address);
}

void write_table(Writer *w, Entity *entity) {
    const Instance *table = entity->instance;

    const Instance *drop = table->slots.at[SLOT_DROP];
    put(w, "const %s %s = {{%s, %s, %s}", table_type_use(w, table->erased), entity->name,
        measure_type(w, INTRINSIC_SIZE_OF, table->type, 0).text,
        measure_type(w, INTRINSIC_ALIGN_OF, table->type, 0).text, drop ? use(w, ENTITY_SLOT, drop)->name : "NULL");
    for (uint32_t i = SLOT_FIRST_METHOD; i < table->slots.len; i++)
        put(w, ", %s", use(w, ENTITY_SLOT, table->slots.at[i])->name);
    put(w, "};\n");
}

Signature entry_signature(Writer *w, const Entity *entity) {
    const Instance *instance = entity->instance;
    Signature signature = {.params = instance->params, .result = instance->result};
    if (entity->kind == ENTITY_SLOT) {
        Program *program = w->worker->program;
        const Type **params =
            arena_copy(w->worker->scratch, instance->params.at, instance->params.len * sizeof *params);
        params[0] = type_pointer(program, type_primitive(program, TYPE_VOID), true);
        signature.params.at = params;
    }
    if (entity->kind != ENTITY_FUNCTION) return signature;
    Text hidden = {0};
    if (tracks_caller(instance)) list_add(&hidden, "NV_SITE_PARAMS");
    if (takes_caller_address(w, instance)) list_add(&hidden, "size_t nv_caller_address");
    if (hidden.len) signature.hidden = list_finish(w, &hidden);
    return signature;
}

void declare_entry(Writer *w, Entity *entity) {
    const Decl *decl = entity->kind == ENTITY_FUNCTION ? entity->instance->item.decl : NULL;
    entity->is_inline = decl && DECL_IS(decl, INLINE) && !DECL_IS(decl, NOINLINE);
    if (decl && DECL_IS(decl, NOINLINE)) put(w, "NV_NOINLINE ");
    if (decl && DECL_IS(decl, COLD)) put(w, "NV_COLD ");
    if (entity->instance->result->kind == TYPE_NEVER) put(w, "_Noreturn ");
    if (decl && decl->c.section) put(w, "NV_SECTION(%s) ", literal_string(w, symbol_str(decl->c.section)));
    if (decl && decl->c.align) put(w, "NV_ALIGNED(%u) ", decl->c.align);
    put(w, "%s;\n", declare_function(w, entity->name, entry_signature(w, entity)));
}

// An adapter only passes its arguments on; the call converts the receiver and supplies the hidden ones.
void write_adapter(Writer *w, Entity *entity) {
    const Instance *target = entity->instance;
    TypeList params = entry_signature(w, entity).params;
    Builder b = nir_begin(w->worker, NULL, target->result);
    Operand *args = ARENA_ARRAY(w->worker->scratch, Operand, params.len);
    for (uint32_t i = 0; i < params.len; i++)
        args[i] = nir_move(&b, nir_local(&b, LOCAL_PARAM, params.at[i], NULL, SPAN_NONE));
    if (target->item.decl) b.point = target->item.decl->span.start;
    uint32_t item = nir_item(&b, target->item, target);
    nir_emit(&b, OP_CALL, b.body->locals.at[0].place, args, target->params.len)->detail = item;
    nir_emit0(&b, OP_RETURN);
    write_function(w, entity, NULL, b.body);
}

static void put_call_on(Writer *w, const Instance *callee, CExpr place, const Type *type) {
    if (!callee) return;
    CExpr address = access_address(w, place, type);
    put(w, "    %s;\n", call_function(w, callee, (Call){&address, NULL, literal_site(w, 0), "0"}));
}

// Runs `main` or a test, and ends with `finish` applied to its exit status.
static void put_run(Writer *w, const Instance *function, const char *finish) {
    const Type *type = function->result;
    const char *site = tracks_caller(function) ? literal_site(w, function->item.decl->span.start) : NULL;
    const char *call = call_function(w, function, (Call){NULL, "&nv_result", site, "0"});
    if (type->kind == TYPE_I32) {
        put(w, "    %s(%s);\n", finish, call);
    } else if (!type_is_lang(type, LANG_RESULT)) {
        put(w, "    %s;\n    %s(0);\n", call, finish);
    } else {
        CExpr result = postfix("nv_result");
        const Type *error = type->args.at[1];
        put(w, is_large(w, type) ? "    %s;\n    %s;\n" : "    %s = %s;\n", declare_as(w, type, result.text, false),
            call);
        put(w, "    if (%s) %s(0);\n", access_is_variant(w, result, type, VARIANT_OK).text, finish);
        const Instance *report =
            instance_of(w->worker, (ItemRef){w->worker->program->lang[LANG_MAIN_FAILED], {&error, 1}});
        put_call_on(w, report, access_field(w, result, type, VARIANT_ERR, 0), error);
        put_call_on(w, drop_target(w->worker, type, false), result, type);
        put(w, "    %s(1);\n", finish);
    }
}

void write_test(Writer *w, Entity *entity) {

    put(w, "int %s(void) {\n", entity->name);
    put_run(w, entity->instance, "return ");
    put(w, "}\n");
}

static bool is_test(const Decl *decl) { return decl->kind == DECL_FUNCTION && DECL_IS(decl, TEST); }

static void put_tests(Writer *w) {
    Program *program = w->worker->program;
    Decls tests = user_decls(w->worker, is_test);
    use(w, ENTITY_PART, symbol_intern(program->symbols, STR("test")));
    put(w, "    static const struct nv_test nv_tests[] = {\n");
    for (uint32_t i = 0; i < tests.len; i++) {
        if (tests.at[i]->file->package != program->root) continue;
        put(w, "        {%s, %s},\n", literal_string(w, str_from(decl_name(w->worker->scratch, tests.at[i]))),
            use(w, ENTITY_TEST, instance_of(w->worker, (ItemRef){.decl = tests.at[i]}))->name);
    }
    put(w, "        {NULL, NULL},\n    };\n    nv_exit(nv_run_tests(nv_tests));\n");
}

void write_main(Writer *w, Entity *entity) {
    const Program *program = w->worker->program;
    // gcc knows that `main` runs once, and would compile for size whatever it reaches only behind a few branches.
    put(w, "NV_HOT int %s(int nv_count, char **nv_arguments) {\n    nv_start(nv_count, nv_arguments);\n", entity->name);
    if (program->options.testing)
        put_tests(w);
    else
        put_run(w, instance_of(w->worker, (ItemRef){.decl = program->main}), "nv_finish");
    put(w, "}\n");
}
