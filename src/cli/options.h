// Reading a command's arguments from a table, which also gives its --help.
#ifndef CLI_OPTIONS_H
#define CLI_OPTIONS_H

#include <stdint.h>

#include "util/array.h"
#include "util/outcome.h"
#include "util/text.h"

// Words from the command line. Free `items`.
typedef ARRAY(const char *) word_list;

// Set the one target that fits the option's kind. A target keeps its value if the option is absent.
typedef struct option_row {
    const char *name;  // Such as "--output".
    const char *value; // What the help calls its value, such as "FILE"; null for a flag.
    const char *help;
    char letter; // Of its short form, or 0.

    bool *flag;
    const char **word;
    word_list *list;  // For an option that may be repeated.
    uint32_t *choice; // The place of the value among those of `value`, such as "text|jsonl".
    uint32_t *number; // From `min` to `max`. With `word` too, the option takes a number and a word.
    uint64_t *wide;   // Any whole number.
    double *real;     // Finite, and not negative.
    uint32_t min, max;
} option;

// The end of a range that has none.
#define USAGE_ANY SIZE_MAX

typedef struct usage {
    const char *command;  // Such as "run".
    const char *operands; // Such as "SCENE".
    const char *about;    // A paragraph for --help, with its line breaks.
    size_t min_operands, max_operands;
    const option *options;
    size_t option_count;
} usage;

// A command's arguments, less its name. Reading them leaves only the operands.
typedef struct arguments {
    char **items;
    size_t count;
} arguments;

// Stores the options in their targets. False if the command has no more to do, with its exit status
// in `result`: the help has been printed, or a message about bad usage has. The operands, and
// values that are called FILE, DIR, LOG or PATH, are paths, and get slashes for their separators.
bool options_read(const usage *how, arguments *given, outcome *result);

// Prints a message about bad usage, with a pointer to the help. Returns OUTCOME_BAD_INPUT.
outcome options_refuse(const char *command, const char *format, ...) PRINTF_LIKE(2, 3);

#endif
