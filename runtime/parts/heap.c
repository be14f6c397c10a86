// The slow paths of the system heap: the C library's blocks, and the pages that all threads share.
//
// A page holds blocks of one class, and is found from a block by masking its address. No thread owns a page:
// a list that is too long, or whose thread ends, returns its blocks to their pages for any thread to take.
// A page marks its free blocks in a bitmap, so they are given out in address order however they came back.
#ifndef _DEFAULT_SOURCE
#define _DEFAULT_SOURCE
#endif
#include "nova/heap.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#if defined(NV_DEBUG) && NV_DEBUG
static atomic_ullong attempts, live;
static unsigned long long failing_attempt;
static pthread_once_t configured = PTHREAD_ONCE_INIT;

static void report(void) {
    fflush(stdout);
    fprintf(stderr, "nova alloc: attempts=%llu live=%llu\n", atomic_load(&attempts), atomic_load(&live));
}

static void read_environment(void) {
    const char *fail_at = getenv("NOVA_FAIL_ALLOC_AT"), *wants_report = getenv("NOVA_ALLOC_REPORT");
    if (fail_at) failing_attempt = strtoull(fail_at, NULL, 10);
    if (wants_report && strcmp(wants_report, "1") == 0) atexit(report);
}

#ifdef __GNUC__
__attribute__((constructor)) // so that a run which allocates nothing reports too
#endif
static void
configure(void) {
    pthread_once(&configured, read_environment);
}

static bool attempt_fails(void) {
    configure();
    return atomic_fetch_add_explicit(&attempts, 1, memory_order_relaxed) + 1 == failing_attempt;
}

static void count_live(int change) {
    atomic_fetch_add_explicit(&live, (unsigned long long)change, memory_order_relaxed);
}
#else
static bool attempt_fails(void) { return false; }
static void count_live(int change) { (void)change; }
#endif

// No machine has this much memory, and sanitizers abort on such a request instead of refusing it.
static bool is_absurd(size_t size) { return size > PTRDIFF_MAX || (uint64_t)size >> 39 != 0; }

uint8_t *nv_heap_plain_allocate(size_t size, size_t align) {
    if (attempt_fails() || is_absurd(size) || is_absurd(align)) return NULL;
    if (size < align) size = align;
    void *block =
        align <= _Alignof(max_align_t) ? malloc(size) : aligned_alloc(align, (size + align - 1) & ~(align - 1));
    if (block) count_live(1);
    return block;
}

void nv_heap_plain_free(uint8_t *block) {
    count_live(-1);
    free(block);
}

static uint8_t *move_block(uint8_t *block, size_t old_size, size_t align, size_t size) {
    uint8_t *moved = nv_heap_allocate(size, align);
    if (!moved) return NULL;
    memcpy(moved, block, size < old_size ? size : old_size);
    nv_heap_free(block, old_size, align);
    return moved;
}

uint8_t *nv_heap_plain_resize(uint8_t *block, size_t old_size, size_t align, size_t size) {
    if (align > _Alignof(max_align_t)) return move_block(block, old_size, align, size);
    if (attempt_fails() || is_absurd(size)) return NULL;
    return realloc(block, size < align ? align : size);
}

#if !NV_HEAP_PLAIN
enum {
    PAGE_BYTES = 64 << 10,
    REGION_BYTES = 2 << 20,      // mapped at once: one huge page
    SMALL_HEAP_PAGES = 64,       // a heap with fewer asks for no huge pages
    BATCH_BYTES = 16 << 10,      // taken from a page at once
    LIST_BYTES = 2 * PAGE_BYTES, // the most that a thread keeps of one class
    LEAST_SPARE_PAGES = 128,
    MOST_SPARE_PAGES = 1024,
};

typedef struct Page {
    struct Page *next, *previous; // among the pages of its class that have blocks to give
    uint32_t free_count, capacity;
    uint32_t first_offset; // of the first block
    uint32_t reciprocal;   // of the block size, times 2^32
    uint64_t free[];
} Page;

enum { MOST_BITMAP_WORDS = PAGE_BYTES / 8 / 64 };

_Thread_local nv_heap_list nv_heap_lists[NV_HEAP_CLASSES];
static _Thread_local bool exit_watched;
static pthread_key_t exit_key;
static bool has_exit_key;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Page *open_pages[NV_HEAP_CLASSES];
static Page *spare_pages;
static size_t spare_count, used_count, unmapped_count;
// Empty pages are kept up to this many, plus one for each page in use. Having to replace one that went back raises it.
static size_t spare_allowance = LEAST_SPARE_PAGES;
static uint8_t *region_next, *region_end;

static size_t class_bytes(size_t size_class) {
    size_t fine = NV_HEAP_FINE / 8;
    return size_class <= fine ? size_class * 8 : NV_HEAP_FINE + (size_class - fine) * NV_HEAP_STEP;
}

static Page *page_of(nv_heap_block *block) { return (Page *)((uintptr_t)block & ~(uintptr_t)(PAGE_BYTES - 1)); }

static void page_list(Page *page, size_t size_class) {
    page->previous = NULL;
    page->next = open_pages[size_class];
    if (page->next) page->next->previous = page;
    open_pages[size_class] = page;
}

static void page_unlist(Page *page, size_t size_class) {
    *(page->previous ? &page->previous->next : &open_pages[size_class]) = page->next;
    if (page->next) page->next->previous = page->previous;
}

static bool region_map(void) {
    uint8_t *start = mmap(NULL, (size_t)2 * REGION_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start == MAP_FAILED) return false;
    size_t skipped = (size_t)(0 - (uintptr_t)start) % REGION_BYTES;
    region_next = start + skipped;
    region_end = region_next + REGION_BYTES;
    if (skipped != 0) munmap(start, skipped);
    munmap(region_end, REGION_BYTES - skipped);
#ifdef MADV_HUGEPAGE
    if (used_count >= SMALL_HEAP_PAGES) madvise(region_next, REGION_BYTES, MADV_HUGEPAGE);
#endif
    return true;
}

static void page_format(Page *page, size_t bytes) {
    size_t header = sizeof(Page) + (PAGE_BYTES / bytes + 63) / 64 * sizeof(uint64_t);
    page->first_offset = (uint32_t)((header + NV_HEAP_STEP - 1) / NV_HEAP_STEP * NV_HEAP_STEP);
    page->free_count = page->capacity = (uint32_t)((PAGE_BYTES - page->first_offset) / bytes);
    page->reciprocal = (uint32_t)(UINT32_MAX / bytes + 1);
    memset(page->free, 0xFF, page->capacity / 64 * sizeof(uint64_t));
    if (page->capacity % 64 != 0) page->free[page->capacity / 64] = ((uint64_t)1 << page->capacity % 64) - 1;
}

static Page *page_open(size_t size_class) {
    Page *page = spare_pages;
    if (page) {
        spare_pages = page->next;
        spare_count--;
    } else {
        if (region_next == region_end && !region_map()) return NULL;
        page = (Page *)(void *)region_next;
        region_next += PAGE_BYTES;
        if (unmapped_count != 0 && spare_allowance < MOST_SPARE_PAGES) {
            unmapped_count--;
            spare_allowance++;
        }
    }
    page_format(page, class_bytes(size_class));
    used_count++;
    page_list(page, size_class);
    return page;
}

static void page_retire(Page *page, size_t size_class) {
    page_unlist(page, size_class);
    used_count--;
    page->next = spare_pages;
    spare_pages = page;
    spare_count++;
    while (spare_count > spare_allowance + used_count) {
        Page *rest = spare_pages->next;
        if (munmap(spare_pages, PAGE_BYTES) != 0) return;
        spare_pages = rest;
        unmapped_count++;
        spare_count--;
    }
}

// Marks the blocks from `block` on as free while they lie in its page, and returns the first that does not.
static nv_heap_block *page_take_back(nv_heap_block *block, size_t size_class) {
    Page *page = page_of(block);
    uintptr_t first = (uintptr_t)page + page->first_offset;
    uint64_t reciprocal = page->reciprocal;
    uint32_t count = 0;
    uint64_t word = 0, bits = 0; // neighbours usually come back together, and share one store
    for (; page_of(block) == page; block = block->next, count++) {
        uint64_t index = ((uintptr_t)block - first) * reciprocal >> 32;
        if (index / 64 != word) {
            page->free[word] |= bits;
            word = index / 64;
            bits = 0;
        }
        bits |= (uint64_t)1 << index % 64;
    }
    page->free[word] |= bits;
    if (page->free_count == 0) page_list(page, size_class);
    page->free_count += count;
    if (page->free_count == page->capacity) page_retire(page, size_class);
    return block;
}

static void list_return(size_t size_class) {
    nv_heap_block *block = nv_heap_lists[size_class].first;
    nv_heap_lists[size_class] = (nv_heap_list){0};
    pthread_mutex_lock(&lock);
    while (block) block = page_take_back(block, size_class);
    pthread_mutex_unlock(&lock);
}

static void thread_ended(void *unused) {
    (void)unused;
    exit_watched = false;
    for (size_t size_class = 1; size_class < NV_HEAP_CLASSES; size_class++) list_return(size_class);
}

static void exit_key_create(void) { has_exit_key = pthread_key_create(&exit_key, thread_ended) == 0; }

static void watch_exit(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (exit_watched) return;
    pthread_once(&once, exit_key_create);
    exit_watched = has_exit_key && pthread_setspecific(exit_key, &exit_key) == 0;
}

void nv_heap_flush(size_t size_class) {
    watch_exit();
    list_return(size_class);
    nv_heap_lists[size_class].room = (ptrdiff_t)(LIST_BYTES / class_bytes(size_class));
}

typedef struct {
    uint8_t *start;
    size_t count, word_count;
    uint64_t bits[MOST_BITMAP_WORDS];
} Batch;

// Takes the page's lowest free blocks, at most `wanted`.
static void page_give(Page *page, size_t wanted, Batch *batch) {
    size_t left = batch->count = wanted < page->free_count ? wanted : page->free_count, word = 0;
    page->free_count -= (uint32_t)left;
    for (; left != 0; word++) {
        uint64_t kept = 0, bits = page->free[word];
        size_t count = bits == 0 ? 0 : bits == UINT64_MAX ? 64 : (size_t)__builtin_popcountll(bits);
        for (; count > left; count--) kept |= (uint64_t)1 << (63 - __builtin_clzll(bits & ~kept));
        page->free[word] = kept;
        batch->bits[word] = bits & ~kept;
        left -= count;
    }
    batch->start = (uint8_t *)page + page->first_offset;
    batch->word_count = word;
}

static nv_heap_block *batch_link(const Batch *batch, size_t bytes) {
    nv_heap_block head, *last = &head;
    for (size_t word = 0; word < batch->word_count; word++) {
        uint8_t *start = batch->start + word * 64 * bytes;
        if (batch->bits[word] == UINT64_MAX) {
            for (size_t i = 0; i < 64; i++) last = last->next = (nv_heap_block *)(void *)(start + i * bytes);
            continue;
        }
        for (uint64_t bits = batch->bits[word]; bits != 0; bits &= bits - 1)
            last = last->next = (nv_heap_block *)(void *)(start + (size_t)__builtin_ctzll(bits) * bytes);
    }
    last->next = NULL;
    return head.next;
}

uint8_t *nv_heap_refill(size_t size_class) {
    size_t bytes = class_bytes(size_class);
    Batch batch;
    watch_exit();
    pthread_mutex_lock(&lock);
    Page *page = open_pages[size_class] ? open_pages[size_class] : page_open(size_class);
    if (page) page_give(page, BATCH_BYTES / bytes, &batch);
    if (page && page->free_count == 0) page_unlist(page, size_class);
    pthread_mutex_unlock(&lock);
    nv_heap_block *first = page ? batch_link(&batch, bytes) : NULL;
    if (first)
        nv_heap_lists[size_class] = (nv_heap_list){first->next, (ptrdiff_t)(LIST_BYTES / bytes - batch.count + 1)};
    return (uint8_t *)first;
}

uint8_t *nv_heap_resize_large(uint8_t *block, size_t old_size, size_t align, size_t size) {
    bool stays_large = nv_heap_class(size, align) == 0 && nv_heap_class(old_size, align) == 0;
    return stays_large ? nv_heap_plain_resize(block, old_size, align, size) : move_block(block, old_size, align, size);
}
#endif
