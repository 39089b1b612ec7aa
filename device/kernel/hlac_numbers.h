/* Arithmetic that heads and guards share. The model file is read in place, at any alignment. */
#ifndef HLAC_NUMBERS_H
#define HLAC_NUMBERS_H

#include "hlac_cpu.h"

HLAC_INLINE int32_t hlac_read16(const uint8_t *at) { return at[0] + 256 * (int8_t)at[1]; }

HLAC_SMALL int32_t hlac_read32(const uint8_t *at) {
    return at[0] + 256 * at[1] + 65536 * hlac_read16(at + 2);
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

#endif
