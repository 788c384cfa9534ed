// Runs a case again on another simulated card, by changing the grading's options for the length of that run.
#include "other_card.h"

#include "grader.h"

struct trial *rerun_on_card(struct verdict *verdict, const struct trial *trial, const char *card_id)
{
    struct grading *grading = verdict->grading;
    const struct options *chosen = grading->options;
    struct options options = *chosen;
    options.card = find_card(card_id);

    grading->options = &options;
    struct trial *again = run_with(grading, trial->parameters);
    grading->options = chosen;
    return again;
}
