// The HTML reference of a package: one page that needs no server and no other file.
#ifndef NOVAC_TOOLS_DOC_DOC_H
#define NOVAC_TOOLS_DOC_DOC_H
#include "compile/compile.h"

typedef struct {
    const Package *package;
    const char *title;
    bool shows_all; // not only what is public
} DocRequest;

// The compilation is checked and valid.
void doc_render(Compilation *compilation, const DocRequest *request, Text *out);

#endif
