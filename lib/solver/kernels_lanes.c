// Hands each bundle to the kernel for its kind.
#include "solver/contact_lanes.h"

typedef void bundle_kernel(phys_workspace *space, const phys_bundle *bundle);

static bundle_kernel *const contact_kernels[] = {
    [PHYS_BUNDLES_PREPARE] = LANE_NAME(phys_contacts_prepare),
    [PHYS_BUNDLES_WARM_START] = LANE_NAME(phys_contacts_warm_start),
    [PHYS_BUNDLES_PUSH] = LANE_NAME(phys_contacts_push),
    [PHYS_BUNDLES_RELAX] = LANE_NAME(phys_contacts_relax),
    [PHYS_BUNDLES_BOUNCE] = LANE_NAME(phys_contacts_bounce),
    [PHYS_BUNDLES_STORE] = LANE_NAME(phys_contacts_store),
};

static void run_bundles(phys_workspace *space, phys_bundle_pass pass, uint32_t begin,
                        uint32_t end) {
    for (uint32_t i = begin; i < end; i++) {
        if (space->bundles[i].kind < PHYS_LINK_JOINT) {
            contact_kernels[pass](space, &space->bundles[i]);
        }
    }
}

phys_kernels LANE_NAME(phys_kernels)(void) {
    phys_kernels kernels = {.format.lanes = PHYS_LANES,
                            .body_vectors = LANE_NAME(phys_body_vectors)(),
                            .run_bodies = LANE_NAME(phys_run_bodies),
                            .run_bundles = run_bundles};
    for (uint32_t points = 1; points <= PHYS_CONTACT_POINTS; points++) {
        size_t bytes = sizeof(contact_lanes) + points * sizeof(point_lanes) + sizeof(bounce_lanes);
        kernels.format.vectors[points] = (uint32_t)(bytes / sizeof(lane));
    }
    return kernels;
}
