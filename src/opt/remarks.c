#include "opt/remarks.h"

#include "base/thread.h"

typedef struct {
    uint32_t point;
    const char *outcome, *reason;
} Remark;

struct Remarks {
    unsigned topics;
    Lock lock;
    Arena arena;
    VEC(Remark) list;
};

Remarks *remarks_create(Arena *arena, unsigned topics) {
    Remarks *remarks = ARENA_NEW(arena, Remarks);
    remarks->topics = topics;
    lock_init(&remarks->lock);
    return remarks;
}

bool remarks_wanted(const Remarks *remarks, Topic topic) { return remarks && remarks->topics & topic; }

void remarks_add(Remarks *remarks, uint32_t point, const char *outcome, const char *reason) {
    lock_acquire(&remarks->lock);
    VEC_PUSH(&remarks->arena, &remarks->list, (Remark){point, outcome, reason});
    lock_release(&remarks->lock);
}

static int remark_compare(const void *first, const void *second) {
    const Remark *a = first, *b = second;
    if (a->point != b->point) return a->point < b->point ? -1 : 1;
    int order = strcmp(a->outcome, b->outcome);
    return order ? order : strcmp(a->reason, b->reason);
}

void remarks_write(Text *out, Remarks *remarks, const Sources *sources) {
    Remark *list = remarks->list.at;
    if (list) qsort(list, remarks->list.len, sizeof *list, remark_compare);
    for (uint32_t i = 0; i < remarks->list.len; i++) {
        Location at = sources_locate(sources, list[i].point);
        if (!at.file || (i && remark_compare(&list[i - 1], &list[i]) == 0)) continue;
        text_printf(out, "%s:%u:%u: %s: %s\n", at.file->path, at.line, at.column, list[i].outcome, list[i].reason);
    }
    arena_free(&remarks->arena);
    lock_destroy(&remarks->lock);
    *remarks = (Remarks){.topics = 0};
}
