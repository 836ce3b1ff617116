leeway_sources(sources .)
leeway_library(source SOURCES ${sources} PUBLIC leeway_access leeway_job leeway_workload PRIVATE fmt::fmt)

find_package(LLVM 22.1 REQUIRED CONFIG HINTS /usr/lib/llvm-22)
find_library(LEEWAY_CLANG_CPP clang-cpp HINTS ${LLVM_LIBRARY_DIRS} NO_DEFAULT_PATH REQUIRED)
add_library(Clang::library INTERFACE IMPORTED)
target_include_directories(Clang::library INTERFACE ${LLVM_INCLUDE_DIRS})
target_link_libraries(Clang::library INTERFACE ${LEEWAY_CLANG_CPP} LLVM)

leeway_sources(sources clang)
leeway_library(source_clang
  SOURCES ${sources}
  PUBLIC leeway_source
  PRIVATE leeway_install Clang::library Cuda::headers)
target_compile_definitions(leeway_source_clang PRIVATE
  LEEWAY_CLANG_RESOURCES="${LLVM_LIBRARY_DIR}/clang/${LLVM_VERSION_MAJOR}")
# Parsing spends its time inside Clang's own library, and these files are slow to optimise.
target_compile_options(leeway_source_clang PRIVATE -Og -Wno-nonnull)
leeway_embed(leeway_source_clang clang/shim.cuh)
include(clang/NvccMacros.cmake)
