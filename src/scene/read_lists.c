// Reading the bodies, joints, script and expectations of every placement into one scene.
#include "scene/reader.h"

enum { LONG_LIST = 100000 };

static const form *const list_forms[LIST_KINDS] = {&body_form, &joint_form, &action_form,
                                                   &expect_form};

// An item as it is being read.
typedef struct list_item {
    const cJSON *value;
    item_source from;
    placement *holder, *counter;
} list_item;

// Gives an unnamed item its default name, and enters it in `set`.
static void enter_name(reader *in, const list_item *item, name_set *set, const char **name,
                       const char *noun, size_t number, name_entry entry) {
    if (!*name) {
        char made[DEFAULT_NAME_SIZE];
        text_add(&in->scratch, item->holder->prefix);
        text_add(&in->scratch, default_name(made, noun, number));
        *name = arena_string(&in->scene->arena, text_string(&in->scratch));
        text_truncate(&in->scratch, 0);
    }
    entry.name = *name;
    if (!entry.name || !names_add(set, entry)) {
        reader_out_of_memory(in);
    }
}

static name_entry entry_of(const reader *in, const list_item *item, size_t index,
                           const scene_grid *grid) {
    const cJSON *name = find_member(item->value, "name");
    return (name_entry){.copies = grid && scene_grid_is_set(grid) ? scene_grid_size(grid) : 0,
                        .offset = json_offset(name ? name : item->value),
                        .index = (uint32_t)index,
                        .placement = item->from.placement,
                        .item = item->from.index,
                        .late = in->in_script};
}

static void enter_body(reader *in, const list_item *item, size_t index, scene_body *body) {
    name_entry entry = entry_of(in, item, index, &body->grid);
    entry.colliders = body->colliders;
    entry.collider_count = body->collider_count;
    enter_name(in, item, &in->bodies, &body->name, "body", item->counter->body_count++, entry);
}

static void enter_joint(reader *in, const list_item *item, size_t index, scene_joint *joint) {
    enter_name(in, item, &in->joints, &joint->name, "joint", item->counter->joint_count++,
               entry_of(in, item, index, NULL));
}

static bool apply_pose(reader *in, const list_item *item, const form *kind, void *object) {
    pose_fault why;
    return pose_place(&item->holder->pose, kind, object, &why) ||
           reader_fail_key(in, item->value, why.key, "%s", why.message);
}

// A grid runs along the world's axes, so one that is turned becomes its copies.
static bool add_copies(reader *in, const list_item *item, const scene_body *body) {
    for (uint32_t i = 0; i < scene_grid_size(&body->grid) && !in->stopped; i++) {
        scene_body copy = *body;
        copy.grid = (scene_grid){0};
        copy.position = scene_grid_point(&body->grid, body->position, i);
        text_format(&in->scratch, "%s-%u", body->name, i);
        copy.name = arena_string(&in->scene->arena, text_string(&in->scratch));
        text_truncate(&in->scratch, 0);
        copy.collider_count = i == 0 ? body->collider_count : 0; // They are shared, so turn once.
        bool placed = apply_pose(in, item, &body_form, &copy);
        copy.collider_count = body->collider_count;
        if (!ARRAY_PUSH(in->scene->bodies, copy)) {
            return false;
        }
        if (!placed) {
            break;
        }
    }
    return true;
}

static bool add_body(reader *in, const list_item *item) {
    scene_body body = scene_body_default(NULL);
    bool sound = read_object(in, item->value, &body_form, &body);
    enter_body(in, item, in->scene->bodies.count, &body);
    in->body_count += scene_grid_size(&body.grid);
    if (in->body_count > SCENE_MAX_BODIES) {
        reader_fail_key(in, item->value, "grid", "the scene passes the limit of 2 million bodies");
        in->stopped = true;
    }
    if (sound && item->holder->pose.turned && scene_grid_is_set(&body.grid)) {
        return add_copies(in, item, &body);
    }
    if (sound) {
        apply_pose(in, item, &body_form, &body);
    }
    return ARRAY_PUSH(in->scene->bodies, body);
}

static bool add_joint(reader *in, const list_item *item) {
    scene_joint joint = scene_joint_default(NULL);
    if (read_object(in, item->value, &joint_form, &joint)) {
        apply_pose(in, item, &joint_form, &joint);
    }
    enter_joint(in, item, in->scene->joints.count, &joint);
    return ARRAY_PUSH(in->scene->joints, joint);
}

// Where a run's messages say that an entry is. `index` is its place in the whole scene.
static position locate(reader *in, const list_item *item, size_t index, const char **label) {
    if (item->from.placement == 0 && item->from.index == index) {
        return sources_position(&in->sources, &in->json,
                                sources_use(&in->sources, item->from.offset));
    }
    text route = {0};
    position at = reader_describe(in, reader_place(in, item->from.offset), &route);
    *label = arena_string(&in->scene->arena, text_string(&route));
    reader_spend(in, item->from.offset, route.length);
    text_free(&route);
    return at;
}

static bool add_action(reader *in, const list_item *item) {
    size_t index = in->scene->script.count, number = item->counter->action_count++;
    scene_action action;
    if (read_object(in, item->value, &action_form, &action)) {
        apply_pose(in, item, &action_form, &action);
    }
    action.at = locate(in, item, index, &action.label);
    if (scene_is_query(&action)) {
        name_entry entry = entry_of(in, item, index, &action.query.grid);
        entry.late = false; // A query keeps its name however often it runs.
        enter_name(in, item, &in->queries, &action.query.name, "query", number, entry);
    } else if (action.operation == SCENE_DO_SPAWN) {
        enter_body(in, item, index, &action.spawn);
    } else if (action.operation == SCENE_DO_JOIN) {
        enter_joint(in, item, index, &action.join);
    } else if (action.operation == SCENE_DO_ATTACH &&
               !names_add_attached(&in->bodies, action.attach.name)) {
        return false;
    }
    return ARRAY_PUSH(in->actions, item->from) && ARRAY_PUSH(in->scene->script, action);
}

static bool add_expect(reader *in, const list_item *item) {
    scene_expect expect;
    if (read_object(in, item->value, &expect_form, &expect)) {
        apply_pose(in, item, &expect_form, &expect);
    }
    expect.at = locate(in, item, in->scene->expect.count, &expect.label);
    return ARRAY_PUSH(in->scene->expect, expect);
}

static void read_items(reader *in, uint32_t index, list_kind kind) {
    static bool (*const add[LIST_KINDS])(reader *, const list_item *) = {add_body, add_joint,
                                                                         add_action, add_expect};
    placement *holder = &in->placements.items[index];
    if (!holder->lists[kind].key) {
        return;
    }
    list_item item = {.from.placement = index,
                      .holder = holder,
                      .counter = &in->placements.items[holder->numbered_with]};
    json_items walk = json_walk_at(&in->json, holder->lists[kind].offset);
    for (; !in->stopped && (item.value = json_next(&walk)); item.from.index++) {
        item.from.offset = json_offset(item.value);
        reader_enter_item(in, kind, item.from);
        if (!add[kind](in, &item)) {
            reader_out_of_memory(in);
        }
        reader_leave_item(in);
    }
}

static void read_in_order(reader *in, list_kind kind) {
    for (size_t i = 0; i < in->creation_order.count; i++) {
        read_items(in, in->creation_order.items[i], kind);
    }
}

void read_lists(reader *in) {
    read_in_order(in, LIST_BODIES);
    check_clashes(in, &in->bodies, LIST_BODIES);
    read_in_order(in, LIST_JOINTS);
    check_clashes(in, &in->joints, LIST_JOINTS);
    in->in_script = true;
    read_in_order(in, LIST_SCRIPT);
    in->in_script = false;
    if (!in->stopped) {
        check_script(in);
    }
    for (uint32_t i = 0; i < in->placements.count; i++) { // The scene's own keep their numbers.
        read_items(in, i, LIST_EXPECT);
    }
}

static double stated_copies(reader *in, const cJSON *body) {
    const cJSON *grid = find_member(body, "grid");
    const cJSON *count = grid ? find_member(grid, "count") : NULL;
    double along[3];
    return count && json_numbers(&in->json, count, along, 3) ? along[0] * along[1] * along[2] : 1;
}

// Reading a very long list takes seconds, so its grids are first added up by a quick look.
static bool has_too_many_bodies(reader *in, const cJSON *list) {
    uint32_t count = json_count(&in->json, list);
    double total = count;
    json_items walk = json_walk(&in->json, list);
    for (uint32_t i = 0; count > LONG_LIST && i < count && total <= SCENE_MAX_BODIES; i++) {
        const cJSON *body = json_skip_without(&walk, "grid") ? NULL : json_next(&walk);
        total += body ? stated_copies(in, body) - 1 : 0;
    }
    return total > SCENE_MAX_BODIES;
}

bool note_list(reader *in, const cJSON *value, const form *kind) {
    if (!cJSON_IsArray(value)) {
        return reader_wrong_type(in, value, "an array");
    }
    if (kind == &body_form && has_too_many_bodies(in, value)) {
        reader_fail(in, value, "the scene passes the limit of 2 million bodies");
        in->stopped = true;
    }
    placement *holder = &in->placements.items[in->placement];
    bool left_out = (kind == &action_form && holder->without_script) ||
                    (kind == &expect_form && holder->without_expect);
    for (list_kind list = 0; list < LIST_KINDS && !left_out; list++) {
        if (list_forms[list] == kind) {
            holder->lists[list].key = reader_keep(in, value->string);
            holder->lists[list].offset = json_offset(value);
        }
    }
    return !in->stopped;
}
