# The whole build needs -fsanitize=fuzzer-no-link, as `./dev fuzz` gives it.
foreach(parser adopt cursor decimal expression json key migration response spelling stream)
  add_executable(fuzz_${parser} ${parser}.cpp)
  target_include_directories(fuzz_${parser} PRIVATE ${PROJECT_SOURCE_DIR}/src)
  target_compile_options(fuzz_${parser} PRIVATE -Wno-missing-field-initializers)
  target_link_libraries(fuzz_${parser} PRIVATE monotable::toolkit)
  target_link_options(fuzz_${parser} PRIVATE -fsanitize=fuzzer)
endforeach()
