/* From counts to accumulators, a class and the unfamiliar flag. Reads the model file in place. */
#ifndef HLAC_DECIDE_H
#define HLAC_DECIDE_H

#include "hlac_cpu.h"
#include "hlac_state.h"

#define HLAC_MAX_COORDINATE 16383
#define HLAC_MAX_DISTANCE 0x3FFFFFFF

HLAC_INLINE int32_t hlac_read16(const uint8_t *at) { return at[0] + 256 * (int8_t)at[1]; }

HLAC_SMALL int32_t hlac_read32(const uint8_t *at) {
    return at[0] + 256 * at[1] + 65536 * hlac_read16(at + 2);
}

HLAC_SMALL int32_t hlac_coordinate(int32_t value) {
    return hlac_clamp(value, -HLAC_MAX_COORDINATE, HLAC_MAX_COORDINATE);
}

/* 1024 log2(value), for value >= 1. */
HLAC_SMALL int32_t hlac_log2(int32_t value) {
    int32_t result = 0;
    while (value >> result > 1) result++;
    int32_t mantissa = result > 14 ? value >> (result - 14) : value << (14 - result);
    for (int32_t bit = 0; bit < 10; bit++) {
        mantissa = mantissa * mantissa >> 14;
        result += result + (mantissa >> 15);
        mantissa >>= mantissa >> 15;
    }
    return result;
}

HLAC_INLINE int32_t hlac_signal(hlac_state *state, int32_t index) {
    if (index < HLAC_STATS_PER_METER * state->meter_count) {
        return hlac_log2(HLAC_AT(hlac_i32, state, state->stats)[index] + 16);
    }
    index -= HLAC_STATS_PER_METER * state->meter_count;
    int32_t plane = index * 43 >> 7; /* index / 3, without a divider */
    index -= 3 * plane;
    const hlac_i32 *x = HLAC_AT(hlac_i32, state, state->counts) + HLAC_MASKS * plane;
    int32_t area = state->width * state->scanned_rows;
    area >>= 2 * HLAC_AT(hlac_i32, state, state->shrinks)[plane];
    int32_t amount = index ? x[0] - x[1] - x[3] + x[index == 1 ? 0 : 23] : x[0];
    return hlac_log2(amount + (area >> 10) + 1) - hlac_log2(area + 1);
}

HLAC_INLINE int hlac_any_guard_fails(hlac_state *state, const uint8_t *guard) {
    for (int32_t g = 0; g < state->guard_count; g++, guard += 12) {
        int32_t sum = 0;
        for (int32_t k = 0; k < 8; k += 2) {
            if (guard[k + 1]) sum += (int8_t)guard[k + 1] * hlac_signal(state, guard[k]);
        }
        if (sum >> 6 < hlac_read16(guard + 8) || sum >> 6 > hlac_read16(guard + 10)) return 1;
    }
    return 0;
}

HLAC_INLINE void hlac_nearest_class(hlac_state *state, const uint8_t *at, const hlac_i32 *point) {
    int32_t nearest = HLAC_MAX_DISTANCE + 1, second = nearest, reach = 0;
    for (int32_t c = 0; c < state->class_count; c++, at += 4 + 2 * state->output_count) {
        int32_t distance = 0;
        for (int32_t k = 0; k < state->output_count && distance < second; k++) {
            int32_t gap = point[k] - hlac_coordinate(hlac_read16(at + 4 + 2 * k));
            distance += gap * gap;
            if (distance > HLAC_MAX_DISTANCE) distance = HLAC_MAX_DISTANCE;
        }
        if (distance < nearest) {
            second = nearest, nearest = distance;
            state->winner = c, reach = hlac_read32(at);
        } else if (distance < second) {
            second = distance;
        }
    }
    state->margin = second - nearest;
    state->unfamiliar |= nearest > reach;
}

HLAC_SMALL void hlac_decide(hlac_state *state, const uint8_t *model) {
    const hlac_i32 *features = HLAC_AT(hlac_i32, state, state->counts);
    hlac_i32 *point = HLAC_AT(hlac_i32, state, state->scratch);
    hlac_u32 *raw = HLAC_AT(hlac_u32, state, state->raw);
    if (state->logarithmic) {
        hlac_i32 *logs = point + state->output_count;
        for (int32_t first = 0; first < HLAC_MASKS * state->plane_count; first += HLAC_MASKS) {
            const hlac_i32 *x = features + first;
            for (int32_t j = 0; j < HLAC_MASKS; j++) {
                logs[first + j] = hlac_log2(1 + x[0] - (j ? x[j] : 0));
            }
        }
        features = logs;
    }
    const uint8_t *at = model + state->outputs_at;
    for (int32_t k = 0; k < state->output_count; k++) {
        const uint8_t *output = at;
        const hlac_i32 *x = features;
        int64_t total = (int64_t)hlac_read32(output + 2) * (state->width * state->scanned_rows);
        at += 10;
        for (int32_t plane = 0; plane < state->plane_count; plane++) {
            int32_t scale = (int32_t)1 << *at++;
            int64_t sum = 0;
            for (int32_t j = 0; j < HLAC_MASKS; j++, at += 2)
                sum += (int64_t)hlac_read16(at) * *x++;
            total += sum * scale;
        }
        *raw++ = (uint32_t)total;
        *raw++ = (uint32_t)(total >> 32);
        if (state->class_count) {
            total = (total >> output[0]) - hlac_read32(output + 6);
            int32_t low = (int32_t)total, saturated = (int32_t)(total >> 63) ^ INT32_MAX;
            point[k] = hlac_coordinate(total == low ? low : saturated);
        }
    }
    state->unfamiliar = hlac_any_guard_fails(state, model + state->guards_at);
    if (state->class_count) hlac_nearest_class(state, model + state->classes_at, point);
}

#endif
