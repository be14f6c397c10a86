// Start-up, interrupt entry and context switch for AArch64. Every CPU enters at `start`, at EL1.
#define CPUS 2
#define STACK_SHIFT 14

    .text
    .globl start
start:
    ldr x0, =vectors
    msr vbar_el1, x0
    mov x0, #0xFF00             // attribute 0 is a device, 1 is cached memory
    msr mair_el1, x0
    ldr x0, =0x803520           // 4 GiB of 4 KiB pages, and no upper half
    msr tcr_el1, x0
    ldr x0, =gigabytes
    msr ttbr0_el1, x0
    isb
    mrs x0, sctlr_el1
    mov x1, #0x1005             // translation and both caches
    orr x0, x0, x1
    msr sctlr_el1, x0
    isb
    mrs x0, mpidr_el1
    and x0, x0, #0xFF
    msr tpidr_el1, x0
    ldr x1, =stacks + (1 << STACK_SHIFT)
    add x1, x1, x0, lsl #STACK_SHIFT
    mov sp, x1
    bl kernel_start
    .ltorg

// Of the sixteen entries only the sixth, an interrupt at this level, is expected.
    .balign 2048
vectors:
    .irp target, fault, fault, fault, fault, fault, interrupt, fault, fault
    .balign 128
    b \target
    .endr
    .rept 8
    .balign 128
    b fault
    .endr

fault:
    mrs x0, esr_el1
    mrs x1, elr_el1
    bl kernel_fault

// The return state is kept on the stack too, since the handler may switch threads.
.macro scratch_registers operation
    \operation x2, x3, [sp, #16]
    \operation x4, x5, [sp, #32]
    \operation x6, x7, [sp, #48]
    \operation x8, x9, [sp, #64]
    \operation x10, x11, [sp, #80]
    \operation x12, x13, [sp, #96]
    \operation x14, x15, [sp, #112]
    \operation x16, x17, [sp, #128]
    \operation x18, x30, [sp, #144]
.endm

interrupt:
    stp x0, x1, [sp, #-176]!
    scratch_registers stp
    mrs x0, elr_el1
    mrs x1, spsr_el1
    stp x0, x1, [sp, #160]
    bl kernel_interrupt
    ldp x0, x1, [sp, #160]
    msr elr_el1, x0
    msr spsr_el1, x1
    scratch_registers ldp
    ldp x0, x1, [sp], #176
    eret

.macro kept_registers operation
    \operation x19, x20, [sp]
    \operation x21, x22, [sp, #16]
    \operation x23, x24, [sp, #32]
    \operation x25, x26, [sp, #48]
    \operation x27, x28, [sp, #64]
    \operation x29, x30, [sp, #80]
.endm

// void switch_context(size_t *save, size_t load)
    .globl switch_context
switch_context:
    sub sp, sp, #96
    kept_registers stp
    mov x2, sp
    str x2, [x0]
    mov sp, x1
    kept_registers ldp
    add sp, sp, #96
    ret

// The first gigabyte is devices and the second is memory. Both map to themselves.
    .data
    .balign 4096
gigabytes:
    .quad 0x0060000000000401, 0x40000705, 0, 0

    .bss
    .balign 16
stacks:
    .skip CPUS << STACK_SHIFT
