# A project of its own, which uses installed copies of both libraries.
cmake_minimum_required(VERSION 4.4)
project(traced_shop LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
find_package(monotable REQUIRED)
find_package(opentelemetry-cpp REQUIRED COMPONENTS sdk exporters_ostream)

add_executable(traced_shop main.cpp)
target_link_libraries(traced_shop PRIVATE
  monotable::monotable opentelemetry-cpp::trace opentelemetry-cpp::ostream_span_exporter)
