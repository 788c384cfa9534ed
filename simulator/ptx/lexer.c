// Cuts PTX text into tokens, one at a time.
#include "parser.h"

#include <ctype.h>

_Noreturn void parser_fail(struct parser *parser, const char *form, ...)
{
    va_list arguments;
    va_start(arguments, form);
    char *reason = format_list(form, arguments);
    va_end(arguments);
    parser->error = arena_keep(&parser->module->arena, format("%s (line %d of the PTX)", reason, parser->line));
    free(reason);
    longjmp(parser->escape, 1);
}

static bool is_word_character(char c)
{
    return isalnum((unsigned char)c) || c == '_' || c == '$' || c == '%' || c == '.';
}

// Skips white space and comments, and counts the lines.
static const char *skip_blanks(struct parser *parser, const char *at)
{
    for (;;) {
        if (*at == '\n') {
            parser->line++;
            at++;
        } else if (isspace((unsigned char)*at)) {
            at++;
        } else if (at[0] == '/' && at[1] == '/') {
            at += strcspn(at, "\n");
        } else if (at[0] == '/' && at[1] == '*') {
            for (at += 2; *at && !starts_with(at, "*/"); at++)
                if (*at == '\n')
                    parser->line++;
            if (*at)
                at += 2;
        } else {
            return at;
        }
    }
}

// Just after the closing quote of the string that starts at `quote`.
static const char *end_of_string(const char *quote)
{
    const char *at = quote + 1;
    while (*at && *at != '"') {
        bool is_escape = at[0] == '\\' && at[1];
        at += is_escape ? 2 : 1;
    }
    return *at == '"' ? at + 1 : at;
}

// Reads the next token into parser->token.
void advance(struct parser *parser)
{
    const char *start = skip_blanks(parser, parser->cursor);
    const char *end = start;
    if (!*start) {
        parser->kind = END;
    } else if (*start == '"') {
        parser->kind = STRING;
        end = end_of_string(start);
    } else if (is_word_character(*start)) {
        parser->kind = isdigit((unsigned char)*start) ? NUMBER : WORD;
        while (is_word_character(*end) || starts_with(end, "::"))
            end += *end == ':' ? 2 : 1;
    } else {
        parser->kind = PUNCTUATION;
        end++;
    }

    size_t length = end - start;
    if (length >= parser->token_capacity) {
        free(parser->token);
        parser->token_capacity = 2 * length + 64;
        parser->token = allocate(parser->token_capacity);
    }

    memcpy(parser->token, start, length);
    parser->token[length] = '\0';
    parser->token_start = start;
    parser->cursor = end;
}

bool looking_at(const struct parser *parser, const char *text)
{
    return strcmp(parser->token, text) == 0;
}

bool accept(struct parser *parser, const char *text)
{
    bool found = looking_at(parser, text);
    if (found)
        advance(parser);
    return found;
}

void expect(struct parser *parser, const char *text)
{
    if (!accept(parser, text))
        parser_fail(parser, "'%.40s' where '%s' belongs", parser->token, text);
}

const char *expect_word(struct parser *parser)
{
    if (parser->kind != WORD)
        parser_fail(parser, "'%.40s' where a name belongs", parser->token);

    const char *word = arena_keep(&parser->module->arena, duplicate(parser->token, strlen(parser->token)));
    advance(parser);
    return word;
}

union number {
    uint64_t bits;
    double f64;
    float f32;
};

static uint64_t float_bits(double value, enum type type)
{
    union number number = {.bits = 0};
    if (types[type].bytes == 8)
        number.f64 = value;
    else
        number.f32 = (float)value;
    return number.bits;
}

// PTX writes a float as 0f and its bits in hexadecimal, and a double as 0d and its bits.
static uint64_t hexadecimal_float_bits(const char *digits, bool is_double, enum type type)
{
    union number number = {.bits = strtoull(digits, NULL, 16)};
    if (!is_double && type == F64)
        return float_bits(number.f32, type);
    if (is_double && type == F32)
        return float_bits(number.f64, type);
    return number.bits;
}

uint64_t expect_number(struct parser *parser, enum type type)
{
    bool negative = accept(parser, "-");
    if (parser->kind != NUMBER)
        parser_fail(parser, "'%.40s' where a number belongs", parser->token);

    const char *text = parser->token;
    int prefix = text[0] == '0' ? tolower((unsigned char)text[1]) : 0;
    uint64_t bits;
    if (prefix == 'f' || prefix == 'd') {
        bits = hexadecimal_float_bits(text + 2, prefix == 'd', type);
        if (negative)
            bits ^= 1ull << (types[type].bytes == 8 ? 63 : 31);
    } else if (strchr(text, '.') || type == F32 || type == F64) {
        bits = float_bits(negative ? -strtod(text, NULL) : strtod(text, NULL), type);
    } else {
        bits = prefix == 'b' ? strtoull(text + 2, NULL, 2) : strtoull(text, NULL, 0);
        if (negative)
            bits = -bits;
    }

    advance(parser);
    return bits;
}

void skip_line(struct parser *parser)
{
    parser->cursor += strcspn(parser->cursor, "\n");
    advance(parser);
}

void skip_statement(struct parser *parser)
{
    while (parser->kind != END && !accept(parser, ";"))
        advance(parser);
}

void skip_braces(struct parser *parser)
{
    expect(parser, "{");
    for (int depth = 1; depth; advance(parser)) {
        if (parser->kind == END)
            parser_fail(parser, "a missing '}'");
        if (looking_at(parser, "{"))
            depth++;
        else if (looking_at(parser, "}"))
            depth--;
    }
}

void parser_free(struct parser *parser)
{
    free(parser->token);
    CLEAR(&parser->scope_parents);
    CLEAR(&parser->jumps);
    table_free(&parser->locations);
    table_free(&parser->labels);
    free(parser);
}
