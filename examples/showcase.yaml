# A still life at dusk: glass, gold, lacquer and velvet under one warm window and a blue sky.
render: { width: 960, height: 540, samples: 80, maxBounces: 10 }
output: { toneMap: neutral, exposure: 0.5 }
camera: { position: [0.4, 2.3, 11], lookAt: [0, 1.15, 0], fov: 24, lensRadius: 0.09, focusDistance: 10.4 }
environment: { type: gradient, bottom: [0.5, 0.3, 0.2], top: [0.2, 0.36, 0.7], intensity: 0.7 }

materials:
  floor:
    type: pbr
    color: { type: checker, even: "#d9d2c5", odd: "#27343d", repeat: 40 }
    roughness: 0.2
  wall: { type: lambertian, color: "#2b6470" }
  stone: { type: lambertian, color: "#e3d9c8" }
  glass: { type: glass, ior: 1.5 }
  gold: { type: pbr, color: [1, 0.72, 0.3], metallic: 1, roughness: 0.2 }
  steel: { type: metal, color: 0.85, fuzz: 0.02 }
  lacquer: { type: pbr, color: "#b3141c", roughness: 0.5, specular: 0, clearcoat: 1 }
  velvet: { type: pbr, color: "#1b2a78", roughness: 1, specular: 0, sheen: "#8fb0ff" }
  jade: { type: pbr, color: "#2fa583", roughness: 0.15 }
  lamp: { type: emissive, color: [1, 0.45, 0.13], intensity: 2.2 }

objects:
  - { type: quad, scale: 50, rotate: [0, 45, 0], material: floor }
  - { type: quad, corner: [-25, 0, -5.5], u: [50, 0, 0], v: [0, 7, 0], material: wall }
  # The window, out of sight on the left.
  - type: quad
    corner: [-9, 1.5, 10]
    u: [-1, 0, -10]
    v: [3, 8, 0]
    material: { type: emissive, color: [1, 0.86, 0.68], intensity: 3.6 }

  - { type: sphere, center: [0, 1.1, 0.4], radius: 1.1, material: glass }
  - { type: box, size: [1.7, 0.9, 1.7], rotate: [0, 25, 0], translate: [-2.45, 0.45, -0.9], material: stone }
  - { type: sphere, center: [-2.45, 1.75, -0.9], radius: 0.85, material: gold }
  - { type: sphere, center: [2.25, 0.8, 0], radius: 0.8, material: lacquer }
  - { type: box, size: [1.1, 1.9, 1.1], rotate: [0, -20, 0], translate: [1.55, 0.95, -2.6], material: stone }
  - { type: sphere, center: [1.55, 2.45, -2.6], radius: 0.55, material: jade }
  - { type: sphere, center: [-1.6, 0.42, 1.6], radius: 0.42, material: velvet }
  - { type: sphere, center: [1.25, 0.28, 2], radius: 0.28, material: steel }
  - { type: box, size: 0.5, rotate: [0, 35, 0], translate: [3.3, 0.25, 1.2], material: gold }
  - { type: sphere, center: [-3.1, 0.2, 1.2], radius: 0.2, material: lacquer }

  - { type: sphere, center: [4.1, 0.35, -3.6], radius: 0.35, material: lamp }
  - { type: sphere, center: [-4.9, 0.28, -4.2], radius: 0.28, material: lamp }
