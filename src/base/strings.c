#include "base/strings.h"

void strings_add_all(Arena *arena, StringVec *strings, StringVec more) {
    for (uint32_t i = 0; i < more.len; i++) VEC_PUSH(arena, strings, more.at[i]);
}

void strings_add_words(Arena *arena, StringVec *strings, const char *text) {
    for (Str rest = str_from(text); rest.len;) {
        Str word = str_split(&rest, ' ');
        if (word.len) VEC_PUSH(arena, strings, str_copy(arena, word).at);
    }
}

bool strings_contain(StringVec strings, const char *string) {
    for (uint32_t i = 0; i < strings.len; i++)
        if (strcmp(strings.at[i], string) == 0) return true;
    return false;
}

static int compare(const void *a, const void *b) { return strcmp(*(const char *const *)a, *(const char *const *)b); }

void strings_sort(StringVec strings) {
    if (strings.len) qsort((void *)strings.at, strings.len, sizeof *strings.at, compare);
}

void strings_sort_unique(StringVec *strings) {
    strings_sort(*strings);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < strings->len; i++)
        if (!kept || strcmp(strings->at[kept - 1], strings->at[i]) != 0) strings->at[kept++] = strings->at[i];
    strings->len = kept;
}
