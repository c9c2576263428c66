// The commands. Each is in a file of its name, and has a row in commands.c.
#ifndef CLI_COMMANDS_H
#define CLI_COMMANDS_H

#include "cli/options.h"

// Runs the command line and returns the exit status.
int cli_main(int argc, char **argv);

outcome command_run(arguments given);
outcome command_check(arguments given);
outcome command_conform(arguments given);
outcome command_diff(arguments given);
outcome command_view(arguments given);
outcome command_validate(arguments given);
outcome command_shrink(arguments given);
outcome command_fuzz(arguments given);
outcome command_pack(arguments given);
outcome command_import(arguments given);
outcome command_schema(arguments given);
outcome command_bench(arguments given);

#endif
