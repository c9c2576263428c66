#include "cli/commands.h"

#include <errno.h>

#include "cli/common.h"
#include "cli/engines.h"
#include "util/word.h"

static const struct command {
    const char *name;
    outcome (*perform)(arguments given);
    const char *summary;
} commands[] = {
    {"run", command_run, "run a scene and print its log"},
    {"check", command_check, "check scenes against their expectations and goldens"},
    {"conform", command_conform, "score engines on the bundled conformance suite"},
    {"diff", command_diff, "compare two logs and explain the first difference"},
    {"view", command_view, "write an HTML page that replays a scene in 3D"},
    {"validate", command_validate, "read scenes and report every fault, without stepping"},
    {"shrink", command_shrink, "make a failing scene as small as it can be"},
    {"fuzz", command_fuzz, "try random scenes against the engine's invariants"},
    {"pack", command_pack, "write a scene with every mesh file inlined"},
    {"import", command_import, "turn a glTF model into a scene"},
    {"schema", command_schema, "print the JSON Schema of scene files"},
    {"bench", command_bench, "time a step and a query, by phase, and measure memory"},
};

static void print_help(FILE *stream) {
    fputs("Usage: physsim COMMAND [ARGUMENT...]\n\n"
          "Runs 3D rigid-body scenes, with the same bits on every machine.\n\nCommands:\n",
          stream);
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        fprintf(stream, "  %-10s%s\n", commands[i].name, commands[i].summary);
    }
    fputs(
        "\nOptions:\n"
        "  -h, --help  print this help; after a command, print that command's\n"
        "  --version   print the version and the engine revision\n\n"
        "Exit status: 0 all well; 1 an expectation, a golden or an invariant failed; 2 bad usage\n"
        "or input; 3 could not read, write or allocate, or passed a limit; 4 a scene crashed;\n"
        "5 the chosen engine lacks something that the scene needs.\n",
        stream);
}

static outcome perform(const char *name, arguments given) {
    suggestion search = {.typed = name};
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        if (strcmp(name, commands[i].name) == 0) {
            return commands[i].perform(given);
        }
        suggestion_offer(&search, commands[i].name);
    }
    suggestion_offer(&search, "--help");
    suggestion_offer(&search, "--version");
    const char *kind = name[0] == '-' ? "option" : "command";
    if (search.best) {
        return options_refuse("", "unknown %s \"%s\"; did you mean \"%s\"?", kind, name,
                              search.best);
    }
    if (strchr(name, '.')) {
        return options_refuse("", "unknown %s \"%s\"; did you mean \"run %s\"?", kind, name, name);
    }
    return options_refuse("", "unknown %s \"%s\"", kind, name);
}

static outcome dispatch(char **words, size_t count) {
    if (count == 0) {
        print_help(stderr);
        return OUTCOME_BAD_INPUT;
    }
    if (strcmp(words[0], "--version") == 0) {
        printf("physsim %s (engine revision %u)\n", phys_version(), phys_engine_revision());
        return OUTCOME_OK;
    }
    if (strcmp(words[0], "--help") != 0 && strcmp(words[0], "-h") != 0 &&
        strcmp(words[0], "help") != 0) {
        return perform(words[0], (arguments){words + 1, count - 1});
    }
    if (count > 1) {
        return perform(words[1], (arguments){(char *[]){"--help"}, 1});
    }
    print_help(stdout);
    return OUTCOME_OK;
}

int cli_main(int argc, char **argv) {
    outcome result = dispatch(argv + 1, argc > 1 ? (size_t)argc - 1 : 0);
    errno = 0;
    if ((fflush(stdout) != 0 || ferror(stdout)) && result != OUTCOME_SYSTEM) {
        result = outcome_worst(result, cli_cannot_write("-", errno ? errno : EIO));
    }
    return cli_exit_status(result);
}
