// Files and directories. A negative result is a negated errno, and interrupted calls are retried.
#ifndef NOVA_FILE_H
#define NOVA_FILE_H

#include <stddef.h>
#include <stdint.h>

// An error's kind is the index of its variant in `IoError`.
int32_t nv_error_kind(int32_t code);
int32_t nv_error_code(int32_t kind);
const char *nv_error_text(int32_t code);

int64_t nv_file_open(const char *path, int32_t mode); // 0 read, 1 create, 2 append
int64_t nv_file_read(int32_t file, uint8_t *bytes, size_t length);
int64_t nv_file_write(int32_t file, const uint8_t *bytes, size_t length);
int64_t nv_file_seek(int32_t file, int64_t offset, int32_t origin); // 0 start, 1 current, 2 end
int64_t nv_file_size(int32_t file);
int64_t nv_file_sync(int32_t file);
int64_t nv_file_close(int32_t file);
int64_t nv_file_remove(const char *path);
int64_t nv_file_rename(const char *from, const char *to);
int64_t nv_file_kind(const char *path, int32_t follow_links); // 0 file, 1 directory, 2 other

int64_t nv_directory_create(const char *path);
int64_t nv_directory_remove(const char *path);
int64_t nv_directory_current(uint8_t *bytes, size_t capacity);
int64_t nv_directory_open(const char *path, void **directory);
int64_t nv_directory_next(void *directory, uint8_t *name, size_t capacity); // the name's length; 0 at the end
void nv_directory_close(void *directory);

#endif
