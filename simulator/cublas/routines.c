// The BLAS routines. Each checks its arguments, and describes its operands as views for one of three kernels.
#include "stand_in.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

struct call {
    const char *name; // "cublasSgemm"
    cublasHandle_t handle;
    bool is_double;
};

static size_t real_bytes(struct call call)
{
    return call.is_double ? sizeof(double) : sizeof(float);
}

// BLAS numbers a routine's parameters from 1, without the handle, and prints the first that is wrong.
static cublasStatus_t illegal(struct call call, int position, const char *reason)
{
    const char *short_name = call.name + strlen("cublas");
    char routine[16] = "";
    for (size_t i = 0; i < sizeof routine - 1 && short_name[i]; i++)
        routine[i] = (char)toupper(short_name[i]);

    printf(" ** On entry to %-6s parameter number %d had an illegal value\n", routine, position);
    return reject(call.name, CUBLAS_STATUS_INVALID_VALUE, "%s", reason);
}

static cublasStatus_t require(struct call call, int position, bool holds, const char *reason)
{
    return holds ? CUBLAS_STATUS_SUCCESS : illegal(call, position, reason);
}

static cublasStatus_t check_operation(struct call call, int position, cublasOperation_t operation)
{
    return require(call, position, operation == CUBLAS_OP_N || operation == CUBLAS_OP_T || operation == CUBLAS_OP_C,
                   "an operation must be CUBLAS_OP_N, CUBLAS_OP_T or CUBLAS_OP_C.");
}

// `rows` is the length of a column of the matrix as it is stored, and `rows_name` the argument that gives it.
static cublasStatus_t check_leading(struct call call, int position, const char *name, int leading,
                                    const char *rows_name, int rows)
{
    char reason[240];
    snprintf(
        reason, sizeof reason,
        "%s is %d, and must be at least %s, which is %d%s. cuBLAS's matrices are column-major: a leading dimension "
        "is the step from one column to the next.",
        name, leading, rows_name, rows, rows ? "" : ", and at least 1");
    return require(call, position, leading >= rows && leading >= 1, reason);
}

// On a card a wrong pointer is a crash or a fault that comes later. Here it is explained at the call.
static cublasStatus_t check_on_device(struct call call, const char *name, const void *pointer)
{
    struct cudaPointerAttributes attributes;
    if (cudaPointerGetAttributes(&attributes, pointer) != cudaSuccess)
        return CUBLAS_STATUS_EXECUTION_FAILED;
    if (attributes.type != cudaMemoryTypeUnregistered)
        return CUBLAS_STATUS_SUCCESS;
    return reject(call.name, CUBLAS_STATUS_EXECUTION_FAILED,
                  "`%s` does not point to memory that the GPU can reach. cuBLAS copies nothing: give it device memory.",
                  name);
}

static cublasStatus_t check_scalar(struct call call, const char *name, const void *pointer)
{
    if (!pointer)
        return reject(call.name, CUBLAS_STATUS_INVALID_VALUE, "`%s` is a null pointer. Pass a variable's address.",
                      name);
    if (call.handle->pointer_mode == CUBLAS_POINTER_MODE_DEVICE)
        return check_on_device(call, name, pointer);
    if (!is_device_only(pointer))
        return CUBLAS_STATUS_SUCCESS;
    return reject(call.name, CUBLAS_STATUS_EXECUTION_FAILED,
                  "`%s` points to device memory, but the handle's pointer mode is CUBLAS_POINTER_MODE_HOST.", name);
}

static cublasStatus_t read_scalar(struct call call, const char *name, const void *pointer, struct scalar *scalar)
{
    TRY(check_scalar(call, name, pointer));
    if (call.handle->pointer_mode == CUBLAS_POINTER_MODE_DEVICE)
        *scalar = (struct scalar){.on_device = pointer};
    else
        *scalar = (struct scalar){.value = call.is_double ? *(const double *)pointer : *(const float *)pointer};
    return CUBLAS_STATUS_SUCCESS;
}

// An operand whose scalar is 0 is never read, and may be anything. Only the kernel can see a scalar on the device.
static cublasStatus_t check_operand(struct call call, const char *name, const void *pointer, struct scalar scalar)
{
    return scalar.value != 0 ? check_on_device(call, name, pointer) : CUBLAS_STATUS_SUCCESS;
}

static struct view matrix(const void *start, int leading, cublasOperation_t operation)
{
    if (operation == CUBLAS_OP_N)
        return (struct view){.start = start, .row_step = 1, .column_step = leading};
    return (struct view){.start = start, .row_step = leading, .column_step = 1};
}

// With a negative increment, the first element is the last in memory.
static struct view vector(struct call call, const void *start, int count, int increment)
{
    int64_t first = increment < 0 ? (1 - (int64_t)count) * increment : 0;
    return (struct view){.start = (const char *)start + first * (int64_t)real_bytes(call), .row_step = increment};
}

static struct job new_job(struct call call, int rows, int columns)
{
    return (struct job){.stream = call.handle->stream, .is_double = call.is_double, .rows = rows, .columns = columns};
}

// C = alpha op(A) op(B) + beta C, where op may transpose. C is m x n, and op(A) is m x k.
static cublasStatus_t gemm(struct call call, cublasOperation_t transa, cublasOperation_t transb, int m, int n, int k,
                           const void *alpha, const void *a, int lda, const void *b, int ldb, const void *beta, void *c,
                           int ldc)
{
    TRY(check_handle(call.name, call.handle));
    TRY(check_operation(call, 1, transa));
    TRY(check_operation(call, 2, transb));
    TRY(require(call, 3, m >= 0, "m is negative."));
    TRY(require(call, 4, n >= 0, "n is negative."));
    TRY(require(call, 5, k >= 0, "k is negative."));
    TRY(check_leading(call, 8, "lda", lda, transa ? "its k" : "its m", transa ? k : m));
    TRY(check_leading(call, 10, "ldb", ldb, transb ? "its n" : "its k", transb ? n : k));
    TRY(check_leading(call, 13, "ldc", ldc, "its m", m));
    if (!m || !n)
        return CUBLAS_STATUS_SUCCESS;

    struct job job = new_job(call, m, n);
    TRY(read_scalar(call, "alpha", alpha, &job.alpha));
    TRY(read_scalar(call, "beta", beta, &job.beta));
    if (k) {
        TRY(check_operand(call, "A", a, job.alpha));
        TRY(check_operand(call, "B", b, job.alpha));
    }
    TRY(check_on_device(call, "C", c));

    job.depth = k;
    job.a = matrix(a, lda, transa);
    job.b = matrix(b, ldb, transb);
    job.c = matrix(c, ldc, CUBLAS_OP_N);
    launch_product(job);
    return CUBLAS_STATUS_SUCCESS;
}

// y = alpha op(A) x + beta y, where A is m x n. This is a matrix product with one column.
static cublasStatus_t gemv(struct call call, cublasOperation_t trans, int m, int n, const void *alpha, const void *a,
                           int lda, const void *x, int incx, const void *beta, void *y, int incy)
{
    TRY(check_handle(call.name, call.handle));
    TRY(check_operation(call, 1, trans));
    TRY(require(call, 2, m >= 0, "m is negative."));
    TRY(require(call, 3, n >= 0, "n is negative."));
    TRY(check_leading(call, 6, "lda", lda, "its m", m));
    TRY(require(call, 8, incx != 0, "incx is 0."));
    TRY(require(call, 11, incy != 0, "incy is 0."));
    if (!m || !n)
        return CUBLAS_STATUS_SUCCESS;

    struct job job = new_job(call, trans ? n : m, 1);
    TRY(read_scalar(call, "alpha", alpha, &job.alpha));
    TRY(read_scalar(call, "beta", beta, &job.beta));
    TRY(check_operand(call, "A", a, job.alpha));
    TRY(check_operand(call, "x", x, job.alpha));
    TRY(check_on_device(call, "y", y));

    job.depth = trans ? m : n;
    job.a = matrix(a, lda, trans);
    job.b = vector(call, x, job.depth, incx);
    job.c = vector(call, y, job.rows, incy);
    launch_product(job);
    return CUBLAS_STATUS_SUCCESS;
}

// C = alpha op(A) + beta op(B), where C is m x n.
static cublasStatus_t geam(struct call call, cublasOperation_t transa, cublasOperation_t transb, int m, int n,
                           const void *alpha, const void *a, int lda, const void *beta, const void *b, int ldb, void *c,
                           int ldc)
{
    const char *in_place = "C may be A or B only if that one is not transposed, and has C's leading dimension.";
    TRY(check_handle(call.name, call.handle));
    TRY(check_operation(call, 1, transa));
    TRY(check_operation(call, 2, transb));
    TRY(require(call, 3, m >= 0, "m is negative."));
    TRY(require(call, 4, n >= 0, "n is negative."));
    TRY(check_leading(call, 7, "lda", lda, transa ? "its n" : "its m", transa ? n : m));
    TRY(check_leading(call, 10, "ldb", ldb, transb ? "its n" : "its m", transb ? n : m));
    TRY(check_leading(call, 12, "ldc", ldc, "its m", m));
    if (!m || !n)
        return CUBLAS_STATUS_SUCCESS;

    bool overwrites_a = a == c && (transa || lda != ldc);
    bool overwrites_b = b == c && (transb || ldb != ldc);
    if (overwrites_a || overwrites_b)
        return reject(call.name, CUBLAS_STATUS_INVALID_VALUE, "%s", in_place);

    struct job job = new_job(call, m, n);
    TRY(read_scalar(call, "alpha", alpha, &job.alpha));
    TRY(read_scalar(call, "beta", beta, &job.beta));
    TRY(check_operand(call, "A", a, job.alpha));
    TRY(check_operand(call, "B", b, job.beta));
    TRY(check_on_device(call, "C", c));

    job.a = matrix(a, lda, transa);
    job.b = matrix(b, ldb, transb);
    job.c = matrix(c, ldc, CUBLAS_OP_N);
    launch_sum(job);
    return CUBLAS_STATUS_SUCCESS;
}

enum update { AXPY, SCAL, COPY }; // y += alpha x; y = alpha x, where y is x; y = x

// The vector routines take a count of 0 or less as nothing to do.
static cublasStatus_t update(struct call call, enum update kind, int n, const void *alpha, const void *x, int incx,
                             void *y, int incy)
{
    TRY(check_handle(call.name, call.handle));
    if (n <= 0 || (kind == SCAL && incx <= 0))
        return CUBLAS_STATUS_SUCCESS;

    struct job job = new_job(call, n, 1);
    job.alpha.value = 1;
    job.beta.value = kind == AXPY ? 1 : 0;
    if (kind != COPY)
        TRY(read_scalar(call, "alpha", alpha, &job.alpha));
    TRY(check_on_device(call, "x", x));
    TRY(check_on_device(call, "y", y));

    job.a = vector(call, x, n, incx);
    job.b = vector(call, y, n, incy);
    job.c = job.b;
    launch_sum(job);
    return CUBLAS_STATUS_SUCCESS;
}

// A result for the host is waited for. One for the device is not.
static cublasStatus_t reduce(struct call call, enum reduction kind, int n, const void *x, int incx, const void *y,
                             int incy, void *result)
{
    TRY(check_handle(call.name, call.handle));
    TRY(check_scalar(call, "result", result));

    struct job job = new_job(call, n, 1);
    bool is_for_host = call.handle->pointer_mode == CUBLAS_POINTER_MODE_HOST;
    size_t bytes = kind == LARGEST_AT || kind == SMALLEST_AT ? sizeof(int) : real_bytes(call);
    void *place = is_for_host ? call.handle->workspace : result;

    if (n <= 0 || (kind != DOT && incx <= 0)) {
        cudaMemsetAsync(place, 0, bytes, job.stream);
    } else {
        TRY(check_on_device(call, "x", x));
        TRY(check_on_device(call, "y", y));

        job.a = vector(call, x, n, incx);
        job.b = vector(call, y, n, incy);
        launch_reduction(job, kind, place);
    }
    if (!is_for_host)
        return CUBLAS_STATUS_SUCCESS;

    cudaError_t error = cudaMemcpyAsync(result, place, bytes, cudaMemcpyDeviceToHost, job.stream);
    if (!error)
        error = cudaStreamSynchronize(job.stream);
    return error ? CUBLAS_STATUS_EXECUTION_FAILED : CUBLAS_STATUS_SUCCESS;
}

// The same routines for floats and for doubles. cublas_v2.h adds "_v2" to most of these names.
// clang-format off
// NOLINTBEGIN(bugprone-macro-parentheses): `real` is a type
#define ROUTINE(name, real, function, parameters, ...) \
    cublasStatus_t name parameters \
    { \
        return function((struct call){#name, handle, sizeof(real) == sizeof(double)}, __VA_ARGS__); \
    }
#define ROUTINES(S, s, real) \
    ROUTINE(cublas##S##gemm, real, gemm, \
            (cublasHandle_t handle, cublasOperation_t transa, cublasOperation_t transb, int m, int n, int k, \
             const real *alpha, const real *a, int lda, const real *b, int ldb, const real *beta, real *c, int ldc), \
            transa, transb, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc) \
    ROUTINE(cublas##S##gemv, real, gemv, \
            (cublasHandle_t handle, cublasOperation_t trans, int m, int n, const real *alpha, const real *a, int lda, \
             const real *x, int incx, const real *beta, real *y, int incy), \
            trans, m, n, alpha, a, lda, x, incx, beta, y, incy) \
    ROUTINE(cublas##S##geam, real, geam, \
            (cublasHandle_t handle, cublasOperation_t transa, cublasOperation_t transb, int m, int n, \
             const real *alpha, const real *a, int lda, const real *beta, const real *b, int ldb, real *c, int ldc), \
            transa, transb, m, n, alpha, a, lda, beta, b, ldb, c, ldc) \
    ROUTINE(cublas##S##axpy, real, update, \
            (cublasHandle_t handle, int n, const real *alpha, const real *x, int incx, real *y, int incy), \
            AXPY, n, alpha, x, incx, y, incy) \
    ROUTINE(cublas##S##scal, real, update, (cublasHandle_t handle, int n, const real *alpha, real *x, int incx), \
            SCAL, n, alpha, x, incx, x, incx) \
    ROUTINE(cublas##S##copy, real, update, (cublasHandle_t handle, int n, const real *x, int incx, real *y, int incy), \
            COPY, n, NULL, x, incx, y, incy) \
    ROUTINE(cublas##S##dot, real, reduce, \
            (cublasHandle_t handle, int n, const real *x, int incx, const real *y, int incy, real *result), \
            DOT, n, x, incx, y, incy, result) \
    ROUTINE(cublas##S##nrm2, real, reduce, (cublasHandle_t handle, int n, const real *x, int incx, real *result), \
            NORM, n, x, incx, x, incx, result) \
    ROUTINE(cublas##S##asum, real, reduce, (cublasHandle_t handle, int n, const real *x, int incx, real *result), \
            ABSOLUTE_SUM, n, x, incx, x, incx, result) \
    ROUTINE(cublasI##s##amax, real, reduce, (cublasHandle_t handle, int n, const real *x, int incx, int *result), \
            LARGEST_AT, n, x, incx, x, incx, result) \
    ROUTINE(cublasI##s##amin, real, reduce, (cublasHandle_t handle, int n, const real *x, int incx, int *result), \
            SMALLEST_AT, n, x, incx, x, incx, result)
ROUTINES(S, s, float)
ROUTINES(D, d, double)
// NOLINTEND(bugprone-macro-parentheses)
// clang-format on

// Only where it is cublasSgemm or cublasDgemm by another name.
cublasStatus_t cublasGemmEx(cublasHandle_t handle, cublasOperation_t transa, cublasOperation_t transb, int m, int n,
                            int k, const void *alpha, const void *a, cudaDataType a_type, int lda, const void *b,
                            cudaDataType b_type, int ldb, const void *beta, void *c, cudaDataType c_type, int ldc,
                            cublasComputeType_t compute, cublasGemmAlgo_t algorithm)
{
    bool is_double = compute == CUBLAS_COMPUTE_64F || compute == CUBLAS_COMPUTE_64F_PEDANTIC;
    bool is_float = compute == CUBLAS_COMPUTE_32F || compute == CUBLAS_COMPUTE_32F_PEDANTIC;
    cudaDataType type = is_double ? CUDA_R_64F : CUDA_R_32F;
    if (!(is_double || is_float) || a_type != type || b_type != type || c_type != type)
        refuse_cublas("cublasGemmEx in mixed or lower precision");

    struct call call = {.name = __func__, .handle = handle, .is_double = is_double};
    return gemm(call, transa, transb, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc);
}
