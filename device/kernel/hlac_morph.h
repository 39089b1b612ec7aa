/* One step of dilation or erosion, by a 3x3 cross or square. */
#ifndef HLAC_MORPH_H
#define HLAC_MORPH_H

#include "hlac_cpu.h"

/* Erosion is dilation of the background: `flip` is all ones for it. `corners` is all ones for a
 * square, which joins the rows above and below before spreading sideways, and not only after. */
HLAC_INLINE void hlac_morph(hlac_word *out, const hlac_word *up, const hlac_word *middle,
                            const hlac_word *down, int32_t width, hlac_word corners,
                            hlac_word flip) {
    hlac_word before = flip, around = (*up ^ flip) | (*down ^ flip);
    hlac_word here = (*middle ^ flip) | (around & corners), *end = out + hlac_words(width);
    do {
        hlac_word grown = here | around | here << 1 | here >> 1 | before >> (HLAC_WORD_BITS - 1);
        before = here;
        around = (*++up ^ flip) | (*++down ^ flip);
        here = (*++middle ^ flip) | (around & corners);
        *out++ = (grown | here << (HLAC_WORD_BITS - 1)) ^ flip;
    } while (out != end);
}

#endif
