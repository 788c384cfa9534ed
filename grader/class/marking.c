// Marks the submissions that have no stored result, side by side, each in a sandbox.
#include "class.h"

#include <errno.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { BAR_COLUMNS = 30, ATTEMPTS = 2 };

struct queue {
    struct submission **items;
    size_t count, capacity;
};

// A grader that ends with no result was killed from outside, so it gets a second try.
static char *result_for(const struct class *class, const struct own_files *files)
{
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        char *output = grade_in_sandbox(class, files);
        if (!output)
            return format("error 0\n\fThere is no mark: this submission passed the sandbox's limit on time, memory or "
                          "disk.\n\f{}\n");

        char *result = strstr(output, RESULT_MARK);
        if (!result)
            continue;

        // The linker names the instructor's folders.
        remove_words(result, format("%s/", kit_root()));
        return result + strlen(RESULT_MARK);
    }
    return format("error 0\n\fThere is no mark: the grader itself was stopped while this submission ran.\n\f{}\n");
}

static void start_marking(const struct class *class, const struct submission *submission)
{
    fflush(NULL);
    pid_t child = fork();
    if (child < 0)
        die("fork: %s", strerror(errno));
    if (child > 0)
        return;

    prctl(PR_SET_PDEATHSIG, SIGKILL);
    store_result(class, submission, result_for(class, &submission->own_files));
    _exit(0);
}

static void show_bar(size_t done, size_t count, double elapsed_s)
{
    int filled = (int)(BAR_COLUMNS * done / count);
    char *left = done ? format(", about %.0f s to go", elapsed_s / (double)done * (double)(count - done)) : NULL;
    show_progress("[%.*s%*s] %zu/%zu%s", filled, "##############################", BAR_COLUMNS - filled, "", done,
                  count, left ? left : "");
    free(left);
}

static void mark_all(const struct class *class, const struct queue *queue)
{
    size_t jobs = class->options->jobs ? class->options->jobs : core_count();
    if (class->uses_gpu)
        jobs = 1; // timed runs never share a GPU

    double start_s = now_s();
    for (size_t started = 0, done = 0; done < queue->count; done++) {
        while (started < queue->count && started - done < jobs)
            start_marking(class, queue->items[started++]);

        show_bar(done, queue->count, now_s() - start_s);
        wait(NULL);
    }
    show_progress("%s", "");
}

// A private case that no answer can pass, such as one past the limit on memory, would give the whole class a wrong
// mark.
static void try_private_cases(const struct class *class)
{
    char *solution = format("%s/solution/%s", class->entry->folder, class->source_name);
    const struct lab *lab = class->entry->lab;
    if (!lab->cases[lab->case_count - 1].is_private || access(solution, R_OK) != 0)
        return;

    char *report = NULL;
    const char *command[] = {"build/grader", class->entry->name,       "--solution", "--device", "sim",
                             "--model",      class->options->card->id, NULL};
    if (run_command(command, &report) != 0)
        die("%s\nThe lab's own solution does not pass with private-cases.txt, so nobody was marked.", report);
}

// A Slurm task is given a share such as "2/8", and marks every eighth submission.
static bool is_in_share(const struct class *class, const struct submission *submission)
{
    if (!class->options->share)
        return true;

    char *rest;
    long share = strtol(class->options->share, &rest, 10);
    long shares = *rest ? strtol(rest + 1, NULL, 10) : 1;
    return (submission - class->submissions.items) % MAX(shares, 1) == share;
}

// These zeros say nothing of the work: it is in the wrong format, is another lab's, or lacks a file that was not sent.
static void excuse_failed_build(const struct class *class, struct submission *submission)
{
    // On Gradescope the student reads the compiler's words at once, and can hand in again.
    if (class->options->format == GRADESCOPE)
        return;

    EACH (file, &submission->own_files) {
        const char *name = base_name(file->path);
        char *cause = explain_source(file->path, name);
        bool is_about_whole_file = cause && cause[strlen(name)] == ' ';
        if (is_about_whole_file)
            leave_unmarked(submission, "refused", cause);
    }

    const char *start = strstr(submission->result.report, "fatal error: ");
    const char *end = strstr(submission->result.report, ": No such file or directory");
    if (submission->status || !start || end <= start)
        return;

    start += strlen("fatal error: ");
    leave_unmarked(submission, "missing",
                   format("%s includes %.*s, which is not part of %s, and was not handed in once.",
                          base_name(submission->source), (int)MIN(end - start, 200), start, class->entry->name));
}

void mark_submissions(struct class *class)
{
    const struct options *options = class->options;

    // An error may have been this machine's, so it is tried again.
    struct queue queue = {0};
    EACH (submission, &class->submissions) {
        if (submission->status || !is_in_share(class, submission))
            continue;
        if (!load_result(class, submission) || strcmp(submission->result.status, "error") == 0)
            PUSH(&queue, submission);
    }

    size_t count = class->submissions.count;
    if (!options->share)
        fprintf(stderr, "%zu submission%s, %zu to mark.\n", count, plural(count), queue.count);
    if (queue.count && !options->share)
        try_private_cases(class);

    if (queue.count && options->uses_slurm) {
        run_on_slurm(class, queue.count);
    } else if (queue.count) {
        prepare_sandbox(class);
        mark_all(class, &queue);
    }

    EACH (submission, &queue)
        if (!load_result(class, *submission))
            leave_unmarked(*submission, "error", "It has not been marked yet. Run the same command again.");

    EACH (submission, &class->submissions)
        if (!submission->status && submission->result.status && strcmp(submission->result.status, "compile_error") == 0)
            excuse_failed_build(class, submission);
}
