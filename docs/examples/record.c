// Records a small game as a scene: `record FILE`, then `physsim run FILE` prints the same hash.
#include <inttypes.h>
#include <stdio.h>

#include <physsim/record.h>

static phys_body_id add_body(phys_world *world, phys_body_type type, phys_shape shape,
                             phys_vec3 position, bool trigger) {
    phys_collider_def collider = phys_collider_def_default();
    collider.shape = shape;
    collider.trigger = trigger;
    phys_body_def def = phys_body_def_default();
    def.type = type;
    def.position = position;
    def.colliders = &collider;
    def.collider_count = 1;
    phys_body_id body = {0};
    phys_body_create(world, &def, &body);
    return body;
}

// What a listener does is recorded like any other call.
static void collect(phys_world *world, const phys_event *event, void *context) {
    (void)context;
    phys_body_apply_impulse(world, event->other.body, (phys_vec3){0, 4, 0}, NULL);
    phys_body_remove(world, event->self.body, false);
}

static void play(phys_world *world, phys_recorder *recorder) {
    phys_body_id floor = add_body(world, PHYS_BODY_STATIC, phys_shape_box((phys_vec3){20, 1, 20}),
                                  (phys_vec3){0, -1, 0}, false);
    phys_body_id ball =
        add_body(world, PHYS_BODY_DYNAMIC, phys_shape_sphere(0.5f), (phys_vec3){0, 0.5f, 0}, false);
    phys_body_id coin =
        add_body(world, PHYS_BODY_STATIC, phys_shape_sphere(0.2f), (phys_vec3){3, 0.5f, 0}, true);
    phys_recorder_name_body(recorder, floor, "floor");
    phys_recorder_name_body(recorder, ball, "ball");
    phys_recorder_name_body(recorder, coin, "coin");
    phys_listener_create(world, coin, PHYS_EVENT_BIT(PHYS_EVENT_TRIGGER_ENTER), collect, NULL,
                         NULL);

    for (int frame = 0; frame < 180; frame++) {
        if (frame < 60) {
            phys_body_apply_force(world, ball, (phys_vec3){4, 0, 0}, NULL);
        }
        phys_world_step(world);
    }
}

int main(int count, char **arguments) {
    if (count != 2) {
        fprintf(stderr, "usage: record FILE\n");
        return 2;
    }
    phys_world_def def = phys_world_def_default();
    phys_world *world = NULL;
    phys_recorder *recorder = NULL;
    bool saved = phys_world_create(&def, &world) == PHYS_OK &&
                 phys_recorder_create(world, &recorder) == PHYS_OK;
    if (saved) {
        play(world, recorder);
        saved = phys_recorder_save(recorder, arguments[1]) == PHYS_OK;
    }
    if (saved) {
        printf("%016" PRIx64 "\n", phys_world_hash(world));
    } else {
        fprintf(stderr, "%s\n", phys_recorder_fault(recorder));
    }
    phys_recorder_destroy(recorder);
    phys_world_destroy(world);
    return saved ? 0 : 1;
}
