leeway_library(calibrate
  SOURCES calibration.cpp microbenchmarks.cpp
  PUBLIC leeway_compile leeway_model
  PRIVATE fmt::fmt)
leeway_embed(leeway_calibrate microbenchmarks.cu)
