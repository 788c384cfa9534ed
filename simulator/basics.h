// The few things that every part of the simulator, and every lab's grader, speaks of.
#pragma once
#include "base/base.h"

enum { LANES = 32, WARP_LIMIT = 32, THREAD_LIMIT = WARP_LIMIT * LANES }; // in a warp, and in a block

// A line of the user's source.
struct location {
    const char *file; // NULL if unknown
    int line;
};

// Of a grid or a block.
static inline uint64_t volume(const uint32_t size[3])
{
    return (uint64_t)size[0] * size[1] * size[2];
}

static inline void unflatten(uint64_t number, const uint32_t size[3], uint32_t index[3])
{
    index[0] = number % size[0];
    index[1] = number / size[0] % size[1];
    index[2] = number / size[0] / size[1];
}
