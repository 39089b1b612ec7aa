/* One step of dilation or erosion, by a 3x3 cross or square. */
#ifndef HLAC_MORPHOLOGY_H
#define HLAC_MORPHOLOGY_H

#include "hlac_pack.h"
#include "hlac_rings.h"

/* Erosion is dilation of the background: `flip` is all ones for it. `corners` is all ones for a
 * square, which joins the rows above and below before spreading sideways, and not only after. */
HLAC_INLINE void hlac_morphology_row(hlac_word *out, const hlac_word *up, const hlac_word *middle,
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

HLAC_APART void hlac_morphology_step(hlac_state *state, hlac_node *node) {
    int32_t inside = HLAC_NODE(node->parent)->seen >> 1 & 1;
    hlac_rows in = hlac_bits_in(state, node, 1);
    hlac_word *out = hlac_bits_out(state, node, inside);
    if (!inside) {
        hlac_fill_row(out, node->width, 0);
        return;
    }
    hlac_word corners = -(hlac_word)node->as.morphology.square;
    hlac_word flip = -(hlac_word)(node->kind == HLAC_KIND_ERODE);
    hlac_morphology_row(out, in.up, in.middle, in.down, node->width, corners, flip);
    if (!flip) hlac_trim(out, node->width);
}

#endif
