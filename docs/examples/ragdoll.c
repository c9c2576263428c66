// A powered ragdoll follows an animation under gravity, takes a blow and recovers, and goes limp.
// Its hips are kinematic, as when an animation leads a character.
#include <physsim/physsim.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define PI 3.14159265f

typedef struct bone {
    int parent;      // -1 for the hips.
    phys_vec3 joint; // Where it hangs from its parent.
    float length;    // Up from there, or down if negative.
    float mass;
    float swing; // How far the animation turns it, about x, from its parent (rad).
} bone;

enum { BONES = 10, HAND = 3 };

static const bone bones[BONES] = {
    {-1, {0, 1.05f, 0}, 0.45f, 25, 0.15f},     {0, {0, 1.55f, 0}, 0.22f, 5, -0.2f},
    {0, {0.25f, 1.45f, 0}, -0.3f, 2, 0.9f},    {2, {0.25f, 1.15f, 0}, -0.3f, 1.5f, 0.5f},
    {0, {-0.25f, 1.45f, 0}, -0.3f, 2, -0.9f},  {4, {-0.25f, 1.15f, 0}, -0.3f, 1.5f, -0.5f},
    {-1, {0.12f, 0.95f, 0}, -0.42f, 8, -0.5f}, {6, {0.12f, 0.53f, 0}, -0.42f, 4, 0.4f},
    {-1, {-0.12f, 0.95f, 0}, -0.42f, 8, 0.5f}, {8, {-0.12f, 0.53f, 0}, -0.42f, 4, -0.4f}};

typedef struct ragdoll {
    phys_world *world;
    phys_body_id hips, bodies[BONES];
    phys_joint_id joints[BONES];
    int frame;
} ragdoll;

static void check(bool holds, const char *what) {
    if (!holds) {
        fprintf(stderr, "failed: %s\n", what);
        exit(1);
    }
}

static phys_body_id add_body(phys_world *world, phys_body_type type, phys_vec3 position,
                             float length, float mass) {
    phys_collider_def collider = phys_collider_def_default();
    collider.shape = phys_shape_capsule(0.06f, fabsf(length) / 2 - 0.05f);
    collider.group = 1; // Its parts pass through each other.
    phys_body_def def = phys_body_def_default();
    def.type = type;
    def.position = (phys_vec3){position.x, position.y + length / 2, position.z};
    def.mass = mass;
    def.colliders = &collider;
    def.collider_count = 1;
    phys_body_id body = {0};
    check(phys_body_create(world, &def, &body) == PHYS_OK, "making a body");
    return body;
}

static void build(ragdoll *doll) {
    doll->hips = add_body(doll->world, PHYS_BODY_KINEMATIC, (phys_vec3){0, 0.9f, 0}, 0.2f, 1);
    for (int i = 0; i < BONES; i++) {
        const bone *part = &bones[i];
        doll->bodies[i] =
            add_body(doll->world, PHYS_BODY_DYNAMIC, part->joint, part->length, part->mass);
        phys_joint_def def = phys_joint_def_default();
        def.type = PHYS_JOINT_BALL;
        def.a = doll->bodies[i];
        def.b = part->parent < 0 ? doll->hips : doll->bodies[part->parent];
        def.anchor = part->joint;
        def.cone = 1.5f;
        check(phys_joint_create(doll->world, &def, &doll->joints[i]) == PHYS_OK, "making a joint");
    }
}

// The animation: a stride every two seconds.
static float angle_of(int index, int frame) {
    return bones[index].swing * sinf(PI * (float)frame / 60);
}

// Steps with muscles of this strength (N m), and gives how far the worst bone is from its pose.
static float animate(ragdoll *doll, float strength) {
    doll->frame++;
    for (int i = 0; i < BONES; i++) {
        float half = angle_of(i, doll->frame) / 2;
        phys_joint_drive drive = phys_joint_drive_default();
        drive.rotation = (phys_quat){sinf(half), 0, 0, cosf(half)};
        drive.stiffness = 1e5f;
        drive.damping = 100;
        drive.max_force = strength;
        check(phys_joint_set_drive(doll->world, doll->joints[i], drive) == PHYS_OK, "a drive");
    }
    check(phys_world_step(doll->world) == PHYS_OK, "stepping");

    float worst = 0;
    for (int i = 0; i < BONES; i++) {
        float half = 0;
        for (int up = i; up >= 0; up = bones[up].parent) {
            half += angle_of(up, doll->frame) / 2;
        }
        phys_body_state state = {0};
        phys_body_get_state(doll->world, doll->bodies[i], &state);
        float cosine = fabsf(state.rotation.x * sinf(half) + state.rotation.w * cosf(half));
        worst = fmaxf(worst, 2 * acosf(fminf(cosine, 1)) * 180 / PI);
    }
    return worst;
}

static float play(ragdoll *doll, const char *what, int frames, float strength) {
    float worst = 0;
    while (frames-- > 0) {
        worst = fmaxf(worst, animate(doll, strength));
    }
    printf("%s: at most %.2f degrees from the pose\n", what, (double)worst);
    return worst;
}

int main(void) {
    phys_world_def settings = phys_world_def_default();
    ragdoll doll = {0};
    check(phys_world_create(&settings, &doll.world) == PHYS_OK, "making the world");
    build(&doll);
    play(&doll, "starting", 30, 2000);
    check(play(&doll, "walking", 240, 2000) < 1, "following the animation");

    phys_body_apply_impulse(doll.world, doll.bodies[HAND], (phys_vec3){30, 0, 0}, NULL);
    check(play(&doll, "struck", 15, 100) > 5, "giving way to a blow");
    play(&doll, "recovering", 30, 2000);
    check(play(&doll, "walking on", 120, 2000) < 1, "recovering");
    check(play(&doll, "limp", 120, 0) > 45, "going limp");
    phys_world_destroy(doll.world);
    return 0;
}
