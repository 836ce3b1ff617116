leeway_library(model
  SOURCES card.cpp card_figures.cpp instruction_cost.cpp launch_demand.cpp occupancy.cpp prediction.cpp time_model.cpp
  PUBLIC leeway_job
  PRIVATE Cuda::headers fmt::fmt-header-only)
leeway_embed(leeway_model ${CMAKE_CURRENT_SOURCE_DIR}/cards/cards.csv)
