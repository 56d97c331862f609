sanjuro_add_test(field_paths paths_test.c LIBRARIES test_game)

# It stands between the library and the system's sockets, which takes a GNU-style linker.
if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
  sanjuro_add_test(field_systems systems_test.c ../net/bare_socket.c LIBRARIES test_support)
  target_link_options(test_field_systems PRIVATE
    LINKER:--wrap=bind,--wrap=sj_socket_send,--wrap=sj_socket_receive,--wrap=sj_socket_close
    LINKER:--wrap=sj_udp_send_burst)
endif()
