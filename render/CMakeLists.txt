kiln_layer(render)
find_package(GIF 5.1 REQUIRED)
find_package(nlohmann_json REQUIRED)
target_link_libraries(kiln_render PUBLIC kiln_io PRIVATE GIF::GIF nlohmann_json::nlohmann_json)
