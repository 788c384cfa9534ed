// One person's mark for one lab, from the grader's score to the figure that goes into the gradebook.
#pragma once
#include "folder.h"
#include "roster.h"

#define NO_SCORE NAN
#define NOTHING_SENT "nothing-sent"
#define NOT_ON_ROSTER "not-on-roster"

struct submission;

// Text that is unknown is "".
struct mark {
    const char *name, *id, *email, *group;
    enum platform platform; // FOLDERS unless `id` is known to be this platform's id for this person
    enum { LATENESS_UNKNOWN, ON_TIME, LATE } lateness;
    int answer_files;
    const char *status;
    char *flags;
    double automatic; // the grader's score

    // Set by settle_marks.
    double written, penalty, score;
    const char *note; // the instructor's reason

    const struct person *person;   // may be NULL
    struct submission *submission; // NULL if nothing was sent, and in the gradebook
    const char *canvas_id;         // NULL if it is not certain
};

struct marks {
    struct mark *items;
    size_t count, capacity;
};

// overrides.c: applies the folder's overrides.csv and the course's settings. A mistake in the file ends the program.
void settle_marks(struct marks *marks, const char *folder, const char *lab, double most,
                  const struct term_settings *term);
void add_flag(char **flags, const char *flag);
bool is_waiting(const struct mark *mark); // for the instructor: something was handed in, and it has no score

// imports.c: the files that a platform takes back. Each lab is a column, with a score or NO_SCORE for each person.
struct import_column {
    const char *lab, *title; // "lab04" and "pinned-memory"
    double most;
    double *scores;
};
struct import_row {
    const char *name, *canvas_id;
    const struct person *person; // on Canvas's export, or NULL
};
void write_canvas_import(FILE *out, const struct roster *roster, const struct import_row *rows, size_t row_count,
                         const struct import_column *columns, size_t column_count);
void write_moodle_worksheet(FILE *out, const struct roster *roster, const struct marks *marks, double most);
