include(CMakePackageConfigHelpers)

set(package_destination ${CMAKE_INSTALL_LIBDIR}/cmake/monotable)
install(TARGETS monotable EXPORT monotable-targets)
install(DIRECTORY include/monotable TYPE INCLUDE)
install(FILES LICENSE TYPE DOC)
install(EXPORT monotable-targets NAMESPACE monotable:: DESTINATION ${package_destination})
write_basic_package_version_file(monotable-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES
  cmake/monotable-config.cmake
  cmake/dependencies.cmake
  ${PROJECT_BINARY_DIR}/monotable-config-version.cmake
  DESTINATION ${package_destination})
