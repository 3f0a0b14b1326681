function(add_command_test name file)
  add_test(NAME ${name} COMMAND node ${file})
  set_tests_properties(${name} PROPERTIES
    LABELS cli TIMEOUT 300 ENVIRONMENT MONOTABLE_PROGRAM=$<TARGET_FILE:monotable_cli>)
endfunction()

file(GLOB command_tests CONFIGURE_DEPENDS *.test.js)
foreach(file ${command_tests})
  get_filename_component(name ${file} NAME_WE)
  add_command_test(cli.${name} ${file})
endforeach()
foreach(name stored commands)
  add_command_test(released.${name} ${PROJECT_SOURCE_DIR}/tests/releases/${name}.test.js)
endforeach()

# These mostly wait for leases. A fresh build has no timings, and would start them last.
foreach(name versions conversions rollbacks versioned_rows migrate migrate_steps related_migrations sequences link_migrations backup encryption)
  set_tests_properties(cli.${name} PROPERTIES COST 100)
endforeach()
