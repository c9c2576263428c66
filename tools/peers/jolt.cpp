// The adapter for Jolt Physics.
#include "jolt_joints.hpp"

#include <Jolt/Core/Factory.h>
#include <Jolt/Core/JobSystemSingleThreaded.h>
#include <Jolt/Core/JobSystemThreadPool.h>
#include <Jolt/Core/TempAllocator.h>
#include <Jolt/Physics/Body/BodyCreationSettings.h>
#include <Jolt/Physics/Collision/CastResult.h>
#include <Jolt/Physics/Collision/CollideShape.h>
#include <Jolt/Physics/Collision/RayCast.h>
#include <Jolt/Physics/Collision/Shape/OffsetCenterOfMassShape.h>
#include <Jolt/Physics/Collision/ShapeCast.h>
#include <Jolt/Physics/PhysicsSystem.h>
#include <Jolt/RegisterTypes.h>

#include <memory>

using namespace JPH;

namespace {

// Jolt's capacities are fixed when a world is made.
constexpr uint32_t ROOM_FOR_SPAWNS = 16384, CONTACTS_A_COLLIDER = 8, LEAST_CONTACTS = 10240;
constexpr uint32_t LEAST_QUERIES_A_JOB = 256;

// The calling thread is 0, and the threads of a pool follow.
thread_local int thread_number = 0;

struct Startup {
    Startup() {
        if (!Factory::sInstance) {
            RegisterDefaultAllocator();
            Factory::sInstance = new Factory;
            RegisterTypes();
        }
    }
};

// One object layer for each distinct (layer, mask, moving), in two broad-phase trees.
struct Layers final : BroadPhaseLayerInterface,
                      ObjectVsBroadPhaseLayerFilter,
                      ObjectLayerPairFilter {
    struct Row {
        uint32_t layer, mask;
        bool moving;
    };

    std::vector<Row> rows;

    ObjectLayer of(const std::vector<Part> &parts, bool moving) {
        Row wanted{0, 0, moving};
        for (const Part &part : parts) {
            wanted.layer |= part.layer;
            wanted.mask |= part.mask;
        }
        for (size_t i = 0; i < rows.size(); i++) {
            const Row &row = rows[i];
            if (row.layer == wanted.layer && row.mask == wanted.mask && row.moving == moving) {
                return ObjectLayer(i);
            }
        }
        rows.push_back(wanted);
        return ObjectLayer(rows.size() - 1);
    }

    uint GetNumBroadPhaseLayers() const override { return 2; }

    BroadPhaseLayer GetBroadPhaseLayer(ObjectLayer layer) const override {
        return BroadPhaseLayer(rows[layer].moving);
    }

    bool ShouldCollide(ObjectLayer layer, BroadPhaseLayer tree) const override {
        return rows[layer].moving || tree.GetValue();
    }

    bool ShouldCollide(ObjectLayer a, ObjectLayer b) const override {
        return (rows[a].layer & rows[b].mask) && (rows[b].layer & rows[a].mask);
    }
};

// Keeps joined bodies apart. A body's sub-group is its number.
struct Joined final : GroupFilter {
    std::vector<std::vector<uint32_t>> partners;

    bool CanCollide(const CollisionGroup &a, const CollisionGroup &b) const override {
        if (!a.GetGroupFilter() || !b.GetGroupFilter()) {
            return true;
        }
        const std::vector<uint32_t> &of_a = partners[a.GetSubGroupID()];
        return std::find(of_a.begin(), of_a.end(), b.GetSubGroupID()) == of_a.end();
    }
};

template <class Base, class Take> struct Collector final : Base {
    Take take;

    explicit Collector(Take take) : take(take) {}

    void AddHit(const typename Base::ResultType &result) override { take(*this, result); }
};

template <class Base, class Take> Collector<Base, Take> collect(Take take) {
    return Collector<Base, Take>(take);
}

class Jolt final : Startup, ContactListener {
  public:
    Jolt(const phys_adapter_settings &given, float step_length)
        : settings(given), h(step_length), found(given.threads) {
        uint32_t extra = settings.spawns ? ROOM_FOR_SPAWNS : 1;
        uint32_t contacts =
            std::max(LEAST_CONTACTS, CONTACTS_A_COLLIDER * (settings.moving_count + extra));
        system.Init(settings.body_count + extra, 0, 2 * contacts, contacts, layers, layers, layers);
        system.SetGravity(to(settings.gravity));
        system.SetContactListener(this);
        joined.SetEmbedded();
        temp = std::make_unique<TempAllocatorImplWithMallocFallback>(
            std::min<size_t>((32 << 20) + size_t(1024) * contacts, 2000 << 20));
        if (settings.threads == 1) {
            jobs = std::make_unique<JobSystemSingleThreaded>(cMaxPhysicsJobs);
        } else {
            auto pool = std::make_unique<JobSystemThreadPool>();
            pool->SetThreadInitFunction([](int index) { thread_number = index + 1; });
            pool->Init(cMaxPhysicsJobs, cMaxPhysicsBarriers, int(settings.threads) - 1);
            jobs = std::move(pool);
        }
        if (!STOCK) {
            favour_accuracy();
        }
    }

    // ---- Bodies

    void add_body(const phys_adapter_body &given) {
        bodies.resize(std::max<size_t>(bodies.size(), given.id + 1));
        Known &known = bodies[given.id] = {};
        for (uint32_t i = 0; i < given.collider_count; i++) {
            known.parts.emplace_back(*given.colliders[i]);
        }
        ShapeRefC shape = shapes.whole(given);
        known.compound =
            known.parts.size() > 1 ? static_cast<const CompoundShape *>(shape.GetPtr()) : nullptr;
        Vec3 shift = to(given.mass_frame.position) - shape->GetCenterOfMass();
        if (given.type != PHYS_BODY_STATIC && !shift.IsNearZero(1e-10f)) {
            shape = new OffsetCenterOfMassShape(shape, shift);
        }
        known.body = api().CreateBody(describe(given, known.parts, shape));
        if (!known.body) {
            throw Lack{"room for so many bodies"};
        }
        waiting.push_back(known.body->GetID());
    }

    void remove_body(uint32_t id) {
        admit();
        Body &body = *bodies[id].body;
        wake_around(body);
        api().RemoveBody(body.GetID());
        api().DestroyBody(body.GetID());
        bodies[id] = {};
    }

    phys_adapter_state get_state(uint32_t id) {
        admit();
        const Body &body = *bodies[id].body;
        Quat q = body.GetRotation();
        return {from(body.GetPosition()),
                {q.GetX(), q.GetY(), q.GetZ(), q.GetW()},
                from(body.GetLinearVelocity()),
                from(body.GetAngularVelocity()),
                !body.IsActive()};
    }

    void set_state(uint32_t id, const phys_adapter_state &state) {
        admit();
        Body &body = *bodies[id].body;
        wake_around(body);
        api().SetPositionAndRotation(body.GetID(), to(state.position), to(state.rotation),
                                     EActivation::Activate);
        api().SetLinearAndAngularVelocity(body.GetID(), to(state.velocity),
                                          to(state.angular_velocity));
        wake(body);
        wake_around(body);
    }

    void push(const phys_adapter_push &push) {
        admit();
        const Body &body = *bodies[push.body].body;
        wake(body);
        Vec3 point = push.at_centre ? body.GetCenterOfMassPosition() : to(push.point);
        switch (push.kind) {
        case PHYS_ADAPTER_IMPULSE: api().AddImpulse(body.GetID(), to(push.value), point); break;
        case PHYS_ADAPTER_FORCE: api().AddForce(body.GetID(), to(push.value), point); break;
        case PHYS_ADAPTER_TORQUE: api().AddTorque(body.GetID(), to(push.value)); break;
        }
    }

    // ---- Joints

    void add_joint(const phys_adapter_joint &joint) {
        admit();
        Body &a = *bodies[joint.a].body;
        Body &b = joint.b == PHYS_ADAPTER_WORLD ? Body::sFixedToWorld : *bodies[joint.b].body;
        joints.resize(std::max<size_t>(joints.size(), joint.id + 1));
        joints[joint.id] = JointMaker(joint, b, a).make();
        system.AddConstraint(joints[joint.id]);
        api().ActivateConstraint(joints[joint.id]);
        if (!joint.collide && joint.b != PHYS_ADAPTER_WORLD) {
            joined.partners.resize(bodies.size());
            joined.partners[joint.a].push_back(joint.b);
            joined.partners[joint.b].push_back(joint.a);
            a.SetCollisionGroup(CollisionGroup(&joined, 0, joint.a));
            b.SetCollisionGroup(CollisionGroup(&joined, 0, joint.b));
        }
    }

    void remove_joint(const phys_adapter_joint &joint) {
        api().ActivateConstraint(joints[joint.id]);
        system.RemoveConstraint(joints[joint.id]);
        joints[joint.id] = nullptr;
        if (!joint.collide && joint.b != PHYS_ADAPTER_WORLD) {
            for (auto [self, other] : {std::pair{joint.a, joint.b}, {joint.b, joint.a}}) {
                std::vector<uint32_t> &partners = joined.partners[self];
                partners.erase(std::find(partners.begin(), partners.end(), other));
            }
        }
    }

    phys_vec3 get_joint_force(const phys_adapter_joint &joint) const {
        return from(joint_impulse(*joints[joint.id]) / h);
    }

    // ---- The world

    void set_gravity(phys_vec3 gravity) {
        admit();
        system.SetGravity(to(gravity));
        api().ActivateBodiesInAABox(system.GetBounds(), {}, {});
    }

    void step() {
        admit();
        if (system.Update(h, 1, temp.get(), jobs.get()) != EPhysicsUpdateError::None) {
            throw Lack{"room for so many contacts"};
        }
    }

    void take_contacts(std::vector<phys_adapter_contact> &out) {
        for (Found &of_thread : found) {
            out.insert(out.end(), of_thread.contacts.begin(), of_thread.contacts.end());
            of_thread.contacts.clear();
        }
    }

    void query(const phys_adapter_query &asked, std::vector<phys_adapter_hit> &out) {
        admit();
        ShapeRefC shape = asked.shape ? shapes.leaf(*asked.shape) : nullptr;
        uint32_t shares = std::clamp(asked.count / LEAST_QUERIES_A_JOB, 1u, settings.threads);
        JobSystem::Barrier *barrier = jobs->CreateBarrier();
        for (uint32_t share = 0; share < shares; share++) {
            barrier->AddJob(jobs->CreateJob("queries", Color::sGreen, [&, share] {
                uint32_t end = uint32_t(uint64_t(asked.count) * (share + 1) / shares);
                for (auto i = uint32_t(uint64_t(asked.count) * share / shares); i < end; i++) {
                    ask(asked, shape, i, share == 0 ? out : found[share].hits);
                }
            }));
        }
        jobs->WaitForJobs(barrier);
        jobs->DestroyBarrier(barrier);
        for (Found &of_share : found) {
            out.insert(out.end(), of_share.hits.begin(), of_share.hits.end());
            of_share.hits.clear();
        }
    }

  private:
    struct Known {
        Body *body;
        const CompoundShape *compound;
        std::vector<Part> parts;
    };

    struct alignas(JPH_CACHE_LINE_SIZE) Found {
        std::vector<phys_adapter_contact> contacts;
        std::vector<phys_adapter_hit> hits;
    };

    phys_adapter_settings settings;
    float h;
    Layers layers;
    Joined joined;
    Shapes shapes;
    PhysicsSystem system;
    std::unique_ptr<TempAllocator> temp;
    std::unique_ptr<JobSystem> jobs;
    std::vector<Known> bodies;
    std::vector<Ref<TwoBodyConstraint>> joints;
    std::vector<BodyID> waiting; // Jolt wants new bodies in batches.
    std::vector<Found> found;    // By thread.
    bool loaded = false;

    BodyInterface &api() { return system.GetBodyInterfaceNoLock(); }

    void favour_accuracy() {
        PhysicsSettings chosen = system.GetPhysicsSettings();
        chosen.mPenetrationSlop = 0.001f;
        chosen.mMinVelocityForRestitution = 0.5f;
        system.SetPhysicsSettings(chosen);
        system.SetSimCollideBodyVsBody([](const Body &a, const Body &b, Mat44Arg at_a,
                                          Mat44Arg at_b, CollideShapeSettings &how,
                                          CollideShapeCollector &out, const ShapeFilter &filter) {
            how.mBackFaceMode = EBackFaceMode::CollideWithBackFaces;
            PhysicsSystem::sDefaultSimCollideBodyVsBody(a, b, at_a, at_b, how, out, filter);
        });
    }

    BodyCreationSettings describe(const phys_adapter_body &given, const std::vector<Part> &parts,
                                  const Shape *shape) {
        BodyCreationSettings s(shape, to(given.state->position), to(given.state->rotation),
                               given.type == PHYS_BODY_STATIC      ? EMotionType::Static
                               : given.type == PHYS_BODY_KINEMATIC ? EMotionType::Kinematic
                                                                   : EMotionType::Dynamic,
                               layers.of(parts, given.type != PHYS_BODY_STATIC));
        s.mUserData = given.id;
        s.mIsSensor = std::all_of(parts.begin(), parts.end(), [](auto &p) { return p.trigger; });
        s.mCollideKinematicVsNonDynamic = given.type == PHYS_BODY_KINEMATIC;
        s.mUseManifoldReduction = parts.size() < 2; // It would merge colliders' contacts.
        s.mFriction = parts.empty() ? 0 : parts[0].friction;
        s.mRestitution = parts.empty() ? 0 : parts[0].restitution;
        if (settings.continuous && given.type == PHYS_BODY_DYNAMIC && !s.mIsSensor) {
            s.mMotionQuality = EMotionQuality::LinearCast;
        }
        s.mAllowSleeping = settings.sleep && given.can_sleep;
        s.mAllowedDOFs = EAllowedDOFs(uint(EAllowedDOFs::All) & ~(given.lock_rotation << 3));
        s.mLinearDamping = given.linear_damping;
        s.mAngularDamping = given.angular_damping;
        s.mGravityFactor = given.gravity_scale;
        s.mMaxLinearVelocity = given.max_speed;
        s.mApplyGyroscopicForce = s.mEnhancedInternalEdgeRemoval = !STOCK;
        s.mMaxAngularVelocity = STOCK ? s.mMaxAngularVelocity : 1e4f;
        s.mLinearVelocity = to(given.state->velocity);
        s.mAngularVelocity = to(given.state->angular_velocity);
        Mat44 axes = Mat44::sRotation(to(given.mass_frame.rotation));
        s.mOverrideMassProperties = EOverrideMassProperties::MassAndInertiaProvided;
        s.mMassPropertiesOverride.mMass = given.mass;
        s.mMassPropertiesOverride.mInertia =
            axes.PreScaled(to(given.inertia)) * axes.Transposed3x3();
        return s;
    }

    void admit() {
        if (waiting.empty()) {
            return;
        }
        int count = int(waiting.size());
        api().AddBodiesFinalize(waiting.data(), count,
                                api().AddBodiesPrepare(waiting.data(), count),
                                EActivation::Activate);
        for (size_t i = 0; loaded && i < waiting.size(); i++) {
            wake_around(body_of(waiting[i]));
        }
        if (!loaded) {
            system.OptimizeBroadPhase();
        }
        waiting.clear();
        loaded = true;
    }

    // A body that is awake may still be about to fall asleep.
    void wake(const Body &body) {
        if (!body.IsStatic()) {
            api().ActivateBody(body.GetID());
            api().ResetSleepTimer(body.GetID());
        }
    }

    // Jolt leaves this to its user.
    void wake_around(const Body &body) {
        AABox box = body.GetWorldSpaceBounds();
        box.ExpandBy(Vec3::sReplicate(0.05f));
        api().ActivateBodiesInAABox(box, {}, {});
    }

    const Body &body_of(BodyID id) const {
        return *system.GetBodyLockInterfaceNoLock().TryGetBody(id);
    }

    const Part &part_of(const Body &body, SubShapeID id) const {
        const Known &known = bodies[body.GetUserData()];
        const CompoundShape *compound = known.compound;
        SubShapeID rest;
        return known.parts[compound ? compound->GetCompoundUserData(
                                          compound->GetSubShapeIndexFromID(id, rest))
                                    : 0];
    }

    // ---- Contacts

    ValidateResult OnContactValidate(const Body &a, const Body &b, RVec3Arg,
                                     const CollideShapeResult &r) override {
        if (a.GetUseManifoldReduction() && b.GetUseManifoldReduction()) {
            return ValidateResult::AcceptAllContactsForThisBodyPair;
        }
        return part_of(a, r.mSubShapeID1).meets(part_of(b, r.mSubShapeID2))
                   ? ValidateResult::AcceptContact
                   : ValidateResult::RejectContact;
    }

    // Jolt also tells of pairs that are up to 2 cm apart. Those count only if they close.
    bool touches(const Body &a, const Body &b, const ContactManifold &m, bool trigger) const {
        float gap = -m.mPenetrationDepth;
        if (trigger || gap <= settings.touch_margin) {
            return !trigger || gap <= 0;
        }
        Vec3 point = m.GetWorldSpaceContactPointOn1(0);
        return (a.GetPointVelocity(point) - b.GetPointVelocity(point)).Dot(m.mWorldSpaceNormal) >
               gap / h;
    }

    void OnContactPersisted(const Body &a, const Body &b, const ContactManifold &m,
                            ContactSettings &how) override {
        const Part &on_a = part_of(a, m.mSubShapeID1), &on_b = part_of(b, m.mSubShapeID2);
        how.mCombinedFriction = pair_friction(on_a, on_b);
        how.mCombinedRestitution = pair_restitution(on_a, on_b);
        how.mIsSensor |= on_a.trigger || on_b.trigger;
        if (touches(a, b, m, how.mIsSensor)) {
            found[thread_number].contacts.push_back(
                {on_a.id, on_b.id, from(m.GetWorldSpaceContactPointOn1(0)),
                 from(m.mWorldSpaceNormal), m.mPenetrationDepth, 0});
        }
    }

    void OnContactAdded(const Body &a, const Body &b, const ContactManifold &m,
                        ContactSettings &how) override {
        OnContactPersisted(a, b, m, how);
    }

    // ---- Queries

    // Null if the query passes it over.
    const Part *seen(const phys_adapter_query &asked, BodyID id, SubShapeID sub_shape) const {
        const Body &body = body_of(id);
        const Part &part = part_of(body, sub_shape);
        return phys_adapter_sees(&asked, uint32_t(body.GetUserData()), part.layer, part.trigger)
                   ? &part
                   : nullptr;
    }

    void cast_ray(const phys_adapter_query &asked, uint32_t index,
                  std::vector<phys_adapter_hit> &out) const {
        RRayCast ray(to(asked.origins[index]), to(asked.direction) * asked.max_distance);
        RayCastSettings how;
        how.mBackFaceModeTriangles = EBackFaceMode::CollideWithBackFaces;
        how.mTreatConvexAsSolid = false; // A ray misses the shape that it starts in.
        auto keep = [&](const RayCastResult &r) {
            const Body &body = body_of(r.mBodyID);
            Vec3 point = ray.GetPointOnRay(r.mFraction);
            Vec3 normal = body.GetWorldSpaceSurfaceNormal(r.mSubShapeID2, point);
            out.push_back({index, part_of(body, r.mSubShapeID2).id, from(point),
                           from(normal.Dot(ray.mDirection) > 0 ? -normal : normal),
                           r.mFraction * asked.max_distance});
        };
        RayCastResult nearest;
        auto collector = collect<CastRayCollector>([&](auto &self, const RayCastResult &r) {
            if (!seen(asked, r.mBodyID, r.mSubShapeID2)) {
                return;
            }
            if (asked.all) {
                keep(r);
            } else if (r.mFraction < self.GetEarlyOutFraction()) {
                nearest = r;
                self.UpdateEarlyOutFraction(r.mFraction);
            }
        });
        system.GetNarrowPhaseQueryNoLock().CastRay(ray, how, collector);
        if (!nearest.mBodyID.IsInvalid()) {
            keep(nearest);
        }
    }

    void ask(const phys_adapter_query &asked, const Shape *shape, uint32_t index,
             std::vector<phys_adapter_hit> &out) const {
        if (asked.kind == PHYS_ADAPTER_RAYCAST) {
            return cast_ray(asked, index, out);
        }
        const NarrowPhaseQuery &narrow = system.GetNarrowPhaseQueryNoLock();
        Vec3 origin = to(asked.origins[index]);
        Mat44 centre = Mat44::sRotationTranslation(to(asked.rotation), origin)
                           .PreTranslated(shape->GetCenterOfMass());
        auto keep = [&](const CollideShapeResult &r, float distance) {
            const Part *part = seen(asked, r.mBodyID2, r.mSubShapeID2);
            if (part) {
                out.push_back({index, part->id, from(origin + r.mContactPointOn2),
                               from(-r.mPenetrationAxis.NormalizedOr(Vec3::sZero())), distance});
            }
            return part != nullptr;
        };
        if (asked.kind == PHYS_ADAPTER_SWEEP) {
            ShapeCastSettings how;
            how.mBackFaceModeTriangles = EBackFaceMode::CollideWithBackFaces;
            auto collector = collect<CastShapeCollector>([&](auto &self, const ShapeCastResult &r) {
                if (r.GetEarlyOutFraction() < self.GetEarlyOutFraction() &&
                    keep(r, r.mFraction * asked.max_distance)) {
                    self.UpdateEarlyOutFraction(r.GetEarlyOutFraction());
                }
            });
            RShapeCast cast(shape, Vec3::sOne(), centre, to(asked.direction) * asked.max_distance);
            narrow.CastShape(cast, how, origin, collector);
        } else {
            CollideShapeSettings how;
            how.mBackFaceMode = EBackFaceMode::CollideWithBackFaces;
            auto collector = collect<CollideShapeCollector>(
                [&](auto &, const CollideShapeResult &r) { keep(r, r.mPenetrationDepth); });
            narrow.CollideShape(shape, Vec3::sOne(), centre, how, origin, collector);
        }
    }
};

} // namespace

#define TEXT(number) #number
#define VERSION(major, minor) "Jolt " TEXT(major) "." TEXT(minor)
#define JOLT VERSION(JPH_VERSION_MAJOR, JPH_VERSION_MINOR)

const phys_adapter physsim_adapter = Adapter<Jolt>::describe(
    STOCK ? "jolt-stock" : "jolt",
    STOCK ? JOLT " at its defaults: one collision step a frame, and linear casts."
          : JOLT ". A whole step for each of the scene's sub-steps, with its 10 velocity and 2 "
                 "position iterations. Slop and corner rounding of 1 mm; bounces from 0.5 m/s; "
                 "gyroscopic forces, enhanced internal edge removal, back faces and linear casts "
                 "on; no cap on spin.",
    "capsules cylinders hulls meshes compounds kinematic triggers filters gravity_scale damping "
    "max_speed locks sleep continuous contacts rays sweeps overlaps pushes set_state set_body "
    "remove_body set_gravity fixed_joints ball_joints hinges sliders distance_joints limits motors "
    "springs set_joint joint_forces");
