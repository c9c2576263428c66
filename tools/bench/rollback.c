// Times a step, a save and a restore of 200 bodies that tumble on a level of some size. Each frame
// is saved, stepped, restored and stepped again, with eight checkpoints in turn as in netcode.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include <physsim/physsim.h>

enum { BODIES = 200, KEPT = 8, WARM_UP = 60, FRAMES = 240, LEAST_CELLS = 2500 };

typedef enum timed { STEP, SAVE, RESTORE, TIMED } timed;

static void check(phys_status status) {
    if (status != PHYS_OK) {
        fprintf(stderr, "rollback: %s\n", phys_status_text(status));
        exit(1);
    }
}

static phys_body_id add(phys_world *world, phys_body_type type, phys_shape shape,
                        phys_vec3 position) {
    phys_collider_def collider = phys_collider_def_default();
    collider.shape = shape;
    phys_body_def def = phys_body_def_default();
    def.type = type;
    def.position = position;
    def.can_sleep = false;
    def.colliders = &collider;
    def.collider_count = 1;
    phys_body_id body = {0};
    check(phys_body_create(world, &def, &body));
    return body;
}

// Hollows 16 m across. The bodies keep to the first few, so every size of level is alike to them.
static float height_at(uint32_t x, uint32_t z) {
    return 0.15f * (fabsf((float)(x % 16) - 8) + fabsf((float)(z % 16) - 8));
}

static void add_terrain(phys_world *world, uint32_t side) {
    phys_heightfield_def def = phys_heightfield_def_default();
    def.rows = def.columns = side + 1;
    float *heights = calloc((size_t)def.rows * def.columns, sizeof *heights);
    check(heights ? PHYS_OK : PHYS_ERROR_MEMORY);
    for (uint32_t i = 0; i < def.rows * def.columns; i++) {
        heights[i] = height_at(i % def.columns, i / def.columns);
    }
    def.heights = heights;
    phys_mesh *mesh = NULL;
    check(phys_heightfield_create(&def, &mesh));
    add(world, PHYS_BODY_STATIC, phys_shape_mesh(mesh, (phys_vec3){1, 1, 1}), (phys_vec3){0});
    phys_mesh_release(mesh);
    free(heights);
}

static void add_blocks(phys_world *world, uint32_t side) {
    for (uint32_t z = 0; z < side; z++) {
        for (uint32_t x = 0; x < side; x++) {
            add(world, PHYS_BODY_STATIC, phys_shape_box((phys_vec3){0.5f, 0.5f, 0.5f}),
                (phys_vec3){(float)x, height_at(x, z) - 0.5f, (float)z});
        }
    }
}

static void add_bodies(phys_world *world) {
    const phys_shape shapes[] = {phys_shape_box((phys_vec3){0.4f, 0.4f, 0.4f}),
                                 phys_shape_sphere(0.4f), phys_shape_capsule(0.3f, 0.3f)};
    for (uint32_t i = 0; i < BODIES; i++) {
        uint32_t row = i / 15;
        add(world, PHYS_BODY_DYNAMIC, shapes[i % 3],
            (phys_vec3){5.3f + 1.6f * (float)(i % 15), 3, 5.3f + 1.6f * (float)row});
    }
}

static double now(void) {
    struct timespec time;
    timespec_get(&time, TIME_UTC);
    return (double)(time.tv_sec % 1000000) * 1e6 + (double)time.tv_nsec / 1e3;
}

static int compare(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double median(double *times) {
    qsort(times, FRAMES, sizeof *times, compare);
    return times[FRAMES / 2];
}

// With `edits`, a static body is made or removed in every step, and so put back by each restore.
static void edit_level(phys_world *world, phys_body_id *coin, bool edits) {
    if (edits && phys_body_remove(world, *coin, false) != PHYS_OK) {
        *coin = add(world, PHYS_BODY_STATIC, phys_shape_sphere(0.2f), (phys_vec3){20, 9, 20});
    }
}

static void measure(phys_world *world, bool edits, double times[TIMED][FRAMES]) {
    phys_checkpoint *checkpoints[KEPT];
    for (int i = 0; i < KEPT; i++) {
        check(phys_checkpoint_create(world, &checkpoints[i]));
    }
    phys_body_id coin = {0};
    for (int frame = 0; frame < FRAMES; frame++) {
        double start = now();
        check(phys_checkpoint_save(world, checkpoints[frame % KEPT]));
        times[SAVE][frame] = now() - start;
        phys_body_id saved_coin = coin;
        edit_level(world, &coin, edits);
        start = now();
        check(phys_world_step(world));
        times[STEP][frame] = now() - start;
        uint64_t hash = frame == FRAMES - 1 ? phys_world_hash(world) : 0;
        start = now();
        check(phys_checkpoint_restore(world, checkpoints[frame % KEPT]));
        times[RESTORE][frame] = now() - start;
        coin = saved_coin;
        edit_level(world, &coin, edits);
        check(phys_world_step(world));
        check(frame < FRAMES - 1 || hash == phys_world_hash(world) ? PHYS_OK : PHYS_ERROR_DIVERGED);
    }
    for (int i = 0; i < KEPT; i++) {
        phys_checkpoint_destroy(checkpoints[i]);
    }
}

int main(int count, char **arguments) {
    bool mesh = count > 1 && strcmp(arguments[1], "triangles") == 0;
    bool blocks = count > 1 && strcmp(arguments[1], "colliders") == 0;
    bool edits = count == 4 && strcmp(arguments[3], "edits") == 0;
    char *end = NULL;
    double cells = count == 3 || edits ? strtod(arguments[2], &end) / (mesh ? 2 : 1) : 0;
    if (!(mesh || blocks) || !(cells >= LEAST_CELLS && cells <= 1e7) || *end != '\0') {
        fprintf(stderr, "usage: rollback triangles|colliders COUNT [edits]\n"
                        "COUNT is from 5000 to 10000000.\n");
        return 2;
    }
    phys_world_def def = phys_world_def_default();
    phys_world *world = NULL;
    check(phys_world_create(&def, &world));
    (mesh ? add_terrain : add_blocks)(world, (uint32_t)ceil(sqrt(cells)));
    add_bodies(world);
    for (int frame = 0; frame < WARM_UP; frame++) {
        check(phys_world_step(world));
    }
    static double times[TIMED][FRAMES];
    measure(world, edits, times);
    double step = median(times[STEP]), save = median(times[SAVE]), restore = median(times[RESTORE]);
    printf("step %.1f us, save %.1f us, restore %.1f us: both together are %.2f of a step\n", step,
           save, restore, (save + restore) / step);
    phys_world_destroy(world);
    return 0;
}
