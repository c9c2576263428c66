// Whatever restores, once its checksum is made right, must be a world that can be used and saved.
#include "snapshot/stream.h"
#include "support/busy_world.h"

#include <stdlib.h>

enum { STEPS = 3, MOST_BODIES = 16 };

static void check_round_trip(const phys_world *world) {
    size_t size = 0;
    phys_world_save(world, NULL, 0, &size);
    void *bytes = malloc(size);
    phys_world *twin = NULL;
    if (phys_world_save(world, bytes, size, &size) != PHYS_OK ||
        phys_world_restore(NULL, bytes, size, &twin) != PHYS_OK ||
        phys_world_get_stats(twin).contacts != phys_world_get_stats(world).contacts) {
        abort();
    }
    phys_world_destroy(twin);
    free(bytes);
}

static void use(phys_world *world) {
    phys_body_id bodies[MOST_BODIES] = {{0}};
    phys_world_bodies(world, bodies, MOST_BODIES);
    for (int step = 0; step < STEPS; step++) {
        phys_world_step(world);
        for (int i = 0; step == 0 && i < MOST_BODIES; i++) {
            busy_slide(world, bodies[i], (phys_vec3){3, -1, 0});
        }
        phys_world_list_stays(world, true);
    }
    for (int i = 0; i < MOST_BODIES; i++) {
        phys_body_remove(world, bodies[i], true);
    }
    phys_world_step(world);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (size < PHYS_CHECKSUM_SIZE) {
        return 0;
    }
    uint8_t *bytes = malloc(size);
    memcpy(bytes, data, size);
    phys_snapshot_seal(bytes, size);
    phys_world *world = NULL;
    if (phys_world_restore(NULL, bytes, size, &world) == PHYS_OK) {
        check_round_trip(world);
        use(world);
    }
    phys_world_destroy(world);
    free(bytes);
    return 0;
}
