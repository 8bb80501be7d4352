# What talks to the server, and goes into the manager program.
spillway_add_tool_library(spillway_server_client
  client/file_cache.cc
  client/queues_command.cc
  client/shipping.cc
  client/submit_command.cc
  overview.cc
)
target_link_libraries(spillway_server_client PUBLIC spillway_workflow)
target_include_directories(spillway_server_client SYSTEM PRIVATE ${spillway_headers_INCLUDE_DIRS})
target_compile_definitions(spillway_server_client INTERFACE SPILLWAY_HAS_SERVER)

spillway_add_tool_library(spillway_serving
  acl.cc
  cron.cc
  desk.cc
  dispatcher.cc
  enforcement.cc
  http/bounded_server.cc
  http/graph_drawing.cc
  http/http_front.cc
  http/metrics.cc
  http/oozie_api.cc
  http/status_pages.cc
  http/tokens.cc
  queue_settings.cc
  scheduling/cpu_table.cc
  scheduling/memory_preemption.cc
  scheduling/queue_tree.cc
  scheduling/scheduler.cc
  serve_command.cc
  server_core.cc
  settings.cc
  socket_front.cc
  timetable.cc
  users_workflow.cc
)
target_link_libraries(spillway_serving PUBLIC spillway_server_client PRIVATE PkgConfig::spillway_http)
