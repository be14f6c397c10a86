// Problems that are not in a source file: a missing file, a C compiler that fails. They are appended to a log, which
// the command line prints on standard error.
#ifndef NOVAC_BUILD_LOG_H
#define NOVAC_BUILD_LOG_H
#include "base/text.h"

// Both append a line that begins with "novac: error:", and return false.
bool log_error(Text *log, const char *format, ...) PRINTF_LIKE(2, 3);
// "cannot VERB `PATH`: CAUSE", for an `errno` value.
bool log_file_error(Text *log, const char *verb, const char *path, int error);

// Prints the log and empties it.
void log_flush(Text *log);

#endif
