leeway_library(sass SOURCES disassembler.cpp parser.cpp registers.cpp PUBLIC leeway_ptx leeway_support)
target_compile_definitions(leeway_sass PRIVATE LEEWAY_CUDA_ROOT="${LEEWAY_CUDA_ROOT}")
