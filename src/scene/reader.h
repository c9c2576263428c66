// What the parts of the scene reader share. Reading goes on after a fault, to find the others.
#ifndef SCENE_READER_H
#define SCENE_READER_H

#include "format/json.h"
#include "scene/form.h"
#include "scene/geometry.h"
#include "scene/names.h"
#include "scene/pose.h"
#include "scene/sources.h"

// A spot in the file that is kept for a check that has to wait.
typedef struct place {
    uint32_t offset; // NO_OFFSET for none in particular.
    const char *path;
    uint32_t placement;
} place;

typedef enum list_kind { LIST_BODIES, LIST_JOINTS, LIST_SCRIPT, LIST_EXPECT, LIST_KINDS } list_kind;

// The scene itself, which is the first, or one placing of an included file or a prefab.
typedef struct placement {
    place entry; // The include that made it.
    json_range written;
    const char *path;   // To a prefab in its file; else empty.
    const char *prefix; // With those of the includes around it, as the pose is.
    pose pose;
    uint32_t nesting;
    bool without_script, without_expect;
    struct {
        const char *key; // As it is spelt; null if there is no such list.
        uint32_t offset;
    } lists[LIST_KINDS];
    uint32_t
        numbered_with; // The first placement of the same prefix, which counts for default names:
    uint32_t body_count, joint_count, action_count;
} placement;

// Where an item of a list was read.
typedef struct item_source {
    uint32_t placement, index, offset;
} item_source;

typedef struct fault {
    place at;
    const char *message;
    uint32_t top, use,
        origin; // Its offsets in the scene's own file, its placement's and its value's.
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
    const char *case_name; // From the path; empty if there is none.
    scene_options options;
    json_document json;
    source_map sources;
    arena memory; // For what lasts only while reading.
    text scratch;

    ARRAY(placement) placements;
    ARRAY(uint32_t) creation_order; // Of the placements: what is included comes first.
    string_map prefixes;            // To the first placement of each.
    uint32_t placement;             // The one in hand.
    uint64_t spent;                 // Bytes that includes and parameters have added.

    path_step path[2 * SCENE_MAX_NESTING + 16]; // To the value in hand. No form nests deeper.
    size_t path_start, depth; // The steps before `path_start` lead to the placement.
    ARRAY(fault) faults;
    size_t fault_count; // With the repeats of a prefab's, which are not listed.
    ARRAY(slip) slips;
    outcome worst;
    bool stopped; // By a limit, too many faults or a lack of memory.

    bool in_script, in_handler;
    ARRAY(item_source) actions;
    name_set bodies, joints, queries;
    ARRAY(pending_name) pending_names;
    size_t suggestion_budget;
    uint64_t body_count, triangle_count;

    scene_geometry geometry;    // Of the shape in hand, with its arrays on the heap.
    const cJSON *geometry_file; // Its `file`, or null.
    bool geometry_faulty;
    uint32_t triangle_material_count; // Of `geometry`.
    string_map files;                 // From a file and how it is used, to an index in `loaded`.
    ARRAY(known_geometry) loaded;
    ARRAY(pending_geometry) unbuilt, weighed;
} reader;

// ---- reader.c: paths and faults. What returns a bool returns false, for use in a `return`.

void reader_enter(reader *in, const char *key);
void reader_enter_index(reader *in, size_t index);
void reader_leave(reader *in);
place reader_place(reader *in, uint32_t offset);

// Enters an item of one of a placement's lists, from outside all lists. reader_leave_item() undoes
// it.
void reader_enter_item(reader *in, list_kind list, item_source item);
void reader_leave_item(reader *in);

// Appends how a place is reached, such as "include[0]: level.json:3:5: bodies[1]". Returns where
// that starts in the scene's own file.
position reader_describe(reader *in, place at, text *out);

// Counts what an include or a parameter at `offset` adds to the scene, against its limit.
bool reader_spend(reader *in, uint32_t offset, size_t bytes);

// Copies that last as long as the reader. The second empties `scratch`.
const char *reader_keep(reader *in, const char *string);
const char *reader_keep_scratch(reader *in);

static inline bool is_note(const cJSON *member) { return word_same(member->string, "note"); }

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
bool read_name(reader *in, const cJSON *value, uint32_t flags, const char **out);
bool read_reference(reader *in, const cJSON *value, uint32_t flags, const char **out);
bool read_references(reader *in, const cJSON *value, uint32_t flags, const char **out);
void check_pending_names(reader *in);
void check_clashes(reader *in, name_set *set, list_kind list);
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

// read_joint.c
bool read_joint(reader *in, const cJSON *value, scene_joint *out);
bool read_axis(reader *in, const cJSON *value, bool may_keep, scene_axis *out);
const scene_joint *find_joint(const reader *in, const char *name); // Null unless just one fits.
const char *fault_of_drive(const scene_drive *drive, phys_joint_type type); // Null if none.
const char *fault_of_gear(const reader *in, const scene_joint *gear);

// read_materials.c: into the geometry in hand.
bool read_materials(reader *in, const cJSON *value);
bool read_triangle_materials(reader *in, const cJSON *value);
bool check_materials(reader *in, const cJSON *object); // Once its triangles are known.

// read_scene.c
void reader_begin(reader *in, scene *out, const char *path, const scene_options *options);
outcome reader_take(reader *in, text *content, diagnostics *faults); // The scene's own file.
void reader_free(reader *in);

// read_include.c: false if some part of the scene could not be reached.
bool read_placements(reader *in);

// read_source.c
source reader_source_of(reader *in, const char *path);
bool read_source(reader *in, const cJSON *value, json_range *out);

// read_lists.c: a placement's list is noted, and later all are read together.
bool note_list(reader *in, const cJSON *value, const form *kind);
void read_lists(reader *in);

// read_file.c. `value` is a path in the scene.
typedef struct found_file {
    const char *path, *real;
} found_file;

const char *reader_path_of(reader *in, const cJSON *value);
bool reader_find_file(reader *in, const cJSON *value, found_file *out);
bool reader_load_file(reader *in, const cJSON *value, const found_file *file, text *content);

// read_shape.c
bool read_shape_key(reader *in, const cJSON *value, key_kind kind, scene_shape *out);
bool read_patch(reader *in, const cJSON *value, phys_height_patch *out);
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
void check_script(reader *in);

#endif
