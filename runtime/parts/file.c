// The POSIX calls behind `File`, `Directory` and `IoError`.
#ifndef _POSIX_C_SOURCE
#define _POSIX_C_SOURCE 200809L
#endif
#ifndef NV_EMBEDDED
#include "nova/file.h"
#endif

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

// In the order of the variants of `IoError`.
static const int32_t named_errors[] = {ENOENT, EACCES, EEXIST,       EISDIR,     ENOTDIR,
                                       EINVAL, EPIPE,  ECONNREFUSED, EADDRINUSE, ENOMEM};
enum { NAMED_ERROR_COUNT = sizeof named_errors / sizeof named_errors[0], LARGEST_TRANSFER = 1 << 30 };

int32_t nv_error_kind(int32_t code) {
    if (code == EPERM) code = EACCES;
    int32_t kind = 0;
    while (kind < NAMED_ERROR_COUNT && named_errors[kind] != code) kind++;
    return kind;
}

int32_t nv_error_code(int32_t kind) { return named_errors[kind]; }

// The text for an unknown code may lie in a buffer that the next call reuses, so it is never handed out.
const char *nv_error_text(int32_t code) {
    char probe[256];
    return strerror_r(code, probe, sizeof probe) == 0 ? strerror(code) : "Unknown error";
}

static int64_t or_errno(int64_t result) { return result < 0 ? -(int64_t)errno : result; }

static size_t transfer_size(size_t length) { return length < LARGEST_TRANSFER ? length : LARGEST_TRANSFER; }

int64_t nv_file_open(const char *path, int32_t mode) {
    static const int flags[] = {O_RDONLY, O_WRONLY | O_CREAT | O_TRUNC, O_WRONLY | O_CREAT | O_APPEND};
    int64_t result;
    do result = or_errno(open(path, flags[mode] | O_CLOEXEC, 0666));
    while (result == -EINTR);
    return result;
}

int64_t nv_file_read(int32_t file, uint8_t *bytes, size_t length) {
    int64_t result;
    do result = or_errno(read(file, bytes, transfer_size(length)));
    while (result == -EINTR);
    return result;
}

int64_t nv_file_write(int32_t file, const uint8_t *bytes, size_t length) {
    int64_t result;
    do result = or_errno(write(file, bytes, transfer_size(length)));
    while (result == -EINTR);
    return result == 0 && length > 0 ? -EIO : result;
}

int64_t nv_file_seek(int32_t file, int64_t offset, int32_t origin) {
    static const int origins[] = {SEEK_SET, SEEK_CUR, SEEK_END};
    if ((off_t)offset != offset) return -EOVERFLOW;
    return or_errno(lseek(file, (off_t)offset, origins[origin]));
}

int64_t nv_file_size(int32_t file) {
    struct stat status;
    return fstat(file, &status) < 0 ? -errno : status.st_size;
}

int64_t nv_file_sync(int32_t file) {
    int64_t result;
    do result = or_errno(fsync(file));
    while (result == -EINTR);
    return result;
}

// An interrupted close has released the descriptor, and a retry could close another thread's.
int64_t nv_file_close(int32_t file) { return close(file) < 0 && errno != EINTR ? -errno : 0; }

int64_t nv_file_remove(const char *path) { return or_errno(unlink(path)); }

int64_t nv_file_rename(const char *from, const char *to) { return or_errno(rename(from, to)); }

int64_t nv_file_kind(const char *path, int32_t follow_links) {
    struct stat status;
    if ((follow_links ? stat(path, &status) : lstat(path, &status)) < 0) return -errno;
    if (S_ISREG(status.st_mode)) return 0;
    return S_ISDIR(status.st_mode) ? 1 : 2;
}

int64_t nv_directory_create(const char *path) { return or_errno(mkdir(path, 0777)); }

int64_t nv_directory_remove(const char *path) { return or_errno(rmdir(path)); }

int64_t nv_directory_current(uint8_t *bytes, size_t capacity) {
    return getcwd((char *)bytes, capacity) ? (int64_t)strlen((char *)bytes) : -errno;
}

int64_t nv_directory_open(const char *path, void **directory) {
    *directory = opendir(path);
    return *directory ? 0 : -errno;
}

int64_t nv_directory_next(void *directory, uint8_t *name, size_t capacity) {
    for (;;) {
        errno = 0;
        const struct dirent *entry = readdir(directory);
        if (!entry) return -errno;
        if (strcmp(entry->d_name, ".") == 0 || strcmp(entry->d_name, "..") == 0) continue;
        size_t length = strlen(entry->d_name);
        if (length > capacity) return -ENAMETOOLONG;
        memcpy(name, entry->d_name, length);
        return (int64_t)length;
    }
}

void nv_directory_close(void *directory) { closedir(directory); }
