add_executable(shop shop.cpp)
target_link_libraries(shop PRIVATE monotable::monotable)

add_executable(lambda lambda.cpp)
target_link_libraries(lambda PRIVATE monotable::monotable CURL::libcurl simdjson::simdjson)
