#include "world/edit.h"

#include "world/changes.h"
#include "world/joint.h"
#include "world/motion_state.h"
#include "world/pair.h"
#include "world/refit.h"
#include "world/stride.h"
#include "world/wake.h"

void phys_body_list(phys_world *world, uint32_t slot, unsigned edits) {
    phys_body *body = body_at(world, slot);
    if (!body->edits) {
        ARRAY_APPEND(world->edited, slot);
    }
    body->edits |= (uint8_t)edits;
}

void phys_body_disturb(phys_world *world, const phys_body *body) {
    if (body->disabled) {
        return;
    }
    phys_state_wake(world, body->state);
    FOR_PLACED_COLLIDERS(slot, world, body) {
        phys_collider_wake_neighbours(world, collider_at(world, slot));
    }
    FOR_JOINT_ENDS(end, world, body) { phys_state_wake(world, joint_far_state(world, end)); }
}

void phys_body_edit(phys_world *world, uint32_t slot, unsigned edits) {
    const phys_body *body = body_at(world, slot);
    phys_body_list(world, slot, edits);
    phys_body_disturb(world, body);
    if (body->state != PHYS_STATIC_STATE) {
        phys_state_ready(world, body);
    }
}

void phys_body_leave_asleep(phys_world *world, uint32_t slot) {
    phys_body *body = body_at(world, slot);
    phys_activity *activity = activity_at(world, body->state);
    body->steps_to_go = 0;
    activity->force = activity->torque = VEC3_ZERO;
    activity->supported = true; // Or it would be predicted to fall.
    phys_body_set_motion(world, body, VEC3_ZERO, VEC3_ZERO);
    phys_state_ready(world, body);
    phys_body_list(world, slot, BODY_LEFT_ASLEEP);
}

// Returns whether that has marked the collider as moved.
static bool refit(phys_world *world, const phys_body *body, uint32_t slot,
                  const phys_delta_pose *last) {
    phys_collider *collider = collider_at(world, slot);
    if (!phys_collider_refit(world, collider, body->state, last, VEC3_ZERO) || body->disabled) {
        return false;
    }
    bool was_marked = collider->moved;
    phys_dynamic_tree_move(tree_for(world, body->type), slot, collider->box);
    collider_search_again(world, collider);
    return !was_marked;
}

void phys_body_refit_after(phys_world *world, const phys_body *body, const phys_delta_pose *last,
                           phys_index_array *moved) {
    if (body->compound != 0) {
        phys_compound_refit(world, body, last);
        return;
    }
    FOR_COLLIDERS(slot, world, body) {
        if (refit(world, body, slot, last) && moved) {
            ARRAY_APPEND(*moved, slot);
        }
    }
    if (body->state != PHYS_STATIC_STATE) {
        activity_at(world, body->state)->spare_room = 0;
    }
}

void phys_body_refit(phys_world *world, const phys_body *body) {
    phys_body_refit_after(world, body, &(phys_delta_pose){0}, NULL);
}

void phys_body_relocate(phys_world *world, uint32_t slot, phys_pose pose, unsigned edits) {
    phys_body *body = body_at(world, slot);
    if (!vec3_is_zero(vec3_sub(pose.position, body->pose.position))) {
        strides_halt(world, body->state);
    }
    phys_body_put(world, body, pose);
    changes_note_move(world, body->state);
    if (body->state == PHYS_STATIC_STATE) {
        phys_body_bind_joints(world, body);
    }
    phys_body_edit(world, slot, edits);
    phys_body_refit(world, body);
}

void phys_body_nudge(phys_world *world, uint32_t state, phys_vec3 translation) {
    uint32_t slot = state_at(world, state)->body;
    phys_body_advance(world, body_at(world, slot), &translation, &state_at(world, state)->rotation);
    phys_body_list(world, slot, BODY_NUDGED);
}

void phys_collider_rebind(phys_world *world, const phys_collider *collider) {
    for (uint32_t end = collider->first_pair; end != PHYS_NONE;) {
        uint32_t pair = end_pair(end);
        end = link_at(world, end)->next; // Rebinding may move it to the front.
        phys_pair_rebind(world, pair);
    }
}

void phys_body_reshape(phys_world *world, uint32_t slot) {
    phys_body *body = body_at(world, slot);
    phys_body_reweigh(world, body);
    FOR_COLLIDERS(collider, world, body) {
        collider_search_again(world, collider_at(world, collider));
        phys_collider_rebind(world, collider_at(world, collider));
    }
    phys_body_bind_joints(world, body);
    phys_body_edit(world, slot, BODY_PLACED);
    phys_body_refit(world, body);
}

void phys_collider_patch(phys_world *world, uint32_t slot) {
    phys_collider *collider = collider_at(world, slot);
    phys_body *body = body_at(world, collider->body);
    if (!(body->edits & BODY_PATCHED) ||
        (body->patched_from > 0 &&
         collider->serial < collider_at(world, body->patched_from - 1)->serial)) {
        body->patched_from = slot + 1;
    }
    phys_collider_place(world, collider);
    refit(world, body, slot, &(phys_delta_pose){0});
    collider_search_again(world, collider);
    phys_collider_rebind(world, collider);
    phys_body_list(world, collider->body, BODY_PATCHED);
}
