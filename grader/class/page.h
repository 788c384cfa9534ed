// The pages that the class tools write. Each is one HTML file with no script, which opens offline.
#pragma once
#include "base/base.h"

void begin_page(FILE *out, const char *title);
void end_page(FILE *out);
void write_escaped(FILE *out, const char *text); // so that HTML or SVG shows it as text
void write_element(FILE *out, const char *tag, const char *text);
