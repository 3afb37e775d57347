if(KILN_FUZZ)
  if(NOT CMAKE_CXX_COMPILER_ID STREQUAL Clang)
    message(FATAL_ERROR "KILN_FUZZ needs clang: add -DCMAKE_CXX_COMPILER=clang++-19")
  endif()
  add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-O1;-gline-tables-only;-fsanitize=address,undefined>"
                      "$<$<COMPILE_LANGUAGE:CXX>:-fno-sanitize-recover=all>")
  add_link_options(-fsanitize=address,undefined)
  # Only the layers that check input guide the fuzzer. New paths through geometry would distract it.
  set(kiln_guides_fuzzer "$<IN_LIST:$<TARGET_PROPERTY:NAME>,kiln_io;kiln_simulate>")
  add_compile_options("$<${kiln_guides_fuzzer}:-fsanitize=fuzzer-no-link>")
endif()
