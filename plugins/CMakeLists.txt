foreach(plugin precision merge perforate-loop perforate-output register-cap storage fast-math tensor-core bypass-cache swizzle replicate
    perforate-input approximate-load elide-sync)
  add_subdirectory(${plugin})
endforeach()
