// The timeline in the terminal: a row for each stream, and under it where the time went.
#include "cli.h"

enum { COLUMNS = 76, STREAMS_SHOWN = 16, RANGES_SHOWN = 6, LABEL_WIDTH = 14 };

struct span {
    double start_us, end_us;
};

static void paint(char *row, struct span whole, struct span span, char mark)
{
    double scale = COLUMNS / (whole.end_us - whole.start_us);
    if (span.end_us <= whole.start_us || span.start_us >= whole.end_us)
        return;
    int first = (int)MIN(COLUMNS - 1, MAX(0, (span.start_us - whole.start_us) * scale + 0.5));
    int end = (int)MIN(COLUMNS, (span.end_us - whole.start_us) * scale + 0.5);
    // What is too short for a column still gets one, unless a kernel has it.
    for (int column = first; column < MAX(end, first + 1); column++)
        if (row[column] != '#' || end > first + 1)
            row[column] = mark;
}

static char mark_of(const struct operation *operation)
{
    return (char)(operation->profile                  ? '#'
                  : operation->direction == TO_DEVICE ? '>'
                  : operation->direction == TO_HOST   ? '<'
                                                      : '=');
}

static void print_row(const char *label, const char *row)
{
    char *line = format("%-*.*s |%.*s|", LABEL_WIDTH, LABEL_WIDTH, label, COLUMNS, row);
    write_indented(stdout, 2, line);
    free(line);
}

static void print_streams(const struct record *record, struct span whole, int last_stream)
{
    for (int stream = 0, shown = 0; stream <= last_stream && shown < STREAMS_SHOWN; stream++) {
        char row[COLUMNS + 1] = {0}, label[32] = "default stream";
        memset(row, ' ', COLUMNS);
        EACH (each, &record->operations)
            if (work_name(*each) && (*each)->stream == stream)
                paint(row, whole, (struct span){(*each)->task.start_us, (*each)->task.end_us}, mark_of(*each));
        if (strspn(row, " ") == COLUMNS)
            continue;
        if (stream)
            snprintf(label, sizeof label, "stream %d", stream);
        print_row(label, row);
        shown++;
    }
    int shown = 0;
    EACH (each, &record->operations) {
        if ((*each)->kind != RANGE || !(*each)->range_end || shown++ >= RANGES_SHOWN)
            continue;
        char row[COLUMNS];
        paint(memset(row, ' ', COLUMNS), whole,
              (struct span){(*each)->task.called_us,
                            MAX((*each)->range_end->task.called_us, (*each)->task.called_us + 1e-3)},
              '-');
        print_row((*each)->name, row);
    }
}

static void print_shares(const struct record *record, struct span whole)
{
    static const struct {
        char mark;
        const char *name;
    } kinds[] = {
        {'>', "copies to the device"}, {'#', "kernels"}, {'<', "copies to the host"}, {'=', "fills and other copies"}};
    for (size_t i = 0; i < COUNT(kinds); i++) {
        double time_us = 0, bytes = 0;
        int count = 0;
        EACH (each, &record->operations) {
            if (!work_name(*each) || mark_of(*each) != kinds[i].mark)
                continue;
            time_us += (*each)->task.duration_us;
            bytes += (double)(*each)->bytes;
            count++;
        }
        if (!count)
            continue;
        printf("  %c %-23s %5d %10s %4.0f%%", kinds[i].mark, kinds[i].name, count, time_words(time_us).text,
               100 * time_us / (whole.end_us - whole.start_us));
        if (bytes > 0)
            printf("   %s at %.1f GB/s", size_words(bytes).text, bytes / time_us / 1e3);
        putchar('\n');
    }
}

void print_timeline(const struct record *record)
{
    struct span whole = {-1, 0};
    int last_stream = 0;
    EACH (each, &record->operations) {
        if (!work_name(*each))
            continue;
        if (whole.start_us < 0 || (*each)->task.start_us < whole.start_us)
            whole.start_us = (*each)->task.start_us;
        whole.end_us = MAX(whole.end_us, (*each)->task.end_us);
        last_stream = MAX(last_stream, (*each)->stream);
    }
    printf("\nTimeline on the simulated %s. All times are modelled, and the host's own work takes none.\n\n",
           record->card->name);
    if (whole.start_us < 0) {
        puts("  The program made no copy and launched no kernel.");
        return;
    }
    print_streams(record, whole, last_stream);
    printf("  %*s 0%*s\n\n", LABEL_WIDTH, "", COLUMNS + 1, time_words(whole.end_us - whole.start_us).text);
    print_shares(record, whole);
}
