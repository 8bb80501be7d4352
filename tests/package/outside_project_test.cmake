# Checks one `claim` about project/, which uses Spillway as any outside project would.

cmake_minimum_required(VERSION 4.4)

set(project ${CMAKE_CURRENT_LIST_DIR}/project)
set(prefix ${scratch}/moved)
set(warnings "-Wall -Wextra -Wpedantic -Werror")
set(without_main -Dengine_only=ON -DCMAKE_DISABLE_FIND_PACKAGE_pugixml=ON)

function(run)
  execute_process(COMMAND ${ARGN} OUTPUT_VARIABLE output ECHO_OUTPUT_VARIABLE
                  COMMAND_ERROR_IS_FATAL ANY)
  set(output "${output}" PARENT_SCOPE)
endfunction()

function(expect_output expected)
  run(${ARGN})
  if(NOT output STREQUAL expected)
    message(FATAL_ERROR "Expected:\n${expected}")
  endif()
endfunction()

function(expect_no_line file pattern)
  file(STRINGS ${scratch}/${file} lines REGEX "${pattern}")
  if(lines)
    message(FATAL_ERROR "${file} should not have: ${lines}")
  endif()
endfunction()

function(install_package)
  run(${CMAKE_COMMAND} --install ${build_dir} --prefix ${scratch}/installed)
  # Nothing may depend on where the package was first put.
  file(RENAME ${scratch}/installed ${prefix})
endfunction()

# Makefiles keep each target's flags and libraries in files that are easy to read.
function(configure)
  unset(ENV{CMAKE_BUILD_TYPE})
  unset(ENV{CXXFLAGS})
  run(${CMAKE_COMMAND} -S ${project} -B ${scratch} -G "Unix Makefiles" --no-warn-unused-cli
      -DCMAKE_PREFIX_PATH=${prefix} -DCMAKE_CXX_COMPILER=${compiler} ${ARGN})
  expect_no_line(CMakeFiles/print_totals.dir/link.txt "pugixml|jemalloc|tbbmalloc")
endfunction()

function(compile_with_pkg_config program module)
  set(ENV{PKG_CONFIG_PATH} "${prefix}/${libdir}/pkgconfig:$ENV{PKG_CONFIG_PATH}")
  run(${pkg_config} --cflags --libs ${module})
  separate_arguments(flags UNIX_COMMAND "${warnings} ${output}")
  run(${compiler} -std=c++23 ${project}/${program}.cc ${flags} -o ${scratch}/${program})
endfunction()

function(check_programs)
  file(WRITE ${scratch}/input.txt "over the dam\nthe river\n")
  expect_output("dam\t1\nover\t1\nriver\t1\nthe\t2\n" ${scratch}/word_count ${scratch}/input.txt)
  expect_output("-1 5\n7 300\n" ${scratch}/print_totals)
endfunction()

function(FindPackageBuildsBothPrograms)
  install_package()
  configure(-DCMAKE_CXX_FLAGS=${warnings})
  run(${CMAKE_COMMAND} --build ${scratch})
  check_programs()
endfunction()

function(PkgConfigBuildsBothPrograms)
  install_package()
  compile_with_pkg_config(word_count spillway)
  compile_with_pkg_config(print_totals spillway-engine)
  check_programs()
endfunction()

function(RecordsAreAComponentAndAModule)
  install_package()
  configure(-Dwith_records=ON -DCMAKE_CXX_FLAGS=${warnings})
  run(${CMAKE_COMMAND} --build ${scratch} --target bytes_by_status)
  file(WRITE ${scratch}/log [[{"path":"/a","status":200,"bytes":1.5}]])
  expect_output("200 1.5\n" ${scratch}/bytes_by_status ${scratch}/log)
  compile_with_pkg_config(bytes_by_status spillway-records)
  expect_output("200 1.5\n" ${scratch}/bytes_by_status ${scratch}/log)
endfunction()

function(InstalledEngineNeedsNoXmlParser)
  install_package()
  configure(${without_main})
endfunction()

# The last two only configure, as building would compile the whole library once more.
function(EmbeddedEngineNeedsNoParsers)
  configure(-Dcheckout=${source_dir} -DSPILLWAY_BUILD_MAIN=OFF ${without_main}
            -DCMAKE_DISABLE_FIND_PACKAGE_CLI11=ON -DCMAKE_DISABLE_FIND_PACKAGE_nlohmann_json=ON)
endfunction()

function(EmbeddingLeavesTheHostAlone)
  configure(-Dcheckout=${source_dir} -DCMAKE_DISABLE_FIND_PACKAGE_GTest=ON
            -DCMAKE_DISABLE_FIND_PACKAGE_benchmark=ON)
  expect_no_line(CMakeFiles/word_count.dir/flags.make "^CXX_DEFINES = .|^CXX_FLAGS.* -[^s]")
  expect_no_line(CMakeFiles/word_count.dir/link.txt "jemalloc|tbbmalloc")
  expect_no_line(CMakeCache.txt "^CMAKE_(BUILD_TYPE|CXX_FLAGS|INSTALL_LIBDIR):[A-Z]+=.|^CPACK_")
  expect_no_line(spillway/cmake_install.cmake "file\\(INSTALL")
endfunction()

file(REMOVE_RECURSE ${scratch})
cmake_language(CALL ${claim})
file(REMOVE_RECURSE ${scratch})
