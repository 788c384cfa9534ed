// Caught by: sectors speed
// Scores: 20 to 20
// Coalesced and free of conflicts, but a few blocks walk over all the tiles and leave most of the card idle.
#include "lab09.h"

#define TILE 32
#define BLOCKS 4

__global__ void transpose_kernel(const float *in, float *out, int rows, int columns)
{
    __shared__ float tile[TILE][TILE + 1];
    int x = threadIdx.x, y = threadIdx.y;
    for (int top = blockIdx.x * TILE; top < rows; top += BLOCKS * TILE) {
        for (int left = 0; left < columns; left += TILE) {
            if (top + y < rows && left + x < columns) tile[y][x] = in[(top + y) * columns + left + x];
            __syncthreads();
            if (top + x < rows && left + y < columns) out[(left + y) * rows + top + x] = tile[x][y];
            __syncthreads();
        }
    }
}

void transpose(const float *in, float *out, int rows, int columns)
{
    transpose_kernel<<<BLOCKS, dim3(TILE, TILE)>>>(in, out, rows, columns);
    CUDA_CHECK(cudaGetLastError());
}
