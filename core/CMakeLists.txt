find_package(fmt REQUIRED)
find_package(TBB REQUIRED)
find_library(XXHASH_LIBRARY xxhash REQUIRED)

kiln_layer(core)
target_compile_definitions(kiln_core PRIVATE KILN_VERSION="${PROJECT_VERSION}")
target_link_libraries(kiln_core PUBLIC fmt::fmt PRIVATE TBB::tbb ${XXHASH_LIBRARY})
