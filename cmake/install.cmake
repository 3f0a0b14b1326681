include(CMakePackageConfigHelpers)

set(package_destination ${CMAKE_INSTALL_LIBDIR}/cmake/monotable)
install(TARGETS monotable EXPORT monotable-targets)
install(DIRECTORY include/monotable TYPE INCLUDE)
install(FILES LICENSE TYPE DOC)
if(PROJECT_IS_TOP_LEVEL)
  install(FILES README.md CHANGELOG.md TYPE DOC)
  install(DIRECTORY docs examples TYPE DOC)
endif()
install(EXPORT monotable-targets NAMESPACE monotable:: DESTINATION ${package_destination})
# A program that asks for an earlier release still builds with this one.
write_basic_package_version_file(monotable-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES
  cmake/monotable-config.cmake
  cmake/dependencies.cmake
  cmake/static.cmake
  ${PROJECT_BINARY_DIR}/monotable-config-version.cmake
  DESTINATION ${package_destination})

find_library(MONOTABLE_simdjson_ARCHIVE libsimdjson.a)
if(MONOTABLE_simdjson_ARCHIVE)
  install(FILES ${MONOTABLE_simdjson_ARCHIVE} DESTINATION ${CMAKE_INSTALL_LIBDIR}/monotable)
endif()

# Its paths are relative to itself, so that an installed tree can be moved.
function(monotable_install_pkgconfig name)
  file(RELATIVE_PATH prefix_from_pkgconfig ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_PREFIX})
  configure_file(cmake/${name}.pc.in ${name}.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/${name}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()
monotable_install_pkgconfig(monotable)
