# What `cmake --install` puts in place, and the Debian package that CPack makes of all of it.
include(GNUInstallDirs)

install(TARGETS kiln)

install(DIRECTORY examples/library DESTINATION ${CMAKE_INSTALL_DATADIR}/kiln/examples)

install(FILES README.md LICENSE TYPE DOC)
install(DIRECTORY docs TYPE DOC)

foreach(file IN LISTS kiln_example_files)
  kiln_example_path(${file} path)
  cmake_path(GET path PARENT_PATH folder)
  install(FILES ${kiln_configs}/${file} DESTINATION ${CMAKE_INSTALL_DATADIR}/kiln/examples/${folder})
endforeach()

# The program writes its own completion scripts and schema.
set(share ${PROJECT_BINARY_DIR}/share)
add_custom_command(
  OUTPUT ${share}/kiln ${share}/_kiln ${share}/kiln.fish ${share}/scene.schema.json
  COMMAND ${CMAKE_COMMAND} -E make_directory ${share}
  COMMAND kiln completion bash -o ${share}/kiln
  COMMAND kiln completion zsh -o ${share}/_kiln
  COMMAND kiln completion fish -o ${share}/kiln.fish
  COMMAND kiln schema -o ${share}/scene.schema.json
  DEPENDS kiln
  COMMENT "Writing shell completion and the scene's schema"
  VERBATIM)
# Everything that is installed, and none of the tests.
add_custom_target(kiln_product ALL DEPENDS ${share}/kiln)
get_directory_property(folders SUBDIRECTORIES)
foreach(folder IN LISTS folders)
  get_directory_property(targets DIRECTORY ${folder} BUILDSYSTEM_TARGETS)
  add_dependencies(kiln_product ${targets})
endforeach()

install(FILES ${share}/scene.schema.json DESTINATION ${CMAKE_INSTALL_DATADIR}/kiln)
install(FILES ${share}/kiln DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
install(FILES ${share}/kiln.fish DESTINATION ${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d)
# Debian's zsh searches another folder under /usr than elsewhere, and the prefix may be given late.
install(CODE [[
  set(zsh_folder site-functions)
  if(CMAKE_INSTALL_PREFIX MATCHES "/usr/?$" AND EXISTS /etc/debian_version)
    set(zsh_folder vendor-completions)
  endif()
]])
install(FILES ${share}/_kiln DESTINATION "${CMAKE_INSTALL_DATADIR}/zsh/\${zsh_folder}")

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR})
set(CPACK_PACKAGE_CONTACT "The kiln authors")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "asset cooking and deterministic offline physics")
set(CPACK_PACKAGE_DESCRIPTION
    "kiln cooks meshes into simulation assets, fractures them, and runs YAML scenes
headless into HDF5 recordings that have the same bits on any thread count.")
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)
# By component, so that packing leaves the install_manifest.txt of a real installation alone.
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_COMPONENTS_GROUPING ALL_COMPONENTS_IN_ONE)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ
                                                GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "bash-completion, python3-h5py")
include(CPack)
