// Barriers order a block, and __syncwarp the lanes that it names. A fence publishes what its thread has done or seen;
// that is ordered before a warp that atomically reads some flag which was written after the fence.
#include "order.h"

void order_block(struct order *order, const struct launch *launch)
{
    if (!order->warps) order->warps = allocate(launch->warp_count * sizeof *order->warps);
    order->block_start = order->last_barrier = ++order->now;
    PUSH(&order->block_starts, order->now);
    for (int i = 0; i < launch->warp_count; i++) order->warps[i].acquired = 0;
}

void order_barrier(struct order *order, const struct launch *launch)
{
    order->last_barrier = ++order->now;
    uint32_t acquired = 0;
    for (int i = 0; i < launch->warp_count; i++) acquired = MAX(acquired, order->warps[i].acquired);
    for (int i = 0; i < launch->warp_count; i++) order->warps[i].acquired = acquired;
}

void order_warp_sync(struct order *order, int index, uint32_t mask)
{
    struct warp_order *warp = &order->warps[index];
    order->now++;
    if (mask == ALL_LANES) {
        warp->all_synced = order->now;
        return;
    }
    uint32_t seen[LANES] = {0};
    EACH_ACTIVE (member, mask)
        EACH_LANE (lane) seen[lane] = mask >> lane & 1 ? order->now : MAX(seen[lane], warp->pairs[member][lane]);
    EACH_ACTIVE (member, mask) memcpy(warp->pairs[member], seen, sizeof seen);
    warp->has_pairs = true;
}

void order_fence(struct order *order, int warp, uint32_t mask, bool is_for_block)
{
    PUSH(&order->fences, {++order->now, order->block_start, order->last_barrier, order->warps[warp].all_synced, warp,
                          mask, is_for_block});
}

static bool is_published(const struct order *order, uint32_t time, uint32_t thread, uint32_t by_time)
{
    size_t low = 0, high = order->fences.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (order->fences.items[middle].time > time)
            high = middle;
        else
            low = middle + 1;
    }
    for (; low < order->fences.count; low++) {
        const struct fence *fence = &order->fences.items[low];
        if (fence->block_start > time || fence->time > by_time) return false;
        if (fence->is_for_block && time < order->block_start) continue;
        if (time < fence->last_barrier) return true;
        if (fence->warp == thread / LANES && (fence->mask >> thread % LANES & 1 || time < fence->all_synced))
            return true;
    }
    return false;
}

bool is_synchronised(const struct order *order, uint32_t time, uint32_t earlier, uint32_t thread)
{
    const struct warp_order *warp = &order->warps[thread / LANES];
    if (time < order->launch_start) return true;
    if (time >= order->block_start) {
        if (time < order->last_barrier) return true;
        if (earlier / LANES == thread / LANES &&
            (time < warp->all_synced || (warp->has_pairs && time < warp->pairs[thread % LANES][earlier % LANES])))
            return true;
    }
    return warp->acquired > time && is_published(order, time, earlier, warp->acquired);
}

uint64_t block_at(const struct order *order, uint32_t time)
{
    uint64_t block = order->block_starts.count - 1;
    while (block && order->block_starts.items[block] > time) block--;
    return block;
}

void order_free(struct order *order)
{
    free(order->warps);
    CLEAR(&order->block_starts);
    CLEAR(&order->fences);
}
