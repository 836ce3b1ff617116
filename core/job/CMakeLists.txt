# The cuda runner links this library, so it takes only header-only dependencies.
leeway_library(job
  SOURCES array.cpp expression.cpp job.cpp job_check.cpp job_folder.cpp races.cpp scalar.cpp step_walker.cpp
    struct_layout.cpp texture.cpp
  PUBLIC leeway_support
  PRIVATE fmt::fmt-header-only nlohmann_json::nlohmann_json)
