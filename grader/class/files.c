// Lists all that a student handed in, with what is inside their archives. Links are never followed.
#include "class.h"

#include <dirent.h>
#include <sys/stat.h>

enum { DEPTH_LIMIT = 16, FILE_LIMIT = 20000, ARCHIVE_LIMIT = 8 };

static bool is_clutter(const char *name, bool is_folder)
{
    return *name == '.' || strcmp(name, "__MACOSX") == 0 || (is_folder && strcmp(name, "build") == 0);
}

// A folder that is too deep, or comes after too many files, is listed as if it were a file. So it shows as unused.
static void walk(const char *path, struct strings *files, int depth)
{
    struct stat status;
    if (lstat(path, &status) != 0 || (depth && is_clutter(base_name(path), S_ISDIR(status.st_mode))))
        return;

    if (!S_ISDIR(status.st_mode) || depth == DEPTH_LIMIT || files->count >= FILE_LIMIT) {
        PUSH(files, format("%s", path));
        return;
    }

    struct dirent **entries = NULL;
    for (int i = 0, count = scandir(path, &entries, NULL, alphasort); i < count; i++) {
        char *inner = format("%s/%s", path, entries[i]->d_name);
        walk(inner, files, depth + 1);
        free(inner);
        free(entries[i]);
    }
    free(entries);
}

void list_files(const char *path, struct strings *files)
{
    walk(path, files, 0);
}

bool is_plain_file(const char *path)
{
    struct stat status;
    return lstat(path, &status) == 0 && S_ISREG(status.st_mode);
}

// What lies above a student's files is the instructor's, and must not sway any choice. A file from an archive is in
// WORK/LABEL.NUMBER/ARCHIVE/, and is shown from the archive's name on.
const char *path_in_class(const struct class *class, const char *path)
{
    if (starts_with(path, class->top) && path[strlen(class->top)] == '/')
        return path + strlen(class->top) + 1;
    return strchr(path + strlen(class->work) + 1, '/') + 1;
}

// Archives inside archives are opened too, since the list grows as it is read. One that is opened leaves the list.
void open_archives(const struct class *class, struct submission *submission)
{
    struct strings *files = &submission->files;
    size_t kept = 0;
    int opened = 0;

    for (size_t i = 0; i < files->count; i++) {
        const char *path = files->items[i];
        const char *name = base_name(path);
        if (!archive_suffix(name) || !is_plain_file(path)) {
            files->items[kept++] = path;
            continue;
        }

        char *parent = format("%s/%s.%d", class->work, submission->label, ++opened);
        char *into = format("%s/%s", parent, name);
        mkdir(parent, 0700);

        char *problem = opened > ARCHIVE_LIMIT ? format("is past the limit of %d archives", ARCHIVE_LIMIT)
                                               : unpack(path, into, true);
        if (problem)
            PUSH(&submission->unread, format("%s %s.", name, problem));
        else
            list_files(into, files);
    }
    files->count = kept;
}
