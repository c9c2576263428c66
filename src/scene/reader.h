// What the parts of the scene reader share. Reading goes on after a fault, to find the others.
#ifndef SCENE_READER_H
#define SCENE_READER_H

#include "format/json.h"
#include "scene/form.h"
#include "scene/geometry.h"
#include "scene/names.h"

// A spot in the file that is kept for a check that has to wait.
typedef struct place {
    uint32_t offset;
    const char *path;
} place;

typedef struct fault {
    place at;
    const char *message;
    size_t order;
} fault;

// A name that may belong to something that the script has yet to make.
typedef struct pending_name {
    place at;
    const char *name;
    uint32_t flags; // Those of its key.
} pending_name;

// Something that is allowed, but is probably not what was meant.
typedef struct slip {
    place at;
    const char *message;
    const char *bodies[2]; // It is none if the script changes the type of one of these.
    const char *pattern;   // It is none if this fits one of `names`.
    name_set *names;
} slip;

// Geometry to build, or a solid mesh that must turn out closed because its body has a density.
typedef struct pending_geometry {
    place at;
    scene_geometry *geometry;
} pending_geometry;

typedef struct known_geometry {
    scene_geometry *geometry;
    phys_vec3 reach; // Its largest coordinates, unscaled.
    float unit;      // By which its points were divided to come within the limit on lengths.
} known_geometry;

typedef struct path_step {
    const char *key; // Null for an index.
    size_t index;
} path_step;

typedef struct reader {
    scene *scene;
    const char *file;
    const scene_options *options;
    json_document json;
    arena memory; // For what lasts only while reading.
    text scratch;

    path_step path[16]; // To the value in hand. No form nests deeper.
    size_t depth;
    ARRAY(fault) faults;
    ARRAY(slip) slips;
    outcome worst;
    bool stopped; // By a limit, too many faults or a lack of memory.

    bool in_script, in_handler;
    name_set bodies, joints, queries;
    ARRAY(pending_name) pending_names;
    size_t suggestion_budget;
    uint64_t body_count, triangle_count;

    scene_geometry geometry;    // Of the shape in hand, with its arrays on the heap.
    const cJSON *geometry_file; // Its `file`, or null.
    bool geometry_faulty;
    string_map files; // From a file and how it is used, to an index in `loaded`.
    ARRAY(known_geometry) loaded;
    ARRAY(pending_geometry) unbuilt, weighed;
} reader;

// ---- reader.c: paths and faults. What returns a bool returns false, for use in a `return`.

void reader_enter(reader *in, const char *key);
void reader_enter_index(reader *in, size_t index);
void reader_leave(reader *in);
place reader_place(reader *in, uint32_t offset);

// That of the member of `object` that has this key, or of the object if it has none.
place reader_place_of_key(reader *in, const cJSON *object, const char *key);

bool reader_fail(reader *in, const cJSON *value, const char *format, ...) PRINTF_LIKE(3, 4);
bool reader_fail_at(reader *in, place at, const char *format, ...) PRINTF_LIKE(3, 4);
bool reader_fail_key(reader *in, const cJSON *object, const char *key, const char *format, ...)
    PRINTF_LIKE(4, 5);
bool reader_wrong_type(reader *in, const cJSON *value, const char *wanted);
bool reader_out_of_memory(reader *in);

// Hands the faults over, in the order of the file.
void reader_report(reader *in, diagnostics *faults);

// The first member that spells this lower-case key, in any case or style; or null.
const cJSON *find_member(const cJSON *object, const char *key);

// A string in quotes, cut short if it is long. It lasts as long as the reader.
const char *reader_quote(reader *in, const char *string);

// `; did you mean "best"?`, or nothing if `best` is null.
const char *reader_hint(reader *in, const char *best);

// ---- Each read_ function returns false if it found a fault.

// read_value.c
bool read_double(reader *in, const cJSON *value, const number_range *range, double *out);
bool read_float(reader *in, const cJSON *value, const number_range *range, float *out);
bool read_whole(reader *in, const cJSON *value, const number_range *range, uint32_t *out);
bool read_flag(reader *in, const cJSON *value, bool *out);
bool read_floats(reader *in, const cJSON *value, const number_range *range, bool nullable,
                 float *out, size_t count);
bool read_array_of(reader *in, const cJSON *value, size_t count, const char *items);
bool read_rotation(reader *in, const cJSON *value, bool nullable, phys_quat *out);
bool read_plain_value(reader *in, const cJSON *value, const form_key *key, void *out);
int find_word(const vocabulary *list, const cJSON *value); // -1 if it is none of them.

// read_names.c
bool read_name(reader *in, const cJSON *value, const char **out);
bool read_reference(reader *in, const cJSON *value, uint32_t flags, const char **out);
bool read_references(reader *in, const cJSON *value, uint32_t flags, const char **out);
void check_pending_names(reader *in);
void check_clashes(reader *in, name_set *set, const char *list);
void check_collider_names(reader *in, const cJSON *object, const scene_body *body);

// read_check.c
bool read_window(reader *in, const cJSON *value, scene_window *out);
bool read_check(reader *in, const cJSON *value, scene_value checked, scene_expect *out);
bool read_golden(reader *in, const cJSON *value, const form_key *key, scene_golden *out);

// read_object.c: into an object that already holds its defaults.
bool read_keys(reader *in, const cJSON *value, const form *kind, void *out);

// read_parts.c: as read_keys(), with the rules that tie an object's keys together.
bool read_object(reader *in, const cJSON *value, const form *kind, void *out);
bool read_colliders(reader *in, const cJSON *value, bool several, scene_body *out);
bool read_condition(reader *in, const cJSON *value, scene_expect **out);

// read_scene.c
bool read_list(reader *in, const cJSON *value, const form *kind);

// read_shape.c
bool read_shape_key(reader *in, const cJSON *value, key_kind kind, scene_shape *out);
bool finish_shape(reader *in, const cJSON *object, bool sound, scene_shape *out);
bool must_be_closed(const scene_collider *collider, const scene_body *body);
bool require_closed(reader *in, place at, const scene_shape *mesh); // Checked once it is built.
void build_geometry(reader *in);

// read_mesh_file.c: fills in `geometry` from `geometry_file`.
bool read_mesh_file(reader *in);

// slips.c: warnings. Each object is looked at once it has been read without a fault.
void note_slips(reader *in, const cJSON *value, const form *kind, const void *object);
void settle_slips(reader *in); // Once all names are known.
void report_slips(reader *in, diagnostics *warnings);

// script_rules.c
void check_script(reader *in, const cJSON *list);

#endif
