// A function: its signature and its control flow.
#include "cgen/function.h"
#include "types/properties.h"

// TinyCC does not probe the stack, so a larger frame could step over the guard below it. It also shares no stack
// between temporaries, so each instruction may take some.
enum { UNPROBED_FRAME_LIMIT = 32 << 10, FRAME_PER_INSTRUCTION = 64 };

// In NIR instructions. A call costs little beside this many.
enum { BULKY_SIZE = 40 };

// An `if` whose text may still be shortened.
typedef struct {
    size_t line_start, body_start;
    bool is_chained; // it became the `else if` of its parent, and shares that one's last brace
    bool has_else;
} OpenIf;

typedef struct {
    Function f;
    VEC(OpenIf) ifs;
    size_t loop_body_start; // in the text, of the latest loop
    bool *is_absorbed;      // by instruction: it is part of the head of a `for`
} Control;

static void write_label(Function *f, const char *prefix, uint32_t number) {
    f->indent--;
    line_write(f, format(f->w, "%s%u:;", prefix, number));
    f->indent++;
}

static bool is_whole_else(const Control *c) {
    const Function *f = &c->f;
    uint32_t parent = f->nesting.parent[f->at];
    if (parent == FLOW_NONE || f->body->insts.at[parent].op != OP_ELSE) return false;
    return VEC_LAST(&c->ifs).body_start == f->w->text.len && !f->w->cgen->setup->has_line_directives &&
           next_written(f, nesting_end_of_if(f->body, &f->nesting, f->at)) == f->nesting.match[parent];
}

// Turns a counting loop that begins with `if (condition) break;` into `for (; !condition; counter++)`.
static bool absorb_into_loop(Control *c, CExpr condition) {
    Function *f = &c->f;
    uint32_t loop = f->nesting.parent[f->at], jump = next_written(f, f->at), end = f->nesting.match[f->at];
    if (c->loop_body_start != f->w->text.len || loop == FLOW_NONE || f->body->insts.at[loop].op != OP_LOOP)
        return false;
    if (f->body->insts.at[jump].op != OP_GOTO || jump_kind(f, jump) != JUMP_BREAK || next_written(f, jump) != end ||
        f->body->insts.at[end].op != OP_END)
        return false;
    uint32_t step = counting_step(f, loop);
    if (step == FLOW_NONE) return false;
    c->is_absorbed[jump] = c->is_absorbed[end] = c->is_absorbed[step] = true;
    f->w->text.len -= strlen(";) {\n");
    put(f->w, " %s; %s++) {\n", expr_not(f->w, condition).text,
        local_name(f, f->body->places.at[f->body->insts.at[step].dest].index));
    return true;
}

static void write_if(Control *c) {
    Function *f = &c->f;
    Writer *w = f->w;
    inst_begin(f, false);
    CExpr condition = operand_as(f, 0, type_primitive(w->worker->program, TYPE_BOOL));
    bool is_flat = !f->has_braces[f->at];
    if (((f->inst->flags & INST_NEGATED) != 0) != is_flat) condition = expr_not(w, condition);
    pending_flush(f);
    if (is_flat) {
        line_write(f, format(w, "if (%s) goto nv_after_%u;", condition.text, f->nesting.match[f->at]));
        return;
    }
    if (absorb_into_loop(c, condition)) return;
    OpenIf open = {.line_start = w->text.len, .is_chained = is_whole_else(c)};
    if (open.is_chained) {
        w->text.len -= strlen("{\n");
    } else {
        line_begin(f);
        f->indent++;
    }
    put(w, "if (%s) {\n", condition.text);
    open.body_start = w->text.len;
    VEC_PUSH(w->worker->scratch, &c->ifs, open);
}

static void write_else(Control *c) {
    Function *f = &c->f;
    if (!f->has_braces[f->at]) {
        line_write(f, format(f->w, "goto nv_after_%u;", f->nesting.match[f->at]));
        write_label(f, "nv_after_", f->at);
        return;
    }
    f->indent--;
    line_write(f, "} else {");
    f->indent++;
    VEC_LAST(&c->ifs).has_else = true;
    VEC_LAST(&c->ifs).body_start = f->w->text.len;
}

// Puts a lone, short statement on the line of its `if`.
static bool join_lines(Function *f, OpenIf open) {
    enum { JOINED_LIMIT = 200 };
    Text *text = &f->w->text;
    size_t start = open.body_start + 4 * (size_t)f->indent;
    if (open.has_else || open.is_chained || start >= text->len || text->len - open.line_start > JOINED_LIMIT)
        return false;
    Str line = {text->at + start, text->len - start};
    bool is_plain = !str_starts_with(line, STR("if ")) && text->at[start - 1] == ' ';
    if (!is_plain || memchr(line.at, '\n', line.len - 1) || f->last_declaration >= open.body_start) return false;
    text->len = open.body_start - strlen("{\n");
    memmove(LIST_END(*text), line.at, line.len);
    text->len += line.len;
    return true;
}

static void write_end(Control *c) {
    Function *f = &c->f;
    uint32_t start = f->nesting.match[f->at];
    Op op = f->body->insts.at[start].op;
    if (!f->has_braces[start]) {
        if (op == OP_IF) write_label(f, "nv_after_", f->at);
        if (op == OP_LOOP) line_write(f, format(f->w, "goto nv_again_%u;", start));
        return;
    }
    OpenIf open = op == OP_IF ? VEC_POP(&c->ifs) : (OpenIf){0};
    if (open.is_chained) return;
    bool is_joined = op == OP_IF && join_lines(f, open);
    f->indent--;
    if (!is_joined) line_write(f, "}");
}

static void write_jump(Function *f) {
    Jump jump = jump_kind(f, f->at);
    line_write(f, jump == JUMP_GOTO    ? format(f->w, "goto nv_%u;", f->inst->detail)
                  : jump == JUMP_BREAK ? "break;"
                                       : "continue;");
}

static void write_exit(Function *f, const char *statement) {
    line_write(f, statement);
    f->has_exit = true;
}

static bool returns_value(Function *f) {
    return !is_nothing(f->w, local_type(f->body, 0)) && !is_large(f->w, local_type(f->body, 0));
}

// The last `return` cannot be reached if every branch before it returned a value directly.
static void write_return(Function *f) {
    const Type *type = local_type(f->body, 0);
    bool is_last = next_written(f, f->at) == f->body->insts.len;
    bool has_value = returns_value(f);
    if (type->kind == TYPE_NEVER)
        write_exit(f, "NV_UNREACHABLE();");
    else if (!is_last || (has_value && f->variables[0].name))
        write_exit(f, has_value ? format(f->w, "return %s;", local_name(f, 0)) : "return;");
}

static void write_panic(Function *f) {
#define AS_NAME(name, reason) #name,
    static const char *const kinds[] = {"", PANIC_KINDS(AS_NAME)};
#undef AS_NAME
    write_exit(f, format(f->w, "nv_panic(NV_PANIC_%s, %s);", kinds[f->inst->kind], inst_site(f)));
}

static void write_control(Control *c) {
    Function *f = &c->f;
    bool has_returned = f->has_returned;
    f->has_returned = false;
    pending_flush(f);
    switch ((Op)f->inst->op) {
    case OP_BLOCK:
    case OP_LOOP:
        if (f->has_braces[f->at])
            line_write(f, f->inst->op == OP_LOOP ? "for (;;) {" : "{");
        else
            write_label(f, "nv_again_", f->at);
        f->indent += f->has_braces[f->at];
        c->loop_body_start = f->inst->op == OP_LOOP && f->has_braces[f->at] ? f->w->text.len : 0;
        break;
    case OP_ELSE: write_else(c); break;
    case OP_END: write_end(c); break;
    case OP_LABEL:
        if (f->is_jumped_to[f->inst->detail]) write_label(f, "nv_", f->inst->detail);
        break;
    case OP_GOTO: write_jump(f); break;
    case OP_RETURN:
        if (!has_returned) write_return(f);
        break;
    case OP_PANIC: write_panic(f); break;
    default: write_exit(f, "NV_UNREACHABLE();");
    }
}

static void write_body(Control *c) {
    Function *f = &c->f;
    for (uint32_t next = next_written(f, UINT32_MAX); f->at < f->body->insts.len; f->at++) {
        f->inst = &f->body->insts.at[f->at];
        if (f->at == next && f->inst->span.start) f->point = f->inst->span.start;
        locals_declare_before(f, f->at);
        if (f->at != next) continue;
        next = next_written(f, f->at);
        if (c->is_absorbed[f->at]) continue;
        if (f->inst->op == OP_IF)
            write_if(c);
        else if (f->inst->op >= OP_BLOCK)
            write_control(c);
        else
            render_operation(f);
        inst_end(f);
    }
}

// Nothing else can reach what a `borrow mut` refers to, unless C knows it or it is made to be shared.
static bool is_exclusive(Function *f, const Type *param) {
    Worker *worker = f->w->worker;
    const Decl *decl = f->instance ? f->instance->item.decl : NULL;
    if (!decl || DECL_IS(decl, UNSAFE) || DECL_IS(decl, HAS_SAFETY_LINE) || worker->program->options.debug)
        return false;
    if (param->kind != TYPE_REF || !type_is_mut(param) || ctype_of(f->w, param)->form != FORM_POINTER) return false;
    const Type *referent = param->args.at[0];
    return !type_has_cell(worker, referent) && !type_is_pinned(worker, referent) && !type_has_c_members(referent);
}

static const char *signature_of(Function *f, const Entity *entity) {
    Writer *w = f->w;
    Signature signature = entry_signature(w, entity);
    const char **names = ARENA_ARRAY(w->worker->scratch, const char *, signature.params.len);
    for (uint32_t i = 0; i < signature.params.len; i++) {
        type_use(w, signature.params.at[i]);
        names[i] = local_name(f, i + 1);
        if (is_exclusive(f, signature.params.at[i])) names[i] = format(w, "restrict %s", names[i]);
    }
    type_use(w, signature.result);
    signature.names = names;
    return declare_function(w, entity->name, signature);
}

static void insert_line(Text *text, size_t at, const char *line) {
    size_t length = strlen(line);
    text_reserve(text, length);
    memmove(text->at + at + length, text->at + at, text->len - at);
    memcpy(text->at + at, line, length);
    text->len += length;
}

// What the body turned out to need.
static void write_prologue(Function *f, size_t body_start) {
    Writer *w = f->w;
    if (f->variables[0].name && !is_large(w, local_type(f->body, 0)))
        insert_line(&w->text, body_start, format(w, "    %s;\n", local_declarator(f, 0)));
    uint64_t frame = f->frame_size + (uint64_t)f->body->insts.len * FRAME_PER_INSTRUCTION;
    if (frame > UNPROBED_FRAME_LIMIT && w->worker->program->options.debug)
        insert_line(&w->text, body_start, "    NV_PROBE_STACK();\n");
}

static void note_calls_in_loops(Function *f) {
    for (uint32_t i = 0, loop_end = 0; i < f->body->insts.len; i++) {
        const Inst *inst = &f->body->insts.at[i];
        if (inst->op == OP_LOOP && i >= loop_end) loop_end = f->nesting.match[i];
        const Instance *callee = inst->op == OP_CALL && i < loop_end ? f->body->items.at[inst->detail].instance : NULL;
        if (callee && callee->kind == INSTANCE_FUNCTION)
            entity_for(f->w, ENTITY_FUNCTION, callee)->is_called_in_loop = true;
    }
}

static bool is_bulky(const Body *body) {
    const Decl *decl = body->decl;
    return decl && decl->kind == DECL_FUNCTION && !decl->file->package->is_library && !decl->generics.params.len &&
           body->insts.len > BULKY_SIZE;
}

void write_function(Writer *w, Entity *entity, const Instance *instance, const Body *body) {
    Control control = {.f = {.w = w, .body = body, .instance = instance}};
    Function *f = &control.f;
    control.is_absorbed = ARENA_ARRAY(w->worker->scratch, bool, body->insts.len);
    locals_plan(f);
    if (w->generator->scope == SCOPE_UNIT && !w->worker->program->options.debug) {
        note_calls_in_loops(f);
        entity->is_bulky = is_bulky(body);
    }
    if (body->decl) f->point = body->decl->span.start;
    line_write(f, format(w, "%s {", signature_of(f, entity)));
    size_t body_start = w->text.len;
    f->indent = 1;
    write_body(&control);
    if (!f->has_exit && returns_value(f)) write_exit(f, "NV_UNREACHABLE();"); // gcc wants one after an endless loop
    f->indent = 0;
    line_write(f, "}");
    write_prologue(f, body_start);
}
