// Looks for an early `return;` in a kernel's source.
//
// `if (outside) return;` before a barrier is allowed, and `if (inside) { ...; __syncthreads(); }` is a mistake. But the
// compiler can turn both into the same PTX, so only the source can tell them apart. It is read as C's tokens: a name
// such as `returned` does not count, nor does a comment, but a macro that returns does.
#include "internal.h"

#include <ctype.h>

enum { DEPTH_LIMIT = 4 }; // of macros within macros, and of headers within headers

static size_t name_length(const char *at)
{
    size_t length = 0;
    while (isalnum((unsigned char)at[length]) || at[length] == '_')
        length++;
    return length;
}

static bool is_word(const char *at, const char *word)
{
    return name_length(at) == strlen(word) && starts_with(at, word);
}

static const char *skip_space(const char *at)
{
    return at + strspn(at, " \t\r\n\\");
}

static const char *start_of_line(const char *text, int line)
{
    for (; line > 1 && *text; line--)
        text += strcspn(text, "\n") + (strchr(text, '\n') != NULL);
    return text;
}

// A directive goes on for as long as its lines end in a backslash.
static const char *end_of_directive(const char *at)
{
    while (*at && (*at != '\n' || at[-1] == '\\' || starts_with(at - 2, "\\\r")))
        at++;
    return at;
}

// A kernel returns no value, so `return x;` belongs to some other function. A macro may leave the semicolon to its
// user.
static bool is_return(const char *at, const char *end, const struct table *macros)
{
    if (is_word(at, "return")) {
        const char *next = skip_space(at + strlen("return"));
        return next >= end || *next == ';';
    }

    char *name = duplicate(at, name_length(at));
    bool is_macro = table_get(macros, name);
    free(name);
    return is_macro;
}

static bool find_return(const char *start, const char *end, const struct table *macros, bool only_after_work)
{
    char previous = '\0';
    for (const char *at = skip_space(start); at < end; at = skip_space(at + MAX(1, name_length(at)))) {
        bool may_follow_work = previous == ';' || !is_word(at, "return");
        if (name_length(at) && is_return(at, end, macros) && (may_follow_work || !only_after_work))
            return true;
        previous = *at;
    }
    return false;
}

// The name of an included file is a string, and so has to be fetched from the source as it was.
static char *included_path(const char *path, int line)
{
    char *text = source_line((struct location){path, line});
    const char *name = text ? strchr(text, '"') : NULL;
    char *included =
        name ? format("%.*s%.*s", (int)(base_name(path) - path), path, (int)strcspn(name + 1, "\""), name + 1) : NULL;
    free(text);
    return included;
}

// Collects the names of the macros that return, from a file and the user's headers that it includes.
static void collect_macros(const char *path, struct table *macros, int depth)
{
    char *code = depth < DEPTH_LIMIT ? read_code(path) : NULL;
    int line = 1;
    for (const char *at = code; at && *at; at = start_of_line(at, 2), line++) {
        const char *sign = at + strspn(at, " \t");
        const char *directive = *sign == '#' ? skip_space(sign + 1) : "";

        if (is_word(directive, "define")) {
            const char *name = skip_space(directive + strlen("define"));
            char *key = duplicate(name, name_length(name));
            if (find_return(name + strlen(key), end_of_directive(name), macros, false))
                table_put(macros, key, macros);
            free(key);
        } else if (is_word(directive, "include")) {
            char *included = included_path(path, line);
            collect_macros(included, macros, depth + 1);
            free(included);
        }
    }
    free(code);
}

// The end of the statement that `at` is in, with its `else` if it has one.
static const char *end_of_statement(const char *at)
{
    for (int depth = 0; *at; at++) {
        if (*at == '(' || *at == '{')
            depth++;
        if (*at == ')' || *at == '}')
            depth = MAX(0, depth - 1);

        bool ends = !depth && (*at == ';' || *at == '}');
        if (ends && !is_word(skip_space(at + 1), "else"))
            return at + 1;
    }
    return at;
}

// If the source cannot be read, the threads get the benefit of the doubt.
bool has_return(const char *file, int first_line, int last_line, bool only_after_work)
{
    char *code = read_code(file);
    if (!code)
        return true;

    struct table macros = {0};
    collect_macros(file, &macros, 0);

    const char *end = MAX(end_of_statement(start_of_line(code, last_line)), start_of_line(code, last_line + 1));
    bool is_found = find_return(start_of_line(code, first_line), end, &macros, only_after_work);
    table_free(&macros);
    free(code);
    return is_found;
}
