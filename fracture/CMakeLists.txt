kiln_layer(fracture)
target_link_libraries(kiln_fracture PUBLIC kiln_cook)
