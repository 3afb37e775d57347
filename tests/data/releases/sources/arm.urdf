<robot name="arm">
  <link name="base">
    <inertial><mass value="2"/><inertia ixx="0.02" iyy="0.02" izz="0.02" ixy="0" ixz="0" iyz="0"/></inertial>
    <collision><geometry><mesh filename="tiles.obj" scale="0.3 0.3 0.2"/></geometry></collision>
  </link>
  <link name="cover">
    <collision><geometry><sphere radius="0.06"/></geometry></collision>
  </link>
  <link name="boom">
    <inertial><origin xyz="0.2 0 0"/><mass value="0.3"/><inertia ixx="0.001" iyy="0.004" izz="0.004" ixy="0" ixz="0" iyz="0"/></inertial>
    <collision><origin xyz="0.2 0 0"/><geometry><mesh filename="table.obj" scale="0.2 0.2 0.2"/></geometry></collision>
  </link>
  <joint name="weld" type="fixed"><parent link="base"/><child link="cover"/><origin xyz="-0.1 0 0.1"/></joint>
  <joint name="lift" type="revolute">
    <parent link="base"/><child link="boom"/><origin xyz="0 0 0.15"/><axis xyz="0 1 0"/>
    <limit lower="-1" upper="0.2" effort="10" velocity="5"/>
  </joint>
</robot>
