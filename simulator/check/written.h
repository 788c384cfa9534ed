// Which bytes of a region have been written. One with unwritten bytes has a map that holds, for each byte, the width of
// the store that wrote it, or 0. The widths tell a struct's padding from a forgotten element.
#pragma once
#include "check.h"

struct init_map {
    uint64_t unwritten, marked_up_to;
    // Most kernels fill their output from start to end. That run is entered in the map only if something needs it
    // there.
    struct range run;
    uint32_t run_width;
    uint8_t widths[];
};

bool is_all_written(const struct access *access);
void mark_stored(const struct access *access);
