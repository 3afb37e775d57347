kiln_layer(simulate)
target_link_libraries(kiln_simulate PUBLIC kiln_fracture)

set_source_files_properties(world/lanes_1.cpp world/lanes_4.cpp world/lanes_8.cpp
  articulation/lanes_1.cpp articulation/lanes_4.cpp articulation/lanes_8.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  set_source_files_properties(world/lanes_8.cpp articulation/lanes_8.cpp PROPERTIES COMPILE_OPTIONS -mavx2)
endif()

if(kiln_has_cuda)
  kiln_add_cuda(kiln_simulate)
  set_source_files_properties(world/engine.cpp PROPERTIES COMPILE_DEFINITIONS KILN_HAS_CUDA)
endif()
