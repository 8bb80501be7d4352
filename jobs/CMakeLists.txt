add_library(spillway_jobs STATIC
  examples/clean_log.cc
  examples/examples.cc
  examples/fields.cc
  examples/flow.cc
  examples/flow_regions.cc
  examples/flow_sort.cc
  examples/map_join.cc
  examples/orders.cc
  examples/reduce_join.cc
  examples/secondary_sort.cc
  examples/teragen.cc
  examples/terasort.cc
  examples/teravalidate.cc
  sort.cc
  sort/key_definition.cc
  sort/line_order.cc
  sort/line_sort.cc
  sort/order_check.cc
  sort/ordered_number.cc
  wordcount.cc
)
spillway_configure(spillway_jobs)
target_include_directories(spillway_jobs PUBLIC .)
target_link_libraries(spillway_jobs PUBLIC spillway::spillway)
