# A rubber beam sags, and a jelly arch with a random stiffness lands on its feet.
version: 1
episodes: 2
duration: 0.7

assets:
  arch: {file: meshes/arch.obj, fit: 0.6, center: true}

bodies:
  ground: {type: static, shape: plane}

soft_bodies:
  beam:
    shape: {type: box, size: [0.6, 0.1, 0.1]}
    resolution: 0.05
    model: neo_hookean
    material: {density: 1100, young: 3e5, poisson: 0.45}
    position: [0.8, 0, 0.6]
    pin: {min: [0, -1, 0], max: [0.501, 1, 1]}
    record: [stress]
  arch:
    asset: arch
    resolution: 0.08
    material: {young: {log_uniform: [5e4, 1e5]}}
    position: [0, 0, 0.5]
    internal_damping: 10

expect:
  above_ground: {value: soft_bodies.arch.position.0.z, above: -0.01, when: always}
