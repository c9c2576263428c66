// Copying a scene by its forms.
#include "scene/form.h"
#include "scene/geometry.h"

static void own_strings(arena *pool, const char **strings, size_t count) {
    for (size_t i = 0; strings && i < count; i++) {
        strings[i] = arena_string(pool, strings[i]);
    }
}

static void own_object(arena *pool, const form *kind, void *object);

static void own_colliders(arena *pool, scene_body *body) {
    body->colliders =
        arena_copy(pool, body->colliders, body->collider_count, sizeof *body->colliders);
    for (uint32_t i = 0; body->colliders && i < body->collider_count; i++) {
        own_object(pool, &collider_form, &body->colliders[i]);
    }
}

static void own_checks(arena *pool, scene_expect *expect) {
    expect->checks = arena_copy(pool, expect->checks, expect->check_count, sizeof *expect->checks);
    for (uint32_t i = 0; expect->checks && i < expect->check_count; i++) {
        own_strings(pool, &expect->checks[i].pattern, 1);
    }
}

// `at` holds a pointer to `count` objects.
static void own_objects(arena *pool, const form *kind, void *at, size_t count) {
    char *objects = form_pointer_at(at);
    objects = objects ? arena_copy(pool, objects, count, kind->size) : NULL;
    memcpy(at, (const void *)&objects, sizeof objects);
    for (size_t i = 0; objects && i < count; i++) {
        own_object(pool, kind, objects + i * kind->size);
    }
}

static void own_heights(arena *pool, phys_height_patch *patch) {
    patch->heights =
        arena_copy(pool, patch->heights, (size_t)patch->rows * patch->columns, sizeof(float));
}

static void own_value(arena *pool, const form_key *key, void *at) {
    scene_strings *strings = at;
    switch (key->kind) {
    case KEY_TEXT:
    case KEY_NAME:
    case KEY_REFERENCE: own_strings(pool, (const char **)at, 1); break;
    case KEY_BETWEEN: own_strings(pool, (const char **)at, 2); break;
    case KEY_OBJECT: own_object(pool, key->form, at); break;
    case KEY_COLLIDERS: own_colliders(pool, at); break;
    case KEY_REFERENCES:
        if (strings->items) {
            strings->items = (const char **)arena_copy(pool, (const void *)strings->items,
                                                       strings->count, sizeof *strings->items);
            own_strings(pool, strings->items, strings->count);
        }
        break;
    case KEY_CONDITION:
    case KEY_POINTER: own_objects(pool, key->form, at, 1); break;
    case KEY_ITEMS: own_objects(pool, key->form, at, form_items_at(at).count); break;
    case KEY_PATCH: own_heights(pool, at); break;
    default: break;
    }
}

// Replaces all that a shallow copy points to, but for geometry, with copies in `pool`.
static void own_object(arena *pool, const form *kind, void *object) {
    traits facts = form_traits(kind, object);
    for (const form_key *key = kind->keys; key < kind->keys + kind->key_count; key++) {
        if (key_applies(key, facts)) {
            own_value(pool, key, (char *)object + key->offset);
        }
    }
    if (kind == &expect_form || kind == &condition_form) {
        own_checks(pool, object);
        own_strings(pool, &((scene_expect *)object)->label, 1);
    } else if (kind == &action_form) {
        own_strings(pool, &((scene_action *)object)->label, 1);
    }
}

static void *copy_list(arena *pool, const form *kind, const void *items, size_t count,
                       size_t size) {
    char *copy = count > 0 ? malloc(count * size) : NULL;
    pool->failed |= count > 0 && !copy;
    for (size_t i = 0; copy && i < count; i++) {
        own_object(pool, kind, memcpy(copy + i * size, (const char *)items + i * size, size));
    }
    return copy;
}

#define COPY_LIST(list, kind)                                                                      \
    ((list).capacity = (list).count, (list).items = copy_list(&copy.arena, (kind), (list).items,   \
                                                              (list).count, sizeof *(list).items))

bool scene_copy(scene *out, const scene *from) {
    scene copy = *from;
    copy.arena = (arena){0};
    copy.store = geometry_store_retain(from->store);
    own_object(&copy.arena, &scene_form, &copy);
    COPY_LIST(copy.bodies, &body_form);
    COPY_LIST(copy.joints, &joint_form);
    COPY_LIST(copy.script, &action_form);
    COPY_LIST(copy.expect, &expect_form);
    bool whole = !copy.arena.failed;
    if (!whole) {
        scene_free(&copy);
    }
    *out = copy;
    return whole;
}
