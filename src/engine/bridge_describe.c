// Describes the mirror's shapes, bodies and joints as an adapter is given them.
#include "engine/bridge.h"
#include "engine/frames.h"

enum { JACOBI_SWEEPS = 12 };

// ---- Shapes

static bool add_surface(bridge *link, const void *source, phys_vec3 scale, phys_shape_type type) {
    phys_mesh_def mesh =
        type == PHYS_SHAPE_HULL ? phys_hull_surface(source) : phys_mesh_source(source);
    phys_vec3 *vertices = arena_allocate(&link->vertices, mesh.vertex_count, sizeof *vertices);
    uint32_t *indices = arena_allocate(&link->vertices, mesh.triangle_count, 3 * sizeof *indices);
    if (!vertices || !indices) {
        return false;
    }
    bridge_surface surface = {source, scale, .shape = {.type = type}};
    for (uint32_t i = 0; i < mesh.vertex_count; i++) {
        phys_vec3 v = mesh.vertices[i];
        vertices[i] = (phys_vec3){v.x * scale.x, v.y * scale.y, v.z * scale.z};
        float reach = frame_length(vertices[i]);
        surface.reach = reach > surface.reach ? reach : surface.reach;
    }
    // A mirror image keeps its outside outside, for engines whose triangles have one side.
    bool mirrored = (scale.x < 0) ^ (scale.y < 0) ^ (scale.z < 0);
    for (size_t i = 0; i < mesh.triangle_count; i++) {
        const uint32_t *corners = &mesh.indices[3 * i];
        if (corners[0] != corners[1]) { // Otherwise it only holds the place of a hole or a sliver.
            uint32_t *kept = &indices[3 * (size_t)surface.shape.triangle_count++];
            kept[0] = corners[0];
            kept[1] = corners[mirrored ? 2 : 1];
            kept[2] = corners[mirrored ? 1 : 2];
        }
    }
    surface.shape.vertices = vertices;
    surface.shape.indices = indices;
    surface.shape.vertex_count = mesh.vertex_count;
    surface.shape.surface = (uint32_t)link->surfaces.count;
    return ARRAY_PUSH(link->surfaces, surface);
}

// The search runs backwards, since the copies of a grid come one after another.
static const bridge_surface *find_surface(bridge *link, const phys_shape *shape) {
    bool is_hull = shape->type == PHYS_SHAPE_HULL;
    const void *source = is_hull ? (const void *)shape->hull : shape->mesh.data;
    phys_vec3 scale = is_hull ? (phys_vec3){1, 1, 1} : shape->mesh.scale;
    for (size_t i = link->surfaces.count; i-- > 0;) {
        const bridge_surface *known = &link->surfaces.items[i];
        if (known->source == source && memcmp(&known->scale, &scale, sizeof scale) == 0) {
            return known;
        }
    }
    return add_surface(link, source, scale, is_hull ? PHYS_SHAPE_HULL : PHYS_SHAPE_MESH)
               ? &link->surfaces.items[link->surfaces.count - 1]
               : NULL;
}

const phys_adapter_shape *bridge_describe_shape(bridge *link, const phys_shape *shape,
                                                float *reach) {
    phys_adapter_shape made = {.type = shape->type};
    if (shape->type == PHYS_SHAPE_BOX) {
        made.half_extents = shape->half_extents;
        *reach = frame_length(made.half_extents);
    } else if (shape->type < PHYS_SHAPE_HULL) {
        made.radius = shape->round.radius;
        made.half_height = shape->round.half_height;
        *reach = made.radius + made.half_height;
    } else {
        const bridge_surface *surface = find_surface(link, shape);
        if (!surface) {
            return NULL;
        }
        made = surface->shape;
        *reach = surface->reach;
    }
    return arena_copy(&link->scratch, &made, 1, sizeof made);
}

// ---- Mass

// Turns the axes about the `k`th, so that the product of inertia of the other two vanishes.
static void jacobi_rotate(double m[3][3], int k, phys_quat *axes) {
    int p = (k + 1) % 3, q = (k + 2) % 3;
    double product = m[p][q];
    if (fabs(product) <= 1e-7 * (m[p][p] + m[q][q])) {
        return;
    }
    double theta = (m[p][p] - m[q][q]) / (2 * product);
    double t = (theta < 0 ? -1 : 1) / (fabs(theta) + sqrt(theta * theta + 1));
    double c = 1 / sqrt(t * t + 1), s = t * c, kp = m[k][p], kq = m[k][q];
    m[p][p] += t * product;
    m[q][q] -= t * product;
    m[p][q] = m[q][p] = 0;
    m[k][p] = m[p][k] = c * kp + s * kq;
    m[k][q] = m[q][k] = c * kq - s * kp;
    float half[3] = {0};
    half[k] = (float)s;
    phys_quat turn = frame_normalise((phys_quat){half[0], half[1], half[2], (float)(1 + c)});
    *axes = frame_normalise(frame_compose(*axes, turn));
}

static void describe_mass(const phys_mass_data *mass, phys_adapter_body *out) {
    const phys_mat3 *in = &mass->inertia;
    double m[3][3] = {
        {in->x.x, in->x.y, in->x.z}, {in->x.y, in->y.y, in->y.z}, {in->x.z, in->y.z, in->z.z}};
    out->mass = mass->mass;
    out->mass_frame = (phys_pose){mass->centre, {0, 0, 0, 1}};
    for (int i = 0; i < 3 * JACOBI_SWEEPS; i++) {
        jacobi_rotate(m, i % 3, &out->mass_frame.rotation);
    }
    out->inertia = (phys_vec3){(float)m[0][0], (float)m[1][1], (float)m[2][2]};
}

phys_vec3 bridge_centre_of_mass(const bridge *link, phys_body_id body) {
    phys_body_state state = {0};
    phys_mass_data mass = {0};
    phys_body_get_state(link->mirror, body, &state);
    phys_body_get_mass(link->mirror, body, &mass);
    return frame_add(state.position, 1, frame_rotate(state.rotation, mass.centre));
}

// ---- Bodies

// Also grows the body's reach.
static const phys_adapter_collider *describe_collider(bridge *link, phys_collider_id id,
                                                      bridge_body *owner) {
    phys_collider_def def = phys_collider_def_default();
    phys_collider_get_def(link->mirror, id, &def);
    float reach = 0;
    phys_adapter_collider made = {.id = link->collider_numbers.items[id.index],
                                  .shape = bridge_describe_shape(link, &def.shape, &reach),
                                  .pose = {def.offset, def.rotation},
                                  .trigger = def.trigger,
                                  .layer = def.layer,
                                  .mask = def.mask,
                                  .friction = def.friction,
                                  .restitution = def.restitution};
    reach += frame_length(def.offset);
    owner->reach = reach > owner->reach ? reach : owner->reach;
    return made.shape ? arena_copy(&link->scratch, &made, 1, sizeof made) : NULL;
}

bool bridge_describe_body(bridge *link, uint32_t body, phys_adapter_body *out) {
    bridge_body *known = &link->bodies.items[body];
    phys_body_def def = phys_body_def_default();
    phys_mass_data mass = {0};
    phys_body_get_def(link->mirror, known->id, &def);
    phys_body_get_mass(link->mirror, known->id, &mass);
    phys_adapter_state state = bridge_mirrored_state(link, body);
    uint32_t count = def.collider_count;
    phys_collider_id *ids = arena_array(&link->scratch, count + 1, sizeof *ids);
    const phys_adapter_collider **colliders =
        (const phys_adapter_collider **)arena_array(&link->scratch, count + 1, sizeof(void *));
    *out = (phys_adapter_body){.id = body,
                               .type = def.type,
                               .state = arena_copy(&link->scratch, &state, 1, sizeof state),
                               .colliders = colliders,
                               .collider_count = count,
                               .gravity_scale = def.gravity_scale,
                               .linear_damping = def.linear_damping,
                               .angular_damping = def.angular_damping,
                               .max_speed = def.max_speed,
                               .lock_rotation = def.lock_rotation,
                               .can_sleep = def.can_sleep};
    describe_mass(&mass, out);
    bool enough = ids && colliders && out->state;
    if (enough) {
        phys_body_colliders(link->mirror, known->id, ids, count);
    }
    for (uint32_t i = 0; enough && i < count; i++) {
        colliders[i] = describe_collider(link, ids[i], known);
        enough = colliders[i] != NULL;
    }
    return enough || bridge_out_of_memory(link);
}

// ---- Joints

// The shortest turn that takes x to a direction.
static phys_quat turn_from_x(phys_vec3 axis) {
    phys_quat half = {0, -axis.z, axis.y, frame_length(axis) + axis.x};
    if (axis.x < 0) { // The sum would cancel.
        half.w = (axis.y * axis.y + axis.z * axis.z) / (frame_length(axis) - axis.x);
    }
    return half.w > 1e-12f ? frame_normalise(half) : (phys_quat){0, 1, 0, 0};
}

static phys_pose frame_on(const bridge *link, uint32_t body, phys_vec3 anchor, phys_quat axes) {
    if (body == PHYS_ADAPTER_WORLD) {
        return (phys_pose){anchor, axes};
    }
    phys_adapter_state state = bridge_mirrored_state(link, body);
    phys_quat back = frame_inverse(state.rotation);
    return (phys_pose){frame_rotate(back, frame_add(anchor, -1, state.position)),
                       frame_normalise(frame_compose(back, axes))};
}

phys_adapter_joint bridge_describe_joint(const bridge *link, uint32_t joint) {
    phys_joint_def def = phys_joint_def_default();
    phys_joint_get_def(link->mirror, link->joints.items[joint].id, &def);
    const uint32_t *numbers = link->body_numbers.items;
    uint32_t a = numbers[def.a.index];
    uint32_t b = def.b.generation != 0 ? numbers[def.b.index] : PHYS_ADAPTER_WORLD;
    phys_vec3 anchor_b = def.type == PHYS_JOINT_DISTANCE ? def.anchor_b : def.anchor;
    phys_quat axes = turn_from_x(def.axis);
    return (phys_adapter_joint){.id = joint,
                                .type = def.type,
                                .a = a,
                                .b = b,
                                .frame_a = frame_on(link, a, def.anchor, axes),
                                .frame_b = frame_on(link, b, anchor_b, axes),
                                .length = frame_length(frame_add(def.anchor, -1, anchor_b)),
                                .limits = def.limits,
                                .motor = def.motor,
                                .spring = def.spring,
                                .cone = def.cone,
                                .collide = def.collide};
}
