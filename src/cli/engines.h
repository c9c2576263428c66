// The --engine option, which several commands share.
#ifndef CLI_ENGINES_H
#define CLI_ENGINES_H

#include "cli/options.h"
#include "engine/engine.h"

option option_engine(const char **name);

// Opens the engine, and prints its faults. A null name is our own library.
outcome cli_open_engine(engine **out, const char *name);

// For a command that steps a scene in its own process: goes on in a child, so that an adapter's
// crash is reported. False in the parent once that has ended, with the exit status in `result`.
bool cli_guard_engine(const engine *chosen, outcome *result);

// What main() returns. In that child it is a code that tells the parent that the work was finished.
int cli_exit_status(outcome result);

#endif
