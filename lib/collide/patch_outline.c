// The feature of each kind of solid that faces a direction.
#include "collide/patch_clip.h"

enum { CAP_SIDES = 16 };

static void set_plane(phys_outline *out, const phys_solid *solid, phys_vec3 normal, float offset) {
    out->normal = normal;
    out->offset = offset + vec3_dot(normal, solid->position);
}

static void set_segment(phys_outline *out, const phys_solid *solid, phys_vec3 middle) {
    lane half = lane_of_vec3(solid->axes.y) * solid->half.y;
    out->count = 2;
    out->points[0] = lane_of_vec3(middle) - half;
    out->points[1] = lane_of_vec3(middle) + half;
}

static void box_outline(const phys_solid *box, phys_vec3 local, phys_outline *out) {
    const lane axes[3] = {lane_of_vec3(box->axes.x), lane_of_vec3(box->axes.y),
                          lane_of_vec3(box->axes.z)};
    const float half[3] = {box->half.x, box->half.y, box->half.z};
    const float facing[3] = {local.x, local.y, local.z};
    static const int next[4] = {1, 2, 0, 1};
    int i = fabsf(local.y) > fabsf(local.x);
    i = fabsf(local.z) > fabsf(facing[i]) ? 2 : i;
    float sign = facing[i] < 0 ? -1.0f : 1.0f;
    lane normal = axes[i] * sign, middle = lane_of_vec3(box->position) + normal * half[i];
    lane u = axes[next[i]] * (sign * half[next[i]]), v = axes[next[i + 1]] * half[next[i + 1]];
    out->count = 4;
    out->points[0] = middle + u + v;
    out->points[1] = middle - u + v;
    out->points[2] = middle - u - v;
    out->points[3] = middle + u - v;
    set_plane(out, box, lane_to_vec3(normal), half[i]);
}

// A cap's first corner is the part of the rim that leads, so a tilted cylinder touches exactly.
static void cylinder_outline(const phys_solid *cylinder, phys_vec3 local, phys_outline *out) {
    static const float quarter[CAP_SIDES / 4 + 1] = {1, 0.92387953f, 0.70710678f, 0.38268343f, 0};
    phys_vec3 lead = vec3_scale(mat3_apply(cylinder->axes, cylinder_lead(local)), cylinder->half.x);
    if (fabsf(local.y) < quarter[2]) {
        set_segment(out, cylinder, vec3_add(cylinder->position, lead));
        return;
    }
    phys_vec3 normal = vec3_scale(cylinder->axes.y, local.y < 0 ? -1.0f : 1.0f);
    lane middle = lane_of_vec3(vec3_add_scaled(cylinder->position, normal, cylinder->half.y));
    lane u = lane_of_vec3(lead), v = lane_of_vec3(vec3_cross(normal, lead));
    out->count = CAP_SIDES;
    for (int i = 0; i < CAP_SIDES / 4; i++) {
        float cosine = quarter[i], sine = quarter[CAP_SIDES / 4 - i];
        lane first = u * cosine + v * sine, second = v * cosine - u * sine;
        out->points[i] = middle + first;
        out->points[i + CAP_SIDES / 4] = middle + second;
        out->points[i + CAP_SIDES / 2] = middle - first;
        out->points[i + CAP_SIDES * 3 / 4] = middle - second;
    }
    set_plane(out, cylinder, normal, cylinder->half.y);
}

static const phys_hull_face *facing_face(const phys_hull *hull, phys_vec3 local) {
    uint32_t best = 0;
    float best_facing = -FLT_MAX;
    for (uint32_t i = 0; i < hull->face_count; i++) {
        float facing = vec3_dot(hull->faces[i].normal, local);
        best = facing > best_facing ? i : best;
        best_facing = float_max(facing, best_facing);
    }
    return &hull->faces[best];
}

// Keeps each corner of a large face at which the rim has turned 6 degrees since the last one kept.
static void thin_face(const phys_solid *solid, const phys_hull_face *face, phys_outline *out) {
    const phys_hull *hull = solid->hull;
    const uint32_t *corners = &hull->corners[face->first];
    phys_vec3 heading = VEC3_ZERO;
    out->count = 0;
    for (uint32_t i = 0; i < face->count && out->count < PHYS_MAX_OUTLINE; i++) {
        phys_vec3 corner = hull->vertices[corners[i]];
        phys_vec3 edge = vec3_sub(hull->vertices[corners[(i + 1) % face->count]], corner);
        edge = vec3_normalize_or(edge, heading);
        if (vec3_dot(edge, heading) < 0.9945f) {
            heading = edge;
            out->points[out->count++] = lane_of_vec3(solid_apply(solid, corner));
        }
    }
}

static void hull_outline(const phys_solid *solid, phys_vec3 local, phys_outline *out) {
    const phys_hull *hull = solid->hull;
    const phys_hull_face *face = facing_face(hull, local);
    set_plane(out, solid, mat3_apply(solid->axes, face->normal), face->offset);
    if (face->count > PHYS_MAX_OUTLINE) {
        thin_face(solid, face, out);
        return;
    }
    lane x = lane_of_vec3(solid->axes.x), y = lane_of_vec3(solid->axes.y);
    lane z = lane_of_vec3(solid->axes.z), origin = lane_of_vec3(solid->position);
    out->count = face->count;
    for (uint32_t i = 0; i < face->count; i++) {
        phys_vec3 corner = hull->vertices[hull->corners[face->first + i]];
        out->points[i] = x * corner.x + y * corner.y + z * corner.z + origin;
    }
}

void phys_solid_outline(const phys_solid *solid, phys_vec3 direction, phys_outline *out) {
    out->radius = solid->radius;
    if (solid->type == PHYS_SHAPE_SPHERE) {
        out->count = 1;
        out->points[0] = lane_of_vec3(solid->position);
        return;
    }
    if (solid->type == PHYS_SHAPE_CAPSULE) {
        set_segment(out, solid, solid->position);
        return;
    }
    phys_vec3 local = mat3_apply_transposed(solid->axes, direction);
    if (solid->type == PHYS_SHAPE_BOX) {
        box_outline(solid, local, out);
    } else if (solid->type == PHYS_SHAPE_CYLINDER) {
        cylinder_outline(solid, local, out);
    } else {
        hull_outline(solid, local, out);
    }
}
