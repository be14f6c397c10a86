// The items of the library that the passes know by name.
#include "opt/state.h"

const Decl *library_decl(const Optimiser *o, const char *name) {
    Program *program = o->worker->program;
    return map_get(&program->library->scope, symbol_intern(program->symbols, str_from(name)));
}

const Instance *library_instance(const Optimiser *o, const char *name, TypeList args) {
    return instance_of(o->worker, (ItemRef){library_decl(o, name), args});
}

bool is_library_named(const Decl *decl, const char *name) {
    return decl_in_library(decl) && decl->name && symbol_is(decl->name, name);
}

bool is_library_type(const Type *type, const char *name) {
    return type->kind == TYPE_ADT && is_library_named(type->decl, name);
}

bool is_method_of(const Decl *decl, const Type *type) {
    const Type *self = decl_in_library(decl) && decl->parent ? decl->parent->type.type : NULL;
    return self && self->kind == TYPE_ADT && self->decl == type->decl;
}

bool creates_collection(const Optimiser *o, const Inst *inst) {
    const Instance *callee = callee_of(o->body, inst);
    if (!callee || !inst->dest || callee->kind != INSTANCE_FUNCTION || !is_library_named(callee->item.decl, "create"))
        return false;
    const Type *type = callee->result;
    return (is_library_type(type, "Vector") || is_library_type(type, "String")) &&
           is_library_type(type->args.at[type->args.len - 1], "SystemHeap");
}
