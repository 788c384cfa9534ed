// Where a global access finds each sector: in L1, in L2 or in DRAM. Every launch starts cold. Warps run one after
// another here but together on a card, so each sector is stamped with a clock that counts L1 misses, and the age of
// the stamp is scaled by the number of warps or blocks that would have been running meanwhile.
#include "internal.h"

#define USABLE_L1_SHARE 0.75 // its sets fill unevenly

static size_t stamps_bytes(const struct region *region)
{
    return (region->bytes / SECTOR_BYTES + BURST_SECTORS) * sizeof(uint32_t);
}

void forget_cache(struct region *region)
{
    if (region->shadows[CACHE_SHADOW])
        free_sparse(region->shadows[CACHE_SHADOW], stamps_bytes(region));
    region->shadows[CACHE_SHADOW] = NULL;
}

void start_caches(struct caches *caches, struct model *model, const struct launch *launch,
                  const struct occupancy *occupancy)
{
    const struct card *card = &model->card;
    uint64_t blocks = MAX(1, MIN((uint64_t)occupancy->blocks_per_sm, divide_up(volume(launch->grid), card->sm_count)));
    uint64_t warps = blocks * divide_up(volume(launch->block), LANES);
    *caches = (struct caches){.clock = &model->cache_clock,
                              .launch_start = model->cache_clock += TICK,
                              .wave_blocks = blocks * card->sm_count,
                              .l1_sectors = (uint64_t)((double)occupancy->l1_bytes * USABLE_L1_SHARE) / SECTOR_BYTES,
                              .l2_sectors = (uint64_t)(card->l2_mib * (1 << 20)) / SECTOR_BYTES,
                              .sm_warps = warps,
                              .card_warps = warps * MIN(volume(launch->grid), (uint64_t)card->sm_count)};
    caches->card_blocks = MAX(1, MIN(volume(launch->grid), caches->wave_blocks));
    caches->l1_block_distance = TICK * caches->l1_sectors / blocks;
}

// The longest reuse distance that still hits, given one warp's or block's part of a cache. Those that read the same
// data need only one copy of it.
static uint32_t reuse_distance(uint64_t cache_sectors, uint64_t users, uint64_t touches, uint64_t misses)
{
    double sharing = MIN(MAX(1, ratio((double)touches, (double)misses)), (double)users);
    return TICK * (uint32_t)((double)cache_sectors * sharing / (double)users);
}

void caches_pass_barrier(struct caches *caches)
{
    caches->interval_start = *caches->clock;
    caches->warp_index = NO_WARP;
}

void caches_switch_block(struct caches *caches)
{
    caches->block_start = *caches->clock += TICK;
    caches_pass_barrier(caches);
}

// L2 holds what the other blocks of the resident wave touch, and before that as much as fits.
void caches_enter_block(struct caches *caches)
{
    caches_switch_block(caches);
    PUSH(&caches->blocks, {caches->block_start, caches->dram_sectors});
    while (caches->oldest + caches->wave_blocks < caches->blocks.count &&
           caches->dram_sectors - caches->blocks.items[caches->oldest].dram_sectors > caches->l2_sectors)
        caches->oldest++;
    caches->horizon = caches->blocks.items[caches->oldest].clock;

    const struct first_touches *first = &caches->first_touches;
    uint32_t l2_distance = reuse_distance(caches->l2_sectors, caches->card_warps, first->all, first->beyond_l2);
    caches->l1_warp_distance = reuse_distance(caches->l1_sectors, caches->sm_warps, first->all, first->beyond_l1);
    caches->l2_warp_distance = MAX(caches->l1_warp_distance, l2_distance);

    l2_distance = reuse_distance(caches->l2_sectors, caches->card_blocks, caches->block_touches, caches->block_misses);
    caches->l2_block_distance = MAX(caches->l1_block_distance, l2_distance);
}

// Times are compared as ages, so that the clock may wrap.
static inline bool is_in_l2(const struct caches *caches, uint32_t now, uint32_t stamp)
{
    uint32_t age = now - (stamp & ~DIRTY);
    if (age <= now - caches->turn_start)
        return age <= caches->l2_warp_distance;
    if (age > now - caches->block_start)
        return age <= now - caches->horizon;
    return age <= now - caches->interval_start || age <= caches->l2_block_distance;
}

// The clock and the counts are kept here while one access is counted, where they can stay in registers.
struct visit {
    uint32_t now, tick, l2_sectors, dram_sectors, new_sectors, block_touches, block_misses;
    struct first_touches first;
    bool is_from_before_barrier;
};

// Returns whether the sector goes to or from DRAM.
static INLINE bool touch(const struct caches *caches, uint32_t *stamp, bool is_load, struct visit *visit)
{
    uint32_t now = visit->now, age = now - (*stamp & ~DIRTY), dirty = *stamp & DIRTY;
    bool is_own = age <= now - caches->turn_start;
    bool in_l1 = is_own ? age <= caches->l1_warp_distance
                        : age <= now - caches->interval_start ||
                              (age <= now - caches->block_start && age <= caches->l1_block_distance);
    visit->first.all += !is_own;
    if (in_l1 && is_load) {
        visit->is_from_before_barrier |= age > now - caches->interval_start;
        *stamp = now | dirty;
        return false;
    }
    bool in_l2 = is_in_l2(caches, now, *stamp);
    if (!in_l2)
        dirty = 0;
    // A dirty sector is written to DRAM once, when it leaves.
    bool moves = is_load ? !in_l2 : !dirty;
    visit->l2_sectors++;
    visit->dram_sectors += moves;
    visit->new_sectors += !in_l2;
    visit->first.beyond_l1 += !is_own && !in_l1;
    visit->first.beyond_l2 += !is_own && !in_l2;
    bool is_new_to_block = age > now - caches->block_start;
    visit->block_touches += is_new_to_block;
    visit->block_misses += is_new_to_block && !in_l2;
    *stamp = (visit->now += in_l1 ? 0 : visit->tick) | dirty | !is_load;
    return moves;
}

// DRAM moves pairs of sectors, and is slow to begin a burst. A sector begins one unless a neighbour has just moved.
static inline void note_scattered(struct caches *caches, const uint32_t *stamps, uint32_t sector, uint32_t now,
                                  bool is_load, struct tally *tally)
{
    caches->scattered_sectors++;
    for (uint32_t flip = 1; flip < BURST_SECTORS; flip++) {
        uint32_t stamp = stamps[sector ^ flip];
        if ((is_load || stamp & DIRTY) && is_in_l2(caches, now, stamp))
            return;
        caches->scattered_pairs += flip == 1;
    }
    caches->scattered_bursts++;
    tally->dram_bursts++;
}

static INLINE void touch_orderly(const struct caches *caches, uint32_t *stamps, const struct trace_entry *access,
                                 struct visit *visit, struct tally *tally)
{
    uint32_t first = access->lowest / SECTOR_BYTES;
    uint32_t last = highest_offset(access) / SECTOR_BYTES;
    for (uint32_t sector = first; sector <= last; sector++)
        touch(caches, &stamps[sector], access->kind == TRACE_LOAD, visit);

    tally->sectors += last - first + 1;
    tally->lines += last / 4 - first / 4 + 1;
    tally->wavefronts += access->pattern->shape == UNIFORM ? 1 : divide_up(access->pattern->bytes, 4);
}

static INLINE void touch_scattered(struct caches *caches, uint32_t *stamps, const struct trace_entry *access,
                                   const struct layout *layout, struct visit *visit, struct tally *tally)
{
    bool is_load = access->kind == TRACE_LOAD;

    // Caches have a tag for each line, so a sector that is alone in its line takes up more than its size.
    if (layout->sector_count < PAIR_SECTORS * layout->line_count)
        visit->tick *= PAIR_SECTORS;

    uint32_t base = (access->lowest & -LINE_BYTES) / SECTOR_BYTES;
    for (uint32_t i = 0; i < layout->sector_count; i++) {
        uint32_t sector = base + layout->sectors[i];
        if (touch(caches, &stamps[sector], is_load, visit))
            note_scattered(caches, stamps, sector, visit->now, is_load, tally);
    }

    if (access->kind == TRACE_STORE) {
        uint32_t unread = access->region->is_on_host ? 0 : visit->new_sectors;
        caches->scattered_store_bytes += (uint64_t)access->pattern->bytes * lane_count(access->pattern->mask);
        caches->unread_sectors += unread;
        tally->unread_sectors += unread;
    }

    tally->sectors += layout->sector_count;
    tally->lines += layout->line_count;
    tally->wavefronts += is_load ? layout->wavefronts : MAX(layout->wavefronts, layout->line_count);
}

static INLINE void count_misses(struct caches *caches, const struct region *region, const struct visit *visit,
                                struct tally *tally)
{
    *caches->clock = visit->now;
    caches->first_touches.beyond_l1 += visit->first.beyond_l1;
    caches->first_touches.beyond_l2 += visit->first.beyond_l2;
    caches->block_touches += visit->block_touches;
    caches->block_misses += visit->block_misses;
    caches->dram_sectors += visit->new_sectors;

    tally->l2_sectors += visit->l2_sectors;
    tally->l2_requests++;
    if (region->is_on_host) {
        tally->host_sectors += visit->l2_sectors;
    } else {
        tally->dram_sectors += visit->dram_sectors;
        tally->dram_requests += visit->dram_sectors > 0;
    }
}

VECTORISED void count_global(struct caches *restrict caches, struct layout layouts[LAYOUTS],
                             const struct trace_entry *access, struct tally *restrict tally)
{
    struct region *region = access->region;
    if (!region->shadows[CACHE_SHADOW])
        region->shadows[CACHE_SHADOW] = allocate_sparse(stamps_bytes(region));
    uint32_t *stamps = region->shadows[CACHE_SHADOW];

    if (caches->warp_index != access->warp_index) {
        caches->warp_index = access->warp_index;
        caches->turn_start = *caches->clock += TICK;
    }

    struct visit visit = {.now = *caches->clock, .tick = TICK};
    if (is_orderly(access->pattern))
        touch_orderly(caches, stamps, access, &visit, tally);
    else
        touch_scattered(caches, stamps, access, layout_of(layouts, access, access->pattern->bytes), &visit, tally);

    caches->first_touches.all += visit.first.all;
    if (visit.l2_sectors)
        count_misses(caches, region, &visit, tally);
    else
        tally->pending_hits += visit.first.all && !visit.is_from_before_barrier;
}
