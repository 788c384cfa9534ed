// The command line of build/simgpu.
#include "cli.h"

#include <errno.h>
#include <signal.h>
#include <unistd.h>

// nvcc takes each of these with one dash as well.
#define NVCC_LONG_OPTIONS                                                                                              \
    " --std --extended-lambda --expt-extended-lambda --expt-relaxed-constexpr --use_fast_math --fmad --ftz "           \
    "--maxrregcount --default-stream "

static _Noreturn void usage(const char *complaint)
{
    FILE *out = complaint ? stderr : stdout;
    if (complaint)
        fprintf(out, "simgpu: %s\n\n", complaint);
    fputs("usage: build/simgpu run     [OPTIONS] PROGRAM [-- ARGUMENTS]   run it, with every checker on\n"
          "       build/simgpu profile [OPTIONS] PROGRAM [-- ARGUMENTS]   and show where the modelled time goes\n"
          "       build/simgpu debug   [OPTIONS] PROGRAM [GDB OPTIONS]    in gdb, with cuda-gdb's commands\n\n"
          "PROGRAM is a built lab, or source files (.cu, .c, .cpp).\n\n"
          "  --model CARD       ",
          out);
    for (size_t i = 0; i < card_count; i++)
        fprintf(out, "%s%s", i ? ", " : "", cards[i].id);
    fputs("\n  --report FILE      write findings and counts as JSON\n"
          "  --trace FILE       write the timeline for ui.perfetto.dev (profile: build/trace.json)\n"
          "  --schedule N       the order in which blocks start: 0 is reversed, and others are shuffled (default 1)\n"
          "  --jobs N           run blocks on N cores (default: all); the result is the same\n"
          "  --clock-mhz N      model the card's SMs at this clock\n"
          "  --sample-waves N   only estimate times: run N waves of each launch, unchecked\n"
          "  -D... -I... -G     and other options that start with one dash go to nvcc\n",
          out);
    exit(complaint ? 2 : 0);
}

static bool is_source(const char *path)
{
    return ends_with(path, ".cu") || ends_with(path, ".c") || ends_with(path, ".cpp") || ends_with(path, ".cc");
}

static int number_from(int least, const char *option, const char *text)
{
    char *end;
    long value = strtol(text, &end, 10);
    if (!*text || *end || value < least || value > 100000)
        usage(format("%s needs a number from %d to 100000", option, least));
    return (int)value;
}

static void parse_long_option(struct options *options, const char *option, const char *value, int *clock_mhz)
{
    if (!value)
        usage(format("%s needs a value", option));
    if (strcmp(option, "--report") == 0)
        options->report_path = value;
    else if (strcmp(option, "--trace") == 0)
        options->trace_path = value;
    else if (strcmp(option, "--sample-waves") == 0)
        options->sample_waves = number_from(1, option, value);
    else if (strcmp(option, "--schedule") == 0)
        options->schedule = number_from(0, option, value);
    else if (strcmp(option, "--jobs") == 0)
        options->jobs = number_from(1, option, value);
    else if (strcmp(option, "--clock-mhz") == 0)
        *clock_mhz = number_from(1, option, value);
    else if (strcmp(option, "--model") != 0)
        usage(format("there is no option %s", option));
    else if (find_card(value))
        options->card = *find_card(value);
    else
        usage(format("there is no card %s", value));
}

static bool is_among(const char *word, const char *list)
{
    char *spaced = format(" %.*s ", (int)strcspn(word, "="), word);
    bool is_found = strstr(list, spaced);
    free(spaced);
    return is_found;
}

// Takes an option for nvcc as a tutorial would spell it, and returns how many words that was.
static int take_flag(struct options *options, char **words)
{
    const char *flag = words[0] + (words[0][1] == '-');
    bool is_letter = is_among(flag, " -D -I -U -l -L ");
    bool takes_next =
        words[1] && !strchr(flag, '=') &&
        (is_letter || is_among(flag, " -Xcompiler -Xptxas -arch -std -rdc -fmad -ftz -maxrregcount -default-stream "));
    PUSH(&options->flags, takes_next ? format("%s%s%s", flag, is_letter ? "" : "=", words[1]) : flag);
    return 1 + takes_next;
}

static struct options parse_options(char **words)
{
    struct options options = {
        .command = *words++, .card = cards[0], .schedule = DEFAULT_SCHEDULE, .jobs = core_count()};
    if (!options.command || strcmp(options.command, "--help") == 0 || strcmp(options.command, "-h") == 0)
        usage(options.command ? NULL : "no command");
    bool is_debug = strcmp(options.command, "debug") == 0;
    if (!is_debug && strcmp(options.command, "run") != 0 && strcmp(options.command, "profile") != 0)
        usage(format("there is no command %s", options.command));
    int clock_mhz = 0;
    PUSH(&options.arguments, NULL);
    for (; *words && strcmp(*words, "--") != 0; words++) {
        bool has_program = options.arguments.items[0] || options.sources.count;
        if (options.arguments.items[0] ? is_debug || **words != '-' : has_program && is_debug && !is_source(*words))
            break;
        if (strcmp(*words, "--help") == 0)
            usage(NULL);
        if (starts_with(*words, "--") && !is_among(*words, NVCC_LONG_OPTIONS)) {
            char *equals = strchr(*words, '='), *option = *words;
            if (equals)
                *equals = '\0';
            parse_long_option(&options, option, equals ? equals + 1 : *++words, &clock_mhz);
        } else if (**words == '-') {
            words += take_flag(&options, words) - 1;
        } else if (is_source(*words))
            PUSH(&options.sources, *words);
        else if (has_program)
            break;
        else
            options.arguments.items[0] = *words;
    }
    if (!options.arguments.items[0] && !options.sources.count)
        usage("no program");
    for (words += *words && strcmp(*words, "--") == 0; *words; words++)
        PUSH(&options.arguments, *words);
    PUSH(&options.arguments, NULL);
    // The memory's latency stays as it is in nanoseconds.
    if (clock_mhz) {
        options.card.dram_cycles -=
            (options.card.dram_cycles - options.card.l2_cycles) * (1 - (double)clock_mhz / options.card.clock_mhz);
        options.card.clock_mhz = clock_mhz;
    }
    return options;
}

// Anything else would run on NVIDIA's runtime, unchecked, and look as if it had passed.
static char *why_not_runnable(const char *path)
{
    if (access(path, X_OK) != 0)
        return format("%s: %s", path,
                      errno == EACCES ? "not a program, or a source file that ends in .cu" : strerror(errno));
    char *sections = NULL, *needs = NULL;
    run_command((const char *[]){"readelf", "--wide", "--sections", "--", path, NULL}, &sections);
    run_command((const char *[]){"readelf", "--dynamic", "--", path, NULL}, &needs);
    bool is_static = strstr(sections, ".nv_fatbin") && !strstr(needs, CUDART_NAME);
    free(sections);
    free(needs);
    return is_static ? format("%s does not use the shared " CUDART_NAME ". Give simgpu its source instead.", path)
                     : NULL;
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
    PUSH(&findings->list, *last);
    memmove(last, last + 1, (findings->notes.items + --findings->notes.count - last) * sizeof *last);
}

static int run(const struct options *options, struct device *device)
{
    struct outcome outcome = run_program((struct program){.arguments = options->arguments.items}, device);
    bool has_exited_well = outcome.how == EXITED && outcome.status == 0;
    const struct record *record = device_finish(device, has_exited_well);
    if (!has_exited_well)
        blame_last_failure(&device_checkers(device)->findings);
    bool is_profile = strcmp(options->command, "profile") == 0;
    if (is_profile && !record->unsupported) {
        print_timeline(record);
        print_kernels(record);
        print_advice(record);
    }
    const char *trace_path = options->trace_path ? options->trace_path
                             : is_profile        ? format("%s/build/trace.json", kit_root())
                                                 : NULL;
    if (trace_path)
        write_trace(trace_path, record);
    if (is_profile)
        printf("\nThe timeline is also in %s, which ui.perfetto.dev opens.\n", shown_path(trace_path));
    fflush(stdout);
    print_findings(record);
    if (options->report_path)
        write_report(options->report_path, record, record->unsupported);
    if (outcome.how == SIGNALLED && !record->findings->list.count && outcome.status != SIGPIPE)
        fprintf(stderr, "simgpu: the program ended with: %s\n", strsignal(outcome.status));
    return record->unsupported            ? 2
           : record->findings->list.count ? 1
           : outcome.how == EXITED        ? outcome.status
                                          : 128 + outcome.status;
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
    if (!problem)
        status = run(&options, device);
    else
        fprintf(stderr, "simgpu: %s\n", problem);
    if (problem && options.report_path)
        write_report(options.report_path, device_finish(device, false), problem);
    device_free(device);
    return status;
}
