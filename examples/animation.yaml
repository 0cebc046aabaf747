# Two seconds that loop, with keyframes and motion blur:
#   rayfarm render examples/animation.yaml -o animation.mp4
render: { width: 640, height: 360, samples: 32 }
output: { toneMap: neutral }
animation: { fps: 24, frames: 1-48, shutter: 0.5 }
environment: { type: gradient, bottom: 1, top: [0.35, 0.55, 1], intensity: 0.5 }
lights:
  - { type: directional, direction: [1, -1.4, -0.7], color: [1, 0.92, 0.8], intensity: 2.4, angularDiameter: 5 }

camera:
  lookAt: [0, 1.2, 0]
  fov: 30
  keyframes:
    - { frame: 1, position: [-1, 3, 9], interpolation: smooth }
    - { frame: 25, position: [1, 3, 9], interpolation: smooth }
    - { frame: 49, position: [-1, 3, 9] }

objects:
  - type: quad
    scale: 400
    material: { type: lambertian, color: { type: checker, even: 0.7, odd: 0.55, repeat: 400 } }

  - type: box
    size: 1.3
    translate: [0, 0.65, 0]
    material: { type: pbr, color: "#1f8a8a", roughness: 0.3 }
    keyframes:
      - { frame: 1, rotate: [0, 0, 0] }
      - { frame: 49, rotate: [0, 360, 0] }

  # The ball hops over the box and back. It is squashed where it lands.
  - type: sphere
    center: [0, 0.5, 0]
    radius: 0.5
    material: { type: pbr, color: "#e8472b", roughness: 0.2 }
    keyframes:
      - { frame: 1, translate: [-2.4, 0, 0], scale: [1.2, 0.7, 1.2], interpolation: smooth }
      - { frame: 5, scale: 1 }
      - { frame: 13, translate: [0, 2, 0], interpolation: smooth }
      - { frame: 21, scale: 1 }
      - { frame: 25, translate: [2.4, 0, 0], scale: [1.2, 0.7, 1.2], interpolation: smooth }
      - { frame: 29, scale: 1 }
      - { frame: 37, translate: [0, 2, 0], interpolation: smooth }
      - { frame: 45, scale: 1 }
      - { frame: 49, translate: [-2.4, 0, 0], scale: [1.2, 0.7, 1.2] }
