find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(kiln ${sources})
target_link_libraries(kiln PRIVATE kiln_render kiln_controller kiln_selftest CLI11::CLI11
                                   nlohmann_json::nlohmann_json)
set_target_properties(kiln PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# These hold the two large header libraries, run once, and take far longer to optimise than to run.
set_source_files_properties(parser.cpp report.cpp PROPERTIES COMPILE_OPTIONS -O0)

kiln_embed_files(${CMAKE_CURRENT_BINARY_DIR}/example_files.inc ${kiln_example_files})
kiln_embed_files(${CMAKE_CURRENT_BINARY_DIR}/benchmark_files.inc ${kiln_benchmark_files})
set_source_files_properties(examples.cpp benchmarks.cpp PROPERTIES INCLUDE_DIRECTORIES ${PROJECT_BINARY_DIR})
