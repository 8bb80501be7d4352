foreach(way IN ITEMS FindPackage PkgConfig)
  set(test package.OutsideProjectBuildsWith${way})
  add_test(NAME ${test}
           COMMAND ${CMAKE_COMMAND} -Dway=${way} -Dbuild_dir=${PROJECT_BINARY_DIR}
                   -Dscratch=${CMAKE_CURRENT_BINARY_DIR}/${way} -Dlibdir=${CMAKE_INSTALL_LIBDIR}
                   -Dcompiler=${CMAKE_CXX_COMPILER} -Dpkg_config=${PKG_CONFIG_EXECUTABLE}
                   -P ${CMAKE_CURRENT_SOURCE_DIR}/outside_project_test.cmake)
  # Installing writes a manifest into the build folder.
  set_tests_properties(${test} PROPERTIES RESOURCE_LOCK install)
endforeach()

# Never built. It gives the source a compile command, for editors and clang-tidy.
add_library(spillway_outside_project OBJECT EXCLUDE_FROM_ALL project/word_count.cc)
spillway_configure(spillway_outside_project)
target_link_libraries(spillway_outside_project PRIVATE spillway::spillway)
