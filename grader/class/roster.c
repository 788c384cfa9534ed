// Reads a roster, and works out which of the three kinds it is.
//
// Canvas's export is known by its headings. Moodle's headings are in the site's language, so its worksheet is known by
// its shape: every row starts with the same word and a number, and a column further on holds the maximum grade.
#include "class.h"

#include <ctype.h>

#define ID_HEADINGS "id studentid userid sisuserid idnumber studentnumber studentno matriculationnumber username login"
#define NAME_HEADINGS "name fullname studentname student"
#define EMAIL_HEADINGS "email emailaddress mail"
#define GROUP_HEADINGS "group groupname team"

static bool has_sis_column(const struct sheet_row *header)
{
    EACH (heading, &header->cells)
        if (strstr(*heading, "SIS") || strcasestr(*heading, "sis ") == *heading)
            return true;
    return false;
}

static bool is_canvas_header(const struct sheet_row *row)
{
    int id_column = column_named(row, "id");
    if (column_named(row, "student lastname") > 0)
        return false;

    bool has_section = column_named(row, "section") > id_column && column_named(row, "student") == 0;
    return (id_column == 1 || id_column == 2) && (has_sis_column(row) || has_section);
}

// The length of "Participant " in "Participant 71", or 0 if the text is not a word and then a number.
static size_t participant_word_length(const char *text)
{
    size_t length = strcspn(text, "0123456789");
    return is_digits(text + length) ? length : 0;
}

// The maximum grade is the same number in every row. It follows the grade, and something else follows it.
static bool is_maximum_column(const struct sheet_row *rows, size_t count, int column)
{
    double first, number;
    if (!parse_number(cell(&rows[1], column), &first) || first <= 0)
        return false;

    for (size_t i = 1; i < count; i++) {
        const char *grade = cell(&rows[i], column - 1);
        if (!participant_word_length(cell(&rows[i], 0)))
            continue;

        if (!parse_number(cell(&rows[i], column), &number) || number != first)
            return false;
        if (*grade && !parse_number(grade, &number))
            return false;
        if (!*cell(&rows[i], column + 1) || parse_number(cell(&rows[i], column + 1), &number))
            return false;
    }
    return true;
}

static int moodle_grade_column(const struct sheet_row *rows, size_t count)
{
    if (count < 2 || !participant_word_length(cell(&rows[1], 0)) || participant_word_length(cell(rows, 0)))
        return NO_COLUMN;

    int maximum_column = column_named(rows, "maximumgrade");
    if (maximum_column != NO_COLUMN)
        return column_named(rows, "grade") == maximum_column - 1 ? maximum_column - 1 : NO_COLUMN;

    for (int column = 3; (size_t)column < rows->cells.count; column++)
        if (is_maximum_column(rows, count, column))
            return column - 1;
    return NO_COLUMN;
}

static bool is_roster_header(const struct sheet_row *rows, size_t count)
{
    return is_canvas_header(rows) || moodle_grade_column(rows, count) != NO_COLUMN ||
           column_named(rows, ID_HEADINGS " " NAME_HEADINGS " " EMAIL_HEADINGS " lastname surname") != NO_COLUMN;
}

static const char *first_email(const struct sheet_row *row, int end_column)
{
    for (int column = 0; column < end_column; column++) {
        const char *text = cell(row, column);
        if (strchr(text, '@') > text && !strchr(text, ' '))
            return text;
    }
    return "";
}

static const char *id_in(const struct sheet_row *row, int column)
{
    if (*cell(row, column))
        drop_zero_fraction(row->cells.items[column]);
    return cell(row, column);
}

static void add_person(struct roster *roster, struct person person)
{
    check_id(&roster->sheet, person.row, person.id);
    if (!*person.name)
        person.name = person.id;
    person.name_key = name_key(person.name);
    person.id_key = id_key(person.id);

    // Canvas lists a student once for each section, and lists are pasted together.
    const struct person *twin = *person.id ? person_with_id(roster, person.id) : NULL;
    if (twin && strcmp(twin->name_key, person.name_key) == 0)
        return;
    if (twin)
        refuse_row(&roster->sheet, person.row, "the id %s is also on line %d.", person.id, twin->row->line);

    PUSH(&roster->people, person);
}

// Rows with no id hold the points possible and other settings. Each assignment's heading ends in its id: "Lab 4 (812)".
static void read_canvas(struct roster *roster)
{
    const struct sheet_row *header = roster->sheet.header;
    int id_column = column_named(header, "id");
    int login_column = column_named(header, "sisloginid");
    int group_column = column_named(header, GROUP_HEADINGS);

    roster->platform = CANVAS;
    roster->identity_columns = column_named(header, "section") + 1;
    if (!roster->identity_columns) {
        int column = id_column;
        while ((size_t)column < header->cells.count && !ends_with(cell(header, column), ")"))
            column++;
        roster->identity_columns = column;
    }

    EACH (row, &roster->sheet.rows) {
        if (!*cell(row, id_column)) {
            if (strcasestr(cell(row, 0), "possible") || !roster->people.count)
                roster->points_row = row;
            continue;
        }

        add_person(roster,
                   (struct person){.name = id_column == 2 ? format("%s, %s", cell(row, 0), cell(row, 1)) : cell(row, 0),
                                   .id = id_in(row, id_column),
                                   .email = first_email(row, roster->identity_columns),
                                   .login = cell(row, login_column),
                                   .group = cell(row, group_column),
                                   .row = row});
    }
}

// The groups are found later, from the download, since only their names show which column holds them.
static void read_moodle(struct roster *roster, int grade_column)
{
    const struct sheet *sheet = &roster->sheet;
    const char *first_id = cell(sheet->rows.items, 0);

    roster->platform = MOODLE;
    roster->grade_column = grade_column;
    roster->status_column = column_named(sheet->header, "status statut estado stato");
    roster->participant_word = duplicate(first_id, participant_word_length(first_id));

    // With anonymous marking there is no column of names.
    bool has_names = grade_column > 1 && roster->status_column != 1;

    EACH (row, &sheet->rows) {
        size_t word_length = participant_word_length(cell(row, 0));
        if (!word_length)
            refuse_row(sheet, row, "\"%s\" is not an identifier, such as \"%s\".", cell(row, 0), first_id);

        add_person(roster, (struct person){.name = cell(row, has_names ? 1 : 0),
                                           .id = cell(row, 0) + word_length,
                                           .email = first_email(row, grade_column),
                                           .login = "",
                                           .group = "",
                                           .row = row});
    }
}

static bool is_column_of_ids(const struct sheet *sheet, int column)
{
    EACH (row, &sheet->rows)
        if (!strpbrk(cell(row, column), "0123456789") || strchr(cell(row, column), ' '))
            return false;
    return true;
}

static void read_list(struct roster *roster)
{
    const struct sheet *sheet = &roster->sheet;
    int id_column = column_named(sheet->header, ID_HEADINGS);
    int name_column = column_named(sheet->header, NAME_HEADINGS);
    int first_column = column_named(sheet->header, "firstname givenname");
    int last_column = column_named(sheet->header, "lastname surname familyname");
    int login_column = column_named(sheet->header, "username login github githubusername");
    int group_column = column_named(sheet->header, GROUP_HEADINGS);

    // With no headings, a row is an id, or an id and a name in either order.
    if (!sheet->header) {
        id_column = !is_column_of_ids(sheet, 0) && is_column_of_ids(sheet, 1);
        name_column = !id_column;
    }

    EACH (row, &sheet->rows) {
        if (!sheet->header && *cell(row, 2) && !strchr(cell(row, 2), '@'))
            refuse_row(sheet, row,
                       "a list with more than two columns needs a row of headings, such as: id,name,email,group");

        struct person person = {.name = cell(row, name_column),
                                .id = id_in(row, id_column),
                                .email = first_email(row, (int)row->cells.count),
                                .login = cell(row, login_column),
                                .group = cell(row, group_column),
                                .row = row};
        if (!*person.name && last_column != NO_COLUMN)
            person.name = format("%s %s", cell(row, first_column), cell(row, last_column));
        if (!*person.name && !*person.id)
            person.name = person.email;
        if (!*person.name && !*person.id)
            refuse_row(sheet, row, "this row has neither an id nor a name.");

        add_person(roster, person);
    }
}

// A platform's own file that has been rearranged cannot go back to the platform, so it is not taken for a plain list.
static void refuse_if_rearranged(const struct sheet *sheet)
{
    const struct sheet_row *header = sheet->header;
    if (!header)
        return;

    bool has_points_row = false;
    EACH (row, &sheet->rows)
        EACH (text, &row->cells)
            has_points_row |= strcasecmp(*text, "Points Possible") == 0;

    if (has_points_row || (has_sis_column(header) && column_named(header, "id") != NO_COLUMN))
        die("%s is from Canvas, but does not start with the columns Student and ID. Export it again.", sheet->path);

    int identifier_column = column_named(header, "identifier");
    if (!sheet->rows.count || !starts_with(cell(sheet->rows.items, identifier_column), "Participant "))
        return;

    if (column_named(header, "scale") != NO_COLUMN)
        die("%s is a worksheet of an assignment that is graded on a scale. Grade it in points.", sheet->path);
    die("%s is from Moodle, but needs Identifier first, and Grade with Maximum Grade after it. Download it again.",
        sheet->path);
}

struct roster *read_roster(const char *path)
{
    struct roster *roster = allocate(sizeof *roster);
    roster->sheet = read_sheet(path, is_roster_header);

    const struct sheet_row *header = roster->sheet.header;
    int grade_column = header ? moodle_grade_column(header, roster->sheet.rows.count + 1) : NO_COLUMN;
    if (header && is_canvas_header(header)) {
        read_canvas(roster);
    } else if (grade_column != NO_COLUMN) {
        read_moodle(roster, grade_column);
    } else {
        refuse_if_rearranged(&roster->sheet);
        read_list(roster);
    }

    if (!roster->people.count)
        die("%s lists no students.", roster->sheet.path);
    return roster;
}

const struct person *person_with_id(const struct roster *roster, const char *id)
{
    char *key = id_key(id);
    const struct person *found = NULL;
    EACH (person, &roster->people)
        if (*key && !found && strcmp(person->id_key, key) == 0)
            found = person;
    free(key);
    return found;
}
