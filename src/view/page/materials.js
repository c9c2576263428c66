// How surfaces are shaded. Edges tell shapes apart, quarters show that a round thing turns, and
// a grid on the ground gives depth and scale.
/* global THREE */
/* exported surfaceMaterial, gridSpacing */

// A uniform, in metres.
const gridSpacing = {value: 1};

// What a geometry's `pattern` attribute is for. A uniform chooses, so that few shaders are built.
const PATTERNS = ["box", "ball", "wheel", "mesh", "plain"];

const DECLARATIONS = `
  varying vec3 vPattern;
  varying vec3 vPlace;
`;

const VERTEX_STEP = `
  vPattern = pattern;
  vPlace = (instanceMatrix * vec4(position, 1.0)).xyz;
`;

const FRAGMENT_FUNCTIONS = `
  uniform float gridSpacing;
  uniform bool hasGrid;
  uniform int patternKind;
  float least(vec3 v) { return min(v.x, min(v.y, v.z)); }
  float middle(vec3 v) { return max(min(v.x, v.y), min(max(v.x, v.y), v.z)); }
  float edge(float pixels) { return 1.0 - smoothstep(0.3, 1.3, pixels); }

  // Lines fade as their cells shrink on the screen, or a far surface would be all line.
  float roomy(vec3 cellsPerPixel) { return 1.0 - smoothstep(0.03, 0.3, length(cellsPerPixel)); }

  // How much a fragment is darkened, 0 to 1.
  float patternShade() {
    vec3 pixel = max(fwidth(vPattern), 1e-7);
    if (patternKind == 0) return edge(middle((1.0 - abs(vPattern)) / pixel));
    if (patternKind == 1) return 0.6 * step(0.0, vPattern.x * vPattern.y * vPattern.z);
    if (patternKind == 2) return 0.6 * step(0.0, vPattern.x * vPattern.z);
    if (patternKind == 3) return 0.7 * edge(least(vPattern / pixel)) * roomy(pixel);
    return 0.0;
  }

  float grid() {
    vec3 cell = vPlace / gridSpacing, across = cross(dFdx(cell), dFdy(cell));
    vec3 pixels = abs(fract(cell - 0.5) - 0.5) / max(fwidth(cell), 1e-7);
    return edge(min(pixels.x, pixels.z)) * roomy(fwidth(cell)) *
      step(0.9 * length(across), abs(across.y));
  }
`;

// What is see-through is more solid at its edges.
const FRAGMENT_STEP = `
  float shade = patternShade();
  if (opacity < 1.0) diffuseColor.a += 0.5 * shade * shade * shade;
  else diffuseColor.rgb *= 1.0 - 0.55 * shade;
  if (hasGrid) diffuseColor.rgb *= 1.0 + 0.35 * grid();
`;

// Four samples of the shadow map, blended. The library offers only one, or 17 and more, which is
// too slow on a machine with no graphics card.
const SHADOW_FUNCTIONS = THREE.ShaderChunk.shadowmap_pars_fragment.replace(
  "shadow = texture2DCompare( shadowMap,",
  "shadow = texture2DShadowLerp( shadowMap, shadowMapSize,");

// A material takes its colour from each instance. One that shows `through` ignores depth, and is
// blended among the solids, so that one drawn later can cover it.
function surfaceMaterial(pattern, {opacity = 1, grid = false, through = false}) {
  const material = new THREE.MeshPhongMaterial({
    vertexColors: THREE.VertexColors, side: THREE.DoubleSide, shadowSide: THREE.DoubleSide,
    specular: 0x0a0a0a, shininess: 40, flatShading: pattern !== "ball" && pattern !== "wheel",
    opacity, transparent: opacity < 1 && !through, depthWrite: opacity === 1, depthTest: !through,
    blending: through ? THREE.CustomBlending : THREE.NormalBlending,
    // What is see-through often shares a face with a solid, and would flicker.
    polygonOffset: opacity < 1, polygonOffsetFactor: -1, polygonOffsetUnits: -2,
  });
  if (through) Object.assign(material, {blendSrcAlpha: THREE.OneFactor});
  material.onBeforeCompile = (shader) => {
    Object.assign(shader.uniforms,
      {gridSpacing, hasGrid: {value: grid}, patternKind: {value: PATTERNS.indexOf(pattern)}});
    shader.vertexShader = `attribute vec3 pattern;${DECLARATIONS}` +
      shader.vertexShader.replace("void main() {", `$&${VERTEX_STEP}`);
    shader.fragmentShader = DECLARATIONS + FRAGMENT_FUNCTIONS + shader.fragmentShader
      .replace("#include <shadowmap_pars_fragment>", SHADOW_FUNCTIONS)
      .replace("#include <color_fragment>", `$&${FRAGMENT_STEP}`);
  };
  return material;
}
