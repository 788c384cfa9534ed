// Questions about the simulator's record of a trial.
#include "grader.h"

// From the region's first start to its last end, so that marks added by a student's code can only lengthen it.
struct operations operations_in(const struct trial *trial, const char *region)
{
    struct operations all = {trial->record->operations.items, trial->record->operations.count}, found = {0};
    if (!region)
        return all;
    const struct operation *end = NULL;
    EACH (operation, &all) {
        if ((*operation)->kind == RANGE && (*operation)->range_owner == LAB_RANGE &&
            strcmp((*operation)->name, region) == 0) {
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

double time_in(const struct trial *trial, const char *region)
{
    double time_us = 0;
    if (!trial->record) {
        EACH (timing, &trial->state->timings)
            if (strcmp(timing->region, region) == 0 && isfinite(timing->time_us) && timing->time_us > 0)
                time_us = timing->time_us;
        return time_us;
    }
    struct operations operations = operations_in(trial, region);
    EACH (operation, &operations)
        time_us = MAX(time_us, (*operation)->task.end_us - operations.items[0]->task.called_us);
    return time_us;
}

struct location worst_line(const struct trial *trial, const char *region, line_measure *measure)
{
    const struct line_profile *worst = NULL;
    struct operations operations = operations_in(trial, region);
    EACH (operation, &operations)
        if ((*operation)->profile)
            EACH (line, &(*operation)->profile->lines)
                if (!worst || measure(&line->counts) > measure(&worst->counts))
                    worst = line;
    return worst ? worst->location : NOWHERE;
}
