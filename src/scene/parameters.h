// A scene's or a prefab's `parameters` and `cases`, and filling them in where "$name" stands.
#ifndef SCENE_PARAMETERS_H
#define SCENE_PARAMETERS_H

#include "scene/reader.h"

// One of the values that `cases` lists for a parameter.
typedef struct case_value {
    const char *label;
    uint32_t offset;
} case_value;

typedef enum parameter_state {
    PARAMETER_AS_WRITTEN, // It may hold references of its own.
    PARAMETER_BEING_FILLED,
    PARAMETER_PLAIN,
    PARAMETER_FAULTY,
} parameter_state;

typedef struct parameter {
    const cJSON *declared; // Its member of `parameters` or of `cases`.
    const case_value *cases;
    uint32_t case_count;
    const char *label; // Of the case that was picked, or null.
    uint32_t value;    // NO_OFFSET until a case is picked, or a value given.
    parameter_state state;
    bool is_named; // By a reference, though maybe not one that this case follows.
} parameter;

typedef struct parameter_scope {
    struct parameter_scope *outer; // A prefab's is that of what defines it; a file has none.
    const cJSON *object;           // The scene or the prefab, as written.
    ARRAY(parameter) parameters;
    string_map by_name;
} parameter_scope;

// Each returns false after a fault.

// Reads the declarations of `scope->object`.
bool parameters_declare(reader *in, parameter_scope *scope);

// Gives parameters the members of an include's `set`.
bool parameters_set(reader *in, parameter_scope *scope, const cJSON *values);

// Begins to read the scene itself, as far as its declarations. This is in read_include.c.
bool open_scene(reader *in, parameter_scope *scope);

// Applies the case that the scene's path names, and then the options' settings.
bool parameters_choose(reader *in, parameter_scope *scope);

// Whether the scope itself declares the NAME of "NAME=VALUE".
bool parameters_have(const parameter_scope *scope, const char *setting);

// How many cases are still to choose from.
double parameters_count_cases(const parameter_scope *scope);

// Makes a copy of `scope->object`, which lies at `written`, with each reference replaced by its
// value. If there is none, `out` is `written`.
bool parameters_fill_in(reader *in, parameter_scope *scope, json_range written, json_range *out);

// Warns of each list of cases that no reference in `written` names: its cases are all the same.
void parameters_warn_of_idle_cases(reader *in, parameter_scope *scope, json_range written);

void parameters_free(parameter_scope *scope);

// Whether a word can name a parameter or, if `of_case`, label a case.
bool parameters_is_word(const char *word, size_t length, bool of_case);

// The label that a number, a string or a flag gives itself; null for other values.
const char *parameters_label(reader *in, const cJSON *value);

#endif
