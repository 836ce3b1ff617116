add_subdirectory(worker)
add_subdirectory(wiring)
add_subdirectory(cli)
add_subdirectory(gui)
