// The shadow state of a region that has unwritten bytes. A region that is all written needs none.
#pragma once
#include "byte_set.h"
#include "internal.h"

struct init_shadow {
    uint64_t unwritten; // how many bytes
    uint64_t *written;
    uint8_t *widest; // for each word of the bitmap, the widest store there. It tells a struct's padding from a
                     // forgotten element

    // For shared memory only.
    struct known_read *known_reads;
    struct range copied;              // where undefined values have been stored
    const struct cause *copied_cause; // and where the last of those came from
};

struct init_shadow *init_shadow_of(struct region *region); // if the region has none, it is all written so far

static INLINE void note_written(struct init_shadow *shadow, struct range range, uint32_t width)
{
    shadow->unwritten -= add_bytes(shadow->written, range);
    EACH_WORD (word, range)
        shadow->widest[word] = MAX(shadow->widest[word], width);
}
