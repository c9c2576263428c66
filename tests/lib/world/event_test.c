// Which events a step raises, and in what order.
#include "stage.h"

static phys_world *world;

static void set_up(void) {
    world = rig_world(GRAVITY);
    phys_world_list_stays(world, true);
}

static void tear_down(void) { phys_world_destroy(world); }

TestSuite(event, .init = set_up, .fini = tear_down);

static const phys_event *event_at(size_t index) { return &phys_world_events(world, NULL)[index]; }

Test(event, a_pair_enters_stays_even_asleep_and_exits) {
    phys_body_id floor = stage_floor(world), crate = stage_crate(world, 0, 0);
    STEP_RAISES(world, "+");
    cr_assert(same_body(event_at(0)->self.body, floor) &&
              same_body(event_at(0)->other.body, crate));
    for (uint32_t stays = 1; stays <= 60; stays++) {
        STEP_RAISES(world, "=");
        cr_assert_eq(event_at(0)->stays, stays);
    }
    cr_assert(rig_state(world, crate).asleep && rig_state(world, crate).grounded);
    NEAR_VECTOR(event_at(0)->normal, vec3_make(0, 1, 0), 1e-5f);
    NEAR(event_at(0)->point.y, 0, 1e-4f);
    NEAR(event_at(0)->impulse, GRAVITY / 60, 1e-3f);
    stage_move(world, crate, vec3_make(0, 5, 0));
    STEP_RAISES(world, "-");
    cr_assert_eq(event_at(0)->stays, 60);
    STEP_RAISES(world, "");
    cr_assert_eq(phys_world_get_stats(world).events, 62);
}

Test(event, stays_that_are_not_listed_are_still_counted) {
    phys_world *quiet = rig_world(GRAVITY);
    for (int i = 0; i < 2; i++) {
        stage_heap(i ? quiet : world, 20, NULL);
        rig_run(i ? quiet : world, 40);
    }
    cr_assert_eq(phys_world_hash(quiet), phys_world_hash(world));
    cr_assert_eq(phys_world_get_stats(quiet).events, phys_world_get_stats(world).events);
    size_t count = 0;
    const phys_event *events = phys_world_events(quiet, &count);
    for (size_t i = 0; i < count; i++) {
        cr_assert_neq(events[i].kind, PHYS_EVENT_COLLISION_STAY);
    }
    phys_event touching[200];
    cr_assert_eq(phys_world_touching(quiet, touching, 1, &count), PHYS_ERROR_CAPACITY);
    OK(phys_world_touching(quiet, touching, 200, &count));
    cr_assert(count > 10 && count == phys_world_get_stats(quiet).touching);
    rig_finish(quiet);
}

Test(event, order_goes_by_age_and_not_by_slot) {
    phys_body_id early[3] = {stage_zone(world), stage_zone(world), stage_zone(world)}, made[3];
    for (int i = 0; i < 3; i++) {
        OK(phys_body_remove(world, early[i], false));
    }
    made[0] = stage_crate(world, 0, 0);
    made[1] = stage_floor(world);
    made[2] = stage_crate(world, 3, 0);
    phys_body_id zone = stage_zone(world);
    cr_assert_gt(made[0].index, made[2].index);
    STEP_RAISES(world, "+<+<");
    const phys_body_id wanted[4][2] = {
        {made[0], made[1]}, {made[0], zone}, {made[1], made[2]}, {made[2], zone}};
    for (size_t i = 0; i < 4; i++) {
        cr_assert(same_body(event_at(i)->self.body, wanted[i][0]) &&
                  same_body(event_at(i)->other.body, wanted[i][1]));
    }
    NEAR_VECTOR(event_at(0)->normal, vec3_make(0, -1, 0), 1e-5f);
}

Test(event, an_enter_has_the_depth_that_it_would_have_reached) {
    OK(phys_world_set_gravity(world, VEC3_ZERO));
    stage_floor(world);
    phys_body_id ball = rig_ball(world, vec3_make(0, 0.15f, 0), 2);
    OK(phys_body_set_velocity(world, ball, vec3_make(0, -6, 0), VEC3_ZERO));
    STEP_RAISES(world, "+");
    NEAR(event_at(0)->penetration, 0.05f, 1e-3f);
    NEAR(event_at(0)->impulse, 12, 0.2f);
}

Test(event, a_removal_is_silent_unless_exits_are_asked_for) {
    stage_floor(world);
    stage_zone(world);
    for (int exits = 0; exits < 2; exits++) {
        for (int whole = 0; whole < 2; whole++) {
            phys_body_id crate = stage_crate(world, 0, 0);
            STEP_RAISES(world, "+<");
            OK(whole ? phys_body_remove(world, crate, exits)
                     : phys_collider_remove(world, stage_collider(world, crate), exits));
            STEP_RAISES(world, exits ? "->" : "");
            cr_assert(!exits || same_body(event_at(0)->other.body, crate));
            STEP_RAISES(world, "");
        }
    }
}

Test(event, a_removal_wakes_what_rested_on_it) {
    stage_floor(world);
    phys_body_id under = stage_crate(world, 0, 0), over = stage_crate(world, 0, 1);
    phys_body_id apart = stage_crate(world, 5, 0);
    rig_run(world, 90);
    cr_assert(rig_state(world, over).asleep);
    OK(phys_body_remove(world, under, false));
    cr_assert(!rig_state(world, over).asleep && rig_state(world, apart).asleep);
    rig_run(world, 90);
    NEAR(rig_state(world, over).position.y, 0.5f, 0.005f);
}

Test(event, a_change_ends_a_pair_only_if_it_must) {
    OK(phys_world_set_gravity(world, VEC3_ZERO));
    stage_floor(world);
    phys_body_id crate =
        stage_box(world, PHYS_BODY_KINEMATIC, vec3_make(0, 0.4f, 0), vec3_splat(0.5f));
    phys_collider_id collider = stage_collider(world, crate);
    STEP_RAISES(world, "+");
    OK(phys_collider_set_filter(world, collider, 6, 1));
    STEP_RAISES(world, "=");
    OK(phys_collider_set_filter(world, collider, 6, 2));
    OK(phys_collider_set_trigger(world, collider, true));
    OK(phys_body_set_type(world, crate, PHYS_BODY_STATIC));
    OK(phys_body_set_type(world, crate, PHYS_BODY_KINEMATIC));
    OK(phys_collider_set_trigger(world, collider, false));
    OK(phys_collider_set_filter(world, collider, 6, 1));
    STEP_RAISES(world, "=");
    OK(phys_collider_set_trigger(world, collider, true));
    STEP_RAISES(world, "-<");
    OK(phys_body_set_type(world, crate, PHYS_BODY_DYNAMIC));
    STEP_RAISES(world, "~");
    OK(phys_collider_set_filter(world, collider, 6, 2));
    STEP_RAISES(world, ">");
    OK(phys_collider_set_filter(world, collider, 6, 1));
    STEP_RAISES(world, "<");
    OK(phys_body_set_type(world, crate, PHYS_BODY_STATIC));
    STEP_RAISES(world, ">");
}
