/* The head of counters and measurers, which differ only in how the caller rounds. */
#ifndef HLAC_SUM_H
#define HLAC_SUM_H

#include "hlac_weights.h"

HLAC_INLINE void hlac_sum_decide(hlac_state *state, const uint8_t *model) {
    hlac_weights_accumulate(state, model, HLAC_AT(hlac_i32, state, state->counts));
}

#endif
