find_package(TBB REQUIRED)

# The interpreter. Only the program leeway-emulator, tests and benchmarks link it.
leeway_library(emulator
  SOURCES
    counting.cpp emulator.cpp heap.cpp memory.cpp profiles.cpp sampling.cpp target.cpp textures.cpp
    decode/builder.cpp decode/decoder.cpp decode/decoding.cpp decode/layout.cpp
    instructions/access.cpp instructions/async.cpp instructions/atomic.cpp instructions/bits.cpp
    instructions/compare.cpp instructions/convert.cpp instructions/families.cpp instructions/float.cpp
    instructions/half.cpp instructions/integer.cpp instructions/load_store.cpp instructions/move.cpp
    instructions/printf.cpp instructions/quadword.cpp instructions/small_float.cpp instructions/system.cpp
    instructions/texture.cpp instructions/video.cpp instructions/warp.cpp
    run/barriers.cpp run/block_order.cpp run/block_runner.cpp run/launch.cpp run/warp.cpp run/warp_storage.cpp
    trace/data_dependence.cpp trace/launch_tracer.cpp trace/loop_skipper.cpp trace/recorder.cpp trace/tracer.cpp
  PUBLIC leeway_job leeway_model
  PRIVATE leeway_ptx fmt::fmt TBB::tbb)
# Loops over lanes must vectorise in every type of build. None of these changes a result.
target_compile_options(leeway_emulator PRIVATE -O3 -fno-math-errno -fno-trapping-math -fno-strict-aliasing)

# What the application links: it only talks to leeway-emulator.
leeway_library(emulator_backend SOURCES emulator_backend.cpp PUBLIC leeway_job PRIVATE leeway_model)
