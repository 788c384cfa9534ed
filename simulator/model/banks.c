// The L1's memory, shared memory included, has 32 banks of 4-byte words, and each gives one word per wavefront.
#include "internal.h"

enum { WIDEST_BYTES = 16, TAGS_PER_WAVEFRONT = 4 };

// The different values of offset >> shift among the lanes.
uint32_t count_distinct(const struct access *access, int shift, uint32_t distinct[LANES])
{
    uint32_t count = 0, highest = 0;
    EACH_ACTIVE (lane, access->mask) {
        uint32_t value = access->offsets[lane] >> shift, at = count;
        if (count && value <= highest)
            while (at && distinct[at - 1] != value) at--;
        else
            at = 0;
        if (!at) distinct[count++] = value;
        highest = MAX(highest, value);
    }
    return count;
}

// Lanes that update one word take turns too.
uint32_t most_lanes_in_a_bank(const struct access *access)
{
    uint32_t depths[BANKS] = {0}, deepest = 0;
    EACH_ACTIVE (lane, access->mask) depths[access->offsets[lane] / 4 % BANKS]++;
    EACH_LANE (bank) deepest = MAX(deepest, depths[bank]);
    return deepest;
}

// Wavefronts for the lanes of `mask`, which each want one unit of 2^shift bytes.
static inline uint32_t deepest_bank(const struct access *access, uint32_t mask, int shift)
{
    uint32_t units[BANKS][LANES], depths[BANKS] = {0}, deepest = 0, groups = LINE_BYTES >> shift;
    EACH_ACTIVE (lane, mask) {
        uint32_t unit = access->offsets[lane] >> shift, bank = unit & (groups - 1), at = depths[bank];
        while (at && units[bank][at - 1] != unit) at--;
        if (at) continue;
        units[bank][depths[bank]++] = unit;
        deepest = MAX(deepest, depths[bank]);
    }
    return deepest;
}

// Wide accesses go half or a quarter of a warp at a time, or twice that if pairs of lanes share an address.
static uint32_t lanes_per_phase(const struct access *access, uint32_t bytes)
{
    if (bytes <= 4) return LANES;
    uint32_t next_differs = 0, second_differs = 0;
    EACH_LANE (lane) {
        next_differs |= access->offsets[lane] ^ access->offsets[lane ^ 1];
        second_differs |= access->offsets[lane] ^ access->offsets[lane ^ 2];
    }
    return LINE_BYTES / MIN(bytes, WIDEST_BYTES) * (next_differs && second_differs ? 1 : 2);
}

static void count_wavefronts(const struct access *access, struct layout *layout)
{
    uint32_t lanes = lanes_per_phase(access, layout->bytes);
    layout->wavefronts = layout->conflicts = 0;
    for (uint32_t first = 0; first < LANES; first += lanes) {
        uint32_t mask = access->mask & (ALL_LANES >> (LANES - lanes)) << first;
        uint32_t depth = deepest_bank(access, mask, __builtin_ctz(MAX(MIN(layout->bytes, WIDEST_BYTES), 4)));
        layout->wavefronts += depth;
        layout->conflicts += depth ? depth - 1 : 0;
    }
}

// Points `*found` at the access's entry. False if the entry is new, and its counts have yet to be filled in.
static inline __attribute__((always_inline)) bool recall(struct layout layouts[LAYOUTS], const struct access *access,
                                                         uint32_t bytes, uint32_t alignment, struct layout **found)
{
    uint32_t base = access->lowest & -alignment;
    uint32_t hash = (access->highest - base) * 31 + (access->offsets[1] - base) * 7 + bytes + access->mask;
    struct layout *layout = *found = &layouts[(hash * 0x9e3779b1u >> 16) % LAYOUTS];
    uint32_t differs = (layout->mask ^ access->mask) | (layout->bytes ^ bytes) | (layout->alignment ^ alignment);
    EACH_LANE (lane) differs |= layout->offsets[lane] ^ (access->offsets[lane] - base);
    if (!differs) return true;
    EACH_LANE (lane) layout->offsets[lane] = access->offsets[lane] - base;
    layout->mask = access->mask;
    layout->bytes = bytes;
    layout->alignment = alignment;
    return false;
}

// A load also has to look up each cache line, about four at a time.
VECTORISED const struct layout *global_layout(struct layout layouts[LAYOUTS], const struct access *access)
{
    struct layout *layout;
    if (recall(layouts, access, access->bytes, LINE_BYTES, &layout)) return layout;
    uint32_t *sectors = layout->sectors, base = (access->lowest & -LINE_BYTES) / SECTOR_BYTES;
    layout->sector_count = count_distinct(access, __builtin_ctz(SECTOR_BYTES), sectors);
    layout->line_count = 0;
    for (uint32_t i = 0; i < layout->sector_count; i++) {
        sectors[i] -= base;
        layout->line_count += !i || sectors[i] / 4 != sectors[i - 1] / 4;
    }
    layout->line_count = MIN(layout->line_count, access->highest / LINE_BYTES - access->lowest / LINE_BYTES + 1);
    count_wavefronts(access, layout);
    layout->wavefronts = MAX(layout->wavefronts, 1 + (layout->line_count + 1) / TAGS_PER_WAVEFRONT);
    return layout;
}

VECTORISED void count_shared(struct layout layouts[LAYOUTS], const struct access *access, uint32_t bytes,
                             struct tally *tally)
{
    struct layout *layout;
    if (access->shape == UNIFORM) {
        tally->wavefronts += bytes < WIDEST_BYTES ? 1 : 2;
    } else if (access->shape == CONTIGUOUS && bytes == access->bytes) {
        tally->wavefronts += (bytes + 3) / 4;
    } else {
        if (!recall(layouts, access, bytes, WIDEST_BYTES, &layout)) count_wavefronts(access, layout);
        tally->wavefronts += layout->wavefronts;
        tally->conflicts += layout->conflicts;
    }
}
