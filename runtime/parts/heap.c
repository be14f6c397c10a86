// The slow paths of the system heap: the C library's blocks, and the pages that all threads share.
//
// A page holds blocks of one class, and is found from a block by masking its address. No thread owns a page:
// a list that is too long, or whose thread ends, returns its blocks to their pages for any thread to take.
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
    BATCH_BYTES = 16 << 10,      // cut from a page at once
    LIST_BYTES = 2 * PAGE_BYTES, // the most that a thread keeps of one class
    LEAST_SPARE_PAGES = 128,
    MOST_SPARE_PAGES = 1024,
};

typedef struct Page {
    struct Page *next, *previous; // among the pages of its class that have blocks to give
    nv_heap_block *free;
    size_t free_count;
    size_t cut_count; // blocks that were ever handed out
    bool listed;
} Page;
_Static_assert(sizeof(Page) <= NV_HEAP_STEP, "blocks begin one step into a page");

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
    page->listed = true;
}

static void page_unlist(Page *page, size_t size_class) {
    *(page->previous ? &page->previous->next : &open_pages[size_class]) = page->next;
    if (page->next) page->next->previous = page->previous;
    page->listed = false;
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
    *page = (Page){0};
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

// Links `count` adjacent blocks in address order.
static nv_heap_block *blocks_link(uint8_t *start, size_t bytes, size_t count) {
    nv_heap_block *block = (nv_heap_block *)(void *)start;
    for (size_t i = 1; i < count; i++) block = block->next = (nv_heap_block *)(void *)(start + i * bytes);
    block->next = NULL;
    return (nv_heap_block *)(void *)start;
}

static void list_return(size_t size_class) {
    nv_heap_block *block = nv_heap_lists[size_class].first;
    nv_heap_lists[size_class] = (nv_heap_list){0};
    pthread_mutex_lock(&lock);
    while (block) {
        Page *page = page_of(block);
        nv_heap_block *last = block;
        size_t count = 1;
        for (; page_of(last->next) == page; count++) last = last->next;
        nv_heap_block *rest = last->next;
        last->next = page->free;
        page->free = block;
        page->free_count += count;
        if (!page->listed) page_list(page, size_class);
        if (page->free_count == page->cut_count) page_retire(page, size_class);
        block = rest;
    }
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

uint8_t *nv_heap_refill(size_t size_class) {
    size_t bytes = class_bytes(size_class), capacity = (PAGE_BYTES - NV_HEAP_STEP) / bytes;
    watch_exit();
    pthread_mutex_lock(&lock);
    Page *page = open_pages[size_class] ? open_pages[size_class] : page_open(size_class);
    if (!page) {
        pthread_mutex_unlock(&lock);
        return NULL;
    }
    nv_heap_block *first = page->free;
    size_t count = page->free_count, cut_before = page->cut_count;
    if (!first) {
        count = capacity - cut_before < BATCH_BYTES / bytes ? capacity - cut_before : BATCH_BYTES / bytes;
        page->cut_count += count;
    }
    page->free = NULL;
    page->free_count = 0;
    if (page->cut_count == capacity) page_unlist(page, size_class);
    pthread_mutex_unlock(&lock);

    if (!first) first = blocks_link((uint8_t *)page + NV_HEAP_STEP + cut_before * bytes, bytes, count);
    nv_heap_lists[size_class] = (nv_heap_list){first->next, (ptrdiff_t)(LIST_BYTES / bytes - count + 1)};
    return (uint8_t *)first;
}

uint8_t *nv_heap_resize_large(uint8_t *block, size_t old_size, size_t align, size_t size) {
    bool stays_large = nv_heap_class(size, align) == 0 && nv_heap_class(old_size, align) == 0;
    return stays_large ? nv_heap_plain_resize(block, old_size, align, size) : move_block(block, old_size, align, size);
}
#endif
