# The GPU emulator, and programs that link it in place of the CUDA runtime: docs/gpu-emulator.md.
find_package(CUDAToolkit 13 QUIET)
if(NOT CUDAToolkit_FOUND)
  return()
endif()
# Without the kernels, the targets are only for the linter.
if(NOT kiln_has_cuda)
  set_directory_properties(PROPERTIES EXCLUDE_FROM_ALL ON)
endif()
find_package(fmt REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS machine/*.cpp ptx/*.cpp runtime/*.cpp)
add_library(kiln_emulator OBJECT ${sources})
target_include_directories(kiln_emulator PUBLIC ${PROJECT_SOURCE_DIR})
target_include_directories(kiln_emulator SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
target_compile_definitions(kiln_emulator PRIVATE KILN_PTX_FOLDER="${kiln_cuda_folder}")
target_link_libraries(kiln_emulator PUBLIC fmt::fmt)
# An instruction's handler ends with a call of the next one's, which must become a jump.
target_compile_options(kiln_emulator PRIVATE -O2)

function(kiln_emulated_program name)
  add_executable(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE kiln_emulator)
  set_target_properties(${name} PROPERTIES KILN_EMULATED ON LINKER_LANGUAGE CXX)
endfunction()

kiln_emulated_program(emulated_scene_hashes scene_hashes.cpp)
target_link_libraries(emulated_scene_hashes PRIVATE kiln_selftest)
target_compile_options(emulated_scene_hashes PRIVATE -O0)

if(kiln_has_cuda)
  kiln_emulated_program(kiln_emulated $<TARGET_OBJECTS:kiln>)
  target_link_libraries(kiln_emulated PRIVATE kiln_render kiln_controller kiln_selftest)

  kiln_emulated_program(emulated_cases)
  kiln_cuda_object(emulated_cases ${CMAKE_CURRENT_SOURCE_DIR}/cases/emulator_cases.cu)
  target_link_libraries(emulated_cases PRIVATE Threads::Threads)
endif()
