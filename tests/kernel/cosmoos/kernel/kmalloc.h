// A stand-in for the CosmoOS header of this name.
#ifndef STAND_IN_KERNEL_KMALLOC_H
#define STAND_IN_KERNEL_KMALLOC_H
#include <stddef.h>

#define KMALLOC_MIN_ALIGN 16
#define KMALLOC_MAX_SLAB 8192
#define KMALLOC_MAX_SIZE (4 << 20)
void *kmalloc(size_t size, unsigned flags);
void kfree(void *block);

struct kmem_cache;
struct kmem_cache *kmem_cache_create(const char *name, size_t size, size_t align);
void kmem_cache_destroy(struct kmem_cache *cache);
void *kmem_cache_alloc(struct kmem_cache *cache, unsigned flags);
void kmem_cache_free(struct kmem_cache *cache, void *object);

#endif
