// Runs a user's fragment shader, which sees its tile as the whole render target.

in vec2 isf_uv;
flat in int isf_instance;
layout(location = 0) out vec4 isf_result;

int isf_index = isf_instance;
vec2 isf_FragNormCoord = isf_uv;
vec4 isf_FragCoord = gl_FragCoord * vec4(isf_zoom, 1.0, 1.0) - vec4(isf_tile(isf_instance) * isf_size, 0.0, 0.0);
vec4 isf_FragColor = vec4(0.0);
vec4 isf_FragData[1] = vec4[1](vec4(0.0));

vec4 IMG_THIS_PIXEL(sampler2D image) { return IMG_NORM_PIXEL(image, isf_uv); }

void main_isf();

void main() {
    main_isf();
    isf_result = isf_FragColor + isf_FragData[0];
}
