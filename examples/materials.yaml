# Ten materials in the built-in studio.
render: { width: 960, height: 540, samples: 128, maxBounces: 10 }
output: { toneMap: neutral }
camera: { position: [0, 11, 17], lookAt: [0, 0.8, 0], fov: 22 }

materials:
  lambertian: { type: lambertian, color: "#d9694f" }
  plastic: { type: pbr, color: "#2a7fd4", roughness: 0.25 }
  lacquer: { type: pbr, color: "#8f1020", metallic: 0.8, roughness: 0.45, clearcoat: 1 }
  velvet: { type: pbr, color: "#3c1466", roughness: 1, specular: 0, sheen: "#e0b8ff" }
  checker: { type: pbr, color: { type: checker, even: "#f2e9d8", odd: "#1f6f5c", repeat: [16, 8] } }
  mirror: { type: metal, color: 0.9 }
  copper: { type: metal, color: [0.95, 0.55, 0.4], fuzz: 0.25 }
  brushed: { type: pbr, color: [1, 0.78, 0.35], metallic: 1, roughness: 0.25, anisotropy: 0.8 }
  glass: { type: glass }
  amber: { type: pbr, color: 1, roughness: 0.25, transmission: 1, attenuationColor: "#ffc860" }

objects:
  - {
      type: quad,
      scale: 100,
      material: { type: lambertian, color: { type: checker, even: 0.5, odd: 0.42, repeat: 100 } },
    }
  - { type: sphere, center: [-4.6, 1, -1.9], material: lambertian }
  - { type: sphere, center: [-2.3, 1, -1.9], material: plastic }
  - { type: sphere, center: [0, 1, -1.9], material: lacquer }
  - { type: sphere, center: [2.3, 1, -1.9], material: velvet }
  - { type: sphere, center: [4.6, 1, -1.9], material: checker }
  - { type: sphere, center: [-4.6, 1, 1.9], material: mirror }
  - { type: sphere, center: [-2.3, 1, 1.9], material: copper }
  - { type: sphere, center: [0, 1, 1.9], material: brushed }
  - { type: sphere, center: [2.3, 1, 1.9], material: glass }
  - { type: sphere, center: [4.6, 1, 1.9], material: amber }
