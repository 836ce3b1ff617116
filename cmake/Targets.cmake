# How Leeway's libraries are declared, and which may depend on which.

# leeway_sources(VARIABLE FOLDER …) lists the .cpp files in some folders, leaving out their sub-folders.
function(leeway_sources variable)
  list(TRANSFORM ARGN APPEND "/*.cpp" OUTPUT_VARIABLE patterns)
  list(TRANSFORM patterns REPLACE "^\\./" "")
  file(GLOB found RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS ${patterns})
  set(${variable} ${found} PARENT_SCOPE)
endfunction()

# leeway_library(NAME SOURCES … [PUBLIC …] [PRIVATE …]) makes the static library leeway_NAME.
# Libraries depend on core and on their own top-level folder, and core has no Qt. Only app and tests go further.
function(leeway_library name)
  cmake_parse_arguments(ARG "" "" "SOURCES;PUBLIC;PRIVATE" ${ARGN})
  file(RELATIVE_PATH folder ${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_SOURCE_DIR})
  string(REGEX MATCH "^[^/]+" layer ${folder})

  if(ARG_SOURCES)
    add_library(leeway_${name} STATIC ${ARG_SOURCES})
    target_include_directories(leeway_${name} PUBLIC ${PROJECT_SOURCE_DIR})
    target_link_libraries(leeway_${name} PUBLIC ${ARG_PUBLIC} PRIVATE ${ARG_PRIVATE})
  else()
    add_library(leeway_${name} INTERFACE)
    target_include_directories(leeway_${name} INTERFACE ${PROJECT_SOURCE_DIR})
    target_link_libraries(leeway_${name} INTERFACE ${ARG_PUBLIC})
  endif()
  set_target_properties(leeway_${name} PROPERTIES LEEWAY_LAYER ${layer})

  if(layer MATCHES "^(app|tests|benchmarks)$")
    return()
  endif()
  foreach(dependency IN LISTS ARG_PUBLIC ARG_PRIVATE)
    if(dependency MATCHES "^Qt" AND NOT layer STREQUAL views)
      message(FATAL_ERROR "${folder} may not depend on ${dependency}")
    elseif(dependency MATCHES "^leeway_")
      set(other "")
      if(TARGET ${dependency})
        get_target_property(other ${dependency} LEEWAY_LAYER)
      endif()
      if(NOT other MATCHES "^(core|${layer})$")
        message(FATAL_ERROR "${folder} may not depend on ${dependency}")
      endif()
    endif()
  endforeach()
endfunction()

# leeway_embed(TARGET FILE) lets TARGET read FILE as a string literal: #include "FILE.inc".
function(leeway_embed target file)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
  get_filename_component(name ${file} NAME)
  file(READ ${file} text)
  file(CONFIGURE OUTPUT ${CMAKE_CURRENT_BINARY_DIR}/embedded/${name}.inc CONTENT "R\"embedded(@text@)embedded\"\n" @ONLY)
  target_include_directories(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/embedded)
endfunction()
