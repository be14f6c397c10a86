// Makes half-written code parse, so that the checker reaches the name under the cursor.
//
// The enclosing body is cut at the cursor and closed, and a statement that left a `(` open is blanked. Nothing before
// the cursor moves, and what follows the body keeps its line.
#ifndef NOVAC_TOOLS_ANALYSIS_REPAIR_H
#define NOVAC_TOOLS_ANALYSIS_REPAIR_H
#include "base/text.h"

// Stands in for the name that is being typed. No program declares it.
#define REPAIR_PLACEHOLDER "novac_cursor__"

typedef struct {
    Str text;               // followed by a zero byte
    uint32_t name_start;    // the offset of the placeholder, where the half-written name began
    Str qualifier;          // the name before a `.` that precedes it, if any
    bool is_code;           // not in a comment or a literal
    uint32_t literal_start; // of the number or string that the cursor is in, or 0
    bool declares_name;     // the name is a new one, as after `let`
    bool follows_dot, follows_at, is_in_body;
    uint32_t callee;   // an offset in the name of the innermost call that is open, or 0
    uint32_t argument; // how many of its arguments precede the cursor
} Repair;

// `text` is followed by a zero byte. With `keeps_name`, the name under the cursor stays in place of the placeholder.
Repair repair_at(Arena *arena, Str text, uint32_t cursor, bool keeps_name);

#endif
