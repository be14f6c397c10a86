// Tells AddressSanitizer which parts of an arena or pool are not in use. Other builds compile this away.
#ifndef NV_POISON_H
#define NV_POISON_H
#include <stddef.h>

#if defined(__SANITIZE_ADDRESS__)
#define NV_POISON 1
#elif defined(__has_feature)
#if __has_feature(address_sanitizer)
#define NV_POISON 1
#endif
#endif

#ifdef NV_POISON
void __asan_poison_memory_region(void const volatile *start, size_t size);
void __asan_unpoison_memory_region(void const volatile *start, size_t size);
#define nv_poison(start, size) __asan_poison_memory_region(start, size)
#define nv_unpoison(start, size) __asan_unpoison_memory_region(start, size)
#else
#define nv_poison(start, size) ((void)(start), (void)(size))
#define nv_unpoison(start, size) ((void)(start), (void)(size))
#endif
#endif
