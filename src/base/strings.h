// Lists of zero-terminated strings: paths, and the words of a command.
#ifndef NOVAC_BASE_STRINGS_H
#define NOVAC_BASE_STRINGS_H
#include "base/str.h"
#include "base/vec.h"

typedef VEC(const char *) StringVec;

void strings_add_all(Arena *arena, StringVec *strings, StringVec more);
#define STRINGS_ADD(arena, strings, ...) \
    strings_add_all(                     \
        arena, strings,                  \
        (StringVec){.at = (const char *[]){__VA_ARGS__}, .len = COUNT_OF(((const char *[]){__VA_ARGS__}))})
// Appends the words of `text`, which spaces separate.
void strings_add_words(Arena *arena, StringVec *strings, const char *text);
bool strings_contain(StringVec strings, const char *string);
void strings_sort(StringVec strings);
// Sorts, and removes repeats.
void strings_sort_unique(StringVec *strings);

#endif
