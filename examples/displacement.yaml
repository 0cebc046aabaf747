# Mountains from one flat quad. Its graph moves the vertices, and the quad is diced to about a pixel first.
render: { width: 960, height: 540, samples: 32, maxBounces: 3 }
output: { toneMap: neutral, exposure: 0.2 }
camera: { position: [0, 1.5, 17], lookAt: [0, 1.1, 0], fov: 30 }
environment: { type: gradient, bottom: [0.9, 0.9, 0.85], top: [0, 0.25, 0.95], intensity: 0.6 }
lights:
  - { type: directional, direction: [1, -0.33, -0.12], color: [1, 0.72, 0.45], intensity: 4.5, angularDiameter: 1 }

materials:
  land:
    type: nodes
    surface: ground
    displacement: lift
    displacementMethod: displacement
    nodes:
      here: { type: new-geometry }
      place: { type: separate-xyz, vector: here.position }
      ridges:
        {
          type: tex-noise,
          vector: here.position,
          noiseType: ridged-multifractal,
          scale: 0.085,
          detail: 9,
          roughness: 0.46,
          lacunarity: 2.1,
          offset: 0.85,
          gain: 2.6,
          normalize: false,
        }
      # The land rises with the distance from a lake in front of the camera.
      fromLake: { type: vector-math, operation: distance, vector: here.position, vector001: [0.5, 0, 11] }
      rise:
        {
          type: map-range,
          interpolationType: smoothstep,
          value: fromLake.value,
          fromMin: 1,
          fromMax: 27,
          toMin: 0.1,
          toMax: 5,
        }
      height: { type: math, operation: multiply-add, value: ridges.fac, value001: rise, value002: -0.75 }
      lift: { type: displacement, space: world, height: height, midlevel: 0 }

      # Snow lies where it is high and level, and grass where it is low.
      facing: { type: separate-xyz, vector: here.normal }
      level: { type: math, operation: multiply-add, value: facing.y, value001: 2.4, value002: place.y }
      zone: { type: math, operation: divide, value: level, value001: 6 }
      paint:
        type: val-to-rgb
        fac: zone
        colorRamp:
          elements:
            - { position: 0.28, color: [0.12, 0.09, 0.07, 1] }
            - { position: 0.38, color: [0.07, 0.12, 0.025, 1] }
            - { position: 0.46, color: [0.13, 0.13, 0.06, 1] }
            - { position: 0.66, color: [0.15, 0.13, 0.12, 1] }
            - { position: 0.7, color: [0.9, 0.9, 0.93, 1] }
      ground: { type: bsdf-diffuse, color: paint.color }

objects:
  - { type: quad, corner: [-26, 0, 14], u: [52, 0, 0], v: [0, 0, -40], material: land }
  - { type: quad, scale: 60, material: { type: pbr, color: [0.01, 0.04, 0.05], roughness: 0.06, ior: 1.6 } }
