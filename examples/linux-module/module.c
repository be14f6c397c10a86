// What Linux wants written with its own macros: the module's entry points, its device and its licence.
#include "nova/rt.h"
#include "tickets_exports.h"
#include <linux/miscdevice.h>
#include <linux/module.h>

// An oops, which ends the current task.
_Noreturn void nova_panic(nv_panic_kind kind, nv_loc loc) {
    pr_emerg("nova panic: %s at %s:%u:%u\n", nova_panic_reason(kind), loc.file, loc.line, loc.column);
    BUG();
}

static const struct file_operations operations = {
    .owner = THIS_MODULE,
    .open = tickets_open,
    .release = tickets_release,
    .read = tickets_read,
    .write = tickets_write,
};

static struct miscdevice device = {.minor = MISC_DYNAMIC_MINOR, .name = "tickets", .fops = &operations};

static int __init start(void) {
    int error = tickets_load();
    if (error) return error;
    error = misc_register(&device);
    if (error) tickets_unload();
    return error;
}

static void __exit stop(void) {
    misc_deregister(&device);
    tickets_unload();
}

module_init(start);
module_exit(stop);
MODULE_DESCRIPTION("A character device written in Nova");
MODULE_LICENSE("Dual MIT/GPL");
