// Gathering the triangles of a node and its descendants into one hull or mesh.
#include <float.h>

#include "import/importer.h"

// A step is one corner of a triangle, or one displacement of it. A small file can ask for billions.
enum { MAX_STEPS = 50000000, STEPS_A_VISIT = 4 };

enum { MODE_TRIANGLES = 4, MODE_STRIP = 5, MODE_FAN = 6 };

typedef struct morph {
    const accessor *offsets;
    double weight;
} morph;

typedef struct gatherer {
    importer *job;
    ARRAY(phys_vec3) points; // No two are equal.
    ARRAY(uint32_t) indices;
    uint32_t *slots; // A hash table of points: one more than each index, or 0.
    size_t slot_count;

    // The primitive that is being read.
    const gltf_value *primitive;
    const affine *placement;
    const accessor *positions, *order;
    ARRAY(morph) morphs;
} gatherer;

static bool spend(importer *job, const gltf_value *at, uint64_t steps) {
    job->steps += steps;
    return document_is_sound(job->in) &&
           (job->steps <= MAX_STEPS ||
            document_fail(job->in, at, "the geometry passes the limit of 50 million corners"));
}

static uint32_t *find_slot(const gatherer *from, const phys_vec3 *point) {
    for (size_t at = hash_bytes(0, point, sizeof *point);; at++) {
        uint32_t *slot = &from->slots[at & (from->slot_count - 1)];
        if (*slot == 0 || memcmp(&from->points.items[*slot - 1], point, sizeof *point) == 0) {
            return slot;
        }
    }
}

static bool make_room(gatherer *to) {
    if (!ARRAY_RESERVE(to->points, to->points.count + 1)) {
        return false;
    }
    if (2 * to->points.count < to->slot_count) {
        return true;
    }
    free(to->slots);
    to->slot_count = to->slot_count > 0 ? 4 * to->slot_count : 64;
    to->slots = calloc(to->slot_count, sizeof *to->slots);
    for (uint32_t i = 0; to->slots && i < to->points.count; i++) {
        *find_slot(to, &to->points.items[i]) = i + 1;
    }
    return to->slots != NULL;
}

// Models repeat a vertex for each of its normals, and a scene needs it once.
static bool add_welded(gatherer *to, phys_vec3 point) {
    if (!make_room(to)) {
        return false;
    }
    uint32_t *slot = find_slot(to, &point);
    if (*slot == 0) {
        to->points.items[to->points.count++] = point;
        *slot = (uint32_t)to->points.count;
    }
    return ARRAY_PUSH(to->indices, *slot - 1);
}

static bool add_corner(gatherer *to, uint32_t corner) {
    gltf_document *in = to->job->in;
    double index = corner;
    if (to->order) {
        accessor_read(to->order, corner, &index);
    }
    if (index >= to->positions->count) {
        return document_fail(in, to->primitive, "index %.0f is out of range: there are %u vertices",
                             index, to->positions->count);
    }
    triple point;
    accessor_read(to->positions, (uint32_t)index, point.at);
    for (size_t i = 0; i < to->morphs.count; i++) {
        triple offset;
        accessor_read(to->morphs.items[i].offsets, (uint32_t)index, offset.at);
        point = triple_add(point, offset, to->morphs.items[i].weight);
    }
    point = affine_point(to->placement, point);
    if (!(triple_length(point) <= FLT_MAX)) {
        return document_fail(in, to->primitive, "vertex %.0f is not finite", index);
    }
    return add_welded(to, triple_narrow(point)) || document_out_of_memory(in);
}

static const accessor *follow_accessor(importer *job, const gltf_value *index, uint32_t width) {
    gltf_document *in = job->in;
    uint32_t place = gltf_index(in, index, gltf_list(in, &in->root, "accessors"));
    const accessor *found = place == NO_INDEX ? NULL : &job->accessors[place];
    if (found && found->width != width) {
        document_fail(in, index, "accessor %u is not a %s", place,
                      width == 1   ? "SCALAR"
                      : width == 3 ? "VEC3"
                                   : "VEC4");
    } else if (found && width == 1 && (found->type.is_signed || found->normalized)) {
        document_fail(in, index, "accessor %u does not hold unsigned integers", place);
    }
    return found;
}

static void find_morphs(gatherer *to, const gltf_value *weights) {
    gltf_document *in = to->job->in;
    const gltf_value *targets = gltf_list(in, to->primitive, "targets");
    to->morphs.count = 0;
    for (uint32_t i = 0; i < targets->count && i < weights->count; i++) {
        const gltf_value *index = gltf_member(in, &targets->items[i], "POSITION");
        morph target = {follow_accessor(to->job, index, 3), gltf_number(in, &weights->items[i], 0)};
        if (!spend(to->job, targets, STEPS_A_VISIT) || !target.offsets || target.weight == 0) {
            continue;
        }
        if (target.offsets->count != to->positions->count) {
            document_fail(in, index, "it moves %u vertices, but there are %u",
                          target.offsets->count, to->positions->count);
        } else if (!ARRAY_PUSH(to->morphs, target)) {
            document_out_of_memory(in);
        }
    }
}

// The extension by which the primitive is compressed, or null.
static const char *compression_of(const gatherer *from) {
    if (from->positions->compressed || (from->order && from->order->compressed)) {
        return "EXT_meshopt_compression or its like";
    }
    bool empty = !from->positions->bytes;
    return empty && gltf_extension(from->job->in, from->primitive, DRACO) ? DRACO : NULL;
}

static void add_triangles(gatherer *to, uint32_t mode) {
    uint32_t corners = to->order ? to->order->count : to->positions->count;
    uint32_t count = mode == MODE_TRIANGLES ? corners / 3 : (corners > 2 ? corners - 2 : 0);
    if (corners != (mode == MODE_TRIANGLES ? 3 * count : count + 2)) {
        document_warn(to->job->in, to->primitive,
                      "its last triangle is cut short, and is left out");
    }
    bool sound = spend(to->job, to->primitive, UINT64_C(3) * count * (1 + to->morphs.count));
    for (uint32_t i = 0; sound && i < count; i++) {
        uint32_t first = mode == MODE_TRIANGLES ? 3 * i : i;
        uint32_t flip = mode == MODE_STRIP ? i % 2 : 0; // Keeps a strip's winding.
        sound = add_corner(to, mode == MODE_FAN ? 0 : first) && add_corner(to, first + 1 + flip) &&
                add_corner(to, first + 2 - flip);
    }
}

static void add_primitive(gatherer *to, const gltf_value *primitive, const gltf_value *weights) {
    gltf_document *in = to->job->in;
    const gltf_value *attributes = gltf_required(in, primitive, "attributes");
    uint32_t mode = gltf_whole(in, gltf_member(in, primitive, "mode"), MODE_FAN, MODE_TRIANGLES);
    to->primitive = primitive;
    to->positions = follow_accessor(to->job, gltf_member(in, attributes, "POSITION"), 3);
    to->order = follow_accessor(to->job, gltf_member(in, primitive, "indices"), 1);
    if (!to->positions) {
        document_warn(in, primitive, "left out: it has no positions");
    } else if (mode < MODE_TRIANGLES) {
        document_warn(in, primitive, "left out: points and lines have no surface");
    } else if (compression_of(to)) {
        document_fail(in, primitive, "it is compressed with %s; export it without compression",
                      compression_of(to));
    } else {
        find_morphs(to, weights);
        add_triangles(to, mode);
    }
}

// `node` gives the weights of its morph targets, and may be null.
static void add_mesh(gatherer *to, const gltf_value *mesh, const gltf_value *node,
                     const affine *placement) {
    gltf_document *in = to->job->in;
    const gltf_value *weights =
        gltf_list(in, gltf_member(in, node, "weights") ? node : mesh, "weights");
    const gltf_value *primitives = gltf_list(in, mesh, "primitives");
    to->placement = placement;
    for (uint32_t i = 0; i < primitives->count && spend(to->job, mesh, 4 * STEPS_A_VISIT); i++) {
        add_primitive(to, &primitives->items[i], weights);
    }
}

// The translation, rotation and scale of each instance. Any may be null.
typedef struct instances {
    const accessor *parts[3];
    uint32_t count;
} instances;

static instances find_instances(importer *job, const gltf_value *extension) {
    static const char *const keys[] = {"TRANSLATION", "ROTATION", "SCALE"};
    gltf_document *in = job->in;
    const gltf_value *attributes = gltf_required(in, extension, "attributes");
    instances found = {.count = 1};
    for (size_t i = 0, known = 0; i < COUNT_OF(keys); i++) {
        const gltf_value *index = gltf_member(in, attributes, keys[i]);
        const accessor *part = found.parts[i] = follow_accessor(job, index, i == 1 ? 4 : 3);
        if (part && part->compressed) {
            document_fail(in, index, "it is compressed; export it without compression");
        } else if (part && known++ > 0 && part->count != found.count) {
            document_fail(in, index, "it has %u instances, but the others have %u", part->count,
                          found.count);
        }
        found.count = part ? part->count : found.count;
    }
    return found;
}

static affine place_instance(const instances *all, uint32_t index) {
    double parts[3][4] = {{0, 0, 0}, {0, 0, 0, 1}, {1, 1, 1}};
    for (size_t i = 0; i < 3; i++) {
        if (all->parts[i]) {
            accessor_read(all->parts[i], index, parts[i]);
        }
    }
    affine map = affine_from_quaternion(parts[1]);
    for (int i = 0; i < 3; i++) {
        map.axes[i] = triple_scale(map.axes[i], parts[2][i]);
        map.origin.at[i] = parts[0][i];
    }
    return map;
}

static void add_node(gatherer *to, model_node *node, const affine *placement) {
    gltf_document *in = to->job->in;
    if (node->mesh == NO_INDEX) {
        return;
    }
    node->gives_geometry = true;
    const gltf_value *mesh = &gltf_list(in, &in->root, "meshes")->items[node->mesh];
    const gltf_value *extension = gltf_extension(in, node->value, INSTANCING);
    if (!extension) {
        add_mesh(to, mesh, node->value, placement);
        return;
    }
    instances all = find_instances(to->job, extension);
    bool affordable = spend(to->job, extension, (uint64_t)all.count * STEPS_A_VISIT);
    for (uint32_t i = 0; affordable && i < all.count && document_is_sound(in); i++) {
        affine own = place_instance(&all, i);
        own = affine_multiply(placement, &own);
        add_mesh(to, mesh, node->value, &own);
    }
}

// Geometry is in the space of the node that uses it. One of that node's descendants stays where it
// is drawn; any other source lends only its shape.
static affine place_source(importer *job, const model_node *source, const model_node *user) {
    affine placement = affine_identity();
    if (!node_is_under(source, user)) {
        if (source != user && !affine_is_identity(&source->local)) {
            document_warn(job->in, source->value,
                          "its own transform is left out where it lends its shape to another node");
        }
        return placement;
    }
    for (; source != user && spend(job, user->value, STEPS_A_VISIT);
         source = &job->nodes[source->parent]) {
        placement = affine_multiply(&source->local, &placement);
    }
    return placement;
}

static void add_tree(gatherer *to, model_node *root, const model_node *user) {
    importer *job = to->job;
    root->gathered = place_source(job, root, user);
    for (uint32_t i = root->place; i < root->end && spend(job, user->value, STEPS_A_VISIT); i++) {
        model_node *node = &job->nodes[job->order[i]];
        if (node != root) {
            node->gathered = affine_multiply(&job->nodes[node->parent].gathered, &node->local);
        }
        add_node(to, node, &node->gathered);
    }
}

bool shape_from_meshes(importer *job, const gltf_value *geometry, model_node *node,
                       const affine *stretch, scene_collider *out) {
    gltf_document *in = job->in;
    gatherer all = {.job = job};
    const affine in_place = affine_identity();
    model_node *source = node_follow(job, gltf_member(in, geometry, "node"));
    const gltf_value *mesh =
        gltf_follow(in, gltf_member(in, geometry, "mesh"), gltf_list(in, &in->root, "meshes"));
    if (source) {
        add_tree(&all, source, node);
    } else if (mesh) {
        add_mesh(&all, mesh, NULL, &in_place);
    } else {
        add_node(&all, node, &in_place);
    }
    bool convex = gltf_flag(in, gltf_member(in, geometry, "convexHull"));
    scene_geometry data = {.type = convex ? PHYS_SHAPE_HULL : PHYS_SHAPE_MESH,
                           .point_count = (uint32_t)all.points.count,
                           .indices = all.indices.items,
                           .triangle_count = (uint32_t)(all.indices.count / 3)};
    if (data.triangle_count == 0) {
        document_warn(in, node->value, "its shape has no triangles, and is left out");
    }
    bool made = data.triangle_count > 0 && document_is_sound(in) &&
                shape_from_points(job, node, all.points.items, data, stretch, &out->shape);
    free(all.points.items);
    free(all.indices.items);
    free(all.slots);
    free(all.morphs.items);
    return made;
}
