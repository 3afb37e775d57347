kiln_layer(io)
kiln_group_by_folder(kiln_io)
target_link_libraries(kiln_io PUBLIC kiln_simulate PRIVATE ${CMAKE_DL_LIBS})

find_package(HDF5 1.10.7 REQUIRED COMPONENTS C)
find_library(DEFLATE_LIBRARY deflate REQUIRED)
target_link_libraries(kiln_io PRIVATE HDF5::HDF5 ${DEFLATE_LIBRARY})

find_package(PNG REQUIRED)
find_library(STB_LIBRARY stb REQUIRED)
target_link_libraries(kiln_io PRIVATE PNG::PNG ${STB_LIBRARY})

find_package(yaml-cpp REQUIRED)
target_link_libraries(kiln_io PRIVATE yaml-cpp)

find_library(TINYXML2_LIBRARY tinyxml2 REQUIRED)
target_link_libraries(kiln_io PRIVATE ${TINYXML2_LIBRARY})

# Debian's CMake package for Assimp asks for its private dependencies too.
find_library(ASSIMP_LIBRARY assimp REQUIRED)
target_link_libraries(kiln_io PRIVATE ${ASSIMP_LIBRARY})

find_library(TINYGLTF_LIBRARY tinygltf REQUIRED)
find_library(DRACO_LIBRARY draco REQUIRED)
find_library(MESHOPTIMIZER_LIBRARY meshoptimizer REQUIRED)
target_link_libraries(kiln_io PRIVATE ${TINYGLTF_LIBRARY} ${DRACO_LIBRARY} ${MESHOPTIMIZER_LIBRARY})

find_package(EXPAT REQUIRED)
find_library(ZIP_LIBRARY zip REQUIRED)
target_link_libraries(kiln_io PRIVATE EXPAT::EXPAT ${ZIP_LIBRARY})

find_package(nlohmann_json REQUIRED)
target_link_libraries(kiln_io PRIVATE nlohmann_json::nlohmann_json)

find_package(liblzf REQUIRED)
target_link_libraries(kiln_io PRIVATE liblzf::liblzf)

find_library(CSV_LIBRARY csv REQUIRED)
target_link_libraries(kiln_io PRIVATE ${CSV_LIBRARY})

find_package(utf8cpp REQUIRED)
target_link_libraries(kiln_io PRIVATE utf8cpp)
