/* Carries rows through the tree of stages. The stages are in headers, to compile as one unit. */
#include "hlac_kernel.h"

#include "hlac_count.h"
#include "hlac_decide.h"
#include "hlac_grey.h"
#include "hlac_levels.h"
#include "hlac_morph.h"
#include "hlac_pack.h"
#include "hlac_tally.h"
#ifdef HLAC_TRAINING
#include "host/hlac_tiles.h"
#endif

#define HLAC_NODE(offset) HLAC_AT(hlac_node, state, offset)
#define HLAC_FIRST_NODE HLAC_NODE(sizeof *state)

/* The newest row of bytes from a node's parent. */
HLAC_INLINE const uint8_t *hlac_bytes_in(hlac_state *state, const hlac_node *node,
                                         const uint8_t *camera) {
    int32_t head = node->parent ? HLAC_NODE(node->parent)->head : 0;
    return head ? HLAC_AT(uint8_t, state, head) : camera + state->left;
}

/* The newest row of bits from a node's parent, and those `spacing` and twice that before it. */
HLAC_INLINE hlac_rows hlac_bits_in(hlac_state *state, const hlac_node *node, int32_t spacing) {
    const hlac_node *parent = HLAC_NODE(node->parent);
    int32_t middle = hlac_ring_back(parent, parent->head, spacing);
    hlac_rows rows = {HLAC_AT(hlac_word, state, hlac_ring_back(parent, middle, spacing)),
                      HLAC_AT(hlac_word, state, middle), HLAC_AT(hlac_word, state, parent->head)};
    return rows;
}

HLAC_INLINE hlac_word *hlac_bits_out(hlac_state *state, hlac_node *node, int32_t inside) {
    node->seen = (int32_t)((uint32_t)node->seen << 1) | inside;
    node->head = hlac_ring_next(node, node->head);
    return HLAC_AT(hlac_word, state, node->head);
}

HLAC_INLINE int hlac_sample_step(hlac_state *state, hlac_node *node, const uint8_t *camera) {
    const hlac_sampler *sampler = HLAC_AT(hlac_sampler, state, node->a);
    int32_t last = (1 << node->shift) - 1;
    if ((state->scanned_rows & last) != last || !node->width) return 0;
    uintptr_t ragged = ((uintptr_t)(camera + state->left) | (uintptr_t)node->width) & 3;
    if (state->format == HLAC_GREY && !last && !sampler->pick && !ragged) {
        node->head = 0;
    } else {
        node->head = node->ring;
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
    int32_t misaligned = (int32_t)((uintptr_t)in & (HLAC_PACK_ALIGNMENT - 1));
    if (misaligned | (node->width & 7) | node->b || !(node->a & 255))
        hlac_pack_any(node, out, in, -1);
    else hlac_pack_groups((uint8_t *)out, in, node->width >> 3, node->a);
}

HLAC_APART void hlac_morph_step(hlac_state *state, hlac_node *node) {
    int32_t inside = HLAC_NODE(node->parent)->seen >> 1 & 1;
    hlac_rows in = hlac_bits_in(state, node, 1);
    hlac_word *out = hlac_bits_out(state, node, inside);
    if (!inside) {
        hlac_fill_row(out, node->width, 0);
        return;
    }
    hlac_word corners = -(hlac_word)node->a, flip = -(hlac_word)(node->kind == HLAC_ERODE);
    hlac_morph(out, in.up, in.middle, in.down, node->width, corners, flip);
    if (!flip) hlac_trim(out, node->width);
}

HLAC_APART void hlac_dense_step(hlac_state *state, hlac_node *node) {
    hlac_rows rows = hlac_bits_in(state, node, node->a);
    hlac_u32 *counts = HLAC_AT(hlac_u32, state, node->b);
#ifdef HLAC_TRAINING
    if (node->kind == HLAC_TILES) {
        hlac_count_tiles(state, node, &rows);
        return;
    }
#endif
    if (!HLAC_SPARSE && node->a == 1) hlac_count_dense(counts, &rows, node->width, 1);
    else hlac_count_dense(counts, &rows, node->width, node->a);
}

/* A sparse COUNT node remembers its parent's last two rows in its own `ring` and `head`. */
HLAC_APART void hlac_sparse_step(hlac_state *state, hlac_node *node) {
    int32_t up = node->ring, middle = node->head, down = HLAC_NODE(node->parent)->head;
    node->ring = middle, node->head = down;
    hlac_count_sparse(node, HLAC_AT(uint8_t, state, node->c), HLAC_AT(hlac_u32, state, middle),
                      up - middle, down - middle);
}

HLAC_APART int hlac_byte_step(hlac_state *state, hlac_node *node, const uint8_t *camera) {
    if (node->kind == HLAC_SAMPLE) return hlac_sample_step(state, node, camera);
    const uint8_t *in = hlac_bytes_in(state, node, camera);
    return node->kind == HLAC_HALVE ? hlac_halve(state, node, in) : hlac_contrast(state, node, in);
}

HLAC_INLINE int hlac_is_sparse(const hlac_node *node) {
    return HLAC_SPARSE && node->kind == HLAC_COUNT && node->a == 1;
}

/* Gives rows to the nodes from `first` to `end`, passing over those whose parent gave nothing. */
HLAC_APART void hlac_scan(hlac_state *state, hlac_node *first, const hlac_node *end,
                          const uint8_t *camera, int32_t rows) {
    if (rows < 1) return;
    for (rows += state->scanned_rows;; camera += state->stride) {
        hlac_node *node = first;
        do {
            if (hlac_is_sparse(node)) hlac_sparse_step(state, node);
            else if (node->kind == HLAC_THRESHOLD) hlac_threshold_step(state, node, camera);
            else if (node->kind >= HLAC_COUNT) hlac_dense_step(state, node);
            else if (node->kind > HLAC_THRESHOLD) hlac_morph_step(state, node);
            else if (!hlac_byte_step(state, node, camera)) node = HLAC_NODE(node->next) - 1;
        } while (++node != end);
        if (++state->scanned_rows == rows) return;
    }
}

HLAC_INLINE void hlac_begin(hlac_state *state) {
    hlac_fill(HLAC_AT(hlac_u32, state, state->counts), (state->work_end - state->counts) >> 2, 0);
    state->scanned_rows = state->measured_rows = 0;
    for (hlac_node *node = HLAC_FIRST_NODE; node != HLAC_NODE(state->nodes_end); node++) {
        node->width = state->width >> node->shift;
        node->seen = 0;
        if (hlac_is_sparse(node)) {
            node->ring = node->head = HLAC_NODE(node->parent)->head;
            hlac_reset_tally(state, node);
        }
    }
}

/* Feeds in what lies below the frame: the last row again for local means, then background. */
HLAC_INLINE void hlac_flush(hlac_state *state) {
    for (hlac_node *node = HLAC_FIRST_NODE; node != HLAC_NODE(state->nodes_end); node++) {
        int32_t rows = node->kind == HLAC_CONTRAST ? node->a : node->d;
        if (!node->seen || (node->kind != HLAC_CONTRAST && node->kind != HLAC_THRESHOLD)) continue;
        while (rows--) {
            if (node->kind == HLAC_THRESHOLD) {
                hlac_fill_row(hlac_bits_out(state, node, 0), node->width, 0);
            } else {
                int32_t newest = hlac_ring_back(node, node->d, 1);
                if (!hlac_contrast(state, node, HLAC_AT(uint8_t, state, newest))) continue;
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
        hlac_measure(state, data + state->offset, rows);
        break;
    case HLAC_SETTLE:
        hlac_settle(state);
        break;
    case HLAC_SCAN:
        hlac_scan(state, HLAC_FIRST_NODE, HLAC_NODE(state->nodes_end), data + state->offset, rows);
        break;
    case HLAC_DECIDE:
        hlac_decide(state, data);
        break;
    case HLAC_CLEAR:
        hlac_fill(HLAC_AT(hlac_u32, state, state->counts), HLAC_MASKS * state->plane_count, 0);
        state->scanned_rows &= 7; /* keeps the place in the largest sampling step */
        break;
    default:
        if (operation == HLAC_END) hlac_flush(state);
        hlac_fold_tallies(state);
    }
}

HLAC_FOR_SIZE int32_t hlac_run(int32_t *words, int32_t operation, const uint8_t *data,
                               int32_t rows) {
    hlac_state *state = HLAC_AT(hlac_state, words, 0);
    /* The first five operations are in the order that a frame needs them. */
    int32_t last = operation == HLAC_FRAME ? HLAC_END : operation;
    for (operation = operation == HLAC_FRAME ? HLAC_BEGIN : operation; operation <= last;
         operation++) {
        hlac_operate(state, operation, data, rows);
    }
    return 0;
}
