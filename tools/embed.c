// usage: embed FILE... > embedded.c
//
// Writes the table that src/build/embedded.h declares. Contents become string literals, which a C
// compiler reads many times faster than lists of numbers.
#include <stdbool.h>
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

int main(int argc, char **argv) {
    qsort(argv + 1, (size_t)argc - 1, sizeof *argv, compare_paths);
    puts("#include \"build/embedded.h\"\n\nconst EmbeddedFile embedded_files[] = {");
    for (int i = 1; i < argc; i++) {
        if (!write_entry(argv[i])) {
            perror(argv[i]);
            return EXIT_FAILURE;
        }
    }
    printf("    {NULL, NULL, 0},\n};\nconst size_t embedded_file_count = %d;\n", argc - 1);
    return fflush(stdout) != 0 || ferror(stdout) ? EXIT_FAILURE : EXIT_SUCCESS;
}
