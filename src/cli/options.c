#include "cli/options.h"

#include <errno.h>
#include <getopt.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "util/file.h"
#include "util/number.h"
#include "util/word.h"

enum { HELP_COLUMN = 26, OPERAND = 1, FIRST_ROW = 256 };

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

static outcome out_of_memory(void) {
    fputs("physsim: out of memory\n", stderr);
    return OUTCOME_SYSTEM;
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
        return out_of_memory();
    }
    return OUTCOME_OK;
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

// What getopt_long() needs. It returns FIRST_ROW plus the row for a long option.
typedef struct parser {
    char **words; // From the command's name on.
    int count;
    struct option *longs;
    text shorts;
} parser;

static bool parser_make(parser *out, const usage *how, const arguments *given) {
    *out = (parser){.words = calloc(given->count + 2, sizeof *out->words),
                    .count = (int)given->count + 1,
                    .longs = calloc(how->option_count + 2, sizeof *out->longs)};
    if (!out->words || !out->longs) {
        return false;
    }
    out->words[0] = (char *)how->command;
    memcpy(out->words + 1, given->items, given->count * sizeof *out->words);
    text_add(&out->shorts, "-:h"); // Operands come in their place, and we print the messages.
    for (size_t i = 0; i < how->option_count; i++) {
        const option *row = &how->options[i];
        out->longs[i] = (struct option){row->name + 2, row->flag ? no_argument : required_argument,
                                        NULL, FIRST_ROW + (int)i};
        if (row->letter) {
            text_format(&out->shorts, "%c%s", row->letter, row->flag ? "" : ":");
        }
    }
    out->longs[how->option_count] = (struct option){"help", no_argument, NULL, 'h'};
    return !out->shorts.failed;
}

static const option *row_of(const usage *how, int code) {
    for (size_t i = 0; code != 0 && i < how->option_count; i++) {
        if (code == FIRST_ROW + (int)i || code == how->options[i].letter) {
            return &how->options[i];
        }
    }
    return NULL;
}

static bool takes_path(const option *row) {
    return strstr(row->value, "FILE") || strstr(row->value, "DIR") || strstr(row->value, "LOG") ||
           strstr(row->value, "PATH");
}

// Acts on what getopt_long() made of `word`.
static outcome take_option(const usage *how, const parser *in, int code, const char *word) {
    const option *row = row_of(how, code == '?' || code == ':' ? optopt : code);
    // An abbreviation would change its meaning when an option is added.
    if (!row || (word[1] == '-' && strcspn(word, "=") != strlen(row->name))) {
        return refuse_unknown(how, word);
    }
    if (code == '?') {
        return options_refuse(how->command, "%s takes no value", row->name);
    }
    if (row->flag) {
        *row->flag = true;
        return OUTCOME_OK;
    }
    bool takes_two = row->number && row->word;
    if (code == ':' || (takes_two && optind == in->count)) {
        return options_refuse(how->command, "%s must be followed by %s", row->name, row->value);
    }
    char *value = takes_two ? in->words[optind++] : optarg;
    if (takes_path(row)) {
        file_use_slashes(value);
    }
    if (takes_two) {
        *row->word = value;
    }
    return store(how->command, row, optarg);
}

// False if the help was asked for, or an option was refused.
static bool take_words(const usage *how, const parser *in, arguments *given, outcome *result) {
    given->count = 0;
    optind = 0;
    for (int code, at = 1;
         (code = getopt_long(in->count, in->words, in->shorts.data, in->longs, NULL)) != -1;
         at = optind) {
        if (code == 'h') {
            print_help(how);
            return false;
        }
        if (code == OPERAND) {
            given->items[given->count++] = optarg;
        } else if ((*result = take_option(how, in, code, in->words[at])) != OUTCOME_OK) {
            return false;
        }
    }
    while (optind < in->count) { // After "--".
        given->items[given->count++] = in->words[optind++];
    }
    for (size_t i = 0; i < given->count; i++) {
        file_use_slashes(given->items[i]);
    }
    return true;
}

bool options_read(const usage *how, arguments *given, outcome *result) {
    parser in;
    *result = parser_make(&in, how, given) ? OUTCOME_OK : out_of_memory();
    bool goes_on = *result == OUTCOME_OK && take_words(how, &in, given, result);
    free(in.words);
    free(in.longs);
    text_free(&in.shorts);
    if (goes_on && given->count < how->min_operands) {
        *result = options_refuse(how->command, "expected %s", how->operands);
    }
    if (goes_on && given->count > how->max_operands) {
        *result = options_refuse(how->command, "unexpected argument \"%s\"",
                                 given->items[how->max_operands]);
    }
    return goes_on && *result == OUTCOME_OK;
}
