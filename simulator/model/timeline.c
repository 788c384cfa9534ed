// The modelled clock. A task starts when the host has issued it, the tasks that it waits for have ended, and its
// engine is free. Each engine takes its tasks in the order of the calls.
#include "model.h"

#define LINK_START_US 1.3
#define MEMORY_START_US 2.0
#define PINNING_START_US 100.0
#define PINNING_GBS 1.1

double link_time_us(const struct card *card, enum engine direction, bool is_pageable, double bytes)
{
    double pinned_gbs = direction == COPY_IN ? card->to_device_gbs : card->to_host_gbs;
    double rate_gbs = is_pageable ? card->pageable_gbs : pinned_gbs;
    return LINK_START_US + bytes / rate_gbs / 1e3;
}

double memory_time_us(const struct card *card, double bytes_moved)
{
    return MEMORY_START_US + bytes_moved / card->dram_gbs / 1e3;
}

double pinning_time_us(double bytes)
{
    return PINNING_START_US + bytes / PINNING_GBS / 1e3;
}

// A kernel that has not run yet has no duration, so everything after it is placed again later.
void update_timeline(struct timeline *timeline, const struct card *card)
{
    struct clocks clocks = timeline->clocks;
    for (size_t i = timeline->settled; i < timeline->tasks.count; i++) {
        struct task *task = timeline->tasks.items[i];
        enum engine engine = task->engine == COPY_OUT && card->copy_engines < 2 ? COPY_IN : task->engine;

        task->called_us = clocks.host_us;
        clocks.host_us += task->call_us;

        task->start_us = MAX(clocks.host_us, engine ? clocks.engine_us[engine] : 0);
        EACH (earlier, &task->after)
            task->start_us = MAX(task->start_us, (*earlier)->end_us);

        task->end_us = task->start_us + task->duration_us;
        clocks.engine_us[engine] = task->start_us + task->duration_us * task->engine_share;
        if (task->holds_host)
            clocks.host_us = task->end_us;

        if (i == timeline->settled && task->is_known) {
            timeline->settled++;
            timeline->clocks = clocks;
        }
    }
}
