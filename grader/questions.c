// Questions for a short oral check. Each is about a line of the student's own code, and its answer comes from the
// simulator's record of their own run. Someone who wrote and understood the code can work the answer out.
#include "grader.h"

enum { QUESTION_COUNT = 3 };

// The longest launch of one of the student's kernels, in the case that gave the device the most to do.
struct subject {
    const struct trial *trial;
    const struct profile *kernel;
};

struct question {
    struct location location; // may be NOWHERE
    char *text;               // NULL if the question does not fit this code
    char *answer;
};

static bool is_students_line(struct location location)
{
    return location.file && !strstr(location.file, "labs/") && !strstr(location.file, "common/lab/");
}

static struct subject find_subject(const struct grading *grading)
{
    const struct lab *lab = grading->entry->lab;
    struct subject best = {0};
    for (size_t i = 0; grading->trials && i < lab->case_count; i++) {
        const struct trial *trial = grading->trials[i];
        if (!trial || lab->cases[i].is_private)
            continue;

        EACH (each, &trial->record->operations) {
            const struct profile *kernel = (*each)->profile;
            if (!kernel || (best.kernel && kernel->time_us <= best.kernel->time_us))
                continue;

            EACH (line, &kernel->lines)
                if (is_students_line(line->location))
                    best = (struct subject){.trial = trial, .kernel = kernel};
        }
    }
    return best;
}

// The student's line that has the most of something, or NULL if none has any.
static const struct line_profile *line_with_most(const struct profile *kernel, line_measure *measure)
{
    const struct line_profile *best = NULL;
    EACH (line, &kernel->lines) {
        if (!is_students_line(line->location) || measure(&line->counts) <= 0)
            continue;
        if (!best || measure(&line->counts) > measure(&best->counts))
            best = line;
    }
    return best;
}

static struct question ask_about_sectors(const struct line_profile *line, const char *access, uint64_t sectors,
                                         uint64_t requests, uint64_t bytes)
{
    return (struct question){
        .location = line->location,
        .text = format("When one warp makes a global %s at this line, how many 32-byte sectors does it touch, and why?",
                       access),
        .answer = format("%.1f sectors per request on average. The threads of a request ask for %.0f bytes in all.",
                         ratio((double)sectors, (double)requests), ratio((double)bytes, (double)requests)),
    };
}

static struct question ask_about_loads(struct subject subject)
{
    const struct line_profile *line = line_with_most(subject.kernel, count_global_load_sectors);
    if (!line)
        return (struct question){0};

    const struct counts *counts = &line->counts;
    return ask_about_sectors(line, "load", counts->global_load_sectors, counts->global_load_requests,
                             counts->global_load_bytes);
}

static struct question ask_about_stores(struct subject subject)
{
    const struct line_profile *line = line_with_most(subject.kernel, count_global_store_sectors);
    if (!line)
        return (struct question){0};

    const struct counts *counts = &line->counts;
    return ask_about_sectors(line, "store", counts->global_store_sectors, counts->global_store_requests,
                             counts->global_store_bytes);
}

static struct question ask_about_banks(struct subject subject)
{
    const struct line_profile *line = line_with_most(subject.kernel, count_shared_load_requests);
    if (!line)
        return (struct question){0};

    double conflicts = ratio((double)line->counts.shared_load_conflicts, (double)line->counts.shared_load_requests);
    return (struct question){
        .location = line->location,
        .text = format("This line reads shared memory. Which banks does one warp use, and do they conflict?"),
        .answer = format("%.1f bank conflicts per request on average.", conflicts),
    };
}

static struct question ask_about_barriers(struct subject subject)
{
    const struct line_profile *line = line_with_most(subject.kernel, count_barriers);
    if (!line)
        return (struct question){0};

    double warps = (double)(volume(subject.kernel->grid) * divide_up(volume(subject.kernel->block), LANES));
    return (struct question){
        .location = line->location,
        .text = format("How many times does one block pass this barrier, and what goes wrong without it?"),
        .answer = format("%.4g on average.", (double)line->counts.barriers / warps),
    };
}

static struct question ask_about_lanes(struct subject subject)
{
    const struct line_profile *line = line_with_most(subject.kernel, idle_lanes);
    if (!line)
        line = line_with_most(subject.kernel, count_instructions);
    if (!line)
        return (struct question){0};

    double lanes = ratio((double)line->counts.thread_instructions, (double)line->counts.instructions);
    return (struct question){
        .location = line->location,
        .text = format("When a warp runs this line, how many of its 32 threads are active?"),
        .answer = format("%.1f on average.", lanes),
    };
}

static struct question ask_about_launch(struct subject subject)
{
    const struct profile *kernel = subject.kernel;
    return (struct question){
        .location = NOWHERE,
        .text =
            format("How many blocks does the largest launch of %s have, and how many warps are in each?", kernel->name),
        .answer = format("%lu blocks (%u x %u x %u), each with %lu threads in %lu warps.", volume(kernel->grid),
                         kernel->grid[0], kernel->grid[1], kernel->grid[2], volume(kernel->block),
                         divide_up(volume(kernel->block), LANES)),
    };
}

static struct question ask_about_bound(struct subject subject)
{
    const struct profile *kernel = subject.kernel;
    return (struct question){
        .location = NOWHERE,
        .text = format("What limits the speed of %s, and how would you find out?", kernel->name),
        .answer =
            format("On the simulated %s it takes %s (modelled), and is bound by %s.", subject.trial->record->card->name,
                   time_words(kernel->time_us).text, bound_names[kernel->bound]),
    };
}

static void write_question(FILE *out, int number, struct question question)
{
    char *quote = source_line(question.location);
    fprintf(out, "\n%d. %s\n", number, question.text);
    if (quote)
        fprintf(out, "   %s | %.160s\n", place_words(question.location).text, quote);
    fprintf(out, "   Answer: %s\n", question.answer);
}

// `variety` chooses among the questions that fit, so that students do not all get the same three.
void write_questions(FILE *out, const struct grading *grading, uint64_t variety)
{
    static struct question (*const askers[])(struct subject) = {ask_about_loads,  ask_about_launch, ask_about_banks,
                                                                ask_about_stores, ask_about_bound,  ask_about_barriers,
                                                                ask_about_lanes};
    struct subject subject = find_subject(grading);
    if (!subject.kernel)
        return;

    LIST(struct question) fitting = {0};
    for (size_t i = 0; i < COUNT(askers); i++) {
        struct question question = askers[i](subject);
        if (question.text)
            PUSH(&fitting, question);
    }

    fprintf(out, "Tell the student that the case is: %s\n", subject.trial->parameters);
    for (size_t i = 0; i < MIN(fitting.count, QUESTION_COUNT); i++)
        write_question(out, (int)i + 1, fitting.items[(variety % fitting.count + i) % fitting.count]);
    CLEAR(&fitting);
}
