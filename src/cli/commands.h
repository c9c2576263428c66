// The table of commands.
#ifndef CLI_COMMANDS_H
#define CLI_COMMANDS_H

// Runs the command line and returns the exit status.
int cli_main(int argc, char **argv);

#endif
