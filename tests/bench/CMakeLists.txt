find_package(Bullet)
if(BULLET_FOUND)
  add_executable(kiln_bench rigid/main.cpp rigid/kiln_engine.cpp rigid/bullet_engine.cpp
                            rigid/quality.cpp)
  target_include_directories(kiln_bench SYSTEM PRIVATE ${BULLET_INCLUDE_DIRS})
  target_link_libraries(kiln_bench PRIVATE kiln_io ${BULLET_LIBRARIES})
  target_compile_definitions(kiln_bench PRIVATE KILN_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  set_target_properties(kiln_bench PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
endif()
