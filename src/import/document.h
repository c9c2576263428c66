// A model's JSON as a tree whose values know where they are, so that a message can name them.
//
// The first fault is reported and the rest are not. Every reader takes null, for a value that was
// left out, and gives its default after a fault, so callers need check only before they rely on it.
#ifndef IMPORT_DOCUMENT_H
#define IMPORT_DOCUMENT_H

#include "format/json.h"
#include "import/import.h"
#include "util/string_map.h"

#define RIGID_BODIES "KHR_physics_rigid_bodies"
#define IMPLICIT_SHAPES "KHR_implicit_shapes"
#define INSTANCING "EXT_mesh_gpu_instancing"
#define DRACO "KHR_draco_mesh_compression"

// An index that was left out.
#define NO_INDEX UINT32_MAX

typedef struct gltf_value {
    const struct gltf_value *parent;
    const char *key; // Null for an item of an array.
    union {
        double number;
        const char *string;
        struct gltf_value *items; // Of an array, or of an object in the order of their keys.
    };
    uint32_t count, offset;
    int type; // One of cJSON's.
} gltf_value;

typedef struct gltf_document {
    const import_request *request;
    scene_conversion *result;
    json_document json;
    gltf_value root;
    bool embedded; // In a binary file, where lines and columns are of no use.
    arena memory;  // For all that lasts as long as the import does.
    string_map warned;
    size_t value_count;
} gltf_document;

// Parses `size` bytes of JSON. Close the document either way.
void document_parse(gltf_document *in, const char *bytes, size_t size);
void document_close(gltf_document *in);

static inline bool document_is_sound(const gltf_document *in) {
    return in->result->faults.count == 0;
}

// Both return false. `at` may be null, for the file as a whole.
bool document_fail(gltf_document *in, const gltf_value *at, const char *format, ...)
    PRINTF_LIKE(3, 4);
bool document_out_of_memory(gltf_document *in);

// The same warning about the same value is given once.
void document_warn(gltf_document *in, const gltf_value *at, const char *format, ...)
    PRINTF_LIKE(3, 4);

// Warns of each member that is not one of the words in `known`, which spaces part.
void document_warn_of_other_keys(gltf_document *in, const gltf_value *object, const char *known);

// Zeroed room that lasts as long as the document. Null after a fault.
void *document_allocate(gltf_document *in, size_t count, size_t size);

// ---- Members of an object

const gltf_value *gltf_member(gltf_document *in, const gltf_value *object, const char *key);
const gltf_value *gltf_required(gltf_document *in, const gltf_value *object, const char *key);
const gltf_value *gltf_extension(gltf_document *in, const gltf_value *object, const char *name);

// Never null: an array that was left out is empty.
const gltf_value *gltf_list(gltf_document *in, const gltf_value *object, const char *key);

// ---- Values

bool gltf_flag(gltf_document *in, const gltf_value *value);
const char *gltf_string(gltf_document *in, const gltf_value *value, const char *otherwise);

// Each is within the range of a float.
double gltf_number(gltf_document *in, const gltf_value *value, double otherwise);
double gltf_amount(gltf_document *in, const gltf_value *value, double otherwise); // Not negative.
double gltf_size(gltf_document *in, const gltf_value *value, double otherwise);   // Positive.

// A whole number from 0 to `most`.
uint32_t gltf_whole(gltf_document *in, const gltf_value *value, uint32_t most, uint32_t otherwise);

// Stores an array of exactly `count` numbers. False, with `out` as it was, if there is none.
bool gltf_numbers(gltf_document *in, const gltf_value *value, double *out, uint32_t count);

// Stores a quaternion that is not zero: no turn, if it is left out or faulty.
void gltf_rotation(gltf_document *in, const gltf_value *value, double out[4]);

// The place of a string among `count` words, or NO_INDEX.
uint32_t gltf_choice(gltf_document *in, const gltf_value *value, const char *const *words,
                     uint32_t count);

// An index into `list`, or NO_INDEX; and the item that it stands for, or null.
uint32_t gltf_index(gltf_document *in, const gltf_value *value, const gltf_value *list);
const gltf_value *gltf_follow(gltf_document *in, const gltf_value *value, const gltf_value *list);

#endif
