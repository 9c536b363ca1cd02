// A patch of floor, darkened by the figure's outline as the lamp sees it.

#ifdef VERTEX
uniform mat4 clip_from_patch;
out vec2 place;

void main() {
    place = vec2(gl_VertexID & 1, gl_VertexID >> 1);
    gl_Position = clip_from_patch * vec4(2.0 * place - 1.0, 0.0, 1.0);
}
#endif

#ifdef FRAGMENT
uniform sampler2D outline;
in vec2 place;
out vec4 fragment;

void main() { fragment = vec4(0.1, 0.12, 0.18, 0.3 * texture(outline, place).r); }
#endif
