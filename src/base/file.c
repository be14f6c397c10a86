// Files, directories and paths on POSIX.
#include "base/file.h"
#include "base/clock.h"
#include "base/text.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

static int error_of(int result) { return result < 0 ? errno : 0; }
static int64_t nanoseconds(struct timespec time) { return (int64_t)time.tv_sec * 1000000000 + time.tv_nsec; }

FileInfo file_info(const char *path) {
    struct stat status;
    if (stat(path, &status) != 0) return (FileInfo){.kind = FILE_MISSING};
    FileKind kind = S_ISREG(status.st_mode) ? FILE_REGULAR : S_ISDIR(status.st_mode) ? FILE_DIRECTORY : FILE_OTHER;
    return (FileInfo){kind, (uint64_t)status.st_size, nanoseconds(status.st_mtim), nanoseconds(status.st_ctim)};
}

bool file_is_same(const char *a, const char *b) {
    struct stat first, second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

static int read_all(Arena *arena, int file, size_t limit, Str *contents) {
    struct stat status;
    if (fstat(file, &status) != 0) return errno;
    if (S_ISDIR(status.st_mode)) return EISDIR;
    if ((uint64_t)status.st_size > limit) return EFBIG;
    size_t length = 0, room = (size_t)status.st_size + 1;
    char *bytes = arena_alloc_raw(arena, room, 1);
    for (ssize_t count; (count = read(file, bytes + length, room - length)) != 0;) {
        if (count < 0 && errno == EINTR) continue;
        if (count < 0) return errno;
        length += (size_t)count;
        if (length > limit) return EFBIG;
        if (length < room) continue;
        room = room * 2 + 4096; // a pipe, or a file that is growing
        bytes = memcpy(arena_alloc_raw(arena, room, 1), bytes, length);
    }
    bytes[length] = '\0';
    *contents = (Str){bytes, length};
    return 0;
}

int file_read(Arena *arena, const char *path, size_t limit, Str *contents) {
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0) return errno;
    int error = read_all(arena, file, limit, contents);
    close(file);
    return error;
}

static int write_and_close(int file, Str contents) {
    int error = 0;
    while (contents.len && !error) {
        ssize_t count = write(file, contents.at, contents.len);
        if (count >= 0)
            contents = str_slice(contents, (size_t)count, contents.len);
        else if (errno != EINTR)
            error = errno;
    }
    int close_error = error_of(close(file));
    return error ? error : close_error;
}

static bool holds(const char *path, Str contents) {
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0) return false;
    char block[32 << 10];
    ssize_t count;
    while ((count = read(file, block, sizeof block)) > 0 && str_starts_with(contents, (Str){block, (size_t)count}))
        contents = str_slice(contents, (size_t)count, contents.len);
    close(file);
    return count == 0 && contents.len == 0;
}

// `mode` is what a new file gets, before the umask. A file that is replaced keeps its own.
static int replace(Arena *arena, const char *path, Str contents, mode_t mode) {
    struct stat status;
    bool exists = stat(path, &status) == 0;
    if (exists && !S_ISREG(status.st_mode)) { // a device or a pipe, which a rename would destroy
        int file = open(path, O_WRONLY | O_CLOEXEC);
        return file < 0 ? errno : write_and_close(file, contents);
    }
    bool keeps_mode = exists && (status.st_mode & S_IXUSR) >= (mode & S_IXUSR);
    if (keeps_mode && (uint64_t)status.st_size == contents.len && holds(path, contents)) return 0;
    const char *target = exists ? path_resolve(arena, path) : NULL;
    if (!target) target = path;
    const char *temporary;
    int file;
    do {
        temporary = arena_printf(arena, "%s/.novac-%ld-%llx", path_directory(arena, target), (long)getpid(),
                                 (unsigned long long)clock_now_ns());
        file = open(temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    } while (file < 0 && errno == EEXIST);
    if (file < 0) return errno;
    if (keeps_mode) fchmod(file, status.st_mode & 0777);
    int error = write_and_close(file, contents);
    if (!error) error = error_of(rename(temporary, target));
    if (error) unlink(temporary);
    return error;
}

static int write_with_mode(const char *path, Str contents, mode_t mode) {
    Arena arena = {0};
    int error = replace(&arena, path, contents, mode);
    arena_free(&arena);
    return error;
}

int file_write(const char *path, Str contents) { return write_with_mode(path, contents, 0666); }
int file_write_executable(const char *path, Str contents) { return write_with_mode(path, contents, 0777); }

int file_create(const char *path, Str contents) {
    int file = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    return file < 0 ? errno : write_and_close(file, contents);
}

int file_touch(const char *path) { return error_of(utimensat(AT_FDCWD, path, NULL, 0)); }
int file_link(const char *from, const char *to) { return error_of(link(from, to)); }
int file_rename(const char *from, const char *to) { return error_of(rename(from, to)); }

static bool have_same_bytes(const char *a, const char *b) {
    FILE *files[] = {fopen(a, "rb"), fopen(b, "rb")};
    char blocks[2][32 << 10];
    bool is_same = files[0] && files[1];
    for (size_t count = 1; is_same && count;) {
        count = fread(blocks[0], 1, sizeof blocks[0], files[0]);
        is_same = fread(blocks[1], 1, sizeof blocks[1], files[1]) == count &&
                  memcmp(blocks[0], blocks[1], count) == 0 && !ferror(files[0]);
    }
    for (int i = 0; i < 2; i++)
        if (files[i]) fclose(files[i]);
    return is_same;
}

bool file_move_if_different(const char *from, const char *to) {
    struct stat fresh, old;
    if (lstat(to, &old) != 0) return rename(from, to) == 0;
    if (stat(from, &fresh) != 0 || old.st_mode != fresh.st_mode) return false;
    return (old.st_size == fresh.st_size && have_same_bytes(from, to)) || rename(from, to) == 0;
}

FileLock file_lock(const char *path, bool waits) {
    int file = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (file < 0) return (FileLock){0};
    struct flock whole = {.l_type = F_WRLCK, .l_whence = SEEK_SET};
    struct stat status; // the last holder may have removed the file
    if (fcntl(file, waits ? F_SETLKW : F_SETLK, &whole) == 0 && fstat(file, &status) == 0 && status.st_nlink)
        return (FileLock){file, true};
    close(file);
    return (FileLock){0};
}

void file_unlock(FileLock lock) {
    if (lock.is_held) close(lock.descriptor);
}

int directory_create(const char *path) {
    int error = error_of(mkdir(path, 0777));
    if (error == ENOENT) {
        Arena arena = {0};
        const char *parent = path_directory(&arena, path);
        if (strlen(parent) < strlen(path) && directory_create(parent) == 0) error = error_of(mkdir(path, 0777));
        arena_free(&arena);
    }
    if (error == EEXIST) return file_info(path).kind == FILE_DIRECTORY ? 0 : ENOTDIR;
    return error;
}

int directory_create_temporary(Arena *arena, const char *parent, const char **path) {
    if (!parent) parent = getenv("TMPDIR");
    char *name = arena_printf(arena, "%s/novac-XXXXXX", parent && *parent ? parent : "/tmp");
    *path = name;
    return mkdtemp(name) ? 0 : errno;
}

int directory_list(Arena *arena, const char *path, StringVec *names) {
    DIR *directory = opendir(path);
    if (!directory) return errno;
    uint32_t first = names->len;
    for (const struct dirent *entry; (entry = readdir(directory));)
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
            VEC_PUSH(arena, names, str_copy(arena, str_from(entry->d_name)).at);
    closedir(directory);
    if (names->len > first) strings_sort((StringVec){.at = names->at + first, .len = names->len - first});
    return 0;
}

int directory_find_files(Arena *arena, const char *path, const char *suffix, StringVec *paths) {
    StringVec names = {0};
    int error = directory_list(arena, path, &names);
    for (uint32_t i = 0; i < names.len && !error; i++) {
        if (names.at[i][0] == '.') continue;
        const char *child = path_join(arena, path, names.at[i]);
        struct stat status; // of the link itself, so that a link to a directory cannot make a cycle
        if (lstat(child, &status) == 0 && S_ISDIR(status.st_mode))
            error = directory_find_files(arena, child, suffix, paths);
        else if (str_ends_with(str_from(child), str_from(suffix)) && file_info(child).kind == FILE_REGULAR)
            VEC_PUSH(arena, paths, child);
    }
    return error;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk) {
    (void)status, (void)kind, (void)walk;
    return remove(path);
}

int directory_remove(const char *path) { return error_of(nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS)); }

const char *path_join(Arena *arena, const char *directory, const char *name) {
    if (name[0] == '/' || strcmp(directory, ".") == 0) return name;
    return arena_printf(arena, "%s%s%s", directory, str_ends_with(str_from(directory), STR("/")) ? "" : "/", name);
}

const char *path_directory(Arena *arena, const char *path) {
    const char *slash = strrchr(path, '/');
    if (!slash) return ".";
    return slash == path ? "/" : str_copy(arena, (Str){path, (size_t)(slash - path)}).at;
}

const char *path_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

const char *path_resolve(Arena *arena, const char *path) {
    char *resolved = realpath(path, NULL);
    const char *copy = resolved ? str_copy(arena, str_from(resolved)).at : NULL;
    free(resolved);
    return copy;
}

const char *path_operand(Arena *arena, const char *path) {
    return path[0] == '-' || path[0] == '@' ? arena_printf(arena, "./%s", path) : path;
}

const char *path_tidy(Arena *arena, const char *path) {
    const char *tidy = path[0] == '/' ? "/" : ".";
    for (Str rest = str_from(path); rest.len;) {
        Str part = str_split(&rest, '/');
        struct stat status;
        if (str_is(part, "..") && path_name(tidy)[0] != '.' && lstat(tidy, &status) == 0 && S_ISDIR(status.st_mode))
            tidy = path_directory(arena, tidy);
        else if (part.len && !str_is(part, "."))
            tidy = path_join(arena, tidy, str_copy(arena, part).at);
    }
    return tidy;
}

const char *path_within(Arena *arena, const char *folder, const char *path) {
    const char *outer = path_resolve(arena, folder), *inner = path_resolve(arena, path);
    if (!outer || !inner) return NULL;
    size_t length = strcmp(outer, "/") == 0 ? 0 : strlen(outer);
    if (strncmp(inner, outer, length) != 0) return NULL;
    return inner[length] == '/' ? inner + length + 1 : inner[length] ? NULL : ".";
}
