// One pass of one step of a simulated effect, which defines those of these functions that it has declared:
//
//     vec4 step_coarse(int pass, ivec2 cell, vec2 place)    The cell's next value. Also step_medium and step_fine.
//     void step_particle(uint index, inout Particle particle)
//
// It is compiled for each part of the state: STATE_PART is the grid, or 3 for the particles.

layout(binding = 0) writeonly uniform image2D next_grid;

void main() {
    ivec2 cell = ivec2(gl_GlobalInvocationID.xy);
#if STATE_PART == 3
    int index = cell.y * step_job + cell.x;
    if (index >= layer.element_count) return;
    Particle particle = particles[index];
    step_particle(uint(index), particle);
    particles[index] = particle;
#else
    if (any(greaterThanEqual(cell, imageSize(next_grid)))) return;
    vec2 place = (vec2(cell) + 0.5) / vec2(imageSize(next_grid)) * output_extent();
#if STATE_PART == 0
    imageStore(next_grid, cell, step_coarse(step_job, cell, place));
#elif STATE_PART == 1
    imageStore(next_grid, cell, step_medium(step_job, cell, place));
#else
    imageStore(next_grid, cell, step_fine(step_job, cell, place));
#endif
#endif
}
