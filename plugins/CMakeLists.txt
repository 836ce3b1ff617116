foreach(plugin precision merge perforate-loop register-cap storage fast-math tensor-core bypass-cache swizzle replicate)
  add_subdirectory(${plugin})
endforeach()
