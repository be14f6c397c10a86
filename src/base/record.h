// A record is a run of fields, for what novac stores and reads back on the same machine.
//
// Reading removes a field from the front. Reading past the end gives zeros and empty strings.
#ifndef NOVAC_BASE_RECORD_H
#define NOVAC_BASE_RECORD_H
#include "base/digest.h"
#include "base/text.h"

void record_write_u64(Text *record, uint64_t value);
void record_write_str(Text *record, Str str);
void record_write_digest(Text *record, Digest digest);
uint64_t record_read_u64(Str *record);
// The string is followed by a zero byte.
Str record_read_str(Str *record);
Digest record_read_digest(Str *record);

#endif
