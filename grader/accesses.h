// Judges of how the kernels in a check's region reach memory. Each looks at loads and at stores, and grades the worse
// of the two between the check's floor and its target, which is the lower. They are for kernels that move
// their data once: if expect_work gives `loaded_bytes`, accesses beyond the job's needs cannot improve a figure.
#pragma once
#include "rubric.h"

// Sectors touched for each 128 bytes asked for. With one float to a thread that is sectors per request, and 4 is the
// best; counting by bytes is as fair to wider accesses and to half-empty warps.
judge judge_sectors;
judge judge_bank_conflicts; // per request to shared memory

// The bytes of all the sectors that loads and stores touch, for each byte that is of use. The best is 1.
double sector_waste(const struct trial *trial, const char *region);
