find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(httplib REQUIRED IMPORTED_TARGET cpp-httplib)
include(GoogleTest)

# Tests fill structs in part, and use small literals freely.
add_compile_options(-Wno-missing-field-initializers -Wno-conversion)
# RapidCheck uses std::aligned_storage, which C++23 deprecates.
add_compile_options(-Wno-deprecated-declarations)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.cpp)
add_library(test_support OBJECT ${support_sources})
target_include_directories(test_support PUBLIC . ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(test_support PUBLIC
  monotable::monotable GTest::gmock rapidcheck PkgConfig::httplib OpenSSL::SSL CURL::libcurl)

# One program for each folder.
function(add_suites)
  foreach(suite ${ARGN})
    file(GLOB sources CONFIGURE_DEPENDS ${suite}/*.cpp)
    add_executable(${suite}_tests ${sources})
    target_link_libraries(${suite}_tests PRIVATE test_support)
    gtest_discover_tests(${suite}_tests DISCOVERY_MODE PRE_TEST PROPERTIES LABELS ${suite} TIMEOUT 600)
  endforeach()
endfunction()

add_suites(unit engine guarantees)
add_test(NAME EngineTests.UnderFaults COMMAND engine_tests --gtest_brief=1)
set_tests_properties(EngineTests.UnderFaults PROPERTIES LABELS engine TIMEOUT 600 ENVIRONMENT MONOTABLE_TEST_FAULTS=1)
if(NOT MONOTABLE_TOOLKIT)
  return()
endif()

add_suites(client toolkit simulation)
target_compile_definitions(client_tests PRIVATE LAMBDA_PROGRAM="$<TARGET_FILE:lambda>")
# Asio 1.22 does not see that clang has coroutines.
target_compile_definitions(client_tests PRIVATE ASIO_HAS_CO_AWAIT ASIO_HAS_STD_COROUTINE)
add_dependencies(client_tests lambda)
target_link_libraries(toolkit_tests PRIVATE monotable::toolkit)
target_link_libraries(simulation_tests PRIVATE monotable::toolkit)
target_compile_definitions(toolkit_tests PRIVATE EVERYTHING_SCHEMA="${CMAKE_CURRENT_SOURCE_DIR}/toolkit/everything.yaml")
target_compile_definitions(toolkit_tests PRIVATE MONOTABLE_COMMAND="$<TARGET_FILE:monotable_cli>")
monotable_generate_cpp(toolkit_tests SCHEMA toolkit/everything.yaml HEADER everything.hpp NAMESPACE every)

add_subdirectory(cli)

add_test(NAME example.shop COMMAND shop)
set_tests_properties(example.shop PROPERTIES LABELS examples PASS_REGULAR_EXPRESSION "The table holds 12 items")

add_test(NAME example.command_line COMMAND bash ${PROJECT_SOURCE_DIR}/examples/command-line/tour.sh $<TARGET_FILE:monotable_cli>)
set_tests_properties(example.command_line PROPERTIES LABELS examples PASS_REGULAR_EXPRESSION "Ann +│ 2 +│ 169.4")

add_test(NAME example.order_totals COMMAND order_totals)
set_tests_properties(example.order_totals PROPERTIES LABELS examples PASS_REGULAR_EXPRESSION
  "open: 1 orders, 30\npaid: 2 orders, 145.5")
add_test(NAME example.code_host COMMAND code_host)
set_tests_properties(example.code_host PROPERTIES LABELS examples PASS_REGULAR_EXPRESSION
  "unique_violation\nIssue 1 was fixed by pull request 2\napp: 1 stars, 1 open\n.*#3 by Bo Li .bo.\n.*has_children\n.*: 0 items")
add_test(NAME example.change_feed
  COMMAND bash ${PROJECT_SOURCE_DIR}/examples/change-feed/feed.sh $<TARGET_FILE:monotable_cli>)
set_tests_properties(example.change_feed PROPERTIES LABELS examples PASS_REGULAR_EXPRESSION "o1\\|paid\\|120\n$")

add_test(NAME example.help_desk_units COMMAND help_desk_tests)
add_test(NAME example.help_desk COMMAND node ${CMAKE_CURRENT_SOURCE_DIR}/examples/help_desk.test.js $<TARGET_FILE:help_desk>)
set_tests_properties(example.help_desk_units example.help_desk PROPERTIES LABELS examples TIMEOUT 120
  ENVIRONMENT MONOTABLE_PROGRAM=$<TARGET_FILE:monotable_cli>)

add_executable(package_user package/main.cpp)
target_link_libraries(package_user PRIVATE monotable::monotable)
add_executable(toolkit_user package/with_toolkit.cpp)
target_link_libraries(toolkit_user PRIVATE monotable::toolkit)
monotable_generate_cpp(toolkit_user SCHEMA toolkit/everything.yaml HEADER everything.hpp NAMESPACE every)

if(MONOTABLE_BUILD_BINDINGS)
  add_subdirectory(bindings)
endif()
add_subdirectory(docs)
add_subdirectory(misuse)

foreach(way find_package fetch_content)
  add_test(NAME package.${way}
    COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/package/run.sh ${way} ${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR})
  set_tests_properties(package.${way} PROPERTIES LABELS package TIMEOUT 900 ENVIRONMENT CXX=${CMAKE_CXX_COMPILER})
endforeach()
