# Sets LEEWAY_CUDA_ROOT to a CUDA 13 toolkit, or to the compiler parts that scripts/setup installs.
# scripts/setup also runs this file by itself, to see whether there is one, and where.

function(leeway_is_cuda_13 result root)
  set(version "")
  if(EXISTS ${root}/include/cuda.h AND EXISTS ${root}/bin/ptxas)
    file(STRINGS ${root}/include/cuda.h version REGEX "^#define CUDA_VERSION 13[0-9][0-9][0-9]")
  endif()
  if(NOT version)
    set(${result} FALSE PARENT_SCOPE)
  endif()
endfunction()

find_program(nvcc_on_path nvcc NO_CACHE)
set(beside_nvcc "")
if(nvcc_on_path)
  file(REAL_PATH ${nvcc_on_path} beside_nvcc)
  cmake_path(GET beside_nvcc PARENT_PATH beside_nvcc)
  cmake_path(GET beside_nvcc PARENT_PATH beside_nvcc)
endif()

find_path(LEEWAY_CUDA_ROOT include/nvrtc.h
  HINTS ENV CUDA_HOME ENV CUDA_PATH ${beside_nvcc} /usr/local/cuda
        $ENV{XDG_DATA_HOME}/leeway/cuda/nvidia/cu13 $ENV{HOME}/.local/share/leeway/cuda/nvidia/cu13
  VALIDATOR leeway_is_cuda_13 DOC "The CUDA 13 toolkit's folder" NO_DEFAULT_PATH)
if(NOT LEEWAY_CUDA_ROOT)
  message(FATAL_ERROR "No CUDA 13 toolkit was found. Run scripts/setup, or pass -DLEEWAY_CUDA_ROOT=FOLDER.")
endif()
if(CMAKE_SCRIPT_MODE_FILE)
  message(${LEEWAY_CUDA_ROOT})
endif()
