// Every number that shapes a step's result, with its unit and its reason. Changing one changes the
// engine's revision. Numbers that only affect speed stay beside their code.
#ifndef PHYS_SOLVER_TUNING_H
#define PHYS_SOLVER_TUNING_H

// Contacts are soft constraints (Catto 2011).

// Their frequency, as a share of the sub-step rate. Two passes a sub-step follow no stiffer spring.
#define CONTACT_RATE_SHARE 0.15f
// With few sub-steps that would sag visibly, so it rises to this (Hz), within this share.
#define LEAST_CONTACT_HZ 36.0f
#define MOST_CONTACT_RATE_SHARE (1 / 3.5f)
// A factor on it against what cannot move, so that a body is not pressed into the ground.
#define ANCHORED_STIFFNESS 1.5f
// And for a face of a part that lies this many inner radii from its body's centre of mass. Each
// foot of a table has four points, and together they would be stiffer than the passes can follow.
#define FOOT_REACH 3.0f
#define FOOT_STIFFNESS 0.65f
#define CONTACT_DAMPING_RATIO 2.5f
// A point counts as in overlap from this separation on. At 0, rounding would make some corners of
// shapes that are placed to touch softer than the rest (m).
#define SOFT_REACH 1e-6f
// The fastest that overlap is pushed out (m/s).
#define MAX_PUSH_SPEED 3.0f
// A point this much further off than the nearest has no say in where friction acts (m).
#define FRICTION_REACH 0.002f
// A manifold lies under a centre of mass if its middle is within this share of its size of that.
#define ASIDE_SHARE 0.05f
// Friction that uses less than this share of its limit grips.
#define GRIP_SHARE 0.95f
// Its slip is not measured so far from where it acts that its response would differ by this share.
#define MOST_LEAD 0.5f
// A manifold's points lie on its rim. The mean arm of an evenly pressed face is this share of
// theirs: 0.67 for a disc, 0.54 for a square.
#define TWIST_ARM_SHARE 0.6f
// More rolling resistance than this holds no better, and could overflow.
#define MOST_ROLLING_RESISTANCE 1e6f
// A body whose position is locked along a normal counts as free along this share of it.
#define LEAST_FREEDOM 0.01f

// A spring that is tuned to a light body would sag under a heavy one, so it is hardened.

// The sag allowed under the heaviest body that bears on it: for a contact, as a share of the
// smaller shape's inner radius, and for a joint on a loop, of its arms.
#define SAG_SHARE 0.004f
#define STRETCH_SHARE 0.001f
// A part of a compound may sag by that share of its reach from the centre of mass instead, up to
// this share of its inner radius.
#define MOST_SAG_SHARE 0.05f
// A mesh with no inside may sag into what cannot move by this, or the guard would stop it (m).
#define SHEET_SAG 0.00025f
// A point or an edge may sag by this many times as much, since nothing stands upright on it.
#define POINT_SAG_FACTOR 4.0f
// A body's mass is passed on as a burden to what it presses, if that is this much lighter.
#define LEAST_BURDEN_RATIO 4.0f
// Faces whose normals are within this sine of gravity are part of a stack.
#define STACK_LEAN 0.1f
// Those whose bodies' centres lie within this sine of the normal are part of a row, or in a stack,
// of a column. Nothing braces that against buckling, so it is hardened for the whole of its load.
#define COLUMN_LEAN 0.3f
// So is a row in any direction, such as an arch, whose bodies part no faster than this (m/s).
#define BEDDED_SPEED 0.05f
// The acceleration at which a load counts as a mass (m/s^2).
#define BURDEN_ACCELERATION 10.0f
// The share of a burden that is passed on in a step, so that one which has gone is forgotten.
#define BURDEN_KEPT 0.98f
// A motor's or a drive's force is a burden too, up to this many times its lighter body.
#define MOST_THRUST_RATIO 1000.0f
// So is the force in another joint of its mechanism, up to this many times its own force or torque.
// What is beyond that comes from something else, such as joints that contradict each other.
#define MOST_ADVANTAGE 64.0f
// A body that bears this many times its mass would be rammed deep into a soft contact in one
// sub-step, so its contacts are hardened for this share of that before they have any load.
#define RAM_RATIO 500.0f
#define RAM_SHARE 0.25f
// A motor stalls at this many times the weight of that, or of a greater burden. It may then be
// driven back at this speed (m/s or rad/s), so that it does not stay sunk in what it has met.
#define STALL_WEIGHTS 4.0f
#define STALL_YIELD 2.0f
// One that gives this share of its `max_force` is left to stall by itself.
#define SPENT_SHARE 0.9f

// A constraint whose pass changed a speed by more than its tolerance is solved again (m/s).

// Among bodies that tumble, the sub-steps soak up less than this by themselves.
#define LOOSE_TOLERANCE 1.0f
// On a jointed body it shrinks in proportion, once that bears this many times its mass.
#define TEARING_RATIO 20.0f
// Points that are within this height of each other are level; three make a face (m).
#define LEVEL_HEIGHT 0.0005f
// Stacks and rows would ring. Their faces are allowed this, and this share of what they bear.
#define FACE_TOLERANCE 0.02f
#define FACE_TOLERANCE_SHARE 0.03f
// And between loose bodies, this share of their speed along each other: those are no stack.
#define SLIDING_TOLERANCE_SHARE 0.25f
// For a landing on more than one point, which must share the blow evenly or leave a spin.
#define LANDING_TOLERANCE 0.002f
// For one that is hardened, which is stable only once solved. That of a point or an edge falls as
// the square of its hardness to POINT_TOLERANCE, and is that at once from TEARING_RATIO on.
// Between loose bodies of like mass, a face that is not level counts as an edge.
#define TIGHT_TOLERANCE 0.0005f
#define POINT_TOLERANCE 0.01f
// For what an elastic impact reaches; and for the impact itself, as a share of its speed.
#define SHOCK_TOLERANCE 0.01f
#define IMPACT_TOLERANCE_SHARE 1e-5f
// It is solved again at most this often; or if it is such a face or meets what cannot move, this.
#define LEAST_ITERATIONS 1.0f
#define SUPPORT_ITERATIONS 8.0f
// Or this, if it is a joint on a loop and no plain ball: long levers converge as unlike masses do.
#define LOOP_ITERATIONS 48.0f
// Or this, if it is solved directly. What unsettles it is a contact that would tear it apart.
#define TREE_ITERATIONS 128.0f
// And this much more for each unit by which the root of the ratio of its burden to its lighter body
// exceeds that of like masses.
#define ITERATIONS_BY_RATIO 24.0f
#define LIKE_ROOT 2.5f
// Four points hold three freedoms. This share of their responses is added so that they have one
// solution, the one nearest to the last.
#define BLOCK_COMPLIANCE 1e-5f
// Friction's limit follows the load, so the system is not symmetric, and over-relaxation near 2 may
// diverge.
#define MOST_FRICTION_RELAXATION 1.5f
enum {
    MAX_ITERATIONS = 512,   // Of one pass.
    IMPACT_ITERATIONS = 48, // More for an elastic impact, which no later pass puts right.
    HOLD_ITERATIONS = 128,  // To find which of a tree's limits, motors and caps hold.
    BOLD_GUESSES = 6,       // The first of those, in which every wrong guess is changed at once.
    CAP_STEPS = 3,          // Of Newton's method, to share a ball joint's cap among its rows.
    RELAXATION_RISE = 64,   // The count at which over-relaxation is half way to 2.
    // In a jam, which has no solution, over-relaxation throws bodies back. So a budget of this many
    // or more is rounded up to a multiple, and each such iteration is a plain one.
    CLOSING_PERIOD = 128,
};

// Elastic impacts.

// The most impacts that follow one another in a sub-step, and the most solves of one body's
// contacts for them in a step, which only a jam takes. What is left is inelastic.
enum { MAX_IMPACT_ROUNDS = 256, MAX_IMPACT_SOLVES = 4096 };
// A point this close when an impact happens takes part in it (m).
#define IMPACT_REACH 0.00025f
// An approach is resting if gravity or the contact's load would give it in this many steps, or if
// it is slower than this (m/s).
#define RESTING_STEPS 2.0f
#define RESTING_SPEED 0.005f

// Joints.

// The share of its error that a row removes in a sub-step, and the fastest that it does (m/s or
// rad/s).
#define JOINT_CORRECTION 0.2f
#define JOINT_CORRECTION_SPEED 20.0f
// A joint that is further off than this is corrected fast enough to leave a velocity behind (m).
#define TORN_GAP 0.005f
// On a loop, it then has this leak, and is solved to this tolerance (m/s).
#define TORN_LEAK 0.01f
#define TORN_TOLERANCE 0.02f
// The share of its impulse that a row in a loop gives up in a sub-step. With less than half the
// correction, iterated chains ring and gain energy.
#define LOOP_LEAK 0.1f
// The compliance of a row that may be redundant, as a share of its body's own response. It only
// keeps the tree solvable: a load of 1,000 times that mass stretches it by half a millimetre.
#define TREE_COMPLIANCE 1e-4f
// Such a joint has a play of this share of its distance from the origin, and this many radians. The
// rounding of their anchors would otherwise load it against the others with many times its weight.
#define PLAY_SHARE 4e-7f
// Beyond this error (m) it grows in proportion, by up to this factor. Joints that contradict each
// other would otherwise press so hard that rounding alone threw their bodies.
#define YIELD_GAP 0.005f
#define MOST_YIELD 100.0f
// And this share of the trace of their inverse inertias, which is above the rounding in that.
#define ROUNDING_COMPLIANCE 4e-7f
// Below this share of a row's response, what is left of it after elimination is rounding.
#define LEAST_PIVOT 1e-6f
// A limit or motor that took or lost its hold is solved again if that changed more than this (m/s).
#define HOLD_TOLERANCE 0.25f
// A limit that held in the last step is taken to hold still within this (m or rad).
#define STOP_REACH 0.01f
// An anchor's arc is allowed for while its body turns by less than this in a sub-step (rad).
#define MOST_ARC 1.5f
// And is taken again from the solved spin while that is less than this: beyond it, that diverges.
// It does so sooner for a spin about the arm or about a joint's axis, which is gyroscopic.
#define MOST_REFINED_ARC 1.0f
#define MOST_REFINED_TWIST 0.35f
// An inverse inertia of trace 1 with a smaller determinant than this has a locked axis.
#define LEAST_DETERMINANT 1e-9f
// The speed that one radian a second counts as, against a tolerance (m).
#define JOINT_ARM 0.25f
// Tension turns a link back into line like a spring. Beyond this square of the phase gained in a
// sub-step (rad^2), that spring is integrated implicitly.
#define MOST_PULL 0.5f
// The same for a knot between rods or ropes.
#define MOST_SWAY 1.0f
// Such a link flutters if it turns by this much in a sub-step (rad), and its inertia has been
// raised by more than this many times its own.
#define FLUTTER 0.15f
#define CALM_STIFFENING 4.0f
// A spin counts for no more than this many times its change in a sub-step, since a rotor's is
// steady.
#define FLUTTER_JERK 4.0f
// A spring is stiffened no further once it would gain this much phase in a sub-step (rad).
#define MOST_SPRING_TURN 2.0f
// A ball joint's is integrated implicitly by this many times the unevenness of its stiffness.
#define UNEVEN_DAMPING 10.0f
// A stiff drive is integrated as at this many sub-steps ahead, so it halves its error in each.
#define MOST_IMPLICIT 2.0f
// Unless that would take more than this speed, which no sub-step could follow (m/s or rad/s).
#define MOST_DRIVE_SPEED 1000.0f
// A direction is trusted only if it comes from a vector this long.
#define LEAST_DIRECTION 1e-5f
// Twist has no meaning once a swing reaches half a turn. Its row stops growing at this cosine of
// half the swing.
#define LEAST_HALF_COSINE 0.2f
// A generic joint that turns freely about two axes has Cardan's angles if the third is limited to
// less than this (rad).
#define MOST_CARDAN_TILT 1.5f
// A soft weld's damper takes at least this share of its speed in a sub-step, or rounding would
// swamp its spring.
#define LEAST_GIVE 3e-5f
#define MOST_DAMPING_RATIO 1e6f
// A joint is hurried if its arms or its axis turn by more than this in a sub-step (rad), or if it
// opens by this much more than was foreseen (m).
#define HURRIED_TURN 0.25f
#define HURRIED_GAP 0.002f
// Or if, on a loop, its tension rises faster than its links can be stiffened, to this: see
// MOST_PULL.
#define HURRIED_PULL 1.0f
// Its sub-steps are halved until it would turn by this share of that.
#define REFINED_SHARE 0.75f
// Or until a step has 2 to this power of them.
enum { MOST_HALVINGS = 8 };
// Or until it would take more iterations than this in the step. Shorter ones cannot solve a jam.
#define MOST_REFINED_ITERATIONS 4096.0f
// A rod shorter than this has no direction to speak of, and is a ball joint (m).
#define SHORTEST_ROD 1e-4f
// The joints that break first are overloaded by this share of the worst in their island. After
// the rounds for missed impacts it is halved each time, down to this, so that a whole wall can give
// way.
#define WEAKEST_SHARE 0.999f
#define LEAST_WEAKEST_SHARE (1 / 64.0f)
// A step is solved again at most so often for joints that break, and so often for missed impacts.
enum { BREAK_ROUNDS = 32, MISS_ROUNDS = 4 };

// Linkages.

// The cost of one may grow as the cube of its rows, so the joints of a larger are iterated.
enum { MOST_LINKAGE_ROWS = 400, MOST_FREE_ROWS = 64 };
// Its free rows are swept at most so often in a pass, and then in each iteration, until none
// changes a speed by more than this (m/s or rad/s).
enum { LINKAGE_SWEEPS = 256, LINKAGE_RESWEEPS = 8 };
#define LINKAGE_TOLERANCE 1e-4f
// A gear's compliance in one, as a share of its bodies' own response.
#define GEAR_COMPLIANCE 1e-5f
// It grows as the square of its slip beyond this (m or rad), up to this share. So a gear that is
// forced against a jam gives way, and not the joints that hold it.
#define GEAR_YIELD_SLIP 0.002f
#define MOST_GEAR_COMPLIANCE 0.1f
// The stretch of a joint at which its linkage's motors, drives and springs stall (m).
#define MOST_STRAIN 0.002f

// Couplings.

// One is solved again, at most so often, if it changed a speed by more than this (m/s or rad/s).
#define GEAR_TOLERANCE 0.001f
#define TYRE_TOLERANCE 0.02f
enum { GEAR_ITERATIONS = 64, TYRE_ITERATIONS = 8 };
// A wheel stands on nothing steeper to its suspension than this cosine.
#define LEAST_WHEEL_LEAN 0.25f
// Slip is reported against at least this speed (m/s).
#define LEAST_ROLLING_SPEED 0.1f

// Rotation.

// Moments of inertia that differ by less than this share are one: that is rounding.
#define EVEN_INERTIA 1e-5f
// A free spin is split into turns of at most this (rad), and into at most this many.
#define FREE_TURN 0.125f
#define MOST_FREE_TURNS 16.0f
// Contacts read a body's inertia again once its turning may have changed that by this share.
#define INERTIA_DRIFT 0.03f
// A turn of less than this in a step is not worth telling apart from a roll (rad).
#define LEAST_ROLL 0.005f
// Up to this angle (rad), the sum of the sub-steps' turns is as good as their product.
#define FAITHFUL_TURN 0.25f

// Collision.

// Contacts are kept for shapes this much beyond the touch margin. A narrower band would need more
// sweeps, and a wider one would put more idle contacts in the solver (m).
#define CONTACT_REACH 0.008f
// A moving body with this many colliders is one item of the broad phase: see world/compound.h. With
// fewer, most of them are near something, and to move them all costs less than to find which.
enum { LEAST_COMPOUND_PARTS = 64 };
// Sweeps stop this close to a surface (m).
#define SWEEP_TOLERANCE 0.00025f
// A bound on a separation is trusted only when it clears its threshold by this much (m).
#define BOUND_SAFETY 0.0002f
// A manifold is kept while the surfaces drift by less than this share of the smaller shape, within
// these bounds (m). The solver follows its separations meanwhile, so only curvature is lost.
#define SLACK_SHARE 0.02f
#define LEAST_SLACK 0.0001f
#define MOST_SLACK 0.004f
// A contact is found again between sub-steps if turning may take its points this many times that
// slack off their tangents in a step.
#define TRACKED_SLACKS 2.0f
// So is one with a mesh, if its shape tips by this many times the margin in a step. After an impact
// it then has room for this many more contacts.
#define TIPPING_MARGINS 5.0f
enum { SPARE_CONTACTS = 2 };
// And if it rocks on a curve faster than either of these (m/s and rad/s).
#define ROCKING_SPEED 0.005f
#define ROCKING_SPIN 0.02f
// For a cap, that is the spin of its lowest point, which counts as up to this many times its own.
#define MOST_RIM_GEARING 100.0f
// Unless the curved collider touches this many that are dynamic, which take up any rocking.
enum { HEMMING_NEIGHBOURS = 3 };
// A cylinder's points follow from its axis while the lowest moves round its rim by less than this
// in a sub-step (rad), and they are within this many sub-steps' motion of where that puts them.
#define MOST_RIM_TRAVEL 0.1f
#define CARRIED_SUBSTEPS 2.0f
// With its axis beyond this sine of the normal, it meets a surface with its side.
#define SIDE_LEAN 0.7071f
// Contacts whose normals are closer than this, as a cosine, share their warm start; and than this,
// are one contact.
#define SAME_DIRECTION 0.9f
#define SAME_NORMAL 0.9999f
// A point that has moved by this share of its distance from the centre of mass is a new one.
#define SAME_POINT_SHARE 0.2f
// An edge no higher than this above a body's support is flush with it (m).
#define FLUSH_HEIGHT 0.0005f
// A side lies flat on a floor if their normals are closer than this, as a cosine.
#define FLAT_COSINE 0.999f
// A normal that leans from a surface's by less than this, as a sine, is the surface's own.
#define LEAST_LEAN 0.0003f
// A blow that would send a body further than this share of its inner radius is swept on to the
// next, along a row of at most this many.
#define RELAY_SHARE 0.5f
enum { MAX_RELAYS = 256 };
// A one-way collider blocks along normals that are closer than this cosine to its direction.
#define ONE_WAY_COSINE 0.25f
// A body is kept from going deeper into a static solid than this share of its inner radius.
#define DEEPEST_SHARE 0.25f
// Shapes that overlap by this share of the narrower do not merely rest against each other.
#define THROUGH_SHARE 0.25f
// Less overlap than this is rounding, and not worth a move (m).
#define LEAST_INTRUSION 1e-5f

// The broad phase. More room means fewer searches but more idle pairs, which each step has to
// visit. When a pair is made changes the last bits of a heap.

// A moving box has room for this many steps of its prediction, up to a quarter of its width for
// each, and on every side for this share of its half width, up to this (m).
#define STEPS_AHEAD 2.0f
#define PADDING_SHARE 0.05f
#define MOST_PADDING 0.04f
// A body of one convex collider has a course too, if it reaches less than this many inner radii.
// That has room for this many times the padding, and this share of a step's motion.
#define COMPACT_RATIO 2.5f
#define LEEWAY_PADDINGS 2.0f
#define LEEWAY_SHARE 0.15f
// One with a pace is renewed after this many steps at the latest.
enum { COURSE_STEPS = 5 };

// Mass and fluids.

// What a solid with no density counts as, where densities only spread a fixed mass (kg/m^3).
#define WATER_DENSITY 1000.0f
// Buoyancy is solved to this share of itself, along at most this many lines of this many steps.
#define BUOYANCY_TOLERANCE 1e-3f
enum { BUOYANCY_DESCENTS = 4, BUOYANCY_LINE_STEPS = 8 };

// Sleep.

// At this `sleep_speed` (m/s), a body must stay within this distance (m). One grows with the other.
#define SLEEP_SPEED 0.05f
#define SLEEP_DISTANCE 0.0025f
// It is not if it has kept this share of its speed in every step for this long (s), since it then
// drifts or gathers speed. Below the last (m/s), a speed is rounding.
#define STEADY_SHARE 0.9995f
#define STEADY_TIME 0.25f
#define STILL_SPEED 1e-4f
// The same for its acceleration (m/s^2).
#define STEADY_GAIN_SHARE 0.98f
#define STILL_ACCELERATION 0.004f

#endif
