// Builds source files with the real nvcc, for the card that is being simulated.
#include "cli.h"

#include <errno.h>
#include <unistd.h>

struct build {
    char *scratch;
    LIST(const char *) command;
};

// nvcc hands paths to a shell, so an unusual one is reached through a link.
static void add_include(struct build *build, const char *folder)
{
    char *whole = realpath(folder, NULL);
    char *link = format("%s/folder%zu", build->scratch, build->command.count);

    bool is_plain = whole && !strpbrk(whole, "\"$`\\,\n");
    if (whole && (is_plain || symlink(whole, link) == 0))
        PUSH(&build->command, format("-I%s", is_plain ? whole : link));

    free(whole);
    free(link);
}

static bool has_flag(const struct options *options, const char *prefix)
{
    EACH (flag, &options->flags)
        if (starts_with(*flag, prefix))
            return true;
    return false;
}

static void add_options(struct build *build, const struct options *options, const char *program)
{
    const char *root = kit_root();
    bool is_debug = strcmp(options->command, "debug") == 0 || has_flag(options, "-G");
    const char *fixed[] = {format("%s/build/nvcc", root),
                           "-o",
                           program,
                           "-g",
                           is_debug ? "-G" : "-lineinfo",
                           "-Xcompiler=-fno-optimize-sibling-calls",
                           "-cudart=shared",
                           "-cudadevrt=none",
                           format("-L%s/build/sim", root),
                           format("-arch=sm_%d", card_architecture(&options->card))};
    for (size_t i = 0; i < COUNT(fixed); i++)
        PUSH(&build->command, fixed[i]);

    EACH (flag, &options->flags) {
        if (starts_with(*flag, "-I"))
            add_include(build, *flag + strlen("-I"));
        else if (!starts_with(*flag, "-arch") && strcmp(*flag, "-G") != 0)
            PUSH(&build->command, *flag);
    }

    // gdb takes the types of device variables from the host code.
    if (is_debug)
        PUSH(&build->command, "-Xcompiler=-fno-eliminate-unused-debug-types");
    if (!has_flag(options, "-rdc=true"))
        PUSH(&build->command, "-nodlink");
}

// nvcc reads each source from the scratch folder, so the original's folder goes on the include path. Returns a problem,
// or NULL.
static char *add_sources(struct build *build, const struct options *options)
{
    for (size_t i = 0; i < options->sources.count; i++) {
        const char *source = options->sources.items[i];
        const char *extension = strrchr(source, '.');
        char *staged = format("%s/source%zu%s", build->scratch, i, extension);
        char *problem = stage_source(source, source, staged);
        if (problem)
            return problem;

        int folder_length = (int)(base_name(source) - source);
        add_include(build, format("%.*s.", folder_length, source));
        PUSH(&build->command, staged);
    }
    return NULL;
}

// `output` is what nvcc printed.
static char *explain_failure(const struct options *options, const char *output)
{
    if (strstr(output, "__cudaCDP") || strstr(output, "requires separate compilation"))
        return format("the simulator cannot run dynamic parallelism: a kernel that launches one.");

    EACH (source, &options->sources) {
        char *explanation = explain_source(*source, *source);
        if (explanation)
            return explanation;
    }

    char *problem = format("%s did not compile.", options->sources.items[0]);
    if (has_flag(options, "-arch"))
        append(&problem, " It was built for the %s, sm_%d: --model chooses the card, not -arch.", options->card.name,
               card_architecture(&options->card));
    return problem;
}

char *compile(const struct options *options, char **problem)
{
    const char *root = kit_root();

    // NVIDIA's cuBLAS has no PTX to run.
    const char *make_cublas[] = {"make", "-s", "-C", root, "cublas", NULL};
    if (has_flag(options, "-lcublas") && run_command(make_cublas, NULL) != 0) {
        *problem = format("the stand-in for cuBLAS did not build.");
        return NULL;
    }

    struct build build = {.scratch = make_scratch_in(format("%s/build", root))};
    char *program = format("%s/program", build.scratch);
    add_options(&build, options, program);
    *problem = add_sources(&build, options);
    if (*problem)
        return NULL;
    add_include(&build, format("%s/common/lab", root));
    PUSH(&build.command, NULL);

    char *output = NULL;
    int status = run_command(build.command.items, &output);
    fputs(output, stderr);
    if (status != 0)
        *problem = explain_failure(options, output);
    free(output);

    return status == 0 ? program : NULL;
}
