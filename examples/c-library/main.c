// Counts the words of standard input with the Nova library in tally.nova.
//
//     novac build examples/c-library/tally.nova examples/c-library/main.c -o tally
#include "nova_exports.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static void print_entry(void *stream, struct TallyEntry entry) {
    fprintf(stream, "%" PRIu64 " %.*s\n", entry.count, (int)entry.length, entry.word);
}

int main(void) {
    void *tally = tally_create();
    TallyStatus status = tally ? TallyStatus_Done : TallyStatus_OutOfMemory;
    char *line = NULL;
    size_t capacity = 0;
    for (ssize_t length; status == TallyStatus_Done && (length = getline(&line, &capacity, stdin)) > 0;)
        status = tally_add(tally, line, (size_t)length);
    if (status == TallyStatus_Done)
        tally_each(tally, print_entry, stdout);
    else
        fputs(status == TallyStatus_NotUtf8 ? "tally: the input is not UTF-8\n" : "tally: out of memory\n", stderr);
    free(line);
    if (tally) tally_destroy(tally);
    return status != TallyStatus_Done;
}
