/* A block for each optional part, and then the core, with the entry at its byte 0.
 * build_kernels.py fills this in. It refuses anything writable or dependent on its address. */
SECTIONS {
$parts
    .core $address : { KEEP(*(.text.hlac_*run)) *(.text*) *(.rodata*) *(.srodata*) }
    /DISCARD/ : { *(.ARM.exidx*) *(.ARM.extab*) *(.eh_frame*) *(.comment) }
}
