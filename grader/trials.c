// Runs the driver on one case, within limits, and says why if it did not finish.
#include "grader.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>

#define DEVICE_LIMIT_BYTES (256ull << 20)
#define HOST_LIMIT_BYTES (1ull << 30)
#define WORK_LIMIT 2000000000ull
enum { CPU_LIMIT_S = 10, IDLE_LIMIT_S = 60, GPU_REPEATS = 9, LAST_LINES = 3, LINE_LIMIT = 200 };
enum { RUN_ATTEMPTS = 3, COULD_NOT_START = 127 };

char *merge_parameters(const char *parameters, const char *overrides)
{
    char *text = format("%s", ""), *copy = format("%s", parameters);
    for (char *rest = copy, *word; (word = strsep(&rest, " "));) {
        char *name = format("%.*s", (int)strcspn(word, "="), word);
        if (*word && !find_parameter(overrides, name))
            append(&text, "%s%s", *text ? " " : "", word);
        free(name);
    }
    if (*overrides)
        append(&text, "%s%s", *text ? " " : "", overrides);
    free(copy);
    return text;
}

char *gpu_parameters(const struct lab_case *lab_case)
{
    char *text = merge_parameters(lab_case->parameters, lab_case->on_gpu);
    append(&text, " repeats=%d", GPU_REPEATS);
    return text;
}

static void append_last_lines(char **text, const char *printed)
{
    const char *end = printed + strlen(printed), *start;
    while (end > printed && end[-1] == '\n')
        end--;
    int lines = 0;
    for (start = end; start > printed && (start[-1] != '\n' || ++lines < LAST_LINES);)
        start--;
    if (start < end)
        append(text, " It last printed:");
    for (; start < end; start += strcspn(start, "\n") + 1)
        append(text, "\n  %.*s", (int)MIN(strcspn(start, "\n"), LINE_LIMIT), start);
}

static char *describe_end(const struct trial *trial, struct outcome outcome)
{
    if (outcome.how == EXITED && outcome.status == 0 && trial->state->has_finished)
        return NULL;
    if (outcome.how == FLOODED)
        return format(
            "the program printed more than a gigabyte, and was stopped. Is there a printf in an endless loop?");
    if (outcome.how == TIMED_OUT)
        return format("the program ran out of time. Does every loop in the host code end?");
    const struct findings *findings = trial->record ? trial->record->findings : &(struct findings){0};
    const struct finding *cause = findings->notes.count  ? findings->notes.items
                                  : findings->list.count ? LAST(&findings->list)
                                                         : NULL;
    char *text =
        outcome.how == SIGNALLED ? format("the program crashed (%s).", strsignal(outcome.status))
        : outcome.status
            ? format("the program stopped early, with status %d.", outcome.status)
            : format(
                  "the program exited before the driver had finished. Return from your functions; do not call exit.");
    if (cause)
        append(&text, "\n%s", (char *)arena_keep(&trial->state->arena, finding_text(cause)));
    else if (outcome.how == SIGNALLED || outcome.status)
        append_last_lines(&text, outcome.output);
    return text;
}

static int new_file(const char *name)
{
    int descriptor = memfd_create(name, MFD_CLOEXEC | MFD_ALLOW_SEALING);
    if (descriptor < 0)
        die("memfd_create: %s", strerror(errno));
    return descriptor;
}

void report_unsupported(struct grading *grading, const char *feature)
{
    withhold_mark(grading, CANNOT_SIMULATE,
                  "The simulator cannot run %s. That is its limit and not a mistake of yours, so there is no mark. "
                  "Write it another way, or ask your instructor.",
                  feature);
}

static struct device *new_device(const struct grading *grading, struct trial_state *state, const char *path)
{
    free(state->origins);
    state->origins = origins_new();
    EACH (input, &state->inputs)
        note_values(state->origins, input->data, input->bytes, GIVEN);

    return device_new((struct device_options){.card = grading->options->card,
                                              .program = path,
                                              .memory_limit_bytes = DEVICE_LIMIT_BYTES,
                                              .work_limit = WORK_LIMIT,
                                              .schedule = state->schedule,
                                              .origins = state->origins});
}

// Runs the program once, and leaves what it sent in the file `*outputs`.
static struct outcome run_once(struct grading *grading, struct trial *trial, const char *path, bool is_on_gpu,
                               int *outputs)
{
    struct trial_state *state = trial->state;
    int inputs = new_file("inputs");
    *outputs = new_file("outputs");
    send_inputs(trial, inputs);

    char *setting = format(DESCRIPTORS_VARIABLE "=%d %d", inputs, *outputs);
    struct program program = {.arguments = (const char *[]){path, NULL},
                              .environment = (const char *[]){setting, NULL},
                              .descriptors = {inputs, *outputs},
                              .captures_output = true,
                              .cpu_limit_s = is_on_gpu ? IDLE_LIMIT_S : CPU_LIMIT_S,
                              .idle_limit_s = IDLE_LIMIT_S,
                              .memory_limit_bytes = is_on_gpu ? 0 : HOST_LIMIT_BYTES};
    if (!is_on_gpu)
        state->device = new_device(grading, state, path);

    struct outcome outcome = run_program(program, state->device);
    if (state->device)
        trial->record = device_finish(state->device, outcome.how == EXITED && outcome.status == 0);

    // In a sandbox, every other process is the student's, and none may live to meddle with the next run.
    if (grading->options->scratch && (getpid() == 1 || getuid() - FIRST_SANDBOX_USER < SANDBOX_USERS))
        kill(-1, SIGKILL);

    // Something that the program left running must not change the outputs while they are read.
    if (fcntl(*outputs, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_WRITE) != 0)
        dup2(inputs, *outputs);
    close(inputs);
    free(setting);
    return outcome;
}

// A program's own mistakes raise none of these. They come from a person, a scheduler, or a system short of memory.
static bool was_killed(struct outcome outcome)
{
    static const int signals[] = {SIGKILL, SIGTERM, SIGINT, SIGHUP, SIGQUIT};
    for (size_t i = 0; i < COUNT(signals); i++)
        if (outcome.how == SIGNALLED && outcome.status == signals[i])
            return true;
    return false;
}

// A run that is killed from outside says nothing about the answer, so it is tried again.
static void run_trial(struct grading *grading, struct trial *trial, const char *path, bool is_on_gpu)
{
    int outputs;
    struct outcome outcome = run_once(grading, trial, path, is_on_gpu, &outputs);
    for (int attempt = 1; attempt < RUN_ATTEMPTS && was_killed(outcome); attempt++) {
        close(outputs);
        outcome = run_once(grading, trial, path, is_on_gpu, &outputs);
    }

    trial->state->printed = outcome.output;
    receive_outputs(trial, outputs);
    close(outputs);
    trial->problem = describe_end(trial, outcome);

    if (trial->record && trial->record->unsupported)
        report_unsupported(grading, trial->record->unsupported);

    // Nothing that happens in a run on a GPU matters to a mark that comes from the simulator.
    if (is_on_gpu && !grading->is_measured)
        return;

    if (was_killed(outcome))
        withhold_mark(grading, GRADER_ERROR,
                      "There is no mark, because something killed the program (%s) in each of %d tries with %s. Is the "
                      "machine short of memory? Try again.",
                      strsignal(outcome.status), RUN_ATTEMPTS, trial->parameters);
    if (outcome.how == EXITED && outcome.status == COULD_NOT_START && strstr(outcome.output, path))
        withhold_mark(grading, GRADER_ERROR,
                      "There is no mark, because this machine could not start the program:\n%.400s", outcome.output);
}

// The cases take turns at several schedules, so that no answer can rely on one order of blocks. A timed case always has
// the default, so its time is the one that `simgpu profile` shows.
static int64_t schedule_for(const struct lab *lab, const struct lab_case *lab_case)
{
    enum { SCHEDULES = 3 };
    _Static_assert((int)REVERSED_SCHEDULE < SCHEDULES, "one of them is reversed");
    return lab_case->on_gpu ? DEFAULT_SCHEDULE : (lab_case - lab->cases) % SCHEDULES;
}

struct trial *run_case(struct grading *grading, const struct lab_case *lab_case)
{
    const struct lab *lab = grading->entry->lab;
    show_progress("%s: running %s", grading->entry->name, lab_case->parameters);
    struct trial *trial = prepare_trial(lab, lab_case->parameters, grading->options->seed);
    trial->state->schedule = schedule_for(lab, lab_case);
    run_trial(grading, trial, grading->program, false);

    // A kernel that hangs or runs wild is kept away from the real card.
    if (!grading->uses_gpu || !lab_case->on_gpu || trial->problem)
        return trial;

    show_progress("%s: running %s on the %s", grading->entry->name, lab_case->on_gpu, grading->gpu.name);
    struct trial *on_gpu = prepare_trial(lab, gpu_parameters(lab_case), grading->options->seed);
    run_trial(grading, on_gpu, grading->program, true);
    if (on_gpu->problem)
        confirm_gpu(grading);

    if (grading->is_measured)
        trial->on_gpu = on_gpu;
    else
        trial->state->unscored = on_gpu;
    return trial;
}

// Once for each part of a lab, on a small case: the part is the case's group and its words, without its numbers.
const struct trial *repeat_case(struct grading *grading, struct trial *trial)
{
    const struct lab *lab = grading->entry->lab;
    size_t index = 0;
    while (index < lab->case_count && grading->trials[index] != trial)
        index++;
    if (trial->state->repeated || index == lab->case_count || lab->cases[index].on_gpu || !trial->state->timings.count)
        return trial->state->repeated;
    char *part = format("%s %s", lab->cases[index].group, trial->parameters),
         *end = part + strlen(lab->cases[index].group);
    for (const char *c = end; *c; c++)
        if (!isdigit((unsigned char)*c))
            *end++ = *c;
    *end = '\0';
    if (!table_get(&grading->repeated_parts, part)) {
        table_put(&grading->repeated_parts, part, trial);
        trial->state->repeated =
            prepare_trial(lab, merge_parameters(trial->parameters, "repeats=2"), grading->options->seed);
        run_trial(grading, trial->state->repeated, grading->program, false);
    }
    free(part);
    return trial->state->repeated;
}

static void prepare_nothing(struct trial *trial)
{
}

struct trial *yardsticks_for(struct grading *grading, struct trial *trial)
{
    if (trial->yardsticks)
        return trial->yardsticks;
    show_progress("%s: timing the yardstick", grading->entry->name);
    trial->yardsticks = prepare_trial(&(struct lab){.prepare = prepare_nothing}, trial->parameters, 0);
    run_trial(grading, trial->yardsticks, grading->yardsticks_program, !trial->record);

    const char *problem = trial->yardsticks->problem;
    if (problem && trial->record)
        withhold_mark(grading, GRADER_ERROR, "The lab's own yardstick failed, so there is no mark: %s", problem);
    else if (problem)
        give_up_on_gpu(grading, format("the lab's own yardstick failed on the GPU (%s)", problem));
    return trial->yardsticks;
}
