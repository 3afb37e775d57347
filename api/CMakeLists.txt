include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

# What a plug-in needs: the headers, and arithmetic that gives the same bits on every processor.
add_library(kiln_plugin INTERFACE)
target_include_directories(kiln_plugin INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                                 $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_compile_features(kiln_plugin INTERFACE cxx_std_20)
target_compile_options(kiln_plugin INTERFACE $<$<COMPILE_LANGUAGE:CXX>:-ffp-contract=off>)
set_target_properties(kiln_plugin PROPERTIES EXPORT_NAME plugin)
add_library(kiln::plugin ALIAS kiln_plugin)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(kiln_library SHARED ${sources})
target_link_libraries(kiln_library PUBLIC kiln_plugin PRIVATE kiln_io)
target_link_options(kiln_library PRIVATE LINKER:--exclude-libs,ALL)
# Structs may gain members in a minor version, so programs must be built again for one.
set_target_properties(kiln_library PROPERTIES
  OUTPUT_NAME kiln EXPORT_NAME kiln VERSION ${PROJECT_VERSION}
  SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
add_library(kiln::kiln ALIAS kiln_library)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/kiln)
write_basic_package_version_file(kiln-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(TARGETS kiln_library kiln_plugin EXPORT kiln)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/kiln TYPE INCLUDE)
install(EXPORT kiln NAMESPACE kiln:: FILE kiln-config.cmake DESTINATION ${package_folder})
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/kiln-config-version.cmake DESTINATION ${package_folder})
