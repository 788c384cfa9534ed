// For judges that point to one kernel launch, as worst_line points to one line.
#pragma once
#include "rubric.h"

typedef double launch_measure(const struct profile *kernel);

// The first launch in the region for which `measure` is largest, or NULL if the region launched no kernel.
const struct operation *worst_launch(const struct trial *trial, const char *region, launch_measure *measure);
