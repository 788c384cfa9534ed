// Working on the 32 lanes of a warp at once. A set of lanes is a mask, with bit i for lane i.
#pragma once
#include "ptx/ptx.h"

#define ALL_LANES UINT32_MAX
#define EACH_LANE(lane) for (int lane = 0; lane < LANES; lane++)
#define EACH_ACTIVE(lane, mask)                                                                                        \
    for (uint32_t left_ = (mask), lane; left_ && (lane = __builtin_ctz(left_), true); left_ &= left_ - 1)

static inline int first_lane(uint32_t mask)
{
    return __builtin_ctz(mask);
}

static inline int lane_count(uint32_t mask)
{
    return __builtin_popcount(mask);
}

static inline bool has_lane(uint32_t mask, uint32_t lane)
{
    return mask >> lane & 1;
}

// The compiler turns a loop over the lanes into vector instructions. A VECTORISED function is compiled once for each
// instruction set, and the loader picks one for the machine.
#if defined(__x86_64__) && !defined(PORTABLE)
#define VECTORISED_FOR(feature) __attribute__((target_clones(feature, "default")))
#else
#define VECTORISED_FOR(feature)
#endif
#define VECTORISED VECTORISED_FOR("avx2")
#define INLINE inline __attribute__((always_inline)) // so that it is compiled for its caller's instruction set
#define OUT_OF_LINE __attribute__((noinline))        // so that a rare case does not slow the common one
#define RARELY(condition) __builtin_expect(!!(condition), false)
