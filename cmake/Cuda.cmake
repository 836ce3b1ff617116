# The CUDA compiler parts. No driver is needed. Defines LEEWAY_CUDA_ROOT, LEEWAY_NVCC, Cuda::headers and Cuda::nvrtc.

include(${CMAKE_CURRENT_LIST_DIR}/FindCudaRoot.cmake)

find_library(LEEWAY_NVRTC NAMES nvrtc libnvrtc.so.13
  HINTS ${LEEWAY_CUDA_ROOT} PATH_SUFFIXES lib64 lib NO_DEFAULT_PATH REQUIRED)
find_program(LEEWAY_NVCC nvcc HINTS ${LEEWAY_CUDA_ROOT}/bin NO_DEFAULT_PATH)

add_library(Cuda::headers INTERFACE IMPORTED)
target_include_directories(Cuda::headers INTERFACE ${LEEWAY_CUDA_ROOT}/include)
add_library(Cuda::nvrtc INTERFACE IMPORTED)
target_link_libraries(Cuda::nvrtc INTERFACE Cuda::headers ${LEEWAY_NVRTC})
# NVRTC loads its built-ins by name, which an RPATH serves and a RUNPATH does not.
target_link_options(Cuda::nvrtc INTERFACE -Wl,--disable-new-dtags)
