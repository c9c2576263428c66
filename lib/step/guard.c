#include "step/guard.h"

#include "collide/distance.h"
#include "collide/probe.h"
#include "shape/mesh.h"
#include "step/seam.h"
#include "tree/walk.h"
#include "world/envelope.h"
#include "world/joint.h"
#include "world/stride.h"

// What is swept is a ball inside the collider. It clears the surfaces that the body rests or slides
// on, and their seams, so only a real passage stops it.
#define CORE_SHARE (1 - DEEPEST_SHARE)

enum { MOST_CUTS = 4, STATE_GRAIN = 512 };

// In a world with more motion states than this for each that is awake, to look at all costs more
// than it saves.
enum { STATES_PER_AWAKE = 4 };

// A straight part of a path, over a part of the step.
typedef struct leg {
    phys_vec3 start, path;
    float from, to;
} leg;

typedef struct sweep {
    phys_collider room;
    const phys_world *world;
    const phys_guard *guard;
    const phys_delta_pose *whole;
    phys_quat turn; // Of that, once a collider has needed it.
    bool has_turn;
    uint32_t slot;
    const phys_collider *collider; // In place, and so perhaps a copy.
    float safe;                    // How far it can move without getting through anything.
    leg stretch;                   // Of its core, or of a ball around it if it has none.
    float radius;                  // Of that.
    phys_block *block;
    uint64_t blocker_age; // The solid's serial, over that of the collider that it stops.

    // In the frame of the solid that is being tried.
    phys_delta_pose delta;
    leg core;
} sweep;

static bool find_surface_impact(const sweep *s, const phys_collider *solid, phys_block *block) {
    phys_vec3 origin = s->collider->centre;
    phys_motion still = motion_of(solid, &(phys_delta_pose){0}, origin);
    phys_motion moving = motion_of(s->collider, &s->delta, origin);
    phys_impact impact;
    if (!phys_find_impact(&solid->shape, &still, &s->collider->shape, &moving, SWEEP_TOLERANCE,
                          &(phys_held){.distance = close_distance(s->world)}, &impact)) {
        return false;
    }
    *block =
        (phys_block){.time = impact.time,
                     .note = {.point = vec3_add(impact.point, origin), .normal = impact.normal}};
    return true;
}

static bool find_core_impact(const sweep *s, const phys_collider *solid, phys_block *block) {
    float length = vec3_length(s->core.path);
    if (!(length > s->safe)) {
        return false;
    }
    phys_shape_hit hit;
    phys_shape ball = phys_shape_sphere(s->radius);
    phys_probe core;
    phys_probe_init(&core, &ball, (phys_pose){s->core.start, QUAT_IDENTITY});
    if (!phys_probe_sweep(&core, vec3_scale(s->core.path, 1 / length), length, &solid->shape,
                          &solid->pose, &hit)) {
        return false;
    }
    *block = (phys_block){.time = hit.distance / length,
                          .note = {.point = hit.point, .normal = hit.normal},
                          .was_inside = true,
                          .beyond = vec3_scale(s->core.path, 1 - hit.distance / length)};
    // If it came from outside, it stops at the surface.
    phys_block surface;
    if (find_surface_impact(s, solid, &surface) && surface.time <= block->time &&
        vec3_dot(surface.note.normal, hit.normal) > 0.7f) {
        *block = surface;
    }
    return true;
}

// A core clears the seams of a floor by itself, but a surface rests a hair's breadth below them.
static bool is_seam(const sweep *s, const phys_collider *solid, const phys_block *block) {
    phys_vec3 origin = s->collider->centre;
    phys_motion motion = motion_of(s->collider, &s->delta, origin);
    phys_meeting meeting = {
        .colliders = {solid, s->collider},
        .poses = {collider_pose_about(solid, origin), motion_pose_at(&motion, block->time)}};
    phys_manifold manifold = {.normal = block->note.normal, .point_count = 1};
    manifold.points[0].position = vec3_sub(block->note.point, origin);
    return phys_find_seam(s->world, &meeting, &manifold) != SEAM_NONE;
}

// Whether a point's chord takes it well into a solid or through it, and when. It may begin inside,
// by less than `out`.
static bool chord_goes_in(const sweep *s, const phys_collider *solid, phys_vec3 from, phys_vec3 to,
                          phys_vec3 out, phys_block *block) {
    phys_vec3 path = vec3_sub(to, from), origin = s->collider->centre;
    // From a little way back, since a point that has landed may begin just inside.
    float length = vec3_length(path), back = 2 * close_distance(s->world);
    phys_vec3 start =
        vec3_add_scaled(vec3_add(from, out), vec3_normalize_or(path, VEC3_ZERO), -back);
    phys_ray ray = {start, vec3_sub(to, start), vec3_distance(start, to)};
    bool is_gentle = s->delta.angle < FAITHFUL_TURN && vec3_is_zero(out);
    float depth = is_gentle ? s->world->margin : close_distance(s->world);
    phys_shape_hit hit;
    if (!phys_shape_raycast(&solid->shape, collider_pose_about(solid, origin), ray, &hit) ||
        vec3_dot(vec3_sub(hit.point, to), hit.normal) < depth) {
        return false;
    }
    float left = ray.max_distance - hit.distance;
    // One that is being forced in is lifted out, since to stop its turn would tear its joints.
    *block = (phys_block){.time = left < length ? 1 - left / length : 0,
                          .note = {.point = vec3_add(hit.point, origin), .normal = hit.normal},
                          .was_inside = !vec3_is_zero(out) && s->delta.angle < FAITHFUL_TURN,
                          .beyond = vec3_sub(to, hit.point)};
    return !is_seam(s, solid, block);
}

// Whether any of its joints bore a load in this step, as a slack rope does not.
static bool is_pulled(const phys_world *world, const phys_body *body) {
    FOR_JOINT_ENDS(end, world, body) {
        const phys_joint_memory *memory = &solver_joint_at(world, end_pair(end))->memory;
        if (!vec3_is_zero(memory->step_linear) || !vec3_is_zero(memory->step_angular)) {
            return true;
        }
    }
    return false;
}

// A short way out of a solid that a joint or a crush may be forcing the mesh into; or zero. The
// contact may by now be that of the far side.
static phys_vec3 forced_way_out(const sweep *s, const phys_collider *solid,
                                const phys_contact *held) {
    float margin = s->world->margin;
    phys_vec3 origin = s->collider->centre;
    phys_closest_points closest;
    bool is_forced =
        s->guard->kinematic &&
        (is_pulled(s->world, s->guard->body) || contact_separation(held) < -margin) &&
        phys_find_closest(&solid->shape, collider_pose_about(solid, origin), &s->collider->shape,
                          collider_pose_about(s->collider, origin), FLT_MAX, &closest);
    return is_forced ? vec3_scale(closest.normal, 2 * margin) : VEC3_ZERO;
}

// Finds when the first vertex arrives, if all would go in. Contacts cannot follow a wide turn, nor
// hold out against a joint or a crush, so a mesh could then pass a thin solid a corner at a time.
// There any one counts, unless it is on its way back to the side that the mesh's centre is on.
static bool find_vertex_passage(const sweep *s, const phys_collider *solid,
                                const phys_contact *held, phys_block *block) {
    const phys_mesh_shape *mesh = &s->collider->shape.mesh;
    phys_motion motion = motion_of(s->collider, &s->delta, s->collider->centre);
    phys_pose end = motion_pose_at(&motion, 1);
    phys_vec3 centre =
        vec3_add(pose_apply(motion.start, phys_mesh_mass(mesh).centre), s->collider->centre);
    phys_block first = {.time = 1}, first_outward = {.time = 1};
    phys_vec3 out = held ? forced_way_out(s, solid, held) : VEC3_ZERO;
    bool all = true, any_counts = !vec3_is_zero(out) || s->delta.angle >= FAITHFUL_TURN;
    centre = vec3_add(centre, out);
    for (uint32_t i = 0; i < mesh->data->vertices.count && (all || any_counts); i++) {
        phys_vec3 vertex = mesh_vertex(mesh, i);
        phys_block found;
        if (!chord_goes_in(s, solid, pose_apply(motion.start, vertex), pose_apply(end, vertex), out,
                           &found)) {
            all = false;
            continue;
        }
        first = found.time < first.time ? found : first;
        if (found.time < first_outward.time && any_counts &&
            vec3_dot(vec3_sub(centre, found.note.point), found.note.normal) > 0) {
            first_outward = found;
        }
    }
    *block = all ? first : first_outward;
    return block->time < 1;
}

// A mesh with no known inside has only its surface, which its contacts look after where it has any.
static bool find_hollow_impact(const sweep *s, uint32_t slot, const phys_collider *solid,
                               phys_block *block) {
    uint32_t pair = phys_pair_find(s->world, slot, s->slot);
    const phys_contact *held =
        pair == PHYS_NONE ? NULL : pair_nearest_contact(s->world, pair_at(s->world, pair));
    return (!held && find_surface_impact(s, solid, block) && !is_seam(s, solid, block)) ||
           (s->collider->shape.type == PHYS_SHAPE_MESH &&
            find_vertex_passage(s, solid, held, block));
}

static bool is_escaping(const sweep *s, uint32_t solid) {
    uint32_t pair =
        s->guard->scope == GUARD_ESCAPE ? phys_pair_find(s->world, solid, s->slot) : PHYS_NONE;
    return pair != PHYS_NONE && pair_at(s->world, pair)->intrusion > 0;
}

// A one-way solid blocks nothing that meets it from its open side.
static bool lets_through(const sweep *s, uint32_t solid, const phys_block *block) {
    if (s->world->traits.count == 0) {
        return false;
    }
    uint32_t pair = phys_pair_find(s->world, solid, s->slot);
    return (pair != PHYS_NONE && pair_is_excused(pair_at(s->world, pair))) ||
           !phys_colliders_block(s->world, solid, s->slot, block->note.normal);
}

static phys_vec3 translation_of(const phys_world *world, uint32_t state) {
    return state == PHYS_STATIC_STATE ? VEC3_ZERO : world->solver.deltas.items[state].translation;
}

static bool moves_too_little(const sweep *s, const phys_delta_pose *delta) {
    return s->guard->scope == GUARD_FAST &&
           vec3_length(delta->translation) + delta->angle * s->collider->swing <= s->safe;
}

static void try_solid(sweep *s, uint32_t slot, uint32_t state) {
    phys_collider room;
    const phys_collider *solid = collider_in_place(s->world, slot, &room);
    phys_vec3 carried = translation_of(s->world, state);
    s->delta = *s->whole;
    s->delta.translation = vec3_sub(s->whole->translation, carried);
    s->core.start = vec3_add_scaled(s->stretch.start, carried, -s->stretch.from);
    s->core.path = vec3_add_scaled(s->stretch.path, carried, s->stretch.from - s->stretch.to);
    phys_block block;
    // A copy has no slot by which to find its traits.
    if (phys_pair_kind_of(s->world, collider_at(s->world, slot), collider_at(s->world, s->slot)) !=
            PAIR_SOLID ||
        is_escaping(s, slot) || moves_too_little(s, &s->delta) ||
        !(s->collider->inner_radius > 0 ? find_core_impact(s, solid, &block)
                                        : find_hollow_impact(s, slot, solid, &block)) ||
        lets_through(s, slot, &block)) {
        return;
    }
    uint64_t age = (uint64_t)solid->serial << 32 | s->collider->serial;
    if (block.time < s->block->time || (block.time == s->block->time && age < s->blocker_age)) {
        block.note.from = collider_id_of(s->world, slot);
        block.note.to = collider_id_of(s->world, s->slot);
        block.note.point = vec3_add(block.note.point, carried);
        block.state = state;
        *s->block = block;
        s->blocker_age = age;
    }
}

static void try_static(void *context, uint32_t slot) {
    try_solid(context, slot, PHYS_STATIC_STATE);
}

static bool blocks_as_static(const phys_world *world, const phys_body *kinematic) {
    const phys_stride *stride = stride_of(world, kinematic);
    bool walks = stride && stride->step == world->steps; // A walker gives way.
    return !walks && world->solver.deltas.items[kinematic->state].angle == 0;
}

static inline phys_aabb leg_box(const sweep *s, leg stretch) {
    return aabb_sweep(aabb_around(stretch.start, vec3_splat(s->radius)), stretch.path);
}

static void try_kinematic(void *context, uint32_t slot) {
    sweep *s = context;
    try_solid(s, slot, body_at(s->world, collider_at(s->world, slot)->body)->state);
}

// Other threads are moving the dynamic ones meanwhile.
static void try_moving(void *context, uint32_t item) {
    sweep *s = context;
    const phys_collider *solid = collider_at(s->world, item);
    if (solid->type == PHYS_BODY_KINEMATIC &&
        blocks_as_static(s->world, body_at(s->world, solid->body))) {
        phys_query_item(s->world, item, leg_box(s, s->stretch), try_kinematic, s);
    }
}

static void kinematic_loop(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    const phys_world *world = context;
    phys_aabb bounds = world->scratch.workers.items[worker].kinematic;
    for (uint32_t slot = begin; slot < end; slot++) {
        const phys_motion_state *state = state_at(world, slot);
        if (state->inverse_mass == 0 && slot != PHYS_STATIC_STATE && state->body != PHYS_NONE &&
            blocks_as_static(world, body_at(world, state->body))) {
            const phys_body *body = body_at(world, state->body);
            bounds = body->compound ? aabb_union(bounds, compound_of(world, body)->box) : bounds;
            FOR_PLACED_COLLIDERS(collider, world, body) {
                bounds = aabb_union(bounds, collider_at(world, collider)->box);
            }
        }
    }
    world->scratch.workers.items[worker].kinematic = bounds;
}

phys_aabb phys_kinematic_bounds(phys_world *world) {
    uint32_t count = world->solver.graph.states.count;
    if (count / STATES_PER_AWAKE > world->solver.awake.count) {
        return aabb_around(VEC3_ZERO, vec3_splat(FLT_MAX));
    }
    phys_aabb bounds = AABB_EMPTY;
    FOR_WORKERS(worker, world) { worker->kinematic = bounds; }
    phys_team_share(world->team, count, STATE_GRAIN, kinematic_loop, world);
    FOR_WORKERS(worker, world) { bounds = aabb_union(bounds, worker->kinematic); }
    return bounds;
}

// A collider has a pair with all that it can meet in its own box, once that has been searched.
static bool is_alone_in(const phys_collider *collider, phys_aabb box) {
    return collider->first_pair == PHYS_NONE && !collider->moved &&
           aabb_contains(collider->box, box);
}

static void sweep_leg(sweep *s, leg stretch) {
    s->stretch = stretch;
    phys_aabb box = leg_box(s, stretch);
    phys_dynamic_tree_query(&s->world->static_tree, box, try_static, s);
    if (s->guard->kinematic && aabb_overlaps(*s->guard->kinematic, box)) {
        phys_dynamic_tree_query(&s->world->moving_tree, box, try_moving, s);
    }
}

// The chord of a path that glances off a solid cuts through it. The two legs do not.
static bool goes_round(const sweep *straight, leg chord) {
    sweep s = *straight;
    const phys_strike *bend = s.guard->bend;
    phys_vec3 by_turning = vec3_sub(chord.path, s.whole->translation);
    phys_vec3 approach = vec3_add_scaled(bend->approach, by_turning, bend->time);
    phys_block block = {.time = 1};
    s.block = &block;
    s.safe = 0;
    sweep_leg(&s, (leg){chord.start, approach, 0, bend->time});
    sweep_leg(
        &s, (leg){vec3_add(chord.start, approach), vec3_sub(chord.path, approach), bend->time, 1});
    return block.time >= 1;
}

static phys_quat whole_turn(sweep *s) {
    if (!s->has_turn) {
        s->turn = phys_quat_from_turn(s->whole->turn);
        s->has_turn = true;
    }
    return s->turn;
}

static void sweep_collider(void *context, uint32_t slot) {
    sweep *s = context;
    const phys_collider *collider = s->collider = collider_in_place(s->world, slot, &s->room);
    s->slot = slot;
    float safe =
        collider->inner_radius > 0 ? DEEPEST_SHARE * collider->inner_radius : s->world->margin;
    s->safe = s->guard->scope == GUARD_FAST ? safe : 0;
    if (collider->trigger || moves_too_little(s, s->whole)) {
        return;
    }
    phys_shape_balls balls = phys_shape_balls_of(&collider->shape);
    phys_vec3 start = collider->arm, path = s->whole->translation;
    if (!vec3_is_zero(balls.centre)) {
        start = vec3_add(start, quat_rotate(collider->pose.rotation, balls.centre));
    }
    if (vec3_length_squared(start) > 1e-6f * safe * safe) {
        path = vec3_add(vec3_sub(quat_rotate(whole_turn(s), start), start), path);
    }
    s->radius = balls.inner > 0 ? CORE_SHARE * balls.inner
                                : balls.outer + float_min(s->whole->angle, 2) * collider->swing;
    leg chord = {vec3_add(start, collider->centre), path, 0, 1};
    if (s->guard->body->compound == 0 && is_alone_in(collider, leg_box(s, chord))) {
        return;
    }
    phys_block earlier = *s->block;
    uint64_t earlier_age = s->blocker_age;
    sweep_leg(s, chord);
    if (s->block->time < earlier.time && s->guard->bend && balls.inner > 0 &&
        goes_round(s, chord)) {
        *s->block = earlier;
        s->blocker_age = earlier_age;
    }
}

bool phys_find_block(const phys_guard *guard, const phys_delta_pose *delta, phys_block *out) {
    const phys_world *world = guard->world;
    out->time = 1;
    sweep s;
    s.world = world;
    s.guard = guard;
    s.whole = delta;
    s.has_turn = false;
    s.block = out;
    s.blocker_age = 0;
    if (guard->body->compound == 0) {
        FOR_COLLIDERS(slot, world, guard->body) { sweep_collider(&s, slot); }
    } else {
        phys_envelope path = phys_envelope_ahead(world, guard->body, delta);
        phys_query_exposed(world, guard->body, &path, guard->kinematic != NULL, sweep_collider, &s);
    }
    return out->time < 1;
}

// A share of the motion relative to a solid that moves by `carried`.
static phys_delta_pose part_of(phys_delta_pose delta, float share, phys_vec3 carried) {
    return (phys_delta_pose){
        .translation = vec3_add_scaled(carried, vec3_sub(delta.translation, carried), share),
        .turn = vec3_scale(delta.turn, share),
        .angle = delta.angle * share};
}

// Chords were tested, and those of a part of a wide turn run elsewhere than those of the whole.
static phys_delta_pose clear_part(phys_guard guard, phys_delta_pose delta, float share,
                                  phys_vec3 carried) {
    guard.scope = GUARD_FAST;
    for (int cut = 0; cut < MOST_CUTS; cut++) {
        bool is_wide = delta.angle >= FAITHFUL_TURN;
        delta = part_of(delta, share, carried);
        phys_block again;
        if (!is_wide || !phys_find_block(&guard, &delta, &again) || again.time > 0.99f) {
            return delta;
        }
        share = again.time;
    }
    return (phys_delta_pose){.translation = carried};
}

phys_delta_pose phys_delta_until(phys_guard guard, phys_delta_pose delta, const phys_block *block) {
    guard.bend = NULL;
    guard.scope = GUARD_ALL;
    uint32_t locks = guard.body->position_locks;
    phys_vec3 carried = vec3_unlocked(locks, translation_of(guard.world, block->state));
    phys_delta_pose free = clear_part(guard, delta, block->time, carried);
    // It keeps what of the rest is along the solid, leaning a little away, if that is clear.
    phys_vec3 normal = block->note.normal;
    phys_vec3 rest =
        block->was_inside ? block->beyond : vec3_sub(delta.translation, free.translation);
    float into = float_min(vec3_dot(rest, normal), 0) - 0.001f * vec3_length(rest);
    delta.translation = vec3_add_scaled(delta.translation, vec3_unlocked(locks, normal), -into);
    if (!block->was_inside) {
        delta.turn = free.turn;
        delta.angle = free.angle;
    }
    phys_block again;
    return phys_find_block(&guard, &delta, &again) ? free : delta;
}
