// Calls that fail. One that the program ignores is a finding; one that it deals with is only explained.
#include "internal.h"

#include <ctype.h>

enum { FAILURE_LIMIT = 100, LINES_TO_TEST_RESULT = 12 };

cudaError_t fail(struct device *device, cudaError_t error, const char *form, ...)
{
    struct site *site = current_site(device);
    EACH (known, &device->failures)
        if (known->site == site && known->error == error)
            return error;
    va_list arguments;
    va_start(arguments, form);
    if (device->failures.count < FAILURE_LIMIT)
        PUSH(&device->failures, {error, site, arena_keep(&device->arena, format_list(form, arguments))});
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
    return request->which ? fail(device, (cudaError_t)request->which, "%s", (const char *)device->payload)
                          : cudaSuccess;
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

// Whether `name` is next mentioned in order to read it.
static bool is_read_soon(struct location location, const char *name, size_t skip)
{
    for (int i = 0; i < LINES_TO_TEST_RESULT; i++, location.line++, skip = 0) {
        char *line = code_line(location);
        const char *at = line ? line + skip : NULL;
        while (at && (at = strstr(at, name)) && ((at > line && is_name(at[-1])) || is_name(at[strlen(name)])))
            at++;
        if (at)
            at += strlen(name) + strspn(at + strlen(name), " \t");
        bool is_found = at, is_read = at && (at[0] != '=' || at[1] == '=');
        free(line);
        if (is_found)
            return is_read;
    }
    return false;
}

// The first "cudaSomething(". The name may not be the function's own, which a header can wrap.
static char *find_call(char *line)
{
    for (char *at = line; (at = strstr(at, "cuda")); at++) {
        const char *end = at;
        while (is_name(*end))
            end++;
        bool is_whole = (at == line || !is_name(at[-1])) && isupper((unsigned char)at[strlen("cuda")]);
        if (is_whole && end[strspn(end, " ")] == '(')
            return at;
    }
    return NULL;
}

// Reads the source: the call is a statement by itself, or its result goes to a variable that is not looked at.
static bool is_discarded(struct site *site)
{
    struct location location = site_location(site);
    char *line = code_line(location), *call = line ? find_call(line) : NULL, *end = call;
    if (!line || strcmp(site->call, LAUNCH_CALL) == 0)
        return free(line), true;
    bool discards = false;
    while (call && end > line && isspace((unsigned char)end[-1]))
        end--;
    if (call && end == line) {
        char *before = code_line((struct location){location.file, location.line - 1});
        discards = !before || !(ends_with(before, "(") || ends_with(before, "=") || ends_with(before, ","));
        free(before);
    } else if (call && end[-1] == '=' && end - line > 1 && !strchr("=!|", end[-2]) && !memchr(line, '(', end - line)) {
        for (end--; end > line && isspace((unsigned char)end[-1]);)
            end--;
        char *name = end;
        while (name > line && is_name(name[-1]))
            name--;
        *end = '\0';
        discards = *name && !is_read_soon(location, name, call - line);
    } else if (call) {
        discards = strchr(";{})", end[-1]) || (end - line >= 4 && starts_with(end - 4, "else"));
    }
    free(line);
    return discards;
}

void report_failures(struct device *device)
{
    struct findings *findings = &device->checkers.findings;
    size_t later = findings->list.count;
    EACH (failure, &device->failures) {
        struct location location = site_location(failure->site);
        char *text = format("%s failed with error %d: %s", failure->site->call, failure->error, failure->reason);
        if (!failure->is_noticed && is_discarded(failure->site)) {
            add_finding(findings, API, location, "ignored", "%s The program never checked.", text);
            free(text);
        } else {
            PUSH(&findings->notes, {API, location, "noticed", text, 1});
        }
    }
    // A failed call is usually the cause of whatever else went wrong, so it goes first.
    for (size_t i = later; i < findings->list.count; i++) {
        struct finding cause = findings->list.items[i];
        memmove(findings->list.items + (i - later) + 1, findings->list.items + (i - later), later * sizeof cause);
        findings->list.items[i - later] = cause;
    }
}
