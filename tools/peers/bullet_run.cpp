// Runs a physsim scene on Bullet. docs/cross-check.md says where the two differ.
#include <BulletCollision/CollisionDispatch/btCollisionObjectWrapper.h>
#include <LinearMath/btConvexHullComputer.h>
#include <btBulletDynamicsCommon.h>

#include "run.hpp"

using namespace sc;

static btVector3 to(V v) { return {v.x, v.y, v.z}; }

static btQuaternion to(Q q) { return {q.x, q.y, q.z, q.w}; }

static V from(const btVector3 &v) { return {v.x(), v.y(), v.z()}; }

struct Bullet;
static Bullet *self; // Bullet's contact callbacks are global

struct Bullet final : Peer, btOverlapFilterCallback {
    // Bullet puts a body's origin at its centre of mass, on its principal axes: `centre` is that
    // frame.
    struct Solid {
        btCollisionShape *shape = nullptr;
        btTransform centre = btTransform::getIdentity();
        float volume = 0, inner = 0;
    };

    struct Moving {
        btVector3 velocity, spin;
    };

    btDefaultCollisionConfiguration configuration;
    btCollisionDispatcher dispatcher{&configuration};
    btDbvtBroadphase broadphase;
    btSequentialImpulseConstraintSolver solver;
    btDiscreteDynamicsWorld world{&dispatcher, &broadphase, &solver, &configuration};
    std::unordered_map<const Shape *, Solid> leaves;
    std::deque<Solid> solids;
    std::unordered_map<const btCollisionShape *, V> unit_inertia; // of compounds
    std::vector<const Solid *> solid_of;
    std::vector<btRigidBody *> bodies;
    std::vector<btTypedConstraint *> joints;
    std::vector<int> breakable;
    std::unordered_map<int, Moving> kinematic;
    std::unordered_map<const btPersistentManifold *, std::pair<int, int>> started;
    std::vector<State> supports; // of this frame; filled on demand
    const Solid *query_solid = nullptr;

    explicit Bullet(Scene &s) : Peer(s) {
        self = this;
        parallel_queries = false;
        if (s.threads > 1 && !btCreateDefaultTaskScheduler())
            fprintf(stderr, "this build of Bullet has no threads: using one\n");
        world.setGravity(to(s.gravity));
        world.setForceUpdateAllAabbs(false);
        world.getSolverInfo().m_restitutionVelocityThreshold = 1;
        world.getPairCache()->setOverlapFilterCallback(this);
        gCalculateCombinedFrictionCallback = [](const btCollisionObject *a,
                                                const btCollisionObject *b) {
            return btSqrt(a->getFriction() * b->getFriction());
        };
        gCalculateCombinedRestitutionCallback = [](const btCollisionObject *a,
                                                   const btCollisionObject *b) {
            return btMax(a->getRestitution(), b->getRestitution());
        };
        gContactAddedCallback = [](btManifoldPoint &p, const btCollisionObjectWrapper *a, int, int,
                                   const btCollisionObjectWrapper *b, int, int) {
            p.m_index0 = child(a),
            p.m_index1 = child(b); // only bodies of several colliders get here
            const Collider &ca =
                self->scene.collider(self->collider(a->getCollisionObject(), p.m_index0));
            const Collider &cb =
                self->scene.collider(self->collider(b->getCollisionObject(), p.m_index1));
            p.m_combinedFriction = std::sqrt(ca.friction * cb.friction);
            p.m_combinedRestitution = std::max(ca.restitution, cb.restitution);
            return true;
        };
        gContactStartedCallback = [](btPersistentManifold *const &m) { self->note(m, true); };
        gContactEndedCallback = [](btPersistentManifold *const &m) { self->note(m, false); };
    }

    static int child(const btCollisionObjectWrapper *w) {
        for (; w->m_parent; w = w->m_parent)
            if (w->m_parent->getCollisionShape()->isCompound())
                return w->m_index;
        return 0;
    }

    bool several(const btCollisionObject *o) const {
        return scene.spec(o->getUserIndex()).colliders.size() > 1;
    }

    int collider(const btCollisionObject *o, int child) const {
        return scene.bodies[o->getUserIndex()].first + (several(o) ? child : 0);
    }

    void note(const btPersistentManifold *m, bool begin) {
        if (!begin) {
            auto it = started.find(
                m); // continuous collision makes manifolds that end without having started
            if (it != started.end())
                changes.push_back({it->second.first, it->second.second, false, {}, {}, 0}),
                    started.erase(it);
            return;
        }
        const btCollisionObject *a = m->getBody0(), *b = m->getBody1();
        const btManifoldPoint &p = m->getContactPoint(0);
        Change c{collider(a, p.m_index0),    collider(b, p.m_index1),   true,
                 from(p.m_positionWorldOnB), from(-p.m_normalWorldOnB), -p.getDistance()};
        if (started.emplace(m, std::pair{c.a, c.b}).second)
            changes.push_back(c);
    }

    bool needBroadphaseCollision(btBroadphaseProxy *a, btBroadphaseProxy *b) const override {
        return (a->m_collisionFilterGroup & b->m_collisionFilterMask) &&
               (b->m_collisionFilterGroup & a->m_collisionFilterMask) &&
               !(((btCollisionObject *)a->m_clientObject)->isStaticObject() &&
                 ((btCollisionObject *)b->m_clientObject)->isStaticObject());
    }

    const Solid &leaf(const Shape &s) {
        Solid &out = leaves[&s];
        if (out.shape)
            return out;
        float r = s.radius, h = s.half_height;
        out.inner = r;
        if (s.kind == SPHERE)
            out.shape = new btSphereShape(r), out.volume = 4 * PI / 3 * r *r *r;
        if (s.kind == CAPSULE)
            out.shape = new btCapsuleShape(r, 2 * h), out.volume = PI *r *r *(4 * r / 3 + 2 * h);
        if (s.kind == CYLINDER)
            out.shape = new btCylinderShape({r, h, r}), out.volume = 2 * PI *r *r *h,
            out.inner = std::min(r, h);
        if (s.kind == BOX)
            out.shape = new btBoxShape(to(s.half)), out.volume = 8 * s.half.x *s.half.y *s.half.z,
            out.inner = std::min({s.half.x, s.half.y, s.half.z});
        if (s.kind == HULL) {
            btConvexHullComputer hull;
            hull.compute(&s.points[0].x, sizeof(V), s.points.size(), 0, 0);
            btVector3 moment(0, 0, 0), apex = hull.vertices[0];
            std::vector<std::pair<btVector3, btVector3>> planes;
            for (int f = 0; f < hull.faces.size(); f++) {
                auto *first = &hull.edges[hull.faces[f]];
                btVector3 a = hull.vertices[first->getSourceVertex()], normal(0, 0, 0);
                for (auto *e = first->getNextEdgeOfFace();
                     e->getTargetVertex() != first->getSourceVertex(); e = e->getNextEdgeOfFace()) {
                    btVector3 b = hull.vertices[e->getSourceVertex()],
                              c = hull.vertices[e->getTargetVertex()];
                    float v = btFabs((a - apex).triple(b - apex, c - apex)) / 6;
                    out.volume += v, moment += (apex + a + b + c) * (v / 4),
                        normal += (b - a).cross(c - a);
                }
                planes.push_back({a, normal.safeNormalize()});
            }
            if (!(out.volume > 0))
                lacks("a flat hull");
            out.centre.setOrigin(moment / out.volume);
            out.inner = BT_LARGE_FLOAT;
            for (auto &[point, normal] : planes)
                out.inner = btMin(out.inner, btFabs(normal.dot(point - out.centre.getOrigin())));
            // The margin lies outside a hull, so shrink the hull by as much.
            float margin = hull.compute(&s.points[0].x, sizeof(V), s.points.size(),
                                        CONVEX_DISTANCE_MARGIN, 0.25f);
            if (margin < 0)
                lacks("this hull");
            auto *shape = new btConvexHullShape;
            shape->setMargin(margin);
            for (int i = 0; i < hull.vertices.size(); i++)
                shape->addPoint(hull.vertices[i] - out.centre.getOrigin());
            out.shape = shape;
        }
        if (s.kind == MESH)
            out.shape = new btBvhTriangleMeshShape(
                new btTriangleIndexVertexArray(s.indices.size() / 3, (int *)s.indices.data(),
                                               3 * sizeof(int), s.points.size(),
                                               (float *)s.points.data(), sizeof(V)),
                true);
        return out;
    }

    const Solid *solid(const Spec &s) {
        auto place = [&](const Collider &c) {
            return btTransform(to(c.rotation), to(c.offset)) * leaf(*c.shape).centre;
        };
        Solid &out = solids.emplace_back();
        if (s.colliders.empty())
            return out.shape = new btEmptyShape, &out;
        if (s.colliders.size() == 1)
            return out = leaf(*s.colliders[0].shape), out.centre = place(s.colliders[0]), &out;
        auto *compound = new btCompoundShape;
        std::vector<float> volumes;
        for (auto &c : s.colliders) {
            const Collider &first = s.colliders[0];
            if (c.trigger != first.trigger || c.layer != first.layer || c.mask != first.mask)
                lacks("colliders of one body with different filters or trigger flags");
            const Solid &part = leaf(*c.shape);
            compound->addChildShape(place(c), part.shape);
            volumes.push_back(part.volume), out.volume += part.volume;
            out.inner = volumes.size() == 1 ? part.inner : std::min(out.inner, part.inner);
        }
        if (!s.has_mesh()) {
            btVector3 inertia;
            compound->calculatePrincipalAxisTransform(volumes.data(), out.centre, inertia);
            for (size_t k = 0; k < volumes.size(); k++)
                compound->updateChildTransform(k, out.centre.inverse() * place(s.colliders[k]),
                                               k + 1 == volumes.size());
            unit_inertia[compound] = from(inertia / out.volume);
        }
        return out.shape = compound, &out;
    }

    void insert(int i) {
        const Spec &s = scene.spec(i);
        const Solid &solid = *solid_of[i];
        btRigidBody &b = *bodies[i];
        if (s.type == DYNAMIC && s.has_mesh())
            lacks("a BVH mesh on a dynamic body");
        if (s.max_speed != 1000)
            lacks("max_speed");
        float mass = s.type != DYNAMIC ? 0 : s.density ? s.density * solid.volume : s.mass;
        btVector3 inertia(0.4f * mass, 0.4f * mass, 0.4f * mass);
        if (mass && s.colliders.size() > 1)
            inertia = to(unit_inertia[solid.shape] * mass);
        if (mass && s.colliders.size() == 1)
            solid.shape->calculateLocalInertia(mass, inertia);
        b.setMassProps(mass, length(s.freedom) > 0 ? inertia : btVector3(0, 0, 0));
        b.setAngularFactor(to(s.freedom));
        b.updateInertiaTensor();
        b.setCollisionFlags((s.type == STATIC      ? b.CF_STATIC_OBJECT
                             : s.type == KINEMATIC ? b.CF_KINEMATIC_OBJECT
                                                   : 0) |
                            (s.all_triggers() ? b.CF_NO_CONTACT_RESPONSE : 0) |
                            (s.colliders.size() > 1 ? b.CF_CUSTOM_MATERIAL_CALLBACK : 0));
        b.forceActivationState(s.type == STATIC ? ISLAND_SLEEPING
                               : s.type == DYNAMIC && scene.sleep && s.can_sleep
                                   ? ACTIVE_TAG
                                   : DISABLE_DEACTIVATION);
        b.setDeactivationTime(0);
        bool swept = scene.continuous && s.type == DYNAMIC && !s.all_triggers();
        b.setCcdMotionThreshold(swept ? solid.inner : 0),
            b.setCcdSweptSphereRadius(0.8f * solid.inner);
        world.addRigidBody(&b, s.colliders.empty() ? 0 : s.colliders[0].layer,
                           s.colliders.empty() ? 0 : s.colliders[0].mask);
        b.setGravity(to(scene.gravity * s.gravity_scale));
    }

    void add_bodies(int begin, int end) override {
        for (int i = begin; i < end; i++) {
            const Spec &s = scene.spec(i);
            solid_of.push_back(i > begin && &s == &scene.spec(i - 1) ? solid_of.back() : solid(s));
            btRigidBody::btRigidBodyConstructionInfo def(0, nullptr, solid_of[i]->shape);
            def.m_startWorldTransform =
                btTransform(to(s.rotation), to(scene.bodies[i].position)) * solid_of[i]->centre;
            if (!s.colliders.empty())
                def.m_friction = s.colliders[0].friction,
                def.m_restitution = s.colliders[0].restitution;
            def.m_linearDamping = 1 - std::exp(-s.linear_damping),
            def.m_angularDamping = 1 - std::exp(-s.angular_damping); // the part lost in a second
            bodies.push_back(new btRigidBody(def));
            bodies[i]->setUserIndex(i);
            insert(i);
            if (s.type != STATIC)
                set_velocity(i, s.velocity, s.spin);
        }
        if (begin == 0)
            broadphase.optimize();
    }

    void add_joint(int i) override {
        const Joint &j = scene.joints[i];
        if (j.type == DISTANCE)
            lacks("a distance joint");
        if (j.spring)
            lacks("a spring given in hertz");
        btRigidBody &a = *bodies[j.a],
                    &b = j.b < 0 ? btTypedConstraint::getFixedBody() : *bodies[j.b];
        btTransform frame(
            shortestArcQuat(j.type == HINGE ? btVector3(0, 0, 1) : btVector3(1, 0, 0), to(j.axis)),
            to(j.anchor));
        btTransform in_a = a.getWorldTransform().inverse() * frame,
                    in_b = b.getWorldTransform().inverse() * frame;
        btTypedConstraint *result;
        if (j.type == FIXED) {
            result = new btFixedConstraint(a, b, in_a, in_b);
        } else if (j.type == BALL && !j.limited && !j.coned && !j.motor) {
            result = new btPoint2PointConstraint(a, b, in_a.getOrigin(), in_b.getOrigin());
        } else if (j.type == BALL) {
            if (j.motor || j.low != -j.high)
                lacks("a ball joint with a motor or uneven twist limits");
            auto *c = new btConeTwistConstraint(a, b, in_a, in_b);
            c->setLimit(j.coned ? j.cone : BT_LARGE_FLOAT, j.coned ? j.cone : BT_LARGE_FLOAT,
                        j.limited ? j.high : BT_LARGE_FLOAT);
            result = c;
        } else if (j.type == HINGE) {
            auto *c = new btHingeConstraint(a, b, in_a, in_b);
            if (j.limited)
                c->setLimit(j.low, j.high);
            c->enableAngularMotor(j.motor, j.speed, j.max_force * scene.dt);
            result = c;
        } else {
            auto *c = new btSliderConstraint(b, a, in_b, in_a, true);
            if (j.limited)
                c->setLowerLinLimit(j.low), c->setUpperLinLimit(j.high);
            c->setPoweredLinMotor(j.motor), c->setTargetLinMotorVelocity(j.speed),
                c->setMaxLinMotorForce(j.max_force);
            result = c;
        }
        if (j.break_force)
            result->setBreakingImpulseThreshold(j.break_force * scene.dt), breakable.push_back(i);
        joints.push_back(result);
        world.addConstraint(result, !j.collide && j.b >= 0);
    }

    void wake_around(int i) { // Bullet leaves this to its user

        struct Wake : btBroadphaseAabbCallback {
            bool process(const btBroadphaseProxy *p) override {
                return ((btCollisionObject *)p->m_clientObject)->activate(), true;
            }
        } wake;

        broadphase.aabbTest(bodies[i]->getBroadphaseHandle()->m_aabbMin,
                            bodies[i]->getBroadphaseHandle()->m_aabbMax, wake);
    }

    void remove_body(int i) override {
        wake_around(i), world.removeRigidBody(bodies[i]), kinematic.erase(i);
    }

    void remove_joint(int i) override {
        joints[i]->getRigidBodyA().activate(), joints[i]->getRigidBodyB().activate();
        world.removeConstraint(joints[i]);
    }

    void step() override {
        for (auto &[i, m] : kinematic) {
            btTransform next;
            btTransformUtil::integrateTransform(bodies[i]->getWorldTransform(), m.velocity, m.spin,
                                                scene.dt, next);
            bodies[i]->setWorldTransform(next);
        }
        world.stepSimulation(scene.dt, 0);
        supports.clear();
        for (int i : breakable)
            if (!joints[i]->isEnabled())
                broken.push_back(i);
    }

    State state(int i) override {
        if (supports.size() != bodies.size()) {
            supports.assign(bodies.size(), {});
            for (int k = 0; k < dispatcher.getNumManifolds(); k++) {
                const btPersistentManifold &m = *dispatcher.getManifoldByIndexInternal(k);
                if (!m.getNumContacts() || !m.getBody0()->hasContactResponse() ||
                    !m.getBody1()->hasContactResponse())
                    continue;
                V normal = from(m.getContactPoint(0).m_normalWorldOnB);
                scene.support(supports[m.getBody0()->getUserIndex()], normal),
                    scene.support(supports[m.getBody1()->getUserIndex()], normal * -1);
            }
        }
        const btRigidBody &b = *bodies[i];
        btTransform pose = b.getWorldTransform() * solid_of[i]->centre.inverse();
        btQuaternion q = pose.getRotation();
        auto it = kinematic.find(i);
        return {from(pose.getOrigin()),
                {q.x(), q.y(), q.z(), q.w()},
                from(it != kinematic.end() ? it->second.velocity : b.getLinearVelocity()),
                from(it != kinematic.end() ? it->second.spin : b.getAngularVelocity()),
                supports[i].grounded,
                supports[i].on_wall,
                !b.isActive() && !b.isStaticObject()};
    }

    void set_pose(int i, V position, Q rotation) override {
        btTransform pose = btTransform(to(rotation), to(position)) * solid_of[i]->centre;
        wake_around(i);
        bodies[i]->setCenterOfMassTransform(pose), bodies[i]->setInterpolationWorldTransform(pose);
        world.updateSingleAabb(bodies[i]);
        wake_around(i);
    }

    void set_velocity(int i, V velocity, V spin) override {
        if (scene.spec(i).type == KINEMATIC)
            kinematic[i] = {to(velocity), to(spin)};
        bodies[i]->setLinearVelocity(to(velocity)), bodies[i]->setAngularVelocity(to(spin)),
            bodies[i]->activate();
    }

    void respec(int i, const Spec &) override {
        State s = scene.spec(i).type == STATIC ? State{} : state(i);
        remove_body(i), insert(i), set_velocity(i, s.velocity, s.spin);
        bodies[i]->setInterpolationWorldTransform(bodies[i]->getWorldTransform());
    }

    void twist(int i, V torque) override {
        bodies[i]->applyTorque(to(torque)), bodies[i]->activate();
    }

    void push(int i, V value, const V *point, bool force) override {
        btVector3 arm =
            point ? to(*point) - bodies[i]->getCenterOfMassPosition() : btVector3(0, 0, 0);
        force ? bodies[i]->applyForce(to(value), arm) : bodies[i]->applyImpulse(to(value), arm);
        bodies[i]->activate();
    }

    template <class Base>
    struct Filtered : Base { // the colliders of one body share their filter and trigger flag
        const Query &q;
        std::vector<Hit> &hits;
        V origin;

        Filtered(const Query &q, std::vector<Hit> &hits, V origin)
            : q(q), hits(hits), origin(origin) {}

        bool needsCollision(btBroadphaseProxy *p) const override {
            return p->m_collisionFilterGroup &&
                   self->scene.accepts(
                       q,
                       self->scene.bodies[((btCollisionObject *)p->m_clientObject)->getUserIndex()]
                           .first);
        }

        float keep(const btCollisionObject *o, const btCollisionWorld::LocalShapeInfo *info,
                   V point, const btVector3 &normal, float fraction) {
            if (self->several(o) && self->scene.spec(o->getUserIndex()).has_mesh())
                lacks("naming the part hit in a compound that holds a mesh");
            if (!q.all)
                hits.clear(), this->m_closestHitFraction = fraction;
            hits.push_back({self->collider(o, info ? info->m_triangleIndex : 0), point,
                            from(normal), fraction * q.reach});
            return this->m_closestHitFraction;
        }
    };

    struct Ray final : Filtered<btCollisionWorld::RayResultCallback> {
        using Filtered::Filtered;

        btScalar addSingleResult(btCollisionWorld::LocalRayResult &r, bool in_world) override {
            btVector3 normal =
                in_world ? r.m_hitNormalLocal
                         : r.m_collisionObject->getWorldTransform().getBasis() * r.m_hitNormalLocal;
            return keep(r.m_collisionObject, r.m_localShapeInfo,
                        origin + q.direction * (q.reach * r.m_hitFraction), normal,
                        r.m_hitFraction);
        }
    };

    struct Sweep final : Filtered<btCollisionWorld::ConvexResultCallback> {
        using Filtered::Filtered;

        btScalar addSingleResult(btCollisionWorld::LocalConvexResult &r, bool in_world) override {
            btVector3 normal = in_world ? r.m_hitNormalLocal
                                        : r.m_hitCollisionObject->getWorldTransform().getBasis() *
                                              r.m_hitNormalLocal;
            return keep(r.m_hitCollisionObject, r.m_localShapeInfo, from(r.m_hitPointLocal), normal,
                        r.m_hitFraction);
        }
    };

    struct Overlap final : btCollisionWorld::ContactResultCallback {
        Ray &filter;

        explicit Overlap(Ray &f) : filter(f) {}

        bool needsCollision(btBroadphaseProxy *p) const override {
            return filter.needsCollision(p);
        }

        btScalar addSingleResult(btManifoldPoint &p, const btCollisionObjectWrapper *a, int, int,
                                 const btCollisionObjectWrapper *b, int, int) override {
            bool swapped = b->getCollisionObject()->getUserIndex() < 0;
            const btCollisionObjectWrapper *other = swapped ? a : b;
            if (p.getDistance() <= 0)
                filter.hits.push_back({self->collider(other->getCollisionObject(), child(other)),
                                       from(swapped ? p.m_positionWorldOnA : p.m_positionWorldOnB),
                                       from(swapped ? -p.m_normalWorldOnB : p.m_normalWorldOnB),
                                       -p.getDistance()});
            return 0;
        }
    };

    void prepare(const Query &q) override {
        if (q.shape)
            query_solid = &leaf(*q.shape);
    }

    void query(const Query &q, V origin, std::vector<Hit> &hits) override {
        Ray ray(q, hits, origin);
        btVector3 travel = to(q.direction * q.reach);
        if (q.op == RAYCAST)
            return world.rayTest(to(origin), to(origin) + travel, ray);
        btTransform start = btTransform(to(q.rotation), to(origin)) * query_solid->centre;
        if (q.op == SWEEP) {
            Sweep sweep(q, hits, origin);
            return world.convexSweepTest((btConvexShape *)query_solid->shape, start,
                                         btTransform(start.getBasis(), start.getOrigin() + travel),
                                         sweep);
        }
        btCollisionObject probe;
        probe.setCollisionShape(query_solid->shape), probe.setWorldTransform(start);
        Overlap overlap(ray);
        world.contactTest(&probe, overlap);
    }
};

int main(int argc, char **argv) { run<Bullet>(argc, argv, "bullet"); }
