# The shared libraries that a user's own program links. They lie beside the programs, and show nothing but CUDA's calls.
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)

function(leeway_runtime name library)
  add_library(${name} SHARED version.cpp)
  target_link_libraries(${name} PRIVATE $<LINK_LIBRARY:WHOLE_ARCHIVE,${library}>)
  target_link_options(${name} PRIVATE LINKER:--version-script=${exports} LINKER:-Bsymbolic LINKER:--no-undefined)
  target_compile_definitions(${name} PRIVATE LEEWAY_VERSION="${PROJECT_VERSION}")
  set_target_properties(${name} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY} LINK_DEPENDS ${exports})
endfunction()

leeway_runtime(leeway-cudart leeway_stand_in)
leeway_runtime(leeway-recorder leeway_recorder)
