// What several commands do alike.
#ifndef CLI_COMMON_H
#define CLI_COMMON_H

#include "cli/options.h"
#include "scene/scene.h"

// Rows for a table of options.
option option_root(word_list *roots);
option option_output(const char **path, const char *help);
option option_threads(uint32_t *threads, const char *help);
option option_tolerance(double *tolerance);
option option_frames(uint32_t *frames);
option option_paranoid(bool *paranoid);
option option_simd(uint32_t *simd); // Gives a phys_simd.

// How many cores this process may use.
uint32_t cli_cores(void);

// One a core, but no more than most scenes gain from.
uint32_t cli_default_threads(void);

// Reads a scene, and prints its faults.
outcome cli_read_scene(scene *out, const char *path, const word_list *roots);

// What messages call a path: "-" is "<stdin>".
const char *cli_input_name(const char *path);

// Each prints why a file could not be read or written, and returns the exit status for that.
outcome cli_cannot_read(const char *path, int error);
outcome cli_cannot_write(const char *path, int error);

// Refuses an output that is the same file as an input, which it would destroy.
outcome cli_protect_input(const char *command, const char *input, const char *output);

#endif
