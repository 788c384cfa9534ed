// The workloads in plain C. They are compiled with gcc -O2 -fno-tree-vectorize.
#include "native.h"

#include "stencil.h"

void native_stencil(const float *in, const float *weights, float *out, int n)
{
    stencil_on_cpu(in, weights, out, n);
}

void native_product(const float *a, const float *b, float *c, int n)
{
    for (int i = 0; i < n; i++) {
        for (int j = 0; j < n; j++) c[i * n + j] = 0;
        for (int k = 0; k < n; k++)
            for (int j = 0; j < n; j++) c[i * n + j] += a[i * n + k] * b[k * n + j];
    }
}

void native_sum(const float *in, float *sum, int n)
{
    float total = 0;
    for (int i = 0; i < n; i++) total += in[i];
    *sum = total;
}

void native_add(const float *a, const float *b, float *c, int n)
{
    for (int i = 0; i < n; i++) c[i] = a[i] + b[i];
}

void native_blur(const float *in, float *out, int side)
{
    for (int y = 1; y < side - 1; y++) {
        for (int x = 1; x < side - 1; x++) {
            float sum = 0;
            for (int dy = -1; dy <= 1; dy++)
                for (int dx = -1; dx <= 1; dx++) sum += in[(y + dy) * side + x + dx];
            out[y * side + x] = sum / 9;
        }
    }
}

void native_transpose(const float *in, float *out, int side)
{
    for (int y = 0; y < side; y++)
        for (int x = 0; x < side; x++) out[x * side + y] = in[y * side + x];
}

void native_gather(const float *in, const int *indices, float *out, int n)
{
    for (int i = 0; i < n; i++) out[i] = in[indices[i]];
}

void native_histogram(const int *values, float *bins, int n)
{
    for (int bin = 0; bin < BINS; bin++) bins[bin] = 0;
    for (int i = 0; i < n; i++) bins[values[i] % BINS]++;
}
