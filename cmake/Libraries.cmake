# The libraries that users link.

# Everything but Main.
add_library(spillway_engine STATIC)
add_library(spillway::engine ALIAS spillway_engine)
spillway_configure(spillway_engine)
set_target_properties(spillway_engine PROPERTIES EXPORT_NAME engine OUTPUT_NAME spillway-engine)
foreach(layer IN LISTS spillway_layers)
  target_sources(spillway_engine PRIVATE $<TARGET_OBJECTS:spillway_${layer}>)
  target_include_directories(spillway_engine PUBLIC
                             $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/${layer}/include>)
endforeach()
target_link_libraries(spillway_engine PRIVATE Threads::Threads TBB::tbb fmt::fmt
                                              PkgConfig::spillway_codecs BZip2::BZip2)
set(spillway_libraries spillway_engine)

# The engine and Main, whose --conf needs an XML parser.
if(SPILLWAY_BUILD_MAIN)
  add_library(spillway STATIC $<TARGET_OBJECTS:spillway_main>)
  add_library(spillway::spillway ALIAS spillway)
  spillway_configure(spillway)
  target_link_libraries(spillway PUBLIC spillway_engine PRIVATE fmt::fmt pugixml::pugixml)
  list(APPEND spillway_libraries spillway)
endif()

# The readers of logs, CSV and JSON lines.
if(SPILLWAY_BUILD_RECORDS)
  add_library(spillway_records STATIC $<TARGET_OBJECTS:spillway_record_formats>)
  add_library(spillway::records ALIAS spillway_records)
  spillway_configure(spillway_records)
  set_target_properties(spillway_records PROPERTIES EXPORT_NAME records OUTPUT_NAME spillway-records)
  target_include_directories(spillway_records PUBLIC
                             $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/io/records/include>)
  target_link_libraries(spillway_records PUBLIC spillway_engine PRIVATE fmt::fmt ${spillway_parsers})
  list(APPEND spillway_libraries spillway_records)
endif()
