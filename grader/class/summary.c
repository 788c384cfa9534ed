// How the class did, in words and as a picture: its scores, the checks that it failed most, and who needs the
// instructor.
#include "class.h"
#include "page.h"

enum { BINS = 11, WIDTH = 760, PLOT_HEIGHT = 150, ROW_HEIGHT = 26, LABEL_WIDTH = 400, UNUSED_SHOWN = 3 };

struct failures {
    const struct check *check;
    int count;
};

struct summary {
    int marked, full, unbuilt, late, bins[BINS];
    double total, median;
    LIST(struct failures) failures; // most first
};

static int ascending(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static int most_failed_first(const void *a, const void *b)
{
    const struct failures *first = a;
    const struct failures *second = b;
    if (first->count != second->count)
        return second->count - first->count;
    return (int)(first->check - second->check);
}

static bool is_unbuilt(const struct mark *mark)
{
    return strcmp(mark->status, "compile_error") == 0;
}

static void count_failures(struct summary *summary, const struct stored_result *result)
{
    if (strcmp(result->status, "graded") != 0)
        return;

    for (size_t i = 0; i < MIN(result->checks.count, summary->failures.count); i++)
        summary->failures.items[i].count += result->checks.items[i].has_failed;
}

static struct summary summarise(const struct class *class)
{
    const struct lab *lab = class->entry->lab;
    struct summary summary = {0};
    double *scores = allocate(class->marks.count * sizeof *scores);
    int most = MAX(1, most_points(lab));
    for (size_t i = 0; i < lab->check_count; i++)
        PUSH(&summary.failures, {&lab->checks[i]});

    EACH (mark, &class->marks) {
        summary.late += mark->lateness == LATE;
        summary.unbuilt += is_unbuilt(mark);
        if (!isnan(mark->automatic))
            count_failures(&summary, &mark->submission->result);
        if (isnan(mark->score))
            continue;

        scores[summary.marked++] = mark->score;
        summary.total += mark->score;
        summary.full += mark->score == most;
        summary.bins[(int)(MIN(mark->score, most) * (BINS - 1) / most)]++;
    }

    qsort(scores, summary.marked, sizeof *scores, ascending);
    if (summary.marked)
        summary.median = (scores[(summary.marked - 1) / 2] + scores[summary.marked / 2]) / 2;
    if (summary.failures.count)
        qsort(summary.failures.items, summary.failures.count, sizeof *summary.failures.items, most_failed_first);
    free(scores);
    return summary;
}

static char *device_words(const struct class *class)
{
    if (class->uses_gpu)
        return format("a GPU, with measured times");
    return format("the simulated %s, with modelled times", class->options->card->name);
}

// A section's heading is written with its first line, so that an empty section does not show.
static void write_item(FILE *out, const char **heading, const char *line)
{
    if (*heading)
        fprintf(out, "\n%s\n", *heading);
    *heading = NULL;
    write_indented(out, 2, line);
}

static const char *who(const struct mark *mark)
{
    if (!mark->submission)
        return *mark->id && mark->id != mark->name ? format("%s (%s)", mark->name, mark->id) : mark->name;
    return *mark->group ? format("%s, in %s", mark->name, mark->submission->label) : mark->submission->label;
}

static const char *why_waiting(const struct mark *mark)
{
    if (strcmp(mark->status, "unread") == 0)
        return "Give the written answers their points in overrides.csv.";
    return mark->submission->reason ? mark->submission->reason
                                    : format("See feedback/%s.txt.", mark->submission->label);
}

static void write_flagged(FILE *out, const struct class *class, const char *flag, const char *heading)
{
    EACH (mark, &class->marks)
        if (has_word(mark->flags, flag))
            write_item(out, &heading, who(mark));
}

static void write_unused(FILE *out, const struct class *class)
{
    const char *heading = "Files that were not used (unused.txt lists them all):";
    EACH (name, &class->strays)
        write_item(out, &heading, format("%s, which is no student's", *name));

    EACH (submission, &class->submissions) {
        const struct strings *unused = &submission->unused;
        if (!unused->count)
            continue;

        char *line = format("%s:", submission->label);
        for (size_t i = 0; i < MIN(unused->count, UNUSED_SHOWN); i++)
            append(&line, "%s %s", i ? "," : "", base_name(unused->items[i]));
        if (unused->count > UNUSED_SHOWN)
            append(&line, " and %zu more", unused->count - UNUSED_SHOWN);
        write_item(out, &heading, line);
    }
}

static void write_lateness(FILE *out, const struct class *class, const struct summary *summary)
{
    double percent = class->options->term.late_percent;
    if (summary->late && percent)
        fprintf(out, "%d late, which costs %g%% of the lab's points.\n", summary->late, percent);
    if (summary->late && !percent)
        fprintf(out, "%d late, with no penalty applied.\n", summary->late);

    bool is_unknown = false;
    EACH (mark, &class->marks)
        is_unknown |= mark->submission && mark->lateness == LATENESS_UNKNOWN;
    if (percent && is_unknown)
        fputs(
            "This download does not say who was late. For the penalty, put yes in a column `late` of overrides.csv.\n",
            out);
}

static void write_words(FILE *out, const struct class *class, const struct summary *summary)
{
    fprintf(out, "%s: %d of %zu students marked on %s (CUDA " TOOLKIT ", rubric %s, seed %lu).\n", class->entry->name,
            summary->marked, class->marks.count, device_words(class), class->entry->rubric_version, class->seed);
    if (summary->marked)
        fprintf(out, "Mean %.1f, median %g; %d with full marks.\n", summary->total / summary->marked, summary->median,
                summary->full);
    write_lateness(out, class, summary);

    const char *heading = "Most often failed:";
    EACH (failures, &summary->failures)
        if (failures->count)
            write_item(out, &heading, format("%4d  %s", failures->count, failures->check->title));

    heading = "These do not compile, and score 0:";
    EACH (mark, &class->marks)
        if (is_unbuilt(mark))
            write_item(out, &heading, who(mark));

    heading = "These have no mark, and need you:";
    EACH (mark, &class->marks)
        if (is_waiting(mark))
            write_item(out, &heading, format("%s: %s. %s", who(mark), mark->status, why_waiting(mark)));

    write_flagged(out, class, NOT_ON_ROSTER,
                  "These match nobody on the roster for certain, so no import file has them:");
    write_flagged(out, class, "doubtful-id",
                  "These file names could hold either of two ids. Canvas's export, as --roster, settles that:");
    write_flagged(out, class, NOTHING_SENT, "These sent nothing:");
    write_flagged(out, class, "unread-archive", "These were marked, but also sent an archive that could not be read:");
    write_flagged(out, class, "untouched-starter", "These are the untouched starter (a flag changes no mark):");
    write_flagged(out, class, "same-as-solution",
                  "These are the kit's own solution, apart from names, comments and layout (a flag changes no mark):");
    write_unused(out, class);

    EACH (remark, &class->remarks) {
        fputc('\n', out);
        print_wrapped(out, 0, *remark);
    }
}

static void write_label(FILE *out, int x, int y, const char *anchor, const char *text)
{
    write_element(out, format("text x='%d' y='%d' text-anchor='%s'", x, y, anchor), text);
    fputc('\n', out);
}

static void draw_scores(FILE *out, const struct summary *summary, int base)
{
    int tallest = 1;
    int step = (WIDTH - 40) / BINS;
    for (int bin = 0; bin < BINS; bin++)
        tallest = MAX(tallest, summary->bins[bin]);

    for (int bin = 0; bin < BINS; bin++) {
        int height = summary->bins[bin] * PLOT_HEIGHT / tallest;
        int x = 20 + bin * step;
        fprintf(out, "<rect x='%d' y='%d' width='%d' height='%d' fill='#0072b2'/>\n", x + 4, base - height, step - 8,
                height + 1);

        if (summary->bins[bin])
            write_label(out, x + step / 2, base - height - 6, "middle", format("%d", summary->bins[bin]));
        write_label(out, x + step / 2, base + 20, "middle",
                    format(bin < BINS - 1 ? "%d-%d" : "%d", 10 * bin, 10 * bin + 9));
    }
}

static void draw_failures(FILE *out, const struct summary *summary, int y)
{
    char *title = format("Students who failed each check");
    if (summary->unbuilt)
        append(&title, ", besides %d whose code does not compile", summary->unbuilt);
    write_label(out, 20, y - 6, "start", title);

    EACH (failures, &summary->failures) {
        int length = failures->count * (WIDTH - LABEL_WIDTH - 70) / MAX(1, summary->failures.items[0].count);
        y += ROW_HEIGHT;
        write_label(out, LABEL_WIDTH, y - 4, "end", failures->check->title);
        fprintf(out, "<rect x='%d' y='%d' width='%d' height='18' fill='#d55e00'/>\n", LABEL_WIDTH + 10, y - 18,
                length + 1);
        write_label(out, LABEL_WIDTH + 18 + length, y - 4, "start", format("%d", failures->count));
    }
}

static void write_picture(FILE *out, const struct class *class, const struct summary *summary)
{
    int base = 60 + PLOT_HEIGHT;
    int failures_top = base + 70;
    fprintf(out,
            "<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%zu' font-family='sans-serif' font-size='14'>\n"
            "<rect width='100%%' height='100%%' fill='white'/>\n",
            WIDTH, failures_top + 20 + summary->failures.count * ROW_HEIGHT);

    write_label(out, 20, 26, "start",
                format("%s: students by score (%%), on %s", class->entry->name, device_words(class)));
    draw_scores(out, summary, base);
    draw_failures(out, summary, failures_top);
    fputs("</svg>\n", out);
}

void write_summary(const struct class *class)
{
    struct summary summary = summarise(class);

    struct draft *words = draft_new();
    write_words(words->out, class, &summary);
    publish(words, &class->out, "summary.txt");

    struct draft *picture = draft_new();
    write_picture(picture->out, class, &summary);
    publish(picture, &class->out, "summary.svg");

    write_words(stdout, class, &summary);
}
