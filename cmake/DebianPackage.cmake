# CPack makes one .deb with the program and the library; tools/package runs it.

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The Spillway maintainers")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
    "The spillway program, and the C++23 libraries and headers for writing jobs.")

# What the program loads is read from the program. The list is for building against the library.
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS
    "libarchive13, libbz2-dev, libcctz-dev, libfmt-dev, libisal-dev, liblz4-dev, liblzma-dev, \
libpcre2-dev, libpugixml-dev, libsimdjson-dev, libsnappy-dev, libtbb-dev, libzstd-dev, pkgconf, tzdata")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "cmake, g++")

include(CPack)
