// The names of the files in Canvas's "Download Submissions": name[_LATE]_userid_attachmentid_file.
//
// Such a name can have two readings. In smith_2_4711_900_lab04.cu the student may be smith_2, with the id 4711, or
// smith, with the id 2 and a file called 900_lab04.cu. The roster or the student's other files can settle that. If they
// do not, the id is left in doubt, and never guessed.
#include "class.h"

#define DIGITS "0123456789"
#define LATE_MARK "_LATE"

struct reading {
    struct identity identity;
    const char *attachment; // points at its id
};

struct readings {
    struct reading items[2];
    size_t count;
};

// Reads "_userid_attachmentid_", or "_userid_text.html" for text that was typed in, at `at`.
static bool read_ids(const char *file_name, const char *at, struct reading *reading)
{
    size_t digits = strspn(at + 1, DIGITS);
    const char *rest = at + 1 + digits;
    if (*at != '_' || !digits || *rest++ != '_')
        return false;

    bool has_attachment = strspn(rest, DIGITS) && rest[strspn(rest, DIGITS)] == '_';
    if (!has_attachment && !has_word("text.html link.html", rest))
        return false;

    char *name = duplicate(file_name, at - file_name);
    bool is_late = ends_with(name, LATE_MARK) || ends_with(name, "_late");
    if (is_late)
        name[strlen(name) - strlen(LATE_MARK)] = '\0';

    *reading =
        (struct reading){{.name = name, .id = duplicate(at + 1, digits), .platform = CANVAS, .is_late = is_late}, rest};
    return true;
}

// Canvas removes "_2_" from the middle of a student's name, so a second reading can only start one number later.
static struct readings readings_of(const char *file_name)
{
    struct readings readings = {0};
    const char *at = strchr(file_name, '_');
    while (at && !read_ids(file_name, at, &readings.items[0]))
        at = strchr(at + 1, '_');
    if (!at)
        return readings;

    readings.count = 1;
    if (!readings.items[0].identity.is_late && read_ids(file_name, strchr(at + 1, '_'), &readings.items[1]))
        readings.count = 2;
    return readings;
}

// Anonymous grading gives [LATE_]anon_abC12_attachmentid_file, with no id that Canvas could import.
static const char *anonymous_part(const char *file_name)
{
    const char *start = file_name + (starts_with(file_name, "LATE_") ? strlen("LATE_") : 0);
    bool fits = starts_with(start, "anon_") && strchr(start + 5, '_') == start + 10;
    return fits ? start : NULL;
}

bool is_canvas_name(const char *file_name)
{
    return anonymous_part(file_name) || readings_of(file_name).count;
}

static char *letters_of(const char *name)
{
    char *key = name_key(name);
    char *end = key;
    for (const char *c = key; *c; c++)
        if (!strchr(DIGITS, *c))
            *end++ = *c;
    *end = '\0';
    return key;
}

// The roster must have the id, and must give that person or their group the name in the file.
static bool is_on_roster(const struct identity *identity, const struct roster *roster)
{
    const struct person *person = roster && roster->platform != MOODLE ? person_with_id(roster, identity->id) : NULL;
    if (!person)
        return false;

    char *letters = letters_of(identity->name);
    bool has_no_name = strcmp(person->name, person->id) == 0;
    return has_no_name || is_same_name(letters, letters_of(person->name)) ||
           is_same_name(letters, letters_of(person->group));
}

static bool is_same_student(const struct reading *a, const struct reading *b)
{
    return strcmp(a->identity.name, b->identity.name) == 0 && strcmp(a->identity.id, b->identity.id) == 0;
}

// Returns which reading the student's other files prove, or -1.
static int reading_by_neighbours(const char *file_name, const struct readings *own, const struct strings *neighbours)
{
    EACH (neighbour, neighbours) {
        if (strcmp(*neighbour, file_name) == 0 || !starts_with(*neighbour, own->items[0].identity.name))
            continue;

        struct readings other = readings_of(*neighbour);
        if (other.count == 1 && is_same_student(&own->items[0], &other.items[0]))
            return 0;

        // By the first reading these two files would have one attachment's id, which cannot be.
        if (other.count == 2 && is_same_student(&own->items[1], &other.items[1]))
            return 1;
    }
    return -1;
}

struct identity read_canvas_name(const char *file_name, const struct strings *neighbours, const struct roster *roster)
{
    const char *anonymous = anonymous_part(file_name);
    if (anonymous)
        return (struct identity){.name = duplicate(anonymous, 10),
                                 .id = format("%s", ""),
                                 .platform = CANVAS,
                                 .is_late = anonymous > file_name};

    struct readings readings = readings_of(file_name);
    if (readings.count == 1)
        return readings.items[0].identity;

    bool fits_first = is_on_roster(&readings.items[0].identity, roster);
    bool fits_second = is_on_roster(&readings.items[1].identity, roster);
    int chosen = fits_first != fits_second ? fits_second : reading_by_neighbours(file_name, &readings, neighbours);
    if (chosen >= 0)
        return readings.items[chosen].identity;

    return (struct identity){
        .name = readings.items[1].identity.name, .id = format("%s", ""), .platform = CANVAS, .is_doubtful = true};
}
