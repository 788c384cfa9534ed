// A set of a region's bytes, as a bitmap with one bit for each.
#pragma once
#include "exec/access.h"

enum { BITS = 64 };

// With room for an access that the toolkit has widened past the region's end.
static inline size_t byte_set_bytes(const struct region *region)
{
    return (region->bytes / BITS + 2) * sizeof(uint64_t);
}

#define EACH_WORD(word, range) for (uint64_t word = (range).start / BITS; word * BITS < (range).end; word++)

// The bits of one word of the bitmap that belong to a range.
static INLINE uint64_t bits_in(uint64_t word, struct range range)
{
    uint64_t bits = UINT64_MAX;
    if (word == range.start / BITS)
        bits <<= range.start % BITS;
    if (word == range.end / BITS)
        bits &= ~(UINT64_MAX << range.end % BITS);
    return bits;
}

static INLINE bool has_any(const uint64_t *set, struct range range)
{
    uint64_t found = 0;
    EACH_WORD (word, range)
        found |= set[word] & bits_in(word, range);
    return found;
}

static INLINE bool has_all(const uint64_t *set, struct range range)
{
    uint64_t missing = 0;
    EACH_WORD (word, range)
        missing |= ~set[word] & bits_in(word, range);
    return !missing;
}

// Returns how many of the bytes were not in the set before.
static INLINE uint64_t add_bytes(uint64_t *set, struct range range)
{
    // A single lane's bytes are nearly always within one word.
    if (range.start % BITS + (range.end - range.start) < BITS) {
        uint64_t bits = ((1ull << (range.end - range.start)) - 1) << range.start % BITS;
        uint64_t added = __builtin_popcountll(bits & ~set[range.start / BITS]);
        set[range.start / BITS] |= bits;
        return added;
    }

    uint64_t added = 0;
    EACH_WORD (word, range) {
        uint64_t bits = bits_in(word, range);
        added += __builtin_popcountll(bits & ~set[word]);
        set[word] |= bits;
    }
    return added;
}

// Returns how many of the bytes were in the set before.
static INLINE uint64_t remove_bytes(uint64_t *set, struct range range)
{
    uint64_t removed = 0;
    EACH_WORD (word, range) {
        uint64_t bits = bits_in(word, range);
        removed += __builtin_popcountll(bits & set[word]);
        set[word] &= ~bits;
    }
    return removed;
}

// The first byte of a range that is in the set, or that is not. Returns the range's end if there is none.
static inline uint64_t find_byte(const uint64_t *set, struct range range, bool is_in_set)
{
    EACH_WORD (word, range) {
        uint64_t found = (is_in_set ? set[word] : ~set[word]) & bits_in(word, range);
        if (found)
            return word * BITS + __builtin_ctzll(found);
    }
    return range.end;
}
