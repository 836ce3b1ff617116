# The programs only connect the libraries, which do the work.
add_compile_options($<$<CONFIG:Release>:-O1>)

add_subdirectory(cuda_runner)
add_subdirectory(worker)
add_subdirectory(emulator_worker)
add_subdirectory(slurm_worker)
add_subdirectory(runtime)
add_subdirectory(wiring)
add_subdirectory(cli)
add_subdirectory(gui)
add_subdirectory(gpu_check)
