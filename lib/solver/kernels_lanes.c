// Hands each bundle to the kernel for its kind.
#include "solver/contact_lanes.h"
#include "solver/joint_lanes.h"

typedef void bundle_kernel(phys_workspace *space, const phys_bundle *bundle);

static bundle_kernel *const contact_kernels[] = {
    [PHYS_BUNDLES_PREPARE] = LANE_NAME(phys_contacts_prepare),
    [PHYS_BUNDLES_WARM_START] = LANE_NAME(phys_contacts_warm_start),
    [PHYS_BUNDLES_PUSH] = LANE_NAME(phys_contacts_push),
    [PHYS_BUNDLES_RELAX] = LANE_NAME(phys_contacts_relax),
    [PHYS_BUNDLES_BOUNCE] = LANE_NAME(phys_contacts_bounce),
    [PHYS_BUNDLES_STORE] = LANE_NAME(phys_contacts_store),
};

// A batch of more bytes than this comes from memory again in each pass.
enum { CACHED_BYTES = 4 << 20, CACHE_LINE = 64 };

// A kernel reads its bundle in no order that the processor could foresee. What follows a contact's
// points is seldom used.
LANE_INLINE void prefetch_bundle(const phys_workspace *space, const phys_bundle *bundle) {
    const char *data = bundle_data(space, bundle);
    size_t size = bundle->kind < PHYS_EDGE_JOINT
                      ? sizeof(contact_lanes) + bundle->kind * sizeof(point_lanes)
                      : 0;
    for (size_t at = 0; at < size; at += CACHE_LINE) {
        __builtin_prefetch(data + at);
    }
}

static void run_bundles(phys_workspace *space, phys_bundle_pass pass, uint32_t begin,
                        uint32_t end) {
    bool streams = space->batch->vectors * sizeof(lane) > CACHED_BYTES;
    for (uint32_t i = begin; i < end; i++) {
        const phys_bundle *bundle = &space->bundles[i];
        if (streams && i + 2 < end) {
            prefetch_bundle(space, bundle + 2);
        }
        if (bundle->kind < PHYS_EDGE_JOINT) {
            contact_kernels[pass](space, bundle);
        } else if (space->rehearsing) {
            continue; // A joint's pass pays what it owes, so it may not be repeated.
        } else if (bundle->kind == PHYS_EDGE_JOINT + PHYS_FORM_BALL) {
            LANE_NAME(phys_run_balls)(space, pass, bundle);
        } else {
            LANE_NAME(phys_run_joints)(space, pass, bundle);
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
    for (uint32_t form = 0; form < PHYS_FORMS; form++) {
        kernels.format.vectors[PHYS_EDGE_JOINT + form] = form == PHYS_FORM_BALL
                                                             ? LANE_NAME(phys_ball_vectors)()
                                                             : LANE_NAME(phys_joint_vectors)();
    }
    return kernels;
}
