// CSV files, as spreadsheets save them and as people type them.
#pragma once
#include "grader.h"

enum { NO_COLUMN = -1 };

struct sheet_row {
    LIST(char *) cells; // without the spaces around them
    int line;
};

struct sheet {
    const char *path;               // as messages show it
    const struct sheet_row *header; // NULL if there is none
    LIST(struct sheet_row) rows;    // below the header. Empty rows and titles are left out
};

// Whether rows[0] is the header of the kind of file that is wanted. There is at least one row.
typedef bool header_test(const struct sheet_row *rows, size_t count);

struct sheet read_sheet(const char *path, header_test *is_header); // ends the program with a message if it cannot
_Noreturn void refuse_row(const struct sheet *sheet, const struct sheet_row *row, const char *form, ...) PRINTF(3);
const char *cell(const struct sheet_row *row, int column);           // "" if there is none
int column_named(const struct sheet_row *header, const char *names); // as name_key gives them, best first
bool parse_number(const char *text, double *number);                 // with a decimal point or a decimal comma

void write_cell(FILE *out, const char *text);   // so that a spreadsheet shows it as text
void write_quoted(FILE *out, const char *text); // exactly as it is
void write_number(FILE *out, double number);    // nothing for NaN
const char *unguarded(const char *text);        // a cell as it was before write_cell
