// What a command works on: the files on the command line, or the nearest package and its dependencies.
#ifndef NOVAC_CLI_PROJECT_H
#define NOVAC_CLI_PROJECT_H
#include "build/package/workspace.h"
#include "cli/commands.h"

typedef struct {
    Workspace workspace; // files on the command line make one package, whose `path` is NULL
    Manifest *root;      // with the command line's options laid over its own
} Project;

// Gives an exit status. Diagnostics about manifests are reported in the format that the arguments ask for.
int project_load(Arena *arena, const Arguments *arguments, Project *project, Text *log);

void report_diagnostics(const Arguments *arguments, const Sources *sources, const Diags *diags, Text *log);

#endif
