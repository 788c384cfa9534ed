// Runs a command as the grader runs an answer, but with limits of one and two seconds, and says how it ended.
#include "device/device.h"

int main(int count, char **words)
{
    static const char *const endings[] = {
        [EXITED] = "exited", [SIGNALLED] = "signalled", [TIMED_OUT] = "timed out", [FLOODED] = "flooded"};

    struct program program = {
        .arguments = (const char *const *)words + 1, .captures_output = true, .cpu_limit_s = 2, .idle_limit_s = 1};
    struct outcome outcome = run_program(program, NULL);
    printf("%s %d\n", endings[outcome.how], outcome.status);
    return 0;
}
