# Floating robots with every kind of joint.
seed: 7
episodes: 2
steps: 24
record: {every: 8, checkpoint_every: 12, compression: true}
bodies:
  ground: {type: static, shape: plane}
  crate: {shape: {type: box, size: 0.15}, material: {restitution: 0.4}, orientation: random, position: [0, 0, 0.7], repeat: {count: 3, step: [0.3, 0, 0]}}
robots:
  crab:
    position: [0, 0, 0.3]
    euler: [{uniform: [-0.5, 0.5]}, 0, 0]
    repeat: {count: 2, step: [0.1, 0.1, 0.5]}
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
  tether: {type: distance, bodies: [crab/0/tip, crate/2], max: 0.6}
