// Builds what is stale, by way of make.
#include "grader.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

enum { COMPILER_LINES = 40, COMPILE_LIMIT_S = 180, COMPILE_LIMIT_KIB = 1536 << 10, BUILD_ATTEMPTS = 2 };

void remove_words(char *text, const char *words)
{
    size_t length = strlen(words);
    for (char *at = strstr(text, words); at; at = strstr(at, words))
        memmove(at, at + length, strlen(at + length) + 1);
}

// The compiler's own words, without make's, and with nothing that differs from run to run.
static char *compiler_words(char *output, const char *scratch)
{
    char *text = format("%s", "");
    int lines = 0;
    for (char *rest = output; rest;) {
        char *line = strsep(&rest, "\n");
        if (scratch)
            remove_words(line, scratch);

        bool is_from_make = starts_with(line, "make: ") || starts_with(line, "make[");
        if (!*line || is_from_make)
            continue;

        // nvcc's temporary files have names such as /tmp/tmpxft_00001a2b_00000000-6_lab04.ptx.
        char *temporary = strstr(line, "tmpxft_");
        if (temporary && !strstr(temporary, "error"))
            continue;
        if (temporary)
            line = strstr(temporary, "error");

        lines++;
        if (lines <= COMPILER_LINES)
            append(&text, "%s%.400s", *text ? "\n" : "", line);
    }

    if (lines > COMPILER_LINES)
        append(&text, "\n(and %d more lines)", lines - COMPILER_LINES);
    return text;
}

// Two graders must not build the same file at once. Messages are asked for in English, since the grader reads them.
static char *make_shared(const char *target)
{
    int lock = open("build/make.lock", O_CREAT | O_RDONLY | O_CLOEXEC, 0666);
    flock(lock, LOCK_EX);

    char *output = NULL;
    int status = run_command((const char *[]){"env", "LC_ALL=C", "make", "-s", target, NULL}, &output);
    close(lock);
    if (status != 0)
        return output;

    free(output);
    return NULL;
}

char *build_grader_for(const struct options *options, struct lab_entry *entry, bool uses_gpu)
{
    if (options->scratch)
        return NULL;

    char *target = format(uses_gpu ? "gpu-grader-for-%s" : "grader-for-%s", entry->name);
    show_progress("%s: building", entry->name);
    char *problem = make_shared(target);
    show_progress("%s", "");
    free(target);
    return problem;
}

char *run_compiler(const char *script, const char *argument, const char *scratch)
{
    char *limited = format("ulimit -d %d; %s", COMPILE_LIMIT_KIB, script);
    struct program program = {.arguments = (const char *[]){"/usr/bin/env", "bash", "-c", limited, argument, NULL},
                              .environment = (const char *[]){"LC_ALL=C", NULL},
                              .captures_output = true,
                              .idle_limit_s = COMPILE_LIMIT_S};
    struct outcome outcome = run_program(program, NULL);
    free(limited);

    bool has_worked = outcome.how == EXITED && outcome.status == 0;
    char *words = has_worked ? NULL : compiler_words(outcome.output, scratch);
    free(outcome.output);
    return words;
}

char *new_scratch(const struct options *options)
{
    return format("%s/", options->scratch ? options->scratch : make_scratch_in("build"));
}

char *build_in(const struct grading *grading, const char *scratch)
{
    // A sandbox has no Makefile, only the commands that it gave.
    const char *script = grading->options->scratch ? "sh build/build-answer" : "make -s CONFIGURED=1 \"$0\"";
    return run_compiler(script, format("%s%s", scratch, grading->entry->name), scratch);
}

// Copies the answer and the student's own headers into the scratch folder. Messages keep the names of the originals.
static char *stage_answer(const struct grading *grading, const char *scratch)
{
    const struct options *options = grading->options;
    struct own_files files = {0};
    char *problem = gather_own_files(grading->entry, options->file, find_header_beside, NULL, &files);

    EACH (file, &files) {
        if (problem)
            break;

        char *path = format("%s%s", scratch, file->name);
        if (!write_file(path, file->text, file->bytes))
            die("%s: %s", path, strerror(errno));
        problem = stage_source(path, file == files.items ? options->shown_file : shown_path(file->path), path);
    }
    return problem;
}

// An answer that is not in the lab's own file is copied into a scratch folder, and built there.
void build_answer(struct grading *grading)
{
    const struct options *options = grading->options;
    const char *name = grading->entry->name;
    show_progress("%s: compiling", name);

    char *scratch = NULL;
    char *source = answer_path(options, grading->entry);
    grading->yardsticks_program = format("build/labs/%s/yardsticks", name);
    grading->program = format("build/%s%s", name, options->is_solution ? "-solution" : "");

    if (options->file) {
        scratch = new_scratch(options);
        source = format("%s%s", scratch, source_name(grading->entry));
        grading->program = format("%s%s", scratch, name);

        char *problem = stage_answer(grading, scratch);
        if (problem) {
            withhold_mark(grading, COMPILE_ERROR, "%s", problem);
            return;
        }
    }

    char *misread = options->file ? NULL : check_encoding(source, options->shown_file);
    if (misread) {
        withhold_mark(grading, COMPILE_ERROR, "%s", misread);
        return;
    }

    // A build that fails without naming a mistake may have been killed from outside, so it gets a second try.
    char *words = NULL;
    for (int attempt = 0; attempt < BUILD_ATTEMPTS; attempt++) {
        words = scratch ? build_in(grading, scratch) : make_shared(grading->program);
        if (!words)
            return;

        if (!scratch)
            words = compiler_words(words, NULL);
        if (names_a_mistake(grading, words))
            break;
    }
    judge_failed_build(grading, source, words);
}
