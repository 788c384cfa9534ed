// Removes the temporary folder of a class run, however the run ends.
//
// A process that is killed cannot clean up, so a separate process does it: the janitor. Every process of the run holds
// the write end of a pipe, and the janitor reads from it. When the last of them has ended, the read returns, and the
// janitor removes the folder. If the janitor is killed too, the next run on this machine removes the folder.
#include "janitor.h"
#include "class.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <signal.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define LOCKED_MARK "locked" // a file that is made in the folder once its run holds the lock
enum { REMOVAL_TRIES = 50, RETRY_US = 100000 };

static const int interruptions[] = {SIGHUP, SIGINT, SIGQUIT, SIGPIPE, SIGTERM};

static pid_t main_process, janitor_session;
static char *children_path;    // where Linux lists the main process's children
static int run_is_alive = -1;  // the write end of the pipe that the janitor reads
static int janitor_ended = -1; // the read end of a pipe that only the janitor holds open

static void remove_folder(const char *folder)
{
    // A submission may have closed a folder of its own. That does not stop root.
    if (geteuid() != 0) {
        char *complaints = NULL;
        run_command((const char *[]){"chmod", "-R", "u+rwX", folder, NULL}, &complaints);
        free(complaints);
    }

    remove_tree(folder);
}

// Removes this user's folders that match the pattern, unless a run still holds their lock.
static void remove_abandoned_folders(const char *pattern)
{
    glob_t found = {0};
    glob(pattern, 0, NULL, &found);

    for (size_t i = 0; i < found.gl_pathc; i++) {
        int folder = open(found.gl_pathv[i], O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
        if (folder < 0)
            continue;

        struct stat status;
        bool is_ours = fstat(folder, &status) == 0 && status.st_uid == geteuid();
        bool was_locked = faccessat(folder, LOCKED_MARK, F_OK, 0) == 0;
        if (is_ours && was_locked && flock(folder, LOCK_EX | LOCK_NB) == 0)
            remove_folder(found.gl_pathv[i]);
        close(folder);
    }

    globfree(&found);
}

// The lock lasts until the run ends, since the descriptor is never closed.
static void lock_folder(const char *path)
{
    int folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (flock(folder, LOCK_EX) == 0)
        close(openat(folder, LOCKED_MARK, O_CREAT | O_WRONLY | O_CLOEXEC, 0600));
}

static void wait_until_closed(int pipe)
{
    char byte;
    while (read(pipe, &byte, 1) < 0 && errno == EINTR)
        continue;
}

// The janitor must not keep the terminal open, or the lock on the folder of marks.
static void close_all_but(int first, int second)
{
    glob_t found = {0};
    glob("/proc/self/fd/*", 0, NULL, &found);

    int nothing = open("/dev/null", O_RDWR);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        int descriptor = (int)strtol(base_name(found.gl_pathv[i]), NULL, 10);
        if (descriptor == first || descriptor == second || descriptor == nothing)
            continue;

        if (descriptor <= STDERR_FILENO)
            dup2(nothing, descriptor);
        else
            close(descriptor);
    }

    globfree(&found);
}

static _Noreturn void be_janitor(const char *folder, int alive_pipe, int ended_pipe)
{
    for (size_t i = 0; i < COUNT(interruptions); i++)
        signal(interruptions[i], SIG_IGN);
    close_all_but(alive_pipe, ended_pipe);
    wait_until_closed(alive_pipe);

    // A compiler that has not stopped yet may still be adding files.
    for (int tries = 0; tries < REMOVAL_TRIES; tries++) {
        remove_folder(folder);
        if (access(folder, F_OK) != 0)
            break;
        usleep(RETRY_US);
    }

    _exit(0);
}

// The janitor is a grandchild in a session of its own, so neither wait() nor a signal to the run's group finds it.
static void start_janitor(const char *folder)
{
    int alive[2], ended[2];
    if (pipe(alive) != 0 || pipe2(ended, O_CLOEXEC) != 0)
        die("pipe: %s", strerror(errno));

    fflush(NULL);
    pid_t child = fork();
    if (child < 0)
        die("fork: %s", strerror(errno));
    if (child == 0) {
        setsid();
        if (fork() == 0)
            be_janitor(folder, alive[0], ended[1]);
        _exit(0);
    }
    waitpid(child, NULL, 0);
    janitor_session = child;

    close(alive[0]);
    close(ended[1]);
    run_is_alive = alive[1];
    janitor_ended = ended[0];
}

// This runs in a signal handler, so it reads the list of numbers without stdio.
static void kill_children(void)
{
    int list = open(children_path, O_RDONLY | O_CLOEXEC);
    pid_t child = 0;

    for (char letter; read(list, &letter, 1) == 1;) {
        if (letter != ' ') {
            child = child * 10 + (letter - '0');
        } else if (child > 0) {
            // The first process of a container adopts the janitor.
            if (getsid(child) != janitor_session)
                kill(child, SIGKILL);
            child = 0;
        }
    }

    close(list);
}

// The workers end first. One that saw its files vanish could store a wrong mark.
static void end_run(void)
{
    if (getpid() != main_process)
        return;

    kill_children();
    detach_from_janitor();
    wait_until_closed(janitor_ended);
}

static void on_interruption(int number)
{
    end_run();
    signal(number, SIG_DFL);
    raise(number);
}

// A signal that is ignored, as SIGHUP is under nohup, stays ignored.
static void catch_interruptions(void)
{
    struct sigaction action = {.sa_handler = on_interruption};
    sigfillset(&action.sa_mask);

    for (size_t i = 0; i < COUNT(interruptions); i++) {
        struct sigaction before;
        sigaction(interruptions[i], NULL, &before);
        if (before.sa_handler != SIG_IGN)
            sigaction(interruptions[i], &action, NULL);
    }
}

void detach_from_janitor(void)
{
    close(run_is_alive);
    run_is_alive = -1;
}

char *make_temporary_folder(const char *parent)
{
    // Several machines may share the parent folder, and one cannot always see another's locks.
    char machine[256] = "";
    gethostname(machine, sizeof machine - 1);
    char *pattern = format("%s/cuda-lab-kit-%s-??????", parent, machine);
    remove_abandoned_folders(pattern);
    free(pattern);

    char *folder = format("%s/cuda-lab-kit-%s-XXXXXX", parent, machine);
    if (!mkdtemp(folder))
        die("cannot write in %s: %s", parent, strerror(errno));
    lock_folder(folder);
    start_janitor(folder);

    // Where it can, the run waits for the janitor, so that the folder is gone when the prompt comes back.
    main_process = getpid();
    children_path = format("/proc/self/task/%d/children", main_process);
    atexit(end_run);
    catch_interruptions();

    return folder;
}
