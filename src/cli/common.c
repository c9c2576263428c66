// For sched_getaffinity(), which sees the cores that a container or taskset leaves to the process.
#define _GNU_SOURCE // NOLINT(bugprone-reserved-identifier)

#include "cli/common.h"

#include <errno.h>
#include <sched.h>
#include <sys/stat.h>
#include <unistd.h>

enum { DEFAULT_MAX_THREADS = 8 };

option option_root(word_list *roots) {
    return (option){"--root", "DIR", "also let a scene's files lie under DIR; may be repeated",
                    .list = roots};
}

option option_output(const char **path, const char *help) {
    return (option){"--output", "FILE", help, 'o', .word = path};
}

option option_threads(uint32_t *threads, const char *help) {
    return (option){"--threads", "N", help, .number = threads, .min = 1, .max = PHYS_MAX_THREADS};
}

option option_tolerance(double *tolerance) {
    return (option){"--tolerance", "X", "let real numbers differ by X, and skip hashes (0)",
                    .real = tolerance};
}

option option_frames(uint32_t *frames) {
    return (option){"--frames", "N", "stop after frame N, not the scene's last", .number = frames,
                    .max = SCENE_MAX_FRAMES};
}

option option_paranoid(bool *paranoid) {
    return (option){"--paranoid", NULL, "check the engine's invariants after every step",
                    .flag = paranoid};
}

option option_simd(uint32_t *simd) {
    return (option){"--simd", "auto|baseline", "which vector instructions to use (auto)",
                    .choice = simd};
}

uint32_t cli_cores(void) {
#ifdef CPU_COUNT
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) {
        return (uint32_t)CPU_COUNT(&allowed);
    }
#endif
    long online = sysconf(_SC_NPROCESSORS_ONLN);
    return online > 0 ? (uint32_t)online : 1;
}

uint32_t cli_default_threads(void) {
    uint32_t cores = cli_cores();
    return cores < DEFAULT_MAX_THREADS ? cores : DEFAULT_MAX_THREADS;
}

outcome cli_read_scene(scene *out, const char *path, const word_list *roots) {
    diagnostics faults = {0};
    outcome result = scene_read(out, path, &(scene_options){roots->items, roots->count}, &faults);
    diagnostics_print(&faults, stderr);
    diagnostics_free(&faults);
    return result;
}

const char *cli_input_name(const char *path) { return strcmp(path, "-") == 0 ? "<stdin>" : path; }

outcome cli_cannot_read(const char *path, int error) {
    fprintf(stderr, "physsim: cannot read %s: %s\n", cli_input_name(path), strerror(error));
    return OUTCOME_SYSTEM;
}

outcome cli_cannot_write(const char *path, int error) {
    bool standard = strcmp(path, "-") == 0;
    // A reader that has seen enough, such as `head`, is no news to the user.
    if (!standard || error != EPIPE) {
        fprintf(stderr, "physsim: cannot write %s: %s\n", standard ? "standard output" : path,
                strerror(error));
    }
    if (standard) {
        clearerr(stdout);
    }
    return OUTCOME_SYSTEM;
}

outcome cli_protect_input(const char *command, const char *input, const char *output) {
    struct stat in, out;
    if (input && output && stat(input, &in) == 0 && stat(output, &out) == 0 &&
        S_ISREG(in.st_mode) && in.st_dev == out.st_dev && in.st_ino == out.st_ino) {
        return options_refuse(command, "writing %s would destroy the input %s", output, input);
    }
    return OUTCOME_OK;
}
