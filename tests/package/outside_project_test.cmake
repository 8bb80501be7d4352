# Installs `build_dir`, then builds project/ against the result in the given `way`, and runs it.

function(run)
  execute_process(COMMAND ${ARGN} OUTPUT_VARIABLE output ECHO_OUTPUT_VARIABLE
                  COMMAND_ERROR_IS_FATAL ANY)
  set(output "${output}" PARENT_SCOPE)
endfunction()

set(project ${CMAKE_CURRENT_LIST_DIR}/project)
set(prefix ${scratch}/moved)

file(REMOVE_RECURSE ${scratch})
run(${CMAKE_COMMAND} --install ${build_dir} --prefix ${scratch}/installed)
# Nothing may depend on where the package was first put.
file(RENAME ${scratch}/installed ${prefix})

if(way STREQUAL "FindPackage")
  run(${CMAKE_COMMAND} -S ${project} -B ${scratch} -DCMAKE_PREFIX_PATH=${prefix}
      -DCMAKE_CXX_COMPILER=${compiler})
  run(${CMAKE_COMMAND} --build ${scratch})
else()
  set(ENV{PKG_CONFIG_PATH} "${prefix}/${libdir}/pkgconfig:$ENV{PKG_CONFIG_PATH}")
  run(${pkg_config} --cflags --libs spillway)
  separate_arguments(flags UNIX_COMMAND "${output}")
  run(${compiler} -std=c++20 ${project}/word_count.cc ${flags} -o ${scratch}/word_count)
endif()

file(WRITE ${scratch}/input.txt "over the dam\nthe river\n")
run(${scratch}/word_count ${scratch}/input.txt)
if(NOT output STREQUAL "dam\t1\nover\t1\nriver\t1\nthe\t2\n")
  message(FATAL_ERROR "Wrong word counts:\n${output}")
endif()
file(REMOVE_RECURSE ${scratch})
