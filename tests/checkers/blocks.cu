// Blocks that work together, and barriers for part of a block.
#include "scenario.h"

#include <cooperative_groups.h>
#include <cuda/atomic>

namespace cg = cooperative_groups;

template <bool has_fence> __global__ void last_block(volatile int *partial, unsigned *finished, int *total)
{
    __shared__ bool is_last;
    if (threadIdx.x == 0) {
        partial[blockIdx.x] = blockIdx.x + 1;
        if (has_fence) __threadfence();
        is_last = atomicInc(finished, gridDim.x) == gridDim.x - 1;
    }
    __syncthreads();
    if (is_last && threadIdx.x < gridDim.x) atomicAdd(total, partial[threadIdx.x]); // volatile_without_fence race: __threadfence()
}

template <bool has_fence> __global__ void read_total_last(int *total, unsigned *finished, int *out)
{
    atomicAdd(total, 1);
    if (has_fence) __threadfence();
    if (atomicInc(finished, gridDim.x) == gridDim.x - 1) *out = *total; // atomic_data_without_fence race: __threadfence()
}

__global__ void add_volatile(volatile int *total) { *total += blockIdx.x; } // volatile_update race: volatile does not make an update atomic

__global__ void raise_volatile(volatile int *best)
{
    int own = blockIdx.x * 7 % 5 + 1;
    if (own > *best) *best = own; // volatile_maximum race: volatile does not make an update atomic
}

__global__ void add_for_block(int *total) { atomicAdd_block(total, 1); } // block_atomic_across_blocks race: ends in _block

// Block 0 releases `released`, and the other block waits on `awaited`.
template <bool is_block_fence> __global__ void hand_over(int *data, volatile int *released, volatile int *awaited)
{
    if (blockIdx.x == 0) {
        if (awaited != released) *awaited = 1;
        *data = 5;
        is_block_fence ? __threadfence_block() : __threadfence();
        *released = 1;
    } else {
        while (!*awaited) continue;
        __threadfence();
        data[1] = *data; // fence_for_one_block race: __threadfence() // other_flag race: Blocks run in any order
    }
}

// Each block waits for the one before, and reads the first block's data, which it knows of only through the others.
__global__ void chain(int *data, volatile int *flags)
{
    int block = blockIdx.x;
    if (threadIdx.x == 0 && block > 0)
        while (!flags[block - 1]) continue;
    __syncthreads();

    if (threadIdx.x == 63) data[block] = block ? data[block - 1] + data[0] : 1;
    __syncthreads();
    if (threadIdx.x == 0) {
        __threadfence();
        flags[block] = 1;
    }
}

__global__ void chain_of_atomics(int *data, int *flags)
{
    int block = blockIdx.x;
    if (block > 0)
        while (!cuda::atomic_ref<int, cuda::thread_scope_device>(flags[block - 1]).load(cuda::memory_order_acquire)) continue;
    data[block] = block ? data[block - 1] + 1 : 1;
    cuda::atomic_ref<int, cuda::thread_scope_device>(flags[block]).store(1, cuda::memory_order_release);
}

__global__ void wait_for_value(volatile int *cell, int *out)
{
    if (blockIdx.x == 0) *cell = 42;
    while (*cell == 0) continue;
    out[blockIdx.x] = *cell;
}

__global__ void stop_when_found(volatile int *found, int *out)
{
    if (*found) return;
    if (blockIdx.x == 3) *found = 1;
    out[blockIdx.x] = 1;
}

__global__ void wait_for_all(int *count)
{
    atomicAdd(count, 1);
    while (atomicAdd(count, 0) < gridDim.x) continue; // all_blocks_fit note: waits here for a later block // too_many_to_wait hang: deadlock
}

// Floyd and Warshall's step k, in place. Row and column k are read by everyone, and stored unchanged.
__global__ void shorten(int *paths, int k)
{
    int i = blockIdx.x, j = threadIdx.x;
    int *path = &paths[i * 32 + j];
    *path = min(*path, paths[i * 32 + k] + paths[k * 32 + j]);
}

SCENARIO(volatile_without_fence) { last_block<false><<<8, 32>>>(zeros(8), zeros<unsigned>(1), zeros(1)); }
SCENARIO(volatile_with_fence) { last_block<true><<<8, 32>>>(zeros(8), zeros<unsigned>(1), zeros(1)); }
SCENARIO(atomic_data_without_fence) { read_total_last<false><<<8, 1>>>(zeros(1), zeros<unsigned>(1), zeros(1)); }
SCENARIO(atomic_data_with_fence) { read_total_last<true><<<8, 1>>>(zeros(1), zeros<unsigned>(1), zeros(1)); }
SCENARIO(volatile_update) { add_volatile<<<8, 1>>>(zeros(1)); }
SCENARIO(block_atomic_across_blocks) { add_for_block<<<2, 32>>>(zeros(1)); }
SCENARIO(flag_carries_value) { wait_for_value<<<4, 1>>>(zeros(1), zeros(4)); }
SCENARIO(flag_is_only_tested) { stop_when_found<<<8, 1>>>(zeros(1), zeros(8)); }
SCENARIO(other_flag) { hand_over<false><<<2, 1>>>(zeros(2), zeros(1), zeros(1)); }
#ifndef __CUDACC_DEBUG__
SCENARIO(volatile_maximum) { raise_volatile<<<40, 1>>>(zeros(1)); }
SCENARIO(all_blocks_fit) { wait_for_all<<<8, 1>>>(zeros(1)); }
SCENARIO(too_many_to_wait) { wait_for_all<<<1000, 1>>>(zeros(1)); }
SCENARIO(unchanged_minimum) { shorten<<<32, 32>>>(zeros(32 * 32), 3); }
#endif

SCENARIO(fence_for_one_block)
{
    int *flag = zeros(1);
    hand_over<true><<<2, 1>>>(zeros(2), flag, flag);
}

SCENARIO(flag_and_fence)
{
    int *data = zeros(2), *flag = zeros(1);
    hand_over<false><<<2, 1>>>(data, flag, flag);
    assert(fetch(data + 1) == 5);
}

// More blocks than fit on the card at once.
SCENARIO(chained_scan)
{
    int *data = zeros(2000);
    chain<<<2000, 64>>>(data, zeros(2000));
    assert(fetch(data + 1999) == 2000);
    chain_of_atomics<<<100, 1>>>(data, zeros(100));
    assert(fetch(data + 99) == 100);
}

__global__ void rotate(int *cells, int rounds, int leaver)
{
    cg::grid_group grid = cg::this_grid();
    int i = grid.thread_rank();
    if (blockIdx.x == leaver) return;

    int value = i;
    for (int round = 0; round < rounds; round++) {
        cells[i] = value;
        grid.sync(); // plain_launch sync: not launched cooperatively // block_skips_sync hang: Every thread of every block
        value = cells[(i + blockDim.x) % grid.size()];
        grid.sync();
    }
    cells[i] = value;
}

static cudaError_t rotate_together(int blocks, int *cells, int rounds, int leaver)
{
    void *arguments[] = {&cells, &rounds, &leaver};
    return cudaLaunchCooperativeKernel((void *)rotate, blocks, 64, arguments);
}

SCENARIO(too_large_to_cooperate) { assert(rotate_together(100000, zeros(1), 1, -1) == cudaErrorCooperativeLaunchTooLarge && cudaGetLastError()); }
#ifndef __CUDACC_DEBUG__
SCENARIO(plain_launch) { rotate<<<2, 64>>>(zeros(128), 1, -1); }
SCENARIO(block_skips_sync) { rotate_together(4, zeros(256), 1, 2); }
#endif

SCENARIO(grid_sync)
{
    int *cells = zeros(40 * 64), is_supported = 0;
    cudaDeviceGetAttribute(&is_supported, cudaDevAttrCooperativeLaunch, 0);
    assert(is_supported && rotate_together(40, cells, 5, -1) == cudaSuccess && fetch(cells + 1) == 5 * 64 + 1);
}

// Warp 0 fills a buffer, and warp 1 empties it. Barrier 1 says that it is full, and barrier 2 that it is empty.
__global__ void produce_and_consume(int *out, int threads)
{
    __shared__ int buffer[32];
    int lane = threadIdx.x % 32, sum = 0;
    for (int round = 0; round < 4; round++) {
        if (threadIdx.x < 32) {
            buffer[lane] = round + 1;
            asm volatile("bar.arrive 1, %0;" ::"r"(threads) : "memory"); // odd_count sync: multiple of 32
            asm volatile("bar.sync 2, 64;" ::: "memory");
        } else if (threadIdx.x < 64) {
            asm volatile("bar.sync 1, 64;" ::: "memory");
            sum += buffer[31 - lane];
            asm volatile("bar.arrive 2, 64;" ::: "memory");
        }
    }
    out[threadIdx.x] = sum;
}

__global__ void wait_for_too_many(void)
{
    if (threadIdx.x < 64) asm volatile("bar.sync 5, 96;"); // too_few_arrive sync: needs 96 threads. Only 64
}

__global__ void halves_apart(int *out)
{
    __shared__ int cells[128];
    cells[threadIdx.x] = 1;
    asm volatile("bar.sync %0, 64;" ::"r"(1 + threadIdx.x / 64) : "memory");
    out[threadIdx.x] = cells[threadIdx.x ^ 32] + cells[threadIdx.x % 64]; // other_half race: would order them
}

SCENARIO(odd_count) { produce_and_consume<<<1, 96>>>(zeros(96), 40); }
SCENARIO(too_few_arrive) { wait_for_too_many<<<1, 128>>>(); }
SCENARIO(other_half) { halves_apart<<<1, 128>>>(zeros(128)); }

SCENARIO(named_barriers)
{
    int *out = zeros(96);
    produce_and_consume<<<1, 96>>>(out, 64);
    assert(fetch(out + 40) == 10);
}

template <bool has_second_sync> __global__ void swap_halves(int *cells)
{
    cg::grid_group grid = cg::this_grid();
    int i = grid.thread_rank();
    cells[i] = i;
    grid.sync();
    int other = cells[(i + blockDim.x) % grid.size()]; // race_between_syncs race: Blocks run in any order
    if (has_second_sync) grid.sync();
    cells[i] = other;
    grid.sync();
}

__global__ void leave_before_sync(int *cells)
{
    if (threadIdx.x >= 40) return;
    cg::this_grid().sync(); // thread_skips_sync sync: had already exited
}

static void launch_together(void (*kernel)(int *))
{
    int *cells = zeros(2 * 64);
    void *arguments[] = {&cells};
    cudaLaunchCooperativeKernel((void *)kernel, 2, 64, arguments);
}

// The last block resets the counter with a plain store, as in NVIDIA's programming guide.
__global__ void count_and_reset(unsigned *finished)
{
    __shared__ bool is_last;
    __threadfence();
    if (threadIdx.x == 0) is_last = atomicInc(finished, gridDim.x) == gridDim.x - 1;
    __syncthreads();
    if (is_last && threadIdx.x == 0) *finished = 0;
}

__global__ void take_tickets(int *next, volatile int *serving, int *total)
{
    if (threadIdx.x % 32) return;
    int ticket = atomicAdd(next, 1);
    while (*serving != ticket) continue;
    __threadfence();
    *total += 1;
    __threadfence();
    *serving += 1;
}

__global__ void pass_back_and_forth(int *out, int rounds)
{
    __shared__ volatile int turn;
    __shared__ int ball;
    if (threadIdx.x == 0) turn = ball = 0;
    __syncthreads();
    if (threadIdx.x % 32) return;

    int own = threadIdx.x / 32;
#pragma unroll 1
    for (int round = 0; round < rounds; round++) {
        while (turn != own) continue;
        __threadfence_block();
        *out = ++ball;
        __threadfence_block();
        turn = 1 - own;
    }
}

__global__ void search(volatile int *found, int steps)
{
    for (int i = 0; i < steps && !*found; i++)
        if (blockIdx.x == 7 && i == 50) *found = 1;
}

SCENARIO(two_syncs) { launch_together(swap_halves<true>); }
SCENARIO(counter_is_reset) { count_and_reset<<<8, 64>>>(zeros<unsigned>(1)); }
SCENARIO(flag_in_shared_memory) { pass_back_and_forth<<<1, 64>>>(zeros(1), 5); }
SCENARIO(search_stops_early) { search<<<8, 1>>>(zeros(1), 100); }
#ifndef __CUDACC_DEBUG__
SCENARIO(race_between_syncs) { launch_together(swap_halves<false>); }
SCENARIO(thread_skips_sync) { launch_together(leave_before_sync); }
SCENARIO(ticket_lock) { take_tickets<<<8, 128>>>(zeros(1), zeros(1), zeros(1)); }
#endif
