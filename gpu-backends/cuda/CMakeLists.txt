leeway_library(cuda_backend
  SOURCES cuda_backend.cpp runner_client.cpp runner_request.cpp
  PUBLIC leeway_job
  PRIVATE fmt::fmt-header-only)

# The side that holds the card. Only leeway-cuda-runner links it.
leeway_library(cuda_runner
  SOURCES runner/captured_output.cpp runner/card_turn.cpp runner/driver.cpp runner/gpu.cpp runner/module.cpp
    runner/power_sensor.cpp runner/resident_job.cpp runner/server.cpp runner/textures.cpp
  PUBLIC leeway_cuda_backend
  PRIVATE Cuda::headers fmt::fmt-header-only ${CMAKE_DL_LIBS})
