// A pile of balls for index.html. Built as an ordinary program, it prints the hash that the page
// must end on.
#include <physsim/physsim.h>

#include <inttypes.h>
#include <stdio.h>

#ifdef __EMSCRIPTEN__
#include <emscripten.h>
#define FOR_THE_PAGE EMSCRIPTEN_KEEPALIVE
#else
#define FOR_THE_PAGE
#endif

enum { BALLS = 96, FRAMES = 240 };

static phys_world *world;
static phys_body_id balls[BALLS];
static phys_vec3 positions[BALLS];

static bool add(phys_body_type type, phys_vec3 position, phys_shape shape, phys_body_id *out) {
    phys_collider_def collider = phys_collider_def_default();
    collider.shape = shape;
    phys_body_def body = phys_body_def_default();
    body.type = type;
    body.position = position;
    body.colliders = &collider;
    body.collider_count = 1;
    return phys_body_create(world, &body, out) == PHYS_OK;
}

FOR_THE_PAGE int pile_ball_count(void) { return BALLS; }
FOR_THE_PAGE int pile_frame_count(void) { return FRAMES; }
FOR_THE_PAGE uint64_t pile_hash(void) { return phys_world_hash(world); }

// Makes the world, anew if there was one.
FOR_THE_PAGE bool pile_start(void) {
    phys_world_destroy(world);
    world = NULL;
    phys_world_def def = phys_world_def_default();
    phys_body_id ground;
    bool made = phys_world_create(&def, &world) == PHYS_OK &&
                add(PHYS_BODY_STATIC, (phys_vec3){0, -1, 0}, phys_shape_box((phys_vec3){50, 1, 50}),
                    &ground);
    for (int i = 0; i < BALLS && made; i++) {
        // Eighths are exact, so this file's own compiler flags cannot change the scene.
        int layer = i / 16, row = i / 4 % 4;
        phys_vec3 place = {(float)(i % 4 * 9 + layer % 3 - 14) / 8, (float)(2 + 2 * layer),
                           (float)(row * 9 + layer % 2 - 14) / 8};
        made = add(PHYS_BODY_DYNAMIC, place, phys_shape_sphere(0.5f), &balls[i]);
    }
    return made;
}

// Takes a step, and returns x, y and z of each ball; null if the step failed.
FOR_THE_PAGE const phys_vec3 *pile_step(void) {
    if (phys_world_step(world) != PHYS_OK) {
        return NULL;
    }
    for (int i = 0; i < BALLS; i++) {
        phys_body_state state;
        if (phys_body_get_state(world, balls[i], &state) != PHYS_OK) {
            return NULL;
        }
        positions[i] = state.position;
    }
    return positions;
}

#ifndef __EMSCRIPTEN__
int main(void) {
    bool sound = pile_start();
    for (int frame = 0; frame < FRAMES && sound; frame++) {
        sound = pile_step() != NULL;
    }
    printf("%016" PRIx64 "\n", pile_hash());
    phys_world_destroy(world);
    return sound ? 0 : 1;
}
#endif
