// Coloured points and lines: the room and the floor's grid.

#ifdef VERTEX
uniform mat4 clip_from_world;
in vec3 place_m;
in vec3 colour;
out vec3 shade;

void main() {
    gl_Position = clip_from_world * vec4(place_m, 1.0);
    shade = colour;
}
#endif

#ifdef FRAGMENT
in vec3 shade;
out vec4 fragment;

void main() { fragment = vec4(shade, 1.0); }
#endif
