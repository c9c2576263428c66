// The main loop: steps a peer, runs the script and its handlers, and writes the log.
#pragma once

#include "log.hpp"
#include "peer.hpp"

#include <atomic>
#include <cstring>
#include <thread>
#include <utility>

namespace sc {

// Keeps each collider's deepest or nearest hit, in the log's order.
inline void sort_hits(const Query &q, std::vector<Hit> &hits) {
    std::sort(hits.begin(), hits.end(), [&](auto &l, auto &r) {
        return l.collider != r.collider ? l.collider < r.collider
               : q.op == OVERLAP        ? l.value > r.value
                                        : l.value < r.value;
    });
    hits.erase(std::unique(hits.begin(), hits.end(),
                           [](auto &l, auto &r) { return l.collider == r.collider; }),
               hits.end());
    if (q.op != OVERLAP)
        std::stable_sort(hits.begin(), hits.end(),
                         [](auto &l, auto &r) { return l.value < r.value; });
    if (!q.all)
        hits.resize(1);
}

// Whether a number passes a check: null, a range, or a number within the tolerance.
inline bool holds(Json check, float value, float tolerance) {
    if (cJSON_IsObject(check))
        return value >= num(check, "min", -INFINITY) && value <= num(check, "max", INFINITY);
    return !cJSON_IsNumber(check) || std::fabs(value - check->valuedouble) <= tolerance;
}

inline bool holds(Json check, V value, float tolerance) {
    return holds(cJSON_GetArrayItem(check, 0), value.x, tolerance) &&
           holds(cJSON_GetArrayItem(check, 1), value.y, tolerance) &&
           holds(cJSON_GetArrayItem(check, 2), value.z, tolerance);
}

struct Run {
    Peer &peer;
    Scene &scene = peer.scene;
    Events events{scene};
    int frame = 0;
    long long hit_count = 0;
    const Event *event = nullptr; // in a handler: as `self`, its collider `a`, received it

    // The body that a name, $self or $other stands for; -1 if it is gone.
    int find(const std::string &name) {
        if (!event || (name != "$self" && name != "$other"))
            return scene.find(name);
        int body = scene.owner[name == "$self" ? event->contact.a : event->contact.b];
        return scene.bodies[body].alive ? body : -1;
    }

    std::vector<int> select(const std::string &pattern) {
        std::vector<int> bodies;
        if (pattern.find('*') == std::string::npos) {
            if (int body = find(pattern); body >= 0)
                bodies.push_back(body);
            return bodies;
        }
        for (size_t i = 0; i < scene.bodies.size(); i++)
            if (scene.bodies[i].alive && fits(pattern, scene.bodies[i].name))
                bodies.push_back(i);
        return bodies;
    }

    bool anchored(Json o) { return !get(o, "relative_to") || find(text(o, "relative_to")) >= 0; }

    V origin_of(Json o) {
        return get(o, "relative_to") ? peer.state(find(text(o, "relative_to"))).position : V{};
    }

    bool allows(Json condition) {
        std::vector<int> bodies = select(text(condition, "body"));
        if (!flag(condition, "exists", true))
            return bodies.empty();
        if (get(condition, "rotation") || get(condition, "take"))
            lacks("`if` with `rotation` or `take`");
        float tolerance = num(condition, "tolerance", 0.001f);
        auto number = [&](const char *key, auto value) {
            return holds(get(condition, key), value, tolerance);
        };
        auto is = [&](const char *key, bool value) { return flag(condition, key, value) == value; };
        return !bodies.empty() && anchored(condition) &&
               std::all_of(bodies.begin(), bodies.end(), [&](int body) {
                   State s = peer.state(body);
                   return number("position", s.position - origin_of(condition)) &&
                          number("velocity", s.velocity) && number("angular_velocity", s.spin) &&
                          number("speed", length(s.velocity)) && is("grounded", s.grounded) &&
                          is("on_wall", s.on_wall) && is("asleep", s.asleep);
               });
    }

    void log_hits(const Entry &e, const std::string &suffix, const std::vector<Hit> &hits) {
        record(text(e.json, "do"), frame), put("name", text(e.json, "name") + suffix),
            printf(",\"hits\":[");
        for (const Hit &h : hits) {
            printf("%s{\"%s\":", &h == &hits[0] ? "" : ",",
                   e.op == OVERLAP ? "penetration" : "distance"),
                put(h.value);
            put("collider", scene.collider_name(h.collider)), put("point", h.point),
                put("normal", h.normal), putchar('}');
        }
        puts("]}");
    }

    long long run_query(const Entry &e) {
        Json o = e.json;
        V origin = origin_of(o) + vec(o, e.op == OVERLAP ? "position" : "origin");
        Query q{e.op,
                e.op == RAYCAST ? nullptr : scene.read_shape(o),
                rotation(o),
                unit(vec(o, "direction")),
                num(o, "max_distance",
                    1000 + length(origin) +
                        scene.extent), // peers cast segments, so "unlimited" needs an end
                e.op == OVERLAP || flag(o, "all", false),
                flag(o, "triggers", true),
                bits(o, "mask", ~0u),
                {}};
        for (const std::string &pattern : strings(o, "ignore"))
            for (int body : select(pattern))
                q.ignore.push_back(body);
        peer.prepare(q);
        Grid g = grid(o);
        const int batch = 1024;
        const bool aimed = e.op == OVERLAP || length(q.direction) > 0;
        std::atomic<int> next{0};
        std::atomic<long long> total{0};
        auto work = [&] {
            std::vector<Hit> hits;
            long long count = 0;
            for (int from; (from = next.fetch_add(batch)) < g.size();)
                for (int i = from, to = std::min(from + batch, g.size()); i < to; i++) {
                    hits.clear();
                    if (aimed)
                        peer.query(q, origin + g.shift(i), hits);
                    if (hits.size() > 1)
                        sort_hits(q, hits);
                    count += hits.size();
                    if (scene.log_queries)
                        log_hits(e, g.given ? "-" + std::to_string(i) : "", hits);
                }
            total += count;
        };
        std::vector<std::thread> helpers;
        if (peer.parallel_queries && !scene.log_queries && g.size() > batch)
            for (int t = 1; t < scene.threads; t++)
                helpers.emplace_back(work);
        work();
        for (auto &t : helpers)
            t.join();
        return total;
    }

    void set(int body, Json o) {
        if (get(o, "type") || get(o, "mass") || get(o, "gravity_scale") || get(o, "layer") ||
            get(o, "mask") || get(o, "trigger")) {
            const Spec &before = scene.spec(body);
            Spec &s = scene.specs.emplace_back(before);
            if (get(o, "type"))
                s.type = body_type(o);
            if (get(o, "mass"))
                s.mass = num(o, "mass", 1), s.density = 0;
            s.gravity_scale = num(o, "gravity_scale", s.gravity_scale);
            for (Collider &c : s.colliders)
                c.layer = bits(o, "layer", c.layer), c.mask = bits(o, "mask", c.mask),
                c.trigger = flag(o, "trigger", c.trigger);
            scene.bodies[body].spec = &s;
            peer.respec(body, before);
        }
        State s = peer.state(body);
        if (get(o, "position") || get(o, "rotation"))
            peer.set_pose(body, vec(o, "position", s.position), rotation(o, s.rotation));
        if ((get(o, "velocity") || get(o, "angular_velocity")) && scene.spec(body).type != STATIC)
            peer.set_velocity(body, vec(o, "velocity", s.velocity),
                              vec(o, "angular_velocity", s.spin));
    }

    void remove(Json o) {
        int body = find(text(o, "body"));
        for (size_t i = 0; i < scene.joints.size(); i++) {
            Joint &j = scene.joints[i];
            bool chosen = get(o, "joint") ? j.name == text(o, "joint")
                                          : body >= 0 && (j.a == body || j.b == body);
            if (j.alive && chosen)
                peer.remove_joint(i), j.alive = false;
        }
        if (body < 0)
            return;
        events.drop(body, frame, flag(o, "exit_events", false));
        peer.remove_body(body);
        scene.bodies[body].alive = false;
    }

    void spawn(Json o) {
        int from = scene.bodies.size();
        scene.read_body(get(o, "body"), from, origin_of(o));
        scene.index_names();
        peer.add_bodies(from, scene.bodies.size());
    }

    void log_callback() {
        record("callback", frame), put("event", event->kind);
        put("self", scene.collider_name(event->contact.a)),
            put("other", scene.collider_name(event->contact.b));
        if (event->contact.begin)
            put(event->contact);
        puts("}");
    }

    void perform(Entry &e) {
        Json o = e.json;
        if (e.spent || !anchored(o) || (get(o, "if") && !allows(get(o, "if"))))
            return;
        e.spent = flag(o, "once", false);
        if (e.op <= OVERLAP)
            return void(hit_count += run_query(e));
        if (e.op == SPAWN)
            return spawn(o);
        if (e.op == REMOVE)
            return remove(o);
        if (e.op == LOG)
            return log_callback();
        int body = find(text(o, "body"));
        if (body < 0)
            return;
        if (e.op == SET)
            return set(body, o);
        if (scene.spec(body).type != DYNAMIC)
            return;
        if (e.op == TORQUE)
            return peer.twist(body, vec(o, "value"));
        V point = vec(o, "point");
        peer.push(body, vec(o, "value"), get(o, "point") ? &point : nullptr, e.op == FORCE);
    }

    void deliver(const Event &received) {
        event = &received;
        for (Entry &e : scene.handlers)
            if (find("$self") >= 0 && find("$other") >= 0 && text(e.json, "on") == received.kind &&
                scene.names(text(e.json, "self", "*"), received.contact.a) &&
                scene.names(text(e.json, "other", "*"), received.contact.b))
                perform(e);
        event = nullptr;
    }

    void step() {
        peer.step();
        events.step(frame, peer.changes);
        for (int j : std::exchange(peer.broken, {})) {
            if (!scene.joints[j].alive)
                continue;
            peer.remove_joint(j), scene.joints[j].alive = false;
            record("joint_break", frame), put("joint", scene.joints[j].name), puts("}");
        }
        for (Event &raised : std::exchange(events.pending, {})) {
            deliver(raised);
            std::swap(raised.contact.a, raised.contact.b),
                raised.contact.normal = raised.contact.normal * -1;
            deliver(raised);
        }
    }

    void log_states() {
        for (size_t i = 0; i < scene.bodies.size(); i++) {
            const Body &b = scene.bodies[i];
            auto watched = [&](const std::string &pattern) { return fits(pattern, b.name); };
            if (!b.alive ||
                !(scene.watch_all ? b.spec->type != STATIC
                                  : std::any_of(scene.watch.begin(), scene.watch.end(), watched)))
                continue;
            State s = peer.state(i);
            record("state", frame), put("body", b.name), put("position", s.position);
            put("rotation", {s.rotation.x, s.rotation.y, s.rotation.z, s.rotation.w}),
                put("velocity", s.velocity), put("angular_velocity", s.spin);
            auto word = [](bool f) { return f ? "true" : "false"; };
            printf(",\"grounded\":%s,\"on_wall\":%s,\"asleep\":%s}\n", word(s.grounded),
                   word(s.on_wall), word(s.asleep));
        }
    }

    void play() {
        for (frame = 0; frame <= scene.frames; frame++) {
            if (frame)
                step();
            for (Entry &e : scene.script)
                if (frame >= e.from && frame <= e.to && (frame - e.from) % e.every == 0)
                    perform(e);
            if (frame == scene.frames || (scene.states && frame % scene.states == 0))
                log_states();
        }
        events.finish(scene.frames);
        record("end", scene.frames),
            printf(",\"events\":%lld,\"hits\":%lld}\n", events.raised, hit_count);
    }
};

template <class P> [[noreturn]] void run(int argc, char **argv, const char *engine) {
    Scene scene;
    std::string path, usage = std::string("usage: ") + argv[0] + " SCENE [--threads N]";
    for (int i = 1; i < argc; i++) {
        if (!strcmp(argv[i], "--threads") && i + 1 < argc)
            scene.threads = std::max(1, atoi(argv[++i]));
        else if (argv[i][0] != '-' && path.empty())
            path = argv[i];
        else
            quit(2, usage);
    }
    if (path.empty())
        quit(2, usage);
    scene.read(path);
    P peer(scene);
    peer.add_bodies(0, scene.bodies.size());
    for (size_t i = 0; i < scene.joints.size(); i++)
        peer.add_joint(i);

    printf("{\"type\":\"header\",\"log\":1"), put("engine", engine),
        put("scene", path.substr(path.rfind('/') + 1)), puts("}");
    Run{peer}.play();
    _Exit(fflush(stdout) ? 3 : 0); // no peer is charged for tearing its world down
}

} // namespace sc
