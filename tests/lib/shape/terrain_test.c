// Edits to a heightfield that bodies lie on.
#include "physsim/physsim.h"

#include <criterion/criterion.h>
#include <math.h>

typedef struct terrain {
    phys_world *world;
    phys_collider_id ground;
    phys_body_id crate;
    int updates; // That the observer heard of.
} terrain;

static void count_updates(const phys_world *world, const phys_edit *edit, void *context) {
    (void)world;
    ((terrain *)context)->updates += edit->kind == PHYS_EDIT_COLLIDER_UPDATE;
}

static void begin(terrain *t) {
    phys_world_def settings = phys_world_def_default();
    cr_assert_eq(phys_world_create(&settings, &t->world), PHYS_OK);
    phys_world_observe(t->world, count_updates, t);
    phys_heightfield_def grid = phys_heightfield_def_default();
    grid.heights = (const float[36]){0};
    grid.rows = grid.columns = 6;
    phys_mesh *field = NULL;
    cr_assert_eq(phys_heightfield_create(&grid, &field), PHYS_OK);
    phys_collider_def collider = phys_collider_def_default();
    collider.shape = phys_shape_mesh(field, (phys_vec3){1, 1, 1});
    phys_body_def body = phys_body_def_default();
    phys_body_id ground;
    cr_assert_eq(phys_body_create(t->world, &body, &ground), PHYS_OK);
    cr_assert_eq(phys_collider_create(t->world, ground, &collider, &t->ground), PHYS_OK);
    phys_mesh_release(field);

    collider.shape = phys_shape_box((phys_vec3){0.25f, 0.25f, 0.25f});
    body.type = PHYS_BODY_DYNAMIC;
    body.position = (phys_vec3){2.5f, 0.25f, 2.5f};
    body.colliders = &collider;
    body.collider_count = 1;
    cr_assert_eq(phys_body_create(t->world, &body, &t->crate), PHYS_OK);
}

static void set_middle(const terrain *t, float height) {
    phys_height_patch patch = {(const float[]){height, height, height, height}, 2, 2, 2, 2};
    phys_collider_def def;
    phys_mesh *edited = NULL;
    cr_assert_eq(phys_collider_get_def(t->world, t->ground, &def), PHYS_OK);
    cr_assert_eq(phys_heightfield_edit(def.shape.mesh.data, &patch, &edited), PHYS_OK);
    def.shape.mesh.data = edited;
    cr_assert_eq(phys_collider_update(t->world, t->ground, &def), PHYS_OK);
    phys_mesh_release(edited);
}

static phys_body_state after_two_seconds(const terrain *t) {
    for (int step = 0; step < 120; step++) {
        cr_assert_eq(phys_world_step(t->world), PHYS_OK);
    }
    phys_body_state state;
    cr_assert_eq(phys_body_get_state(t->world, t->crate, &state), PHYS_OK);
    return state;
}

Test(terrain, a_sleeper_follows_the_ground_down_and_up_and_falls_through_a_hole) {
    terrain t = {0};
    begin(&t);
    cr_assert(after_two_seconds(&t).asleep);
    const float heights[] = {-0.5f, -0.3f};
    for (int i = 0; i < 2; i++) {
        set_middle(&t, heights[i]);
        phys_body_state state = after_two_seconds(&t);
        cr_assert(state.asleep);
        cr_assert_float_eq(state.position.y, heights[i] + 0.25f, 1e-3);
    }
    set_middle(&t, NAN);
    cr_assert_lt(after_two_seconds(&t).position.y, -10);
    cr_assert_eq(t.updates, 3);
    phys_world_destroy(t.world);
}
