// Choosing between the simulator and a real GPU, and making sure that a real one works before anyone is marked on it.
#include "grader.h"

enum { TEST_LIMIT_S = 120 };

// The test program is compiled and linked as an answer is. If it fails, so would every answer.
static char *test_gpu(const struct grading *grading)
{
    char *path = format("build/labs/%s/known-good", grading->entry->name);
    struct program program = {.arguments = (const char *[]){path, NULL},
                              .captures_output = true,
                              .cpu_limit_s = TEST_LIMIT_S,
                              .idle_limit_s = TEST_LIMIT_S};
    struct outcome outcome = run_program(program, NULL);
    free(path);

    char *problem = NULL;
    if (outcome.how != EXITED || outcome.status != 0) {
        const char *said = *outcome.output ? outcome.output : "it stopped without a word";
        problem = format("the %s cannot run a test kernel that is known to be right (%.*s)", grading->gpu.name,
                         (int)MIN(strcspn(said, "\n"), 200), said);
    }
    free(outcome.output);
    return problem;
}

void choose_device(struct grading *grading)
{
    const struct options *options = grading->options;
    enum device_choice choice = options->device;
    if (choice == ANY_DEVICE && options->marks == REAL_GPU)
        choice = REAL_GPU;
    if (choice == SIMULATOR)
        return;

    grading->gpu = find_gpu();
    grading->uses_gpu = grading->gpu.is_usable;
    grading->is_measured = grading->uses_gpu && (choice == REAL_GPU || options->marks != SIMULATOR);
    if (grading->uses_gpu)
        return;

    if (choice == REAL_GPU)
        withhold_mark(grading, GRADER_ERROR, "A GPU was asked for, but %s. Use --device sim.", grading->gpu.problem);
    else if (grading->gpu.is_present)
        fprintf(stderr, "Using the simulated GPU, since %s.\n", grading->gpu.problem);
}

void give_up_on_gpu(struct grading *grading, const char *problem)
{
    grading->uses_gpu = false;
    if (grading->is_measured)
        withhold_mark(grading, GRADER_ERROR,
                      "There is no mark, because %s. Build the kit on the machine that has the GPU, and check its "
                      "driver with ./grade --doctor. Or use --device sim.",
                      problem);
    else
        fprintf(stderr, "There are no measured times, since %s.\n", problem);
}

void confirm_gpu(struct grading *grading)
{
    char *problem = grading->uses_gpu ? test_gpu(grading) : NULL;
    if (problem)
        give_up_on_gpu(grading, problem);
    free(problem);
}
