// The commands. Each gives an exit status, and leaves in `log` what should be printed on standard error.
#ifndef NOVAC_CLI_COMMANDS_H
#define NOVAC_CLI_COMMANDS_H
#include "cli/arguments.h"

int command_check(Arena *arena, const Arguments *arguments, Text *log);
int command_build(Arena *arena, const Arguments *arguments, Text *log);
int command_run(Arena *arena, const Arguments *arguments, Text *log);
int command_test(Arena *arena, const Arguments *arguments, Text *log);
int command_dist(Arena *arena, const Arguments *arguments, Text *log);
int command_new(Arena *arena, const Arguments *arguments, Text *log);
int command_fetch(Arena *arena, const Arguments *arguments, Text *log);
int command_fmt(Arena *arena, const Arguments *arguments, Text *log);
int command_fix(Arena *arena, const Arguments *arguments, Text *log);
int command_explain(Arena *arena, const Arguments *arguments, Text *log);
int command_doc(Arena *arena, const Arguments *arguments, Text *log);
int command_inspect(Arena *arena, const Arguments *arguments, Text *log);
int command_bind(Arena *arena, const Arguments *arguments, Text *log);
int command_gdb(Arena *arena, const Arguments *arguments, Text *log);
int command_lsp(Arena *arena, const Arguments *arguments, Text *log);
int command_manual(Arena *arena, const Arguments *arguments, Text *log);
int command_completion(Arena *arena, const Arguments *arguments, Text *log);

// Ends with a zeroed row.
extern const Command command_table[];

// Writes to standard output and frees the text.
void print_text(Text *text);

#endif
