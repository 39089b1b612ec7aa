/* Exact fixed-point values, wide enough for a conveyor's totals. */
#include "hlac_private.h"

static bool fits_shifted(int64_t value, int bits) {
    return value <= INT64_MAX >> bits && value >= INT64_MIN >> bits;
}

bool hlac_add_scaled(hlac_value *value, int64_t raw, int shift) {
    if (shift < 0 && !fits_shifted(raw, -shift)) return false;
    int64_t whole = shift < 0 ? raw * (INT64_C(1) << -shift) : raw >> shift;
    uint64_t fraction = value->fraction + (shift > 0 ? (uint64_t)raw << (64 - shift) : 0);
    whole += fraction < value->fraction;
    if (whole > 0 ? value->whole > INT64_MAX - whole : value->whole < INT64_MIN - whole) return false;
    value->whole += whole;
    value->fraction = fraction;
    return true;
}

int64_t hlac_to_fixed(hlac_value value, int bits) {
    if (!fits_shifted(value.whole, bits)) return value.whole < 0 ? INT64_MIN : INT64_MAX;
    int64_t whole = value.whole * (INT64_C(1) << bits);
    int64_t part = (int64_t)(((value.fraction >> (63 - bits)) + 1) >> 1);
    return whole > INT64_MAX - part ? INT64_MAX : whole + part;
}

int64_t hlac_to_count(hlac_value value) { return value.whole < 0 ? 0 : hlac_to_fixed(value, 0); }
