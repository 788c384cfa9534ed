// Races, and their innocent neighbours.
#include "scenario.h"

__global__ void read_then_write(int *out)
{
    __shared__ int cells[64];
    cells[threadIdx.x] = threadIdx.x;
    __syncthreads();
    int next = cells[(threadIdx.x + 32) % 64];
    out[threadIdx.x] = next;
    if (threadIdx.x >= 32) cells[threadIdx.x] = next + 100; // write_after_read race: thread (0,0,0) of block (0,0,0) read it at race.cu:9
    __syncthreads();
    out[threadIdx.x] += cells[threadIdx.x];
}

__global__ void lock_step(int *out)
{
    __shared__ volatile int cells[32];
    cells[threadIdx.x] = threadIdx.x;
    out[threadIdx.x] = cells[threadIdx.x ^ 1]; // volatile_in_warp race: Lanes of a warp do not run in step
}

__global__ void swap_in_warp(int *out, unsigned mask)
{
    __shared__ int cells[32];
    cells[threadIdx.x] = threadIdx.x;
    __syncwarp(mask << (threadIdx.x & 16 & (mask == 0xffff ? 16 : 0)));
    out[threadIdx.x] = cells[threadIdx.x ^ 1];
}

__global__ void wrong_halves(int *out)
{
    __shared__ int cells[32];
    cells[threadIdx.x] = threadIdx.x;
    __syncwarp(0xffffu << (threadIdx.x & 16));
    out[threadIdx.x] = cells[threadIdx.x ^ 16]; // syncwarp_too_narrow race: shared variable `cells`
}

__global__ void one_cell(int *out) { *out = threadIdx.x; } // lanes_write_one_cell race: use an atomic
__global__ void add_per_block(int *out) { *out += 1; } // between_blocks race: Blocks run in any order
__global__ void shift_in_place(int *array) { array[blockIdx.x] = array[blockIdx.x + 1] + 1; } // in_place race: of block (1,0,0) wrote it
struct view { int count, *cells; };
__global__ void shift_view(view of) { of.cells[blockIdx.x] = of.cells[blockIdx.x + 1] + of.count; } // pointer_in_struct race: of block (1,0,0) wrote it
__global__ void same_value(int *out) { *out = 7; }
__global__ void own_bytes(char *out) { out[threadIdx.x] += 1; }
__global__ void add_atomically(int *out) { atomicAdd(out, 1); }
__global__ void peek_then_max(int *best) { if ((int)threadIdx.x > *best) atomicMax(best, threadIdx.x); }

__global__ void clear_then_count(int *out)
{
    __shared__ int total;
    if (threadIdx.x == 0) total = 0;
    atomicAdd(&total, 1); // cleared_without_barrier race: atomically updated
    __syncthreads();
    out[threadIdx.x] = total;
}

__global__ void count_then_read(int *out)
{
    atomicAdd(out, 1);
    if (threadIdx.x == 63) out[1] = out[0]; // read_during_atomics race: atomically updated it at race.cu:
}

__global__ void all_set_then_read(int *out, int value)
{
    __shared__ volatile int common;
    common = value;
    out[threadIdx.x] = common;
}

__global__ void add_by_swapping(float *total)
{
    int old = *(int *)total, seen;
    do old = atomicCAS((int *)total, seen = old, __float_as_int(__int_as_float(old) + 1));
    while (old != seen);
}

template <bool has_fence> __global__ void last_block(int *partial, unsigned *finished, int *total)
{
    __shared__ bool is_last;
    if (threadIdx.x == 0) {
        partial[blockIdx.x] = blockIdx.x + 1;
        if (has_fence) __threadfence();
        is_last = atomicInc(finished, gridDim.x) == gridDim.x - 1;
    }
    __syncthreads();
    if (is_last && threadIdx.x < gridDim.x) atomicAdd(total, partial[threadIdx.x]); // last_block_no_fence race: Blocks run in any order
}

__global__ void count_under_lock(int *lock, int *total)
{
    while (atomicCAS(lock, 0, 1) != 0) continue;
    __threadfence();
    *total += 1;
    __threadfence();
    atomicExch(lock, 0);
}

__global__ void fence_too_late(int *data, int *flag)
{
    if (blockIdx.x == 1) {
        *data = 5;
        atomicExch(flag, 1);
        __threadfence();
    } else if (atomicAdd(flag, 0)) {
        data[1] = *data; // fence_after_flag race: __threadfence() between the data and the flag
    }
}

__global__ void visit(int *level, int depth)
{
    int next = threadIdx.x / 2 + 32;
    if (level[threadIdx.x] == depth - 1 && level[next] == 0) level[next] = depth;
}

__global__ void visit_and_count(int *level, int *count)
{
    int *next = &level[threadIdx.x / 2];
    if (*next == 0) *next = 1, atomicAdd(count, 1); // marks_and_counts race: use an atomic
}

__global__ void set_fourth(float4 *bodies)
{
    float4 other = bodies[63 - threadIdx.x];
    bodies[threadIdx.x].w = other.x + other.y + other.z + 1;
}

__global__ void smooth(int *array) { array[threadIdx.x] = array[threadIdx.x + 1] + 1; } // in_place_in_block race: write to a second one

SCENARIO(fence_after_flag) { fence_too_late<<<2, 1>>>(zeros(2), zeros(1)); }
SCENARIO(marks_and_counts) { visit_and_count<<<1, 32>>>(zeros(16), zeros(1)); }
SCENARIO(in_place_in_block) { smooth<<<1, 32>>>(zeros(33)); }
#ifndef __CUDACC_DEBUG__
SCENARIO(search_marks) { visit<<<1, 64>>>(zeros(64), 1); }
SCENARIO(spare_field_of_wide_load) { set_fourth<<<1, 64>>>(zeros<float4>(64)); }
#endif
SCENARIO(write_after_read) { read_then_write<<<1, 64>>>(zeros(64)); }
SCENARIO(volatile_in_warp) { lock_step<<<1, 32>>>(zeros(32)); }
SCENARIO(syncwarp) { swap_in_warp<<<1, 32>>>(zeros(32), ~0u); }
SCENARIO(syncwarp_in_halves) { swap_in_warp<<<1, 32>>>(zeros(32), 0xffff); }
SCENARIO(syncwarp_too_narrow) { wrong_halves<<<1, 32>>>(zeros(32)); }
SCENARIO(lanes_write_one_cell) { one_cell<<<1, 2>>>(zeros(1)); }
SCENARIO(between_blocks) { add_per_block<<<2, 1>>>(zeros(1)); }
SCENARIO(in_place) { shift_in_place<<<2, 1>>>(zeros(3)); }
SCENARIO(pointer_in_struct) { shift_view<<<2, 1>>>({1, zeros(3)}); }
SCENARIO(one_value) { same_value<<<3, 96>>>(zeros(1)); }
SCENARIO(bytes_of_one_word) { own_bytes<<<1, 64>>>(zeros<char>(64)); }
#ifndef __CUDACC_DEBUG__
SCENARIO(peek_before_atomic) { peek_then_max<<<3, 96>>>(zeros(1)); }
#endif
SCENARIO(cleared_without_barrier) { clear_then_count<<<1, 64>>>(zeros(64)); }
SCENARIO(read_during_atomics) { count_then_read<<<1, 64>>>(zeros(2)); }
SCENARIO(one_value_read_back) { all_set_then_read<<<2, 64>>>(zeros(64), 5); }
SCENARIO(last_block_no_fence) { last_block<false><<<4, 64>>>(zeros(4), zeros<unsigned>(1), zeros(1)); }

SCENARIO(across_launches)
{
    int *total = zeros(1);
    add_atomically<<<3, 96>>>(total);
    add_per_block<<<1, 1>>>(total);
    assert(fetch(total) == 289);
}

struct two_arrays {
    int *out, *data;
};

__global__ void through_struct(two_arrays arrays)
{
    if (blockIdx.x == 0) *arrays.out = *arrays.data; // pointers_in_a_struct race: Blocks run in any order
    if (blockIdx.x == 1) *arrays.data = 2;
}

SCENARIO(pointers_in_a_struct) { through_struct<<<2, 1>>>({zeros(1), zeros(1)}); }

SCENARIO(compare_and_swap)
{
    float *total = zeros<float>(1);
    add_by_swapping<<<2, 64>>>(total);
    assert(fetch(total) == 128);
}

SCENARIO(last_block_counter)
{
    int *total = zeros(1);
    last_block<true><<<4, 64>>>(zeros(4), zeros<unsigned>(1), total);
    assert(fetch(total) == 10);
}

SCENARIO(spin_lock)
{
    int *total = zeros(1);
    count_under_lock<<<2, 64>>>(zeros(1), total);
    assert(fetch(total) == 128);
}
