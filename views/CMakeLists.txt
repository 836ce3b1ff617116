find_package(Qt6 6.4 REQUIRED COMPONENTS Widgets Svg PrintSupport)
find_package(QCustomPlotQt6 REQUIRED)
find_library(LEEWAY_QSCINTILLA qscintilla2_qt6 REQUIRED)
find_library(LEEWAY_GVC gvc REQUIRED)
find_library(LEEWAY_CGRAPH cgraph REQUIRED)

set(state document explorer_thread results selection task_thread workbench)
set(common chip colour_map figure_text flat_style glossary panel picture_export theme wording)
set(sites choice_editor site_row sites_panel)
set(variants variants_model variants_panel)
set(code block_text cfg_panel code_editor code_tabs source_panel text_panels)
set(lifetimes lifetimes_panel register_origins timeline timeline_data timeline_painting)
set(output array_form metrics_text output_panel picture_view)
set(plots occupancy_panel plot plot_panels time_panel trade_off_panel vector_view)
set(performance diagram launch_text limits_panel load_bars memory_diagram memory_panel)
set(model_plots monitor_panel reuse_panel roofline_panel sides transit_panel)
set(window commands file_commands library main_window notices start_page status_line target_pickers workspace)

# Reading Qt's headers is most of the cost of a file, so each folder is compiled as one unit, and lightly optimised.
# The files named here stand alone: they have loops over pixels, or a library's macros.
set(sources code/graph_layout.cpp output/pictures.cpp)
foreach(folder state common sites variants code lifetimes output plots performance model_plots window)
  list(TRANSFORM ${folder} REPLACE "(.+)" "${folder}/\\1.cpp")
  set_source_files_properties(${${folder}} PROPERTIES UNITY_GROUP ${folder})
  list(APPEND sources ${${folder}})
endforeach()
set_source_files_properties(output/pictures.cpp PROPERTIES COMPILE_OPTIONS -O2)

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
