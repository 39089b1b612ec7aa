/* The kernel for any host, and the choice of a faster build at run time. */
#if defined(__GNUC__) && defined(__aarch64__)
#define HLAC_WIDE
#endif
#define hlac_run hlac_run_baseline
#include "../hlac_kernel.c"
#undef hlac_run

typedef int32_t hlac_entry(int32_t *state, int32_t operation, const uint8_t *data, int32_t rows);
hlac_entry hlac_run_avx2, hlac_run_avx512;

/* The fastest build that this processor runs: 0 baseline, 1 AVX2, 2 AVX-512. */
int32_t hlac_best_build(void) {
#if defined(__GNUC__) && defined(__x86_64__)
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("bmi2")) return 0;
    return 1 + (__builtin_cpu_supports("avx512vbmi2") && __builtin_cpu_supports("avx512vpopcntdq"));
#else
    return 0;
#endif
}

hlac_entry *hlac_build(int32_t build) {
#if defined(__GNUC__) && defined(__x86_64__)
    if (build) return build == 1 ? hlac_run_avx2 : hlac_run_avx512;
#endif
    (void)build;
    return hlac_run_baseline;
}
