// build/simgpu compiles the program if it was given sources, runs it on a simulated device, and shows the results.
#include "cli.h"

#include <errno.h>
#include <signal.h>
#include <unistd.h>

// A program with NVIDIA's runtime linked into it would run unchecked, and look as if it had passed.
static char *why_not_runnable(const char *path)
{
    if (access(path, X_OK) != 0) {
        const char *reason = errno == EACCES ? "not a program, or a source file that ends in .cu" : strerror(errno);
        return format("%s: %s", path, reason);
    }

    char *sections = NULL;
    char *needs = NULL;
    run_command((const char *[]){"readelf", "--wide", "--sections", "--", path, NULL}, &sections);
    run_command((const char *[]){"readelf", "--dynamic", "--", path, NULL}, &needs);
    bool is_static = strstr(sections, ".nv_fatbin") && !strstr(needs, CUDART_NAME);
    free(sections);
    free(needs);

    if (is_static)
        return format("%s does not use the shared " CUDART_NAME ". Give simgpu its source instead.", path);
    return NULL;
}

// A program that checks every call stops at its first mistake, and that deserves a finding as much as one it ignored.
static void blame_last_failure(struct findings *findings)
{
    struct finding *last = NULL;
    EACH (note, &findings->notes)
        if (note->kind == API)
            last = note;
    if (!last || findings->list.count)
        return;

    // Move it from the notes to the findings.
    PUSH(&findings->list, *last);
    size_t later_count = LAST(&findings->notes) - last;
    memmove(last, last + 1, later_count * sizeof *last);
    findings->notes.count--;
}

static void show_profile(const struct options *options, const struct record *record)
{
    if (!record->unsupported) {
        print_timeline(record);
        print_kernels(record);
        print_advice(record);
    }

    const char *trace_path = options->trace_path;
    if (!trace_path)
        trace_path = format("%s/build/trace.json", kit_root());
    write_trace(trace_path, record);
    printf("\nThe timeline is also in %s, which ui.perfetto.dev opens.\n", shown_path(trace_path));
}

static int exit_status(const struct record *record, struct outcome outcome)
{
    if (record->unsupported)
        return 2;
    if (record->findings->list.count)
        return 1;
    if (outcome.how == EXITED)
        return outcome.status;
    return 128 + outcome.status; // as a shell reports a signal
}

static int run(const struct options *options, struct device *device)
{
    struct outcome outcome = run_program((struct program){.arguments = options->arguments.items}, device);
    bool has_exited_well = outcome.how == EXITED && outcome.status == 0;
    const struct record *record = device_finish(device, has_exited_well);
    if (!has_exited_well)
        blame_last_failure(&device_checkers(device)->findings);

    if (strcmp(options->command, "profile") == 0)
        show_profile(options, record);
    else if (options->trace_path)
        write_trace(options->trace_path, record);
    fflush(stdout);

    print_findings(record);
    if (options->report_path)
        write_report(options->report_path, record, record->unsupported);
    if (outcome.how == SIGNALLED && !record->findings->list.count && outcome.status != SIGPIPE)
        fprintf(stderr, "simgpu: the program ended with: %s\n", strsignal(outcome.status));

    return exit_status(record, outcome);
}

int main(int count, char **words)
{
    if (count > 1 && strcmp(words[1], "--wrap") == 0)
        return wrap_program(words + 2);

    static struct options options;
    options = parse_options(words + 1);

    char *problem = NULL;
    if (options.sources.count)
        options.arguments.items[0] = compile(&options, &problem);
    else
        problem = why_not_runnable(options.arguments.items[0]);

    if (!problem && strcmp(options.command, "debug") == 0)
        return debug_program(&options);

    struct device *device = device_new((struct device_options){.card = &options.card,
                                                               .program = options.arguments.items[0],
                                                               .sample_waves = options.sample_waves,
                                                               .schedule = options.schedule,
                                                               .jobs = options.jobs,
                                                               .shows_progress = true});
    int status = 2;
    if (problem) {
        fprintf(stderr, "simgpu: %s\n", problem);
        if (options.report_path)
            write_report(options.report_path, device_finish(device, false), problem);
    } else {
        status = run(&options, device);
    }

    device_free(device);
    return status;
}
