/* One channel of a camera row, as bytes. */
#ifndef HLAC_PIXELS_H
#define HLAC_PIXELS_H

#include "hlac_cpu.h"
#include "hlac_state.h"

HLAC_INLINE uint8_t hlac_mix(const hlac_sampler *sampler, int32_t p0, int32_t p1, int32_t p2) {
    const int32_t *weight = sampler->weight;
    return hlac_byte((sampler->bias + weight[0] * p0 + weight[1] * p1 + weight[2] * p2) >> 8);
}

HLAC_INLINE void hlac_pick_bytes(uint8_t *restrict out, const uint8_t *restrict in, int32_t pitch,
                                 int32_t count) {
    int32_t i = 0;
#ifndef HLAC_WIDE
    for (; i + 8 <= count; i += 8, in += 8 * pitch) {
        for (int32_t k = 0; k < 8; k++) out[i + k] = in[k * pitch];
    }
#endif
    for (int32_t k = 0; i + k < count; k++) out[i + k] = in[k * pitch];
}

HLAC_INLINE void hlac_mix_rgb888(const hlac_sampler *shared, uint8_t *restrict out,
                                 const uint8_t *restrict in, int32_t pitch, int32_t count) {
    const hlac_sampler sampler = *shared;
    HLAC_UNROLL
    for (int32_t i = 0; i < count; i++) {
        const uint8_t *pixel = in + i * pitch;
        out[i] = hlac_mix(&sampler, pixel[0], pixel[1], pixel[2]);
    }
}

HLAC_INLINE void hlac_mix_rgb565(const hlac_sampler *shared, uint8_t *restrict out,
                                 const uint8_t *high_bytes, const uint8_t *low_bytes,
                                 int32_t pitch, int32_t count) {
    const hlac_sampler sampler = *shared;
    for (int32_t i = 0; i < count; i++) {
        int32_t high = high_bytes[i * pitch], low = low_bytes[i * pitch];
        /* Times 33/4 or 65/16 repeats a field's top bits below it. */
        out[i] = hlac_mix(&sampler, (high >> 3) * 33 >> 2, ((high & 7) << 3 | low >> 5) * 65 >> 4,
                          (low & 31) * 33 >> 2);
    }
}

/* Copies by whole words, though `in` may be unaligned, and reads nothing outside it. */
HLAC_INLINE void hlac_copy_bytes(uint8_t *restrict out, const uint8_t *restrict in, int32_t count) {
    int32_t done = 0;
#ifndef HLAC_WIDE
    int32_t lead = 4 - (int32_t)((uintptr_t)in & 3), words = (count - lead) >> 2;
    if (words > 0) {
        const hlac_u32 *from = HLAC_AT(const hlac_u32, in, lead);
        uint32_t carry = 0;
        for (int32_t i = 0; i < lead; i++) carry |= (uint32_t)in[i] << 8 * i;
        HLAC_UNROLL
        for (int32_t i = 0; i < words; i++) {
            uint32_t word = from[i];
            HLAC_AT(hlac_u32, out, 0)[i] = carry | word << 8 << (8 * lead - 8);
            carry = word >> (32 - 8 * lead);
        }
        done = 4 * words;
    }
#endif
    for (; done < count; done++) out[done] = in[done];
}

/* Constant pitches let hosts vectorise, and let cores use immediate offsets. */
#ifdef HLAC_WIDE
#define HLAC_WITH_PITCH(pitch, call)                     \
    switch (pitch) {                                     \
    case 2: { const int32_t fixed = 2; call; break; }    \
    case 3: { const int32_t fixed = 3; call; break; }    \
    case 4: { const int32_t fixed = 4; call; break; }    \
    case 6: { const int32_t fixed = 6; call; break; }    \
    default: { const int32_t fixed = pitch; call; }      \
    }
#else
#define HLAC_WITH_PITCH(pitch, call) { const int32_t fixed = pitch; call; }
#endif

/* Writes the channel at pixels x, x + step, ... of `row` to `out`, which is word-aligned. */
HLAC_APART void hlac_sample(const hlac_sampler *sampler, int32_t format, const uint8_t *row,
                            int32_t x, int32_t step, int32_t count, uint8_t *out) {
    int32_t size = format == HLAC_RGB888 ? 3 : format > HLAC_MONO ? 2 : 1, pitch = size * step;
    if (format == HLAC_MONO) {
        uint8_t black = hlac_mix(sampler, 0, 0, 0), white = hlac_mix(sampler, 255, 0, 0);
        for (int32_t i = 0; i < count; i++, x += step) {
            out[i] = row[x >> 3] >> (x & 7) & 1 ? white : black;
        }
        return;
    }
    const uint8_t *in = row + size * x;
    if (sampler->pick >= 0) {
        in += sampler->pick;
        if (pitch == 1) hlac_copy_bytes(out, in, count);
        else if (pitch == 2) hlac_pick_bytes(out, in, 2, count);
        else if (pitch == 3) hlac_pick_bytes(out, in, 3, count);
        else HLAC_WITH_PITCH(pitch, hlac_pick_bytes(out, in, fixed, count))
    } else if (format == HLAC_RGB888) {
        HLAC_WITH_PITCH(pitch, hlac_mix_rgb888(sampler, out, in, fixed, count))
    } else if (format == HLAC_RGB565_LE || format == HLAC_RGB565_BE) {
        int32_t high = format == HLAC_RGB565_LE;
        HLAC_WITH_PITCH(pitch, hlac_mix_rgb565(sampler, out, in + high, in + 1 - high, fixed, count))
    } else if (format == HLAC_YUV422) {
        const hlac_sampler local = *sampler;
        for (int32_t i = 0; i < count; i++, x += step) {
            const uint8_t *pair = row + 2 * (x & ~1);
            out[i] = hlac_mix(&local, row[2 * x], pair[1], pair[3]);
        }
    } else {
        for (int32_t i = 0; i < count; i++) out[i] = hlac_mix(sampler, in[i * step], 0, 0);
    }
}

#endif
