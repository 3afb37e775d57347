find_library(QHULL_LIBRARY qhull_r REQUIRED)

kiln_layer(cook)
target_link_libraries(kiln_cook PUBLIC kiln_core PRIVATE ${QHULL_LIBRARY})
