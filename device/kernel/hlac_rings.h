/* The rings in which nodes keep their latest rows. */
#ifndef HLAC_RINGS_H
#define HLAC_RINGS_H

#include "hlac_cpu.h"
#include "hlac_state.h"

/* Three rows of bits, at one word. */
typedef struct {
    const hlac_word *up, *middle, *down;
} hlac_rows;

/* The row of a ring that was stored `back` rows before the one at offset `at`. */
HLAC_INLINE int32_t hlac_ring_back(const hlac_node *node, int32_t at, int32_t back) {
    at -= back * node->pitch;
    return at < node->ring ? at + node->ring_bytes : at;
}

HLAC_INLINE int32_t hlac_ring_next(const hlac_node *node, int32_t at) {
    at += node->pitch;
    return at == node->ring + node->ring_bytes ? node->ring : at;
}

/* The newest row of bytes from a node's parent. */
HLAC_INLINE const uint8_t *hlac_bytes_in(hlac_state *state, const hlac_node *node,
                                         const uint8_t *camera) {
    int32_t newest = node->parent ? HLAC_NODE(node->parent)->newest : 0;
    return newest ? HLAC_AT(uint8_t, state, newest) : camera + state->left;
}

/* The newest row of bits from a node's parent, and those `spacing` and twice that before it. */
HLAC_INLINE hlac_rows hlac_bits_in(hlac_state *state, const hlac_node *node, int32_t spacing) {
    const hlac_node *parent = HLAC_NODE(node->parent);
    int32_t middle = hlac_ring_back(parent, parent->newest, spacing);
    hlac_rows rows = {HLAC_AT(hlac_word, state, hlac_ring_back(parent, middle, spacing)),
                      HLAC_AT(hlac_word, state, middle), HLAC_AT(hlac_word, state, parent->newest)};
    return rows;
}

/* Where a node writes its next row of bits, which lies `inside` the frame or below it. */
HLAC_INLINE hlac_word *hlac_bits_out(hlac_state *state, hlac_node *node, int32_t inside) {
    node->seen = (int32_t)((uint32_t)node->seen << 1) | inside;
    node->newest = hlac_ring_next(node, node->newest);
    return HLAC_AT(hlac_word, state, node->newest);
}

#endif
