// A term: the marks of several labs, joined by student.
#pragma once
#include "marks.h"

struct term_check {
    const char *title;
    int failed, tried; // submissions
};

struct term_lab {
    char name[8];
    int number;
    double most, weight;
    LIST(struct term_check) checks;
};

struct term_student {
    const char *name, *name_key, *id, *email; // "" if unknown
    const char *moodle_id;                    // "" if the labs disagree, as they may; NULL if there is none
    const char *canvas_id;                    // may be NULL
    const struct person *person;              // may be NULL
    const struct mark *marks[LAB_LIMIT];      // by the lab's number; NULL if the lab has no row
    double total;                             // a percentage, or NO_SCORE while a lab is waiting for the instructor
};

struct term {
    LIST(struct term_lab) labs; // in order
    LIST(struct term_student *) students;
    struct roster *roster; // may be NULL
};

// marked_labs.c: adds a folder's lab to the term, and returns its marks and its number.
struct marks read_marked_lab(struct term *term, const char *folder, const struct term_settings *settings, int *number);
// joining.c
void join_roster(struct term *term);
void join_marks(struct term *term, const struct marks *marks, int lab_number, const char *folder);
// term_page.c
void write_term_page(FILE *out, const struct term *term);

static inline double score_in(const struct term_student *student, const struct term_lab *lab)
{
    return student->marks[lab->number] ? student->marks[lab->number]->score : NO_SCORE;
}
