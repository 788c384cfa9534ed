// Sets of address ranges. Ranges are added in any order, and are sorted and merged only when that is needed.
#include "ranges.h"

enum { UNSORTED_LIMIT = 4096 };

static int by_start(const void *a, const void *b)
{
    uint64_t first = ((const struct range *)a)->start;
    uint64_t second = ((const struct range *)b)->start;
    return (first > second) - (first < second);
}

void sort_ranges(struct ranges *ranges)
{
    if (ranges->sorted_count == ranges->count)
        return;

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
    if (start >= end)
        return;

    if (ranges->count > 2 * ranges->sorted_count + UNSORTED_LIMIT)
        sort_ranges(ranges);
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

bool holds_address(const struct ranges *ranges, uint64_t address)
{
    EACH (range, ranges)
        if (address >= range->start && address < range->end)
            return true;
    return false;
}
