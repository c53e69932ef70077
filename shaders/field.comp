// Turns each mask in the slot into a signed distance field, in radii of its box and negative inside.
// The distance transform is separable: first along rows, then along columns.

layout(local_size_x = FIELD_SIDE) in;
layout(binding = 0, r16f) writeonly uniform image2DArray fields;

const int margin = (FIELD_SIDE - MASK_SIDE) / 2;
const int rows = MASK_SIDE + 2;  // An empty one closes the outline at each end.
const float far = 200.0;

// For each cell, its smoothed mask minus the threshold, and the distance along its row to the outline.
shared uint cells[rows][FIELD_SIDE];

float level_at(int row, int column) { return unpackHalf2x16(cells[row][column]).x; }

void sweep(int row, int first, int direction) {
    float run = far, last = -0.5;
    for (int i = 0, column = first; i < FIELD_SIDE; ++i, column += direction) {
        vec2 cell = unpackHalf2x16(cells[row][column]);
        run = (cell.x > 0.0) != (last > 0.0) ? cell.x / (cell.x - last) : run + 1.0;
        last = cell.x;
        cells[row][column] = packHalf2x16(vec2(cell.x, min(cell.y, run)));
    }
}

float distance_at(int row, int column, vec2 cell_size) {
    float nearest = far * far, last = -0.5;
    for (int other = 0; other < rows; ++other) {
        vec2 cell = unpackHalf2x16(cells[other][column]), offset = vec2(cell.y, other - row) * cell_size;
        if ((cell.x > 0.0) != (last > 0.0)) {
            float crossing = (float(other - row) - cell.x / (cell.x - last)) * cell_size.y;
            nearest = min(nearest, crossing * crossing);
        }
        nearest = min(nearest, dot(offset, offset));
        last = cell.x;
    }
    return level_at(clamp(row, 0, rows - 1), column) > 0.0 ? -sqrt(nearest) : sqrt(nearest);
}

void main() {
    int object = int(gl_WorkGroupID.x), column = int(gl_LocalInvocationID.x), detection = objects[object].detection;
    if (detection >= int(slot.count)) detection = -1;  // Only a close-up found it.
    bool masked = slot.has_masks != 0 && detection >= 0;

    // Smoothing removes the stair steps of a binary mask.
    vec3 sums = vec3(0.0);
    for (int row = 0; masked && row < rows; ++row) {
        ivec2 cell = ivec2(column - margin, row);
        sums = vec3(sums.yz, slot_mask_cell(detection, cell - ivec2(1, 0)) + 2.0 * slot_mask_cell(detection, cell) +
                                 slot_mask_cell(detection, cell + ivec2(1, 0)));
        cells[row][column] = packHalf2x16(vec2(dot(sums, vec3(1, 2, 1)) / 16.0 - 0.45, far));
    }
    barrier();
    if (masked && column < rows) {
        sweep(column, 0, 1);
        sweep(column, FIELD_SIDE - 1, -1);
    }
    barrier();
    vec2 size = max(objects[object].box.zw - objects[object].box.xy, 1.0);
    vec2 cell_size = 2.0 * size / (min(size.x, size.y) * MASK_SIDE);
    for (int row = 0; masked && row < FIELD_SIDE; ++row)
        imageStore(fields, ivec3(column, row, object), vec4(distance_at(row - margin + 1, column, cell_size)));
    if (column == 0 && detection >= 0) memories[object].has_field = slot.has_masks;
}
