// Calls that fail. fail() remembers an error, and at the end of the run report_failures() decides what to say: an error
// that the program ignored is a finding, and one that it checked is only explained in a note. To tell which it is, this
// file reads the source line of the call.
#include "internal.h"

#include <ctype.h>

enum { FAILURE_LIMIT = 100, LINES_TO_TEST_RESULT = 12 };

// Remembers why the current call failed, once for each call site and error. Returns `error`.
cudaError_t fail(struct device *device, cudaError_t error, const char *form, ...)
{
    struct site *site = current_site(device);
    EACH (known, &device->failures)
        if (known->site == site && known->error == error)
            return error;

    va_list arguments;
    va_start(arguments, form);
    if (device->failures.count < FAILURE_LIMIT) {
        char *reason = arena_keep(&device->arena, format_list(form, arguments));
        PUSH(&device->failures, {.error = error, .site = site, .reason = reason});
    }
    va_end(arguments);
    return error;
}

// A call that is wrong whatever the program does about the error.
cudaError_t misuse(struct device *device, enum finding_kind kind, cudaError_t error, const char *form, ...)
{
    va_list arguments;
    va_start(arguments, form);
    char *reason = format_list(form, arguments);
    va_end(arguments);

    struct site *site = current_site(device);
    add_finding(&device->checkers.findings, kind, site_location(site), "call", "%s failed: %s", site->call, reason);
    free(reason);
    return error;
}

cudaError_t do_check(struct device *device, const struct request *request)
{
    if (!request->which)
        return cudaSuccess;
    return fail(device, (cudaError_t)request->which, "%s", (const char *)device->payload);
}

cudaError_t do_notice_error(struct device *device, const struct request *request)
{
    EACH (failure, &device->failures)
        failure->is_noticed |= failure->error == request->which;
    return cudaSuccess;
}

cudaError_t do_refuse(struct device *device, const struct request *request)
{
    refuse(device, "%s, at %s", (const char *)device->payload, place_words(site_location(current_site(device))).text);
    return cudaErrorNotSupported;
}

static bool is_name(char c)
{
    return isalnum((unsigned char)c) || c == '_';
}

// Finds `name` as a whole word, at or after `from` in a line.
static const char *find_word(const char *line, const char *from, const char *name)
{
    for (const char *at = strstr(from, name); at; at = strstr(at + 1, name)) {
        bool starts_word = at == line || !is_name(at[-1]);
        if (starts_word && !is_name(at[strlen(name)]))
            return at;
    }
    return NULL;
}

// Whether the next mention of `name` reads it, and does not assign to it. The search starts at `column`.
static bool is_read_soon(struct location location, const char *name, size_t column)
{
    for (int i = 0; i < LINES_TO_TEST_RESULT; i++) {
        char *line = code_line(location);
        const char *mention = line ? find_word(line, line + column, name) : NULL;
        if (mention) {
            const char *next = mention + strlen(name);
            next += strspn(next, " \t");
            bool is_assigned = next[0] == '=' && next[1] != '=';
            free(line);
            return !is_assigned;
        }

        free(line);
        location.line++;
        column = 0;
    }
    return false;
}

// The first "cudaSomething(". The name may not be the function's own, which a header can wrap.
static char *find_call(char *line)
{
    for (char *at = strstr(line, "cuda"); at; at = strstr(at + 1, "cuda")) {
        const char *end = at;
        while (is_name(*end))
            end++;

        bool is_whole = (at == line || !is_name(at[-1])) && isupper((unsigned char)at[strlen("cuda")]);
        if (is_whole && end[strspn(end, " ")] == '(')
            return at;
    }
    return NULL;
}

// Moves back over the spaces that come before `end`.
static char *skip_spaces_back(const char *line, char *end)
{
    while (end > line && isspace((unsigned char)end[-1]))
        end--;
    return end;
}

// Whether a line continues an expression that the line above it began.
static bool continues_expression(struct location location)
{
    char *above = code_line((struct location){.file = location.file, .line = location.line - 1});
    bool continues = above && (ends_with(above, "(") || ends_with(above, "=") || ends_with(above, ","));
    free(above);
    return continues;
}

// Whether the text up to `end` is a plain assignment, such as "error =", and not a comparison or part of a condition.
static bool is_assignment(const char *line, const char *end)
{
    size_t length = end - line;
    return length > 1 && end[-1] == '=' && !strchr("=!|", end[-2]) && !memchr(line, '(', length);
}

// Cuts the line after the name that comes before `equals`, and returns that name. It is empty if there is none.
static const char *cut_assigned_name(char *line, char *equals)
{
    char *end = skip_spaces_back(line, equals);
    *end = '\0';

    const char *name = end;
    while (name > line && is_name(name[-1]))
        name--;
    return name;
}

// Whether the call is a statement by itself, or its result goes to a variable that is not read. Changes `line`.
static bool line_discards_result(struct location location, char *line)
{
    char *call = find_call(line);
    if (!call)
        return false;

    char *end = skip_spaces_back(line, call);
    if (end == line)
        return !continues_expression(location);

    if (is_assignment(line, end)) {
        const char *name = cut_assigned_name(line, end - 1);
        return *name && !is_read_soon(location, name, call - line);
    }

    bool follows_else = end - line >= 4 && starts_with(end - 4, "else");
    return strchr(";{})", end[-1]) || follows_else;
}

// A launch with <<<>>> has no result. A call whose source cannot be read is taken to discard its result.
static bool is_discarded(struct site *site)
{
    struct location location = site_location(site);
    char *line = code_line(location);
    bool discards = !line || strcmp(site->call, LAUNCH_CALL) == 0 || line_discards_result(location, line);
    free(line);
    return discards;
}

// Moves the findings from index `first` onwards to the front of the list, and keeps their order.
static void move_to_front(struct findings *findings, size_t first)
{
    for (size_t i = first; i < findings->list.count; i++) {
        struct finding moved = findings->list.items[i];
        struct finding *place = &findings->list.items[i - first];
        memmove(place + 1, place, first * sizeof moved);
        *place = moved;
    }
}

void report_failures(struct device *device)
{
    struct findings *findings = &device->checkers.findings;
    size_t first_failure = findings->list.count;

    EACH (failure, &device->failures) {
        struct location location = site_location(failure->site);
        char *text = format("%s failed with error %d: %s", failure->site->call, failure->error, failure->reason);
        if (!failure->is_noticed && is_discarded(failure->site)) {
            add_finding(findings, API, location, "ignored", "%s The program never checked.", text);
            free(text);
        } else {
            PUSH(&findings->notes,
                 {.kind = API, .location = location, .topic = "noticed", .message = text, .count = 1});
        }
    }

    // A failed call is usually the cause of whatever else went wrong, so it goes first.
    move_to_front(findings, first_failure);
}
