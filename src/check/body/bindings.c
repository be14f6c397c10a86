// The locals in scope: a hash table whose entries leave in the reverse of the order that they came.
#include "check/body/checker.h"

enum { SOURCE_BYTES_PER_BUCKET = 64 };

static bool is_local(const void *context, Symbol name) { return binding_find(context, name) != NULL; }

void bindings_init(Checker *c, uint32_t source_length) {
    uint32_t count = 16;
    while (count < source_length / SOURCE_BYTES_PER_BUCKET) count *= 2;
    c->buckets = ARENA_ARRAY(c->arena, Binding *, count);
    c->bucket_mask = count - 1;
    c->scope.is_local = is_local;
    c->scope.context = c;
}

static Binding **bucket_of(const Checker *c, Symbol name) { return &c->buckets[name->hash & c->bucket_mask]; }

Binding *binding_new(Checker *c, Symbol name, Span span, const Type *type, BindingKind kind) {
    Binding *binding = ARENA_NEW(c->arena, Binding);
    binding->variable = (Variable){name, span, {type, NULL}, kind, c->variable_count++};
    binding->level = c->frame->level;
    c->failed |= has_error(type);
    return binding;
}

Binding *binding_find(const Checker *c, Symbol name) {
    Binding *binding = *bucket_of(c, name);
    while (binding && binding->variable.name != name) binding = binding->next;
    return binding;
}

void binding_observe(const Checker *c, const Binding *binding, Span span) {
    observe(c->worker, (Mention){MENTION_VARIABLE, span, binding->variable.span, NULL, binding->variable.type.type});
}

void binding_declare(Checker *c, Binding *binding) {
    Symbol name = binding->variable.name;
    if (!name || (name->len == 1 && name->text[0] == '_')) return;
    binding_observe(c, binding, binding->variable.span);
    const Binding *other = binding_find(c, name);
    if (other && binding->is_param && other->is_param && other->level == binding->level) {
        if (binding->level > 0)
            check_error(c, DIAG_DUPLICATE_PARAMETER, binding->variable.span, "two parameters are named `%s`",
                        name->text);
        c->failed = true;
    } else if (other) {
        Diag *diag = check_error(c, DIAG_LOCAL_HIDES_LOCAL, binding->variable.span, "there is already a %s named `%s`",
                                 other->is_param ? "parameter" : "local", name->text);
        diag_label(diag, other->variable.span, "it is declared here");
        diag_note(diag, "a local cannot hide another; choose a new name");
    }
    binding->next = *bucket_of(c, name);
    *bucket_of(c, name) = binding;
    VEC_PUSH(c->arena, &c->visible, binding);
    bool is_var = binding->variable.kind == BINDING_VAR || binding->variable.kind == BINDING_STACK_VAR;
    if (is_var && c->program->options.lint) VEC_PUSH(c->arena, &c->declared_vars, binding);
}

void bindings_suggest(const Checker *c, Suggestion *suggestion, Span span) {
    enum { NEAREST = 1000 };
    for (uint32_t i = c->visible.len > NEAREST ? c->visible.len - NEAREST : 0; i < c->visible.len; i++) {
        const Variable *variable = &c->visible.at[i]->variable;
        suggestion_offer(suggestion, symbol_str(variable->name));
        observe(c->worker, (Mention){MENTION_LOCAL, span, variable->span, NULL, variable->type.type});
    }
}

void bindings_leave(Checker *c, uint32_t mark) {
    while (c->visible.len > mark) {
        const Binding *binding = VEC_POP(&c->visible);
        *bucket_of(c, binding->variable.name) = binding->next;
    }
}
