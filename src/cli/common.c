#include "cli/common.h"

#include <errno.h>

#include "harness/isolate.h"
#include "harness/suite.h"
#include "import/import.h"
#include "platform/system.h"
#include "util/file.h"

enum { DEFAULT_MAX_THREADS = 8 };

scene_options cli_scene_options(const cli_reading *reading) {
    return (scene_options){reading->roots.items, reading->roots.count, reading->settings.items,
                           reading->settings.count, import_included};
}

void cli_reading_free(cli_reading *reading) {
    free((void *)reading->roots.items);
    free((void *)reading->settings.items);
}

option option_set(cli_reading *reading) {
    return (option){"--set", "NAME=VALUE",
                    "pick a case, or give a parameter a value; may be repeated",
                    .list = &reading->settings};
}

option option_root(cli_reading *reading) {
    return (option){"--root", "DIR", "also let a scene's files lie under DIR; may be repeated",
                    .list = &reading->roots};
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

option option_jobs(uint32_t *jobs) {
    return (option){"--jobs",
                    "N",
                    "run N scenes at once (one a core)",
                    'j',
                    .number = jobs,
                    .min = 1,
                    .max = ISOLATE_MAX_JOBS};
}

static uint32_t cores_up_to(uint32_t most) {
    uint32_t cores = platform_count_cores();
    return cores < most ? cores : most;
}

uint32_t cli_default_threads(void) { return cores_up_to(DEFAULT_MAX_THREADS); }
uint32_t cli_default_jobs(void) { return cores_up_to(ISOLATE_MAX_JOBS); }

static outcome list_path(scene_list *out, const char *path) {
    file_note_input(path);
    const char *kept = arena_string(&out->strings, path);
    return kept && ARRAY_PUSH(out->paths, kept) ? OUTCOME_OK : cli_cannot_read(path, ENOMEM);
}

static outcome list_operand(const char *command, const char *path, const scene_options *options,
                            scene_list *out) {
    suite found;
    diagnostics faults = {0};
    outcome result = suite_find(&found, &path, 1, NULL, options, 0, &faults);
    diagnostics_print(&faults, stderr);
    diagnostics_free(&faults);
    if (result == OUTCOME_OK && found.scenes.count == 0) {
        fprintf(stderr, "physsim %s: no scenes (*.json) found in %s\n", command, path);
        result = OUTCOME_BAD_INPUT;
    }
    for (size_t i = 0; i < found.scenes.count; i++) {
        result = outcome_worst(result, list_path(out, found.scenes.items[i].path));
    }
    suite_free(&found);
    return result;
}

arguments cli_without_parts(arguments given) {
    size_t kept = 0;
    for (size_t i = 0; i < given.count; i++) {
        if (!file_has_extension(given.items[i], SCENE_PART_EXTENSION) ||
            !platform_is_file(given.items[i])) {
            given.items[kept++] = given.items[i];
        }
    }
    given.count = kept > 0 ? kept : given.count;
    return given;
}

outcome cli_list_scenes(const char *command, arguments given, const scene_options *options,
                        scene_list *out) {
    outcome result = OUTCOME_OK;
    given = cli_without_parts(given);
    for (size_t i = 0; i < given.count; i++) {
        const char *path = given.items[i];
        result = outcome_worst(result, strcmp(path, "-") == 0
                                           ? list_path(out, path)
                                           : list_operand(command, path, options, out));
    }
    return result;
}

void scene_list_free(scene_list *list) {
    free((void *)list->paths.items);
    arena_free(&list->strings);
}

outcome cli_read_scene(scene *out, const char *path, const cli_reading *reading) {
    scene_options options = cli_scene_options(reading);
    diagnostics faults = {0};
    outcome result = scene_read(out, path, &options, &faults);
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

outcome cli_protect(const char *command, const char *output, output_kind kind) {
    const char *victim = output ? protect_victim(output, kind) : NULL;
    if (victim) {
        fprintf(
            stderr,
            "physsim %s: writing %s would destroy %s; choose another file, or remove it first\n",
            command, output, victim);
    }
    return victim ? OUTCOME_BAD_INPUT : OUTCOME_OK;
}
