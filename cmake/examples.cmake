# The examples that `kiln init` writes and an installation holds: configs/ without its benchmarks,
# and the scripts that the dataset example names.
set(kiln_configs ${PROJECT_SOURCE_DIR}/configs)
file(GLOB_RECURSE kiln_example_files CONFIGURE_DEPENDS RELATIVE ${kiln_configs} ${kiln_configs}/*)
list(FILTER kiln_example_files INCLUDE REGEX "\\.(yaml|obj|urdf|csv|py)$")
list(FILTER kiln_example_files EXCLUDE REGEX "^bench/")
list(APPEND kiln_example_files ../scripts/dataset.sbatch ../examples/padded_batches.py)

# Where an example's file lies among the others. Those from outside configs/ go at the top.
function(kiln_example_path file result)
  string(REGEX REPLACE "^\\.\\./.*/" "" path ${file})
  set(${result} ${path} PARENT_SCOPE)
endfunction()

# The scenes of `kiln selftest --bench`.
set(kiln_benchmark_files batch cartpoles chains cloth dam_break large_pile pyramid quadrupeds)
list(TRANSFORM kiln_benchmark_files REPLACE "(.+)" "bench/\\1.yaml")
list(APPEND kiln_benchmark_files robots/quadruped.urdf)

# Writes each file as a C++ initializer {path, text}. Configuring does it, so that lint finds it.
function(kiln_embed_files output)
  set(entries "")
  foreach(file IN LISTS ARGN)
    cmake_path(SET source NORMALIZE ${kiln_configs}/${file})
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${source})
    file(READ ${source} text)
    kiln_example_path(${file} path)
    string(APPEND entries "{\"${path}\", R\"example(${text})example\"},\n")
  endforeach()
  file(CONFIGURE OUTPUT ${output} CONTENT "@entries@" @ONLY)
endfunction()
