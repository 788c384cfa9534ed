// A limit on how long a program may sleep.
#pragma once
#include "base/base.h"

#include <sys/types.h>

// The calling thread is the one that serves the program's device, over `socket`.
struct watchdog *start_watchdog(pid_t program, int socket, int limit_s);
bool dismiss_watchdog(struct watchdog *watchdog); // returns whether it had to kill the program
