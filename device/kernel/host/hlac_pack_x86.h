/* hlac_pack_groups with x86 vectors, which need no alignment. */
#ifndef HLAC_PACK_X86_H
#define HLAC_PACK_X86_H

#define HLAC_PACK_ALIGNMENT 1

#ifdef HLAC_AVX512

HLAC_INLINE void hlac_pack_groups(uint8_t *out, const uint8_t *in, int32_t groups, int32_t level) {
    const __m512i levels = _mm512_set1_epi8((char)level);
    for (; groups >= 8; groups -= 8, out += 8, in += 64) {
        *HLAC_AT(hlac_word, out, 0) = _mm512_cmpge_epu8_mask(_mm512_loadu_si512(in), levels);
    }
    if (groups) {
        __m512i pixels = _mm512_maskz_loadu_epi64((__mmask8)((1 << groups) - 1), in);
        *HLAC_AT(hlac_word, out, 0) = _mm512_cmpge_epu8_mask(pixels, levels);
    }
}

#else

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

#endif
#endif
