leeway_test(workload
  SOURCES buffers_test.cpp data_files_test.cpp formula_test.cpp steps_test.cpp structs_textures_test.cpp
    workload_test.cpp
  LIBRARIES leeway_workload)
