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

// What the world shares with a set.
#define SLEEP_SPEED_HELP "A body is at rest only below this speed (m/s)."
#define SLEEP_TIME_HELP "For how long a body must rest before it sleeps (s)."
#define BOUNCE_SPEED_HELP "A further speed of approach below which nothing bounces (m/s)."
#define HIT_SPEED_HELP "If positive, an approach this fast raises collision_hit (m/s)."

#define KEYS(table) .keys = (table), .key_count = COUNT_OF(table), .size = sizeof(OWNER)
#define CHOICES(table) .choices = (table), .choice_count = COUNT_OF(table)
#define VARIANTS(table) .variants = (table), .variant_count = COUNT_OF(table)

// A key of the scene_shape that lies `at` bytes into its object.
#define SHAPE_KEY(key_name, at, key_kind, ...)                                                     \
    { .name = (key_name), .kind = KEY_##key_kind, .offset = (at), .help = __VA_ARGS__ }
#define SHAPE_MEMBER(member, at, ...)                                                              \
    SHAPE_KEY(#member, (at) + offsetof(scene_shape, member), __VA_ARGS__)

#define ROUND (SHAPE(CAPSULE) | SHAPE(CYLINDER))
#define CONVEX_KEYS(at)                                                                            \
    SHAPE_KEY("radius", at, RADIUS, "In metres; of the bottom, if it tapers.",                     \
              .when = SHAPE(SPHERE) | ROUND, .required = ALWAYS),                                  \
        SHAPE_KEY("radius_top", at, RADIUS_TOP, "Tapers it (m). A cylinder with 0 is a cone.",     \
                  .when = ROUND),                                                                  \
        SHAPE_MEMBER(half_height, at, FLOAT, "Of the straight part, along y (m).",                 \
                     .range = &length_range, .when = ROUND, .required = ALWAYS),                   \
        SHAPE_MEMBER(half_extents, at, VECTOR, "Half the size along each axis (m).",               \
                     .range = &length_range, .when = SHAPE(BOX), .required = ALWAYS,               \
                     .space = SPACE_FIXED),                                                        \
        SHAPE_KEY("scale", at, SCALE, "A number or one an axis; a negative one mirrors.",          \
                  .when = SHAPE(HULL) | SHAPE(MESH)),                                              \
        SHAPE_KEY("file", at, FILE, "An OBJ or STL file, relative to the scene.",                  \
                  .when = SHAPE(HULL) | SHAPE(MESH)),                                              \
        SHAPE_KEY("points", at, POINTS, "Any cloud that spans a volume.", .when = SHAPE(HULL))

extern const number_range amount_range, not_negative_range, fraction_range, positive_range;
extern const number_range positive_amount_range, signed_amount_range, triple_range;
extern const number_range factor_range, drive_torque_range;
extern const vocabulary body_type_words, convex_words, event_words, combine_words;

#endif
