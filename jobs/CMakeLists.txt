add_library(spillway_jobs STATIC
  examples/examples.cc
  sort.cc
  wordcount.cc
)
spillway_configure(spillway_jobs)
target_include_directories(spillway_jobs PUBLIC .)
target_link_libraries(spillway_jobs PUBLIC spillway::spillway)
