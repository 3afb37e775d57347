// Small scenes that between them use every system.
#pragma once

#include <array>
#include <string_view>

namespace kiln {

struct GoldenScene {
  std::string_view name;
  std::string_view text;
  std::string_view solver{};  ///< Lines that follow the text.
};

/// How many of a scene's episodes a self-test runs side by side.
inline constexpr int golden_envs = 3;

inline constexpr std::string_view golden_shapes = R"(
seed: 3
episodes: 3
steps: 150
materials:
  varied: {friction: {uniform: [0.3, 0.9]}, restitution: 0.3, rolling_friction: 0.02}
bodies:
  ground: {type: static, shape: plane}
  raft: {shape: {type: box, size: [3, 3, 0.1]}, position: [0, 0, 0.05]}
  crate: {shape: {type: box, size: 0.3}, position: [-1, -1, 0.26], repeat: {count: [6, 6, 1], step: [0.4, 0.4, 0]}}
  ball: {shape: {type: sphere, radius: {uniform: [0.1, 0.15]}}, material: varied, position: [-1, -1, 1], repeat: &row {count: [5, 1, 1], step: [0.5, 0, 0]}}
  pill: {shape: {type: capsule, radius: 0.08, length: 0.2}, orientation: random, position: [-1, -0.5, 1], repeat: *row}
  can: {shape: {type: cylinder, radius: 0.1, length: 0.2}, material: varied, orientation: random, position: [-1, 0, 1], repeat: *row}
  cone: {shape: {type: cone, radius: 0.1, length: 0.3}, orientation: random, position: [-1, 0.5, 1], repeat: *row}
  wedge:
    shape: {type: hull, points: [[0, 0, 0], [0.2, 0, 0], [0, 0.2, 0], [0, 0, 0.2], [0.15, 0.15, 0.1]]}
    orientation: random
    angular_velocity: [{normal: [0, 5]}, 3, 0]
    position: [-1, 1, 1]
    repeat: *row
)";

inline constexpr std::string_view golden_machines = R"(
seed: 4
episodes: 3
steps: 120
bodies:
  belt: {type: static, shape: {type: box, size: [4, 2, 0.2]}, position: [0, 0, -0.1], surface_velocity: [0.5, 0, 0]}
  gate: {type: static, trigger: true, shape: {type: box, size: 0.5}, position: [0.6, 0, 0.25]}
  parcel: {shape: {type: box, size: 0.2}, position: [{uniform: [-0.1, 0.1]}, 0, 0.1]}
  lift: {type: kinematic, shape: {type: box, size: [1, 1, 0.1]}, position: [0, 3, 0], keyframes: [{time: 1, position: [0, 3, 0.5], euler: [0, 0, 1]}]}
  rider: {shape: {type: box, size: 0.3}, position: [0.2, 3, 0.2], lock: [rx]}
  a: {shape: &link {type: box, size: [0.5, 0.1, 0.05]}, position: [0.25, -3, 2], velocity: [0, {uniform: [-2, 2]}, 0]}
  b: {shape: *link, position: [0.75, -3, 2]}
  c: {shape: *link, position: [1.25, -3, 2]}
  d: {shape: *link, position: [1.75, -3, 2]}
  e: {shape: *link, position: [2.25, -3, 2]}
joints:
  shoulder: {type: ball, bodies: [world, a], anchor: [0, -3, 2]}
  elbow: {type: hinge, bodies: [a, b], anchor: [0.5, -3, 2], axis: [0, 1, 0], limits: [-0.5, 0.5]}
  piston: {type: slider, bodies: [b, c], axis: [1, 0, 0], drive: {stiffness: 500, damping: 20, target: 0.1}}
  weld: {type: fixed, bodies: [c, d], anchor: [1.5, -3, 2]}
  link: {type: ball, bodies: [d, e], anchor: [2, -3, 2], break_force: 50}
events:
  kick: {time: 0.5, type: impulse, body: rider, impulse: [0, 5, 0]}
)";

inline constexpr std::string_view golden_robots = R"(
seed: 7
episodes: 3
steps: 60
bodies:
  ground: {type: static, shape: plane}
  crate: {shape: {type: box, size: 0.15}, material: {restitution: 0.4}, orientation: random, position: [0, 0, 0.7], repeat: {count: 3, step: [0.3, 0, 0]}}
robots:
  crab:
    position: [0, 0, 0.3]
    euler: [{uniform: [-0.5, 0.5]}, 0, 0]
    repeat: {count: 2, step: [0.1, 0.1, 0.7]}
    record: [mass_matrix]
    joints:
      hip: {position: {uniform: [-0.3, 0.3]}, friction: 0.2, drive: {stiffness: 200, damping: 5, target: 1}}
      neck: {damping: 0.1, drive: {stiffness: 5}}
      tongue: {effort: {uniform: [10, 30]}, armature: 0.1}
    xml: >
      <robot name="crab">
      <link name="shell"><collision><geometry><box size="0.3 0.3 0.1"/></geometry></collision></link>
      <link name="left"><collision><origin xyz="0 0 -0.1"/><geometry><capsule radius="0.04" length="0.2"/></geometry></collision></link>
      <link name="right"><collision><origin xyz="0 0 -0.1"/><geometry><cylinder radius="0.04" length="0.2"/></geometry></collision></link>
      <link name="head"><collision><origin xyz="0.1 0 0"/><geometry><sphere radius="0.06"/></geometry></collision></link>
      <link name="tip"><collision><geometry><box size="0.06 0.06 0.06"/></geometry></collision></link>
      <joint name="hip" type="revolute"><parent link="shell"/><child link="left"/><origin xyz="0 0.15 0"/><limit lower="-0.6" upper="0.6" effort="8"/></joint>
      <joint name="twin" type="revolute"><parent link="shell"/><child link="right"/><origin xyz="0 -0.15 0"/><mimic joint="hip" multiplier="-1"/></joint>
      <joint name="neck" type="spherical"><parent link="shell"/><child link="head"/><origin xyz="0.15 0 0" rpy="0 -0.3 0"/></joint>
      <joint name="tongue" type="prismatic"><parent link="head"/><child link="tip"/><origin xyz="0.2 0 0"/><limit upper="0.1"/></joint>
      </robot>
joints:
  leash: {type: distance, bodies: [crab/0/tip, crate/2], max: 0.6}
)";

inline constexpr std::array<GoldenScene, 18> golden_scenes{{
    {"shapes", golden_shapes},
    {"shapes_tgs", golden_shapes, "solver: {type: tgs}\n"},
    {"machines", golden_machines},
    {"machines_tgs", golden_machines, "solver: {type: tgs}\n"},
    {"control", R"(
seed: 8
episodes: 3
steps: 80
control: {decimation: 3}
bodies:
  ground: {type: static, shape: plane}
  crate: {shape: {type: box, size: 0.4}, position: [1, 0, 0.2]}
  rover: {shape: {type: cylinder, radius: 0.2, length: 0.1}, mass: 2, position: [0, 0, 0.3]}
  arm: {shape: {type: box, size: [0.4, 0.05, 0.05]}, mass: 0.2, position: [0.2, 0, 0.45]}
joints:
  turret: {type: hinge, bodies: [rover, arm], anchor: [0, 0, 0.45], axis: [0, 0, 1], drive: {stiffness: {uniform: [2, 5]}, damping: 0.3}}
actions:
  aim: {input: joints.turret.drive.target, keyframes: [[0, 0], [1, 2]]}
  shove: {input: bodies.rover.local_force, normal: [0, 8]}
  twitch: {input: joints.turret.effort, uniform: [-1, 1], decimation: 5}
sensors:
  imu: {type: imu, body: arm, position: [0.1, 0, 0], noise: 0.1, gyro_bias: {normal: [0, 0.1]}, latency: {uniform: [0, 0.1]}}
  scales: {type: contact, body: ground, noise: 1}
  wrist: {type: joint, joint: turret, frame: sensor, every: 2}
  lidar: {type: rays, body: arm, count: [8, 2], elevation: [-0.6, -0.1], noise: 0.01, latency: 0.05}
)"},
    {"meshes", R"(
seed: 5
episodes: 3
steps: 90
solver: {type: pgs}
assets:
  room: {shape: {type: box, size: 2}}
bodies:
  room: {type: static, asset: room}
  shot: {shape: {type: sphere, radius: 0.02}, material: {restitution: 0.8}, bullet: true, velocity: [{uniform: [50, 100]}, 20, -30]}
  egg: {shape: {type: ellipsoid, radii: [0.1, 0.15, 0.2]}, orientation: random, position: [0.5, 0.5, 0]}
  soap: {shape: {type: box, size: [0.3, 0.2, 0.1], margin: 0.02}, orientation: random, position: [-0.5, 0, 0], velocity: [-2, 1, 0]}
)"},
    {"shatter", R"(
seed: 6
episodes: 3
steps: 120
assets:
  block: {shape: {type: box, size: [0.8, 0.5, 0.3]}, fracture: {chunks: 16}}
  wall: {shape: {type: box, size: [0.1, 1, 1]}, fracture: {chunks: 12}}
materials:
  brick: {density: 1800, strength: {compression: 5e6, tension: 5e5, shear: 7e5}}
bodies:
  ground: {type: static, shape: plane}
  block: {asset: block, material: brick, orientation: random, position: [0, 0, 1.5]}
  wall: {asset: wall, material: brick, position: [3, 0, 0.5], pin: {min: [2, -1, -0.1], max: [4, 1, 0.01]}}
  shot: {shape: {type: sphere, radius: 0.1}, mass: 30, position: [2, 0, 0.7], velocity: [{uniform: [10, 20]}, 0, 0]}
)"},
    {"collapse", R"(
seed: 8
episodes: 3
steps: 120
assets:
  tower: {shape: {type: box, size: [0.4, 0.4, 1.2]}, fracture: {chunks: [6, 3]}}
  shelf: {shape: {type: box, size: [1.2, 0.3, 0.05]}, fracture: {pattern: slice, slices: [6, 2, 1]}}
materials:
  clay: {strength: {tension: 2e6}, elastic_limit: {tension: 5e5}, damage_rate: {uniform: [0.5, 2]}}
bodies:
  ground: {type: static, shape: plane}
  tower:
    asset: tower
    position: [0, 0, 0.6]
    pin: {min: [-1, -1, -0.1], max: [1, 1, 0.01]}
    debris: {max_volume: 0.02, lifetime: 0.9}
  shelf: {asset: shelf, material: clay, position: [2.6, 0, 0.3], stress_reduction: 1, pin: {min: [1, -1, 0], max: [2.01, 1, 1]}}
  jar: {shape: {type: box, size: 0.1}, mass: 4, position: [3, 0, 0.375]}
events:
  blast: {time: 0.2, type: radial_damage, position: [0.2, 0, {uniform: [0.3, 0.6]}], radius: 0.5, damage: 1.5}
  slice: {time: 0.6, type: plane_damage, position: [0, 0, 0.8], normal: [1, 0, 1], body: tower}
)"},
    {"cuts", R"(
seed: 14
episodes: 3
steps: 16
dt: 1/1000
assets:
  slab: {shape: {type: box, size: [0.08, 0.6, 0.4]}, fracture: {pattern: slice, slices: [1, 2, 1]}}
  bar: {shape: {type: box, size: [0.6, 0.04, 0.04]}, fracture: {pattern: slice, slices: [4, 1, 1]}}
materials:
  lead: {density: 11000, young: 1e8, strength: {compression: 1e6, tension: 1e6, shear: 6e5}, elongation: 0.3}
bodies:
  slab:
    asset: slab
    material: {preset: brick, young: 1e9}
    bond_material: mortar
    spare_chunks: 48
    position: [0, 0, 0.2]
    pin: {min: [-1, -1, -1], max: [1, 1, 0.001]}
  shot: {shape: {type: sphere, radius: 0.04}, mass: 2, position: [{uniform: [-0.3, -0.1]}, 0.1, 0.25], velocity: [80, 0, 0]}
  bar: {asset: bar, material: lead, spare_chunks: 0, position: [0.3, 2, 0], pin: {min: [-1, 1, -1], max: [0.001, 3, 1]}}
  crate: {shape: {type: box, size: 0.1}, mass: 3, position: [0.5, 2, 0.09]}
events:
  charge: {time: 0.008, type: blast, position: [0.5, 2, 0.3], radius: 0.3, damage: 0, impulse: 100}
)"},
    {"travellers", R"(
seed: 10
episodes: 3
steps: 75
bodies:
  hills: {type: static, shape: {type: heightfield, size: [16, 16], heights: [[0, 0, 0.3], [0, 0, 0.1], [0.2, 0, 0.4]]}}
  kerb: {type: static, shape: {type: box, size: [1, 2, 0.4]}, position: [-3, -4, 0]}
  crate: {shape: {type: box, size: [0.6, 1.6, 0.6]}, mass: 30, position: [-1, -3.65, 0.3]}
  deck: {shape: {type: box, size: [3, 4, 0.1]}, mass: 200, position: [-2, 2, 0.15]}
  cart: {shape: {type: box, size: [1.4, 0.8, 0.2]}, mass: 100, position: [-2, 1, 0.6], repeat: {count: [1, 2], step: [0, 1.5, 0]}}
characters:
  pusher: {position: [-1.7, -4, 0.9], velocity: [{uniform: [1, 2]}, 0, 0], repeat: {count: [1, 2], step: [0, 0.7, 0]}}
  climber: {shape: box, position: [-4, -4, 0.9], waypoints: [[-3, -4], [-3, -2]], speed: 3}
  hopper: {position: [-3.2, 3.5, 1.2], jump: 1, jump_speed: 2}
vehicles:
  cart:
    throttle: {uniform: [0.05, 0.1]}
    steer: {uniform: [-0.1, 0.1]}
    differential: limited_slip
    wheel: {radius: 0.2}
    wheels:
      front: {position: [0.6, 0, -0.25], steered: true, driven: false}
      left: {position: [-0.5, 0.45, -0.25]}
      right: {position: [-0.5, -0.45, -0.25]}
)"},
    {"heap", R"(
seed: 14
episodes: 3
steps: 45
bodies:
  tile: {type: static, shape: {type: box, size: [2, 4, 0.2]}, position: [-0.6, 0, -0.1], repeat: {count: 2, step: [2, 0, 0]}}
  brick: {shape: {type: box, size: 0.2}, position: [0, 0, 0.1], repeat: {count: [4, 4, 3], step: [0.2, 0.2, 0.2]}, material: {restitution: 0.2}}
  course: {shape: {type: box, size: 0.2}, position: [0.1, 0.1, 0.7], repeat: {count: [3, 3, 1], step: [0.2, 0.2, 0]}}
  paddle: {type: kinematic, shape: {type: box, size: [0.1, 1, 0.3]}, position: [1.05, 0.3, 0.2], velocity: [-0.5, 0, 0], angular_velocity: [0, 0, 0.3]}
  shot: {shape: {type: sphere, radius: 0.1}, position: [0.3, -2, 0.5], velocity: [{uniform: [-0.2, 0.2]}, {uniform: [6, 9]}, 1], material: {restitution: 0.6}}
  truck: {shape: {type: box, size: [0.8, 0.5, 0.1]}, mass: 30, position: [-1.05, 0.3, 0.3], velocity: [2, 0, 0]}
  cargo: {shape: {type: box, size: 0.15}, mass: 2, position: [-1.05, 0.3, 0.5]}
joints:
  mast: {type: hinge, bodies: [truck, cargo], anchor: [-1.05, 0.3, 0.36], axis: [0, 1, 0], limits: [-0.4, 0.4]}
vehicles:
  truck:
    wheel: {radius: 0.12}
    wheels: {a: {position: [0.3, 0.3, -0.2]}, b: {position: [0.3, -0.3, -0.2]}, c: {position: [-0.3, 0, -0.2]}}
)"},
    {"robots", golden_robots},
    {"robots_tgs", golden_robots, "solver: {type: tgs}\n"},
    {"cloths", R"(
seed: 11
episodes: 3
steps: 24
solver: {max_substeps: 8}
assets:
  globe: {shape: {type: hull, points: [[0.1, 0, 0], [-0.1, 0, 0], [0, 0.1, 0], [0, -0.1, 0], [0, 0, 0.1], [0, 0, -0.1]]}}
bodies:
  hills: {type: static, shape: {type: heightfield, size: [3, 3], heights: [[0, 0, 0], [0, 0.1, 0], [0, 0, 0]]}}
  post: {shape: {type: cylinder, radius: 0.05, length: 0.1}, position: [0.1, 0, 0.55], velocity: [0, 0, -2]}
cloths:
  a: {method: explicit, grid: &sheet {size: [0.5, 0.5], vertices: [4, 3]}, material: &soft {young: 2e4}, position: [0, 0, 0.15]}
  b: {method: semi_implicit, grid: *sheet, material: *soft, position: [0, 0.05, 0.2], euler: [0, 0, {uniform: [0, 1]}]}
  c: {method: implicit, grid: *sheet, material: {young: 1e5}, position: [0, 0, 0.25], pin: [0]}
  d: {method: pbd, grid: *sheet, position: [0.05, 0, 0.3], wind: [3, 0, 0]}
  e: {method: jacobi, iterations: 2, grid: *sheet, position: [0, 0, 0.35], internal_damping: 5}
  f: {grid: *sheet, material: {young: 1e4}, iterations: 2, position: [0, 0, 0.4], velocity: [0, 0, -6], rest_offset: 0.003}
  g: {method: fem, asset: globe, material: *soft, pressure: 5, position: [0.6, 0, 0.3]}
attachments:
  string: {deformable: g, vertices: [0], to: d}
)"},
    {"matter", R"(
seed: 12
episodes: 3
steps: 24
solver: {max_substeps: 8}
assets:
  can: {shape: {type: cylinder, radius: 0.1, length: 0.15}}
bodies:
  ground: {type: static, shape: plane}
  crate: {shape: {type: box, size: 0.15}, mass: 1, position: [0.3, 0, 0.075]}
soft_bodies:
  cube: {shape: {type: box, size: 0.2}, resolution: 0.1, material: {young: {uniform: [5e3, 1e4]}}, position: [0, 0.3, 0.15], record: [stress]}
  can: {asset: can, resolution: 0.2, model: neo_hookean, material: {young: 1e4, poisson: 0.4}, position: [0, 0.3, 0.4], self_collision: false, contact_offset: 0.005}
particles:
  water: {shape: {type: box, size: 0.3}, spacing: 0.08, position: [0, 0, 0.15], velocity: [1, 0.5, 0], surface_tension: 1, max_speed: 3}
  sand: {type: granular, emitter: {radius: 0.08, speed: 2, start: 0.05, duration: 0.2}, spacing: 0.07, position: [0.1, 0.1, 0.6], euler: [180 deg, 0, 0]}
robots:
  lift:
    position: [0, -0.3, 0.1]
    joints: {rail: {drive: {stiffness: 100, damping: 5, target: 0.3, max_force: 8}}}
    xml: >
      <robot name="lift"><link name="world"/>
      <link name="paddle"><collision><geometry><box size="0.2 0.05 0.15"/></geometry></collision></link>
      <joint name="rail" type="prismatic"><parent link="world"/><child link="paddle"/><axis xyz="0 1 0"/></joint>
      </robot>
attachments:
  tow: {deformable: cube, points: [[0.07, 0, 0]], to: crate}
)"},
    {"elastic", R"(
seed: 13
episodes: 3
steps: 24
bodies:
  hills: {type: static, shape: {type: heightfield, size: [3, 3], heights: [[0, 0, 0], [0, 0.05, 0], [0, 0, 0]]}}
  crate: {shape: {type: box, size: 0.1}, mass: 5, position: [0, 0, 0.3], velocity: [0.3, 0, -1]}
  bob: {shape: {type: sphere, radius: 0.03}, position: [1.3, 0, 0.6]}
cloths:
  sheet: {grid: {size: [0.5, 0.5], vertices: [7, 6]}, position: [0, 0, 0.15], euler: [0, 0, {uniform: [0, 1]}], wind: [1, 0, 0], pin: [0], tear_strength: 300}
soft_bodies:
  cube: {shape: {type: box, size: 0.15}, resolution: 0.08, material: {young: {uniform: [1e5, 1e6]}, yield_stress: 3e3}, position: [0, 0.22, 0.35], record: [stress]}
  sleeper: {shape: {type: box, size: 0.1}, resolution: 0.1, model: neo_hookean, position: [-1, 1, 2], pin: {min: [-2, 0, 0], max: [0, 2, 3]}}
rods:
  rope: {points: [[0.9, 0, 0.6], [1.3, 0, 0.6]], segments: 8, radius: 0.005, clamp: [0], twist: 1}
robots:
  lift:
    position: [0, -0.3, 0.15]
    joints: {rail: {drive: {stiffness: 100, damping: 5, target: 0.3, max_force: 8}}}
    xml: >
      <robot name="lift"><link name="world"/>
      <link name="paddle"><collision><geometry><box size="0.2 0.05 0.15"/></geometry></collision></link>
      <joint name="rail" type="prismatic"><parent link="world"/><child link="paddle"/><axis xyz="0 1 0"/></joint>
      </robot>
attachments:
  knot: {deformable: rope, vertices: [8], to: bob}
sensors:
  eye: {type: rays, position: [0.1, 0.1, 1], euler: [0, 90 deg, 0]}
  load: {type: contact, body: crate, against: sheet}
events:
  kick: {time: 0.1, type: impulse, body: cube, impulse: [0, -1, 0]}
)"},
    {"liquid", R"(
seed: 14
episodes: 3
steps: 24
bodies:
  ground: {type: static, shape: plane}
  wall: {type: static, shape: plane, euler: [0, 90 deg, 0]}
  ramp: {type: static, shape: {type: mesh, vertices: [[0.2, -1, 0], [0.2, 1, 0], [0.5, 0, 0.3]], triangles: [[0, 1, 2]]}}
  cork: {shape: {type: box, size: 0.07}, material: {density: {uniform: [200, 400]}}, position: [0.09, 0, 0.035]}
  bead: {shape: {type: sphere, radius: 0.01}, material: {density: 2000}, position: [0.05, 0.05, 0.2]}
particles:
  water: {shape: {type: box, size: [0.18, 0.18, 0.15]}, position: [0.09, 0, 0.075], spacing: 0.03}
  oil: {emitter: {radius: 0.03, speed: 1, duration: 0.2, body: cork}, position: [0, 0, 0.2], material: {density: 900}, viscosity: 1, surface_tension: 0.03, spacing: 0.03}
sinks:
  drain: {shape: plane, euler: [90 deg, 0, 0], position: [0, 0.25, 0]}
)"},
    {"wet", R"(
seed: 15
episodes: 3
steps: 20
bodies:
  ground: {type: static, shape: plane}
  buoy: {shape: {type: sphere, radius: 0.04}, mass: 0.05, position: [0.06, 0.06, 0.1]}
cloths:
  sail: {grid: {size: [0.2, 0.2], vertices: [4, 4]}, material: {young: 1e7}, position: [0.16, 0, 0.12], euler: [0, 90 deg, 0], pin: [0, 12]}
soft_bodies:
  sponge: {shape: {type: box, size: 0.07}, resolution: 0.07, material: {density: {uniform: [300, 600]}}, position: [-0.05, -0.04, 0.04]}
rods:
  line: {points: [[0.06, 0.06, 0.01], [0.06, 0.06, 0.06]], segments: 3, radius: 0.002, pin: [0]}
attachments:
  eye: {deformable: line, vertices: [3], to: buoy}
particles:
  water: {shape: {type: box, size: [0.24, 0.21, 0.15]}, position: [0, 0, 0.075], spacing: 0.03}
)"},
}};

}  // namespace kiln
