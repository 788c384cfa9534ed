// What the kernels and the grader share.
#pragma once

enum { STEPS = 64 }; // of each path. A macro of this name would break CUB and Thrust

enum kind { SINE, COSINE };
