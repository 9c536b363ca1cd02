// Coloured points, lines and triangles: loads, the floor's grid and the room.

#ifdef VERTEX
uniform mat4 clip_from_world;
in vec3 place_m;
in vec4 colour;
out vec4 shade;

void main() {
    gl_Position = clip_from_world * vec4(place_m, 1.0);
    shade = colour;
}
#endif

#ifdef FRAGMENT
in vec4 shade;
out vec4 fragment;

void main() { fragment = shade; }
#endif
