// Moving one 4-byte word for each lane between memory and a register. `data` is at the pattern's lowest address.
#pragma once
#include "internal.h"

typedef uint32_t __attribute__((may_alias, aligned(1))) word;
typedef uint32_t __attribute__((vector_size(32), aligned(1), may_alias)) eight_words;
enum { HALF_WARP = LANES / 2, LOW_HALF = (1 << HALF_WARP) - 1 };

static INLINE void copy_half(void *restrict to, const void *restrict from)
{
    ((eight_words *)to)[0] = ((const eight_words *)from)[0];
    ((eight_words *)to)[1] = ((const eight_words *)from)[1];
}

static INLINE void fill_half(void *to, uint32_t value)
{
    ((eight_words *)to)[0] = ((eight_words *)to)[1] = value + (eight_words){0};
}

// Inactive lanes of `lanes` may be overwritten. `data` may be one element of a wider access, such as a float4.
static INLINE void load_words(word *restrict lanes, const uint8_t *restrict data, const struct pattern *pattern,
                              uint32_t bytes)
{
    const word *first = (const word *)data;
    if (pattern->shape == CONTIGUOUS && bytes == 4) {
        copy_half(lanes, first);
        copy_half(lanes + HALF_WARP, first + HALF_WARP);
    } else if (pattern->shape == UNIFORM) {
        fill_half(lanes, *first);
        fill_half(lanes + HALF_WARP, *first);
    } else if (pattern->shape == UNIFORM_HALVES) {
        fill_half(lanes, *(const word *)(data + pattern->offsets[0]));
        fill_half(lanes + HALF_WARP, *(const word *)(data + pattern->offsets[HALF_WARP]));
    } else if (pattern->shape == CONTIGUOUS_HALVES && bytes == 4) {
        copy_half(lanes, data + pattern->offsets[0]);
        copy_half(lanes + HALF_WARP, data + pattern->offsets[HALF_WARP]);
    } else if (pattern->shape == ONE_RUN && pattern->mask == LOW_HALF && bytes == 4) {
        copy_half(lanes, first);
    } else if (pattern->shape == ONE_RUN && bytes == 4) {
        memcpy(lanes + first_lane(pattern->mask), first, pattern->span);
    } else {
#pragma GCC unroll 8
        EACH_LANE (lane)
            lanes[lane] = *(const word *)(data + pattern->offsets[lane]);
    }
}

// If several lanes store to one address, the last one's value stays.
static INLINE void store_lanes(uint8_t *restrict data, const uint8_t *restrict stored, const struct pattern *pattern)
{
    size_t bytes = pattern->bytes;
    if (pattern->shape == CONTIGUOUS && bytes == 4) {
        copy_half(data, stored);
        copy_half(data + HALF_WARP * bytes, stored + HALF_WARP * bytes);
    } else if (pattern->shape == CONTIGUOUS || pattern->shape == ONE_RUN) {
        memcpy(data, stored + first_lane(pattern->mask) * bytes, pattern->span);
    } else if (bytes == 4) {
        EACH_ACTIVE (lane, pattern->mask)
            *(word *)(data + pattern->offsets[lane]) = ((const word *)stored)[lane];
    } else {
        EACH_ACTIVE (lane, pattern->mask)
            memcpy(data + pattern->offsets[lane], stored + lane * bytes, bytes);
    }
}

static INLINE void trace_access(struct worker *worker, const struct warp *warp, const struct op *op,
                                struct target target, enum access_kind kind, bool continues_request)
{
    struct trace_entry *entry = next_trace_entry(worker);
    entry->region = target.region;
    entry->pattern = target.pattern;
    entry->id = op->id;
    entry->lowest = target.lowest;
    entry->kind = kind;
    entry->space = target.region->space;
    entry->warp_index = warp->index;
    entry->continues_request = continues_request;
}
