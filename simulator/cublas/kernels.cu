// The kernels are named so that no profile can be taken for one of cuBLAS. Sums are in the precision of the data, as
// cuBLAS's are, but in another order.
#include "kernels.h"

enum { THREADS = 128, LANES = 32 };

template <typename real> static __device__ real &at(struct view view, int64_t row, int64_t column)
{
    return ((real *)view.start)[row * view.row_step + column * view.column_step];
}

template <typename real> static __device__ real value_of(struct scalar scalar)
{
    return scalar.on_device ? *(const real *)scalar.on_device : (real)scalar.value;
}

// A thread for each element of c, down the columns. Returns whether this thread has one.
static __device__ bool find_element(const struct job &job, int64_t *row, int64_t *column)
{
    int64_t index = (int64_t)blockIdx.x * THREADS + threadIdx.x;
    *row = index % job.rows;
    *column = index / job.rows;
    return *column < job.columns;
}

template <typename real> __global__ void stand_in_for_cublas_product(struct job job)
{
    int64_t row, column;
    if (!find_element(job, &row, &column))
        return;
    real alpha = value_of<real>(job.alpha), beta = value_of<real>(job.beta), sum = 0;
    if (alpha != 0)
        for (int i = 0; i < job.depth; i++)
            sum += at<real>(job.a, row, i) * at<real>(job.b, i, column);
    real &c = at<real>(job.c, row, column);
    c = beta == 0 ? alpha * sum : alpha * sum + beta * c;
}

template <typename real> __global__ void stand_in_for_cublas_sum(struct job job)
{
    int64_t row, column;
    if (!find_element(job, &row, &column))
        return;
    real alpha = value_of<real>(job.alpha), beta = value_of<real>(job.beta);
    real sum = beta == 0 ? 0 : beta * at<real>(job.b, row, column);
    at<real>(job.c, row, column) = alpha == 0 ? sum : alpha * at<real>(job.a, row, column) + sum;
}

template <typename real> static __device__ real warp_sum(real value)
{
    for (int distance = LANES / 2; distance; distance /= 2)
        value += __shfl_xor_sync(~0u, value, distance);
    return value;
}

// The first index of the largest magnitude, or with a negative `sign` of the smallest.
template <typename real> static __device__ int find_extreme(const struct job &job, real sign)
{
    int best = 0;
    real most = sign * fabs(at<real>(job.a, 0, 0));
    for (int64_t i = threadIdx.x; i < job.rows; i += LANES) {
        real size = sign * fabs(at<real>(job.a, i, 0));
        if (size > most)
            most = size, best = (int)i;
    }
    for (int distance = LANES / 2; distance; distance /= 2) {
        real size = __shfl_xor_sync(~0u, most, distance);
        int index = __shfl_xor_sync(~0u, best, distance);
        if (size > most || (size == most && index < best))
            most = size, best = index;
    }
    return best;
}

// One warp. Each lane's sum is compensated (Kahan), so that a long one is as accurate as a tree of partial sums.
template <typename real>
__global__ void stand_in_for_cublas_reduction(struct job job, enum reduction reduction, void *result)
{
    if (reduction == LARGEST_AT || reduction == SMALLEST_AT) {
        int best = find_extreme<real>(job, reduction == LARGEST_AT ? 1 : -1);
        if (threadIdx.x == 0)
            *(int *)result = best + 1;
        return;
    }
    // A norm is scaled by the largest element, so that the squares neither overflow nor vanish.
    real scale = reduction == NORM ? fabs(at<real>(job.a, find_extreme<real>(job, 1), 0)) : 1, sum = 0, lost = 0;
    if (scale == 0 || !isfinite(scale))
        scale = 1;
    for (int64_t i = threadIdx.x; i < job.rows; i += LANES) {
        real a = at<real>(job.a, i, 0);
        real term = reduction == DOT    ? a * at<real>(job.b, i, 0)
                    : reduction == NORM ? (a / scale) * (a / scale)
                                        : fabs(a);
        real next = sum + (term - lost);
        lost = isfinite(next) ? (next - sum) - (term - lost) : 0;
        sum = next;
    }
    sum = warp_sum(sum);
    if (threadIdx.x == 0)
        *(real *)result = reduction == NORM ? scale * sqrt(sum) : sum;
}

static void launch(void (*kernel)(struct job), struct job job)
{
    int64_t elements = (int64_t)job.rows * job.columns;
    if (elements)
        kernel<<<(unsigned)((elements + THREADS - 1) / THREADS), THREADS, 0, job.stream>>>(job);
}

void launch_product(struct job job)
{
    launch(job.is_double ? stand_in_for_cublas_product<double> : stand_in_for_cublas_product<float>, job);
}

void launch_sum(struct job job)
{
    launch(job.is_double ? stand_in_for_cublas_sum<double> : stand_in_for_cublas_sum<float>, job);
}

void launch_reduction(struct job job, enum reduction reduction, void *result)
{
    (job.is_double ? stand_in_for_cublas_reduction<double>
                   : stand_in_for_cublas_reduction<float>)<<<1, LANES, 0, job.stream>>>(job, reduction, result);
}
