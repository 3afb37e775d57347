# Compiles the stages a second time, with nvcc, and links them and the CUDA runtime into a library.
#
# CMake's own CUDA language is not used. It would make PTX anew for each architecture, which is half
# of the work, and could keep neither the PTX nor the assembler's report for the tests.

# Identical bits need every operation rounded on its own, and denormal numbers kept.
set(kiln_cuda_exact_flags --fmad=false --ftz=false --prec-div=true --prec-sqrt=true)
set(kiln_cuda_folder ${PROJECT_BINARY_DIR}/cuda)

# Code for sm_80 also runs on sm_86 and sm_89. Every card gets the same PTX: that of the oldest.
function(kiln_cuda_code_flag result)
  set(architectures 75 80 90 100 120)
  if(CMAKE_CUDA_ARCHITECTURES)
    set(architectures ${CMAKE_CUDA_ARCHITECTURES})
  endif()
  if(NOT architectures MATCHES "^[0-9;]+$")
    message(FATAL_ERROR "CMAKE_CUDA_ARCHITECTURES must be plain numbers, such as \"75;80;90\"")
  endif()
  list(SORT architectures COMPARE NATURAL)
  list(GET architectures 0 oldest)
  list(JOIN architectures ",sm_" cards)
  set(${result} "-gencode=arch=compute_${oldest},code=[sm_${cards},compute_${oldest}]" PARENT_SCOPE)
endfunction()

# Leaves NAME.o, NAME.ptx and the report NAME.txt in the CUDA folder.
function(kiln_cuda_object target source)
  cmake_path(GET source STEM name)
  set(stem ${kiln_cuda_folder}/${name})
  kiln_cuda_code_flag(code)
  # 128 and 554 are about code that `if constexpr` or a constraint rules out.
  set(flags -std=c++20 -O2 -DNDEBUG -I${PROJECT_SOURCE_DIR} -I${PROJECT_SOURCE_DIR}/include
            -Xcompiler=-fPIC --expt-relaxed-constexpr
            -diag-suppress=128,554 -Werror=cross-execution-space-call ${kiln_cuda_exact_flags} ${ARGN})
  if(KILN_WERROR)
    list(APPEND flags -Werror=all-warnings)
  endif()
  if(CMAKE_CUDA_HOST_COMPILER)
    list(APPEND flags -ccbin=${CMAKE_CUDA_HOST_COMPILER})
  endif()
  add_custom_command(
    OUTPUT ${stem}.o
    BYPRODUCTS ${stem}.ptx ${stem}.txt
    COMMAND ${CMAKE_COMMAND} -DSTEM=${stem} -P ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/run_nvcc.cmake --
            ${CUDAToolkit_NVCC_EXECUTABLE} ${flags} ${code} -c ${source}
    DEPENDS ${source} ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/run_nvcc.cmake
    DEPFILE ${stem}.d
    COMMENT "Building CUDA object ${name}.o"
    VERBATIM)
  target_sources(${target} PRIVATE ${stem}.o)
endfunction()

function(kiln_add_cuda_stages target folder)
  file(GLOB_RECURSE stages CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${folder}/*stages.cpp)
  if(NOT stages)
    return()
  endif()
  list(TRANSFORM stages REPLACE "(.+)" "#include \"\\1\"\n")
  string(JOIN "" includes ${stages})
  cmake_path(GET folder FILENAME name)
  set(source ${kiln_cuda_folder}/${name}_kernels.cu)
  file(CONFIGURE OUTPUT ${source} CONTENT "${includes}")
  # nvcc compiles each kernel for the host as well. -fwhole-program drops those copies, which the
  # linker could otherwise prefer to the CPU backend's own.
  kiln_cuda_object(${target} ${source} -Xcompiler=-fwhole-program)
endfunction()

set(kiln_has_cuda OFF)
if(KILN_CUDA)
  find_package(Threads REQUIRED)
  find_package(CUDAToolkit QUIET)
  if(CUDAToolkit_FOUND AND CUDAToolkit_VERSION VERSION_GREATER_EQUAL 13.0)
    set(kiln_has_cuda ON)
  elseif(CUDAToolkit_FOUND)
    message(WARNING "Building without CUDA: it needs nvcc 13, and this is ${CUDAToolkit_VERSION}")
  endif()
endif()
