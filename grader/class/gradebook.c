// Joins the folders of several labs into gradebook.csv, the platform's import file, and a page for the instructor.
#include "class.h"
#include "term.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

static int by_number(const void *a, const void *b)
{
    return ((const struct term_lab *)a)->number - ((const struct term_lab *)b)->number;
}

static int by_name(const void *a, const void *b)
{
    const struct term_student *first = *(struct term_student *const *)a;
    const struct term_student *second = *(struct term_student *const *)b;
    int order = strcmp(first->name_key, second->name_key);
    if (!order)
        order = strcmp(first->id, second->id);
    return order ? order : strcmp(first->email, second->email);
}

// The weighted mean of the labs' percentages. A lab that was not handed in counts as 0. One that is waiting for the
// instructor leaves the total empty, since any figure would be wrong.
static double total_of(const struct term *term, const struct term_student *student)
{
    double points = 0;
    double weights = 0;
    EACH (lab, &term->labs) {
        const struct mark *mark = student->marks[lab->number];
        if (lab->weight && mark && is_waiting(mark))
            return NO_SCORE;

        if (mark && !isnan(mark->score))
            points += lab->weight * 100 * mark->score / lab->most;
        weights += lab->weight;
    }
    return ratio(points, weights);
}

// Moodle's ids serve only if every lab has the same ones. Otherwise e-mail addresses stand in.
static void choose_moodle_ids(const struct term *term)
{
    bool are_ids_kept = true;
    EACH (student, &term->students)
        are_ids_kept &= !(*student)->moodle_id || *(*student)->moodle_id;

    EACH (student, &term->students)
        if (!*(*student)->id && (*student)->moodle_id)
            (*student)->id = are_ids_kept ? (*student)->moodle_id : (*student)->email;
}

static void write_scores(FILE *out, const struct term *term, const struct term_student *student)
{
    EACH (lab, &term->labs) {
        fputc(',', out);
        write_number(out, score_in(student, lab));
    }
}

static void write_table(const struct term *term, const struct out_folder *folder)
{
    struct draft *draft = draft_new();
    FILE *out = draft->out;
    fputs("student,id", out);
    EACH (lab, &term->labs)
        fprintf(out, ",%s", lab->name);
    fputs(",total\n", out);

    EACH (student, &term->students) {
        write_cell(out, (*student)->name);
        fputc(',', out);
        write_cell(out, (*student)->id);
        write_scores(out, term, *student);
        fputc(',', out);
        write_number(out, (*student)->total);
        fputc('\n', out);
    }
    publish(draft, folder, "gradebook.csv");
}

static const char *title_of(const struct term_lab *lab, const struct lab_entries *kit_labs)
{
    EACH (entry, kit_labs)
        if (strcmp(entry->name, lab->name) == 0)
            return base_name(entry->folder) + strlen("00-");
    return "";
}

static bool write_canvas(const struct term *term, const struct out_folder *folder)
{
    size_t count = term->students.count;
    struct import_row *rows = allocate(count * sizeof *rows);
    bool has_ids = false;
    for (size_t i = 0; i < count; i++) {
        const struct term_student *student = term->students.items[i];
        rows[i] =
            (struct import_row){.name = student->name, .canvas_id = student->canvas_id, .person = student->person};
        has_ids |= student->canvas_id != NULL;
    }
    if (!has_ids)
        return false;

    struct lab_entries kit_labs = list_labs();
    LIST(struct import_column) columns = {0};
    EACH (lab, &term->labs) {
        PUSH(&columns, {.lab = lab->name,
                        .title = title_of(lab, &kit_labs),
                        .most = lab->most,
                        .scores = allocate(count * sizeof(double))});
        for (size_t i = 0; i < count; i++)
            LAST(&columns)->scores[i] = score_in(term->students.items[i], lab);
    }

    struct draft *draft = draft_new();
    write_canvas_import(draft->out, term->roster, rows, count, columns.items, columns.count);
    publish(draft, folder, "canvas.csv");
    return true;
}

// For the course's own gradebook (Grades, Import), which knows students by their addresses.
static bool write_moodle(const struct term *term, const struct out_folder *folder)
{
    size_t from_moodle = 0;
    size_t with_address = 0;
    EACH (student, &term->students) {
        from_moodle += (*student)->moodle_id != NULL;
        with_address += (*student)->moodle_id && *(*student)->email;
    }
    if (with_address < from_moodle)
        printf("%zu of Moodle's students have no e-mail address in a worksheet, so moodle.csv cannot have them.\n",
               from_moodle - with_address);
    if (!with_address)
        return false;

    struct draft *draft = draft_new();
    FILE *out = draft->out;
    fputs("Email address,Full name", out);
    EACH (lab, &term->labs)
        fprintf(out, ",%s", lab->name);
    fputc('\n', out);

    EACH (student, &term->students) {
        if (!(*student)->moodle_id || !*(*student)->email)
            continue;

        write_cell(out, (*student)->email);
        fputc(',', out);
        write_cell(out, (*student)->name);
        write_scores(out, term, *student);
        fputc('\n', out);
    }
    publish(draft, folder, "moodle.csv");
    return true;
}

// The files hold marks, so they are private, and git ignores a folder that was made for them.
static struct out_folder open_folder(const char *path)
{
    struct out_folder folder = {.path = path, .stamps = ".written"};
    if (access(out_path(&folder, "class.conf"), F_OK) == 0)
        die("%s holds one lab's marks. Give --out another folder.", shown_path(path));

    umask(077);
    if (mkdir(path, 0700) == 0)
        write_file(out_path(&folder, ".gitignore"), "*\n", 2);
    if (mkdir(out_path(&folder, "%s", folder.stamps), 0700) != 0 && errno != EEXIST)
        die("%s: %s", path, strerror(errno));
    return folder;
}

int make_gradebook(const struct options *options)
{
    struct term term = {0};
    if (options->roster_path) {
        term.roster = read_roster(options->roster_path);
        join_roster(&term);
    }

    EACH (folder, &options->marked_folders) {
        int lab_number;
        struct marks marks = read_marked_lab(&term, *folder, &options->term, &lab_number);
        join_marks(&term, &marks, lab_number, *folder);
    }

    qsort(term.labs.items, term.labs.count, sizeof *term.labs.items, by_number);
    qsort(term.students.items, term.students.count, sizeof *term.students.items, by_name);
    choose_moodle_ids(&term);

    size_t waiting = 0;
    EACH (student, &term.students) {
        (*student)->total = total_of(&term, *student);
        waiting += isnan((*student)->total);
    }

    struct out_folder folder = open_folder(options->out_path);
    write_table(&term, &folder);
    if (!write_canvas(&term, &folder))
        set_aside(&folder, "canvas.csv");
    if (!write_moodle(&term, &folder))
        set_aside(&folder, "moodle.csv");

    struct draft *page = draft_new();
    write_term_page(page->out, &term);
    publish(page, &folder, "gradebook.html");

    printf("%zu student%s and %zu lab%s.\n", term.students.count, plural(term.students.count), term.labs.count,
           plural(term.labs.count));
    if (folder.earlier)
        printf("An import file with old marks has moved to %s.\n", shown_path(folder.earlier));
    if (waiting)
        printf("%zu of them have no total, since a lab is waiting for you. The page lists those.\n", waiting);
    printf("The gradebook is %s/gradebook.csv, and the page is gradebook.html beside it.\n", shown_path(folder.path));
    return waiting > 0;
}
