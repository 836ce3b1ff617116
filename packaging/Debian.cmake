# `cpack` in the build folder makes leeway_VERSION_ARCH.deb.

set(LEEWAY_MAINTAINER "Unknown <unknown@invalid>" CACHE STRING "Who answers for the Debian package: NAME <ADDRESS>")

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME leeway)
set(CPACK_PACKAGE_CONTACT ${LEEWAY_MAINTAINER})
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "explore approximations of CUDA kernels")
set(CPACK_PACKAGE_DESCRIPTION
"Leeway shows how much faster a CUDA kernel gets if you accept a little error,
and where the error lands. It has a window and a command line, and uses an
NVIDIA card if there is one, and its own emulator if there is not.

It needs NVIDIA's CUDA 13 compilers, which this package does not hold.
'leeway doctor' gives the commands that install them.")
set(CPACK_STRIP_FILES ON)
# Whatever the umask of the one who builds it.
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
  OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# What dpkg-shlibdeps does not list: LLVM, Clang's own headers, the C++ headers and the compiler that nvcc runs, Qt's
# platform plugins, and a font.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libllvm22, libclang-common-22-dev, g++, qt6-qpa-plugins, fonts-dejavu-core")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "python3-pip, hicolor-icon-theme, shared-mime-info")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "cmake, openssh-client, qt6-wayland, slurm-client")

include(CPack)
