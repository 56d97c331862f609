if(NOT UNIX)
  message(STATUS "The benchmarks need POSIX: leaving them out")
  return()
endif()

# The objects and not the library, because `cipher` measures an internal interface.
add_executable(sanjuro-bench
  main.c bits.c cipher.c counting_allocator.c loopback.c measure.c
  echo.c echo_bare.c echo_netcode.c echo_report.c echo_sanjuro.c messages.c
  block.c bottleneck.c flood.c flood_attacker.c flood_players.c latency.c memory.c refusals.c
  download.c enrol.c resident.c scenario.c traffic.c wire.c world.c)
target_link_libraries(sanjuro-bench PRIVATE netcode_objects sanjuro_objects)
set_target_properties(sanjuro-bench PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

sanjuro_find_library(enet PKG_CONFIG libenet HEADER enet/enet.h NAMES enet)
if(TARGET sanjuro_dependency::enet)
  target_sources(sanjuro-bench PRIVATE echo_enet.c)
  target_compile_definitions(sanjuro-bench PRIVATE HAVE_ENET)
  target_link_libraries(sanjuro-bench PRIVATE sanjuro_dependency::enet)
else()
  message(STATUS "ENet was not found: leaving it out of the benchmarks")
endif()

if(TARGET voice_objects)
  target_sources(sanjuro-bench PRIVATE crowd.c mouth_to_ear.c radio.c voice.c)
  target_compile_definitions(sanjuro-bench PRIVATE HAVE_VOICE)
  target_link_libraries(sanjuro-bench PRIVATE voice_objects)
endif()

if(TARGET matcher_parts)
  target_sources(sanjuro-bench PRIVATE matcher.c)
  target_compile_definitions(sanjuro-bench PRIVATE HAVE_MATCHER)
  set_source_files_properties(matcher.c PROPERTIES
    COMPILE_DEFINITIONS SANJURO_COMMAND="$<TARGET_FILE:sanjuro_cli>")
  add_dependencies(sanjuro-bench sanjuro_cli)
endif()

if(SANJURO_TESTS)
  enable_testing()
  add_test(NAME bench COMMAND ${CMAKE_COMMAND} -DHAVE_VOICE=$<TARGET_EXISTS:voice_objects>
    -DHAVE_MATCHER=$<TARGET_EXISTS:matcher_parts>
    -DBENCH=$<TARGET_FILE:sanjuro-bench> -P ${CMAKE_CURRENT_SOURCE_DIR}/smoke_test.cmake)
  set_tests_properties(bench PROPERTIES TIMEOUT 120)
endif()
