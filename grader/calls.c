// Counts the calls that a case makes to the student's code, and names the data of each call.
#include "calls.h"

#include "grader.h"

int call_count(const struct trial *trial)
{
    return parameter(trial, "calls") > 1 ? 2 : 1;
}

const char *name_in_call(struct trial *trial, const char *name, const char *call)
{
    return arena_keep(&trial->state->arena, format("%s%s", name, call));
}
