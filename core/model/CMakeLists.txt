find_package(cereal REQUIRED)

leeway_library(model
  SOURCES
    bands.cpp card.cpp card_figures.cpp launch_demand.cpp launch_time.cpp monitor.cpp occupancy.cpp prediction.cpp
    time_model.cpp trace.cpp trace_codec.cpp
    cache/footprint.cpp cache/l1_model.cpp cache/l2_model.cpp cache/reuse.cpp
    code/block_counts.cpp code/guessed_code.cpp code/instruction_cost.cpp code/sass_code.cpp code/warp_chain.cpp
  PUBLIC leeway_access leeway_job leeway_sass
  PRIVATE Cuda::headers cereal::cereal fmt::fmt)
leeway_embed(leeway_model ${CMAKE_CURRENT_SOURCE_DIR}/cards/cards.csv)
