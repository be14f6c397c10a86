#include "build/log.h"

#include <stdio.h>

bool log_error(Text *log, const char *format, ...) {
    Arena arena = {0};
    va_list arguments;
    va_start(arguments, format);
    text_printf(log, "novac: error: %s\n", arena_vprintf(&arena, format, arguments));
    va_end(arguments);
    arena_free(&arena);
    return false;
}

bool log_file_error(Text *log, const char *verb, const char *path, int error) {
    return log_error(log, "cannot %s `%s`: %s", verb, path, strerror(error));
}

void log_flush(Text *log) {
    if (log->len) fwrite(log->at, 1, log->len, stderr);
    log->len = 0;
}
