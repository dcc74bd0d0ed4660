// The shaders. Faces are flat, lit by a sun that casts shadows, and outlined at their creases.

/** Tables are textures of this width. */
export const TABLE_WIDTH = 1024;
export const MAX_TERRAINS = 32;

/** What a draw is for. */
export const PASS = { solid: 0, ghost: 1, shadow: 2, pickSolid: 3, pickGhost: 4 };
/** A part's alpha says how it is shown. */
export const SHOWN = { not: 0, ghost: 1, solid: 2, selected: 4 };

const PRELUDE = `#version 300 es
precision highp float;
precision highp int;
uniform int pass;
uniform mat4 view;
`;

const LIGHT = `
uniform mat4 sunView;
uniform vec3 sun, eye, sky;
uniform float sunTexel, reach;
uniform highp sampler2DShadow shadows;
uniform sampler2D decal;
uniform mat4 decalView;
uniform bool hasDecal;
in vec3 world;
out vec4 color;

vec3 withDecal(vec3 paint) {
  vec2 at = (decalView * vec4(world, 1)).xy;
  vec4 over = texture(decal, at);
  return hasDecal && all(lessThan(abs(at - 0.5), vec2(0.51))) ? paint * (1.0 - over.a) + over.rgb : paint;
}

vec3 lit(vec3 paint) {
  vec3 normal = normalize(cross(dFdx(world), dFdy(world)));
  vec3 at = (sunView * vec4(world + normal * sunTexel * 1.8, 1)).xyz * 0.5 + 0.5;
  float open = 0.0;
  for (int tap = 0; tap < 4; tap++) {
    open += texture(shadows, at + vec3(vec2(tap & 1, tap >> 1) - 0.5, 0) / vec3(textureSize(shadows, 0), 1)) / 4.0;
  }
  if (any(greaterThan(abs(at - 0.5), vec3(0.5)))) open = 1.0;
  return paint * (0.56 + 0.07 * normal.z + 0.18 * dot(normal, normalize(eye - world)) + 0.34 * open * max(dot(normal, sun), 0.0));
}
`;

export const PART_VERTEX = `${PRELUDE}
uniform highp sampler2D poses, places, paints;
layout(location = 0) in vec3 corner;
layout(location = 1) in vec3 toEdges;
layout(location = 2) in float part;
out vec3 world, edges;
flat out vec4 paint;

vec4 entry(highp sampler2D table, int index) {
  return texelFetch(table, ivec2(index % ${TABLE_WIDTH}, index / ${TABLE_WIDTH}), 0);
}

vec3 turned(vec4 rotation, vec3 vector) {
  return vector + 2.0 * cross(rotation.xyz, cross(rotation.xyz, vector) + rotation.w * vector);
}

void main() {
  int number = int(part);
  vec4 place = entry(places, 3 * number);
  paint = entry(paints, number);
  int shown = int(paint.a * 255.0 + 0.5), frame = int(place.w);
  vec3 local = place.xyz + turned(entry(places, 3 * number + 1), corner * entry(places, 3 * number + 2).xyz);
  world = entry(poses, 2 * frame).xyz + turned(entry(poses, 2 * frame + 1), local);
  edges = toEdges;
  if ((shown & ${SHOWN.selected}) != 0) paint.a = -1.0;
  if (pass >= ${PASS.pickSolid}) paint = vec4(((ivec3(number + 1) >> ivec3(0, 8, 16)) & 255), 255) / 255.0;
  bool isDrawn = (shown & (pass == ${PASS.ghost} || pass == ${PASS.pickGhost} ? ${SHOWN.ghost} : ${SHOWN.solid})) != 0;
  gl_Position = isDrawn ? view * vec4(world, 1) : vec4(2, 2, 2, 1);
}`;

export const PART_FRAGMENT = `${PRELUDE}${LIGHT}
in vec3 edges;
flat in vec4 paint;

void main() {
  vec3 pixels = edges / max(fwidth(edges), 1e-6);
  bool isSelected = paint.a < 0.0;
  // On what is only a few pixels wide, lines would be all there is to see.
  float room = smoothstep(2.0, 10.0, 1.0 / max(max(fwidth(edges).x, fwidth(edges).y), fwidth(edges).z));
  float line = 1.0 - smoothstep(0.2, isSelected ? 2.2 : 1.2, min(min(pixels.x, pixels.y), pixels.z));
  vec3 own = withDecal(paint.rgb);
  // A decal's colours are figures, so the light may only hint at the shape.
  vec3 face = mix(lit(own), own, hasDecal ? 0.5 : 0.0);
  color = vec4(isSelected ? mix(face, vec3(0, 0.35, 0.9), 0.12 + 0.8 * line) : face * (1.0 - 0.45 * line * room), 1);
  if (pass == ${PASS.ghost}) color.a = 0.1 + 0.5 * line;
  if (pass >= ${PASS.pickSolid}) color = paint;
}`;

export const SHADOW_FRAGMENT = `${PRELUDE}void main() {}`;

export const GROUND_VERTEX = `${PRELUDE}
uniform vec3 shift, stretch;
layout(location = 0) in vec3 corner;
out vec3 world;

void main() {
  world = corner * stretch + shift;
  gl_Position = view * vec4(world, 1);
}`;

export const GROUND_FRAGMENT = `${PRELUDE}${LIGHT}
uniform vec3 soil;
uniform float cell;
uniform int terrainCount;
uniform vec4 terrains[${MAX_TERRAINS}];
uniform vec3 tints[${MAX_TERRAINS}];

float lines(float size) {
  vec2 pace = fwidth(world.xy) / size, pixels = abs(fract(world.xy / size + 0.5) - 0.5) / max(pace, 1e-6);
  vec2 line = (1.0 - min(pixels, 1.0)) * (1.0 - smoothstep(0.05, 0.25, pace)) * step(1e-5, pace);
  return max(line.x, line.y);
}

void main() {
  vec3 paint = soil;
  for (int index = 0; index < terrainCount; index++) {
    bool isInside = all(greaterThan(world.xy, terrains[index].xy)) && all(lessThan(world.xy, terrains[index].zw));
    if (isInside) paint = mix(soil, tints[index], 0.35);
  }
  paint = lit(mix(withDecal(paint), vec3(0.5), 0.12 * lines(cell) + 0.2 * lines(10.0 * cell)));
  color = pass >= ${PASS.pickSolid} ? vec4(0) : vec4(mix(paint, sky, smoothstep(1.5, 7.0, distance(world, eye) / reach)), 1);
}`;
