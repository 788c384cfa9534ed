// Spreads a class over a Slurm job array. Each task marks its share into the same folder.
#include "class.h"

enum { STUDENTS_PER_TASK = 20, TASK_LIMIT = 100 };

static void append_quoted(char **script, const char *word)
{
    append(script, " '");
    for (; *word; word++)
        append(script, *word == '\'' ? "'\\''" : "%c", *word);
    append(script, "'");
}

void run_on_slurm(const struct class *class, size_t waiting)
{
    const struct options *options = class->options;
    size_t tasks =
        MIN(waiting, options->jobs ? (size_t)options->jobs : MIN(divide_up(waiting, STUDENTS_PER_TASK), TASK_LIMIT));
    const char *words[] = {format("%s/build/class", kit_root()),
                           class->entry->name,
                           "--class",
                           options->class_path,
                           "--out",
                           options->out_path,
                           "--device",
                           class->uses_gpu ? "gpu" : "sim",
                           "--model",
                           options->card->id,
                           "--jobs",
                           "1",
                           "--format",
                           options->format == GRADESCOPE ? "gradescope" : "text",
                           options->is_unsandboxed ? "--no-sandbox" : NULL};
    char *script = format("#!/bin/sh\nexec");
    for (size_t i = 0; i < COUNT(words) && words[i]; i++)
        append_quoted(&script, words[i]);
    if (options->roster_path) {
        append_quoted(&script, "--roster");
        append_quoted(&script, options->roster_path);
    }
    append(&script, " --share \"$SLURM_ARRAY_TASK_ID/%zu\"\n", tasks);
    write_out(&class->out, "results/slurm.sh", script, strlen(script));

    // The site's options come last, and so win.
    static LIST(const char *) command;
    const char *defaults[] = {"sbatch",
                              "--wait",
                              format("--array=0-%zu", tasks - 1),
                              format("--job-name=%s", class->entry->name),
                              "--time=2:00:00",
                              format("--chdir=%s", options->out_path),
                              "--output=results/slurm-%a.log",
                              class->uses_gpu ? "--gres=gpu:1" : NULL};
    for (size_t i = 0; i < COUNT(defaults) && defaults[i]; i++)
        PUSH(&command, defaults[i]);
    EACH (option, &options->slurm_options)
        PUSH(&command, *option);
    PUSH(&command, out_path(&class->out, "results/slurm.sh"));
    PUSH(&command, NULL);
    fprintf(stderr, "Sending %zu submission%s to Slurm as %zu task%s, and waiting.\n", waiting, plural(waiting), tasks,
            plural(tasks));
    if (run_command(command.items, NULL) != 0)
        fprintf(stderr, "Slurm did not finish every task. See %s\n", out_path(&class->out, "results/slurm-*.log"));
}
