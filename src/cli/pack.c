// physsim pack
#include <errno.h>

#include "cli/commands.h"
#include "cli/common.h"
#include "format/json.h"
#include "util/file.h"

// Inlined, and once for each use, meshes can outgrow what a scene file may hold.
static outcome check_size(const text *packed) {
    if (packed->length < 2 * (size_t)JSON_MAX_VALUES) { // A value takes at least two bytes.
        return OUTCOME_OK;
    }
    scene back;
    diagnostics faults = {0};
    outcome result = scene_parse(&back, "physsim pack: the packed scene", packed->data,
                                 packed->length, NULL, &faults);
    diagnostics_print(&faults, stderr);
    diagnostics_free(&faults);
    scene_free(&back);
    return result;
}

static outcome pack(const char *input, const char *output, const cli_reading *reading) {
    scene loaded;
    outcome result = cli_read_scene(&loaded, input, reading);
    if (result != OUTCOME_OK ||
        (result = cli_protect("pack", output, OUTPUT_SCENE)) != OUTCOME_OK) {
        scene_free(&loaded);
        return result;
    }
    text packed = {0};
    scene_write(&loaded, &packed);
    scene_free(&loaded);
    result = packed.failed ? cli_cannot_write(output, ENOMEM) : check_size(&packed);
    int error = result == OUTCOME_OK ? file_write(output, packed.data, packed.length) : 0;
    text_free(&packed);
    return error != 0 ? cli_cannot_write(output, error) : result;
}

outcome command_pack(arguments given) {
    const char *output = "-";
    cli_reading reading = {0};
    const option options[] = {
        option_output(&output, "write the scene to FILE, not to standard output"),
        option_set(&reading), option_root(&reading)};
    const usage how = {
        .command = "pack",
        .operands = "SCENE",
        .about = "Writes the scene as one plain JSON file, with its includes, parameters and mesh\n"
                 "files written out. It gives the same log.",
        .min_operands = 1,
        .max_operands = 1,
        .options = options,
        .option_count = COUNT_OF(options),
    };
    outcome result = OUTCOME_OK;
    if (options_read(&how, &given, &result)) {
        result = pack(given.items[0], output, &reading);
    }
    cli_reading_free(&reading);
    return result;
}
