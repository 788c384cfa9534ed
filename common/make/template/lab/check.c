// The grader of labNN.
#include "rubric.h"

static void prepare(struct trial *trial)
{
    long n = parameter(trial, "n");
    const float *in = random_floats(trial, "in", n, 1, 2);
    struct expected out = expect_floats(trial, "out", n, (struct layout){0});
    for (long i = 0; i < n; i++) {
        out.values[i] = (double)in[i] * in[i];
        out.tolerances[i] = sum_tolerance(1, out.values[i]);
    }

    expect_work(trial, (struct work_needed){.region = "square",
                                            .flops = (double)n,
                                            .stored_bytes = (double)n * sizeof(float),
                                            .starts_on_device = true});
}

static const struct lab_case cases[] = {
    {"sizes", "n=1"}, {"sizes", "n=255"}, {"sizes", "n=257"}, {"timed", "n=4194304", .on_gpu = "n=33554432"}};

static const struct check checks[] = {
    {"output", "output is right at {cases} sizes", 10, judge_output,
     .hints = {"Does some thread take the last element?"}},
    {"clean", "no memory errors or races", 5, judge_findings, .needs = "output",
     .hints = {"The last block may have more threads than there are elements left."}},
    {"speed", "reaches {percent} of a copy's rate", 80, judge_speed, "timed", "output clean", .region = "square",
     .yardstick = "copy", .yardstick_words = "a copy of the same bytes", .floor = 0.2, .target = 0.6, .ceiling = 1.5,
     .hints = {"How many SMs does one block keep busy?", "Launch enough blocks to give each element a thread."}},
    LEAKS_CHECK(5, "output"),
};

const struct lab lab = {"TITLE", prepare, LAB_TABLES};
