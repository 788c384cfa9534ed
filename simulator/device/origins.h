// Which side computed a value: the host or the device? The grader asks this about a case's outputs.
//
// Every transfer is read as 32-bit words. For a sample of the values, a table remembers which side had each one first.
// A result that kernels computed is first seen on its way to the host. A result that the host computed is first seen on
// its way to the device, or is never seen at all.
#pragma once
#include "base/base.h"

enum origin {
    NEVER_SEEN,
    GIVEN, // an input of the case
    FROM_HOST,
    FROM_DEVICE,
    NOT_SAMPLED,
};

struct origins;
struct origins *origins_new(void); // goes back to free
void note_values(struct origins *origins, const void *data, size_t bytes, enum origin origin);
double share_of_input_sent(const struct origins *origins); // to the device; 1 if there is too little to tell
enum origin origin_of(const struct origins *origins, uint32_t value);
