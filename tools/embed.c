// usage: embed FILE... > embedded.c
//
// Writes the table that src/build/embedded.h declares. Contents become string literals, which a C
// compiler reads many times faster than lists of numbers. Files under src/ count only toward the identity.
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int compare_paths(const void *left, const void *right) {
    return strcmp(*(char *const *)left, *(char *const *)right);
}

static void write_escaped(int byte) {
    if (byte == '\n')
        fputs("\\n\"\n     \"", stdout);
    else if (byte == '"' || byte == '\\' || byte == '?') // `?` could start a trigraph
        printf("\\%c", byte);
    else if (byte < ' ' || byte > '~')
        printf("\\%03o", (unsigned)byte);
    else
        putchar(byte);
}

static bool write_entry(const char *path) {
    FILE *file = fopen(path, "rb");
    if (!file) return false;
    fputs("    {\"", stdout);
    for (const char *at = path; *at; at++) write_escaped((unsigned char)*at);
    fputs("\",\n     \"", stdout);
    size_t size = 0;
    for (int byte; (byte = getc(file)) != EOF; size++) write_escaped(byte);
    printf("\",\n     %zu},\n", size);
    bool complete = !ferror(file);
    fclose(file);
    return complete;
}

// FNV-1a.
static bool hash_file(const char *path, uint64_t *hash) {
    FILE *file = fopen(path, "rb");
    if (!file) return false;
    for (const char *at = path; *at; at++) *hash = (*hash ^ (unsigned char)*at) * 0x100000001b3u;
    for (int byte; (byte = getc(file)) != EOF;) *hash = (*hash ^ (unsigned)byte) * 0x100000001b3u;
    return fclose(file) == 0;
}

int main(int argc, char **argv) {
    qsort(argv + 1, (size_t)argc - 1, sizeof *argv, compare_paths);
    puts("#include \"build/embedded.h\"\n\nconst EmbeddedFile embedded_files[] = {");
    uint64_t identity = 0xcbf29ce484222325u;
    int count = 0;
    for (int i = 1; i < argc; i++) {
        bool is_embedded = strncmp(argv[i], "src/", 4) != 0;
        count += is_embedded;
        if (!hash_file(argv[i], &identity) || (is_embedded && !write_entry(argv[i]))) {
            perror(argv[i]);
            return EXIT_FAILURE;
        }
    }
    printf("    {NULL, NULL, 0},\n};\nconst size_t embedded_file_count = %d;\n", count);
    printf("const char embedded_identity[] = \"%016llx\";\n", (unsigned long long)identity);
    return fflush(stdout) != 0 || ferror(stdout) ? EXIT_FAILURE : EXIT_SUCCESS;
}
