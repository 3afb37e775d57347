kiln_layer(simulate)
target_link_libraries(kiln_simulate PUBLIC kiln_fracture)
set_source_files_properties(world/systems.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

file(GLOB folders CONFIGURE_DEPENDS engine solvers/* systems/*)
foreach(folder IN LISTS folders)
  kiln_add_stages(kiln_simulate ${folder})
endforeach()

kiln_group_by_folder(kiln_simulate)

if(kiln_has_cuda)
  kiln_cuda_object(kiln_simulate ${CMAKE_CURRENT_SOURCE_DIR}/compute/cuda_device.cu)
  # A test program with the property KILN_EMULATED brings a runtime of its own.
  target_link_libraries(kiln_simulate PRIVATE
                        $<$<NOT:$<BOOL:$<TARGET_PROPERTY:KILN_EMULATED>>>:CUDA::cudart_static>)
  target_compile_definitions(kiln_simulate PUBLIC KILN_HAS_CUDA)
endif()
