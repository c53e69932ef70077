/*{
    "ISFVSN": "2",
    "DESCRIPTION": "Reads the bodies: stripes bend round them and with their motion, and the hands glow. Show it on the whole output",
    "INPUTS": [
        {"NAME": "stripes", "TYPE": "float", "MIN": 5, "MAX": 120, "DEFAULT": 44},
        {"NAME": "tint", "TYPE": "color", "DEFAULT": [0.5, 0.8, 1, 1]}
    ]
}*/

void main() {
    vec2 at = isf_FragNormCoord, aspect = RENDERSIZE / RENDERSIZE.y;
    float near = exp(-max(BODY_DISTANCE(at), 0.0) * 12.0);
    float height = at.y - 0.06 * near - 0.01 * near * near * length(BODY_MOTION(at));
    float stripe = smoothstep(0.6, 0.9, 2.0 * abs(fract(height * stripes - 0.3 * TIME) - 0.5));
    vec3 light = mix(tint.rgb * stripe * (0.3 + 0.7 * near), vec3(0.6), BODY_MASK(at));
    for (int i = 0; i < min(OBJECT_COUNT, 8); ++i) {
        for (int wrist = 9; wrist <= 10; ++wrist) {
            vec3 hand = BODY_JOINT(i, wrist);
            light += hand.z * vec3(1.0, 0.7, 0.4) * exp(-40.0 * length((at - hand.xy) * aspect));
        }
    }
    gl_FragColor = vec4(light, 1.0);
}
