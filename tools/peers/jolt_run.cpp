// Runs a physsim scene on Jolt Physics. docs/cross-check.md says where the two differ.
#include <Jolt/Jolt.h>

#include <Jolt/Core/Factory.h>
#include <Jolt/Core/JobSystemSingleThreaded.h>
#include <Jolt/Core/JobSystemThreadPool.h>
#include <Jolt/Core/TempAllocator.h>
#include <Jolt/Physics/Body/BodyActivationListener.h>
#include <Jolt/Physics/Body/BodyCreationSettings.h>
#include <Jolt/Physics/Collision/CastResult.h>
#include <Jolt/Physics/Collision/CollideShape.h>
#include <Jolt/Physics/Collision/RayCast.h>
#include <Jolt/Physics/Collision/Shape/BoxShape.h>
#include <Jolt/Physics/Collision/Shape/CapsuleShape.h>
#include <Jolt/Physics/Collision/Shape/ConvexHullShape.h>
#include <Jolt/Physics/Collision/Shape/CylinderShape.h>
#include <Jolt/Physics/Collision/Shape/EmptyShape.h>
#include <Jolt/Physics/Collision/Shape/MeshShape.h>
#include <Jolt/Physics/Collision/Shape/SphereShape.h>
#include <Jolt/Physics/Collision/Shape/StaticCompoundShape.h>
#include <Jolt/Physics/Collision/ShapeCast.h>
#include <Jolt/Physics/Constraints/DistanceConstraint.h>
#include <Jolt/Physics/Constraints/FixedConstraint.h>
#include <Jolt/Physics/Constraints/HingeConstraint.h>
#include <Jolt/Physics/Constraints/PointConstraint.h>
#include <Jolt/Physics/Constraints/SliderConstraint.h>
#include <Jolt/Physics/Constraints/SwingTwistConstraint.h>
#include <Jolt/Physics/PhysicsSystem.h>
#include <Jolt/RegisterTypes.h>

#include <mutex>

#include "run.hpp"

namespace J = JPH;
using namespace sc;

static J::Vec3 to(V v) { return {v.x, v.y, v.z}; }

static J::Quat to(Q q) { return J::Quat(q.x, q.y, q.z, q.w).Normalized(); }

static V from(J::Vec3 v) { return {v.GetX(), v.GetY(), v.GetZ()}; }

// One object layer for each distinct (layer, mask, moving), in two broad-phase trees.
struct Layers final : J::BroadPhaseLayerInterface,
                      J::ObjectVsBroadPhaseLayerFilter,
                      J::ObjectLayerPairFilter {
    struct Row {
        uint32_t layer, mask;
        bool moving;
    };

    std::vector<Row> rows;

    J::ObjectLayer of(const Spec &s) {
        Row r{0, 0, s.type != STATIC};
        for (auto &c : s.colliders)
            r.layer |= c.layer, r.mask |= c.mask;
        for (size_t i = 0; i < rows.size(); i++)
            if (rows[i].layer == r.layer && rows[i].mask == r.mask && rows[i].moving == r.moving)
                return i;
        rows.push_back(r);
        return rows.size() - 1;
    }

    J::uint GetNumBroadPhaseLayers() const override { return 2; }

    J::BroadPhaseLayer GetBroadPhaseLayer(J::ObjectLayer l) const override {
        return J::BroadPhaseLayer(rows[l].moving);
    }

    bool ShouldCollide(J::ObjectLayer l, J::BroadPhaseLayer tree) const override {
        return rows[l].moving || tree.GetValue();
    }

    bool ShouldCollide(J::ObjectLayer a, J::ObjectLayer b) const override {
        return (rows[a].layer & rows[b].mask) && (rows[b].layer & rows[a].mask);
    }
};

struct Jointed final : J::GroupFilter { // a body's sub-group is its index
    std::vector<std::vector<int>> partners;

    bool CanCollide(const J::CollisionGroup &a, const J::CollisionGroup &b) const override {
        if (!a.GetGroupFilter() || !b.GetGroupFilter())
            return true;
        auto &p = partners[a.GetSubGroupID()];
        return std::find(p.begin(), p.end(), (int)b.GetSubGroupID()) == p.end();
    }
};

struct Jolt final : Peer, J::ContactListener, J::BodyActivationListener {
    struct Stamps {
        std::atomic<int> grounded{-9}, on_wall{-9};
        int slept = 0;
    }; // frames

    Layers layers;
    Jointed jointed;
    J::PhysicsSystem system;
    J::BodyInterface *api;
    J::TempAllocatorImplWithMallocFallback *temp;
    J::JobSystem *jobs;
    std::vector<J::Body *> bodies; // a body's Jolt id is its index
    std::vector<J::Ref<J::TwoBodyConstraint>> joints;
    std::vector<int> breakable;
    std::vector<Stamps> stamps;
    std::unordered_map<const Shape *, J::ShapeRefC> leaves;
    J::ShapeRefC query_shape;
    std::mutex lock;
    int frame = 0;

    explicit Jolt(Scene &s) : Peer(s), stamps(s.bodies.size() + s.spawns) {
        size_t moving = s.spawns;
        for (Body &b : s.bodies)
            if (b.spec->type != STATIC || s.retypes)
                moving += b.spec->colliders.size();
        J::uint contacts = std::max<size_t>(10240, 8 * moving);
        system.Init(stamps.size() + 1, 0, 2 * contacts, contacts, layers, layers, layers);
        system.SetGravity(to(s.gravity));
        system.SetContactListener(this);
        system.SetBodyActivationListener(this);
        api = &system.GetBodyInterfaceNoLock();
        jointed.SetEmbedded();
        temp = new J::TempAllocatorImplWithMallocFallback(
            std::min<size_t>((32 << 20) + 1024ull * contacts, 2000 << 20));
        if (s.threads == 1)
            jobs = new J::JobSystemSingleThreaded(J::cMaxPhysicsJobs);
        else
            jobs = new J::JobSystemThreadPool(J::cMaxPhysicsJobs, J::cMaxPhysicsBarriers,
                                              s.threads - 1);
    }

    static J::ShapeRefC made(const J::ShapeSettings &settings) {
        auto result = settings.Create();
        if (result.HasError())
            lacks(std::string("this shape: ") + result.GetError().c_str());
        return result.Get();
    }

    static J::ShapeRefC make_leaf(const Shape &s, float density) {
        auto rounding = [](float least) { return std::min(J::cDefaultConvexRadius, least / 2); };
        auto convex = [&](J::ConvexShapeSettings &&settings) {
            return settings.mDensity = density, made(settings);
        };
        if (s.kind == SPHERE)
            return convex(J::SphereShapeSettings(s.radius));
        if (s.kind == BOX)
            return convex(J::BoxShapeSettings(to(s.half), rounding(to(s.half).ReduceMin())));
        if (s.kind == CAPSULE)
            return convex(J::CapsuleShapeSettings(s.half_height, s.radius));
        if (s.kind == CYLINDER)
            return convex(J::CylinderShapeSettings(s.half_height, s.radius,
                                                   rounding(std::min(s.radius, s.half_height))));
        if (s.kind == HULL) {
            J::Array<J::Vec3> points;
            for (V p : s.points)
                points.push_back(to(p));
            return convex(J::ConvexHullShapeSettings(points));
        }
        J::VertexList points;
        J::IndexedTriangleList triangles;
        for (V p : s.points)
            points.emplace_back(p.x, p.y, p.z);
        for (size_t i = 0; i + 2 < s.indices.size(); i += 3)
            triangles.emplace_back(s.indices[i], s.indices[i + 1], s.indices[i + 2], 0);
        return made(J::MeshShapeSettings(std::move(points), std::move(triangles)));
    }

    J::ShapeRefC leaf(const Shape &s) {
        auto &slot = leaves[&s];
        return slot ? slot : slot = make_leaf(s, 1);
    }

    J::ShapeRefC shape(const Spec &s) {
        if (s.colliders.empty())
            return new J::EmptyShape;
        if (s.colliders.size() == 1 && !s.colliders[0].placed())
            return leaf(*s.colliders[0].shape);
        J::StaticCompoundShapeSettings compound;
        for (auto &c : s.colliders)
            compound.AddShape(to(c.offset), to(c.rotation),
                              s.has_mass(c) ? leaf(*c.shape) : make_leaf(*c.shape, 1e-12f),
                              &c - &s.colliders[0]);
        return made(compound);
    }

    static J::MassProperties mass(const Spec &s, const J::Shape &shape) {
        if (s.type == DYNAMIC && s.has_mesh())
            lacks("the mass of a mesh on a dynamic body");
        J::MassProperties m = shape.GetMassProperties(); // at density 1
        if (!(m.mMass > 0))
            m.SetMassAndInertiaOfSolidBox(J::Vec3::sOne(), 1);
        m.ScaleToMass(s.density ? s.density * m.mMass : s.mass);
        return m;
    }

    static J::EAllowedDOFs freedom(const Spec &s) {
        J::EAllowedDOFs allowed = J::EAllowedDOFs::All;
        if (!s.freedom.x)
            allowed &= ~J::EAllowedDOFs::RotationX;
        if (!s.freedom.y)
            allowed &= ~J::EAllowedDOFs::RotationY;
        if (!s.freedom.z)
            allowed &= ~J::EAllowedDOFs::RotationZ;
        return allowed;
    }

    void add_bodies(int begin, int end) override {
        J::BodyCreationSettings def;
        std::vector<J::BodyID> ids;
        for (int i = begin; i < end; i++) {
            const Spec &s = scene.spec(i);
            if (i == begin || &s != &scene.spec(i - 1)) {
                def.SetShape(shape(s));
                def.mRotation = to(s.rotation);
                def.mMotionType = (J::EMotionType)s.type;
                def.mObjectLayer = layers.of(s);
                def.mAllowDynamicOrKinematic = scene.retypes;
                def.mMaxLinearVelocity = s.max_speed;
                def.mIsSensor = s.all_triggers();
                def.mCollideKinematicVsNonDynamic = s.type == KINEMATIC;
                def.mUseManifoldReduction =
                    s.colliders.size() < 2; // else contacts of different colliders are merged
                def.mMotionQuality = scene.continuous && s.type == DYNAMIC && !def.mIsSensor
                                         ? J::EMotionQuality::LinearCast
                                         : J::EMotionQuality::Discrete;
                def.mAllowSleeping = scene.sleep && s.can_sleep;
                def.mAllowedDOFs = freedom(s);
                def.mFriction = s.colliders.empty() ? 0 : s.colliders[0].friction;
                def.mRestitution = s.colliders.empty() ? 0 : s.colliders[0].restitution;
                def.mLinearDamping = s.linear_damping, def.mAngularDamping = s.angular_damping;
                def.mGravityFactor = s.gravity_scale;
                def.mOverrideMassProperties = J::EOverrideMassProperties::MassAndInertiaProvided;
                def.mMassPropertiesOverride = mass(s, *def.GetShape());
            }
            def.mPosition = to(scene.bodies[i].position);
            J::Body *body =
                api->CreateBody(def); // no body is ever destroyed, so indices stay in order
            if (!body)
                quit(3, "Jolt is out of bodies");
            if (s.type != STATIC)
                body->SetLinearVelocityClamped(to(s.velocity)),
                    body->SetAngularVelocityClamped(to(s.spin));
            bodies.push_back(body);
            ids.push_back(body->GetID());
        }
        if (!ids.empty())
            api->AddBodiesFinalize(ids.data(), ids.size(),
                                   api->AddBodiesPrepare(ids.data(), ids.size()),
                                   J::EActivation::Activate);
        if (begin == 0)
            system.OptimizeBroadPhase();
    }

    void add_joint(int i) override {
        const Joint &j = scene.joints[i];
        J::Body &one = j.b < 0 ? J::Body::sFixedToWorld : *bodies[j.b], &two = *bodies[j.a];
        J::Vec3 anchor = to(j.anchor), axis = to(j.axis),
                normal = axis.GetNormalizedPerpendicular();
        J::SpringSettings spring(J::ESpringMode::FrequencyAndDamping, j.hz, j.damping);
        J::MotorSettings motor;
        if (j.motor)
            motor.SetForceLimit(j.max_force), motor.SetTorqueLimit(j.max_force);
        if (j.spring)
            motor.mSpringSettings = spring;
        J::EMotorState drive = j.motor    ? J::EMotorState::Velocity
                               : j.spring ? J::EMotorState::Position
                                          : J::EMotorState::Off;
        if (j.motor && j.spring)
            lacks("a motor and a spring on one joint");
        if ((j.type == HINGE || j.type == SLIDER) && j.limited && (j.low > 0 || j.high < 0))
            lacks("limits that exclude zero");
        J::TwoBodyConstraint *result;
        if (j.type == FIXED) {
            if (j.spring)
                lacks("a spring on a fixed joint");
            J::FixedConstraintSettings d;
            d.mPoint1 = d.mPoint2 = anchor;
            result = d.Create(one, two);
        } else if (j.type == BALL && !j.limited && !j.coned && !j.motor && !j.spring) {
            J::PointConstraintSettings d;
            d.mPoint1 = d.mPoint2 = anchor;
            result = d.Create(one, two);
        } else if (j.type == BALL) {
            J::SwingTwistConstraintSettings d;
            d.mPosition1 = d.mPosition2 = anchor, d.mTwistAxis1 = d.mTwistAxis2 = axis,
            d.mPlaneAxis1 = d.mPlaneAxis2 = normal;
            d.mNormalHalfConeAngle = d.mPlaneHalfConeAngle = j.coned ? j.cone : PI;
            d.mTwistMinAngle = j.limited ? j.low : -PI, d.mTwistMaxAngle = j.limited ? j.high : PI;
            d.mSwingMotorSettings = d.mTwistMotorSettings = motor;
            auto *c = (J::SwingTwistConstraint *)(result = d.Create(one, two));
            c->SetTwistMotorState(drive), c->SetTargetAngularVelocityCS({j.speed, 0, 0});
            if (j.spring)
                c->SetSwingMotorState(drive);
        } else if (j.type == HINGE) {
            J::HingeConstraintSettings d;
            d.mPoint1 = d.mPoint2 = anchor, d.mHingeAxis1 = d.mHingeAxis2 = axis,
            d.mNormalAxis1 = d.mNormalAxis2 = normal;
            if (j.limited)
                d.mLimitsMin = j.low, d.mLimitsMax = j.high;
            d.mMotorSettings = motor;
            auto *c = (J::HingeConstraint *)(result = d.Create(one, two));
            c->SetMotorState(drive), c->SetTargetAngularVelocity(j.speed);
        } else if (j.type == SLIDER) {
            J::SliderConstraintSettings d;
            d.mPoint1 = d.mPoint2 = anchor, d.SetSliderAxis(axis);
            if (j.limited)
                d.mLimitsMin = j.low, d.mLimitsMax = j.high;
            d.mMotorSettings = motor;
            auto *c = (J::SliderConstraint *)(result = d.Create(one, two));
            c->SetMotorState(drive), c->SetTargetVelocity(j.speed);
        } else {
            if (j.motor || (j.spring && j.limited))
                lacks("a distance joint with a motor, or with both a spring and limits");
            J::DistanceConstraintSettings d;
            d.mPoint1 = to(j.anchor_b), d.mPoint2 = anchor;
            if (j.limited)
                d.mMinDistance = j.low, d.mMaxDistance = j.high;
            if (j.spring)
                d.mLimitsSpringSettings = spring;
            result = d.Create(one, two);
        }
        joints.push_back(result);
        system.AddConstraint(result);
        if (j.break_force)
            breakable.push_back(i);
        if (j.collide || j.b < 0)
            return;
        jointed.partners.resize(bodies.size());
        jointed.partners[j.a].push_back(j.b), jointed.partners[j.b].push_back(j.a);
        for (int b : {j.a, j.b})
            bodies[b]->SetCollisionGroup(J::CollisionGroup(&jointed, 0, b));
    }

    float joint_impulse(int i) {
        J::TwoBodyConstraint *c = joints[i];
        switch (c->GetSubType()) {
        case J::EConstraintSubType::Fixed:
            return ((J::FixedConstraint *)c)->GetTotalLambdaPosition().Length();
        case J::EConstraintSubType::Point:
            return ((J::PointConstraint *)c)->GetTotalLambdaPosition().Length();
        case J::EConstraintSubType::SwingTwist:
            return ((J::SwingTwistConstraint *)c)->GetTotalLambdaPosition().Length();
        case J::EConstraintSubType::Hinge:
            return ((J::HingeConstraint *)c)->GetTotalLambdaPosition().Length();
        case J::EConstraintSubType::Distance:
            return std::fabs(((J::DistanceConstraint *)c)->GetTotalLambdaPosition());
        default:
            return std::hypot(((J::SliderConstraint *)c)->GetTotalLambdaPosition().Length(),
                              ((J::SliderConstraint *)c)->GetTotalLambdaPositionLimits());
        }
    }

    void wake_around(int i) { // Jolt leaves this to its user
        J::AABox box = bodies[i]->GetWorldSpaceBounds();
        box.ExpandBy(J::Vec3::sReplicate(0.05f));
        api->ActivateBodiesInAABox(box, {}, {});
    }

    void remove_body(int i) override { wake_around(i), api->RemoveBody(bodies[i]->GetID()); }

    void remove_joint(int i) override {
        const Joint &j = scene.joints[i];
        api->ActivateConstraint(joints[i]);
        system.RemoveConstraint(joints[i]);
        if (j.collide || j.b < 0)
            return;
        for (auto [self, other] : {std::pair{j.a, j.b}, std::pair{j.b, j.a}}) {
            auto &p = jointed.partners[self];
            p.erase(std::find(p.begin(), p.end(), other));
        }
    }

    int collider(J::BodyID body, J::SubShapeID part) const {
        const Body &b = scene.bodies[body.GetIndex()];
        if (b.spec->colliders.size() < 2)
            return b.first;
        auto *compound = (const J::CompoundShape *)bodies[body.GetIndex()]->GetShape();
        J::SubShapeID rest;
        return b.first +
               compound->GetCompoundUserData(compound->GetSubShapeIndexFromID(part, rest));
    }

    static bool compound(const J::Body &a, const J::Body &b) {
        return !a.GetUseManifoldReduction() || !b.GetUseManifoldReduction();
    }

    J::ValidateResult OnContactValidate(const J::Body &a, const J::Body &b, J::RVec3Arg,
                                        const J::CollideShapeResult &r) override {
        if (!compound(a, b))
            return J::ValidateResult::AcceptAllContactsForThisBodyPair;
        bool meet = meets(scene.collider(collider(a.GetID(), r.mSubShapeID1)),
                          scene.collider(collider(b.GetID(), r.mSubShapeID2)));
        return meet ? J::ValidateResult::AcceptContact : J::ValidateResult::RejectContact;
    }

    void OnContactPersisted(const J::Body &a, const J::Body &b, const J::ContactManifold &m,
                            J::ContactSettings &settings) override {
        if (compound(a, b)) {
            const Collider &ca = scene.collider(collider(a.GetID(), m.mSubShapeID1)),
                           &cb = scene.collider(collider(b.GetID(), m.mSubShapeID2));
            settings.mCombinedFriction = std::sqrt(ca.friction * cb.friction);
            settings.mCombinedRestitution = std::max(ca.restitution, cb.restitution);
            settings.mIsSensor |= ca.trigger || cb.trigger;
        }
        if (settings.mIsSensor ||
            !(scene.sleep || scene.states || scene.conditional || frame == scene.frames))
            return;
        for (const J::Body *body : {&a, &b}) {
            State s;
            scene.support(s, from(body == &a ? -m.mWorldSpaceNormal : m.mWorldSpaceNormal));
            if (s.grounded)
                stamps[body->GetID().GetIndex()].grounded.store(frame, std::memory_order_relaxed);
            if (s.on_wall)
                stamps[body->GetID().GetIndex()].on_wall.store(frame, std::memory_order_relaxed);
        }
    }

    void OnContactAdded(const J::Body &a, const J::Body &b, const J::ContactManifold &m,
                        J::ContactSettings &settings) override {
        OnContactPersisted(a, b, m, settings);
        Change c{collider(a.GetID(), m.mSubShapeID1),
                 collider(b.GetID(), m.mSubShapeID2),
                 true,
                 from(m.GetWorldSpaceContactPointOn1(0)),
                 from(m.mWorldSpaceNormal),
                 m.mPenetrationDepth};
        std::lock_guard guard(lock);
        changes.push_back(c);
    }

    void OnContactRemoved(const J::SubShapeIDPair &p) override {
        Change c{collider(p.GetBody1ID(), p.GetSubShapeID1()),
                 collider(p.GetBody2ID(), p.GetSubShapeID2()),
                 false,
                 {},
                 {},
                 0};
        std::lock_guard guard(lock);
        changes.push_back(c);
    }

    void OnBodyActivated(const J::BodyID &, J::uint64) override {}

    void OnBodyDeactivated(const J::BodyID &id, J::uint64) override {
        stamps[id.GetIndex()].slept = frame;
    }

    void step() override {
        frame++;
        if (system.Update(scene.dt, 1, temp, jobs) != J::EPhysicsUpdateError::None)
            quit(3, "Jolt's contact buffers are too small for this scene");
        for (int i : breakable)
            if (scene.joints[i].alive && joint_impulse(i) > scene.joints[i].break_force * scene.dt)
                broken.push_back(i);
    }

    State state(int i) override {
        const J::Body &b = *bodies[i];
        J::Quat q = b.GetRotation();
        int last = b.IsActive() || b.IsStatic() ? frame : stamps[i].slept;
        return {from(b.GetPosition()),         {q.GetX(), q.GetY(), q.GetZ(), q.GetW()},
                from(b.GetLinearVelocity()),   from(b.GetAngularVelocity()),
                stamps[i].grounded >= last,    stamps[i].on_wall >= last,
                !b.IsActive() && !b.IsStatic()};
    }

    void set_pose(int i, V position, Q rotation) override {
        wake_around(i);
        api->SetPositionAndRotation(bodies[i]->GetID(), to(position), to(rotation),
                                    J::EActivation::Activate);
        wake_around(i);
    }

    void set_velocity(int i, V velocity, V spin) override {
        api->SetLinearAndAngularVelocity(bodies[i]->GetID(), to(velocity), to(spin));
    }

    void respec(int i, const Spec &before) override {
        const Spec &s = scene.spec(i);
        J::Body &b = *bodies[i];
        if (s.type != before.type)
            api->SetMotionType(b.GetID(), (J::EMotionType)s.type, J::EActivation::Activate);
        api->SetObjectLayer(b.GetID(), layers.of(s));
        b.SetIsSensor(s.all_triggers());
        b.SetCollideKinematicVsNonDynamic(s.type == KINEMATIC);
        if (s.type == DYNAMIC) {
            b.GetMotionProperties()->SetMassProperties(freedom(s), mass(s, *b.GetShape()));
            b.GetMotionProperties()->SetGravityFactor(s.gravity_scale);
            api->SetMotionQuality(b.GetID(), scene.continuous && !b.IsSensor()
                                                 ? J::EMotionQuality::LinearCast
                                                 : J::EMotionQuality::Discrete);
        }
        api->InvalidateContactCache(b.GetID());
        wake_around(i);
    }

    void twist(int i, V torque) override { api->AddTorque(bodies[i]->GetID(), to(torque)); }

    void push(int i, V value, const V *point, bool force) override {
        J::Vec3 at = point ? to(*point) : bodies[i]->GetCenterOfMassPosition();
        if (force)
            api->AddForce(bodies[i]->GetID(), to(value), at);
        else
            api->AddImpulse(bodies[i]->GetID(), to(value), at);
    }

    template <class Base, class F> struct Collect final : Base {
        F take;

        explicit Collect(F f) : take(f) {}

        void AddHit(const typename Base::ResultType &r) override { take(*this, r); }
    };

    template <class Base, class F> static Collect<Base, F> collect(F f) {
        return Collect<Base, F>(f);
    }

    void prepare(const Query &q) override {
        if (q.shape)
            query_shape = leaf(*q.shape);
    }

    void query(const Query &q, V origin, std::vector<Hit> &hits) override {
        const J::NarrowPhaseQuery &narrow = system.GetNarrowPhaseQueryNoLock();
        if (q.op == RAYCAST) {
            J::RRayCast ray(to(origin), to(q.direction * q.reach));
            J::RayCastSettings settings;
            settings.mBackFaceModeTriangles = J::EBackFaceMode::CollideWithBackFaces;
            settings.mTreatConvexAsSolid = false; // skip a shape that holds the origin
            auto keep = [&](const J::RayCastResult &r) {
                J::Vec3 point = ray.GetPointOnRay(r.mFraction),
                        normal = bodies[r.mBodyID.GetIndex()]->GetWorldSpaceSurfaceNormal(
                            r.mSubShapeID2, point);
                hits.push_back({collider(r.mBodyID, r.mSubShapeID2), from(point),
                                from(normal.Dot(ray.mDirection) > 0 ? -normal : normal),
                                r.mFraction * q.reach});
            };
            J::RayCastResult best;
            auto collector =
                collect<J::CastRayCollector>([&](auto &self, const J::RayCastResult &r) {
                    if (!scene.accepts(q, collider(r.mBodyID, r.mSubShapeID2)))
                        return;
                    if (q.all)
                        keep(r);
                    else if (r.mFraction < self.GetEarlyOutFraction())
                        best = r, self.UpdateEarlyOutFraction(r.mFraction);
                });
            narrow.CastRay(ray, settings, collector);
            if (!best.mBodyID.IsInvalid())
                keep(best);
            return;
        }
        J::Mat44 centre = J::Mat44::sRotationTranslation(to(q.rotation), to(origin))
                              .PreTranslated(query_shape->GetCenterOfMass());
        auto hit = [&](int id, const J::CollideShapeResult &r, float value) {
            return Hit{id, origin + from(r.mContactPointOn2),
                       from(-r.mPenetrationAxis.NormalizedOr(J::Vec3::sZero())), value};
        };
        if (q.op == SWEEP) {
            J::ShapeCastSettings settings;
            settings.mBackFaceModeTriangles = J::EBackFaceMode::CollideWithBackFaces;
            auto collector = collect<J::CastShapeCollector>([&](auto &self,
                                                                const J::ShapeCastResult &r) {
                int id = collider(r.mBodyID2, r.mSubShapeID2);
                if (!scene.accepts(q, id) || r.GetEarlyOutFraction() >= self.GetEarlyOutFraction())
                    return;
                if (!q.all)
                    hits.clear(), self.UpdateEarlyOutFraction(r.GetEarlyOutFraction());
                hits.push_back(hit(id, r, r.mFraction * q.reach));
            });
            narrow.CastShape(
                J::RShapeCast(query_shape, J::Vec3::sOne(), centre, to(q.direction * q.reach)),
                settings, to(origin), collector);
        } else {
            J::CollideShapeSettings settings;
            settings.mBackFaceMode = J::EBackFaceMode::CollideWithBackFaces;
            auto collector =
                collect<J::CollideShapeCollector>([&](auto &, const J::CollideShapeResult &r) {
                    int id = collider(r.mBodyID2, r.mSubShapeID2);
                    if (scene.accepts(q, id))
                        hits.push_back(hit(id, r, r.mPenetrationDepth));
                });
            narrow.CollideShape(query_shape, J::Vec3::sOne(), centre, settings, to(origin),
                                collector);
        }
    }
};

int main(int argc, char **argv) {
    J::RegisterDefaultAllocator();
    J::Factory::sInstance = new J::Factory;
    J::RegisterTypes();
    run<Jolt>(argc, argv, "jolt");
}
