// A scene as the peers see it. The reader takes what `physsim pack` writes, and validates nothing.
#pragma once

#include "json.hpp"

#include <algorithm>
#include <deque>
#include <unordered_map>

namespace sc {

enum Kind { SPHERE, BOX, CAPSULE, CYLINDER, HULL, MESH }; // a heightfield is read as a mesh

enum Type { STATIC, KINEMATIC, DYNAMIC };

enum JointType { FIXED, BALL, HINGE, SLIDER, DISTANCE };

enum Op { RAYCAST, SWEEP, OVERLAP, SET, IMPULSE, FORCE, TORQUE, SPAWN, REMOVE, LOG };

struct Shape { // equal convex shapes are one object, so that a peer can share its own
    Kind kind = SPHERE;
    float radius = 0, half_height = 0;
    V half;
    std::vector<V> points;
    std::vector<int> indices;
};

struct Collider {
    const Shape *shape;
    std::string name;
    V offset;
    Q rotation;
    bool trigger;
    uint32_t layer, mask;
    float friction, restitution;

    bool placed() const {
        return length(offset) > 0 || rotation.x != 0 || rotation.y != 0 || rotation.z != 0;
    }
};

inline bool meets(const Collider &a, const Collider &b) {
    return (a.layer & b.mask) && (b.layer & a.mask);
}

struct Spec { // what the copies of a grid have in common
    Type type;
    Q rotation;
    V velocity, spin;
    float mass, density, gravity_scale, linear_damping, angular_damping,
        max_speed; // density 0: use mass
    V freedom;     // 0 on each world axis about which rotation is locked, else 1
    bool can_sleep;
    std::vector<Collider> colliders;

    bool all_triggers() const {
        return std::all_of(colliders.begin(), colliders.end(), [](auto &c) { return c.trigger; });
    }

    bool has_mass(const Collider &c) const { return !c.trigger || all_triggers(); }

    bool has_mesh() const {
        return std::any_of(colliders.begin(), colliders.end(),
                           [](auto &c) { return c.shape->kind == MESH; });
    }
};

struct Body {
    std::string name;
    const Spec *spec;
    V position; // as loaded
    int first;  // id of its first collider; ids are in creation order
    bool alive = true;
};

struct Joint {
    std::string name;
    JointType type;
    int a, b; // b is -1 for the world
    V anchor, anchor_b, axis;
    bool limited, coned, motor, spring, collide, alive = true;
    float low, high, cone, speed, max_force, hz, damping,
        break_force; // radians or metres; break_force 0: never
};

struct Grid {
    int count[3] = {1, 1, 1};
    V step;
    bool given = false;

    int size() const { return count[0] * count[1] * count[2]; }

    V shift(int i) const {
        return {i % count[0] * step.x, i / count[0] % count[1] * step.y,
                i / (count[0] * count[1]) * step.z};
    }
};

struct Query {
    Op op;
    const Shape *shape = nullptr;
    Q rotation;
    V direction; // unit
    float reach;
    bool all, triggers;
    uint32_t mask;
    std::vector<int> ignore;
};

struct Entry {
    Op op;
    int from, to, every;
    cJSON *json;
    bool spent = false;
};

struct Hit {
    int collider;
    V point, normal;
    float value;
}; // distance or penetration; NaN is logged as null

struct State {
    V position;
    Q rotation;
    V velocity, spin;
    bool grounded = false, on_wall = false, asleep = false;
};

struct Change {
    int a, b;
    bool begin;
    V point, normal;
    float penetration;
}; // a peer's own begin or end; normal a to b

inline Type body_type(Json o) {
    return (Type)choice(text(o, "type", "static"), {"static", "kinematic", "dynamic"});
}

inline Grid grid(Json o) {
    Grid g;
    if (Json j = get(o, "grid")) {
        for (int i = 0; i < 3; i++)
            g.count[i] = (int)at(get(j, "count"), i);
        g.step = vec(j, "step");
        g.given = true;
    }
    return g;
}

inline V freedom(Json o) {
    Json lock = get(o, "lock_rotation");
    auto about = [&](int axis) {
        return cJSON_IsTrue(cJSON_IsArray(lock) ? cJSON_GetArrayItem(lock, axis) : lock) ? 0.0f
                                                                                         : 1.0f;
    };
    return {about(0), about(1), about(2)};
}

constexpr int SPAWNS_PER_HANDLER = 1024; // Jolt must be told the most bodies that it will hold.

struct Scene {
    int frames, states, threads = 1;
    V gravity, up;
    float dt, extent = 0;
    bool sleep, continuous, log_events, log_queries, watch_all;
    bool retypes = false;     // the script changes some body's type
    bool conditional = false; // the script has an `if`, which may ask what is grounded
    int spawns = 0;           // how many bodies the script can add
    std::vector<std::string> watch;
    std::vector<Body> bodies;
    std::vector<int> owner; // collider id -> body
    std::vector<Joint> joints;
    std::vector<Entry> script, handlers;
    std::deque<Shape> shapes;
    std::deque<Spec> specs;
    std::unordered_map<std::string, const Shape *> interned;
    std::unordered_map<std::string, int> by_name; // filled on demand
    std::unordered_map<std::string, int> reuses;
    size_t indexed = 0;

    const Spec &spec(int body) const { return *bodies[body].spec; }

    const Collider &collider(int id) const {
        const Body &b = bodies[owner[id]];
        return b.spec->colliders[id - b.first];
    }

    std::string collider_name(int id) const {
        const Body &b = bodies[owner[id]];
        if (b.spec->colliders.size() == 1)
            return b.name;
        return b.name + "." +
               (collider(id).name.empty() ? std::to_string(id - b.first) : collider(id).name);
    }

    bool accepts(const Query &q, int id) const {
        if (q.mask == ~0u && q.triggers && q.ignore.empty())
            return true;
        const Collider &c = collider(id);
        return (c.layer & q.mask) && (q.triggers || !c.trigger) &&
               std::find(q.ignore.begin(), q.ignore.end(), owner[id]) == q.ignore.end();
    }

    void
    support(State &s,
            V push) const { // push: the unit normal along which a solid contact pushes the body
        float c = dot(push, up);
        s.grounded |= c > 0.7f;
        s.on_wall |= std::fabs(c) <= 0.7f;
    }

    void index_names() { // a spawn that reuses a name gets #2, #3 and so on
        for (; indexed < bodies.size(); indexed++) {
            std::string &name = bodies[indexed].name;
            if (by_name.count(name))
                name += "#" + std::to_string(++reuses[name] + 1);
            by_name[name] = indexed;
        }
    }

    bool names(const std::string &pattern, int id) const {
        return fits(pattern, bodies[owner[id]].name) || fits(pattern, collider_name(id));
    }

    int find(const std::string &name) { // -1 if absent or removed
        index_names();
        auto it = by_name.find(name);
        return it != by_name.end() && bodies[it->second].alive ? it->second : -1;
    }

    const Shape *read_shape(Json o) {
        Shape s;
        int kind = choice(text(o, "shape"),
                          {"sphere", "box", "capsule", "cylinder", "hull", "mesh", "heightfield"});
        s.kind = (Kind)std::min(kind, (int)MESH);
        s.radius = num(o, "radius", 0);
        s.half_height = num(o, "half_height", 0);
        s.half = vec(o, "half_extents");
        if (s.kind == CAPSULE && s.half_height == 0)
            s.kind = SPHERE;
        Json j, k;
        if (get(o, "file"))
            quit(2, "a `file` must first be inlined by `physsim pack`");
        Json points = get(o, s.kind == HULL ? "points" : "vertices");
        cJSON_ArrayForEach (j, points)
            s.points.push_back(vec(j));
        cJSON_ArrayForEach (j, get(o, "triangles"))
            cJSON_ArrayForEach (k, j)
                s.indices.push_back(k->valueint);
        if (Json heights = get(o, "heights")) {
            float dx = get(o, "cell") ? at(get(o, "cell"), 0) : 1,
                  dz = get(o, "cell") ? at(get(o, "cell"), 1) : 1;
            int row = 0, n = cJSON_GetArraySize(heights->child);
            cJSON_ArrayForEach (j, heights) {
                int column = 0;
                cJSON_ArrayForEach (k, j) {
                    int d = s.points.size(), a = d - n - 1;
                    s.points.push_back({column * dx, (float)k->valuedouble, row * dz});
                    if (row && column)
                        s.indices.insert(s.indices.end(), {a, d - 1, d, a, d, a + 1});
                    column++;
                }
                row++;
            }
        }
        for (int i : s.indices)
            if (i < 0 || i >= (int)s.points.size())
                quit(2, "triangle index out of range");
        if ((j = get(o, "scale"))) {
            V by = cJSON_IsNumber(j) ? V{1, 1, 1} * (float)j->valuedouble : vec(j);
            for (V &p : s.points)
                p = {p.x * by.x, p.y * by.y, p.z * by.z};
            if (by.x * by.y * by.z < 0)
                for (size_t i = 0; i + 2 < s.indices.size(); i += 3)
                    std::swap(s.indices[i], s.indices[i + 1]);
        }
        if (s.kind == MESH)
            return &shapes.emplace_back(std::move(s));
        float sizes[] = {(float)s.kind, s.radius, s.half_height, s.half.x, s.half.y, s.half.z};
        std::string key((char *)sizes, sizeof sizes);
        key.append((char *)s.points.data(), s.points.size() * sizeof(V));
        const Shape *&slot = interned[key];
        return slot ? slot : slot = &shapes.emplace_back(std::move(s));
    }

    void read_body(Json o, int index, V origin = {}) {
        Spec &s = specs.emplace_back(Spec{body_type(o),
                                          rotation(o),
                                          vec(o, "velocity"),
                                          vec(o, "angular_velocity"),
                                          num(o, "mass", 1),
                                          num(o, "density", 0),
                                          num(o, "gravity_scale", 1),
                                          num(o, "linear_damping", 0),
                                          num(o, "angular_damping", 0),
                                          num(o, "max_speed", 1000),
                                          freedom(o),
                                          flag(o, "can_sleep", true),
                                          {}});
        auto add = [&](Json c) {
            s.colliders.push_back({read_shape(c), text(c, "name"), vec(c, "offset"), rotation(c),
                                   flag(c, "trigger", false), bits(c, "layer", 1),
                                   bits(c, "mask", ~0u), num(c, "friction", 0.5f),
                                   num(c, "restitution", 0)});
        };
        Json c = get(o, "collider");
        if (c)
            add(c);
        cJSON_ArrayForEach (c, get(o, "colliders"))
            add(c);
        Grid g = grid(o);
        std::string name = text(o, "name", "body-" + std::to_string(index));
        V position = origin + vec(o, "position");
        for (int i = 0; i < g.size(); i++) {
            bodies.push_back({g.given ? name + "-" + std::to_string(i) : name, &s,
                              position + g.shift(i), (int)owner.size()});
            owner.insert(owner.end(), s.colliders.size(), bodies.size() - 1);
            extent = std::max(extent, length(bodies.back().position));
        }
    }

    void read_joint(Json o) {
        Joint j{};
        j.name = text(o, "name", "joint-" + std::to_string(joints.size()));
        j.type =
            (JointType)choice(text(o, "type"), {"fixed", "ball", "hinge", "slider", "distance"});
        j.a = find(text(o, "a"));
        j.b = get(o, "b") ? find(text(o, "b")) : -1;
        if (j.a < 0 || (get(o, "b") && j.b < 0))
            quit(2, j.name + ": no such body");
        j.anchor = vec(o, "anchor", bodies[j.a].position);
        j.anchor_b = j.type == DISTANCE
                         ? vec(o, "anchor_b", j.b < 0 ? j.anchor : bodies[j.b].position)
                         : j.anchor;
        j.axis = unit(vec(o, "axis", {0, 1, 0}));
        Json limits = get(o, "limits"), motor = get(o, "motor"), spring = get(o, "spring");
        float scale = j.type == HINGE || j.type == BALL ? DEGREE : 1;
        if ((j.limited = limits))
            j.low = at(limits, 0) * scale, j.high = at(limits, 1) * scale;
        if ((j.coned = get(o, "cone")))
            j.cone = num(o, "cone", 0) * DEGREE;
        if ((j.motor = motor))
            j.speed = num(motor, "speed", 0), j.max_force = num(motor, "max_force", 1e9f);
        if ((j.spring = spring))
            j.hz = num(spring, "hz", 1), j.damping = num(spring, "damping", 0);
        j.break_force = num(o, "break_force", 0);
        j.collide = flag(o, "collide", false);
        joints.push_back(j);
    }

    void read_entry(Json o) {
        Op op = (Op)choice(text(o, "do"), {"raycast", "sweep", "overlap", "set", "impulse", "force",
                                           "torque", "spawn", "remove", "log"});
        for (const char *key : {"collider", "gravity", "linear_damping", "angular_damping",
                                "friction", "restitution", "limits", "motor", "spring"})
            if (get(o, key))
                lacks("`" + text(o, "do") + "` with `" + key + "`");
        std::string event = text(o, "on");
        if (fits("*_stay", event) || event == "joint_break")
            lacks("handlers of " + event);
        Json window = get(o, "frame");
        Entry e{op, (int)num(o, "frame", 0), (int)num(o, "frame", 0), 1, cJSON_Duplicate(o, true)};
        if (cJSON_IsObject(window))
            e.from = (int)num(window, "from", 0), e.to = (int)num(window, "to", frames),
            e.every = std::max(1, (int)num(window, "every", 1));
        int times = event.empty() ? (e.to - e.from) / e.every + 1 : SPAWNS_PER_HANDLER;
        if (op == SPAWN)
            spawns += times * grid(get(o, "body")).size();
        conditional |= get(o, "if") != nullptr;
        retypes |= op == SET && get(o, "type");
        (event.empty() ? script : handlers).push_back(e);
    }

    void read(const std::string &path) {
        cJSON *root = cJSON_Parse(slurp(path).c_str());
        if (!get(root, "bodies"))
            quit(2, path + ": not plain JSON; `physsim pack` makes it so");
        Json world = get(root, "world"), log = get(root, "log"), j;
        frames = (int)num(root, "frames", 60);
        gravity = vec(world, "gravity", {0, -9.81f, 0});
        up = length(gravity) > 0 ? unit(gravity) * -1 : V{0, 1, 0};
        dt = 1 / num(world, "hz", 60);
        sleep = flag(world, "sleep", true);
        continuous = flag(world, "continuous", true);
        log_events = flag(log, "events", true);
        log_queries = flag(log, "queries", true);
        states = (int)num(log, "states", 0);
        watch_all = !get(log, "bodies");
        watch = strings(log, "bodies");
        int index = 0;
        cJSON_ArrayForEach (j, get(root, "bodies"))
            read_body(j, index++);
        cJSON_ArrayForEach (j, get(root, "joints"))
            read_joint(j);
        cJSON_ArrayForEach (j, get(root, "script"))
            read_entry(j);
        cJSON_Delete(root);
    }
};

} // namespace sc
