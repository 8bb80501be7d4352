# Installs the library, its headers, the program, and the files by which other builds find them.

include(CMakePackageConfigHelpers)

set(config_dir ${CMAKE_INSTALL_LIBDIR}/cmake/spillway)
set(generated ${PROJECT_BINARY_DIR}/package)

install(TARGETS spillway EXPORT spillwayTargets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
foreach(layer IN LISTS spillway_layers)
  install(DIRECTORY ${layer}/include/ TYPE INCLUDE FILES_MATCHING PATTERN *.h)
endforeach()
if(TARGET spillway_cli)
  install(TARGETS spillway_cli)
endif()

install(EXPORT spillwayTargets NAMESPACE spillway:: DESTINATION ${config_dir})
configure_package_config_file(cmake/spillwayConfig.cmake.in ${generated}/spillwayConfig.cmake
                              INSTALL_DESTINATION ${config_dir} NO_SET_AND_CHECK_MACRO)
# Before 1.0, a minor release may change the API.
write_basic_package_version_file(${generated}/spillwayConfigVersion.cmake
                                 COMPATIBILITY SameMinorVersion)
install(FILES ${generated}/spillwayConfig.cmake ${generated}/spillwayConfigVersion.cmake
        DESTINATION ${config_dir})

# Paths in the pkg-config file start from its own folder, so the installed tree can be moved.
file(RELATIVE_PATH pkgconfig_to_include ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig
     ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/spillway.pc.in ${generated}/spillway.pc @ONLY)
install(FILES ${generated}/spillway.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
