// The three plain kernels behind the stand-in for cuBLAS. They give cuBLAS's results, and say nothing of its speed.
#pragma once
#include <cuda_runtime_api.h>
#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

// Element (row, column) is at start[row * row_step + column * column_step]. That covers a column-major matrix, its
// transpose, and a vector with any increment.
struct view {
    const void *start;
    int64_t row_step;
    int64_t column_step;
};

// Alpha or beta: in device memory if `on_device` is set, and otherwise `value`.
struct scalar {
    const void *on_device;
    double value;
};

// `c` is rows x columns, in floats or doubles. An operand whose scalar is 0 is not read.
struct job {
    cudaStream_t stream;
    bool is_double;
    int rows, columns, depth;
    struct scalar alpha, beta;
    struct view a, b, c;
};

enum reduction { DOT, NORM, ABSOLUTE_SUM, LARGEST_AT, SMALLEST_AT };

void launch_product(struct job job); // c = alpha a b + beta c, where a is rows x depth
void launch_sum(struct job job);     // c = alpha a + beta b
// Reduces the `rows` elements of a, and of b for DOT, into *result: an int that counts from 1, or else a real.
void launch_reduction(struct job job, enum reduction reduction, void *result);

#ifdef __cplusplus
}
#endif
