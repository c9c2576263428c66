/// @file
/// The interface through which the physsim command drives a physics engine.
///
/// An adapter is a shared object that defines `physsim_adapter`. It needs only the headers, and
/// links to nothing of physsim's. Units are SI and radians. Bodies, colliders and joints are each
/// numbered from 0 in the order of their creation, and no number is used twice. What a call is
/// given lasts only for that call, unless it says otherwise.
///
/// docs/adapters.md has a walk-through. Later releases add members only at the end of a struct
/// that is passed by pointer.
#ifndef PHYSSIM_ADAPTER_H
#define PHYSSIM_ADAPTER_H

#include "physsim/body.h"
#include "physsim/joint.h"

PHYS_BEGIN_DECLS

/// Stands for the world, as a joint's second body.
#define PHYS_ADAPTER_WORLD UINT32_MAX

/// What a scene asks of its world. An engine follows as much of it as it can.
typedef struct phys_adapter_settings {
    phys_vec3 gravity;
    float dt;              ///< The length of a step.
    uint32_t substeps;     ///< How finely the scene wants a step to be solved; 4 is usual.
    bool sleep;            ///< Whether bodies at rest may stop being simulated.
    bool continuous;       ///< Whether fast bodies are to be kept from passing through.
    float touch_margin;    ///< How far a touching pair may part and still touch.
    uint32_t threads;      ///< The most that it may use, the caller's included.
    uint32_t body_count;   ///< How many bodies the scene begins with.
    uint32_t moving_count; ///< How many colliders are on those of them that are not static.
    bool spawns;           ///< Whether more bodies may be added later.
} phys_adapter_settings;

/// A shape in its own frame. Round shapes have their axis along y.
typedef struct phys_adapter_shape {
    phys_shape_type type;   ///< A heightfield comes as a mesh.
    float radius;           ///< Of a sphere, capsule or cylinder.
    float half_height;      ///< Of the straight part of a capsule or cylinder.
    phys_vec3 half_extents; ///< Of a box.
    /// The surface of a hull or mesh, already scaled. The arrays last as long as the world does.
    const phys_vec3 *vertices;
    const uint32_t *indices; ///< Three a triangle; a hull's are anticlockwise from outside.
    uint32_t vertex_count, triangle_count;
    uint32_t surface; ///< The same number for the same surface, so that it is built once.
} phys_adapter_shape;

/// A shape on a body.
typedef struct phys_adapter_collider {
    uint32_t id;
    const phys_adapter_shape *shape;
    phys_pose pose;       ///< In the body's frame.
    bool trigger;         ///< It reports overlap, and never pushes.
    uint32_t layer, mask; ///< Two colliders meet if each one's layer is in the other's mask.
    float friction;       ///< A pair uses the geometric mean.
    float restitution;    ///< A pair uses the larger.
} phys_adapter_collider;

/// Where a body is and how it moves.
typedef struct phys_adapter_state {
    phys_vec3 position; ///< Of the body's origin.
    phys_quat rotation;
    phys_vec3 velocity;         ///< Of the centre of mass.
    phys_vec3 angular_velocity; ///< About world axes.
    bool asleep;
} phys_adapter_state;

/// All about a body. Its mass is worked out already, and is given whatever its type.
typedef struct phys_adapter_body {
    uint32_t id;
    phys_body_type type;
    const phys_adapter_state *state;
    const phys_adapter_collider *const *colliders; ///< Just one, unplaced, without "compounds".
    uint32_t collider_count;
    float mass;
    phys_pose mass_frame; ///< The centre of mass and the principal axes, in the body's frame.
    phys_vec3 inertia;    ///< The principal moments.
    float gravity_scale;
    float linear_damping, angular_damping; ///< dv/dt = -damping * v
    float max_speed;
    uint32_t lock_rotation; ///< PHYS_AXIS_* bits: world axes that it never turns about.
    bool can_sleep;
} phys_adapter_body;

/// All about a joint. Angles and travel are those of `a` relative to `b`, and zero at creation.
typedef struct phys_adapter_joint {
    uint32_t id;
    phys_joint_type type;
    uint32_t a, b; ///< Bodies. `b` may be PHYS_ADAPTER_WORLD.
    /// In each body's frame, with x along the axis. They coincide at creation, but for the two
    /// ends of a distance joint.
    phys_pose frame_a, frame_b;
    float length; ///< Of a distance joint, at creation.
    phys_joint_limits limits;
    phys_joint_motor motor;
    phys_joint_spring spring;
    float cone;   ///< How far a ball joint's axis may swing; negative for no limit.
    bool collide; ///< Whether the two bodies' solid colliders still meet.
} phys_adapter_joint;

/// How a push acts.
typedef enum phys_adapter_push_kind {
    PHYS_ADAPTER_IMPULSE, ///< At once.
    PHYS_ADAPTER_FORCE,   ///< Throughout the next step.
    PHYS_ADAPTER_TORQUE,  ///< Likewise.
} phys_adapter_push_kind;

/// A push on a dynamic body.
typedef struct phys_adapter_push {
    uint32_t body;
    phys_adapter_push_kind kind;
    phys_vec3 value;
    phys_vec3 point; ///< In world space. A torque has none.
    bool at_centre;  ///< Whether that is the centre of mass.
} phys_adapter_push;

/// One step's worth of collide-and-slide for a kinematic body.
typedef struct phys_adapter_walk {
    uint32_t body;
    phys_vec3 velocity;
    float step_height, max_slope;
} phys_adapter_walk;

/// What a query asks.
typedef enum phys_adapter_query_kind {
    PHYS_ADAPTER_RAYCAST,
    PHYS_ADAPTER_SWEEP,
    PHYS_ADAPTER_OVERLAP,
} phys_adapter_query_kind;

/// The same question from each of several origins.
typedef struct phys_adapter_query {
    phys_adapter_query_kind kind;
    const phys_vec3 *origins;
    uint32_t count;
    phys_vec3 direction;             ///< Of unit length; unused by an overlap.
    float max_distance;              ///< Always finite.
    bool all;                        ///< Whether every hit is wanted, and not just the nearest.
    const phys_adapter_shape *shape; ///< Convex; null for a ray.
    phys_quat rotation;              ///< Of the shape.
    uint32_t mask;                   ///< These three are what phys_adapter_sees() reads.
    bool triggers;
    const uint32_t *ignore;
    uint32_t ignore_count;
} phys_adapter_query;

/// Whether a query may hit a collider, given its body, its layer and whether it is a trigger.
static inline bool phys_adapter_sees(const phys_adapter_query *query, uint32_t body, uint32_t layer,
                                     bool trigger) {
    for (uint32_t i = 0; i < query->ignore_count; i++) {
        if (query->ignore[i] == body) {
            return false;
        }
    }
    return (layer & query->mask) != 0 && (query->triggers || !trigger);
}

/// A collider that a query met.
typedef struct phys_adapter_hit {
    uint32_t index; ///< Of the origin.
    uint32_t collider;
    phys_vec3 point;  ///< On the collider.
    phys_vec3 normal; ///< From the collider toward the query.
    float distance;   ///< Along a ray or sweep; the penetration of an overlap.
} phys_adapter_hit;

/// A place where two colliders touch. Either may be a trigger.
typedef struct phys_adapter_contact {
    uint32_t a, b;
    phys_vec3 point;   ///< On `a`.
    phys_vec3 normal;  ///< From `a` to `b`.
    float penetration; ///< Negative for a gap.
    float impulse;     ///< Along the normal, over the step; needs "impulses".
} phys_adapter_contact;

/// How an adapter answers. It lasts as long as the world does. Call it only from within a call to
/// the adapter, on that call's thread. Each function takes the host itself, and copies the rest.
typedef struct phys_adapter_host {
    /// From `list_contacts`. A pair may come any number of times: its impulses are added, and the
    /// deepest point stands for it.
    void (*contact)(struct phys_adapter_host *host, const phys_adapter_contact *contact);
    /// From `query`, in any order. Hits are sorted, and repeats and unwanted later ones dropped.
    void (*hit)(struct phys_adapter_host *host, const phys_adapter_hit *hit);
    /// Skips the scene, for want of something finer than a feature: "limits that exclude zero".
    /// After this or `fail`, only `destroy` is called.
    void (*lacks)(struct phys_adapter_host *host, const char *what);
    /// Fails the scene.
    void (*fail)(struct phys_adapter_host *host, const char *why);
} phys_adapter_host;

/// An engine. Only the members up to `get_state` are required: the comment on each later one names
/// the features that need it. Several worlds may exist at once, all on one thread.
typedef struct phys_adapter {
    uint32_t size;        ///< sizeof(phys_adapter)
    const char *name;     ///< Lower-case letters, digits, "-" and "_". It names its goldens.
    const char *about;    ///< Its version and settings, for the scorecard. May be null.
    const char *features; ///< Words with spaces between them: see docs/adapters.md. May be null.

    /// Returns the `world` that the other calls are given; null if it cannot be made.
    void *(*create)(const phys_adapter_settings *settings, phys_adapter_host *host);
    void (*destroy)(void *world);
    void (*add_body)(void *world, const phys_adapter_body *body);
    void (*step)(void *world);
    /// Called for a body that is not static. `state` holds its last one.
    void (*get_state)(void *world, uint32_t body, phys_adapter_state *state);

    /// "contacts": reports the pairs that touched in the last step, from which enters, stays and
    /// exits follow. A pair that sleeps, with no body in it awake, touches on even if left out.
    void (*list_contacts)(void *world);
    /// "rays", "sweeps" and "overlaps".
    void (*query)(void *world, const phys_adapter_query *query);
    /// "pushes".
    void (*push)(void *world, const phys_adapter_push *push);
    /// "set_state": places a body, crossing nothing on the way, and sets its velocities.
    void (*set_state)(void *world, uint32_t body, const phys_adapter_state *state);
    /// "set_body": anything else about it has changed, such as its type, mass or colliders.
    void (*set_body)(void *world, const phys_adapter_body *body);
    /// "remove_body". Its joints have been removed already.
    void (*remove_body)(void *world, uint32_t body);
    /// "set_gravity".
    void (*set_gravity)(void *world, phys_vec3 gravity);
    /// Each of "fixed_joints", "ball_joints", "hinges", "sliders" and "distance_joints" needs both.
    void (*add_joint)(void *world, const phys_adapter_joint *joint);
    void (*remove_joint)(void *world, uint32_t joint);
    /// "set_joint": its limits, motor or spring have changed.
    void (*set_joint)(void *world, const phys_adapter_joint *joint);
    /// "joint_forces": the last step's mean force on `a`. physsim breaks joints by it.
    phys_vec3 (*get_joint_force)(void *world, uint32_t joint);
    /// "walk": moves the body at once.
    void (*walk)(void *world, const phys_adapter_walk *walk);
} phys_adapter;

/// What an adapter defines. Loading it must start no threads, since physsim then forks.
#ifdef _WIN32
__declspec(dllexport) extern const phys_adapter physsim_adapter;
#else
PHYS_API extern const phys_adapter physsim_adapter;
#endif

PHYS_END_DECLS

#endif
