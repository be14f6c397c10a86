// The files under lib/ and runtime/, compiled into novac by tools/embed.c.
#ifndef NOVAC_BUILD_EMBEDDED_H
#define NOVAC_BUILD_EMBEDDED_H
#include <stddef.h>

typedef struct {
    const char *path; // from the root of the source tree, as in "lib/core/slice.nova"
    const char *text; // ends with a zero, which `size` does not count
    size_t size;
} EmbeddedFile;

// Sorted by path, in the order of strcmp.
extern const EmbeddedFile embedded_files[];
extern const size_t embedded_file_count;
// Differs between builds of novac from different sources.
extern const char embedded_identity[];
#endif
