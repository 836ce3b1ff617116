find_package(TBB REQUIRED)

# The interpreter. Only the program leeway-emulator, tests and benchmarks link it.
leeway_sources(sources . decode instructions races run trace)
list(REMOVE_ITEM sources emulator_backend.cpp)
leeway_library(emulator
  SOURCES ${sources}
  PUBLIC leeway_job leeway_model
  PRIVATE leeway_ptx fmt::fmt TBB::tbb)
# Loops over lanes must vectorise in every type of build. None of these changes a result.
target_compile_options(leeway_emulator PRIVATE -O3 -fno-math-errno -fno-trapping-math -fno-strict-aliasing)

# What the application links: it only talks to leeway-emulator.
leeway_library(emulator_backend SOURCES emulator_backend.cpp PUBLIC leeway_job PRIVATE leeway_model)
