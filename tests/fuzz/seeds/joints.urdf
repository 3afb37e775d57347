<?xml version="1.0"?>
<robot name="joints">
  <link name="base">
    <inertial><origin xyz="0 0 0.1" rpy="0 0.2 0"/><mass value="2"/><inertia ixx="1" ixy="0.1" iyy="1" izz="1.5"/></inertial>
    <collision><geometry><mesh filename="package://parts/cube.obj" scale="0.1 0.2 0.1"/></geometry></collision>
  </link>
  <link name="a"><collision><geometry><capsule radius="0.1" length="0.2"/></geometry></collision></link>
  <link name="b"><collision><geometry><sphere radius="0.1"/></geometry></collision></link>
  <link name="c"><collision><geometry><box size="0.1 0.2 0.3"/></geometry></collision></link>
  <link name="d"><collision><geometry><cylinder radius="0.1" length="0.2"/></geometry></collision></link>
  <link name="e"/>
  <joint name="i" type="revolute"><parent link="base"/><child link="a"/><origin xyz="0 0 0.5"/><axis xyz="0 1 0"/>
    <limit lower="-1" upper="1" effort="5"/><dynamics damping="0.1" friction="0.2"/></joint>
  <joint name="j" type="prismatic"><parent link="a"/><child link="b"/><mimic joint="i" multiplier="2" offset="0.1"/></joint>
  <joint name="k" type="spherical"><parent link="b"/><child link="c"/></joint>
  <joint name="l" type="planar"><parent link="base"/><child link="d"/></joint>
  <joint name="m" type="floating"><parent link="d"/><child link="e"/></joint>
</robot>
