# What `cmake --install` and the Debian package hold. The programs find all of it from where they lie, so the layout
# below the prefix is fixed, and the prefix can move.

# The programs start each other, so they share one folder. Only two of them are for users.
set(programs lib/leeway)
set(targets leeway leeway-gui leeway-compiler leeway-emulator leeway-cuda-runner leeway-slurm leeway-cudart leeway-recorder)
# Without the second, CMake pads a build's RUNPATH with an empty entry, and libraries are loaded from the working folder.
set_target_properties(${targets} PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON BUILD_WITH_INSTALL_RPATH ON)
install(TARGETS ${targets} RUNTIME DESTINATION ${programs} LIBRARY DESTINATION ${programs})

function(leeway_install_link name folder target)
  file(CREATE_LINK ${target} ${CMAKE_CURRENT_BINARY_DIR}/${name} SYMBOLIC)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${name} DESTINATION ${folder})
endfunction()
leeway_install_link(leeway bin ../${programs}/leeway)
leeway_install_link(leeway-gui bin ../${programs}/leeway-gui)
leeway_install_link(data ${programs} ../../share/leeway)

foreach(name IN LISTS LEEWAY_SHIPPED)
  if(IS_DIRECTORY ${PROJECT_SOURCE_DIR}/${name})
    # Explorations and builds that were left in the source tree are not Leeway's.
    install(DIRECTORY ${PROJECT_SOURCE_DIR}/${name} DESTINATION share/leeway
      PATTERN "*.leeway" EXCLUDE PATTERN build EXCLUDE)
  else()
    install(FILES ${PROJECT_SOURCE_DIR}/${name} DESTINATION share/leeway OPTIONAL)
  endif()
endforeach()

# The desktop.
install(FILES leeway.desktop DESTINATION share/applications)
install(FILES leeway.svg DESTINATION share/icons/hicolor/scalable/apps)
install(FILES leeway.xml DESTINATION share/mime/packages)

# The man pages and the completions.
set(made ${CMAKE_CURRENT_BINARY_DIR}/made)
file(MAKE_DIRECTORY ${made})
add_custom_command(OUTPUT ${made}/leeway.1.gz ${made}/leeway-gui.1.gz ${made}/leeway ${made}/_leeway
  COMMAND leeway generate man > leeway.1
  COMMAND leeway generate bash > leeway
  COMMAND leeway generate zsh > _leeway
  COMMAND gzip -9nf leeway.1
  COMMAND gzip -9nc ${CMAKE_CURRENT_SOURCE_DIR}/leeway-gui.1 > leeway-gui.1.gz
  DEPENDS leeway leeway-gui.1 WORKING_DIRECTORY ${made} VERBATIM)
add_custom_target(leeway_installable ALL DEPENDS ${made}/leeway.1.gz)
add_dependencies(leeway_installable ${targets})
install(FILES ${made}/leeway.1.gz ${made}/leeway-gui.1.gz DESTINATION share/man/man1)
install(FILES ${made}/leeway DESTINATION share/bash-completion/completions)
install(FILES leeway-gui.bash DESTINATION share/bash-completion/completions RENAME leeway-gui)
# Debian's zsh looks in the first below /usr, and in the second below /usr/local.
install(FILES ${made}/_leeway DESTINATION share/zsh/vendor-completions)
install(FILES ${made}/_leeway DESTINATION share/zsh/site-functions)

# What plugins are built with.
include(CMakePackageConfigHelpers)
configure_package_config_file(LeewayConfig.cmake.in ${made}/LeewayConfig.cmake INSTALL_DESTINATION share/cmake/Leeway
  NO_SET_AND_CHECK_MACRO NO_CHECK_REQUIRED_COMPONENTS_MACRO)
write_basic_package_version_file(${made}/LeewayConfigVersion.cmake COMPATIBILITY AnyNewerVersion ARCH_INDEPENDENT)
install(FILES ${made}/LeewayConfig.cmake ${made}/LeewayConfigVersion.cmake DESTINATION share/cmake/Leeway)
install(FILES ${PROJECT_SOURCE_DIR}/core/plugin/include/leeway/plugin.h DESTINATION include/leeway)

# The libraries that are compiled in ask for their notices to go with the programs. Debian has them here.
install(FILES copyright DESTINATION share/doc/leeway)
foreach(package libcereal-dev libcli11-dev libdtl-dev libfmt-dev libsqlitecpp-dev libxxhash-dev nlohmann-json3-dev)
  install(FILES /usr/share/doc/${package}/copyright DESTINATION share/doc/leeway/licences RENAME ${package} OPTIONAL)
endforeach()

include(Debian.cmake)
