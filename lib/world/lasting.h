// The members of phys_world that outlast a step, and that a checkpoint copies whole. Their records
// hold no pointer that the world owns.
//
// Left out are the host's settings, what each step works out anew, and what grows with the level:
// bodies, colliders, courses, traits and the two trees, which checkpoints take record by record.
#ifndef PHYS_WORLD_LASTING_H
#define PHYS_WORLD_LASTING_H

// A world frees its arrays by this list too, so one that is missing shows as a leak. A pool's
// vacancies come before it.
#define WORLD_LASTING_ARRAYS(X)                                                                    \
    X(body_extras.vacant)                                                                          \
    X(body_extras)                                                                                 \
    X(pairs.vacant)                                                                                \
    X(pairs)                                                                                       \
    X(pair_links)                                                                                  \
    X(pair_turns)                                                                                  \
    X(joints.vacant)                                                                               \
    X(joints)                                                                                      \
    X(listeners.vacant)                                                                            \
    X(listeners)                                                                                   \
    X(gears)                                                                                       \
    X(vehicles)                                                                                    \
    X(wheels)                                                                                      \
    X(activities)                                                                                  \
    X(predictions)                                                                                 \
    X(compounds)                                                                                   \
    X(part_nodes)                                                                                  \
    X(placed_parts)                                                                                \
    X(active_pairs)                                                                                \
    X(watched_joints)                                                                              \
    X(edited)                                                                                      \
    X(touch_notes)                                                                                 \
    X(strides)                                                                                     \
    X(raised)                                                                                      \
    X(events)                                                                                      \
    X(changes)                                                                                     \
    X(solver.awake)                                                                                \
    X(solver.deltas)                                                                               \
    X(solver.islands.of_state)                                                                     \
    X(solver.graph.states.vacant)                                                                  \
    X(solver.graph.states)                                                                         \
    X(solver.graph.contacts.vacant)                                                                \
    X(solver.graph.contacts)                                                                       \
    X(solver.graph.joints)                                                                         \
    X(solver.graph.axes)                                                                           \
    X(solver.graph.edges)                                                                          \
    X(solver.graph.ranks)

#define WORLD_LASTING_VALUES(X)                                                                    \
    X(def.gravity)                                                                                 \
    X(def.sleep_speed)                                                                             \
    X(def.sleep_time)                                                                              \
    X(def.bounce_speed)                                                                            \
    X(def.hit_speed)                                                                               \
    X(solver.settings.bounce_speed)                                                                \
    X(up)                                                                                          \
    X(next_serial)                                                                                 \
    X(next_joint_serial)                                                                           \
    X(slides)                                                                                      \
    X(disorder)                                                                                    \
    X(has_intrusion)                                                                               \
    X(has_fluids)                                                                                  \
    X(has_callbacks)                                                                               \
    X(scenery_edited)                                                                              \
    X(interrupted)                                                                                 \
    X(stay_listeners)                                                                              \
    X(touching)                                                                                    \
    X(steps)                                                                                       \
    X(events_raised)                                                                               \
    X(event_hash)

#endif
