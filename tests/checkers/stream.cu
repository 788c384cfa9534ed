// Work in streams, and what the host does meanwhile.
#include "scenario.h"

enum { N = 4096, BYTES = N * sizeof(int) };

static cudaStream_t first, second;
static int *pinned;

__global__ void fill(int *array, int value) { array[threadIdx.x] = value + threadIdx.x; }
__global__ void add_next(const int *in, int *out) { out[threadIdx.x] = in[threadIdx.x] + in[threadIdx.x + 1]; }
__global__ void count(int *total) { atomicAdd(total, 1); }
__global__ void speak(void) { printf("hello\n"); } // lost_printf stream: is lost

static void start(unsigned flags = 0)
{
    cudaStreamCreateWithFlags(&first, flags);
    cudaStreamCreateWithFlags(&second, flags);
    cudaMallocHost(&pinned, BYTES);
    for (int i = 0; i < N; i++) pinned[i] = 1000 * i + 1;
}

static void finish(void)
{
    cudaDeviceSynchronize();
    cudaFreeHost(pinned);
}

SCENARIO(lost_printf) { speak<<<1, 1>>>(); }

SCENARIO(source_changed_early)
{
    start();
    cudaMemcpyAsync(zeros(N), pinned, BYTES, cudaMemcpyHostToDevice, first);
    assert(pinned[5] == 5001);
    pinned[2000] = 0; // source_changed_early stream: may still be reading
    finish();
}

SCENARIO(stale_without_wait)
{
    start();
    cudaMemcpyAsync(pinned, zeros(N), BYTES, cudaMemcpyDeviceToHost, first);
    cudaStreamSynchronize(second);
    assert(pinned[1] == 1001); // stale_without_wait stream: may still be writing
    finish();
}

SCENARIO(other_part_of_a_page)
{
    start();
    cudaMemcpyAsync(pinned, zeros(N), 40, cudaMemcpyDeviceToHost, first);
    for (int i = 10; i < N; i++) pinned[i] = i;
    cudaStreamSynchronize(first);
    assert(pinned[9] == 0 && pinned[10] == 10);
    finish();
}

SCENARIO(pageable_is_staged)
{
    start();
    int host[1] = {5}, *array = zeros(1);
    cudaMemcpyAsync(array, host, sizeof host, cudaMemcpyHostToDevice, first);
    host[0] = 6;
    assert(fetch(array) == 5);
    finish();
}

SCENARIO(managed_read_early)
{
    int *managed;
    cudaMallocManaged(&managed, BYTES);
    fill<<<1, 32>>>(managed, 1);
    managed[100] = 3;
    assert(managed[3] != 4); // managed_read_early stream: fill in the default stream
    cudaDeviceSynchronize();
    assert(managed[3] == 4 && managed[100] == 3);
    cudaFree(managed);
}

SCENARIO(non_blocking_stream)
{
    start(cudaStreamNonBlocking);
    int *array = zeros(N), *out = zeros(N);
    fill<<<1, 64>>>(array, 1);
    add_next<<<1, 32, 0, first>>>(array, out); // non_blocking_stream stream: fill in the default stream
    finish();
}

SCENARIO(default_stream_orders)
{
    start();
    int *array = zeros(N), *out = zeros(N);
    fill<<<1, 64, 0, first>>>(array, 1);
    add_next<<<1, 32>>>(array, out);
    fill<<<1, 64, 0, second>>>(array, 2);
    assert(fetch(out) == 3);
    finish();
}

SCENARIO(overwritten_too_soon)
{
    start();
    int *array = zeros(N), *out = zeros(N);
    add_next<<<1, 32, 0, first>>>(array, out);
    cudaStreamSynchronize(second);
    cudaMemcpyAsync(array, pinned, BYTES, cudaMemcpyHostToDevice, second); // overwritten_too_soon stream: add_next in stream 1
    finish();
}

static void chunks(int halo)
{
    start();
    int *array = zeros(N), *out = zeros(N);
    for (int chunk = 0; chunk < 2; chunk++) {
        cudaStream_t stream = chunk ? second : first;
        cudaMemcpyAsync(array + 32 * chunk, pinned + 32 * chunk, (32 + halo) * sizeof(int), cudaMemcpyHostToDevice, stream); // missing_halo stream: byte 128
        add_next<<<1, 32, 0, stream>>>(array + 32 * chunk, out + 32 * chunk);
    }
    finish();
}

SCENARIO(halo_copied_twice) { chunks(1); }
SCENARIO(missing_halo) { chunks(0); }

SCENARIO(atomics_from_two_streams)
{
    start();
    int *total = zeros(1);
    count<<<1, 32, 0, first>>>(total);
    count<<<1, 32, 0, second>>>(total);
    assert(fetch(total) == 64);
    finish();
}

SCENARIO(events_and_queries)
{
    start();
    cudaEvent_t done;
    cudaEventCreate(&done);
    int *array = zeros(N);
    fill<<<1, 64, 0, first>>>(array, 7);
    cudaEventRecord(done, first);
    cudaStreamWaitEvent(second, done);
    cudaMemcpyAsync(pinned, array, BYTES, cudaMemcpyDeviceToHost, second);
    cudaLaunchHostFunc(second, [](void *) { pinned[0] += pinned[1]; }, NULL);
    assert(cudaStreamQuery(second) == cudaErrorNotReady && cudaGetLastError() == cudaSuccess);
    assert(cudaStreamQuery(second) == cudaSuccess && cudaEventQuery(done) == cudaSuccess && pinned[0] == 15);
    finish();
}

SCENARIO(long_queue)
{
    start();
    int *total = zeros(1);
    for (int i = 0; i < 3000; i++) count<<<1, 1, 0, i % 2 ? first : second>>>(total);
    assert(fetch(total) == 3000);
    finish();
}
