#include "cli/options.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "util/number.h"
#include "util/word.h"

enum { HELP_COLUMN = 26 };

outcome options_refuse(const char *command, const char *format, ...) {
    const char *space = command[0] ? " " : "";
    fprintf(stderr, "physsim%s%s: ", space, command);
    va_list values;
    va_start(values, format);
    vfprintf(stderr, format, values);
    va_end(values);
    fprintf(stderr, "\nSee \"physsim%s%s --help\".\n", space, command);
    return OUTCOME_BAD_INPUT;
}

static void print_option(const option *row) {
    int width = printf("  ");
    if (row->letter) {
        width += printf("-%c, ", row->letter);
    }
    width += printf("%s%s%s", row->name, row->value ? " " : "", row->value ? row->value : "");
    printf("%*s  %s\n", width < HELP_COLUMN ? HELP_COLUMN - width : 0, "", row->help);
}

static void print_help(const usage *how) {
    printf("Usage: physsim %s%s%s%s\n\n%s\n\nOptions:\n", how->command, how->operands[0] ? " " : "",
           how->operands, how->option_count > 0 ? " [OPTION...]" : "", how->about);
    for (size_t i = 0; i < how->option_count; i++) {
        print_option(&how->options[i]);
    }
    print_option(&(option){.name = "--help", .letter = 'h', .help = "print this help"});
}

static bool read_whole(const char *word, uint64_t *out) {
    char *end;
    errno = 0;
    *out = strtoull(word, &end, 10);
    return word[0] >= '0' && word[0] <= '9' && *end == '\0' && errno == 0;
}

static bool read_choice(const char *choices, const char *word, uint32_t *out) {
    for (uint32_t place = 0; *choices; place++) {
        size_t length = strcspn(choices, "|");
        if (strlen(word) == length && strncmp(choices, word, length) == 0) {
            *out = place;
            return true;
        }
        choices += length + (choices[length] == '|');
    }
    return false;
}

static outcome store(const char *command, const option *row, const char *word) {
    uint64_t whole;
    if (row->number) {
        if (!read_whole(word, &whole) || whole < row->min || whole > row->max) {
            return options_refuse(command, "%s takes a whole number from %u to %u, not \"%s\"",
                                  row->name, row->min, row->max, word);
        }
        *row->number = (uint32_t)whole;
    } else if (row->wide) {
        if (!read_whole(word, row->wide)) {
            return options_refuse(command, "%s takes a whole number, not \"%s\"", row->name, word);
        }
    } else if (row->real) {
        const char *end = number_parse(word, row->real);
        if (!end || *end != '\0' || !isfinite(*row->real) || *row->real < 0) {
            return options_refuse(command, "%s takes a number that is not negative, not \"%s\"",
                                  row->name, word);
        }
    } else if (row->choice) {
        if (!read_choice(row->value, word, row->choice)) {
            return options_refuse(command, "%s takes %s, not \"%s\"", row->name, row->value, word);
        }
    } else if (word[0] == '\0') {
        return options_refuse(command, "%s takes %s, not an empty word", row->name, row->value);
    } else if (row->word) {
        *row->word = word;
    } else if (!ARRAY_PUSH(*row->list, word)) {
        fputs("physsim: out of memory\n", stderr);
        return OUTCOME_SYSTEM;
    }
    return OUTCOME_OK;
}

// Finds the option that a word names. `attached` becomes the value in "--name=value" or "-xvalue".
static const option *find_option(const usage *how, const char *word, const char **attached) {
    size_t length = word[1] == '-' ? strcspn(word, "=") : 2;
    *attached = word[length] ? word + length + (word[length] == '=') : NULL;
    for (size_t i = 0; i < how->option_count; i++) {
        const option *row = &how->options[i];
        if (word[1] == '-' ? strlen(row->name) == length && strncmp(row->name, word, length) == 0
                           : row->letter == word[1]) {
            return row;
        }
    }
    return NULL;
}

static outcome refuse_unknown(const usage *how, const char *word) {
    char name[64];
    snprintf(name, sizeof name, "%.*s", (int)strcspn(word, "="), word);
    suggestion search = {.typed = name};
    suggestion_offer(&search, "--help");
    for (size_t i = 0; i < how->option_count; i++) {
        suggestion_offer(&search, how->options[i].name);
    }
    if (search.best) {
        return options_refuse(how->command, "unknown option \"%s\"; did you mean \"%s\"?", name,
                              search.best);
    }
    return options_refuse(how->command, "unknown option \"%s\"", name);
}

// Reads the option at `*at`, and leaves that at its last word.
static outcome read_option(const usage *how, const arguments *given, size_t *at) {
    const char *value;
    const option *row = find_option(how, given->items[*at], &value);
    if (!row) {
        return refuse_unknown(how, given->items[*at]);
    }
    if (row->flag) {
        *row->flag = true;
        return value ? options_refuse(how->command, "%s takes no value", row->name) : OUTCOME_OK;
    }
    bool takes_two = row->number && row->word;
    if (*at + (value == NULL) + takes_two >= given->count) {
        return options_refuse(how->command, "%s must be followed by %s", row->name, row->value);
    }
    if (!value) {
        value = given->items[++*at];
    }
    if (takes_two) {
        *row->word = given->items[++*at];
    }
    return store(how->command, row, value);
}

bool options_read(const usage *how, arguments *given, outcome *result) {
    size_t operands = 0;
    bool only_operands = false;
    *result = OUTCOME_OK;
    for (size_t at = 0; at < given->count && *result == OUTCOME_OK; at++) {
        char *word = given->items[at];
        if (only_operands || word[0] != '-' || word[1] == '\0') {
            given->items[operands++] = word;
        } else if (strcmp(word, "--") == 0) {
            only_operands = true;
        } else if (strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0) {
            print_help(how);
            return false;
        } else {
            *result = read_option(how, given, &at);
        }
    }
    given->count = operands;
    if (*result == OUTCOME_OK && operands < how->min_operands) {
        *result = options_refuse(how->command, "expected %s", how->operands);
    }
    if (*result == OUTCOME_OK && operands > how->max_operands) {
        *result = options_refuse(how->command, "unexpected argument \"%s\"",
                                 given->items[how->max_operands]);
    }
    return *result == OUTCOME_OK;
}
