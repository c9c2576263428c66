#include "log/record.h"

_Static_assert(LOG_KEY_COUNT <= 32, "a set of keys is one word");

#define KEY(name) LOG_BIT(LOG_KEY_##name)
#define CONTACT (KEY(POINT) | KEY(NORMAL) | KEY(PENETRATION))
#define FACET (KEY(TRIANGLE) | KEY(MATERIAL))
#define IMPACT (CONTACT | KEY(IMPULSE) | KEY(SPEED) | FACET)
#define WHEEL                                                                                      \
    (KEY(POSITION) | KEY(ROTATION) | KEY(GROUNDED) | KEY(COMPRESSION) | KEY(SPIN) | KEY(LOAD) |    \
     KEY(SLIP_RATIO) | KEY(SLIP_ANGLE))
#define STATE                                                                                      \
    (KEY(POSITION) | KEY(ROTATION) | KEY(VELOCITY) | KEY(ANGULAR_VELOCITY) | KEY(GROUNDED) |       \
     KEY(ON_WALL) | KEY(ASLEEP) | KEY(ENABLED))

static const log_layout cast_hit = {"hit", {"collider"}, KEY(DISTANCE) | CONTACT | FACET, NULL};
static const log_layout overlap_hit = {"hit", {"collider"}, CONTACT | FACET, NULL};

const log_layout log_layouts[LOG_TYPE_COUNT] = {
    [LOG_COLLISION_ENTER] = {"collision_enter", {"a", "b"}, IMPACT, NULL},
    [LOG_COLLISION_STAY] = {"collision_stay", {"a", "b"}, CONTACT | KEY(IMPULSE) | FACET, NULL},
    [LOG_COLLISION_EXIT] = {"collision_exit", {"a", "b"}, KEY(STAYS), NULL},
    [LOG_TRIGGER_ENTER] = {"trigger_enter", {"a", "b"}, CONTACT, NULL},
    [LOG_TRIGGER_STAY] = {"trigger_stay", {"a", "b"}, CONTACT, NULL},
    [LOG_TRIGGER_EXIT] = {"trigger_exit", {"a", "b"}, KEY(STAYS), NULL},
    [LOG_JOINT_BREAK] = {"joint_break", {"joint"}, 0, NULL},
    [LOG_COLLISION_HIT] = {"collision_hit", {"a", "b"}, IMPACT, NULL},
    [LOG_TOUCHING] = {"touching", {"a", "b"}, KEY(STAYS), NULL},
    [LOG_CALLBACK] = {"callback", {"event", "self", "other"}, CONTACT | KEY(SPEED) | FACET, NULL},
    [LOG_RAYCAST] = {"raycast", {"name"}, KEY(HITS), &cast_hit},
    [LOG_SWEEP] = {"sweep", {"name"}, KEY(HITS), &cast_hit},
    [LOG_OVERLAP] = {"overlap", {"name"}, KEY(HITS), &overlap_hit},
    [LOG_STATE] = {"state", {"body"}, STATE, NULL},
    [LOG_JOINT] = {"joint",
                   {"joint"},
                   KEY(ANGLE) | KEY(TRAVEL) | KEY(FORCE) | KEY(TORQUE) | KEY(LINEAR) | KEY(ANGULAR),
                   NULL},
    [LOG_WHEEL] = {"wheel", {"wheel"}, WHEEL, NULL},
    [LOG_HASH] = {"hash", {NULL}, KEY(HASH), NULL},
    [LOG_END] = {"end", {NULL}, KEY(EVENTS) | KEY(HITS), NULL},
};

#define FIELD(member, kind, size)                                                                  \
    { #member, kind, size, offsetof(log_record, member) }

const log_field log_fields[LOG_KEY_COUNT] = {
    [LOG_KEY_DISTANCE] = FIELD(distance, LOG_REALS, 1),
    [LOG_KEY_POINT] = FIELD(point, LOG_REALS, 3),
    [LOG_KEY_NORMAL] = FIELD(normal, LOG_REALS, 3),
    [LOG_KEY_PENETRATION] = FIELD(penetration, LOG_REALS, 1),
    [LOG_KEY_IMPULSE] = FIELD(impulse, LOG_REALS, 1),
    [LOG_KEY_STAYS] = FIELD(stays, LOG_COUNT, 0),
    [LOG_KEY_POSITION] = FIELD(position, LOG_REALS, 3),
    [LOG_KEY_ROTATION] = FIELD(rotation, LOG_REALS, 4),
    [LOG_KEY_VELOCITY] = FIELD(velocity, LOG_REALS, 3),
    [LOG_KEY_ANGULAR_VELOCITY] = FIELD(angular_velocity, LOG_REALS, 3),
    [LOG_KEY_GROUNDED] = FIELD(grounded, LOG_FLAG, 0),
    [LOG_KEY_ON_WALL] = FIELD(on_wall, LOG_FLAG, 0),
    [LOG_KEY_ASLEEP] = FIELD(asleep, LOG_FLAG, 0),
    [LOG_KEY_ANGLE] = FIELD(angle, LOG_REALS, 1),
    [LOG_KEY_TRAVEL] = FIELD(travel, LOG_REALS, 1),
    [LOG_KEY_FORCE] = FIELD(force, LOG_REALS, 3),
    [LOG_KEY_HASH] = FIELD(hash, LOG_DIGEST, 0),
    [LOG_KEY_EVENTS] = FIELD(events, LOG_COUNT, 0),
    [LOG_KEY_HITS] = {"hits", LOG_COUNT, 0, offsetof(log_record, hit_count)},
    [LOG_KEY_SPEED] = FIELD(speed, LOG_REALS, 1),
    [LOG_KEY_TRIANGLE] = FIELD(triangle, LOG_COUNT, 0),
    [LOG_KEY_MATERIAL] = FIELD(material, LOG_COUNT, 0),
    [LOG_KEY_ENABLED] = FIELD(enabled, LOG_FLAG, 0),
    [LOG_KEY_TORQUE] = FIELD(torque, LOG_REALS, 3),
    [LOG_KEY_LINEAR] = FIELD(linear, LOG_REALS, 3),
    [LOG_KEY_ANGULAR] = FIELD(angular, LOG_REALS, 3),
    [LOG_KEY_COMPRESSION] = FIELD(compression, LOG_REALS, 1),
    [LOG_KEY_SPIN] = FIELD(spin, LOG_REALS, 1),
    [LOG_KEY_LOAD] = FIELD(load, LOG_REALS, 1),
    [LOG_KEY_SLIP_RATIO] = FIELD(slip_ratio, LOG_REALS, 1),
    [LOG_KEY_SLIP_ANGLE] = FIELD(slip_angle, LOG_REALS, 1),
};
