/* The kernel for any host, and the choice of a faster build at run time. */
#define HLAC_TRAINING
#if defined(__GNUC__) && defined(__aarch64__)
#define HLAC_WIDE
#endif
#define hlac_run hlac_run_baseline
#include "../hlac_kernel.c"
#undef hlac_run

int32_t hlac_run_avx2(int32_t *state, int32_t operation, const uint8_t *data, int32_t rows);

int32_t hlac_run(int32_t *state, int32_t operation, const uint8_t *data, int32_t rows) {
#if defined(__GNUC__) && defined(__x86_64__)
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2")) {
        return hlac_run_avx2(state, operation, data, rows);
    }
#endif
    return hlac_run_baseline(state, operation, data, rows);
}
