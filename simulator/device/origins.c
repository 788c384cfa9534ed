// The table of origins. It starts with every value, and samples half as many each time that it fills up. The sample is
// chosen by a hash of the value, so a value is either always in it or never, wherever it appears.
#include "origins.h"

#include "exec/lanes.h"

enum { SLOTS = 1 << 15, MOST_VALUES = SLOTS / 2, FEWEST_TELLING_INPUTS = 2000 };

struct entry {
    uint32_t value;
    enum origin origin; // NEVER_SEEN in an empty slot
    bool was_sent;      // to the device, at any time
};

struct origins {
    uint32_t highest_hash; // of a value that is in the sample
    size_t count;
    struct entry entries[SLOTS];
};

static INLINE uint32_t hash_of(uint32_t value)
{
    value *= 0x9e3779b1;
    value ^= value >> 15;
    return value * 0x85ebca6b;
}

// The slot that holds a value, or the empty one where it would go.
static size_t slot_for(const struct origins *origins, uint32_t value)
{
    size_t slot = (value * 0xc2b2ae35 >> 16) % SLOTS;
    while (origins->entries[slot].origin != NEVER_SEEN && origins->entries[slot].value != value)
        slot = (slot + 1) % SLOTS;
    return slot;
}

static void enter_if_new(struct origins *origins, struct entry entry)
{
    struct entry *slot = &origins->entries[slot_for(origins, entry.value)];
    slot->was_sent |= entry.was_sent;
    if (slot->origin != NEVER_SEEN)
        return;

    *slot = entry;
    origins->count++;
}

static void halve_sample(struct origins *origins)
{
    struct origins *old = duplicate(origins, sizeof *origins);
    memset(origins, 0, sizeof *origins);
    origins->highest_hash = old->highest_hash / 2;

    for (size_t slot = 0; slot < SLOTS; slot++) {
        struct entry entry = old->entries[slot];
        if (entry.origin != NEVER_SEEN && hash_of(entry.value) <= origins->highest_hash)
            enter_if_new(origins, entry);
    }
    free(old);
}

struct origins *origins_new(void)
{
    struct origins *origins = allocate(sizeof *origins);
    origins->highest_hash = UINT32_MAX;
    return origins;
}

// Bit i says whether word i is in the sample. Nearly all are not, so they are sifted many at a time.
VECTORISED static uint32_t sift(const uint32_t words[LANES], uint32_t highest_hash)
{
    uint32_t sampled = 0;
    EACH_LANE (i)
        sampled |= (uint32_t)(hash_of(words[i]) <= highest_hash) << i;
    return sampled;
}

void note_values(struct origins *origins, const void *data, size_t bytes, enum origin origin)
{
    uint32_t words[LANES] = {0};
    for (size_t at = 0; at < bytes; at += sizeof words) {
        size_t count = MIN(bytes - at, sizeof words) / sizeof *words;
        if (count == LANES)
            memcpy(words, (const uint8_t *)data + at, sizeof words); // a constant size is much faster
        else
            memcpy(words, (const uint8_t *)data + at, count * sizeof *words);

        EACH_ACTIVE (i, sift(words, origins->highest_hash)) {
            if (i >= count || hash_of(words[i]) > origins->highest_hash)
                continue;

            enter_if_new(origins, (struct entry){.value = words[i], .origin = origin, .was_sent = origin == FROM_HOST});
            if (origins->count > MOST_VALUES)
                halve_sample(origins);
        }
    }
}

double share_of_input_sent(const struct origins *origins)
{
    double given = 0;
    double sent = 0;
    for (const struct entry *entry = origins->entries; entry < origins->entries + SLOTS; entry++) {
        given += entry->origin == GIVEN;
        sent += entry->origin == GIVEN && entry->was_sent;
    }
    return given < FEWEST_TELLING_INPUTS ? 1 : sent / given;
}

enum origin origin_of(const struct origins *origins, uint32_t value)
{
    if (hash_of(value) > origins->highest_hash)
        return NOT_SAMPLED;
    return origins->entries[slot_for(origins, value)].origin;
}
