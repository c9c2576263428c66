// physsim schema
#include <errno.h>

#include "cli/commands.h"
#include "cli/common.h"
#include "util/file.h"

outcome command_schema(arguments given) {
    const char *output = "-";
    const option options[] = {
        option_output(&output, "write the schema to FILE, not to standard output")};
    const usage how = {
        .command = "schema",
        .operands = "",
        .about = "Prints the JSON Schema of scene files, for completion and checks in editors.",
        .options = options,
        .option_count = COUNT_OF(options),
    };
    outcome result = OUTCOME_OK;
    if (!options_read(&how, &given, &result)) {
        return result;
    }
    if (cli_protect("schema", output, OUTPUT_OTHER) != OUTCOME_OK) {
        return OUTCOME_BAD_INPUT;
    }
    text schema = {0};
    scene_write_schema(&schema);
    int error = schema.failed ? ENOMEM : file_write(output, schema.data, schema.length);
    text_free(&schema);
    return error != 0 ? cli_cannot_write(output, error) : OUTCOME_OK;
}
