// The list of a class's students: Canvas's gradebook export, Moodle's grading worksheet, or a plain list.
#pragma once
#include "spreadsheet.h"

enum platform { FOLDERS, CANVAS, MOODLE }; // a plain list, like a folder of folders, belongs to no platform

// Text that the roster lacks is "".
struct person {
    const char *name, *id, *email, *login, *group;
    const char *name_key, *id_key;
    const struct sheet_row *row;
};

struct roster {
    enum platform platform;
    struct sheet sheet;
    LIST(struct person) people;

    // Canvas.
    int identity_columns;               // those before the first assignment's
    const struct sheet_row *points_row; // may be NULL

    // Moodle.
    int grade_column, status_column;
    const char *participant_word; // "Participant ", in the site's language
};

struct roster *read_roster(const char *path); // ends the program with a message if it cannot
const struct person *person_with_id(const struct roster *roster, const char *id);
