add_executable(leeway-emulator main.cpp)
target_link_libraries(leeway-emulator PRIVATE leeway_emulator_llvm)
