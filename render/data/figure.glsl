// A mesh or a point cloud under linear blend skinning. With SHADOW, in one flat colour.

#ifdef VERTEX
struct Bone {
    vec4 x, y, z;  // Rows of the transform from rest to world.
    vec4 paint;    // RGB, and how much of it covers the figure's own colour.
    vec4 marks;    // x: interpolated, y: template.
};
layout(std140) uniform Bones { Bone bones[BONES]; };
uniform mat4 clip_from_world;
in vec3 rest_m;
in ivec4 joints;
in vec4 weights;
#define BLEND(field) (bones[joints.x].field * weights.x + bones[joints.y].field * weights.y \
                    + bones[joints.z].field * weights.z + bones[joints.w].field * weights.w)
#ifndef SHADOW
uniform vec3 light;
uniform vec3 to_eye;
in vec3 normal;
in vec4 colour;  // RGB, and how much of the paint it takes.
out vec3 shade;
out vec2 marks;
out vec3 place_m;
#endif

void main() {
    mat3x4 skin = mat3x4(BLEND(x), BLEND(y), BLEND(z));
    gl_Position = clip_from_world * vec4(vec4(rest_m, 1.0) * skin, 1.0);
#ifndef SHADOW
    // Lit here, not for each pixel: the triangles are small, and software OpenGL pays by the pixel.
    vec3 turned = vec4(normal, 0.0) * skin;
    float size = length(turned);
    vec3 facing = size > 0.0 ? turned / size : to_eye;
    float brightness = 0.42 + 0.3 * max(dot(facing, light), 0.0) + 0.4 * abs(dot(facing, to_eye));
    vec4 paint = BLEND(paint);
    shade = mix(colour.rgb, paint.rgb, paint.a * colour.a) * brightness;
    marks = BLEND(marks).xy;
    place_m = rest_m;
#endif
}
#endif

#ifdef FRAGMENT
out vec4 fragment;
#ifdef SHADOW
uniform vec3 ink;

void main() { fragment = vec4(ink, 1.0); }
#else
uniform float pattern_m;
in vec3 shade;
in vec2 marks;
in vec3 place_m;

void main() {
    vec3 cell = place_m / pattern_m;
    bool stripe = marks.y > 0.5 && fract(cell.x + cell.y + cell.z) < 0.4;
    bool spot = marks.x > 0.5 && length(fract(cell * 1.3) - 0.5) < 0.42;
    fragment = vec4(stripe ? shade * 0.6 : spot ? mix(shade, vec3(0.0, 0.35, 0.75), 0.8) : shade, 1.0);
}
#endif
#endif
