// Git dependencies. Each repository is mirrored in the cache, and a commit's files are copied out of the mirror.
#ifndef NOVAC_BUILD_PACKAGE_GIT_H
#define NOVAC_BUILD_PACKAGE_GIT_H
#include "build/package/manifest.h"

typedef struct {
    GitSource source;    // a path in `url` is ready to open
    const char *commit;  // the pinned one, or NULL to look it up; filled in
    const char *mirrors; // the folder of all mirrors
    const char *prefix;  // the files go to `PREFIX-COMMIT`
    bool is_offline;
} GitRequest;

// Gives the folder of the files. Starts git only if they are not there yet. On failure gives NULL and the reason.
const char *git_checkout(Arena *arena, GitRequest *request, const char **problem);

// Whether the URL is one that git fetches without starting a program that it names.
bool git_url_is_valid(const char *url);
bool git_url_is_path(const char *url);
bool git_is_commit(const char *text);

#endif
