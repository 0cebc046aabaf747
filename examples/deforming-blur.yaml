# Skinned reeds in a long exposure: sharp at their roots, while their glowing tips draw arcs and light the floor.
render: { width: 960, height: 540, samples: 128, maxBounces: 4 }
output: { toneMap: neutral, exposure: 0.4 }
animation: { fps: 2, shutter: 1, frames: 2 }
camera: { position: [0, 1.9, 10], lookAt: [0, 1.35, 0], fov: 28 }
environment: { type: gradient, bottom: [0.02, 0.02, 0.03], top: [0.05, 0.1, 0.25] }

objects:
  - { type: model, file: reeds.glb }
  - { type: quad, scale: 60, material: { type: pbr, color: "#1c2733", roughness: 0.25 } }
  - { type: quad, corner: [-30, 0, -4], u: [60, 0, 0], v: [0, 12, 0], material: { type: lambertian, color: "#22384a" } }

lights:
  - { type: area, position: [-5, 6, 6], lookAt: [0, 1, 0], size: 4, color: [1, 0.9, 0.8], intensity: 9 }
