// A set of addresses, as a list of ranges.
#pragma once
#include "exec/access.h"

struct ranges {
    struct range *items;
    size_t count, capacity, sorted_count;
};

void add_range(struct ranges *ranges, uint64_t start, uint64_t end);
void sort_ranges(struct ranges *ranges);
struct ranges common_ranges(struct ranges *a, struct ranges *b);
void remove_ranges(struct ranges *from, struct ranges *what);
bool holds_address(const struct ranges *ranges, uint64_t address);
