// A refusal names a function or an instruction, which the student may never have written. This adds the feature's name.
#include "internal.h"

static const struct {
    const char *feature, *marks[6];
} features[] = {
    {"--default-stream per-thread", {"_ptsz", "_ptds"}},
    {"graphs", {"cudaGraph", "cuGraph", "Capture"}},
    {"textures and surfaces", {"Texture", "Surface", "ChannelDesc", " tex.", " suld.", " sust."}},
    {"dynamic parallelism", {"__cudaCDP"}},
    {"tensor cores", {" wmma.", " mma.", " ldmatrix."}},
    {"bfloat16", {".bf16"}},
    {"stream-ordered allocation", {"MallocAsync", "FreeAsync", "MemPool"}},
};

void name_feature(char **refusal)
{
    if (!*refusal)
        return;
    // The names of the kernel and the file, which follow a comma, are the student's.
    const char *end = *refusal + strcspn(*refusal, ",");
    for (size_t i = 0; i < COUNT(features); i++) {
        for (size_t j = 0; j < COUNT(features[i].marks) && features[i].marks[j]; j++) {
            const char *mark = strstr(*refusal, features[i].marks[j]);
            if (!mark || mark > end)
                continue;
            char *named = format("%s (%s)", features[i].feature, *refusal);
            free(*refusal);
            *refusal = named;
            return;
        }
    }
}
