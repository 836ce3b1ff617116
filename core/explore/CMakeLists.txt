find_package(SQLiteCpp REQUIRED)
find_package(SQLite3 REQUIRED)

leeway_sources(sources . compare editing errors faults keeping occupancy perforation races ranges registers search
  search/strategy tuning)
leeway_library(explore
  SOURCES ${sources}
  PUBLIC leeway_compile leeway_model leeway_ptx leeway_quality leeway_technique leeway_workload
         nlohmann_json::nlohmann_json
  PRIVATE SQLiteCpp SQLite::SQLite3 fmt::fmt)
leeway_embed(leeway_explore ranges/leeway_marks.cuh)
