// Writes the parts of the stand-in runtime that come from NVIDIA's own: the errors' texts, and, for each name on
// standard input, a function that refuses. Those are weak, so that the stand-in's real functions replace them.
#include "base/base.h"

#include <cuda_runtime_api.h>

static void write_error_texts(void)
{
    puts("const struct { int code; const char *name, *words; } error_texts[] = {");
    for (int code = 0; code <= cudaErrorUnknown; code++) {
        bool is_known = starts_with(cudaGetErrorName(code), "cuda");
        if (!is_known)
            continue;

        printf("{%d, \"%s\", ", code, cudaGetErrorName(code));
        write_json_string(stdout, cudaGetErrorString(code));
        puts("},");
    }
    puts("{0, NULL, NULL}};");
}

static void write_refusals(void)
{
    char name[200];
    while (scanf("%199s", name) == 1)
        printf("__attribute__((weak)) void %s(void) { refuse_call(\"the runtime function %s\"); }\n", name, name);
}

int main(void)
{
    puts("#include <stddef.h>");
    puts("void refuse_call(const char *);");
    write_error_texts();
    write_refusals();
    return 0;
}
