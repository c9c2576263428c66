// A platformer's level, played from left to right. The player pushes a crate into a pit, crosses
// that on a ferry, rides a conveyor, crouches through a tunnel, and jumps up through a ledge.
#include <physsim/physsim.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define RADIUS 0.3f
#define STANDING 1.8f
#define CROUCHED 1.0f
#define PATIENCE 600 // Frames.

typedef struct game {
    phys_world *world;
    phys_body_id player; // Its origin is at its feet.
    phys_collider_id capsule;
    phys_vec3 position;
    phys_slide_def move;
    phys_slide_result result;
} game;

static void check(bool holds, const char *what) {
    if (!holds) {
        fprintf(stderr, "failed: %s\n", what);
        exit(1);
    }
}

static phys_collider_def box(float half_width, float half_height) {
    phys_collider_def def = phys_collider_def_default();
    def.shape = phys_shape_box((phys_vec3){half_width, half_height, 0.5f});
    return def;
}

static phys_collider_def capsule(float height) {
    phys_collider_def def = phys_collider_def_default();
    def.shape = phys_shape_capsule(RADIUS, height / 2 - RADIUS);
    def.offset.y = height / 2;
    return def;
}

static phys_body_id add(game *g, phys_body_type type, float x, float y,
                        phys_collider_def collider) {
    phys_body_def def = phys_body_def_default();
    def.type = type;
    def.position = (phys_vec3){x, y, 0};
    def.mass = 30;
    def.colliders = &collider;
    def.collider_count = 1;
    phys_body_id body;
    check(phys_body_create(g->world, &def, &body) == PHYS_OK, "making a body");
    return body;
}

static phys_vec3 position_of(const game *g, phys_body_id body) {
    phys_body_state state;
    check(phys_body_get_state(g->world, body, &state) == PHYS_OK, "reading a body");
    return state.position;
}

static bool stands_on(const game *g, phys_body_id body) {
    return g->result.support.generation != 0 &&
           phys_collider_body(g->world, g->result.support).index == body.index;
}

// One frame. Gravity is the game's to add, and a floor or a ceiling ends the fall or the jump.
static void play(game *g, float speed) {
    g->move.velocity.x = speed;
    g->move.velocity.y -= 9.81f / 60;
    check(phys_body_slide(g->world, g->player, &g->move, &g->result) == PHYS_OK, "the slide");
    check(phys_world_step(g->world) == PHYS_OK, "the step");
    check(!g->result.crushed, "the player is not crushed");
    for (uint32_t i = 0; i < g->result.hit_count; i++) {
        if (g->result.hits[i].normal.y * g->move.velocity.y < -0.7f * fabsf(g->move.velocity.y)) {
            g->move.velocity.y = 0;
        }
    }
    g->position = position_of(g, g->player);
}

static void wait_for(game *g, int frames) {
    for (int frame = 0; frame < frames; frame++) {
        play(g, 0);
    }
}

// Whether it got there.
static bool run_to(game *g, float x) {
    for (int frame = 0; frame < PATIENCE && g->position.x < x; frame++) {
        play(g, 3);
    }
    return g->position.x >= x;
}

// It changes its height only if there is room.
static bool set_height(game *g, float height) {
    phys_collider_def def = capsule(height);
    phys_pose pose = {{g->position.x, g->position.y + def.offset.y, 0}, {0, 0, 0, 1}};
    phys_filter_def others = phys_filter_def_default();
    others.ignore = &g->player;
    others.ignore_count = 1;
    phys_hits hits = {0};
    check(phys_world_overlap(g->world, &def.shape, pose, &others, &hits) == PHYS_OK, "the query");
    return hits.count == 0 && phys_collider_update(g->world, g->capsule, &def) == PHYS_OK;
}

static void cross_the_pit(game *g) {
    add(g, PHYS_BODY_STATIC, 2, -0.5f, box(4, 0.5f));
    phys_body_id crate = add(g, PHYS_BODY_DYNAMIC, 2, 0.4f, box(0.6f, 0.4f));
    phys_body_id ferry = add(g, PHYS_BODY_KINEMATIC, 13, -0.1f, box(1, 0.1f));
    check(run_to(g, 5.5f), "the player pushes the crate");
    wait_for(g, 90);
    check(position_of(g, crate).y < -3, "the crate falls into the pit");

    phys_pose dock = {{7, -0.1f, 0}, {0, 0, 0, 1}};
    check(phys_body_move_to(g->world, ferry, dock, 60) == PHYS_OK, "calling the ferry");
    wait_for(g, 60);
    check(run_to(g, 7) && stands_on(g, ferry), "the player boards the ferry");
    float seat = g->position.x - dock.position.x;
    dock.position.x = 13;
    check(phys_body_move_to(g->world, ferry, dock, 120) == PHYS_OK, "sending the ferry");
    for (int frame = 0; frame < 120; frame++) {
        play(g, 0);
        check(fabsf(g->position.x - position_of(g, ferry).x - seat) < 0.001f, "the ferry carries");
    }
}

static void ride_the_conveyor(game *g) {
    phys_collider_def belt = box(3, 0.5f);
    belt.surface_velocity.x = 2;
    phys_body_id conveyor = add(g, PHYS_BODY_STATIC, 17, -0.5f, belt);
    check(run_to(g, 15) && stands_on(g, conveyor), "the player reaches the conveyor");
    float start = g->position.x;
    wait_for(g, 60);
    check(fabsf(g->position.x - start - 2) < 0.01f, "the conveyor carries");
}

static void crawl_through_the_tunnel(game *g) {
    add(g, PHYS_BODY_STATIC, 25, -0.5f, box(5, 0.5f));
    add(g, PHYS_BODY_STATIC, 23, 2.2f, box(1, 1));
    check(!run_to(g, 23) && g->result.blocked, "the tunnel is too low to walk through");
    check(set_height(g, CROUCHED) && run_to(g, 23), "the player crouches into the tunnel");
    check(!set_height(g, STANDING), "there is no room to stand up");
    check(run_to(g, 25) && set_height(g, STANDING), "the player stands up beyond it");
}

static void jump_onto_the_ledge(game *g) {
    phys_collider_def plank = box(1, 0.05f);
    plank.one_way.y = 1;
    phys_body_id ledge = add(g, PHYS_BODY_STATIC, 27, 1.45f, plank);
    check(run_to(g, 27), "the ledge does not block from the side");
    g->move.velocity.y = 6 + g->result.ground_velocity.y;
    wait_for(g, 90);
    check(stands_on(g, ledge) && fabsf(g->position.y - 1.5f) < 0.01f, "the ledge bears the player");
}

int main(void) {
    game g = {.move = phys_slide_def_default()};
    phys_world_def settings = phys_world_def_default();
    check(phys_world_create(&settings, &g.world) == PHYS_OK, "making the world");
    phys_body_def player = phys_body_def_default();
    phys_collider_def standing = capsule(STANDING);
    player.type = PHYS_BODY_KINEMATIC;
    check(phys_body_create(g.world, &player, &g.player) == PHYS_OK &&
              phys_collider_create(g.world, g.player, &standing, &g.capsule) == PHYS_OK,
          "making the player");

    cross_the_pit(&g);
    ride_the_conveyor(&g);
    crawl_through_the_tunnel(&g);
    jump_onto_the_ledge(&g);
    printf("the player finished at (%.2f, %.2f)\n", (double)g.position.x, (double)g.position.y);
    phys_world_destroy(g.world);
    return 0;
}
