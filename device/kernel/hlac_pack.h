/* Binarising a row into packed bits. No word is read unaligned, or outside the row. */
#ifndef HLAC_PACK_H
#define HLAC_PACK_H

#include "hlac_cpu.h"
#include "hlac_pixels.h"

#ifdef HLAC_AVX2
#include <immintrin.h>
#endif

HLAC_INLINE uint32_t hlac_pack_few(const uint8_t *in, int32_t count, int32_t level) {
    uint32_t bits = 0;
    while (count--) bits = bits + bits + ((uint32_t)(level - 1 - in[count]) >> 31);
    return bits;
}

/* hlac_pack_groups writes one byte for each group of 8 pixels. The level is 1 to 255. */
#if defined(HLAC_AVX2)

#define HLAC_PACK_ALIGNMENT 1

HLAC_INLINE void hlac_pack_groups(uint8_t *out, const uint8_t *in, int32_t groups, int32_t level) {
    const __m256i levels = _mm256_set1_epi8((char)level);
    if (groups < 4) {
        for (int32_t i = 0; i < groups; i++) out[i] = (uint8_t)hlac_pack_few(in + 8 * i, 8, level);
        return;
    }
    for (int32_t next = 0; next < groups; next += 4) {
        int32_t i = next < groups - 4 ? next : groups - 4; /* the last vector overlaps */
        __m256i pixels = _mm256_loadu_si256(HLAC_AT(const __m256i, in, 8 * i));
        int bits = _mm256_movemask_epi8(_mm256_cmpeq_epi8(_mm256_max_epu8(pixels, levels), pixels));
        __builtin_memcpy(out + i, &bits, 4);
    }
}

#elif defined(HLAC_ARM_DSP)

#define HLAC_PACK_ALIGNMENT 4

/* USUB8 compares four pixels and SEL turns the results into bit values. The low four come out
 * raised by, and the high four subtracted from, the same constant, so one USAD8 adds all eight. */
HLAC_INLINE uint8_t hlac_pack_eight(uint32_t low, uint32_t high, uint32_t levels) {
    __asm__("usub8 %0, %0, %2\n\tsel %0, %3, %4\n\t"
            "usub8 %1, %1, %2\n\tsel %1, %5, %4\n\t"
            "usad8 %0, %0, %1"
            : "+&r"(low), "+&r"(high)
            : "r"(levels), "r"(0x88442211u), "r"(0x80402010u), "r"(0)
            : "cc");
    return (uint8_t)low;
}

HLAC_INLINE void hlac_pack_groups(uint8_t *out, const uint8_t *row, int32_t groups, int32_t level) {
    const hlac_u32 *in = HLAC_AT(const hlac_u32, row, 0);
    uint32_t levels = (uint32_t)level * 0x01010101u;
    for (uint8_t *end = out + (groups & ~7); out != end; out += 8, in += 16) {
        for (int32_t k = 0; k < 8; k++) out[k] = hlac_pack_eight(in[2 * k], in[2 * k + 1], levels);
    }
    for (groups &= 7; groups; groups--, in += 2) *out++ = hlac_pack_eight(in[0], in[1], levels);
}

#else

#define HLAC_PACK_ALIGNMENT 4

/* Adding `lift` to a byte's low seven bits carries into bit 7 if they reach the level's; the
 * byte's own top bit settles the rest. A multiplication gathers the eight results. */
HLAC_INLINE uint8_t hlac_pack_eight(uint32_t low, uint32_t high, uint32_t lift, int upper_half) {
    const uint32_t top = 0x80808080u;
    uint32_t a = (low & ~top) + lift, b = (high & ~top) + lift;
    a = (upper_half ? a & low : a | low) & top;
    b = (upper_half ? b & high : b | high) & top;
    return (uint8_t)((a >> 4 | b) * 0x00204081u >> 24);
}

HLAC_INLINE void hlac_pack_half(uint8_t *out, const hlac_u32 *in, int32_t groups, int32_t level,
                                int upper_half) {
    uint32_t lift = (uint32_t)(-level & 127) * 0x01010101u;
    /* No pixel reaches the level without a bit at or above the level's highest, so one OR passes
     * over most of a dark background. */
    uint32_t bright = 0x80808080u;
    for (int32_t bit = 128; !upper_half && bit > level; bit >>= 1) bright |= bright >> 1;
    for (uint8_t *end = out + (groups & ~3); out != end; out += 4, in += 8) {
        *HLAC_AT(hlac_u32, out, 0) = 0;
        for (int32_t k = 0; k < 4; k++) {
            uint32_t low = in[2 * k], high = in[2 * k + 1];
            if ((low | high) & bright) out[k] = hlac_pack_eight(low, high, lift, upper_half);
        }
    }
    for (groups &= 3; groups; groups--, in += 2) {
        *out++ = hlac_pack_eight(in[0], in[1], lift, upper_half);
    }
}

HLAC_INLINE void hlac_pack_groups(uint8_t *out, const uint8_t *row, int32_t groups, int32_t level) {
    if (level > 128) hlac_pack_half(out, HLAC_AT(const hlac_u32, row, 0), groups, level, 1);
    else hlac_pack_half(out, HLAC_AT(const hlac_u32, row, 0), groups, level, 0);
}

#endif

/* Moves a row `lead` bits up to make room for `first`, and inverts it if `dark`. */
HLAC_APART void hlac_adjust_row(hlac_word *row, int32_t width, int32_t dark, int32_t lead,
                                hlac_word first) {
    hlac_word flip = dark ? ~(hlac_word)0 : 0;
    for (hlac_word *at = row, *end = row + hlac_words(width); at != end; at++) {
        hlac_word bits = *at;
        *at = (bits << lead | first) ^ flip;
        first = bits >> 1 >> (HLAC_WORD_BITS - 1 - lead);
    }
    hlac_trim(row, width);
}

HLAC_APART void hlac_fill_row(hlac_word *row, int32_t width, int set) {
    for (int32_t i = 0; i < hlac_words(width); i++) row[i] = set ? ~(hlac_word)0 : 0;
    hlac_trim(row, width);
}

/* The level is 1 to 255. */
HLAC_INLINE void hlac_pack_bytes(hlac_word *row, const uint8_t *in, int32_t width, int32_t level,
                                 int32_t dark) {
    uint8_t *out = (uint8_t *)row;
    int32_t lead = (int32_t)(-(uintptr_t)in & (HLAC_PACK_ALIGNMENT - 1));
    if (lead > width) lead = width;
    int32_t groups = (width - lead) >> 3, rest = (width - lead) & 7;
    hlac_pack_groups(out, in + lead, groups, level);
    if (rest) out[groups] = (uint8_t)hlac_pack_few(in + width - rest, rest, level);
    if (lead | dark) hlac_adjust_row(row, width, dark, lead, hlac_pack_few(in, lead, level));
}

/* Takes a row that the camera has packed already, from pixel `left` on. */
HLAC_APART void hlac_pack_bits(hlac_word *row, const uint8_t *in, int32_t left, int32_t width,
                               int32_t dark) {
    int32_t skip = left & 7, lead = -skip & 7;
    in += left >> 3;
    hlac_copy_bytes((uint8_t *)row, in + (skip > 0), (width - lead + 7) >> 3);
    hlac_adjust_row(row, width, dark, lead, skip ? (hlac_word)(in[0] >> skip) : 0);
}

#endif
