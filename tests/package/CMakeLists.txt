set(claims FindPackageBuildsBothPrograms PkgConfigBuildsBothPrograms InstalledEngineNeedsNoXmlParser
    EmbeddedEngineNeedsNoParsers EmbeddingLeavesTheHostAlone)
if(SPILLWAY_BUILD_RECORDS)
  list(APPEND claims RecordsAreAComponentAndAModule)
endif()

foreach(claim IN LISTS claims)
  add_test(NAME package.${claim}
           COMMAND ${CMAKE_COMMAND} -Dclaim=${claim} -Dsource_dir=${PROJECT_SOURCE_DIR}
                   -Dbuild_dir=${PROJECT_BINARY_DIR} -Dscratch=${CMAKE_CURRENT_BINARY_DIR}/${claim}
                   -Dlibdir=${CMAKE_INSTALL_LIBDIR} -Dcompiler=${CMAKE_CXX_COMPILER}
                   -Dpkg_config=${PKG_CONFIG_EXECUTABLE}
                   -P ${CMAKE_CURRENT_SOURCE_DIR}/outside_project_test.cmake)
  # Installing writes a manifest into the build folder.
  set_tests_properties(package.${claim} PROPERTIES RESOURCE_LOCK install)
endforeach()

# Without it the program aborts, but only on a machine with several NUMA nodes.
if(SPILLWAY_BUILD_PROGRAMS)
  add_test(NAME package.ProgramLinksHwlocBesideJemalloc
           COMMAND ${CMAKE_READELF} --dynamic $<TARGET_FILE:spillway_cli>)
  set_tests_properties(package.ProgramLinksHwlocBesideJemalloc PROPERTIES
                       PASS_REGULAR_EXPRESSION "libjemalloc.*libhwloc")
endif()
