// Decides whether a mesh encloses a volume, and winds it outward if it does.
//
// Triangles that are joined two to an edge form a part. If each part is closed by itself, the given
// winding does not matter: a part is a solid, or a cavity if it lies inside the others. Solids that
// share faces fall into open parts. They count as closed if they come consistently wound, or if
// they share whole triangles: without those walls they join into closed parts.
#include "shape/mesh_build.h"
#include "shape/triangle_ray.h"
#include "tree/walk.h"

// In place of a part, for the two copies of a triangle between two solids. They cancel.
static const uint32_t WALL = PHYS_NONE - 1;

// A volume under this share of the cube of the size is rounding.
static const double LEAST_VOLUME = 1e-9;

// Along no line that a model is likely to have.
static const phys_vec3 SKEW = {0.5718493f, 0.7390851f, 0.3559871f};

typedef struct crossings {
    const phys_mesh *mesh;
    phys_sheared_ray ray;
    const uint32_t *parts;
    uint32_t skipped_part;
    double touching; // A crossing as near as this is at the point itself.
    int winding;     // Exits, less entries. Until the mesh is wound, only its parity counts.
} crossings;

static float count_crossing(void *context, uint32_t triangle, float limit) {
    crossings *count = context;
    double distance;
    if ((count->parts &&
         (count->parts[triangle] == count->skipped_part || count->parts[triangle] == WALL)) ||
        !sheared_ray_cross(&count->ray, count->mesh->vertices.items,
                           &count->mesh->indices.items[3 * (size_t)triangle], &distance)) {
        return limit;
    }
    if (fabs(distance) <= count->touching) {
        count->winding = 0;
        return -1;
    }
    if (distance > 0) {
        phys_wide_triangle corners = mesh_wide_triangle(count->mesh, triangle, WIDE3_ZERO);
        count->winding += wide3_dot(wide_triangle_normal(&corners), wide3_from(SKEW)) > 0 ? 1 : -1;
    }
    return limit;
}

static int winding_about(const phys_mesh *mesh, phys_vec3 point, const uint32_t *parts,
                         uint32_t skipped_part) {
    crossings count = {.mesh = mesh,
                       .ray = sheared_ray_make(wide3_from(point), wide3_from(SKEW)),
                       .parts = parts,
                       .skipped_part = skipped_part,
                       .touching = vec3_largest(vec3_abs(point)) * FLT_EPSILON};
    tree_walks_fastest()->sweep(&mesh->tree, &(phys_aabb){point, point}, &SKEW, INFINITY,
                                count_crossing, &count);
    return count.winding;
}

bool phys_mesh_encloses(const phys_mesh *mesh, phys_vec3 point, const uint32_t *parts,
                        uint32_t skipped_part) {
    return winding_about(mesh, point, parts, skipped_part) % 2 != 0;
}

bool phys_mesh_contains(const phys_mesh_shape *shape, phys_wide3 point) {
    phys_vec3 scale = shape->scale;
    phys_vec3 at =
        wide3_narrow(wide3_make(point.x / scale.x, point.y / scale.y, point.z / scale.z));
    return shape->data->is_closed && aabb_overlaps(shape->data->bounds, (phys_aabb){at, at}) &&
           winding_about(shape->data, at, NULL, 0) > 0;
}

typedef struct closing {
    phys_mesh *mesh;
    const uint32_t *rings;
    uint32_t triangle_count;
    phys_index_array parts; // Each triangle's part, named by where that starts in `order`.
    phys_index_array order; // The triangles, part after part.
    ARRAY(bool) flipped;    // Whether each is to be turned over.
} closing;

// 1 or -1, by which way along its edge a side will run.
static int side_sense(const closing *work, uint32_t side) {
    const uint32_t *indices = work->mesh->indices.items;
    return (indices[side] < indices[side_next(side)]) != work->flipped.items[side / 3] ? 1 : -1;
}

// The one other side on an edge, walls apart; PHYS_NONE if there are several.
static uint32_t find_partner(const closing *work, uint32_t side) {
    uint32_t found = PHYS_NONE, other = work->rings[side];
    for (int i = 0; i < MOST_SIDES_ON_AN_EDGE && other != side; i++, other = work->rings[other]) {
        if (work->parts.items[other / 3] != WALL) {
            if (found != PHYS_NONE) {
                return PHYS_NONE;
            }
            found = other;
        }
    }
    return found;
}

// Pairs a triangle with a copy of it, if there is one, and winds that the other way.
static void find_wall(closing *work, uint32_t triangle) {
    uint32_t side = 3 * triangle, other = work->rings[side];
    for (int i = 0; i < MOST_SIDES_ON_AN_EDGE && other != side; i++, other = work->rings[other]) {
        if (work->parts.items[other / 3] != WALL &&
            side_apex(work->mesh, other) == side_apex(work->mesh, side)) {
            work->flipped.items[other / 3] = side_sense(work, side) == side_sense(work, other);
            work->parts.items[triangle] = work->parts.items[other / 3] = WALL;
            return;
        }
    }
}

// Gathers the part of a triangle, winding each member to agree with the one that led to it.
static void gather_part(closing *work, uint32_t seed) {
    uint32_t part = work->order.count;
    work->parts.items[seed] = part;
    ARRAY_APPEND(work->order, seed);
    for (uint32_t at = part; at < work->order.count; at++) {
        uint32_t first = 3 * work->order.items[at];
        for (uint32_t side = first; side < first + 3; side++) {
            uint32_t other = find_partner(work, side), neighbour = other / 3;
            if (other != PHYS_NONE && work->parts.items[neighbour] == PHYS_NONE) {
                work->flipped.items[neighbour] = side_sense(work, side) == side_sense(work, other);
                work->parts.items[neighbour] = part;
                ARRAY_APPEND(work->order, neighbour);
            }
        }
    }
}

// Whether each part runs along each edge as often one way as the other.
static bool is_balanced(const closing *work) {
    for (uint32_t side = 0; side < 3 * work->triangle_count; side++) {
        int balance = side_sense(work, side), count = 1;
        for (uint32_t other = work->rings[side]; other != side; other = work->rings[other]) {
            if (work->parts.items[other / 3] == work->parts.items[side / 3]) {
                balance += side_sense(work, other);
            }
            if (++count > MOST_SIDES_ON_AN_EDGE) {
                return false;
            }
        }
        if (balance != 0) {
            return false;
        }
    }
    return true;
}

// What is needed to wind one part.
typedef struct part_survey {
    uint32_t end; // In `order`.
    double volume;
    phys_vec3 extremes[6]; // Its least and greatest vertices on each axis.
} part_survey;

static part_survey survey_part(const closing *work, uint32_t part) {
    const phys_mesh *mesh = work->mesh;
    const phys_vec3 *vertices = mesh->vertices.items;
    uint32_t first = mesh->indices.items[3 * (size_t)work->order.items[part]];
    uint32_t extremes[6] = {first, first, first, first, first, first};
    part_survey survey = {.end = part};
    for (; survey.end < work->order.count; survey.end++) {
        uint32_t triangle = work->order.items[survey.end];
        if (work->parts.items[triangle] != part) {
            break;
        }
        phys_wide_triangle corners =
            mesh_wide_triangle(mesh, triangle, wide3_from(vertices[first]));
        survey.volume += wide_triangle_volume(&corners) * (work->flipped.items[triangle] ? -1 : 1);
        for (uint32_t side = 3 * triangle; side < 3 * triangle + 3; side++) {
            uint32_t vertex = mesh->indices.items[side];
            for (int i = 0; i < 6; i++) {
                float gain =
                    vec3_at(vertices[vertex], i / 2) - vec3_at(vertices[extremes[i]], i / 2);
                if (gain == 0 ? vertex < extremes[i] : (gain > 0) == (i % 2 == 1)) {
                    extremes[i] = vertex;
                }
            }
        }
    }
    for (int i = 0; i < 6; i++) {
        survey.extremes[i] = vertices[extremes[i]];
    }
    return survey;
}

// Winds a part outward, or a cavity inward, and adds what it encloses. Returns the next part.
static uint32_t wind_part(closing *work, uint32_t part, double *volume, double *noise) {
    part_survey survey = survey_part(work, part);
    bool is_cavity = true;
    phys_aabb box = AABB_EMPTY;
    for (int i = 0; i < 6; i++) {
        box = aabb_include(box, survey.extremes[i]);
        is_cavity = is_cavity &&
                    phys_mesh_encloses(work->mesh, survey.extremes[i], work->parts.items, part);
    }
    double size = vec3_distance(box.min, box.max), least = LEAST_VOLUME * size * size * size;
    if (fabs(survey.volume) > least && (survey.volume < 0) != is_cavity) {
        for (uint32_t at = part; at < survey.end; at++) {
            work->flipped.items[work->order.items[at]] ^= true;
        }
    }
    *volume += is_cavity ? -fabs(survey.volume) : fabs(survey.volume);
    *noise += least;
    return survey.end;
}

static void turn_over(uint32_t *triple, int a, int b) {
    uint32_t kept = triple[a];
    triple[a] = triple[b];
    triple[b] = kept;
}

static void apply_flips(const closing *work) {
    phys_mesh *mesh = work->mesh;
    for (size_t triangle = 0; triangle < work->triangle_count; triangle++) {
        if (work->flipped.items[triangle]) {
            turn_over(&mesh->indices.items[3 * triangle], 1, 2);
            if (triangle < mesh->triangle_count) {
                turn_over(&mesh->opposite.items[3 * triangle], 0, 2);
            }
        }
    }
}

static void set_parts(closing *work, uint32_t part) {
    for (uint32_t triangle = 0; triangle < work->triangle_count; triangle++) {
        work->parts.items[triangle] = part;
        work->flipped.items[triangle] = false;
    }
}

static bool gather_parts(closing *work, bool with_walls) {
    set_parts(work, PHYS_NONE);
    work->order.count = 0;
    for (uint32_t triangle = 0; with_walls && triangle < work->triangle_count; triangle++) {
        if (work->parts.items[triangle] == PHYS_NONE) {
            find_wall(work, triangle);
        }
    }
    for (uint32_t triangle = 0; triangle < work->triangle_count; triangle++) {
        if (work->parts.items[triangle] == PHYS_NONE) {
            gather_part(work, triangle);
        }
    }
    return is_balanced(work);
}

static bool take_as_wound(closing *work) {
    set_parts(work, 0);
    work->order.count = work->triangle_count;
    for (uint32_t triangle = 0; triangle < work->triangle_count; triangle++) {
        work->order.items[triangle] = triangle;
    }
    return is_balanced(work);
}

// Finds parts that are each balanced, if there are any. The given winding says best what is a
// cavity, unless a wall's copies face the same way: then one of its solids is inside out.
static bool find_parts(closing *work) {
    if (gather_parts(work, false)) {
        return true;
    }
    bool joins = gather_parts(work, true);
    for (uint32_t triangle = 0; joins && triangle < work->triangle_count; triangle++) {
        if (work->parts.items[triangle] == WALL && work->flipped.items[triangle]) {
            return true;
        }
    }
    return take_as_wound(work) || (joins && gather_parts(work, true));
}

static bool close_surface(closing *work) {
    if (!find_parts(work)) {
        return false;
    }
    double volume = 0, noise = 0;
    for (uint32_t part = 0; part < work->order.count;) {
        part = wind_part(work, part, &volume, &noise);
    }
    if (volume > noise) {
        apply_flips(work);
    }
    return volume > noise;
}

bool phys_mesh_try_closing(phys_mesh *mesh, const uint32_t *rings, uint32_t triangle_count) {
    for (uint32_t side = 0; side < 3 * triangle_count; side++) {
        if (rings[side] == side) {
            return true;
        }
    }
    closing work = {.mesh = mesh, .rings = rings, .triangle_count = triangle_count};
    bool has_room = ARRAY_RESERVE(&mesh->heap, work.parts, triangle_count) &&
                    ARRAY_RESERVE(&mesh->heap, work.order, triangle_count) &&
                    ARRAY_RESERVE(&mesh->heap, work.flipped, triangle_count);
    mesh->is_closed = has_room && close_surface(&work);
    ARRAY_FREE(&mesh->heap, work.parts);
    ARRAY_FREE(&mesh->heap, work.order);
    ARRAY_FREE(&mesh->heap, work.flipped);
    return has_room;
}
