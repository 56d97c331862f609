sanjuro_add_test(conformance_states states_test.c LIBRARIES test_support)
target_compile_definitions(test_conformance_states PRIVATE
  STATES_PAGE="${PROJECT_SOURCE_DIR}/docs/protocol/client-states.md")

# None of the project's headers is on its include path.
add_library(test_decoder STATIC decoder/acks.c decoder/messages.c decoder/packets.c
  decoder/reader.c decoder/relay.c decoder/voice.c)
target_link_libraries(test_decoder PRIVATE sanjuro_dependency::sodium)

add_library(test_capture STATIC capture.c)
target_link_libraries(test_capture PUBLIC test_decoder test_support)

sanjuro_add_test(conformance_traffic traffic_test.c LIBRARIES test_capture)
# Apart, since an emulator is slow over 65,536 packets each way.
add_test(NAME conformance_wrap COMMAND test_conformance_traffic wrap)
set_tests_properties(conformance_wrap PROPERTIES TIMEOUT 300 LABELS slow)
if(TARGET voice_objects)
  sanjuro_add_test(conformance_voice voice_test.c LIBRARIES test_capture test_headset voice_objects)
endif()
