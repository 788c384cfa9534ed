// The labs are whatever folders labs/ holds.
#include "grader.h"

#include <ctype.h>
#include <dlfcn.h>
#include <glob.h>
#include <unistd.h>

enum { WORD_LIMIT = 64 };

struct lab_entries list_labs(void)
{
    static struct lab_entries labs;
    glob_t found;
    if (labs.count || glob("labs/[0-9][0-9]-*/check.c", 0, NULL, &found) != 0)
        return labs;
    for (size_t i = 0; i < found.gl_pathc; i++) {
        const char *path = found.gl_pathv[i];
        struct lab_entry *entry = APPEND(&labs);
        entry->folder = format("%.*s", (int)(base_name(path) - path - 1), path);
        snprintf(entry->name, sizeof entry->name, "lab%.2s", base_name(entry->folder));
    }
    globfree(&found);
    return labs;
}

// Edits needed to turn `word` into some stretch of `text`.
static size_t edit_distance(const char *word, const char *text)
{
    size_t length = strlen(word), column[WORD_LIMIT + 1], best = length;
    for (size_t i = 0; i <= length; i++)
        column[i] = i;
    for (; *text; text++) {
        for (size_t i = 1, diagonal = 0; i <= length; i++) {
            size_t cost = MIN(MIN(column[i], column[i - 1]) + 1, diagonal + (word[i - 1] != *text));
            diagonal = column[i];
            column[i] = cost;
        }
        best = MIN(best, column[length]);
    }
    return best;
}

struct lab_entry *find_lab(const char *typed)
{
    char word[WORD_LIMIT + 1] = {0}, *end, *matches = NULL;
    for (size_t i = 0; typed[i] && i < WORD_LIMIT; i++)
        word[i] = (char)(typed[i] == ' ' || typed[i] == '_' ? '-' : tolower((unsigned char)typed[i]));
    // "labs/04-pinned-memory/lab04.cu" names a lab as well as "lab4" does.
    const char *digits = word + strspn(word, "./");
    digits += starts_with(digits, "labs/") ? 5 : starts_with(digits, "lab-") ? 4 : starts_with(digits, "lab") ? 3 : 0;
    long number = isdigit((unsigned char)*digits) ? strtol(digits, &end, 10) : -1;
    if (number >= 0 && isalpha((unsigned char)*end))
        number = -1;
    struct lab_entries labs = list_labs();
    struct lab_entry *match = NULL, *nearest = NULL;
    size_t match_count = 0, least = SIZE_MAX;
    EACH (entry, &labs) {
        const char *title = base_name(entry->folder) + strlen("00-");
        if (number >= 0 ? strtol(entry->name + 3, NULL, 10) == number : strcmp(title, word) == 0)
            return entry;
        if (number < 0 && *word && strstr(title, word)) {
            match = entry;
            append(&matches, "%s%s (%s)", match_count++ ? " or " : "", entry->name, title);
        }
        size_t distance = MIN(edit_distance(word, entry->name), edit_distance(word, title));
        if (distance < least)
            nearest = entry, least = distance;
    }
    if (match_count == 1)
        return free(matches), match;
    if (match_count)
        die("\"%s\" could be %s.", typed, matches);
    if (nearest && number < 0 && least <= strlen(word) / 2)
        die("There is no lab \"%s\". Did you mean %s (%s)?", typed, nearest->name, base_name(nearest->folder) + 3);
    die("There is no lab \"%s\". ./grade by itself lists them.", typed);
}

const struct lab *load_lab(struct lab_entry *entry)
{
    if (entry->lab)
        return entry->lab;

    char *path = format("build/labs/%s/check.so", entry->name);
    void *library = dlopen(path, RTLD_NOW);
    const struct lab *written = library ? dlsym(library, "lab") : NULL;
    if (!written)
        die("%s\nRun: make %s", dlerror(), entry->name);
    free(path);

    path = format("build/labs/%s/rubric-version", entry->name);
    entry->rubric_version = read_file(path, WORD_LIMIT, NULL);
    if (!entry->rubric_version)
        die("%s is missing. Run: make %s", path, entry->name);
    free(path);

    entry->private_cases = read_private_cases(entry);
    entry->lab = add_private_cases(fill_in_titles(written), entry->private_cases);
    return entry->lab;
}

char *answer_path(const struct options *options, struct lab_entry *entry)
{
    if (options->file)
        return format("%s", options->file);
    return format("%s/%s%s", entry->folder, options->is_solution ? "solution/" : "", source_name(entry));
}

// A lab of directives is plain C.
char *source_name(struct lab_entry *entry)
{
    char *plain = format("%s/%s.c", entry->folder, entry->name),
         *name = format("%s.%s", entry->name, access(plain, F_OK) == 0 ? "c" : "cu");
    free(plain);
    return name;
}
