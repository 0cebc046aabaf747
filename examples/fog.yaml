# Morning sun through a colonnade, in haze, with smoke rising from a brazier.
render: { width: 960, height: 540, samples: 64, maxBounces: 5, bounces: { volume: 1 }, denoise: true }
output: { toneMap: neutral, exposure: 1 }
camera: { position: [3.6, 1.3, 7.2], lookAt: [-1.9, 2.2, 1.4], fov: 42 }
environment: { type: color, color: [0.35, 0.55, 1], intensity: 1.5 }

materials:
  stone: { type: lambertian, color: "#6b6560" }
  floor: { type: pbr, color: { type: checker, even: "#b8aa94", odd: "#3a3f46", repeat: [8, 30] }, roughness: 0.3 }
  bronze: { type: pbr, color: [0.8, 0.45, 0.2], metallic: 1, roughness: 0.3 }
  haze: { type: volume, density: 0.035, color: 0.95, anisotropy: 0.55 }
  smoke:
    type: nodes
    volume: smoke
    nodes:
      at: { type: tex-coord }
      # A column that widens as it rises, pushed about by noise.
      whirl: { type: tex-noise, vector: at.object, scale: 1.7, detail: 3 }
      push: { type: vector-math, operation: multiply-add, vector: whirl.color, vector001: 1.5, vector002: -0.75 }
      bent: { type: vector-math, operation: add, vector: at.object, vector001: push }
      flat: { type: vector-math, operation: multiply, vector: bent, vector001: [1, 0, 1] }
      off: { type: vector-math, operation: length, vector: flat }
      parts: { type: separate-xyz, vector: at.object }
      width: { type: map-range, value: parts.y, fromMin: -1.5, fromMax: 1.5, toMin: 0.2, toMax: 0.6 }
      thick: { type: map-range, value: parts.y, fromMin: -1.5, fromMax: 1.5, toMin: 9, toMax: 0 }
      density: { type: map-range, value: off, fromMin: width, fromMax: 0.1, toMin: 0, toMax: thick }
      heat: { type: map-range, value: parts.y, fromMin: -1.5, fromMax: -0.5, toMin: 4, toMax: 0 }
      glow: { type: math, operation: multiply, value: heat, value001: density }
      smoke:
        {
          type: volume-principled,
          color: 0.85,
          density: density,
          emissionColor: [1, 0.25, 0.04],
          emissionStrength: glow,
        }

objects:
  - { type: quad, corner: [-4, 0, 15], u: [8, 0, 0], v: [0, 0, -30], material: floor }
  - { type: box, center: [0, 6.2, 0], size: [8.8, 0.4, 30], material: stone }
  - { type: box, center: [4.2, 3, 0], size: [0.4, 6, 30], material: stone }
  - { type: box, center: [0, 3, -13], size: [8.8, 6, 0.4], material: stone }
  - { type: box, center: [-4, 1.3, 0], size: [0.5, 2.6, 30], material: stone }
  - { type: box, center: [-4, 5.7, 0], size: [0.5, 0.8, 30], material: stone }
  - &pier { type: box, center: [-4, 3, 0], size: [0.6, 6, 2], material: stone }
  - { <<: *pier, translate: [0, 0, 6] }
  - { <<: *pier, translate: [0, 0, 3] }
  - { <<: *pier, translate: [0, 0, -3] }
  - { <<: *pier, translate: [0, 0, -6] }
  - { <<: *pier, translate: [0, 0, -9] }
  - { <<: *pier, translate: [0, 0, -12] }

  - { type: box, size: [0.7, 0.7, 0.7], translate: [-0.9, 0.35, 2.4], material: stone }
  - { type: sphere, radius: 0.55, scale: [1, 0.35, 1], translate: [-0.9, 0.85, 2.4], material: bronze }
  - { type: box, size: [2, 3, 2], translate: [-0.9, 2.5, 2.4], material: smoke }
  - { type: box, center: [0, 3, 0], size: [8, 6.1, 26], material: haze }

lights:
  - { type: directional, direction: [1, -0.8, 0.3], color: [1, 0.8, 0.55], intensity: 30, angularDiameter: 0.6 }
