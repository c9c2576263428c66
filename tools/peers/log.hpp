// The JSON Lines log, and the events in it.
#pragma once

#include "scene.hpp"

namespace sc {

inline void put(const char *key, const std::string &s) {
    printf(",\"%s\":\"", key);
    for (unsigned char c : s)
        c < 32 || c == '"' || c == '\\' ? printf("\\u%04x", c) : putchar(c);
    putchar('"');
}

inline void put(float f) { std::isfinite(f) ? printf("%.9g", f + 0.0f) : printf("null"); }

inline void put(const char *key, float f) { printf(",\"%s\":", key), put(f); }

inline void put(const char *key, std::initializer_list<float> values) {
    printf(",\"%s\":", key);
    char before = '[';
    for (float f : values)
        putchar(before), put(f), before = ',';
    putchar(']');
}

inline void put(const char *key, V v) { put(key, {v.x, v.y, v.z}); }

inline void put(const Change &c) {
    put("point", c.point), put("normal", c.normal), put("penetration", c.penetration);
}

inline void record(const std::string &type, int frame) {
    printf("{\"type\":\"%s\",\"frame\":%d", type.c_str(), frame);
}

struct Event {
    std::string kind;
    Change contact;
};

// Turns a peer's own begin and end notices into physsim's events, one pair of colliders at a time.
// Stays are counted by arithmetic, so a resting pair costs the peer nothing here.
struct Events {
    struct Pair {
        int contacts = 0, since = 0;
        bool trigger = false;
    };

    const Scene &scene;
    std::unordered_map<uint64_t, Pair> pairs;
    long long raised = 0;
    std::vector<Event> pending; // this step's, kept only if the scene has handlers

    static uint64_t key(const Change &c) { return (uint64_t)c.a << 32 | (uint32_t)c.b; }

    void names(uint64_t k) {
        put("a", scene.collider_name(k >> 32)), put("b", scene.collider_name((uint32_t)k));
    }

    void close(const char *type, uint64_t k, int frame, int stays) {
        if (scene.log_events)
            record(type, frame), names(k), printf(",\"stays\":%d}\n", stays);
    }

    void enter(const char *kind, const Change &c, int frame) {
        if (!scene.handlers.empty())
            pending.push_back({kind, c});
        if (scene.log_events)
            record(kind, frame), names(key(c)), put(c), puts("}");
    }

    void exit(uint64_t k, const Pair &p, int frame, int stays) {
        raised++;
        const char *kind = p.trigger ? "trigger_exit" : "collision_exit";
        if (!scene.handlers.empty())
            pending.push_back({kind, {int(k >> 32), int(uint32_t(k)), false, {}, {}, 0}});
        close(kind, k, frame, stays);
    }

    void step(int frame, std::vector<Change> &changes) {
        for (Change &c : changes)
            if (c.a > c.b)
                std::swap(c.a, c.b), c.normal = c.normal * -1;
        std::sort(changes.begin(), changes.end(), [](auto &l, auto &r) { return key(l) < key(r); });
        for (size_t i = 0; i < changes.size();) {
            uint64_t k = key(changes[i]);
            const Body &a = scene.bodies[scene.owner[changes[i].a]],
                       &b = scene.bodies[scene.owner[changes[i].b]];
            const Change *deepest = nullptr;
            int net = 0;
            for (; i < changes.size() && key(changes[i]) == k; i++) {
                net += changes[i].begin ? 1 : -1;
                if (changes[i].begin && (!deepest || changes[i].penetration > deepest->penetration))
                    deepest = &changes[i];
            }
            auto it = pairs.find(k);
            if (it != pairs.end()) {
                if ((it->second.contacts += net) <= 0)
                    exit(k, it->second, frame, frame - it->second.since - 1), pairs.erase(it);
            } else if (net > 0 && a.alive && b.alive &&
                       (a.spec->type != STATIC || b.spec->type != STATIC)) {
                bool trigger =
                    scene.collider(deepest->a).trigger || scene.collider(deepest->b).trigger;
                pairs[k] = {net, frame, trigger};
                enter(trigger ? "trigger_enter" : "collision_enter", *deepest, frame);
            }
        }
        changes.clear();
        raised += pairs.size();
    }

    std::vector<uint64_t> sorted(int body = -1) {
        std::vector<uint64_t> keys;
        for (auto &[k, p] : pairs)
            if (body < 0 || scene.owner[k >> 32] == body || scene.owner[(uint32_t)k] == body)
                keys.push_back(k);
        std::sort(keys.begin(), keys.end());
        return keys;
    }

    void drop(int body, int frame, bool exits) {
        for (uint64_t k : sorted(body)) {
            if (exits)
                exit(k, pairs[k], frame, frame - pairs[k].since);
            pairs.erase(k);
        }
    }

    void finish(int frame) {
        if (scene.log_events)
            for (uint64_t k : sorted())
                close("touching", k, frame, frame - pairs[k].since);
    }
};

} // namespace sc
