#!/usr/bin/env node
// The adapter for Rapier: a program that answers physsim's calls, a line of JSON each.
"use strict";

// Each scene has a process of its own, and few last long enough to repay optimising Rapier's code.
require("v8").setFlagsFromString("--no-wasm-dynamic-tiering --no-wasm-tier-up");

const readline = require("readline");
const R = require("@dimforge/rapier3d-compat");

const FEATURES = "capsules cylinders hulls meshes dynamic_meshes compounds kinematic triggers " +
  "filters gravity_scale damping locks sleep continuous contacts impulses rays sweeps overlaps " +
  "pushes set_state set_body remove_body set_gravity fixed_joints ball_joints hinges sliders " +
  "distance_joints limits motors springs set_joint";
const SETTINGS = "A whole step for each of the scene's sub-steps, with its 4 solver iterations. " +
  "Slop of 1 mm; internal edge correction and continuous collision on.";

// Thrown to skip the scene.
class Lack extends Error {}

// ---- Vectors are arrays here, and objects in Rapier.

const vector = ([x, y, z]) => ({x, y, z});
const quaternion = ([x, y, z, w]) => ({x, y, z, w});
const array = (v) => [v.x, v.y, v.z];
const along = (a, scale, b) => a.map((value, i) => value + scale * b[i]);
const cross = ([a, b, c], [x, y, z]) => [b * z - c * y, c * x - a * z, a * y - b * x];
const ZERO = [0, 0, 0];

function rotate(q, v) {
  const turned = cross(array(q), v);
  return along(along(v, 2 * q.w, turned), 2, cross(array(q), turned));
}

function inWorld(collider, point) {
  return along(array(collider.translation()), 1, rotate(collider.rotation(), array(point)));
}

// ---- The world

let world, settings, ground;
let forces = [];
const surfaces = new Map();
const bodies = new Map(); // By physsim's numbers: {given, made}.
const joints = new Map(); // Likewise.
const colliders = new Map(); // By Rapier's handles: {given, made, body}.

function makeShape(shape) {
  switch (shape.type) {
    case "sphere": return new R.Ball(shape.radius);
    case "box": return new R.Cuboid(...shape.half_extents);
    case "capsule": return new R.Capsule(shape.half_height, shape.radius);
    case "cylinder": return new R.Cylinder(shape.half_height, shape.radius);
  }
  if (shape.vertices) {
    const points = new Float32Array(shape.vertices.flat());
    surfaces.set(shape.surface, shape.type === "hull" ? new R.ConvexPolyhedron(points) :
      new R.TriMesh(points, new Uint32Array(shape.indices),
        R.TriMeshFlags.FIX_INTERNAL_EDGES_TWO_SIDED));
  }
  return surfaces.get(shape.surface);
}

// The product of two square roots is the geometric mean that physsim asks for.
function addCollider(given, body) {
  if (given.layer > 0xffff) {
    throw new Lack("more than 16 layers");
  }
  const description = new R.ColliderDesc(makeShape(given.shape))
    .setTranslation(...given.pose.position).setRotation(quaternion(given.pose.rotation))
    .setSensor(given.trigger).setDensity(0)
    .setCollisionGroups((given.layer << 16 | given.mask & 0xffff) >>> 0)
    .setFriction(Math.sqrt(given.friction))
    .setFrictionCombineRule(R.CoefficientCombineRule.Multiply)
    .setRestitution(given.restitution).setRestitutionCombineRule(R.CoefficientCombineRule.Max)
    .setActiveCollisionTypes(R.ActiveCollisionTypes.ALL & ~R.ActiveCollisionTypes.FIXED_FIXED);
  const made = world.createCollider(description, body.made);
  colliders.set(made.handle, {given, made, body});
}

function addBody(given) {
  const types = {
    static: R.RigidBodyType.Fixed,
    kinematic: R.RigidBodyType.KinematicVelocityBased,
    dynamic: R.RigidBodyType.Dynamic,
  };
  const {state, mass_frame: centre} = given;
  const description = new R.RigidBodyDesc(types[given.type])
    .setTranslation(...state.position).setRotation(quaternion(state.rotation))
    .setLinvel(...state.velocity).setAngvel(vector(state.angular_velocity))
    .setAdditionalMassProperties(given.mass, vector(centre.position), vector(given.inertia),
      quaternion(centre.rotation))
    .setGravityScale(given.gravity_scale)
    .setLinearDamping(given.linear_damping).setAngularDamping(given.angular_damping)
    .enabledRotations(...[1, 2, 4].map((axis) => !(given.lock_rotation & axis)))
    .setCanSleep(settings.sleep && given.can_sleep)
    .setCcdEnabled(settings.continuous && given.type === "dynamic");
  const body = {given, made: world.createRigidBody(description)};
  bodies.set(given.id, body);
  given.colliders.forEach((collider) => addCollider(collider, body));
  body.made.recomputeMassPropertiesFromColliders();
}

function removeBody(id) {
  const {made} = bodies.get(id);
  for (let i = 0; i < made.numColliders(); i++) {
    colliders.delete(made.collider(i).handle);
  }
  world.removeRigidBody(made);
  bodies.delete(id);
}

function stateOf({given, made}) {
  const {x, y, z, w} = made.rotation();
  return {
    body: given.id,
    position: array(made.translation()),
    rotation: [x, y, z, w],
    velocity: array(made.linvel()),
    angular_velocity: array(made.angvel()),
    asleep: made.isSleeping(),
  };
}

function applyPush({body, kind, value, point, at_centre: atCentre}) {
  const {made} = bodies.get(body);
  const at = atCentre ? made.worldCom() : vector(point);
  if (kind === "impulse") {
    made.applyImpulseAtPoint(vector(value), at, true);
  } else if (kind === "force") {
    made.addForceAtPoint(vector(value), at, true);
  } else {
    made.addTorque(vector(value), true);
  }
}

// ---- Joints. Body `b` is Rapier's first, and `a` its second.

const stiffnessOf = ({hz}) => (2 * Math.PI * hz) ** 2; // Per unit of mass.
const dampingOf = ({hz, damping}) => 4 * Math.PI * hz * damping;

function describeDistance({a, b, length, limits, motor, spring}, one, two) {
  if (limits && limits.min === 0 && !motor && !spring) {
    return R.JointData.rope(limits.max, one, two);
  }
  if (!spring || limits || motor) {
    throw new Lack("a distance joint that is neither a rope nor a spring");
  }
  const mass = 1 / [a, b].map((id) => id === null ? 0 : bodies.get(id).made.invMass())
    .reduce((sum, inverse) => sum + inverse);
  return R.JointData.spring(length, mass * stiffnessOf(spring), mass * dampingOf(spring), one, two);
}

function describeJoint(given) {
  const {type, limits, motor, spring} = given;
  const one = vector(given.frame_b.position), two = vector(given.frame_a.position);
  const x = vector([1, 0, 0]), unturned = quaternion([0, 0, 0, 1]);
  if (motor && spring) {
    throw new Lack("a motor and a spring on one joint");
  }
  if (type === "hinge" && limits && Math.max(-limits.min, limits.max) > Math.PI) {
    throw new Lack("limits past half a turn");
  }
  if ((type === "fixed" || type === "ball") && (limits || motor || spring || given.cone >= 0)) {
    throw new Lack("limits, motors and springs on fixed and ball joints");
  }
  switch (type) {
    case "fixed": return R.JointData.fixed(one, unturned, two, unturned);
    case "ball": return R.JointData.spherical(one, two);
    case "hinge": return R.JointData.revolute(one, two, x);
    case "slider": return R.JointData.prismatic(one, two, x);
    default: return describeDistance(given, one, two);
  }
}

function driveAxis(made, {limits, motor, spring}) {
  if (limits) {
    made.setLimits(limits.min, limits.max);
  }
  if (motor) {
    made.configureMotorVelocity(motor.speed, 1e9); // So stiff that only its force limits it.
    made.setMotorMaxForce(motor.max_force);
  }
  if (spring) {
    made.configureMotorPosition(0, stiffnessOf(spring), dampingOf(spring));
  }
}

function addJoint(given) {
  const first = given.b === null ? ground : bodies.get(given.b).made;
  const second = bodies.get(given.a).made;
  const made = world.createImpulseJoint(describeJoint(given), first, second, true);
  made.setFrameX1(quaternion(given.frame_b.rotation));
  made.setFrameX2(quaternion(given.frame_a.rotation));
  made.setContactsEnabled(given.collide);
  if (given.type === "hinge" || given.type === "slider") {
    driveAxis(made, given);
  }
  joints.set(given.id, {given, made});
}

function removeJoint(id) {
  world.removeImpulseJoint(joints.get(id).made, true);
  joints.delete(id);
}

// ---- Contacts

// Rapier keeps points that are apart. Those count only if they pushed.
function takeManifold(a, b, manifold, flipped, out) {
  const normal = along(ZERO, flipped ? -1 : 1, array(manifold.normal()));
  for (let i = 0; i < manifold.numContacts(); i++) {
    const gap = manifold.contactDist(i), impulse = manifold.contactImpulse(i);
    if (gap <= settings.touch_margin || impulse > 0) {
      const local = flipped ? manifold.localContactPoint2(i) : manifold.localContactPoint1(i);
      out.push({a: a.given.id, b: b.given.id, point: inWorld(a.made, local), normal,
        penetration: -gap, impulse});
    }
  }
}

function takeOverlap(a, b, out) {
  const contact = a.made.contactCollider(b.made, 0);
  out.push({a: a.given.id, b: b.given.id, ...contact && {
    point: array(contact.point1), normal: array(contact.normal1), penetration: -contact.distance,
  }});
}

function takeContacts(out) {
  for (const a of colliders.values()) {
    const withNewer = (take) => (other) => {
      const b = colliders.get(other.handle);
      if (b.given.id > a.given.id && b.body !== a.body) {
        take(b);
      }
    };
    world.contactPairsWith(a.made, withNewer((b) => world.contactPair(a.made, b.made,
      (manifold, flipped) => takeManifold(a, b, manifold, flipped, out))));
    world.intersectionPairsWith(a.made, withNewer((b) => {
      if (world.intersectionPair(a.made, b.made)) {
        takeOverlap(a, b, out);
      }
    }));
  }
}

// ---- Queries. Rapier's tree sees an edit only after a step, so each collider is asked in turn.

function castRay(collider, origin, {direction, max_distance: reach}) {
  const ray = new R.Ray(vector(origin), vector(direction));
  const hit = collider.castRayAndGetNormal(ray, reach, true);
  const outside = hit && array(hit.normal).some((value) => Math.abs(value) > 0);
  return outside && {
    point: along(origin, hit.timeOfImpact, direction),
    normal: array(hit.normal),
    distance: hit.timeOfImpact,
  };
}

function sweep(collider, origin, {direction, max_distance: reach, rotation}, shape) {
  const hit = collider.castShape(vector(ZERO), shape, vector(origin), quaternion(rotation),
    vector(direction), 0, reach, false);
  return hit && {
    point: inWorld(collider, hit.witness1),
    normal: rotate(collider.rotation(), array(hit.normal1)),
    distance: hit.time_of_impact,
  };
}

function overlap(collider, origin, {rotation}, shape) {
  const contact = collider.contactShape(shape, vector(origin), quaternion(rotation), 0);
  return contact &&
    {point: array(contact.point1), normal: array(contact.normal1), distance: -contact.distance};
}

// ---- The calls

const calls = {
  describe() {
    return {name: "rapier", about: `Rapier ${R.version()}. ${SETTINGS}`, features: FEATURES};
  },

  create(given) {
    settings = given;
    world = new R.World(vector(given.gravity));
    world.timestep = given.dt / given.substeps;
    world.integrationParameters.normalizedAllowedLinearError = 0.001;
    ground = world.createRigidBody(R.RigidBodyDesc.fixed());
  },

  add_body: addBody,

  set_body(given) {
    const held = [...joints.values()].map((joint) => joint.given)
      .filter(({a, b}) => a === given.id || b === given.id);
    held.forEach(({id}) => removeJoint(id));
    removeBody(given.id);
    addBody(given);
    held.forEach(addJoint);
  },

  remove_body({body}) {
    forces = forces.filter((force) => force.body !== body);
    removeBody(body);
  },

  set_state({body, state}) {
    const {made} = bodies.get(body);
    made.setTranslation(vector(state.position), true);
    made.setRotation(quaternion(state.rotation), true);
    made.setLinvel(vector(state.velocity), true);
    made.setAngvel(vector(state.angular_velocity), true);
  },

  push(given) {
    if (given.kind !== "impulse") {
      forces.push(given);
      return {};
    }
    applyPush(given);
    return {states: [stateOf(bodies.get(given.body))]};
  },

  set_gravity({gravity}) {
    world.gravity = vector(gravity);
    bodies.forEach(({made}) => made.wakeUp());
  },

  add_joint: addJoint,

  set_joint(given) {
    removeJoint(given.id);
    addJoint(given);
  },

  remove_joint: ({joint}) => removeJoint(joint),

  step() {
    const contacts = [];
    forces.forEach(applyPush);
    for (let i = 0; i < settings.substeps; i++) {
      world.step();
      takeContacts(contacts);
    }
    for (const {body} of forces.splice(0)) {
      bodies.get(body).made.resetForces(false);
      bodies.get(body).made.resetTorques(false);
    }
    const moving = [...bodies.values()].filter(({given}) => given.type !== "static");
    return {states: moving.map(stateOf), contacts};
  },

  query(asked) {
    world.propagateModifiedBodyPositionsToColliders();
    const test = {raycast: castRay, sweep, overlap}[asked.kind];
    const shape = asked.shape && makeShape(asked.shape);
    const seen = [...colliders.values()].filter(({given, body}) => given.layer & asked.mask &&
      (asked.triggers || !given.trigger) && !asked.ignore.includes(body.given.id));
    const hits = asked.origins.flatMap((origin, index) => seen.flatMap(({given, made}) => {
      const hit = test(made, origin, asked, shape);
      return hit ? [{index, collider: given.id, ...hit}] : [];
    }));
    return {hits};
  },
};

function answer(line) {
  try {
    const request = JSON.parse(line);
    return calls[request.call](request) || {};
  } catch (error) {
    return error instanceof Lack ? {lacks: error.message} : {error: String(error)};
  }
}

R.init().then(() => readline.createInterface({input: process.stdin})
  .on("line", (line) => process.stdout.write(JSON.stringify(answer(line)) + "\n")));
