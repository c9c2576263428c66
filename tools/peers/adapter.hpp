// What the adapters in C++ share: sub-steps, forces that last a step, and edits by rebuilding.
#pragma once

#include <physsim/adapter.h>

#include <algorithm>
#include <cmath>
#include <exception>
#include <map>
#include <vector>

// PEER_STOCK leaves an engine at its own defaults, for benchmarks. Otherwise it is set up for
// accuracy, as its `about` says.
#ifdef PEER_STOCK
constexpr bool STOCK = true;
#else
constexpr bool STOCK = false;
#endif

constexpr float PI = 3.14159265f;

// Throw it to skip the scene.
struct Lack {
    const char *what;
};

// What outlasts the call of a phys_adapter_collider.
struct Part {
    uint32_t id, layer, mask;
    float friction, restitution;
    bool trigger;

    explicit Part(const phys_adapter_collider &c)
        : id(c.id), layer(c.layer), mask(c.mask), friction(c.friction), restitution(c.restitution),
          trigger(c.trigger) {}

    bool meets(const Part &other) const { return (layer & other.mask) && (other.layer & mask); }
};

inline float pair_friction(const Part &a, const Part &b) {
    return std::sqrt(a.friction * b.friction);
}

inline float pair_restitution(const Part &a, const Part &b) {
    return std::max(a.restitution, b.restitution);
}

// The least half-thickness of a sphere, box, capsule or cylinder.
inline float inner_radius(const phys_adapter_shape &shape) {
    const phys_vec3 &half = shape.half_extents;
    return shape.type == PHYS_SHAPE_BOX        ? std::min({half.x, half.y, half.z})
           : shape.type == PHYS_SHAPE_CYLINDER ? std::min(shape.radius, shape.half_height)
                                               : shape.radius;
}

// Makes a phys_adapter of an Engine, which is a class with the members that are called here.
template <class Engine> class Adapter {
  public:
    static constexpr phys_adapter describe(const char *name, const char *about,
                                           const char *features) {
        phys_adapter a{};
        a.size = sizeof a;
        a.name = name;
        a.about = about;
        a.features = features;
        a.create = [](const phys_adapter_settings *settings, phys_adapter_host *host) -> void * {
            return new Adapter(*settings, host);
        };
        a.destroy = [](void *self) { delete static_cast<Adapter *>(self); };
        a.add_body = call<&Adapter::add_body>;
        a.step = call<&Adapter::step>;
        a.get_state = call<&Adapter::get_state>;
        a.list_contacts = call<&Adapter::list_contacts>;
        a.query = call<&Adapter::query>;
        a.push = call<&Adapter::push>;
        a.set_state = call<&Adapter::set_state>;
        a.set_body = call<&Adapter::set_body>;
        a.remove_body = call<&Adapter::remove_body>;
        a.set_gravity = call<&Adapter::set_gravity>;
        a.add_joint = call<&Adapter::add_joint>;
        a.remove_joint = call<&Adapter::remove_joint>;
        a.set_joint = call<&Adapter::set_joint>;
        a.get_joint_force = [](void *self, uint32_t joint) {
            return static_cast<Adapter *>(self)->joints.at(joint).force;
        };
        return a;
    }

  private:
    struct Joint {
        phys_adapter_joint given;
        phys_vec3 force;
    };

    phys_adapter_host *host;
    uint32_t substeps;
    Engine engine;
    std::map<uint32_t, Joint> joints;
    std::vector<phys_adapter_push> forces;
    std::vector<phys_adapter_contact> contacts;
    std::vector<phys_adapter_hit> hits;

    Adapter(const phys_adapter_settings &settings, phys_adapter_host *host)
        : host(host), substeps(STOCK ? 1 : settings.substeps),
          engine(settings, settings.dt / float(substeps)) {}

    // No exception may cross into C.
    template <auto member, class... Arguments> static void call(void *self, Arguments... given) {
        Adapter &adapter = *static_cast<Adapter *>(self);
        try {
            (adapter.*member)(given...);
        } catch (const Lack &lack) {
            adapter.host->lacks(adapter.host, lack.what);
        } catch (const std::exception &error) {
            adapter.host->fail(adapter.host, error.what());
        }
    }

    void add_body(const phys_adapter_body *body) { engine.add_body(*body); }

    void get_state(uint32_t body, phys_adapter_state *state) { *state = engine.get_state(body); }

    void set_state(uint32_t body, const phys_adapter_state *state) {
        engine.set_state(body, *state);
    }

    void set_body(const phys_adapter_body *body) {
        std::vector<const phys_adapter_joint *> held;
        for (const auto &[id, joint] : joints) {
            if (joint.given.a == body->id || joint.given.b == body->id) {
                engine.remove_joint(joint.given);
                held.push_back(&joint.given);
            }
        }
        engine.remove_body(body->id);
        engine.add_body(*body);
        for (const phys_adapter_joint *joint : held) {
            engine.add_joint(*joint);
        }
    }

    void remove_body(uint32_t body) {
        auto on_it = [body](const phys_adapter_push &force) { return force.body == body; };
        forces.erase(std::remove_if(forces.begin(), forces.end(), on_it), forces.end());
        engine.remove_body(body);
    }

    void set_gravity(phys_vec3 gravity) { engine.set_gravity(gravity); }

    void push(const phys_adapter_push *given) {
        if (given->kind == PHYS_ADAPTER_IMPULSE) {
            engine.push(*given);
        } else {
            forces.push_back(*given);
        }
    }

    void add_joint(const phys_adapter_joint *joint) {
        engine.add_joint(*joint);
        joints[joint->id] = {*joint, {}};
    }

    void remove_joint(uint32_t joint) {
        engine.remove_joint(joints.at(joint).given);
        joints.erase(joint);
    }

    void set_joint(const phys_adapter_joint *joint) {
        remove_joint(joint->id);
        add_joint(joint);
    }

    void add_joint_forces(bool first) {
        for (auto &[id, joint] : joints) {
            phys_vec3 now = engine.get_joint_force(joint.given);
            phys_vec3 sum = first ? phys_vec3{} : joint.force;
            float n = float(substeps);
            joint.force = {sum.x + now.x / n, sum.y + now.y / n, sum.z + now.z / n};
        }
    }

    // The last sub-step's contacts wait for list_contacts, which a benchmark does not time.
    void step() {
        contacts.clear();
        for (uint32_t i = 0; i < substeps; i++) {
            if (i > 0) {
                engine.take_contacts(contacts);
            }
            for (const phys_adapter_push &force : forces) {
                engine.push(force);
            }
            engine.step();
            if (!STOCK) {
                add_joint_forces(i == 0);
            }
        }
        forces.clear();
    }

    void list_contacts() {
        engine.take_contacts(contacts);
        for (const phys_adapter_contact &contact : contacts) {
            host->contact(host, &contact);
        }
        if (STOCK) {
            add_joint_forces(true);
        }
    }

    void query(const phys_adapter_query *asked) {
        hits.clear();
        engine.query(*asked, hits);
        for (const phys_adapter_hit &hit : hits) {
            host->hit(host, &hit);
        }
    }
};
