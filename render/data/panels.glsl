// Dear ImGui's triangles.

#ifdef VERTEX
uniform vec2 size;
in vec2 place;
in vec2 uv;
in vec4 colour;
out vec2 texel;
out vec4 tint;

void main() {
    gl_Position = vec4(vec2(2.0, -2.0) * (place / size - 0.5), 0.0, 1.0);
    texel = uv;
    tint = colour;
}
#endif

#ifdef FRAGMENT
uniform sampler2D picture;
in vec2 texel;
in vec4 tint;
out vec4 fragment;

void main() { fragment = tint * texture(picture, texel); }
#endif
