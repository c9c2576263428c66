// Asking a shell command of the user's about a scene.
#ifndef HARNESS_USER_TEST_H
#define HARNESS_USER_TEST_H

#include "harness/symptom.h"

// Writes the scene to a temporary file and runs the command, with its output discarded. The file's
// path is SHELL_ARGUMENT, and replaces each "{}"; a command that has neither gets it as a last
// argument. The symptom is SYMPTOM_COMMAND, unless the command hangs or cannot be run. An interrupt
// ends the command and removes its files before it takes effect.
symptom user_test_ask(const char *command, const scene *subject, double timeout);

#endif
