/* The dense count, 512 pixels at a time. */
#ifndef HLAC_COUNT_AVX512_H
#define HLAC_COUNT_AVX512_H

/* Four masks' lane counts in the 16-bit quarters of one vector. A row of 8192 pixels fits. */
HLAC_INLINE __m512i hlac_quarters(const __m512i *sums) {
    return sums[0] | sums[1] << 16 | sums[2] << 32 | sums[3] << 48;
}

HLAC_INLINE __m512i hlac_add_lanes(__m512i a, __m512i b) {
    return _mm512_unpacklo_epi64(a, b) + _mm512_unpackhi_epi64(a, b);
}

HLAC_INLINE __m512i hlac_add_blocks(__m512i a, __m512i b) {
    return _mm512_shuffle_i64x2(a, b, 0x88) + _mm512_shuffle_i64x2(a, b, 0xDD);
}

HLAC_INLINE void hlac_count_dense(hlac_u32 *counts, const hlac_rows *rows, int32_t width,
                                  int32_t displacement) {
#define HLAC_CLEAR_SUM(mask, one, other) sums[mask] = _mm512_setzero_si512();
    __m512i sums[HLAC_MASK_COUNT], by = _mm512_set1_epi64(displacement);
    HLAC_EACH_MASK(HLAC_CLEAR_SUM)
    int any = 0;
    for (int32_t i = 0, words = hlac_words(width); i < words; i += 8) {
        __mmask8 inside = (__mmask8)(words - i < 8 ? (1 << (words - i)) - 1 : 255);
#define HLAC_LOAD(row, step) _mm512_maskz_loadu_epi64(inside, rows->row + i + (step))
#define HLAC_WEST(row) (c & _mm512_shldv_epi64(HLAC_LOAD(row, 0), HLAC_LOAD(row, -1), by))
#define HLAC_EAST(row) (c & _mm512_shrdv_epi64(HLAC_LOAD(row, 0), HLAC_LOAD(row, 1), by))
        __m512i c = HLAC_LOAD(middle, 0);
        if (!_mm512_test_epi64_mask(c, c)) continue;
        __m512i nw = HLAC_WEST(up), n = c & HLAC_LOAD(up, 0), ne = HLAC_EAST(up);
        __m512i w = HLAC_WEST(middle), e = HLAC_EAST(middle);
        __m512i sw = HLAC_WEST(down), s = c & HLAC_LOAD(down, 0), se = HLAC_EAST(down);
#define HLAC_ADD_MATCHES(mask, one, other) sums[mask] += _mm512_popcnt_epi64(one & other);
        HLAC_EACH_MASK(HLAC_ADD_MATCHES)
        any = 1;
    }
    if (!any) return;
    /* Adding across lanes while transposing leaves mask k's total in 16-bit element k. */
    __m512i low =
        hlac_add_blocks(hlac_add_lanes(hlac_quarters(sums), hlac_quarters(sums + 4)),
                        hlac_add_lanes(hlac_quarters(sums + 8), hlac_quarters(sums + 12)));
    __m512i high =
        hlac_add_blocks(hlac_add_lanes(hlac_quarters(sums + 16), hlac_quarters(sums + 20)),
                        hlac_add_lanes(sums[24], sums[24]));
    __m512i totals = hlac_add_blocks(low, high);
    __m512i first = _mm512_cvtepu16_epi32(_mm512_castsi512_si256(totals));
    __m256i second = _mm256_cvtepu16_epi32(_mm512_extracti32x4_epi32(totals, 2));
    __m256i *rest = HLAC_AT(__m256i, counts, 64);
    _mm512_storeu_si512(counts, _mm512_add_epi32(first, _mm512_loadu_si512(counts)));
    _mm256_storeu_si256(rest, _mm256_add_epi32(second, _mm256_loadu_si256(rest)));
    counts[24] += (uint16_t)_mm_cvtsi128_si32(_mm512_extracti32x4_epi32(totals, 3));
}

#endif
