// Which of two accesses in one launch is sure to come first? A clock ticks at each block, barrier, __syncwarp and
// fence, and an access is stamped with it.
#pragma once
#include "check.h"

struct order {
    uint32_t now, launch_start, block_start, last_barrier;
    struct warp_order {
        uint32_t all_synced, acquired; // acquired: when the newest flag that it has read was written
        bool has_pairs;
        uint32_t pairs[LANES][LANES]; // [a][b]: lane a has seen what lane b did before this time
    } * warps;
    LIST(uint32_t) block_starts;
    LIST(struct fence {
        uint32_t time, block_start, last_barrier, all_synced, warp, mask;
        bool is_for_block;
    })
    fences;
};

void order_block(struct order *order, const struct launch *launch);
void order_barrier(struct order *order, const struct launch *launch);
void order_warp_sync(struct order *order, int warp, uint32_t mask);
void order_fence(struct order *order, int warp, uint32_t mask, bool is_for_block);
// Whether what `earlier` did at `time` is visible to `thread` of the running block, by something that synchronises.
bool is_synchronised(const struct order *order, uint32_t time, uint32_t earlier, uint32_t thread);
uint64_t block_at(const struct order *order, uint32_t time);
void order_free(struct order *order);
