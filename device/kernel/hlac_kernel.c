/* Carries rows through the tree of stages. The stages are in headers, to compile as one unit. */
#include "hlac_kernel.h"

#include "hlac_contrast.h"
#include "hlac_count.h"
#include "hlac_halve.h"
#include "hlac_heads.h"
#include "hlac_meters.h"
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

HLAC_INLINE void hlac_begin(hlac_state *state) {
    /* Four words at a time. Any too many are in the scratch, which follows the buffers. */
    hlac_u32 *word = HLAC_AT(hlac_u32, state, state->buffers);
    for (const hlac_u32 *end = HLAC_AT(hlac_u32, state, state->scratch); word < end; word += 4) {
        word[0] = word[1] = word[2] = word[3] = 0;
    }
    state->scanned_rows = state->measured_rows = 0;
    for (hlac_node *node = HLAC_FIRST_NODE; node != HLAC_NODE(state->nodes_end); node++) {
        node->width = state->width >> node->shift;
        node->seen = 0;
        if (hlac_is_sparse(node)) {
            node->ring = node->newest = HLAC_NODE(node->parent)->newest;
            hlac_reset_tally(state, node);
        }
    }
}

/* Feeds in what lies below the frame: the last row again for local means, then background. */
HLAC_INLINE void hlac_flush(hlac_state *state) {
    for (hlac_node *node = HLAC_FIRST_NODE; node != HLAC_NODE(state->nodes_end); node++) {
        if (!node->seen || !(node->kind & (HLAC_KIND_CONTRAST | HLAC_KIND_THRESHOLD))) continue;
        int gives_bits = node->kind == HLAC_KIND_THRESHOLD;
        int32_t rows = gives_bits ? node->as.threshold.lag : node->as.contrast.radius;
        while (rows--) {
            if (gives_bits) {
                hlac_fill_row(hlac_bits_out(state, node, 0), node->width, 0);
            } else if (HLAC_HAS(CONTRAST)) {
                int32_t last = hlac_ring_back(node, node->as.contrast.oldest, 1);
                if (!hlac_contrast_step(state, node, HLAC_AT(uint8_t, state, last))) continue;
            }
            hlac_scan(state, node + 1, HLAC_NODE(node->next), (uint8_t *)state, 1);
            state->scanned_rows--; /* it was no row of the frame */
        }
    }
}

HLAC_INLINE void hlac_fold_tallies(hlac_state *state) {
    for (hlac_node *node = HLAC_FIRST_NODE; node != HLAC_NODE(state->nodes_end); node++) {
        if (hlac_is_sparse(node)) hlac_fold_tally(state, node);
    }
}

HLAC_INLINE void hlac_operate(hlac_state *state, int32_t operation, const uint8_t *data,
                              int32_t rows) {
    switch (operation) {
    case HLAC_BEGIN:
        hlac_begin(state);
        break;
    case HLAC_MEASURE:
        if (HLAC_HAS(METERS) && state->meter_count)
            hlac_meters_measure(state, data + state->offset, rows);
        break;
    case HLAC_SETTLE:
        if (HLAC_HAS(METERS) && state->meter_count) hlac_meters_settle(state);
        break;
    case HLAC_SCAN:
        hlac_scan(state, HLAC_FIRST_NODE, HLAC_NODE(state->nodes_end), data + state->offset, rows);
        break;
    case HLAC_DECIDE:
        hlac_decide(state, data);
        break;
    case HLAC_CLEAR:
        hlac_fill(HLAC_AT(hlac_u32, state, state->counts), (state->stats - state->counts) >> 2, 0);
        state->scanned_rows &= 7; /* keeps the place in the largest sampling step */
        break;
    default:
        if (operation == HLAC_END) hlac_flush(state);
        hlac_fold_tallies(state);
    }
}

/* Whoever joins machine code from its parts writes over this word, so it must really be read. */
static const int32_t hlac_held_parts = HLAC_PARTS;

HLAC_FOR_SIZE int32_t hlac_run(int32_t *words, int32_t operation, const uint8_t *data,
                               int32_t rows) {
    hlac_state *state = HLAC_AT(hlac_state, words, 0);
    if (operation == HLAC_LIST_PARTS) {
        const int32_t *parts = &hlac_held_parts;
        HLAC_HOLD(parts);
        return *parts;
    }
    int32_t first = operation == HLAC_FRAME ? HLAC_BEGIN : operation;
    int32_t last = operation == HLAC_FRAME ? HLAC_END : operation;
    for (operation = first; operation <= last; operation++) {
        hlac_operate(state, operation, data, rows);
    }
    return 0;
}
