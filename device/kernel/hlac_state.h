/* Finding things in the state, whose records hlac_layout.h declares. */
#ifndef HLAC_STATE_H
#define HLAC_STATE_H

#include "hlac_layout.h"
#include "hlac_parts.h"

/* A constant, so that the compiler drops the code of a part that the model does not use. */
#define HLAC_HAS(part) ((HLAC_PARTS) & HLAC_PART_##part)
#define HLAC_LOCATES(state) (HLAC_HAS(LOCATE) && (state)->head == HLAC_PART_LOCATE)

#define HLAC_AT(type, state, offset) ((type *)(void *)((uint8_t *)(state) + (offset)))
#define HLAC_NODE(offset) HLAC_AT(hlac_node, state, offset)
#define HLAC_FIRST_NODE HLAC_NODE(sizeof *state)

#endif
