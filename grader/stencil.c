// The reference that labs 03 to 05 share.
#include "lab/stencil.h"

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

    char *in_name = format("in%s", suffix);
    char *weights_name = format("weights%s", suffix);
    char *out_name = format("out%s", suffix);
    const float *in = random_floats(trial, in_name, n, 0.5f, 100);
    const float *weights = random_floats(trial, weights_name, WIDTH, 0.5f, 1.5f);
    struct expected out = expect_floats(trial, out_name, outputs, (struct layout){.first_index = RADIUS});
    free(in_name);
    free(weights_name);
    free(out_name);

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
    prepare_stencil(trial, "");
    expect_stencil_work(trial, "run", 1);
    if (parameter(trial, "calls") < 2)
        return;

    prepare_stencil(trial, " on the second call");
    expect_stencil_work(trial, NULL, 2);
}
