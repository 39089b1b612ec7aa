/* Carries rows through the tree of stages. The stages are in headers, to compile as one unit. */
#include "hlac_kernel.h"

#include "hlac_count.h"
#include "hlac_decide.h"
#include "hlac_grey.h"
#include "hlac_levels.h"
#include "hlac_morph.h"
#include "hlac_pack.h"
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

HLAC_APART void hlac_threshold_step(hlac_state *state, hlac_node *node, const uint8_t *camera) {
    hlac_word *out = hlac_bits_out(state, node, 1);
    int32_t level = node->a, dark = node->b;
    if (HLAC_RARELY(!(level & 255))) {
        hlac_fill_row(out, node->width, (level == 0) != dark);
    } else if (HLAC_RARELY(state->format == HLAC_MONO) && !node->parent) {
        hlac_pack_bits(out, camera, state->left, node->width, dark);
    } else {
        hlac_pack_bytes(out, hlac_bytes_in(state, node, camera), node->width, level, dark);
    }
}

HLAC_APART void hlac_morph_step(hlac_state *state, hlac_node *node) {
    int32_t inside = HLAC_NODE(node->parent)->seen >> 1 & 1;
    hlac_rows in = hlac_bits_in(state, node, 1);
    hlac_word *out = hlac_bits_out(state, node, inside);
    if (node->kind == HLAC_ERODE) {
        hlac_morph(out, in.up, in.middle, in.down, node->width, node->a, 1);
    } else if (inside && node->width) {
        hlac_morph(out, in.up, in.middle, in.down, node->width, node->a, 0);
        hlac_trim(out, node->width);
    } else {
        hlac_zero((hlac_u32 *)out, node->pitch >> 2);
    }
}

HLAC_APART void hlac_count_step(hlac_state *state, hlac_node *node) {
    hlac_rows rows = hlac_bits_in(state, node, node->a);
#ifdef HLAC_TRAINING
    if (node->kind == HLAC_TILES) {
        hlac_count_tiles(state, node, &rows);
        return;
    }
#endif
    hlac_count(state, node, rows);
}

/* Gives one row to the nodes from `node` to `end`, passing over those whose parent gave nothing. */
HLAC_INLINE void hlac_push(hlac_state *state, hlac_node *node, const hlac_node *end,
                           const uint8_t *camera) {
    while (node != end) {
        int32_t kind = node->kind, gave = 1;
        if (kind >= HLAC_COUNT) hlac_count_step(state, node);
        else if (kind == HLAC_THRESHOLD) hlac_threshold_step(state, node, camera);
        else if (kind > HLAC_THRESHOLD) hlac_morph_step(state, node);
        else if (kind == HLAC_SAMPLE) gave = hlac_sample_step(state, node, camera);
        else if (kind == HLAC_HALVE) gave = hlac_halve(state, node, hlac_bytes_in(state, node, camera));
        else gave = hlac_contrast(state, node, hlac_bytes_in(state, node, camera));
        node = gave ? node + 1 : HLAC_NODE(node->next);
    }
}

HLAC_APART void hlac_scan(hlac_state *state, const uint8_t *row, int32_t rows) {
    const hlac_node *end = HLAC_NODE(state->nodes_end);
    for (int32_t y = 0; y < rows; y++, state->scanned_rows++) {
        hlac_push(state, HLAC_FIRST_NODE, end, row + y * state->stride);
    }
}

HLAC_APART void hlac_begin(hlac_state *state) {
    hlac_zero(HLAC_AT(hlac_u32, state, state->counts), (state->work_end - state->counts) >> 2);
    state->scanned_rows = state->measured_rows = 0;
    for (hlac_node *node = HLAC_FIRST_NODE; node != HLAC_NODE(state->nodes_end); node++) {
        node->width = state->width >> node->shift;
        node->seen = 0;
        if (node->kind == HLAC_COUNT) node->d = 0;
    }
}

/* Feeds in what lies below the frame: the last row again for local means, then background. */
HLAC_APART void hlac_flush(hlac_state *state) {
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
            hlac_push(state, node + 1, HLAC_NODE(node->next), 0);
        }
    }
}

HLAC_INLINE void hlac_fold_tallies(hlac_state *state) {
#ifdef HLAC_WIDE
    (void)state;
#else
    for (hlac_node *node = HLAC_FIRST_NODE; node != HLAC_NODE(state->nodes_end); node++) {
        if (node->kind == HLAC_COUNT && node->a == 1) hlac_fold_tally(state, node);
    }
#endif
}

int32_t hlac_run(int32_t *words, int32_t operation, const uint8_t *data, int32_t rows) {
    hlac_state *state = HLAC_AT(hlac_state, words, 0);
    int whole = operation == HLAC_FRAME;
    if (whole || operation == HLAC_BEGIN) hlac_begin(state);
    if (whole || operation == HLAC_MEASURE) hlac_measure(state, data + state->offset, rows);
    if (whole || operation == HLAC_SETTLE) hlac_settle(state);
    if (whole || operation == HLAC_SCAN) hlac_scan(state, data + state->offset, rows);
    if (whole || operation == HLAC_END) hlac_flush(state);
    if (whole || operation == HLAC_END || operation == HLAC_TALLY) hlac_fold_tallies(state);
    if (operation == HLAC_DECIDE) hlac_decide(state, data);
    if (operation == HLAC_CLEAR) {
        hlac_zero(HLAC_AT(hlac_u32, state, state->counts), HLAC_MASKS * state->plane_count);
        state->scanned_rows &= 7; /* keeps the place in the largest sampling step */
    }
    return 0;
}
