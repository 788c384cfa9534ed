// Numbers drawn from counts, for finding the line that has most of something. count_NAME gives any one count.
#pragma once
#include "model.h"

typedef double line_measure(const struct counts *counts);

#define AS_MEASURE(name)                                                                                               \
    static inline double count_##name(const struct counts *counts)                                                     \
    {                                                                                                                  \
        return (double)counts->name;                                                                                   \
    }
COUNTS(AS_MEASURE)

static inline double wasted_sectors(const struct counts *counts)
{
    return (double)(counts->global_load_sectors + counts->global_store_sectors) -
           (double)(counts->global_load_bytes + counts->global_store_bytes) / SECTOR_BYTES;
}

static inline double idle_lanes(const struct counts *counts)
{
    return (double)counts->instructions * LANES - (double)counts->thread_instructions;
}

static inline double global_written_bytes(const struct counts *counts)
{
    return (double)(counts->global_store_bytes + sizeof(int) * counts->global_atomics);
}
