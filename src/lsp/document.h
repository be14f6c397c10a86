// The files that the editor has open, and the protocol's names for files and places in them.
//
// The protocol counts lines from 0, and columns from 0 in UTF-16 code units.
#ifndef NOVAC_LSP_DOCUMENT_H
#define NOVAC_LSP_DOCUMENT_H
#include "base/strings.h"
#include "diag/source.h"
#include "lsp/transport.h"
#include "syntax/lexer.h"

typedef struct Document Document;
struct Document {
    Arena arena;
    const char *uri, *path;
    const char *program; // the manifest, folder or file that names the program that it is part of
    Text text;           // followed by a zero byte
    json_int_t version;
    bool needs_quick_check, needs_full_check;
    Document *next;
};

// Adds it to the list, in place of any with that URI.
Document *document_open(Document **list, const char *uri, Str text);
void document_close(Document **list, Document *document);
// Each gives NULL if no such file is open.
Document *document_by_uri(Document *list, const char *uri);
Document *document_by_path(Document *list, const char *path);

// Applies a `TextDocumentContentChangeEvent`.
void document_change(Document *document, const json_t *change);
// Looks at the disk again for the program that the file belongs to.
void document_find_program(Document *document);
// A position past the end of its line, or of the text, means that end.
uint32_t document_offset(const Document *document, const json_t *position);
// The name that holds or ends at the offset; else an empty TOKEN_END.
Token document_name_at(const Document *document, uint32_t offset);

const char *path_to_uri(Arena *arena, const char *path);
json_t *position_json(const SourceFile *source, uint32_t position);
json_t *range_json(const SourceFile *source, Span span);

#endif
