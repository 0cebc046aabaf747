# Wax, jade and coral, lit from behind and by their own flames.
render: { width: 960, height: 540, samples: 96, maxBounces: 5, denoise: true }
output: { toneMap: neutral, exposure: 0.3 }
camera: { position: [0, 2.3, 10], lookAt: [0, 1.1, 0], fov: 23, lensRadius: 0.06, focusDistance: 9.8 }
environment: { type: gradient, bottom: 0, top: [0.25, 0.35, 0.6], intensity: 0.12 }

materials:
  table: { type: pbr, color: "#1d1714", roughness: 0.22 }
  wax: { type: pbr, color: [0.97, 0.85, 0.6], roughness: 0.35, subsurface: 1, subsurfaceRadius: [0.25, 0.12, 0.05] }
  coral: { type: pbr, color: [0.95, 0.4, 0.3], roughness: 0.3, subsurface: 1, subsurfaceRadius: [0.3, 0.1, 0.06] }
  flame: { type: unlit, color: [4, 1.8, 0.3] }
  jade:
    type: nodes
    surface: stone
    nodes:
      at: { type: new-geometry }
      clouds: { type: tex-noise, vector: at.position, scale: 1.8, detail: 5, distortion: 1.5 }
      veins: { type: map-range, value: clouds, fromMin: 0.35, fromMax: 0.7 }
      green: { type: mix-rgb, fac: veins, color1: [0.04, 0.5, 0.16], color2: [0.5, 0.9, 0.55] }
      stone:
        type: bsdf-principled
        baseColor: green
        roughness: 0.08
        subsurfaceWeight: 1
        subsurfaceRadius: [0.6, 1, 0.6]
        subsurfaceScale: 0.3

objects:
  - { type: quad, scale: 60, material: table }

  - { type: sphere, radius: 1, scale: [1.2, 0.42, 0.9], translate: [0.5, 0.42, 0], material: jade }
  - {
      type: sphere,
      radius: 1,
      scale: [0.92, 0.33, 0.7],
      rotate: [0, 20, 5],
      translate: [0.45, 1.17, 0],
      material: jade,
    }
  - {
      type: sphere,
      radius: 1,
      scale: [0.64, 0.25, 0.5],
      rotate: [0, 0, -6],
      translate: [0.52, 1.75, 0],
      material: jade,
    }
  - { type: sphere, radius: 1, scale: [0.36, 0.2, 0.3], rotate: [0, 0, 8], translate: [0.5, 2.2, 0], material: jade }

  - { type: box, size: [0.85, 1.8, 0.85], rotate: [0, 35, 0], translate: [-2.4, 0.9, -0.6], material: wax }
  - {
      type: sphere,
      radius: 0.04,
      scale: [1, 3, 1],
      translate: [-2.4, 1.97, -0.6],
      material: flame,
      visibleTo: [camera, glossy],
    }
  - { type: box, size: [0.8, 0.95, 0.8], rotate: [0, -25, 0], translate: [-1.5, 0.475, 0.7], material: wax }
  - {
      type: sphere,
      radius: 0.04,
      scale: [1, 3, 1],
      translate: [-1.5, 1.12, 0.7],
      material: flame,
      visibleTo: [camera, glossy],
    }

  - { type: box, size: [1.1, 1.5, 0.4], rotate: [0, -25, 0], translate: [2.6, 0.75, -0.7], material: coral }
  - { type: sphere, center: [2.1, 0.33, 1], radius: 0.33, material: coral }
  - { type: sphere, center: [2.85, 0.2, 0.9], radius: 0.2, material: wax }

lights:
  - { type: point, position: [-2.4, 1.98, -0.6], color: [1, 0.6, 0.25], intensity: 2.5 }
  - { type: point, position: [-1.5, 1.13, 0.7], color: [1, 0.6, 0.25], intensity: 2 }
  - {
      type: spot,
      position: [2.5, 3.5, -4.5],
      lookAt: [1.2, 1, 0],
      outerAngle: 30,
      blend: 0.6,
      radius: 0.4,
      intensity: 130,
      visibleTo: [diffuse],
    }
  - { type: area, position: [-3, 6, 5], lookAt: [0, 1, 0], size: [3, 2], color: [0.8, 0.9, 1], intensity: 6 }
