#include "engine/library.h"

#include "engine/frames.h"
#include "physsim/physsim.h"
#include "util/array.h"

typedef struct surface {
    phys_hull *hull;
    phys_mesh *mesh;
} surface;

// Handles are kept by physsim's numbers, which in turn are the user values.
typedef struct library_world {
    phys_adapter_host *host;
    phys_world *world;
    ARRAY(phys_body_id) bodies;
    ARRAY(phys_collider_id) colliders;
    ARRAY(phys_joint_id) joints;
    ARRAY(surface) surfaces;
    ARRAY(phys_event) pairs;
    ARRAY(phys_hit) hits;
    ARRAY(phys_body_id) ignored;
} library_world;

static bool check(library_world *self, phys_status status) {
    if (status != PHYS_OK) {
        self->host->fail(self->host, phys_status_text(status));
    }
    return status == PHYS_OK;
}

static bool check_memory(library_world *self, bool enough) {
    check(self, enough ? PHYS_OK : PHYS_ERROR_MEMORY);
    return enough;
}

// ---- The world

static void destroy(void *context) {
    library_world *self = context;
    phys_world_destroy(self->world);
    for (size_t i = 0; i < self->surfaces.count; i++) {
        phys_hull_release(self->surfaces.items[i].hull);
        phys_mesh_release(self->surfaces.items[i].mesh);
    }
    void *arrays[] = {self->bodies.items,   self->colliders.items, self->joints.items,
                      self->surfaces.items, self->pairs.items,     self->hits.items,
                      self->ignored.items};
    for (size_t i = 0; i < COUNT_OF(arrays); i++) {
        free(arrays[i]);
    }
    free(self);
}

static void *create(const phys_adapter_settings *settings, phys_adapter_host *host) {
    phys_world_def def = phys_world_def_default();
    def.gravity = settings->gravity;
    def.hz =
        1 / rintf(1 / settings->dt) == settings->dt ? rintf(1 / settings->dt) : 1 / settings->dt;
    def.substeps = settings->substeps;
    def.sleep = settings->sleep;
    def.continuous = settings->continuous;
    def.touch_margin = settings->touch_margin;
    def.threads = settings->threads;
    library_world *self = calloc(1, sizeof *self);
    if (self) {
        self->host = host;
        check(self, phys_world_create(&def, &self->world));
    }
    return self;
}

static void step(void *context) {
    library_world *self = context;
    check(self, phys_world_step(self->world));
}

static void set_gravity(void *context, phys_vec3 gravity) {
    library_world *self = context;
    check(self, phys_world_set_gravity(self->world, gravity));
}

static void report_pair(library_world *self, const phys_event *pair) {
    self->host->contact(self->host,
                        &(phys_adapter_contact){(uint32_t)pair->self.collider_user,
                                                (uint32_t)pair->other.collider_user, pair->point,
                                                pair->normal, pair->penetration, pair->impulse});
}

static void list_contacts(void *context) {
    library_world *self = context;
    size_t count = phys_world_get_stats(self->world).touching;
    if (check_memory(self, ARRAY_RESERVE(self->pairs, count)) && count > 0 &&
        check(self, phys_world_touching(self->world, self->pairs.items, count, &count))) {
        for (size_t i = 0; i < count; i++) {
            report_pair(self, &self->pairs.items[i]);
        }
    }
    // An enter knows the depth that the step kept the pair from reaching.
    const phys_event *events = phys_world_events(self->world, &count);
    for (size_t i = 0; i < count; i++) {
        phys_event enter = events[i];
        enter.impulse = 0;
        if (enter.kind == PHYS_EVENT_COLLISION_ENTER) {
            report_pair(self, &enter);
        }
    }
}

// ---- Shapes

static bool build_surface(library_world *self, const phys_adapter_shape *shape, surface *out) {
    if (shape->type == PHYS_SHAPE_HULL) {
        phys_hull_def def = phys_hull_def_default();
        def.points = shape->vertices;
        def.point_count = shape->vertex_count;
        return check(self, phys_hull_create(&def, &out->hull));
    }
    phys_mesh_def def = phys_mesh_def_default();
    def.vertices = shape->vertices;
    def.vertex_count = shape->vertex_count;
    def.indices = shape->indices;
    def.triangle_count = shape->triangle_count;
    return check(self, phys_mesh_create(&def, &out->mesh));
}

static bool make_shape(library_world *self, const phys_adapter_shape *shape, phys_shape *out) {
    if (shape->type < PHYS_SHAPE_HULL) {
        *out = shape->type == PHYS_SHAPE_BOX
                   ? phys_shape_box(shape->half_extents)
                   : (phys_shape){shape->type, .round = {.radius = shape->radius,
                                                         .half_height = shape->half_height}};
        return true;
    }
    while (self->surfaces.count <= shape->surface) {
        if (!check_memory(self, ARRAY_PUSH(self->surfaces, (surface){0}))) {
            return false;
        }
    }
    surface *built = &self->surfaces.items[shape->surface];
    if (!built->hull && !built->mesh && !build_surface(self, shape, built)) {
        return false;
    }
    *out = built->hull ? phys_shape_hull(built->hull)
                       : phys_shape_mesh(built->mesh, (phys_vec3){1, 1, 1});
    return true;
}

// ---- Bodies

static bool add_collider(library_world *self, phys_body_id body,
                         const phys_adapter_collider *collider) {
    phys_collider_def def = phys_collider_def_default();
    def.offset = collider->pose.position;
    def.rotation = collider->pose.rotation;
    def.trigger = collider->trigger;
    def.layer = collider->layer;
    def.mask = collider->mask;
    def.friction = collider->friction;
    def.restitution = collider->restitution;
    def.user = collider->id;
    phys_collider_id id;
    return make_shape(self, collider->shape, &def.shape) &&
           check(self, phys_collider_create(self->world, body, &def, &id)) &&
           check_memory(self, ARRAY_PUSH(self->colliders, id));
}

static void set_state(void *context, uint32_t body, const phys_adapter_state *state) {
    library_world *self = context;
    phys_body_id id = self->bodies.items[body];
    phys_pose pose = {state->position, state->rotation};
    phys_body_state now = {0};
    phys_body_get_state(self->world, id, &now);
    if (memcmp(&pose, &(phys_pose){now.position, now.rotation}, sizeof pose) != 0) {
        check(self, phys_body_set_pose(self->world, id, pose));
    }
    check(self, phys_body_set_velocity(self->world, id, state->velocity, state->angular_velocity));
}

static void add_body(void *context, const phys_adapter_body *body) {
    library_world *self = context;
    phys_body_def def = phys_body_def_default();
    def.type = body->type;
    def.position = body->state->position;
    def.rotation = body->state->rotation;
    def.mass = body->mass;
    def.gravity_scale = body->gravity_scale;
    def.linear_damping = body->linear_damping;
    def.angular_damping = body->angular_damping;
    def.max_speed = body->max_speed;
    def.lock_rotation = body->lock_rotation;
    def.can_sleep = body->can_sleep;
    phys_body_id id;
    bool made = check(self, phys_body_create(self->world, &def, &id)) &&
                check_memory(self, ARRAY_PUSH(self->bodies, id));
    for (uint32_t i = 0; made && i < body->collider_count; i++) {
        made = add_collider(self, id, body->colliders[i]);
    }
    if (made) {
        set_state(self, body->id, body->state);
    }
}

static void set_collider(library_world *self, const phys_adapter_collider *collider) {
    phys_world *world = self->world;
    phys_collider_id id = self->colliders.items[collider->id];
    check(self, phys_collider_set_filter(world, id, collider->layer, collider->mask));
    check(self, phys_collider_set_trigger(world, id, collider->trigger));
    check(self, phys_collider_set_material(world, id, collider->friction, collider->restitution));
}

// Both lists are in the order of age, so one pass finds what is gone.
static void drop_colliders(library_world *self, const phys_adapter_body *body) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < self->colliders.count; i++) {
        phys_body_id owner = phys_collider_body(self->world, self->colliders.items[i]);
        if (kept < body->collider_count && body->colliders[kept]->id == i) {
            kept++;
        } else if (memcmp(&owner, &self->bodies.items[body->id], sizeof owner) == 0) {
            check(self, phys_collider_remove(self->world, self->colliders.items[i], false));
        }
    }
}

static void set_body(void *context, const phys_adapter_body *body) {
    library_world *self = context;
    phys_body_id id = self->bodies.items[body->id];
    drop_colliders(self, body);
    for (uint32_t i = 0; i < body->collider_count; i++) {
        if (body->colliders[i]->id < self->colliders.count) {
            set_collider(self, body->colliders[i]);
        } else {
            add_collider(self, id, body->colliders[i]);
        }
    }
    check(self, phys_body_set_type(self->world, id, body->type));
    check(self, phys_body_set_mass(self->world, id, body->mass));
    check(self, phys_body_set_gravity_scale(self->world, id, body->gravity_scale));
    check(self,
          phys_body_set_damping(self->world, id, body->linear_damping, body->angular_damping));
}

static void remove_body(void *context, uint32_t body) {
    library_world *self = context;
    check(self, phys_body_remove(self->world, self->bodies.items[body], false));
}

static void get_state(void *context, uint32_t body, phys_adapter_state *state) {
    library_world *self = context;
    phys_body_state now = {0};
    phys_body_get_state(self->world, self->bodies.items[body], &now);
    *state = (phys_adapter_state){now.position, now.rotation, now.velocity, now.angular_velocity,
                                  now.asleep};
}

static void push(void *context, const phys_adapter_push *given) {
    library_world *self = context;
    phys_body_id id = self->bodies.items[given->body];
    const phys_vec3 *point = given->at_centre ? NULL : &given->point;
    check(self, given->kind == PHYS_ADAPTER_IMPULSE
                    ? phys_body_apply_impulse(self->world, id, given->value, point)
                : given->kind == PHYS_ADAPTER_FORCE
                    ? phys_body_apply_force(self->world, id, given->value, point)
                    : phys_body_apply_torque(self->world, id, given->value));
}

static void walk(void *context, const phys_adapter_walk *given) {
    library_world *self = context;
    phys_slide_def def = phys_slide_def_default();
    def.velocity = given->velocity;
    def.step_height = given->step_height;
    def.max_slope = given->max_slope;
    check(self, phys_body_slide(self->world, self->bodies.items[given->body], &def, NULL));
}

// ---- Joints

static phys_pose frame_in_world(library_world *self, uint32_t body, phys_pose frame) {
    phys_adapter_state at = {.rotation.w = 1};
    if (body != PHYS_ADAPTER_WORLD) {
        get_state(self, body, &at);
    }
    return (phys_pose){frame_add(at.position, 1, frame_rotate(at.rotation, frame.position)),
                       frame_compose(at.rotation, frame.rotation)};
}

static void add_joint(void *context, const phys_adapter_joint *joint) {
    library_world *self = context;
    phys_pose on_a = frame_in_world(self, joint->a, joint->frame_a);
    phys_joint_def def = phys_joint_def_default();
    def.type = joint->type;
    def.a = self->bodies.items[joint->a];
    def.b = joint->b == PHYS_ADAPTER_WORLD ? def.b : self->bodies.items[joint->b];
    def.anchor = on_a.position;
    def.anchor_b = frame_in_world(self, joint->b, joint->frame_b).position;
    def.axis = frame_rotate(on_a.rotation, (phys_vec3){1, 0, 0});
    def.limits = joint->limits;
    def.motor = joint->motor;
    def.spring = joint->spring;
    def.cone = joint->cone;
    def.collide = joint->collide;
    phys_joint_id id;
    if (check(self, phys_joint_create(self->world, &def, &id))) {
        check_memory(self, ARRAY_PUSH(self->joints, id));
    }
}

static void set_joint(void *context, const phys_adapter_joint *joint) {
    library_world *self = context;
    phys_joint_id id = self->joints.items[joint->id];
    check(self, phys_joint_set_limits(self->world, id, joint->limits));
    check(self, phys_joint_set_motor(self->world, id, joint->motor));
    check(self, phys_joint_set_spring(self->world, id, joint->spring));
}

static void remove_joint(void *context, uint32_t joint) {
    library_world *self = context;
    check(self, phys_joint_remove(self->world, self->joints.items[joint]));
}

static phys_vec3 get_joint_force(void *context, uint32_t joint) {
    library_world *self = context;
    phys_joint_state state = {0};
    phys_joint_get_state(self->world, self->joints.items[joint], &state);
    return state.force;
}

// ---- Queries

static phys_status ask(library_world *self, const phys_adapter_query *asked, phys_vec3 origin,
                       const phys_shape *shape, const phys_filter_def *filter, phys_hits *hits) {
    phys_ray ray = {origin, asked->direction, asked->max_distance};
    if (asked->kind == PHYS_ADAPTER_SWEEP) {
        return phys_world_sweep(self->world, shape, asked->rotation, ray, filter, hits);
    }
    if (asked->kind == PHYS_ADAPTER_OVERLAP) {
        return phys_world_overlap(self->world, shape, (phys_pose){origin, asked->rotation}, filter,
                                  hits);
    }
    return (asked->all ? phys_world_raycast_all : phys_world_raycast)(self->world, ray, filter,
                                                                      hits);
}

static void query(void *context, const phys_adapter_query *asked) {
    library_world *self = context;
    phys_shape shape = {0};
    if ((asked->shape && !make_shape(self, asked->shape, &shape)) ||
        !check_memory(self, ARRAY_RESERVE(self->ignored, asked->ignore_count) &&
                                ARRAY_RESERVE(self->hits, self->colliders.count))) {
        return;
    }
    for (uint32_t i = 0; i < asked->ignore_count; i++) {
        self->ignored.items[i] = self->bodies.items[asked->ignore[i]];
    }
    phys_filter_def filter = {.mask = asked->mask,
                              .triggers = asked->triggers,
                              .ignore = self->ignored.items,
                              .ignore_count = asked->ignore_count};
    for (uint32_t i = 0; i < asked->count; i++) {
        phys_hits hits = {self->hits.items, (uint32_t)self->colliders.count, 0};
        if (!check(self, ask(self, asked, asked->origins[i], &shape, &filter, &hits))) {
            return;
        }
        for (uint32_t k = 0; k < hits.count; k++) {
            const phys_hit *hit = &hits.items[k];
            self->host->hit(self->host,
                            &(phys_adapter_hit){i, (uint32_t)hit->collider_user, hit->point,
                                                hit->normal, hit->distance + hit->penetration});
        }
    }
}

const phys_adapter library_adapter = {
    .size = sizeof(phys_adapter),
    .name = "physsim-adapter",
    .about = "physsim " PHYS_VERSION ", through the interface for adapters.",
    .features = "capsules cylinders hulls meshes dynamic_meshes compounds kinematic triggers "
                "filters gravity_scale damping max_speed locks sleep continuous contacts impulses "
                "rays sweeps overlaps pushes set_state set_body remove_body set_gravity "
                "fixed_joints ball_joints hinges sliders distance_joints limits motors springs "
                "set_joint joint_forces walk",
    .create = create,
    .destroy = destroy,
    .add_body = add_body,
    .step = step,
    .get_state = get_state,
    .list_contacts = list_contacts,
    .query = query,
    .push = push,
    .set_state = set_state,
    .set_body = set_body,
    .remove_body = remove_body,
    .set_gravity = set_gravity,
    .add_joint = add_joint,
    .remove_joint = remove_joint,
    .set_joint = set_joint,
    .get_joint_force = get_joint_force,
    .walk = walk,
};
