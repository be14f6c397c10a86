// Memory straight from the system: plain pages, and pages for machine code.
#ifndef _DEFAULT_SOURCE
#define _DEFAULT_SOURCE
#endif
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <unistd.h>

uint8_t *nv_pages_map(size_t size, size_t align);
void nv_pages_unmap(uint8_t *start, size_t size);
uint8_t *nv_code_map(size_t size);
bool nv_code_protect(uint8_t *start, size_t size, bool executable);
void nv_code_unmap(uint8_t *start, size_t size);

static size_t page_bytes(void) { return (size_t)sysconf(_SC_PAGESIZE); }

static size_t whole_pages(size_t size) {
    size_t page = page_bytes();
    return size == 0 ? page : (size + page - 1) / page * page;
}

static uint8_t *map(uintptr_t hint, size_t size, int protection) {
    void *start = mmap((void *)hint, size, protection, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return start == MAP_FAILED ? NULL : start;
}

uint8_t *nv_pages_map(size_t size, size_t align) {
    if (size > SIZE_MAX / 4 || align > SIZE_MAX / 4) return NULL;
    size_t length = whole_pages(size), slack = whole_pages(align) - page_bytes();
    uint8_t *start = map(0, length + slack, PROT_READ | PROT_WRITE);
    if (!start) return NULL;
    size_t before = (size_t)(0 - (uintptr_t)start) % align;
    if (before != 0) munmap(start, before);
    if (before != slack) munmap(start + before + length, slack - before);
    return start + before;
}

void nv_pages_unmap(uint8_t *start, size_t size) { munmap(start, whole_pages(size)); }

// An address up to 4 GiB below the system's own choice, which keeps clear of the ranges that sanitizers reserve.
static uintptr_t random_address(void) {
    uint32_t distance = 0;
    uint8_t *probe = map(0, page_bytes(), PROT_NONE);
    if (!probe) return 0;
    munmap(probe, page_bytes());
    if (getentropy(&distance, sizeof distance) != 0) return 0;
    return ((uintptr_t)probe - distance) & ~(uintptr_t)(page_bytes() - 1);
}

// Makes the pages either writable or executable, never both.
bool nv_code_protect(uint8_t *start, size_t size, bool executable) {
#ifdef __GNUC__
    if (executable) __builtin___clear_cache((char *)start, (char *)start + size);
#endif
    return mprotect(start, whole_pages(size), PROT_READ | (executable ? PROT_EXEC : PROT_WRITE)) == 0;
}

void nv_code_unmap(uint8_t *start, size_t size) { munmap(start - page_bytes(), whole_pages(size) + 2 * page_bytes()); }

// Writable pages between two that cannot be touched.
uint8_t *nv_code_map(size_t size) {
    if (size > SIZE_MAX / 4) return NULL;
    uint8_t *guard = map(random_address(), whole_pages(size) + 2 * page_bytes(), PROT_NONE);
    if (!guard) return NULL;
    uint8_t *start = guard + page_bytes();
    if (nv_code_protect(start, size, false)) return start;
    nv_code_unmap(start, size);
    return NULL;
}
