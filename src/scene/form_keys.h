// Shorthand for writing the tables of form.h.
#ifndef SCENE_FORM_KEYS_H
#define SCENE_FORM_KEYS_H

#include "scene/form.h"

// A key that goes to `member` of the struct named by OWNER.
#define KEY_AT(key_name, member, key_kind, ...)                                                    \
    {                                                                                              \
        .name = (key_name), .kind = KEY_##key_kind, .offset = offsetof(OWNER, member),             \
        .help = __VA_ARGS__                                                                        \
    }

// A key that is named after its member.
#define KEY(member, key_kind, ...) KEY_AT(#member, member, key_kind, __VA_ARGS__)

// A key that has no member of its own.
#define LOOSE_KEY(key_name, key_kind, ...)                                                         \
    { .name = (key_name), .kind = KEY_##key_kind, .help = __VA_ARGS__ }

#define NOTE_HELP "A remark for people."
#define NOTE KEY(note, TEXT, NOTE_HELP)
#define IGNORED_NOTE LOOSE_KEY("note", IGNORED, NOTE_HELP)

#define KEYS(table) .keys = (table), .key_count = COUNT_OF(table)
#define CHOICES(table) .choices = (table), .choice_count = COUNT_OF(table)
#define VARIANTS(table) .variants = (table), .variant_count = COUNT_OF(table)

// The keys of the convex shapes, for the scene_shape at `at`.
// NOLINTBEGIN(bugprone-macro-parentheses): `at` is a member's name.
#define ROUND (SHAPE(CAPSULE) | SHAPE(CYLINDER))
#define CONVEX_KEYS(at)                                                                            \
    KEY_AT("radius", at.radius, FLOAT, "In metres.", .range = &length_range,                       \
           .when = SHAPE(SPHERE) | ROUND, .required = ALWAYS),                                     \
        KEY_AT("half_height", at.half_height, FLOAT, "Of the straight part, along y (m).",         \
               .range = &length_range, .when = ROUND, .required = ALWAYS),                         \
        KEY_AT("half_extents", at.half_extents, VECTOR, "Half the size along each axis (m).",      \
               .range = &length_range, .when = SHAPE(BOX), .required = ALWAYS,                     \
               .space = SPACE_FIXED),                                                              \
        KEY_AT("scale", at, SCALE, "A number or one an axis; a negative one mirrors.",             \
               .when = SHAPE(HULL) | SHAPE(MESH)),                                                 \
        KEY_AT("file", at, FILE, "An OBJ or STL file, relative to the scene.",                     \
               .when = SHAPE(HULL) | SHAPE(MESH)),                                                 \
        KEY_AT("points", at, POINTS, "Any cloud that spans a volume.", .when = SHAPE(HULL))
// NOLINTEND(bugprone-macro-parentheses)

extern const number_range amount_range, not_negative_range, fraction_range, distance_range;
extern const vocabulary body_type_words, convex_words, event_words;

#endif
