kiln_layer(cook)
target_link_libraries(kiln_cook PUBLIC kiln_core)
