// Sets of address ranges, and an observer that collects those that a kernel reads and writes.
#include "check.h"

enum { OPEN_RANGES = 64 };

struct footprint_watcher {
    struct observer observer;
    struct footprint *footprint;
    struct range open[USE_COUNT][OPEN_RANGES]; // by instruction: each tends to carry on where it left off
};

static int by_start(const void *a, const void *b)
{
    uint64_t first = ((const struct range *)a)->start, second = ((const struct range *)b)->start;
    return (first > second) - (first < second);
}

void sort_ranges(struct ranges *ranges)
{
    if (ranges->sorted_count == ranges->count) return;
    qsort(ranges->items, ranges->count, sizeof *ranges->items, by_start);
    struct range *last = ranges->items;
    EACH (range, ranges) {
        if (range->start > last->end)
            *++last = *range;
        else
            last->end = MAX(last->end, range->end);
    }
    ranges->sorted_count = ranges->count = last - ranges->items + 1;
}

void add_range(struct ranges *ranges, uint64_t start, uint64_t end)
{
    if (start >= end) return;
    if (ranges->count > 2 * ranges->sorted_count + 4096) sort_ranges(ranges);
    PUSH(ranges, {start, end});
}

struct ranges common_ranges(struct ranges *a, struct ranges *b)
{
    struct ranges common = {0};
    sort_ranges(a);
    sort_ranges(b);
    for (size_t i = 0, j = 0; i < a->count && j < b->count;) {
        add_range(&common, MAX(a->items[i].start, b->items[j].start), MIN(a->items[i].end, b->items[j].end));
        if (a->items[i].end < b->items[j].end)
            i++;
        else
            j++;
    }
    return common;
}

void remove_ranges(struct ranges *from, struct ranges *what)
{
    struct ranges gaps = {0};
    uint64_t start = 0;
    sort_ranges(what);
    EACH (range, what) {
        add_range(&gaps, start, range->start);
        start = range->end;
    }
    add_range(&gaps, start, UINT64_MAX);
    struct ranges left = common_ranges(from, &gaps);
    CLEAR(&gaps);
    CLEAR(from);
    *from = left;
}

void footprint_free(struct footprint *footprint)
{
    for (int use = 0; use < USE_COUNT; use++) CLEAR(&footprint->uses[use]);
    *footprint = (struct footprint){0};
}

static inline void touch(struct footprint_watcher *watcher, const struct access *access, enum use use, uint64_t offset,
                         uint64_t bytes)
{
    struct range *open = &watcher->open[use][access->instruction->id % OPEN_RANGES];
    uint64_t start = access->region->address + offset, end = start + bytes;
    if (start <= open->end && end >= open->start) {
        *open = (struct range){MIN(start, open->start), MAX(end, open->end)};
    } else {
        add_range(&watcher->footprint->uses[use], open->start, open->end);
        *open = (struct range){start, end};
    }
}

static void on_access(struct observer *observer, const struct access *access)
{
    struct footprint_watcher *watcher = (struct footprint_watcher *)observer;
    const struct region *region = access->region;
    if (region->space != GLOBAL && region->space != CONSTANT) return;
    bool is_strong = access->kind == ATOMIC || access->instruction->flags & (RELAXED | VOLATILE);
    enum use use = is_strong ? UPDATED : READ;
    if (access->kind != STORE && access->shape != SCATTERED) {
        touch(watcher, access, use, access->lowest, access->highest - access->lowest + access->bytes);
        return;
    }
    EACH_ACTIVE (lane, access->mask) {
        uint32_t offset = access->offsets[lane];
        if (access->kind == STORE && !is_strong) {
            bool is_same =
                memcmp(region->data + offset, access->stored + (size_t)lane * access->bytes, access->bytes) == 0;
            use = is_same && !is_unwritten(region, offset) ? REWRITTEN : CHANGED;
        }
        touch(watcher, access, use, offset, access->bytes);
    }
}

static void on_finish(struct observer *observer, struct launch *launch)
{
    struct footprint_watcher *watcher = (struct footprint_watcher *)observer;
    for (int use = 0; use < USE_COUNT; use++)
        for (const struct range *open = watcher->open[use]; open < watcher->open[use] + OPEN_RANGES; open++)
            add_range(&watcher->footprint->uses[use], open->start, open->end);
    free(watcher);
}

struct observer *watch_footprint(struct footprint *footprint)
{
    struct footprint_watcher watcher = {{.access = on_access, .finish = on_finish}, footprint};
    return duplicate(&watcher, sizeof watcher);
}
