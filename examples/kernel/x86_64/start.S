// Start-up, interrupt entry and context switch for x86-64. QEMU enters at `start` in 32-bit mode.
#define CPUS 2
#define STACK_SIZE 16384
#define CODE64 0x08
#define DATA 0x10
#define CODE32 0x18

    .section .note.pvh, "a", @note
    .balign 4
    .long 4, 8, 18
    .asciz "Xen"
    .quad start

    .text
// The other CPUs begin in real mode, at a copy of this in the first megabyte.
    .code16
    .globl trampoline, trampoline_end
trampoline:
    cli
    lgdtl %cs:gdt_pointer - trampoline
    mov $1, %eax
    mov %eax, %cr0
    ljmpl $CODE32, $start
gdt_pointer:
    .word gdt_end - gdt - 1
    .long gdt
trampoline_end:

    .code32
    .globl start
start:
    lgdt %cs:gdt_pointer
    mov $DATA, %eax
    mov %eax, %ds
    mov %eax, %es
    mov %eax, %ss
    mov $0x20, %eax             // physical address extension
    mov %eax, %cr4
    mov $top_table, %eax
    mov %eax, %cr3
    mov $0xC0000080, %ecx       // long mode
    rdmsr
    or $0x100, %eax
    wrmsr
    mov $0x80000011, %eax       // paging
    mov %eax, %cr0
    ljmp $CODE64, $start64

    .code64
start64:
    mov $1, %eax                // the CPU's number is its APIC id
    cpuid
    shr $24, %ebx
    lea cpu_ids(,%rbx,8), %eax
    mov %rbx, (%rax)
    xor %edx, %edx
    mov $0xC0000101, %ecx       // the base of gs
    wrmsr
    imul $STACK_SIZE, %ebx, %esp
    add $stacks + STACK_SIZE, %esp
    call kernel_start

// Stub N lies at interrupt_stubs + 16 * N.
    .balign 16
    .globl interrupt_stubs
interrupt_stubs:
    .set vector, 0
    .rept 48
    .balign 16
    push $vector
    jmp interrupt
    .set vector, vector + 1
    .endr

// A fault may have pushed an error code too, but it never returns.
interrupt:
    .irp register, rax, rcx, rdx, rsi, rdi, r8, r9, r10, r11, rbp
    push %\register
    .endr
    mov 80(%rsp), %edi
    mov %rsp, %rbp
    and $-16, %rsp
    cld
    call kernel_interrupt
    mov %rbp, %rsp
    .irp register, rbp, r11, r10, r9, r8, rdi, rsi, rdx, rcx, rax
    pop %\register
    .endr
    add $8, %rsp
    iretq

// void load_interrupt_table(const uint64_t *table, uint16_t limit)
    .globl load_interrupt_table
load_interrupt_table:
    mov %si, -10(%rsp)
    mov %rdi, -8(%rsp)
    lidt -10(%rsp)
    ret

// void switch_context(size_t *save, size_t load)
    .globl switch_context
switch_context:
    .irp register, rbx, rbp, r12, r13, r14, r15
    push %\register
    .endr
    mov %rsp, (%rdi)
    mov %rsi, %rsp
    .irp register, r15, r14, r13, r12, rbp, rbx
    pop %\register
    .endr
    ret

    .data
    .balign 8
gdt:
    .quad 0, 0x00AF9B000000FFFF, 0x00CF93000000FFFF, 0x00CF9B000000FFFF
gdt_end:

// The first 4 GiB map to themselves in 2 MiB pages. Above 1 GiB are devices, which are not cached.
    .balign 4096
top_table:
    .quad gigabytes + 3
    .balign 4096
gigabytes:
    .irp index, 0, 1, 2, 3
    .quad large_pages + \index * 4096 + 3
    .endr
    .balign 4096
large_pages:
    .set page, 0
    .rept 2048
    .if page < 512
    .quad page << 21 | 0x83
    .else
    .quad page << 21 | 0x9B
    .endif
    .set page, page + 1
    .endr

    .bss
    .balign 16
stacks:
    .skip CPUS * STACK_SIZE
cpu_ids:
    .skip CPUS * 8
