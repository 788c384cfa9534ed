// Starts a program with limits, serves its device, and collects its output.
#include "internal.h"
#include "watchdog.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { KEPT_BYTES = 32 << 10, POLL_MS = 100 };
#define FLOOD_BYTES (1ull << 30)

struct capture {
    int pipe;
    pid_t child;
    uint64_t total;
    char start[KEPT_BYTES], end[KEPT_BYTES];
};

void use_simulated_runtime(void)
{
    const char *root = kit_root(), *old = getenv("LD_LIBRARY_PATH");
    char *path = format("%s/build/sim%s%s", root, old && *old ? ":" : "", old ? old : "");
    char *ranges = format("%s/build/sim/libcudart.so", root);
    setenv("LD_LIBRARY_PATH", path, true);
    setenv("NVTX_INJECTION64_PATH", ranges, true);
    free(path);
    free(ranges);
}

// On a thread of its own, or a program that prints during a call would wait for the device, and the device for it.
static void *capture_output(void *argument)
{
    struct capture *capture = argument;
    char piece[KEPT_BYTES];
    for (ssize_t count; capture->total <= FLOOD_BYTES && (count = read(capture->pipe, piece, sizeof piece)) > 0;)
        for (ssize_t i = 0; i < count; i++, capture->total++)
            (capture->total < KEPT_BYTES ? capture->start : capture->end)[capture->total % KEPT_BYTES] =
                piece[i] ? piece[i] : ' ';
    if (capture->total > FLOOD_BYTES)
        kill(-capture->child, SIGKILL);
    return NULL;
}

static char *captured_text(const struct capture *capture)
{
    int cut = (int)(capture->total % KEPT_BYTES);
    if (capture->total < 2ul * KEPT_BYTES)
        return format("%.*s%s", KEPT_BYTES, capture->start, capture->end);
    return format("%.*s\n...\n%.*s%.*s", KEPT_BYTES, capture->start, KEPT_BYTES - cut, capture->end + cut, cut,
                  capture->end);
}

static void limit(int resource, uint64_t soft, uint64_t hard)
{
    setrlimit(resource, &(struct rlimit){soft, hard});
}

static _Noreturn void become(struct program program, int socket, int output)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    signal(SIGPIPE, SIG_DFL);
    if (program.captures_output) {
        setpgid(0, 0);
        dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
        dup2(output, STDOUT_FILENO);
        dup2(output, STDERR_FILENO);
        limit(RLIMIT_CORE, 0, 0);
    }
    if (program.cpu_limit_s)
        limit(RLIMIT_CPU, program.cpu_limit_s, program.cpu_limit_s + 1);
    for (size_t i = 0; i < COUNT(program.descriptors); i++)
        if (program.descriptors[i])
            fcntl(program.descriptors[i], F_SETFD, 0);
    for (const char *const *setting = program.environment; setting && *setting; setting++)
        putenv((char *)*setting);
    if (socket >= 0) {
        use_simulated_runtime();
        setenv(SOCKET_VARIABLE, format("%d", dup(socket)), true);
    }
    // Last: until exec this is a copy of the caller, which may already be past the limit, and could not allocate.
    if (program.memory_limit_bytes)
        limit(RLIMIT_DATA, program.memory_limit_bytes, program.memory_limit_bytes);
    execv(program.arguments[0], (char *const *)program.arguments);
    dprintf(STDERR_FILENO, "%s: %s\n", program.arguments[0], strerror(errno));
    _exit(127);
}

static bool has_ended(pid_t child, int flags)
{
    siginfo_t info = {0};
    while (waitid(P_PID, child, &info, WEXITED | WNOWAIT | flags) != 0)
        if (errno != EINTR)
            return true;
    return info.si_pid != 0;
}

// Returns when the program has ended.
static void serve(struct device *device, int socket, pid_t child)
{
    while (device) {
        if (device->options.is_cancelled && *device->options.is_cancelled) {
            kill(child, SIGKILL);
            break;
        }

        bool is_ready = poll(&(struct pollfd){.fd = socket, .events = POLLIN}, 1, POLL_MS) > 0;
        if (is_ready && !device_serve(device, socket))
            break;
        if (!is_ready && has_ended(child, WNOHANG))
            return;
    }

    shutdown(socket, SHUT_RDWR);
    has_ended(child, 0);
}

// Clears up after a program that has ended, and says how it ended.
static struct outcome collect(struct program program, pid_t child)
{
    if (program.captures_output)
        kill(-child, SIGKILL);

    int status = 0;
    struct rusage usage = {0};
    wait4(child, &status, 0, &usage);
    if (WIFEXITED(status))
        return (struct outcome){.how = EXITED, .status = WEXITSTATUS(status)};

    // A program that ignores SIGXCPU gets SIGKILL a second later.
    struct outcome outcome = {.how = SIGNALLED, .status = WTERMSIG(status)};
    bool is_past_limit =
        program.cpu_limit_s && usage.ru_utime.tv_sec + usage.ru_stime.tv_sec + 1 >= program.cpu_limit_s;
    if (outcome.status == SIGXCPU || (outcome.status == SIGKILL && is_past_limit))
        outcome.how = TIMED_OUT;
    return outcome;
}

struct outcome run_program(struct program program, struct device *device)
{
    int sockets[2] = {-1, -1}, pipes[2] = {-1, -1};
    if (device && socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets) != 0)
        die("socketpair: %s", strerror(errno));
    if (program.captures_output && pipe2(pipes, O_CLOEXEC) != 0)
        die("pipe: %s", strerror(errno));
    signal(SIGPIPE, SIG_IGN);
    fflush(NULL);
    pid_t child = fork();
    if (child < 0)
        die("fork: %s", strerror(errno));
    if (child == 0)
        become(program, sockets[1], pipes[1]);
    close(sockets[1]);
    close(pipes[1]);
    struct capture *capture = allocate(sizeof *capture + 1);
    capture->pipe = pipes[0];
    capture->child = child;
    pthread_t reader;
    if (program.captures_output && pthread_create(&reader, NULL, capture_output, capture) != 0)
        die("cannot start a thread");

    struct watchdog *watchdog = program.idle_limit_s ? start_watchdog(child, sockets[0], program.idle_limit_s) : NULL;
    serve(device, sockets[0], child);
    bool has_slept_too_long = watchdog && dismiss_watchdog(watchdog);

    struct outcome outcome = collect(program, child);
    if (has_slept_too_long)
        outcome.how = TIMED_OUT;
    if (program.captures_output) {
        // Something that the program started may have escaped, and still hold the pipe.
        struct timespec soon = {time(NULL) + 2};
        if (pthread_timedjoin_np(reader, NULL, &soon) != 0 && pthread_cancel(reader) == 0)
            pthread_join(reader, NULL);
        if (capture->total > FLOOD_BYTES)
            outcome.how = FLOODED;
        outcome.output = captured_text(capture);
    }
    close(sockets[0]);
    close(pipes[0]);
    free(capture);
    return outcome;
}
