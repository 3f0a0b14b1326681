add_compile_options(-Wno-missing-field-initializers)

add_executable(bench_monotable monotable_client.cpp)
target_link_libraries(bench_monotable PRIVATE monotable::monotable)

add_executable(bench_busy busy_client.cpp)
target_link_libraries(bench_busy PRIVATE monotable::monotable)
target_link_options(bench_busy PRIVATE LINKER:--wrap=pthread_mutex_lock)

add_executable(bench_curl curl_client.cpp)
target_link_libraries(bench_curl PRIVATE CURL::libcurl OpenSSL::SSL)

add_executable(bench_upkeep upkeep.cpp)
target_link_libraries(bench_upkeep PRIVATE monotable::toolkit)

add_executable(bench_fields fields.cpp)
target_link_libraries(bench_fields PRIVATE monotable::monotable)

add_executable(bench_fixtures fixtures.cpp)
target_include_directories(bench_fixtures PRIVATE ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(bench_fixtures PRIVATE monotable::monotable OpenSSL::Crypto)

foreach(program replay_server floor_client)
  add_executable(bench_${program} ${program}.cpp)
  target_link_libraries(bench_${program} PRIVATE OpenSSL::SSL Threads::Threads)
  target_compile_features(bench_${program} PRIVATE cxx_std_23)
endforeach()

# run.js times the compiling of this file; building it here keeps it right.
add_library(bench_compile_time OBJECT compile_time.cpp)
target_link_libraries(bench_compile_time PRIVATE monotable::monotable)
