// Tumbles a column of boxes on a floor, and prints the world's hash and how many boxes lie on it.
#include <physsim/physsim.h>

#include <inttypes.h>
#include <stdio.h>

enum { BOXES = 12, STEPS = 300 };

static phys_status add_box(phys_world *world, phys_body_def body, phys_vec3 half_extents,
                           phys_body_id *out) {
    phys_collider_def collider = phys_collider_def_default();
    collider.shape = phys_shape_box(half_extents);
    body.colliders = &collider;
    body.collider_count = 1;
    return phys_body_create(world, &body, out);
}

int main(void) {
    phys_world_def def = phys_world_def_default();
    phys_world *world = NULL;
    if (phys_world_create(&def, &world) != PHYS_OK) {
        return 1;
    }

    phys_body_id ground;
    phys_body_id boxes[BOXES];
    phys_body_def body = phys_body_def_default();
    body.position.y = -1;
    phys_status status = add_box(world, body, (phys_vec3){100, 1, 100}, &ground);
    body.type = PHYS_BODY_DYNAMIC;
    for (int i = 0; i < BOXES && status == PHYS_OK; i++) {
        // Whole numbers, so that this file's own compiler flags cannot change the scene.
        body.position.y = (float)(2 + 2 * i);
        body.rotation = (phys_quat){1, (float)i, 2, 3};
        status = add_box(world, body, (phys_vec3){0.5f, 0.5f, 0.5f}, &boxes[i]);
    }
    for (int i = 0; i < STEPS && status == PHYS_OK; i++) {
        status = phys_world_step(world);
    }

    int grounded = 0;
    for (int i = 0; i < BOXES && status == PHYS_OK; i++) {
        phys_body_state state;
        status = phys_body_get_state(world, boxes[i], &state);
        grounded += status == PHYS_OK && state.grounded;
    }
    printf("%016" PRIx64 " %d\n", phys_world_hash(world), grounded);
    phys_world_destroy(world);
    return status != PHYS_OK;
}
