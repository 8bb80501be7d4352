# Installs the library, its headers, the docs, the program, and the files that other builds look for.

include(CMakePackageConfigHelpers)

set(config_dir ${CMAKE_INSTALL_LIBDIR}/cmake/spillway)
set(generated ${PROJECT_BINARY_DIR}/package)

foreach(layer IN LISTS spillway_layers)
  install(DIRECTORY ${layer}/include/ TYPE INCLUDE FILES_MATCHING PATTERN *.h)
endforeach()
if(SPILLWAY_BUILD_RECORDS)
  install(DIRECTORY io/records/include/ TYPE INCLUDE)
endif()
# Side by side, so that the links between them hold.
install(DIRECTORY docs examples TYPE DOC)
foreach(program IN ITEMS spillway_cli spillway_manager spillway_server)
  if(TARGET ${program})
    install(TARGETS ${program})
  endif()
endforeach()
if(TARGET spillway_manual)
  install(DIRECTORY ${PROJECT_BINARY_DIR}/share/ TYPE DATA)
endif()
if(SPILLWAY_BUILD_MAIN)
  install(FILES tools/spark/spillway-spark.py DESTINATION ${CMAKE_INSTALL_DATADIR}/spillway)
endif()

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

# Each library is exported apart, so that a user of the engine alone need not have Main's parser.
foreach(library IN LISTS spillway_libraries)
  string(REPLACE _ - name ${library})
  install(TARGETS ${library} EXPORT ${name}-targets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
  install(EXPORT ${name}-targets NAMESPACE spillway:: DESTINATION ${config_dir})
  configure_file(cmake/${name}.pc.in ${generated}/${name}.pc @ONLY)
  install(FILES ${generated}/${name}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endforeach()
