// The files that Canvas and Moodle take back. A row is written only for a person whose id is certain.
#include "class.h"

#include <ctype.h>

// Whether a heading such as "Lab 4: Pinned memory (812)" is this lab's. "Lab 4 quiz (813)" is not.
static bool is_heading_of(const char *heading, const struct import_column *column)
{
    const char *id = strrchr(heading, '(');
    if (!id || !ends_with(heading, ")") || strncasecmp(heading, "lab", strlen("lab")) != 0)
        return false;

    const char *digits = heading + strlen("lab");
    digits += strspn(digits, " _-#");
    char *rest;
    if (!isdigit((unsigned char)*digits) || strtol(digits, &rest, 10) != strtol(column->lab + strlen("lab"), NULL, 10))
        return false;

    char *title = name_key(duplicate(rest, id - rest));
    return !*title || strcmp(title, name_key(column->title)) == 0;
}

// A lab's column in Canvas's export, if there is exactly one. Otherwise Canvas asks which assignment is meant.
static int column_in_export(const struct roster *roster, const struct import_column *column)
{
    int found = NO_COLUMN;
    for (int i = roster->identity_columns; (size_t)i < roster->sheet.header->cells.count; i++) {
        if (!is_heading_of(cell(roster->sheet.header, i), column))
            continue;
        if (found != NO_COLUMN)
            return NO_COLUMN;
        found = i;
    }
    return found;
}

static void write_cells(FILE *out, const struct sheet_row *row, size_t count)
{
    for (size_t column = 0; column < count; column++) {
        if (column)
            fputc(',', out);
        write_cell(out, unguarded(cell(row, (int)column)));
    }
}

// Where a lab's marks go, and what the assignment is worth there.
struct target {
    int export_column;
    double most;
};

static void write_canvas_headings(FILE *out, const struct roster *export, const struct import_column *columns,
                                  struct target *targets, size_t count)
{
    if (export)
        write_cells(out, export->sheet.header, export->identity_columns);
    else
        fputs("Student,ID,SIS User ID,SIS Login ID,Section", out);

    for (size_t i = 0; i < count; i++) {
        targets[i] = (struct target){export ? column_in_export(export, &columns[i]) : NO_COLUMN, columns[i].most};
        fputc(',', out);
        if (!export || targets[i].export_column == NO_COLUMN) {
            fputs(columns[i].lab, out);
            continue;
        }

        write_cell(out, cell(export->sheet.header, targets[i].export_column));
        double points;
        if (export->points_row && parse_number(cell(export->points_row, targets[i].export_column), &points) &&
            points > 0)
            targets[i].most = points;
    }

    fputs("\n    Points Possible", out);
    for (int column = 1; column < (export ? export->identity_columns : 5); column++)
        fputc(',', out);
    for (size_t i = 0; i < count; i++)
        fprintf(out, ",%g", targets[i].most);
    fputc('\n', out);
}

// An empty cell can erase a mark that was given by hand. So a person with no mark at all is left out, and a lab with no
// mark keeps what the export had. The export's other assignments are left out too, since they may have changed since.
void write_canvas_import(FILE *out, const struct roster *roster, const struct import_row *rows, size_t row_count,
                         const struct import_column *columns, size_t column_count)
{
    const struct roster *export = roster && roster->platform == CANVAS ? roster : NULL;
    struct target *targets = allocate(column_count * sizeof *targets);
    write_canvas_headings(out, export, columns, targets, column_count);

    for (size_t row = 0; row < row_count; row++) {
        const struct person *person = rows[row].person;
        bool has_score = false;
        for (size_t i = 0; i < column_count; i++)
            has_score |= !isnan(columns[i].scores[row]);
        if (!has_score || !rows[row].canvas_id || (export && !person))
            continue;

        if (export) {
            write_cells(out, person->row, export->identity_columns);
        } else {
            write_cell(out, rows[row].name);
            fprintf(out, ",%s,,,", rows[row].canvas_id);
        }

        for (size_t i = 0; i < column_count; i++) {
            double score = columns[i].scores[row] * targets[i].most / columns[i].most;
            fputc(',', out);
            if (isnan(score) && export && !parse_number(cell(person->row, targets[i].export_column), &score))
                write_cell(out, cell(person->row, targets[i].export_column));
            else
                write_number(out, score);
        }
        fputc('\n', out);
    }
    free(targets);
}

// In the worksheet's own scale, and with its own decimal sign.
static char *moodle_grade(const struct sheet_row *row, int grade_column, double share)
{
    const char *maximum = cell(row, grade_column + 1);
    double most = 100;
    parse_number(maximum, &most);

    char *grade = format("%.10g", round(100 * share * most) / 100);
    if (strchr(maximum, ',') && strchr(grade, '.'))
        *strchr(grade, '.') = ',';
    return grade;
}

// The worksheet goes back as it came, with the grades filled in. Moodle passes over a row whose grade has not changed.
void write_moodle_worksheet(FILE *out, const struct roster *roster, const struct marks *marks, double most)
{
    size_t width = roster->sheet.header->cells.count;
    write_cells(out, roster->sheet.header, width);
    fputc('\n', out);

    EACH (mark, marks) {
        if (!mark->person)
            continue;

        const struct sheet_row *row = mark->person->row;
        for (int column = 0; (size_t)column < width; column++) {
            const char *text = unguarded(cell(row, column));
            if (column == roster->grade_column && !isnan(mark->score))
                text = moodle_grade(row, column, mark->score / most);

            // The last column is the instructor's feedback, which Moodle takes back, so it must not gain a guard.
            if (column)
                fputc(',', out);
            if ((size_t)column + 1 == width && starts_with(text, "- "))
                write_quoted(out, text);
            else
                write_cell(out, text);
        }
        fputc('\n', out);
    }
}
