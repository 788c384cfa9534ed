// Holds a driver's outputs against what was expected.
#include "grader.h"

enum { KEPT_OUTPUT_BYTES = 1 << 20, RECORD_LIMIT = 256, MOST_VALUES_TRACED = 1 << 16, FEWEST_VALUES_TRACED = 8 };
#define LEAST_DEVICE_SHARE 0.9
#define POISON UINT32_MAX

// Written so that NaN is never close to anything.
static bool is_right(const struct expectation *expected, const void *output, size_t i)
{
    if (expected->ints)
        return ((const int *)output)[i] == expected->ints[i];
    return fabs(((const float *)output)[i] - expected->floats.values[i]) <= expected->floats.tolerances[i];
}

static char *element_name(const struct expectation *expected, size_t i)
{
    size_t columns = expected->layout.columns, index = i + expected->layout.first_index;
    int length = (int)strcspn(expected->name, " ");
    if (expected->count == 1 && !index && !columns)
        return format("%.*s", length, expected->name);
    return columns ? format("%.*s[%zu][%zu]", length, expected->name, index / columns, index % columns)
                   : format("%.*s[%zu]", length, expected->name, index);
}

static char *compare_output(struct records outputs, const struct expectation *expected)
{
    size_t bytes;
    const void *output = find_record(outputs, expected->name, &bytes);
    if (!output || bytes != expected->count * 4)
        return format("the driver sent no output called %s.", expected->name);
    size_t wrong = 0, first = 0, last = 0;
    for (size_t i = 0; i < expected->count; i++) {
        if (is_right(expected, output, i))
            continue;
        if (!wrong++)
            first = i;
        last = i;
    }
    if (!wrong)
        return NULL;
    char *text = element_name(expected, first), *last_name = element_name(expected, last);
    const char *when = expected->name + strcspn(expected->name, " ");
    if (((const uint32_t *)output)[first] == POISON)
        append(&text, " was never written%s.", when);
    else if (expected->ints)
        append(&text, " is %d%s, and should be %d.", ((const int *)output)[first], when, expected->ints[first]);
    else
        append(&text, " is %.8g%s, and should be %.8g.", ((const float *)output)[first], when,
               expected->floats.values[first]);
    if (wrong == expected->count && wrong > 1)
        append(&text, " All %zu elements are wrong.", wrong);
    else if (wrong > 1)
        append(&text, " %zu of %zu elements are wrong, the last being %s.", wrong, expected->count, last_name);
    free(last_name);
    return text;
}

static int ascending(const void *a, const void *b)
{
    uint32_t first = *(const uint32_t *)a;
    uint32_t second = *(const uint32_t *)b;
    return (first > second) - (first < second);
}

// Whether too few of an output's distinct values came from the device. A value that is also an input says nothing.
static bool is_made_on_host(const struct origins *origins, const uint32_t *output, size_t count)
{
    LIST(uint32_t) values = {0};
    size_t step = divide_up(count, MOST_VALUES_TRACED) | 1;
    for (size_t i = 0; i < count; i += step) {
        enum origin origin = origin_of(origins, output[i]);
        if (origin != NOT_SAMPLED && origin != GIVEN)
            PUSH(&values, output[i]);
    }
    if (values.count)
        qsort(values.items, values.count, sizeof *values.items, ascending);

    double distinct = 0;
    double from_device = 0;
    EACH (value, &values) {
        if (value > values.items && value[-1] == *value)
            continue;

        distinct++;
        from_device += origin_of(origins, *value) == FROM_DEVICE;
    }
    CLEAR(&values);
    return distinct >= FEWEST_VALUES_TRACED && from_device < LEAST_DEVICE_SHARE * distinct;
}

void receive_outputs(struct trial *trial, int descriptor)
{
    struct trial_state *state = trial->state;
    struct records outputs = map_records(descriptor);
    for (const struct record_header *header = NULL;
         (header = next_record(outputs, header)) && state->outputs.count < RECORD_LIMIT;) {
        if (header->bytes > KEPT_OUTPUT_BYTES)
            continue;
        PUSH(&state->outputs, {format("%s", header->name), duplicate(header + 1, header->bytes), header->bytes});
        if (starts_with(header->name, TIME_PREFIX) && header->bytes == sizeof(double))
            PUSH(&state->timings, {LAST(&state->outputs)->name + strlen(TIME_PREFIX), *(const double *)(header + 1)});
    }
    state->has_finished = find_record(outputs, FINISHED_RECORD, NULL);
    EACH (expected, &state->expectations)
        if (!trial->mismatch)
            trial->mismatch = compare_output(outputs, expected);
    EACH (expected, &state->expectations) {
        size_t bytes;
        const void *output = find_record(outputs, expected->name, &bytes);
        if (parameter(trial, "checksum"))
            state->checksum = state->checksum * 31 + hash_bytes(output, bytes);

        bool is_traced = state->origins && state->traces_values && !trial->mismatch && !state->made_on_host;
        if (is_traced && is_made_on_host(state->origins, output, expected->count))
            state->made_on_host = format("%s", expected->name);
    }
    state->has_kept_input = state->origins && state->traces_values && share_of_input_sent(state->origins) < 0.5;
    unmap_records(&outputs);
    free(state->origins);
    state->origins = NULL;
    CLEAR(&state->expectations);
    CLEAR(&state->inputs);
    arena_free(&state->arena);
}
