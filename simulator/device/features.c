// A refusal names a function or an instruction, which the student may never have written. This adds the feature's name.
#include "internal.h"

static const struct {
    const char *feature;
    const char *marks[6]; // parts of the names of its functions and instructions
} features[] = {
    {.feature = "--default-stream per-thread", .marks = {"_ptsz", "_ptds"}},
    {.feature = "graphs", .marks = {"cudaGraph", "cuGraph", "Capture"}},
    {.feature = "textures and surfaces", .marks = {"Texture", "Surface", "ChannelDesc", " tex.", " suld.", " sust."}},
    {.feature = "dynamic parallelism", .marks = {"__cudaCDP"}},
    {.feature = "tensor cores", .marks = {" wmma.", " mma.", " ldmatrix."}},
    {.feature = "bfloat16", .marks = {".bf16"}},
    {.feature = "stream-ordered allocation", .marks = {"MallocAsync", "FreeAsync", "MemPool"}},
};

// The feature that a refusal is about, or NULL.
static const char *feature_in(const char *refusal)
{
    // The names of the kernel and the file, which follow a comma, are the student's.
    const char *end = refusal + strcspn(refusal, ",");

    for (size_t i = 0; i < COUNT(features); i++) {
        for (size_t j = 0; j < COUNT(features[i].marks) && features[i].marks[j]; j++) {
            const char *mark = strstr(refusal, features[i].marks[j]);
            if (mark && mark <= end)
                return features[i].feature;
        }
    }
    return NULL;
}

void name_feature(char **refusal)
{
    const char *feature = *refusal ? feature_in(*refusal) : NULL;
    if (!feature)
        return;

    char *named = format("%s (%s)", feature, *refusal);
    free(*refusal);
    *refusal = named;
}
