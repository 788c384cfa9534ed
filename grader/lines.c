// Holds what kernels printed against the lines that were expected.
#include "lines.h"

#include "grader.h"

static bool has_form_of(const char *line, const char *example)
{
    for (;; line++, example++) {
        line += strspn(line, "-0123456789");
        example += strspn(example, "-0123456789");
        if (*line != *example || !*line)
            return *line == *example;
    }
}

// The first line that is missing and the first that is out of place, in words; NULL if there is neither.
static char *describe_difference(char *printed, struct lines expected)
{
    bool *is_seen = allocate(expected.count + 1);
    const char *stray = NULL, *other = NULL;
    bool is_stray_repeated = false;
    size_t seen = 0;
    for (char *line; (line = strsep(&printed, "\n"));) {
        if (!has_form_of(line, expected.items[0])) {
            if (*line && !other)
                other = line;
            continue;
        }
        size_t i = 0;
        while (i < expected.count && strcmp(line, expected.items[i]) != 0)
            i++;
        if (i < expected.count && !is_seen[i])
            is_seen[i] = true, seen++;
        else if (!stray)
            stray = line, is_stray_repeated = i < expected.count;
    }
    char *text = NULL;
    if (seen < expected.count) {
        size_t missing = 0;
        while (is_seen[missing])
            missing++;
        append(&text, "kernels printed %zu of the %zu line%s expected.\nMissing:\n  %s", seen, expected.count,
               plural(expected.count), expected.items[missing]);
        if (!seen && !stray)
            stray = other;
    } else if (stray) {
        append(&text, "kernels printed every line expected, and more.");
    }
    if (stray)
        append(&text, "\n%s\n  %.100s", is_stray_repeated ? "This came twice or more:" : "Not expected:", stray);
    free(is_seen);
    return text;
}

void check_lines(struct verdict *verdict, const struct trial *trial, struct lines expected)
{
    for (; trial && verdict->credit >= 1; trial = trial->on_gpu) {
        // Only the simulator can tell what kernels printed from what the host did.
        const struct record *record = trial->record;
        char *printed = record ? format("%.*s", (int)record->printed.count, record->printed.items ?: "")
                               : format("%s", printed_by(trial));
        char *difference = describe_difference(printed, expected);
        if (difference)
            fail_check(verdict, NOWHERE, "With %s%s, %s\n%sTo see every line: build/%s %s", trial->parameters,
                       record ? "" : " on the GPU", difference,
                       record && !record->printed.count ? "What the host prints does not count.\n" : "",
                       verdict->grading->entry->name, trial->parameters);
        free(difference);
        free(printed);
    }
    EACH (line, &expected)
        free(*line);
    free(expected.items);
}
