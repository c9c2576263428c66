// The JSON Schema of scene files (draft 7, which editors know best), written from the forms.
#include "scene/form.h"

#define DEFINED(name) "{\"$ref\": \"#/definitions/" name "\"}"
#define NUMBER "{\"type\": \"number\"}"
#define NOTHING "{\"type\": \"null\"}"
#define PARAMETER DEFINED("parameter")
#define OR_PARAMETER(rules) "{\"anyOf\": [" rules ", " PARAMETER "]}"
#define ARRAY_OF(count, items)                                                                     \
    "\"type\": \"array\", \"minItems\": " #count ", \"maxItems\": " #count                         \
    ", \"items\": " OR_PARAMETER(items)
#define CONTROL "\\\\u0000-\\\\u001f\\\\u007f-\\\\u009f"

// What several keys share, besides the forms. Each is the inside of a schema object.
static const struct {
    const char *name, *rules;
} common[] = {
    {"name", "\"type\": \"string\", \"pattern\": \"^[^$*" CONTROL "][^*" CONTROL "]*$\""},
    {"pattern", "\"type\": \"string\", \"pattern\": \"^[^$" CONTROL "][^" CONTROL "]*$\""},
    {"parameter", "\"type\": \"string\", \"pattern\": \"^[$][^ 0-9.$-][^ ]*$\", \"not\": " DEFINED(
                      "event_side")},
    {"event_side", "\"enum\": [\"" SCENE_SELF "\", \"" SCENE_OTHER "\"]"},
    {"bits", "\"anyOf\": [{\"type\": \"integer\", \"minimum\": 0, \"maximum\": 4294967295}, "
             "{\"type\": \"string\", \"pattern\": \"^0[xX]0*[0-9a-fA-F]{1,8}$\"}]"},
    {"coordinate", "\"type\": \"number\", \"minimum\": -1000000, \"maximum\": 1000000"},
    {"height", "\"anyOf\": [" DEFINED("coordinate") ", " NOTHING ", " PARAMETER "]"},
    {"factor", "\"type\": \"number\", \"not\": {\"const\": 0}"},
    {"check", "\"anyOf\": [" NUMBER ", " DEFINED("bound") ", " NOTHING "]"},
};

static const form *const defined_forms[] = {
    &world_form,   &log_form,   &body_form,          &collider_form,  &grid_form,
    &joint_form,   &motor_form, &spring_form,        &action_form,    &expect_form,
    &window_form,  &bound_form, &axis_rotation_form, &condition_form, &golden_form,
    &include_form, &drive_form, &axis_form,          &frame_form,     &vehicle_form,
    &wheel_form,   &bar_form,   &shape_form,         &material_form,  &fluid_form,
    &patch_form};

// Each add_ function below adds the inside of a schema object, without its braces.

static void add_number(text *out, const char *type, const number_range *range, bool nullable) {
    text_format(out, nullable ? "\"type\": [\"%s\", \"null\"]" : "\"type\": \"%s\"", type);
    if (range && range->min > finite_range.min) {
        text_add(out, range->above_min ? ", \"exclusiveMinimum\": " : ", \"minimum\": ");
        text_add_double(out, range->min);
    }
    if (range && range->max < finite_range.max) {
        text_add(out, ", \"maximum\": ");
        text_add_double(out, range->max);
    }
}

static void add_numbers(text *out, int count, const char *type, const number_range *range,
                        bool nullable) {
    text_format(
        out, "\"type\": \"array\", \"minItems\": %d, \"maxItems\": %d, \"items\": {\"anyOf\": [{",
        count, count);
    add_number(out, type, range, nullable);
    text_add(out, "}, " PARAMETER "]}");
}

static void add_definition(text *out, const char *name) {
    text_format(out, "\"allOf\": [" DEFINED("%s") "]", name); // A bare $ref would hide the help.
}

static void add_words(text *out, const vocabulary *list, traits facts) {
    const char *separator = "\"enum\": [";
    for (uint32_t i = 0; i < list->count; i++) {
        if (!list->first_trait || (facts & list->first_trait << i)) {
            text_format(out, "%s\"%s\"", separator, list->words[i]);
            separator = ", ";
        }
    }
    text_add_char(out, ']');
}

static void add_reference(text *out, uint32_t flags) {
    text_format(out, "\"anyOf\": [" DEFINED("%s") "%s]", flags & KEY_PATTERN ? "pattern" : "name",
                flags & KEY_OF_EVENT ? ", " DEFINED("event_side") : "");
}

static void add_check(text *out, scene_value value) {
    uint32_t width = check_width(value);
    if (check_takes_length(value)) {
        text_add(out, "\"anyOf\": [" DEFINED("check") ", {" ARRAY_OF(3, DEFINED("check")) "}]");
    } else if (value == SCENE_VALUE_ROTATION) {
        text_add(out,
                 "\"anyOf\": [" DEFINED("axis_rotation") ", {" ARRAY_OF(4, DEFINED("check")) "}]");
    } else if (value == SCENE_VALUE_HIT || width == 1) {
        add_definition(out, width == 1 ? "check" : "pattern");
    } else if (width == 0) {
        text_add(out, "\"type\": \"boolean\"");
    } else {
        text_add(out, ARRAY_OF(3, DEFINED("check")));
    }
}

// The rules of the kinds whose keys are all alike; null for the others.
static const char *fixed_rules(key_kind kind) {
    switch (kind) {
    case KEY_IGNORED:
    case KEY_TEXT:
    case KEY_FILE: return "\"type\": \"string\"";
    case KEY_OPPOSITE:
    case KEY_FLAG: return "\"type\": \"boolean\"";
    case KEY_BITS: return "\"allOf\": [" DEFINED("bits") "]";
    case KEY_NAME: return "\"allOf\": [" DEFINED("name") "]";
    case KEY_LIMITS: return ARRAY_OF(2, "{\"type\": \"number\"}");
    case KEY_AXES:
        return "\"anyOf\": [{\"type\": \"boolean\"}, {" ARRAY_OF(3, "{\"type\": \"boolean\"}") "}]";
    case KEY_SCALE:
        return "\"anyOf\": [" DEFINED("factor") ", {" ARRAY_OF(3, DEFINED("factor")) "}]";
    case KEY_POINTS:
        return "\"type\": \"array\", \"minItems\": 3, \"items\": {" ARRAY_OF(
            3, DEFINED("coordinate")) "}";
    case KEY_TRIANGLES:
        return "\"type\": \"array\", \"minItems\": 1, \"items\": {" ARRAY_OF(
            3, "{\"type\": \"integer\", \"minimum\": 0}") "}";
    case KEY_HEIGHTS:
        return "\"type\": \"array\", \"minItems\": 2, \"items\": {\"type\": \"array\", "
               "\"minItems\": 2, \"items\": " DEFINED("height") "}";
    case KEY_PATCH:
        return "\"type\": \"array\", \"minItems\": 1, \"items\": {\"type\": \"array\", "
               "\"minItems\": 1, \"items\": " DEFINED("height") "}";
    case KEY_TRIANGLE_MATERIALS:
        return "\"type\": \"array\", \"items\": " OR_PARAMETER(
            "{\"type\": \"integer\", \"minimum\": 0}");
    case KEY_TARGET:
        return "\"anyOf\": [" NUMBER ", " DEFINED("axis_rotation") ", {" ARRAY_OF(4, NUMBER) "}]";
    default: return NULL;
    }
}

static void add_items(text *out, const form_key *key) {
    text_format(out, "\"type\": \"array\", \"minItems\": %.0f, \"maxItems\": %.0f, ",
                key->range->min, key->range->max);
    text_format(out, "\"items\": {\"anyOf\": [" DEFINED("%s") ", " PARAMETER, key->form->name);
    if (key->form == &axis_form) {
        text_add(out, key->given ? ", " NOTHING ", {\"const\": \"" FORM_KEEP "\"}" : ", " NOTHING);
    }
    text_add(out, "]}");
}

static void add_value(text *out, const form_key *key, traits facts) {
    bool nullable = key->flags & KEY_NULLABLE;
    switch (key->kind) {
    case KEY_VERSION: text_format(out, "\"const\": %d", SCENE_VERSION); break;
    case KEY_WHOLE: add_number(out, "integer", key->range, false); break;
    case KEY_FLOAT:
    case KEY_DOUBLE: add_number(out, "number", key->range, false); break;
    case KEY_WORD: add_words(out, key->words, facts); break;
    case KEY_REFERENCE: add_reference(out, key->flags); break;
    case KEY_COUNTS: add_numbers(out, 3, "integer", key->range, false); break;
    case KEY_INDICES: add_numbers(out, 2, "integer", key->range, false); break;
    case KEY_RADIUS:
        add_number(out, "number", facts & SHAPE(SPHERE) ? &length_range : &distance_range, false);
        break;
    case KEY_RADIUS_TOP: add_number(out, "number", &distance_range, false); break;
    case KEY_ITEMS: add_items(out, key); break;
    case KEY_CELL: add_numbers(out, 2, "number", &length_range, false); break;
    case KEY_RESOLVED: text_add(out, key->rules); break;
    case KEY_CHECK: add_check(out, key->value); break;
    case KEY_OBJECT:
    case KEY_SWITCH:
    case KEY_POINTER:
    case KEY_CONDITION:
    case KEY_COLLIDER: add_definition(out, key->form->name); break;
    case KEY_MATERIALS:
    case KEY_COLLIDERS:
    case KEY_LIST:
        text_format(out, "\"type\": \"array\", \"items\": " OR_PARAMETER(DEFINED("%s")),
                    key->form->name);
        break;
    case KEY_BETWEEN:
    case KEY_REFERENCES:
        text_add(out, key->kind == KEY_BETWEEN ? "\"minItems\": 2, \"maxItems\": 2, " : "");
        text_add(out, "\"type\": \"array\", \"items\": {\"anyOf\": [{");
        add_reference(out, key->flags);
        text_add(out, "}, " PARAMETER "]}");
        break;
    case KEY_POINT:
    case KEY_VECTOR:
        add_numbers(out, 3, "number", key->range, nullable);
        text_add(out, key->flags & KEY_NOT_ZERO ? ", \"not\": {\"const\": [0, 0, 0]}" : "");
        break;
    case KEY_ROTATION:
        text_add(out, "\"anyOf\": [" DEFINED("axis_rotation") ", {");
        add_numbers(out, 4, "number", NULL, nullable);
        text_add(out, ", \"not\": {\"const\": [0, 0, 0, 0]}}]");
        break;
    case KEY_GOLDEN:
        text_add(out, "\"anyOf\": [" DEFINED("golden") ", {");
        add_words(out, key->words, facts);
        text_add(out, "}]");
        break;
    case KEY_WINDOW:
        text_add(out, "\"anyOf\": [" DEFINED("window") ", {");
        add_number(out, "integer", &frame_range, false);
        text_add(out, "}]");
        break;
    default: text_add(out, fixed_rules(key->kind)); break;
    }
}

static void add_property(text *out, const form_key *key, traits facts) {
    bool nullable = key->flags & (KEY_NULLABLE | KEY_CLEARS);
    text_format(out, "\n        \"%s\": {\"description\": ", key->name);
    text_add_quoted(out, key->help);
    text_add(out, ", \"anyOf\": [{");
    add_value(out, key, facts);
    text_add(out, nullable ? "}, " NOTHING ", " PARAMETER "]}" : "}, " PARAMETER "]}");
}

static void add_choice(text *out, const form_choice *choice) {
    text alternatives = {0};
    for (size_t i = 0; i < COUNT_OF(choice->names) && choice->names[i]; i++) {
        text_format(&alternatives, "%s{\"required\": [\"%s\"]}", i > 0 ? ", " : "",
                    choice->names[i]);
    }
    if (choice->unless) {
        text_format(out,
                    "\"if\": {\"required\": [\"%s\"], \"properties\": {\"%s\": {\"not\": "
                    "{\"const\": false}}}}, \"else\": {",
                    choice->unless, choice->unless);
    }
    text_format(out, "\"oneOf\": [%s", text_string(&alternatives));
    if (!choice->required) {
        text_format(out, ", {\"not\": {\"anyOf\": [%s]}}", text_string(&alternatives));
    }
    text_add(out, choice->unless ? "]}" : "]");
    out->failed |= alternatives.failed;
    text_free(&alternatives);
}

static void add_variant(text *out, const form *kind, traits facts) {
    const form_key *end = kind->keys + kind->key_count;
    const char *separator = "";
    text_add(out, "\"type\": \"object\", \"additionalProperties\": false, \"required\": [");
    for (const form_key *key = kind->keys; key < end; key++) {
        if (key_applies(key, facts) && (key->required & facts)) {
            text_format(out, "%s\"%s\"", separator, key->name);
            separator = ", ";
        }
    }
    text_add(out, "], \"properties\": {");
    separator = "";
    for (const form_key *key = kind->keys; key < end; key++) {
        if (key_applies(key, facts)) {
            text_add(out, separator);
            add_property(out, key, facts);
            separator = ",";
        }
    }
    text_add_char(out, '}');
    bool any = false;
    for (size_t i = 0; i < kind->choice_count; i++) {
        if (kind->choices[i].when & facts) {
            text_add(out, any ? ",\n        {" : ",\n      \"allOf\": [{");
            add_choice(out, &kind->choices[i]);
            text_add_char(out, '}');
            any = true;
        }
    }
    text_add(out, any ? "]" : "");
}

static void add_form(text *out, const form *kind) {
    if (kind->variant_count == 0) {
        add_variant(out, kind, ALWAYS);
        return;
    }
    for (size_t i = 0; i < kind->variant_count; i++) {
        text_add(out, i == 0 ? "\"anyOf\": [\n      {" : ",\n      {");
        add_variant(out, kind, ALWAYS | kind->variants[i]);
        text_add_char(out, '}');
    }
    text_add_char(out, ']');
}

void scene_write_schema(text *out) {
    text_add(out, "{\n  \"$schema\": \"http://json-schema.org/draft-07/schema#\",\n"
                  "  \"title\": \"physsim scene\",\n"
                  "  \"allowComments\": true,\n  \"allowTrailingCommas\": true,\n  ");
    add_form(out, &scene_form);
    text_add(out, ",\n  \"definitions\": {");
    for (size_t i = 0; i < COUNT_OF(common); i++) {
        text_format(out, "%s\n    \"%s\": {%s}", i > 0 ? "," : "", common[i].name, common[i].rules);
    }
    for (size_t i = 0; i < COUNT_OF(defined_forms); i++) {
        text_format(out, ",\n    \"%s\": {", defined_forms[i]->name);
        add_form(out, defined_forms[i]);
        text_add_char(out, '}');
    }
    text_add(out, "\n  }\n}\n");
}
