// physsim import
#include "import/import.h"

#include <errno.h>

#include "cli/commands.h"
#include "cli/common.h"
#include "util/file.h"

static outcome convert(const import_request *request, const text *content, const char *output) {
    scene_conversion made = {0};
    outcome result = import_gltf(request, content, &made);
    diagnostics_print(&made.faults, stderr);
    result = result == OUTCOME_OK ? cli_protect("import", output, OUTPUT_SCENE) : result;
    if (result == OUTCOME_OK) {
        fputs(text_string(&made.warnings), stderr);
        int error = file_write(output, made.scene.data, made.scene.length);
        result = error != 0 ? cli_cannot_write(output, error) : result;
    }
    scene_conversion_free(&made);
    return result;
}

static outcome import(const char *input, const char *output, const cli_reading *reading) {
    outcome result;
    text content = {0};
    int error = file_read(input, IMPORT_MAX_FILE_SIZE, &content);
    if (error == EFBIG) {
        fprintf(stderr, "%s: the file passes the limit of 1 GiB\n", cli_input_name(input));
        result = OUTCOME_BAD_INPUT;
    } else if (error != 0) {
        result = cli_cannot_read(input, error);
    } else {
        import_request request = {cli_input_name(input), output,
                                  .access = cli_scene_options(reading)};
        result = convert(&request, &content, output);
    }
    text_free(&content);
    return result;
}

outcome command_import(arguments given) {
    const char *output = "-";
    cli_reading reading = {0};
    const option options[] = {
        option_output(&output, "write the scene to FILE, not to standard output"),
        option_root(&reading)};
    const usage how = {
        .command = "import",
        .operands = "MODEL",
        .about = "Turns a .gltf or .glb file into a scene: its bodies and joints if it uses\n"
                 "KHR_physics_rigid_bodies, and otherwise its meshes as static ones. A warning\n"
                 "names whatever cannot be carried over.",
        .min_operands = 1,
        .max_operands = 1,
        .options = options,
        .option_count = COUNT_OF(options)};
    outcome result = OUTCOME_OK;
    if (options_read(&how, &given, &result)) {
        result = import(given.items[0], output, &reading);
    }
    cli_reading_free(&reading);
    return result;
}
