# The builds of scripts/sanitize and scripts/fuzz, which name this file as CMAKE_PROJECT_INCLUDE. They need Clang.
# LEEWAY_SANITIZE is address, thread or fuzz.

# Clang's check of function types reads what lies before a function, and the JIT's have nothing there.
set(address_flags -fsanitize=address,undefined,float-cast-overflow -fno-sanitize=function
  -fsanitize-address-use-after-return=never)
set(thread_flags -fsanitize=thread)
set(fuzz_flags ${address_flags} -fsanitize=fuzzer-no-link -fno-sanitize-recover=all)

add_compile_options(${${LEEWAY_SANITIZE}_flags} -gline-tables-only -fno-omit-frame-pointer -Wno-pass-failed)
add_link_options(${${LEEWAY_SANITIZE}_flags})
add_compile_definitions(_GLIBCXX_ASSERTIONS)

function(leeway_link_programs folder library)
  get_directory_property(targets DIRECTORY ${folder} BUILDSYSTEM_TARGETS)
  foreach(target IN LISTS targets)
    get_target_property(type ${target} TYPE)
    if(type STREQUAL EXECUTABLE)
      target_link_libraries(${target} PRIVATE ${library})
    endif()
  endforeach()
  get_directory_property(folders DIRECTORY ${folder} SUBDIRECTORIES)
  foreach(each IN LISTS folders)
    leeway_link_programs(${each} ${library})
  endforeach()
endfunction()

function(leeway_adapt_to_sanitizer)
  # dtl has a member that cannot compile, and that nothing uses.
  target_compile_options(leeway_technique PRIVATE -fdelayed-template-parsing -Wno-delayed-template-parsing-in-cxx20)
  if(LEEWAY_SANITIZE STREQUAL fuzz)
    return()
  endif()
  leeway_link_programs(${PROJECT_SOURCE_DIR} sanitizer_options)
  set_property(DIRECTORY benchmarks PROPERTY EXCLUDE_FROM_ALL ON)

  # A sanitizer would throw the test driver's exceptions through the runner's own copy of the C++ runtime.
  get_target_property(options leeway-cuda-runner LINK_OPTIONS)
  list(FILTER options EXCLUDE REGEX "^-static-")
  set_target_properties(leeway-cuda-runner PROPERTIES LINK_OPTIONS "${options}")

  # Instrumented code is slow to optimise, so only the loops over lanes and elements are.
  target_compile_options(leeway_source_clang PRIVATE -O0)
  target_compile_options(leeway_views PRIVATE -O0)
  foreach(target leeway_emulator leeway_job leeway_model leeway_quality)
    target_compile_options(${target} PRIVATE -O1)
  endforeach()

  if(LEEWAY_SANITIZE STREQUAL address)
    # These checks of every pointer take most of the time to optimise, and AddressSanitizer sees what comes of a bad one.
    target_compile_options(leeway_emulator PRIVATE -fno-sanitize=null,object-size,pointer-overflow)
  else()
    target_include_directories(leeway_emulator BEFORE PRIVATE ${PROJECT_SOURCE_DIR}/tests/sanitize)
  endif()

  # Users' programs link these without a sanitizer, and the stand-in maps memory where a sanitizer keeps its own.
  # scripts/sanitize puts the ordinary ones in their place.
  foreach(target leeway-cudart leeway-recorder)
    set_target_properties(${target} PROPERTIES LINK_LIBRARIES "" LINK_OPTIONS ""
      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/unused)
  endforeach()
  set_target_properties(leeway_stand_in leeway_recorder PROPERTIES EXCLUDE_FROM_ALL ON)
endfunction()
cmake_language(DEFER DIRECTORY ${PROJECT_SOURCE_DIR} CALL leeway_adapt_to_sanitizer)
