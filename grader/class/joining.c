// Works out which rows of different labs are the same student.
//
// An id is the best evidence, but Moodle makes new ids for each assignment, so those are never joined on. Next comes an
// e-mail address. A name is used only if nothing better contradicts it, and only one student has it.
#include "class.h"
#include "term.h"

struct indexes {
    struct table by_id, by_email, by_name;
};

static struct indexes indexes;
static struct term_student many; // in by_name, for a name that several students have

static bool has_lasting_id(const struct mark *mark)
{
    return *mark->id && mark->platform != MOODLE;
}

static bool contradicts(const struct term_student *student, const struct mark *mark)
{
    bool has_other_id = has_lasting_id(mark) && *student->id && strcmp(id_key(student->id), id_key(mark->id)) != 0;
    bool has_other_email = *mark->email && *student->email && strcasecmp(student->email, mark->email) != 0;
    return has_other_id || has_other_email;
}

// Two students with one name, and no address, can be told apart only if Moodle happens to have kept their ids.
static struct term_student *find_namesake(const struct term *term, const struct mark *mark, const char *key)
{
    EACH (student, &term->students) {
        bool has_same_id = (*student)->moodle_id && *mark->id && strcmp((*student)->moodle_id, mark->id) == 0;
        if (has_same_id && strcmp((*student)->name_key, key) == 0 && !contradicts(*student, mark))
            return *student;
    }
    return NULL;
}

static struct term_student *find_student(const struct term *term, const struct mark *mark, const char *key,
                                         bool is_name_shared)
{
    struct term_student *student = has_lasting_id(mark) ? table_get(&indexes.by_id, id_key(mark->id)) : NULL;
    if (!student && *mark->email)
        student = table_get(&indexes.by_email, id_key(mark->email));
    if (student)
        return student;

    student = table_get(&indexes.by_name, key);
    if (student == &many || is_name_shared)
        return find_namesake(term, mark, key);
    return student && !contradicts(student, mark) ? student : NULL;
}

static struct term_student *new_student(struct term *term, const struct mark *mark, const char *key)
{
    struct term_student *student = allocate(sizeof *student);
    *student = (struct term_student){.name = mark->name, .name_key = key, .id = "", .email = ""};
    PUSH(&term->students, student);

    table_put(&indexes.by_name, key, table_get(&indexes.by_name, key) ? &many : student);
    return student;
}

static void learn_from(struct term_student *student, const struct mark *mark)
{
    if (has_lasting_id(mark) && !*student->id) {
        student->id = mark->id;
        table_put(&indexes.by_id, id_key(mark->id), student);
    }
    if (*mark->email && !*student->email) {
        student->email = mark->email;
        table_put(&indexes.by_email, id_key(mark->email), student);
    }

    if (mark->platform == CANVAS && is_digits(mark->id))
        student->canvas_id = mark->id;
    if (mark->platform == MOODLE)
        student->moodle_id = !student->moodle_id || strcmp(student->moodle_id, mark->id) == 0 ? mark->id : "";
}

void join_roster(struct term *term)
{
    const struct roster *roster = term->roster;
    EACH (person, &roster->people) {
        struct mark entry = {
            .name = person->name, .id = person->id, .email = person->email, .platform = roster->platform};
        struct term_student *student = new_student(term, &entry, person->name_key);
        student->person = person;
        learn_from(student, &entry);
    }
}

static void add_mark(struct term_student *student, const struct mark *mark, int lab_number, const char *folder)
{
    const struct mark *known = student->marks[lab_number];
    bool is_empty = isnan(mark->score) && !is_waiting(mark);
    if (known && is_empty)
        return;

    if (known && (is_waiting(known) || !isnan(known->score)) && known->score != mark->score) {
        write_indented(
            stderr, 0,
            format("%s has two different marks for lab%02d, one of them in %s. Give one folder for each lab, or "
                   "put the right mark in the overrides.csv of both.",
                   mark->name, lab_number, shown_path(folder)));
        exit(2);
    }
    student->marks[lab_number] = mark;
}

void join_marks(struct term *term, const struct marks *marks, int lab_number, const char *folder)
{
    // A name that two rows of this lab have says nothing about who either is.
    char **keys = allocate(marks->count * sizeof *keys);
    struct table owners = {0};
    for (size_t i = 0; i < marks->count; i++) {
        keys[i] = name_key(marks->items[i].name);
        table_put(&owners, keys[i], table_get(&owners, keys[i]) ? (void *)&many : &marks->items[i]);
    }

    for (size_t i = 0; i < marks->count; i++) {
        // A submission that the roster could not place stays apart, and its id is not trusted.
        struct mark *mark = &marks->items[i];
        bool is_stranger = has_word(mark->flags, NOT_ON_ROSTER) || has_word(mark->flags, "doubtful-id");
        if (is_stranger) {
            mark->id = "";
            append(&keys[i], " %s", NOT_ON_ROSTER);
        }

        struct term_student *student = find_student(term, mark, keys[i], table_get(&owners, keys[i]) == &many);
        if (!student || (is_stranger && student->marks[lab_number]))
            student = new_student(term, mark, keys[i]);

        learn_from(student, mark);
        add_mark(student, mark, lab_number, folder);
    }
    table_free(&owners);
    free(keys);
}
