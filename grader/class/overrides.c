// From the grader's score to the final mark: written answers, the late penalty, and the instructor's overrides.csv.
// The kit reads that file and never writes it, so it survives every regrade.
#include "class.h"

#include <dirent.h>

#define ID_HEADINGS "id studentid userid identifier student name"
#define SCORE_HEADINGS "score mark grade points newscore"
#define REASON_HEADINGS "reason note notes comment comments"

struct override {
    const struct sheet_row *row; // NULL if there is none
    double score, written;
    int lateness;
    const char *reason;
    bool is_for_group;
};

struct columns {
    int id, score, reason, written, late;
};

void add_flag(char **flags, const char *flag)
{
    if (!has_word(*flags, flag))
        append(flags, "%s%s", *flags && **flags ? " " : "", flag);
}

bool is_waiting(const struct mark *mark)
{
    return isnan(mark->score) && !has_word(mark->flags, NOTHING_SENT);
}

// The file's name may be in any case. One that a spreadsheet saved in its own format must not be passed over in
// silence.
static char *find_file(const char *folder)
{
    struct dirent **entries = NULL;
    char *found = NULL;
    const char *near_miss = NULL;
    for (int i = 0, count = scandir(folder, &entries, NULL, alphasort); i < count; i++) {
        const char *name = entries[i]->d_name;
        if (strcasecmp(name, "overrides.csv") == 0 && found)
            die("%s has two files called overrides.csv.", shown_path(folder));

        if (strcasecmp(name, "overrides.csv") == 0)
            found = format("%s/%s", folder, name);
        else if (strncasecmp(name, "override", strlen("override")) == 0 && !ends_with(name, "~"))
            near_miss = name;
    }

    if (!found && near_miss)
        die("%s/%s is not read. Save it as overrides.csv, in the format \"CSV UTF-8\".", shown_path(folder), near_miss);
    return found;
}

static bool is_header(const struct sheet_row *rows, size_t count)
{
    return column_named(rows, ID_HEADINGS) != NO_COLUMN &&
           column_named(rows, SCORE_HEADINGS " written late") != NO_COLUMN;
}

static struct columns find_columns(const struct sheet *sheet)
{
    if (!sheet->header)
        return (struct columns){.id = 0, .score = 1, .reason = 2, .written = NO_COLUMN, .late = NO_COLUMN};

    return (struct columns){.id = column_named(sheet->header, ID_HEADINGS),
                            .score = column_named(sheet->header, SCORE_HEADINGS),
                            .reason = column_named(sheet->header, REASON_HEADINGS),
                            .written = column_named(sheet->header, "written"),
                            .late = column_named(sheet->header, "late")};
}

static double read_points(const struct sheet *sheet, const struct sheet_row *row, int column, double most)
{
    const char *text = cell(row, column);
    if (!*text)
        return NO_SCORE;

    double points;
    if (!parse_number(text, &points) || points < 0 || points > most)
        refuse_row(sheet, row, "\"%s\" is not a number of points from 0 to %g.%s", text, most,
                   sheet->header ? "" : " The file's headings should be: id,score,reason");
    return points;
}

static int read_lateness(const struct sheet *sheet, const struct sheet_row *row, int column)
{
    char *word = name_key(cell(row, column));
    if (!*word)
        return LATENESS_UNKNOWN;
    if (has_word("yes y true 1", word))
        return LATE;
    if (has_word("no n false 0", word))
        return ON_TIME;
    refuse_row(sheet, row, "late must be yes, no or empty, not \"%s\".", cell(row, column));
}

static struct override read_override(const struct sheet *sheet, const struct sheet_row *row, struct columns columns,
                                     double most, double most_written)
{
    if (!most_written && *cell(row, columns.written))
        refuse_row(sheet, row, "this lab has no points for written answers. Set written.labNN in course.conf.");

    struct override override = {.row = row,
                                .score = read_points(sheet, row, columns.score, most),
                                .written = read_points(sheet, row, columns.written, most_written),
                                .lateness = read_lateness(sheet, row, columns.late)};

    // Commas that are typed without quotes make extra cells. In a reason that is harmless, but not in a number.
    size_t width = sheet->header ? sheet->header->cells.count : 3;
    char *reason = format("%s", cell(row, columns.reason));
    bool has_extra_cells = false;
    for (size_t column = width; column < row->cells.count; column++) {
        if (*cell(row, (int)column))
            append(&reason, ", %s", cell(row, (int)column));
        has_extra_cells |= *cell(row, (int)column) != '\0';
    }
    if (has_extra_cells && (columns.reason != (int)width - 1 || is_digits(cell(row, columns.reason))))
        refuse_row(sheet, row,
                   "this row has too many cells. Write a decimal with a point, and put text with commas in quotes.");

    override.reason = reason;
    return override;
}

static bool is_same_points(double a, double b)
{
    return isnan(a) || isnan(b) || a == b;
}

// Two rows may be about one person, so long as they agree. A person's own row wins over their group's.
static void merge(const struct sheet *sheet, struct override *known, struct override new, const struct mark *mark)
{
    if (!known->row) {
        *known = new;
        return;
    }

    bool has_conflict = !is_same_points(known->score, new.score) || !is_same_points(known->written, new.written) ||
                        (known->lateness && new.lateness && known->lateness != new.lateness);
    if (has_conflict && known->is_for_group == new.is_for_group)
        refuse_row(sheet, new.row, "line %d gives %s something else. Keep one of the two.", known->row->line,
                   mark->name);

    struct override winner = new.is_for_group ? *known : new;
    struct override other = new.is_for_group ? new : *known;
    if (isnan(winner.score))
        winner.score = other.score;
    if (isnan(winner.written))
        winner.written = other.written;
    if (!winner.lateness)
        winner.lateness = other.lateness;
    if (!*winner.reason)
        winner.reason = other.reason;
    *known = winner;
}

// The ways in which a row can name a person, from the surest down.
enum way { BY_ID, BY_EMAIL, BY_NAME, BY_GROUP, WAY_COUNT };

static char *key_of(const struct mark *mark, enum way way)
{
    switch (way) {
    case BY_ID: return id_key(mark->id);
    case BY_EMAIL: return id_key(mark->email);
    case BY_NAME: return name_key(mark->name);
    default: return name_key(mark->group);
    }
}

static void assign(const struct sheet *sheet, const struct marks *marks, char *(*keys)[WAY_COUNT], const char *who,
                   struct override override, struct override *overrides)
{
    check_id(sheet, override.row, who);
    bool is_participant = strncasecmp(who, "participant ", strlen("participant ")) == 0;
    char *as_id = id_key(is_participant ? who + strlen("participant ") : who);
    char *as_name = name_key(who);

    for (enum way way = 0; way < WAY_COUNT; way++) {
        const char *key = way <= BY_EMAIL ? as_id : as_name;
        size_t found = 0;
        override.is_for_group = way == BY_GROUP;

        for (size_t i = 0; *key && i < marks->count; i++) {
            if (strcmp(keys[i][way], key) != 0)
                continue;
            if (found++ && way != BY_GROUP)
                refuse_row(sheet, override.row, "more than one student is \"%s\". Use the id.", who);

            merge(sheet, &overrides[i], override, &marks->items[i]);
        }
        if (found)
            return;
    }

    refuse_row(
        sheet, override.row,
        "nobody in this class is \"%s\". Use an id or a name from marks.csv. A student who sent nothing has a row "
        "there only if you give --roster.",
        who);
}

// Returns an override for each mark.
static struct override *read_overrides(const struct marks *marks, const char *folder, double most, double most_written)
{
    struct override *overrides = allocate(marks->count * sizeof *overrides);
    char *path = find_file(folder);
    if (!path)
        return overrides;

    char *(*keys)[WAY_COUNT] = allocate(marks->count * sizeof *keys);
    for (size_t i = 0; i < marks->count; i++)
        for (enum way way = 0; way < WAY_COUNT; way++)
            keys[i][way] = key_of(&marks->items[i], way);

    struct sheet sheet = read_sheet(path, is_header);
    struct columns columns = find_columns(&sheet);
    EACH (row, &sheet.rows) {
        if (*cell(row, 0) == '#')
            continue;

        struct override override = read_override(&sheet, row, columns, most, most_written);
        assign(&sheet, marks, keys, unguarded(cell(row, columns.id)), override, overrides);
    }
    return overrides;
}

static void settle(struct mark *mark, struct override override, double most, double most_written, double late_percent)
{
    if (!override.row)
        override = (struct override){.score = NO_SCORE, .written = NO_SCORE, .reason = ""};
    mark->note = override.reason;
    mark->written = override.written;
    mark->penalty = NO_SCORE;

    // A score that the instructor gives is final.
    if (!isnan(override.score)) {
        mark->score = override.score;
        mark->status = "overridden";
        return;
    }

    mark->score = mark->automatic;
    if (isnan(mark->automatic))
        return;

    if (most_written && isnan(mark->written) && mark->answer_files) {
        mark->score = NO_SCORE;
        mark->status = "unread";
        return;
    }
    if (most_written && isnan(mark->written))
        mark->written = 0;
    if (most_written)
        mark->score = mark->automatic * (most - most_written) / most + mark->written;

    int lateness = override.lateness ? override.lateness : (int)mark->lateness;
    if (lateness == LATE && late_percent) {
        mark->penalty = MIN(mark->score, most * late_percent / 100);
        mark->score -= mark->penalty;
    }
}

void settle_marks(struct marks *marks, const char *folder, const char *lab, double most,
                  const struct term_settings *term)
{
    double most_written = term->written_points[strtol(lab + strlen("lab"), NULL, 10)];
    if (most_written > most)
        die("In course.conf, written.%s is more than the lab's %g points.", lab, most);

    struct override *overrides = read_overrides(marks, folder, most, most_written);
    for (size_t i = 0; i < marks->count; i++)
        settle(&marks->items[i], overrides[i], most, most_written, term->late_percent);
    free(overrides);
}
