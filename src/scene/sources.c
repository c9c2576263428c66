#include "scene/sources.h"

enum { MILESTONE_STEP = 1024 };

bool sources_add(source_map *map, json_document *json, source added, text *content,
                 json_error *error) {
    uint32_t index = (uint32_t)map->sources.count;
    added.cursor.start = index > 0 ? json_begin(json) : 0;
    if (!ARRAY_PUSH(map->sources, added) ||
        !ARRAY_PUSH(map->segments, (segment){added.cursor.start, index, NO_OFFSET, NO_OFFSET})) {
        text_free(content);
        error->message[0] = '\0';
        return false;
    }
    return json_add(json, content, &map->sources.items[index].value, error);
}

bool sources_copy(source_map *map, json_document *json, json_range range, uint32_t reference) {
    uint32_t start = (uint32_t)json->source.length;
    json_copy(json, range);
    return range.start == range.end ||
           ARRAY_PUSH(map->segments, (segment){start, 0, range.start, reference});
}

static const segment *find_segment(const source_map *map, uint32_t offset) {
    const segment *first = map->segments.items;
    for (size_t count = map->segments.count; count > 1; count -= count / 2) {
        first += first[count / 2].start <= offset ? count / 2 : 0;
    }
    return first;
}

uint32_t sources_origin(const source_map *map, uint32_t offset) {
    for (const segment *copy; (copy = find_segment(map, offset))->from != NO_OFFSET;) {
        offset = copy->from + (offset - copy->start);
    }
    return offset;
}

uint32_t sources_use(const source_map *map, uint32_t offset) {
    uint32_t reference = find_segment(map, offset)->reference;
    return reference != NO_OFFSET ? reference : sources_origin(map, offset);
}

source *sources_find(const source_map *map, uint32_t offset) {
    return &map->sources.items[find_segment(map, offset)->source];
}

position sources_position(const source_map *map, const json_document *json, uint32_t offset) {
    source *holder = sources_find(map, offset);
    json_cursor *cursor = &holder->cursor;
    size_t wanted = (offset - cursor->start) / MILESTONE_STEP;
    while (holder->milestones.count <= wanted) {
        uint32_t next = cursor->start + (uint32_t)holder->milestones.count * MILESTONE_STEP;
        if (!ARRAY_PUSH(holder->milestones, json_position(json, cursor, next))) {
            return json_position(json, cursor, offset);
        }
    }
    uint32_t milestone = cursor->start + (uint32_t)wanted * MILESTONE_STEP;
    if (cursor->offset < milestone || cursor->offset > offset) {
        *cursor = (json_cursor){cursor->start, milestone, holder->milestones.items[wanted]};
    }
    return json_position(json, cursor, offset);
}

void sources_describe(const source_map *map, const json_document *json, uint32_t offset,
                      text *out) {
    const source *holder = sources_find(map, offset);
    text_add(out, holder->name);
    if (holder->has_lines) {
        position at = sources_position(map, json, offset);
        text_format(out, ":%u:%u", at.line, at.column);
    }
}

void sources_free(source_map *map) {
    for (size_t i = 0; i < map->sources.count; i++) {
        free(map->sources.items[i].milestones.items);
    }
    free(map->sources.items);
    free(map->segments.items);
    string_map_free(&map->by_path);
}
