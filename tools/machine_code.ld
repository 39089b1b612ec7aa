/* One flat block with the entry at byte 0. The build refuses anything writable or relocated. */
SECTIONS {
    . = 0;
    .text : { KEEP(*(.text.hlac_*run)) *(.text*) *(.rodata*) *(.srodata*) }
    /DISCARD/ : { *(.ARM.exidx*) *(.ARM.extab*) *(.eh_frame*) *(.comment) }
}
