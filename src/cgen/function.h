// The state of writing one function's body, shared by the files that do it.
#ifndef NOVAC_CGEN_FUNCTION_H
#define NOVAC_CGEN_FUNCTION_H
#include "cgen/generator.h"
#include "nir/flow.h"

// What evaluating an expression does and depends on.
typedef enum { ACTION_NONE, ACTION_CHECK, ACTION_CALL } Action; // may panic; may do anything
typedef struct {
    uint64_t locals; // bit `id % 64` for each local that it reads
    bool reads_memory;
    Action action;
} Traits;

typedef struct {
    const char *name;
    uint32_t first, last;               // the instructions that mention it
    uint32_t first_access, last_access; // the same without DECLARE and RETIRE
    uint32_t definitions, uses;         // instructions that write all of it; other accesses
    LocalId next_declared;              // in its instruction's list
    bool is_in_memory;                  // its address is taken, or it is reached through one
    bool is_single_use;                 // a temporary that is written, then read once, in one construct
    bool is_declared;
    bool is_taken; // while pending: the current instruction has used it
    const CExpr *pending;
    Traits traits;
    uint32_t point;
} Variable;

enum { PENDING_LIMIT = 16 };

typedef struct {
    Writer *w;
    const Body *body;
    const Instance *instance; // NULL for an adapter
    Nesting nesting;
    Variable *variables;
    LocalId *declared_at; // by instruction: the list of locals to declare before it
    bool *has_braces;     // by instruction: a construct that is one in C too
    bool *is_dead;        // by instruction: it only computes a value that nothing reads
    bool *is_continued;   // by instruction: a LOOP that has a `continue`
    bool *is_jumped_to;   // by label
    Map names;
    uint64_t frame_size;
    size_t last_declaration; // where in the text a local was last declared
    // The temporaries whose expressions wait to be folded into their uses. Any order of evaluating them is right.
    LocalId pending[PENDING_LIMIT];
    uint32_t pending_count;
    // The current instruction.
    uint32_t at;
    const Inst *inst;
    Traits traits;
    bool has_returned; // it became the `return` that follows it
    bool has_exit;     // some statement so far returns or panics
    uint32_t indent, point, line;
    const SourceFile *line_file;
} Function;

// locals.c

void locals_plan(Function *f);
const char *local_name(Function *f, LocalId local);
const char *local_declarator(Function *f, LocalId local); // and counts it as declared
void locals_declare_before(Function *f, uint32_t inst);
// The nearest instruction after `inst` that produces any C, or the number of instructions.
uint32_t next_written(const Function *f, uint32_t inst);
typedef enum { JUMP_GOTO, JUMP_BREAK, JUMP_CONTINUE } Jump;
// For a LOOP that ends by counting a temporary up, and so always ends: that instruction. Else FLOW_NONE.
uint32_t counting_step(const Function *f, uint32_t loop);
Jump jump_kind(const Function *f, uint32_t inst);

// statements.c

void line_begin(Function *f);
void line_write(Function *f, const char *text);
// Starts an instruction. With `repeats`, its C may mention an operand twice or not at all.
void inst_begin(Function *f, bool repeats);
// For an instruction that becomes several statements: nothing pending may depend on when they run.
void inst_begin_stores(Function *f);
void inst_acts(Function *f, Action action);
void pending_flush(Function *f);        // all that the instruction has not used
void pending_flush_action(Function *f); // the one that may panic, if the instruction has not used it
void inst_end(Function *f);
CExpr place_expr(Function *f, PlaceId place);
CExpr dest_expr(Function *f); // for an instruction that writes it piecemeal
CExpr operand_place(Function *f, uint32_t index);
CExpr operand_value(Function *f, uint32_t index);
CExpr operand_as(Function *f, uint32_t index, const Type *type);
const char *inst_site(Function *f);
// A statement, without its semicolon. With `writes`, it may change memory.
void render_statement(Function *f, const char *text, bool writes);
// The instruction's value, of type `type`: stored, returned, left pending or discarded.
void render_value(Function *f, CExpr value, const Type *type);

static inline Operand operand_at(const Function *f, uint32_t index) { return inst_operands(f->body, f->inst)[index]; }
static inline const Type *type_at(const Function *f, uint32_t index) {
    return operand_type(f->body, operand_at(f, index));
}
static inline const Type *dest_type(const Function *f) { return place_type(f->body, f->inst->dest); }

// arithmetic.c, operations.c, calls.c and intrinsics.c

const char *integer_helper(Writer *w, const char *operation, const Type *type); // its name in rt.h
CExpr wrapping_binary(Writer *w, const Type *type, CExpr left, const char *symbol, CExpr right);
void render_unary(Function *f);
void render_binary(Function *f);
void render_operation(Function *f); // anything but control flow
void render_call(Function *f);
void render_call_value(Function *f);
void render_intrinsic(Function *f, const Instance *callee);

#endif
