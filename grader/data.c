// Makes a case's inputs, and stores what is expected of its outputs. A lab's prepare function calls most of these.
// The inputs are random, but they depend only on the seed and the case's parameters, so every run can be repeated.
#include "grader.h"

#include <errno.h>
#include <float.h>

struct trial *prepare_trial(const struct lab *lab, const char *parameters, uint64_t seed)
{
    struct trial *trial = allocate(sizeof *trial);
    *trial = (struct trial){.parameters = parameters, .state = allocate(sizeof *trial->state)};
    trial->state->random = seed ^ hash_bytes(parameters, strlen(parameters));

    PUSH(&trial->state->inputs, {.name = PARAMETERS_RECORD, .data = parameters, .bytes = strlen(parameters) + 1});
    lab->prepare(trial);
    return trial;
}

void send_inputs(const struct trial *trial, int descriptor)
{
    EACH (input, &trial->state->inputs)
        if (!append_record(descriptor, input->name, input->data, input->bytes))
            die("cannot pass on the inputs: %s", strerror(errno));
}

long parameter(const struct trial *trial, const char *name)
{
    const char *value = find_parameter(trial->parameters, name);
    return value ? strtol(value, NULL, 10) : 0;
}

bool is_part(const struct trial *trial, const char *part)
{
    return parameter_is(trial->parameters, "part", part);
}

// SplitMix64.
uint64_t random_bits(struct trial *trial)
{
    uint64_t bits = trial->state->random += 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return bits ^ bits >> 31;
}

static const char *keep_name(struct trial *trial, const char *name)
{
    return arena_keep(&trial->state->arena, format("%s", name));
}

void *new_input(struct trial *trial, const char *name, size_t bytes)
{
    void *data = arena_allocate(&trial->state->arena, bytes);
    PUSH(&trial->state->inputs, {.name = keep_name(trial, name), .data = data, .bytes = bytes});
    return data;
}

float *random_floats(struct trial *trial, const char *name, size_t count, float low, float high)
{
    float *values = new_input(trial, name, count * sizeof *values);
    for (size_t i = 0; i < count; i++) {
        float steps = (float)(random_bits(trial) >> 40); // 24 bits, which a float holds exactly
        values[i] = low + (high - low) * steps * 0x1p-24f;
    }
    return values;
}

int *random_ints(struct trial *trial, const char *name, size_t count, int low, int high)
{
    int *values = new_input(trial, name, count * sizeof *values);
    int64_t choices = (int64_t)high - low + 1;
    for (size_t i = 0; i < count; i++) {
        uint64_t fraction = random_bits(trial) >> 32; // in units of 2^-32
        int64_t offset = (int64_t)((fraction * choices) >> 32);
        values[i] = (int)(low + offset);
    }
    return values;
}

struct expected expect_floats(struct trial *trial, const char *name, size_t count, struct layout layout)
{
    struct arena *arena = &trial->state->arena;
    struct expected expected = {.values = arena_allocate(arena, count * sizeof(double)),
                                .tolerances = arena_allocate(arena, count * sizeof(float))};
    PUSH(&trial->state->expectations,
         {.name = keep_name(trial, name), .count = count, .layout = layout, .floats = expected});
    return expected;
}

int *expect_ints(struct trial *trial, const char *name, size_t count, struct layout layout)
{
    int *values = arena_allocate(&trial->state->arena, count * sizeof *values);
    PUSH(&trial->state->expectations,
         {.name = keep_name(trial, name), .count = count, .layout = layout, .ints = values});
    return values;
}

// Rounding errors mostly cancel, so they grow with the root of the number of terms.
float sum_tolerance(size_t terms, double magnitude)
{
    return (float)(2 * FLT_EPSILON * (2 + sqrt((double)terms)) * magnitude);
}

const void *output_of(const struct trial *trial, const char *name, size_t bytes)
{
    const void *data = NULL;
    EACH (output, &trial->state->outputs)
        if (strcmp(output->name, name) == 0 && output->bytes == bytes)
            data = output->data;
    return data;
}

const char *printed_by(const struct trial *trial)
{
    return trial->state->printed ? trial->state->printed : "";
}
