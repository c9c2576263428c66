// The records of a run: what the logs, expectations, diff and the viewer all consume.
#ifndef LOG_RECORD_H
#define LOG_RECORD_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// The version in a log's header. It is raised only if a record changes its meaning.
enum { LOG_VERSION = 1 };

// The largest log that is read, or kept in memory.
enum { LOG_MAX_SIZE = 256 << 20 };

// The events come first, in the order of phys_event_kind.
typedef enum log_type {
    LOG_COLLISION_ENTER,
    LOG_COLLISION_STAY,
    LOG_COLLISION_EXIT,
    LOG_TRIGGER_ENTER,
    LOG_TRIGGER_STAY,
    LOG_TRIGGER_EXIT,
    LOG_JOINT_BREAK,
    LOG_COLLISION_HIT,
    LOG_TOUCHING,
    LOG_CALLBACK,
    LOG_RAYCAST,
    LOG_SWEEP,
    LOG_OVERLAP,
    LOG_STATE,
    LOG_JOINT,
    LOG_WHEEL,
    LOG_HASH,
    LOG_END,
    LOG_TYPE_COUNT
} log_type;

// The values that a record or a hit can have, in the order in which they are written.
typedef enum log_key {
    LOG_KEY_DISTANCE,
    LOG_KEY_POINT,
    LOG_KEY_NORMAL,
    LOG_KEY_PENETRATION,
    LOG_KEY_IMPULSE,
    LOG_KEY_STAYS,
    LOG_KEY_POSITION,
    LOG_KEY_ROTATION,
    LOG_KEY_VELOCITY,
    LOG_KEY_ANGULAR_VELOCITY,
    LOG_KEY_GROUNDED,
    LOG_KEY_ON_WALL,
    LOG_KEY_ASLEEP,
    LOG_KEY_ANGLE,
    LOG_KEY_TRAVEL,
    LOG_KEY_FORCE,
    LOG_KEY_HASH,
    LOG_KEY_EVENTS,
    LOG_KEY_HITS,
    LOG_KEY_SPEED,
    LOG_KEY_TRIANGLE,
    LOG_KEY_MATERIAL,
    LOG_KEY_ENABLED,
    LOG_KEY_TORQUE,
    LOG_KEY_LINEAR,
    LOG_KEY_ANGULAR,
    LOG_KEY_COMPRESSION,
    LOG_KEY_SPIN,
    LOG_KEY_LOAD,
    LOG_KEY_SLIP_RATIO,
    LOG_KEY_SLIP_ANGLE,
    LOG_KEY_COUNT
} log_key;

// The bit of a log_type or a log_key in a set.
#define LOG_BIT(member) (1u << (unsigned)(member))
#define LOG_STAYS (LOG_BIT(LOG_COLLISION_STAY) | LOG_BIT(LOG_TRIGGER_STAY))
#define LOG_EVENTS (LOG_BIT(LOG_COLLISION_HIT + 1) - 1)
#define LOG_PAIRS ((LOG_EVENTS & ~LOG_BIT(LOG_JOINT_BREAK)) | LOG_BIT(LOG_TOUCHING))
#define LOG_QUERIES (LOG_BIT(LOG_RAYCAST) | LOG_BIT(LOG_SWEEP) | LOG_BIT(LOG_OVERLAP))

// What release 0.1 left out of the records that it did write.
#define LOG_LATER_KEYS                                                                             \
    (LOG_BIT(LOG_KEY_SPEED) | LOG_BIT(LOG_KEY_TRIANGLE) | LOG_BIT(LOG_KEY_MATERIAL) |              \
     LOG_BIT(LOG_KEY_TORQUE))

typedef enum log_format { LOG_TEXT, LOG_JSON_LINES, LOG_CSV } log_format; // CSV is never read.

enum { LOG_MAX_NAMES = 3 };

// A record, or one hit of a query. Reals are floats in a run; they are held as doubles so that a
// text log's decimals read back unchanged.
typedef struct log_record {
    log_type type;
    uint32_t frame;
    // As log_layout lists them: a and b; event, self and other; or a joint, query, body, wheel or
    // the collider of a hit.
    const char *names[LOG_MAX_NAMES];
    // In a run, the bodies behind an event's two sides or behind a hit. A log leaves them out.
    const char *bodies[2];
    uint32_t keys; // LOG_BIT()s of the values below that are set.
    union {
        struct {
            double point[3], normal[3], distance, penetration, impulse, speed;
            uint64_t stays, triangle, material;
        };
        struct {
            double position[3], rotation[4], velocity[3], angular_velocity[3];
            bool grounded, on_wall, asleep, enabled;
            double compression, spin, load, slip_ratio, slip_angle; // Of a wheel.
        };
        struct {
            double angle, travel, force[3], torque[3]; // Angles are in degrees.
            double linear[3], angular[3];              // Of a generic joint.
        };
        struct {
            uint64_t hash, events;
            uint64_t hit_count;            // Of a query, or of the whole run in its last record.
            const struct log_record *hits; // Of a query.
        };
    };
} log_record;

// What one type of record holds.
typedef struct log_layout {
    const char *type;
    const char *names[LOG_MAX_NAMES]; // Their keys in JSON Lines; null past the last.
    uint32_t keys;                    // That it may have.
    const struct log_layout *hit;     // Of each hit, for a query.
} log_layout;

typedef enum log_kind { LOG_REALS, LOG_COUNT, LOG_FLAG, LOG_DIGEST } log_kind;

// Where a value lies in a record.
typedef struct log_field {
    const char *name;
    log_kind kind; // Doubles, a uint64_t, a bool, or a uint64_t written in hexadecimal.
    uint32_t size; // How many reals.
    size_t offset;
} log_field;

// The two tables from which logs are written, read and compared.
extern const log_layout log_layouts[LOG_TYPE_COUNT];
extern const log_field log_fields[LOG_KEY_COUNT];

static inline const void *log_value(const log_record *record, log_key key) {
    return (const char *)record + log_fields[key].offset;
}

// Takes the lowest member out of a set that is not empty.
static inline unsigned log_take_bit(uint32_t *set) {
    unsigned member = (unsigned)__builtin_ctz(*set);
    *set &= *set - 1;
    return member;
}

// Whether a text log writes this character of a name without quotes.
static inline bool log_is_bare(char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_' ||
           c == '.' || c == '#' || c == '-';
}

#endif
