ENTRY(start)
SECTIONS {
    . = 0x40200000;
    .text : { *(.text .text.*) }
    .rodata : { *(.rodata .rodata.*) }
    .data : { *(.data .data.*) }
    .bss : { *(.bss .bss.*) }
    . = ALIGN(4K);
    image_end = .;
    /DISCARD/ : { *(.eh_frame) }
}
