// The contact callbacks, and reading a pair's points.
#include "stage.h"

typedef struct host {
    bool meet;
    phys_contact_settings settings;
    unsigned filtered, modified;
    phys_contact_info info;
    phys_contact_settings shown;
} host;

static bool filter(void *context, const phys_event_side *first, const phys_event_side *second) {
    host *h = context;
    cr_assert_lt(first->collider.index, second->collider.index);
    h->filtered++;
    return h->meet;
}

static void modify(void *context, const phys_contact_info *info, phys_contact_settings *settings) {
    host *h = context;
    h->modified++;
    h->info = *info;
    h->shown = *settings;
    *settings = h->settings;
}

static void ask_for_callbacks(phys_world *world, phys_body_id body) {
    phys_collider_def def;
    OK(phys_collider_get_def(world, stage_collider(world, body), &def));
    def.callbacks = true;
    OK(phys_collider_update(world, stage_collider(world, body), &def));
}

// A crate that asks for callbacks, `height` above a floor.
static phys_world *hosted(host *h, float height, phys_body_id *crate) {
    phys_world *world = rig_world(GRAVITY);
    stage_floor(world);
    *crate = stage_crate(world, 0, height);
    ask_for_callbacks(world, *crate);
    phys_world_set_contact_callbacks(world, (phys_contact_callbacks){filter, modify, h});
    return world;
}

Test(contact, a_filtered_pair_is_asked_once_and_never_meets) {
    host h = {.meet = false};
    phys_body_id crate;
    phys_world *world = hosted(&h, 0.1f, &crate);
    for (int i = 0; i < 30; i++) {
        STEP_RAISES(world, "");
    }
    NEAR(rig_state(world, crate).velocity.y, -0.5f * GRAVITY, 1e-3f);
    cr_assert(h.filtered == 1 && h.modified == 0);
    rig_finish(world);
}

Test(contact, the_filter_is_asked_again_after_an_edit) {
    host h = {.meet = true, .settings = {.enabled = true}};
    phys_body_id crate;
    phys_world *world = hosted(&h, 0, &crate);
    rig_run(world, 60);
    cr_assert(rig_state(world, crate).asleep);
    h.meet = false;
    OK(phys_collider_set_filter(world, stage_collider(world, crate), 1, UINT32_MAX));
    STEP_RAISES(world, "-");
    NEAR(rig_state(world, crate).velocity.y, -GRAVITY / 60, 1e-4f);
    cr_assert_eq(h.filtered, 2);
    rig_finish(world);
}

Test(contact, a_collider_that_does_not_ask_is_not_shown) {
    host h = {0};
    phys_world *world = rig_world(GRAVITY);
    stage_floor(world);
    stage_crate(world, 0, 0);
    phys_world_set_contact_callbacks(world, (phys_contact_callbacks){filter, modify, &h});
    STEP_RAISES(world, "+");
    cr_assert_eq(h.filtered + h.modified, 0);
    rig_finish(world);
}

Test(contact, modify_starts_from_the_materials_in_every_step) {
    host h = {.meet = true, .settings = {true, 0.2f, .surface_velocity = {5, 0, 0}}};
    phys_body_id crate;
    phys_world *world = hosted(&h, 0, &crate);
    rig_run(world, 60);
    cr_assert_eq(h.modified, 60);
    cr_assert(h.shown.enabled && h.shown.friction == 0.5f && h.shown.surface_velocity.x == 0);
    NEAR_VECTOR(h.info.normal, vec3_make(0, 1, 0), 1e-5f);
    NEAR(rig_state(world, crate).velocity.x, 0.2f * GRAVITY, 0.01f);
    rig_finish(world);
}

Test(contact, modify_sees_an_impact_coming_and_can_make_it_bounce) {
    host h = {.meet = true, .settings = {.enabled = true, .restitution = 0.5f}};
    phys_body_id crate;
    phys_world *world = hosted(&h, 2, &crate);
    while (*stage_step(world) != '+') {
    }
    float speed = sqrtf(2 * GRAVITY * 2);
    NEAR(h.info.speed, speed, 0.2f);
    NEAR(rig_state(world, crate).velocity.y, 0.5f * speed, 0.2f);
    rig_finish(world);
}

Test(contact, a_disabled_contact_lets_it_through_and_raises_nothing) {
    host h = {.meet = true, .settings = {.enabled = false}};
    phys_body_id crate;
    phys_world *world = hosted(&h, 2, &crate);
    for (int i = 0; i < 90; i++) {
        STEP_RAISES(world, "");
    }
    NEAR(rig_state(world, crate).velocity.y, -1.5f * GRAVITY, 1e-3f);
    rig_finish(world);
}

Test(contact, what_modify_leaves_out_of_range_is_ignored) {
    host h = {.meet = true, .settings = {true, -1, 2, NAN, {INFINITY, 0, 0}}};
    phys_body_id crate;
    phys_world *world = hosted(&h, 0.5f, &crate);
    rig_run(world, 120);
    NEAR_VECTOR(rig_state(world, crate).position, vec3_make(0, 0.5f, 0), 1e-3f);
    rig_finish(world);
}

Test(contact, a_crates_points_are_its_corners_and_share_its_weight) {
    phys_world *world = rig_world(GRAVITY);
    phys_collider_id ground = stage_collider(world, stage_floor(world));
    phys_collider_id crate = stage_collider(world, stage_crate(world, 3, 0));
    phys_contact_point points[4];
    cr_assert_eq(phys_contact_points(world, ground, crate, points, 4), 0);
    rig_run(world, 20);
    for (int turn = 0; turn < 2; turn++) {
        cr_assert_eq(
            phys_contact_points(world, turn ? crate : ground, turn ? ground : crate, points, 4), 4);
        for (const phys_contact_point *at = points; at < points + 4; at++) {
            NEAR_VECTOR(vec3_abs(vec3_sub(at->point, vec3_make(3, 0, 0))), vec3_make(0.5f, 0, 0.5f),
                        1e-3f);
            NEAR(at->normal.y, turn ? -1.0f : 1.0f, 1e-5f);
            NEAR(at->impulse, GRAVITY / 60 / 4, 1e-3f);
            cr_assert_eq(at->triangle, PHYS_NO_INDEX);
        }
    }
    cr_assert_eq(phys_contact_points(world, ground, crate, NULL, 0), 4);
    cr_assert_eq(phys_contact_points(world, ground, (phys_collider_id){0}, points, 4), 0);
    rig_finish(world);
}
