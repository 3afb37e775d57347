<?xml version="1.0"?>
<!-- A 12-joint quadruped of 6.6 kg. Inertias follow from the shapes. -->
<robot name="quadruped">
  <link name="trunk">
    <inertial><mass value="4"/></inertial>
    <collision><geometry><box size="0.4 0.16 0.08"/></geometry></collision>
  </link>

  <link name="fl_hip">
    <inertial><mass value="0.25"/></inertial>
    <collision><geometry><sphere radius="0.035"/></geometry></collision>
  </link>
  <link name="fl_thigh">
    <inertial><mass value="0.25"/></inertial>
    <collision><origin xyz="0 0 -0.09"/><geometry><capsule radius="0.018" length="0.14"/></geometry></collision>
  </link>
  <link name="fl_shin">
    <inertial><mass value="0.12"/></inertial>
    <collision><origin xyz="0 0 -0.09"/><geometry><capsule radius="0.012" length="0.14"/></geometry></collision>
  </link>
  <link name="fl_foot">
    <inertial><mass value="0.03"/></inertial>
    <collision><geometry><sphere radius="0.02"/></geometry></collision>
  </link>
  <joint name="fl_roll" type="revolute">
    <parent link="trunk"/><child link="fl_hip"/><origin xyz="0.17 0.09 0"/><axis xyz="1 0 0"/>
    <limit lower="-0.7" upper="0.7" effort="20" velocity="20"/>
  </joint>
  <joint name="fl_pitch" type="revolute">
    <parent link="fl_hip"/><child link="fl_thigh"/><origin xyz="0 0.04 0"/><axis xyz="0 1 0"/>
    <limit lower="-1.5" upper="2.5" effort="20" velocity="20"/>
  </joint>
  <joint name="fl_knee" type="revolute">
    <parent link="fl_thigh"/><child link="fl_shin"/><origin xyz="0 0 -0.18"/><axis xyz="0 1 0"/>
    <limit lower="-2.6" upper="-0.2" effort="20" velocity="20"/>
  </joint>
  <joint name="fl_ankle" type="fixed">
    <parent link="fl_shin"/><child link="fl_foot"/><origin xyz="0 0 -0.18"/>
  </joint>

  <link name="fr_hip">
    <inertial><mass value="0.25"/></inertial>
    <collision><geometry><sphere radius="0.035"/></geometry></collision>
  </link>
  <link name="fr_thigh">
    <inertial><mass value="0.25"/></inertial>
    <collision><origin xyz="0 0 -0.09"/><geometry><capsule radius="0.018" length="0.14"/></geometry></collision>
  </link>
  <link name="fr_shin">
    <inertial><mass value="0.12"/></inertial>
    <collision><origin xyz="0 0 -0.09"/><geometry><capsule radius="0.012" length="0.14"/></geometry></collision>
  </link>
  <link name="fr_foot">
    <inertial><mass value="0.03"/></inertial>
    <collision><geometry><sphere radius="0.02"/></geometry></collision>
  </link>
  <joint name="fr_roll" type="revolute">
    <parent link="trunk"/><child link="fr_hip"/><origin xyz="0.17 -0.09 0"/><axis xyz="1 0 0"/>
    <limit lower="-0.7" upper="0.7" effort="20" velocity="20"/>
  </joint>
  <joint name="fr_pitch" type="revolute">
    <parent link="fr_hip"/><child link="fr_thigh"/><origin xyz="0 -0.04 0"/><axis xyz="0 1 0"/>
    <limit lower="-1.5" upper="2.5" effort="20" velocity="20"/>
  </joint>
  <joint name="fr_knee" type="revolute">
    <parent link="fr_thigh"/><child link="fr_shin"/><origin xyz="0 0 -0.18"/><axis xyz="0 1 0"/>
    <limit lower="-2.6" upper="-0.2" effort="20" velocity="20"/>
  </joint>
  <joint name="fr_ankle" type="fixed">
    <parent link="fr_shin"/><child link="fr_foot"/><origin xyz="0 0 -0.18"/>
  </joint>

  <link name="hl_hip">
    <inertial><mass value="0.25"/></inertial>
    <collision><geometry><sphere radius="0.035"/></geometry></collision>
  </link>
  <link name="hl_thigh">
    <inertial><mass value="0.25"/></inertial>
    <collision><origin xyz="0 0 -0.09"/><geometry><capsule radius="0.018" length="0.14"/></geometry></collision>
  </link>
  <link name="hl_shin">
    <inertial><mass value="0.12"/></inertial>
    <collision><origin xyz="0 0 -0.09"/><geometry><capsule radius="0.012" length="0.14"/></geometry></collision>
  </link>
  <link name="hl_foot">
    <inertial><mass value="0.03"/></inertial>
    <collision><geometry><sphere radius="0.02"/></geometry></collision>
  </link>
  <joint name="hl_roll" type="revolute">
    <parent link="trunk"/><child link="hl_hip"/><origin xyz="-0.17 0.09 0"/><axis xyz="1 0 0"/>
    <limit lower="-0.7" upper="0.7" effort="20" velocity="20"/>
  </joint>
  <joint name="hl_pitch" type="revolute">
    <parent link="hl_hip"/><child link="hl_thigh"/><origin xyz="0 0.04 0"/><axis xyz="0 1 0"/>
    <limit lower="-1.5" upper="2.5" effort="20" velocity="20"/>
  </joint>
  <joint name="hl_knee" type="revolute">
    <parent link="hl_thigh"/><child link="hl_shin"/><origin xyz="0 0 -0.18"/><axis xyz="0 1 0"/>
    <limit lower="-2.6" upper="-0.2" effort="20" velocity="20"/>
  </joint>
  <joint name="hl_ankle" type="fixed">
    <parent link="hl_shin"/><child link="hl_foot"/><origin xyz="0 0 -0.18"/>
  </joint>

  <link name="hr_hip">
    <inertial><mass value="0.25"/></inertial>
    <collision><geometry><sphere radius="0.035"/></geometry></collision>
  </link>
  <link name="hr_thigh">
    <inertial><mass value="0.25"/></inertial>
    <collision><origin xyz="0 0 -0.09"/><geometry><capsule radius="0.018" length="0.14"/></geometry></collision>
  </link>
  <link name="hr_shin">
    <inertial><mass value="0.12"/></inertial>
    <collision><origin xyz="0 0 -0.09"/><geometry><capsule radius="0.012" length="0.14"/></geometry></collision>
  </link>
  <link name="hr_foot">
    <inertial><mass value="0.03"/></inertial>
    <collision><geometry><sphere radius="0.02"/></geometry></collision>
  </link>
  <joint name="hr_roll" type="revolute">
    <parent link="trunk"/><child link="hr_hip"/><origin xyz="-0.17 -0.09 0"/><axis xyz="1 0 0"/>
    <limit lower="-0.7" upper="0.7" effort="20" velocity="20"/>
  </joint>
  <joint name="hr_pitch" type="revolute">
    <parent link="hr_hip"/><child link="hr_thigh"/><origin xyz="0 -0.04 0"/><axis xyz="0 1 0"/>
    <limit lower="-1.5" upper="2.5" effort="20" velocity="20"/>
  </joint>
  <joint name="hr_knee" type="revolute">
    <parent link="hr_thigh"/><child link="hr_shin"/><origin xyz="0 0 -0.18"/><axis xyz="0 1 0"/>
    <limit lower="-2.6" upper="-0.2" effort="20" velocity="20"/>
  </joint>
  <joint name="hr_ankle" type="fixed">
    <parent link="hr_shin"/><child link="hr_foot"/><origin xyz="0 0 -0.18"/>
  </joint>
</robot>
