// Buoyancy and drag, against Archimedes' principle and the equations of motion.
#include "parts.h"

// Its surface is at y = 0.
static phys_body_id lake(phys_world *world, phys_fluid fluid) {
    phys_collider_def water = part_box(vec3_make(100, 50, 100));
    water.trigger = true;
    water.fluid = fluid;
    return part_create(world, part_body(PHYS_BODY_STATIC, vec3_make(0, -50, 0)), &water, 1);
}

static const phys_fluid WATER = {.density = 1000, .drag = 4};

// It is 2 x 0.4 x 2, and so holds 1.6 m^3.
static phys_body_id raft(phys_world *world, float height, float density) {
    phys_collider_def box = part_box(vec3_make(1, 0.2f, 1));
    box.density = density;
    return part_create(world, part_body(PHYS_BODY_DYNAMIC, vec3_make(0, height, 0)), &box, 1);
}

static float tilt_of(const phys_world *world, phys_body_id body) {
    phys_vec3 mast = quat_rotate(rig_state(world, body).rotation, vec3_make(0, 1, 0));
    return vec3_length(vec3_make(mast.x, 0, mast.z));
}

// Drag acts on the share that is under. At a density of 50, it takes 2 ln(8) / (4 * 0.05) = 21 s to
// bring bobbing from the draught of 2 cm down to where it may sleep, and the raft hops before that.
Test(fluid, a_raft_of_any_density_rights_itself_and_sleeps_at_its_draught) {
    const float densities[] = {0.1f, 1, 10, 50, 250, 500, 900};
    for (size_t i = 0; i < sizeof densities / sizeof *densities; i++) {
        phys_world *world = rig_world(GRAVITY);
        lake(world, WATER);
        phys_body_id body = raft(world, 0, densities[i]);
        phys_pose pose = {{0, 1, 0}, phys_quat_from_axis_angle(vec3_make(0.6f, 0, 0.8f), 0.4f)};
        OK(phys_body_set_pose(world, body, pose));
        for (int step = 0; step < 2400; step++) {
            rig_run(world, 1);
            cr_assert_lt(rig_state(world, body).position.y, 1, "density %g", (double)densities[i]);
        }
        cr_assert(rig_state(world, body).asleep, "density %g", (double)densities[i]);
        NEAR(rig_state(world, body).position.y, 0.2f - 0.4f * densities[i] / 1000, 3e-3f);
        NEAR(tilt_of(world, body), 0, 3e-3f);
        rig_finish(world);
    }
}

Test(fluid, a_raft_bobs_with_the_period_of_its_draught) {
    phys_world *world = rig_world(GRAVITY);
    lake(world, (phys_fluid){.density = 1000});
    phys_body_id body = raft(world, 0.1f, 500);
    for (int step = 1; step <= 54; step++) { // One period.
        rig_run(world, 1);
        NEAR(rig_state(world, body).position.y,
             0.1f * cosf(sqrtf(GRAVITY / 0.2f) * (float)step / 60), 6e-3f);
    }
    rig_finish(world);
}

Test(fluid, a_light_raft_bears_a_heavy_load) {
    const float densities[] = {1, 20, 200};
    for (size_t i = 0; i < sizeof densities / sizeof *densities; i++) {
        phys_world *world = rig_world(GRAVITY);
        lake(world, WATER);
        phys_body_id body = raft(world, 0.1f, densities[i]);
        rig_body(world, PHYS_BODY_DYNAMIC, phys_shape_box(vec3_make(0.5f, 0.1f, 0.5f)),
                 (phys_pose){{0, 0.4f, 0}, QUAT_IDENTITY}, 400);
        rig_run(world, 1500);
        NEAR(rig_state(world, body).position.y, 0.1f - 0.4f * densities[i] / 1000, 3e-3f);
        rig_finish(world);
    }
}

Test(fluid, a_stone_sinks_at_its_terminal_speed_and_goes_with_the_flow) {
    phys_world *world = rig_world(GRAVITY);
    lake(world, (phys_fluid){1000, 4, {2, 0, 0}});
    lake(world, (phys_fluid){500, 9, {0, 0, 5}}); // The weaker of two does nothing.
    phys_body_id stone = raft(world, -1, 2500);
    OK(phys_body_set_velocity(world, stone, VEC3_ZERO, vec3_make(0, 5, 0)));
    rig_run(world, 240);
    NEAR_VECTOR(rig_state(world, stone).velocity, vec3_make(2, -0.6f * GRAVITY / 4, 0), 1e-3f);
    NEAR_VECTOR(rig_state(world, stone).angular_velocity, VEC3_ZERO, 1e-3f);
    rig_finish(world);
}

Test(fluid, acts_on_nothing_beside_it) {
    phys_world *world = rig_world(GRAVITY);
    lake(world, WATER);
    phys_body_id body = raft(world, 0, 1);
    stage_move(world, body, vec3_make(101.001f, 1, 0));
    rig_run(world, 60);
    NEAR(rig_state(world, body).velocity.y, -GRAVITY, 1e-3f);
    rig_finish(world);
}

Test(fluid, wakes_what_is_in_it_when_it_comes_changes_moves_or_goes) {
    phys_world *world = rig_world(GRAVITY);
    stage_box(world, PHYS_BODY_STATIC, vec3_make(0, -2, 0), vec3_make(9, 1, 9));
    phys_body_id body = raft(world, -0.8f, 500);
    rig_run(world, 60);
    ASLEEP(world, body);
    phys_body_id water = lake(world, WATER);
    rig_run(world, 600);
    NEAR(rig_state(world, body).position.y, 0, 3e-3f);
    ASLEEP(world, body);

    phys_collider_def def = part_collider_def(world, stage_collider(world, water));
    def.fluid.density = 2000;
    OK(phys_collider_update(world, stage_collider(world, water), &def));
    rig_run(world, 900);
    NEAR(rig_state(world, body).position.y, 0.1f, 3e-3f);

    OK(phys_body_set_type(world, water, PHYS_BODY_KINEMATIC));
    OK(phys_body_move_to(world, water, (phys_pose){{0, -49.98f, 0}, QUAT_IDENTITY}, 600));
    rig_run(world, 1200);
    NEAR(rig_state(world, body).position.y, 0.12f, 3e-3f);
    ASLEEP(world, body);

    OK(phys_body_remove(world, water, false));
    rig_run(world, 90);
    NEAR(rig_state(world, body).position.y, -0.8f, 3e-3f);
    rig_finish(world);
}

Test(fluid, a_sleeping_raft_that_is_nudged_does_not_drop) {
    phys_world *world = rig_world(GRAVITY);
    lake(world, WATER);
    phys_body_id body = raft(world, 0, 500), ball = rig_ball(world, vec3_make(-3, 0, 0), 4.18879f);
    rig_run(world, 40);
    ASLEEP(world, body);
    stage_move(world, ball, vec3_make(-1.2f, 0, 0));
    OK(phys_body_set_velocity(world, ball, vec3_make(2, 0, 0), VEC3_ZERO));
    for (int step = 0; step < 20; step++) {
        rig_run(world, 1);
        NEAR(rig_state(world, body).velocity.y, 0, 0.01f);
    }
    AWAKE(world, body);
    rig_finish(world);
}
