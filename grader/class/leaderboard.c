// A page that ranks a class by modelled time, under aliases. It can be shown to students: each finds their own alias in
// their feedback, and only aliases.csv says who the others are.
#include "class.h"
#include "page.h"

#include <errno.h>
#include <sys/random.h>
#include <unistd.h>

struct place {
    const struct submission *submission;
    double time_us;
};

static bool is_speed_check(const struct check *check)
{
    return check->yardstick || check->ceiling;
}

bool has_speed_check(const struct lab *lab)
{
    for (size_t i = 0; i < lab->check_count; i++)
        if (is_speed_check(&lab->checks[i]))
            return true;
    return false;
}

// Students know the class's seed, so aliases come from a secret of their own. It is kept, so that they never change.
static char *read_secret(const struct class *class)
{
    char *path = out_path(&class->out, "results/.alias-secret");
    char *secret = read_file(path, 64, NULL);
    if (secret)
        return secret;

    uint64_t bits[2];
    if (getrandom(bits, sizeof bits, 0) != sizeof bits)
        die("getrandom: %s", strerror(errno));
    secret = format("%lx%lx", bits[0], bits[1]);
    if (!write_file(path, secret, strlen(secret)))
        die("%s: %s", path, strerror(errno));
    return secret;
}

static const char *new_alias(const char *secret, const char *label, struct table *taken)
{
    static const char *const colours[] = {"Amber", "Azure", "Copper", "Coral",  "Crimson", "Golden", "Indigo", "Ivory",
                                          "Jade",  "Lilac", "Olive",  "Silver", "Teal",    "Violet", "Ruby",   "Slate"};
    static const char *const animals[] = {"Badger", "Bison", "Crane", "Falcon", "Gecko",  "Heron", "Ibex",  "Lynx",
                                          "Marten", "Moose", "Orca",  "Otter",  "Puffin", "Raven", "Tapir", "Wombat"};
    for (int attempt = 0;; attempt++) {
        char *source = format("%s %s %d %s", secret, label, attempt, secret);
        uint64_t bits = hash_bytes(source, strlen(source)) >> 16;
        char *alias = format("%s %s %lu", colours[bits % COUNT(colours)], animals[bits / 16 % COUNT(animals)],
                             bits / 256 % 90 + 10);
        if (table_get(taken, alias))
            continue;

        table_put(taken, alias, alias);
        return alias;
    }
}

// The sum over the timed regions, or 0 unless every one was right and clean. Two checks on one region count once.
static double time_of(const struct lab *lab, const struct stored_result *result)
{
    double time_us = 0;
    struct table regions = {0};
    for (size_t i = 0; i < lab->check_count; i++) {
        const struct check *check = &lab->checks[i];
        if (!is_speed_check(check))
            continue;
        if (!result->has_score || i >= result->checks.count || !result->checks.items[i].modelled_us)
            return 0;

        char *region = format("%s %s", check->region, check->groups ? check->groups : "");
        if (!table_get(&regions, region))
            time_us += result->checks.items[i].modelled_us;
        table_put(&regions, region, region);
    }
    table_free(&regions);
    return time_us;
}

// Ties go by alias, since the download's order is that of the names.
static int fastest_first(const void *a, const void *b)
{
    const struct place *first = a;
    const struct place *second = b;
    if (first->time_us != second->time_us)
        return first->time_us < second->time_us ? -1 : 1;
    return strcmp(first->submission->alias, second->submission->alias);
}

static void write_page(const struct class *class, const struct place *places, size_t count)
{
    struct draft *draft = draft_new();
    FILE *out = draft->out;
    begin_page(out, format("Leaderboard: %s, %s", class->entry->name, class->entry->lab->title));
    fprintf(
        out,
        "<p>Times are modelled, on the simulated %s. An answer is ranked once it is right and its time is judged. Your "
        "alias is in your feedback.</p>\n",
        class->options->card->name);

    fputs("<table>\n<thead><tr><th class=number>Rank<th>Alias<th class=number>Modelled time<th class=number>Beside the "
          "fastest</tr></thead>\n",
          out);
    for (size_t i = 0, rank = 1; i < count; i++) {
        if (i && places[i].time_us > places[i - 1].time_us)
            rank = i + 1;
        fprintf(out, "<tr><td class=number>%zu<td>%s<td class=number>%.1f us<td class=number>%.2fx</tr>\n", rank,
                places[i].submission->alias, places[i].time_us, places[i].time_us / places[0].time_us);
    }
    fputs("</table>\n", out);

    end_page(out);
    publish(draft, &class->out, "leaderboard.html");
}

// Once it has been asked for, it is kept up to date.
void write_leaderboard(struct class *class)
{
    if (!class->options->wants_leaderboard && access(out_path(&class->out, "leaderboard.html"), F_OK) != 0)
        return;

    const char *secret = read_secret(class);
    struct table taken = {0};
    LIST(struct place) places = {0};
    struct draft *aliases = draft_new();
    fputs("alias,submission\n", aliases->out);

    EACH (submission, &class->submissions) {
        double time_us = time_of(class->entry->lab, &submission->result);
        if (!time_us)
            continue;

        submission->alias = new_alias(secret, submission->label, &taken);
        PUSH(&places, {submission, time_us});
        fprintf(aliases->out, "%s,", submission->alias);
        write_cell(aliases->out, submission->label);
        fputc('\n', aliases->out);
    }
    publish(aliases, &class->out, "aliases.csv");

    if (places.count)
        qsort(places.items, places.count, sizeof *places.items, fastest_first);
    write_page(class, places.items, places.count);
}
