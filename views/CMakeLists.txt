find_package(Qt6 6.4 REQUIRED COMPONENTS Widgets Svg PrintSupport)
find_package(QCustomPlotQt6 REQUIRED)
find_library(LEEWAY_QSCINTILLA qscintilla2_qt6 REQUIRED)
find_library(LEEWAY_GVC gvc REQUIRED)
find_library(LEEWAY_CGRAPH cgraph REQUIRED)

leeway_sources(sources
  state common sites variants code lifetimes output errors faults gallery planner plots performance model_plots window
  workload remote capture search compare editing keeping labs help)
# Graphviz's macros must not reach other files.
set_source_files_properties(code/graph_layout.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
# These loop over pixels and instructions. The rest are lightly optimised.
set_source_files_properties(gallery/thumbnail.cpp lifetimes/timeline_data.cpp output/pictures.cpp
  PROPERTIES COMPILE_OPTIONS -O2)

leeway_library(views
  SOURCES ${sources}
  PUBLIC leeway_advice leeway_display leeway_draft_editor leeway_drafter leeway_explore leeway_labs leeway_remote
    Qt6::Widgets ${LEEWAY_QSCINTILLA}
  PRIVATE leeway_capture leeway_install leeway_report Qt6::Svg Qt6::PrintSupport QCustomPlotQt6::QCustomPlotQt6
    ${LEEWAY_GVC} ${LEEWAY_CGRAPH})
set_target_properties(leeway_views PROPERTIES AUTOMOC ON)
target_compile_options(leeway_views PRIVATE -Og)
