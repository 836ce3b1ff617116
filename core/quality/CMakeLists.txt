# Every toggle runs these loops over whole outputs, and g++ vectorises them only at -O3.
set_source_files_properties(scored_part.cpp ssim.cpp PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O3>)
leeway_library(quality
  SOURCES histogram.cpp outside_metrics.cpp quality.cpp scored_part.cpp ssim.cpp sums.cpp
  PUBLIC leeway_job
  PRIVATE fmt::fmt)
