// Making and editing a Body.
//
// Everything grows in the worker's scratch, so keep ids across these calls and never pointers. A published body is
// immutable: edit a `body_copy` of it. To insert instructions, take the old list with `nir_restart` and append again.
#ifndef NOVAC_NIR_BUILD_H
#define NOVAC_NIR_BUILD_H
#include "nir/body.h"

// `(Builder){.worker = worker, .body = body}` edits a body that lives in the worker's scratch.
typedef struct {
    Worker *worker;
    Body *body;
    Span span;      // of what `nir_emit` makes, and of the operands made here
    uint32_t point; // of what `nir_emit` makes
    Map wide;       // finds the children of places that have many
    Map named;      // finds items, and the places of statics and constants
} Builder;

// A body with only its result, local 0. Add the parameters first.
Builder nir_begin(Worker *worker, const Decl *decl, const Type *result);

// A compact, deep copy that refers to nothing in the original's arena, except `needs`.
Body *body_copy(Arena *arena, const Body *body);
// The same, with the lists that `body_pack` compresses in `lists`.
Body body_detach(Arena *arena, Arena *lists, const Body *body);

// Locals and places. Each of these gives the place; its `index` is the LocalId. A LOCAL_PARAM counts itself.
PlaceId nir_local(Builder *b, LocalKind kind, const Type *type, Symbol name, Span span);
PlaceId nir_temporary(Builder *b, const Type *type);
PlaceId nir_global(Builder *b, PlaceKind kind, ItemRef item, const Type *type); // PLACE_STATIC or PLACE_CONST
// The child of any kind, whose type is `type` if it has to be made.
PlaceId nir_project(Builder *b, PlaceId parent, PlaceKind kind, uint32_t variant, uint32_t index, const Type *type);
// These work the type out.
PlaceId nir_field(Builder *b, PlaceId parent, uint32_t field);
PlaceId nir_payload(Builder *b, PlaceId parent, uint32_t variant, uint32_t field);
PlaceId nir_deref(Builder *b, PlaceId parent);
PlaceId nir_owned(Builder *b, PlaceId parent);
PlaceId nir_index(Builder *b, PlaceId parent, PlaceId index_local);
// Sets LOCAL_BORROWED on the local whose own storage holds `place`, if one does. `nir_emit` does it for BORROW and
// SLICE.
void nir_mark_borrowed(Builder *b, PlaceId place);

// Copies the arguments. Equal items mostly share an index.
uint32_t nir_item(Builder *b, ItemRef ref, const Instance *instance);
static inline uint32_t nir_new_label(Builder *b) { return b->body->label_count++; }

// Operands.
static inline Operand nir_copy(const Builder *b, PlaceId place) { return (Operand){OPERAND_COPY, place, b->span}; }
static inline Operand nir_move(const Builder *b, PlaceId place) { return (Operand){OPERAND_MOVE, place, b->span}; }
static inline Operand nir_place(const Builder *b, PlaceId place) { return (Operand){OPERAND_PLACE, place, b->span}; }
Operand nir_literal(Builder *b, Value value);
Operand nir_int(Builder *b, const Type *type, uint64_t bits);
Operand nir_bool(Builder *b, bool value);
Operand nir_usize(Builder *b, uint64_t value);

// Appends an instruction and copies its operands. The result, which holds until the next one is appended, is for
// setting `kind`, `flags` and `detail`.
Inst *nir_emit(Builder *b, Op op, PlaceId dest, const Operand *operands, uint32_t count);
static inline Inst *nir_emit0(Builder *b, Op op) { return nir_emit(b, op, 0, NULL, 0); }
static inline Inst *nir_emit1(Builder *b, Op op, PlaceId dest, Operand only) { return nir_emit(b, op, dest, &only, 1); }
static inline Inst *nir_emit2(Builder *b, Op op, PlaceId dest, Operand first, Operand second) {
    return nir_emit(b, op, dest, (Operand[]){first, second}, 2);
}
// An operation whose one operand is an OPERAND_PLACE.
static inline Inst *nir_emit_on(Builder *b, Op op, PlaceId dest, PlaceId place) {
    return nir_emit1(b, op, dest, nir_place(b, place));
}
static inline void nir_label(Builder *b, uint32_t label) { nir_emit0(b, OP_LABEL)->detail = label; }
static inline void nir_goto(Builder *b, uint32_t label) { nir_emit0(b, OP_GOTO)->detail = label; }
static inline void nir_if(Builder *b, Operand condition, bool negated) {
    nir_emit1(b, OP_IF, 0, condition)->flags = negated ? INST_NEGATED : 0;
}

typedef struct {
    const Inst *at;
    uint32_t len;
} InstList;

// Empties the instruction list and returns the old one, whose operands stay valid. `held` is the caller's to mend.
InstList nir_restart(Builder *b);
// Appends an instruction whose operands are already in this body.
Inst *nir_append(Builder *b, Inst inst);

#endif
