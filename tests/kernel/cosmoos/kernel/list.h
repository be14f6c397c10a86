// A stand-in for the CosmoOS header of this name.
#ifndef STAND_IN_KERNEL_LIST_H
#define STAND_IN_KERNEL_LIST_H

struct list_node {
    struct list_node *next, *prev;
};
#define LIST_HEAD_INIT(head) \
    { &(head), &(head) }

#endif
