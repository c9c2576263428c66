#include "view/joints.h"

#define NO_ROW UINT32_MAX

static int32_t number_of(const phys_world *world, phys_body_id body) {
    phys_body_def def = phys_body_def_default();
    return phys_body_get_def(world, body, &def) == PHYS_OK ? (int32_t)def.user : -1;
}

static joint_look look_of(const phys_world *world, const phys_joint_def *def) {
    joint_look look = {
        {number_of(world, def->a), number_of(world, def->b)}, {def->frame_a, def->frame_b}, 0};
    for (uint32_t i = 0; def->type == PHYS_JOINT_GENERIC && i < PHYS_JOINT_AXES; i++) {
        look.free_axes |= (uint32_t)def->axes[i].free << i;
    }
    for (int i = 0; def->type == PHYS_JOINT_GEAR && i < 2; i++) {
        phys_joint_def geared = phys_joint_def_default();
        phys_joint_get_def(world, def->joints[i], &geared);
        look.bodies[i] = number_of(world, geared.a);
        look.frames[i] = geared.frame_a;
    }
    return look;
}

static void begin_row(joint_recorder *recorder, const runner *run, recorded_joint *joint,
                      const phys_joint_def *def) {
    static const char *const types[] = {"fixed",    "ball",    "hinge", "slider",
                                        "distance", "generic", "gear"};
    joint->row = recorder->rows.count;
    text *row = table_add(&recorder->rows);
    text_add_char(row, '[');
    text_add_quoted(row, run_joint_name(run, joint->number));
    text_format(row, ",\"%s\",%u,%u", types[def->type], run_frame(run), joint->look.free_axes);
    row_add_real(row, def->ratio);
    for (int i = 0; i < 2; i++) {
        text_format(row, ",%d", joint->look.bodies[i]);
        row_add_vector(row, joint->look.frames[i].position);
        row_add_rotation(row, joint->look.frames[i].rotation);
    }
    text_add_char(row, ']');
}

// False if the joint is gone.
static bool record_joint(joint_recorder *recorder, const runner *run, recorded_joint *joint) {
    const phys_world *world = run_world(run);
    phys_joint_def def = phys_joint_def_default();
    bool exists = phys_joint_get_def(world, run_joint(run, joint->number), &def) == PHYS_OK;
    joint_look look = look_of(world, &def);
    if (joint->row != NO_ROW) {
        if (exists && memcmp(&look, &joint->look, sizeof look) == 0) {
            return true;
        }
        text_format(table_add(&recorder->ends), "[%u,%u]", joint->row, run_frame(run));
    }
    if (exists) {
        joint->look = look;
        begin_row(recorder, run, joint, &def);
    }
    return exists;
}

void joints_record(joint_recorder *recorder, const runner *run) {
    while (recorder->seen < run_joint_count(run)) {
        recorded_joint joint = {.number = recorder->seen++, .row = NO_ROW};
        recorder->rows.rows.failed |= !ARRAY_PUSH(recorder->present, joint);
    }
    size_t kept = 0;
    for (size_t i = 0; i < recorder->present.count; i++) {
        if (record_joint(recorder, run, &recorder->present.items[i])) {
            recorder->present.items[kept++] = recorder->present.items[i];
        }
    }
    recorder->present.count = kept;
}

void joints_write(const joint_recorder *recorder, text *json) {
    table_write(&recorder->rows, "joints", json);
    table_write(&recorder->ends, "jointEnds", json);
}

void joints_free(joint_recorder *recorder) {
    free(recorder->present.items);
    table_free(&recorder->rows);
    table_free(&recorder->ends);
}
