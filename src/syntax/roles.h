// The part that a token plays where its kind does not say, for tools that lay out source text.
#ifndef NOVAC_SYNTAX_ROLES_H
#define NOVAC_SYNTAX_ROLES_H
#include "diag/diag.h"

#include "base/symbol.h"

typedef enum {
    ROLE_NONE,
    ROLE_PREFIX,      // an operator before its operand
    ROLE_APPLY,       // the bracket of a call, an index or a list of regions
    ROLE_OPEN_ANGLE,  // around generic parameters or arguments
    ROLE_CLOSE_ANGLE, // one character, whatever the lexer would join to it
    ROLE_ITEM_BODY,   // the `{` of a function or of a list of members
    ROLE_BINARY,      // and up, by precedence from the loosest: `??`, `||`, `&&`, comparisons…
    ROLE_LOGICAL_LIMIT = ROLE_BINARY + 3,
    ROLE_MASK = 31,

    // Besides that, a token may begin something.
    ROLE_BEGINS_ITEM = 32,
    ROLE_BEGINS_STATEMENT = 64,
    ROLE_BEGINS_ENTRY = 96,       // a field's declaration or a `match` arm
    ROLE_FOLLOWS_ATTRIBUTE = 128, // of an item
    ROLE_BEGINS_MASK = 224,
} Role;

// Parses a file with all its bodies. Gives the Role of the token at each offset, or NULL if there are errors.
const uint8_t *parse_roles(Arena *arena, Symbols *symbols, Diags *diags, const SourceFile *source);

#endif
