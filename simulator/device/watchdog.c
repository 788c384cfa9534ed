// Stops a program that sleeps or blocks for ever. One that loops for ever is stopped by its limit on CPU time.
//
// The watchdog never reads a clock. It wakes ten times a second, and counts the times that it finds both the program
// and the device asleep. So a busy machine costs the program nothing, since waiting for a core is not sleeping. Nor
// does a pause, such as Ctrl-Z, since the watchdog is paused too.
#include "watchdog.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <sys/eventfd.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { LOOKS_PER_SECOND = 10, RUNNING = 'R', STOPPED = 'T' };

struct watchdog {
    pid_t program, device_thread;
    int socket, limit_s;
    int dismissal; // becomes readable when the watchdog is no longer needed
    bool has_fired;
    pthread_t thread;
};

// The letter that `ps` shows for a process or a thread. In its stat file, it follows the name in parentheses.
static char state_of(pid_t task)
{
    char path[48];
    char text[128] = "";
    snprintf(path, sizeof path, "/proc/%d/task/%d/stat", task, task);

    int file = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t bytes = read(file, text, sizeof text - 1);
    close(file);

    const char *name_end = strrchr(text, ')');
    if (bytes <= 0 || !name_end || !name_end[1])
        return '?';
    return name_end[2];
}

static void *keep_watch(void *argument)
{
    struct watchdog *watchdog = argument;
    struct pollfd dismissal = {.fd = watchdog->dismissal, .events = POLLIN};

    for (int idle_looks = 0; idle_looks < watchdog->limit_s * LOOKS_PER_SECOND;) {
        if (poll(&dismissal, 1, 1000 / LOOKS_PER_SECOND) > 0)
            return NULL;

        char state = state_of(watchdog->program);
        if (state != RUNNING && state_of(watchdog->device_thread) != RUNNING)
            idle_looks++;

        // A program that was stopped by itself, or without the device, goes on.
        if (state == STOPPED)
            kill(watchdog->program, SIGCONT);
    }

    watchdog->has_fired = true;
    kill(watchdog->program, SIGKILL);
    shutdown(watchdog->socket, SHUT_RDWR);
    return NULL;
}

struct watchdog *start_watchdog(pid_t program, int socket, int limit_s)
{
    struct watchdog *watchdog = allocate(sizeof *watchdog);
    watchdog->program = program;
    watchdog->device_thread = (pid_t)syscall(SYS_gettid);
    watchdog->socket = socket;
    watchdog->limit_s = limit_s;
    watchdog->dismissal = eventfd(0, EFD_CLOEXEC);

    if (watchdog->dismissal < 0)
        die("eventfd: %s", strerror(errno));
    if (pthread_create(&watchdog->thread, NULL, keep_watch, watchdog) != 0)
        die("cannot start a thread");
    return watchdog;
}

bool dismiss_watchdog(struct watchdog *watchdog)
{
    eventfd_write(watchdog->dismissal, 1);
    pthread_join(watchdog->thread, NULL);

    bool has_fired = watchdog->has_fired;
    close(watchdog->dismissal);
    free(watchdog);
    return has_fired;
}
