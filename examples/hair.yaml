# Five locks of hair. Three strands are written out, and 500 children take the place of each.
render: { width: 800, height: 450, samples: 128, maxBounces: 24, clamp: 4 }
output: { toneMap: neutral }
camera: { position: [0, -0.8, 8], lookAt: [0, -0.96, 0], fov: 18 }
environment: { type: gradient, bottom: [0.04, 0.035, 0.03], top: [0.35, 0.38, 0.45] }
lights:
  - { type: area, position: [-3, 2.2, 5], lookAt: [0, -1, 0], size: 2, color: [1, 0.93, 0.84], intensity: 42 }
  - { type: area, position: [4, 1.5, -1.6], lookAt: [0, -1, 0], size: 1.5, color: [0.8, 0.85, 1], intensity: 19 }
materials:
  black: { type: hair, melanin: 0.85, roughness: 0.22, randomColor: 0.1 }
  brown: { type: hair, melanin: 0.58, roughness: 0.22, randomColor: 0.25 }
  copper: { type: hair, melanin: 0.38, redness: 1, color: [0.9, 0.5, 0.3], roughness: 0.22, randomColor: 0.3 }
  blond: { type: hair, melanin: 0.16, redness: 0.4, roughness: 0.22, randomColor: 0.5 }
  silver: { type: hair, color: [0.72, 0.74, 0.8], roughness: 0.25 }
  brass: { type: pbr, color: [0.9, 0.65, 0.3], metallic: 1, roughness: 0.3 }
objects:
  - {
      type: quad,
      corner: [-6, -4, -2.6],
      u: [12, 0, 0],
      v: [0, 6, 0],
      material: { type: lambertian, color: [0.07, 0.12, 0.15] },
    }
  - { type: curves, strands: [[[-3, 0.12, 0], [3, 0.12, 0]]], radius: 0.018, material: brass }
  - type: curves # the ferrules
    strands:
      - [[-1.68, 0.09, 0], [-1.68, -0.08, 0]]
      - [[-0.84, 0.09, 0], [-0.84, -0.08, 0]]
      - [[0, 0.09, 0], [0, -0.08, 0]]
      - [[0.84, 0.09, 0], [0.84, -0.08, 0]]
      - [[1.68, 0.09, 0], [1.68, -0.08, 0]]
    radius: 0.072
    material: brass
  - type: curves
    material: black
    translate: [-1.68, 0, 0]
    rotate: [0, 0, 0]
    form: ribbon
    radius: [0.002, 0.0008]
    children: { count: 500, spread: [0.055, 0.13], frizz: 0.22, shorten: 0.25, seed: 0 }
    # prettier-ignore
    strands: &curls
      - [[0, 0, 0], [0, -0.17, 0], [0, -0.33, 0.01], [-0.03, -0.5, 0.03], [-0.07, -0.66, -0.01], [-0.03, -0.83, -0.09], [0.08, -0.99, -0.08], [0.1, -1.16, 0.04], [0, -1.32, 0.11], [-0.11, -1.49, 0.03], [-0.06, -1.65, -0.09], [0.07, -1.82, -0.08], [0.1, -1.98, 0.05], [-0.03, -2.15, 0.1]]
      - [[0, 0, 0], [0, -0.15, 0], [0, -0.31, 0.01], [-0.03, -0.46, 0.01], [-0.02, -0.62, -0.05], [0.08, -0.77, -0.09], [0.18, -0.92, 0.01], [0.13, -1.08, 0.13], [0, -1.23, 0.11], [-0.02, -1.38, -0.02], [0.11, -1.54, -0.09], [0.23, -1.69, 0.02], [0.16, -1.85, 0.15], [0.03, -2.0, 0.1]]
      - [[0, 0, 0], [0, -0.15, 0], [0.01, -0.29, 0.01], [-0.01, -0.44, 0.04], [-0.08, -0.58, 0.05], [-0.13, -0.73, -0.02], [-0.07, -0.88, -0.08], [0.03, -1.02, -0.02], [0.01, -1.17, 0.1], [-0.12, -1.32, 0.15], [-0.21, -1.46, 0.05], [-0.15, -1.61, -0.05], [-0.03, -1.75, -0.01], [-0.04, -1.9, 0.13]]
  - type: curves
    material: brown
    translate: [-0.84, 0, 0]
    rotate: [0, 25, 0]
    form: ribbon
    radius: [0.002, 0.0008]
    children: { count: 500, spread: [0.055, 0.13], frizz: 0.22, shorten: 0.25, seed: 1 }
    strands: *curls
  - type: curves
    material: copper
    translate: [0, 0, 0]
    rotate: [0, 50, 0]
    form: ribbon
    radius: [0.002, 0.0008]
    children: { count: 500, spread: [0.055, 0.13], frizz: 0.22, shorten: 0.25, seed: 2 }
    strands: *curls
  - type: curves
    material: blond
    translate: [0.84, 0, 0]
    rotate: [0, 75, 0]
    form: ribbon
    radius: [0.002, 0.0008]
    children: { count: 500, spread: [0.055, 0.13], frizz: 0.22, shorten: 0.25, seed: 3 }
    strands: *curls
  - type: curves
    material: silver
    translate: [1.68, 0, 0]
    rotate: [0, 100, 0]
    form: ribbon
    radius: [0.002, 0.0008]
    children: { count: 500, spread: [0.055, 0.13], frizz: 0.22, shorten: 0.25, seed: 4 }
    strands: *curls
