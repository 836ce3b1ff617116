find_package(TBB REQUIRED)

# The interpreter, and the JIT but for its use of LLVM.
# Only the program leeway-emulator, tests and benchmarks link it.
# Each family of instructions has its own `add` and its own `rules`.
leeway_sources(families instructions)
set_source_files_properties(${families} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
if(CMAKE_CXX_COMPILER_ID STREQUAL Clang)
  # Clang would drop the steps that give a square root the card's NaN, and a zero that is rounded down its sign.
  set_source_files_properties(instructions/convert.cpp instructions/float.cpp PROPERTIES COMPILE_OPTIONS -frounding-math)
endif()
leeway_sources(sources . decode faults instructions jit jit/plan races run trace)
list(REMOVE_ITEM sources emulator_backend.cpp)
leeway_library(emulator
  SOURCES ${sources}
  PUBLIC leeway_job leeway_model
  PRIVATE leeway_ptx leeway_quality fmt::fmt TBB::tbb)
# Loops over lanes must vectorise, and calls be inlined, in every type of build. None of these changes a result.
target_compile_options(leeway_emulator PRIVATE -O3 -fno-math-errno -fno-trapping-math -fno-strict-aliasing
  -fno-semantic-interposition)

find_package(LLVM 22.1 REQUIRED CONFIG HINTS /usr/lib/llvm-22)
add_library(Llvm::library INTERFACE IMPORTED)
target_include_directories(Llvm::library INTERFACE ${LLVM_INCLUDE_DIRS})
target_link_libraries(Llvm::library INTERFACE LLVM)
leeway_sources(sources jit/llvm)
leeway_library(emulator_llvm SOURCES ${sources} PUBLIC leeway_emulator PRIVATE Llvm::library)

# What the application links: it only talks to leeway-emulator.
leeway_library(emulator_backend SOURCES emulator_backend.cpp PUBLIC leeway_job PRIVATE leeway_model)
