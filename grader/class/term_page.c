// The instructor's page on a term: who is falling behind, which checks the class fails, and every mark.
#include "class.h"
#include "page.h"
#include "term.h"

enum { LOW_PERCENT = 50, RECENT_LABS = 2, CHECKS_SHOWN = 15, BAR_PIXELS = 200 };

static bool is_pending(const struct term_student *student, const struct term_lab *lab)
{
    return student->marks[lab->number] && is_waiting(student->marks[lab->number]);
}

static bool is_low(const struct term_student *student, const struct term_lab *lab)
{
    return !is_pending(student, lab) && !(100 * score_in(student, lab) >= LOW_PERCENT * lab->most);
}

// NULL, or why the student seems to be falling behind.
static char *worry_about(const struct term *term, const struct term_student *student)
{
    char *missed = NULL;
    size_t low_in_a_row = 0;
    EACH (lab, &term->labs) {
        if (isnan(score_in(student, lab)) && !is_pending(student, lab))
            append(&missed, "%s%s", missed ? ", " : "", lab->name);
        low_in_a_row = is_low(student, lab) ? low_in_a_row + 1 : 0;
    }

    char *worry = NULL;
    if (student->total < LOW_PERCENT)
        append(&worry, "The total is under %d%%. ", LOW_PERCENT);
    if (low_in_a_row >= RECENT_LABS)
        append(&worry, "The last %zu labs are under %d%%. ", low_in_a_row, LOW_PERCENT);

    bool has_missed_last = missed && ends_with(missed, LAST(&term->labs)->name);
    if (missed && (worry || has_missed_last))
        append(&worry, "Nothing was handed in for %s.", missed);
    free(missed);
    return worry;
}

static void write_total(FILE *out, const struct term_student *student)
{
    if (isnan(student->total))
        fputs("<td class='number faint'>waiting", out);
    else
        fprintf(out, "<td class='number%s'>%.1f", student->total < LOW_PERCENT ? " low" : "", student->total);
}

static void begin_row(FILE *out, const struct term_student *student)
{
    fputs("<tr>", out);
    write_element(out, "td", student->name);
    write_element(out, "td class=faint", student->id);
}

static int lowest_total_first(const void *a, const void *b)
{
    const struct term_student *first = *(struct term_student *const *)a;
    const struct term_student *second = *(struct term_student *const *)b;
    double difference = (isnan(first->total) ? 100 : first->total) - (isnan(second->total) ? 100 : second->total);
    return difference ? (difference > 0) - (difference < 0) : strcmp(first->name_key, second->name_key);
}

static void write_falling_behind(FILE *out, const struct term *term)
{
    size_t count = term->students.count;
    struct term_student **students = duplicate(term->students.items, count * sizeof *students);
    qsort(students, count, sizeof *students, lowest_total_first);

    fputs("<h2>Falling behind</h2>\n", out);
    size_t shown = 0;
    for (size_t i = 0; i < count; i++) {
        char *worry = worry_about(term, students[i]);
        if (!worry)
            continue;

        if (!shown++)
            fputs("<table>\n<thead><tr><th>Student<th>Id<th class=number>Total<th>Why</tr></thead>\n", out);
        begin_row(out, students[i]);
        write_total(out, students[i]);
        fprintf(out, "<td>%s</tr>\n", worry);
    }
    fputs(shown ? "</table>\n" : "<p>Nobody is.</p>\n", out);
    free(students);
}

static void write_waiting(FILE *out, const struct term *term)
{
    size_t shown = 0;
    EACH (student, &term->students) {
        EACH (lab, &term->labs) {
            const struct mark *mark = (*student)->marks[lab->number];
            bool is_stranger = mark && (has_word(mark->flags, NOT_ON_ROSTER) || has_word(mark->flags, "doubtful-id"));
            if (!is_pending(*student, lab) && !is_stranger)
                continue;

            if (!shown++)
                fputs("<h2>Waiting for you</h2>\n<table>\n<thead><tr><th>Student<th>Id<th>Lab<th>Status</tr></thead>\n",
                      out);
            begin_row(out, *student);
            write_element(out, "td", lab->name);
            write_element(out, "td", is_stranger ? "not matched to a student" : mark->status);
            fputs("</tr>\n", out);
        }
    }
    if (shown)
        fputs("</table>\n", out);
}

struct failure {
    const struct term_lab *lab;
    const struct term_check *check;
    double share;
};

static int most_failed_first(const void *a, const void *b)
{
    const struct failure *first = a;
    const struct failure *second = b;
    if (first->share != second->share)
        return first->share < second->share ? 1 : -1;
    if (first->lab != second->lab)
        return first->lab->number - second->lab->number;
    return (int)(first->check - second->check);
}

static void write_failed_checks(FILE *out, const struct term *term)
{
    LIST(struct failure) failures = {0};
    EACH (lab, &term->labs)
        EACH (check, &lab->checks)
            if (check->failed)
                PUSH(&failures, {lab, check, (double)check->failed / check->tried});

    fputs("<h2>Checks that the class fails most</h2>\n", out);
    if (!failures.count) {
        fputs("<p>No check was failed.</p>\n", out);
        return;
    }

    qsort(failures.items, failures.count, sizeof *failures.items, most_failed_first);
    fputs("<p>Of the submissions that compiled. A check that waited for an earlier one does not count.</p>\n"
          "<table>\n<thead><tr><th>Lab<th>Check<th class=number>Failed<th class=number>Share<th></tr></thead>\n",
          out);
    for (const struct failure *failure = failures.items; failure < failures.items + MIN(failures.count, CHECKS_SHOWN);
         failure++) {
        fprintf(out, "<tr><td>%s</td>", failure->lab->name);
        write_element(out, "td", failure->check->title);
        fprintf(
            out,
            "<td class=number>%d of %d<td class=number>%.0f%%<td><span class=bar style='width:%.0fpx'></span></tr>\n",
            failure->check->failed, failure->check->tried, 100 * failure->share, BAR_PIXELS * failure->share);
    }
    fputs("</table>\n", out);
}

static void write_mark(FILE *out, const struct term_student *student, const struct term_lab *lab)
{
    const struct mark *mark = student->marks[lab->number];
    if (is_pending(student, lab)) {
        fputs("<td class='number faint'>waiting", out);
        return;
    }

    fputs(is_low(student, lab) ? "<td class='number low'>" : "<td class=number>", out);
    if (!mark || isnan(mark->score)) {
        fputs("none", out);
        return;
    }

    write_number(out, mark->score);
    if (strcmp(mark->status, "overridden") == 0)
        fputs("<sup>H</sup>", out);
    if (!isnan(mark->penalty))
        fputs("<sup>L</sup>", out);
}

static void write_all_marks(FILE *out, const struct term *term)
{
    fprintf(out,
            "<h2>Every mark</h2>\n<p>Marks under %d%% are bold. H is a mark given by hand, and L one that lost points "
            "for being late.</p>\n<table>\n<thead><tr><th>Student<th>Id",
            LOW_PERCENT);
    EACH (lab, &term->labs) {
        fprintf(out, "<th class=number>%s", lab->name);
        if (lab->weight != 1)
            fprintf(out, "<br><span class=faint>&times;%g</span>", lab->weight);
    }
    fputs("<th class=number>Total</tr></thead>\n", out);

    EACH (student, &term->students) {
        begin_row(out, *student);
        EACH (lab, &term->labs)
            write_mark(out, *student, lab);
        write_total(out, *student);
        fputs("</tr>\n", out);
    }
    fputs("</table>\n", out);
}

void write_term_page(FILE *out, const struct term *term)
{
    begin_page(out, "The term so far");
    fprintf(out,
            "<p>%zu student%s and %zu lab%s. The total is the weighted mean of the labs, as a percentage. A lab that "
            "was not handed in counts as 0.</p>\n",
            term->students.count, plural(term->students.count), term->labs.count, plural(term->labs.count));

    write_waiting(out, term);
    write_falling_behind(out, term);
    write_failed_checks(out, term);
    write_all_marks(out, term);
    end_page(out);
}
