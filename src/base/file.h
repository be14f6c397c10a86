// Files, directories and paths.
//
// A function that returns `int` gives 0 or an `errno` value, for `strerror` to word.
#ifndef NOVAC_BASE_FILE_H
#define NOVAC_BASE_FILE_H
#include "base/strings.h"

typedef enum { FILE_MISSING, FILE_REGULAR, FILE_DIRECTORY, FILE_OTHER } FileKind;

typedef struct {
    FileKind kind;
    uint64_t size;
    int64_t modified_ns;
    int64_t changed_ns; // of its bytes or its attributes; no program can set this back
} FileInfo;

// Follows symbolic links.
FileInfo file_info(const char *path);
// Whether both paths exist and name one file.
bool file_is_same(const char *a, const char *b);

// Reads a whole file or pipe and puts a zero byte after it. Gives EFBIG if it is longer than `limit`.
int file_read(Arena *arena, const char *path, size_t limit, Str *contents);
// Writes by rename, so a reader sees the old contents or the new. A file that already has these bytes is untouched.
int file_write(const char *path, Str contents);
// The same, for a program.
int file_write_executable(const char *path, Str contents);
// Writes in place, which is quicker, a file that no other program is reading.
int file_create(const char *path, Str contents);
// Sets the modification time to now.
int file_touch(const char *path);
// Gives a file a second name.
int file_link(const char *from, const char *to);
int file_rename(const char *from, const char *to);
// A quick way to do what file_write would with the bytes of `from`, which may be gone after. False if it cannot be
// used.
bool file_move_if_different(const char *from, const char *to);

// Keeps other processes out until it is unlocked or this one ends. The file is created if it is missing.
typedef struct {
    int descriptor;
    bool is_held;
} FileLock;

FileLock file_lock(const char *path, bool waits);
void file_unlock(FileLock lock);

// Creates a directory and the missing ones above it.
int directory_create(const char *path);
// Creates a private directory with a fresh name inside `parent`; NULL means the system's temporary directory.
int directory_create_temporary(Arena *arena, const char *parent, const char **path);
// Appends the names in a directory, sorted, without "." and "..".
int directory_list(Arena *arena, const char *path, StringVec *names);
// Appends the path of each file below `path` whose name ends in `suffix`, sorted. Skips names that begin with a dot.
int directory_find_files(Arena *arena, const char *path, const char *suffix, StringVec *paths);
// Removes a file, or a directory with all in it. Never follows a symbolic link.
int directory_remove(const char *path);

// `name` itself if it is absolute or `directory` is ".".
const char *path_join(Arena *arena, const char *directory, const char *name);
// What comes before the last slash, or ".".
const char *path_directory(Arena *arena, const char *path);
// What comes after the last slash.
const char *path_name(const char *path);
// The absolute path with no links or dots in it, or NULL if nothing is there.
const char *path_resolve(Arena *arena, const char *path);
// The path as a word of a command, where it cannot be taken for an option.
const char *path_operand(Arena *arena, const char *path);
// The same path without needless slashes, `.`, and `name/..` where `name` is not a link.
const char *path_tidy(Arena *arena, const char *path);
// `path` relative to `folder`, once links are followed; NULL if it is not there or not inside.
const char *path_within(Arena *arena, const char *folder, const char *path);

#endif
