// Runs a user's vertex shader on a quad, and moves the result into the object's tile.

out vec2 isf_uv;
flat out int isf_instance;

int isf_index = gl_InstanceID;
vec2 isf_FragNormCoord = vec2(gl_VertexID & 1, gl_VertexID >> 1);

vec4 IMG_THIS_PIXEL(sampler2D image) { return IMG_NORM_PIXEL(image, isf_FragNormCoord); }

void isf_vertShaderInit() {
    gl_Position = vec4(vec2(gl_VertexID & 1, gl_VertexID >> 1) * 2.0 - 1.0, 0.0, 1.0);
}

void main_isf();

void main() {
    isf_vertShaderInit();
    main_isf();
    isf_uv = isf_FragNormCoord;
    isf_instance = gl_InstanceID;
    vec2 shift = isf_tile(gl_InstanceID) * 2.0 + 1.0 - float(isf_pass.y);
    gl_Position.xy = (gl_Position.xy + shift * gl_Position.w) / float(isf_pass.y);
}
