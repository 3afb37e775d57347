kiln_layer(selftest)
target_link_libraries(kiln_selftest PUBLIC kiln_io)
