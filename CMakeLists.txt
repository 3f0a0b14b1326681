cmake_minimum_required(VERSION 4.4)

file(STRINGS include/monotable/version.hpp version_lines REGEX "^#define MONOTABLE_VERSION_")
string(REGEX MATCHALL "[0-9]+" version_numbers "${version_lines}")
list(JOIN version_numbers "." monotable_version)
project(monotable VERSION ${monotable_version} DESCRIPTION "DynamoDB single-table design for C++20" LANGUAGES CXX)

if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 16)
  message(FATAL_ERROR "monotable needs GCC 16 or later, and this is ${CMAKE_CXX_COMPILER_VERSION}")
endif()
# The sources are C++23. The public headers ask only C++20 of the programs that include them.
set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)

option(MONOTABLE_LOCAL_ENGINE "Fetch dynoxide, and let client::local start it" ON)
option(MONOTABLE_TOOLKIT "Build monotable::toolkit and the monotable command" ${PROJECT_IS_TOP_LEVEL})
option(MONOTABLE_BUILD_EXAMPLES "Build the examples" ${PROJECT_IS_TOP_LEVEL})
option(MONOTABLE_BUILD_BINDINGS "Build the packages for Node and Python" OFF)
option(MONOTABLE_BUILD_TESTS "Build the tests" OFF)
option(MONOTABLE_BUILD_FUZZERS "Build the fuzzers, with clang" OFF)
option(MONOTABLE_BUILD_BENCHMARKS "Build the benchmarks" OFF)
option(MONOTABLE_PRECOMPILE "Precompile the standard headers, for builds of many files" OFF)
option(MONOTABLE_WERROR "Treat warnings as errors" OFF)

if(PROJECT_IS_TOP_LEVEL)
  set(CMAKE_CXX_EXTENSIONS OFF)
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "The kind of build" FORCE)
  endif()
  add_compile_options(-Wall -Wextra -Wpedantic -Wconversion $<$<BOOL:${MONOTABLE_WERROR}>:-Werror>)
  # A switch with no default must name every enumerator, so that a new one cannot be forgotten.
  add_compile_options(-Werror=switch $<$<CXX_COMPILER_ID:Clang>:-Wcomma>)
endif()

# Compiling many files as one parses the standard headers once, which is most of the time.
if(NOT DEFINED CMAKE_UNITY_BUILD)
  set(CMAKE_UNITY_BUILD ON)
endif()
set(CMAKE_UNITY_BUILD_BATCH_SIZE 32)
# g++ takes a .cpp file that is included in this way for a header.
add_compile_options($<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)

# Parsing these takes longer than compiling most files does.
function(monotable_precompile target)
  if(MONOTABLE_PRECOMPILE)
    target_precompile_headers(${target} PRIVATE
      <algorithm> <any> <chrono> <coroutine> <deque> <filesystem> <functional> <iostream> <map> <memory>
      <mutex> <optional> <ranges> <set> <span> <stop_token> <string> <variant> <vector>)
  endif()
endfunction()

include(GNUInstallDirs)
include(cmake/dependencies.cmake)

file(GLOB_RECURSE monotable_sources RELATIVE ${PROJECT_SOURCE_DIR}/src CONFIGURE_DEPENDS src/*.cpp)
list(FILTER monotable_sources EXCLUDE REGEX "^(toolkit|studio|cli)/")
list(TRANSFORM monotable_sources PREPEND src/)
add_library(monotable ${monotable_sources})
add_library(monotable::monotable ALIAS monotable)
monotable_precompile(monotable)
target_compile_features(monotable PUBLIC cxx_std_20)
target_include_directories(monotable
  PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>
  PRIVATE src)
target_compile_definitions(monotable PRIVATE MONOTABLE_VERSION_TEXT="${PROJECT_VERSION}")
target_link_libraries(monotable PRIVATE
  CURL::libcurl OpenSSL::Crypto simdjson::simdjson Threads::Threads monotable::deflate monotable::unistring)
set_target_properties(monotable PROPERTIES
  POSITION_INDEPENDENT_CODE ON
  VERSION ${PROJECT_VERSION}
  SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
# Lets the compiler inline within the library although it is position independent.
target_compile_options(monotable PRIVATE -fno-semantic-interposition)
if(NOT PROJECT_IS_TOP_LEVEL)
  set_target_properties(monotable PROPERTIES SYSTEM ON)
endif()

set_source_files_properties(src/transport/engine_program.cpp PROPERTIES
  COMPILE_DEFINITIONS MONOTABLE_HAS_LOCAL_ENGINE=$<BOOL:${MONOTABLE_LOCAL_ENGINE}>)
if(MONOTABLE_LOCAL_ENGINE)
  include(cmake/engine.cmake)
endif()
include(cmake/static.cmake)
include(cmake/install.cmake)
if(MONOTABLE_TOOLKIT)
  include(cmake/toolkit.cmake)
endif()

if(PROJECT_IS_TOP_LEVEL)
  include(cmake/package.cmake)
endif()

if(MONOTABLE_BUILD_BINDINGS)
  add_subdirectory(bindings)
endif()
if(MONOTABLE_BUILD_EXAMPLES)
  add_subdirectory(examples)
endif()
if(MONOTABLE_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(MONOTABLE_BUILD_FUZZERS)
  add_subdirectory(fuzz)
endif()
if(MONOTABLE_BUILD_BENCHMARKS)
  add_subdirectory(bench)
endif()
