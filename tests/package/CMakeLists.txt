# A user's project, outside monotable's own build.
cmake_minimum_required(VERSION 3.25)
project(outside LANGUAGES CXX)

if(MONOTABLE_GIT_URL)
  include(FetchContent)
  FetchContent_Declare(monotable GIT_REPOSITORY ${MONOTABLE_GIT_URL} GIT_TAG main)
  FetchContent_MakeAvailable(monotable)
else()
  find_package(monotable 0.1 REQUIRED)
endif()

add_executable(outside main.cpp)
target_link_libraries(outside PRIVATE monotable::monotable)
