add_executable(shop shop.cpp)
target_link_libraries(shop PRIVATE monotable::monotable)

add_executable(lambda lambda.cpp)
target_link_libraries(lambda PRIVATE monotable::monotable CURL::libcurl simdjson::simdjson)
add_executable(order_totals order_totals.cpp)
target_link_libraries(order_totals PRIVATE monotable::monotable)
add_executable(code_host code_host.cpp)
target_link_libraries(code_host PRIVATE monotable::monotable)

add_subdirectory(help-desk)
