// Operands and results of instructions, and the folding of temporaries into the expressions that use them.
//
// The value of a single-use temporary stays *pending* as text until its use. It is written out as a variable after all
// if something that it depends on is about to change, or if C could then choose the order of two actions. So at most
// one pending expression has an action, and while that is a call no other reads memory.
#include "cgen/function.h"

enum { FOLD_TEXT_LIMIT = 160 };

static uint64_t bit_of(LocalId local) { return (uint64_t)1 << local % 64; }

// Code that was inlined from another file counts as part of the line that called it.
static void put_line_directive(Function *f) {
    Location at = sources_locate(f->w->worker->program->sources, f->point);
    if (at.file && !f->line_file) {
        worker_note_source(f->w->worker, at.file);
        put(f->w, "#line %u %s\n", at.line, literal_string(f->w, str_from(at.file->path)));
        f->line_file = at.file;
    } else if (f->line_file) {
        put(f->w, "#line %u\n", at.file == f->line_file ? at.line : f->line);
    }
    if (at.file == f->line_file) f->line = at.line;
}

void line_begin(Function *f) {
    if (f->w->cgen->setup->has_line_directives) put_line_directive(f);
    text_repeat(&f->w->text, ' ', 4 * (size_t)f->indent);
}

void line_write(Function *f, const char *text) {
    line_begin(f);
    put(f->w, "%s\n", text);
}

static void write_statement(Function *f, const char *text) {
    line_begin(f);
    put(f->w, "%s;\n", text);
}

static void write_pending(Function *f, LocalId local) {
    Variable *v = &f->variables[local];
    CExpr value = *v->pending;
    v->pending = NULL;
    if (v->last_access < f->at && !v->traits.action) return; // its one use did not need it
    uint32_t point = f->point;
    f->point = v->point;
    write_statement(f, format(f->w, "%s = %s", local_declarator(f, local), as_initialiser(f->w, value)));
    f->point = point;
}

// Writes out each unused pending expression that has one of the traits; with no traits given, all.
static void flush(Function *f, const Traits *clash) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < f->pending_count; i++) {
        const Variable *v = &f->variables[f->pending[i]];
        bool clashes = !clash || (v->traits.locals & clash->locals) ||
                       (v->traits.reads_memory && clash->reads_memory) || (v->traits.action && clash->action);
        if (clashes && !v->is_taken)
            write_pending(f, f->pending[i]);
        else
            f->pending[kept++] = f->pending[i];
    }
    f->pending_count = kept;
}

void pending_flush(Function *f) { flush(f, NULL); }
void pending_flush_action(Function *f) { flush(f, &(Traits){.action = ACTION_CHECK}); }

void inst_end(Function *f) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < f->pending_count; i++)
        if (!f->variables[f->pending[i]].is_taken) f->pending[kept++] = f->pending[i];
    f->pending_count = kept;
    f->traits = (Traits){0};
}

typedef struct {
    bool reads_memory; // to find the place or, if it is read, its value
    LocalId root;      // 0 for a global too
    bool is_in_memory; // the place itself
} Path;

static Path path_of(const Function *f, PlaceId id, bool is_read) {
    const Place *place = &f->body->places.at[id];
    Path path = {0};
    for (; place->parent; place = &f->body->places.at[place->parent]) {
        if (place->kind == PLACE_INDEX) path.reads_memory |= f->variables[place->index].is_in_memory;
        if (place->kind != PLACE_DEREF && place->kind != PLACE_OWNED) continue;
        path.reads_memory |= is_read;
        path.is_in_memory = is_read = true;
    }
    if (place->kind == PLACE_LOCAL) path.root = place->index;
    bool root_is_memory =
        place->kind == PLACE_STATIC || (place->kind == PLACE_LOCAL && f->variables[path.root].is_in_memory);
    path.reads_memory |= is_read && root_is_memory;
    path.is_in_memory |= root_is_memory;
    return path;
}

static bool reads_operand(const Inst *inst, uint32_t index) {
    return index > 0 || (inst->op != OP_BORROW && inst->op != OP_SLICE && inst->op != OP_LENGTH);
}

static bool mentions(const Function *f, PlaceId id, LocalId local) {
    for (; id; id = f->body->places.at[id].parent) {
        const Place *place = &f->body->places.at[id];
        if ((place->kind == PLACE_LOCAL || place->kind == PLACE_INDEX) && place->index == local) return true;
    }
    return false;
}

static bool is_indexed(const Function *f, PlaceId id) {
    for (; id; id = f->body->places.at[id].parent)
        if (f->body->places.at[id].kind == PLACE_INDEX) return true;
    return false;
}

// Whether the action of the pending `local` would race with what the instruction reads, or with its own action. A
// pending check may be the reason why an index needs none.
static bool action_races(const Function *f, LocalId local) {
    const Inst *inst = f->inst;
    bool is_call = f->variables[local].traits.action == ACTION_CALL;
    if (inst->dest && (mentions(f, inst->dest, local) || (is_call && path_of(f, inst->dest, false).reads_memory)))
        return true;
    if (is_indexed(f, inst->dest)) return true;
    for (uint32_t i = 0; i < inst->operand_count; i++) {
        if (operand_at(f, i).kind == OPERAND_LITERAL) continue;
        if (is_indexed(f, operand_at(f, i).index)) return true;
        if (is_call && path_of(f, operand_at(f, i).index, reads_operand(inst, i)).reads_memory) return true;
    }
    return false;
}

void inst_begin(Function *f, bool repeats) {
    for (uint32_t i = 0; i < f->pending_count; i++)
        if (f->variables[f->pending[i]].traits.action && (repeats || action_races(f, f->pending[i])))
            pending_flush_action(f);
}

static Traits written_by(const Function *f, PlaceId dest) {
    Path path = path_of(f, dest, false);
    return (Traits){path.is_in_memory ? 0 : bit_of(path.root), path.is_in_memory, ACTION_CHECK};
}

void inst_begin_stores(Function *f) {
    Traits clash = f->inst->dest ? written_by(f, f->inst->dest) : (Traits){.action = ACTION_CHECK};
    clash.reads_memory = true;
    flush(f, &clash);
}

void inst_acts(Function *f, Action action) {
    if (action > f->traits.action) f->traits.action = action;
    if (action == ACTION_CALL) f->traits.reads_memory = true;
}

static CExpr local_expr(Function *f, LocalId local) {
    Variable *v = &f->variables[local];
    if (v->pending) {
        v->is_taken = true;
        f->traits.locals |= v->traits.locals;
        f->traits.reads_memory |= v->traits.reads_memory;
        inst_acts(f, v->traits.action);
        return *v->pending;
    }
    const Type *type = local_type(f->body, local);
    if (is_nothing(f->w, type)) return (CExpr){0};
    f->traits.locals |= bit_of(local);
    if (local > f->body->param_count && !v->is_declared) write_statement(f, local_declarator(f, local));
    CExpr name = postfix(local_name(f, local));
    return local <= f->body->param_count && is_large(f->w, type) ? expr_deref(f->w, name) : name;
}

CExpr place_expr(Function *f, PlaceId id) {
    Writer *w = f->w;
    const Place *place = &f->body->places.at[id];
    if (place->kind == PLACE_LOCAL) return local_expr(f, place->index);
    if (!place->parent) return data_place(w, f->body->items.at[place->index].ref);
    const Type *type = place_type(f->body, place->parent);
    CExpr whole = place_expr(f, place->parent);
    if (place->kind == PLACE_INDEX) {
        bool is_needed = !is_nothing(w, place->type);
        return is_needed ? access_element(w, whole, type, local_expr(f, place->index).text) : (CExpr){0};
    }
    if (place->kind == PLACE_FIELD || place->kind == PLACE_PAYLOAD)
        return access_field(w, whole, type, place->variant, place->index);
    if (place->kind == PLACE_OWNED) {
        whole = access_field(w, whole, type, 0, type->decl->adt.owner_field);
        type = type_field(w->worker, type, 0, type->decl->adt.owner_field);
    }
    if (!whole.text) return whole;
    return access_referent(w, access_read(w, whole, type), type);
}

CExpr dest_expr(Function *f) { return place_expr(f, f->inst->dest); }

CExpr operand_place(Function *f, uint32_t index) {
    PlaceId place = operand_at(f, index).index;
    f->traits.reads_memory |= path_of(f, place, reads_operand(f->inst, index)).reads_memory;
    return place_expr(f, place);
}

CExpr operand_value(Function *f, uint32_t index) {
    Operand operand = operand_at(f, index);
    if (operand.kind == OPERAND_LITERAL) return value_expr(f->w, &f->body->literals.at[operand.index]);
    const Place *place = &f->body->places.at[operand.index];
    if (is_nothing(f->w, place->type)) return (CExpr){0};
    const Value *literal =
        place->kind == PLACE_CONST ? constant_literal(f->w, f->body->items.at[place->index].ref) : NULL;
    return literal ? value_expr(f->w, literal) : access_read(f->w, operand_place(f, index), place->type);
}

CExpr operand_as(Function *f, uint32_t index, const Type *type) {
    return convert(f->w, operand_value(f, index), type_at(f, index), type);
}

const char *inst_site(Function *f) {
    if (f->instance && tracks_caller(f->instance) && !(f->inst->flags & INST_OWN_POINT)) return "NV_SITE";
    return literal_site(f->w, f->inst->point ? f->inst->point : f->inst->span.start);
}

void render_statement(Function *f, const char *text, bool writes) {
    flush(f, &(Traits){.reads_memory = writes || f->traits.action == ACTION_CALL, .action = ACTION_CHECK});
    write_statement(f, text);
}

static bool leave_pending(Function *f, LocalId local, CExpr value) {
    Variable *v = &f->variables[local];
    const Type *type = local_type(f->body, local);
    bool is_small = type->kind != TYPE_ARRAY && !is_large(f->w, type);
    if (!v->is_single_use || !is_small || strlen(value.text) > FOLD_TEXT_LIMIT) return false;
    if (f->traits.action) flush(f, &(Traits){.reads_memory = f->traits.action == ACTION_CALL, .action = ACTION_CHECK});
    if (f->pending_count == PENDING_LIMIT) pending_flush(f);
    value.flags &= EXPR_LITERAL | EXPR_COMPOUND;
    v->pending = arena_copy(f->w->worker->scratch, &value, sizeof value);
    v->traits = f->traits;
    v->point = f->point;
    inst_end(f);
    f->pending[f->pending_count++] = local;
    return true;
}

static void store_value(Function *f, CExpr value) {
    PlaceId dest = f->inst->dest;
    const Place *place = &f->body->places.at[dest];
    bool declares =
        place->kind == PLACE_LOCAL && place->index > f->body->param_count && !f->variables[place->index].is_declared;
    const char *name = place->kind == PLACE_LOCAL ? f->variables[place->index].name : NULL;
    if (!declares && name && strcmp(name, value.text) == 0) return;
    const char *text = declares
                           ? format(f->w, "%s = %s", local_declarator(f, place->index), as_initialiser(f->w, value))
                           : access_store(f->w, dest_expr(f), place->type, value);
    Traits clash = written_by(f, dest);
    clash.reads_memory |= f->traits.action == ACTION_CALL;
    flush(f, &clash);
    write_statement(f, text);
}

// Whether the function returns right after the current instruction.
static bool return_follows(const Function *f) {
    uint32_t at = next_written(f, f->at);
    for (unsigned steps = 0; steps < 8 && at < f->body->insts.len; steps++) {
        Op op = f->body->insts.at[at].op;
        bool ends_branch = op == OP_END && f->body->insts.at[f->nesting.match[at]].op == OP_IF;
        if (op != OP_ELSE && !ends_branch) return op == OP_RETURN;
        at = op == OP_ELSE ? f->nesting.match[at] : next_written(f, at);
    }
    return false;
}

void render_value(Function *f, CExpr value, const Type *type) {
    const Place *dest = f->inst->dest ? &f->body->places.at[f->inst->dest] : NULL;
    const Variable *whole = dest && dest->kind == PLACE_LOCAL ? &f->variables[dest->index] : NULL;
    bool is_unread = whole && whole->uses == 0 && f->body->locals.at[dest->index].kind >= LOCAL_TEMPORARY;
    if (!dest || is_unread || is_nothing(f->w, dest->type) || is_nothing(f->w, type)) {
        if (!f->traits.action) return;
        bool is_bare = is_nothing(f->w, type) && value.level == LEVEL_POSTFIX;
        render_statement(f, is_bare ? value.text : expr_cast(f->w, "void", value).text, false);
        return;
    }
    value = convert(f->w, value, type, dest->type);
    f->has_returned = whole == f->variables && !is_large(f->w, dest->type) && return_follows(f);
    f->has_exit |= f->has_returned;
    if (f->has_returned)
        render_statement(f, format(f->w, "return %s", value.text), true);
    else if (!whole || !leave_pending(f, dest->index, value))
        store_value(f, value);
}
