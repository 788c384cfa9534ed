// The reference that labs 03 to 05 share.
#include "lab/stencil.h"

#include "calls.h"
#include "exec/lanes.h"
#include "rubric.h"

enum { PIECE = 512 };

// Works on many outputs at once, so that the compiler can use vector instructions.
VECTORISED static void sum_piece(double *restrict out, const float *in, const float *weights, int count)
{
    double inputs[PIECE + WIDTH];
    for (int i = 0; i < count + WIDTH - 1; i++)
        inputs[i] = in[i];

    for (int i = 0; i < count; i++) {
        double sum = 0;
#pragma GCC unroll 32
        for (int j = 0; j < WIDTH; j++)
            sum += weights[j] * inputs[i + j];
        out[i] = sum / WIDTH;
    }
}

void prepare_stencil(struct trial *trial, const char *suffix)
{
    long n = parameter(trial, "n");
    if (n < WIDTH)
        die("n must be at least %d.", WIDTH);
    long outputs = n - 2L * RADIUS;

    const float *in = random_floats(trial, name_in_call(trial, "in", suffix), n, 0.5f, 100);
    const float *weights = random_floats(trial, name_in_call(trial, "weights", suffix), WIDTH, 0.5f, 1.5f);
    struct layout layout = {.first_index = RADIUS};
    struct expected out = expect_floats(trial, name_in_call(trial, "out", suffix), outputs, layout);

    for (long i = 0; i < outputs; i += PIECE)
        sum_piece(out.values + i, in + i, weights, (int)MIN(PIECE, outputs - i));

    // Every term is positive, so an output is also the sum of its terms' absolute values.
    float share = sum_tolerance(WIDTH, 1);
    for (long i = 0; i < outputs; i++)
        out.tolerances[i] = share * (float)out.values[i];
}

void expect_stencil_work(struct trial *trial, const char *region, int calls)
{
    double outputs = calls * ((double)parameter(trial, "n") - 2 * RADIUS);
    expect_work(trial, (struct work_needed){
                           .region = region, .flops = outputs * WIDTH, .stored_bytes = outputs * sizeof(float)});
}

void prepare_stencil_calls(struct trial *trial)
{
    prepare_stencil(trial, FIRST_CALL);
    expect_stencil_work(trial, "run", 1);
    if (call_count(trial) == 1)
        return;

    prepare_stencil(trial, SECOND_CALL);
    expect_stencil_work(trial, NULL, 2);
}
