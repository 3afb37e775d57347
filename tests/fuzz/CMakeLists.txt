find_package(HDF5 REQUIRED COMPONENTS C)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "_(test|entry).cpp$")
add_library(kiln_fuzz_targets STATIC ${sources})
target_link_libraries(kiln_fuzz_targets PUBLIC kiln_render kiln_controller PRIVATE HDF5::HDF5)
target_compile_definitions(kiln_fuzz_targets PRIVATE KILN_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_link_libraries(test_fuzz PRIVATE kiln_fuzz_targets)

if(KILN_FUZZ)
  add_executable(kiln_fuzz libfuzzer_entry.cpp)
  target_link_options(kiln_fuzz PRIVATE -fsanitize=fuzzer)
else()
  # With no libFuzzer to link, the entry is only kept compiling.
  add_library(kiln_fuzz OBJECT libfuzzer_entry.cpp)
  target_compile_options(kiln_fuzz PRIVATE -O0)
  target_compile_options(kiln_fuzz_targets PRIVATE -O0)
endif()
target_link_libraries(kiln_fuzz PRIVATE kiln_fuzz_targets)
