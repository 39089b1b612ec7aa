/* The state, as hlac_device.plan lays it out: the header, the nodes, tables, then buffers.
 * A field marked @ is a byte offset from the start of the state. */
#ifndef HLAC_STATE_H
#define HLAC_STATE_H

#include <stdint.h>

#define HLAC_MASKS 25
#define HLAC_STATS_PER_METER 6

enum { HLAC_GREY, HLAC_MONO, HLAC_RGB565_LE, HLAC_RGB565_BE, HLAC_YUV422, HLAC_RGB888 };

typedef struct {
    /* The frame. The caller may change these; `width` may only shrink from the planned one. */
    int32_t format, width, stride;
    int32_t left;   /* pixels to pass over in each row */
    int32_t offset; /* bytes to pass over before the first row */
    /* Progress and results. */
    int32_t scanned_rows, measured_rows;
    int32_t unfamiliar, winner, margin;
    int32_t counts; /* @ 25 words a plane */
    int32_t raw;    /* @ low and high word of each output's accumulator */
    /* The plan. */
    int32_t nodes_end;            /* @ */
    int32_t meters, meter_count;  /* @ hlac_meter */
    int32_t shrinks, plane_count; /* @ log2 of each plane's shrink */
    int32_t stats;                /* @ */
    int32_t work_end;             /* @ everything from `counts` to here starts a frame at zero */
    int32_t scratch;              /* @ holds nothing from one step to the next */
    /* Byte offsets and sizes of the parts of the model file. */
    int32_t guards_at, guard_count, outputs_at, output_count, classes_at, class_count;
    int32_t logarithmic;
} hlac_state;

/* Planes that start alike share stages, so the stages form a tree. Nodes are in depth-first order.
 *
 *   kind        gives  a             b           c            d
 *   SAMPLE      bytes  @ sampler
 *   HALVE       bytes  @ row sums
 *   CONTRAST    bytes  radius        2^22 / area relative     @ oldest row of its ring
 *   THRESHOLD   bits   level         dark        @ rule or 0  blank rows that empty its subtree
 *   DILATE      bits   square
 *   ERODE       bits   square
 *   COUNT              displacement  @ counts    @ tally      interior pixels not yet counted
 */
enum {
    HLAC_SAMPLE,
    HLAC_HALVE,
    HLAC_CONTRAST,
    HLAC_THRESHOLD,
    HLAC_DILATE,
    HLAC_ERODE,
    HLAC_COUNT
};

typedef struct {
    int32_t kind;
    int32_t parent;       /* @, or 0 for the camera */
    int32_t next;         /* @ the first node outside this one's subtree */
    int32_t shift, width; /* width = the frame's >> shift */
    /* A ring of rows. Rows of bits have pixel 0 in bit 0 and a zero word on either side.
     * CONTRAST keeps its input here, followed by its column sums. */
    int32_t ring /* @ */, pitch, size;
    int32_t head; /* @ the newest row given out, or 0 if that is the camera's own */
    /* Byte nodes: rows taken. Bit nodes: bit k says that the row k back lies inside the frame. */
    int32_t seen;
    int32_t a, b, c, d;
} hlac_node;

/* value = clamp((weight . components + bias) >> 8); or just the byte `pick`, unless that is -1. */
typedef struct {
    int32_t weight[3], bias, pick;
} hlac_sampler;

typedef struct {
    hlac_sampler sampler;
    int32_t shift, tail, depth;
    int32_t totals; /* @ samples, sum, roughness, then 256 bins if depth > 0 */
} hlac_meter;

/* How a level follows the frame. `floor_stat` is -1 for none. */
typedef struct {
    int32_t constant, floor_stat, floor;
    struct {
        int32_t stat, gain;
    } terms[3];
} hlac_rule;

#define HLAC_AT(type, state, offset) ((type *)(void *)((uint8_t *)(state) + (offset)))

#endif
