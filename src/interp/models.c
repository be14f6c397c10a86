// Finding the model of an extern function, and passing values in and out of one.
#include "interp/host.h"

static const NamedModel *find_in(const NamedModel *models, const char *name) {
    for (; models->name; models++) {
        size_t length = strlen(models->name);
        if (models->name[length - 1] == '*' ? strncmp(name, models->name, length - 1) == 0
                                            : strcmp(name, models->name) == 0)
            return models;
    }
    return NULL;
}

static const NamedModel *find_model(const Decl *decl) {
    const NamedModel *const tables[] = {heap_models, thread_models, system_models, collector_models, port_models};
    if (!decl->file->package->is_library) {
        const NamedModel *model = find_in(c_library_models, (decl->c.name ? decl->c.name : decl->name)->text);
        bool takes_two = model && (strcmp(model->name, "calloc") == 0 || strcmp(model->name, "realloc") == 0);
        return decl->function.params.len == 1u + takes_two ? model : NULL;
    }
    const NamedModel *model = NULL;
    for (size_t i = 0; i < COUNT_OF(tables) && !model; i++) model = find_in(tables[i], decl->name->text);
    return model;
}

void host_call_extern(Machine *machine, const Call *call) {
    Host *host = (Host *)machine;
    const Decl *decl = call->callee->item.decl;
    const NamedModel *model = map_get(&host->models, decl);
    if (!model) map_put(&machine->arena, &host->models, decl, model = find_model(decl));
    if (!model) machine_fault(machine, FAULT_UNSUPPORTED, "it calls the C function `%s`", decl->name->text);
    model->run(host, call);
}

uint64_t arg_integer(Host *host, const Call *call, uint32_t index) {
    return integer_load(&host->machine, call->args[index], call->types[index]);
}

Word arg_pointer(Host *host, const Call *call, uint32_t index) {
    return pointer_load(&host->machine, call->args[index]);
}

const uint8_t *arg_input(Host *host, const Call *call, uint32_t index, uint64_t size) {
    Bytes bytes = memory_access(&host->machine, arg_pointer(host, call, index), size, 1, false);
    bytes_require_data(&host->machine, bytes, size);
    return bytes.data;
}

Bytes arg_output(Host *host, const Call *call, uint32_t index, uint64_t size) {
    return memory_access(&host->machine, arg_pointer(host, call, index), size, 1, true);
}

const char *arg_c_text(Host *host, const Call *call, uint32_t index) {
    Word start = arg_pointer(host, call, index), at = start;
    while (word_load(&host->machine, memory_access(&host->machine, at, 1, 1, false), 1).bits != 0) at.bits++;
    return (const char *)arg_input(host, call, index, at.bits - start.bits + 1);
}

void give_integer(Host *host, const Call *call, uint64_t bits) {
    word_store(call->result, size_of(&host->machine, call->callee->result), word_of(bits));
}

void give_pointer(Host *host, const Call *call, Word pointer) {
    word_store(call->result, size_of(&host->machine, call->callee->result), pointer);
}

void give_c_text(Host *host, const Call *call, const char *text) {
    Machine *machine = &host->machine;
    if (!text) {
        give_integer(host, call, 0);
        return;
    }
    Symbol symbol = symbol_intern(machine->worker->program->symbols, str_from(text));
    Bytes *pointer = map_get(&host->texts, symbol);
    if (!pointer) {
        pointer = ARENA_NEW(&machine->arena, Bytes);
        *pointer = bytes_create(machine, &machine->arena, machine->word_size);
        value_store(machine, *pointer,
                    &(Value){.kind = VALUE_TEXT, .type = call->callee->result, .text = symbol_str(symbol)});
        map_put(&machine->arena, &host->texts, symbol, pointer);
    }
    bytes_copy(machine, call->result, *pointer, machine->word_size);
}

// Gives zero, if it gives anything.
void model_nothing(Host *host, const Call *call) { give_integer(host, call, 0); }

void host_exit(Host *host, int status) {
    host->status = status;
    machine_fault(&host->machine, FAULT_EXIT, "exit");
}
