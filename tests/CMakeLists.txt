find_package(GTest REQUIRED)

# Makes the program test_<folder> from the *_test.cpp files of one folder, linked to one layer.
function(kiln_test_folder folder layer)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*_test.cpp)
  if(NOT sources)
    return()
  endif()
  string(REPLACE "/" "_" name "test_${folder}")
  add_executable(${name} ${sources})
  target_link_libraries(${name} PRIVATE kiln_${layer} GTest::gmock GTest::gtest_main)
  # The code under test is optimised in its library; the assertions need not be.
  target_compile_options(${name} PRIVATE -O0)
  target_compile_definitions(${name} PRIVATE KILN_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  add_test(NAME ${name} COMMAND ${name})
endfunction()

kiln_test_folder(core core)
kiln_test_folder(cook cook)
kiln_test_folder(fracture fracture)
kiln_test_folder(simulate/backend simulate)
kiln_test_folder(simulate/collide simulate)
kiln_test_folder(simulate/scene io)
kiln_test_folder(simulate/rigid io)
kiln_test_folder(simulate/destruction io)
kiln_test_folder(simulate/batch io)
kiln_test_folder(io io)
kiln_test_folder(golden io)
add_subdirectory(bench)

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
kiln_python_test_folder(project)
