add_library(test_relay_rig STATIC rig.c stock.c)
target_include_directories(test_relay_rig PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(test_relay_rig PUBLIC test_support)

set(rig test_relay_rig voice_objects)
foreach(topic admission session control link client private object faults source_port)
  sanjuro_add_test(voice_relay_${topic} ${topic}_test.c LIBRARIES ${rig})
endforeach()
sanjuro_add_test(voice_relay_socket socket_test.c ../../net/bare_socket.c LIBRARIES ${rig})
if(NOT WIN32)
  sanjuro_add_test(voice_relay_lost_socket lost_socket_test.c LIBRARIES ${rig})
endif()
sanjuro_add_test(voice_relay_vectors vectors_test.c LABELS vectors
  LIBRARIES voice_objects test_vectors)
