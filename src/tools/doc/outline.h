// What a reference page holds, before it is written.
#ifndef NOVAC_TOOLS_DOC_OUTLINE_H
#define NOVAC_TOOLS_DOC_OUTLINE_H
#include "tools/doc/doc.h"

typedef VEC(const Decl *) DocDecls;

typedef enum { TOPIC_TYPE, TOPIC_BUILT_IN, TOPIC_INTERFACE, TOPIC_FUNCTION, TOPIC_VALUE, TOPIC_KIND_COUNT } TopicKind;

// An item, or a family of built-in types, with the impls that belong under it.
typedef struct {
    TopicKind kind;
    const char *name, *anchor;
    const Decl *decl; // NULL for built-in types
    DocDecls impls;
} Topic;

typedef struct {
    Worker *worker;
    const DocRequest *request;
    VEC(Topic *) topics; // by kind, then by name
    Map by_name;         // Symbol to Topic
    DocDecls functions;  // every one that is shown
    Map effects;         // function to its FunctionEffects
} Outline;

typedef struct {
    Effects effects;
    const char *sample; // such as "T = i32", for a generic function; else NULL
} FunctionEffects;

// outline.c
void outline_build(Outline *outline);
bool outline_shows(const Outline *outline, Access access);

// sample_effects.c
void outline_infer_effects(Outline *outline);

// markup.c
void html_text(Text *out, Str text);
// Nova source, with keywords marked and the names of topics linked.
void html_code(Text *out, const Outline *outline, Str code);
// A documentation comment: paragraphs, lists, `code`, fenced examples and `Safety:` lines. All else is plain text.
void html_documentation(Text *out, const Outline *outline, Str comment);

#endif
