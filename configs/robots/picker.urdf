<?xml version="1.0"?>
<!-- An arm that swings about a column and lowers a parallel gripper. Masses follow from the shapes. -->
<robot name="picker">
  <link name="column">
    <collision><origin xyz="0 0 0.25"/><geometry><cylinder radius="0.05" length="0.5"/></geometry></collision>
  </link>
  <link name="boom">
    <collision><origin xyz="0.2 0 0"/><geometry><box size="0.52 0.07 0.05"/></geometry></collision>
  </link>
  <link name="hand">
    <collision><origin xyz="0 0 0.25"/><geometry><cylinder radius="0.012" length="0.5"/></geometry></collision>
    <collision><geometry><box size="0.04 0.14 0.02"/></geometry></collision>
  </link>
  <link name="left_finger">
    <collision><origin xyz="0 0.005 -0.045"/><geometry><box size="0.03 0.01 0.07"/></geometry></collision>
  </link>
  <link name="right_finger">
    <collision><origin xyz="0 -0.005 -0.045"/><geometry><box size="0.03 0.01 0.07"/></geometry></collision>
  </link>

  <joint name="swing" type="continuous">
    <parent link="column"/><child link="boom"/><origin xyz="0 0 0.525"/><axis xyz="0 0 1"/>
    <limit effort="3" velocity="3"/>
  </joint>
  <joint name="lift" type="prismatic">
    <parent link="boom"/><child link="hand"/><origin xyz="0.4 0 -0.43"/><axis xyz="0 0 1"/>
    <limit lower="0" upper="0.35" effort="12" velocity="1"/>
  </joint>
  <joint name="grip" type="prismatic">
    <parent link="hand"/><child link="left_finger"/><axis xyz="0 1 0"/>
    <limit lower="0.002" upper="0.05" effort="30" velocity="0.2"/>
  </joint>
  <joint name="grip_right" type="prismatic">
    <parent link="hand"/><child link="right_finger"/><axis xyz="0 -1 0"/>
    <mimic joint="grip"/>
  </joint>
</robot>
