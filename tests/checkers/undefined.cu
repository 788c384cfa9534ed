// What PTX leaves undefined, the limit on the stack, and undefined values that do no harm.
#include "scenario.h"

#include <cuda/atomic>

__device__ __noinline__ void bump(int *counter) { atomicAdd(counter, 1); } // atomic_on_local memory: Atomics work only

__global__ void count_locally(int *out)
{
    int own = 0;
    bump(out);
    bump(&own);
    out[1] = own;
}

__global__ void lend_local(int *out, int borrower)
{
    __shared__ int *volatile lent;
    int own = threadIdx.x;
    if (threadIdx.x == 0) lent = &own;
    __syncthreads();
    if (threadIdx.x == borrower) *out = *lent; // foreign_local memory: another thread's local variable
    __syncthreads();
}

__device__ __noinline__ int descend(int depth, int pick)
{
    volatile int notes[32];
    for (int i = 0; i < 32; i++) notes[i] = 1;
    if (depth == 0) return 0;
    return descend(depth - 1, pick) + notes[pick]; // default_stack memory: overflowed its stack of 1024 bytes
}

__global__ void dig(int depth, int *out) { *out = descend(depth, threadIdx.x); }

SCENARIO(atomic_on_local) { count_locally<<<1, 1>>>(zeros(2)); }
SCENARIO(foreign_local) { lend_local<<<1, 64>>>(zeros(1), 33); }
SCENARIO(own_local) { lend_local<<<1, 64>>>(zeros(1), 0); }
SCENARIO(default_stack) { dig<<<1, 1>>>(20, zeros(1)); }

SCENARIO(raised_stack)
{
    int *out = zeros(1);
    CUDA_CHECK(cudaDeviceSetLimit(cudaLimitStackSize, 128 << 10));
    dig<<<1, 1>>>(600, out);
    assert(fetch(out) == 600);
}

__device__ __noinline__ int scan(int value)
{
    for (int step = 1; step < 32; step *= 2) {
        int below = __shfl_up_sync(~0u, value, step);
        value += threadIdx.x >= step ? below : 0;
    }
    return value;
}

// Only the first four totals are written, and the first `used` sums are read.
__global__ void scan_totals(int *out, int used)
{
    __shared__ int totals[32];
    if (threadIdx.x < 4) totals[threadIdx.x] = 1;
    totals[threadIdx.x] = scan(totals[threadIdx.x]); // through_shared_memory init: which nothing has written
    __syncthreads();
    out[threadIdx.x] = totals[threadIdx.x % used];
}

// The tile has a halo from memory that nothing has written.
__global__ void load_halo(const int *in, int *out, int shift)
{
    __shared__ int tile[64];
    tile[threadIdx.x] = in[threadIdx.x]; // halo_is_used init: cudaMalloc does not clear
    __syncthreads();
    if (threadIdx.x < 32) out[threadIdx.x] = tile[threadIdx.x + shift];
}

static int *half_written(void)
{
    cudaMalloc(&arrays[array_count], 64 * sizeof(int));
    cudaMemset(arrays[array_count], 0, 32 * sizeof(int));
    return (int *)arrays[array_count++];
}

SCENARIO(unused_sums) { scan_totals<<<1, 32>>>(zeros(32), 4); }
SCENARIO(through_shared_memory) { scan_totals<<<1, 32>>>(zeros(32), 5); }
SCENARIO(halo_is_unused) { load_halo<<<1, 64>>>(half_written(), zeros(32), 0); }
SCENARIO(halo_is_used) { load_halo<<<1, 64>>>(half_written(), zeros(32), 1); }

// The toolkit updates the whole word, which holds other threads' bytes and goes past the end of the array.
__global__ void update_bytes(unsigned char *bytes)
{
    if (threadIdx.x == 32) bytes[4] = 9;
    if (threadIdx.x < 32) cuda::atomic_ref<unsigned char, cuda::thread_scope_device>(bytes[5]).fetch_add(1);
}

SCENARIO(widened_atomic)
{
    unsigned char *bytes = zeros<unsigned char>(6);
    update_bytes<<<1, 33>>>(bytes);
    assert(fetch(bytes + 4) == 9 && fetch(bytes + 5) == 32);
}
