/* The measuring pass, and the levels that follow from it. */
#ifndef HLAC_LEVELS_H
#define HLAC_LEVELS_H

#include "hlac_cpu.h"
#include "hlac_pixels.h"
#include "hlac_state.h"

#define HLAC_MAX_METER_SAMPLES (1u << 22)

HLAC_APART void hlac_meter_row(hlac_state *state, const hlac_meter *meter, const uint8_t *row) {
    hlac_u32 *totals = HLAC_AT(hlac_u32, state, meter->totals), *bins = totals + 3;
    uint8_t *values = HLAC_AT(uint8_t, state, state->scratch);
    int32_t count = ((state->width - 1) >> meter->shift) + 1;
    if (totals[0] >= HLAC_MAX_METER_SAMPLES) return;
    hlac_sample(&meter->sampler, state->format, row, state->left, 1 << meter->shift, count, values);

    /* Repeating the last sample adds no roughness. */
    int32_t last = values[count - 1], sum = 0, roughness = 0, i = 0;
    values[count] = (uint8_t)last;
#ifdef HLAC_ARM_DSP
    for (; i + 4 <= count; i += 4) {
        uint32_t four = *HLAC_AT(hlac_u32, values, i);
        uint32_t next = four >> 8 | (uint32_t)values[i + 4] << 24;
        __asm__("usada8 %0, %1, %2, %0" : "+r"(sum) : "r"(four), "r"(0));
        __asm__("usada8 %0, %1, %2, %0" : "+r"(roughness) : "r"(four), "r"(next));
    }
#endif
    for (; i < count; i++) {
        int32_t change = values[i + 1] - values[i];
        sum += values[i];
        roughness += change < 0 ? -change : change;
    }
    totals[0] += (uint32_t)count, totals[1] += (uint32_t)sum, totals[2] += (uint32_t)roughness;
    if (meter->depth) {
        for (i = 0; i < count; i++) bins[values[i]]++;
    }
}

HLAC_INLINE void hlac_measure(hlac_state *state, const uint8_t *row, int32_t rows) {
    const hlac_meter *meter = HLAC_AT(hlac_meter, state, state->meters);
    for (int32_t m = 0; m < state->meter_count; m++, meter++) {
        int32_t step = 1 << meter->shift;
        for (int32_t y = -state->measured_rows & (step - 1); y < rows; y += step) {
            hlac_meter_row(state, meter, row + y * state->stride);
        }
    }
    state->measured_rows += rows;
}

/* (total << bits) / count, without overflow. */
HLAC_APART uint32_t hlac_scaled_mean(uint32_t total, uint32_t count, int bits) {
    uint32_t whole = total / count;
    return (whole << bits) + ((total - whole * count) << bits) / count;
}

HLAC_SMALL int32_t hlac_otsu(const hlac_u32 *bins, uint32_t samples, uint32_t sum) {
    uint32_t mean = hlac_scaled_mean(sum, samples, 7), below = 0, below_sum = 0;
    int32_t level = 128, previous = 0;
    int64_t best = -1;
    for (int32_t value = 0; value < 256; value++) {
        if (!bins[value]) continue;
        if (below) {
            uint32_t above = samples - below, lower = hlac_scaled_mean(below_sum, below, 7);
            uint32_t upper = hlac_scaled_mean(sum - below_sum, above, 7);
            uint32_t spread = (below <= above ? mean - lower : upper - mean) * (upper - lower);
            int64_t score = (int64_t)((uint64_t)(below <= above ? below : above) * spread);
            if (score > best) best = score, level = (previous + value + 1) >> 1;
        }
        below += bins[value], below_sum += (uint32_t)value * bins[value], previous = value;
    }
    return level;
}

/* The value of the sample that `rank` others precede. */
HLAC_SMALL int32_t hlac_ranked(const hlac_u32 *bins, uint32_t rank) {
    const hlac_u32 *bin = bins;
    while (rank >= *bin) rank -= *bin++;
    return (int32_t)(bin - bins);
}

HLAC_INLINE void hlac_meter_stats(hlac_state *state, const hlac_meter *meter, hlac_i32 *stats) {
    const hlac_u32 *totals = HLAC_AT(hlac_u32, state, meter->totals), *bins = totals + 3;
    uint32_t samples = totals[0], tail = samples >> meter->tail;
    if (!samples) return;
    stats[0] = (int32_t)hlac_scaled_mean(totals[1], samples, 4);
    stats[1] = (int32_t)hlac_scaled_mean(totals[2], samples, 4);
    if (!meter->depth) return;
    stats[2] = 16 * hlac_ranked(bins, tail);
    stats[3] = 16 * hlac_ranked(bins, samples >> 1);
    stats[4] = 16 * hlac_ranked(bins, samples - 1 - tail);
    if (meter->depth > 1) stats[5] = 16 * hlac_otsu(bins, samples, totals[1]);
}

HLAC_INLINE void hlac_settle(hlac_state *state) {
    hlac_i32 *stats = HLAC_AT(hlac_i32, state, state->stats);
    for (int32_t m = 0; m < state->meter_count; m++) {
        hlac_meter_stats(state, HLAC_AT(hlac_meter, state, state->meters) + m,
                         stats + HLAC_STATS_PER_METER * m);
    }
    hlac_node *node = HLAC_AT(hlac_node, state, sizeof *state);
    for (; node != HLAC_AT(hlac_node, state, state->nodes_end); node++) {
        if (node->kind != HLAC_THRESHOLD || !node->c) continue;
        const hlac_rule *rule = HLAC_AT(hlac_rule, state, node->c);
        int32_t sum = 2048;
        for (int32_t k = 0; k < 3; k++) sum += rule->terms[k].gain * stats[rule->terms[k].stat];
        int32_t level = rule->constant + (sum >> 12);
        int32_t limit = rule->floor + (rule->floor_stat < 0 ? 0 : stats[rule->floor_stat] >> 4);
        if (node->b ? level > limit : level < limit) level = limit;
        node->a = hlac_clamp(level, 0, 256);
    }
}

#endif
