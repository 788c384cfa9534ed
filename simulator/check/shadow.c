// Keeps the stamps, with short cuts for the orderly accesses that most kernels make.
#include "shadow.h"

enum { LOG_LIMIT = 1 << 14 };

static void free_stamps(struct shadow *shadow)
{
    for (int slot = 0; slot < SLOTS; slot++) free_sparse(shadow->stamps[slot], shadow->cells * sizeof(uint64_t));
}

void forget_races(struct region *region)
{
    struct shadow *shadow = region->notes[RACE_NOTE];
    if (!shadow) return;
    free_stamps(shadow);
    CLEAR(&shadow->reads);
    CLEAR(&shadow->stores);
    free(shadow);
    region->notes[RACE_NOTE] = NULL;
}

struct shadow *shadow_of(struct region *region)
{
    if (!region->notes[RACE_NOTE]) region->notes[RACE_NOTE] = allocate(sizeof(struct shadow));
    return region->notes[RACE_NOTE];
}

void expect_stores(const struct checkers *checkers, struct region *region)
{
    shadow_of(region)->watched_from = checkers->race_clock + 1;
}

// Cells are as wide as the narrowest access so far.
void fit_cells(struct shadow *shadow, const struct region *region, const struct order *order, uint32_t bytes)
{
    int bits = __builtin_ctz(bytes);
    if (!shadow->cells || bits < shadow->cell_bits) {
        struct shadow old = *shadow;
        shadow->cell_bits = bits;
        shadow->cells = (region->bytes >> bits) + 1;
        for (int slot = 0; slot < SLOTS; slot++) {
            shadow->stamps[slot] = allocate_sparse(shadow->cells * sizeof(uint64_t));
            if (old.last_used < order->launch_start) continue;
            for (uint64_t cell = 0; cell < shadow->cells; cell++) {
                uint64_t stamp = old.stamps[slot][cell >> (old.cell_bits - bits)];
                if (time_of(stamp) >= order->launch_start) shadow->stamps[slot][cell] = stamp;
            }
        }
        free_stamps(&old);
    }
    shadow->last_used = order->now;
}

static INLINE bool are_plainly_ordered(const struct shadow *shadow, int slot, const struct order *order,
                                       uint32_t horizon, uint64_t first, uint64_t stamp)
{
    // Signed and 64 bits wide throughout, which is what vector instructions compare.
    const int64_t *stamps = (const int64_t *)shadow->stamps[slot] + first;
    int64_t old = (int64_t)horizon << 32, block = (int64_t)order->block_start << 32,
            barrier = (int64_t)order->last_barrier << 32;
    int64_t thread = (int64_t)stamp & THREAD_MASK, all = -1;
    for (int64_t lane = 0; lane < LANES; lane++) {
        int64_t other = stamps[lane], is_own = -(int64_t)((other & (THREAD_MASK | MANY)) == thread + lane);
        all &= -(int64_t)(other < old) | (~-(int64_t)(other < block) & (-(int64_t)(other < barrier) | is_own));
    }
    return all;
}

// Stamps a full, contiguous warp in one go, unless some cell needs a closer look.
VECTORISED bool stamp_at_once(struct shadow *shadow, const struct order *order, const struct access *access,
                              uint32_t horizon, uint64_t stamp)
{
    if (access->shape != CONTIGUOUS || stamp & STRONG || access->bytes != 1u << shadow->cell_bits) return false;
    uint64_t first = access->lowest >> shadow->cell_bits;
    int slots = access->kind != LOAD && shadow->last_read >= horizon ? SLOTS : 1;
    for (int slot = 0; slot < slots; slot++)
        if (!are_plainly_ordered(shadow, slot, order, horizon, first, stamp)) return false;
    uint64_t *stamps = shadow->stamps[access->kind == LOAD ? READER : WRITER] + first;
    if (access->kind != LOAD || are_plainly_ordered(shadow, READER, order, horizon, first, stamp))
        EACH_LANE (lane) stamps[lane] = stamp + lane;
    else
        EACH_LANE (lane) stamp_read(shadow, order, horizon, first + lane, stamp + lane);
    return true;
}

static INLINE void stamp_reads(struct shadow *shadow, const struct region *region, const struct order *order)
{
    EACH (read, &shadow->reads) {
        fit_cells(shadow, region, order, read->bytes);
        bool is_one_cell_each = read->is_contiguous && read->bytes == 1u << shadow->cell_bits;
        if (is_one_cell_each && are_plainly_ordered(shadow, READER, order, order->block_start,
                                                    read->offsets[0] >> shadow->cell_bits, read->stamp))
            EACH_LANE (lane)
                shadow->stamps[READER][(read->offsets[0] >> shadow->cell_bits) + lane] = read->stamp + lane;
        else
            EACH_ACTIVE (lane, read->mask)
                for (uint32_t at = 0; at < read->bytes; at += 1 << shadow->cell_bits)
                    stamp_read(shadow, order, order->block_start, (read->offsets[lane] + at) >> shadow->cell_bits,
                               read->stamp + lane);
        shadow->last_read = order->now;
    }
    shadow->reads.count = 0;
    shadow->watched_from = order->last_barrier;
}

static void stamp_stores(struct shadow *shadow, const struct region *region, const struct order *order)
{
    if (shadow->stores.count) fit_cells(shadow, region, order, shadow->store_bytes);
    EACH (store, &shadow->stores)
        EACH_ACTIVE (lane, store->mask)
            for (uint32_t at = 0; at < shadow->store_bytes; at += 1 << shadow->cell_bits)
                shadow->stamps[WRITER][(store->start + lane * shadow->store_bytes + at) >> shadow->cell_bits] =
                    store->stamp + lane;
    CLEAR(&shadow->stores);
}

static INLINE bool defer_store(struct shadow *shadow, const struct order *order, const struct access *access,
                               uint64_t stamp)
{
    shadow->watched_from = order->launch_start;
    if (shadow->last_used >= order->launch_start) return false;
    if (shadow->stores.count && time_of(shadow->stores.items[0].stamp) < order->launch_start) shadow->stores.count = 0;
    uint32_t first = __builtin_ctz(access->mask), start = access->offsets[first] - first * access->bytes;
    bool is_orderly =
        access->kind == STORE && !(stamp & STRONG) &&
        (!shadow->stores.count || (access->bytes == shadow->store_bytes && access->lowest >= shadow->stored_up_to));
    if (access->shape != CONTIGUOUS)
        EACH_ACTIVE (lane, access->mask) is_orderly &= access->offsets[lane] == start + lane * access->bytes;
    if (!is_orderly) {
        stamp_stores(shadow, access->region, order);
        return false;
    }
    PUSH(&shadow->stores, {start, access->mask, stamp});
    shadow->store_bytes = access->bytes;
    shadow->stored_up_to = (uint64_t)access->highest + access->bytes;
    return true;
}

// Returns false once all earlier accesses have their stamps, and this one must be checked against them.
VECTORISED bool defer_stamps(struct shadow *shadow, const struct order *order, const struct access *access,
                             uint64_t stamp)
{
    if (access->region->space != SHARED) return defer_store(shadow, order, access, stamp);
    if (shadow->watched_from == order->last_barrier) return false;
    if (access->kind != LOAD || shadow->reads.count == LOG_LIMIT) {
        stamp_reads(shadow, access->region, order);
        return false;
    }
    struct logged_read *read = shadow->reads.count < shadow->reads.capacity
                                   ? &shadow->reads.items[shadow->reads.count++]
                                   : APPEND(&shadow->reads);
    EACH_LANE (lane) read->offsets[lane] = access->offsets[lane];
    read->mask = access->mask;
    read->bytes = access->bytes;
    read->stamp = stamp;
    read->is_contiguous = access->shape == CONTIGUOUS;
    return true;
}
