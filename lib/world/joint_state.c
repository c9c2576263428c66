// Reading a joint's angles and travel from its bodies' poses.
#include "world/joint_state.h"

#include "base/float_mode.h"
#include "math/trig.h"

// Frame a, as seen from frame b.
static phys_pose frames_apart(const phys_world *world, const phys_joint_record *record) {
    return pose_relative(joint_frame_in_world(world, record, 1),
                         joint_frame_in_world(world, record, 0));
}

// The turn about x, with the whole turns that bring it nearest to `near`.
static float twist_of(phys_quat turn, float near) {
    float twist = 2 * phys_atan2(turn.x, turn.w);
    return twist + 2 * PHYS_PI * floorf((near - twist) / (2 * PHYS_PI) + 0.5f);
}

phys_status phys_joint_get_state(const phys_world *world, phys_joint_id id, phys_joint_state *out) {
    FLOAT_MODE_SCOPE;
    const phys_joint_record *record = joint_find(world, id);
    if (!record || !out) {
        return joint_refusal(record);
    }
    const phys_joint *joint = solver_joint_at(world, id.index);
    phys_pose apart = frames_apart(world, record);
    *out = (phys_joint_state){.force = vec3_scale(joint->memory.step_linear, world->def.hz),
                              .torque = vec3_scale(joint->memory.step_angular, world->def.hz)};
    switch (record->type) {
    case PHYS_JOINT_BALL:
    case PHYS_JOINT_HINGE: out->angle = twist_of(apart.rotation, joint->memory.angle); break;
    case PHYS_JOINT_SLIDER: out->travel = apart.position.x; break;
    case PHYS_JOINT_DISTANCE: out->travel = vec3_length(apart.position) - record->length; break;
    case PHYS_JOINT_GENERIC: {
        const phys_joint_axes *axes = joint_axes_at(world, id.index);
        phys_joint_angles turned =
            phys_joint_angles_of(axes, apart.rotation, QUAT_IDENTITY, axes->angles);
        for (int k = 0; k < 3; k++) {
            out->axes[PHYS_LINEAR_X + k] = vec3_at(apart.position, k);
            out->axes[PHYS_ANGULAR_X + k] = turned.angles[k];
        }
        break;
    }
    default: break;
    }
    return PHYS_OK;
}

// `turn` is that of a relative to b since the last count, in world axes.
static void count_turns(phys_world *world, uint32_t slot, phys_vec3 turn) {
    const phys_joint_record *record = joint_at(world, slot);
    phys_pose base = joint_frame_in_world(world, record, 1);
    phys_quat apart = pose_relative(base, joint_frame_in_world(world, record, 0)).rotation;
    turn = quat_unrotate(base.rotation, turn);
    if (record->type == PHYS_JOINT_HINGE) {
        float *angle = &solver_joint_at(world, slot)->memory.angle;
        *angle = twist_of(apart, *angle + turn.x);
    } else if (record->type == PHYS_JOINT_GENERIC) {
        phys_joint_axes *axes = joint_axes_at(world, slot);
        phys_joint_angles found = phys_joint_angles_of(axes, apart, QUAT_IDENTITY, axes->angles);
        for (int k = 0; k < 3; k++) {
            axes->angles[k] += vec3_dot(found.directions[k], turn);
        }
        found = phys_joint_angles_of(axes, apart, QUAT_IDENTITY, axes->angles);
        memcpy(axes->angles, found.angles, sizeof axes->angles);
    }
}

void phys_body_count_turns(phys_world *world, const phys_body *body, bool stepped) {
    const phys_delta_pose *deltas = world->solver.deltas.items;
    FOR_JOINT_ENDS(end, world, body) {
        const phys_joint_side *sides = solver_joint_at(world, end_pair(end))->sides;
        const phys_delta_pose *a = &deltas[sides[0].state], *b = &deltas[sides[1].state];
        bool is_others = stepped && end_side(end) == 1 && a->angle > 0;
        if (joint_at(world, end_pair(end))->colour == JOINT_NO_COLOUR && !is_others &&
            phys_joint_is_enabled(world, end_pair(end))) {
            count_turns(world, end_pair(end), stepped ? vec3_sub(a->turn, b->turn) : VEC3_ZERO);
        }
    }
}
