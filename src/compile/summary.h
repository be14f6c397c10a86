// A file's summaries as bytes: for each of its plain functions, the instances that the body reaches.
#ifndef NOVAC_COMPILE_SUMMARY_H
#define NOVAC_COMPILE_SUMMARY_H
#include "instance/graph.h"

// Finds a declaration by its hash, which is how a summary names it.
typedef struct {
    Map decls;
} DeclIndex;

DeclIndex decl_index_build(Arena *arena, const Program *program);

// Leaves out each function that mentions a closure, which exists only once a body is checked, or holds a guard.
void summaries_write(Text *out, Worker *worker, const DeclIndex *index, const InstanceGraph *graph, const File *file);
// Gives each function that has a summary its `node`, whose sites have no positions and no guards. False, with nothing
// changed, if the bytes do not fit the program.
bool summaries_read(Str bytes, Worker *worker, const DeclIndex *index, const File *file);

#endif
