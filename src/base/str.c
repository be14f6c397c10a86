// String views, UTF-8 and edit distance.
#include "base/str.h"

#include <ctype.h>

int str_compare(Str a, Str b) {
    size_t shared = a.len < b.len ? a.len : b.len;
    int order = shared ? memcmp(a.at, b.at, shared) : 0;
    return order ? order : (a.len > b.len) - (a.len < b.len);
}

bool str_starts_with(Str str, Str prefix) {
    return str.len >= prefix.len && str_equal((Str){str.at, prefix.len}, prefix);
}

bool str_ends_with(Str str, Str suffix) {
    return str.len >= suffix.len && str_equal(str_slice(str, str.len - suffix.len, str.len), suffix);
}

size_t str_find(Str str, Str needle) {
    if (needle.len == 0) return 0;
    for (size_t i = 0; i + needle.len <= str.len; i++)
        if (str.at[i] == needle.at[0] && memcmp(str.at + i, needle.at, needle.len) == 0) return i;
    return str.len;
}

Str str_trim(Str str) {
    while (str.len && isspace((unsigned char)str.at[0])) str.at++, str.len--;
    while (str.len && isspace((unsigned char)str.at[str.len - 1])) str.len--;
    return str;
}

Str str_split(Str *rest, char separator) {
    Str head = {rest->at, str_find(*rest, (Str){&separator, 1})};
    *rest = str_slice(*rest, head.len + (head.len < rest->len), rest->len);
    return head;
}

Str str_copy(Arena *arena, Str str) {
    char *copy = arena_alloc_raw(arena, str.len + 1, 1);
    if (str.len) memcpy(copy, str.at, str.len);
    copy[str.len] = '\0';
    return (Str){copy, str.len};
}

uint64_t str_hash(Str str) {
    uint64_t hash = str.len, word;
    size_t i = 0;
    for (; i + sizeof word <= str.len; i += sizeof word) {
        memcpy(&word, str.at + i, sizeof word);
        hash = hash_mix(hash, word);
    }
    for (word = 1; i < str.len; i++) word = word << 8 | (unsigned char)str.at[i];
    return hash_mix(hash, word);
}

size_t utf8_decode(Str str, uint32_t *character) {
    static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    if (str.len == 0) return 0;
    uint32_t lead = (unsigned char)str.at[0];
    size_t length = lead < 0x80 ? 1 : lead < 0xc0 ? 0 : lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : lead < 0xf8 ? 4 : 0;
    if (length == 0 || length > str.len) return 0;
    uint32_t value = length == 1 ? lead : lead & (0x7fu >> length);
    for (size_t i = 1; i < length; i++) {
        if ((str.at[i] & 0xc0) != 0x80) return 0;
        value = value << 6 | (str.at[i] & 0x3f);
    }
    if (value < smallest[length] || value > 0x10ffff || (value >= 0xd800 && value <= 0xdfff)) return 0;
    *character = value;
    return length;
}

size_t utf8_encode(uint32_t character, char out[4]) {
    static const uint8_t lead[] = {0, 0, 0xc0, 0xe0, 0xf0};
    size_t length = character < 0x80 ? 1 : character < 0x800 ? 2 : character < 0x10000 ? 3 : 4;
    for (size_t i = length - 1; i > 0; i--, character >>= 6) out[i] = (char)(0x80 | (character & 0x3f));
    out[0] = (char)(lead[length] | character);
    return length;
}

size_t utf8_valid_prefix(Str str) {
    size_t i = 0;
    for (;;) {
        for (uint64_t word; i + sizeof word <= str.len; i += sizeof word) {
            memcpy(&word, str.at + i, sizeof word);
            if (word & 0x8080808080808080u) break;
        }
        uint32_t character;
        size_t length = utf8_decode(str_slice(str, i, str.len), &character);
        if (length == 0) return i;
        i += length;
    }
}

static bool same_letter(char a, char b) { return tolower((unsigned char)a) == tolower((unsigned char)b); }
static uint32_t smaller(uint32_t a, uint32_t b) { return a < b ? a : b; }

uint32_t str_edit_distance(Str a, Str b) {
    enum { LONGEST = 64 };
    if (a.len > LONGEST || b.len > LONGEST) return UINT32_MAX;
    uint32_t rows[3][LONGEST + 1];
    for (uint32_t j = 0; j <= b.len; j++) rows[0][j] = j;
    for (uint32_t i = 1; i <= a.len; i++) {
        uint32_t *row = rows[i % 3], *above = rows[(i + 2) % 3], *two_above = rows[(i + 1) % 3];
        row[0] = i;
        for (uint32_t j = 1; j <= b.len; j++) {
            row[j] = smaller(smaller(above[j], row[j - 1]) + 1, above[j - 1] + !same_letter(a.at[i - 1], b.at[j - 1]));
            if (i > 1 && j > 1 && same_letter(a.at[i - 1], b.at[j - 2]) && same_letter(a.at[i - 2], b.at[j - 1]))
                row[j] = smaller(row[j], two_above[j - 2] + 1);
        }
    }
    return rows[a.len % 3][b.len];
}

// Distances ignore case, but a name that begins as the wanted one does is more likely of the same kind.
static bool wins_tie(Str wanted, Str candidate, Str best) {
    bool begins_alike = candidate.at[0] == wanted.at[0];
    return begins_alike != (best.at[0] == wanted.at[0]) ? begins_alike : str_compare(candidate, best) < 0;
}

bool suggestion_offer(Suggestion *suggestion, Str candidate) {
    Str wanted = suggestion->wanted;
    size_t allowed = (wanted.len > candidate.len ? wanted.len : candidate.len) / 3;
    if (candidate.len > wanted.len + allowed || wanted.len > candidate.len + allowed) return false;
    uint32_t distance = str_edit_distance(wanted, candidate);
    if (distance > allowed || str_equal(wanted, candidate)) return false;
    if (suggestion->best.at) {
        if (distance > suggestion->distance) return false;
        if (distance == suggestion->distance && !wins_tie(wanted, candidate, suggestion->best)) return false;
    }
    suggestion->best = candidate;
    suggestion->distance = distance;
    return true;
}
