// The frame and the style of a page.
#include "page.h"

static const char style[] =
    ":root { color-scheme: light dark; --rule: #8884; --faint: #777; --bar: #d55e00; --low: #d55e0038; }\n"
    "@media (prefers-color-scheme: dark) { :root { --faint: #aaa; } }\n"
    "body { font: 15px/1.5 system-ui, sans-serif; margin: 2rem auto; max-width: 70rem; padding: 0 1rem; }\n"
    "h2 { margin-top: 2.5rem; }\n"
    "p, .faint { color: var(--faint); }\n"
    "table { border-collapse: collapse; }\n"
    "th, td { border-bottom: 1px solid var(--rule); padding: 0.25rem 0.8rem; text-align: left; }\n"
    "thead th { background: Canvas; position: sticky; top: 0; }\n"
    ".number { font-variant-numeric: tabular-nums; text-align: right; }\n"
    ".low { background: var(--low); font-weight: 700; }\n"
    ".bar { background: var(--bar); display: inline-block; height: 0.7rem; }\n";

void write_escaped(FILE *out, const char *text)
{
    for (size_t length; *text; text += MAX(length, 1)) {
        length = utf8_length(text);
        if (strchr("<>&\"'", *text))
            fprintf(out, "&#%d;", *text);
        else if (length && (uint8_t)*text >= ' ')
            fwrite(text, 1, length, out);
        else
            fputc('?', out);
    }
}

// The tag may have attributes, as in "td class=number".
void write_element(FILE *out, const char *tag, const char *text)
{
    fprintf(out, "<%s>", tag);
    write_escaped(out, text);
    fprintf(out, "</%.*s>", (int)strcspn(tag, " "), tag);
}

void begin_page(FILE *out, const char *title)
{
    fputs("<!doctype html>\n<html lang=en>\n<meta charset=utf-8>\n", out);
    fputs("<meta name=viewport content='width=device-width, initial-scale=1'>\n", out);
    write_element(out, "title", title);
    fprintf(out, "\n<style>\n%s</style>\n<body>\n", style);
    write_element(out, "h1", title);
    fputc('\n', out);
}

void end_page(FILE *out)
{
    fputs("</body>\n</html>\n", out);
}
