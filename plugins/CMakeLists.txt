foreach(plugin precision merge perforate-loop register-cap bypass-cache swizzle replicate)
  add_subdirectory(${plugin})
endforeach()
