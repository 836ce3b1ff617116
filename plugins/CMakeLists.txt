foreach(plugin precision merge perforate-loop register-cap)
  add_subdirectory(${plugin})
endforeach()
