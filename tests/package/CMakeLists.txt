# A user's project, outside monotable's own build.
cmake_minimum_required(VERSION 4.4)
project(outside LANGUAGES CXX)

if(MONOTABLE_GIT_URL)
  include(FetchContent)
  FetchContent_Declare(monotable GIT_REPOSITORY ${MONOTABLE_GIT_URL} GIT_TAG main)
  FetchContent_MakeAvailable(monotable)
else()
  find_package(monotable 0.2 REQUIRED COMPONENTS toolkit)
  add_executable(with_toolkit with_toolkit.cpp)
  target_link_libraries(with_toolkit PRIVATE monotable::toolkit)
  monotable_generate_cpp(with_toolkit SCHEMA ../toolkit/everything.yaml HEADER everything.hpp NAMESPACE every)
endif()

add_executable(outside main.cpp)
target_link_libraries(outside PRIVATE monotable::monotable)
