// A stand-in for the CosmoOS header of this name.
#ifndef STAND_IN_KERNEL_QUIESCE_H
#define STAND_IN_KERNEL_QUIESCE_H

struct quiesce_head {
    struct quiesce_head *next;
    void (*callback)(struct quiesce_head *);
};

void synchronize_quiesce(void);
void call_quiesce(struct quiesce_head *head, void (*callback)(struct quiesce_head *));

#endif
