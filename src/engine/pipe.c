// Writes each call to an engine's program. docs/adapters.md gives the protocol.
#include "engine/pipe_world.h"

#include "platform/system.h"
#include "scene/scene.h"
#include "util/number.h"

// How long a reply may take, unless the environment says otherwise (s).
#define DEFAULT_TIMEOUT 60

// ---- Writing JSON

static void put_key(text *out, const char *key) {
    int last = out->length > 0 ? (unsigned char)out->data[out->length - 1] : '{';
    text_add(out, last == '{' || last == '[' ? "" : ",");
    if (key) {
        text_format(out, "\"%s\":", key);
    }
}

// Each takes a null key for an item of an array.

static void put_mark(text *out, const char *key, const char *mark) {
    put_key(out, key);
    text_add(out, mark);
}

static void put_flag(text *out, const char *key, bool flag) {
    put_mark(out, key, flag ? "true" : "false");
}

static void put_word(text *out, const char *key, const char *word) {
    put_key(out, key);
    text_add_quoted(out, word);
}

static void put_count(text *out, const char *key, uint32_t count) {
    put_key(out, key);
    text_add_unsigned(out, count);
}

static void put_real(text *out, const char *key, float real) {
    put_key(out, key);
    text_add_float(out, real);
}

static void put_reals(text *out, const char *key, const float *reals, size_t count) {
    put_mark(out, key, "[");
    for (size_t i = 0; i < count; i++) {
        put_real(out, NULL, reals[i]);
    }
    text_add_char(out, ']');
}

static void put_counts(text *out, const char *key, const uint32_t *counts, size_t count) {
    put_mark(out, key, "[");
    for (size_t i = 0; i < count; i++) {
        put_count(out, NULL, counts[i]);
    }
    text_add_char(out, ']');
}

static void put_vector(text *out, const char *key, phys_vec3 v) {
    put_reals(out, key, (float[]){v.x, v.y, v.z}, 3);
}

static void put_vectors(text *out, const char *key, const phys_vec3 *vectors, size_t count) {
    put_mark(out, key, "[");
    for (size_t i = 0; i < count; i++) {
        put_vector(out, NULL, vectors[i]);
    }
    text_add_char(out, ']');
}

static void put_rotation(text *out, phys_quat q) {
    put_reals(out, "rotation", (float[]){q.x, q.y, q.z, q.w}, 4);
}

static void put_pose(text *out, const char *key, phys_pose pose) {
    put_mark(out, key, "{");
    put_vector(out, "position", pose.position);
    put_rotation(out, pose.rotation);
    text_add_char(out, '}');
}

// ---- Making a call

static text *begin(pipe_world *world, const char *call) {
    world->call = call;
    text_truncate(&world->request, 0);
    text_format(&world->request, "{\"call\":\"%s\"", call);
    return &world->request;
}

static double timeout(void) {
    const char *given = platform_variable("PHYSSIM_ENGINE_TIMEOUT");
    double seconds = 0;
    return given && number_parse(given, &seconds) && seconds > 0 ? seconds : DEFAULT_TIMEOUT;
}

static void give_up(pipe_world *world) {
    world->ended = true;
    if (world->host) {
        world->host->fail(world->host, text_string(&world->fault));
    }
}

static void finish(pipe_world *world) {
    text_add(&world->request, "}\n");
    if (world->ended) {
        return;
    }
    text_truncate(&world->fault, 0);
    text_format(&world->fault, "asked to %s, it ", world->call);
    if (world->request.failed) {
        text_add(&world->fault, "could not be told, for lack of memory");
    }
    if (world->request.failed ||
        !program_exchange(&world->child, &world->request, &world->reply, timeout(),
                          &world->fault) ||
        !pipe_read_reply(world)) {
        give_up(world);
    }
}

static void close_world(pipe_world *world) {
    program_stop(&world->child, &world->fault);
    text_free(&world->request);
    text_free(&world->reply);
    text_free(&world->fault);
    free(world->states.items);
    free(world->forces.items);
    free(world->contacts.items);
    free(world->surfaces.items);
}

// ---- Bodies

static void put_shape(pipe_world *world, const phys_adapter_shape *shape) {
    text *out = &world->request;
    put_mark(out, "shape", "{");
    put_word(out, "type", scene_shape_name(shape->type));
    if (shape->type == PHYS_SHAPE_BOX) {
        put_vector(out, "half_extents", shape->half_extents);
    } else if (shape->type < PHYS_SHAPE_HULL) {
        put_real(out, "radius", shape->radius);
        put_real(out, "half_height", shape->half_height);
    } else {
        put_count(out, "surface", shape->surface);
        while (!out->failed && world->surfaces.count <= shape->surface) {
            out->failed = !ARRAY_PUSH(world->surfaces, false);
        }
        if (!out->failed && !world->surfaces.items[shape->surface]) {
            world->surfaces.items[shape->surface] = true;
            put_vectors(out, "vertices", shape->vertices, shape->vertex_count);
            put_counts(out, "indices", shape->indices, 3 * (size_t)shape->triangle_count);
        }
    }
    text_add_char(out, '}');
}

static void put_state(pipe_world *world, uint32_t body, const phys_adapter_state *state) {
    text *out = &world->request;
    put_mark(out, "state", "{");
    put_vector(out, "position", state->position);
    put_rotation(out, state->rotation);
    put_vector(out, "velocity", state->velocity);
    put_vector(out, "angular_velocity", state->angular_velocity);
    text_add_char(out, '}');
    if (body < world->states.count) {
        world->states.items[body] = *state;
    } else {
        out->failed |= !ARRAY_PUSH(world->states, *state);
    }
}

static void put_collider(pipe_world *world, const phys_adapter_collider *collider) {
    text *out = &world->request;
    put_mark(out, NULL, "{");
    put_count(out, "id", collider->id);
    put_shape(world, collider->shape);
    put_pose(out, "pose", collider->pose);
    put_flag(out, "trigger", collider->trigger);
    put_count(out, "layer", collider->layer);
    put_count(out, "mask", collider->mask);
    put_real(out, "friction", collider->friction);
    put_real(out, "restitution", collider->restitution);
    text_add_char(out, '}');
}

static void send_body(pipe_world *world, const char *call, const phys_adapter_body *body) {
    static const char *const types[] = {"static", "kinematic", "dynamic"};
    text *out = begin(world, call);
    put_count(out, "id", body->id);
    put_word(out, "type", types[body->type]);
    put_state(world, body->id, body->state);
    put_mark(out, "colliders", "[");
    for (uint32_t i = 0; i < body->collider_count; i++) {
        put_collider(world, body->colliders[i]);
    }
    text_add_char(out, ']');
    put_real(out, "mass", body->mass);
    put_pose(out, "mass_frame", body->mass_frame);
    put_vector(out, "inertia", body->inertia);
    put_real(out, "gravity_scale", body->gravity_scale);
    put_real(out, "linear_damping", body->linear_damping);
    put_real(out, "angular_damping", body->angular_damping);
    put_real(out, "max_speed", body->max_speed);
    put_count(out, "lock_rotation", body->lock_rotation);
    put_flag(out, "can_sleep", body->can_sleep);
    finish(world);
}

static void add_body(void *world, const phys_adapter_body *body) {
    send_body(world, "add_body", body);
}

static void set_body(void *world, const phys_adapter_body *body) {
    send_body(world, "set_body", body);
}

static void remove_body(void *world, uint32_t body) {
    put_count(begin(world, "remove_body"), "body", body);
    finish(world);
}

static void get_state(void *context, uint32_t body, phys_adapter_state *state) {
    *state = ((pipe_world *)context)->states.items[body];
}

static void set_state(void *world, uint32_t body, const phys_adapter_state *state) {
    put_count(begin(world, "set_state"), "body", body);
    put_state(world, body, state);
    finish(world);
}

static void push(void *world, const phys_adapter_push *given) {
    static const char *const kinds[] = {"impulse", "force", "torque"};
    text *out = begin(world, "push");
    put_count(out, "body", given->body);
    put_word(out, "kind", kinds[given->kind]);
    put_vector(out, "value", given->value);
    put_vector(out, "point", given->point);
    put_flag(out, "at_centre", given->at_centre);
    finish(world);
}

static void walk(void *world, const phys_adapter_walk *given) {
    text *out = begin(world, "walk");
    put_count(out, "body", given->body);
    put_vector(out, "velocity", given->velocity);
    put_real(out, "step_height", given->step_height);
    put_real(out, "max_slope", given->max_slope);
    finish(world);
}

// ---- Joints

static void put_setting(text *out, const char *key, bool enabled, const char *first, float a,
                        const char *second, float b) {
    put_mark(out, key, enabled ? "{" : "null");
    if (enabled) {
        put_real(out, first, a);
        put_real(out, second, b);
        text_add_char(out, '}');
    }
}

static void send_joint(pipe_world *world, const char *call, const phys_adapter_joint *joint) {
    static const char *const types[] = {"fixed", "ball", "hinge", "slider", "distance"};
    text *out = begin(world, call);
    put_count(out, "id", joint->id);
    put_word(out, "type", types[joint->type]);
    put_count(out, "a", joint->a);
    if (joint->b == PHYS_ADAPTER_WORLD) {
        put_mark(out, "b", "null");
    } else {
        put_count(out, "b", joint->b);
    }
    put_pose(out, "frame_a", joint->frame_a);
    put_pose(out, "frame_b", joint->frame_b);
    put_real(out, "length", joint->length);
    put_setting(out, "limits", joint->limits.enabled, "min", joint->limits.min, "max",
                joint->limits.max);
    put_setting(out, "motor", joint->motor.enabled, "speed", joint->motor.speed, "max_force",
                joint->motor.max_force);
    put_setting(out, "spring", joint->spring.enabled, "hz", joint->spring.hz, "damping",
                joint->spring.damping);
    put_real(out, "cone", joint->cone);
    put_flag(out, "collide", joint->collide);
    if (joint->id == world->forces.count) {
        out->failed |= !ARRAY_PUSH(world->forces, (phys_vec3){0});
    }
    finish(world);
}

static void add_joint(void *world, const phys_adapter_joint *joint) {
    send_joint(world, "add_joint", joint);
}

static void set_joint(void *world, const phys_adapter_joint *joint) {
    send_joint(world, "set_joint", joint);
}

static void remove_joint(void *world, uint32_t joint) {
    put_count(begin(world, "remove_joint"), "joint", joint);
    finish(world);
}

static phys_vec3 get_joint_force(void *context, uint32_t joint) {
    return ((pipe_world *)context)->forces.items[joint];
}

// ---- The world

static void step(void *context) {
    pipe_world *world = context;
    world->contacts.count = 0;
    begin(world, "step");
    finish(world);
}

static void list_contacts(void *context) {
    pipe_world *world = context;
    for (size_t i = 0; i < world->contacts.count; i++) {
        world->host->contact(world->host, &world->contacts.items[i]);
    }
}

static void set_gravity(void *world, phys_vec3 gravity) {
    put_vector(begin(world, "set_gravity"), "gravity", gravity);
    finish(world);
}

static void query(void *world, const phys_adapter_query *asked) {
    static const char *const kinds[] = {"raycast", "sweep", "overlap"};
    text *out = begin(world, "query");
    put_word(out, "kind", kinds[asked->kind]);
    put_vectors(out, "origins", asked->origins, asked->count);
    put_vector(out, "direction", asked->direction);
    put_real(out, "max_distance", asked->max_distance);
    put_flag(out, "all", asked->all);
    if (asked->shape) {
        put_shape(world, asked->shape);
        put_rotation(out, asked->rotation);
    }
    put_count(out, "mask", asked->mask);
    put_flag(out, "triggers", asked->triggers);
    put_counts(out, "ignore", asked->ignore, asked->ignore_count);
    finish(world);
}

static void destroy(void *world) {
    close_world(world);
    free(world);
}

void *pipe_create(const char *program, const phys_adapter_settings *settings,
                  phys_adapter_host *host) {
    pipe_world *world = calloc(1, sizeof *world);
    if (!world) {
        return NULL;
    }
    world->host = host;
    if (!program_start(&world->child, program, &world->fault)) {
        give_up(world);
    }
    text *out = begin(world, "create");
    put_vector(out, "gravity", settings->gravity);
    put_real(out, "dt", settings->dt);
    put_count(out, "substeps", settings->substeps);
    put_flag(out, "sleep", settings->sleep);
    put_flag(out, "continuous", settings->continuous);
    put_real(out, "touch_margin", settings->touch_margin);
    put_count(out, "threads", settings->threads);
    put_count(out, "body_count", settings->body_count);
    put_count(out, "moving_count", settings->moving_count);
    put_flag(out, "spawns", settings->spawns);
    finish(world);
    return world;
}

bool pipe_greet(const char *program, phys_adapter *out, arena *strings, text *fault) {
    *out = (phys_adapter){.size = sizeof *out,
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
                          .walk = walk};
    pipe_world world = {.greeted = out, .strings = strings};
    world.ended = !program_start(&world.child, program, &world.fault);
    put_count(begin(&world, "describe"), "protocol", PIPE_PROTOCOL);
    finish(&world);
    if (world.ended) {
        text_add(fault, text_string(&world.fault));
    }
    close_world(&world);
    return !world.ended;
}
