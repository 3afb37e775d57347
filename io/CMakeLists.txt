kiln_layer(io)
target_link_libraries(kiln_io PUBLIC kiln_simulate)
