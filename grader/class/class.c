// Marks a class: settles the seed, finds who still needs marking, marks them side by side, and writes the tables.
#include "class.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <sched.h>
#include <signal.h>
#include <sys/file.h>
#include <sys/prctl.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { BAR_COLUMNS = 30, SEED_LIMIT = 1000000000 };

static bool is_within(const char *inner, const char *outer)
{
    return starts_with(inner, outer) && (!inner[strlen(outer)] || inner[strlen(outer)] == '/');
}

static void check_out_folder(const struct class *class, bool is_ours)
{
    const char *path = class->options->out_path;
    char *in = realpath(class->options->class_path, NULL);
    if (!in) die("%s: %s", class->options->class_path, strerror(errno));
    bool is_new = mkdir(path, 0700) == 0;
    char *out = realpath(path, NULL);
    if (!out) die("%s: %s", path, strerror(errno));
    if (is_within(out, in) || is_within(in, out)) {
        if (is_new) rmdir(path);
        die("The marks and the submissions must be in separate folders, with neither inside the other.");
    }
    struct dirent **entries;
    if (!is_ours && scandir(path, &entries, NULL, NULL) != 2)
        die("%s holds other files. Give --out a new or empty folder.", path);
    chmod(path, 0700);
}

// class.conf is one line: the format's version, the lab and the seed.
static void open_out_folder(struct class *class)
{
    const struct options *options = class->options;
    char *path = out_path(class, "class.conf"), *old = read_file(path, 4096, NULL),
         *start = format("class 1 %s seed ", class->entry->name);
    check_out_folder(class, old);
    if (old && !starts_with(old, start))
        die("%s holds the marks of another lab. Give --out a new folder.", options->out_path);
    if (old && !options->has_seed)
        class->seed = strtoull(old + strlen(start), NULL, 10);
    else if (options->has_seed)
        class->seed = options->seed;
    else if (getrandom(&class->seed, sizeof class->seed, 0) > 0)
        class->seed %= SEED_LIMIT;
    if (options->share) return;
    if (flock(open(options->out_path, O_RDONLY | O_CLOEXEC), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
        die("Another grader is writing to %s.", options->out_path);
    append(&start, "%lu\n", class->seed);
    if (!write_file(path, start, strlen(start))) die("%s: %s", path, strerror(errno));
    // Marks are often written inside a clone, and must not be pushed with it.
    if (!old) write_file(out_path(class, ".gitignore"), "*\n", 2);
    for (const char *const *name = (const char *[]){"results", "feedback", "sources", NULL}; *name; name++)
        mkdir(out_path(class, "%s", *name), 0700);
    remove_tree(out_path(class, "results/.work"));
    mkdir(out_path(class, "results/.work"), 0700);
}

// Everything besides the student's file that a mark depends on.
static uint64_t hash_kit(const struct class *class)
{
    const struct options *options = class->options;
    char *facts =
        format(TOOLKIT " %lu %d %s %d", class->seed, class->uses_gpu, options->card->id, options->format == GRADESCOPE);
    char *pattern = format(
        "{build/grader,build/sim/libcudart.so,build/labs/%s/check.so,common/lab/*,%s/{*.h,*.cuh,main.cu,lab.mk}}",
        class->entry->name, class->entry->folder);
    glob_t files = {0};
    glob(pattern, GLOB_BRACE, NULL, &files);
    for (size_t i = 0, bytes; i < files.gl_pathc; i++) {
        char *data = read_file(files.gl_pathv[i], SIZE_MAX - 1, &bytes);
        append(&facts, " %lx", data ? hash_bytes(data, bytes) : 0);
        free(data);
    }
    globfree(&files);
    return hash_bytes(facts, strlen(facts));
}

static _Noreturn void mark_one(const struct class *class, const struct student *student)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    char *output = grade_in_sandbox(class, student), *result = output ? strstr(output, RESULT_MARK) : NULL;
    // The linker names the instructor's folders.
    if (result) remove_words(result, format("%s/", kit_root()));
    if (result)
        store_result(class, student, result + strlen(RESULT_MARK));
    else
        store_result(class, student,
                     format("error 0\n\fThere is no mark: %s\n\f{}\n",
                            output ? "the grader itself was stopped while this submission ran."
                                   : "this submission passed the sandbox's limit on time, memory or disk."));
    _exit(0);
}

static void mark_all(const struct class *class, struct student *const *waiting, size_t count)
{
    cpu_set_t cores;
    sched_getaffinity(0, sizeof cores, &cores);
    // Timed runs never share a GPU.
    size_t jobs = class->uses_gpu ? 1 : class->options->jobs ? class->options->jobs : CPU_COUNT(&cores);
    double start_s = now_s();
    for (size_t started = 0, done = 0; done < count; done++) {
        for (; started < count && started - done < jobs; started++) {
            fflush(NULL);
            pid_t child = fork();
            if (child < 0) die("fork: %s", strerror(errno));
            if (child == 0) mark_one(class, waiting[started]);
        }
        int filled = (int)(BAR_COLUMNS * done / count);
        show_progress(
            "[%.*s%*s] %zu/%zu%s", filled, "##############################", BAR_COLUMNS - filled, "", done, count,
            done ? format(", about %.0f s to go", (now_s() - start_s) / (double)done * (double)(count - done)) : "");
        wait(NULL);
    }
    show_progress("%s", "");
}

static bool is_in_share(const struct class *class, const struct student *student)
{
    char *rest = NULL;
    long share = class->options->share ? strtol(class->options->share, &rest, 10) : 0,
         shares = rest && *rest ? strtol(rest + 1, NULL, 10) : 1;
    return (student - class->students.items) % MAX(shares, 1) == share;
}

static bool wants_gpu(const struct options *options)
{
    enum device_choice choice = options->device != ANY_DEVICE ? options->device
                                : options->has_marks          ? options->marks
                                                              : SIMULATOR;
    if (options->uses_slurm) return options->wants_gpu_nodes || choice == REAL_GPU;
    struct gpu gpu = choice == SIMULATOR ? (struct gpu){0} : find_gpu();
    if (choice == REAL_GPU && !gpu.is_usable) die("A GPU was asked for, but %s. Use --device sim.", gpu.problem);
    return gpu.is_usable;
}

// These zeros say nothing of the work: it is in the wrong format, is another lab's, or built where it was written.
static void flag_unbuilt(const struct class *class, struct student *student)
{
    const char *name = base_name(student->source), *end = strstr(student->report, ": No such file or directory"),
               *start = strstr(student->report, "fatal error: ");
    char *cause = explain_source(student->source, name);
    // On Gradescope the student reads the compiler's words at once, and can hand in again.
    if (class->options->format == GRADESCOPE) return;
    if (cause && cause[strlen(name)] == ' ') {
        student->flag = "refused", student->reason = cause;
    } else if (start && end > start) {
        start += strlen("fatal error: ");
        student->flag = "missing";
        student->reason = format("%s includes %.*s, which is not part of %s. Only the one file is taken.", name,
                                 (int)MIN(end - start, 200), start, class->entry->name);
    }
    if (student->flag) student->check_scores = NULL;
}

int grade_class(const struct options *options, struct lab_entry *entry)
{
    static struct class class;
    static LIST(struct student *) waiting;
    class = (struct class){options, entry, source_name(entry), .uses_gpu = wants_gpu(options)};
    char *problem = options->share ? NULL : build_grader_for(options, entry, class.uses_gpu);
    if (problem) die("The lab's own files did not build:\n%s", problem);
    load_lab(entry);
    open_out_folder(&class);
    class.work = make_scratch_in(out_path(&class, "results/.work"));
    class.kit_hash = hash_kit(&class);
    find_students(&class);
    // An error may have been this machine's, so it is tried again.
    EACH (student, &class.students)
        if (student->source && is_in_share(&class, student) &&
            (!load_result(&class, student) || strcmp(student->status, "error") == 0))
            PUSH(&waiting, student);
    if (!options->share)
        fprintf(stderr, "%zu student%s, %zu to mark.\n", class.students.count, plural(class.students.count),
                waiting.count);
    if (waiting.count && options->uses_slurm) {
        run_on_slurm(&class, waiting.count);
    } else if (waiting.count) {
        prepare_sandbox(&class);
        mark_all(&class, waiting.items, waiting.count);
    }
    if (options->share) return 0;

    EACH (student, &waiting)
        if (!load_result(&class, *student))
            (*student)->flag = "error",
            (*student)->reason = format("It has not been marked yet. Run the same command again.");
    bool is_whole = true;
    EACH (student, &class.students) {
        if (!student->flag && strcmp(student->status, "compile_error") == 0) flag_unbuilt(&class, student);
        if (student->flag) snprintf(student->status, sizeof student->status, "%s", student->flag);
        is_whole &= student->check_scores != NULL;
    }
    write_tables(&class);
    write_summary(&class);
    printf("\nThe marks are in %s/marks.csv.\n", shown_path(options->out_path));
    return is_whole ? 0 : 1;
}
