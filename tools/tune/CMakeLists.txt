add_library(spillway_tune STATIC
  arguments.cc
  child_process.cc
  curves.cc
  experiment.cc
  hadoop_xml.cc
  heat_maps.cc
  idle_knobs.cc
  job_program.cc
  measures.cc
  notes.cc
  page_cache.cc
  process_runner.cc
  ranking.cc
  recommendation.cc
  result_table.cc
  results.cc
  search.cc
  setting.cc
  statistics.cc
  summary_json.cc
  summary_page.cc
  summary_text.cc
  sweep.cc
  tune.cc
)
spillway_configure(spillway_tune)
# Nothing here is hot, and this compiles sooner.
target_compile_options(spillway_tune PRIVATE $<$<NOT:$<CONFIG:Debug>>:-O1>)
target_include_directories(spillway_tune INTERFACE ..)
foreach(layer IN LISTS spillway_layers)
  target_include_directories(spillway_tune PRIVATE ${PROJECT_SOURCE_DIR}/${layer})
endforeach()
target_link_libraries(spillway_tune PUBLIC spillway_jobs
                                    PRIVATE fmt::fmt nlohmann_json::nlohmann_json)
