// Compares what kernels printed with the lines that were expected. The lines may come in any order.
#include "lines.h"

#include "grader.h"

// Whether two lines are the same apart from their numbers.
static bool has_form_of(const char *line, const char *example)
{
    for (;; line++, example++) {
        line += strspn(line, "-0123456789");
        example += strspn(example, "-0123456789");
        if (*line != *example || !*line)
            return *line == *example;
    }
}

// How the printed lines compare with the expected ones.
struct tally {
    bool *is_seen; // for each expected line
    size_t seen_count;
    const char *stray; // the first line of the right form that is not expected, or is repeated
    bool is_stray_repeated;
    const char *other; // the first line of another form
};

static void tally_line(struct tally *tally, const char *line, struct lines expected)
{
    if (!has_form_of(line, expected.items[0])) {
        if (*line && !tally->other)
            tally->other = line;
        return;
    }

    size_t i = 0;
    while (i < expected.count && strcmp(line, expected.items[i]) != 0)
        i++;
    bool is_expected = i < expected.count;

    if (is_expected && !tally->is_seen[i]) {
        tally->is_seen[i] = true;
        tally->seen_count++;
    } else if (!tally->stray) {
        tally->stray = line;
        tally->is_stray_repeated = is_expected;
    }
}

// The first line that is missing and the first that is out of place, in words; NULL if there is neither.
static char *describe_difference(char *printed, struct lines expected)
{
    struct tally tally = {.is_seen = allocate(expected.count + 1)};
    while (printed)
        tally_line(&tally, strsep(&printed, "\n"), expected);

    char *text = NULL;
    const char *stray = tally.stray;
    if (tally.seen_count < expected.count) {
        size_t missing = 0;
        while (tally.is_seen[missing])
            missing++;
        append(&text, "kernels printed %zu of the %zu line%s expected.\nMissing:\n  %s", tally.seen_count,
               expected.count, plural(expected.count), expected.items[missing]);

        // If no line has the right form, the form itself is probably the mistake.
        if (tally.seen_count == 0 && !stray)
            stray = tally.other;
    } else if (stray) {
        append(&text, "kernels printed every line expected, and more.");
    }

    if (stray)
        append(&text, "\n%s\n  %.100s", tally.is_stray_repeated ? "This came twice or more:" : "Not expected:", stray);
    free(tally.is_seen);
    return text;
}

// A copy of what was printed. Only the simulator can tell what kernels printed from what the host did.
static char *copy_printed(const struct trial *trial)
{
    const struct record *record = trial->record;
    if (!record)
        return format("%s", printed_by(trial));
    return duplicate(record->printed.items, record->printed.count);
}

static void check_one_run(struct verdict *verdict, const struct trial *trial, struct lines expected)
{
    char *printed = copy_printed(trial);
    char *difference = describe_difference(printed, expected);
    if (difference) {
        const char *where = trial->record ? "" : " on the GPU";
        bool are_kernels_silent = trial->record && trial->record->printed.count == 0;
        const char *reminder = are_kernels_silent ? "What the host prints does not count.\n" : "";
        fail_check(verdict, NOWHERE, "With %s%s, %s\n%sTo see every line: build/%s %s", trial->parameters, where,
                   difference, reminder, verdict->grading->entry->name, trial->parameters);
    }

    free(difference);
    free(printed);
}

void check_lines(struct verdict *verdict, const struct trial *trial, struct lines expected)
{
    for (; trial && verdict->credit >= 1; trial = trial->on_gpu)
        check_one_run(verdict, trial, expected);

    EACH (line, &expected)
        free(*line);
    free(expected.items);
}
