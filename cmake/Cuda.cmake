# Finds the CUDA compiler parts: a toolkit, or the ones that scripts/setup installs. No driver is needed.
# Defines LEEWAY_CUDA_ROOT, LEEWAY_NVCC, Cuda::headers and Cuda::nvrtc.

find_program(LEEWAY_NVCC_ON_PATH nvcc)
set(beside_nvcc "")
if(LEEWAY_NVCC_ON_PATH)
  file(REAL_PATH ${LEEWAY_NVCC_ON_PATH} beside_nvcc)
  cmake_path(GET beside_nvcc PARENT_PATH beside_nvcc)
  cmake_path(GET beside_nvcc PARENT_PATH beside_nvcc)
endif()

find_path(LEEWAY_CUDA_ROOT include/nvrtc.h
  HINTS ENV CUDA_HOME ENV CUDA_PATH ${beside_nvcc} /usr/local/cuda
  DOC "The CUDA 13 toolkit's folder" NO_DEFAULT_PATH)
if(NOT LEEWAY_CUDA_ROOT)
  message(FATAL_ERROR "No CUDA toolkit was found. Run scripts/setup, or pass -DLEEWAY_CUDA_ROOT=FOLDER.")
endif()

find_library(LEEWAY_NVRTC NAMES nvrtc libnvrtc.so.13
  HINTS ${LEEWAY_CUDA_ROOT} PATH_SUFFIXES lib64 lib NO_DEFAULT_PATH REQUIRED)
find_program(LEEWAY_NVCC nvcc HINTS ${LEEWAY_CUDA_ROOT}/bin NO_DEFAULT_PATH)

add_library(Cuda::headers INTERFACE IMPORTED)
target_include_directories(Cuda::headers INTERFACE ${LEEWAY_CUDA_ROOT}/include)
add_library(Cuda::nvrtc INTERFACE IMPORTED)
target_link_libraries(Cuda::nvrtc INTERFACE Cuda::headers ${LEEWAY_NVRTC})
