// The interface between the shared main loop and one engine.
#pragma once

#include "scene.hpp"

namespace sc {

// What each runner implements. Bodies, joints and colliders go by their index in the scene.
struct Peer {
    Scene &scene;
    std::vector<Change> changes; // filled by step()
    std::vector<int> broken;     // joints, filled by step()
    bool parallel_queries = true;

    explicit Peer(Scene &s) : scene(s) {}

    virtual void add_bodies(int from, int to) = 0;
    virtual void add_joint(int joint) = 0;
    virtual void remove_body(int body) = 0;
    virtual void remove_joint(int joint) = 0;
    virtual void step() = 0;
    virtual State state(int body) = 0;
    virtual void set_pose(int body, V position, Q rotation) = 0;
    virtual void set_velocity(int body, V velocity, V spin) = 0;
    virtual void
    respec(int body,
           const Spec &before) = 0; // type, mass, gravity scale, filter or trigger changed
    virtual void push(int body, V value, const V *point, bool force) = 0;
    virtual void twist(int body, V torque) = 0;
    virtual void prepare(const Query &) = 0;
    virtual void query(const Query &, V origin,
                       std::vector<Hit> &hits) = 0; // any order, repeats allowed
};

} // namespace sc
