// Handles and their settings, statuses, and the helpers that copy vectors and matrices.
#include "runtime/libraries.h"
#include "stand_in.h"

#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

static struct cublasContext *alive;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

_Noreturn void refuse_cublas(const char *what)
{
    char text[200];
    snprintf(text, sizeof text, "%s, which its stand-in for cuBLAS lacks", what);
    simgpu_refuse(text);
}

cublasStatus_t reject(const char *call, cublasStatus_t status, const char *form, ...)
{
    char reason[400];
    va_list arguments;
    va_start(arguments, form);
    vsnprintf(reason, sizeof reason, form, arguments);
    va_end(arguments);

    simgpu_note_failure(call, (int)status, reason);
    return status;
}

// The link that points to a handle, or the one at the end of the list.
static struct cublasContext **link_to(cublasHandle_t handle)
{
    struct cublasContext **link = &alive;
    while (*link && *link != handle)
        link = &(*link)->next;
    return link;
}

cublasStatus_t check_handle(const char *call, cublasHandle_t handle)
{
    pthread_mutex_lock(&lock);
    bool is_alive = *link_to(handle);
    pthread_mutex_unlock(&lock);

    if (is_alive)
        return CUBLAS_STATUS_SUCCESS;
    return reject(call, CUBLAS_STATUS_NOT_INITIALIZED,
                  "the handle did not come from cublasCreate, or has been destroyed.");
}

bool is_device_only(const void *pointer)
{
    struct cudaPointerAttributes attributes;
    return cudaPointerGetAttributes(&attributes, pointer) == cudaSuccess && attributes.type == cudaMemoryTypeDevice;
}

static cublasStatus_t need_pointer(const char *call, const void *pointer)
{
    if (pointer)
        return CUBLAS_STATUS_SUCCESS;
    return reject(call, CUBLAS_STATUS_INVALID_VALUE, "the place for its answer is a null pointer.");
}

// As NVIDIA's does, a handle holds device memory, so one that is never destroyed is a leak.
cublasStatus_t cublasCreate(cublasHandle_t *handle)
{
    static bool has_explained;
    TRY(need_pointer("cublasCreate", handle));

    struct cublasContext *context = calloc(1, sizeof *context);
    if (!context)
        return CUBLAS_STATUS_ALLOC_FAILED;

    context->workspace = simgpu_allocate_for("cublasCreate", sizeof(double));
    if (!context->workspace) {
        free(context);
        return CUBLAS_STATUS_ALLOC_FAILED;
    }

    pthread_mutex_lock(&lock);
    if (!has_explained)
        fputs("cuBLAS is a stand-in here, made of plain kernels. Its times are not cuBLAS's.\n", stderr);
    has_explained = true;

    context->next = alive;
    alive = context;
    *handle = context;
    pthread_mutex_unlock(&lock);
    return CUBLAS_STATUS_SUCCESS;
}

// The context is not freed, so that no later handle has its address and a use of the old one is caught.
cublasStatus_t cublasDestroy(cublasHandle_t handle)
{
    TRY(check_handle("cublasDestroy", handle));
    pthread_mutex_lock(&lock);
    *link_to(handle) = handle->next;
    pthread_mutex_unlock(&lock);

    cudaDeviceSynchronize();
    cudaFree(handle->workspace);
    return CUBLAS_STATUS_SUCCESS;
}

#define GETTER(name, type, value)                                                                                      \
    cublasStatus_t name(cublasHandle_t handle, __typeof__(type) *answer)                                               \
    {                                                                                                                  \
        TRY(check_handle(#name, handle));                                                                              \
        TRY(need_pointer(#name, answer));                                                                              \
        *answer = (value);                                                                                             \
        return CUBLAS_STATUS_SUCCESS;                                                                                  \
    }
GETTER(cublasGetStream, cudaStream_t, handle->stream)
GETTER(cublasGetPointerMode, cublasPointerMode_t, handle->pointer_mode)
GETTER(cublasGetMathMode, cublasMath_t, handle->math_mode)

// This one needs no handle.
cublasStatus_t cublasGetVersion(cublasHandle_t handle, int *version)
{
    TRY(need_pointer("cublasGetVersion", version));
    *version = CUBLAS_VERSION;
    return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasSetStream(cublasHandle_t handle, cudaStream_t stream)
{
    TRY(check_handle("cublasSetStream", handle));
    handle->stream = stream;
    return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasSetPointerMode(cublasHandle_t handle, cublasPointerMode_t mode)
{
    TRY(check_handle("cublasSetPointerMode", handle));
    if (mode != CUBLAS_POINTER_MODE_HOST && mode != CUBLAS_POINTER_MODE_DEVICE)
        return reject("cublasSetPointerMode", CUBLAS_STATUS_INVALID_VALUE, "%d is no pointer mode.", mode);

    handle->pointer_mode = mode;
    return CUBLAS_STATUS_SUCCESS;
}

// The other modes allow lower precision. The stand-in would pass a program that fails on a card, so it refuses them.
cublasStatus_t cublasSetMathMode(cublasHandle_t handle, cublasMath_t mode)
{
    TRY(check_handle("cublasSetMathMode", handle));
    cublasMath_t plain = mode & ~CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION;
    if (plain != CUBLAS_DEFAULT_MATH && plain != CUBLAS_PEDANTIC_MATH)
        refuse_cublas("a math mode for tensor cores");

    handle->math_mode = mode;
    return CUBLAS_STATUS_SUCCESS;
}

#define STATUS(name, words)                                                                                            \
    {                                                                                                                  \
        CUBLAS_STATUS_##name, "CUBLAS_STATUS_" #name, words                                                            \
    }
static const struct status_text {
    cublasStatus_t status;
    const char *name;
    const char *words;
} status_texts[] = {
    STATUS(SUCCESS, "success"),
    STATUS(NOT_INITIALIZED, "the library was not initialized"),
    STATUS(ALLOC_FAILED, "the resource allocation failed"),
    STATUS(INVALID_VALUE, "an unsupported value or parameter was passed to the function"),
    STATUS(ARCH_MISMATCH, "the function requires an architectural feature absent from the device"),
    STATUS(MAPPING_ERROR, "an access to GPU memory space failed"),
    STATUS(EXECUTION_FAILED, "the function failed to launch on the GPU"),
    STATUS(INTERNAL_ERROR, "an internal operation failed"),
    STATUS(NOT_SUPPORTED, "the requested functionality is not supported"),
    STATUS(LICENSE_ERROR, "the license check failed"),
};

static struct status_text text_of(cublasStatus_t status)
{
    for (size_t i = 0; i < sizeof status_texts / sizeof *status_texts; i++)
        if (status_texts[i].status == status)
            return status_texts[i];
    return (struct status_text){.status = status, .name = "unrecognized status", .words = "unrecognized status"};
}

const char *cublasGetStatusName(cublasStatus_t status)
{
    return text_of(status).name;
}

const char *cublasGetStatusString(cublasStatus_t status)
{
    return text_of(status).words;
}

// A vector is copied as a matrix of one row. `stream` is NULL for a copy that waits.
static cublasStatus_t copy_matrix(const char *call, int rows, int columns, int element_bytes, const void *from,
                                  int from_step, void *to, int to_step, enum cudaMemcpyKind kind,
                                  const cudaStream_t *stream)
{
    if (rows < 0 || columns < 0 || element_bytes <= 0 || from_step <= 0 || to_step <= 0)
        return reject(
            call, CUBLAS_STATUS_INVALID_VALUE,
            "a count is negative, or the element's size, an increment or a leading dimension is not positive.");
    if (!rows || !columns)
        return CUBLAS_STATUS_SUCCESS;

    // Matrices are column-major, so each column is one row of the two-dimensional copy.
    size_t size = element_bytes;
    size_t width = rows * size;
    size_t height = columns;
    size_t to_pitch = to_step * size;
    size_t from_pitch = from_step * size;

    bool is_contiguous = height == 1 || (from_step == rows && to_step == rows);
    if (is_contiguous) {
        width *= height;
        height = 1;
        to_pitch = width;
        from_pitch = width;
    }

    cudaError_t error = stream ? cudaMemcpy2DAsync(to, to_pitch, from, from_pitch, width, height, kind, *stream)
                               : cudaMemcpy2D(to, to_pitch, from, from_pitch, width, height, kind);
    return error ? CUBLAS_STATUS_MAPPING_ERROR : CUBLAS_STATUS_SUCCESS;
}

#define COPIES(Verb, kind)                                                                                             \
    cublasStatus_t cublas##Verb##Vector(int n, int size, const void *x, int incx, void *y, int incy)                   \
    {                                                                                                                  \
        return copy_matrix(__func__, 1, n, size, x, incx, y, incy, kind, NULL);                                        \
    }                                                                                                                  \
    cublasStatus_t cublas##Verb##VectorAsync(int n, int size, const void *x, int incx, void *y, int incy,              \
                                             cudaStream_t stream)                                                      \
    {                                                                                                                  \
        return copy_matrix(__func__, 1, n, size, x, incx, y, incy, kind, &stream);                                     \
    }                                                                                                                  \
    cublasStatus_t cublas##Verb##Matrix(int rows, int columns, int size, const void *a, int lda, void *b, int ldb)     \
    {                                                                                                                  \
        return copy_matrix(__func__, rows, columns, size, a, lda, b, ldb, kind, NULL);                                 \
    }                                                                                                                  \
    cublasStatus_t cublas##Verb##MatrixAsync(int rows, int columns, int size, const void *a, int lda, void *b,         \
                                             int ldb, cudaStream_t stream)                                             \
    {                                                                                                                  \
        return copy_matrix(__func__, rows, columns, size, a, lda, b, ldb, kind, &stream);                              \
    }
COPIES(Set, cudaMemcpyHostToDevice)
COPIES(Get, cudaMemcpyDeviceToHost)
