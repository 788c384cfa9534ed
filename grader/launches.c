// Chooses among the kernel launches in the simulator's record of a trial.
#include "launches.h"

const struct operation *worst_launch(const struct trial *trial, const char *region, launch_measure *measure)
{
    const struct operation *worst = NULL;
    struct operations operations = operations_in(trial, region);
    EACH (each, &operations) {
        const struct profile *kernel = (*each)->profile;
        if (kernel && (!worst || measure(kernel) > measure(worst->profile)))
            worst = *each;
    }
    return worst;
}
