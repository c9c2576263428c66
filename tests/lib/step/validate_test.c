#include "support/busy_world.h"
#include "world/compound.h"
#include "world/pair.h"

#include <criterion/criterion.h>

static phys_world *make_world(const busy_data *data, uint64_t seed) {
    phys_world_def def = phys_world_def_default();
    return busy_world_create(&def, data, seed, 20);
}

static const char *fault_of(const phys_world *world) {
    const char *fault = "not set";
    phys_status status = phys_world_validate(world, &fault);
    cr_assert_eq(status, fault ? PHYS_ERROR_CORRUPT : PHYS_OK);
    return fault;
}

Test(validate, sound_worlds_pass_after_steps_and_edits) {
    busy_data data = busy_data_create();
    for (uint64_t seed = 1; seed <= TEST_SEEDS(10); seed++) {
        phys_world *world = make_world(&data, seed);
        for (uint64_t turn = 0; turn < 240; turn++) {
            if (turn % 3 == 0) {
                phys_world_step(world);
            } else {
                busy_edit(world, &data, 1000 * seed + turn);
            }
            const char *fault = fault_of(world);
            cr_assert_null(fault, "seed %d, turn %d: %s", (int)seed, (int)turn, fault);
        }
        phys_world_destroy(world);
    }
    busy_data_release(&data);
    cr_assert_eq(phys_world_validate(NULL, NULL), PHYS_ERROR_INVALID);
}

// Checks that the fault is found and named, and takes it out again.
#define PLANT(world, place, value, words)                                                          \
    do {                                                                                           \
        __typeof__(place) sound = (place);                                                         \
        (place) = (value);                                                                         \
        const char *fault = fault_of(world);                                                       \
        cr_expect(fault &&strstr(fault, words), "%s: %s", #place, fault ? fault : "passed");       \
        (place) = sound;                                                                           \
    } while (0)

Test(validate, planted_faults_are_named) {
    busy_data data = busy_data_create();
    phys_world *world = make_world(&data, 3);
    for (int frame = 0; frame < 20; frame++) {
        phys_world_step(world);
    }
    uint32_t slot = 0;
    while (pair_at(world, slot)->kind != PAIR_SOLID ||
           pair_at(world, slot)->first_contact == PHYS_NONE ||
           collider_is_part(world, collider_at(world, pair_at(world, slot)->colliders[1]))) {
        slot++;
    }
    phys_pair *pair = pair_at(world, slot);
    phys_contact *contact = contact_at(world, pair->first_contact);
    phys_collider *collider = collider_at(world, pair->colliders[1]);
    phys_body *body = body_at(world, collider->body);
    phys_motion_state *state = state_at(world, body->state);

    PLANT(world, state->velocity.x, NAN, "velocity");
    PLANT(world, body->pose.rotation.w, 3, "pose");
    PLANT(world, body->pose.position.y, 50, "not where its body is");
    PLANT(world, body->position_locks, 8, "setting");
    PLANT(world, body->steps_to_go, 3, "goal");
    PLANT(world, body->disabled, true, "disabled");
    PLANT(world, body->generation, 2, "vacant");
    PLANT(world, body->edits, BODY_EDITED, "not listed");
    PLANT(world, body->last_collider, 0, "ends elsewhere");
    PLANT(world, state->colours, ~state->colours, "colours");
    PLANT(world, contact->impulses[0], INFINITY, "contact is not finite");
    PLANT(world, contact->next, pair->first_contact, "list of contacts");
    PLANT(world, world->solver.graph.edges.items[contact->edge].colour, 62, "edge");
    PLANT(world, link_at(world, pair_end(slot, 1))->previous, pair_end(slot, 1), "list of pairs");
    PLANT(world, link_at(world, pair_end(slot, 1))->other, pair->colliders[1], "list of pairs");
    PLANT(world, pair->kind, PAIR_TRIGGER, "wrong kind");
    PLANT(world, world->touching, world->touching + 1, "miscounted");
    PLANT(world, collider->box.max.y, collider->pose.position.y - 1, "does not hold");
    PLANT(world, collider->box.max.y, 100, "old box");
    PLANT(world, activity_at(world, body->state)->spare_room, 100, "less room");
    PLANT(world, course_of(world, collider)->steps_left, 100, "course is out of range");
    PLANT(world, course_of(world, collider)->radius, 0.001f, "off its course");
    PLANT(world, world->moving_tree.nodes.items[0].planes[3][0], -100, "tree");

    phys_compound *compound = &world->compounds.items[0];
    cr_assert_gt(compound->placed_count, 1);
    uint32_t *placed = &world->placed_parts.items[compound->first_part];
    PLANT(world, compound->box.max.y, -100, "not within its compound's");
    PLANT(world, compound->moved, true, "compound waits");
    PLANT(world, placed[1], placed[0], "placed twice");
    PLANT(world, compound->placed_count, 0, "neither placed nor stowed");

    cr_assert_null(fault_of(world));
    phys_pair_destroy(world, slot);
    cr_assert_str_eq(fault_of(world), "two nearby colliders have no pair");
    phys_world_destroy(world);
    busy_data_release(&data);
}

Test(validate, faults_in_joints_and_wheels_are_named) {
    busy_data data = busy_data_create();
    phys_world *world = make_world(&data, 3);
    cr_assert(world->gears.count > 0 && world->vehicles.count > 0);
    PLANT(world, world->wheels.items[0].partner, 2, "anti-roll bar");
    PLANT(world, world->wheels.items[0].def.radius, 0, "wheel's setting");
    PLANT(world, world->vehicles.items[0].wheel_count, 4, "list of wheels");
    PLANT(world, world->joints.items[world->gears.items[0]].geared[1], 99, "gear's joint");
    PLANT(world, world->joints.items[0].break_torque, NAN, "joint's setting");
    cr_assert_null(fault_of(world));
    phys_world_destroy(world);
    busy_data_release(&data);
}
