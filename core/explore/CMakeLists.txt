find_package(SQLiteCpp REQUIRED)

leeway_library(explore
  SOURCES background_compile.cpp bands.cpp builder.cpp cross_check.cpp
          evaluator.cpp exploration.cpp exploration_file.cpp explorer.cpp figures_json.cpp
          kernel_figures.cpp modeller.cpp plan_editing.cpp ptx_names.cpp time_left.cpp tuner.cpp variant.cpp
  PUBLIC leeway_compile leeway_model leeway_ptx leeway_quality leeway_technique leeway_workload
         nlohmann_json::nlohmann_json
  PRIVATE SQLiteCpp fmt::fmt)
