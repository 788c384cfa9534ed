// Finds the submissions, from the names at the top of a download or a folder.
#include "class.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#define MOODLE_MARK "_assignsubmission_"
enum { LABEL_LIMIT_BYTES = 100 };

static struct strings names_in(const char *folder)
{
    struct strings names = {0};
    struct dirent **entries = NULL;
    int count = scandir(folder, &entries, NULL, alphasort);
    for (int i = 0; i < count; i++) {
        const char *name = entries[i]->d_name;
        if (*name != '.' && strcmp(name, "__MACOSX") != 0)
            PUSH(&names, format("%s", name));
        free(entries[i]);
    }
    free(entries);
    return names;
}

static bool is_folder(const char *path)
{
    struct stat status;
    return lstat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

// "Full Name_id_assignsubmission_file". A group has its own name and id there, and the default group has no id.
static struct identity read_moodle_name(const char *entry)
{
    char *name = duplicate(entry, strstr(entry, MOODLE_MARK) - entry);
    char *last_gap = strrchr(name, '_');
    if (!last_gap || !is_digits(last_gap + 1))
        return (struct identity){.name = name, .id = format("%s", ""), .platform = MOODLE};

    *last_gap = '\0';
    return (struct identity){.name = name, .id = last_gap + 1, .platform = MOODLE};
}

static bool is_from_platform(const char *path)
{
    const char *name = base_name(path);
    return strstr(name, MOODLE_MARK) || (!is_folder(path) && is_canvas_name(name));
}

// Of a file that is named after its student, the length of the extension. Other files are the instructor's.
static size_t submission_suffix(const struct class *class, const char *name)
{
    return archive_suffix(name) ? archive_suffix(name) : source_suffix(class, name);
}

static bool holds_lab_file(const struct class *class, const char *path)
{
    struct strings files = {0};
    list_files(path, &files);
    EACH (file, &files)
        if (is_lab_file(class, base_name(*file)))
            return true;
    return false;
}

// Zipping a folder puts the whole class inside one more.
static bool is_wrapper(const struct class *class, const char *folder)
{
    if (is_from_platform(folder))
        return false;

    struct strings names = names_in(folder);
    int answers = 0;
    EACH (name, &names) {
        char *path = format("%s/%s", folder, *name);
        if (is_from_platform(path))
            return true;
        if (is_lab_file(class, *name) || strcmp(*name, "labs") == 0)
            return false;

        answers += holds_lab_file(class, path);
    }
    return answers > 1 && access(format("%s/.git", folder), F_OK) != 0;
}

// The one folder among the names, if the rest are only the likes of a roster.
static char *only_folder(const struct class *class, const char *top, struct strings names)
{
    char *only = NULL;
    EACH (name, &names) {
        char *path = format("%s/%s", top, *name);
        if (is_folder(path) && only)
            return NULL;

        if (is_folder(path))
            only = path;
        else if (submission_suffix(class, *name) || is_from_platform(path))
            return NULL;
    }
    return only;
}

static char *new_label(const struct class *class, const struct identity *identity)
{
    char *label = format("%s%s%s", identity->name, *identity->id ? "_" : "", identity->id);
    char *end = label;
    for (const char *c = label; *c && end - label < LABEL_LIMIT_BYTES;) {
        size_t length = utf8_length(c);
        bool is_safe = length > 1 || isalnum((unsigned char)*c) || (*c == '-' && c > label);
        if (is_safe)
            memmove(end, c, length);
        else
            *end = '_';

        end += MAX(length, 1);
        c += MAX(length, 1);
    }
    *end = '\0';

    EACH (other, &class->submissions)
        if (!*label || strcasecmp(other->label, label) == 0)
            append(&label, "_%lx", hash_bytes(identity->name, strlen(identity->name)) & 0xffffff);
    return label;
}

static struct submission *submission_of(struct class *class, struct identity identity)
{
    EACH (known, &class->submissions)
        if (strcmp(known->id, identity.id) == 0 && strcmp(known->name, identity.name) == 0)
            return known;

    PUSH(&class->submissions, {.name = identity.name,
                               .id = identity.id,
                               .label = new_label(class, &identity),
                               .platform = identity.platform,
                               .has_doubtful_id = identity.is_doubtful});
    return LAST(&class->submissions);
}

static void add_entry(struct class *class, const char *name, const struct strings *neighbours)
{
    char *path = format("%s/%s", class->top, name);
    struct identity identity = {.name = format("%s", name), .id = format("%s", "")};

    if (strstr(name, MOODLE_MARK)) {
        identity = read_moodle_name(name);
    } else if (is_from_platform(path)) {
        identity = read_canvas_name(name, neighbours, class->roster);
    } else if (is_plain_file(path) && submission_suffix(class, name)) {
        identity.name[strlen(name) - submission_suffix(class, name)] = '\0';
    } else if (is_plain_file(path)) {
        PUSH(&class->strays, name);
        return;
    }

    struct submission *submission = submission_of(class, identity);
    submission->is_late |= identity.is_late;
    list_files(path, &submission->files);
}

// Beside ann.cu, the file ann.md or ann.pdf is Ann's too.
static void adopt_strays(struct class *class)
{
    size_t kept = 0;
    EACH (name, &class->strays) {
        struct submission *owner = NULL;
        EACH (submission, &class->submissions)
            if (starts_with(*name, submission->name) && *name + strlen(submission->name) == strrchr(*name, '.'))
                owner = submission;

        if (owner)
            list_files(format("%s/%s", class->top, *name), &owner->files);
        else
            class->strays.items[kept++] = *name;
    }
    class->strays.count = kept;
}

void find_submissions(struct class *class)
{
    const char *given = class->options->class_path;
    char *folder = realpath(given, NULL);
    if (!folder)
        die("%s: %s", given, strerror(errno));

    if (!is_folder(folder)) {
        folder = format("%s/download", class->work);
        char *problem = unpack(given, folder, false);
        if (problem) {
            write_indented(stderr, 0, format("%s %s.", given, problem));
            exit(2);
        }
    }

    struct strings names = names_in(folder);
    for (char *inner; (inner = only_folder(class, folder, names)) && is_wrapper(class, inner);) {
        folder = inner;
        names = names_in(folder);
    }

    class->top = folder;
    EACH (name, &names)
        add_entry(class, *name, &names);
    adopt_strays(class);
    if (!class->submissions.count)
        die("%s holds no students: no Canvas or Moodle files, and no folders.", given);
}
