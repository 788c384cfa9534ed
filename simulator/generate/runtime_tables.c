// Writes the parts of the stand-in runtime that come from NVIDIA's own: the errors' texts, and, for each name on
// standard input, a function that refuses. Those are weak, so that the stand-in's real functions replace them.
#include "base/base.h"

#include <cuda_runtime_api.h>

int main(void)
{
    puts("#include <stddef.h>\nvoid refuse_call(const char *);\nconst struct { int code; const char *name, *words; } "
         "error_texts[] = {");
    for (int code = 0; code <= cudaErrorUnknown; code++) {
        if (!starts_with(cudaGetErrorName(code), "cuda"))
            continue;
        printf("{%d, \"%s\", ", code, cudaGetErrorName(code));
        write_json_string(stdout, cudaGetErrorString(code));
        puts("},");
    }
    puts("{0, NULL, NULL}};");
    for (char name[200]; scanf("%199s", name) == 1;)
        printf("__attribute__((weak)) void %s(void) { refuse_call(\"the runtime function %s\"); }\n", name, name);
    return 0;
}
