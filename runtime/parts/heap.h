// The system heap. Callers give a block's size and alignment back when they free it, so blocks have no header.
//
// Small blocks come from the calling thread's list for their size class, and the rest from the C library.
// Debug and sanitizer builds take every block from the C library, where checking tools can see it. Defining
// NV_HEAP_PLAIN as 1 or 0 overrides that choice.
#ifndef NV_HEAP_H
#define NV_HEAP_H
#include <stddef.h>
#include <stdint.h>

#ifndef NV_HEAP_PLAIN
#if (defined(NV_DEBUG) && NV_DEBUG) || !defined(__GNUC__) || defined(__SANITIZE_ADDRESS__) || \
    defined(__SANITIZE_THREAD__)
#define NV_HEAP_PLAIN 1
#elif defined(__has_feature)
#if __has_feature(address_sanitizer) || __has_feature(thread_sanitizer) || __has_feature(memory_sanitizer)
#define NV_HEAP_PLAIN 1
#endif
#endif
#endif
#ifndef NV_HEAP_PLAIN
#define NV_HEAP_PLAIN 0
#endif

// Blocks of the C library. Null means out of memory, and leaves a resized block as it was.
uint8_t *nv_heap_plain_allocate(size_t size, size_t align);
uint8_t *nv_heap_plain_resize(uint8_t *block, size_t old_size, size_t align, size_t size);
void nv_heap_plain_free(uint8_t *block);

#if NV_HEAP_PLAIN
#define nv_heap_allocate(size, align) nv_heap_plain_allocate(size, align)
#define nv_heap_resize(block, old_size, align, size) nv_heap_plain_resize(block, old_size, align, size)
#define nv_heap_free(block, size, align) ((void)(size), (void)(align), nv_heap_plain_free(block))
#else

// Classes go up by 8 bytes to 128, then by 64. Class 0 stands for the C library.
enum { NV_HEAP_FINE = 128, NV_HEAP_STEP = 64, NV_HEAP_SMALL = 1024, NV_HEAP_CLASSES = 31 };

typedef struct __attribute__((may_alias)) nv_heap_block {
    struct nv_heap_block *next;
} nv_heap_block;

typedef struct {
    nv_heap_block *first;
    ptrdiff_t room; // how many more blocks the list takes before it is handed back
} nv_heap_list;

extern _Thread_local nv_heap_list nv_heap_lists[NV_HEAP_CLASSES];

uint8_t *nv_heap_refill(size_t size_class);
void nv_heap_flush(size_t size_class);
uint8_t *nv_heap_resize_large(uint8_t *block, size_t old_size, size_t align, size_t size);

static inline size_t nv_heap_class(size_t size, size_t align) {
    size_t last = (size - 1) | (align - 1); // the offset of the last byte, with padding; huge for an empty block
    if (align > NV_HEAP_STEP) return 0;
    if (last < NV_HEAP_FINE) return last / 8 + 1;
    return last < NV_HEAP_SMALL ? NV_HEAP_FINE / 8 + 1 + (last - NV_HEAP_FINE) / NV_HEAP_STEP : 0;
}

static inline uint8_t *nv_heap_pop(size_t size_class) {
    nv_heap_block *block = nv_heap_lists[size_class].first;
    if (__builtin_expect(!block, 0)) return nv_heap_refill(size_class);
    nv_heap_lists[size_class].first = block->next;
    nv_heap_lists[size_class].room++;
    return (uint8_t *)block;
}

static inline void nv_heap_push(uint8_t *bytes, size_t size_class) {
    nv_heap_block *block = (nv_heap_block *)(void *)bytes;
    block->next = nv_heap_lists[size_class].first;
    nv_heap_lists[size_class].first = block;
    if (__builtin_expect(--nv_heap_lists[size_class].room < 0, 0)) nv_heap_flush(size_class);
}

static inline uint8_t *nv_heap_allocate(size_t size, size_t align) {
    size_t size_class = nv_heap_class(size, align);
    return size_class != 0 ? nv_heap_pop(size_class) : nv_heap_plain_allocate(size, align);
}

static inline void nv_heap_free(uint8_t *block, size_t size, size_t align) {
    size_t size_class = nv_heap_class(size, align);
    if (size_class != 0)
        nv_heap_push(block, size_class);
    else
        nv_heap_plain_free(block);
}

// Small blocks are whole words, so the copy may round up. It is written out because most are a word or two.
static inline void nv_heap_copy_words(uint8_t *to, const uint8_t *from, size_t size) {
    typedef struct __attribute__((may_alias)) {
        uint8_t bytes[8];
    } word;
    for (size_t i = 0; i < size; i += 8) *(word *)(void *)(to + i) = *(const word *)(const void *)(from + i);
}

static inline uint8_t *nv_heap_resize(uint8_t *block, size_t old_size, size_t align, size_t size) {
    size_t old_class = nv_heap_class(old_size, align), size_class = nv_heap_class(size, align);
    if (old_class == 0 || size_class == 0) return nv_heap_resize_large(block, old_size, align, size);
    if (size_class == old_class) return block;
    uint8_t *moved = nv_heap_pop(size_class);
    if (!moved) return NULL;
    nv_heap_copy_words(moved, block, size < old_size ? size : old_size);
    nv_heap_push(block, old_class);
    return moved;
}
#endif
#endif
