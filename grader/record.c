// Reads the simulator's record of a trial for the judges: the operations in a region, their counts and their time.
// A region is a part of the run that the test harness has marked with a name.
#include "grader.h"

static bool starts_region(const struct operation *operation, const char *region)
{
    return operation->kind == RANGE && operation->range_owner == LAB_RANGE && strcmp(operation->name, region) == 0;
}

// From the region's first start to its last end, so that marks added by a student's code can only lengthen it.
struct operations operations_in(const struct trial *trial, const char *region)
{
    struct operations all = {.items = trial->record->operations.items, .count = trial->record->operations.count};
    if (!region)
        return all;

    struct operations found = {0};
    const struct operation *end = NULL;
    EACH (operation, &all) {
        if (starts_region(*operation, region)) {
            if (!found.items)
                found.items = operation;
            end = (*operation)->range_end;
        }

        if (found.items && *operation == end)
            found.count = operation - found.items + 1;
    }
    return found;
}

struct counts counts_in(const struct trial *trial, const char *region)
{
    struct counts counts = {0};
    struct operations operations = operations_in(trial, region);
    EACH (operation, &operations)
        if ((*operation)->profile)
            add_counts(&counts, &(*operation)->profile->counts);
    return counts;
}

// On a real GPU there is no record, so the time is the one that the test harness reported.
static double measured_time(const struct trial *trial, const char *region)
{
    double time_us = 0;
    EACH (timing, &trial->state->timings)
        if (strcmp(timing->region, region) == 0 && isfinite(timing->time_us) && timing->time_us > 0)
            time_us = timing->time_us;
    return time_us;
}

// From the region's first call until all of its operations have ended.
double time_in(const struct trial *trial, const char *region)
{
    if (!trial->record)
        return measured_time(trial, region);

    double time_us = 0;
    struct operations operations = operations_in(trial, region);
    EACH (operation, &operations)
        time_us = MAX(time_us, (*operation)->task.end_us - operations.items[0]->task.called_us);
    return time_us;
}

// The source line for which `measure` is largest, in any one launch in the region.
struct location worst_line(const struct trial *trial, const char *region, line_measure *measure)
{
    const struct line_profile *worst = NULL;
    struct operations operations = operations_in(trial, region);
    EACH (operation, &operations) {
        const struct profile *kernel = (*operation)->profile;
        if (!kernel)
            continue;

        EACH (line, &kernel->lines)
            if (!worst || measure(&line->counts) > measure(&worst->counts))
                worst = line;
    }
    return worst ? worst->location : NOWHERE;
}
