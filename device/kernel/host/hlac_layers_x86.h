/* hlac_multiply for AVX2: one instruction multiplies a word of inputs for all four outputs. */
HLAC_INLINE void hlac_multiply(int32_t *sums, const hlac_span *span, const hlac_span *end,
                               const int8_t *block) {
    __m256i pairs = _mm256_setzero_si256();
    do {
        const __m128i *weights = HLAC_AT(const __m128i, block, span->weights);
        for (const hlac_u32 *word = span->inputs; word != span->end; word++, weights++) {
            __m256i inputs = _mm256_cvtepu8_epi16(_mm_set1_epi32((int32_t)*word));
            __m256i wide = _mm256_cvtepi8_epi16(_mm_loadu_si128(weights));
            pairs = _mm256_add_epi32(pairs, _mm256_madd_epi16(inputs, wide));
        }
    } while (++span != end);
    __m128i low = _mm256_castsi256_si128(pairs), high = _mm256_extracti128_si256(pairs, 1);
    __m128i four = _mm_hadd_epi32(low, high);
    __m128i *place = HLAC_AT(__m128i, sums, 0);
    _mm_storeu_si128(place, _mm_add_epi32(_mm_loadu_si128(place), four));
}
