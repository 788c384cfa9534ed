// Reads the user's source. Messages quote it as it is. A few checks have to look at the code itself, and they see it
// with the comments and strings blanked out, so that no verdict depends on what those say.
#include "findings.h"

#include <ctype.h>

static char *line_of(char *text, int number)
{
    const char *start = text;
    for (int line = 1; start && line < number; line++) {
        start = strchr(start, '\n');
        if (start)
            start++;
    }
    if (start)
        start += strspn(start, " \t");

    char *line = start && number > 0 ? duplicate(start, strcspn(start, "\r\n")) : NULL;
    free(text);
    return line;
}

char *source_line(struct location location)
{
    return line_of(location.file ? read_file(location.file, SOURCE_LIMIT_BYTES, NULL) : NULL, location.line);
}

// Line ends are kept, so that lines keep their numbers.
static char *blank(char *start, char *end)
{
    for (char *at = start; at < end; at++)
        if (*at != '\n')
            *at = ' ';
    return end;
}

// Where a string, a character constant or a // comment ends. A backslash hides the character after it.
static char *find_end(char *at, char closer)
{
    for (; *at && *at != closer && *at != '\n'; at++) {
        if (starts_with(at, "\\\r\n"))
            at++;
        if ((*at == '\\' || starts_with(at - 1, "\\\r")) && at[1])
            at++;
    }
    return at;
}

char *read_code(const char *path)
{
    char *text = path ? read_file(path, SOURCE_LIMIT_BYTES, NULL) : NULL;
    for (char *at = text; at && *at;) {
        bool is_digit_separator = *at == '\'' && at > text && isalnum((unsigned char)at[-1]);
        if (starts_with(at, "//")) {
            at = blank(at, find_end(at + 1, '\n'));
        } else if (starts_with(at, "/*")) {
            char *end = strstr(at + 2, "*/");
            at = blank(at, end ? end + 2 : at + strlen(at));
        } else if (*at == '"' || (*at == '\'' && !is_digit_separator)) {
            at = blank(at + 1, find_end(at + 1, *at));
            if (*at)
                at++;
        } else {
            at++;
        }
    }
    return text;
}

char *code_line(struct location location)
{
    char *line = line_of(read_code(location.file), location.line);
    for (size_t end = line ? strlen(line) : 0; end && isspace((unsigned char)line[end - 1]); end--)
        line[end - 1] = '\0';
    return line;
}
