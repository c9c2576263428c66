// The forms of script entries and expectations.
#include "scene/form_keys.h"

static const number_range interval_range = {1, SCENE_MAX_FRAMES, false};
static const number_range ordinal_range = {1, UINT32_MAX, false};
static const number_range slope_range = {0, 90, false};

static const char *const operations[] = {
    "raycast", "sweep",          "overlap", "set", "impulse", "force", "torque",
    "spawn",   "remove",         "walk",    "log", "attach",  "join",  "point",
    "move_to", "radial_impulse", "pair"};
static const char *const events[] = {"collision_enter", "collision_stay", "collision_exit",
                                     "trigger_enter",   "trigger_stay",   "trigger_exit",
                                     "joint_break",     "collision_hit"};
static const char *const selectors[] = {"event", "body", "query", "joint", "callback", "wheels"};
static const char *const takes[] = {"each", "min", "max"};

const vocabulary operation_words = {"operation", operations, COUNT_OF(operations), DO(RAYCAST)};
const vocabulary event_words = {"event", events, COUNT_OF(events), 0};
const vocabulary selector_words = {"selector", selectors, COUNT_OF(selectors), 0};
static const vocabulary take_words = {"extreme", takes, COUNT_OF(takes), 0};

#define OWNER scene_window
static const form_key window_keys[] = {
    KEY(from, WHOLE, "The first frame.", .range = &frame_range),
    KEY(to, WHOLE, "The last frame; by default, the scene's.", .range = &frame_range),
    KEY(every, WHOLE, "Takes every Nth, counting from the first.", .range = &interval_range),
    IGNORED_NOTE,
};
const form window_form = {"window", KEYS(window_keys)};
#undef OWNER

#define OWNER scene_bound
static const form_key bound_keys[] = {
    KEY(min, DOUBLE, "The least that passes."),
    KEY(max, DOUBLE, "The most that passes."),
    IGNORED_NOTE,
};
const form bound_form = {"bound", KEYS(bound_keys)};
#undef OWNER

#define OWNER scene_expect
#define CHECK(key_name, checked, selectors, text)                                                  \
    LOOSE_KEY(key_name, CHECK, text, .value = SCENE_VALUE_##checked, .when = (selectors),          \
              .flags = KEY_NULLABLE)

// One whose vector is in a joint's own axes.
#define AXES_CHECK(key_name, checked, text)                                                        \
    LOOSE_KEY(key_name, CHECK, text, .value = SCENE_VALUE_##checked, .when = SELECT(JOINT),        \
              .flags = KEY_NULLABLE, .space = SPACE_FIXED)
#define PAIR (SELECT(EVENT) | SELECT(CALLBACK))
#define PLACED (SELECT(BODY) | SELECT(WHEELS))

// What an expectation about a body shares with a script entry's `if`.
#define BODY_CHECK_KEYS                                                                            \
    KEY(relative_to, REFERENCE, "A body whose position is then the origin.", .when = PLACED,       \
        .flags = KEY_TO_BODY | KEY_OF_EVENT),                                                      \
        CHECK("position", POSITION, PLACED, "Of the body's origin, or the wheel's centre (m)."),   \
        CHECK("rotation", ROTATION, PLACED, "Either form; it matches q or -q."),                   \
        CHECK("velocity", VELOCITY, SELECT(BODY), "Of the centre of mass (m/s)."),                 \
        CHECK("angular_velocity", ANGULAR_VELOCITY, SELECT(BODY), "In radians a second."),         \
        CHECK("speed", SPEED, SELECT(BODY) | PAIR,                                                 \
              "The length of the velocity; of an event, the speed of approach."),                  \
        CHECK("grounded", GROUNDED, PLACED, "Whether a solid holds it up."),                       \
        CHECK("on_wall", ON_WALL, SELECT(BODY), "Whether it touches something steep."),            \
        CHECK("asleep", ASLEEP, SELECT(BODY), "Whether it sleeps."),                               \
        CHECK("enabled", ENABLED, SELECT(BODY), "Whether it takes part."),                         \
        CHECK("exists", EXISTS, 0, "Whether anything is selected."),                               \
        KEY(tolerance, DOUBLE, "How far a value may be from a plain number.",                      \
            .range = &not_negative_range),                                                         \
        NOTE

#define TOUCH (PAIR | SELECT(QUERY))
static const form_key expect_keys[] = {
    KEY(event, WORD, "Selects events of this kind.", .words = &event_words, .when = SELECT(EVENT),
        .required = ALWAYS),
    KEY_AT("body", name, REFERENCE, "Selects bodies by a pattern.", .when = SELECT(BODY),
           .required = ALWAYS, .flags = KEY_TO_BODY | KEY_PATTERN),
    KEY_AT("query", name, REFERENCE, "Selects results by a pattern.", .when = SELECT(QUERY),
           .required = ALWAYS, .flags = KEY_TO_QUERY | KEY_PATTERN),
    KEY_AT("joint", name, REFERENCE, "Selects joints by a pattern.", .when = SELECT(JOINT),
           .required = ALWAYS, .flags = KEY_TO_JOINT | KEY_PATTERN),
    KEY_AT("callback", event, WORD, "Selects what handlers of this kind of event log.",
           .words = &event_words, .when = SELECT(CALLBACK), .required = ALWAYS),
    KEY_AT("wheels", name, REFERENCE, "Selects the wheels of bodies, by a pattern for those.",
           .when = SELECT(WHEELS), .required = ALWAYS, .flags = KEY_TO_BODY | KEY_PATTERN),
    KEY_AT("self", between[0], REFERENCE, "A pattern for the side that heard it.",
           .when = SELECT(CALLBACK), .flags = KEY_TO_EVENT_SIDE | KEY_PATTERN),
    KEY_AT("other", between[1], REFERENCE, "A pattern for the other side.",
           .when = SELECT(CALLBACK), .flags = KEY_TO_EVENT_SIDE | KEY_PATTERN),
    KEY(between, BETWEEN, "Two patterns, in either order.", .when = SELECT(EVENT),
        .flags = KEY_TO_EVENT_SIDE | KEY_PATTERN),
    KEY(frame, WINDOW, "By default all frames; for a body or a joint without take, the last."),
    KEY(nth, WHOLE, "Which match, hit of each result or wheel of each body is described; from 1.",
        .range = &ordinal_range, .when = TOUCH | SELECT(WHEELS)),
    KEY(take, WORD, "Checks the extreme of each component.", .words = &take_words),
    CHECK("count", COUNT, TOUCH, "Of the matches, or of each result's hits."),
    CHECK("first", FIRST, PAIR, "The frame of the first match, which the values then describe."),
    CHECK("at", AT, PAIR, "The frame of each match that is described."),
    CHECK("hit", HIT, SELECT(QUERY), "A pattern for the collider that is hit; null for a miss."),
    CHECK("distance", DISTANCE, SELECT(QUERY), "To the hit (m)."),
    CHECK("point", POINT, TOUCH, "Of each match, or of the hit."),
    CHECK("normal", NORMAL, TOUCH, "Of each match, or of the hit."),
    CHECK("penetration", PENETRATION, TOUCH, "Of each match, or of the hit (m)."),
    CHECK("impulse", IMPULSE, SELECT(EVENT), "Of each match (N s)."),
    CHECK("triangle", TRIANGLE, TOUCH, "Of a mesh or heightfield, from 0."),
    CHECK("material", MATERIAL, TOUCH, "That triangle's, from 0."),
    CHECK("angle", ANGLE, SELECT(JOINT), "In degrees."),
    CHECK("travel", TRAVEL, SELECT(JOINT), "In metres."),
    CHECK("force", FORCE, SELECT(JOINT), "Its size, or the vector on a (N)."),
    CHECK("torque", TORQUE, SELECT(JOINT), "Its size, or the vector on a (N m)."),
    AXES_CHECK("linear", LINEAR, "A generic joint's travels (m)."),
    AXES_CHECK("angular", ANGULAR, "A generic joint's angles (degrees)."),
    CHECK("compression", COMPRESSION, SELECT(WHEELS), "How far it has risen (m)."),
    CHECK("spin", SPIN, SELECT(WHEELS), "Positive rolls forward (rad/s)."),
    CHECK("load", LOAD, SELECT(WHEELS), "The force along the ground's normal (N)."),
    CHECK("slip_ratio", SLIP_RATIO, SELECT(WHEELS), "Positive if it spins faster than it rolls."),
    CHECK("slip_angle", SLIP_ANGLE, SELECT(WHEELS), "Positive if it slides to the left (degrees)."),
    BODY_CHECK_KEYS,
    KEY(known_failure, TEXT, "Why this entry is known to fail."),
};
static const form_key condition_keys[] = {
    KEY_AT("body", name, REFERENCE, "Selects bodies by a pattern.", .required = ALWAYS,
           .flags = KEY_TO_BODY | KEY_PATTERN | KEY_OF_EVENT),
    BODY_CHECK_KEYS,
};
static const form_choice expect_choices[] = {
    {ALWAYS,
     {"event", "body", "query", "joint", "callback", "wheels"},
     .required = true,
     .decides = true}};
static const traits expect_variants[] = {SELECT(EVENT), SELECT(BODY),     SELECT(QUERY),
                                         SELECT(JOINT), SELECT(CALLBACK), SELECT(WHEELS)};
static const traits condition_variants[] = {SELECT(BODY)};

static traits expect_traits(const void *object) {
    return SELECT(EVENT) << ((const scene_expect *)object)->selector;
}

const form expect_form = {"expectation", KEYS(expect_keys), CHOICES(expect_choices),
                          VARIANTS(expect_variants), .traits_of = expect_traits};
const form condition_form = {"condition", KEYS(condition_keys), VARIANTS(condition_variants),
                             .traits_of = expect_traits};
#undef OWNER

#define OWNER scene_action
#define CAST (DO(RAYCAST) | DO(SWEEP))
#define SHAPED (DO(SWEEP) | DO(OVERLAP))
#define QUERY (DO(RAYCAST) | SHAPED | DO(POINT))
#define PUSH (DO(IMPULSE) | DO(FORCE) | DO(TORQUE))
#define ON_BODY (PUSH | DO(WALK) | DO(ATTACH) | DO(MOVE_TO))
#define ON_ANY (DO(SET) | DO(REMOVE))
#define SET_MATERIAL (SET_BODY | SET_COLLIDER)
#define QUERY_KEY(member, ...) KEY_AT(#member, query.member, __VA_ARGS__)
#define SET_KEY(member, bit, targets, ...)                                                         \
    KEY_AT(#member, set.member, __VA_ARGS__, .when = (targets), .given = SCENE_SET_##bit,          \
           .flags = KEY_NULLABLE)
// One for which `null` means none, and not that it stays as it is.
#define CLEARING_KEY(member, bit, targets, ...)                                                    \
    KEY_AT(#member, set.member, __VA_ARGS__, .when = (targets), .given = SCENE_SET_##bit,          \
           .flags = KEY_CLEARS)
#define PAIR_KEY(member, ...) KEY_AT(#member, pair.member, __VA_ARGS__, .when = DO(PAIR))
#define BLAST_KEY(member, ...)                                                                     \
    KEY_AT(#member, blast.member, __VA_ARGS__, .when = DO(RADIAL_IMPULSE))
#define MOVE_KEY(member, ...) KEY_AT(#member, move.member, __VA_ARGS__, .when = DO(MOVE_TO))

static const form_key action_keys[] = {
    KEY(frame, WINDOW, "When it runs; by default, frame 0.", .when = TIMED),
    KEY(on, WORD, "The kind of event on which it runs.", .words = &event_words, .when = HANDLER,
        .required = ALWAYS),
    KEY(self, REFERENCE, "A pattern for the side that hears the event.", .when = HANDLER,
        .flags = KEY_TO_EVENT_SIDE | KEY_PATTERN),
    KEY(other, REFERENCE, "A pattern for the other side.", .when = HANDLER,
        .flags = KEY_TO_EVENT_SIDE | KEY_PATTERN),
    KEY(once, FLAG, "Runs at most once in the whole run.", .when = HANDLER),
    KEY_AT("if", condition, CONDITION, "A check of a body that must hold now.",
           .form = &condition_form),
    NOTE,
    KEY_AT("do", operation, WORD, "Decides which other keys it has.", .words = &operation_words,
           .required = ALWAYS, .flags = KEY_DECIDES),

    KEY(body, REFERENCE, "The body that it acts on.", .when = ON_BODY | ON_ANY, .required = ON_BODY,
        .flags = KEY_TO_BODY | KEY_OF_EVENT | KEY_DECIDES),
    KEY(collider, REFERENCE, "The collider that it acts on.", .when = ON_ANY,
        .flags = KEY_TO_COLLIDER | KEY_OF_EVENT | KEY_DECIDES),
    KEY(joint, REFERENCE, "The joint that it acts on.", .when = ON_ANY,
        .flags = KEY_TO_JOINT | KEY_DECIDES),
    KEY(relative_to, REFERENCE, "A body whose position is then the origin.",
        .when = QUERY | DO(SPAWN) | DO(RADIAL_IMPULSE), .flags = KEY_TO_BODY | KEY_OF_EVENT),

    QUERY_KEY(name, NAME, "Names the result.", .when = QUERY, .flags = KEY_PREFIXED),
    QUERY_KEY(origin, VECTOR, "Where it starts (m).", .range = &coordinate_range, .when = CAST,
              .space = SPACE_POINT),
    KEY_AT("position", query.origin, VECTOR, "Of the shape or the point (m).",
           .range = &coordinate_range, .when = DO(OVERLAP) | DO(POINT), .space = SPACE_POINT),
    QUERY_KEY(rotation, ROTATION, "Of the shape.", .when = SHAPED, .space = SPACE_DIRECTION),
    QUERY_KEY(direction, VECTOR, "Of any length.", .when = CAST, .required = ALWAYS,
              .space = SPACE_DIRECTION),
    QUERY_KEY(max_distance, FLOAT, "In metres; by default, unlimited.", .range = &distance_range,
              .when = CAST),
    QUERY_KEY(all, FLAG, "Finds every collider, not only the first.", .when = CAST),
    QUERY_KEY(initial_overlaps, FLAG, "Whether it hits what it starts inside, with the depth.",
              .when = DO(SWEEP)),
    QUERY_KEY(mask, BITS, "The layers that it sees.", .when = QUERY),
    QUERY_KEY(triggers, FLAG, "Whether it sees triggers.", .when = QUERY),
    QUERY_KEY(ignore, REFERENCES, "Bodies that it passes over.", .when = QUERY,
              .flags = KEY_TO_BODY | KEY_PATTERN | KEY_OF_EVENT),
    QUERY_KEY(grid, OBJECT, "Repeats the query, as name-0, name-1 and so on.", .form = &grid_form,
              .when = QUERY),
    KEY_AT("shape", query.shape.type, WORD, "Decides which keys give its size.",
           .words = &convex_words, .when = SHAPED, .required = ALWAYS, .flags = KEY_DECIDES),
    CONVEX_KEYS(offsetof(scene_action, query.shape)),

    SET_KEY(position, POSITION, SET_BODY, VECTOR, "Teleports it (m).", .range = &coordinate_range,
            .space = SPACE_POINT),
    SET_KEY(rotation, ROTATION, SET_BODY, ROTATION, "Turns it at once.", .space = SPACE_DIRECTION),
    SET_KEY(velocity, VELOCITY, SET_BODY, VECTOR, "Of its centre of mass (m/s).",
            .space = SPACE_DIRECTION),
    SET_KEY(angular_velocity, ANGULAR_VELOCITY, SET_BODY, VECTOR, "In radians a second.",
            .space = SPACE_DIRECTION),
    SET_KEY(type, TYPE, SET_BODY, WORD, "How it moves.", .words = &body_type_words),
    SET_KEY(mass, MASS, SET_BODY, FLOAT, "In kilograms.", .range = &mass_range),
    SET_KEY(gravity_scale, GRAVITY_SCALE, SET_BODY, FLOAT, "How strongly gravity acts on it."),
    SET_KEY(linear_damping, LINEAR_DAMPING, SET_BODY, FLOAT, "Slows its motion (1/s).",
            .range = &amount_range),
    SET_KEY(angular_damping, ANGULAR_DAMPING, SET_BODY, FLOAT, "Slows its turning (1/s).",
            .range = &amount_range),
    SET_KEY(density, DENSITY, SET_MATERIAL, FLOAT,
            "Of the body or the collider; 0 for none (kg/m^3).", .range = &amount_range),
    SET_KEY(fixed_mass, FIXED_MASS, SET_BODY, FLAG,
            "Whether mass is the total, whatever the densities."),
    CLEARING_KEY(centre_of_mass, CENTRE_OF_MASS, SET_BODY, POINT,
                 "In the body's frame (m); null for that of its solids.",
                 .range = &coordinate_range),
    CLEARING_KEY(inertia, INERTIA, SET_BODY, VECTOR,
                 "Principal moments (kg m^2); null for those of its solids.", .range = &mass_range,
                 .space = SPACE_FIXED),
    SET_KEY(inertia_rotation, INERTIA_ROTATION, SET_BODY, ROTATION,
            "The axes of inertia, in the body's frame.", .space = SPACE_FIXED),
    SET_KEY(max_speed, MAX_SPEED, SET_BODY, FLOAT, "In metres a second.", .range = &positive_range),
    SET_KEY(lock_rotation, LOCK_ROTATION, SET_BODY, AXES, "For all world axes, or for each.",
            .space = SPACE_DIRECTION),
    SET_KEY(lock_position, LOCK_POSITION, SET_BODY, AXES, "For all world axes, or for each.",
            .space = SPACE_DIRECTION),
    SET_KEY(can_sleep, CAN_SLEEP, SET_BODY, FLAG, "Whether it stops being simulated at rest."),
    SET_KEY(enabled, ENABLED, SET_BODY, FLAG, "A disabled body stands still, and meets nothing."),
    SET_KEY(asleep, ASLEEP, SET_BODY, FLAG,
            "Puts it to sleep with all that it touches, or wakes it."),
    CLEARING_KEY(vehicle, VEHICLE, SET_BODY, POINTER, "New wheels; null for none.",
                 .form = &vehicle_form),
    SET_KEY(steer, STEER, SET_BODY, DOUBLE, "A vehicle's; positive is to the left (degrees).",
            .range = &factor_range),
    SET_KEY(torque, TORQUE, SET_BODY, FLOAT, "A vehicle's; positive drives it forward (N m).",
            .range = &drive_torque_range),
    SET_KEY(brake, BRAKE, SET_BODY, FLOAT, "A vehicle's (N m).", .range = &amount_range),
    SET_KEY(handbrake, HANDBRAKE, SET_BODY, FLOAT, "A vehicle's (N m).", .range = &amount_range),
    SET_KEY(layer, LAYER, SET_MATERIAL, BITS, "The layers that it is on."),
    SET_KEY(mask, MASK, SET_MATERIAL, BITS, "The layers that it meets."),
    SET_KEY(trigger, TRIGGER, SET_MATERIAL, FLAG, "Makes it a trigger or a solid."),
    SET_KEY(friction, FRICTION, SET_MATERIAL, FLOAT, "A pair uses the geometric mean.",
            .range = &amount_range),
    SET_KEY(restitution, RESTITUTION, SET_MATERIAL, FLOAT, "A pair uses the larger.",
            .range = &fraction_range),
    SET_KEY(friction_combine, FRICTION_COMBINE, SET_MATERIAL, WORD,
            "How a pair's friction is made.", .words = &combine_words),
    SET_KEY(restitution_combine, RESTITUTION_COMBINE, SET_MATERIAL, WORD,
            "How a pair's restitution is made.", .words = &combine_words),
    SET_KEY(rolling_resistance, ROLLING_RESISTANCE, SET_MATERIAL, FLOAT, "A pair uses the larger.",
            .range = &amount_range),
    SET_KEY(surface_velocity, SURFACE_VELOCITY, SET_MATERIAL, VECTOR, "In the body's frame (m/s).",
            .range = &factor_range, .space = SPACE_FIXED),
    CLEARING_KEY(one_way, ONE_WAY, SET_MATERIAL, VECTOR,
                 "The only side from which it blocks; null for all.", .space = SPACE_FIXED),
    SET_KEY(group, GROUP, SET_MATERIAL, WHOLE, "Colliders of one group, other than 0, never meet.",
            .range = &index_range),
    CLEARING_KEY(fluid, FLUID, SET_MATERIAL, SWITCH, "What fills a trigger; null for nothing.",
                 .form = &fluid_form, .space = SPACE_DIRECTION),
    SET_KEY(callbacks, CALLBACKS, SET_MATERIAL, FLAG,
            "Whether entries that say \"do\": \"pair\" bear on it."),
    SET_KEY(offset, OFFSET, SET_COLLIDER, VECTOR, "In the body's frame (m).",
            .range = &coordinate_range, .space = SPACE_FIXED),
    SET_KEY(rotation, ROTATION, SET_COLLIDER, ROTATION, "In the body's frame.",
            .space = SPACE_FIXED),
    SET_KEY(geometry, GEOMETRY, SET_COLLIDER, POINTER, "A new shape, with that shape's keys.",
            .form = &shape_form),
    SET_KEY(patch, PATCH, SET_COLLIDER, POINTER, "New heights for a part of a heightfield.",
            .form = &patch_form),
    SET_KEY(limits, LIMITS, SET_JOINT, LIMITS, "New limits; null for none."),
    SET_KEY(motor, MOTOR, SET_JOINT, SWITCH, "A new motor; null for none.", .form = &motor_form),
    SET_KEY(spring, SPRING, SET_JOINT, SWITCH, "A new spring; null for none.",
            .form = &spring_form),
    SET_KEY(drive, DRIVE, SET_JOINT, SWITCH, "A new drive; null for none.", .form = &drive_form),
    SET_KEY(linear, LINEAR, SET_JOINT, ITEMS,
            "Along x, y and z: an object, null or \"" FORM_KEEP "\".", .form = &axis_form,
            .range = &triple_range),
    SET_KEY(angular, ANGULAR, SET_JOINT, ITEMS,
            "About x, y and z: an object, null or \"" FORM_KEEP "\".", .form = &axis_form,
            .range = &triple_range),
    CLEARING_KEY(break_force, BREAK_FORCE, SET_JOINT, FLOAT, "In newtons; null for never.",
                 .range = &positive_range),
    CLEARING_KEY(break_torque, BREAK_TORQUE, SET_JOINT, FLOAT, "In N m; null for never.",
                 .range = &positive_range),
    KEY_AT("frame_a", set.frame_a, SWITCH, "A new frame in a's space.", .form = &frame_form,
           .when = SET_JOINT, .given = SCENE_SET_FRAME_A),
    KEY_AT("frame_b", set.frame_b, SWITCH, "A new frame in b's space, or the world's.",
           .form = &frame_form, .when = SET_JOINT, .given = SCENE_SET_FRAME_B),
    SET_KEY(gravity, GRAVITY, DO(SET), VECTOR, "The world's (m/s^2).", .space = SPACE_FIXED),
    SET_KEY(sleep_speed, SLEEP_SPEED, DO(SET), FLOAT, SLEEP_SPEED_HELP, .range = &amount_range),
    SET_KEY(sleep_time, SLEEP_TIME, DO(SET), FLOAT, SLEEP_TIME_HELP, .range = &amount_range),
    SET_KEY(bounce_speed, BOUNCE_SPEED, DO(SET), FLOAT, BOUNCE_SPEED_HELP, .range = &amount_range),
    SET_KEY(hit_speed, HIT_SPEED, DO(SET), FLOAT, HIT_SPEED_HELP, .range = &amount_range),

    KEY_AT("value", push.value, VECTOR, "In N s, N or N m.", .when = PUSH, .required = ALWAYS,
           .space = SPACE_DIRECTION),
    KEY_AT("point", push.point, VECTOR, "In world space; by default, the centre of mass.",
           .range = &coordinate_range, .when = PUSH, .space = SPACE_POINT),
    KEY_AT("body", spawn, OBJECT, "The new body.", .form = &body_form, .when = DO(SPAWN),
           .required = ALWAYS),
    KEY(exit_events, FLAG, "Whether its pairs end with exits.", .when = DO(REMOVE)),
    KEY_AT("velocity", walk.velocity, VECTOR, "Wanted; no gravity is added (m/s).",
           .when = DO(WALK), .required = ALWAYS, .space = SPACE_DIRECTION),
    KEY_AT("step_height", walk.step_height, FLOAT, "The highest ledge that it climbs (m).",
           .range = &distance_range, .when = DO(WALK)),
    KEY_AT("max_slope", walk.max_slope, DOUBLE, "The steepest that it climbs (degrees).",
           .range = &slope_range, .when = DO(WALK)),
    KEY_AT("mass", walk.mass, FLOAT, "With which it presses on its support, and is shoved (kg).",
           .range = &mass_range, .when = DO(WALK)),
    KEY_AT("push_force", walk.push_force, FLOAT, "The hardest that it pushes (N).",
           .range = &amount_range, .when = DO(WALK)),
    KEY_AT("collider", attach, OBJECT, "The new collider.", .form = &collider_form,
           .when = DO(ATTACH), .required = ALWAYS),
    KEY_AT("joint", join, OBJECT, "The new joint.", .form = &joint_form, .when = DO(JOIN),
           .required = ALWAYS),

    MOVE_KEY(position, VECTOR, "Where it goes (m).", .range = &coordinate_range,
             .flags = KEY_NULLABLE, .space = SPACE_POINT),
    MOVE_KEY(rotation, ROTATION, "How it is turned once there.", .flags = KEY_NULLABLE,
             .space = SPACE_DIRECTION),
    MOVE_KEY(frames, WHOLE, "How many steps it takes.", .range = &ordinal_range),

    BLAST_KEY(centre, VECTOR, "In world space (m).", .range = &coordinate_range,
              .space = SPACE_POINT),
    BLAST_KEY(radius, FLOAT, "At which it has fallen to 0 (m).", .range = &length_range,
              .required = ALWAYS),
    BLAST_KEY(impulse, FLOAT, "At the centre; a negative one pulls (N s).",
              .range = &signed_amount_range, .required = ALWAYS),
    BLAST_KEY(mask, BITS, "The layers that it acts on."),

    PAIR_KEY(between, BETWEEN, "Two colliders.", .required = ALWAYS,
             .flags = KEY_TO_COLLIDER | KEY_OF_EVENT),
    PAIR_KEY(meet, FLAG, "The filter's answer, which is asked for as they come near."),
    PAIR_KEY(enabled, FLAG, "Whether their contact acts in each step."),
    PAIR_KEY(friction, FLOAT, "The pair's own.", .range = &amount_range),
    PAIR_KEY(restitution, FLOAT, "The pair's own.", .range = &fraction_range),
    PAIR_KEY(rolling_resistance, FLOAT, "The pair's own.", .range = &amount_range),
    PAIR_KEY(surface_velocity, VECTOR, "How fast friction moves the second along the first (m/s).",
             .range = &factor_range, .space = SPACE_DIRECTION),
};
static const form_choice action_choices[] = {
    {ALWAYS, {"frame", "on"}, .required = false},
    {DO(SET),
     {"body", "collider", "joint", "gravity", "sleep_speed", "sleep_time", "bounce_speed",
      "hit_speed"},
     .required = true,
     .decides = true},
    {DO(REMOVE), {"body", "collider", "joint"}, .required = true},
    {SHAPE(HULL), {"points", "file"}, .required = true},
};

#define AT_ANY_TIME(facts) TIMED | (facts), HANDLER | (facts)
#define OF_ANY_CONVEX(facts)                                                                       \
    AT_ANY_TIME((facts) | SHAPE(SPHERE)), AT_ANY_TIME((facts) | ROUND),                            \
        AT_ANY_TIME((facts) | SHAPE(BOX)), AT_ANY_TIME((facts) | SHAPE(HULL))
static const traits action_variants[] = {
    AT_ANY_TIME(DO(RAYCAST)),
    OF_ANY_CONVEX(DO(SWEEP)),
    OF_ANY_CONVEX(DO(OVERLAP)),
    AT_ANY_TIME(DO(SET) | SET_BODY),
    AT_ANY_TIME(DO(SET) | SET_COLLIDER),
    AT_ANY_TIME(DO(SET) | SET_JOINT),
    AT_ANY_TIME(PUSH),
    AT_ANY_TIME(DO(SPAWN)),
    AT_ANY_TIME(DO(REMOVE)),
    AT_ANY_TIME(DO(WALK)),
    HANDLER | DO(LOG),
    AT_ANY_TIME(DO(ATTACH)),
    AT_ANY_TIME(DO(JOIN)),
    AT_ANY_TIME(DO(POINT)),
    AT_ANY_TIME(DO(MOVE_TO)),
    AT_ANY_TIME(DO(RADIAL_IMPULSE)),
    AT_ANY_TIME(DO(PAIR)),
};

static traits action_traits(const void *object) {
    const scene_action *action = object;
    traits facts = (action->handler ? HANDLER : TIMED) | DO(RAYCAST) << action->operation;
    if (facts & SHAPED) {
        facts |= SHAPE(SPHERE) << action->query.shape.type;
    }
    if (facts & DO(SET)) {
        facts |= (action->body ? SET_BODY : 0) | (action->collider ? SET_COLLIDER : 0) |
                 (action->joint ? SET_JOINT : 0);
    }
    return facts;
}

const form action_form = {"script_entry", KEYS(action_keys), CHOICES(action_choices),
                          VARIANTS(action_variants), .traits_of = action_traits};
