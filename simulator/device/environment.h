// The environment that a program starts with.
#pragma once

// This process's environment, changed by `settings`: texts of the form NAME=value that end with NULL, or NULL for none.
// If `socket` is not negative, the program will load the stand-in for NVIDIA's runtime, which calls the device there.
char **new_environment(const char *const *settings, int socket);
void free_environment(char **environment);
