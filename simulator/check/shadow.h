// What the race checker remembers about a region: for each cell, stamps of its last writer and of two readers.
#pragma once
#include "order.h"

// A stamp is the time, above the instruction's id, these flags and the thread. Strong: atomic, relaxed or volatile.
// Many: other threads did the same without harm.
enum { THREAD_MASK = THREAD_LIMIT - 1, STRONG = 1 << 10, MANY = 1 << 11, ID_SHIFT = 13 };
enum { WRITER, READER, OTHER_READER, SLOTS };

struct shadow {
    uint64_t *stamps[SLOTS], cells;
    int cell_bits;
    uint32_t watched_from; // global: the launch that may store here. Shared: the barrier since which one did
    uint32_t last_used, last_read;

    // Accesses that cannot race with anything so far are only noted, and stamped if one comes that could.
    LIST(struct logged_read {
        uint32_t offsets[LANES], mask, bytes;
        uint64_t stamp;
        bool is_contiguous;
    })
    reads; // shared, before any store
    LIST(struct logged_store {
        uint32_t start, mask;
        uint64_t stamp;
    })
    stores; // global, each beyond the last
    uint32_t store_bytes;
    uint64_t stored_up_to;
};

struct shadow *shadow_of(struct region *region);
void fit_cells(struct shadow *shadow, const struct region *region, const struct order *order, uint32_t bytes);
bool defer_stamps(struct shadow *shadow, const struct order *order, const struct access *access, uint64_t stamp);
bool stamp_at_once(struct shadow *shadow, const struct order *order, const struct access *access, uint32_t horizon,
                   uint64_t stamp);

static inline uint32_t time_of(uint64_t stamp)
{
    return stamp >> 32;
}

// The usual case, without branches: the stamp is older than `horizon`, behind a barrier, or this thread's own.
static inline bool is_plainly_ordered(const struct order *order, uint32_t horizon, uint64_t stamp, uint32_t thread)
{
    uint32_t time = time_of(stamp);
    return (time < horizon) |
           ((time >= order->block_start) & ((time < order->last_barrier) | ((stamp & (THREAD_MASK | MANY)) == thread)));
}

static inline void stamp_read(struct shadow *shadow, const struct order *order, uint32_t horizon, uint64_t cell,
                              uint64_t stamp)
{
    uint64_t first = shadow->stamps[READER][cell];
    shadow->stamps[is_plainly_ordered(order, horizon, first, stamp & THREAD_MASK) ? READER : OTHER_READER][cell] =
        stamp;
}
