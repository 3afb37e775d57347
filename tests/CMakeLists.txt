find_package(GTest REQUIRED)

# Makes the program test_<folder> from the *_test.cpp files of one folder, linked to one layer.
function(kiln_test_folder folder layer)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*_test.cpp)
  string(REPLACE "/" "_" name "test_${folder}")
  add_executable(${name} ${sources})
  target_link_libraries(${name} PRIVATE kiln_${layer} GTest::gmock GTest::gtest_main)
  # The code under test is optimised in its library; the assertions need not be.
  target_compile_options(${name} PRIVATE -O0)
  target_compile_definitions(${name} PRIVATE KILN_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  add_test(NAME ${name} COMMAND ${name})
endfunction()

# Tests that load a scene need io; the others build sooner with their own.
file(GLOB_RECURSE test_folders CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *_test.cpp)
list(TRANSFORM test_folders REPLACE "/[^/]*$" "")
list(REMOVE_DUPLICATES test_folders)
foreach(folder IN LISTS test_folders)
  if(folder MATCHES "^(core|cook|fracture)$|^(simulate)/geometry$")
    kiln_test_folder(${folder} ${CMAKE_MATCH_1}${CMAKE_MATCH_2})
  elseif(folder MATCHES "^(golden|simulate/compute)$")
    kiln_test_folder(${folder} selftest)
  elseif(folder STREQUAL api)
    kiln_test_folder(api library)
    target_include_directories(test_api PRIVATE ${PROJECT_SOURCE_DIR})
  else()
    kiln_test_folder(${folder} io)
  endif()
endforeach()

# This one has a system of its own, and so its own list of them.
set(toy_folder ${CMAKE_CURRENT_SOURCE_DIR}/simulate/toy_system)
target_sources(test_simulate_toy_system PRIVATE ${toy_folder}/stages.cpp ${toy_folder}/system.cpp
               ${PROJECT_SOURCE_DIR}/simulate/world/systems.cpp)
target_compile_definitions(test_simulate_toy_system PRIVATE KILN_SYSTEMS="${toy_folder}/systems.inc")
kiln_add_stages(test_simulate_toy_system ${toy_folder})

add_subdirectory(bench)
add_subdirectory(emulator)
add_subdirectory(fuzz)
# For the linter. project_library builds them, against the installed package.
add_subdirectory(../examples/library examples EXCLUDE_FROM_ALL)

# Debian's h5py and numpy belong to the system's Python, whichever comes first on the path.
find_program(KILN_PYTHON python3 HINTS /usr/bin REQUIRED)

# Makes the test <folder>_<name> from each test_<name>.py of one folder.
function(kiln_python_test_folder folder)
  file(GLOB files CONFIGURE_DEPENDS ${folder}/test_*.py)
  foreach(file IN LISTS files)
    cmake_path(GET file STEM module)
    string(REGEX REPLACE "^test" ${folder} name ${module})
    add_test(NAME ${name} COMMAND ${KILN_PYTHON} -B -m unittest -v ${module}
             WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/${folder})
    set_tests_properties(${name} PROPERTIES ENVIRONMENT KILN=$<TARGET_FILE:kiln>)
  endforeach()
endfunction()

kiln_python_test_folder(cli)
kiln_python_test_folder(emulator)
kiln_python_test_folder(project)

list(JOIN kiln_cuda_exact_flags " " exact_flags)
if(kiln_has_cuda)
  set_property(TEST project_cuda APPEND PROPERTY ENVIRONMENT
               KILN_NVCC=${CUDAToolkit_NVCC_EXECUTABLE} "KILN_NVCC_EXACT_FLAGS=${exact_flags}")
  set_property(TEST emulator_itself emulator_scenes APPEND PROPERTY ENVIRONMENT
               KILN_EMULATED_PROGRAMS=$<TARGET_FILE_DIR:kiln_emulated>)
  # It is the longest, so it starts first.
  set_tests_properties(emulator_scenes PROPERTIES COST 1000)
else()
  set_tests_properties(emulator_itself emulator_scenes PROPERTIES SKIP_REGULAR_EXPRESSION "no CUDA")
endif()
