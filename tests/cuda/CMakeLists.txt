# The driver's test double, as libcuda.so.1 in a folder of its own.
set(double_folder ${CMAKE_CURRENT_BINARY_DIR}/double)
add_library(cuda_driver_double SHARED double/double_api.cpp double/double_device.cpp double/double_textures.cpp)
leeway_unity(cuda_driver_double)
target_link_libraries(cuda_driver_double PRIVATE leeway_emulator leeway_ptx Cuda::headers)
set_target_properties(cuda_driver_double PROPERTIES OUTPUT_NAME cuda SOVERSION 1 LIBRARY_OUTPUT_DIRECTORY ${double_folder})

# NVML's, in another folder, so that only the tests that ask for it wait for a sensor.
add_library(nvml_double SHARED double/double_nvml.cpp)
target_link_libraries(nvml_double PRIVATE cuda_driver_double leeway_ptx Cuda::headers)
set_target_properties(nvml_double PROPERTIES OUTPUT_NAME nvidia-ml SOVERSION 1 LIBRARY_OUTPUT_DIRECTORY ${double_folder}/nvml)

leeway_test(cuda
  SOURCES cuda_backend_test.cpp driver_trouble_test.cpp end_to_end_test.cpp energy_test.cpp recorded_test.cpp
    textures_test.cpp
  LIBRARIES leeway_cuda_backend leeway_emulator_backend leeway_gpu_check Cuda::nvrtc nlohmann_json::nlohmann_json
  PROGRAMS leeway leeway-cuda-runner leeway-gpu-check cuda_driver_double nvml_double)
target_compile_definitions(cuda_test PRIVATE LEEWAY_DRIVER_DOUBLE_FOLDER="${double_folder}")
