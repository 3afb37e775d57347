kiln_layer(controller)
find_package(nlohmann_json REQUIRED)
target_link_libraries(kiln_controller PUBLIC kiln_io PRIVATE nlohmann_json::nlohmann_json)
