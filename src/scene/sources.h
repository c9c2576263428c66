// Where each byte of a scene's JSON was written. Its files, its --set values and the texts that are
// made by filling in parameters all lie in one document, so an offset is enough to find any value.
#ifndef SCENE_SOURCES_H
#define SCENE_SOURCES_H

#include "format/json.h"
#include "util/string_map.h"

#define NO_OFFSET UINT32_MAX

// A file, or a value from the command line.
typedef struct source {
    const char *name;   // For messages.
    const char *folder; // That its paths start from: empty, or with a slash at the end.
    bool has_lines;     // Which the user can look up: it is no setting, and no converted model.
    json_range value;   // Empty if it is faulty.
    json_cursor cursor;
    ARRAY(position) milestones; // At even steps, so that going back to a prefab is quick.
} source;

// The bytes from `start` to the next segment's: a source, or a copy of earlier ones.
typedef struct segment {
    uint32_t start;
    uint32_t source;    // If it is no copy.
    uint32_t from;      // Where it was copied from, or NO_OFFSET.
    uint32_t reference; // The "$name" that it stands for, or NO_OFFSET.
} segment;

// All zeros is an empty one.
typedef struct source_map {
    ARRAY(source) sources;
    ARRAY(segment) segments; // By start.
    string_map by_path;      // From a path to its source.
} source_map;

// Adds a source, which takes over `content`. It is the last one, also if its JSON is faulty.
bool sources_add(source_map *map, json_document *json, source added, text *content,
                 json_error *error);

// As json_copy(). False if there is no memory.
bool sources_copy(source_map *map, json_document *json, json_range range, uint32_t reference);

// Where the value at an offset was written. For a parameter's, that is where it was given.
uint32_t sources_origin(const source_map *map, uint32_t offset);

// The same, but for a parameter's value it is the "$name" that uses it.
uint32_t sources_use(const source_map *map, uint32_t offset);

// These take an offset that one of those two returned.
source *sources_find(const source_map *map, uint32_t offset);
position sources_position(const source_map *map, const json_document *json, uint32_t offset);

// Appends "file:line:column", or only the name of what has no lines.
void sources_describe(const source_map *map, const json_document *json, uint32_t offset, text *out);

void sources_free(source_map *map);

#endif
