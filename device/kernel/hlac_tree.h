/* Carrying rows through the tree of stages. */
#ifndef HLAC_TREE_H
#define HLAC_TREE_H

#include "hlac_contrast.h"
#include "hlac_count.h"
#include "hlac_halve.h"
#include "hlac_morphology.h"
#include "hlac_pack.h"
#include "hlac_tally.h"
#include "hlac_tiles.h"

HLAC_APART int hlac_sample_step(hlac_state *state, hlac_node *node, const uint8_t *camera) {
    const hlac_sampler *sampler = HLAC_AT(hlac_sampler, state, node->as.sample.sampler);
    int32_t last = (1 << node->shift) - 1;
    if ((state->scanned_rows & last) != last || !node->width) return 0;
    uintptr_t ragged = ((uintptr_t)(camera + state->left) | (uintptr_t)node->width) & 3;
    if (state->format == HLAC_GREY && !last && !sampler->pick && !ragged) {
        node->newest = 0;
    } else {
        node->newest = node->ring;
        hlac_sample(sampler, state->format, camera, state->left + last, last + 1, node->width,
                    HLAC_AT(uint8_t, state, node->ring));
    }
    return 1;
}

HLAC_INLINE void hlac_threshold_step(hlac_state *state, hlac_node *node, const uint8_t *camera) {
    hlac_word *out = hlac_bits_out(state, node, 1);
    if (HLAC_RARELY(state->format == HLAC_MONO) && !node->parent) {
        hlac_pack_any(node, out, camera + (state->left >> 3), state->left & 7);
        return;
    }
    const uint8_t *in = hlac_bytes_in(state, node, camera);
    /* One test finds a row that is misaligned, or that is not whole groups of 8 pixels. */
    uintptr_t ragged = ((uintptr_t)in * (8 / HLAC_PACK_ALIGNMENT) | (uintptr_t)node->width) & 7;
    int32_t level = node->as.threshold.level;
    if (ragged | (uintptr_t)node->as.threshold.dark || !(level & 255)) {
        hlac_pack_any(node, out, in, -1);
    } else {
        hlac_pack_groups((uint8_t *)out, in, node->width >> 3, level);
    }
}

HLAC_APART void hlac_dense_step(hlac_state *state, hlac_node *node) {
    int32_t displacement = node->as.count.displacement;
    hlac_rows rows = hlac_bits_in(state, node, displacement);
    hlac_u32 *counts = HLAC_AT(hlac_u32, state, node->as.count.counts);
    if (!HLAC_SPARSE && displacement == 1) hlac_count_dense(counts, &rows, node->width, 1);
    else hlac_count_dense(counts, &rows, node->width, displacement);
}

/* A sparse COUNT node remembers its parent's last two rows in its own `ring` and `newest`. */
HLAC_APART void hlac_sparse_step(hlac_state *state, hlac_node *node) {
    int32_t up = node->ring, middle = node->newest, down = HLAC_NODE(node->parent)->newest;
    node->ring = middle;
    node->newest = down;
    hlac_count_sparse(node, HLAC_AT(uint8_t, state, node->as.count.tally),
                      HLAC_AT(hlac_u32, state, middle), up - middle, down - middle);
}

/* Returns whether a row came out. */
HLAC_INLINE int hlac_byte_step(hlac_state *state, hlac_node *node, const uint8_t *camera) {
    if (node->kind == HLAC_KIND_SAMPLE) return hlac_sample_step(state, node, camera);
    const uint8_t *in = hlac_bytes_in(state, node, camera);
    if (HLAC_HAS(HALVE) && node->kind == HLAC_KIND_HALVE) return hlac_halve_step(state, node, in);
    return HLAC_HAS(CONTRAST) ? hlac_contrast_step(state, node, in) : 0;
}

HLAC_INLINE int hlac_is_sparse(const hlac_node *node) {
    return HLAC_SPARSE && node->kind == HLAC_KIND_COUNT && node->as.count.displacement == 1;
}

/* Gives rows to the nodes from `first` to `end`, passing over those whose parent gave nothing. */
HLAC_APART void hlac_scan(hlac_state *state, hlac_node *first, const hlac_node *end,
                          const uint8_t *camera, int32_t rows) {
    if (rows < 1) return;
    for (rows += state->scanned_rows;; camera += state->stride) {
        hlac_node *node = first;
        do {
            if (node->kind == HLAC_KIND_COUNT) {
                if (hlac_is_sparse(node)) hlac_sparse_step(state, node);
                else hlac_dense_step(state, node);
            } else if (node->kind == HLAC_KIND_THRESHOLD) {
                hlac_threshold_step(state, node, camera);
            } else if (node->kind & HLAC_KIND_GIVES_BYTES) {
                if (!hlac_byte_step(state, node, camera)) node = HLAC_NODE(node->next) - 1;
            } else if (HLAC_HAS(TILES) && node->kind == HLAC_KIND_TILES) {
                hlac_tiles_step(state, node);
            } else if (HLAC_HAS(MORPHOLOGY)) {
                hlac_morphology_step(state, node);
            }
        } while (++node != end);
        if (++state->scanned_rows == rows) return;
    }
}

/* Gives a node one row from below the frame: background from a THRESHOLD, which `gives_bits`, and
 * the last row again to a CONTRAST. Returns whether a row came out. */
HLAC_INLINE int hlac_step_below(hlac_state *state, hlac_node *node, int gives_bits) {
    if (gives_bits) {
        hlac_fill_row(hlac_bits_out(state, node, 0), node->width, 0);
    } else if (HLAC_HAS(CONTRAST)) {
        int32_t last = hlac_ring_back(node, node->as.contrast.oldest, 1);
        return hlac_contrast_step(state, node, HLAC_AT(uint8_t, state, last));
    }
    return 1;
}

/* Passes such a row on. The node must have a child. */
HLAC_INLINE void hlac_scan_below(hlac_state *state, hlac_node *node) {
    hlac_scan(state, node + 1, HLAC_NODE(node->next), (uint8_t *)state, 1);
    state->scanned_rows--; /* it was no row of the frame */
}

#endif
