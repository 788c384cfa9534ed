// For labs whose test harness can call the student's code twice, with new data. That finds code which works only once.
// The inputs and outputs of the second call have SECOND_CALL after their names, and messages show it.
#pragma once
#include "rubric.h"

#define FIRST_CALL ""
#define SECOND_CALL " on the second call"

int call_count(const struct trial *trial); // 2 if the case says calls=2 or more, and otherwise 1

// The name of an input or output in `call`, which is FIRST_CALL or SECOND_CALL. The name lasts until the outputs have
// been compared.
const char *name_in_call(struct trial *trial, const char *name, const char *call);
