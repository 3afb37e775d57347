# Sensors on a robot's joint and on a trigger, and a character that can be moved.
episodes: 2
steps: 10
bodies:
  ground: {type: static, shape: plane}
  gate: {type: static, trigger: true, shape: {type: box, size: 0.4}, position: [1, 0, 0.2]}
  ball: {shape: {type: sphere, radius: 0.05}, position: [0.6, 0, 0.2], velocity: [{uniform: [3, 40]}, 0, 0]}
  load: {shape: {type: box, size: 0.1}, position: [0.2, 0, 0.16]}
characters:
  walker: {position: [0, 2, 0.9], velocity: [1, 0, 0]}
robots:
  arm:
    position: [0, 0, 0.06]
    joints: {wrist: {drive: {stiffness: 20, damping: 1, target: -0.3}}}
    xml: >
      <robot name="arm">
      <link name="base"><collision><geometry><box size="0.1 0.1 0.1"/></geometry></collision></link>
      <link name="hand"><collision><origin xyz="0.1 0 0"/><geometry><box size="0.15 0.1 0.1"/></geometry></collision></link>
      <joint name="wrist" type="continuous"><parent link="base"/><child link="hand"/><origin xyz="0.1 0 0"/><axis xyz="0 1 0"/></joint>
      </robot>
joints:
  cord: {type: distance, bodies: [arm/hand, load], max: 0.12}
sensors:
  strain: {type: joint, joint: arm/wrist}
  doorway: {type: trigger, body: gate}
