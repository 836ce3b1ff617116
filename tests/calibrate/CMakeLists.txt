leeway_test(calibrate
  SOURCES calibration_test.cpp microbenchmarks_test.cpp
  LIBRARIES leeway_calibrate leeway_emulator_backend leeway_explore
  PROGRAMS leeway-compiler leeway-emulator)
