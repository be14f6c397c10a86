// The command line, parsed.
#ifndef NOVAC_CLI_ARGUMENTS_H
#define NOVAC_CLI_ARGUMENTS_H
#include "build/native.h"

#define NOVAC_VERSION "0.7.0"

enum { STATUS_OK, STATUS_ERRORS, STATUS_MISUSE, STATUS_INTERRUPTED = 130 };

// Each option belongs to one group, and a command takes some of the groups.
typedef enum {
    GROUP_PROGRAM = 1 << 0, // what is checked
    GROUP_NATIVE = 1 << 1,  // how it is compiled
    GROUP_OUTPUT = 1 << 2,
    GROUP_BUILD = 1 << 3,
    GROUP_RUN = 1 << 4,
    GROUP_TEST = 1 << 5,
    GROUP_PACKAGE = 1 << 6,
    GROUP_WATCH = 1 << 7,
    GROUP_NEW = 1 << 8,
    GROUP_FETCH = 1 << 9,
    GROUP_PASSES_ON = 1 << 10, // the words after `--` go to another program
    GROUP_C_SOURCE = 1 << 12,  // how C is read
    GROUP_FORMAT = 1 << 14,
    GROUP_DOC = 1 << 15,
    GROUP_INSPECT = 1 << 16,
} OptionGroup;

// An option with a list of choices holds the position of the one given, from 1.
enum { EMIT_DEFAULT, EMIT_EXE, EMIT_C, EMIT_OBJ };
enum { PROFILE_DEFAULT, PROFILE_HOSTED, PROFILE_FREESTANDING };
enum { FORMAT_DEFAULT, FORMAT_TEXT, FORMAT_JSON };

typedef enum {
    OPTION_FLAG,    // bool
    OPTION_STRING,  // const char *
    OPTION_LIST,    // StringVec, appended to
    OPTION_NUMBER,  // uint32_t, above zero
    OPTION_CHOICE,  // uint32_t: the position of the value among the choices
    OPTION_CHOICES, // uint32_t: a bit for each value that commas separate
} OptionKind;

typedef struct {
    const char *name;
    const char *value; // its name in the help, or the choices between bars
    OptionKind kind;
    size_t field;
    OptionGroup group;
    const char *help;
} Option;

// Ends with a zeroed row.
extern const Option option_table[];

typedef struct Command Command;

typedef struct {
    const Command *command;
    StringVec invocation; // the whole command line
    StringVec operands;
    StringVec program_arguments; // after `--`
    StringVec defines;
    CInputs c;
    const char *output, *cc, *target, *kernel, *exports_header, *program_name, *depfile, *filter, *at;
    uint32_t emit, profile, diagnostics_format, denied, jobs;
    bool debug, release, debug_info, split, no_float, trusted, lint, check_library;
    bool no_bce, no_oce, no_placement, no_reserve, no_inline;
    bool explain_bounds, explain_overflow, explain_allocations;
    bool timings, dump_nir, verbose, no_cache, help;
    const char *seed;
    bool interprets, documents_library, shows_private;
    bool only_checks, offline, update, watch, json, library;
} Arguments;

struct Command {
    const char *name, *operands, *summary;
    unsigned groups;
    int (*run)(Arena *arena, const Arguments *arguments, Text *log); // gives the exit status
};

// Reads the words after the command's name.
bool arguments_parse(Arena *arena, const Command *command, StringVec words, Arguments *arguments, Text *log);
// A line of help for each option of the groups.
void arguments_describe(Text *out, unsigned groups);
// "; did you mean `…`?", or nothing.
const char *suggestion_hint(Arena *arena, const Suggestion *suggestion);

#endif
