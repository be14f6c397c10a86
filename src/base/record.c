#include "base/record.h"

void record_write_u64(Text *record, uint64_t value) {
    for (; value >= 0x80; value >>= 7) text_char(record, (char)(value | 0x80));
    text_char(record, (char)value);
}

void record_write_str(Text *record, Str str) {
    record_write_u64(record, str.len);
    text_append(record, str);
    text_char(record, '\0');
}

void record_write_digest(Text *record, Digest digest) {
    text_append(record, (Str){(const char *)&digest, sizeof digest});
}

static Str take(Str *record, size_t size) {
    Str taken = size <= record->len ? str_slice(*record, 0, size) : STR("");
    *record = str_slice(*record, size <= record->len ? size : record->len, record->len);
    return taken;
}

uint64_t record_read_u64(Str *record) {
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 64 && record->len; shift += 7) {
        unsigned char byte = (unsigned char)*record->at++;
        record->len--;
        value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80) break;
    }
    return value;
}

Str record_read_str(Str *record) {
    Str str = take(record, record_read_u64(record));
    take(record, 1);
    return str;
}

Digest record_read_digest(Str *record) {
    Digest digest = {0};
    Str bytes = take(record, sizeof digest);
    memcpy(&digest, bytes.at, bytes.len);
    return digest;
}
