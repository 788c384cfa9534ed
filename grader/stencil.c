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
    char *names[] = {format("in%s", suffix), format("weights%s", suffix), format("out%s", suffix)};
    const float *in = random_floats(trial, names[0], n, 0.5f, 100),
                *weights = random_floats(trial, names[1], WIDTH, 0.5f, 1.5f);
    struct expected out = expect_floats(trial, names[2], n - 2L * RADIUS, (struct layout){RADIUS});
    for (long i = 0; i < n - 2L * RADIUS; i += PIECE)
        sum_piece(out.values + i, in + i, weights, (int)MIN(PIECE, n - 2L * RADIUS - i));

    float share = sum_tolerance(WIDTH, 1);
    for (long i = 0; i < n - 2L * RADIUS; i++)
        out.tolerances[i] = share * (float)out.values[i];
    for (size_t i = 0; i < COUNT(names); i++)
        free(names[i]);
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
