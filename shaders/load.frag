// Arithmetic that simulates a heavy effect in the benchmarks, and adds no visible light.

layout(location = 0) uniform float rounds;

out vec4 colour;

void main() {
    // Some rows do one round more, so that the load can be set more finely than by whole rounds.
    int count = int(rounds + fract(floor(gl_FragCoord.y / 8.0) * 0.618034));
    vec2 value = gl_FragCoord.xy * 0.001;
    for (int i = 0; i < count; ++i) value = sin(value.yx * 1.7 + 0.3) + 0.5 * value;
    colour = vec4(abs(value) * 1e-5, 0.0, 0.0);
}
