spillway_add_layer(spillway_kernels
  combine_table.cc
  dense_table.cc
  encoding.cc
  keyed_hash.cc
  long_key_table.cc
  loser_tree.cc
  radix_sort.cc
  scan.cc
)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  # Or g++ builds each vector constant anew in every round of a loop, clears a register before each
  # bit count, and pads inner loops that seldom have a second round.
  set_source_files_properties(scan.cc PROPERTIES COMPILE_OPTIONS
    -mtune-ctrl=^inter_unit_moves_to_vec,^avoid_false_dep_for_bmi,^align_tight_loops)
endif()
# Highway and xxHash are used as headers only.
target_include_directories(spillway_kernels SYSTEM PUBLIC ${spillway_headers_INCLUDE_DIRS})
