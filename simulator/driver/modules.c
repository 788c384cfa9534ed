// Device code, which arrives as pieces of PTX to be linked, and the launches of its kernels.
#include "driver.h"

#define LINKED_MARK "\177linked"
enum { INPUT_PTX = 1, INFO_LOG = 3, ERROR_LOG = 5, WARP_THREADS = 32 };
enum { MAX_THREADS, SHARED_BYTES, CONSTANT_BYTES, LOCAL_BYTES, REGISTERS, PTX_VERSION, BINARY_VERSION };

// The device links as the pieces come, so a link in progress, its result and the loaded module are one thing.
struct module {
    char mark[sizeof LINKED_MARK];
    uint64_t handle;
    char *text;
};

cudaError_t cuLinkCreate_v2(unsigned option_count, const int *options, void **values, struct module **module)
{
    for (unsigned i = 0; i < option_count; i++)
        if ((options[i] == INFO_LOG || options[i] == ERROR_LOG) && values[i])
            *(char *)values[i] = '\0';

    *module = duplicate(&(struct module){.mark = LINKED_MARK}, sizeof **module);
    return cudaSuccess;
}

cudaError_t cuLinkAddData_v2(struct module *module, int kind, const char *text, size_t bytes)
{
    if (kind != INPUT_PTX)
        refuse_call("cuLinkAddData with anything but PTX");

    bytes = strnlen(text, bytes);
    if (bytes > PAYLOAD_LIMIT_BYTES)
        refuse_call("more than 256 MiB of device code");

    struct request request = {
        .command = DO_LOAD_MODULE, .payload_bytes = bytes, .handle = module->handle, .which = PTX_TEXT};
    struct exchange details = {.call = __func__, .payload = text, .is_for_driver = true};
    cudaError_t error = exchange(request, &details);
    if (error)
        return error;

    module->handle = details.values[0];
    append(&module->text, "%.*s", (int)bytes, text);
    return cudaSuccess;
}

cudaError_t cuLinkComplete(struct module *module, void **image, size_t *bytes)
{
    *image = module;
    if (bytes)
        *bytes = sizeof *module;
    return module->handle ? cudaSuccess : cudaErrorInvalidValue;
}

cudaError_t cuModuleLoadData(struct module **module, void *image)
{
    if (strcmp(image, LINKED_MARK) != 0)
        refuse_call("cuModuleLoadData with an image that cuLinkComplete did not make");
    *module = image;
    return cudaSuccess;
}

// Device code stays until the program ends.
cudaError_t cuLinkDestroy(struct module *module)
{
    return cudaSuccess;
}

cudaError_t cuModuleUnload(struct module *module)
{
    return cudaSuccess;
}

// libgomp asks after variables that most programs lack. That is no failure for the device to report.
cudaError_t cuModuleGetGlobal_v2(uint64_t *address, size_t *bytes, const struct module *module, const char *name)
{
    if (!strstr(module->text, name))
        return cudaErrorSymbolNotFound;

    struct request request = {.command = DO_FIND_VARIABLE, .payload_bytes = strlen(name), .handle = module->handle};
    struct exchange details = {.call = __func__, .payload = name, .is_for_driver = true};
    cudaError_t error = exchange(request, &details);
    if (error)
        return error == cudaErrorInvalidSymbol ? cudaErrorSymbolNotFound : error;

    remember_range(details.values[0], details.values[1]);
    if (address)
        *address = details.values[0];
    if (bytes)
        *bytes = details.values[1];
    return cudaSuccess;
}

cudaError_t cuModuleGetFunction(struct kernel **kernel, const struct module *module, const char *name)
{
    if (!strstr(module->text, name))
        return cudaErrorSymbolNotFound;

    *kernel = allocate(sizeof **kernel);
    **kernel = find_kernel(module->handle, name);
    return (*kernel)->handle ? cudaSuccess : cudaErrorSymbolNotFound;
}

cudaError_t cuFuncGetAttribute(int *value, unsigned attribute, const struct kernel *kernel)
{
    if (attribute > BINARY_VERSION)
        refuse_call("that attribute of cuFuncGetAttribute");

    struct request request = {.command = DO_GET_KERNEL_ATTRIBUTES, .handle = kernel->handle};
    struct exchange details = {.call = __func__, .is_for_driver = true};
    cudaError_t error = exchange(request, &details);
    if (error)
        return error;

    const struct cudaFuncAttributes *all = details.answer;
    const size_t values[] = {[MAX_THREADS] = all->maxThreadsPerBlock,
                             [SHARED_BYTES] = all->sharedSizeBytes,
                             [CONSTANT_BYTES] = all->constSizeBytes,
                             [LOCAL_BYTES] = all->localSizeBytes,
                             [REGISTERS] = all->numRegs,
                             [PTX_VERSION] = all->ptxVersion,
                             [BINARY_VERSION] = all->binaryVersion};
    *value = (int)values[attribute];
    free(details.answer);
    return cudaSuccess;
}

// The largest block that keeps the most threads on an SM, and how many of them fill the card.
cudaError_t cuOccupancyMaxPotentialBlockSize(int *blocks, int *threads, const struct kernel *kernel,
                                             size_t (*shared_bytes_for)(int), size_t shared_bytes, int thread_limit)
{
    int largest = 0;
    uint64_t sm_count = 0;
    cudaError_t error = cuFuncGetAttribute(&largest, MAX_THREADS, kernel);
    if (!error)
        error = DRIVE(&sm_count, DO_GET_ATTRIBUTE, .which = cudaDevAttrMultiProcessorCount);
    if (thread_limit > 0)
        largest = MIN(largest, thread_limit);

    *blocks = 0;
    *threads = 0;
    uint64_t most_threads = 0;

    // Try the largest size, and then each multiple of a warp below it.
    for (int size = largest; size > 0 && !error; size = (size - 1) / WARP_THREADS * WARP_THREADS) {
        size_t bytes = shared_bytes_for ? shared_bytes_for(size) : shared_bytes;
        uint64_t blocks_per_sm;
        error = DRIVE(&blocks_per_sm, DO_GET_OCCUPANCY, .handle = kernel->handle, .value = size, .bytes = bytes);
        if (error || blocks_per_sm * size <= most_threads)
            continue;

        most_threads = blocks_per_sm * size;
        *blocks = (int)(blocks_per_sm * sm_count);
        *threads = size;
    }
    return error;
}

cudaError_t cuLaunchKernel(const struct kernel *kernel, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                           unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes,
                           cudaStream_t stream, void **arguments, void **extra)
{
    if (extra)
        refuse_call("cuLaunchKernel with its arguments in one buffer");

    dim3 grid = {.x = grid_x, .y = grid_y, .z = grid_z};
    dim3 block = {.x = block_x, .y = block_y, .z = block_z};
    struct exchange details = {.call = __func__, .is_for_driver = true};
    return launch_kernel(kernel, grid, block, arguments, shared_bytes, stream, details);
}
