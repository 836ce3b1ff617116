find_package(Qt6 6.4 REQUIRED COMPONENTS Widgets Svg PrintSupport)
find_package(QCustomPlotQt6 REQUIRED)
find_library(LEEWAY_QSCINTILLA qscintilla2_qt6 REQUIRED)
find_library(LEEWAY_GVC gvc REQUIRED)
find_library(LEEWAY_CGRAPH cgraph REQUIRED)

# Reading Qt's headers is most of the cost of a file, so each folder is compiled as one unit, and lightly optimised.
# The files named here stand alone: they have loops over pixels, or a library's macros.
set(alone code/graph_layout.cpp gallery/thumbnail.cpp output/pictures.cpp)
set(sources ${alone})
foreach(folder state common sites variants code lifetimes output errors gallery planner plots performance model_plots window)
  leeway_sources(group ${folder})
  list(REMOVE_ITEM group ${alone})
  set_source_files_properties(${group} PROPERTIES UNITY_GROUP ${folder})
  list(APPEND sources ${group})
endforeach()
set_source_files_properties(gallery/thumbnail.cpp output/pictures.cpp PROPERTIES COMPILE_OPTIONS -O2)

leeway_library(views
  SOURCES ${sources}
  PUBLIC leeway_advice leeway_explore Qt6::Widgets ${LEEWAY_QSCINTILLA}
  PRIVATE Qt6::Svg Qt6::PrintSupport QCustomPlotQt6::QCustomPlotQt6 ${LEEWAY_GVC} ${LEEWAY_CGRAPH})
set_target_properties(leeway_views PROPERTIES AUTOMOC ON UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
target_compile_options(leeway_views PRIVATE -Og)

# Never built: it gives each file its own entry in compile_commands.json, for clang-tidy and editors.
add_library(leeway_views_by_file OBJECT EXCLUDE_FROM_ALL ${sources})
target_link_libraries(leeway_views_by_file PRIVATE leeway_views Qt6::Svg Qt6::PrintSupport QCustomPlotQt6::QCustomPlotQt6)
# Clang reports the insides of libstdc++ 12's std::stable_sort as deprecated.
target_compile_options(leeway_views_by_file PRIVATE -Wno-deprecated-declarations)
