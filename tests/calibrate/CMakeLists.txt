leeway_test(calibrate
  SOURCES microbenchmarks_test.cpp
  LIBRARIES leeway_calibrate leeway_emulator_backend
  PROGRAMS leeway-compiler leeway-emulator)
