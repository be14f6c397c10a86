// Which values a list of patterns covers, and which of its patterns can never match.
//
// The patterns must be free of errors and have one type. The work has a budget; when that is spent, the check reports
// N0373 at `span` and finds no other fault.
#ifndef NOVAC_CHECK_EXHAUSTIVE_H
#define NOVAC_CHECK_EXHAUSTIVE_H
#include "check/typed.h"

// Reports each arm that can never match (N0257), and a value that no arm matches (N0256) at `span`. An arm with a
// condition covers nothing. `type` is that of the patterns, and `count` may be 0. Says whether all is well.
bool match_check(Worker *worker, const Type *type, const Arm *arms, uint32_t count, Span span);

// A value that the pattern does not match, written as a pattern in the worker's scratch; NULL if it cannot fail.
const char *pattern_missing_value(Worker *worker, const Pattern *pattern, Span span);

#endif
