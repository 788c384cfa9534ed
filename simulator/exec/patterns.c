// Describes how a warp's addresses lie, and keeps one copy of each pattern that comes up again and again.
#include "internal.h"

enum { KEPT_LIMIT = PATTERN_SLOTS * 3 / 4, LOOSE_LIMIT = 1 << 14 };
enum { HALF_STARTS = 1 | 1 << LANES / 2 };

static INLINE enum shape shape_of(const struct pattern *pattern)
{
    if (pattern->span == pattern->bytes)
        return UNIFORM;
    if (lane_count(pattern->run_starts) == 1 && !pattern->repeats)
        return pattern->mask == ALL_LANES ? CONTIGUOUS : ONE_RUN;
    if (pattern->repeats == ~(uint32_t)HALF_STARTS)
        return UNIFORM_HALVES;
    if (pattern->run_followers == ~(uint32_t)HALF_STARTS)
        return CONTIGUOUS_HALVES;
    return SCATTERED;
}

static INLINE void find_runs(struct pattern *pattern)
{
    uint32_t following = 0;
    uint32_t repeating = 0;
    for (int lane = 1; lane < LANES; lane++) {
        uint32_t step = pattern->offsets[lane] - pattern->offsets[lane - 1];
        following |= (uint32_t)(step == pattern->bytes) << lane;
        repeating |= (uint32_t)(step == 0) << lane;
    }

    uint32_t has_active_neighbour = pattern->mask & pattern->mask << 1;
    pattern->repeats = repeating & has_active_neighbour;
    pattern->run_followers = following & has_active_neighbour & ~(pattern->repeats << 1);
    pattern->run_starts = pattern->mask & ~pattern->repeats & ~pattern->run_followers;
}

VECTORISED uint32_t describe_pattern(struct pattern *restrict pattern, const uint32_t offsets[restrict LANES],
                                     uint32_t mask, uint32_t bytes)
{
    uint32_t first = offsets[first_lane(mask)];
    uint32_t lowest = first;
    uint32_t highest = first;
    EACH_LANE (lane) {
        uint32_t active = -(mask >> lane & 1);
        uint32_t offset = (offsets[lane] & active) | (first & ~active);
        pattern->active[lane] = (int32_t)active;
        pattern->offsets[lane] = offset;
        lowest = MIN(lowest, offset);
        highest = MAX(highest, offset);
    }

    EACH_LANE (lane)
        pattern->offsets[lane] -= lowest;

    pattern->mask = mask;
    pattern->bytes = bytes;
    pattern->span = highest - lowest + bytes;
    pattern->is_kept = false;
    find_runs(pattern);
    pattern->shape = shape_of(pattern);
    pattern->is_plain_words = mask == ALL_LANES && bytes == 4 && pattern->shape <= CONTIGUOUS;
    return lowest;
}

// Room is made in the trace first, since emptying the trace frees the loose patterns.
struct pattern *spare_pattern(struct worker *worker)
{
    if (worker->loose_count == LOOSE_LIMIT)
        take_turn(worker->running);
    if (worker->loose_count == LOOSE_LIMIT)
        flush_trace(worker);
    if (worker->trace_next == worker->trace_end)
        make_room_in_trace(worker);

    if (worker->loose_count == worker->loose_patterns.count)
        PUSH(&worker->loose_patterns, allocate_aligned(sizeof(struct pattern)));
    return worker->loose_patterns.items[worker->loose_count];
}

static INLINE bool is_same_pattern(const struct pattern *a, const struct pattern *b)
{
    return a->mask == b->mask && a->bytes == b->bytes && a->span == b->span &&
           memcmp(a->offsets, b->offsets, sizeof a->offsets) == 0;
}

VECTORISED const struct pattern *settle_pattern(struct worker *worker, struct pattern *spare,
                                                struct inline_cache *cache)
{
    uint32_t hash = spare->mask * 31 + spare->bytes;
    EACH_LANE (lane)
        hash += spare->offsets[lane] * (0x9e3779b1 * (2 * lane + 1));

    uint32_t slot = (hash ^ hash >> 15) * 0x85ebca6b >> 16;
    for (; worker->kept_patterns[slot % PATTERN_SLOTS]; slot++)
        if (is_same_pattern(worker->kept_patterns[slot % PATTERN_SLOTS], spare))
            return worker->kept_patterns[slot % PATTERN_SLOTS];

    if (cache->patterns_kept == PATTERNS_PER_INSTRUCTION || worker->kept_count == KEPT_LIMIT) {
        worker->loose_count++;
        return spare;
    }

    struct pattern *kept = memcpy(allocate_aligned(sizeof *kept), spare, sizeof *kept);
    kept->is_kept = true;
    cache->patterns_kept++;
    worker->kept_count++;
    return worker->kept_patterns[slot % PATTERN_SLOTS] = kept;
}

void free_patterns(struct worker *worker)
{
    for (int slot = 0; slot < PATTERN_SLOTS; slot++)
        free(worker->kept_patterns[slot]);
    EACH (pattern, &worker->loose_patterns)
        free(*pattern);
    CLEAR(&worker->loose_patterns);
}
