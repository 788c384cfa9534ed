// The list of findings, and the words that they share.
#include "check.h"

#include <limits.h>
#include <unistd.h>

enum { FINDING_LIMIT = 100, QUOTE_LIMIT = 160 };

const char *const finding_names[FINDING_KINDS] = {"memory", "init", "race", "sync", "api", "stream", "host", "hang"};

bool is_repeat(struct findings *findings, enum finding_kind kind, struct location location, const char *topic)
{
    if (!location.file) location = (struct location){"", 0};
    EACH (known, &findings->list) {
        if (known->kind != kind || known->location.line != location.line || strcmp(known->topic, topic) != 0) continue;
        if (strcmp(known->location.file, location.file) != 0) continue;
        known->count++;
        return true;
    }
    return findings->list.count >= FINDING_LIMIT;
}

void add_finding(struct findings *findings, enum finding_kind kind, struct location location, const char *topic,
                 const char *form, ...)
{
    if (is_repeat(findings, kind, location, topic)) return;
    va_list arguments;
    va_start(arguments, form);
    if (!location.file) location = (struct location){"", 0};
    PUSH(&findings->list, {kind, location, topic, format_list(form, arguments), 1});
    va_end(arguments);
}

void place_findings(struct findings *findings, size_t first, struct location location)
{
    size_t count = findings->list.count;
    findings->list.count = first;
    for (size_t i = first; i < count; i++) {
        struct finding finding = findings->list.items[i];
        if (!finding.location.line && location.file) finding.location = location;
        if (is_repeat(findings, finding.kind, finding.location, finding.topic))
            free(finding.message);
        else
            findings->list.items[findings->list.count++] = finding;
    }
}

void findings_free(struct findings *findings)
{
    EACH (finding, &findings->list) free(finding->message);
    EACH (note, &findings->notes) free(note->message);
    CLEAR(&findings->list);
    CLEAR(&findings->notes);
}

const char *shown_path(const char *path)
{
    char folder[PATH_MAX];
    if (getcwd(folder, sizeof folder) && starts_with(path, folder) && path[strlen(folder)] == '/')
        path += strlen(folder) + 1;
    while (starts_with(path, "./")) path += 2;
    return path;
}

char *source_line(struct location location)
{
    char *text = location.file && location.line > 0 ? read_file(location.file, SOURCE_LIMIT_BYTES, NULL) : NULL;
    const char *start = text;
    for (int line = 1; start && line < location.line; line++)
        if ((start = strchr(start, '\n'))) start++;
    if (start) start += strspn(start, " \t");
    char *line = start ? duplicate(start, strcspn(start, "\r\n")) : NULL;
    free(text);
    return line;
}

char *finding_text(const struct finding *finding)
{
    char *text = NULL, *quote = source_line(finding->location);
    if (finding->location.line) append(&text, "%s:%d: ", shown_path(finding->location.file), finding->location.line);
    append(&text, "%s: %s", finding_names[finding->kind], finding->message);
    if (finding->count > 1) append(&text, " (Seen %lu times.)", finding->count);
    if (quote) append(&text, "\n%5d | %.*s", finding->location.line, QUOTE_LIMIT, quote);
    free(quote);
    return text;
}

struct place_words place_words(struct location location)
{
    struct place_words words = {"an unknown line"};
    if (location.file && location.line)
        snprintf(words.text, sizeof words.text, "%s:%d", base_name(location.file), location.line);
    return words;
}

struct place_words thread_words(const struct launch *launch, uint64_t block, uint32_t thread)
{
    uint32_t b[3], t[3];
    unflatten(block, launch->grid, b);
    unflatten(thread, launch->block, t);
    struct place_words words;
    snprintf(words.text, sizeof words.text, "thread (%u,%u,%u) of block (%u,%u,%u)", t[0], t[1], t[2], b[0], b[1],
             b[2]);
    return words;
}
