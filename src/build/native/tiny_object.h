// The ELF objects that TinyCC writes for x86-64.
#ifndef NOVAC_BUILD_NATIVE_TINY_OBJECT_H
#define NOVAC_BUILD_NATIVE_TINY_OBJECT_H
#include "base/text.h"

// TinyCC does not notice a full disk.
bool tiny_object_is_whole(Str object);

// TinyCC leaves even the calls within a unit to the linker, which makes them two fifths of its relocations. This
// resolves them in a whole object, which then links to the same program.
void tiny_object_bind_calls(char *object);

#endif
