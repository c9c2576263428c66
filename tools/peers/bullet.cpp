// The adapter for Bullet.
#include <BulletCollision/CollisionDispatch/btCollisionObjectWrapper.h>
#include <BulletCollision/CollisionDispatch/btInternalEdgeUtility.h>
#include <BulletCollision/NarrowPhaseCollision/btRaycastCallback.h>
#include <LinearMath/btConvexHullComputer.h>
#include <btBulletDynamicsCommon.h>

#include <array>
#include <memory>

#include "adapter.hpp"

namespace {

constexpr float MARGIN = STOCK ? CONVEX_DISTANCE_MARGIN : 0.004f;

btVector3 to(phys_vec3 v) { return {v.x, v.y, v.z}; }

btTransform to(phys_pose p) {
    return btTransform({p.rotation.x, p.rotation.y, p.rotation.z, p.rotation.w}, to(p.position));
}

phys_vec3 from(const btVector3 &v) { return {v.x(), v.y(), v.z()}; }

// ---- Shapes

struct Leaf {
    std::unique_ptr<btTriangleIndexVertexArray> triangles;
    std::unique_ptr<btTriangleInfoMap> edges;
    std::unique_ptr<btCollisionShape> shape;
    float inner = 0; // The radius of a sphere about its origin that lies within it.
};

// Bullet's margin lies outside a hull, so the hull is shrunk by as much.
Leaf make_hull(const phys_adapter_shape &s, const btTransform &place) {
    Leaf leaf;
    leaf.inner = BT_LARGE_FLOAT;
    for (size_t i = 0; i < 3 * size_t(s.triangle_count); i += 3) {
        auto corner = [&](size_t k) { return place(to(s.vertices[s.indices[i + k]])); };
        btVector3 normal = (corner(1) - corner(0)).cross(corner(2) - corner(0)).safeNormalize();
        leaf.inner = std::min(leaf.inner, btFabs(normal.dot(corner(0))));
    }
    btConvexHullComputer hull;
    float margin =
        hull.compute(&s.vertices[0].x, sizeof(phys_vec3), int(s.vertex_count), MARGIN, 0.25f);
    if (margin < 0) {
        throw Lack{"a way to build one of the hulls"};
    }
    auto shape = std::make_unique<btConvexHullShape>();
    shape->setMargin(margin);
    for (int i = 0; i < hull.vertices.size(); i++) {
        shape->addPoint(place(hull.vertices[i]), i + 1 == hull.vertices.size());
    }
    leaf.shape = std::move(shape);
    return leaf;
}

Leaf make_mesh(const phys_adapter_shape &s) {
    Leaf leaf;
    leaf.triangles = std::make_unique<btTriangleIndexVertexArray>(
        int(s.triangle_count), reinterpret_cast<int *>(const_cast<uint32_t *>(s.indices)),
        int(3 * sizeof(int)), int(s.vertex_count), const_cast<float *>(&s.vertices[0].x),
        int(sizeof(phys_vec3)));
    auto shape = std::make_unique<btBvhTriangleMeshShape>(leaf.triangles.get(), true);
    if (!STOCK) {
        leaf.edges = std::make_unique<btTriangleInfoMap>();
        btGenerateInternalEdgeInfo(shape.get(), leaf.edges.get());
    }
    leaf.shape = std::move(shape);
    return leaf;
}

Leaf make_primitive(const phys_adapter_shape &s) {
    Leaf leaf;
    leaf.inner = inner_radius(s);
    if (s.type == PHYS_SHAPE_SPHERE) {
        leaf.shape = std::make_unique<btSphereShape>(s.radius);
    } else if (s.type == PHYS_SHAPE_CAPSULE) {
        leaf.shape = std::make_unique<btCapsuleShape>(s.radius, 2 * s.half_height);
    } else {
        leaf.shape.reset(s.type == PHYS_SHAPE_BOX
                             ? static_cast<btConvexShape *>(new btBoxShape(to(s.half_extents)))
                             : new btCylinderShape({s.radius, s.half_height, s.radius}));
        leaf.shape->setMargin(std::min(MARGIN, leaf.shape->getMargin()));
    }
    return leaf;
}

// Builds each distinct shape once.
class Shapes {
  public:
    // A hull is moved by `place`, which then becomes the identity.
    const Leaf &leaf(const phys_adapter_shape &s, btTransform &place) {
        const phys_vec3 &half = s.half_extents;
        std::array<float, 16> key{s.radius, s.half_height, half.x, half.y, half.z};
        if (s.type == PHYS_SHAPE_HULL) {
            place.getOpenGLMatrix(key.data());
        }
        Leaf &slot = leaves[{s.type, s.surface, key}];
        if (!slot.shape) {
            slot = s.type == PHYS_SHAPE_HULL   ? make_hull(s, place)
                   : s.type == PHYS_SHAPE_MESH ? make_mesh(s)
                                               : make_primitive(s);
        }
        place = s.type == PHYS_SHAPE_HULL ? btTransform::getIdentity() : place;
        return slot;
    }

  private:
    std::map<std::tuple<int, uint32_t, std::array<float, 16>>, Leaf> leaves;
};

// ---- Bodies

// Bullet's origin of a body is its centre of mass, on its principal axes: `centre` is that frame.
struct Body : btRigidBody {
    uint32_t id;
    std::vector<Part> parts;
    std::unique_ptr<btCollisionShape> compound;
    btTransform centre;
    float gravity_scale;
    bool has_mesh = false;

    explicit Body(const btRigidBodyConstructionInfo &info) : btRigidBody(info) {}

    const Part &part(int child) const { return parts[parts.size() > 1 ? child : 0]; }
};

const Body &body_of(const void *object) {
    return *static_cast<const Body *>(static_cast<const btCollisionObject *>(object));
}

int child_of(const btCollisionObjectWrapper *wrapper) {
    for (; wrapper->m_parent; wrapper = wrapper->m_parent) {
        if (wrapper->m_parent->getCollisionShape()->isCompound()) {
            return wrapper->m_index;
        }
    }
    return 0;
}

// A query's probe is no Body, and has no user index.
bool adjust_contact(btManifoldPoint &p, const btCollisionObjectWrapper *a, int part_a, int index_a,
                    const btCollisionObjectWrapper *b, int part_b, int index_b) {
    if (a->getCollisionObject()->getUserIndex() < 0 ||
        b->getCollisionObject()->getUserIndex() < 0) {
        return false;
    }
    auto is_mesh = [](const btCollisionObjectWrapper *side) {
        return side->getCollisionObject()->getCollisionShape()->isConcave();
    };
    if (!STOCK && is_mesh(b)) {
        btAdjustInternalEdgeContacts(p, b, a, part_b, index_b);
    } else if (!STOCK && is_mesh(a)) {
        btAdjustInternalEdgeContacts(p, a, b, part_a, index_a);
    }
    p.m_index0 = child_of(a);
    p.m_index1 = child_of(b);
    const Part &on_a = body_of(a->getCollisionObject()).part(p.m_index0);
    const Part &on_b = body_of(b->getCollisionObject()).part(p.m_index1);
    p.m_combinedFriction = pair_friction(on_a, on_b);
    p.m_combinedRestitution = pair_restitution(on_a, on_b);
    return true;
}

// ---- Queries

bool sees(const phys_adapter_query &asked, const btBroadphaseProxy *proxy) {
    const Body &body = body_of(proxy->m_clientObject);
    return !body.parts.empty() &&
           phys_adapter_sees(&asked, body.id, body.parts[0].layer, body.parts[0].trigger);
}

template <class Base> struct Answer : Base {
    const phys_adapter_query &asked;
    uint32_t index;
    std::vector<phys_adapter_hit> &out;

    Answer(const phys_adapter_query &asked, uint32_t index, std::vector<phys_adapter_hit> &out)
        : asked(asked), index(index), out(out) {}

    bool needsCollision(btBroadphaseProxy *proxy) const override { return sees(asked, proxy); }
};

template <class Base> struct Cast : Answer<Base> {
    using Answer<Base>::Answer;

    float keep(const btCollisionObject *object, const btCollisionWorld::LocalShapeInfo *info,
               const btVector3 &point, const btVector3 &normal, bool in_world, float fraction) {
        const Body &body = body_of(object);
        if (body.parts.size() > 1 && body.has_mesh) {
            throw Lack{"the part that a query hits in a compound with a mesh"};
        }
        this->out.push_back(
            {this->index, body.part(info ? info->m_triangleIndex : 0).id, from(point),
             from((in_world ? normal : body.getWorldTransform().getBasis() * normal).normalized()),
             fraction * this->asked.max_distance});
        return this->m_closestHitFraction = this->asked.all ? 1 : fraction;
    }
};

struct Ray final : Cast<btCollisionWorld::RayResultCallback> {
    using Cast::Cast;

    btScalar addSingleResult(btCollisionWorld::LocalRayResult &r, bool in_world) override {
        btVector3 point =
            to(asked.origins[index]) + to(asked.direction) * (asked.max_distance * r.m_hitFraction);
        return keep(r.m_collisionObject, r.m_localShapeInfo, point, r.m_hitNormalLocal, in_world,
                    r.m_hitFraction);
    }
};

struct Sweep final : Cast<btCollisionWorld::ConvexResultCallback> {
    using Cast::Cast;

    btScalar addSingleResult(btCollisionWorld::LocalConvexResult &r, bool in_world) override {
        return keep(r.m_hitCollisionObject, r.m_localShapeInfo, r.m_hitPointLocal,
                    r.m_hitNormalLocal, in_world, r.m_hitFraction);
    }
};

struct Overlap final : Answer<btCollisionWorld::ContactResultCallback> {
    using Answer::Answer;

    btScalar addSingleResult(btManifoldPoint &p, const btCollisionObjectWrapper *a, int, int,
                             const btCollisionObjectWrapper *b, int, int) override {
        bool swapped = b->getCollisionObject()->getUserIndex() < 0;
        const btCollisionObjectWrapper *other = swapped ? a : b;
        if (p.getDistance() <= 0) {
            out.push_back({index, body_of(other->getCollisionObject()).part(child_of(other)).id,
                           from(swapped ? p.m_positionWorldOnA : p.m_positionWorldOnB),
                           from(swapped ? -p.m_normalWorldOnB : p.m_normalWorldOnB),
                           -p.getDistance()});
        }
        return 0;
    }
};

// ---- Joints

btTypedConstraint *make_ball(const phys_adapter_joint &j, btRigidBody &a, btRigidBody &b,
                             const btTransform &in_a, const btTransform &in_b) {
    if (j.motor.enabled || (j.limits.enabled && j.limits.min != -j.limits.max)) {
        throw Lack{"a ball joint with a motor or uneven twist limits"};
    }
    if (!j.limits.enabled && j.cone < 0) {
        return new btPoint2PointConstraint(a, b, in_a.getOrigin(), in_b.getOrigin());
    }
    auto *made = new btConeTwistConstraint(a, b, in_a, in_b);
    float swing = j.cone < 0 ? BT_LARGE_FLOAT : j.cone;
    made->setLimit(swing, swing, j.limits.enabled ? j.limits.max : BT_LARGE_FLOAT);
    return made;
}

btTypedConstraint *make_joint(const phys_adapter_joint &j, btRigidBody &a, btRigidBody &b,
                              const btTransform &in_a, const btTransform &in_b, float h) {
    if (j.type == PHYS_JOINT_FIXED) {
        return new btFixedConstraint(a, b, in_a, in_b);
    }
    if (j.type == PHYS_JOINT_BALL) {
        return make_ball(j, a, b, in_a, in_b);
    }
    if (j.type == PHYS_JOINT_HINGE) {
        if (j.limits.enabled && std::max(-j.limits.min, j.limits.max) > PI) {
            throw Lack{"limits past half a turn"};
        }
        btTransform z_to_x(btQuaternion({0, 1, 0}, PI / 2));
        auto *made = new btHingeConstraint(a, b, in_a * z_to_x, in_b * z_to_x);
        if (j.limits.enabled) {
            made->setLimit(j.limits.min, j.limits.max);
        }
        made->enableAngularMotor(j.motor.enabled, j.motor.speed, j.motor.max_force * h);
        return made;
    }
    auto *made = new btSliderConstraint(b, a, in_b, in_a, true);
    if (j.limits.enabled) {
        made->setLowerLinLimit(j.limits.min);
        made->setUpperLinLimit(j.limits.max);
    }
    made->setPoweredLinMotor(j.motor.enabled);
    made->setTargetLinMotorVelocity(j.motor.speed);
    made->setMaxLinMotorForce(j.motor.max_force);
    return made;
}

// ---- The world

class Bullet final : btOverlapFilterCallback {
  public:
    Bullet(const phys_adapter_settings &given, float step_length)
        : settings(given), h(step_length) {
        world.setForceUpdateAllAabbs(false);
        world.getPairCache()->setOverlapFilterCallback(this);
        if (!STOCK) {
            btContactSolverInfo &solving = world.getSolverInfo();
            solving.m_numIterations = 50; // Its joints have no warm start.
            solving.m_splitImpulsePenetrationThreshold = 0;
            solving.m_restitutionVelocityThreshold = 0.5f;
        }
        gContactAddedCallback = adjust_contact;
        gCalculateCombinedFrictionCallback = [](auto *a, auto *b) {
            return btSqrt(a->getFriction() * b->getFriction());
        };
        gCalculateCombinedRestitutionCallback = [](auto *a, auto *b) {
            return btMax(a->getRestitution(), b->getRestitution());
        };
    }

    void add_body(const phys_adapter_body &given) {
        bool dynamic = given.type == PHYS_BODY_DYNAMIC;
        btRigidBody::btRigidBodyConstructionInfo info(dynamic ? given.mass : 0, nullptr, &nothing,
                                                      to(dynamic ? given.inertia : phys_vec3{}));
        info.m_linearDamping = 1 - std::exp(-given.linear_damping); // The part lost in a second.
        info.m_angularDamping = 1 - std::exp(-given.angular_damping);
        bodies.resize(std::max<size_t>(bodies.size(), given.id + 1));
        Body &body = *(bodies[given.id] = std::make_unique<Body>(info));
        body.id = given.id;
        body.setUserIndex(0);
        body.gravity_scale = given.gravity_scale;
        float inner = give_shape(body, given);
        Part first = body.parts.empty() ? Part({}) : body.parts[0];
        body.setFriction(first.friction);
        body.setRestitution(first.restitution);
        body.setCollisionFlags((given.type == PHYS_BODY_STATIC ? Body::CF_STATIC_OBJECT : 0) |
                               (given.type == PHYS_BODY_KINEMATIC ? Body::CF_KINEMATIC_OBJECT : 0) |
                               (first.trigger ? Body::CF_NO_CONTACT_RESPONSE : 0) |
                               (body.parts.size() > 1 || (body.has_mesh && !STOCK)
                                    ? Body::CF_CUSTOM_MATERIAL_CALLBACK
                                    : 0));
        uint32_t locks = given.lock_rotation;
        body.setAngularFactor(btVector3(!(locks & 1), !(locks & 2), !(locks & 4)));
        if (locks == 7) { // Contacts' effective masses take no account of the factor.
            body.setInvInertiaDiagLocal({0, 0, 0});
        }
        if (settings.continuous && dynamic && !first.trigger) {
            body.setCcdMotionThreshold(inner);
            body.setCcdSweptSphereRadius(0.8f * inner);
        }
        place(body, *given.state);
        world.addRigidBody(&body, int(first.layer), int(first.mask));
        body.setGravity(to(settings.gravity) * body.gravity_scale);
        if (given.type != PHYS_BODY_STATIC && !(dynamic && settings.sleep && given.can_sleep)) {
            body.forceActivationState(DISABLE_DEACTIVATION);
        }
        if (body.isKinematicObject()) {
            kinematic[body.id] = *given.state;
        }
        if (loaded) {
            wake_around(body);
        }
    }

    void remove_body(uint32_t id) {
        wake_around(*bodies[id]);
        world.removeRigidBody(bodies[id].get());
        bodies[id] = nullptr;
        kinematic.erase(id);
    }

    phys_adapter_state get_state(uint32_t id) const {
        const Body &body = *bodies[id];
        btTransform pose = body.getWorldTransform() * body.centre.inverse();
        btQuaternion q = pose.getRotation();
        bool driven = body.isKinematicObject();
        return {from(pose.getOrigin()),
                {q.x(), q.y(), q.z(), q.w()},
                driven ? kinematic.at(id).velocity : from(body.getLinearVelocity()),
                driven ? kinematic.at(id).angular_velocity : from(body.getAngularVelocity()),
                !body.isActive()};
    }

    void set_state(uint32_t id, const phys_adapter_state &state) {
        Body &body = *bodies[id];
        wake_around(body);
        place(body, state);
        world.updateSingleAabb(&body);
        wake_around(body);
        if (body.isKinematicObject()) {
            kinematic[id] = state;
        }
    }

    void push(const phys_adapter_push &push) {
        Body &body = *bodies[push.body];
        btVector3 arm =
            push.at_centre ? btVector3(0, 0, 0) : to(push.point) - body.getCenterOfMassPosition();
        switch (push.kind) {
        case PHYS_ADAPTER_IMPULSE: body.applyImpulse(to(push.value), arm); break;
        case PHYS_ADAPTER_FORCE: body.applyForce(to(push.value), arm); break;
        case PHYS_ADAPTER_TORQUE: body.applyTorque(to(push.value)); break;
        }
        body.activate();
    }

    void add_joint(const phys_adapter_joint &given) {
        Body &a = *bodies[given.a];
        Body *b = given.b == PHYS_ADAPTER_WORLD ? nullptr : bodies[given.b].get();
        btTransform in_b = b ? b->centre.inverseTimes(to(given.frame_b)) : to(given.frame_b);
        Joint &joint = joints[given.id];
        joint.made.reset(make_joint(given, a, b ? *b : btTypedConstraint::getFixedBody(),
                                    a.centre.inverseTimes(to(given.frame_a)), in_b, h));
        joint.made->setJointFeedback(&joint.feedback);
        world.addConstraint(joint.made.get(), b && !given.collide);
        wake(*joint.made);
    }

    void remove_joint(const phys_adapter_joint &given) {
        wake(*joints.at(given.id).made);
        world.removeConstraint(joints.at(given.id).made.get());
        joints.erase(given.id);
    }

    phys_vec3 get_joint_force(const phys_adapter_joint &given) const {
        const btJointFeedback &last = joints.at(given.id).feedback;
        return from(given.type == PHYS_JOINT_SLIDER ? last.m_appliedForceBodyB
                                                    : last.m_appliedForceBodyA);
    }

    void set_gravity(phys_vec3 gravity) {
        settings.gravity = gravity;
        for (const std::unique_ptr<Body> &body : bodies) {
            if (body) {
                body->setGravity(to(gravity) * body->gravity_scale);
                body->activate();
            }
        }
    }

    // Bullet finds a kinematic body's velocity from how it has been moved.
    void step() {
        finish_loading();
        for (const auto &[id, motion] : kinematic) {
            btTransform next;
            btTransformUtil::integrateTransform(bodies[id]->getWorldTransform(),
                                                to(motion.velocity), to(motion.angular_velocity), h,
                                                next);
            bodies[id]->setWorldTransform(next);
        }
        gContactBreakingThreshold =
            STOCK ? 0.02f : 0.002f; // A point that is apart spoils a bounce.
        world.stepSimulation(h, 0);
    }

    // Bullet keeps points that have parted. Those count only if they pushed.
    void take_contacts(std::vector<phys_adapter_contact> &out) {
        for (int i = 0; i < dispatcher.getNumManifolds(); i++) {
            btPersistentManifold &m = *dispatcher.getManifoldByIndexInternal(i);
            const Body &a = body_of(m.getBody0()), &b = body_of(m.getBody1());
            float reach =
                a.hasContactResponse() && b.hasContactResponse() ? settings.touch_margin : 0;
            for (int k = 0; k < m.getNumContacts(); k++) {
                const btManifoldPoint &p = m.getContactPoint(k);
                bool names_parts = p.m_index0 >= 0 || a.parts.size() + b.parts.size() == 2;
                if (names_parts && (p.getDistance() <= reach || p.m_appliedImpulse > 0)) {
                    out.push_back({a.part(p.m_index0).id, b.part(p.m_index1).id,
                                   from(p.m_positionWorldOnA), from(-p.m_normalWorldOnB),
                                   -p.getDistance(), p.m_appliedImpulse});
                }
            }
            // Where bodies pass through each other, a point from the way in would outlast them.
            if (!STOCK && (reach == 0 || a.getInvMass() + b.getInvMass() == 0)) {
                m.clearManifold();
            }
        }
    }

    void query(const phys_adapter_query &asked, std::vector<phys_adapter_hit> &out) {
        finish_loading();
        btTransform unmoved = btTransform::getIdentity();
        btCollisionShape *shape =
            asked.shape ? shapes.leaf(*asked.shape, unmoved).shape.get() : nullptr;
        btVector3 travel = to(asked.direction) * asked.max_distance;
        for (uint32_t i = 0; i < asked.count; i++) {
            btVector3 origin = to(asked.origins[i]);
            if (asked.kind == PHYS_ADAPTER_RAYCAST) {
                Ray ray(asked, i, out);
                ray.m_flags = STOCK ? 0 : btTriangleRaycastCallback::kF_UseGjkConvexCastRaytest;
                world.rayTest(origin, origin + travel, ray);
                continue;
            }
            btTransform start = to(phys_pose{asked.origins[i], asked.rotation});
            if (asked.kind == PHYS_ADAPTER_SWEEP) {
                Sweep sweep(asked, i, out);
                world.convexSweepTest(static_cast<btConvexShape *>(shape), start,
                                      btTransform(start.getBasis(), origin + travel), sweep);
            } else {
                btCollisionObject probe;
                probe.setCollisionShape(shape);
                probe.setWorldTransform(start);
                Overlap overlap(asked, i, out);
                world.contactTest(&probe, overlap);
            }
        }
    }

    ~Bullet() override {
        for (int i = world.getNumConstraints(); i-- > 0;) {
            world.removeConstraint(world.getConstraint(i));
        }
    }

  private:
    struct Joint {
        std::unique_ptr<btTypedConstraint> made;
        btJointFeedback feedback{{0, 0, 0}, {0, 0, 0}, {0, 0, 0}, {0, 0, 0}};
    };

    phys_adapter_settings settings;
    float h;
    bool loaded = false;
    Shapes shapes;
    btEmptyShape nothing;
    std::vector<std::unique_ptr<Body>> bodies;
    std::map<uint32_t, phys_adapter_state> kinematic;
    std::map<uint32_t, Joint> joints;
    btDefaultCollisionConfiguration configuration;
    btCollisionDispatcher dispatcher{&configuration};
    btDbvtBroadphase broadphase;
    btSequentialImpulseConstraintSolver solver;
    btDiscreteDynamicsWorld world{&dispatcher, &broadphase, &solver, &configuration};

    // Returns the radius of the sphere that continuous collision may sweep.
    float give_shape(Body &body, const phys_adapter_body &given) {
        bool lone_static = given.type == PHYS_BODY_STATIC && given.collider_count == 1;
        body.centre = to(lone_static ? given.colliders[0]->pose : given.mass_frame);
        float inner = BT_LARGE_FLOAT;
        for (uint32_t i = 0; i < given.collider_count; i++) {
            const phys_adapter_collider &c = *given.colliders[i], &first = *given.colliders[0];
            if (c.trigger != first.trigger || c.layer != first.layer || c.mask != first.mask) {
                throw Lack{"colliders of one body with different filters or trigger flags"};
            }
            body.parts.emplace_back(c);
            body.has_mesh |= c.shape->type == PHYS_SHAPE_MESH;
            btTransform within =
                lone_static ? btTransform::getIdentity() : body.centre.inverseTimes(to(c.pose));
            const Leaf &leaf = shapes.leaf(*c.shape, within);
            inner = std::min(inner, leaf.inner);
            if (given.collider_count == 1 && within == btTransform::getIdentity()) {
                body.setCollisionShape(leaf.shape.get());
                break;
            }
            if (!body.compound) {
                body.compound = std::make_unique<btCompoundShape>();
                body.setCollisionShape(body.compound.get());
            }
            static_cast<btCompoundShape &>(*body.compound).addChildShape(within, leaf.shape.get());
        }
        return inner;
    }

    static void place(Body &body, const phys_adapter_state &state) {
        btTransform pose = to(phys_pose{state.position, state.rotation}) * body.centre;
        body.setLinearVelocity(to(state.velocity));
        body.setAngularVelocity(to(state.angular_velocity));
        body.setCenterOfMassTransform(pose);
        body.setInterpolationWorldTransform(pose);
    }

    void finish_loading() {
        if (!loaded) {
            broadphase.optimize();
        }
        loaded = true;
    }

    bool needBroadphaseCollision(btBroadphaseProxy *a, btBroadphaseProxy *b) const override {
        return (a->m_collisionFilterGroup & b->m_collisionFilterMask) &&
               (b->m_collisionFilterGroup & a->m_collisionFilterMask) &&
               !(body_of(a->m_clientObject).isStaticObject() &&
                 body_of(b->m_clientObject).isStaticObject());
    }

    static void wake(btTypedConstraint &joint) {
        joint.getRigidBodyA().activate();
        joint.getRigidBodyB().activate();
    }

    // Bullet leaves this to its user.
    void wake_around(const Body &body) {
        struct : btBroadphaseAabbCallback {
            bool process(const btBroadphaseProxy *proxy) override {
                body_of(proxy->m_clientObject).activate();
                return true;
            }
        } waker;

        const btBroadphaseProxy &proxy = *body.getBroadphaseHandle();
        broadphase.aabbTest(proxy.m_aabbMin, proxy.m_aabbMax, waker);
    }
};

} // namespace

const phys_adapter physsim_adapter = Adapter<Bullet>::describe(
    STOCK ? "bullet-stock" : "bullet",
    STOCK ? "Bullet " BULLET_RELEASE " at its defaults: one step a frame, and swept spheres."
          : "Bullet " BULLET_RELEASE
            ". A whole step for each of the scene's sub-steps, with 50 iterations. Margins of 4 "
            "mm, and a tenth of the contact breaking threshold; bounces from 0.5 m/s; split "
            "impulses at any depth; internal edge correction, GJK rays and swept spheres on.",
    "capsules cylinders hulls meshes compounds kinematic triggers filters gravity_scale damping "
    "locks sleep continuous contacts impulses rays sweeps overlaps pushes set_state set_body "
    "remove_body set_gravity fixed_joints ball_joints hinges sliders limits motors set_joint "
    "joint_forces");
