# A wide lens focused on one marble of a row. The lamps behind it melt into discs.
render: { width: 960, height: 540, samples: 256 }
output: { toneMap: agx, exposure: 0.5 }
camera: { position: [0, 1.1, 7], lookAt: [0, 0.65, 0], fov: 22, lensRadius: 0.14 }
environment: { type: gradient, bottom: 0, top: [0.015, 0.025, 0.07] }

materials:
  red: { type: pbr, color: "#c81e1e", roughness: 0.12 }
  ivory: { type: pbr, color: "#efe6d2", roughness: 0.2 }
  brass: { type: pbr, color: [0.95, 0.7, 0.32], metallic: 1, roughness: 0.25 }
  warm: { type: emissive, color: [1, 0.5, 0.15], intensity: 5 }
  cool: { type: emissive, color: [0.2, 0.6, 1], intensity: 5 }

objects:
  - { type: quad, scale: 200, material: { type: pbr, color: 0.04, roughness: 0.25 } }
  - { type: quad, scale: 4, translate: [-3, 5, 3], material: { type: emissive, color: [1, 0.93, 0.85], intensity: 8 } }
  - { type: sphere, center: [-1.05, 0.5, 2.2], radius: 0.5, material: brass }
  - { type: sphere, center: [0, 0.5, 0], radius: 0.5, material: red }
  - { type: sphere, center: [1.1, 0.5, -2.2], radius: 0.5, material: ivory }
  - { type: sphere, center: [2.4, 0.5, -4.4], radius: 0.5, material: brass }
  - { type: sphere, center: [3.9, 0.5, -6.6], radius: 0.5, material: ivory }
  - { type: sphere, center: [5.6, 0.5, -8.8], radius: 0.5, material: brass }
  - { type: sphere, center: [-7, 3.7, -16], radius: 0.11, material: warm }
  - { type: sphere, center: [-5.75, 3.7, -16], radius: 0.11, material: cool }
  - { type: sphere, center: [-4.5, 2.7, -16], radius: 0.11, material: warm }
  - { type: sphere, center: [-3.25, 2.9, -16], radius: 0.11, material: warm }
  - { type: sphere, center: [-2, 2.1, -16], radius: 0.11, material: cool }
  - { type: sphere, center: [-0.75, 2.5, -16], radius: 0.11, material: warm }
  - { type: sphere, center: [0.5, 2.0, -16], radius: 0.11, material: warm }
  - { type: sphere, center: [1.75, 2.6, -16], radius: 0.11, material: cool }
  - { type: sphere, center: [3, 2.3, -16], radius: 0.11, material: warm }
  - { type: sphere, center: [4.25, 3.1, -16], radius: 0.11, material: warm }
  - { type: sphere, center: [5.5, 3.1, -16], radius: 0.11, material: cool }
  - { type: sphere, center: [6.75, 4.1, -16], radius: 0.11, material: warm }
