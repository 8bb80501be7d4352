cmake_minimum_required(VERSION 3.25)
project(spillway VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "A shared-memory multicore MapReduce runtime")

include(cmake/Settings.cmake)
include(cmake/Dependencies.cmake)

add_subdirectory(kernels)
