/* One step of dilation or erosion, by a 3x3 cross or square. */
#ifndef HLAC_MORPH_H
#define HLAC_MORPH_H

#include "hlac_cpu.h"

#define HLAC_JOIN(a, b) (erode ? (a) & (b) : (a) | (b))

HLAC_INLINE void hlac_morph(hlac_word *out, const hlac_word *up, const hlac_word *middle,
                            const hlac_word *down, int32_t width, int32_t square, int erode) {
    /* A cross takes the rows above and below after spreading sideways, a square before as well. */
    hlac_word gate = square == erode ? 0 : ~(hlac_word)0;
    hlac_word before = 0, around = HLAC_JOIN(*up, *down);
    hlac_word here = HLAC_JOIN(*middle, erode ? around | gate : around & gate);
    for (hlac_word *end = out + hlac_words(width); out != end; out++) {
        hlac_word around_next = HLAC_JOIN(up[1], down[1]);
        hlac_word after = HLAC_JOIN(middle[1], erode ? around_next | gate : around_next & gate);
        hlac_word west = here << 1 | before >> (HLAC_WORD_BITS - 1);
        hlac_word east = here >> 1 | after << (HLAC_WORD_BITS - 1);
        *out = HLAC_JOIN(HLAC_JOIN(here, around), HLAC_JOIN(west, east));
        before = here, here = after, around = around_next;
        up++, middle++, down++;
    }
}

#undef HLAC_JOIN
#endif
