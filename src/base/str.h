// Views of bytes that something else owns, UTF-8, and the search for a name that was probably meant.
#ifndef NOVAC_BASE_STR_H
#define NOVAC_BASE_STR_H
#include "base/arena.h"

typedef struct {
    const char *at;
    size_t len;
} Str;

#define STR(literal) ((Str){"" literal, sizeof(literal) - 1})
// The two arguments of a "%.*s".
#define STR_ARG(str) (int)(str).len, (str).at

static inline Str str_from(const char *text) { return (Str){text, strlen(text)}; }
static inline Str str_slice(Str str, size_t start, size_t end) { return (Str){str.at + start, end - start}; }
static inline bool str_equal(Str a, Str b) { return a.len == b.len && (a.len == 0 || memcmp(a.at, b.at, a.len) == 0); }
static inline bool str_is(Str str, const char *text) { return str_equal(str, str_from(text)); }

int str_compare(Str a, Str b);
bool str_starts_with(Str str, Str prefix);
bool str_ends_with(Str str, Str suffix);
// The offset of the first `needle`, or `str.len` if there is none.
size_t str_find(Str str, Str needle);
// Without ASCII white space at either end.
Str str_trim(Str str);
// Removes from `*rest`, and returns, what comes before the first `separator`; the separator goes too.
Str str_split(Str *rest, char separator);
// A copy with a zero byte after its end.
Str str_copy(Arena *arena, Str str);
// Depends only on the bytes, so it is the same in every run.
uint64_t str_hash(Str str);

// Decodes the first character and returns its length, or 0 if `str` does not begin with valid UTF-8.
size_t utf8_decode(Str str, uint32_t *character);
// Writes a Unicode scalar value and returns its length.
size_t utf8_encode(uint32_t character, char out[4]);
// The length of the longest prefix that is valid UTF-8.
size_t utf8_valid_prefix(Str str);

// The insertions, deletions, replacements and swaps that turn `a` into `b`, ignoring case; large for long strings.
uint32_t str_edit_distance(Str a, Str b);

// "Did you mean": start with `Suggestion s = {.wanted = name};` and offer every candidate. `s.best.at` stays NULL
// if none is close. The outcome does not depend on the order of the offers.
typedef struct {
    Str wanted, best;
    uint32_t distance;
} Suggestion;

// Says whether `candidate` became the best.
bool suggestion_offer(Suggestion *suggestion, Str candidate);

#endif
