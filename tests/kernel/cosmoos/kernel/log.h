// A stand-in for the CosmoOS header of this name.
#ifndef STAND_IN_KERNEL_LOG_H
#define STAND_IN_KERNEL_LOG_H

#define KLOG_LINE_MAX 256
enum klog_level { KLOG_DEBUG, KLOG_INFO, KLOG_WARN, KLOG_ERROR, KLOG_PANIC };
__attribute__((format(printf, 2, 3))) void klog(enum klog_level level, const char *format, ...);

#endif
