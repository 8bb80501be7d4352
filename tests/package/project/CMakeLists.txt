cmake_minimum_required(VERSION 3.25)
project(word_count LANGUAGES CXX)

find_package(spillway 0.1 REQUIRED)

add_executable(word_count word_count.cc)
target_link_libraries(word_count PRIVATE spillway::spillway)
