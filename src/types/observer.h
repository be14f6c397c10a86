// What a tool may learn while a program is checked, and how it narrows the work. A plain compilation has no observer.
//
// The callbacks run on any thread, and may hear of one thing more than once.
#ifndef NOVAC_TYPES_OBSERVER_H
#define NOVAC_TYPES_OBSERVER_H
#include "types/program.h"

typedef enum {
    // What the name at `span` stands for. It was declared at `definition`.
    MENTION_ITEM,     // `decl`
    MENTION_FIELD,    // of the struct `decl`, with its `type` at this use
    MENTION_VARIANT,  // of the enum `decl`
    MENTION_VARIABLE, // of `type`
    MENTION_GENERIC,  // a parameter or region of `decl`, or of one of its parents
    // What the name at `span` could have been, whether or not it resolves.
    MENTION_VALUE_MEMBER, // a member of a value of `type`
    MENTION_TYPE_MEMBER,  // a variant or member of `type` itself
    MENTION_FIELD_LABEL,  // a field of `type`, in a literal or pattern
    MENTION_LOCAL,        // the variable of `type` at `definition`; given only for a name that is unknown
} MentionKind;

typedef struct {
    MentionKind kind;
    Span span, definition;
    const Decl *decl;
    const Type *type;
} Mention;

struct Borrows;

struct Observer {
    bool tolerates_errors; // check what was parsed of broken code; the diagnostics are then of no use
    bool separates_exits;  // no two exits share their drops, so each drop has the span of its own exit
    bool (*wants_body)(Observer *observer, const Decl *decl);
    bool (*wants_instances)(Observer *observer); // and with them effects
    void (*mention)(Observer *observer, Mention mention);
    // An elaborated body, which may have errors, with its loans.
    void (*ownership)(Observer *observer, struct Borrows *borrows);
};

static inline void observe(const Worker *worker, Mention mention) {
    Observer *observer = worker->program->observer;
    if (observer) observer->mention(observer, mention);
}

static inline void observe_item(const Worker *worker, Span span, const Decl *decl) {
    if (worker->program->observer) observe(worker, (Mention){MENTION_ITEM, span, decl->span, decl, NULL});
}

// A field of the struct `type`, or a variant of the enum.
static inline void observe_part(Worker *worker, Span span, const Type *type, uint32_t index) {
    if (!worker->program->observer) return;
    const Decl *decl = type->decl;
    if (decl->kind == DECL_ENUM)
        observe(worker, (Mention){MENTION_VARIANT, span, decl->adt.variants.at[index].span, decl, NULL});
    else
        observe(worker, (Mention){MENTION_FIELD, span, decl->adt.variants.at[0].fields.at[index].span, decl,
                                  type_field(worker, type, 0, index)});
}

static inline bool observer_tolerates_errors(const Program *program) {
    return program->observer && program->observer->tolerates_errors;
}

#endif
