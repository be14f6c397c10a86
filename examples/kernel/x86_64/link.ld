ENTRY(start)
PHDRS { image PT_LOAD; note PT_NOTE; }
SECTIONS {
    . = 1M;
    .text : { *(.text .text.*) } :image
    .note.pvh : { *(.note.pvh) } :image :note
    .rodata : { *(.rodata .rodata.*) } :image
    .data : { *(.data .data.*) }
    .bss : { *(.bss .bss.*) }
    . = ALIGN(4K);
    image_end = .;
    /DISCARD/ : { *(.eh_frame) }
}
