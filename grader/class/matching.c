// Gives each submission's mark to the right people. With a roster, each person on it gets a row. A submission that
// cannot be matched for certain gets a row of its own, which no import file takes.
#include "class.h"

#include <ctype.h>

enum { SHORTEST_ID_IN_A_NAME = 4 };

static bool has_id(const struct person *person, const char *id)
{
    char *key = id_key(id);
    bool is_same = *key && strcmp(person->id_key, key) == 0;
    free(key);
    return is_same;
}

// Moodle's ids are made anew for each assignment, and a group's id can equal a person's. So the name must agree too.
static bool fits_moodle_row(const struct roster *roster, const struct person *person, const char *key)
{
    bool is_anonymous = strcmp(key, name_key(roster->participant_word)) == 0;
    return is_anonymous || ends_with(key, person->name_key) || is_same_name(key, person->name_key);
}

// A folder may be named by an id, a login or an e-mail address.
static bool is_named_by_account(const struct person *person, const char *name)
{
    size_t mailbox = strcspn(person->email, "@");
    bool is_mailbox = mailbox && strlen(name) == mailbox && strncasecmp(name, person->email, mailbox) == 0;
    return has_id(person, name) || is_mailbox || strcasecmp(name, person->login) == 0 ||
           strcasecmp(name, person->email) == 0;
}

// As in "Ann Lee 4711".
static bool mentions_id(const struct person *person, const char *name)
{
    size_t length = strlen(person->id);
    if (!is_digits(person->id) || length < SHORTEST_ID_IN_A_NAME)
        return false;

    for (const char *at = name; (at = strstr(at, person->id)); at++)
        if ((at == name || !isalnum((unsigned char)at[-1])) && !isalnum((unsigned char)at[length]))
            return true;
    return false;
}

// The ways in which a submission can name a person, from the surest down.
enum way { BY_PLATFORM_ID, BY_ACCOUNT, BY_NAME, BY_ID_IN_NAME, WAY_COUNT };

static bool fits(const struct roster *roster, const struct person *person, const struct submission *submission,
                 const char *name, const char *key, enum way way)
{
    bool is_own_platform = submission->platform != FOLDERS && submission->platform == roster->platform;
    switch (way) {
    case BY_PLATFORM_ID:
        if (submission->platform == CANVAS)
            return roster->platform != MOODLE && has_id(person, submission->id);
        return is_own_platform && has_id(person, submission->id) && fits_moodle_row(roster, person, key);
    case BY_ACCOUNT: return submission->platform == FOLDERS && is_named_by_account(person, name);
    case BY_NAME: return !is_own_platform && is_same_name(key, person->name_key);
    default: return submission->platform == FOLDERS && mentions_id(person, name);
    }
}

// `name` is the submission's, or a part of it. NULL if nobody fits, or more than one does.
static const struct person *find_sender(const struct roster *roster, const struct submission *submission,
                                        const char *name)
{
    char *key = name_key(name);
    for (enum way way = 0; way < WAY_COUNT; way++) {
        const struct person *found = NULL;
        size_t count = 0;
        EACH (person, &roster->people) {
            if (!fits(roster, person, submission, name, key, way))
                continue;
            found = person;
            count++;
        }
        if (count)
            return count == 1 ? found : NULL;
    }
    return NULL;
}

// Repositories are often named after the assignment and then the student, as in "lab04-ann".
static size_t shared_prefix_length(const struct class *class)
{
    const char *first = class->submissions.items[0].name;
    size_t length = strlen(first);
    EACH (submission, &class->submissions)
        while (strncmp(first, submission->name, length) != 0)
            length--;

    while (length && first[length - 1] != '-')
        length--;
    return class->submissions.count > 1 || starts_with(first, "lab") ? length : 0;
}

// A worksheet has a column of groups, just before the grade or the marker, only if the assignment is for groups. Its
// heading is in the site's language, so it is known by the fact that it holds the submissions' names.
static void find_moodle_groups(const struct class *class)
{
    struct roster *roster = class->roster;
    struct table names = {0};
    EACH (submission, &class->submissions)
        table_put(&names, name_key(submission->name), submission);

    for (int column = roster->grade_column - 1; column >= MAX(2, roster->grade_column - 2); column--) {
        bool holds_groups = column == column_named(roster->sheet.header, "group");
        EACH (person, &roster->people)
            holds_groups |= table_get(&names, name_key(cell(person->row, column))) != NULL;

        // A marker may be a student too, but every marker has the name of a person.
        if (!holds_groups || column == column_named(roster->sheet.header, "marker"))
            continue;

        EACH (person, &roster->people)
            person->group = cell(person->row, column);
        break;
    }
    table_free(&names);
}

// Moodle drops some signs from a group's name. If two groups then look alike, the spelling has to agree exactly.
static const char *find_group(const struct roster *roster, const char *name)
{
    char *key = name_key(name);
    const char *alike = NULL;
    bool is_unique = true;
    EACH (person, &roster->people) {
        if (!*person->group)
            continue;
        if (strcmp(person->group, name) == 0)
            return person->group;

        char *group_key = name_key(person->group);
        if (*key && strcmp(group_key, key) == 0) {
            is_unique &= !alike || strcmp(alike, person->group) == 0;
            alike = person->group;
        }
        free(group_key);
    }
    return is_unique ? alike : NULL;
}

// Only an English worksheet is read for this: its status ends in words such as "2 days 3 hours late".
static int lateness_in_worksheet(const struct roster *roster, const struct person *person)
{
    if (roster->platform != MOODLE || column_named(roster->sheet.header, "maximumgrade") == NO_COLUMN)
        return LATENESS_UNKNOWN;
    if (roster->status_column == NO_COLUMN)
        return LATENESS_UNKNOWN;

    return has_word(cell(person->row, roster->status_column), "late") ? LATE : ON_TIME;
}

static void give(struct mark *mark, struct submission *submission, const struct roster *roster)
{
    if (mark->submission) {
        const char *reason =
            format("%s and %s are both from %s.", mark->submission->label, submission->label, mark->name);
        leave_unmarked(mark->submission, "ambiguous", reason);
        leave_unmarked(submission, "ambiguous", reason);
        return;
    }

    mark->submission = submission;
    if (submission->platform == CANVAS)
        mark->lateness = submission->is_late ? LATE : ON_TIME;
    else if (mark->person)
        mark->lateness = lateness_in_worksheet(roster, mark->person);
}

// The row of a submission that stands for itself.
static void add_own_row(struct class *class, struct submission *submission)
{
    struct mark mark = {.name = submission->name, .id = submission->id, .email = "", .group = ""};
    if (class->roster)
        add_flag(&mark.flags, NOT_ON_ROSTER);
    if (submission->has_doubtful_id)
        add_flag(&mark.flags, "doubtful-id");

    // With a roster, the id of a stranger might be that of someone on it.
    if (class->roster && person_with_id(class->roster, mark.id))
        mark.id = "";

    if (!class->roster && *mark.id)
        mark.platform = submission->platform;
    if (mark.platform == CANVAS)
        mark.canvas_id = mark.id;

    give(&mark, submission, class->roster);
    PUSH(&class->marks, mark);
}

// A Canvas id is certain if Canvas's export has it, or if the download and a plain list agree on it.
static void note_canvas_id(struct mark *mark, const struct submission *submission, const struct person *sender)
{
    if (submission->platform != CANVAS || !*submission->id || mark->canvas_id)
        return;

    if (sender && has_id(sender, submission->id) && is_digits(mark->id)) {
        mark->platform = CANVAS;
        mark->canvas_id = mark->id;
    } else if (sender == mark->person) {
        mark->canvas_id = submission->id;
    }
}

// A group's members share a submission only if it has the group's name. Returns whether anyone got it.
static bool match(struct class *class, struct submission *submission, size_t prefix_length)
{
    const struct roster *roster = class->roster;
    const char *short_name = submission->name + prefix_length;

    const struct person *sender = find_sender(roster, submission, submission->name);
    if (!sender && prefix_length)
        sender = find_sender(roster, submission, short_name);

    const char *group = find_group(roster, submission->name);
    if (!group && prefix_length)
        group = find_group(roster, short_name);

    for (size_t i = 0; i < roster->people.count; i++) {
        struct mark *mark = &class->marks.items[i];
        if (group ? strcmp(mark->person->group, group) != 0 : mark->person != sender)
            continue;

        if (group)
            mark->group = group;
        give(mark, submission, roster);
        note_canvas_id(mark, submission, sender);
    }
    return sender || group;
}

void match_people(struct class *class)
{
    const struct roster *roster = class->roster;
    if (!roster) {
        EACH (submission, &class->submissions)
            add_own_row(class, submission);
        return;
    }

    if (roster->platform == MOODLE)
        find_moodle_groups(class);
    EACH (person, &roster->people)
        PUSH(&class->marks, {.name = person->name,
                             .id = person->id,
                             .email = person->email,
                             .group = "",
                             .platform = roster->platform,
                             .person = person,
                             .canvas_id = roster->platform == CANVAS ? person->id : NULL});

    size_t matched = 0;
    size_t prefix_length = shared_prefix_length(class);
    EACH (submission, &class->submissions) {
        if (match(class, submission, submission->platform == FOLDERS ? prefix_length : 0))
            matched++;
        else
            add_own_row(class, submission);
    }

    if (!matched) {
        write_indented(stderr, 0,
                       format("No submission, such as %s, belongs to anyone in %s. Is that the roster of this course? "
                              "Moodle's worksheet must be the one from this very assignment.",
                              class->submissions.items[0].label, roster->sheet.path));
        exit(2);
    }
}
