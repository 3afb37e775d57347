kiln_layer(simulate)
target_link_libraries(kiln_simulate PUBLIC kiln_fracture)

foreach(system world articulation deformable)
  set_source_files_properties(${system}/lanes_1.cpp ${system}/lanes_4.cpp ${system}/lanes_8.cpp
                              PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
    set_source_files_properties(${system}/lanes_8.cpp PROPERTIES COMPILE_OPTIONS -mavx2)
  endif()
endforeach()

if(kiln_has_cuda)
  kiln_add_cuda(kiln_simulate)
  set_source_files_properties(world/engine.cpp PROPERTIES COMPILE_DEFINITIONS KILN_HAS_CUDA)
endif()
