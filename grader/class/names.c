// Comparing people's names and ids, which each platform and spreadsheet writes in its own way.
#include "class.h"

#include <ctype.h>
#include <iconv.h>
#include <wchar.h>
#include <wctype.h>

bool is_utf8(const char *text)
{
    while (*text && utf8_length(text))
        text += utf8_length(text);
    return !*text;
}

char *convert_text(const char *from, const char *to, const char *text, size_t bytes)
{
    size_t room = 4 * bytes + 8;
    char *converted = allocate(room + 1);
    char *in = (char *)text;
    char *out = converted;

    iconv_t converter = iconv_open(to, from);
    iconv(converter, &in, &bytes, &out, &room);
    iconv_close(converter);
    return converted;
}

// Writes one character as a key has it: in lower case, with no accent, and not at all unless it is a letter or a digit.
static void write_folded(FILE *out, const char *character, size_t bytes)
{
    wchar_t wide = L'?';
    mbrtowc(&wide, character, bytes, &(mbstate_t){0});
    bool is_separate_accent = wide >= 0x300 && wide <= 0x36f;
    if (is_separate_accent || !iswalnum(wide))
        return;

    bool is_accented_latin = (wide >= 0x80 && wide < 0x250) || (wide >= 0x1e00 && wide < 0x1f00);
    char *plain = is_accented_latin ? convert_text("UTF-8", "ASCII//TRANSLIT", character, bytes) : NULL;
    if (plain && isalpha((unsigned char)*plain)) {
        for (const char *c = plain; *c; c++)
            fputc(tolower((unsigned char)*c), out);
    } else {
        fprintf(out, "%lc", towlower(wide));
    }
    free(plain);
}

char *name_key(const char *name)
{
    char *key;
    size_t key_bytes;
    FILE *out = open_memstream(&key, &key_bytes);
    for (size_t bytes; *name; name += MAX(bytes, 1)) {
        bytes = utf8_length(name);
        if (bytes)
            write_folded(out, name, bytes);
    }
    fclose(out);
    return key;
}

// "smithjohn" and "johnsmith" are the same name: one is the other with its two parts swapped.
bool is_same_name(const char *key, const char *other_key)
{
    if (!*key || strlen(key) != strlen(other_key))
        return false;

    char *twice = format("%s%s", key, key);
    bool is_same = strstr(twice, other_key);
    free(twice);
    return is_same;
}

bool is_digits(const char *text)
{
    return *text && strspn(text, "0123456789") == strlen(text);
}

void drop_zero_fraction(char *id)
{
    char *rest = id + strspn(id, "0123456789");
    if (rest > id && *rest && strchr(".,", *rest) && rest[1] && strspn(rest + 1, "0") == strlen(rest + 1))
        *rest = '\0';
}

// A spreadsheet drops the zeros of 00471, may show it as 471.0, and keeps it as text if it is typed as '00471.
char *id_key(const char *id)
{
    char *key = format("%s", id + (*id == '\''));
    for (char *c = key; *c; c++)
        *c = (char)tolower((unsigned char)*c);

    drop_zero_fraction(key);
    while (is_digits(key) && key[0] == '0' && key[1])
        memmove(key, key + 1, strlen(key));
    return key;
}

void check_id(const struct sheet *sheet, const struct sheet_row *row, const char *id)
{
    const char *exponent = strcasestr(id, "e+");
    if (exponent && isdigit((unsigned char)*id) && is_digits(exponent + 2))
        refuse_row(sheet, row,
                   "the spreadsheet has rounded the id to %s. Format that column as text, and enter it again.", id);
}
