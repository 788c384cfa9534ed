// A driver that is run by hand calls on the grader twice: for its case's inputs, and to have its outputs checked.
#include "grader.h"

#define EMPTY_REGION_US 2.5
#define NUMBER_LIMIT (1L << 28)
enum { STEP, LAB, DESCRIPTORS, DEVICE, OVERRIDES };

// The first case for a GPU that agrees with the most of the user's words, with those words put in.
static char *choose_parameters(const struct lab *lab, bool is_simulated, char **words)
{
    const struct lab_case *best = NULL;
    int best_fit = -1;
    char *overrides = format("%s", ""), *all = format("repeats=1 checksum=1");
    for (const struct lab_case *each = lab->cases; each < lab->cases + lab->case_count; each++) {
        int fit = each->on_gpu != NULL;
        for (char **word = words; *word; word++)
            fit += 2 * has_word(each->parameters, *word);
        if (fit > best_fit)
            best = each, best_fit = fit;
        append(&all, " %s", each->parameters);
    }
    if (!best)
        die("The lab has no cases.");
    for (char **word = words; *word; word++) {
        char *equals = strchr(*word, '='), *end = NULL, *name = format("%.*s", (int)strcspn(*word, "="), *word);
        long number = equals ? strtol(equals + 1, &end, 10) : 0;
        bool is_number = equals && end > equals + 1 && !*end;
        if (!equals || !find_parameter(all, name) || !(is_number || has_word(all, *word))) {
            fprintf(stderr, "\"%s\" is not one of this lab's parameters. Its cases are:\n", *word);
            for (size_t i = 0; i < lab->case_count; i++)
                fprintf(stderr, "  %s\n", lab->cases[i].parameters);
            exit(2);
        }
        if (is_number && (number < 0 || number > NUMBER_LIMIT))
            die("%s must be from 0 to %ld.", name, NUMBER_LIMIT);
        append(&overrides, "%s%s", *overrides ? " " : "", *word);
        free(name);
    }
    return merge_parameters(is_simulated || !best->on_gpu ? best->parameters : gpu_parameters(best), overrides);
}

int serve_by_hand(char **words)
{
    for (int i = 0; i < OVERRIDES; i++)
        if (!words[i])
            die("--by-hand is for the labs' drivers.");
    bool is_simulated = strcmp(words[DEVICE], "sim") == 0;
    const struct lab *lab = load_lab(find_lab(words[LAB]));
    struct trial *trial = prepare_trial(lab, choose_parameters(lab, is_simulated, words + OVERRIDES), 1);
    char *rest;
    int inputs = (int)strtol(words[DESCRIPTORS], &rest, 10), outputs = (int)strtol(rest, NULL, 10);
    if (strcmp(words[STEP], "prepare") == 0) {
        send_inputs(trial, inputs);
        return 0;
    }
    bool expects_output = trial->state->expectations.count;
    receive_outputs(trial, outputs);
    // The host's own time is not modelled, so a region that gave the device nothing to do has no time to speak of.
    EACH (timing, &trial->state->timings)
        if (is_simulated && timing->time_us <= EMPTY_REGION_US)
            printf("%s: nothing ran on the device\n", timing->region);
        else
            printf("%s: %.4f ms (%s)\n", timing->region, timing->time_us / 1e3, is_simulated ? "modelled" : "measured");
    if (trial->mismatch)
        printf("With %s, %s\n", trial->parameters, trial->mismatch);
    else if (expects_output)
        printf("With %s, the output is right.\n", trial->parameters);
    if (parameter(trial, "checksum"))
        printf("Checksum of the outputs: %016lx\n", trial->state->checksum);
    return trial->mismatch != NULL;
}
