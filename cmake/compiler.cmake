set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_UNITY_BUILD_BATCH_SIZE 20 CACHE STRING "Sources to compile as one; 0 is a whole target")
# The layers also go into the shared library, which exports the public headers' names alone.
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)

# Identical bits need every operation rounded on its own. g++ 12's vectorizer fuses multiplies and
# adds despite -ffp-contract=off whenever the target has FMA, so the target never does.
set(kiln_cxx_flags -ffp-contract=off -fno-math-errno -Wall -Wextra -Wshadow
                   -Wno-missing-field-initializers)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  list(APPEND kiln_cxx_flags -mno-fma -mno-avx512f)
endif()
# That vectorizer also drops the rounding in double(float(x)). Kernels have lanes of their own.
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  list(APPEND kiln_cxx_flags -fno-tree-vectorize)
endif()
if(KILN_WERROR)
  list(APPEND kiln_cxx_flags -Werror)
endif()
add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:${kiln_cxx_flags}>")

find_program(KILN_CCACHE ccache)
if(KILN_CCACHE)
  set(CMAKE_CXX_COMPILER_LAUNCHER ${KILN_CCACHE})
  set(CMAKE_CUDA_COMPILER_LAUNCHER ${KILN_CCACHE})
endif()

# clang 19 warns of a deprecated call inside std::stable_sort of libstdc++ 12.
add_compile_options($<$<CXX_COMPILER_ID:Clang>:-Wno-deprecated-declarations>)
