spillway_add_layer(spillway_kernels
  combine_table.cc
  dense_table.cc
  encoding.cc
  keyed_hash.cc
  long_key_table.cc
  radix_sort.cc
  scan.cc
)
# Highway and xxHash are used as headers only.
target_include_directories(spillway_kernels SYSTEM PUBLIC ${spillway_headers_INCLUDE_DIRS})
