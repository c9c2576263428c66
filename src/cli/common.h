// What several commands do alike.
#ifndef CLI_COMMON_H
#define CLI_COMMON_H

#include "cli/options.h"
#include "harness/protect.h"
#include "scene/scene.h"

// A number that the command line did not give.
#define CLI_UNSET UINT32_MAX

// The options that bear on how a scene is read.
typedef struct cli_reading {
    word_list roots, settings;
} cli_reading;

scene_options cli_scene_options(const cli_reading *reading);
void cli_reading_free(cli_reading *reading);

// Rows for a table of options.
option option_root(cli_reading *reading);
option option_set(cli_reading *reading);
option option_output(const char **path, const char *help);
option option_threads(uint32_t *threads, const char *help);
option option_tolerance(double *tolerance);
option option_frames(uint32_t *frames);
option option_paranoid(bool *paranoid);
option option_simd(uint32_t *simd); // Gives a phys_simd.
option option_jobs(uint32_t *jobs);

// One for each core that this process may use, but no more threads than most scenes gain from.
uint32_t cli_default_threads(void);
uint32_t cli_default_jobs(void);

typedef struct scene_list {
    word_list paths;
    arena strings;
} scene_list;

// Takes out the parts, which a shell's *.json names too, unless there is nothing else. It works in
// place.
arguments cli_without_parts(arguments given);

// Lists the operands in order, with each folder replaced by the scenes below it, and each scene by
// its cases. Prints its faults.
outcome cli_list_scenes(const char *command, arguments given, const scene_options *options,
                        scene_list *out);
void scene_list_free(scene_list *list);

// Reads a scene, and prints its faults.
outcome cli_read_scene(scene *out, const char *path, const cli_reading *reading);

// What messages call a path: "-" is "<stdin>".
const char *cli_input_name(const char *path);

// Each prints why a file could not be read or written, and returns the exit status for that.
outcome cli_cannot_read(const char *path, int error);
outcome cli_cannot_write(const char *path, int error);

// Refuses an output that would destroy an input, a scene or a golden: see protect_victim().
// `output` may be null.
outcome cli_protect(const char *command, const char *output, output_kind kind);

#endif
