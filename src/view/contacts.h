// Recording the point and normal of each pair that touches, or of a fair sample if they are many.
#ifndef VIEW_CONTACTS_H
#define VIEW_CONTACTS_H

#include "engine/simulation.h"
#include "util/array.h"
#include "view/bits.h"

typedef struct contact_point {
    uint64_t pair; // A digest of who touches.
    int64_t point[3], normal[3];
} contact_point;

typedef ARRAY(contact_point) contact_points;

// Begin from contacts_begin().
typedef struct contact_recorder {
    uint32_t last_frame;
    size_t allowance;   // Bytes, for the whole run.
    double point_bytes; // What a contact has lately taken.

    ARRAY(phys_event) pairs;
    contact_points points, before;
    uint32_t frames_written, frame_written, total_written;
    bit_stream out;
    struct {
        bit_channel frame, total, count, source, point[2][3], normal[2][3];
    } channels;
} contact_recorder;

contact_recorder contacts_begin(uint32_t last_frame);
void contacts_record(contact_recorder *recorder, const simulation *sim, uint32_t frame);
void contacts_write(contact_recorder *recorder, text *json);
void contacts_free(contact_recorder *recorder);

#endif
