// Reads a folder that --class wrote. The overrides and the course's settings are applied again, so an appeal needs no
// regrade. A folder whose marks.csv has no column `grader_score` has the grader's own scores in `score`.
#include "class.h"
#include "term.h"

#include <dirent.h>

struct columns {
    int name, id, score, most, status, late, automatic, written, penalty, answers, group, email, platform, flags;
};

static bool is_header(const struct sheet_row *rows, size_t count)
{
    return column_named(rows, "student") == 0 && column_named(rows, "maxscore") != NO_COLUMN;
}

// The columns after the checks go by their place, since a lab's author may have given a check the same name.
static struct columns find_columns(const struct sheet_row *header)
{
    int automatic = column_named(header, "graderscore");
    int after_checks = automatic == NO_COLUMN ? (int)header->cells.count : automatic;
    return (struct columns){.name = 0,
                            .id = column_named(header, "id"),
                            .score = column_named(header, "score"),
                            .most = column_named(header, "maxscore"),
                            .status = column_named(header, "status"),
                            .late = column_named(header, "late"),
                            .automatic = automatic,
                            .written = after_checks + 1,
                            .penalty = after_checks + 2,
                            .answers = after_checks + 3,
                            .group = after_checks + 4,
                            .email = after_checks + 5,
                            .platform = after_checks + 6,
                            .flags = after_checks + 7};
}

static double number_in(const struct sheet *sheet, const struct sheet_row *row, int column, double if_empty)
{
    double number = if_empty;
    if (*cell(row, column) && !parse_number(cell(row, column), &number))
        refuse_row(sheet, row, "\"%s\" is not a number.", cell(row, column));
    return number;
}

// The gradebook works the score out again, so one that was typed over would be lost without a word.
static void refuse_edited_score(const struct sheet *sheet, const struct sheet_row *row, const struct columns *columns)
{
    double score = number_in(sheet, row, columns->score, NO_SCORE);
    double expected = number_in(sheet, row, columns->automatic, NO_SCORE) - number_in(sheet, row, columns->penalty, 0);
    bool is_derived = !has_word("overridden unread", cell(row, columns->status)) && !*cell(row, columns->written);

    if (is_derived && !isnan(score) && !(fabs(score - expected) < 0.011))
        refuse_row(sheet, row, "the score %g was entered by hand. Put it in overrides.csv, and run --class again.",
                   score);
}

static struct mark read_mark(const struct sheet *sheet, const struct sheet_row *row, const struct columns *columns)
{
    bool has_details = columns->automatic != NO_COLUMN;
    const char *late = cell(row, columns->late);
    struct mark mark = {.name = unguarded(cell(row, columns->name)),
                        .id = unguarded(cell(row, columns->id)),
                        .email = unguarded(cell(row, columns->email)),
                        .group = unguarded(cell(row, columns->group)),
                        .status = cell(row, columns->status),
                        .flags = format("%s", cell(row, columns->flags)),
                        .answer_files = (int)number_in(sheet, row, columns->answers, 1),
                        .automatic =
                            number_in(sheet, row, has_details ? columns->automatic : columns->score, NO_SCORE)};
    check_id(sheet, row, mark.id);
    if (has_details)
        refuse_edited_score(sheet, row, columns);
    if (*late)
        mark.lateness = strcmp(late, "yes") == 0 ? LATE : ON_TIME;

    // Without the column, only Canvas gives an id and says who was late, and only Moodle gives an id and does not.
    const char *platform = cell(row, columns->platform);
    if (!has_details && *mark.id)
        platform = *late ? "canvas" : "moodle";
    if (strcmp(platform, "canvas") == 0)
        mark.platform = CANVAS;
    if (strcmp(platform, "moodle") == 0)
        mark.platform = MOODLE;
    return mark;
}

// A stored report's JSON has each check's title, in order.
static void take_titles(struct term_lab *lab, const char *json)
{
    for (const char *at = json; (at = strstr(at, "\"title\": \""));) {
        char *title = allocate(strlen(at));
        char *end = title;
        for (at += strlen("\"title\": \""); *at && *at != '"'; at++) {
            at += at[0] == '\\' && at[1];
            *end++ = *at;
        }
        PUSH(&lab->checks, {.title = title});
    }
}

// Those with feedback are the folder's current submissions.
static void count_failures(struct term_lab *lab, const char *folder)
{
    struct dirent **entries = NULL;
    for (int i = 0, count = scandir(format("%s/feedback", folder), &entries, NULL, NULL); i < count; i++) {
        const char *name = entries[i]->d_name;
        char *path = format("%s/results/%.*s", folder, (int)strcspn(name, "."), name);
        struct stored_result result = {0};

        if (ends_with(name, ".json") && read_result(path, &result) && strcmp(result.status, "graded") == 0) {
            if (!lab->checks.count)
                take_titles(lab, result.json);
            for (size_t j = 0; j < MIN(lab->checks.count, result.checks.count); j++) {
                lab->checks.items[j].tried++;
                lab->checks.items[j].failed += result.checks.items[j].has_failed;
            }
        }

        CLEAR(&result.checks);
        free(result.text);
        free(path);
        free(entries[i]);
    }
    free(entries);
}

// Two sections of a class may have been marked into two folders.
static struct term_lab *lab_in(struct term *term, const char *folder, const struct term_settings *settings)
{
    char *conf = read_file(format("%s/class.conf", folder), 4096, NULL);
    if (!conf || !starts_with(conf, "class 1 lab"))
        die("%s is not a folder of marks. --class writes those.", shown_path(folder));

    int number = (int)(strtoul(conf + strlen("class 1 lab"), NULL, 10) % LAB_LIMIT);
    EACH (lab, &term->labs)
        if (lab->number == number)
            return lab;

    struct term_lab *lab = APPEND(&term->labs);
    *lab = (struct term_lab){.number = number, .weight = settings->weights[number]};
    snprintf(lab->name, sizeof lab->name, "lab%02d", number);
    return lab;
}

struct marks read_marked_lab(struct term *term, const char *folder, const struct term_settings *settings, int *number)
{
    struct term_lab *lab = lab_in(term, folder, settings);
    *number = lab->number;

    struct sheet sheet = read_sheet(format("%s/marks.csv", folder), is_header);
    if (!sheet.header || !sheet.rows.count)
        die("%s has no marks. Run --class on that folder again.", sheet.path);

    struct columns columns = find_columns(sheet.header);
    struct marks marks = {0};
    EACH (row, &sheet.rows)
        PUSH(&marks, read_mark(&sheet, row, &columns));

    double most = number_in(&sheet, sheet.rows.items, columns.most, 100);
    if (most <= 0 || (lab->most && lab->most != most))
        die("%s is not out of the same points as the lab's other marks.", sheet.path);
    lab->most = most;

    settle_marks(&marks, folder, lab->name, most, settings);
    count_failures(lab, folder);
    return marks;
}
