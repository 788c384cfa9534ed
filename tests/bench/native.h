#pragma once

enum { BINS = 256 };

#ifdef __cplusplus
extern "C" {
#endif
void native_stencil(const float *in, const float *weights, float *out, int n);
void native_product(const float *a, const float *b, float *c, int n);
void native_sum(const float *in, float *sum, int n);
void native_add(const float *a, const float *b, float *c, int n);
void native_blur(const float *in, float *out, int side);
void native_transpose(const float *in, float *out, int side);
void native_gather(const float *in, const int *indices, float *out, int n);
void native_histogram(const int *values, float *bins, int n);
#ifdef __cplusplus
}
#endif
